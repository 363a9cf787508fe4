import json
import random
from importlib.resources import files

import pytest
import torch
from PIL import Image, ImageDraw
from safetensors.torch import load_file
from transformers import AutoTokenizer, BertConfig, BertModel

from detectors import hub
from detectors.errors import DetectorError
from detectors.pictures.annotations import read_boxes
from detectors.pictures.boxes import overlaps
from detectors.pictures.yolo import Yolo
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.training import fit


def frame(text, **roles):
    spans = {role: [[text.index(w), text.index(w) + len(w)]] for role, w in roles.items()}
    return json.dumps({"text": text, "frames": [spans]})


def test_a_tagger_on_another_base_learns_its_annotations(smellkg, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(hub.locate(MULTILINGUAL_BERT))
    shape = {"hidden_size": 64, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    base = BertModel(BertConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **shape))
    base.save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    lines = [
        frame(f"The {place} pongs of {thing}.", Smell_Word="pongs", Smell_Source=thing)
        for place in ("room", "street", "old house")
        for thing in ("fish", "smoke", "wine")
    ]
    (tmp_path / "frames.jsonl").write_text("\n".join(lines * 100))
    options = ["--base", tmp_path / "base", "--epochs", 15]
    smellkg("train", "tagger", tmp_path / "frames.jsonl", "-o", tmp_path / "tagger", *options)

    (tmp_path / "new.txt").write_text("The street pongs of wine.")
    read = smellkg("read", tmp_path / "new.txt", "--json", "--tagger", tmp_path / "tagger")
    assert json.loads(read.stdout)["frames"] == [
        {"Smell_Word": [[11, 16]], "Smell_Source": [[20, 24]]}
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a", "frames": [{"Smell_Word": [[0, 9]]}]}', "outside the text"),
        ('{"text": "a", "frames": [{"Nose": [[0, 1]]}]}', "Nose is not one of the roles"),
        ("text,frames", "malformed"),
    ],
)
def test_a_bad_annotation_is_named_by_its_line(smellkg, tmp_path, line, cause):
    (tmp_path / "bad.jsonl").write_text("\n" + line)
    result = smellkg("train", "tagger", tmp_path / "bad.jsonl", "-o", tmp_path / "o", fails=True)
    assert "bad.jsonl, line 2" in result.stderr
    assert cause in result.stderr


def draw_lemons(folder, count):
    """A YOLO data set of yellow ovals."""
    chance = random.Random(0)
    for name in ("images", "labels"):
        (folder / name).mkdir()
    for number in range(count):
        x, y = chance.uniform(0.3, 0.7), chance.uniform(0.3, 0.7)
        picture = Image.new("RGB", (200, 200), (30, 40, chance.randrange(90)))
        edges = [200 * edge for edge in (x - 0.2, y - 0.15, x + 0.2, y + 0.15)]
        ImageDraw.Draw(picture).ellipse(edges, "yellow")
        picture.save(folder / "images" / f"{number}.png")
        (folder / "labels" / f"{number}.txt").write_text(f"0 {x} {y} 0.4 0.3\n")
    (folder / "data.yaml").write_text("train: images\nnames: [Lemons]\n")
    return folder / "data.yaml"


def test_a_detector_learns_boxes_from_yolo_data(smellkg, tmp_path):
    data = draw_lemons(tmp_path, 64)
    smellkg("train", "detector", data, "-o", tmp_path / "model", "--size", 160, "--epochs", 16)
    picture = read_boxes(data)[0]
    best = Yolo(tmp_path / "model").detect(Image.open(picture.path))[0]
    assert best.label == "Lemons"
    assert overlaps(best.box, picture.objects[0].box).item() > 0.5


def test_an_ultralytics_checkpoint_finds_what_its_network_does(tmp_path):
    from detectors.pictures.yolo_network import load_trained

    shipped = Yolo()
    model = load_trained(shipped.path, len(shipped.settings.classes)).model
    model.names = dict(enumerate(shipped.settings.classes))
    torch.save({"model": model.half(), "train_args": {"imgsz": 512}}, tmp_path / "yolo.pt")
    image = Image.open(files("sklearn") / "datasets/images/flower.jpg")
    theirs, ours = Yolo(tmp_path / "yolo.pt").detect(image), shipped.detect(image)[0]
    same = [each.box for each in theirs[:5] if each.label == ours.label]
    assert overlaps(same, ours.box).max() > 0.6


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    def train(folder, stop_at=None, run="same"):
        torch.manual_seed(0)
        network, epochs = torch.nn.Linear(3, 1), []

        def batches(epoch):
            if epoch == stop_at:
                raise KeyboardInterrupt
            epochs.append(epoch)
            return list(torch.randn(5, 4, 3))

        def loss(batch):
            return (network(batch) - 1).square().mean()

        optimiser = torch.optim.AdamW(network.parameters(), lr=0.1)
        fit(network, optimiser, batches, loss, epochs=4, folder=folder, run=run)
        return epochs, load_file(folder / "weights.safetensors")["weight"]

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", stop_at=2)
    with pytest.raises(DetectorError, match="other data or settings"):
        train(tmp_path / "broken", run="other")
    epochs, resumed = train(tmp_path / "broken")
    assert epochs == [2, 3]
    assert torch.equal(resumed, train(tmp_path / "whole")[1])
