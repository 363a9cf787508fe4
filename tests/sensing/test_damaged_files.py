"""Sound files, damaged at random: each is read, or is refused in one line that names it."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from edfio import Edf, EdfAnnotation, EdfSignal
from hypothesis import given
from hypothesis import strategies as st

from sensing.errors import SensingError
from sensing.inspection import guess_instrument, summarise
from sensing.instruments import INSTRUMENTS
from sensing.study import read_study
from sensing.tables import read_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NOISE = np.round(np.random.default_rng(0).uniform(10, 90, (140, 6)), 1)
BANDS = range(400, 460, 10)
PIECES = [
    *(b"", b"\n", b"\r", b",", b";", b"\t", b" ", b'"', b":", b"=", b"{", b"}", b"[", b"\0"),
    *(b"0", b"1", b"-1", b"0,5", b"1e308", b"1e-320", b"1e999", b"nan", b"inf", b"9" * 5000),
    *(b"99999999", b"time", b"Total", b"Cz", b"..", b"/", b"\xff", "²".encode(), b"sep=\n"),
]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode()


def timed(header, clock, count):
    return lines([header, *([clock(n), *NOISE[n, :2], n // 9] for n in range(count))])


def spreadsheet():
    book = openpyxl.Workbook()
    for row in [["label", *BANDS], ["a", *NOISE[0]], ["b", *NOISE[1]]]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def edf():
    signals = [EdfSignal(NOISE[:128, n], 128, label=name) for n, name in enumerate(["Fz", "Cz"])]
    return Edf(signals, annotations=[EdfAnnotation(0, 1, "rose")]).to_bytes()


CURVES = timed(["time", "A", "B", "C"], float, 6)
SOUND = {
    "curves.csv": ("enose", CURVES),
    "stamped.csv": ("enose", timed(["time", "A", "B", "C"], "14.03.2024 10:00:0{}".format, 4)),
    "rows.txt": ("enose", lines(NOISE[:2], " ")),
    "features.csv": ("enose", b"label;A;B\ntea;1,5;2\nale;3;4,5\n"),
    "sparse.dat": ("enose", b"1;10 1:0.5 3:2.5\n2;20 1:1.5 2:4\n"),
    "pen.nos": (
        "enose",
        b"[Channels]\nW1C\nW5S\n[Measurement-Method]\nSampleInterval = 1\nMeasurementTime = 3\n"
        b"[Data]\n; 2021/3/4 9:59:30\n1 2\n3 4\n5 6\n",
    ),
    "study.csv": ("enose", b"file,label,onset_s,duration_s\nsound.csv,a,1,3\nsound.csv,b,0,2\n"),
    "cubes.csv": ("spectra", b"file,white,dark,region\nsound.hdr,white.hdr,,0 0 1 2\n"),
    "across.csv": ("spectra", lines([["label", *BANDS], ["a", *NOISE[0]], ["b", *NOISE[1]]])),
    "down.csv": ("spectra", lines([["nm", "a"], *zip(BANDS, NOISE[0], strict=True)])),
    "book.xlsx": ("spectra", spreadsheet()),
    "cube.hdr": (
        "spectra",
        b"ENVI\nsamples = 2\nlines = 2\nbands = 6\ndata type = 1\ninterleave = bsq\n"
        b"header offset = 0\nreflectance scale factor = 2\ndata ignore value = 3\n"
        b"wavelength = {1, 2, 3, 4, 5, 6}\n",
    ),
    "muse.csv": ("eeg", timed(["timestamps", "AF7", "AF8", "Marker"], lambda n: n / 128, 70)),
    "short.csv": ("eeg", b"%Sample Rate = 250 Hz\ntime,AF7,AF8\n0,5,6\n0.004,7,3\n0.008,2,9\n"),
    "emotiv.csv": ("eeg", b"COUNTER,AF3,AF4\n126,5,6\n127,7,3\n0,2,9\n"),
    "eeg.edf": ("eeg", edf()),
}


def damaged(content, edits):
    """Each edit puts a piece in place of some words and marks, at a share of the way through."""
    tokens = re.findall(rb"[\w.]+|[^\w.]", content)
    for place, length, piece in edits:
        start = int(place * len(tokens))
        tokens[start : start + length] = [piece]
    return b"".join(tokens)


def damaged_inside(content, edits):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), edits if "sheet1" in name else []))
    return file.getvalue()


def furnish(folder):
    """The files that the damaged ones refer to."""
    (folder / "sound.csv").write_bytes(CURVES)
    (folder / "cube.raw").write_bytes(bytes(range(24)))
    (folder / "other").mkdir()
    for name, first in (("sound", 0), ("white", 50)):
        (folder / "other" / f"{name}.hdr").write_bytes(SOUND["cube.hdr"][1])
        (folder / "other" / f"{name}.raw").write_bytes(bytes(range(first, first + 24)))
    return folder


def use(folder, name, content):
    """Reads the file as each command would. Returns the refusals, and whether it can be used."""
    path, kind = folder / ("other" if name == "cubes.csv" else "") / name, SOUND[name][0]
    path.write_bytes(content)
    refusals = []
    for attempt in (read_table, guess_instrument):
        try:
            attempt(path)
        except SensingError as error:
            refusals.append(str(error))
    try:
        study = read_study(path, kind, tables=[name == "features.csv"])
    except SensingError as error:
        return [*refusals, str(error)], False
    recordings = [row.recordings[0] for row in study.rows]
    assert not any(np.isinf(recording.values).any() for recording in recordings)
    summarise(recordings, kind)
    try:
        INSTRUMENTS[kind].layout(recordings, (), ()).conform(recordings[0])
    except SensingError:
        return refusals + study.problems, False
    return refusals + study.problems, True


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return furnish(tmp_path_factory.mktemp("damaged"))


@pytest.mark.parametrize("name", SOUND)
def test_the_files_are_sound_to_begin_with(folder, name):
    assert use(folder, name, SOUND[name][1])[1] == (name not in ("short.csv", "emotiv.csv"))


@pytest.mark.parametrize("name", SOUND)
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 2, 5, 999]), st.sampled_from(PIECES)),
        min_size=1,
        max_size=4,
    ),
    inside=st.booleans(),
)
def test_a_damaged_file_is_read_or_refused_by_name(folder, name, edits, inside):
    damage = damaged_inside if inside and name.endswith("xlsx") else damaged
    refusals, _ = use(folder, name, damage(SOUND[name][1], edits))
    # A manifest's refusals name the files that it points to, wherever those are.
    assert name in ("study.csv", "cubes.csv") or all(r.startswith(str(folder)) for r in refusals)
