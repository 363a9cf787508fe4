"""The rows as a Markdown table, and its place in the manual."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from benchmarks.speed.measuring import Row, Run

PAGE = Path(__file__).parents[2] / "docs/benchmarks.md"
START, END = "<!-- measured -->", "<!-- end -->"
HEADERS = ("Work", "Through", "Input", "SmellKG", "Peer", "Its time", "Ratio", "Target", "Accuracy")


def markdown(rows: Sequence[Row]) -> str:
    return tabulate(map(_cells, rows), HEADERS, "github", disable_numparse=True)


def publish(rows: Sequence[Row], afresh: bool) -> None:
    """The rows replace their namesakes. Those from another kind of machine all go."""
    before, rest = PAGE.read_text("utf-8").split(START)
    measured, after = rest.split(END)
    kept = [] if afresh or _machine() not in measured else re.findall(r"(?m)^\|.*", measured)
    new = re.sub(" +", " ", re.sub("-{4,}", "---", markdown(rows))).splitlines()
    lines = {_name(line): line for line in kept + new}.values()
    PAGE.write_text("\n".join([before + START, _machine(), "", *lines, END + after]), "utf-8")


def _name(line: str) -> tuple[str, ...]:
    _, work, interface, given, _, peer, *_ = line.split("|")
    return work, interface, given, peer


def _cells(row: Row) -> list[str]:
    ratio = row.theirs.seconds / row.ours.seconds if row.theirs else 0
    target = ""
    if row.times:
        target = _verdict(f"{row.times:g}×", ratio >= row.times)
    elif row.within:
        target = _verdict(f"{row.within:g} s", row.ours.seconds < row.within)
    return [
        *(row.work, row.interface, row.input, _cost(row.ours), row.peer),
        *((_cost(row.theirs), f"{ratio:.1f}×") if row.theirs else ("", "")),
        *(target, row.accuracy),
    ]


def _verdict(target: str, met: bool) -> str:
    return target if met else f"**{target}, missed**"


def _cost(run: Run) -> str:
    amount, unit = (run.seconds, "s") if run.seconds >= 0.1 else (1000 * run.seconds, "ms")
    cost = f"{amount:,.{(amount < 10) + (amount < 1)}f} {unit}, {run.megabytes / 1000:.1f} GB"
    return f"{cost}, {run.cores:.1f} cores" if run.cores and run.seconds > 20 else cost


def _machine() -> str:
    import torch

    cpu = torch.cpu.get_capabilities()
    extras = [name for name in ("avx512_bf16", "avx512_vnni", "amx_bf16") if cpu.get(name)]
    return (
        f"Measured on {os.cpu_count()} cores of an {cpu['cpu_name']} "
        f"({', '.join(extras) or 'no bfloat16 or VNNI'}), "
        f"{platform.system()}, Python {platform.python_version()}."
    )
