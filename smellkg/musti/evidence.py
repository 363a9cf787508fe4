"""The default method: `smellkg.matching`, and a correction of it fitted to labelled pairs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smellkg.matching import THRESHOLD, Named, named_in, reason, surest
from smellkg.musti.folds import disjoint_folds
from smellkg.musti.matcher import Answer, Example, Matcher
from smellkg.records import MIN_SCORE, Sighting
from smellkg.related import in_one_line, related

SUREST = 0.98  # so that labelled pairs can overrule the default
GENERAL = 3  # a feature of every pair is scaled up, and so penalised less than a concept's own
PENALTIES = (10, 3, 1, 0.3)
MIN_CONTRIBUTION = 0.5  # to the log odds, for words to be named in an answer
MIN_LINK_WEIGHT = 0.2
MIN_LINK_TEXTS = 3

Numbers = NDArray[np.float64]


class _Clue(NamedTuple):
    value: float
    named: Named | None = None
    sighting: Sighting | None = None


class EvidenceMatcher(Matcher):
    """Fitting is a logistic regression that starts from the default's log odds.

    It weighs each concept on either side, each pair of concepts, and each kind of relation between
    them. A penalty draws all weights to zero, so that a few pairs change little.
    """

    def predict(self, example: Example) -> Answer:
        found = example.match
        sure = [each for each in found.shared if each.strength >= THRESHOLD]
        words = [each.quotation for each in sure]
        reasons = [reason(each, example.vocabulary) for each in sure or found.shared[:1]]
        probability = found.score
        if weights := self.settings.get("weights"):
            clues = _clues(example)
            added = {name: weights.get(name, 0) * clue.value for name, clue in clues.items()}
            probability = (1 + math.tanh((_log_odds(example) + sum(added.values())) / 2)) / 2
            if probability >= THRESHOLD:
                learnt = dict(_learnt_reasons(example, clues, added, words))
                words, reasons = [*words, *learnt], [*learnt.values(), *reasons]
                words = words or [each.quotation for each in found.shared[:1]]
            if (probability >= THRESHOLD) != found.verdict:
                reasons.append(f"fitting moved the probability from {found.score:.2f}")
        matches = probability >= THRESHOLD
        why = "; ".join(reasons) or _nothing_shared(example)
        return Answer(matches, tuple(words) if matches else (), round(probability, 4), why)

    def fit(self, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
        from sklearn.feature_extraction import DictVectorizer

        clues = [_clues(example) for example in examples]
        columns = DictVectorizer()
        X = columns.fit_transform([{name: c.value for name, c in row.items()} for row in clues])
        start = np.array([_log_odds(example) for example in examples])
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


def _log_odds(example: Example) -> float:
    probability = min(max(example.match.score, 1 - SUREST), SUREST)
    return math.log(probability / (1 - probability))


def _clues(example: Example) -> dict[str, _Clue]:
    """The regression's features by name, each with the strongest evidence for it."""
    vocabulary = example.vocabulary
    seen = surest([each for each in example.sightings if each.score >= MIN_SCORE], vocabulary)
    found = [("bias", _Clue(GENERAL)), ("default", _Clue(_log_odds(example)))]
    found += [(f"picture {iri}", _Clue(each.score, None, each)) for iri, each in seen.items()]
    for named in named_in(example.passages):
        found.append((f"text {named.concept}", _Clue(named.confidence, named)))
        line = [named.concept, *vocabulary.ancestors(named.concept)]
        bases = {link.other: link.basis for link in related(vocabulary, [], named.concept)}
        for iri, sighting in seen.items():
            clue = _Clue(named.confidence * sighting.score, named, sighting)
            if iri in line:
                found.append((f"both {iri}", clue))
            if iri in bases:
                found.append((bases[iri], clue._replace(value=GENERAL * clue.value)))
            if iri == sighting.concept and not in_one_line(vocabulary, named.concept, iri):
                found.append((f"link {' '.join(sorted([named.concept, iri]))}", clue))
    return dict(sorted(found, key=lambda each: each[1].value))


def _learnt_reasons(
    example: Example, clues: dict[str, _Clue], added: dict[str, float], told: list[str]
) -> Iterator[tuple[str, str]]:
    """Further words that fitting ties to something in the picture, each with its reason."""
    ties = defaultdict(list)
    for name, (_, named, sighting) in clues.items():
        if named and sighting and named.quotation not in told:
            ties[named.quotation].append((added[name], named.words, sighting.concept))
    for quotation, each in ties.items():
        if sum(contribution for contribution, *_ in each) >= MIN_CONTRIBUTION:
            _, words, concept = max(each)
            label = example.vocabulary[concept].label
            yield quotation, f"the labelled pairs tie “{words}” to the picture's {label}"


def _nothing_shared(example: Example) -> str:
    def labels(iris: list[str]) -> str:
        return ", ".join(list(dict.fromkeys(example.vocabulary[i].label for i in iris))[:8])

    named = labels([each.concept for each in named_in(example.passages)]) or "no smell"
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
