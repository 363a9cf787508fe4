"""Inputs as people really bring them, from the file to the result. The texts are model-written."""

import io
import json
import unicodedata

import numpy as np
import openpyxl
import pytest
from PIL import Image

from smellkg import Collection
from smellkg.musti.pairs import read_pairs
from smellkg.records import Description
from smellkg.sources import Source, gather, read_documents
from smellkg.vocabulary import load_vocabulary
from smellkg.vocabulary.own import read_own_concepts
from tests.formats import write
from tests.written import passage, select, store


def saved(image, kind):
    image.save(content := io.BytesIO(), kind)
    return content.getvalue()


def test_any_colour_mode_shows_what_its_rgb_copy_does(analyst, photographs, tmp_path):
    cat = Image.open(photographs["cat"]).convert("RGB")
    cut_out = cat.convert("RGBA")
    cut_out.paste((0, 0, 0, 0), (0, 0, 20, cat.height))
    copies = {
        "rgb.png": cat,
        "deep.tif": Image.fromarray(np.asarray(cat.convert("L"), np.uint16) * 257),
        "cmyk.jpg": cat.convert("CMYK"),
        "palette.png": cat.quantize(),
        "alpha.png": cut_out,
    }
    for name, image in copies.items():
        image.save(tmp_path / name)
        sightings = analyst.detect(tmp_path / name).sightings
        assert {analyst.vocabulary[each.concept].label for each in sightings} == {"cat"}, name


def test_bad_pictures_are_named_and_namesakes_are_both_kept(
    analyst, photographs, tmp_path, monkeypatch
):
    cat, coffee = (
        saved(Image.open(photographs[name]).convert("RGB"), "JPEG") for name in ("cat", "coffee")
    )
    bad = {"cut.jpg": cat[:5000], "empty.jpg": b"", "page.jpg": b"<html>"}
    strip = saved(Image.new("L", (30_000, 2)), "PNG")
    good = {"a/Früchte (1).JPG": cat, "b/Früchte (1).JPG": coffee, "苹果.png": strip}
    for name, content in (bad | good).items():
        write(tmp_path / "in" / name, content)
    monkeypatch.setattr(Collection, "analyst", analyst)
    collection = Collection.create(tmp_path / "collection")
    messages = sorted(problem.message for problem in collection.add(tmp_path / "in").problems)
    for name, message in zip(bad, messages, strict=True):
        assert f"{name}: " in message and "\n" not in message
    assert sorted(item.name for item in collection.items()) == [
        *["Früchte (1).JPG"] * 2,
        "苹果.png",
    ]
    assert [collection.search(name).total for name in ("cat", "coffee")] == [1, 1]


@pytest.mark.parametrize(
    ("smell", "source"),
    [
        ("Geruch", "Gewürznelken"),
        ("Geruch", "Gewu\u0308rznelken"),
        ("Ge\u00adruch", "Ge\u00adwürz\u00adnelken"),
        ("Ge-\nruch", "Gewuͤrz-\r\nnelken"),
        ("Geſtank", "Gewuͤrznelken"),
    ],
)
def test_any_spelling_gives_the_same_concept_at_its_own_offsets(analyst, smell, source):
    text = f"🌹👩‍🔬 Es war spät. Ein ſtarker {smell} von {source} 🌹 lag darin."
    found = analyst.read(text, "de")[-1]
    [mention] = found.smelled()
    [(start, end)] = found.smells[0].roles["Smell_Word"]
    assert analyst.vocabulary[mention.concept].label == "clove"
    assert text[found.start :][mention.start : mention.end] == source
    assert text[found.start :][start:end] == smell


TITLES = ["<script>", "=1+1", '"} DROP ALL']
DATES = {"c. 1625-30": "1600s", "18thC": "1700s", "15XX": "1500s"}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    made = Collection.create(tmp_path_factory.mktemp("typed") / "collection")
    texts = ["L’odeur de la crème.", "A rose and a lily.", "A rose."]
    for number, (text, title, date) in enumerate(zip(texts, TITLES, DATES, strict=True)):
        found = passage(text, "en", {"rose": "rose"} if number else {"crème": "cream"})
        store(made, str(number), "text", [found], title=title, date=date)
    return made


