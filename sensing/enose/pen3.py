"""The .nos files of Airsense's PEN3."""

import re
from pathlib import Path

from sensing import cells, limits
from sensing.clocks import moment
from sensing.errors import SensingError
from sensing.recordings import Recording
from sensing.tables import read_text

_DEVICE_CHANNELS = {"dilution", "chamberflow", "dilutionflow", "autosampler"}


def read_pen3(path: Path) -> Recording:
    text = "\n".join(map(str.strip, read_text(path, limits.HEADER_MEGABYTES).splitlines()))
    parts = re.split(r"^\[([\w-]+)\]$", text, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    if not {"Channels", "Data"} <= sections.keys():
        raise SensingError(f"{path}: is not a PEN3 file: it lacks [Channels] or [Data]")
    channels = [line.split()[0] for line in sections["Channels"].splitlines() if line.strip()]
    sensors = [n for n, name in enumerate(channels) if name.lower() not in _DEVICE_CHANNELS]
    lines = [line.split() for line in sections["Data"].splitlines() if not line.startswith(";")]
    whole = [line for line in lines if len(line) >= len(channels)]
    if len(whole) < 2 or not sensors:
        raise SensingError(f"{path}: has no readings")
    limits.check(path, len(sensors), limits.SENSORS, "sensors")
    method = sections.get("Measurement-Method", "")
    settings = dict(re.findall(r"\b(\w+)\s*=\s*([\d.,]+)", method))
    interval, planned = cells.to_numbers(
        [[settings.get("SampleInterval", ""), settings.get("MeasurementTime", "")]], path
    )[0]
    stopped = (len(whole) + 1) * interval < planned
    return Recording(
        path,
        cells.to_numbers([[line[n] for n in sensors] for line in whole], path).T,
        tuple(channels[n] for n in sensors),
        interval=float(interval) if interval > 0 else None,
        time=moment(sections["Data"]) or moment(sections.get("FileInfo", "")),
        faults=(f"stops after {len(whole) * interval:g} of {planned:g} s",) if stopped else (),
        simulated=cells.is_simulated(sections.get("Comment", "")),
    )
