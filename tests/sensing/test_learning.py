import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sensing.enose.features import Dynamics, ReadyMade, Response
from sensing.fusion.elm import DELM, ELM, GEELM, KELM
from sensing.fusion.features import LDAFeatures, PCAFeatures, Reduced
from sensing.learning.drift import SelfTraining
from sensing.learning.folds import assign_folds, inner_splits
from sensing.learning.linear import LDA, PLS, Ridge, Scatter
from sensing.learning.method import Choice, Joined, Method, signal_table
from sensing.learning.nonlinear import Committee, DiscriminantKernel, Kernel, Perceptron, Trees
from sensing.learning.sharing import shared_features
from sensing.scores import friedman_p, paired_p, score

REGRESSORS = [Ridge(), PLS(), Kernel(), Trees(), Committee([Ridge(), Trees()])]
CLASSIFIERS = [
    *REGRESSORS,
    *(LDA(), DiscriminantKernel(), Perceptron(), SelfTraining()),
    *(machine(L=(20, 100)) for machine in (ELM, KELM, DELM, GEELM)),
    *(Reduced(reducer, GEELM(L=(50,))) for reducer in (PCAFeatures(), LDAFeatures())),
]


def blobs(classes, each=20, seed=0):
    centres = 1.5 * np.random.default_rng(9).normal(size=(classes, 12))
    y = np.repeat(np.arange(classes), each)
    noise = np.random.default_rng(seed).normal(size=(len(y), 12))
    return centres[y] + noise, np.array(list("abcd"))[y]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("learner", CLASSIFIERS, ids=lambda one: type(one).__name__)
def test_every_classifier_learns_repeats_itself_and_gives_probabilities(learner, classes):
    (X, y), (new, truth) = blobs(classes), blobs(classes, seed=1)
    fitted = clone(learner).fit(X, y)
    probabilities = fitted.predict_proba(new)
    assert np.mean(fitted.predict(new) == truth) >= 0.9
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(fitted.classes_[probabilities.argmax(1)], fitted.predict(new))
    np.testing.assert_array_equal(clone(learner).fit(X, y).predict_proba(new), probabilities)


@pytest.mark.parametrize("learner", REGRESSORS, ids=lambda one: type(one).__name__)
def test_every_regressor_learns(learner):
    X = np.random.default_rng(0).normal(size=(200, 4))
    y = 50 + 3 * X[:, 0] - X[:, 1]
    predicted = clone(learner).fit(X[:150], y[:150]).predict(X[150:])
    assert score(y[150:], predicted, np.arange(50)).value > 0.85


def test_flat_trees_and_the_discriminant_agree_with_scikit_learn():
    (X, y), (new, _) = blobs(3), blobs(3, seed=1)
    forest = ExtraTreesRegressor(100, max_features=0.3, random_state=0).fit(X, X[:, 0] ** 2)
    np.testing.assert_allclose(Trees().fit(X, X[:, 0] ** 2).predict(new), forest.predict(new))
    forest = ExtraTreesClassifier(100, random_state=0).fit(X, y)
    np.testing.assert_allclose(
        Trees().fit(X, y).predict_proba(new), (forest.predict_proba(new) + 0.01) / 1.03
    )
    theirs = LinearDiscriminantAnalysis("lsqr", shrinkage=0.2).fit(X, y).decision_function(new)
    np.testing.assert_allclose(Scatter.of(X, y).discriminant(0.2, 1 / 3)(new), theirs)


def test_the_discriminant_agrees_with_scikit_learn_on_more_features_than_rows():
    (X, y), (new, _) = blobs(3, each=3), blobs(3, seed=1)
    theirs = LinearDiscriminantAnalysis("lsqr", shrinkage=0.01).fit(X, y).decision_function(new)
    np.testing.assert_allclose(Scatter.of(X, y).discriminant(0.01, 1 / 3)(new), theirs)


def test_scikit_learn_can_search_over_a_learner():
    pipeline = make_pipeline(StandardScaler(), Trees())
    search = GridSearchCV(
        pipeline, {"trees__count": [1, 30]}, scoring="accuracy", cv=StratifiedKFold(2)
    )
    X, y = blobs(4)
    assert search.fit(X, y).best_estimator_[-1].count == 30


def test_opening_a_model_imports_no_slow_library():
    code = "import sys, sensing.model_file, sensing.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "scipy.stats", "torch", "mne", "matplotlib"} & set(loaded)


def test_features_are_shared_only_for_the_same_rows_and_settings():
    signals = 9 + np.random.default_rng(0).normal(size=(12, 1, 3, 50))
    first, second = signal_table(list(signals[:6])), signal_table(list(signals[6:]))
    cases = [(Response(50, levels), X) for levels in (False, True) for X in (first, second)]

    def features():
        fitted = [Joined({0: step}).fit(X) for step, X in cases]
        return [one.transform(X) for one in fitted for X in (first, second)]

    with shared_features():
        shared = features()
    for found, expected in zip(shared, features(), strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("rival", "each", "splits"), [(1, 100, 1), (1, 20, 4), (0, 100, 4)])
