import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sensing.enose.layout import SensorLayout
from sensing.enose.read import read_enose
from sensing.errors import SensingError

NAMES = ["MQ2", "MQ3", "MQ5"]
CURVES = np.round(np.random.default_rng(0).uniform(100, 900, (3, 12)), 2)
PEN3 = """[FileInfo]
Version = 2.1
Created = 2021/3/4 10:02:00

[Channels]
W1C\taromatic\t1.0
W5S\tbroadrange\t1.0
Dilution\t(Factor)\t0.0

[Measurement-Method]
SampleInterval = 2
MeasurementTime = {seconds}

[Data]
; 2021/3/4 9:59:30
1.0\t1.0\t7.0\t1\t0
0.9\t2.5\t7.0\t0\t1
0.8\t3.5\t7.0\t0\t2
"""


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def enumerate_rows(rows):
    return ([n, *row] for n, row in enumerate(rows))


def read(tmp_path, text, name="recording.csv", **options):
    (path := tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return read_enose(path, **options)


CLEAN = lines([NAMES, *CURVES.T])
SAME_CURVES = {
    "clean": CLEAN,
    "semicolons and decimal commas": lines([NAMES, *CURVES.T], ";").replace(".", ","),
    "mark, title and empty rows": "\ufeffRun 7\n\n" + CLEAN.replace("\n", "\r\n\r\n"),
    "no header": lines(CURVES.T),
    "spaces": lines([NAMES, *CURVES.T], " "),
    "sensors in rows": lines(CURVES, " "),
    "named sensors in rows": lines([name, *row] for name, row in zip(NAMES, CURVES, strict=True)),
    "a clock": lines([["Time (s)", *NAMES], *([n / 2, *row] for n, row in enumerate(CURVES.T))]),
    "an unnamed clock": lines([n / 2, *row] for n, row in enumerate(CURVES.T)),
    "an index": lines([["", *NAMES], *enumerate_rows(CURVES.T)]),
    "timestamps": lines(
        [["timestamp", *NAMES], *([f"10:00:{n:02}", *row] for n, row in enumerate(CURVES.T))]
    ),
    "units": lines([NAMES, ["mV"] * 3, *CURVES.T]),
    "names of groups": lines([["Gas", "Gas", "Air"], NAMES, *CURVES.T]),
    "totals": lines([["time", *NAMES], *enumerate_rows(CURVES.T), ["Total", *CURVES.sum(axis=1)]]),
    "a cut-off first row": lines([NAMES, [7.5, "", ""], *CURVES.T]),
    "a cut-off last row": CLEAN + "12.5",
}


@pytest.mark.parametrize("style", SAME_CURVES)
def test_a_table_gives_the_same_curves_however_it_is_saved(tmp_path, style):
    (recording,) = read(tmp_path, SAME_CURVES[style])
    np.testing.assert_array_equal(recording.values, CURVES)
    assert bool(recording.faults) == ("cut-off" in style)


def test_a_spreadsheet_is_the_same_recording(tmp_path):
    book = openpyxl.Workbook()
    for row in [NAMES, *CURVES.T.tolist()]:
        book.active.append(row)
    book.save(tmp_path / "recording.xlsx")
    assert read_enose(tmp_path / "recording.xlsx")[0].digest == read(tmp_path, CLEAN)[0].digest


@given(
    values=arrays(
        float,
        st.tuples(st.integers(2, 5), st.integers(6, 12)),
        elements=st.integers(8, 10**6).map(lambda n: n / 4 + 0.1),
        unique=True,
    ),
    separator=st.sampled_from(",;\t "),
    in_rows=st.booleans(),
)
def test_any_curves_survive_a_round_trip(tmp_path_factory, values, separator, in_rows):
    rows = [[f"S{n}", *row] for n, row in enumerate(values)]
    text = lines(rows if in_rows else zip(*rows, strict=True), separator)
    if separator == " " and in_rows:
        text = text.replace(" ", "\t")
    np.testing.assert_array_equal(read(tmp_path_factory.mktemp("any"), text)[0].values, values)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_pen3_gives_its_sensors_rate_and_time(tmp_path, line_end):
    (recording,) = read(tmp_path, PEN3.format(seconds=6).replace("\n", line_end), "苹果.NOS")
    assert recording.channels == ("W1C", "W5S")
    assert recording.values.tolist() == [[1.0, 0.9, 0.8], [1.0, 2.5, 3.5]]
    assert (recording.interval, recording.time, recording.faults) == (2, "2021-03-04T09:59:30", ())


def test_pen3_that_stops_early_says_so(tmp_path):
    assert read(tmp_path, PEN3.format(seconds=60), "a.nos")[0].faults == ("stops after 6 of 60 s",)


def test_error_codes_dropouts_and_flat_sensors_are_named(tmp_path):
    values = np.array([np.linspace(500, 511, 12), np.linspace(300, 311, 12), np.full(12, 7.0)])
    values[0, 3], values[1, 5] = 4294967295, 0
    (recording,) = read(tmp_path, lines([NAMES, *values.T]))
    assert recording.faults == (
        "MQ2: 1 of 12 readings: an error code (4294967295)",
        "MQ3: 1 of 12 readings: a drop to zero",
        "MQ5: flat at 7",
    )
    bridged = SensorLayout(("MQ2", "MQ3"), {}, 12, None).conform(recording)
    np.testing.assert_allclose(bridged, [np.linspace(500, 511, 12), np.linspace(300, 311, 12)])


def test_sensors_are_matched_by_name_and_a_missing_one_is_refused(tmp_path):
    layout = SensorLayout(tuple(NAMES), {}, 12, None)
    (turned,) = read(tmp_path, lines([["mq5", "mq3", "mq2"], *CURVES[::-1].T]))
    np.testing.assert_array_equal(layout.conform(turned), CURVES)
    with pytest.raises(SensingError, match=r"recording\.csv: lacks MQ5"):
        layout.conform(read(tmp_path, lines([NAMES[:2], *CURVES[:2].T]))[0])
    with pytest.raises(SensingError, match="MQ5 is mostly missing"):
        layout.conform(read(tmp_path, lines([NAMES, *([*row, ""] for row in CURVES[:2].T)]))[0])
    with pytest.raises(SensingError, match="too short"):
        layout.conform(read(tmp_path, lines([NAMES, *CURVES.T[:4]]))[0])


def test_another_rate_is_resampled(tmp_path):
    text = lines([["time_ms", "A", "B"], *([500 * n, 10 + n / 2, 50 - n] for n in range(21))])
    signal = SensorLayout(("A",), {}, 10, 1.0).conform(read(tmp_path, text)[0])
    np.testing.assert_allclose(signal, [np.arange(10, 21)])


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        (lambda s: f"2024-03-14T22:00:{s:02}", "2024-03-14T22:00:00"),
        (lambda s: f"14/03/2024 22:00:{s:02}", "2024-03-14T22:00:00"),
        (lambda s: f"3/14/2024 10:00:{s:02} PM", "2024-03-14T22:00:00"),
        (lambda s: f"04.03.2024 22:00:{s:02}", "2024-03-04T22:00:00"),
        (lambda s: f"14 Mar 2024 22:00:{s:02}", "2024-03-14T22:00:00"),
        (lambda s: 45365.5 + s / 86400, "2024-03-14T12:00:00"),
        (lambda s: f"04/03/2024 22:00:{s:02}", None),
        (lambda s: f"23:59:{50 + s}" if s < 10 else f"00:00:{s - 10:02}", None),
        (lambda s: 1_700_000_000_000 + 1000 * s, None),
    ],
)
def test_timestamps_give_the_rate_and_any_time_that_is_clear(tmp_path, stamp, time):
    rows = ([stamp(2 * n), *row] for n, row in enumerate(CURVES.T))
    (recording,) = read(tmp_path, lines([["Timestamp", *NAMES], *rows]))
    assert (recording.interval, recording.time) == (2, time)


