"""Who may change a collection or run its models, and how much and how often."""

import io
import re

import pytest

from smellkg import Analyst, Collection, SmellKGError
from web import allowances
from web.app import create_app
from web.settings import Settings

SECRET = "a long enough secret"
OPEN_TO_ALL = {"/sparql", "/sign-in", "/match", "/match.json", "/search/picture"}


def changes(app):
    rules = [rule.rule for rule in app.url_map.iter_rules() if "POST" in rule.methods]
    paths = [re.sub("<int:.*?>", "1", r).replace("<item_id>", "still") for r in rules]
    assert len(paths) > 15
    return set(paths) - OPEN_TO_ALL


def sign_in(somebody, secret, status=200):
    return somebody.send(
        somebody.visit("/sign-in").select_one("main form"), None, status, secret=secret
    )


def test_no_change_is_made_without_the_forms_token(owner):
    token = owner.visit("/lists").select_one("[name=csrf]")["value"]
    for path in changes(owner.client.application):
        for data, site in (({}, "none"), ({"csrf": "é"}, "none"), ({"csrf": token}, "cross-site")):
            response = owner.client.post(path, data=data, headers={"Sec-Fetch-Site": site})
            assert response.status_code == 403, path
    assert owner.client.post("/lists", data={"csrf": token, "name": "Tour"}).status_code == 303


def test_a_visitor_changes_nothing_even_with_a_token(museum, reader):
    app = create_app(museum, Settings(SECRET), public=True)
    visitor = reader(app)
    token = visitor.visit("/sign-in").select_one("[name=csrf]")["value"]
    for path in changes(app):
        assert visitor.client.post(path, data={"csrf": token}).status_code == 403, path
    for path in ("/curate", "/curate.json", "/curate/training-data.zip"):
        assert visitor.get(path).status_code == 403
    for path in ("/", "/search?q=lemon", "/item/still", "/item/diary", "/lists", "/match"):
        assert not visitor.visit(path).select("form[method=post]")


def test_whoever_may_be_elsewhere_is_a_visitor(collection, reader, tmp_path):
    behind_proxy = Collection.create(tmp_path, base_url="https://museum.test/")
    for somebody in (
        reader(create_app(collection, public=True)),
        reader(create_app(behind_proxy)),  # a proxy may put localhost in the Host header
        reader(create_app(collection), HTTP_X_FORWARDED_FOR="192.0.2.1"),
        reader(create_app(collection), REMOTE_ADDR="192.0.2.1"),
        reader(create_app(collection), HTTP_SEC_FETCH_SITE="cross-site"),  # in an <img>, say
        reader(create_app(collection, Settings(SECRET))),
    ):
        assert not somebody.get("/sign-in.json").json["owner"]
        assert "Set-Cookie" not in somebody.get("/search").headers


def test_the_owner_signs_in_and_out(museum, reader):
    owner = reader(create_app(museum, Settings(SECRET), public=True))
    assert "not the secret" in sign_in(owner, "güess", 403).text
    desk = sign_in(owner, SECRET)
    assert owner.send(owner.visit("/lists").select_one("main form"), name="Tour").h1.text == "Tour"
    owner.send(desk.select_one("form[action='/sign-out']"))
    assert owner.visit("/curate", 403).find("a", string="Sign in")
    with pytest.raises(SmellKGError, match="12 characters"):
        Settings("short")


def test_guessing_is_cut_short_for_the_guesser_alone(collection, reader):
    app = create_app(collection, Settings(SECRET), public=True)
    for n in range(5):
        sign_in(reader(app, HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 192.0.2.99"), "guess", 403)
    sign_in(reader(app, HTTP_X_FORWARDED_FOR="192.0.2.99"), SECRET, 429)
    sign_in(reader(app, HTTP_X_FORWARDED_FOR="192.0.2.7"), SECRET)


def test_a_published_site_credits_every_work(museum, reader):
    visitor = reader(create_app(museum, public=True))
    assert set(visitor.texts("/search?q=musk&language=en", ".credit span")) == {
        "London, 1720 · CC0"
    }
    assert visitor.texts("/concept/lemon", "#pictures .credit span")[0] == "Rights not stated"
    assert "A dog · Rights not stated" in visitor.texts("/", ".tiles span")


def test_a_visitor_loads_no_model(museum, reader, monkeypatch):
    for name in ("reader", "viewer"):
        monkeypatch.setattr(Analyst, name, property(lambda _: pytest.fail("a model was loaded")))
    museum.database.set_setting("sentence encoder", "none")
    visitor = reader(create_app(museum, public=True))
    for query in ("q=tea&mode=meaning", "q=tea&mode=look", "like=still"):
        for path in ("/search", "/search.json", "/search.csv", "/search.ttl"):
            assert visitor.get(f"{path}?{query}").status_code == 403
    for path in ("/match", "/match.json", "/search/picture"):
        data = {"text": "tea", "picture": (io.BytesIO(b"x"), "a.jpg")}
        assert visitor.client.post(path, data=data).status_code == 403


@pytest.mark.parametrize(
    ("rate", "url"), [(allowances.QUERIES, "/sparql"), (allowances.DOWNLOADS, "/search.csv?q=tar")]
)
def test_visitors_have_a_rate_and_the_owner_has_none(collection, client, rate, url):
    visitor = create_app(collection, public=True).test_client()
    assert 429 not in {visitor.get(url).status_code for _ in range(rate.visitor)}
    assert 429 not in {client.get(url).status_code for _ in range(rate.visitor + 1)}
    refused = visitor.get(url)
    assert refused.status_code == 429 and int(refused.headers["Retry-After"]) <= 60
    assert visitor.get("/search").status_code == 200


def test_model_calls_have_a_rate_for_the_owner_too(client):
    statuses = [client.post("/match.json", data={"text": "tea"}).status_code for _ in range(121)]
    assert statuses == [400] * 120 + [429]


@pytest.mark.parametrize(
    ("path", "megabytes"), [("/lists", 1), ("/match", 30), ("/curate/upload", 1024)]
)
def test_too_much_is_refused_before_it_is_read(client, path, megabytes):
    response = client.post(path, environ_overrides={"CONTENT_LENGTH": str(megabytes * 2**20 + 1)})
    assert response.status_code == 413 and f"{megabytes} MB" in response.text


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/concept/" + "a" * 1990, 404),
        ("/concept/" + "a" * 2000, 414),
        ("/search.json?q=" + "a" * 2000, 200),
        ("/search.json?q=" + "a" * 2001, 400),
        ("/search.json?concept=" + "a" * 2001, 400),
    ],
    ids=lambda value: str(value)[:16],
)
def test_an_address_has_a_longest_length(client, url, status):
    assert client.get(url).status_code == status


def test_every_request_of_a_visitor_counts_towards_a_rate(collection, client, monkeypatch):
    monkeypatch.setattr(allowances, "REQUESTS", allowances.REQUESTS._replace(visitor=3))
    visitor = create_app(collection, public=True).test_client()
    urls = ["/lists", "/search.json", "/none", "/concept/lemon"]
    assert [visitor.get(url).status_code for url in urls] == [200, 200, 404, 429]
    assert [client.get(url).status_code for url in urls] == [200, 200, 404, 200]


def test_an_upload_of_too_many_files_is_refused(client):
    files = [(io.BytesIO(b"a"), "a.txt") for _ in range(allowances.UPLOAD_FILES + 21)]
    client.get("/curate")
    assert client.post("/curate/upload", data={"files": files}).status_code == 413
