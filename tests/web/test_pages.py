import json
import shutil

import pytest
from click.testing import CliRunner

from smellkg import Collection
from smellkg.cli import main
from web.app import create_app


def texts(page, selector):
    return [" ".join(element.text.split()) for element in page.select(selector)]


def test_the_first_page_prefers_three_kinds_of_evidence_to_many_passages(visit):
    page = visit("/")
    assert texts(page, "h1") == ["The smell of lemon"]
    assert page.select(".picture rect") and page.select("mark") and page.select(".signal")
    assert "rose" in texts(page, ".tiles b")


def test_an_empty_collection_says_how_to_fill_it(tmp_path):
    client = create_app(Collection.create(tmp_path)).test_client()
    assert "smellkg add" in client.get("/").text
    for url in ("/search", "/concepts", "/concept/lemon", "/index.json", "/sparql?query=ASK{}"):
        assert client.get(url).status_code == 200


def test_a_german_word_finds_every_language_and_kind(visit):
    page = visit("/search?q=Zitrone")
    assert {quote["lang"] for quote in page.select("blockquote")} == {"en", "fr", "it"}
    assert len(page.select(".picture")) == len(page.select(".observation")) == 1
    assert page.select_one(".lead a")["href"] == "/concept/lemon"


@pytest.mark.parametrize(
    ("url", "arguments"),
    [
        ("q=Zitrone", "Zitrone"),
        ("q=rose", "rose"),
        ("q=rose&limit=3&offset=5", "rose --limit 3 --offset 5"),
        ("q=lemon&kind=text&by.q=letters&utm=x", "lemon --where kind=text --where q=letters"),
    ],
)
def test_the_search_twin_is_what_the_command_prints(client, collection, url, arguments):
    command = ["search", *arguments.split(), "--json", "-c", str(collection.folder)]
    printed = json.loads(CliRunner().invoke(main, command).stdout)
    assert printed["results"]
    assert client.get(f"/search.json?{url}").json == printed


def test_a_filter_is_set_and_taken_back_by_its_link(visit):
    def follow(page, label):
        return visit(next(a for a in page.select(".facets a") if label in a.text)["href"])

    french = follow(visit("/search?q=lemon"), "French")
    assert texts(french, "blockquote") == ["Une odeur de citron."]
    assert len(follow(french, "French").select("blockquote")) == 4
    assert len(follow(visit("/search?q=lemon"), "letters").select("blockquote")) == 1
    assert follow(visit("/search?q=rose&language=fr"), "French").select("blockquote")


@pytest.mark.parametrize("url", ["/search?q=rose", "/item/roses", "/item/roses?at=0"])
def test_paging_shows_every_passage_once(visit, url):
    seen = []
    while url:
        page = visit(url)
        seen += texts(page, "blockquote")
        url = (page.select_one("[rel=next]") or {}).get("href")
    assert sorted(seen) == sorted(f"Scent {n} of roses." for n in range(90))


def test_words_that_name_no_concept_are_marked_too(visit):
    assert texts(visit("/search?q=BOUGHT"), "blockquote mark") == ["bought"]


@pytest.mark.parametrize("query", ['"', "rose AND", "l'odeur", "%00", "*", "苹果", "%ff"])
def test_no_search_is_a_syntax_error(visit, query):
    assert "result" in visit(f"/search?q={query}").select_one(".eyebrow").text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("limit=-1", "limit"),
        ("limit=5000", "1000"),
        ("offset=x", "offset"),
        ("q=" + "a+" * 40, "32"),
    ],
)
def test_a_bad_search_names_the_cause(client, visit, arguments, cause):
    assert cause in visit(f"/search?{arguments}", 400).select_one(".lead").text
    response = client.get(f"/search.json?{arguments}")
    assert response.status_code == 400 and cause in response.json["error"]


def test_a_concept_page_has_its_names_and_neighbours(visit):
    page = visit("/concept/Zitrone")
    assert [name["lang"] for name in page.select(".names dd")] == [
        "en",
        "de",
        "fr",
        "it",
        "nl",
        "sl",
    ]
    assert "citrus fruit" in texts(page, ".neighbours a")
    assert "lemon" in texts(visit("/concept/citrus-fruit"), ".neighbours a")


def test_passages_read_well_and_smells_come_before_mentions(visit):
    page = visit("/concept/lemon").select_one("#passages .cards")
    assert page.select_one("blockquote").text == "A sweet scent of lemons hung there."
    assert texts(page, "mark") == ["lemons", "citron", "limone", "lemon"]
    assert texts(page, ".standing") == ["Smelled: lemon"] * 3 + ["Only mentioned: lemon"]
    assert texts(page, ".passage .credit")[0] == "A diary Anon, c. 1625-30"
    assert texts(page, ".passage:has(.sample) cite") == ["novella.file"]


