"""What `sense evaluate --kind enose` does, as a plain pandas and scikit-learn script.

python benchmarks/speed/peers/plain_enose.py STUDY METHOD JOBS

STUDY is the drinks set or SmellNet's training folder. Features are computed once. In each fold,
one grid search chooses among the same learners and settings. It prints the accuracy by recording,
and gives no intervals, baselines, drift correction or check of familiarity.
"""

import sys
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.fft import dct
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, label_binarize

RESPONSE, LEVELS, DYNAMICS = range(3)  # the columns of X; each cell has a row for each window
WINDOW, LAG = 100, 25
SHRINKAGES = [0.9, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-4]


class Kernel(ClassifierMixin, BaseEstimator):
    def __init__(self, sharpness=2, alpha=1):
        self.sharpness, self.alpha = sharpness, alpha

    def fit(self, X, y):
        self.classes_, gamma = np.unique(y), self.sharpness / (2 * X.var(axis=0).sum())
        self.ridge_ = KernelRidge(self.alpha, kernel="rbf", gamma=gamma)
        self.ridge_.fit(X, label_binarize(y, classes=self.classes_))
        return self

    def predict_proba(self, X):
        return np.exp(log_softmax(15 * self.ridge_.predict(X), axis=1))


class ByWindow(ClassifierMixin, BaseEstimator):
    """A recording gets the mean log probability of its windows, from all the learners."""

    def __init__(self, column=RESPONSE, learners=()):
        self.column, self.learners = column, learners

    def fit(self, X, y):
        self.classes_, self.scaler_ = np.unique(y), StandardScaler()
        rows = self.scaler_.fit_transform(np.vstack(X[:, self.column]))
        labels = np.repeat(y, list(map(len, X[:, self.column])))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.learners_ = [clone(one).fit(rows, labels) for one in self.learners]
        return self

    def predict(self, X):
        rows = self.scaler_.transform(np.vstack(X[:, self.column]))
        scores = sum(np.log(one.predict_proba(rows) + 1e-3) for one in self.learners_)
        starts = np.cumsum([0, *map(len, X[:-1, self.column])])
        return self.classes_[np.add.reduceat(scores, starts).argmax(axis=1)]


def read(folder):
    """Signals of shape (sensors, readings), labels, and sessions if there are any."""
    if (folder / "index.csv").exists():
        index = pd.read_csv(folder / "index.csv")
        texts = [(folder / file).read_text(encoding="latin1") for file in index.file]
        signals = [np.loadtxt(text.splitlines(), comments="*") for text in texts]
        return signals, index.label.to_numpy(str), index.session.to_numpy()
    files = sorted(folder.glob("*/*.csv"))
    signals = [pd.read_csv(file, usecols=range(6)).to_numpy(float).T for file in files]
    return signals, np.array([file.parent.name for file in files]), None


def responses(signals):
    length = int(np.quantile([one.shape[1] for one in signals], 0.1))
    held = np.array([one.take(range(length), axis=1, mode="clip") for one in signals])
    curves = np.arcsinh(held / (0.1 * np.median(held, axis=(0, 2))[:, None] + 1e-9))
    start = np.median(curves[..., : length // 40], axis=2, keepdims=True)
    moved = curves - start
    edges = np.ceil(np.linspace(0, 1, 7) ** 1.5 * length).astype(int)
    stages = np.stack([moved[..., a:b].mean(axis=2) for a, b in pairwise(edges)], axis=2)
    mean = moved.mean(axis=2, keepdims=True)
    parts = [
        stages,
        np.moveaxis(np.quantile(moved, [0.02, 0.98], axis=2), 0, 2),
        mean / np.linalg.norm(mean, axis=1, keepdims=True),
        np.log(np.abs(np.diff(curves)).mean(axis=2, keepdims=True) + 1e-4),
    ]
    sets = parts, [*parts, start, start + stages[..., ::-2]]
    return [np.concatenate(one, axis=2).reshape(len(signals), 1, -1) for one in sets]


def dynamics(signals):
    lagged = [one[:, LAG:] - one[:, :-LAG] for one in signals]
    windows = [np.lib.stride_tricks.sliding_window_view(d, WINDOW, 1)[:, ::50] for d in lagged]
    changes = np.hstack(windows).swapaxes(0, 1)
    changes /= np.median(np.abs(np.diff(changes)).mean(axis=2), axis=0)[:, None]
    steps, waves = np.abs(np.diff(changes)), dct(changes, norm="ortho")
    bands = pairwise([1, 3, 6, 12, 24, 48, 72, WINDOW])
    sizes, axes = np.linalg.eigh(changes @ changes.mT / WINDOW)
    logarithms = (axes * np.log(sizes + 0.02)[:, None]) @ axes.mT
    parts = [
        *(np.log((waves[..., a:b] ** 2).mean(axis=2) + 0.01) for a, b in bands),
        *(np.arcsinh(f(changes, axis=2)) for f in (np.mean, np.max, np.min)),
        np.log(changes.std(axis=2) + 0.1),
        np.log(steps.max(axis=2) + 0.1),
        np.log(steps.mean(axis=2) + 0.05),
        np.log((steps**2).mean(axis=2) + 0.0025),
        (steps < 1e-9).mean(axis=2),
        (np.abs(changes) < 1e-9).mean(axis=2),
        logarithms[:, *np.triu_indices(len(signals[0]))],
    ]
    for series in (changes, waves[..., 1:12], waves[..., 12:40]):
        unit = series / (np.linalg.norm(series, axis=2, keepdims=True) + 1e-9)
        parts.append(np.arctanh(0.98 * (unit @ unit.mT)[:, *np.triu_indices(len(signals[0]), 1)]))
    counts = [one.shape[1] for one in windows]
    return np.split(np.hstack(parts).astype(np.float32), np.cumsum(counts)[:-1])


def accuracy(folder, method, jobs):
    signals, y, sessions = read(folder)
    columns = responses(signals)
    linear = [[LinearDiscriminantAnalysis("lsqr", shrinkage)] for shrinkage in SHRINKAGES]
    grid = [{"column": [RESPONSE], "learners": linear}]
    if method == "auto":
        kernels = [[Kernel(s, alpha)] for s in (0.2, 1.5) for alpha in np.geomspace(10, 1e-4, 8)]
        trees = ExtraTreesClassifier(random_state=0)
        grid = [
            {"column": [RESPONSE, LEVELS], "learners": linear + kernels},
            {"column": [RESPONSE], "learners": [[trees]]},
        ]
        if min(one.shape[1] for one in signals) >= 2 * (WINDOW + LAG):
            columns.append(dynamics(signals))
            fisher = make_pipeline(LinearDiscriminantAnalysis("eigen", 0.1, None, 25), Kernel())
            network = MLPClassifier(
                (256,), alpha=0.3, learning_rate_init=0.003, max_iter=40, random_state=0
            )
            grid.insert(0, {"column": [DYNAMICS], "learners": [[fisher, network, trees]]})
    X = pd.DataFrame(dict(enumerate(map(list, columns)))).to_numpy()
    outer, inner = (StratifiedKFold(n) if sessions is None else LeaveOneGroupOut() for n in (5, 4))
    right = 0
    for train, test in outer.split(X, y, sessions):
        search = GridSearchCV(ByWindow(), grid, cv=inner, n_jobs=jobs, error_score="raise")
        search.fit(X[train], y[train], groups=None if sessions is None else sessions[train])
        right += np.sum(search.predict(X[test]) == y[test])
    return float(right / len(y))


if __name__ == "__main__":
    print(accuracy(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])))
