"""Pieces of smell words. Every frame has a smell word, so a sentence without one is skipped."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from detectors.text.annotations import Annotated, covered
from detectors.text.roles import SMELL_WORD
from detectors.text.words import Word, fold, words

# A piece is a cue when at least this share of the words that contain it are smell words.
MIN_PRECISION = 0.15
MIN_COUNT = 3
SURE_PRECISION = 0.6  # below it, as for Dutch "lucht", the word mostly means something else

# Model-written, so that a small training set does not hide everyday smell words from the tagger.
EVERYDAY_CUES = (
    *("smel", "scent", "odor", "odour", "fragran", "stink", "stank", "stunk", "stench", " reek"),
    *("sniff", "whiff", "arom", "perfum", "redolen", "fetid", "foetid", "musty", "pungen"),
    *("riech", "geruch", " roch", "geroch", "duft", "schnupper", "schnuffel", "muffig", " mief"),
    *("odeur", "parfum", "senteur", " sent ", " sentai", " sentir ", " puan", " pue ", " puai"),
    *("empest", "embaum", "relent", "flair", "effluv", "profum", "puzz", "fetor", "olezz"),
    *("tanfo", "lezzo", "annus", "fiut", "sentore", "geur", "reuk", "ruik", "riek"),
    *("vonj", "smrad", "smrd", " disi", " dise", " disa", "zaudar", "voha", " deht", " duht"),
)
DOUBTFUL_CUES = (" rook ",)  # Dutch for "smelled", and for "smoke"
_LOOK_ALIKES = re.compile("gerucht|instin[ck]t| geist ")


class Cues:
    """A space at either end of a cue stands for the edge of a word."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._pattern = re.compile("|".join(map(re.escape, cues)))
        self._holds_cue = lru_cache(maxsize=200_000)(self._search)

    def occur_in(self, sentence: list[Word]) -> bool:
        return any(self._holds_cue(word.form) for word in sentence)

    def _search(self, form: str) -> bool:
        return bool(self._pattern.search(_LOOK_ALIKES.sub("_", f" {fold(form)} ")))


def learn_cues(annotated: Iterable[Annotated], precision: float) -> list[str]:
    """Few and short pieces that between them cover the annotated smell words."""
    every: Counter[str] = Counter()
    smelly: Counter[str] = Counter()
    for example in annotated:
        sentence = words(example.text)
        forms = [f" {fold(word.form)} " for word in sentence]
        every.update(forms)
        for span in example.spans(SMELL_WORD):
            smelly.update(forms[index] for index in covered(sentence, span))
    in_smelly, in_every = _count_pieces(smelly), _count_pieces(every)
    cues = {*EVERYDAY_CUES, *(DOUBTFUL_CUES if precision < SURE_PRECISION else ())}
    for form, _ in smelly.most_common():
        precise = [
            piece
            for piece in _pieces(form)
            if in_smelly[piece] >= max(MIN_COUNT, precision * in_every[piece])
        ]
        if precise and not any(cue in form for cue in cues):
            cues.add(max(precise, key=lambda piece: (in_smelly[piece], -in_every[piece], piece)))
    return sorted(cues)


def _pieces(form: str) -> set[str]:
    sizes = range(5, 10)
    pieces = {form[i : i + size] for size in sizes for i in range(len(form) - size + 1)}
    # An ending such as "ende " says nothing of a word's meaning.
    return {piece for piece in pieces if piece == form or not piece.endswith(" ")}


def _count_pieces(forms: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for form, count in forms.items():
        for piece in _pieces(form):
            counts[piece] += count
    return counts
