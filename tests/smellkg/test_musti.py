import json
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image
from safetensors.numpy import save_file

from detectors import cache
from smellkg import Collection
from smellkg.cli import main
from smellkg.pictures.viewer import Viewer
from smellkg.related import load_learnt

PLUG_IN = """
from PIL import Image
from smellkg.musti.matcher import Answer, Matcher

class Wide(Matcher):
    def fit(self, examples, answers):
        self.settings = {"word": answers[0].words[0]}

    def predict(self, example):
        with Image.open(example.picture.path) as image:
            return Answer(image.width > image.height, (self.settings.get("word", "wide"),))
"""
WIDE = "--method mine:Wide"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with a plug-in, and no earlier analyses. The models stay cached."""
    place = cache.place
    monkeypatch.setattr(
        cache,
        "place",
        lambda name, *rest: tmp_path / name if name == "analyses" else place(name, *rest),
    )
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PLUG_IN)
    Path("images").mkdir()
    yield
    sys.modules.pop("mine", None)


def musti(command):
    return CliRunner().invoke(main, ["musti", *command.split()], catch_exceptions=False)


def pair(text, image, words=None, **fields):
    labels = {"subtask1_label": "YES" if words else "NO", "subtask2_labels": words}
    return (
        {"image": image, "language": "en", "text": text}
        | (labels if words is not None else {})
        | fields
    )


def write_pairs(pairs, name="pairs.json"):
    rows = [{"id": f"p{number}"} | each for number, each in enumerate(pairs)]
    Path(name).write_text(json.dumps({"pairs": rows, "release": 3}), "utf-8-sig")
    return rows


def write_boxes(shown, **fields):
    coco = {
        "images": [
            {"id": f, "file_name": f, "width": 9, "height": 9} | fields.get(f, {}) for f in shown
        ],
        "categories": [{"id": name, "name": name} for name in set().union(*shown.values())],
        "annotations": [
            {"image_id": file, "category_id": name, "bbox": [1, 1, 4, 4]}
            for file, names in shown.items()
            for name in names
        ],
    }
    Path("boxes.json").write_text(json.dumps(coco))


def paint(name, size=(60, 40), colour="red"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(name)


def output():
    return json.loads(Path("out.json").read_bytes())


def verdicts():
    return [row["subtask1_label"] for row in output()["pairs"]]


def test_predict_fills_in_both_labels_and_keeps_all_else():
    write_boxes(
        {"Früchte 1.JPG": ["Lemons", "gizmo"], "b": ["meat"], "empty.jpg": []},
        b={"coco_url": "http://museum.example/iiif/7"},
    )
    rows = write_pairs(
        [
            pair(
                "Es roch nach Zitronen.",
                " https://museum.example/fr%C3%BCchte%201.jpg?w=5",
                language="de",
            ),
            pair(
                "Das Fleiſch stinkt.", "https://museum.example/iiif/7", language=None, title="nan"
            ),
            pair("It smelled of lemons.", "empty.jpg", ["lemons"], id=7, reason=["mine"]),
        ]
    )
    result = musti("predict pairs.json --boxes boxes.json -o out.json")
    assert result.exit_code == 0
    assert "classes with no concept: gizmo" in result.stderr
    labels = [("YES", ["Zitronen"]), ("YES", ["Fleiſch"]), ("NO", [])]
    assert output()["pairs"] == [
        row | {"subtask1_label": verdict, "subtask2_labels": words}
        for row, (verdict, words) in zip(rows, labels, strict=True)
    ]
    run = output()["smellkg"]
    assert (output()["release"], run["method"]) == (3, "evidence")
    assert run["models"].keys() == {"tagger", "linker"}
    assert "the picture shows lemon" in run["answers"]["p0"]["reason"]


def test_an_unusable_pair_is_reported_and_gets_no_answer():
    paint("images/inner/good.png")
    paint("images/one/twin.png")
    paint("images/two/twin.png")
    paint("secret.png")
    Path("images/page.jpg").write_text("<html>")
    images = ["gone.jpg", "page.jpg", "twin.png", "../secret.png", "", "GOOD.png", "one/twin.png"]
    faulty = [pair(None, "good.png"), pair("Huele a rosas.", "good.png", language="es")]
    write_pairs([*(pair("A rose.", image, []) for image in images), *faulty])
    result = musti(f"predict pairs.json --images images -o out.json {WIDE}")
    assert result.exit_code == 1
    assert verdicts() == [None] * 5 + ["YES", "YES", None, None]
    for message in ["p0: gone.jpg: no such", "not a JPEG", "2 pictures have", "no text", "'es'"]:
        assert message in result.stderr


def test_urls_are_downloaded_and_never_confused_by_their_file_name(monkeypatch, tmp_path):
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path / "cache"))
    paint("site/1/default.jpg", (60, 40))
    paint("site/2/default.jpg", (40, 60))
    paint("images/default.jpg", (60, 40))
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{n}/default.jpg" for n in (1, 2, 3)]
        write_pairs([pair("A rose.", url) for url in urls])
        try:
            result = musti(f"predict pairs.json --images images -o out.json {WIDE}")
        finally:
            server.shutdown()
    assert verdicts() == ["YES", "NO", None]
    assert "404" in result.stderr


def test_an_interrupted_run_resumes_and_views_each_picture_once(monkeypatch):
    viewed, view = [], Viewer._view

    def interrupted_once(self, source, *rest):
        viewed.append(source.name)
        if len(viewed) == 2:
            raise KeyboardInterrupt
        return view(self, source, *rest)

    monkeypatch.setattr(Viewer, "_view", interrupted_once)
    paint("images/a.png")
    paint("images/copy of a.png")
    paint("images/b.png", colour="blue")
    write_pairs([pair("A smell of cheese.", name) for name in ("a.png", "b.png", "copy of a.png")])
    command = "predict pairs.json --images images -o out.json"
    assert musti(command).exit_code == 1
    assert not Path("out.json").exists()
    assert musti(command).exit_code == 0
    assert viewed == ["a.png", "b.png", "b.png"]
    assert verdicts() == ["NO"] * 3


SMELLS = {"lemon": "apple", "rose": "rose", "smoke": "smoke", "cheese": "cheese"}
PLACES = ["room", "hall", "attic", "porch", "yard", "cabin", "coach", "loft"]


def write_loose_pairs(places, name):
    """The labels of someone to whom lemons smell like apples."""
    write_boxes({f"{shown}{place}.jpg": [shown] for shown in SMELLS.values() for place in PLACES})
    pairs = [
        pair(
            f"The {place} smelled of {named}.",
            f"{shown}{place}.jpg",
            [named][: shown == SMELLS[named]],
        )
        for place in places
        for named in SMELLS
        for shown in SMELLS.values()
    ]
    return write_pairs(pairs, name)


@pytest.mark.parametrize("method", ["evidence", "shao"])
def test_fitting_learns_a_looser_idea_of_a_match(method):
    write_loose_pairs(PLACES[:-1], "train.json")
    held_out = write_loose_pairs(PLACES[-1:], "pairs.json")
    vocabulary = Collection.create("mine").vocabulary
    assert musti(f"fit train.json --boxes boxes.json --method {method} -o m -c mine").exit_code == 0
    assert musti("predict pairs.json --boxes boxes.json --model m -o out.json").exit_code == 0
    assert output()["pairs"] == held_out
    [link] = load_learnt(Path("mine"))
    assert {vocabulary[link.concept].label, vocabulary[link.other].label} == {"lemon", "apple"}
    assert "train.json" in link.provenance

    musti("predict pairs.json --boxes boxes.json -o out.json")
    assert verdicts()[0] == "NO"


def test_fit_can_score_itself_on_held_out_pairs():
    write_loose_pairs(PLACES, "pairs.json")
    result = musti("fit pairs.json --boxes boxes.json -o m --cross-validate")
    language, count, _, _, macro_f1, *_ = result.stdout.splitlines()[-1].split()
    assert (language, count) == ("all", "128")
    assert float(macro_f1) > 0.85


@pytest.mark.parametrize("method", ["resnet-bert", "resnet-bert-focal"])
def test_the_baselines_learn_from_text_and_picture_together(method):
    for colour in ("red", "blue"):
        paint(f"images/{colour}.png", colour=colour)
    rows = write_pairs(
        pair(text, f"{colour}.png", ["it"][: colour == matching])
        for text, matching in [("A rose.", "red"), ("The sea wind.", "blue"), ("", "red")]
        for colour in ("red", "blue")
    )
    assert musti(f"fit pairs.json --images images --method {method} -o m").exit_code == 0
    assert musti("predict pairs.json --images images --model m -o out.json").exit_code == 0
    assert verdicts() == [row["subtask1_label"] for row in rows]


def test_a_plug_in_is_fitted_and_saved_but_never_imported_on_a_file_s_word():
    paint("images/a.png")
    write_pairs([pair("A rose.", "a.png", ["rose"]), pair("A dog.", "a.png", [])])
    assert musti(f"fit pairs.json --images images {WIDE} -o m").exit_code == 0
    command = "predict pairs.json --images images --model m -o out.json"
    assert "needs --method mine:Wide" in musti(command).stderr
    assert musti(f"{command} {WIDE}").exit_code == 0
    assert output()["pairs"][1]["subtask2_labels"] == ["rose"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict pairs.json -o pairs.json", "is an input"),
        ("predict mine.py -o out.json", "mine.py: not JSON"),
        ("predict pairs.json -o out.json --method shao", "needs --model"),
        ("predict pairs.json -o out.json --method best", "one of evidence, shao"),
        ("predict pairs.json -o out.json --method absent:Mine", "No module named"),
        ("predict pairs.json -o out.json --method mine:Image", "not a subclass"),
        ("predict pairs.json -o out.json --model mine.py", "not a matcher"),
        ("predict pairs.json -o out.json --model newer", "newer SmellKG"),
        (f"predict pairs.json -o out.json --boxes boxes.json {WIDE}", "cannot take --boxes"),
        ("fit pairs.json -o out.json --boxes boxes.json", "both YES and NO"),
    ],
)
def test_a_command_that_cannot_work_says_why(command, message):
    write_pairs([pair("A rose.", "a.png", [])])
    write_boxes({"a.png": ["rose"]})
    save_file({}, "newer", {"format": "99"})
    result = musti(command)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not Path("out.json").exists()


def test_a_run_that_answers_nothing_leaves_the_last_one():
    write_pairs([pair("A rose.", "gone.jpg")])
    Path("out.json").write_text("a finished run")
    result = musti(f"predict pairs.json -o out.json {WIDE}")
    assert (result.exit_code, Path("out.json").read_text()) == (1, "a finished run")
    assert "gone.jpg" in result.stderr
