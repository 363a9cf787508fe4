"""The settings in format-1/ were written by the first release. Never write them again."""

from pathlib import Path

import pytest
from safetensors.torch import save
from torch.nn import BatchNorm1d, Linear

from detectors import saved
from detectors.errors import DetectorError
from detectors.pictures.siglip import Siglip
from detectors.pictures.yolo import DetectorSettings
from detectors.text.settings import MULTILINGUAL_BERT, TaggerSettings

OLD = Path(__file__).with_name("format-1")


def test_the_settings_of_a_tagger_and_a_detector_of_format_1_are_read():
    tagger = saved.read_settings(OLD / "tagger", TaggerSettings)
    assert tagger == TaggerSettings(MULTILINGUAL_BERT, 32, [" pong", " whiff"], [" pong"])
    detector = saved.read_settings(OLD / "detector", DetectorSettings)
    assert detector == DetectorSettings(["Lemons", "pipe"], 160)


def test_a_newer_format_is_refused_whatever_else_it_holds(tmp_path):
    (tmp_path / saved.SETTINGS).write_text(f'{{"format": {saved.FORMAT + 1}, "classes": 7}}')
    with pytest.raises(DetectorError, match="newer SmellKG; upgrade"):
        saved.read_settings(tmp_path, DetectorSettings)


def test_one_kind_of_model_is_not_taken_for_another():
    with pytest.raises(DetectorError, match="does not describe this kind of model"):
        saved.read_settings(OLD / "tagger", DetectorSettings)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (save(Linear(3, 2).state_dict())[:-4], "is damaged"),
        (save(Linear(4, 2).state_dict()), "other shapes"),
        (save(Linear(3, 2, bias=False).state_dict()), "other layers"),
    ],
    ids=["cut short", "wider", "partial"],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, content, cause):
    (tmp_path / saved.WEIGHTS).write_bytes(content)
    with pytest.raises(DetectorError, match=f"weights.safetensors .*{cause}"):
        saved.load_weights(tmp_path, Linear(3, 2))


def test_weights_without_their_running_statistics_are_refused(tmp_path):
    (tmp_path / saved.WEIGHTS).write_bytes(save(dict(BatchNorm1d(2).named_parameters())))
    with pytest.raises(DetectorError, match="other layers"):
        saved.load_weights(tmp_path, BatchNorm1d(2))


def test_two_encoders_in_folders_of_one_name_are_told_apart(tmp_path):
    for place, weights in (("a", b"1"), ("b", b"2"), ("c", b"1")):
        (folder := tmp_path / place / "mine").mkdir(parents=True)
        (folder / "config.json").touch()
        (folder / "model.safetensors").write_bytes(weights)
    one, other, copy = (Siglip(str(tmp_path / place / "mine")).name for place in "abc")
    assert copy == one != other
