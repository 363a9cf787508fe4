"""What a collection knows about its items. Concepts are named by their IRIs."""

from dataclasses import dataclass, field
from typing import Literal

from detectors.text.roles import SMELL_WORD

Kind = Literal["text", "picture", "observation"]
Review = Literal["confirmed", "relinked"]  # by a person, which makes the score 1
Span = tuple[int, int]
PixelBox = tuple[int, int, int, int]  # x, y, width, height

MIN_SCORE = 0.5  # a picture shows a concept when that is likelier than not
LIKING = "liking"  # the observed property of a panel's likes and ratings
UNSCORED = 0.0  # the score of what an import states without one

# The roles whose words say what a smell is of or like.
SOURCE, EVOKED, CARRIER = SMELLED_ROLES = "Smell_Source", "Evoked_Odorant", "Odour_Carrier"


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
    partial: bool = False  # only a part of the word names it, as in "Rosenduft"
    review: Review | None = None

    def within(self, span: Span) -> bool:
        return span[0] < self.end and self.start < span[1]


@dataclass(frozen=True)
class Smell:
    """One smell frame: the words of each role, such as Smell_Word, Smell_Source and Quality."""

    roles: dict[str, list[Span]]
    score: float
    negated: bool = False
    hedonic: Literal["pleasant", "foul"] | None = None
    review: Review | None = None


@dataclass(frozen=True)
class Passage:
    """A sentence with a smell or a mention. Offsets inside it count from its own start."""

    start: int  # in its document
    text: str
    language: str
    smells: tuple[Smell, ...]
    mentions: tuple[Mention, ...]
    page: int | None = None
    rejected: tuple[str, ...] = ()  # concepts that a person says it does not name

    def named(self, smell: Smell, role: str) -> list[Mention]:
        """The mentions in a role of a smell. A word like "Rosenduft" names its own source."""
        own = smell.roles.get(SMELL_WORD, []) if role == SOURCE else []
        return [
            mention
            for mention in self.mentions
            if any(map(mention.within, smell.roles.get(role, [])))
            or (mention.partial and any(map(mention.within, own)))
        ]

    def smelled(self) -> set[Mention]:
        """The mentions of what is said to smell, as opposed to merely named or denied."""
        return self._of_smells(negated=False)

    def affirmed(self) -> list[Mention]:
        """All mentions but the denied: the smoke in "no smell of smoke"."""
        denied = self._of_smells(negated=True) - self.smelled()
        return [mention for mention in self.mentions if mention not in denied]

    def _of_smells(self, *, negated: bool) -> set[Mention]:
        smells = [smell for smell in self.smells if smell.negated == negated]
        return {m for smell in smells for role in SMELLED_ROLES for m in self.named(smell, role)}


@dataclass(frozen=True)
class Sighting:
    """A concept seen in a picture: at [x, y, width, height] in pixels, or not located."""

    concept: str
    score: float
    box: PixelBox | None
    review: Review | None = None


@dataclass(frozen=True)
class Picture:
    """A picture's size as it is displayed (0 if an import does not say), and what it shows."""

    width: int
    height: int
    sightings: tuple[Sighting, ...]
    rejected: tuple[str, ...] = ()  # concepts that a person says it does not show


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
    stimulus_baseline: float | None = None  # of knowing only what was smelled

    @property
    def beats_baselines(self) -> bool:
        return self.score > max(self.baseline, self.stimulus_baseline or self.baseline)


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
    participant: str | None = None  # a pseudonym
    reported: str | float | None = None  # what the study says, which is never the prediction

    @property
    def confidence(self) -> float | None:
        """The probability of the predicted class; a predicted amount has none."""
        return max(self.probabilities.values(), default=None)


Finding = Passage | Picture | Observation
Part = Mention | Smell | Sighting  # what a person can correct


@dataclass(frozen=True)
class Model:
    """Exactly which model found something."""

    name: str
    version: str


@dataclass(frozen=True)
class Item:
    """A document, a picture or an observation in a collection."""

    id: str
    kind: Kind
    name: str  # of its file
    description: Description
    file: str | None = None  # its copy in the collection, named by its content
    models: tuple[Model, ...] = ()
    row: str | None = None  # in a table of texts: its id, or else its number
    imported_from: str | None = None  # its IRI in the RDF that it came with
    copied: bool = False  # into a public copy, which has neither its file nor its RDF

    @property
    def title(self) -> str:
        return self.description.title or self.name

    @property
    def is_in_imported_rdf(self) -> bool:
        """Then the graph has its triples from there, and not from its findings."""
        return bool(self.imported_from) and not self.copied
