import pytest

from smellkg import Collection
from web.app import create_app

QUERY = "application/sparql-query"
TITLES = "SELECT * { ?s a crm:E33_Linguistic_Object ; rdfs:label|schema:url ?o }"
PAGES = ["/", "/search", "/search?q=<script>", "/concept/tar", "/item/markup", "/item/lettre"]


@pytest.mark.parametrize("url", [*PAGES, f"/sparql?query={TITLES}"])
def test_a_users_text_stays_text(visit, url):
    page = visit(url)
    assert not page.select("script:not([src]), blockquote b")
    assert all(link["href"].startswith(("/", "#", "http")) for link in page.select("[href]"))
    assert all(part["src"].startswith("/") for part in page.select("[src]"))


def test_markup_is_shown_as_typed_and_web_links_work(visit):
    assert visit("/item/markup").h1.text == "<script>alert(1)</script>"
    assert visit("/item/lettre").select_one(".record a")["href"] == "https://x.test/1"


@pytest.mark.parametrize("url", [*PAGES, "/item/still.json", "/item/still/preview.jpg", "/none"])
def test_answers_carry_the_policy_and_no_path(client, collection, url):
    with client.get(url) as response:
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert collection.folder.parent.name not in f"{response.headers}{response.data}"


@pytest.mark.parametrize("url", ["/", "/search.json", "/sparql?query=ASK{}", "/static/site.css"])
@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("127.0.0.1", 200),
        ("[::1]:80", 200),
        ("localhost.x.test", 400),
        ("127.0.0.1.x.test", 400),
        ("[", 400),
        ("", 400),
    ],
)
def test_on_loopback_only_local_names_are_answered(client, url, host, status):
    with client.get(url, headers={"Host": host}) as response:
        assert response.status_code == status


def test_a_published_collection_answers_to_its_name_and_any_site_may_read_it(collection, tmp_path):
    behind_proxy = create_app(Collection.create(tmp_path, base_url="https://museum.test/"))
    for app in (behind_proxy, create_app(collection, public=True)):
        headers = {"Host": "museum.test", "Origin": "https://other.test"}
        response = app.test_client().get("/sparql?query=ASK{}", headers=headers)
        assert (response.status_code, response.access_control_allow_origin) == (200, "*")


@pytest.mark.parametrize("url", ["/search.json", "/sparql"])
def test_only_local_pages_may_read_a_private_collection(client, url):
    def allowed(origin):
        return client.options(url, headers={"Origin": origin}).access_control_allow_origin

    assert allowed("http://localhost:3000") == "http://localhost:3000"
    assert allowed("https://other.test") is allowed("null") is allowed("http://[") is None


def test_a_huge_request_is_refused(client):
    body = "#" * 2**21
    assert client.post("/sparql", data={"query": body}).status_code == 413
    assert client.post("/sparql", data=body, content_type=QUERY).status_code == 413
