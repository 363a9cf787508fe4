"""format-1.model was saved from `every_method` by the first release. Never save it again."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from sensing import simulate
from sensing.design import Design, Options
from sensing.errors import SensingError
from sensing.fusion.cnn import CNNFeatures
from sensing.model import fit, train
from sensing.model_file import load_model, model_version, save_model
from sensing.recordings import Recording
from sensing.study import Row, Study, read_study

OLD_MODEL = Path(__file__).with_name("format-1.model")


def paired(numbers):
    """A study made by formula, so that it is the same with any NumPy."""
    seconds, bands, rows = np.arange(260), np.arange(400.0, 412), []
    for n in numbers:
        pace, wobble = 1 + n % 2, 0.05 * np.sin(7 * n)
        curves = 5 + np.sin(np.outer([pace + wobble, 3], seconds) / 9 + wobble)
        spectrum = np.sin(bands / (pace + 1)) + wobble * np.cos(bands)
        recordings = (
            Recording(Path(f"{n}.nos"), curves, ("A", "B")),
            Recording(Path(f"{n}.csv"), spectrum[None], ("spectrum",), bands),
        )
        rows.append(Row(recordings, {"label": "ab"[n % 2]}, str(n)))
    return Study(Path("formula"), ("enose", "spectra"), rows)


def every_method():
    design = Design.of(paired(range(8)), Options(methods=("auto", "pca-kelm", "lda-geelm")))
    model, _ = fit(replace(design, options=Options(methods=("lda",))))
    predictor = design.predictor(keep_all=True).fit(design.X, design.y, design.grouping.groups)
    predictor.choice_.chosen_ = list(predictor.choice_.methods_)
    return replace(model, predictor=predictor)


def probabilities(model, study):
    return [prediction.probabilities for prediction in model.predict(study)[0]]


def test_a_model_from_the_first_release_predicts_as_it_did():
    found = probabilities(load_model(OLD_MODEL), paired([20, 21]))
    assert [one["a"] for one in found] == pytest.approx([0.987101, 0.0119801], rel=1e-4)


def test_a_saved_model_is_the_same_model(tmp_path):
    model = every_method()
    save_model(model, tmp_path / "new" / "m")
    loaded = load_model(tmp_path / "new" / "m")
    assert probabilities(loaded, paired([0, 21])) == [
        pytest.approx(one) for one in probabilities(model, paired([0, 21]))
    ]
    assert model_version(loaded) == model_version(model)


def test_a_saved_cnn_is_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr("sensing.fusion.methods.CNNFeatures", lambda: CNNFeatures(epochs=2))
    model, _ = train(paired(range(4)), Options(methods=("cnn-elm",)))
    save_model(model, tmp_path / "m")
    (found,), (expected,) = (
        probabilities(one, paired([21])) for one in (load_model(tmp_path / "m"), model)
    )
    assert found == pytest.approx(expected)


def test_training_again_gives_the_same_version(tmp_path):
    folder = simulate.enose_study(tmp_path, ["a", "b"], recordings=4)
    first, second = (train(read_study(folder, "enose"))[0] for _ in range(2))
    assert model_version(first) == model_version(second)


def test_a_saved_model_corrects_a_drifted_batch_but_not_a_familiar_one(tmp_path):
    def batch(name, seed, gains):
        random = np.random.default_rng(seed)
        classes = np.arange(90) % 3
        logs = np.tile(np.eye(3), 3)[classes] + random.normal(0, 0.1, (90, 9)) + gains
        header = ",".join(["class", *"ABCDEFGHI"])
        table = np.c_[classes, np.exp(logs)]
        np.savetxt(tmp_path / name, table, "%g", ",", header=header, comments="")
        return tmp_path / name

    save_model(train(read_study(batch("a.csv", 0, 0), "enose"))[0], tmp_path / "m")
    model = load_model(tmp_path / "m")
    drifted = model.read(batch("b.csv", 1, np.tile([0.7, -0.7, 0], 3)))
    right = [
        np.mean([p.value == p.row.columns["class"] for p in model.predict(drifted, drift)[0]])
        for drift in (False, True)
    ]
    assert right[0] < 0.8 < 0.95 < right[1]
    assert not any(p.corrected for p in model.predict(model.read(batch("c.csv", 2, 0)))[0])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m"
    save_model(train(paired(range(4)), Options(methods=("lda",)))[0], path)
    return path


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_changed_byte_never_changes_a_model_unnoticed(saved, place, change):
    content = bytearray(saved.read_bytes())
    content[int(place * len(content))] ^= change
    (path := saved.with_name("changed")).write_bytes(content)
    try:
        assert model_version(load_model(path)) == model_version(load_model(saved))
    except SensingError as error:
        assert str(error).startswith(f"{path}: ")


def header_only(model, version=1):
    return safetensors.numpy.save({}, {"smellkg": json.dumps({"format": version, "model": model})})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a model"),
        (lambda: pickle.dumps({}), "not a model"),
        (lambda: OLD_MODEL.read_bytes()[:-100], "damaged"),
        (lambda: header_only({"class": "Path", "state": {}}), "not a model"),
        (lambda: header_only([1]), "not a model"),
        (lambda: header_only({"strings": ["a" * 50_000] + [""] * 50_000}), "not a model"),
        (lambda: header_only(None, version=2), "upgrade"),
    ],
)
def test_other_files_are_refused(tmp_path, content, cause):
    (tmp_path / "m").write_bytes(content())
    with pytest.raises(SensingError, match=cause):
        load_model(tmp_path / "m")
