"""What a collection knows about its items. Concepts are named by their IRIs."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["text", "picture", "observation"]
Span = tuple[int, int]
Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Description:
    """What a catalogue, or the file itself, says about an item. Values are kept as typed."""

    title: str | None = None
    author: str | None = None
    date: str | None = None
    place: str | None = None
    language: str | None = None  # ISO 639-1
    source_url: str | None = None
    rights: str | None = None
    catalogue_id: str | None = None
    facets: dict[str, str] = field(default_factory=dict)
    sample: bool = False  # made for the demo, and no evidence of anything


@dataclass(frozen=True)
class Problem:
    """An input that was passed over. The message names it and the cause, in one line."""

    message: str
    failed: bool = True  # False for a remark, such as a catalogue row that names no file


@dataclass(frozen=True)
class Mention:
    """Words that name a concept, whether or not it is smelled."""

    start: int
    end: int
    concept: str
    score: float


@dataclass(frozen=True)
class Smell:
    """One smell frame: the words of each role, such as Smell_Word, Smell_Source and Quality."""

    roles: dict[str, list[Span]]
    score: float
    negated: bool = False
    hedonic: Literal["pleasant", "foul"] | None = None


@dataclass(frozen=True)
class Passage:
    """A sentence with a smell or a mention. Offsets inside it count from its own start."""

    start: int  # in its document
    text: str
    language: str
    smells: tuple[Smell, ...]
    mentions: tuple[Mention, ...]
    page: int | None = None


@dataclass(frozen=True)
class Sighting:
    """A concept seen in a picture: at [x, y, width, height] in pixels, or not located."""

    concept: str
    score: float
    box: Box | None


@dataclass(frozen=True)
class Picture:
    """A picture's size as it is displayed, and what was seen in it."""

    width: int
    height: int
    sightings: tuple[Sighting, ...]


@dataclass(frozen=True)
class Procedure:
    """The saved model behind a prediction, with its score on data that it was not fitted to."""

    name: str
    version: str  # a digest of the saved model
    method: str
    metric: str  # "accuracy" or "r2"
    score: float
    interval: tuple[float, float]
    baseline: float
    protocol: str  # in words: "5-fold, held out by recording"


@dataclass(frozen=True)
class Observation:
    """A model's prediction for one recording or trial."""

    recording: str  # a digest of the measured values, which with `observed` identifies it
    instrument: str  # "enose", "spectra", "enose+spectra"...
    observed: str  # the property: "substance", "grade", "dry matter"...
    result: str | float
    concept: str  # what the sample is of
    procedure: Procedure
    probabilities: dict[str, float] = field(default_factory=dict)
    time: str | None = None  # when it was recorded, in ISO 8601, if the file says
    simulated: bool = False
    signal: dict[str, list[float]] = field(default_factory=dict)  # short curves to plot, by name