@pytest.mark.parametrize(
    ("query", "items"),
    [
        *((query, ["0"]) for query in ("creme", "CRÈME", "cre\u0300me", "l'odeur")),
        ("rose AND", ["1"]),
        ('"rose', ["1", "2"]),
        ('"', []),
    ],
)
def test_a_search_ignores_accents_and_case_and_has_no_syntax(collection, query, items):
    assert sorted(hit.item.id for hit in collection.search(query).hits) == items


@pytest.mark.parametrize(("typed", "century"), DATES.items())
def test_a_date_is_on_the_timeline_and_stays_as_typed(collection, typed, century):
    [hit] = collection.search("", {"century": century}).hits
    assert hit.item.description.date == typed


def test_a_title_stays_text_in_the_graph(collection):
    query = "SELECT ?title { ?work crm:P165_incorporates ?passage ; rdfs:label ?title }"
    assert sorted(title for (title,) in select(collection, query)) == sorted(TITLES)


def as_people_save_it(folder, name, rows):
    """The table clean, then with a title, empty rows and another case, as CSV and as Excel."""
    untidy = [["Our list, 2024"], [], [cell.upper() for cell in rows[0]], [], *rows[1:], []]
    clean = "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)
    yield write(folder / "clean" / f"{name}.csv", clean)
    semicolons = "\r\n".join(";".join(row + [""] * (len(rows[0]) - len(row))) for row in untidy)
    yield write(folder / "semicolons" / f"{name}.CSV", f"\ufeff{semicolons}")
    book = openpyxl.Workbook()
    for row in untidy:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(content := io.BytesIO())
    yield write(folder / "excel" / f"{name}.xlsx", content.getvalue())


def test_a_catalogue_is_the_same_however_it_is_saved(tmp_path):
    rows = [["file", "title", "year", "height"], ["a.jpg", "Äpfel, süß", "1650", "12,5"]]
    for table in as_people_save_it(tmp_path, "metadata", rows):
        [source] = gather([write(table.with_name("a.jpg"), b"").parent])
        assert source.description == Description(
            "Äpfel, süß", date="1650", facets={"height": "12,5"}
        )


def test_a_table_of_texts_is_the_same_however_it_is_saved(tmp_path):
    rows = [["id", "text"], ["7", "Äpfel, süß."], ["9", "Tar."]]
    for table in as_people_save_it(tmp_path, "texts", rows):
        assert [[row.part, row.text] for row in read_documents(Source.of(table))] == rows[1:]


def concepts(path):
    return set(read_own_concepts(path, load_vocabulary(), "http://localhost/"))


CONCEPTS = "label,de,broader\nsüd lime,Südlimette|Yuzu,citrus fruit\n"


def test_concepts_are_the_same_however_they_are_saved(tmp_path):
    rows = [line.split(",") for line in CONCEPTS.splitlines()]
    clean, *others = map(concepts, as_people_save_it(tmp_path, "concepts", rows))
    assert len(clean) == 6 and others == [clean, clean]


@pytest.mark.parametrize(
    "typed",
    [
        unicodedata.normalize("NFD", CONCEPTS).replace(" ", "\xa0"),
        'English,Deutsch,Parent,Notes\nsüd lime,"Südlimette\nYuzu",citrus fruit,rare',
        "synonyms (de),label_en,label_de,broader concept\nYuzu,süd lime,Südlimette,citrus fruit",
        "label,en,de,fr,it,broader\nsüd lime,süd lime,Südlimette|Yuzu,-,n/a,citrus fruit",
    ],
)
def test_concepts_are_the_same_however_they_are_typed(tmp_path, typed):
    assert concepts(write(tmp_path / "a.csv", typed)) == concepts(
        write(tmp_path / "b.csv", CONCEPTS)
    )


@pytest.mark.parametrize("words", [["rose", "l'eau"], "rose; l'eau", "['rose', \"l'eau\"]"])
def test_the_words_of_a_pair_are_the_same_however_they_are_listed(tmp_path, words):
    pair = {"id": 1, "subtask1_label": " yes", "subtask2_labels": words}
    file = read_pairs(write(tmp_path / "a.json", json.dumps({"pairs": [pair]})))
    assert file.answers()["1"].words == ("rose", "l'eau")
