import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest

from smellkg import Collection, SmellKGError
from smellkg.graph.guarded import Limits, end_idle_workers
from smellkg.graph.queries import LimitError, QueryError
from tests.written import select, smell_of, store

TEXTS = "SELECT ?text { ?passage rdf:value ?text } ORDER BY ?text"
PAIRS = "{ ?a ?b ?c . ?d ?e ?f }"


@pytest.fixture
def collection(tmp_path):
    end_idle_workers()
    made = Collection.create(tmp_path / "collection")
    store(made, "one", "text", [smell_of("lemon")])
    return made


def workers():
    return [
        each for each in psutil.Process().children() if "smellkg.graph.worker" in each.cmdline()
    ]


def test_one_worker_answers_query_after_query_and_follows_changes(collection):
    assert select(collection, TEXTS) == [("A faint smell of lemon.",)]
    [worker] = workers()
    with pytest.raises(QueryError, match="not supported"):
        collection.sparql("SELECT (<urn:unknown>(1) AS ?x) {}")
    with pytest.raises(LimitError, match="add a LIMIT"):
        collection.sparql("SELECT * { ?s ?p ?o }", limits=Limits(answer_bytes=1000))
    store(collection, "two", "text", [smell_of("tar")])
    assert len(select(collection, TEXTS)) == 2 and workers() == [worker]


def test_another_collection_in_the_same_place_is_not_taken_for_the_old_one(collection):
    select(collection, TEXTS)
    collection.database.connection.close()
    shutil.rmtree(collection.folder)
    assert select(Collection.create(collection.folder), TEXTS) == []


def test_a_worker_that_is_stopped_or_lost_is_replaced(collection):
    with pytest.raises(LimitError, match=r"0\.2 seconds"):
        collection.sparql(f"SELECT (COUNT(*) AS ?n) {{ {PAIRS} ?g ?h ?i }}", limits=Limits(0.2))
    assert not workers() and select(collection, TEXTS)
    [worker] = workers()
    worker.kill()
    while worker.status() != psutil.STATUS_ZOMBIE or worker.num_threads() > 1:
        time.sleep(0.01)
    assert select(collection, TEXTS)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_an_idle_worker_lets_go_of_a_purged_snapshot(collection):
    select(collection, TEXTS)
    [worker], old = workers(), str(collection.graph.snapshot())

    def holds_it():
        return any(old in str(file.resolve()) for file in Path(f"/proc/{worker.pid}/fd").iterdir())

    assert holds_it()
    collection.remove("one", purge=True)
    deadline = time.monotonic() + 30
    while holds_it():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_damaged_store_is_no_fault_of_the_query(collection):
    (collection.graph.snapshot() / "CURRENT").write_text("damaged")
    with pytest.raises(SmellKGError, match="cannot be read") as raised:
        collection.sparql(TEXTS)
    assert raised.value.__cause__  # so the site shows no path


@pytest.mark.parametrize(
    ("option", "query", "reason"),
    [
        ("--max-seconds=0.2", f"SELECT (COUNT(*) AS ?n) {{ {PAIRS} ?g ?h ?i }}", "0.2 seconds"),
        ("--max-answer-mb=1", f"SELECT * {PAIRS}", "over 1 MB"),
        pytest.param(
            "--max-memory-mb=256",
            f"SELECT * {PAIRS} ORDER BY ?c",
            "256 MB of memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it"),
        ),
    ],
)
def test_the_command_line_has_limits_and_prints_no_part(smellkg, collection, option, query, reason):
    result = smellkg("sparql", query, option, "-c", collection.folder, fails=True)
    assert reason in result.stderr and result.stdout == ""
