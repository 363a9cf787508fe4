"""The hub's client reads its settings once, so these commands run in a process of their own."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants, try_to_load_from_cache
from PIL import Image

from detectors import hub, saved
from detectors.features.resnet import RESNET
from detectors.pictures.siglip import SIGLIP
from detectors.pretrained import HUB_MODELS
from detectors.text.meaning import MINILM
from detectors.text.settings import MULTILINGUAL_BERT

OURS = {model.name: model for model in HUB_MODELS}


@pytest.fixture
def asked(monkeypatch):
    """The paths asked of a stand-in for the hub, which refuses them all."""
    paths = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(503)

        do_HEAD = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield paths
        server.shutdown()


@pytest.fixture
def material(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        Path(f"{name}.txt").write_text("The cellar smelled of a rose and of herring.")
        Image.new("RGB", (64, 64), "olive").save(f"{name}.png")


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path / "cache"))


def run(command, **variables):
    program = [sys.executable, "-c", "from smellkg.cli import main; main()", *command.split()]
    return subprocess.run(program, capture_output=True, text=True, env=os.environ | variables)


def test_every_model_is_listed_with_its_true_size(smellkg):
    hub.download_all()
    listed = {
        each["name"]: each for each in json.loads(smellkg("models", "--json").stdout)["models"]
    }
    shipped = {folder.name for folder in saved.SHIPPED.iterdir()}
    assert listed.keys() >= {MULTILINGUAL_BERT, SIGLIP, MINILM, RESNET, *shipped}
    assert all(Path(listed[name]["folder"], "README.md").exists() for name in shipped)
    for name in MULTILINGUAL_BERT, SIGLIP, MINILM:
        config = try_to_load_from_cache(name, "config.json", revision=listed[name]["commit"])
        assert (listed[name]["status"], listed[name]["folder"]) == (
            "here",
            str(Path(config).parent),
        )
        size = sum(
            hub.file(name, n).stat().st_size for n in ("model.safetensors", *OURS[name].files)
        )
        assert listed[name]["megabytes"] == pytest.approx(size / 1e6, rel=0.01)


@pytest.mark.usefixtures("no_models")
def test_listing_asks_nothing_and_says_what_is_missing(asked):
    result = run("models")
    assert (result.stdout.count(" missing "), result.stdout.count(" optional ")) == (3, 2)
    assert "2,732 MB will be downloaded" in result.stderr
    assert asked == []


@pytest.mark.usefixtures("material", "no_models")
@pytest.mark.parametrize(
    ("command", "model"),
    [
        ("add a.txt b.txt", MULTILINGUAL_BERT),
        ("detect a.png b.png", SIGLIP),
        ("models --fetch", MULTILINGUAL_BERT),
    ],
)
def test_offline_one_line_says_what_to_download(asked, command, model):
    result = run(command, HF_HUB_OFFLINE="1")
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout, asked) == (1, "", [])
    assert model in line and "HF_HUB_OFFLINE" in line and "`smellkg models --fetch`" in line


@pytest.mark.usefixtures("material", "no_models")
def test_a_hub_that_refuses_is_asked_once_for_the_pinned_commit(asked):
    [line] = run("read a.txt b.txt").stderr.splitlines()
    assert "503" in line and "`smellkg models --fetch`" in line
    [path] = [each for each in asked if MULTILINGUAL_BERT in each]
    assert path.endswith(OURS[MULTILINGUAL_BERT].commit)


def test_after_fetching_nothing_is_downloaded_or_optimised(smellkg, material, request):
    smellkg("models", "--fetch")
    asked = request.getfixturevalue("asked")
    result = run("match a.txt a.png")
    assert (result.returncode, result.stderr, asked) == (0, "", [])


def test_the_cache_counts_only_whole_copies_of_the_right_commit(tmp_path, monkeypatch):
    def cache(model, commit, *files):
        repository = tmp_path / f"models--{model.replace('/', '--')}"
        for path in ["refs/main", *(f"snapshots/{commit}/{name}" for name in files)]:
            (repository / path).parent.mkdir(parents=True, exist_ok=True)
            (repository / path).write_text(commit)
        return repository / "snapshots" / commit

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    whole = "config.json", "model.safetensors"
    cache(SIGLIP, "newer", *whole)
    assert hub.cached(SIGLIP) is None
    pinned = cache(SIGLIP, OURS[SIGLIP].commit, *whole)
    assert (hub.cached(SIGLIP), hub.cached(SIGLIP, "tokenizer.json")) == (pinned, None)
    theirs = cache("someone/else", "newer", *whole)
    assert hub.locate("someone/else") == theirs
