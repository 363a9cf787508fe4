"""Trains the shipped sense check, and cross-validates it on the real uses.

It learns from model-written sentences (senses.txt) and from model-labelled uses in Odeuropa's
texts, which sense_labels.txt names by digest. No sentence that accuracy is measured on is used.

Usage: python recipes/train_senses.py DATA OUTPUT_FOLDER
"""

import csv
import gzip
import hashlib
import json
import re
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from pyoxigraph import Literal, RdfFormat, parse
from sklearn.metrics import roc_auc_score

from detectors.text.annotations import read_annotations
from detectors.text.sense_training import ambiguous_among, fit_heads, save_senses
from detectors.text.senses import SenseSettings, Use, WordEncoder
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.text.words import fold, searchable, sentences, words
from smellkg.texts.linking import Linker
from smellkg.texts.senses import MIN_SCORE
from smellkg.vocabulary import load_vocabulary

PARTS = 5
SHARED_RUN = 8  # words
VOCABULARY = load_vocabulary()


@cache
def linker(language: str) -> Linker:
    return Linker(VOCABULARY, language)


def uses_in(text: str, language: str) -> Iterator[Use]:
    sentence = words(text)
    for mention, _ in linker(language).link(sentence):
        yield Use(sentence, (mention.start, mention.end), VOCABULARY[mention.concept].label)


def lines(name: str) -> list[str]:
    every = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line for line in every if not line.startswith("#")]


def runs(text: str) -> set[tuple[str, ...]]:
    forms = searchable(text)
    return set(zip(*(forms[skip:] for skip in range(SHARED_RUN)), strict=False))


def held_out(data: Path) -> set[tuple[str, ...]]:
    """The runs of words in the sentences that accuracy is measured on."""
    files = (data / "texts/frames/dev.jsonl", data / "pairs/mentions.jsonl")
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return {run for row in rows for run in runs(row["text"])}


def graph_sentences(file: Path) -> Iterator[tuple[str, str]]:
    """The graph's passages have a space before a full stop, and none after it."""
    for _, predicate, value, _ in parse(gzip.decompress(file.read_bytes()), RdfFormat.TURTLE):
        if predicate.value.endswith("#value") and isinstance(value, Literal) and value.language:
            for sentence in re.split(r"(?<= [.!?])(?=[^\s.])", value.value):
                yield sentence, value.language


def real_sentences(data: Path) -> Iterator[tuple[str, str]]:
    for example in read_annotations(data / "texts/frames/train.jsonl"):
        yield example.text, example.lang
    with (data / "texts/books/metadata.csv").open(encoding="utf-8") as catalogue:
        for row in csv.DictReader(catalogue):
            book = (data / "texts/books" / row["file"]).read_text("utf-8")
            yield from ((book[start:end], row["language"]) for start, end in sentences(book))
    for file in sorted(data.glob("odeuropa/graph/*.ttl.gz")):
        if re.search(r"-(en|fr|it|nl)\d", file.name):
            yield from graph_sentences(file)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def labelled(data: Path) -> Iterator[tuple[Use, bool]]:
    verdicts: dict[str, dict[str, bool]] = {}
    for sentence, use, sign in map(str.split, lines("sense_labels.txt")):
        verdicts.setdefault(sentence, {})[use] = sign == "+"
    banned = held_out(data)
    for text, language in real_sentences(data):
        if (known := verdicts.pop(digest(text), None)) and not runs(text) & banned:
            for use in uses_in(text, language):
                if (verdict := known.get(digest(use.span, use.meaning))) is not None:
                    yield use, verdict


def written() -> Iterator[tuple[Use, bool]]:
    for line in lines("senses.txt"):
        _, sign, meaning, marked = line.split("\t")
        span = marked.index("["), marked.index("]") - 1
        yield Use(words(re.sub(r"[][]", "", marked)), span, meaning), sign == "+"


def part_of(use: Use) -> int:
    """By the words next to it, since a sentence can be in the data twice."""
    phrase = " ".join(fold(word.form) for word in use.in_context(1)[0])
    return zlib.crc32(phrase.encode()) % PARTS


def cross_validate(
    vectors: np.ndarray, meanings: np.ndarray, literal: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    scores = np.zeros(len(parts))
    for part in range(PARTS):
        test, taught = parts == part, (meanings[parts != part], literal[parts != part])
        heads = fit_heads(vectors[~test], *taught)
        scores[test] = heads.scores(vectors[test], meanings[test], ambiguous_among(*taught))
    return scores


def report(scores: np.ndarray, literal: np.ndarray) -> None:
    kept = scores >= MIN_SCORE
    print(f"AUC {roc_auc_score(literal, scores):.3f}", end="; ")
    print(f"literal uses kept {kept[literal].sum()} of {literal.sum()}", end="; ")
    print(f"look-alikes taken {kept[~literal].sum()} of {(~literal).sum()}")


if __name__ == "__main__":
    real = list(labelled(Path(sys.argv[1])))
    uses, verdicts = zip(*real, *written(), strict=True)
    vectors = WordEncoder(MULTILINGUAL_BERT).embed(uses)
    meanings, literal = np.array([use.meaning for use in uses]), np.array(verdicts)
    settings = SenseSettings(MULTILINGUAL_BERT, ambiguous_among(meanings.tolist(), literal))
    save_senses(Path(sys.argv[2]), settings, fit_heads(vectors, meanings, literal))
    parts = np.array([part_of(use) if n < len(real) else -1 for n, use in enumerate(uses)])
    report(cross_validate(vectors, meanings, literal, parts)[: len(real)], literal[: len(real)])
