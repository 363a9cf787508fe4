"""Corrections, removal and lists, through the forms that pages have."""

import csv
import io
import json
import zipfile

from smellkg.records import Picture, Sighting
from tests.written import iri, store


def review(owner, url, label, status=200, **typed):
    button = owner.visit(url).find("button", attrs={"aria-label": label})
    return owner.send(button.find_parent("form"), button.text, status, **typed)


def found(owner, query):
    return [hit["item"] for hit in owner.get(f"/search.json?{query}").json["results"]]


def add(owner, url, name):
    return owner.send(owner.visit(url).select_one("form[data-stay]"), name=name)


def test_search_matches_and_the_graph_follow_a_relinked_box(owner, museum):
    page = review(owner, "/item/still", "Relink lemon", concept="Moschus")
    assert page.select_one(".corrections p").text == "Relinked lemon to musk"
    assert "still" not in found(owner, "q=lemon")
    assert found(owner, "q=musk&confidence=confirmed") == ["still"]
    assert "Une odeur forte de musc." in owner.texts("/item/still", ".matched blockquote")
    musk = museum.vocabulary.find("musk").iri
    ask = f"ASK {{ <{museum.base_url}item/still> crm:P138_represents <{musk}> }}"
    assert owner.get("/sparql", query_string={"query": ask}).json["boolean"]

    review(owner, "/item/still", "Undo: lemon")
    assert "still" in found(owner, "q=lemon")


def test_a_mention_is_rejected_and_a_smell_confirmed(owner):
    review(owner, "/item/lettre", "Reject “citron” as lemon")
    assert "lettre" not in found(owner, "q=lemon")
    page = review(owner, "/item/diary", "Confirm the smell “stench”")
    assert "confirmed" in page.select_one("#passage-300 .frame").text
    assert page.select_one(".toast").text.startswith("Confirmed.")


def test_a_bad_correction_names_its_cause_and_changes_nothing(owner, museum):
    assert "“zzz”" in review(owner, "/item/still", "Relink lemon", 400, concept="zzz").text
    assert "corrected since" in review(owner, "/item/still", "Reject dog", 400, key="old").text
    assert not museum.corrections.of("still")


def test_relinking_to_an_unknown_word_shows_ways_on(owner):
    said = review(owner, "/item/still", "Relink lemon", 400, concept="flowerpot")
    assert "Near names: flower" in said.text and "--concepts" in said.text


def test_one_relinked_box_does_not_speak_for_the_others(owner, museum):
    apples = [Sighting(iri("apple"), 0.8, (20 * n, 0, 9, 9)) for n in (1, 2)]
    seen = (Sighting(iri("pear"), 0.9, (0, 0, 9, 9)), *apples)
    store(museum, "bowl", "picture", [Picture(99, 99, seen)])
    review(owner, "/item/bowl", "Relink pear", concept="apple")
    assert owner.texts("/search?q=apple", ".picture .frame") == [
        "apple 80% sure, 3 boxes, 1 reviewed"
    ]


def test_corrections_download_as_training_data(owner):
    assert "Nothing has been corrected" in owner.visit("/curate/training-data.zip", 404).text
    review(owner, "/item/lettre", "Relink “citron” as lemon", concept="lime")
    with owner.get("/curate/training-data.zip") as response:
        row = json.loads(zipfile.ZipFile(io.BytesIO(response.data)).read("frames.jsonl"))
    assert (row["text"], row["mentions"][0]["label"]) == ("Une odeur de citron.", "lime")


def test_a_removed_item_is_gone(owner):
    owner.send(owner.visit("/item/still").select_one(".removing form"))
    assert "still" not in found(owner, "q=lemon")
    assert owner.get("/item/still/preview.jpg").status_code == 404


def test_a_list_keeps_its_order_and_notes(owner):
    add(owner, "/item/still", "A <tour>")
    add(owner, "/search?q=fish", "a <TOUR>")
    page = add(owner, "/search?kind=observation&q=lemon", "A <tour>")
    assert page.h1.text == "A <tour>"
    page = owner.send(page.select(".editing")[1], "Earlier", note="Hold <b>your</b> nose")
    page = owner.send(page.select(".editing")[1], "Take out")
    assert [each.text for each in page.select(".tour cite")] == ["A diary", "Morning run"]
    assert page.select_one(".tour .note").text == "Hold <b>your</b> nose"

    owner.send(page.select_one("form[action='/list/1']"), name="Tour", note="Start here")
    listed = owner.get("/list/1.json").json
    assert (listed["name"], listed["note"]) == ("Tour", "Start here")
    assert listed["entries"][0]["finding"]["text"] == "The stench of fish."
    owner.send(page.select_one("form[action$=delete]"))
    assert owner.get("/lists.json").json["lists"] == []


def test_a_list_downloads_as_a_table_and_as_rdf(owner, museum):
    tour = museum.lists.create("Tour")
    museum.lists.append(tour, "still", None, "Look closely")
    museum.lists.append(tour, "lettre", 0)
    page = owner.visit(f"/list/{tour}")
    table, graph = (owner.get(page.find("a", string=n)["href"]).text for n in ("CSV", "RDF"))
    rows = [(row["seen"], row["text"], row["note"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows == [("lemon; dog; wine", "", "Look closely"), ("", "Une odeur de citron.", "")]
    assert "item/still" in graph and "Une odeur de citron." in graph and "diary" not in graph
    assert owner.get("/list/99.csv").status_code == 404


def test_a_list_needs_a_name_of_its_own_and_real_findings(owner):
    form = owner.visit("/lists").select_one("main form")
    assert "Nothing is in it" in owner.send(form, name="Tour").text
    assert "already" in owner.send(form, status=400, name="tour").text
    adding = owner.visit("/item/diary").select_one("form[data-stay]")
    for start in ("7", "9" * 30, "x"):
        owner.send(adding, status=400, name="Another", start=start)
    assert len(owner.get("/lists.json").json["lists"]) == 1
    owner.visit(f"/list/{'9' * 30}", 404)
