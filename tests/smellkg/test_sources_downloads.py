import gzip
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from smellkg.errors import SmellKGError
from smellkg.records import Description, Problem
from smellkg.sources import download, downloads, gather, read_documents, transfer

JPEG = b"\xff\xd8\xff picture"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        with suppress(OSError):  # the client hangs up on some replies
            for piece in self.server.replies.get(self.path, [b"HTTP/1.0 404 Not Found\r\n\r\n"]):
                self.wfile.write(piece)


class Museum(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.asked = {}, []

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def put(self, path, body=JPEG, media_type="image/jpeg", status=200, header="Server: test"):
        head = f"HTTP/1.0 {status} -\r\nContent-Type: {media_type}\r\n{header}\r\n\r\n"
        self.replies[path] = [head.encode(), body]
        return self.url(path)

    def put_json(self, path, value):
        return self.put(path, json.dumps(value).encode(), "application/ld+json;profile=x")


@pytest.fixture
def museum(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Museum() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def remote_at_first(museum, monkeypatch):
    """Makes the server count as being on the internet until it has answered once."""
    real = transfer.network_of
    monkeypatch.setattr(
        transfer, "network_of", lambda address: real(address) if museum.asked else "the internet"
    )


def manifest(*pictures, **more):
    canvases = [
        {"label": {"none": [f"f. {n}"]}, "items": [{"items": [{"body": {"id": url}}]}]}
        for n, url in enumerate(pictures, 1)
    ]
    context = "http://iiif.io/api/presentation/3/context.json"
    return {"@context": context, "type": "Manifest", "items": canvases, **more}


def test_a_picture_is_downloaded_once_and_keeps_its_name(museum, tmp_path):
    url = museum.put("/Fr%C3%BCchte.JPG?size=2", media_type="application/octet-stream")
    [source] = gather([url], cache=tmp_path)
    assert (source.kind, source.origin, source.name) == ("picture", url, "Früchte.JPG")
    assert download(url, tmp_path).read_bytes() == JPEG
    assert len(museum.asked) == 1


def test_a_text_is_known_by_its_media_type_and_fetched_again_when_stale(
    museum, tmp_path, monkeypatch
):
    museum.put("/page.php", b"<p>Rose</p>", "text/html; charset=utf-8")
    url = museum.put("/moved", status=302, header="Location: /page.php")
    [source] = gather([url], cache=tmp_path)
    assert read_documents(source)[0].text == "Rose"
    museum.put("/page.php", b"<p>Tar</p>", "text/html")
    monkeypatch.setattr(downloads, "FRESH_SECONDS", -10)
    assert download(url, tmp_path).read_text() == "<p>Tar</p>"


def test_downloads_are_kept_in_the_one_cache(museum, tmp_path, monkeypatch):
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    assert download(museum.put("/a.txt", b"Rose", "text/plain")).is_relative_to(tmp_path)


def test_a_catalogue_describes_a_url(museum, tmp_path):
    (tmp_path / "list.csv").write_text("file,title\na b.jpg,Lemons")
    [source] = gather([museum.put("/a%20b.jpg")], tmp_path / "list.csv", tmp_path)
    assert source.description.title == "Lemons"


def test_a_version_3_manifest_gives_each_canvas_and_names_a_lost_one(museum, tmp_path):
    first, lost = museum.put("/iiif/herbal-1/full/max/0/default.jpg"), museum.url("/lost.jpg")
    content = manifest(
        *(first, lost, museum.put("/3")),
        label={"de": ["Kräuterbuch"], "en": ["Herbal"]},
        metadata=[
            {"label": {"en": [label]}, "value": {"none": [value]}}
            for label, value in [("Creator", "<a href='x'>Fuchs</a>"), ("Identifier", "MS 1")]
        ],
        navDate="1543-01-01T00:00:00Z",
        rights="https://licence.example/by",
        requiredStatement={"value": {"en": ["The Library"]}},
        homepage=[{"id": "https://library.example/1"}],
    )
    one, problem, three = gather([museum.put_json("/manifest", content)], cache=tmp_path)
    assert (one.kind, one.origin, one.name) == ("picture", first, "herbal-1.jpg")
    assert one.description == Description(
        *("Herbal, f. 1", "Fuchs", "1543-01-01"),
        source_url="https://library.example/1",
        rights="https://licence.example/by; The Library",
        facets={"identifier": "MS 1"},
    )
    assert f"canvas 2: {lost}: the server answered 404" in problem.message
    assert three.description.title == "Herbal, f. 3"


def test_a_version_2_manifest_gives_its_default_picture(museum, tmp_path):
    museum.put("/lemons/full/full/0/default.jpg")
    image = {"@type": "dctypes:Image", "service": {"@id": museum.url("/lemons")}}
    canvas = {"label": "1", "images": [{"resource": {"@type": "oa:Choice", "default": image}}]}
    content = {
        "@context": "http://iiif.io/api/presentation/2/context.json",
        "@id": "https://museum.example/manifest",
        "label": [
            {"@value": "Citrons", "@language": "fr"},
            {"@value": "Lemons", "@language": "en"},
        ],
        "metadata": [{"label": "Date", "value": "c. 1640"}],
        "license": "CC0",
        "sequences": [{"canvases": [canvas]}],
    }
    [source] = gather(
        [museum.put("/m", json.dumps(content).encode(), "text/plain")], cache=tmp_path
    )
    assert source.path.read_bytes() == JPEG
    assert source.description == Description(
        "Lemons", date="c. 1640", source_url="https://museum.example/manifest", rights="CC0"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"name": "other"}, "nor a IIIF manifest"),
        (manifest(), "no canvases"),
        (manifest(type="Collection"), "is a IIIF collection"),
        (manifest(items=[{"items": 3}]), "canvas 1: has no picture"),
    ],
)
def test_json_without_pictures_is_a_problem(museum, tmp_path, content, cause):
    [problem] = gather([museum.put_json("/m", content)], cache=tmp_path)
    assert problem.failed
    assert cause in problem.message


