"""Whatever a request's path, arguments, form and headers hold, the site does not fail."""

import io
import re
from urllib.parse import quote

import pytest
from flask import Flask
from hypothesis import given, settings
from hypothesis import strategies as st

from smellkg import Collection
from smellkg.curation.applying import part_key
from smellkg.storage.indexing import FACETS
from tests.written import iri
from web import allowances, jobs, models
from web.app import CURATING, READING, create_app

ODD = st.text(max_size=4) | st.sampled_from(
    [
        *("", " ", "0", "1", "-1", "1e9", "٣", "²", "9" * 30, "9" * 5000, "x" * 1500, "\0", "\n"),
        *("%", "..", "a/b", "//", '"', "<b>", "{0}", "[", ":", "a b", "é" * 300, "\U0001f339"),
    ]
)
SEARCH = {
    **{"q": ["lemon", iri("rose")], "mode": ["words", "meaning"], "order": ["oldest"]},
    **{name: ["1"] for name in (*FACETS, "related", "limit", "offset", "by.q", "by.", "picture")},
    **{"like": ["diary"], "concept": ["musk"], "century": ["1700s"], "tone": ["foul"]},
}
# By blueprint, with values that get past the first check.
ARGUMENTS = {
    "search": SEARCH,
    "downloads": SEARCH,
    "compare": {side: ["century:1700s", "language:fr", "century:x"] for side in ("left", "right")},
    "items": {"at": ["100"], "smell": [iri("lemon")], "limit": ["0"], "offset": ["1"]},
    "match": {"text": ["tea"], "lang": ["en"]},
    "sparql": {"query": ["ASK {}", "DESCRIBE <a:b>"], "download": ["csv"], "update": ["1"]}
    | {f"{kind}-graph-uri": ["a:b"] for kind in ("default", "named")},
    "curate": {name: ["lemon"] for name in ("title", "date", "source_url", "model", "about")},
    "review": {"verdict": ["confirm", "relink"], "concept": ["tar"], "start": ["0"], "key": []},
    "lists": {"name": ["Tour"], "item": ["diary"], "start": ["0"], "note": ["a"]}
    | {"position": ["1"]},
    "signing": {"secret": ["a"]},
}
IN_PATH = {
    "item_id": ["diary", "still", "far", "whole"],
    "name": ["lemon", "musk", "shared", "foods/1"],
    "part": ["passage/0"],
    "kind": ["model", "sensor", "property", "link"],
    **{number: ["1"] for number in ("list_id", "entry_id", "correction_id")},
}
HEADERS = {
    "Accept": ["text/html", "application/json", "text/turtle", "application/rdf+xml", "*/*;q=x"],
    "Referer": ["http://localhost/search?q=[", "http://[://localhost/", "//x://localhost/"],
    "Origin": ["http://[", "null"],
    "Range": ["bytes=9-1", "bytes=0-"],
    "If-Modified-Since": ["Mon, 99 Jan 99999 00:00:00 GMT"],
}


def routes():
    app = Flask("routes", static_folder=None)
    for page in (*READING, *CURATING):
        app.register_blueprint(page.blueprint)
    rules = app.url_map.iter_rules()
    return [(rule, method) for rule in rules for method in sorted(rule.methods & {"GET", "POST"})]


def some_of(plausible, odd=ODD):
    def value(name):
        return st.tuples(st.just(name), st.sampled_from(plausible[name] or [""]) | odd)

    return st.lists(st.sampled_from([*plausible]).flatmap(value), max_size=4).map(dict)


@pytest.fixture(scope="module")
def site(lasting_museum):
    """It runs no model and no job, keeps its items and lists, and has no rates."""
    [passage, *_] = lasting_museum.item("diary")[1]
    ARGUMENTS["review"]["key"] = [part_key(passage, passage.mentions[0])]
    lasting_museum.lists.append(lasting_museum.lists.create("Tour"), "diary", 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "are_offered", lambda: False)
        patch.setattr(jobs.Jobs, "start", lambda *_: None)
        patch.setattr(Collection, "remove", lambda *_: 0)
        patch.setattr(type(lasting_museum.lists), "delete", lambda *_: None)
        patch.setattr(allowances.FixedWindowRateLimiter, "hit", lambda *_: True)
        app = create_app(lasting_museum)
        app.testing = True  # so that a failure shows its traceback
        yield app.test_client()


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up:ResourceWarning")
@pytest.mark.parametrize(("rule", "method"), routes(), ids=str)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_no_request_is_a_server_error(site, rule, method, data):
    path = rule.rule
    for name in sorted(rule.arguments):
        value = data.draw(st.sampled_from(IN_PATH[name]) | ODD, label=name)
        path = re.sub(rf"<([^<]*:)?{name}>", quote(value), path)
    plausible = ARGUMENTS.get(rule.endpoint.partition(".")[0], {}) | {"format": ["nt", "rdf"]}
    values = data.draw(some_of(plausible), label="values")
    headers = data.draw(some_of(HEADERS, st.text("a/;=,*[ :é", max_size=6)), label="headers")
    if method == "POST":
        with site.session_transaction() as session:
            session.clear()
            session["csrf"] = "token"
        if data.draw(st.booleans(), label="plausible"):
            values = {name: known[0] for name, known in plausible.items()} | values
        file = io.BytesIO(b"a"), data.draw(ODD, label="file")
        sent = {"data": values | {"csrf": "token", "files": file}}
    else:
        sent = {"query_string": values}
    with site.open(f"http://localhost{path}", method=method, headers=headers, **sent) as response:
        assert response.status_code < 500
