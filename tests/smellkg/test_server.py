"""Against a real Virtuoso, which these tests start on loopback."""

import json
import shutil
import socket
import zipfile
from itertools import count

import httpx2
import pytest

from benchmarks import virtuoso
from smellkg import Collection, SmellKGError
from smellkg.curation.publishing import Selection
from smellkg.graph import sending
from smellkg.graph.queries import CSV, Dataset, Formats, LimitError, rows
from smellkg.graph.server import PASSWORD, USER, Server, ServerError
from tests.questions import ANSWERS, assert_answer, build, key_of
from tests.written import measured, passage, smell_of, store
from web.app import create_app

pytestmark = pytest.mark.skipif(not virtuoso.PROGRAM, reason="Virtuoso is not on the PATH")

MAX_ROWS = 1500
TEXTS = "SELECT ?text { ?passage rdf:value ?text FILTER (LANG(?text) != '') } ORDER BY ?text"
PROPERTIES = "SELECT ?p (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p"
numbers = count()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("virtuoso")
    with (
        virtuoso.running(folder, max_rows=MAX_ROWS) as started,
        pytest.MonkeyPatch.context() as env,
    ):
        env.setenv(USER, virtuoso.USER)
        env.setenv(PASSWORD, virtuoso.PASSWORD)
        yield started


@pytest.fixture
def server(running):
    return Server(running.query_url, running.update_url, f"urn:test:{next(numbers)}")


@pytest.fixture(scope="module")
def asked(running, tmp_path_factory):
    """Only to be read. Another's graph on the server tells of a smell too."""
    collection = build(tmp_path_factory.mktemp("asked"))
    server = collection.mirror.connect(running.query_url, running.update_url)
    server.update("INSERT DATA { GRAPH <urn:another> { <urn:e> od:F3_had_source olf:335 } }")
    return collection


@pytest.fixture
def collection(tmp_path):
    made = Collection.create(tmp_path / "collection")
    store(made, "one", "text", [smell_of("lemon")])
    return made


def table(collection, query, *, here=False):
    answer = collection.sparql(query, Formats(CSV), here=here)
    assert answer.from_server != here
    return sorted(rows(answer.content)[1:])


def assert_in_step(collection):
    for query in (TEXTS, PROPERTIES):
        assert table(collection, query) == table(collection, query, here=True)


def move(collection, url):
    """Points the stored connection at another address, as if the server had gone from there."""
    path = collection.folder / "server.json"
    stored = json.loads(path.read_text())
    stored["server"] |= {"query_url": f"{url}/sparql", "update_url": f"{url}/sparql-auth"}
    path.write_text(json.dumps(stored))


@pytest.mark.parametrize("name", ANSWERS)
def test_the_questions_have_the_same_answers_there(asked, name):
    assert assert_answer(asked, name).from_server


def test_a_query_sees_our_union_and_no_other_graph(asked):
    assert_in_step(asked)
    answer = asked.sparql("ASK { <urn:e> ?p ?o }")
    assert answer.from_server and json.loads(answer.content)["boolean"] is False


@pytest.mark.parametrize(
    ("query", "dataset"),
    [
        ("SELECT * FROM <urn:another> { ?s ?p ?o }", None),
        ("SELECT * { GRAPH ?g { <urn:e> ?p ?o } }", None),
        ("SELECT * { ?s ?p ?o }", Dataset(["urn:another"])),
        ("CONSTRUCT WHERE { ?s skos:prefLabel ?o }", None),
        ("SELECT * { ?a skos:broader* ?b }", None),  # which Virtuoso refuses
    ],
)
def test_what_the_server_would_answer_otherwise_is_answered_here(asked, query, dataset):
    answer = asked.sparql(query, dataset=dataset)
    assert not answer.from_server and b"urn:e" not in answer.content


def test_an_answer_that_the_server_cuts_off_is_an_error(asked):
    with pytest.raises(LimitError, match=f"{MAX_ROWS} rows"):
        asked.sparql("SELECT * { ?s ?p ?o }")
    server = asked.mirror.server
    hasty = server._replace(query_url=f"{server.query_url}?timeout=1000")
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f FILTER (STR(?c) < STR(?f)) }"
    with pytest.raises(LimitError, match="ran out of time"):
        hasty.query(endless, server.graph)


def test_it_follows_every_kind_of_change_and_touches_no_other_graph(asked, collection, server):
    collection.mirror.connect(*server)
    many = [smell_of("tar", start=30 * n) for n in range(100)]  # over MAX_ROWS triples
    store(collection, "long", "text", many)
    odd = 'He said "} ; DROP ALL \\u0022 \\ of tar\r\n😀'
    store(collection, "odd", "text", [passage(odd, "en", {"tar": "tar"})])
    collection.attach([measured("fish", participant=collection.pseudonym("Ann"))])
    assert_in_step(collection)
    assert [odd] in table(collection, TEXTS)

    reviews = "SELECT ?review { ?evidence skg:review ?review }"
    made = collection.corrections.make("one", key_of(collection, "one", 1), "relink", "quince")
    assert table(collection, reviews) == [["https://w3id.org/smellkg/ontology#relinked"]]
    collection.corrections.undo("one", made)
    assert table(collection, reviews) == []

    collection.remove("long")
    assert_in_step(collection)
    assert (
        server.value("SELECT ?s { ?g ?p ?s FILTER CONTAINS(STR(?s), 'long') }", server.ledger)
        is None
    )
    collection.remove(participants=["Ann"], purge=True)
    assert_in_step(collection)
    assert table(collection, "SELECT * { ?model a sosa:Procedure }") == []

    collection.mirror.disconnect(clear=True)
    assert server.is_empty(server.graph) and server.is_empty(server.ledger)
    assert not server.is_empty("urn:another") and assert_answer(asked, "sources").from_server


