"""Names for the GeoNames IRIs that Odeuropa gives without a label."""

import re
from functools import cache
from pathlib import Path

_GEONAMES = re.compile(r"https?://(?:sws|www)\.geonames\.org/(\d+)")


def place_name(iri: str) -> str | None:
    """Countries, and towns of 15,000 people or more, have one. Others are shown by their id."""
    found = _GEONAMES.match(iri)
    return _names().get(found[1], f"GeoNames {found[1]}") if found else None


@cache
def _names() -> dict[str, str]:
    lines = Path(__file__).with_name("geonames.tsv").read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))
