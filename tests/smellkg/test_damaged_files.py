"""Whatever happens to a file, its reader gives a result or an error that names the file."""

import copy
import gzip
import io
import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detectors.pictures.annotations import read_boxes
from detectors.pictures.opening import open_picture
from detectors.text.annotations import read_annotations
from smellkg import Collection
from smellkg.errors import USER_ERRORS, one_line
from smellkg.imports.statements import read_triples
from smellkg.musti import scoring
from smellkg.musti.pairs import read_pairs, write_answers
from smellkg.sources import Source, read_documents
from smellkg.sources.catalogue import Catalogue
from smellkg.sources.iiif import read_manifest
from smellkg.storage.backups import base_url_of
from smellkg.storage.connection import as_json
from smellkg.vocabulary import load_vocabulary
from smellkg.vocabulary.own import read_own_concepts
from tests.formats import WORD, epub, pdf, tei, write, zipped

BASE = "http://localhost/"


def texts(path):
    as_json(read_documents(Source.of(path), keep_faulty=True))  # as a collection stores them


def catalogue(path):
    as_json(Catalogue(path).join(["/shelf/a.jpg", "/shelf/b/a.txt", "https://x.test/../.."]))


def concepts(path):
    read_own_concepts(path, load_vocabulary(), BASE)


def rdf(path):
    list(read_triples(Source.of(path), "0" * 64, BASE))


def manifest(path):
    as_json(read_manifest(path, path.name))


def pairs(path):
    file = read_pairs(path)
    write_answers(file, file.answers(), {}, path.with_suffix(".out"))
    scoring.score(file.pairs, file.answers())


def yolo_labels(path):
    write(path.with_suffix(".jpg"), b"")
    read_boxes(write(path.with_suffix(".yaml"), "train: .\nnames: [lemon, rose]"))


def yolo_data(path):
    write(path.parent / "images" / "a.jpg", b"")
    read_boxes(path)


def picture(kind, mode="RGB", **options):
    exif = Image.Exif()
    exif[274] = 6
    image = Image.linear_gradient("L").resize((12, 8)).convert(mode)
    image.save(content := io.BytesIO(), kind, exif=exif, **options)
    return content.getvalue()


