import json
from dataclasses import replace

import pytest

from detectors.pictures.annotations import read_boxes
from detectors.text.annotations import read_annotations
from smellkg import Collection, SmellKGError
from smellkg.curation.applying import part_key
from smellkg.records import Picture, Sighting
from smellkg.search import pairing
from tests.written import exported, iri, measured, select, smell_of, store

LEMON = Sighting(iri("lemon"), 0.9, (10, 10, 40, 40))
NEIGHBOUR = Sighting(iri("lemon"), 0.8, (14, 10, 40, 40))


@pytest.fixture
def collection(tmp_path):
    made = Collection.create(tmp_path / "collection")
    passages = [smell_of("lemon"), smell_of("smoke", "hushed", start=40)]
    store(made, "book", "text", passages, "The whole private text.", rights="CC BY 4.0")
    store(made, "still", "picture", [Picture(100, 100, (LEMON,))], rights="CC BY-NC 4.0")
    return made


def correct(collection, item_id, parts, verdict, concept=None, index=0):
    finding = collection.item(item_id)[1][0]
    key = part_key(finding, getattr(finding, parts)[index])
    return collection.corrections.make(item_id, key, verdict, concept)


def found(collection, query, **filters):
    return sorted(hit.item.id for hit in collection.search(query, filters).hits)


def sources(collection):
    query = "SELECT ?l { [] od:F3_had_source/skos:prefLabel ?l FILTER (lang(?l) = 'en') }"
    return sorted(label for (label,) in select(collection, query))


def test_search_sparql_and_matches_follow_a_rejection_and_its_undoing(collection):
    best, vocabulary = collection.searcher.best, collection.vocabulary
    assert len(pairing.of_concept(best, vocabulary, iri("lemon"), 3)) == 1
    made = correct(collection, "book", "mentions", "reject")
    assert found(collection, "lemon") == ["still"]
    assert sources(collection) == ["lemon", "smoke"]
    assert pairing.of_item(best, vocabulary, *collection.item("still"), 3) == []
    collection.corrections.undo("book", made)
    assert found(collection, "lemon") == ["book", "still"]
    assert sources(collection) == ["lemon", "lemon", "smoke"]
    assert collection.check() == []


def test_a_box_is_relinked_from_the_command_line(smellkg, collection):
    here = "-c", collection.folder
    [hit] = json.loads(
        smellkg("search", "lemon", "--where", "kind=picture", "--json", *here).stdout
    )["results"]
    asked = "correct", hit["item"], hit["objects"][0]["key"], "relink"
    assert "no concept called" in smellkg(*asked, "qwince", *here, fails=True).stderr
    smellkg(*asked, "Quitte", *here)
    assert found(collection, "quince", confidence="confirmed") == ["still"]
    assert select(collection, "SELECT ?c { [] skg:review skg:relinked ; oa:hasBody ?c }") == [
        (iri("quince"),)
    ]
    assert "corrected since" in smellkg(*asked, "pear", *here, fails=True).stderr


def test_a_second_verdict_replaces_the_first(collection):
    correct(collection, "still", "sightings", "relink", "quince")
    correct(collection, "still", "sightings", "confirm")
    assert found(collection, "quince") == ["still"]
    last = correct(collection, "still", "sightings", "reject")
    assert list(collection.corrections.of("still")) == [last]
    collection.corrections.undo("still", last)
    assert collection.item("still")[1][0].sightings == (LEMON,)


def test_a_rejected_smell_leaves_its_mention(collection):
    correct(collection, "book", "smells", "reject")
    assert found(collection, "lemon", evidence="mentioned") == ["book"]


def test_rejecting_one_of_two_overlapping_boxes_leaves_the_other(collection):
    store(collection, "still", "picture", [Picture(100, 100, (LEMON, NEIGHBOUR))])
    correct(collection, "still", "sightings", "reject", index=1)
    assert collection.item("still")[1][0].sightings == (LEMON,)
    assert "still" in found(collection, "lemon")


def test_corrections_outlive_a_changed_file_and_a_new_model(collection):
    correct(collection, "book", "mentions", "relink", "lime")
    correct(collection, "still", "sightings", "reject")
    store(collection, "book", "text", [smell_of("rose"), smell_of("lemon", start=900)], "New.")
    store(collection, "still", "picture", [Picture(100, 100, (NEIGHBOUR,))])
    assert (found(collection, "lemon"), found(collection, iri("lime"))) == ([], ["book"])
    store(collection, "book", "text", [smell_of("lemon", "rewritten")], "Newer.")
    assert (found(collection, "lemon"), found(collection, iri("lime"))) == (["book"], [])


