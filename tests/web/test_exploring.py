"""Facets, downloads, a concept's history, and an item's matches."""

import csv
import io

import pytest
from rdflib import RDF, SKOS, Graph, Literal, URIRef


def follow(owner, url, label):
    return next(a for a in owner.visit(url).select(".facets a") if label in a.text)["href"]


def test_every_facet_counts_what_its_link_then_finds(owner):
    page = owner.visit("/search")
    assert {summary.text for summary in page.select(".facets summary")} >= {
        *("Kind", "Smell", "Odour family", "Language", "Period", "Place"),
        *("Pleasant or foul", "Smelled or mentioned", "Confidence"),
    }
    for link in page.select(".facets a"):
        found = owner.get(link["href"].replace("/search", "/search.json") + "&limit=0").json
        assert found["total"] == int(link.select("span")[1].text), link


def test_a_concept_filter_marks_its_concept_and_can_be_taken_back(owner):
    url = follow(owner, "/search", "musk")
    assert set(owner.texts(url, "blockquote mark")) == {"musk", "musc"}
    assert follow(owner, url, "musk") == "/search"


def test_results_can_be_put_in_order_of_date(owner):
    assert owner.texts("/search?q=musk&order=newest", ".credit span")[0] == "Zed, Paris, 1830"
    assert "1720" in owner.texts("/search?q=musk&order=oldest", ".credit span")[0]
    assert "oldest" in owner.get("/search.json?order=up").json["error"]


def test_suggestions_ignore_case_and_accents_in_any_language(owner):
    first = owner.get("/suggest.json?q=ZITRÓN").json["suggestions"][0]
    assert (first["name"], first["lang"], first["page"]) == ("Zitrone", "de", "/concept/lemon")
    assert "lemon" in owner.texts("/search?q=lemoxn", ".nothing .chips a")


def test_the_table_has_every_result_and_no_formula(owner):
    url = owner.visit("/search?q=musk&offset=20").find("a", string="CSV")["href"]
    rows = list(csv.DictReader(io.StringIO(owner.get(url).data.decode("utf-8-sig"))))
    assert len(rows) == 32
    assert {row["title"] for row in rows if row["date"] == "1720"} == {"'=1+1"}
    [smoke] = csv.DictReader(io.StringIO(owner.get("/search.csv?q=smoke").text))
    assert (smoke["smelled"], smoke["denied"]) == ("", "smoke")
    assert owner.get("/search.csv").status_code == 200


def test_the_rdf_of_results_is_the_part_of_the_graph_that_has_them(owner, museum):
    museum.export(whole := io.BytesIO())
    found = Graph().parse(data=owner.get("/search.ttl?q=lemon&provenance=added").text)
    assert len(set(found.objects(None, RDF.value))) == 4
    assert set(found.subjects()) <= set(Graph().parse(data=whole.getvalue()).subjects())


def test_a_citation_has_the_words_and_a_permalink_that_leads_to_them(owner):
    [citation] = owner.texts("/search?q=sweet+lemon", ".citation")
    work, _, permalink = citation.rpartition(" ")
    assert work == "Anon, A diary (c. 1625-30): “A sweet scent of lemons hung there.” SmellKG."
    assert owner.get(permalink).location == "/item/diary?at=0#passage-0"


def test_the_timeline_counts_works_against_what_each_period_holds(owner):
    portrait = owner.get("/concept/musk.json").json["portrait"]
    assert (portrait["works"], portrait["words"]) == (3, {"forte": 2, "sweet": 1})
    bars = [bar for bar in owner.texts("/concept/musk", ".timeline li") if "%" in bar]
    assert bars == ["100% 1700 1 of 1", "100% 1800 1 of 1", "100% 1825 1 of 1"]
    assert owner.texts("/concept/musk", "[aria-label^=Where] tr") == ["Paris 2", "London 1"]
    word = owner.visit("/concept/musk").select_one(".phrases a")["href"]
    assert owner.texts(word, "blockquote") == ["Une odeur forte de musc."] * 2


def test_two_periods_or_languages_stand_side_by_side(owner):
    assert owner.texts("/compare/musk", ".summary") == [
        "25.0% smelled or seen in 1 of 4 works",
        "100.0% smelled or seen in 2 of 2 works",
    ]
    url = "/compare/musk?left=language:fr&right=language:de"
    assert owner.texts(url, "option[selected]") == ["French", "German"]
    assert owner.texts(url, ".phrases a") == ["forte"]
    assert "nothing to compare" in owner.visit("/compare/tea").text
    owner.visit("/compare/musk?left=kind:text", 400)


def test_liking_is_the_panels_and_leaves_out_a_model_that_is_no_better(owner):
    assert sorted(owner.texts("/concept/coffee", ".figures")) == [
        "Reported 50% Predicted 100%",
        "Reported 50% Predicted left out",
    ]
    assert not owner.texts("/concept/coffee", ".observation:not(.liking)")
    trial = owner.get("/search.json?q=coffee").json["results"][0]["item"]
    assert owner.texts(f"/item/{trial}", ".reported") == ["Reported: like"]


def test_a_passage_stands_in_its_context(owner):
    assert owner.texts("/item/whole", ".context") == ["It rained all day.", "Nobody came."]


def test_a_document_can_be_narrowed_to_one_smell(owner):
    fish = next(a for a in owner.visit("/item/diary").select("aside .chips a") if "fish" in a.text)
    assert owner.texts(fish["href"], "blockquote") == ["The stench of fish."]


def test_pictures_and_passages_lead_to_each_other(owner):
    assert "Une odeur de citron." in owner.texts("/item/still", ".matched blockquote")
    assert owner.texts("/item/lettre", ".matched cite") == ["Still life", "Far away"]
    [reason] = owner.texts("/concept/lemon", ".reasons li")
    assert reason.endswith("and the picture shows lemon (87% sure).")


def test_an_imported_picture_comes_last_and_is_only_linked_to(owner):
    for url in ("/concept/lemon", "/search?q=lemon"):
        assert owner.texts(url, ".of-picture cite") == ["Still life", "Far away"]
    page = owner.visit("/item/far")
    assert page.select_one(".absent a")["href"] == "https://x.test/far.jpg"
    assert not page.select("main img, main image, form[action^='/review']")
    assert owner.texts("/item/far", ".sightings li") == ["lemon 99% sure", "oyster"]


@pytest.mark.parametrize(
    "media_type",
    ["text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml"],
)
def test_our_iris_answer_in_rdf(owner, museum, media_type):
    base = museum.base_url
    for path in ("item/diary/passage/0/smell/1", "item/still", "model/foods/1", "sensor/enose"):
        response = owner.get(path, headers={"Accept": media_type}, follow_redirects=True)
        assert response.mimetype == media_type and "Accept" in response.vary
        assert (URIRef(base + path), None, None) in Graph().parse(
            data=response.text, format=media_type
        )
    lemon = Graph().parse(data=owner.get("/concept/Zitrone?format=ttl").text)
    assert (None, SKOS.prefLabel, Literal("citron", "fr")) in lemon


def test_every_iri_of_ours_leads_to_a_page(owner, museum):
    museum.export(whole := io.BytesIO(), "nquads")
    ours = {word[1:-1] for word in whole.getvalue().decode().split() if museum.base_url in word}
    one_of_each = {(iri.split("/")[3], iri.count("/")): iri for iri in sorted(ours)}
    assert {kind for kind, _ in one_of_each} >= {"item", "model", "sensor", "property", "graph"}
    for iri in one_of_each.values():
        assert owner.get(iri.partition("#")[0]).status_code in (200, 303), iri
    owner.visit("/model/none/1", 404)
