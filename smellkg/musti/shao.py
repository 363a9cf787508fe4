"""Shao et al., "Multilingual Text-Image Olfactory Object Matching Based on Object Detection"."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors.pictures.siglip import Vectors
from detectors.text.words import words
from smellkg.errors import SmellKGError
from smellkg.musti.folds import dealt
from smellkg.musti.matcher import Answer, Example, Matcher
from smellkg.musti.pairs import comparable
from smellkg.musti.scoring import macro_f1
from smellkg.records import MIN_SCORE
from smellkg.related import in_one_line

# The paper gives none of these.
WIDTH = 128
STEPS = 60
LEARNING_RATE = 2e-3
MARGIN = 0.5  # the cosine that training takes for even odds
SHARPNESS = 10


class _Sides(NamedTuple):
    """A pair's discrete words with their quotations, and its objects' names with their concepts."""

    words: dict[str, str]
    objects: dict[str, str]


class ShaoMatcher(Matcher):
    """Words and object names go through multilingual BERT one by one, then one linear layer.

    A word and an object whose cosine reaches the threshold are a subtask 2 answer, and any such
    answer makes a YES. Those found in the labelled pairs are the "approximate object list".
    """

    needs_fitting = True

    def predict(self, example: Example) -> Answer:
        sides = _sides(example)
        ranked = self._closest(example, sides)
        if not ranked:
            return Answer(False, reason="no object was detected, or the text has no words")
        alike = [each for each in ranked if each[2] >= self.settings["threshold"]]
        told = [f"“{w}” and {name} have a cosine of {c:.2f}" for w, name, c in alike or ranked[:1]]
        quotations = tuple(sides.words[word] for word, *_ in alike)
        return Answer(bool(alike), quotations, reason="; ".join(told))

    def fit(self, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
        labelled = list(zip(examples, answers, strict=True))
        # The layer fits its own words too well to choose the threshold on them.
        parts = dealt([example.text for example in examples], 4, np.random.default_rng(0))
        self._train([each for each, part in zip(labelled, parts, strict=True) if part])
        held_out = [each for each, part in zip(labelled, parts, strict=True) if not part]
        threshold = self._best_threshold(held_out)
        self._train(labelled)
        self.settings = {"threshold": threshold, "approximate_objects": [], "links": []}
        self._grow_list(labelled)

    def links(self) -> dict[tuple[str, str], float]:
        return {(one, other): weight for one, other, weight in self.settings["links"]}

    def _closest(self, example: Example, sides: _Sides) -> list[tuple[str, str, float]]:
        """Each word with its closest object and their cosine, closest first."""
        if not sides.words or not sides.objects:
            return []
        names = list(sides.objects)
        vectors = example.analyses.bert_vectors([*sides.words, *names])
        vectors = (vectors - self.weights["mean"]) @ self.weights["layer"]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = vectors[: -len(names)] @ vectors[-len(names) :].T
        rows = zip(sides.words, cosines, strict=True)
        closest = [(word, names[row.argmax()], float(row.max())) for word, row in rows]
        return sorted(closest, key=lambda each: -each[2])

    def _train(self, labelled: Sequence[tuple[Example, Answer]]) -> None:
        pairs = [(_sides(example), answer) for example, answer in labelled]
        pairs = [(sides, answer) for sides, answer in pairs if sides.words and sides.objects]
        if not any(answer.match for _, answer in pairs):
            raise SmellKGError("too few YES pairs have an object in their picture to fit to")
        names = _numbered(name for sides, _ in pairs for name in sides.objects)
        terms = _numbered([*names, *(word for sides, _ in pairs for word in sides.words)])
        shown = np.array([[name in sides.objects for name in names] for sides, _ in pairs])
        # In a bag of words, one at least matches an object, or else none does.
        bags = [(row, *bag) for row, pair in enumerate(pairs) for bag in _bags(*pair)]
        members = [(n, row, terms[w]) for n, (row, bag, _) in enumerate(bags) for w in bag]
        vectors = labelled[0][0].analyses.bert_vectors(list(terms))
        mean = vectors.mean(axis=0)
        matches = np.array([matches for *_, matches in bags])
        layer = _train_layer(vectors - mean, shown, np.array(members), matches)
        self.weights = {"mean": mean, "layer": layer}

    def _best_threshold(self, labelled: Sequence[tuple[Example, Answer]]) -> float:
        closest = [self._closest(example, _sides(example)) for example, _ in labelled]
        cosines = np.array([ranked[0][2] if ranked else -1 for ranked in closest])
        truth = np.array([answer.match for _, answer in labelled])
        candidates = sorted(np.arange(0.05, 1, 0.025).tolist(), key=lambda c: abs(c - MARGIN))
        return round(float(max(candidates, key=lambda c: macro_f1(truth, cosines >= c))), 3)

    def _grow_list(self, labelled: Sequence[tuple[Example, Answer]]) -> None:
        listed, links = {}, {}
        for example, answer in labelled:
            sides, vocabulary = _sides(example), example.vocabulary
            concepts = {
                passage.text[mention.start : mention.end]: mention.concept
                for passage in example.passages
                for mention in passage.mentions
            }
            for word, name, cosine in self._closest(example, sides) if answer.match else ():
                if cosine >= self.settings["threshold"]:
                    listed[word, name] = round(cosine, 3)
                    named, seen = concepts.get(sides.words[word]), sides.objects[name]
                    if named and not in_one_line(vocabulary, named, seen):
                        links[named, seen] = round(cosine, 3)
        self.settings["approximate_objects"] = [[*ends, c] for ends, c in sorted(listed.items())]
        self.settings["links"] = [[*ends, cosine] for ends, cosine in sorted(links.items())]


def _sides(example: Example) -> _Sides:
    text, vocabulary = example.text, example.vocabulary
    return _Sides(
        {word.form: text[word.start : word.end] for word in words(text) if word.form.isalpha()},
        {vocabulary[s.concept].label: s.concept for s in example.sightings if s.score >= MIN_SCORE},
    )


def _bags(sides: _Sides, answer: Answer) -> list[tuple[list[str], bool]]:
    """Each subtask 2 label matches, and the other words do not. With no labels, any word may."""
    bags = []
    for label in sorted(comparable(answer.words)) if answer.match else ():
        parts = {word.form for word in words(label)}
        bags.append([word for word in sides.words if word.casefold() in parts])
    if not any(bags):
        return [(list(sides.words), answer.match)]
    others = [word for word in sides.words if not any(word in bag for bag in bags)]
    return [(bag, bag is not others) for bag in (*bags, others) if bag]


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _train_layer(
    vectors: Vectors,
    shown: NDArray[np.bool_],
    members: NDArray[np.intp],
    matches: NDArray[np.bool_],
) -> Vectors:
    """`vectors` (terms, 768) starts with the objects of `shown` (pairs, objects).

    A row of `members` is a bag, its pair and one of its terms. `matches` has each bag's label.
    """
    import torch
    from torch.nn.functional import binary_cross_entropy_with_logits, normalize

    inputs, truth = torch.tensor(vectors), torch.tensor(matches).float()
    bag, pair, term = torch.tensor(members).T
    absent = torch.tensor(~shown)[pair]
    balance = ((1 - truth).sum() / truth.sum()).clamp(min=1)
    layer = torch.randn(inputs.shape[1], WIDTH, generator=torch.Generator().manual_seed(0))
    layer = (layer / inputs.shape[1] ** 0.5).requires_grad_()
    optimiser = torch.optim.AdamW([layer], LEARNING_RATE)
    for _ in range(STEPS):
        projected = normalize(inputs @ layer)
        cosines = (projected @ projected[: shown.shape[1]].T)[term].masked_fill(absent, -1)
        best = torch.full_like(truth, -1).scatter_reduce(0, bag, cosines.max(dim=1).values, "amax")
        logits = SHARPNESS * (best - MARGIN)
        optimiser.zero_grad()
        torch.autograd.backward(binary_cross_entropy_with_logits(logits, truth, pos_weight=balance))
        optimiser.step()
    return np.asarray(layer.detach())