def test_a_comparison_ends_early_only_with_many_rows_and_a_clear_winner(rival, each, splits):
    fits = []

    class Counted(LDA):
        def fit(self, *arguments):
            fits.append(None)
            return super().fit(*arguments)

    signal, y = blobs(4, each)
    noise = np.random.default_rng(1).normal(size=signal.shape)
    X = signal_table(list(np.stack([signal, noise], axis=1)[..., None]))
    methods = {
        "rival": Method({rival: ReadyMade()}, LDA()),
        "best": Method({0: ReadyMade()}, Counted()),
    }
    assert Choice(methods).fit(X, y).chosen_ == (["best"] if rival else ["rival", "best"])
    assert len(fits) == splits + 1


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 12)), min_size=2, max_size=60))
def test_folds_keep_groups_whole_and_inner_ones_keep_every_class(rows):
    y, groups = map(np.array, zip(*rows, strict=True))
    folds = assign_folds(y, groups, 5)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert len(set(folds)) == min(5, len(set(groups)))
    assert all(set(y[train]) == set(y) for train, _ in inner_splits(y, groups))


def test_neighbours_stay_together_unless_the_table_is_sorted_by_amount():
    rows = np.arange(10)
    assert assign_folds(np.sin(rows), rows, 5).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    with_a_copy = rows.clip(1)
    assert (np.diff(assign_folds(np.sin(rows), with_a_copy, 5)) >= 0).all()
    assert assign_folds(rows / 2, rows, 5).tolist() == [0, 1, 2, 3, 4] * 2


def test_baseline_free_features_ignore_the_baseline():
    windows = list(100 + np.random.default_rng(0).normal(size=(8, 3, 125)).cumsum(axis=2))
    dynamics, response = Dynamics().fit(windows), Response(125).fit(windows)
    shifted, amplified = [one + 40 for one in windows], [one * 1.5 for one in windows]
    np.testing.assert_allclose(dynamics.transform(shifted), dynamics.transform(windows), atol=1e-6)
    np.testing.assert_allclose(response.transform(amplified), response.transform(windows), atol=0.1)


def test_self_training_follows_a_drifted_batch_of_any_mix():
    (X, y), (new, truth) = blobs(4, each=40), blobs(4, each=40, seed=1)
    follower, plain = SelfTraining().fit(X, y), LDA().fit(X, y)
    means = Scatter.of(X, y).means
    drifted = new + 0.6 * (means[0] - means[1])
    assert follower.has_drifted(drifted) and not follower.has_drifted(new)
    assert np.mean(plain.predict(drifted) == truth) < 0.85
    assert np.mean(follower.predict(drifted) == truth) > 0.9
    assert np.mean(follower.predict(drifted[truth == "c"]) == "c") > 0.95


def test_self_training_survives_a_failed_sensor():
    (X, y), (new, truth) = blobs(4, each=40), blobs(4, each=40, seed=1)
    new[:, :2] = -40
    assert np.mean(SelfTraining().fit(X, y).predict(new[truth > "a"]) == truth[truth > "a"]) > 0.9


def test_intervals_widen_with_groups_and_never_vanish():
    truth = np.array(list("ab" * 50))
    predicted = np.r_[truth[:80], truth[80:][::-1]]
    by_row, by_day = (score(truth, predicted, np.arange(100) // n).interval for n in (1, 20))
    assert by_day[0] < by_row[0] < 0.8 < by_row[1] < by_day[1]
    assert score(truth, truth, np.arange(100)).interval[0] == pytest.approx(0.963, abs=0.001)


def test_mcnemar_and_friedman_match_their_formulas():
    truth = np.array(list("a" * 12))
    some, more = np.array(list("ab" * 6)), np.array(list("b" * 12))
    assert paired_p(truth, truth, some) == pytest.approx(2 * 0.5**6)
    assert friedman_p(truth, [truth, some, more], np.arange(12) // 2) == pytest.approx(np.exp(-6))


@pytest.mark.parametrize("seed", range(5))
def test_the_statistics_agree_with_scipy_and_scikit_learn(seed):
    truth, *guesses = np.random.default_rng(seed).choice(list("abc"), (5, 40))
    guesses[0][:2] = "d"
    right, blocks = np.array(guesses) == truth, np.arange(40) // 5
    found = score(truth, guesses[0], np.zeros(40))  # one group, so the interval is Wilson's alone
    wilson = stats.binomtest(right[0].sum(), 40).proportion_ci(method="wilson")
    assert found.interval == pytest.approx(tuple(wilson))
    f1 = f1_score(truth, guesses[0], labels=list("abc"), average="macro")
    assert found.others["macro_f1"] == pytest.approx(f1)
    mcnemar = stats.binomtest((right[0] > right[1]).sum(), (right[0] != right[1]).sum())
    assert paired_p(truth, *guesses[:2]) == pytest.approx(mcnemar.pvalue)
    friedman = stats.friedmanchisquare(*right.reshape(4, -1, 5).sum(axis=2))
    assert friedman_p(truth, guesses, blocks) == pytest.approx(friedman.pvalue)
