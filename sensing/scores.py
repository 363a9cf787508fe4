"""Scores with their intervals, and tests of whether methods differ."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.metrics import f1_score

from sensing.learning.base import are_amounts, positive
from sensing.recordings import Array

_RESAMPLES = 1000


@dataclass(frozen=True)
class Score:
    metric: str  # "accuracy" or "r2"
    value: float
    interval: tuple[float, float]  # 95%
    others: dict[str, float]  # macro_f1; or rmse and mae


def format_score(metric: str, value: float) -> str:
    return f"{value:.1%}" if metric == "accuracy" else f"{value:.3f}"


def losses(truth: Array, predicted: Array) -> Array:
    """For each row, 1 if it is wrong; or its squared error."""
    return np.asarray((truth - predicted) ** 2 if are_amounts(truth) else truth != predicted, float)


def score(truth: Array, predicted: Array, groups: Array) -> Score:
    """The interval is a bootstrap over whole groups; for accuracy, at least Wilson's as well."""
    loss = losses(truth, predicted)
    least, most = _bootstrap(loss, groups)
    if are_amounts(truth):
        variance = float(positive(truth.var()))
        value, low, high = (float(1 - error / variance) for error in (loss.mean(), most, least))
        errors = {"rmse": float(np.sqrt(loss.mean())), "mae": float(np.sqrt(loss).mean())}
        return Score("r2", value, (low, high), errors)
    # With no mistakes a bootstrap has no width.
    wilson = stats.binomtest(int(np.sum(loss == 0)), len(loss)).proportion_ci(method="wilson")
    interval = float(min(1 - most, wilson.low)), float(max(1 - least, wilson.high))
    macro_f1 = f1_score(truth, predicted, labels=np.unique(truth), average="macro", zero_division=0)
    return Score("accuracy", float(np.mean(loss == 0)), interval, {"macro_f1": float(macro_f1)})


def gain_interval(truth: Array, ours: Array, theirs: Array, groups: Array) -> tuple[float, float]:
    """By how much the first predictions' score exceeds the second's: a 95% interval."""
    gain = losses(truth, theirs) - losses(truth, ours)
    return _bootstrap(gain / positive(truth.var()) if are_amounts(truth) else gain, groups)


def _bootstrap(values: Array, groups: Array) -> tuple[float, float]:
    """The 95% interval of their mean, from resampling whole groups."""
    group_of = np.unique(groups, return_inverse=True)[1]
    sizes, totals = np.bincount(group_of), np.bincount(group_of, values)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    low, high = np.quantile([totals[d].sum() / sizes[d].sum() for d in draws], [0.025, 0.975])
    return float(low), float(high)


def paired_p(truth: Array, first: Array, second: Array) -> float:
    """McNemar's exact test of two methods' mistakes; for amounts, Wilcoxon's of their errors."""
    differences = losses(truth, first) - losses(truth, second)
    differences = differences[np.abs(differences) > 1e-12]
    if not len(differences):
        return 1.0
    if are_amounts(truth):
        return float(stats.wilcoxon(differences).pvalue)
    return float(stats.binomtest(int(np.sum(differences > 0)), len(differences)).pvalue)


def friedman_p(truth: Array, predictions: list[Array], blocks: Array) -> float | None:
    """Friedman's test that all methods rank alike over the blocks. It needs three methods."""
    block_of = np.unique(blocks, return_inverse=True)[1]
    if len(predictions) < 3 or block_of.max() < 1:
        return None
    by_block = np.array([np.bincount(block_of, losses(truth, one)) for one in predictions])
    if not np.ptp(by_block, axis=0).any():
        return 1.0
    return float(stats.friedmanchisquare(*by_block).pvalue)
