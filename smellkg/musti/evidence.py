"""The default method: `smellkg.matching`, and a correction of it fitted to labelled pairs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smellkg.matching import THRESHOLD, Named, from_log_odds, named_in, reason, surest
from smellkg.musti.folds import disjoint_folds
from smellkg.musti.matcher import Answer, Example, Matcher
from smellkg.records import MIN_SCORE, Sighting
from smellkg.related import in_one_line, related

SUREST = 0.98  # so that labelled pairs can overrule the default
GENERAL = 3  # a feature of every pair is scaled up, and so penalised less than a concept's own
PENALTIES = (10, 3, 1, 0.3)
MIN_LINK_WEIGHT = 0.2
MIN_LINK_TEXTS = 3

Numbers = NDArray[np.float64]


class _Clue(NamedTuple):
    value: float
    sighting: Sighting | None = None  # if the clue ties words to something in the picture


class EvidenceMatcher(Matcher):
    """Fitting is a logistic regression that starts from the default's log odds.

    It weighs each concept on either side, each pair of concepts, and each kind of relation between
    them. A penalty draws all weights to zero, so that a few pairs change little.
    """

    def predict(self, example: Example) -> Answer:
        found, vocabulary = example.match, example.vocabulary
        if "weights" in self.settings:
            probability, reasons = self._corrected(example)
        else:
            probability = found.score
            sure = [each for each in found.shared if each.strength >= THRESHOLD]
            reasons = {each.quotation: reason(each, vocabulary) for each in sure}
        matches = probability >= THRESHOLD
        closest = reason(found.shared[0], vocabulary) if found.shared else _nothing_shared(example)
        why = "; ".join(reasons.values()) or closest
        if matches != found.verdict:
            why += f"; fitting moved the probability from {found.score:.2f}"
        return Answer(matches, tuple(reasons), round(probability, 4), why)

    def fit(self, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
        from sklearn.feature_extraction import DictVectorizer

        clues = [_clues(e, list(named_in(e.passages)), e.match.score) for e in examples]
        columns = DictVectorizer()
        X = columns.fit_transform([{name: c.value for name, c in row.items()} for row in clues])
        start = np.array([_log_odds(example.match.score) for example in examples])
        signs = np.array([1.0 if answer.match else -1.0 for answer in answers])
        folds = list(disjoint_folds([e.text for e in examples], [e.image for e in examples], 3))

        def held_out_loss(penalty: float) -> float:
            loss = 0.0
            for fitted, tested in folds:
                weights = _regress(X[fitted], start[fitted], signs[fitted], penalty)
                loss += np.logaddexp(
                    0, -signs[tested] * (start[tested] + X[tested] @ weights)
                ).sum()
            return loss

        penalty = min(PENALTIES, key=held_out_loss)
        fitted = zip(columns.feature_names_, _regress(X, start, signs, penalty), strict=True)
        weights = {name: round(float(weight), 3) for name, weight in fitted if abs(weight) > 0.005}
        texts = defaultdict(set)
        for example, answer, row in zip(examples, answers, clues, strict=True):
            for name in row if answer.match else ():
                texts[name].add(example.text)
        links = [
            [*name.split()[1:], math.tanh(weight / 2)]
            for name, weight in weights.items()
            if name.startswith("link ") and len(texts[name]) >= MIN_LINK_TEXTS
        ]
        links = [link for link in links if link[2] >= MIN_LINK_WEIGHT]
        self.settings = {"penalty": penalty, "weights": weights, "links": links}

    def links(self) -> dict[tuple[str, str], float]:
        return {(one, other): weight for one, other, weight in self.settings.get("links", [])}

    def _corrected(self, example: Example) -> tuple[float, dict[str, str]]:
        """The probability, and for a match the words that would make it alone, with reasons."""
        everything = list(named_in(example.passages))
        probability, _ = self._weigh(example, everything, example.match.score)
        if probability < THRESHOLD:
            return probability, {}
        shared = {each.words.casefold(): each for each in example.match.shared}
        spellings = defaultdict(list)
        for named in everything:
            spellings[named.words.casefold()].append(named)
        told = []
        for key, names in spellings.items():
            alone, tie = self._weigh(example, names, shared[key].strength if key in shared else 0)
            if key in shared:
                told.append((alone, names[0].quotation, reason(shared[key], example.vocabulary)))
            elif tie:
                label = example.vocabulary[tie.concept].label
                why = f"the labelled pairs tie “{names[0].words}” to the picture's {label}"
                told.append((alone, names[0].quotation, why))
        told.sort(reverse=True)
        enough = [each for each in told if each[0] >= THRESHOLD] or told[:1]
        return probability, {quotation: why for _, quotation, why in enough}

    def _weigh(
        self, example: Example, names: list[Named], default: float
    ) -> tuple[float, Sighting | None]:
        """The probability if the text had only these names, and what they are most tied to."""
        clues = _clues(example, names, default)
        added: dict[_Clue, float] = defaultdict(float)
        for name, clue in clues.items():
            added[clue] += self.settings["weights"].get(name, 0) * clue.value
        ties = [clue for clue in added if clue.sighting and added[clue] > 0]
        tie = max(ties, key=lambda clue: added[clue]).sighting if ties else None
        return from_log_odds(_log_odds(default) + sum(added.values())), tie


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1 - SUREST), SUREST)
    return math.log(probability / (1 - probability))


def _clues(example: Example, names: list[Named], default: float) -> dict[str, _Clue]:
    """The regression's features by name, each with the strongest evidence for it."""
    vocabulary = example.vocabulary
    seen = surest([each for each in example.sightings if each.score >= MIN_SCORE], vocabulary)
    found = [("bias", _Clue(GENERAL)), ("default", _Clue(_log_odds(default)))]
    found += [(f"picture {iri}", _Clue(each.score)) for iri, each in seen.items()]
    for named in names:
        found.append((f"text {named.concept}", _Clue(named.confidence)))
        line = [named.concept, *vocabulary.ancestors(named.concept)]
        bases = {link.other: link.basis for link in related(vocabulary, [], named.concept)}
        for iri, sighting in seen.items():
            clue = _Clue(named.confidence * sighting.score, sighting)
            if iri in line:
                found.append((f"both {iri}", clue))
            if iri in bases:
                found.append((bases[iri], clue._replace(value=GENERAL * clue.value)))
            if iri == sighting.concept and not in_one_line(vocabulary, named.concept, iri):
                found.append((f"link {' '.join(sorted([named.concept, iri]))}", clue))
    return dict(sorted(found, key=lambda each: each[1].value))


def _nothing_shared(example: Example) -> str:
    def labels(iris: list[str]) -> str:
        return ", ".join(list(dict.fromkeys(example.vocabulary[i].label for i in iris))[:8])

    named = labels([each.concept for each in named_in(example.passages)]) or "no smell"
    denied = [m.concept for p in example.passages for m in p.mentions if m not in p.affirmed()]
    named += f", and denies a smell of {labels(denied)}" if denied else ""
    seen = labels([each.concept for each in example.sightings if each.score >= MIN_SCORE])
    return f"nothing is shared: the text names {named}; the picture shows {seen or 'no smell'}"


def _regress(X: Any, start: Numbers, signs: Numbers, penalty: float) -> Numbers:
    """Ridge logistic regression with an offset, which scikit-learn's does not take."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        margins = signs * (start + X @ weights)
        value = np.logaddexp(0, -margins).sum() + penalty * weights @ weights / 2
        return value, penalty * weights - X.T @ (signs * expit(-margins))

    return np.asarray(minimize(loss, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B").x)
