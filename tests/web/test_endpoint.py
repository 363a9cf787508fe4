import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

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
        ({"data": {"query": "DROP ALL"}}, 400, "updates are refused"),
        ({"data": {"update": "DROP ALL"}}, 400, "updates are refused"),
        ({"data": {"query": "ASK { SERVICE <urn:nowhere> {} }"}}, 400, "SERVICE"),
        ({"data": {"query": [SELECT, SELECT]}}, 400, "one query"),
        ({"data": {"query": SELECT, "default-graph-uri": "urn:g"}}, 400, "FROM"),
        ({"data": b"\xff", "content_type": "application/sparql-query"}, 400, "UTF-8"),
        ({"data": {"query": SELECT}, "headers": {"Accept": "image/png"}}, 406, "text/csv"),
    ],
)
def test_a_refusal_gives_its_reason_in_plain_text(client, request_, status, cause):
    response = client.post("/sparql", **request_)
    assert (response.status_code, response.mimetype) == (status, "text/plain")
    assert cause in response.text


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


def test_every_example_finds_something_and_links_to_pages(visit):
    answers = [visit(a["href"].partition("#")[0]) for a in visit("/sparql").select(".examples a")]
    assert len(answers) == 5
    assert all(answer.select("#answer td") for answer in answers)
    label, concept = answers[0].select("#answer td")
    assert (label.text, concept.a["href"]) == ("lemon", "/concept/lemon")
    assert visit(answers[2].select_one("#answer td a")["href"]).h1.text == "A diary"


def test_the_form_shows_every_kind_of_answer_and_keeps_a_wrong_query(client, visit):
    assert visit("/sparql?query=ASK{}").select_one("#answer pre").text == "Yes"
    assert "item/still" in visit(f"/sparql?query={CONSTRUCT}").select_one("#answer pre").text
    long = visit("/sparql?query=SELECT ?s ?unbound { ?s ?p ?o } LIMIT 600")
    assert len(long.select("#answer tr:has(td)")) == 500 and "The start of" in long.text
    download = client.get(long.select_one("#answer h2 a")["href"], headers={"Accept": "text/html"})
    assert len(download.text.splitlines()) == 601
    wrong = visit("/sparql?query=SELEKT", 400)
    assert wrong.textarea.text == "SELEKT" and "syntax" in wrong.select_one(".problem").text
