from click.testing import CliRunner

from smellkg import Collection
from smellkg.cli import main
from smellkg.vocabulary.concepts import LANGUAGES
from tests.written import measured
from web.app import create_app


def test_the_demo_opens_on_coffee_in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = CliRunner(env={"SMELLKG_COLLECTION": str(tmp_path / "mine")})
    result = runner.invoke(main, ["demo", "--no-serve"])
    assert result.exit_code == 0, result.output
    assert [path.name for path in tmp_path.iterdir()] == ["demo-collection"]

    collection = Collection("demo-collection")
    client = create_app(collection).test_client()
    first = client.get("/index.json").json["concepts"][0]
    assert (first["label"], len(first["evidence"])) == ("coffee", 3)
    assert "model-written" in client.get("/").text
    assert collection.search("coffee").facets["language"].keys() == LANGUAGES.keys()
    for item in collection.database.items():
        assert item.description.sample
        assert bool(item.description.author) == (item.kind == "picture")
    assert all(hit.finding.simulated for hit in collection.search("", {"kind": "observation"}).hits)
    assert collection.searcher.liking(first["concept"])[0].participants == 6
    assert collection.searcher.passages_without_meaning() == 0
    assert collection.check() == []

    built = collection.database.state()
    assert runner.invoke(main, ["demo", "--no-serve"]).exit_code == 0
    assert collection.database.state() == built


def test_a_demo_that_fails_halfway_leaves_no_collection(smellkg, tmp_path, monkeypatch):
    def fill_the_disk(collection, *_):
        collection.attach([measured("coffee")])
        raise OSError("No space left on device")

    monkeypatch.setattr(Collection, "add_sources", fill_the_disk)
    assert "No space" in smellkg("demo", "--no-serve", "-c", tmp_path / "demo", fails=True).stderr
    assert list(tmp_path.iterdir()) == []


def test_the_demo_leaves_a_users_collection_alone(collection):
    before = collection.database.state()
    result = CliRunner().invoke(main, ["demo", "--no-serve", "-c", str(collection.folder)])
    assert result.exit_code == 1 and "a collection of your own" in result.output
    assert collection.database.state() == before
