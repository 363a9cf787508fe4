"""Kills `smellkg add` at random moments, and checks after each that nothing is lost.

python -m benchmarks.crashes [KILLS]
"""

import io
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.serving import SMELLKG
from smellkg import Collection

THINGS = ["coffee", "roses", "smoke", "lemons", "herring", "tar", "bread", "incense"]
RDF = """@prefix crm: <http://erlangen-crm.org/current/> .
@prefix olf: <http://data.odeuropa.eu/vocabulary/olfactory-objects/> .
<urn:x:painting{0}> a crm:E36_Visual_Item ; crm:P138_represents olf:138 .
"""


class Trial:
    """Model-written files, and the collection that an undisturbed `add` makes of them."""

    def __init__(self, folder: Path, texts: int, pictures: Sequence[Path]) -> None:
        self.folder, self.inputs = folder, folder / "inputs"
        self.inputs.mkdir()
        for number in range(texts):
            lines = [f"On day {number} the house smelled strongly of {each}." for each in THINGS]
            (self.inputs / f"{number}.txt").write_text(" ".join(lines[: 2 + number % 6]))
        for number in range(2):
            (self.inputs / f"{number}.ttl").write_text(RDF.format(number))
        for path in pictures:
            shutil.copy(path, self.inputs)
        self.files = texts + 2 + len(pictures)

        Collection.create(folder / "warm").add(self.inputs)  # so that the models are cached
        began = time.monotonic()
        process = self._start(folder / "whole")
        self._await_item(process, folder / "whole")
        self._reading = time.monotonic() - began
        assert process.wait() == 0
        self._writing = time.monotonic() - began - self._reading
        whole = Collection(folder / "whole")
        self._items = {item.id: whole.item(item.id) for item in whole.items()}
        self._quads = _quads(whole)

    def command(self, collection: Path) -> list[str]:
        return [*SMELLKG, "add", str(self.inputs), "-c", str(collection)]

    def kill(self, times: int, seed: int) -> Counter[str]:
        """Most kills wait for the first item, since before it the models only load and read."""
        chance, found = random.Random(seed), Counter[str]()
        folder, held = self.folder / "killed", 0
        while found.total() < times:
            process = self._start(folder)
            if chance.random() < 0.2 or held:
                time.sleep(chance.uniform(0, self._reading + self._writing * bool(held)))
            else:
                self._await_item(process, folder)
                time.sleep(self._writing * chance.random() ** 2)
            was_running = process.poll() is None
            process.kill()
            assert process.wait() == 0 or was_running
            before, held = held, self.verify(folder)
            assert held >= before
            if was_running:
                found["none" if not held else "some" if held < self.files else "all"] += 1
            if not was_running or found.total() == times or (held and chance.random() < 0.8):
                self.finish(folder, held)
                shutil.rmtree(folder)
                held = 0
        return found

    def verify(self, folder: Path) -> int:
        """Checks a copy, so that the next `add` meets the debris. Returns how many files it has."""
        if not (folder / "collection.json").exists():
            return 0
        with TemporaryDirectory() as scratch:
            copy = Collection(shutil.copytree(folder, Path(scratch, "copy")))
            assert copy.check() == []
            items = copy.items()
            assert all(_alike(copy.item(item.id), self._items[item.id]) for item in items)
            imports = len(copy.database.imported_files())
            copy.database.connection.close()
        return imports + sum(not item.imported_from for item in items)

    def finish(self, folder: Path, held: int) -> None:
        report = Collection.create(folder).add(self.inputs)
        assert (report.unchanged, report.added) == (held, self.files - held)
        assert _quads(Collection(folder)) == self._quads
        assert len(Collection(folder).items()) == len(self._items)

    def _start(self, folder: Path) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self.command(folder), stderr=subprocess.DEVNULL)

    def _await_item(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        while process.poll() is None and not (folder / "files").exists():
            time.sleep(0.002)


def _alike(one, other) -> bool:
    """Scores may differ in the last digit when sentences are batched otherwise."""
    return one[0] == other[0] and len(one[1]) == len(other[1])


def _quads(collection: Collection) -> list[bytes]:
    collection.export(output := io.BytesIO(), "nquads")
    return sorted(line for line in output.getvalue().splitlines() if b"#confidence>" not in line)


if __name__ == "__main__":
    photograph = Path(str(files("skimage")), "data", "coffee.png")
    with TemporaryDirectory() as scratch:
        outcomes = Trial(Path(scratch), 60, [photograph]).kill(int([*sys.argv, 200][1]), seed=1)
    print(f"{outcomes.total()} kills lost nothing. Files stored at the kill: {dict(outcomes)}")
