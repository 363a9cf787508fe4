"""The passages here are model-written."""

import csv
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from smellkg import Collection, SmellKGError
from smellkg.graph.guarded import LimitError, Limits
from smellkg.graph.queries import QueryError
from smellkg.namespaces import PREFIXES
from smellkg.records import Description, Observation, Procedure
from tests.written import exported, select

TITLE = '"} DROP ALL <script>'
TEXTS = {
    "en.txt": "A strong smell of coffee filled the kitchen. There was no smell of smoke. "
    "A rose stood on the desk. The smell of the gasworks was dreadful.",
    "fr.txt": "L'odeur du café montait de la rue. Elle versa la crème.",
    "de.txt": "Der Geruch von Heringen lag über dem Hafen.",
}


def observation(collection, label="coffee"):
    procedure = Procedure("nose", "v1", "svm", "accuracy", 0.9, (0.8, 0.95), 0.5, "5-fold")
    concept = collection.vocabulary.find(label).iri
    found = Observation("r1", "enose", "substance", label, concept, procedure, {label: 0.8})
    return Description(title="recording.csv"), found


@pytest.fixture(scope="module")
def built(tmp_path_factory, photographs, smellkg):
    folder = tmp_path_factory.mktemp("built")
    (folder / "in").mkdir()
    for name, text in TEXTS.items():
        (folder / "in" / name).write_text(text, "utf-8")
    for path in photographs.values():
        shutil.copy(path, folder / "in")
    (folder / "in" / "broken.jpg").write_text("<html>")
    with (folder / "in" / "metadata.csv").open("w", newline="") as file:
        rows = [["file", "title", "date", "gallery"], ["en", TITLE, "c. 1625-30", "North"]]
        csv.writer(file).writerows(rows)
    result = smellkg("add", folder / "in", "-c", folder / "collection", fails=True)
    collection = Collection(folder / "collection")
    collection.attach([observation(collection)])
    return folder, result


@pytest.fixture(scope="module")
def collection(built):
    return Collection(built[0] / "collection")


@pytest.fixture
def copy(collection, tmp_path):
    return Collection(shutil.copytree(collection.folder, tmp_path / "copy"))


def test_an_unreadable_file_is_named_in_one_line_and_the_rest_is_added(built):
    lines = built[1].stderr.splitlines()
    assert len([line for line in lines if "broken.jpg: not a JPEG" in line]) == 1
    assert lines[-1] == "Added 5, unchanged 0, failed 1."


def test_a_german_word_finds_every_kind_of_evidence(smellkg, collection):
    found = json.loads(smellkg("search", "Kaffee", "--json", "-c", collection.folder).stdout)
    assert found["total"] == 4
    assert {(each["kind"], each.get("lang")) for each in found["results"]} == {
        ("text", "en"),
        ("text", "fr"),
        ("picture", None),
        ("observation", None),
    }


@pytest.mark.parametrize(
    ("query", "filters", "files"),
    [
        ("CREME", {}, ["fr.txt"]),
        ("l'odeur", {}, ["fr.txt"]),
        ("fish", {}, ["de.txt"]),
        ("gasworks", {}, ["en.txt"]),
        ("Kaffee kitchen", {}, ["en.txt"]),
        ("coffee", {"gallery": "North"}, ["en.txt"]),
        ("coffee", {"century": "1600s", "language": "fr"}, []),
        ("", {"kind": "observation"}, ["recording.csv"]),
        ('"', {}, []),
    ],
)
def test_search_by_words_narrower_concepts_and_facets(collection, query, filters, files):
    assert [hit.item.name for hit in collection.search(query, filters).hits] == files


@given(
    st.lists(st.sampled_from(['"', "*", " AND ", "(", "rose", "NEAR", "\0"]) | st.text(max_size=2))
)
def test_no_query_is_a_syntax_error(collection, parts):
    results = collection.search("".join(parts[:12]), limit=100)
    assert results.total == len(results.hits)


def test_related_smells_widen_a_search_and_are_in_the_graph(collection):
    assert collection.search("cod").total == 0
    assert [hit.item.name for hit in collection.search("cod", with_related=True).hits] == ["de.txt"]
    assert select(collection, "SELECT ?why { [] skg:between olf:138 ; skg:provenance ?why }")


