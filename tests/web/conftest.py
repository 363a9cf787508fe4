"""A small collection whose findings are written out here, so that no test depends on a model."""

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from smellkg import Collection
from smellkg.records import (
    Description,
    Item,
    Mention,
    Model,
    Observation,
    Passage,
    Picture,
    Procedure,
    Sighting,
    Smell,
)
from smellkg.storage.database import Analysed, Origin
from smellkg.vocabulary import load_vocabulary
from web.app import create_app

MODELS = (Model("first", "1"), Model("second", "1"))


def iri(label):
    return load_vocabulary().find(label).iri


def passage(text, language, concepts, roles=None, start=0, **tone):
    """`concepts` and `roles` give words of the text where the records have offsets."""

    def span(words):
        return text.index(words), text.index(words) + len(words)

    mentions = tuple(Mention(*span(words), iri(label), 0.9) for words, label in concepts.items())
    spans = {role: [span(words)] for role, words in (roles or {}).items()}
    return Passage(start, text, language, (Smell(spans, 0.8, **tone),) if roles else (), mentions)


def smelled(text, language, concept, word, label, **tone):
    roles = {"Smell_Word": word, "Smell_Source": concept}
    return passage(text, language, {concept: label}, roles, **tone)


def store(collection, name, kind, findings, **description):
    digest = name.encode().hex().ljust(64, "0")
    item = Item(name, kind, f"{name}.file", Description(**description), digest, MODELS)
    origin = Origin(str(collection.folder / name), name, item.description)
    collection.database.replace(origin, [Analysed(item, findings)])
    if kind == "picture":
        preview = collection.files.preview(digest)
        preview.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (findings[0].width // 2, findings[0].height // 2), "olive").save(preview)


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


@pytest.fixture
def client(collection):
    return create_app(collection).test_client()


@pytest.fixture
def visit(client):
    def parsed(url, status=200):
        response = client.get(url, headers={"Accept": "text/html"}, follow_redirects=True)
        assert (response.status_code, response.mimetype) == (status, "text/html")
        return BeautifulSoup(response.text, "html.parser")

    return parsed