def test_only_http_is_read_wherever_the_url_stands(museum, tmp_path):
    (tmp_path / "private.jpg").write_bytes(JPEG)
    private = (tmp_path / "private.jpg").as_uri()
    redirect = museum.put("/a.jpg", status=302, header=f"Location: {private}")
    found = list(
        gather([private, redirect, museum.put_json("/m", manifest(private))], None, tmp_path)
    )
    assert ["only http and https" in problem.message for problem in found] == [True] * 3


def test_a_remote_manifest_cannot_reach_this_machine(museum, tmp_path, remote_at_first):
    [problem] = gather([museum.put_json("/m", manifest(museum.put("/a.jpg")))], cache=tmp_path)
    assert "leads to this machine" in problem.message
    assert museum.asked == ["/m"]


def test_a_remote_redirect_cannot_reach_this_machine(museum, tmp_path, remote_at_first):
    with pytest.raises(SmellKGError, match="leads to this machine"):
        download(museum.put("/a", status=302, header="Location: /b"), tmp_path)
    assert museum.asked == ["/a"]


def test_a_saved_manifest_is_not_trusted_even_if_the_address_changes_or_is_cached(
    museum, tmp_path, monkeypatch
):
    url, saved = museum.put("/a.jpg"), tmp_path / "manifest.json"
    saved.write_text(json.dumps(manifest(url)))
    real, answers = transfer.network_of, iter(["the internet"])
    monkeypatch.setattr(transfer, "network_of", lambda address: next(answers, real(address)))
    [refused] = gather([saved], cache=tmp_path)
    assert museum.asked == []
    download(url, tmp_path)
    assert list(gather([saved], cache=tmp_path)) == [refused]
    assert isinstance(refused, Problem)
    assert "leads to this machine" in refused.message


BAD_REPLIES = {
    "limit of 1 MB": [
        {"body": b"a" * 2**21},
        {"header": "Content-Length: 9999999"},
        {"body": gzip.compress(b"a" * 2**21), "header": "Content-Encoding: gzip"},
    ],
    "could not be downloaded": [{"header": "Content-Length: 500"}],
    "sent a web page": [{"body": b"<html>Log in", "media_type": "text/html"}],
    "empty file": [{"body": b""}],
    "redirects more than": [{"status": 302, "header": "Location: /a.jpg"}],
}


@pytest.mark.parametrize(
    ("cause", "reply"), [(cause, reply) for cause in BAD_REPLIES for reply in BAD_REPLIES[cause]]
)
def test_a_bad_reply_is_refused_and_not_cached(museum, tmp_path, monkeypatch, cause, reply):
    monkeypatch.setattr(transfer, "MAX_MEGABYTES", 1)
    with pytest.raises(SmellKGError, match=f"a.jpg: .*{cause}"):
        download(museum.put("/a.jpg", **reply), tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nServer: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_given_up(museum, tmp_path, monkeypatch, start):
    def drip():
        yield start
        for _ in range(500):
            time.sleep(0.01)
            yield b"a"

    monkeypatch.setattr(transfer, "PATIENCE_SECONDS", 0.2)
    museum.replies["/a.jpg"] = drip()
    with pytest.raises(SmellKGError, match="timed out"):
        download(museum.url("/a.jpg"), tmp_path)
