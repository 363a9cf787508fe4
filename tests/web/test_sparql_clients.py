"""Real clients and a real browser, against the real server on loopback."""

import pytest
import rdflib
import SPARQLWrapper as wrapper  # noqa: N813
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from benchmarks.serving import served
from smellkg.namespaces import PREFIXES

FRENCH = 'SELECT ?text { ?passage rdf:value ?text FILTER (LANG(?text) = "fr") } # crème'
TEXT = "Une odeur de citron."
STILL = rdflib.URIRef("http://localhost:8000/item/still")


@pytest.fixture(scope="module")
def endpoint(collection):
    with served(collection.folder) as site:
        yield site.address + "sparql"


@pytest.mark.filterwarnings("error::RuntimeWarning")  # its complaint about a media type
@pytest.mark.parametrize(
    ("method", "encoding"),
    [("GET", wrapper.URLENCODED), ("POST", wrapper.URLENCODED), ("POST", wrapper.POSTDIRECTLY)],
)
def test_sparqlwrapper(endpoint, method, encoding):
    def ask(query, shape, graph=None):
        client = wrapper.SPARQLWrapper(endpoint, returnFormat=shape, defaultGraph=graph)
        client.setMethod(method)
        client.setRequestMethod(encoding)
        client.setQuery(query)
        return client.queryAndConvert()

    [row] = ask(FRENCH, wrapper.JSON)["results"]["bindings"]
    assert row["text"] == {"type": "literal", "value": TEXT, "xml:lang": "fr"}
    assert ask(FRENCH, wrapper.XML).getElementsByTagName("literal")[0].firstChild.data == TEXT
    assert ask(FRENCH, wrapper.CSV).decode().splitlines() == ["text", TEXT]
    assert ask(FRENCH, wrapper.TSV).decode().splitlines() == ["?text", f'"{TEXT}"@fr']
    assert not ask(FRENCH, wrapper.JSON, "http://localhost:8000/graph/diary")["results"]["bindings"]
    assert ask("ASK { ?s a od:L11_Smell }", wrapper.JSON)["boolean"] is True
    for query in (f"DESCRIBE <{STILL}>", f"CONSTRUCT WHERE {{ <{STILL}> ?p ?o }}"):
        graphs = [ask(query, shape) for shape in (wrapper.XML, wrapper.RDFXML, wrapper.JSONLD)]
        graphs.append(rdflib.Graph().parse(data=ask(query, wrapper.TURTLE)))
        assert {str(each.value(STILL, rdflib.RDFS.label)) for each in graphs} == {"Still life"}
    with pytest.raises(wrapper.SPARQLExceptions.QueryBadFormed, match="syntax"):
        ask("SELECT nothing", wrapper.JSON)


@pytest.mark.parametrize("shape", ["xml", "json"])
@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflibs_store(endpoint, method, shape):
    store = SPARQLStore(endpoint, method=method, returnFormat=shape)
    union = rdflib.Graph(store, rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert [row.text for row in union.query(FRENCH)] == [rdflib.Literal(TEXT, "fr")]
    assert str(union.value(STILL, rdflib.RDFS.label)) == "Still life"
    assert (STILL, rdflib.RDF.type, rdflib.URIRef(PREFIXES["crm"] + "E36_Visual_Item")) in union
    assert len(union.query(f"CONSTRUCT WHERE {{ <{STILL}> rdfs:label ?o }}").graph) == 1
    diary = rdflib.Graph(store, "http://localhost:8000/graph/diary")
    assert len(list(diary.objects(None, rdflib.RDF.value))) == 4 < len(diary) < len(union)
    assert diary.identifier in set(store.contexts())


def test_the_editor_completes_and_runs_a_query_with_nothing_from_another_host(browser, endpoint):
    page, complaints, requested = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requested.append(request.url))
    page.goto(endpoint)
    page.locator(".CodeMirror").click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("ASK { ?e od:F3")
    page.get_by_role("option", name="od:F3_had_source").wait_for()
    page.keyboard.press("Enter")
    page.keyboard.insert_text(" olf:335 }")
    assert page.locator(".parseErrorIcon").count() == 0
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Run the query"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Control+Enter")
    assert page.locator("#answer pre").inner_text() == "Yes"
    assert complaints == [] and all(url.startswith(endpoint[:-6]) for url in requested)


def test_the_page_works_without_javascript(browser, endpoint):
    page = browser.new_page(java_script_enabled=False)
    page.goto(endpoint)
    page.get_by_label("Query", exact=True).fill(FRENCH)
    page.get_by_role("button", name="Run the query").click()
    assert page.locator("#answer td").inner_text() == TEXT
