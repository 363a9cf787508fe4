"""The part of a collection that may be shown to others, as a collection of its own."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from smellkg.curation.lists import Entry, FindingList
from smellkg.errors import SmellKGError
from smellkg.records import Description, Finding, Item, Passage, Picture
from smellkg.storage.database import Analysed, Origin
from smellkg.storage.files import written_whole

if TYPE_CHECKING:
    from smellkg.collection import Collection


@dataclass(frozen=True)
class Selection:
    """What passes every condition that is given."""

    rights: Sequence[str] = ()  # whole statements, in any letter case; an item needs one of them
    lists: Sequence[str] = ()  # by name; a finding must be in one of them
    reviewed: bool = False  # only what a person has confirmed or relinked


def copy_selected(source: "Collection", target: "Collection", selection: Selection) -> None:
    """Findings, previews and the named lists are copied. Files, whole texts and paths are not."""
    with source.database.transaction(), target.database.transaction(writing=True):
        lists = {each: source.lists.entries(each.id) for each in _lists(source, selection)}
        listed = {(e.item.id, e.quotation) for each in lists.values() for e in each if e.item}
        rights = _rights(source, selection)
        for item in source.database.items():
            if rights and _plain(item.description.rights) not in rights:
                continue
            findings = [
                finding
                for finding in source.database.findings(item).values()
                if not lists or (item.id, getattr(finding, "text", "")) in listed
            ]
            if findings := list(_reviewed(findings) if selection.reviewed else findings):
                _copy_item(source, target, item, findings)
        for each, entries in lists.items():
            _copy_list(target, each, entries)


def _lists(source: "Collection", selection: Selection) -> Iterator[FindingList]:
    for name in selection.lists:
        if not (found := source.lists.named(name)):
            raise SmellKGError(f"{source.folder} has no list called “{name}”")
        yield found


def _rights(source: "Collection", selection: Selection) -> set[str]:
    """Whole statements are compared, since "CC BY" is a part of "CC BY-NC"."""
    stated = {item.description.rights for item in source.database.items()}
    for wanted in selection.rights:
        if not _plain(wanted) or _plain(wanted) not in set(map(_plain, stated)):
            known = "; ".join(sorted(filter(None, stated))[:20]) or "none are stated"
            raise SmellKGError(f"no item has the rights “{wanted}” (there are: {known})")
    return set(map(_plain, selection.rights))


def _plain(rights: str | None) -> str:
    return " ".join((rights or "").split()).casefold()


def _reviewed(findings: list[Finding]) -> Iterator[Finding]:
    for finding in findings:
        if isinstance(finding, Passage):
            smells = tuple(each for each in finding.smells if each.review)
            mentions = tuple(each for each in finding.mentions if each.review)
            if smells or mentions:
                yield replace(finding, smells=smells, mentions=mentions)
        elif isinstance(finding, Picture) and any(each.review for each in finding.sightings):
            yield replace(finding, sightings=tuple(s for s in finding.sightings if s.review))


def _copy_item(
    source: "Collection", target: "Collection", item: Item, findings: list[Finding]
) -> None:
    """The copy's graph describes an imported item in our terms, since the import is left out."""
    rows = source.database.execute("SELECT encoder, vector FROM embeddings WHERE item = ?", item.id)
    if item.file and item.kind == "picture" and source.files.preview(item.file).exists():
        with (
            source.files.preview(item.file).open("rb") as preview,
            written_whole(target.files.preview(item.file)) as copy,
        ):
            shutil.copyfileobj(preview, copy)
    copied = Analysed(replace(item, copied=True), findings, None, next(iter(rows), None))
    target.database.replace(Origin(item.id, "", Description()), [copied])


def _copy_list(target: "Collection", original: FindingList, entries: list[Entry]) -> None:
    list_id = target.lists.create(original.name, original.note)
    for entry in entries:
        held = entry.item and entry.finding and target.item(entry.item.id)
        start = getattr(entry.finding, "start", None)
        if held and start in [getattr(finding, "start", None) for finding in held[1]]:
            target.lists.append(list_id, held[0].id, start, entry.note)