PAINTED = {"items": [{"body": {"type": "Image", "service": [{"id": "https://x.test/a"}]}}]}
JSON_FILES = {
    "rows.jsonl": (texts, {"id": 1, "text": "Crème", "lang": "fr", "url": "https://x.test/"}),
    "frames.jsonl": (read_annotations, {"text": "A smell", "frames": [{"Smell_Word": [[2, 7]]}]}),
    "manifest.json": (
        manifest,
        {
            "id": "https://x.test/",
            "label": {"en": ["<b>Fruit</b>"]},
            "metadata": [{"label": "Date", "value": [{"@value": "1650", "@language": "en"}]}],
            "homepage": [{"id": "https://x.test/"}],
            "items": [{"label": "1", "items": [PAINTED]}, {"navDate": "1650-01-01T00"}],
        },
    ),
    "pairs.json": (
        pairs,
        {
            "pairs": [
                {"id": "a", "image": "a.jpg", "language": "de", "text": "Äpfel"}
                | {"subtask1_label": "YES", "subtask2_labels": ["Äpfel"]}
            ],
            "smellkg": {"answers": {"a": {"probability": 0.9, "reason": "apples"}}},
        },
    ),
    "coco.json": (
        read_boxes,
        {
            "images": [{"id": 1, "file_name": "a.jpg", "width": 20, "height": 10}],
            "annotations": [{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4.5]}],
            "categories": [{"id": 2, "name": "lemon"}],
        },
    ),
    "data.yaml": (yolo_data, {"path": ".", "train": ["images"], "names": {"0": "lemon"}}),
    "graph.jsonld": (
        rdf,
        {"@context": {"p": "urn:p"}, "@graph": [{"@id": "a", "p": {"@list": [1, {"p": "b"}]}}]},
    ),
}
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<a> a s:Concept ; s:prefLabel "yuzu"@en ; s:broader <b>, [ s:broader <a> ] {| s:note 1 |} .
<< <a> s:related <b> >> s:note <<( <a> s:note "é" )>> ."""
RDF_XML = """<!DOCTYPE r [<!ENTITY e "urn:e:">]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="&e;">
<e:A r:about="&e;a"><e:b xml:lang="en">é</e:b><e:c><e:D/></e:c></e:A></r:RDF>"""
HEADER = "<titleStmt><title>A</title></titleStmt><langUsage><language ident='de'/></langUsage>"
BODY = "<pb/><p>Ge<lb break='no'/>ruch<note>a</note><choice><sic>b</sic><corr/></choice></p>"
ARCHIVES = {
    "book.epub": (texts, epub()),
    "letter.docx": (texts, {"word/document.xml": WORD.format("body", "<w:p><w:t>é</w:t></w:p>")}),
}
FILES = {
    "plain.txt": (texts, "Der Geruch von Äpfeln."),
    "rows.csv": (texts, 'id,text,lang\n1,"Crème, tar",fr\n2,Rose,en\n'),
    "page.html": (texts, "<title>A</title><meta name=author content=B><p>é<br><pre>b</pre>"),
    "edition.xml": (texts, tei(BODY, HEADER)),
    "book.pdf": (texts, pdf(["A sweet per-", "fume."], ["Tar."], info="/Title(A)")),
    "metadata.csv": (catalogue, "file,title,date,language\na.jpg,É,1650,de\nC:\\b\\a,B,,\n"),
    "concepts.csv": (concepts, "label,de,broader\nyuzu,Yuzu|Frucht,citrus fruit\nlemon,,yuzu\n"),
    "concepts.ttl": (concepts, SKOS),
    "graph.ttl.gz": (rdf, gzip.compress(SKOS.encode(), mtime=0)),
    "graph.rdf": (rdf, RDF_XML),
    "labels.txt": (yolo_labels, "0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.1 0.1\n"),
    "photo.jpg": (open_picture, picture("JPEG")),
    "palette.png": (open_picture, picture("PNG", "P", transparency=0)),
    "scan.tif": (open_picture, picture("TIFF", "I;16")),
    "packed.tif": (open_picture, picture("TIFF", compression="tiff_lzw")),
    "photo.webp": (open_picture, picture("WEBP", "RGBA")),
    **{name: (read, json.dumps(value)) for name, (read, value) in JSON_FILES.items()},
    **{name: (read, zipped(members)) for name, (read, members) in ARCHIVES.items()},
}

SCRAPS = st.binary(max_size=3) | st.sampled_from(
    [b"\0", b"\xff\xff\xff\x7f", b'"', b"\n", b"<", b"../", b"&#0;", b"\\ud800", b"9" * 5000]
)
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 4), SCRAPS), min_size=1, max_size=3)
VALUES = st.sampled_from(
    [
        *(None, True, 0, -1, 10**400, 1e308, float("nan"), [], {}, [[]], [None], {"id": 1}),
        *("", " ", "\0", "\ud800", "nan", "<", "<>", "..", "x" * 200, {"\ud800": "\ud800"}),
    ]
)


def edited(content, edits):
    content = content.encode() if isinstance(content, str) else content
    for position, length, scrap in edits:
        start = position % (len(content) + 1)
        # Overwriting keeps the offsets of a binary format, so the damage gets further in.
        content = content[:start] + scrap + content[start + (length or len(scrap)) :]
    return content


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places(value[key])


@pytest.fixture(scope="module")
def attempt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")

    def attempt(read, name, content):
        """Whether it was read."""
        try:
            read(write(folder / name.replace(".", "-") / "set" / name, content))
        except USER_ERRORS as error:
            assert f"/{name}" in f"/{one_line(error)}".replace("\\", "/")
            return False
        return True

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "RESAMPLES", 5)
        yield attempt


@pytest.mark.parametrize("name", FILES)
def test_the_undamaged_file_is_read(attempt, name):
    read, content = FILES[name]
    assert attempt(read, name, content)


@pytest.mark.parametrize("name", FILES)
@given(edits=EDITS, cut=st.none() | st.integers(0, 600))
def test_changed_bytes(attempt, name, edits, cut):
    read, content = FILES[name]
    attempt(read, name, edited(content, edits)[:cut])


@pytest.mark.parametrize("name", JSON_FILES)
@given(data=st.data())
def test_a_value_of_another_kind(attempt, name, data):
    read, document = copy.deepcopy(JSON_FILES[name])
    for holder, key in data.draw(st.lists(st.sampled_from([*places(document)]), max_size=2)):
        holder[key] = data.draw(VALUES)
    attempt(read, name, json.dumps(document))


@pytest.mark.parametrize("name", ARCHIVES)
@given(data=st.data(), edits=EDITS)
def test_a_changed_member_of_an_archive(attempt, name, data, edits):
    read, members = ARCHIVES[name]
    member = data.draw(st.sampled_from([*members]))
    attempt(read, name, members | {member: edited(members[member], edits)})


def test_a_changed_backup(attempt, tmp_path):
    Collection.create(tmp_path / "collection").backup(tmp_path / "whole.zip")
    whole, check = (tmp_path / "whole.zip").read_bytes(), partial(attempt, base_url_of, "b.zip")
    assert check(whole)

    @given(EDITS)
    def damage_its_directory(edits):
        check(whole[:-250] + edited(whole[-250:], edits))

    damage_its_directory()
