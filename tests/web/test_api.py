"""Holds the OpenAPI document to the routes, and to what they answer."""

import re

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from smellkg.storage.indexing import FACETS

PAGES = [
    *("/", "/search", "/search?q=lemon", "/concepts", "/concept/lemon", "/concept/coffee"),
    *("/compare/musk", "/item/diary", "/item/still", "/item/far", "/match", "/lists", "/list/1"),
    *("/curate", "/api"),
]
# These give RDF or the twin of another page, or have a twin by the Accept header.
NO_TWIN_ROUTE = {"static", "sparql.endpoint", "resources.page", "resources.graph", "items.part_of"}


@pytest.fixture
def api(owner):
    return owner.get("/openapi.json").json


def template(rule):
    return re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)


def test_it_is_valid_and_names_every_filter(api):
    validate(api)
    assert {each["name"] for each in api["paths"]["/search.json"]["get"]["parameters"]} > {*FACETS}


def test_it_describes_every_route_for_programs_and_no_other(owner, api):
    routes = {
        (template(rule), method.lower())
        for rule in owner.client.application.url_map.iter_rules()
        for method in rule.methods & {"GET", "POST"}
        if rule.endpoint not in NO_TWIN_ROUTE or rule.rule == "/sparql"
    }
    described = {(path, method) for path in api["paths"] for method in api["paths"][path]}
    assert described <= routes
    for path, method in routes - described:
        twin = {"/": "/index", "/api": "/openapi"}.get(path, path) + ".json"
        assert "." not in path and (method == "post" or (twin, "get") in described), path


def test_every_page_links_to_a_twin_that_answers_as_described(owner, api, museum):
    museum.lists.append(museum.lists.create("Tour"), "diary", 0)
    twins = [owner.visit(url).select_one("link[type='application/json']")["href"] for url in PAGES]
    routes, checked = owner.client.application.url_map.bind("localhost"), set()
    for url in [
        *twins,
        "/suggest.json?q=le",
        "/sign-in.json",
        "/search.json?q=coffee",
        "/item/x.json",
    ]:
        path = template(routes.match(url.partition("?")[0], return_rule=True)[0])
        response, answers = owner.get(url), api["paths"][path]["get"]["responses"]
        assert response.status_code == (404 if url == "/item/x.json" else 200)
        answer = answers.get(str(response.status_code), api["components"]["responses"]["Error"])
        schema = answer["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": api["components"]}).validate(response.json)
        checked.add(path)
    assert checked == {path for path in api["paths"] if path.endswith(".json")}
