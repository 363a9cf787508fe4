"""What a saved tagger records beside its weights."""

from dataclasses import dataclass

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"


@dataclass(frozen=True)
class TaggerSettings:
    base: str
    rank: int
    cues: list[str]
    sure_cues: list[str]
