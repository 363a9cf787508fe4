"""Uploads, matching and searching with the real models."""

import io
import threading

import pytest
from PIL import Image
from werkzeug.exceptions import ServiceUnavailable

from sensing.model import train
from sensing.simulate import enose_study
from sensing.study import read_study
from smellkg import Collection, SmellKGError
from web.app import create_app
from web.jobs import MOST_WAITING, Jobs
from web.settings import Settings

TEXT = "Die ganze Küche roch nach frischem Kaffee."


def file(content, name):
    return io.BytesIO(content.encode() if isinstance(content, str) else content), name


def upload(owner, *files, action="upload", **typed):
    form = owner.visit("/curate").select_one(f"form[action$={action}]")
    owner.send(form, files=list(files), **typed)
    return owner.finished_job()


@pytest.fixture(scope="module")
def desk(tmp_path_factory, analyst, reader):
    collection = Collection.create(tmp_path_factory.mktemp("uploads"))
    collection._analyst = analyst  # whose models other tests have loaded
    return reader(create_app(collection, Settings(share_models=True)))


@pytest.fixture(scope="module")
def uploaded(desk, photographs):
    return upload(
        desk,
        file(TEXT, "Früchte (1).txt"),
        file("The stable smelled of horses.", "../../Früchte (1).txt"),
        file(photographs["coffee"].read_bytes(), "cup.PNG"),
        file(photographs["cat"].read_bytes(), "cat.png"),
        file("file;title\ncup.PNG;A cup\n", "metadata.csv"),
        file("<html>", "page.jpg"),
        file("", "notes.exe"),
        file("", "graph.ttl"),
        rights="CC0",
    )


def test_the_good_files_are_added_and_the_bad_ones_named(desk, uploaded):
    assert (uploaded["outcome"], uploaded["done"]) == ("Added 4 files.", uploaded["total"])
    named = sorted(problem["message"].partition(":")[0] for problem in uploaded["problems"])
    assert named == ["graph.ttl", "notes.exe", "page.jpg"]
    found = desk.get("/search.json?q=coffee").json["results"]
    assert {(e["title"], e["rights"]) for e in found} == {
        ("A cup", "CC0"),
        ("Früchte (1).txt", "CC0"),
    }
    assert "A cup" in desk.texts("/curate", ".jobs a")

    again = upload(desk, file(TEXT, "Früchte (1).txt"), rights="CC0")
    assert again["outcome"] == "Added 0 files; 1 already here."
    assert again["items"][0] in uploaded["items"]


def test_passages_are_found_by_meaning_once_the_owner_has_prepared_them(desk, uploaded):
    url = "/search?mode=meaning&q=espresso+aroma"
    assert "2 passages cannot be found" in desk.visit(url).text
    desk.send(desk.visit("/curate").select_one("#meaning form"))
    assert desk.finished_job()["state"] == "done"
    assert desk.texts(url, "blockquote")[0] == TEXT


def test_pictures_are_found_by_a_description_and_by_a_picture(desk, uploaded, photographs):
    assert desk.texts("/search?mode=look&q=a+tabby+cat", "cite") == ["cat.png", "A cup"]
    form = desk.visit("/search?mode=look").select_one(".by-picture")
    page = desk.send(form, picture=file(photographs["coffee"].read_bytes(), "mine.png"))
    assert [each.text for each in page.select("cite")] == ["A cup", "cat.png"]
    assert desk.get(page.select_one("link[rel=alternate]")["href"]).json["total"] == 2
    desk.visit("/search?picture=forgotten", 404)


def test_a_match_says_what_is_shared_and_why(desk, photographs):
    form, cup = desk.visit("/match").select_one(".matching"), photographs["coffee"].read_bytes()
    page = desk.send(form, text=TEXT, picture=file(cup, "cup.png"))
    assert page.h1.text == "They share a smell"
    assert page.select_one(".reasons li").text.startswith("coffee: the text has “Kaffee”")
    data = {"text": "The stable smelled of horses.", "picture": file(cup, "cup")}
    assert desk.client.post("/match.json", data=data).json["match"] is False


def test_a_bad_pair_names_the_cause(client):
    Image.new("1", (9000, 9000)).save(huge := io.BytesIO(), "PNG")
    for text, picture, cause in [
        (" ", b"", "give a text"),
        ("a" * 10_001, b"", "10,000 characters"),
        ("tea", b"<html>", "mine.jpg: not a JPEG"),
        ("tea", huge.getvalue(), "mine.jpg: over 64 megapixels"),
    ]:
        response = client.post(
            "/match.json", data={"text": text, "picture": file(picture, "mine.jpg")}
        )
        assert response.status_code in (400, 413) and cause in response.json["error"]


def test_recordings_are_predicted_by_the_owners_model(tmp_path, reader):
    study = enose_study(tmp_path / "study", ("coffee", "tea"))
    model, _ = train(read_study(study, "enose"))
    app = create_app(Collection.create(tmp_path / "c"), Settings(sensor_models={"drinks": model}))
    owner, tea = reader(app), next((tmp_path / "study" / "tea").iterdir())

    def predict(*files):
        return upload(owner, *files, action="predict", model="drinks")

    job = predict(file(tea.read_bytes(), "cup.csv"), file("", "empty.csv"))
    assert owner.texts(f"/item/{job['items'][0]}", ".verdict") == ["Predicted substance: tea"]
    assert [problem["message"][:10] for problem in job["problems"]] == ["empty.csv:"]

    job = predict(file(f"file\n{tea}\n", "manifest.csv"))
    assert job["state"] == "failed" and "only uploaded files" in job["outcome"]
    form = owner.visit("/curate").select_one("form[action$=predict]")
    owner.send(form, status=400, model=str(tmp_path), files=[file("", "a.csv")])


def test_jobs_wait_their_turn_and_outlive_a_failure():
    jobs, started, go, finished = Jobs(), threading.Event(), threading.Event(), threading.Event()

    def fail(job):
        started.set()
        go.wait()
        raise SmellKGError("no good")

    jobs.start("first", fail)
    started.wait()
    for _ in range(MOST_WAITING - 1):
        jobs.start("next", lambda job: "fine")
    jobs.start("last", lambda job: finished.set())
    with pytest.raises(ServiceUnavailable):
        jobs.start("one too many", fail)
    go.set()
    finished.wait()
    *_, second, first = jobs.newest_first()
    assert (first.state, first.outcome, second.state) == ("failed", "no good", "done")
