"""The path that a CPU without bfloat16 or VNNI takes, with every library held to AVX2."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

from benchmarks.paintings import held_out
from benchmarks.speed.measuring import Bench, Row, call, timed
from benchmarks.speed.peers.in_fp32 import use_torch
from detectors import runtime
from smellkg import Analyst

AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}


def rows(bench: Bench) -> Iterator[Row]:
    books = sorted(bench.data.glob("texts/books/*.txt"))[::70]
    newer = any(map(runtime._cpu_has, ("avx512_f", "avx_vnni")))
    environment = AVX2 | {"SMELLKG_CACHE": mkdtemp(dir=bench.scratch)} if newer else {}
    for work, find, files, unit in (
        ("`read`", _in_book, books, "books"),
        ("`detect`", _in_picture, held_out(bench.data)[:4], "paintings"),
    ):
        with patch.dict(os.environ, environment):
            call(_findings, find, files[:1], False)  # so that no export is measured
            ours, theirs = (call(_findings, find, files, torch) for torch in (False, True))
        same = f"{len(ours.result & theirs.result)} of {len(ours.result | theirs.result)} the same"
        given = f"{len(files)} {unit}"
        yield Row(f"{work}, AVX2 only", "Python", given, ours, "fp32", theirs, same, times=1)


def _findings(find, files: list[Path], in_torch: bool) -> tuple[float, set]:
    has = runtime._cpu_has
    runtime._cpu_has = lambda name: name == "avx2" and has(name)
    if in_torch:
        use_torch()
    analyst = Analyst()

    def every() -> set:
        return {(path, *each) for path in files for each in find(analyst, path)}

    find(analyst, files[0])
    return timed(every)


def _in_book(analyst: Analyst, path: Path) -> list[tuple]:
    passages = analyst.read(path.read_text("utf-8"))
    smells = [(p.start, str(smell.roles)) for p in passages for smell in p.smells]
    return smells + [(p.start, m.start, m.concept) for p in passages for m in p.mentions]


def _in_picture(analyst: Analyst, path: Path) -> list[tuple]:
    return [(each.concept,) for each in analyst.detect(path).sightings]
