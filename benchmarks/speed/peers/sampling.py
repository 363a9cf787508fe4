"""Times a peer that would take too long on all of its input."""

import json
import random
import time
from collections.abc import Callable


def work_on(every: list, most: int, work: Callable[[list], object], size=lambda _: 1) -> None:
    """Does a seeded sample, and prints its seconds and what all would take, by their `size`."""
    sample = every if len(every) <= most else random.Random(0).sample(every, most)
    started = time.perf_counter()
    work(sample)
    seconds = time.perf_counter() - started
    print(json.dumps([seconds, seconds * sum(map(size, every)) / sum(map(size, sample))]))
