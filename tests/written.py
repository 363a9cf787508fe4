"""Findings that are written out, so that a test of what follows from them needs no model."""

import io
import json

from PIL import Image

from smellkg.records import (
    Description,
    Item,
    Mention,
    Model,
    Observation,
    Passage,
    Procedure,
    Smell,
)
from smellkg.storage.database import Analysed, Origin
from smellkg.storage.files import content_digest
from smellkg.vocabulary import load_vocabulary

MODELS = (Model("first", "1"), Model("second", "1"))
NOSE = Procedure("nose", "v1", "svm", "accuracy", 0.9, (0.8, 0.95), 0.5, "5-fold")


def iri(label):
    return load_vocabulary().find(label).iri


def passage(text, language, concepts, roles=None, start=0, **tone):
    """`concepts` and `roles` give words of the text where the records have offsets."""

    def span(words):
        return text.index(words), text.index(words) + len(words)

    mentions = tuple(Mention(*span(words), iri(label), 0.9) for words, label in concepts.items())
    spans = {role: [span(words)] for role, words in (roles or {}).items()}
    return Passage(start, text, language, (Smell(spans, 0.8, **tone),) if roles else (), mentions)


def smell_of(label, quality="faint", start=0, **tone):
    roles = {"Smell_Word": "smell", "Smell_Source": label, "Quality": quality}
    return passage(f"A {quality} smell of {label}.", "en", {label: label}, roles, start, **tone)


def measured(label, recording="r1", observed="substance", result=None, procedure=NOSE, **rest):
    found = recording, "enose", observed, label if result is None else result, iri(label), procedure
    return Description(title="recording"), Observation(*found, **rest)


def store(collection, name, kind, findings, content="", **description):
    """Stores an item whose id is `name`, with a file of its own."""
    source = collection.folder / ".source"
    source.write_text(name + content)
    digest = content_digest(source)
    collection.files.keep(source, digest)
    source.unlink()
    item = Item(name, kind, f"{name}.file", Description(**description), digest, MODELS)
    origin = Origin(str(collection.folder / name), name, item.description)
    collection.database.replace(origin, [Analysed(item, findings, content or None)])
    if kind == "picture":
        size = findings[0].width // 2, findings[0].height // 2
        Image.new("RGB", size, "olive").save(collection.files.preview(digest))


def select(collection, query):
    answer = json.loads(collection.sparql(query).content)
    rows, names = answer["results"]["bindings"], answer["head"]["vars"]
    return [tuple(row[name]["value"] for name in names if name in row) for row in rows]


def exported(collection, syntax="nquads"):
    output = io.BytesIO()
    collection.export(output, syntax)
    return output.getvalue()
