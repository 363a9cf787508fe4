"""Scores with their intervals, and tests of whether methods differ."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sensing.learning.base import are_amounts, positive
from sensing.recordings import Array

_RESAMPLES = 1000
_Z = NormalDist().inv_cdf(0.975)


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
    value = float(np.mean(loss == 0))
    low, high = _wilson(value, len(loss))  # with no mistakes a bootstrap has no width
    interval = min(1 - most, low), max(1 - least, high)
    return Score("accuracy", value, interval, {"macro_f1": _macro_f1(truth, predicted)})


def _wilson(share: float, count: int) -> tuple[float, float]:
    weight = _Z**2 / count
    reach = (weight * share * (1 - share) + weight**2 / 4) ** 0.5
    low, high = ((share + weight / 2 + side) / (1 + weight) for side in (-reach, reach))
    return max(0.0, low), min(1.0, high)


def _macro_f1(truth: Array, predicted: Array) -> float:
    """Over the classes that are among the true ones."""
    are, said = (labels[:, None] == np.unique(truth) for labels in (truth, predicted))
    return float(np.mean(2 * (are & said).sum(axis=0) / (are.sum(axis=0) + said.sum(axis=0))))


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
        from scipy.stats import wilcoxon

        return float(wilcoxon(differences).pvalue)
    from scipy.special import bdtr

    fewer = min(np.sum(differences > 0), np.sum(differences < 0))
    return min(1.0, 2 * float(bdtr(fewer, len(differences), 0.5)))


def friedman_p(truth: Array, predictions: list[Array], blocks: Array) -> float | None:
    """Friedman's test that all methods rank alike over the blocks. It needs three methods."""
    block_of = np.unique(blocks, return_inverse=True)[1]
    if len(predictions) < 3 or block_of.max() < 1:
        return None
    by_block = np.array([np.bincount(block_of, losses(truth, one)) for one in predictions])
    if not np.ptp(by_block, axis=0).any():
        return 1.0
    from scipy.special import chdtrc

    ranks = np.sign(by_block[:, None] - by_block).sum(axis=1)  # centred and doubled; ties share
    freedom = len(predictions) - 1
    return float(chdtrc(freedom, freedom * np.sum(ranks.sum(axis=1) ** 2) / np.sum(ranks**2)))
