import os
import shutil
import signal
import threading

import pytest
from distributed import Client, LocalCluster

from detectors.saved import SHIPPED
from smellkg import Collection, Models, cluster


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as local, Client(local) as made:
        yield made


def test_a_killed_worker_loses_nothing_and_needs_no_shared_disk(client, tmp_path, monkeypatch):
    (books := tmp_path / "books").mkdir()
    for number in range(6):
        (books / f"{number}.txt").write_text(f"In room {number} it smelled of bog myrtle tea.")
    (books / "0 broken.pdf").write_text("not a PDF")
    (tmp_path / "own.csv").write_text("label\nbog myrtle tea\n")
    shutil.copytree(SHIPPED / "tagger", tmp_path / "tagger")
    # The workers were started elsewhere, so these paths mean nothing to them.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cluster, "FILES_A_TASK", 1)
    collection = Collection.create(
        "collection", Models(tagger=books.with_name("tagger").relative_to(tmp_path))
    )
    collection.add_concepts("own.csv")
    [first] = client.run(os.getpid).values()
    killed = threading.Event()

    def kill(_):
        os.kill(first, getattr(signal, "SIGKILL", signal.SIGTERM))
        killed.set()

    report = collection.add("books", on_problem=kill, scheduler=client.scheduler.address)
    assert killed.is_set() and first not in client.run(os.getpid).values()
    assert [problem.message.split(":")[0] for problem in report.problems] == [
        f"books{os.sep}0 broken.pdf"
    ]
    tea = collection.vocabulary.find("bog myrtle tea").iri
    assert (report.added, collection.search(tea, {"evidence": "smelled"}).total) == (6, 6)
    assert list(client.run(lambda: len(cluster._loaded)).values()) == [1]
    assert (collection.add("books").unchanged, collection.check()) == (6, [])


def test_a_picture_comes_back_with_its_preview(smellkg, client, photographs, tmp_path):
    smellkg("add", photographs["cat"], "--scheduler", client.scheduler.address, "-c", tmp_path)
    assert (Collection(tmp_path).search("cat").total, Collection(tmp_path).check()) == (1, [])
