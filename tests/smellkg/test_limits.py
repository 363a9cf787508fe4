"""Each reader takes a file at its limit, and refuses the next larger one by name."""

import gzip
import json

import pytest

from detectors.pictures import annotations as boxes
from detectors.text import annotations as frames
from smellkg import Collection, SmellKGError
from smellkg.errors import USER_ERRORS
from smellkg.musti import pairs
from smellkg.sources import Source, archives, documents, gather, gathering, iiif, markup, rdf, rows
from smellkg.sources import pdf as pdfs
from smellkg.vocabulary import load_vocabulary, own, own_table
from tests.formats import WORD, pdf, tei, write

NAMESPACES = 'xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e:"'
COCO = '{"images": [], "annotations": [], "categories": []}'
FRAMES = '{"text": "a", "frames": [{"Smell_Word": [[0, 1]]}]}'
PAIRS = '{"pairs": [{"id": 1}]}'
MANIFEST = '{"items": [{}]}'


def texts(path):
    return documents.read_documents(Source.of(path))


def quads(path):
    return Collection.create(path.parent / "collection").add(path, on_problem=refuse)


def refuse(problem):
    raise SmellKGError(problem.message)


def concepts(path):
    return own.read_own_concepts(path, load_vocabulary(), "http://localhost/")


def manifest(path):
    return iiif.read_manifest(path, path.name)


def padded(content):
    return lambda megabytes: content.ljust(megabytes * 10**6)


def listed(key, entry, **rest):
    return lambda count: json.dumps({key: [entry(n) for n in range(count)], **rest})


def rdf_xml(depth):
    tags = [("A", "b")[level % 2] for level in range(depth - 1)]
    inner = "".join([*(f"<e:{tag}>" for tag in tags), *(f"</e:{tag}>" for tag in tags[::-1])])
    return f"<r:RDF {NAMESPACES}>{inner}</r:RDF>"


def chain(length):
    return "label,broader\nx0,\n" + "".join(f"x{n + 1},x{n}\n" for n in range(length))


# A file's name: its reader, the limit, a value for it that is quick to reach, and its content.
LOWERED = {
    "large.txt": (texts, documents, "MAX_MEGABYTES", 1, padded("Rose")),
    "large.docx": (
        *(texts, archives, "MAX_UNPACKED_MEGABYTES", 1),
        lambda n: {"word/document.xml": padded(WORD.format("t", "Rose"))(n)},
    ),
    "rows.csv": (texts, rows, "MAX_ROWS", 3, lambda n: "text\n" + "Rose\n" * n),
    "rows.jsonl": (texts, rows, "MAX_ROWS", 3, lambda n: '{"text": "Rose"}\n' * n),
    "tags.html": (texts, markup, "MAX_TAGS", 3, lambda n: "<p>Rose" * n),
    "pages.pdf": (texts, pdfs, "MAX_PAGES", 3, lambda n: pdf(*[["Rose"]] * n)),
    "wordy.pdf": (texts, pdfs, "MAX_CHARACTERS", 3, lambda n: pdf(*[["a"]] * n)),
    "large.json": (manifest, iiif, "MAX_MEGABYTES", 1, padded(MANIFEST)),
    "canvases.json": (manifest, iiif, "MAX_CANVASES", 3, listed("items", lambda _: {})),
    "metadata.json": (
        *(manifest, iiif, "MAX_METADATA", 3),
        listed("metadata", lambda n: {"label": n}, items=[{}]),
    ),
    "large-pairs.json": (pairs.read_pairs, pairs, "MAX_MEGABYTES", 1, padded(PAIRS)),
    "pairs.json": (pairs.read_pairs, pairs, "MAX_PAIRS", 3, listed("pairs", lambda n: {"id": n})),
    "languages.json": (
        *(pairs.read_pairs, pairs, "MAX_LANGUAGES", 3),
        listed("pairs", lambda n: {"id": n, "language": str(n)}),
    ),
    "coco.json": (boxes.read_boxes, boxes, "MAX_COCO_MEGABYTES", 1, padded(COCO)),
    "frames.jsonl": (frames.read_annotations, frames, "MAX_MEGABYTES", 1, padded(FRAMES)),
    "large.csv": (concepts, own, "MAX_MEGABYTES", 1, padded("label\nyuzu\n")),
    "names.csv": (
        *(concepts, own, "MAX_TRIPLES", 3),
        lambda n: "label\n" + "|".join(f"x{name}" for name in range(n - 1)),
    ),
    "concepts.csv": (concepts, own_table, "MAX_ROWS", 3, lambda n: chain(n - 1)),
    "chain.csv": (concepts, own, "MAX_ANCESTORS", 100, chain),
    "large.ttl.gz": (
        *(quads, rdf, "MAX_MEGABYTES", 1),
        lambda n: gzip.compress(padded("<a> <b> <c> .")(n).encode()),
    ),
    "large.jsonld": (quads, rdf, "MAX_JSON_MEGABYTES", 1, padded('{"urn:a": 1}')),
    "deep.jsonld": (quads, rdf, "MAX_DEPTH", 256, lambda n: '{"urn:a":' * n + '"{"' + "}" * n),
    "deep.rdf": (quads, rdf, "MAX_DEPTH", 256, rdf_xml),
}