def test_denied_and_foul_smells_say_so(visit):
    smoke = visit("/concept/smoke")
    assert texts(smoke, ".standing") == ["Said not to be smelled: smoke"]
    assert texts(smoke, ".badge") == ["No such smell"]
    assert texts(visit("/concept/fish"), ".badge") == ["Foul"]


def test_a_concept_draws_its_narrower_boxes_and_no_others(visit):
    [box] = visit("/concept/fruit").select("#pictures .boxes rect")
    assert [box[side] for side in ("x", "y", "width", "height")] == [
        *("10.0%", "20.0%", "20.0%", "10.0%")
    ]
    assert box.text == "lemon 87% sure"
    assert texts(visit("/item/still"), ".boxes rect") == ["lemon 87% sure", "dog 70% sure"]
    assert texts(visit("/concept/wine"), ".picture .frame") == ["wine 60% sure, not located"]


def test_an_observation_has_its_signal_and_its_honest_score(client, visit):
    card = visit("/concept/lemon").select_one(".observation")
    assert [line["points"] for line in card.select("polyline")] == [
        "0.0,100.0 50.0,50.0 100.0,0.0",
        "0.0,50.0 50.0,50.0 100.0,50.0",
    ]
    assert texts(card, ".bars tr") == ["lemon >99%", "lime <1%"]
    assert texts(card, ".honest b") == ["78%", "2%"]
    assert texts(card, ".badge") == ["Simulated"]
    url = card.select_one(".credit a")["href"]
    assert "5-fold" in visit(url).text
    assert client.get(f"{url}.json").json["results"][0]["signal"]["CO"] == [1, 2, 3]


def test_the_iri_of_a_smell_leads_to_the_page_with_its_passage(client, visit):
    response = client.get("/item/roses/passage/1200/smell/1/emission")
    assert response.status_code == 303 and response.location.endswith("#passage-1200")
    page = visit(response.location.partition("#")[0])
    assert texts(page, "#passage-1200 blockquote") == ["Scent 40 of roses."]
    assert client.get("/item/still/sighting/1").location == "/item/still"


@pytest.mark.parametrize(
    "url", ["/", "/search?q=lemon&kind=text", "/concepts", "/concept/lemon", "/item/diary"]
)
def test_every_page_links_to_its_twin(client, visit, url):
    twin = client.get(visit(url).select_one("link[rel=alternate]")["href"])
    assert twin.status_code == 200 and "lemon" in json.dumps(twin.json)


def test_what_is_missing_gets_a_page_or_json(client, visit):
    for url in (
        "/nothing",
        "/item/none",
        "/item/none/x",
        "/concept/zzz",
        "/item/diary/preview.jpg",
    ):
        assert visit(url, 404).select("main a")
    assert "zzz" in client.get("/concept/zzz.json").json["error"]


def test_concepts_added_while_serving_have_their_own_addresses(tmp_path):
    collection = Collection.create(tmp_path / "collection")
    client = create_app(collection).test_client()
    assert client.get("/concept/wet-slate").status_code == 404
    (tmp_path / "own.csv").write_text("label,broader\nWet slate,stone\n", "utf-8")
    collection.add_concepts(tmp_path / "own.csv")
    (tmp_path / "namesake.ttl").write_text(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
        f'<{collection.base_url}concept/rose%21> a skos:Concept ; skos:prefLabel "rose!"@en .'
    )
    collection.add_concepts(tmp_path / "namesake.ttl")
    concepts = client.get("/concepts.json").json["concepts"]
    assert len({concept["page"] for concept in concepts}) == len(concepts)
    for concept in concepts[-2:]:
        assert client.get(concept["page"] + ".json").json["concept"] == concept["concept"]
        assert concept["label"] in client.get(concept["concept"], follow_redirects=True).text
    assert "flower" in client.get("/concept/rose.json").json["broader"]


def test_a_damaged_collection_names_no_file(collection, tmp_path):
    folder = shutil.copytree(collection.folder, tmp_path / "secret")
    for part in folder.glob("collection.sqlite*"):
        part.write_bytes(b"not a database" * 100)
    client = create_app(Collection(folder)).test_client()
    for url in ("/", "/search.json", "/sparql?query=ASK{}"):
        response = client.get(url)
        assert response.status_code == 500
        assert "smellkg check" in response.text and "secret" not in response.text
