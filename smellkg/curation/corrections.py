"""Confirming, rejecting and relinking what the models found."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches

from smellkg.curation.applying import Correction, Verdict, context_of, parts_of
from smellkg.errors import SmellKGError
from smellkg.records import Item, Mention, Part, Sighting, Smell
from smellkg.storage.connection import as_json
from smellkg.storage.database import Database
from smellkg.vocabulary import Vocabulary


class Corrections:
    """Search and matches follow a correction at once, and the graph when it is next asked."""

    def __init__(
        self, database: Database, vocabulary: Vocabulary, on_change: Callable[[], None]
    ) -> None:
        self._database, self._vocabulary, self._on_change = database, vocabulary, on_change

    def of(self, item_id: str) -> dict[int, Correction]:
        """An item's corrections, by their ids."""
        return self._database.corrections(item_id)

    def make(self, item_id: str, key: str, verdict: Verdict, concept: str | None = None) -> int:
        """Give a verdict on the part with this key, in place of any earlier one. Returns its id.

        `concept` is an IRI or a name, for relinking.
        """
        with self._database.transaction(writing=True):
            item = self._item(item_id)
            context, part = self._find(item, key)
            correction = Correction(verdict, context, self._target(part, verdict, concept))
            for number, earlier in self.of(item_id).items():
                if earlier.outcome == part and (earlier.sighting or earlier.context == context):
                    part = earlier.part
                    if verdict == "confirm":
                        correction = earlier
                    self._database.execute("DELETE FROM corrections WHERE id = ?", number)
            statement = "INSERT INTO corrections (item, record) VALUES (?, ?) RETURNING id"
            made = self._database.value(statement, item_id, as_json(_about(correction, part)))
            self._database.apply_corrections(item)
        self._on_change()
        return int(made)

    def undo(self, item_id: str, correction_id: int) -> None:
        with self._database.transaction(writing=True):
            item = self._item(item_id)
            if correction_id not in self.of(item_id):
                raise SmellKGError(f"{item.name} has no correction {correction_id}")
            self._database.execute("DELETE FROM corrections WHERE id = ?", correction_id)
            self._database.apply_corrections(item)
        self._on_change()

    def _item(self, item_id: str) -> Item:
        if not (item := self._database.item(item_id)):
            raise SmellKGError(f"{item_id}: no item has this id")
        if item.imported_from:
            raise SmellKGError(f"{item.title} is imported RDF, which is kept as its makers gave it")
        return item

    def _find(self, item: Item, key: str) -> tuple[str, Part]:
        for finding in self._database.findings(item).values():
            if part := parts_of(finding).get(key):
                return context_of(item, finding), part
        raise SmellKGError(f"{item.name} has no finding {key}; it may have been corrected since")

    def _target(self, part: Part, verdict: Verdict, name: str | None) -> str | None:
        if verdict != "relink":
            return None
        if isinstance(part, Smell):
            raise SmellKGError("a smell has no concept of its own: relink the mention in it")
        if not (concept := self._vocabulary.find(name or "")):
            raise SmellKGError(self._unknown(name or ""))
        return concept.iri

    def _unknown(self, name: str) -> str:
        names = {each.text for concept in self._vocabulary for each in concept.names}
        labels = {concept.label for concept in self._vocabulary}
        typed = name[:100].casefold()
        near = get_close_matches(typed, labels) or get_close_matches(typed, names)
        return (
            f"the vocabulary has no concept called “{name}”. "
            + (f"Near names: {', '.join(near)}. " if near else "")
            + "Add concepts of your own with `smellkg add --concepts`"
        )


def _about(correction: Correction, part: Part) -> Correction:
    match part:
        case Mention():
            return replace(correction, mention=part)
        case Smell():
            return replace(correction, smell=part)
        case Sighting():
            return replace(correction, sighting=part)
