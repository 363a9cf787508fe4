import json
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyoxigraph import Store

from benchmarks.crashes import Trial
from smellkg import Collection, SmellKGError
from smellkg.curation.applying import part_key
from smellkg.storage import removing
from tests.written import exported, measured, smell_of, store


@pytest.fixture
def collection(tmp_path):
    made = Collection.create(tmp_path / "collection")
    store(made, "kept", "text", [smell_of("rose")], "A kept text.")
    store(
        made, "diary", "text", [smell_of("smoke", "zyxwvut")], "Dear qjxkvzw.", place="Wqzjxkville"
    )
    return made


def traces(collection, *words):
    """Oxigraph compresses its files, so its stores are also asked."""
    stores = [Store.read_only(str(path)) for path in (collection.folder / "graph").iterdir()]
    held = "".join(str(quad) for store in stores for quad in store).encode()
    held += b"".join(path.read_bytes() for path in collection.folder.rglob("*") if path.is_file())
    return [word for word in words if word.lower().encode() in held.lower()]


def test_a_purge_erases_an_item_from_every_file(smellkg, collection):
    words = "zyxwvut", "qjxkvzw", "Wqzjxkville", "xqznote"
    [passage] = collection.item("diary")[1]
    collection.corrections.make("diary", part_key(passage, passage.smells[0]), "confirm")
    collection.lists.append(collection.lists.create("Tour"), "diary", 0, "xqznote")
    assert b"zyxwvut" in exported(collection)
    smellkg("remove", "diary", "-c", collection.folder)
    assert (collection.search("zyxwvut").total, b"zyxwvut" in exported(collection)) == (0, False)
    assert "qjxkvzw" in traces(collection, *words)
    smellkg("remove", "--purge", "-c", collection.folder)
    assert traces(collection, *words) == []
    assert (collection.search("rose").total, collection.check()) == (1, [])


def test_a_participant_withdraws(smellkg, collection):
    ada, bo = map(collection.pseudonym, ("Ada", "Bo"))
    collection.attach(measured("rose", f"{n}", participant=p) for n, p in enumerate((ada, ada, bo)))
    here = "-c", collection.folder
    assert (
        "no observation"
        in smellkg("remove", "kept", "--participant", "Cy", *here, fails=True).stderr
    )
    assert "Removed 2" in smellkg("remove", "--participant", "ADA", "--purge", *here).stderr
    assert traces(collection, ada, bo) == [bo]


def test_a_backup_restores_whole_into_a_new_folder(smellkg, collection, tmp_path):
    (tmp_path / "own.csv").write_text("label\nbog myrtle tea\n")
    (tmp_path / "more.nt").write_text("<urn:x:a> <urn:x:b> <urn:x:c> .\n")
    collection.add_concepts(tmp_path / "own.csv")
    collection.add(tmp_path / "more.nt")
    collection.lists.append(collection.lists.create("Tour"), "kept", 0)
    smellkg("backup", tmp_path / "b.zip", "-c", collection.folder)
    smellkg("restore", tmp_path / "b.zip", "-c", tmp_path / "again")
    again = Collection(tmp_path / "again")
    assert sorted(exported(again).splitlines()) == sorted(exported(collection).splitlines())
    assert (again.lists.all(), again.pseudonym("Ada")) == (
        collection.lists.all(),
        collection.pseudonym("Ada"),
    )
    assert again.check() == []


def test_own_concepts_are_given_up_only_with_replace(collection, tmp_path):
    collection.backup(tmp_path / "b.zip")
    (tmp_path / "own.csv").write_text("label\nbog myrtle tea\n")
    own = Collection.create(tmp_path / "own")
    own.add_concepts(tmp_path / "own.csv")
    with pytest.raises(SmellKGError, match="--replace"):
        Collection.restore(tmp_path / "b.zip", own.folder)
    assert own.vocabulary.find("bog myrtle tea")
    Collection.restore(tmp_path / "b.zip", own.folder, replace=True)
    assert not own.vocabulary.find("bog myrtle tea")


