import numpy as np

from sensing import simulate
from sensing.design import Design, Options
from sensing.fusion import experiment
from sensing.fusion.cnn import CNNFeatures, matrix_shape
from sensing.fusion.elm import DELM, ELM, GEELM
from sensing.fusion.features import PCAFeatures
from sensing.fusion.methods import scaled_signals
from sensing.learning.method import Joined
from sensing.study import read_study


def test_the_papers_shapes(tmp_path):
    manifest = simulate.paired_study(tmp_path, ["a", "b"], recordings=3)
    design = Design.of(read_study(manifest, "enose+spectra"), Options())
    scaled = scaled_signals(list(design.layouts.values()))
    joined = Joined(scaled, balanced=False).fit_transform(design.X)
    assert (joined.shape, joined.min(), joined.max()) == ((6, 1140), 0, 1)
    assert matrix_shape(1140) == (30, 38)
    assert CNNFeatures(epochs=1).fit(joined, design.y).transform(joined).shape == (6, 192)


def test_the_cnn_learns_from_a_few_values():
    y = np.array(list("ab" * 20))
    X = np.random.default_rng(0).uniform(0, 0.5, (40, 30)) + 0.5 * (y == "a")[:, None]
    features = CNNFeatures(epochs=30).fit(X[:20], y[:20]).transform(X)
    assert (GEELM(L=(50,)).fit(features[:20], y[:20]).predict(features[20:]) == y[20:]).all()


def test_elm_is_its_closed_form_and_dragging_widens_the_margin():
    y = np.array(list("ab" * 15))
    X = np.random.default_rng(0).normal(size=(30, 4)) + 2 * (y == "a")[:, None]
    signs = np.where(y[:, None] == ["a", "b"], 1.0, -1.0)
    plain, weighted, dragged = (m((2,), (20,)).fit(X, y).readout_ for m in (ELM, GEELM, DELM))
    H = plain.layers[0](X)
    np.testing.assert_allclose(
        plain.weights, np.linalg.solve(H.T @ H + np.eye(20) / 2, H.T @ signs)
    )
    margins = [np.mean(signs * readout(X)) for readout in (plain, weighted, dragged)]
    assert margins[0] < margins[1] < margins[2]


def test_kennard_stone_takes_the_extremes_then_fills_the_gaps():
    assert experiment.kennard_stone(np.array([[0], [1], [5], [8], [10.0]]), 4) == [0, 4, 2, 3]


def test_the_split_takes_two_thirds_of_each_class_in_whole_groups():
    y, groups = np.repeat(["a", "b"], 18), np.arange(36) // 3
    train = experiment.training_rows(np.random.default_rng(0).normal(size=(36, 5)), y, groups)
    assert train[y == "a"].sum() == train[y == "b"].sum() == 12
    assert not set(groups[train]) & set(groups[~train])


def test_the_experiment_scores_instruments_joined_and_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(experiment, "reducers", lambda: {"pca": PCAFeatures()})
    manifest = simulate.paired_study(tmp_path, ["a", "b"], recordings=9)
    design = Design.of(read_study(manifest, "enose+spectra"), Options())
    cells, train = experiment.run_experiment(design, runs=2)
    assert [cell.instruments for cell in cells[::4]] == ["enose+spectra", "enose", "spectra"]
    assert [cell.classifier for cell in cells[:4]] == ["elm", "kelm", "delm", "geelm"]
    assert train.sum() == 12
    assert all(cell.accuracies == [1, 1] for cell in cells[:4])