def test_an_interrupted_upload_goes_on_where_it_stopped(collection, server, monkeypatch):
    real, inserted, fails_at = Server.update, [], [3]

    def update(self, text):
        if text.startswith(f"INSERT DATA {{ GRAPH <{server.graph}>"):
            if len(inserted) in fails_at:
                raise ServerError("the line broke")
            inserted.append(text)
        real(self, text)

    monkeypatch.setattr(Server, "update", update)
    with pytest.raises(ServerError, match="broke"):
        collection.mirror.connect(*server)
    assert not collection.mirror.is_up_to_date() and not collection.sparql(TEXTS).from_server
    fails_at.clear()
    collection.mirror.catch_up()
    assert len(set(inserted)) == len(inserted) > 3
    assert_in_step(collection)

    # Half of an item arrives, and it is then removed.
    monkeypatch.setattr(sending, "TRIPLES_AT_ONCE", 10)
    fails_at.append(len(inserted) + 2)
    store(collection, "two", "text", [smell_of("tar")])
    with pytest.raises(ServerError, match="broke"):
        collection.mirror.catch_up()
    fails_at.clear()
    collection.remove("two")
    assert_in_step(collection)
    assert len(inserted[-1]) < 2000  # and not the whole graph again


def test_while_the_server_is_down_nothing_is_lost_or_hidden(running, collection, server, caplog):
    collection.mirror.connect(*server)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        move(collection, f"http://127.0.0.1:{unheard.getsockname()[1]}")
        assert collection.attach([measured("fish")]) == 1 and "behind" in caplog.text
        with pytest.raises(ServerError, match="done here, but the server is behind"):
            collection.remove("one", purge=True)
        response = create_app(collection).test_client().get("/sparql?query=ASK{}")
        assert response.status_code == 502 and "127.0.0.1" not in response.text
    assert not any(
        b"smell of lemon" in p.read_bytes() for p in collection.folder.rglob("*.sqlite*")
    )
    move(collection, running.url)
    collection.mirror.catch_up()
    assert_in_step(collection)


def test_copies_do_not_write_to_the_server(collection, server, tmp_path):
    collection.mirror.connect(*server)
    before = server.state()
    collection.backup(tmp_path / "backup.zip")
    assert "server.json" not in zipfile.ZipFile(tmp_path / "backup.zip").namelist()
    for copy in (
        Collection(shutil.copytree(collection.folder, tmp_path / "copied")),
        collection.public_copy(tmp_path / "public", Selection()),
        Collection.restore(tmp_path / "backup.zip", tmp_path / "restored"),
        Collection.restore(tmp_path / "backup.zip", collection.folder, replace=True),
    ):
        copy.remove("one")
        assert copy.mirror.server is None and server.state() == before
    collection.mirror.connect(*server)
    assert table(collection, TEXTS) == []


def test_a_graph_that_holds_other_data_is_taken_only_on_request(collection, server, tmp_path):
    server.update(f"INSERT DATA {{ GRAPH <{server.graph}> {{ <urn:a> <urn:b> <urn:c> }} }}")
    with pytest.raises(ServerError, match="holds other data"):
        collection.mirror.connect(*server)
    assert collection.mirror.server is None and server.is_empty(server.ledger)
    collection.mirror.connect(*server, replace=True)
    assert_in_step(collection)
    Collection.create(tmp_path / "other").mirror.connect(*server, replace=True)
    with pytest.raises(ServerError, match="taken over"):
        collection.mirror.disconnect(clear=True)


def test_the_commands(smellkg, running, collection, server, monkeypatch):
    here = "-c", collection.folder
    connect = "server", "connect", server.query_url, "--graph", server.graph, *here
    assert "No server" in smellkg("server", "show", *here).stdout
    assert "answered" in smellkg(*connect, fails=True).stderr  # that address only reads
    connect += "--update-url", server.update_url
    with monkeypatch.context() as wrong:
        wrong.setenv(PASSWORD, "wrong")
        assert PASSWORD in smellkg(*connect, fails=True).stderr
    smellkg(*connect)
    assert '"dba"' not in (collection.folder / "server.json").read_text()
    store(collection, "two", "text", [smell_of("tar")])
    assert "behind" in smellkg("server", "show", *here).stdout
    assert "Answered here" in smellkg("sparql", TEXTS, *here).stderr
    smellkg("server", "sync", *here)
    assert "up to date" in smellkg("server", "show", *here).stdout
    assert smellkg("sparql", TEXTS, *here).stderr == ""
    smellkg("server", "disconnect", *here)
    query = {"query": "SELECT ?o { ?s rdf:value ?o }", "default-graph-uri": server.graph}
    assert "smell of tar" in httpx2.get(running.query_url, params=query).text


@pytest.mark.parametrize(
    ("address", "reason"), [("http://me:secret@{}/sparql", USER), ("{}/sparql", "http://")]
)
def test_an_unfit_address_is_refused(running, collection, address, reason):
    with pytest.raises(SmellKGError, match=reason) as raised:
        collection.mirror.connect(address.format(running.url.removeprefix("http://")))
    assert "secret" not in str(raised.value)
