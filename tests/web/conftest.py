"""A small collection whose findings are written out here, so that no test depends on a model."""

import shutil
import time
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from flask import Flask
from jinja2 import FileSystemBytecodeCache
from playwright.sync_api import sync_playwright

from smellkg import Collection
from smellkg.records import (
    Description,
    Item,
    Observation,
    Picture,
    Procedure,
    Sighting,
)
from smellkg.storage.database import Analysed, Origin
from tests.written import MODELS, iri, passage, store
from web.app import create_app


def smelled(text, language, concept, word, label, **tone):
    roles = {"Smell_Word": word, "Smell_Source": concept}
    return passage(text, language, {concept: label}, roles, **tone)


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    made = Collection.create(tmp_path_factory.mktemp("private") / "collection")
    english = [
        smelled("A sweet scent of le-\nmons\fhung there.", "en", "le-\nmons", "scent", "lemon"),
        passage("She bought a lemon.", "en", {"lemon": "lemon"}, start=100),
        smelled("No smell of smoke.", "en", "smoke", "smell", "smoke", start=200, negated=True),
        smelled("The stench of fish.", "en", "fish", "stench", "fish", start=300, hedonic="foul"),
    ]
    store(made, "diary", "text", english, title="A diary", author="Anon", date="c. 1625-30")
    french = [smelled("Une odeur de citron.", "fr", "citron", "odeur", "lemon")]
    store(made, "lettre", "text", french, facets={"q": "letters"}, source_url="https://x.test/1")
    italian = [smelled("Un profumo di limone.", "it", "limone", "profumo", "lemon")]
    store(made, "novella", "text", italian, sample=True)
    roses = [
        smelled(f"Scent {n} of roses.", "en", "roses", "Scent", "rose", start=30 * n)
        for n in range(90)
    ]
    store(made, "roses", "text", roses)
    markup = "<script>alert(1)</script>"
    store(
        made,
        "markup",
        "text",
        [smelled(f"{markup} smells of <b>tar</b>", "en", "tar", "smells", "tar")],
        title=markup,
        author=markup,
        source_url="javascript:alert(1)",
        facets={markup: markup, "link": "javascript:alert(1)"},
    )
    sightings = (
        Sighting(iri("lemon"), 0.87, (200, 300, 400, 150)),
        Sighting(iri("dog"), 0.7, (1000, 0, 500, 500)),
        Sighting(iri("wine"), 0.6, None),
    )
    store(made, "still", "picture", [Picture(2000, 1500, sightings)], title="Still life")
    store(made, "tall", "picture", [Picture(1000, 3000, sightings[1:2])], title="A dog")
    model = Procedure("foods", "1", "svm", "accuracy", 0.78, (0.72, 0.83), 0.02, "5-fold")
    measured = Observation(
        *("digest", "enose", "substance", "lemon", iri("lemon"), model),
        probabilities={"lime": 0.004, "lemon": 0.996},
        simulated=True,
        signal={"CO": [1, 2, 3], "NO2": [2, 2, 2]},
    )
    made.attach([(Description(title="Morning run"), measured)])
    return made


@pytest.fixture(scope="session")
def _museum(collection, tmp_path_factory):
    made = copy_of(collection, tmp_path_factory.mktemp("museum"))
    manual = [
        replace(musk("en", "A sweet scent of musk.", "scent", "sweet"), start=30 * n)
        for n in range(30)
    ]
    store(made, "manual", "text", manual, title="=1+1", date="1720", place="London", rights="CC0")
    for n, date in enumerate(["1730", "1740", "1750"]):
        store(made, f"sermon{n}", "text", [passage("A dog.", "en", {"dog": "dog"})], date=date)
    for n, date in enumerate(["1820", "1830"]):
        french = [musk("fr", "Une odeur forte de musc.", "odeur", "forte", "musc")]
        store(made, f"roman{n}", "text", french, date=date, place="Paris", author="Zed")

    text = "It rained all day. The room smelled of tea. Nobody came."
    tea = smelled("The room smelled of tea.", "en", "tea", "smelled", "tea", start=19)
    whole = Item("whole", "text", "whole.txt", Description(), "f" * 64, MODELS)
    lemons = Sighting(iri("lemon"), 0.99, (1, 1, 5, 5)), Sighting(iri("oyster"), 0, None)
    described = Description(title="Far away", source_url="https://x.test/far.jpg")
    far = Item("far", "picture", "Far away", described, imported_from="https://x.test/far")
    for each in (Analysed(whole, [tea], text), Analysed(far, [Picture(0, 0, lemons)])):
        made.database.replace(Origin(each.item.id, "", Description()), [each])

    for name, score in (("good", 0.8), ("weak", 0.6)):
        model = Procedure(name, "1", "lda", "accuracy", score, (0.55, 0.9), 0.5, "by subject", 0.65)
        trial = Observation("", "eeg", "liking", "like", iri("coffee"), model, {"like": 0.7})
        made.attach(
            (Description(), replace(trial, recording=f"{name}{n}", participant=p, reported=said))
            for n, (p, said) in enumerate([("P-1", "like"), ("P-1", "like"), ("P-2", "dislike")])
        )
    return made


def musk(language, text, word, quality, name="musk"):
    roles = {"Smell_Word": word, "Smell_Source": name, "Quality": quality}
    return passage(text, language, {name: "musk"}, roles)


def copy_of(collection, folder):
    collection.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Collection(shutil.copytree(collection.folder, folder / "collection"))


@pytest.fixture
def museum(_museum, tmp_path):
    """A copy to change, which also has dated works, a whole text, an import and a panel."""
    return copy_of(_museum, tmp_path)


@pytest.fixture(scope="module")
def lasting_museum(_museum, tmp_path_factory):
    return copy_of(_museum, tmp_path_factory.mktemp("lasting"))


@pytest.fixture(scope="session", autouse=True)
def _templates_compile_once(tmp_path_factory):
    cache = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Flask, "jinja_options", {"bytecode_cache": cache})
        yield


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Reader:
    """Somebody at a site, who reads pages and sends their forms."""

    def __init__(self, app, **environ):
        self.client = app.test_client()
        self.client.environ_base.update(environ)
        self.get = self.client.get

    def visit(self, url, status=200):
        response = self.client.get(url, headers={"Accept": "text/html"}, follow_redirects=True)
        assert (response.status_code, response.mimetype) == (status, "text/html")
        return BeautifulSoup(response.text, "html.parser")

    def texts(self, url, selector):
        return [" ".join(each.text.split()) for each in self.visit(url).select(selector)]

    def send(self, form, button=None, status=200, **typed):
        """As a browser sends it, with the button whose text or label is `button`."""
        fields = {
            each["name"]: each.get("value", each.text)
            for each in form.select("input[type=hidden], input[value], textarea")
        }
        if button:
            [pressed] = [b for b in form.select("button") if b.text.strip().endswith(button)]
            fields |= {pressed["name"]: pressed["value"]} if pressed.get("name") else {}
        response = self.client.post(form["action"], data=fields | typed, follow_redirects=True)
        assert response.status_code == status
        return BeautifulSoup(response.text, "html.parser")

    def finished_job(self):
        while (job := self.get("/curate.json").json["jobs"][0])["state"] in ("waiting", "running"):
            time.sleep(0.05)
        return job


@pytest.fixture(scope="session")
def reader():
    return Reader


@pytest.fixture
def owner(museum):
    return Reader(create_app(museum))


@pytest.fixture
def client(collection):
    return create_app(collection).test_client()


@pytest.fixture
def visit(client):
    return Reader(client.application).visit