def test_what_was_confirmed_stays_until_the_picture_is_another(collection):
    correct(collection, "still", "sightings", "confirm")
    store(collection, "still", "picture", [Picture(100, 100, ())])
    assert collection.item("still")[1][0].sightings == (
        replace(LEMON, score=1, review="confirmed"),
    )
    store(collection, "still", "picture", [Picture(100, 100, ())], "another picture")
    assert collection.item("still")[1][0].sightings == ()


def test_corrections_export_as_what_training_reads(smellkg, collection, tmp_path):
    correct(collection, "book", "smells", "reject")
    correct(collection, "still", "sightings", "relink", "quince")
    second = collection.item("book")[1][1]
    collection.corrections.make("book", part_key(second, second.smells[0]), "confirm")
    smellkg("export", "--training-data", tmp_path / "out", "-c", collection.folder)
    rejected, confirmed = read_annotations(tmp_path / "out" / "frames.jsonl")
    assert (rejected.frames, confirmed.frames) == ([], [second.smells[0].roles])
    [picture] = read_boxes(tmp_path / "out" / "boxes.json")
    assert [each.label for each in picture.objects] == ["quince"]
    assert picture.path.is_file()


def test_a_list_keeps_its_order_and_notes_through_a_changed_file(collection):
    lists = collection.lists
    tour = lists.create(" Scent  tour ", "One hour")
    entries = [lists.append(tour, *each) for each in (("book", 0), ("book", 40), ("still",))]
    assert lists.append(tour, "book", 0, "Begin here") == entries[0]
    lists.move(entries[2], 0)
    store(collection, "book", "text", [smell_of("lemon", start=7)], "Changed.")
    picture, moved, gone = lists.entries(tour)
    assert (picture.item.id, moved.finding.start, moved.note) == ("still", 7, "Begin here")
    assert (gone.finding, gone.quotation) == (None, "A hushed smell of smoke.")
    with pytest.raises(SmellKGError, match="already"):
        lists.create("SCENT TOUR")
    collection.remove("book")
    assert lists.named("scent tour").length == 1


def test_a_public_copy_holds_only_what_passes_every_filter(smellkg, collection, tmp_path):
    def titles(*options):
        text = smellkg("export", "-c", collection.folder, *options).stdout
        return [
            name
            for name in ("book.file", "still.file", "hushed", "recording")
            if f'"{name}' in text
        ]

    collection.attach([measured("lemon")])
    tour = collection.lists.create("Tour")
    collection.lists.append(tour, "book", 0, "Begin here")
    collection.lists.append(tour, "still")
    correct(collection, "still", "sightings", "confirm")
    assert titles() == ["book.file", "still.file", "hushed", "recording"]
    assert titles("--rights", "cc by 4.0") == ["book.file", "hushed"]
    assert titles("--list", "tour") == ["book.file", "still.file"]
    assert titles("--reviewed") == ["still.file"]
    here = "-c", collection.folder
    assert "CC BY-NC 4.0" in smellkg("export", "--rights", "CC BY", *here, fails=True).stderr

    smellkg(
        "export", "--list", "Tour", "--rights", "CC BY 4.0", "--into", tmp_path / "public", *here
    )
    public = Collection(tmp_path / "public")
    assert (public.check(), b"book.file" in exported(public)) == ([], True)
    assert [entry.note for entry in public.lists.entries(public.lists.all()[0].id)] == [
        "Begin here"
    ]
    stored = b"".join(path.read_bytes() for path in public.folder.rglob("*") if path.is_file())
    assert b"faint smell" in stored
    for private in ("private text", "hushed smell", str(collection.folder)):
        assert private.encode() not in stored
    assert public.pseudonym("Ada") != collection.pseudonym("Ada") == collection.pseudonym(" ada")


def test_corrections_follow_a_shifted_row_and_a_new_catalogue_id(collection, tmp_path):
    table, catalogue = tmp_path / "rows.csv", tmp_path / "catalogue.csv"
    table.write_text("text,lang\nShe ate a mango.,en\n")
    collection.add(table)
    [item_id] = found(collection, "mango")
    correct(collection, item_id, "mentions", "relink", "quince")
    collection.lists.append(tour := collection.lists.create("Tour"), item_id, 0)
    table.write_text("text,lang\nHe ate a walnut.,en\nShe ate a mango.,en\n")
    catalogue.write_text("file,id\nrows.csv,INV-1\n")
    collection.add(table, metadata=catalogue)
    assert found(collection, "mango") == []
    assert found(collection, "quince") == [collection.lists.entries(tour)[0].item.id] != [item_id]
