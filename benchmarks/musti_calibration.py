"""Fits the default matcher's constants, on the pairs whose picture is set aside for tuning.

Run it whenever a model changes, and copy its last line into smellkg/matching.py.
"""

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from benchmarks.musti_data import Data
from smellkg.matching import THRESHOLD, Calibration, match
from smellkg.musti.examples import Example
from smellkg.musti.scoring import macro_f1

SIMILARITY_UNIT = 30  # cosines differ by hundredths, so their weight is searched in larger steps
# Slope, intercept, similarity weight, mere mention. A mention must still be able to match.
NEUTRAL = np.array([1.0, 0.0, 0.0, 1.0])
BOUNDS = [(0.5, 3), (-3, 3), (0, 3), (0.8, 1)]
PENALTY = 0.1  # on the distance from neutral, against the summed squared error


def scores(examples: list[Example], calibration: Calibration) -> np.ndarray:
    matches = (
        match(each.passages, each.sightings, each.vocabulary, each.similarity, calibration)
        for each in examples
    )
    return np.array([each.score for each in matches])


def usual_similarity(examples: list[Example]) -> float:
    """Among the pairs that share a smell, so that a pair with no similarity counts as usual."""
    cosines = [
        each.similarity(passage)
        for each in tqdm(examples, unit="pair", delay=2, leave=False, disable=None)
        if match(
            each.passages, each.sightings, each.vocabulary, None, Calibration(1, 0, 0, 0, 1)
        ).shared
        and each.similarity
        for passage in each.passages
    ]
    return round(float(np.mean(cosines)), 3)


def main() -> None:
    data = Data.from_arguments(__doc__)
    tuning = data.tuning_pictures
    labels = {pair.id: pair.answer.match for pair in data.pairs if pair.answer}
    examples = [each for each in data.examples() if each.image in tuning]
    truth = np.array([labels[each.id] for each in examples])
    usual = usual_similarity(examples)

    def calibration(values: np.ndarray) -> Calibration:
        slope, intercept, weight, mere = values.tolist()
        return Calibration(slope, intercept, weight * SIMILARITY_UNIT, usual, mere)

    def loss(values: np.ndarray) -> float:
        errors = scores(examples, calibration(values)) - truth
        return float(errors @ errors + PENALTY * ((values - NEUTRAL) ** 2).sum())

    # Scores are rounded, so differences need a wide step.
    fitted = minimize(loss, NEUTRAL, bounds=BOUNDS, options={"eps": 0.02, "maxiter": 25}).x
    print(f"On the {len(examples)} pairs that it is fitted to:")
    for name, values in [
        ("neutral", NEUTRAL),
        ("fitted, less the similarity", fitted * [1, 1, 0, 1]),
        ("fitted", fitted),
    ]:
        found = scores(examples, calibration(values))
        brier, f1 = np.mean((found - truth) ** 2), macro_f1(truth, found >= THRESHOLD)
        print(f"  {name}: Brier score {brier:.4f}, macro-F1 {f1:.3f}")
    print(f"CALIBRATION = Calibration{tuple(round(value, 3) for value in calibration(fitted))}")


if __name__ == "__main__":
    main()
