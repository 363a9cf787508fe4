from dataclasses import replace

import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from sensing.design import Design, Options
from sensing.eeg import simulate
from sensing.eeg.odours import SVM, densities, paper_channels
from sensing.eeg.trials import Panellist, Trial
from sensing.evaluation import evaluate
from sensing.model import train
from sensing.panel import verdicts
from sensing.study import read_study

POWER = Options(methods=("power",), folds=4)


def panel(folder, kind="enose+eeg", **design):
    return read_study(simulate.preference_study(folder, subjects=12, trials=4, **design), kind)


@pytest.mark.parametrize("kind", ["eeg", "enose+eeg"])
def test_eeg_adds_to_the_stimulus_only_if_there_is_an_effect(tmp_path, kind):
    planted, empty = (
        evaluate(Design.of(panel(tmp_path / str(effect), kind, effect=effect), POWER)).summary()
        for effect in (1, 0)
    )
    assert planted["protocol"] == "4-fold, held out by subject"
    assert planted["with_stimulus"]["adds"] and planted["with_stimulus"]["score"] > 0.8
    assert empty["interval"][0] < max(empty["baselines"].values())
    assert any("EEG adds nothing to knowing the stimulus" in note for note in empty["notes"])


def test_ratings_on_a_scale_are_amounts(tmp_path):
    summary = evaluate(Design.of(panel(tmp_path, ratings=True), POWER)).summary()
    assert summary["r2"] > 0.5 > summary["baselines"]["stimulus"]


def test_alignment_removes_a_subjects_own_gains_and_needs_enough_trials(tmp_path):
    def askew(study):
        rows = []
        for row in study.rows:
            (eeg,), own = row.recordings, np.random.default_rng(int(row.columns["subject"][1:]))
            values = eeg.values * np.exp(own.normal(0, 1, (21, 1)))
            rows.append(replace(row, recordings=(replace(eeg, values=values),)))
        return replace(study, rows=rows)

    model, result = train(askew(panel(tmp_path / "old", "eeg")), POWER)
    assert result.summary()["accuracy"] > 0.68
    new = askew(panel(tmp_path / "new", "eeg", seed=1))
    one_odour = [replace(row, columns=row.columns | {"stimulus": "fish"}) for row in new.rows[:16]]
    for rows, unaligned in ((new.rows[:16], False), (new.rows[:3], True), (one_odour, True)):
        assert {p.unaligned for p in model.predict(replace(new, rows=rows))[0]} == {unaligned}


def test_a_dead_electrode_is_left_out_of_the_study(tmp_path):
    study = panel(tmp_path, "eeg")
    for row in study.rows[:48]:
        row.recordings[0].values[0] = np.nan
    rows = [
        replace(r, recordings=(replace(r.recordings[0], faults=("Fz: ",)),)) for r in study.rows
    ]
    design = Design.of(replace(study, rows=rows), POWER)
    assert (len(design.y), list(design.layouts["eeg"].left_out)) == (192, ["Fz"])


def test_sensors_choose_among_both_instruments(tmp_path):
    layouts = Design.of(panel(tmp_path), Options(sensors=("W1C", "t3", "F4"))).layouts
    assert (layouts["enose"].sensors, layouts["eeg"].electrodes) == (("W1C",), ("T7", "F4"))


def test_a_trial_of_a_training_recording_gets_an_out_of_fold_prediction(tmp_path):
    trials = read_study(simulate.concentration_study(tmp_path, ["a", "b"], 3, trials=3), "eeg")
    listed = dict.fromkeys(
        f"{row.recordings[0].path},{row.columns['subject']},{row.columns['label']}"
        for row in trials.rows
    )
    (manifest := tmp_path / "whole.csv").write_text("\n".join(["file,subject,label", *listed]))
    whole = read_study(manifest, "eeg")
    model, _ = train(whole, POWER)
    part, all_of_it = (model.predict(study)[0][0] for study in (trials, whole))
    assert part.held_out and part.probabilities == all_of_it.probabilities

    model, _ = train(replace(trials, rows=[r for r in trials.rows if r.span[0] < 4]), POWER)
    first = whole.rows[0]
    cuts = [replace(first, recordings=(first.recordings[0].trial(t, 2),)) for t in (1, 4)]
    assert [p.held_out for p in model.predict(replace(whole, rows=cuts))[0]] == [True, False]


def test_the_odour_papers_electrodes_and_band():
    assert (
        len(paper_channels([{"T3": "T7", "T4": "T8"}.get(e, e) for e in simulate.ELECTRODES])) == 11
    )
    waves = np.sin(2 * np.pi * np.array([[10], [25]]) * np.arange(256) / 128)
    (found,) = densities([Trial(waves[None], np.eye(2))], [0, 1])
    assert found.shape == (2, 257) and found[0].argmax() == 40
    assert found[1].max() < 1e-3 * found[0].max()


def test_the_svm_is_scikit_learns():
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = np.array(list("abc"))[X.argmax(axis=1)]
    ours = SVM().fit(X, y)
    theirs = OneVsRestClassifier(SVC(gamma=1 / X.var(axis=0).sum())).fit(X, y)
    np.testing.assert_allclose(ours.scores(X), ours.normalise(theirs.decision_function(X)), 1e-6)


@pytest.mark.parametrize(
    ("column", "classes", "expected"),
    [
        ("label", ["Liked", "DISLIKE "], ["like", "dislike"]),
        ("label", ["pleasant", "un-pleasant", "neutral"], ["like", "dislike", "neutral"]),
        ("liked", ["1.0", "-1"], ["like", "dislike"]),
        ("odour_preference", ["yes", "No"], ["like", "dislike"]),
        ("spoiled", ["yes", "no"], None),
        ("likelihood", ["1", "0"], None),
    ],
)
def test_the_usual_spellings_of_liking(column, classes, expected):
    assert verdicts(column, classes) == (expected and dict(zip(classes, expected, strict=True)))


@pytest.mark.parametrize(
    "groups",
    [
        "Recording,Timing,,Panel,Answer",
        "EEG,,,Panel,",
        "Data,Data,Data,About,About",
        "File,Time,,Who,",
    ],
)
def test_a_row_of_group_names_above_the_header_is_passed_over(tmp_path, groups):
    manifest = simulate.concentration_study(tmp_path, ["a", "b"], 2, trials=1)
    clean = [row.columns for row in read_study(manifest, "eeg").rows]
    manifest.write_text(f"{groups},Strength\n{manifest.read_text()}")
    assert [row.columns for row in read_study(manifest, "eeg").rows] == clean


def test_tangent_features_agree_with_pyriemann():
    from pyriemann.tangentspace import TangentSpace
    from pyriemann.utils.tangentspace import tangent_space

    random = np.random.default_rng(0)
    trial = Trial(random.normal(size=(9, 9)) @ random.normal(size=(6, 9, 256)), np.eye(9))
    trial.panellist, covariances = Panellist([trial]), trial.covariances[:, 0]
    np.testing.assert_allclose(trial.tangent, tangent_space(covariances, np.eye(9)))
    aligned = TangentSpace({"mean": "logeuclid", "map": "riemann"}).fit_transform(covariances)
    np.testing.assert_allclose(trial.aligned_tangent, aligned, atol=1e-8)
