"""Runs the manual's examples. A `text` block after one holds lines that its output must contain."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from werkzeug.serving import make_server

from smellkg import Collection
from smellkg.cli import main
from web.app import create_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
USUAL_ADDRESS = "127.0.0.1:8000"

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="the tutorial needs a POSIX shell")


class Example(NamedTuple):
    code: str
    stated: str

    def assert_shown_in(self, output):
        for line in self.stated.splitlines():
            words = r" +".join(map(re.escape, line.split()))
            assert re.search(rf"(?<!\w){words}(?!\w)", output), f"{self.code}gave\n{output}"


def examples(page, language):
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return [Example(*found) for found in re.findall(pattern, page.read_text("utf-8"), re.S | re.M)]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if examples(page, language)]


def run_shell(block):
    """`smellkg` runs in this process, which keeps it from importing everything each time."""
    commands = re.findall(r"^.*<<END\n(?s:.*?)^END$|^.+$", block, re.M)
    return "".join((_smellkg if c.startswith("smellkg ") else _sh)(c) for c in commands)


def _smellkg(command):
    command, _, target = command.partition(" > ")
    result = CliRunner().invoke(main, shlex.split(command)[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{command}\ngave\n{result.output}"
    if target:
        Path(target).write_bytes(result.stdout_bytes)
    return result.stderr if target else result.output


def _sh(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    return subprocess.check_output(["sh", "-c", command], env=environment, encoding="utf-8")


@pytest.fixture(scope="module", autouse=True)
def _a_newcomers_environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SMELLKG_COLLECTION", raising=False)
        yield


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """Its folder, and each step with its output. `site` stands in for the last step."""
    install, *steps, serve = examples(ROOT / "docs" / "tutorial.md", "sh")
    assert "pip install" in install.code and serve.code == "smellkg serve\n"
    with chdir(folder := tmp_path_factory.mktemp("tutorial")):
        return folder, [(step, run_shell(step.code)) for step in steps]


@pytest.fixture(scope="module")
def collection(tutorial):
    return Collection(tutorial[0] / "collection")


@pytest.fixture(scope="module")
def site(collection):
    server = make_server("127.0.0.1", 0, create_app(collection), threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def in_a_copy_of_the_tutorial(tutorial, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(tutorial[0], tmp_path / "copy"))
    shutil.copytree("works", "books")


def test_the_tutorial_shows_what_it_says(tutorial):
    for step, output in tutorial[1]:
        assert step.stated
        step.assert_shown_in(output)


def test_the_tutorials_copies_hold_what_it_says(tutorial, collection, tmp_path):
    folder = tutorial[0]
    assert "skg:rejected" in (folder / "smells.ttl").read_text("utf-8")
    shared = {item.title for item in Collection(folder / "public").items()}
    assert shared == {"The kitchen", "Der Keller", "A cup"}
    assert Collection.restore(folder / "collection.zip", tmp_path).items() == collection.items()


def test_the_tutorial_ends_on_a_page_with_all_three_kinds_of_evidence(collection):
    [path] = re.findall(
        f"<http://{USUAL_ADDRESS}(.*)>", (ROOT / "docs/tutorial.md").read_text("utf-8")
    )
    page = create_app(collection).test_client().get(path).text
    assert all(each in page for each in ("Der Keller", "A cup", "coffee_01.csv"))


@pytest.mark.usefixtures("in_a_copy_of_the_tutorial")
@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_print_what_they_say(page, site):
    for example in examples(page, "python"):
        with redirect_stdout(io.StringIO()) as output:
            exec(compile(example.code.replace(USUAL_ADDRESS, site), page.name, "exec"), {})
        example.assert_shown_in(output.getvalue())


@pytest.mark.parametrize("page", pages_with("sparql"))
def test_queries_find_something_in_the_tutorials_collection(page, collection):
    for example in examples(page, "sparql"):
        assert json.loads(collection.sparql(example.code).content)["results"]["bindings"]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.usefixtures("in_a_copy_of_the_tutorial")
def test_http_examples_answer_what_they_say(site):
    for example in examples(ROOT / "docs" / "http.md", "sh"):
        example.assert_shown_in(run_shell(example.code.replace(USUAL_ADDRESS, site)))


@pytest.mark.usefixtures("in_a_copy_of_the_tutorial")
def test_the_manuals_own_matcher_answers_pairs(monkeypatch):
    [example] = examples(ROOT / "docs" / "matching.md", "python")
    Path("mine.py").write_text(example.code, "utf-8")
    texts = ["Es roch nach Kaffee.", "Es roch nach Hering."]
    pairs = [{"id": text, "text": text, "image": "cup.png", "language": "de"} for text in texts]
    Path("pairs.json").write_text(json.dumps({"pairs": pairs}))
    monkeypatch.setattr(sys, "path", [*sys.path])
    try:
        _smellkg("smellkg musti predict pairs.json --images works --method mine:SameConcept -o run")
    finally:
        sys.modules.pop("mine", None)
    answers = json.loads(Path("run").read_bytes())["pairs"]
    assert [each["subtask2_labels"] for each in answers] == [["Kaffee"], []]