@pytest.mark.parametrize("name", LOWERED)
def test_a_file_at_its_limit_is_read_and_one_past_it_is_refused(tmp_path, monkeypatch, name):
    read, module, limit, most, content = LOWERED[name]
    monkeypatch.setattr(module, limit, most)
    read(write(tmp_path / name, content(most)))
    with pytest.raises(USER_ERRORS, match=rf"{name}: .* {most} "):
        read(write(tmp_path / name, content(most + 1)))


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
FATAL = {
    "terms.nq": (quads, f"<a:a> <a:b> {'<<( <a:a> <a:b> ' * 99_999}<a:c>{' )>>' * 99_999} ."),
    "laughs.rdf": (quads, f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>{rdf_xml(2)}'),
    "concepts.jsonld": (concepts, '{"urn:a":' * 9999 + "1" + "}" * 9999),
    "edition.xml": (texts, tei("<hi>" * 300 + "Rose" + "</hi>" * 300)),
    "line.jsonl": (texts, '{"text": ' + "[" * 99_999),
    "pairs.json": (pairs.read_pairs, "[" * 99_999),
    "number.json": (pairs.read_pairs, "9" * 9999),
    "coco.json": (boxes.read_boxes, '{"info": ' + "[" * 99_999),
    "frames.jsonl": (frames.read_annotations, '{"notes": ' + "[" * 99_999),
    "manifest.json": (manifest, "[" * 99_999),
}


@pytest.mark.parametrize("name", FATAL)
def test_what_would_overrun_a_parser_is_refused(tmp_path, name):
    read, content = FATAL[name]
    with pytest.raises(USER_ERRORS, match=name):
        read(write(tmp_path / name, content))


def test_rdf_xml_may_abbreviate_with_entities_but_not_stop_early(tmp_path):
    entities = '<!DOCTYPE r [<!ENTITY a "urn:e:"><!ENTITY b "&a;b">]>'
    start = f'{entities}<r:RDF {NAMESPACES}><e:A r:about="&b;"/>'
    assert quads(write(tmp_path / "whole.owl", f"{start}</r:RDF>")).added == 1
    with pytest.raises(SmellKGError, match=r"cut\.owl: .*line 1"):
        quads(write(tmp_path / "cut.owl", start))


def test_an_owl_file_may_be_turtle(tmp_path):
    assert quads(write(tmp_path / "ontology.owl", "@prefix : <urn:e:> . :a :b :c .")).added == 1


def test_folders_too_deep_are_named_and_the_rest_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_DEPTH", 2)
    write(tmp_path / "a/b/near.txt", "Rose")
    write(tmp_path / "a/b/c/far.txt", "Rose")
    problem, source = gather([tmp_path])
    assert "limit of 2 folders" in problem.message and source.name == "near.txt"


@pytest.mark.parametrize(
    ("database", "cause"),
    [(bytes(10**7), "500 times its size"), ("<html>", "is no database")],
    ids=["expanding", "other"],
)
def test_a_false_backup_is_refused_before_a_folder_is_made(tmp_path, database, cause):
    settings = json.dumps({"format": 1, "base_url": "http://localhost/"})
    write(tmp_path / "b.zip", {"collection.json": settings, "collection.sqlite": database})
    with pytest.raises(SmellKGError, match=rf"b\.zip .*{cause}"):
        Collection.restore(tmp_path / "b.zip", tmp_path / "collection")
    assert not (tmp_path / "collection").exists()
