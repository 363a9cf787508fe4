"""The settings in format-1/ were written by the first release. Never write them again."""

from pathlib import Path

import pytest

from detectors import saved
from detectors.errors import DetectorError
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