def test_negatives_in_brackets_are_refused_and_not_taken_for_gaps(tmp_path):
    with pytest.raises(SensingError, match=r"recording\.csv: write '\(2\.5\)' with a minus"):
        read(tmp_path, CLEAN + "1.5,(2.5),3.5\n")


def test_an_average_is_a_grade_unless_it_stands_alone_at_the_foot(tmp_path):
    rows = [["label", "A", "B"], ["good", 5, 6], ["poor", 7, 4], ["average", 6, 5]]
    assert len(read(tmp_path, lines(rows))) == 2
    assert len(read(tmp_path, lines([*rows, ["average", 6.5, 5]]))) == 4


def test_the_room_and_dead_sensors_are_left_out_unless_chosen(tmp_path):
    header = ["MQ2", "Temperature", "RH (%)", "MQ9"]
    recordings = read(tmp_path, lines([header, *([*row, 0] for row in CURVES.T)]))
    assert SensorLayout.of(recordings, (), ()).sensors == ("MQ2",)
    assert SensorLayout.of(recordings, ("temperature",), ()).sensors == ("Temperature",)


def test_feature_tables_have_a_recording_in_each_row(tmp_path):
    first, second = read(tmp_path, "1;10.0 1:0.5 3:2.5\n2;20.0 1:1.5 2:4 3:-1\n", "batch.dat")
    assert (first.values[:, 0].tolist(), second.row) == ([0.5, 0, 2.5], 2)
    assert second.columns == {"class": "2", "concentration": "20.0"}
    tea, beer = read(tmp_path, "peak,area,Label\n1.5,7,tea\n2.5,9,beer\n")
    assert (tea.channels, beer.columns["label"]) == (("peak", "area"), "beer")


def test_a_long_table_has_a_recording_for_each_sample(tmp_path):
    rows = [[s, t, label, 5 + t * t] for s, label in (("a", "tea"), ("b", "ale")) for t in range(4)]
    found = read(tmp_path, lines([["sample", "time", "label", "MQ2"], *rows]), table=True)
    assert [(r.columns["label"], r.values.tolist()) for r in found] == [
        ("tea", [[5, 6, 9, 14]]),
        ("ale", [[5, 6, 9, 14]]),
    ]


@pytest.mark.parametrize("name", ["bad.csv", "bad.nos"])
@pytest.mark.parametrize("text", ["", "<html><body>Not found</body></html>", "A,B\n", "A,B\n3,5\n"])
def test_what_is_no_recording_is_refused_by_name(tmp_path, name, text):
    with pytest.raises(SensingError, match=name):
        read(tmp_path, text, name)