def test_pictures_are_found_by_description_and_by_example(collection, photographs):
    assert collection.pictures_like("eine getigerte Katze").hits[0].item.name == "chelsea.png"
    assert collection.pictures_like("una tazzina di caffè").hits[0].item.name == "coffee.png"
    assert collection.pictures_like(photographs["cat"]).hits[0].similarity > 0.99


def test_the_readmes_query_finds_the_concept_with_all_three_kinds(collection):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    [query] = re.findall(r"```sparql\n(.*?)```", readme, re.S)
    assert select(collection, query) == [("coffee",)]


def test_the_graph_keeps_smelled_mentioned_and_denied_apart(collection):
    def labels(path):
        query = f"""SELECT ?label {{ ?passage rdf:value ?text ; {path}/skos:prefLabel ?label
            FILTER (lang(?label) = "en" && lang(?text) = "en") }}"""
        return {label for (label,) in select(collection, query)}

    smelled = labels("crm:P67_refers_to/od:F3_had_source")
    assert "coffee" in smelled
    assert not smelled & {"rose", "smoke"}
    assert labels("crm:P67_refers_to/skg:deniedSource") == {"smoke"}
    assert "rose" in labels("skg:mentions")


def test_an_annotation_leads_back_to_its_characters_and_model(collection):
    query = """SELECT ?words ?model {
        ?note oa:hasBody olf:138 ; prov:wasAttributedTo/rdfs:label ?model ; oa:hasTarget ?target .
        ?target oa:hasSource/rdf:value ?text ; oa:hasSelector [ oa:start ?start ; oa:end ?end ] .
        BIND (SUBSTR(?text, ?start + 1, ?end - ?start) AS ?words) }"""
    assert [set(row) for row in select(collection, query)] == [{"rose", "linker"}]


def test_exports_load_in_rdflib_with_no_triple_twice_and_no_path(collection, built):
    quads = exported(collection)
    for syntax, name in (("turtle", "turtle"), ("jsonld", "json-ld")):
        graph = rdflib.Graph().parse(data=exported(collection, syntax), format=name)
        assert len(graph) == len(quads.splitlines())
        assert (None, rdflib.RDFS.label, rdflib.Literal(TITLE)) in graph
    assert str(built[0]).encode() not in quads


def test_every_term_of_our_own_is_in_the_ontology(collection):
    query = f"""SELECT DISTINCT ?term {{ {{ ?s ?term ?o }} UNION {{ ?s ?p ?term }}
        FILTER (STRSTARTS(STR(?term), "{PREFIXES["skg"]}") && NOT EXISTS {{ ?term a ?kind }}) }}"""
    assert select(collection, query) == []


def test_a_querys_from_clause_is_obeyed(collection):
    query = "SELECT ?s {} {{ ?s a od:L11_Smell }}"
    assert select(collection, query.format(""))
    assert not select(collection, query.format(f"FROM <{collection.base_url}graph/vocabulary>"))


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT * { SERVICE <urn:x> { ?s ?p ?o } }", "SERVICE is refused"),
        ("SELECT * { ?s ?p ?o.sErViCe#\n<urn:x>{} }", "syntax error"),
        ("DROP ALL", "updates are refused"),
        ("SELECT ?service { ?service ?p", "syntax error"),
    ],
)
@pytest.mark.parametrize("limits", [None, Limits()])
def test_queries_that_would_reach_out_or_write_are_refused(collection, query, reason, limits):
    with pytest.raises(QueryError, match=reason):
        collection.sparql(query, limits=limits)


def test_the_word_service_is_no_crime(collection):
    assert select(collection, 'SELECT ?service { BIND ("SERVICE <x>" AS ?service) }')


@pytest.mark.parametrize(
    ("query", "limits", "reason"),
    [
        (
            "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }",
            Limits(seconds=1),
            "seconds",
        ),
        ("SELECT * { ?a ?b ?c . ?d ?e ?f }", Limits(answer_bytes=10_000), "add a LIMIT"),
    ],
)
def test_a_runaway_query_is_an_error_and_not_a_short_answer(collection, query, limits, reason):
    with pytest.raises(LimitError, match=reason):
        collection.sparql(query, limits=limits)


def test_adding_and_attaching_again_changes_nothing(copy, built):
    before = sorted(exported(copy).splitlines())
    report = copy.add(built[0] / "in")
    assert (report.added, report.unchanged, copy.attach([observation(copy)])) == (0, 5, 0)
    copy.reindex()
    assert sorted(exported(copy).splitlines()) == before


