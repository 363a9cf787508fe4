import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from xml.etree import ElementTree

import pytest
import rdflib

from smellkg.graph.guarded import Answer, Limits
from web.app import create_app
from web.pages import sparql

SELECT = 'SELECT ?word { BIND("crème" AS ?word) }'
CONSTRUCT = "CONSTRUCT WHERE { ?picture a crm:E36_Visual_Item }"


def test_the_three_ways_of_the_protocol_agree(client):
    for response in (
        client.get("/sparql", query_string={"query": SELECT}),
        client.post("/sparql", data={"query": SELECT}),
        client.post("/sparql", data=SELECT.encode(), content_type="application/sparql-query"),
    ):
        assert response.mimetype == "application/sparql-results+json"
        assert response.json["results"]["bindings"][0]["word"]["value"] == "crème"


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        (SELECT, "*/*", "application/sparql-results+json"),
        (SELECT, "application/json", "application/sparql-results+json"),
        (SELECT, "text/html;q=0.1, text/csv", "text/csv"),
        (SELECT, "text/turtle, application/sparql-results+xml", "application/sparql-results+xml"),
        (SELECT, "application/xml", "application/sparql-results+xml"),
        (CONSTRUCT, "text/plain", "application/n-triples"),
        (CONSTRUCT, "*/*", "text/turtle"),
        (CONSTRUCT, "application/ld+json", "application/ld+json"),
    ],
)
def test_the_answer_comes_as_asked(client, query, accept, media_type):
    response = client.get("/sparql", query_string={"query": query}, headers={"Accept": accept})
    assert (response.status_code, response.mimetype) == (200, media_type)
    assert "Accept" in response.vary


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({}, 400, "give a query"),
        ({"data": {"query": "SELEKT"}}, 400, "syntax"),
        ({"data": {"query": "SELECT * {?s foaf:name ?o}"}}, 400, "prefix foaf: is not declared"),
        ({"data": {"query": "ASK {?s od:a 'b:c'^^d:e}"}}, 400, "prefix d: is not declared"),
        ({"data": {"query": "PREFIX a: <u:a> ASK {a:b od:c 'd:e' ?f} # g:h"}}, 400, "syntax"),
        ({"data": {"query": "DROP ALL"}}, 400, "updates are refused"),
        ({"data": {"update": "DROP ALL"}}, 400, "updates are refused"),
        ({"data": {"query": "ASK { SERVICE <urn:nowhere> {} }"}}, 400, "SERVICE"),
        ({"data": {"query": [SELECT, SELECT]}}, 400, "one query"),
        ({"data": {"query": SELECT, "default-graph-uri": "no iri"}}, 400, "cannot name a graph"),
        ({"data": {"query": "PREFIX a: <urn:a> INSERT DATA { a: a: a: }"}}, 400, "updates are"),
        ({"json": {"query": SELECT}}, 415, "application/sparql-query"),
        ({"data": b"\xff", "content_type": "application/sparql-query"}, 400, "UTF-8"),
        ({"data": {"query": SELECT}, "headers": {"Accept": "image/png"}}, 406, "text/csv"),
    ],
)
def test_a_refusal_gives_its_reason_in_plain_text(client, request_, status, cause):
    response = client.post("/sparql", **request_)
    assert (response.status_code, response.mimetype) == (status, "text/plain")
    assert cause in response.text


@pytest.mark.parametrize(
    ("pattern", "graphs", "count"),
    [
        ("{ ?s rdf:value ?o }", {"default-graph-uri": ["diary", "lettre", "diary"]}, 5),
        ("FROM <{0}roses> { ?s rdf:value ?o }", {"default-graph-uri": ["lettre"]}, 1),
        ("{ GRAPH ?g { ?s rdf:value ?o } }", {"named-graph-uri": ["diary"]}, 4),
        ("{ GRAPH ?g { ?s rdf:value ?o } }", {"default-graph-uri": ["diary"]}, 0),
        ("{ ?s rdf:value ?o }", {"named-graph-uri": ["diary"]}, 0),
    ],
)
def test_the_requests_graphs_take_the_place_of_the_querys(client, pattern, graphs, count):
    base = "http://localhost:8000/graph/"
    chosen = {kind: [base + name for name in names] for kind, names in graphs.items()}
    query = f"SELECT * {pattern.replace('{0}', base)}"
    for response in (
        client.post("/sparql", data={"query": query, **chosen}),
        client.post("/sparql", data=query, content_type=sparql.DIRECT, query_string=chosen),
    ):
        assert len(response.json["results"]["bindings"]) == count


