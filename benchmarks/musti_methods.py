"""Prints the tables of docs/matching.md: every method on the development pairs."""

import numpy as np
from tabulate import tabulate
from tqdm import tqdm

from benchmarks.musti_data import Data
from smellkg.musti.evidence import EvidenceMatcher
from smellkg.musti.examples import Example
from smellkg.musti.folds import cross_validate
from smellkg.musti.methods import METHODS
from smellkg.musti.pairs import Answer, Pair
from smellkg.musti.scoring import Answers, compare, score

UNFITTED = "`evidence`, not fitted"
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 1)


def unfitted(examples: list[Example]) -> Answers:
    progress = tqdm(examples, unit="pair", delay=2, leave=False, disable=None)
    return {example.id: EvidenceMatcher().predict(example) for example in progress}


def comparison(pairs: list[Pair], runs: dict[str, Answers]) -> str:
    rows = []
    for name, answers in runs.items():
        scores = score(pairs, answers)
        overall, (low, high) = scores.overall, scores.overall.subtask1.interval
        p = compare(pairs, answers, runs[UNFITTED])["subtask1"].p
        rows.append(
            {"Method": name}
            | {language: f"{each.subtask1.f1:.2f}" for language, each in scores.languages.items()}
            | {
                "All (95% interval)": f"{overall.subtask1.f1:.3f} ({low:.2f}–{high:.2f})",
                "p": "" if name == UNFITTED else "<0.001" if p < 0.001 else f"{p:.3f}",
                "Subtask 2 F1": f"{overall.subtask2.f1:.2f}",
            }
        )
    return tabulate(rows, "keys", "github", disable_numparse=True)


def reliability(pairs: list[Pair], answers: Answers) -> str:
    said = np.array([answers[pair.id].probability for pair in pairs])
    truth = np.array([pair.answer.match for pair in pairs if pair.answer])
    bands = np.digitize(said, BANDS[1:-1])
    rows = [
        [
            f"{BANDS[n]}–{BANDS[n + 1]}",
            sum(bands == n),
            *(v[bands == n].mean() for v in (said, truth)),
        ]
        for n in np.unique(bands)
    ]
    return tabulate(rows, ["Probability", "Pairs", "Mean", "Share of YES"], "github", ".2f")


def main() -> None:
    data = Data.from_arguments(__doc__)
    pairs, examples = data.pairs, data.examples()
    labels = [pair.answer for pair in pairs if pair.answer]
    runs = {UNFITTED: unfitted(examples)}
    for name, method in METHODS.items():
        runs[f"`{name}`, cross-validated"] = cross_validate(method, examples, labels)
    runs["always NO"] = {pair.id: Answer(False) for pair in pairs}
    runs["`evidence`, given the labelled objects"] = unfitted(data.examples(labelled_objects=True))

    pictures, texts = data.tuning_pictures, data.tuning_texts
    new_pictures = [pair for pair in pairs if pair.image not in pictures]
    new_both = [pair for pair in new_pictures if pair.text not in texts]
    for title, subset in [
        ("All pairs", pairs),
        ("Pairs whose picture nothing was fitted to", new_pictures),
        ("Of those, pairs whose sentence the linker was not tuned on", new_both),
    ]:
        print(f"{title} ({len(subset)}):\n\n{comparison(subset, runs)}\n")
    print("The unfitted probabilities, on pictures that nothing was fitted to:\n")
    print(reliability(new_pictures, runs[UNFITTED]))


if __name__ == "__main__":
    main()
