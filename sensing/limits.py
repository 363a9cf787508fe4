"""How much a file or a study may hold. Each limit is above what instruments and labs produce."""

from pathlib import Path

from sensing.errors import SensingError

MEGABYTES = 500  # of a text or a table, and of a spreadsheet once it is unpacked
HEADER_MEGABYTES = 20  # of a cube's header or a PEN3 file
EEGLAB_MEGABYTES = 2000  # a .set file is loaded whole
MODEL_MEGABYTES = 2000

LINES = 5_000_000  # five hours from a headset
COLUMNS = 100_000  # and so the bands of a spectrum
CELLS = 50_000_000  # rows times columns

RECORDINGS = 200_000  # in a file or a study, with each trial as one
SENSORS = 10_000  # or ready-made features
CUBE_LINE_VALUES = 20_000_000  # samples times bands; a cube may have any number of lines

EEG_CHANNELS = 1024
EEG_VALUES = 250_000_000  # 64 channels at 1,000 Hz for an hour
EEG_RATE = 100_000


def check(path: Path | str, count: float, limit: int, unit: str) -> None:
    if count > limit:
        raise SensingError(f"{path}: has more than the limit of {limit:,} {unit}")


def check_shape(path: Path, rows: int, columns: int) -> None:
    check(path, columns, COLUMNS, "columns")
    check(path, rows * columns, CELLS, "cells (rows times columns)")
