import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sensing import simulate
from sensing.design import Design, Options
from sensing.model_file import load_model
from sensing.plots import signals_figure
from sensing.study import read_study
from smellkg.cli import main
from smellkg.errors import SmellKGError
from smellkg.observations import observe
from smellkg.vocabulary import load_vocabulary

LABELS = ["lemons", "mint", "blend 7"]


def run(*arguments, status=0):
    result = CliRunner().invoke(main, ["sense", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    simulate.enose_study(folder / "study", LABELS, recordings=8)
    simulate.enose_study(folder / "new", LABELS, recordings=2, seed=1)
    run("train", folder / "study", "--kind", "enose", "-o", folder / "foods.model")
    return folder


def test_evaluate_prints_one_object_and_writes_a_page(lab, tmp_path):
    study = shutil.copytree(lab / "study", tmp_path / "study")
    labels = {"lemons": "<script>", "mint": "$x^$", "blend 7": "苹果"}
    rows = [
        f"{f.relative_to(study)},{labels[f.parent.name]},d{n}"
        for n, f in enumerate(sorted(study.glob("*/*")))
    ]
    (study / "index.csv").write_text("\n".join(["file,<b>,tag", *rows]), encoding="utf-8")
    page = tmp_path / "report.html"
    options = ["--kind", "enose", "--label", "<b>", "--method", "lda,kernel,level-lda"]
    (summary,) = json_lines(run("evaluate", study, *options, "--json", "--report", page))
    assert (summary["method"], summary["accuracy"], summary["macro_f1"]) == ("auto", 1, 1)
    assert summary["baselines"] == {"majority": pytest.approx(1 / 3)}
    assert (summary["methods"]["lda"]["mcnemar_p"], summary["simulated"]) == (1, True)
    html = page.read_text(encoding="utf-8")
    assert html.count("<img") == 6
    assert "&lt;b&gt;" in html and "<b>" not in html and "<script>" not in html


def test_curves_are_drawn_against_their_own_units(tmp_path):
    study = read_study(simulate.paired_study(tmp_path, ["a", "b"], 3), "enose+spectra")
    first, *_, last = signals_figure(Design.of(study, Options())).axes
    nose, spectrum = study.rows[0].recordings
    assert (first.get_xlabel(), first.lines[0].get_xdata()[1]) == ("seconds", nose.interval)
    np.testing.assert_allclose(last.lines[0].get_xdata(), spectrum.wavelengths)


def test_evaluate_on_another_study_shows_methods_side_by_side(lab):
    text = run("evaluate", lab / "study", "--kind", "enose", "--test", lab / "new").stdout
    assert all(word in text for word in ("trees", "majority baseline", "Friedman", "tested on new"))


def test_predict_does_the_good_files_and_names_the_bad(lab, tmp_path):
    (tmp_path / "empty.csv").touch()
    result = run(
        "predict", lab / "foods.model", tmp_path / "empty.csv", lab / "new", "--json", status=1
    )
    assert result.stderr.count("\n") == 1 and "empty.csv: is empty" in result.stderr
    lines = json_lines(result)
    assert len(lines) == 6
    for line in lines:
        assert line["prediction"] in line["file"]
        assert sum(line["probabilities"].values()) == pytest.approx(1)
        assert not line["unfamiliar"] and not line["out_of_fold"]


def test_noise_and_new_substances_are_unfamiliar_and_stay_out(lab, tmp_path):
    simulate.enose_study(tmp_path / "odd", ["petrol"], recordings=2)
    noise = np.random.default_rng(0).uniform(1, 3, (100, 10))
    header = ",".join(simulate.SENSORS)
    np.savetxt(tmp_path / "odd" / "noise.csv", noise, delimiter=",", header=header, comments="")
    result = run(
        "predict", lab / "foods.model", tmp_path / "odd", "--json", "--attach", "-c", tmp_path / "c"
    )
    assert [line["unfamiliar"] for line in json_lines(result)] == [True] * 3
    assert "Attached 0 of 3" in result.stderr


def test_a_training_recording_gets_its_out_of_fold_prediction(lab, tmp_path):
    study = shutil.copytree(lab / "study", tmp_path / "study")
    misfiled = (study / "mint" / "mint_01.csv").rename(study / "lemons" / "misfiled.csv")
    run("train", study, "--kind", "enose", "--method", "trees", "-o", tmp_path / "m")
    (line,) = json_lines(run("predict", tmp_path / "m", misfiled, "--json"))
    assert (line["prediction"], line["out_of_fold"]) == ("mint", True)


def test_a_prediction_comes_from_the_folds_of_its_score(lab, tmp_path):
    files = [file for name in LABELS[:2] for file in sorted((lab / "study" / name).iterdir())]
    rows = [f"{file},{file.parent.name},day {len(file.parent.name)}" for file in files]
    (study := tmp_path / "study.csv").write_text("\n".join(["file,label,day", *rows]))
    train = ["train", study, "--kind", "enose", "--method", "lda", "-o", tmp_path / "m"]
    predict = ["predict", tmp_path / "m", study, "--attach", "--json", "-c", tmp_path / "c"]

    assert json_lines(run(*train, "--json"))[0]["accuracy"] == 0
    result = run(*predict)
    for line in json_lines(result):
        assert line["unfamiliar"] and not line["probabilities"][Path(line["file"]).parent.name]
    assert "Attached 0 of 16" in result.stderr and result.stderr.count("--group recording") == 1

    notes = run(*train, "--group", "recording").stderr
    assert "told by its day alone" in notes and "always wrong" not in notes
    result = run(*predict)
    assert all(line["prediction"] == Path(line["file"]).parent.name for line in json_lines(result))
    assert "Attached 0" not in result.stderr and "--group" not in result.stderr


def test_the_name_of_the_axis_names_no_property(tmp_path):
    values = np.random.default_rng(0).normal(5, 0.01, (8, 12))
    values[2, :6] += 1
    rows = [",".join(map(str, [800 + 2 * n, *band])) for n, band in enumerate(values)]
    header = ",".join(["Wavenumbers", *["Italy"] * 6, *["Spain"] * 6])
    (study := tmp_path / "oils.csv").write_text("\n".join([header, *rows]))
    options = ["--kind", "spectra", "--method", "lda", "-o", tmp_path / "m", "--json"]
    assert json_lines(run("train", study, *options))[0]["label"] == "label"
    model = load_model(tmp_path / "m")
    predictions, _ = model.predict(model.read(study))
    records, _ = observe(model, predictions, load_vocabulary(), name="origin", about="olive oil")
    assert {found.observed for _, found in records} == {"origin"}


def test_evaluate_says_which_manifest_it_took_and_that_methods_were_combined(lab, tmp_path):
    rows = [f"{file},{file.parent.name}" for file in sorted((lab / "study").glob("*/*"))]
    for name in ("labels.csv", "manifest.csv"):
        (tmp_path / name).write_text("\n".join(["file,label", *rows]))
    text = run("evaluate", tmp_path, "--kind", "enose", "--method", "lda,kernel").stdout
    assert "The manifest is labels.csv, not manifest.csv" in text
    assert "chosen together" in text


def test_attaching_twice_adds_nothing(lab, tmp_path):
    command = ["predict", lab / "foods.model", lab / "new", "--attach", "-c", tmp_path / "c"]
    first, second = run(*command).stderr, run(*command).stderr
    assert first.count("not attached") == 1 and "and 1 more: not attached: 'blend 7'" in first
    assert "'blend 7' is no concept" in first and "Attached 4 of 6; 4 new" in first
    assert "Attached 4 of 6; 0 new" in second


def test_a_substance_links_to_its_own_concept_with_the_models_score(lab):
    model, vocabulary = load_model(lab / "foods.model"), load_vocabulary()
    predictions, _ = model.predict(model.read(lab / "new" / "lemons" / "lemons_01.csv"))
    ((description, found),), _ = observe(model, predictions, vocabulary, name="foods", sample=True)
    assert (description.title, description.sample) == ("lemons_01.csv", True)
    assert (found.observed, vocabulary[found.concept].label) == ("substance", "lemon")
    assert (found.procedure.score, found.simulated) == (model.score.value, True)
    with pytest.raises(SmellKGError, match="no concept"):
        observe(model, predictions, vocabulary, name="foods", about="xyzzy")


def test_an_amount_links_to_the_samples_concept(lab, tmp_path):
    files = sorted((lab / "study").glob("*/*"))
    rows = [f"{f},{len(f.parent.name) + n / 100},coffee" for n, f in enumerate(files)]
    (study := tmp_path / "study.csv").write_text("\n".join(["file,Acidity,concept", *rows]))
    run("train", study, "--kind", "enose", "--method", "ridge", "-o", tmp_path / "m")
    model, vocabulary = load_model(tmp_path / "m"), load_vocabulary()
    predictions, _ = model.predict(model.read(lab / "new" / "mint" / "mint_01.csv"))
    for about, concept in ((None, "coffee"), ("tea", "tea")):
        ((_, found),), _ = observe(model, predictions, vocabulary, name="m", about=about)
        assert (found.observed, vocabulary[found.concept].label) == ("acidity", concept)
        assert (found.result, found.procedure.metric) == (pytest.approx(4.2, abs=0.5), "r2")


def test_inspect_summarises_and_plots(lab, tmp_path):
    result = run("inspect", lab / "new" / "mint" / "mint_01.csv", "--plot", tmp_path / "plot.png")
    assert "enose, 10 channels, 100 readings, every 1 s" in result.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    simulate.paired_study(tmp_path, ["a"], recordings=1)
    (summary,) = json_lines(run("inspect", tmp_path / "spectra" / "a_01.csv", "--json"))
    assert (summary["kind"], summary["shape"]) == ("spectra", "520 bands from 380 to 1038")


def test_a_drafted_manifest_is_a_study_and_nothing_overwrites_it(tmp_path):
    study, draft = simulate.enose_study(tmp_path / "study", ["=1+1", "b"], 3), tmp_path / "m.csv"
    run("inspect", study, "-o", draft)
    text = draft.read_text(encoding="utf-8")
    assert ",=1+1" not in text
    (summary,) = json_lines(run("evaluate", draft, "--kind", "enose", "--method", "lda", "--json"))
    assert summary["rows"] == 6
    run("inspect", study, "-o", draft, status=1)
    run("train", study, "--kind", "enose", "-o", draft, status=1)
    assert draft.read_text(encoding="utf-8") == text


def test_the_papers_table_and_plot(tmp_path, monkeypatch):
    monkeypatch.setattr("sensing.fusion.experiment.reducers", lambda: {"raw": None})
    study = simulate.enose_study(tmp_path / "study", ["a", "b"])
    result = run("geelm", study, "--kind", "enose", "--runs", 2, "--plot", tmp_path / "runs.svg")
    assert result.stdout.count("100.0 ± 0.0") == 4
    assert "geelm" in (tmp_path / "runs.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--kind", "tongue"], "no kind of instrument"),
        (["--kind", "enose+spectra"], "manifest with the columns enose and spectra"),
        (["--kind", "enose", "--label", "price"], "has no column 'price'"),
        (["--kind", "enose", "--method", "magic"], "choose from auto, lda"),
        (["--kind", "enose", "--sensors", "W9"], "no sensor is called 'W9'"),
    ],
)
def test_a_wrong_option_gets_one_line(lab, options, cause):
    (line,) = run("evaluate", lab / "study", *options, status=1).stderr.splitlines()
    assert cause in line


def test_predicting_never_imports_torch(lab):
    code = "import sys; from smellkg.cli import main; main(standalone_mode=False); "
    arguments = ["sense", "predict", lab / "foods.model", lab / "new"]
    subprocess.run(
        [sys.executable, "-c", code + "assert 'torch' not in sys.modules", *arguments], check=True
    )
