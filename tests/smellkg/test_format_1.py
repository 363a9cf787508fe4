"""What users stored with the first release, which every later one must open.

format-1/ was made with that release's commands, from model-written texts and RDF, a drawn picture
and a simulated study. Never make it again. Its graph is left out, since that follows from the rest.
"""

import json
import shutil
from pathlib import Path

import pytest

from smellkg import Collection
from smellkg.records import Passage
from tests.written import iri, select

OLD = Path(__file__).with_name("format-1")
KITCHEN, CELLAR, PICTURE = "7d43720a28c2ab81d653", "ea387d181bee5d91acfd", "2191d2a17242002ef41c"
TITLES = {"The kitchen", "Der Keller", "A drawn lemon", "lemon_01.csv", "Le jardin"}


@pytest.fixture(params=["folder", "backup"])
def collection(request, tmp_path):
    if request.param == "backup":
        return Collection.restore(OLD / "backup.zip", tmp_path / "old")
    return Collection(shutil.copytree(OLD / "collection", tmp_path / "old"))


def titles(results):
    return {hit.item.title for hit in results.hits}


def test_items_and_findings_are_whole(collection):
    assert {item.title for item in collection.items()} == TITLES
    item, [first, *others] = collection.item(KITCHEN)
    assert (item.description.date, item.description.facets) == ("c. 1625-30", {"genre": "diary"})
    assert first.text == collection.text(KITCHEN, 0, 38) == "The kitchen smelled sweetly of lemons."
    assert (first.smells[0].hedonic, len(others)) == ("pleasant", 2)
    [lemon] = collection.item(PICTURE)[1][0].sightings
    assert (lemon.concept, lemon.box) == (iri("lemon"), (66, 64, 181, 123))
    [measured] = collection.search("", {"kind": "observation"}).hits
    assert (measured.finding.result, measured.finding.procedure.method) == ("lemon", "lda")
    assert collection.check() == []


def test_search_knows_own_imported_and_learnt_concepts(collection):
    assert titles(collection.search("Zitrone")) == TITLES - {"Le jardin"}
    assert titles(collection.search("yuzu")) == {"The kitchen"}
    assert titles(collection.search("rose", {"place": "Paris"})) == {"Le jardin"}
    assert collection.vocabulary.find("grimoire").iri == "http://example.org/grimoire"
    learnt = [link.other for link in collection.related(iri("tar")) if link.basis == "learnt"]
    assert learnt == [iri("fish")]


def test_corrections_hold_and_can_be_undone(collection):
    made = {item: collection.corrections.of(item) for item in (KITCHEN, CELLAR, PICTURE)}
    verdicts = [correction.verdict for each in made.values() for correction in each.values()]
    assert verdicts == ["relink", "reject", "confirm"]
    assert titles(collection.search("soot")) == {"The kitchen"}
    assert not collection.search(iri("cellar")).hits
    collection.corrections.undo(CELLAR, *made[CELLAR])
    assert titles(collection.search(iri("cellar"))) == {"Der Keller"}


def test_a_list_keeps_its_order_and_notes(collection):
    [tour] = collection.lists.all()
    assert (tour.name, tour.note) == ("Lemons", "A short tour.")
    entries = collection.lists.entries(tour.id)
    assert [each.item.kind for each in entries] == ["picture", "text", "observation"]
    assert entries[0].note == "Begin here." and isinstance(entries[1].finding, Passage)


def test_the_graph_has_every_kind_of_evidence(collection):
    everywhere = """SELECT DISTINCT ?concept {
        [] od:F3_had_source ?concept . [] crm:P138_represents ?concept . [] sosa:isSampleOf ?concept
    }"""
    assert select(collection, everywhere) == [(iri("lemon"),)]
    sources = select(collection, "SELECT ?source { [] od:F3_had_source ?source }")
    assert {(iri("soot"),), (iri("rose"),)} <= set(sources) and (iri("smoke"),) not in sources
    pictures = select(collection, "SELECT ?picture { ?picture a crm:E36_Visual_Item }")
    assert (f"https://example.org/smells/item/{PICTURE}",) in pictures


def test_it_takes_new_files_and_its_embeddings_still_serve(tmp_path):
    collection = Collection(shutil.copytree(OLD / "collection", tmp_path / "old"))
    (tmp_path / "new.txt").write_text("The whole market smelled of yuzu.")
    assert collection.add(tmp_path / "new.txt").added == collection.embed() == 1
    assert titles(collection.search("yuzu")) == {"The kitchen", "new.txt"}
    assert collection.passages_like("a cellar with old wine").hits[0].item.id == CELLAR
    assert titles(collection.pictures_like("a yellow fruit")) == {"A drawn lemon"}
    assert collection.check() == []


def test_a_fitted_matcher_still_knows_that_tar_goes_with_fish(smellkg, tmp_path):
    shown = ["fish", "rose"]
    pairs = [{"id": n, "image": n, "language": "en", "text": "It smelled of tar."} for n in shown]
    boxes = {
        "images": [{"id": name, "file_name": name, "width": 9, "height": 9} for name in shown],
        "categories": [{"id": name, "name": name} for name in shown],
        "annotations": [{"image_id": n, "category_id": n, "bbox": [1, 1, 5, 5]} for n in shown],
    }
    (tmp_path / "pairs.json").write_text(json.dumps({"pairs": pairs}))
    (tmp_path / "boxes.json").write_text(json.dumps(boxes))
    options = ["--boxes", tmp_path / "boxes.json", "--model", OLD / "evidence.matcher"]
    smellkg("musti", "predict", tmp_path / "pairs.json", "-o", tmp_path / "run.json", *options)
    run = json.loads((tmp_path / "run.json").read_bytes())
    assert [pair["subtask1_label"] for pair in run["pairs"]] == ["YES", "NO"]
