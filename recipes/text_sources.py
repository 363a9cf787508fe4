"""What the recipes for the tagger and the sense check both read."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal, RdfFormat, parse

from detectors.text.frames import SMELL_WORD
from detectors.text.words import searchable
from smellkg.records import SOURCE

SHARED_RUN = 8  # words
# The graph's Slovene frames have no other roles, and the others are kept alike.
GRAPH_ROLES = (SMELL_WORD, SOURCE, "Quality")


def runs(text: str) -> set[tuple[str, ...]]:
    forms = searchable(text)
    return set(zip(*(forms[skip:] for skip in range(SHARED_RUN)), strict=False))


def held_out(data: Path) -> set[tuple[str, ...]]:
    """The runs of words in the sentences that accuracy is measured on."""
    files = (data / "texts/frames/dev.jsonl", data / "pairs/mentions.jsonl")
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return {run for row in rows for run in runs(row["text"])}


def graph_frames(file: Path) -> Iterator[tuple[str, Literal, dict[str, list[str]]]]:
    """For each smell in a dump: its work, its passage, and the phrases of its roles."""
    turtle = gzip.decompress(file.read_bytes())
    said: dict[tuple[str, str], list] = defaultdict(list)
    about: dict[tuple[str, str], list[str]] = defaultdict(list)
    for subject, predicate, value, _ in parse(turtle, RdfFormat.TURTLE):
        name = re.split("[/#]", predicate.value)[-1]
        if hasattr(value, "value"):  # not a quoted triple
            said[subject.value, name].append(value)
            about[name, value.value].append(subject.value)

    def values(nodes: list[str], name: str) -> list[str]:
        return [each.value for node in nodes for each in said[node, name]]

    for smell in about["type", "http://data.odeuropa.eu/ontology/L11_Smell"]:
        sources = values(about["F1_generated", smell], "F3_had_source")
        nodes = [smell], sources, about["P140_assigned_attribute_to", smell]
        phrases = dict(zip(GRAPH_ROLES, (values(each, "label") for each in nodes), strict=True))
        # A source that was linked to a concept has its words only in the passage's list of phrases.
        linked = sum(not said[source, "label"] for source in sources)
        for fragment in about["P67_refers_to", smell]:
            listed = set(values([fragment], "P106_is_composed_of"))
            spare = sorted(listed.difference(*phrases.values())) if linked else []
            if len(spare) == linked:
                whole = phrases | {SOURCE: phrases[SOURCE] + spare}
                for passage in said[fragment, "value"]:
                    yield fragment.partition("/fragment/")[0], passage, whole


def graph_sentences(passage: str) -> list[str]:
    """The graph has a space before a full stop, and none after it."""
    return re.split(r"(?<= [.!?])(?=[^\s.])", passage)