@pytest.mark.parametrize("accept", ["*/*", "application/rdf+xml", "application/ld+json"])
def test_without_a_query_it_describes_itself(client, accept):
    response = client.get("/sparql", headers={"Accept": accept})
    described = rdflib.Graph().parse(data=response.data, format=response.mimetype)
    sd = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
    service = described.value(None, sd.endpoint, rdflib.URIRef("http://localhost/sparql"))
    assert described.value(service, sd.feature) == sd.UnionDefaultGraph


def test_a_script_may_post_a_query_and_read_a_refusal(client):
    origin = {"Origin": "http://localhost:3000"}
    asks = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    preflight = client.options("/sparql", headers=origin | asks)
    assert preflight.status_code == 200 and "POST" in preflight.access_control_allow_methods
    assert "content-type" in preflight.access_control_allow_headers
    refusal = client.post("/sparql", data="SELEKT", content_type=sparql.DIRECT, headers=origin)
    assert (refusal.status_code, refusal.access_control_allow_origin) == (400, origin["Origin"])


def test_csv_keeps_a_region_in_one_cell_and_only_a_download_changes_a_formula(client):
    query = {"query": 'SELECT * { VALUES (?a ?b ?c) { (<urn:a#xywh=1,2,3,4> "=1+1" UNDEF) } }'}
    for arguments, formula in (({"format": "csv"}, "=1+1"), ({"download": "csv"}, "'=1+1")):
        response = client.get(
            "/sparql", query_string=query | arguments, headers={"Accept": "text/csv"}
        )
        assert response.text == f'a,b,c\r\n"urn:a#xywh=1,2,3,4",{formula},\r\n'


@pytest.mark.parametrize("form", ["SELECT ?o", "CONSTRUCT { <urn:s> <urn:p> ?o }"])
def test_xml_stays_well_formed_around_a_page_break(client, form):
    query = form + r' { BIND ("a\fb\r\nc" AS ?o) }'
    response = client.post("/sparql", data={"query": query}, headers={"Accept": "application/xml"})
    assert "a b\r\nc" in ElementTree.fromstring(response.data).itertext()


def test_an_endless_query_is_stopped(client, monkeypatch):
    monkeypatch.setattr(sparql, "Limits", lambda: Limits(seconds=0.5))
    query = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    response = client.post("/sparql", data={"query": query})
    assert response.status_code == 503 and "stopped" in response.text


def test_a_crowd_of_queries_takes_turns_and_leaves_pages_served(collection, monkeypatch):
    finish, running = threading.Event(), []

    def slow(*_):
        running.append(1)
        finish.wait(60)
        return Answer("text/csv", b"")

    monkeypatch.setattr(collection, "sparql", slow)
    app, crowd = create_app(collection), sparql.MOST_ADMITTED + 1
    with ThreadPoolExecutor(crowd) as pool:
        asked = [pool.submit(app.test_client().get, "/sparql?query=ASK{}") for _ in range(crowd)]
        refused = next(as_completed(asked)).result()
        page, at_once = app.test_client().get("/"), len(running)
        finish.set()
    assert refused.status_code == 503 and refused.retry_after
    assert page.status_code == 200 and at_once <= sparql.MOST_RUNNING
    assert [each.result().status_code for each in asked].count(200) == sparql.MOST_ADMITTED


def test_every_example_runs_and_links_to_pages(visit):
    answers = [visit(a["href"].partition("#")[0]) for a in visit("/sparql").select(".examples a")]
    assert len(answers) == 15
    label, concept = answers[0].select("#answer td")
    assert (label.text, concept.a["href"]) == ("lemon", "/concept/lemon")
    assert visit(answers[2].select_one("#answer td a")["href"]).h1.text == "A diary"


def test_a_users_text_stays_text(visit):
    page = visit(
        "/sparql?query=SELECT * { ?s rdfs:label|schema:url ?o FILTER REGEX(?o, 'script') }"
    )
    assert "<script>alert(1)</script>" in page.select_one("#answer").text
    assert not page.select("main script, main [href^=javascript]")


def test_the_form_shows_every_kind_of_answer_and_keeps_a_wrong_query(client, visit):
    assert visit("/sparql?query=ASK{}").select_one("#answer pre").text == "Yes"
    assert "item/still" in visit(f"/sparql?query={CONSTRUCT}").select_one("#answer pre").text
    long = visit("/sparql?query=SELECT ?s ?unbound { ?s ?p ?o } LIMIT 600")
    assert len(long.select("#answer tr:has(td)")) == 500 and "The start of" in long.text
    download = client.get(long.select_one("#answer h2 a")["href"], headers={"Accept": "text/html"})
    assert len(download.text.splitlines()) == 601
    wrong = visit("/sparql?query=SELEKT", 400)
    assert wrong.textarea.text == "SELEKT" and "syntax" in wrong.select_one(".problem").text