def test_a_changed_file_replaces_its_findings_and_a_removed_one_is_gone(copy, tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("text,lang\nShe ate a mango.,en\nHe ate a walnut.,en\n")
    copy.add(table)
    table.write_text("text,lang\nShe ate a quince.,en\n")
    copy.add(table)
    assert [copy.search(word).total for word in ("mango", "walnut", "quince")] == [0, 0, 1]
    assert b"She ate a mango" not in exported(copy)
    assert copy.remove(table) == 1
    assert copy.search("quince").total == 0
    assert b"She ate" not in exported(copy)
    assert copy.check() == []


def test_two_catalogues_that_both_count_from_one_lose_nothing(copy, tmp_path):
    for name in ("mango", "walnut"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(f"She ate a {name} in the morning.")
        (tmp_path / name / "metadata.csv").write_text("file,id\na.txt,1\n")
    report = copy.add(tmp_path / "mango", tmp_path / "walnut")
    assert "its id, 1, belongs to" in report.problems[0].message
    assert copy.search("mango").total == 1


def test_a_file_added_again_without_its_catalogue_keeps_its_description(smellkg, copy, tmp_path):
    (tmp_path / "rows.csv").write_text("id,text\nMS-12,She ate a mango in the morning.\n")
    (tmp_path / "list.csv").write_text("file,title,id\nrows.csv,=1+1,INV-1\n")
    copy.add(tmp_path / "rows.csv", metadata=tmp_path / "list.csv")
    assert copy.add(tmp_path / "rows.csv").unchanged == 1
    query = "SELECT ?title ?row (-1 AS ?n) { [] skg:row ?row ; rdfs:label ?title }"
    table = smellkg("sparql", query, "--format", "csv", "-c", copy.folder).stdout
    assert table.splitlines()[1] == "'=1+1,MS-12,-1"
    assert copy.remove("INV-1") == 1


def test_the_graph_catches_up_after_a_crash_between_the_database_and_it(copy):
    [hit] = copy.search("herring").hits
    copy.database.remove([hit.item.id])
    (copy.folder / "graph" / "draft").mkdir()
    (copy.folder / "graph" / "draft" / "CURRENT").write_text("half written")
    assert b"Heringen lag" not in exported(copy)
    assert copy.check() == []


def test_writers_and_readers_work_side_by_side(copy):
    def attach_and_count(number):
        own = Collection(copy.folder)
        description, found = observation(own)
        own.attach([(description, replace(found, recording=f"new {number}"))])
        return len(select(own, "SELECT ?o { ?o a sosa:Observation }"))

    with ThreadPoolExecutor(3) as pool:
        assert max(pool.map(attach_and_count, range(6))) == 7
    assert copy.check() == []


def test_check_finds_damage_and_reindex_mends_what_it_can(smellkg, copy):
    smellkg("check", "-c", copy.folder)
    copy.database.execute("DELETE FROM summaries")
    assert "search tables differ" in smellkg("check", "-c", copy.folder, fails=True).stdout
    for table in copy.graph.snapshot().glob("*.sst"):
        table.unlink()
    assert "the graph cannot be read" in smellkg("check", "-c", copy.folder, fails=True).stdout
    smellkg("reindex", "-c", copy.folder)
    smellkg("check", "-c", copy.folder)
    copy.files.original(copy.search("herring").hits[0].item.file).write_text("changed")
    assert "de.txt: its copy" in smellkg("check", "-c", copy.folder, fails=True).stdout


def test_a_newer_format_or_a_folder_of_other_files_is_left_alone(copy, built):
    (copy.folder / "collection.json").write_text('{"format": 2}')
    with pytest.raises(SmellKGError, match="newer SmellKG"):
        Collection.create(copy.folder)
    with pytest.raises(SmellKGError, match="holds other files"):
        Collection.create(built[0] / "in")


@pytest.mark.parametrize("command", [["--help"], ["search", "rose"], ["sparql", "ASK {}"]])
def test_asking_loads_no_model_library(collection, command):
    program = "from smellkg.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program, *command],
        cwd=collection.folder.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "openvino", "sklearn", "flask"}
    assert ("numpy" in imported) == ("search" in command)
