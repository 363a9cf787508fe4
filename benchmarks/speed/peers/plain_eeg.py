"""What `sense evaluate --kind eeg` does, as a plain MNE, pyRiemann and scikit-learn script.

python benchmarks/speed/peers/plain_eeg.py STUDY METHOD JOBS

Features are computed once. In each fold, one grid search chooses among the same features,
alignments and shrinkages. It prints the accuracy by trial, and gives no intervals or baselines.
"""

import re
import sys
from itertools import pairwise
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from scipy.signal import detrend
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

RATE, WINDOW = 128, 256
BANDS = list(pairwise([1, 4, 8, 13, 30, 45]))
FINE_BANDS = list(pairwise([1, 2, 4, 6, 8, 9, 10, 11, 12, 14, 17, 20, 24, 28, 33, 39, 45]))
SHRINKAGES = [0.9, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-4]


def read_windows(folder, trials):
    windows, owners = [], []
    for file, own in trials.groupby("file"):
        raw = mne.io.read_raw(folder / file, preload=True).resample(RATE)
        signal = raw.get_data(units="uV")
        for trial in own.itertuples():
            end = (trial.onset_s + trial.duration_s) * RATE
            for start in range(trial.onset_s * RATE, end - WINDOW + 1, WINDOW):
                windows.append(signal[:, start : start + WINDOW])
                owners.append(trial.Index)
    return detrend(np.array(windows)), np.array(owners), raw.ch_names


def band_powers(windows, channels):
    waves = np.fft.rfft(windows * np.hanning(WINDOW))
    density, hertz = np.abs(waves) ** 2, np.fft.rfftfreq(WINDOW, 1 / RATE)

    def log_power(bands):
        means = [density[..., (low <= hertz) & (hertz < high)].mean(axis=2) for low, high in bands]
        return np.log(np.stack(means, axis=1))

    pairs = [re.sub(r"\d+", lambda n: str((int(n[0]) + 1) // 2), name) for name in channels]
    mirror = pd.get_dummies(pairs).to_numpy()
    found = {"power": log_power(BANDS), "bilateral": log_power(FINE_BANDS) @ mirror}
    return {name: one.reshape(len(one), -1) for name, one in found.items()}


def tangents(windows, subjects):
    """At the identity, and at each subject's own mean."""
    from pyriemann.estimation import Covariances, Shrinkage
    from pyriemann.tangentspace import TangentSpace
    from pyriemann.utils.tangentspace import tangent_space

    plain, aligned = [], []
    for low, high in BANDS if windows.shape[1] <= 8 else [(4, 45)]:
        filtered = mne.filter.filter_data(np.hstack(windows), RATE, low, high, method="iir")
        epochs = np.array(np.split(filtered, len(windows), axis=1))
        covariances = make_pipeline(Covariances(), Shrinkage(0.01)).fit_transform(epochs)
        plain.append(tangent_space(covariances, np.eye(windows.shape[1])))
        aligned.append(np.empty_like(plain[-1]))
        for own in (subjects == subject for subject in np.unique(subjects)):
            aligned[-1][own] = TangentSpace({"mean": "logeuclid", "map": "riemann"}).fit_transform(
                covariances[own]
            )
    return [np.hstack(plain), np.hstack(aligned)]


def accuracy(folder, method, jobs):
    mne.set_log_level("error")
    trials = pd.read_csv(folder / "labels.csv")
    windows, owners, channels = read_windows(folder, trials)
    y, subjects = (pd.factorize(trials[column])[0] for column in ("label", "subject"))
    groups, powers = subjects[owners], band_powers(windows, channels)
    names = [method] if method != "auto" else ["bilateral"] + ["power"] * (len(channels) > 8)
    sets = tangents(windows, groups) if method == "auto" else []
    for name in names:
        usual = pd.DataFrame(powers[name]).groupby(groups).transform("mean").to_numpy()
        sets += [powers[name], powers[name] - usual]
    edges = np.cumsum([0] + [one.shape[1] for one in sets])
    pipeline = make_pipeline(
        FunctionTransformer(np.take), StandardScaler(), LinearDiscriminantAnalysis("lsqr")
    )
    grid = {
        "functiontransformer__kw_args": [
            {"indices": np.arange(*ends), "axis": 1} for ends in pairwise(edges)
        ],
        "lineardiscriminantanalysis__shrinkage": SHRINKAGES,
    }
    folds = min(5, subjects.max() + 1)
    scores = cross_val_predict(
        GridSearchCV(pipeline, grid, cv=GroupKFold(folds - 1), n_jobs=jobs),
        np.hstack(sets),
        y[owners],
        groups=groups,
        cv=GroupKFold(folds),
        params={"groups": groups},
        method="predict_log_proba",
    )
    return float(np.mean(pd.DataFrame(scores).groupby(owners).mean().idxmax(axis=1) == y))


if __name__ == "__main__":
    print(accuracy(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])))