def test_readers_go_on_while_a_collection_is_backed_up_and_restored(collection, tmp_path):
    totals, done = set(), threading.Event()

    def read():
        while not done.is_set():
            try:
                totals.add(collection.search("smell").total)
            except Exception as error:
                totals.add(error)
            done.wait(0.005)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        Collection(collection.folder).backup(tmp_path / "b.zip")
        store(collection, "later", "text", [smell_of("lemon")])
        assert b"later.file" in exported(collection)
        with pytest.raises(SmellKGError, match="--replace"):
            Collection.restore(tmp_path / "b.zip", collection.folder)
        Collection.restore(tmp_path / "b.zip", collection.folder, replace=True)
    finally:
        done.set()
        reader.join()
    assert totals == {2, 3}
    store(collection, "other", "text", [smell_of("lime")])  # as many changes as before the restore
    assert (collection.search("lemon").total, b"later.file" in exported(collection)) == (0, False)
    assert collection.check() == []


def test_a_damaged_or_newer_backup_changes_nothing(collection, tmp_path):
    collection.backup(tmp_path / "b.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "b.zip").read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr("collection.json", json.dumps({"format": 2}))
        newer.writestr("collection.sqlite", "")
    for name, cause in (("cut.zip", "not a whole backup"), ("newer.zip", "newer SmellKG")):
        with pytest.raises(SmellKGError, match=cause):
            Collection.restore(tmp_path / name, collection.folder, replace=True)
    assert len(collection.items()) == 2


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("trial"), texts=8, pictures=[])


def test_add_can_be_killed_at_any_moment(trial):
    assert sum(trial.kill(times=4, seed=0).values()) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file size")
@pytest.mark.parametrize("kilobytes", [50, 150, 400])
def test_a_full_disk_is_one_line_and_loses_nothing(trial, tmp_path, kilobytes):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    folder = tmp_path / "collection"
    done = subprocess.run(trial.command(folder), preexec_fn=fill, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: ") and "Traceback" not in done.stderr
    trial.finish(folder, trial.verify(folder))


def test_two_writers_share_the_work(trial, tmp_path):
    writers = [subprocess.Popen(trial.command(tmp_path / "collection")) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert trial.verify(tmp_path / "collection") == trial.files


def test_a_purge_erases_a_row_a_redacted_sentence_and_a_killed_backup(collection, tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("text,lang\nShe ate a mango.,en\nHe ate a qzrowx walnut.,en\n")
    collection.add(table)
    [passage] = collection.item("diary")[1]
    collection.corrections.make("diary", part_key(passage, passage.smells[0]), "confirm")
    collection.lists.append(collection.lists.create("Tour"), "diary", 0)
    store(collection, "diary", "text", [smell_of("smoke")], "Redacted.")
    (collection.folder / ".scratch-left").mkdir()
    (collection.folder / ".scratch-left" / "collection.sqlite").write_text("qzrowx")
    collection.remove(collection.search("walnut").hits[0].item.id, purge=True)
    assert (traces(collection, "qzrowx", "zyxwvut"), collection.check()) == ([], [])
    assert collection.add(table).added == collection.search("walnut").total == 1


def test_an_interrupted_purge_is_reported_and_finished_by_the_same_command(collection):
    removing.remove(collection.database, ["diary"], {}, purging=True)
    assert "was interrupted" in collection.check()[0]
    collection.remove("diary", purge=True)
    assert (traces(collection, "qjxkvzw"), collection.check()) == ([], [])
    with pytest.raises(SmellKGError, match="no item"):
        collection.remove("diary")


def test_a_sensor_goes_with_its_last_observation(collection):
    collection.attach([measured("rose", observed="qzgrade")])
    collection.remove(collection.search("qzgrade").hits[0].item.id)
    assert b"qzgrade" not in exported(collection)


def test_a_long_reader_keeps_its_snapshot_and_holds_up_nobody(collection):
    with collection.graph.in_step() as snapshot, ThreadPoolExecutor(1) as pool:
        for number in range(4):
            pool.submit(collection.attach, [measured("rose", f"{number}")]).result(timeout=60)
        assert (snapshot / "CURRENT").exists()
    collection.attach([measured("rose", "last")])
    assert not snapshot.exists()


def test_a_damaged_collection_is_not_backed_up_but_can_be_restored(collection, tmp_path):
    collection.backup(tmp_path / "b.zip")
    collection.files.original(collection.item("kept")[0].file).unlink()
    with pytest.raises(SmellKGError, match=r"kept\.file: its copy"):
        collection.backup(tmp_path / "b.zip")
    collection.database.connection.close()
    collection.database.path.write_bytes(b"garbage" * 1000)
    assert Collection.restore(tmp_path / "b.zip", collection.folder, replace=True).check() == []
