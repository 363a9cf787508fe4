"""Each reader takes a file at its limit and refuses one past it. Most limits are lowered here."""

import zipfile

import numpy as np
import openpyxl
import pytest
from edfio import Edf, EdfSignal

from sensing import limits
from sensing.errors import SensingError
from sensing.model_file import load_model
from sensing.study import read_study
from sensing.tables import read_rows


def save(path, text):
    path.write_text(text)
    return path


def table(folder, rows, columns, header="S{}", separator=","):
    """`rows` is the number below the header."""
    names = separator.join(header.format(400 + n) for n in range(columns))
    values = np.random.default_rng(0).uniform(10, 90, (rows, columns))
    np.savetxt(path := folder / "a.csv", values, "%.2f", separator, header=names, comments="")
    return path


def sheet(folder, rows):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[f"B{rows}"] = "x"
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def manifest(folder, rows):
    return save(folder / "m.csv", "file,label\n" + f"{table(folder, 3, 2).name},a\n" * rows)


def files(folder, count):
    for n in range(count):
        table(folder, 1, 6, "{}").replace(folder / f"{n}.csv")
    return folder


def libsvm(folder, features):
    return save(folder / "a.dat", "".join(f"1 1:5 {n}:7\n" for n in range(2, features + 1)))


def cube(folder, samples, bands):
    (folder / "a.raw").write_bytes(bytes(samples * bands))
    fields = f"lines=1\nsamples={samples}\nbands={bands}\ndata type=1\ninterleave=bil"
    return save(folder / "a.hdr", f"ENVI\n{fields}")


def edf(folder, channels, rate):
    values = np.random.default_rng(0).normal(0, 10, (channels, rate))
    signals = [EdfSignal(row, rate, label=f"ch{n}") for n, row in enumerate(values)]
    Edf(signals).write(folder / "a.edf")
    return folder / "a.edf"


# The limit, the instrument or None for a plain table, and a file with so many of what is counted.
CASES = {
    "lines": ("LINES", None, lambda f, n: table(f, n - 1, 2)),
    "columns": ("COLUMNS", None, lambda f, n: table(f, 2, n)),
    "cells": ("CELLS", None, lambda f, n: table(f, 0, n)),
    "spaced cells": ("CELLS", None, lambda f, n: table(f, 0, n, "{}", " ")),
    "ragged cells": ("CELLS", None, lambda f, n: save(f / "a.csv", "a,b\n" + "c\n" * (n - 7))),
    "a sheet's empty cells": ("CELLS", None, lambda f, n: sheet(f, n - 6)),
    "sensors": ("SENSORS", "enose", lambda f, n: table(f, 3, n)),
    "LIBSVM features": ("SENSORS", "enose", libsvm),
    "rows of features": ("RECORDINGS", "enose", lambda f, n: table(f, n, 3)),
    "spectra": ("RECORDINGS", "spectra", lambda f, n: table(f, n, 6, "{}")),
    "a manifest's rows": ("RECORDINGS", "enose", manifest),
    "a folder's files": ("RECORDINGS", "spectra", files),
    "a cube's bands": ("COLUMNS", "spectra", lambda f, n: cube(f, 1, n)),
    "a cube's line": ("CUBE_LINE_VALUES", "spectra", lambda f, n: cube(f, n, 1)),
    "electrodes": ("EEG_CHANNELS", "eeg", lambda f, n: edf(f, n, 128)),
    "EEG values": ("EEG_VALUES", "eeg", lambda f, n: edf(f, 1, n)),
    "EEG rate": ("EEG_RATE", "eeg", lambda f, n: edf(f, 1, n)),
}


@pytest.mark.parametrize("case", CASES)
def test_a_limit_is_reached_and_not_passed(tmp_path, monkeypatch, case):
    limit, kind, make = CASES[case]
    monkeypatch.setattr(limits, limit, 12)

    def read(path):
        return read_study(path, kind).rows if kind else read_rows(path)

    assert read(make(tmp_path, 12))
    with pytest.raises(SensingError, match=r"limit \w\w 12") as refusal:
        read(make(tmp_path, 13))
    assert str(refusal.value).startswith(str(tmp_path))


@pytest.mark.parametrize(
    ("name", "limit", "read"),
    [
        ("a.csv", "MEGABYTES", read_rows),
        ("a.xlsx", "MEGABYTES", read_rows),
        ("a.nos", "HEADER_MEGABYTES", lambda path: read_study(path, "enose")),
        ("a.hdr", "HEADER_MEGABYTES", lambda path: read_study(path, "spectra")),
        ("a.set", "EEGLAB_MEGABYTES", lambda path: read_study(path, "eeg")),
        ("a.model", "MODEL_MEGABYTES", load_model),
    ],
)
def test_a_large_file_is_refused_by_its_size(tmp_path, monkeypatch, name, limit, read):
    monkeypatch.setattr(limits, limit, 1)
    (tmp_path / name).write_bytes(bytes(1_000_001))
    with pytest.raises(SensingError, match=f"{name}: has more than the limit of 1 MB"):
        read(tmp_path / name)


def test_a_cell_in_a_sheets_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(SensingError, match="limit of 50,000,000 cells"):
        read_rows(tmp_path / "a.xlsx")


def test_a_text_counts_for_every_cell_that_shows_it(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEGABYTES", 1)
    rows = "".join(f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 100))
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 30_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", f"<sheetData>{rows}</sheetData>")
    with pytest.raises(SensingError, match="limit of 1 MB when unpacked"):
        read_rows(path)


def test_a_header_that_claims_more_than_there_is_costs_nothing(tmp_path):
    path = cube(tmp_path, 2, 6)
    save(path, path.read_text().replace("lines=1", f"lines={10**15}"))
    with pytest.raises(SensingError, match=r"a\.raw: is cut off"):
        read_study(path, "spectra")
    content = (path := edf(tmp_path, 2, 128)).read_bytes()
    path.write_bytes(content[:236] + b"99999999" + content[244:])  # the number of records
    (recording,) = read_study(path, "eeg").rows[0].recordings
    assert recording.values.shape == (2, 128) and "header" in recording.faults[0]
