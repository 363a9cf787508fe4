import json

import mne
import numpy as np
import pytest
from edfio import Edf, EdfAnnotation, EdfSignal
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.signal import resample_poly

from sensing.design import Options
from sensing.eeg import simulate
from sensing.eeg.channels import eeg_channels, electrode_name
from sensing.eeg.read import read_eeg
from sensing.errors import SensingError
from sensing.inspection import guess_instrument
from sensing.model import train
from sensing.study import read_study

NAMES = list(simulate.ELECTRODES)


def write_edf(path, values, names=NAMES, rate=256, unit="uV", notes=()):
    signals = [
        EdfSignal(row, rate, label=name, physical_dimension=unit)
        for name, row in zip(names, values, strict=True)
    ]
    Edf(signals, annotations=[EdfAnnotation(*note) for note in notes] or None).write(path)
    return path


def write_csv(path, values, names=NAMES, rate=256, separator=",", lost=slice(0)):
    table = np.delete(np.c_[1e9 + np.arange(values.shape[1]) / rate, values.T], lost, axis=0)
    header = separator.join(["timestamps", *names])
    np.savetxt(path, table, "%.15g", separator, header=header, comments="")
    if separator == ";":
        path.write_text("Session of 1 May\n\n" + path.read_text().replace(".", ","))
    return path


def write_fif(path, values):
    info = mne.create_info(NAMES, 256, "eeg")
    mne.io.RawArray(values * 1e-6, info, verbose="error").save(path, verbose="error")
    return path


def noise(seconds, channels=21):
    return np.random.default_rng(0).normal(0, 10, (channels, 256 * seconds))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    study = simulate.concentration_study(tmp_path_factory.mktemp("eeg"), ["a", "b"], 3, trials=2)
    return train(read_study(study, "eeg"), Options(methods=("power", "tangent")))[0]


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    """Eight seconds of another person's EEG, at a strength that leaves the model unsure."""
    folder = tmp_path_factory.mktemp("new")
    simulate.concentration_study(folder, ["a"], subjects=1, trials=4, effect=0.3, seed=5)
    return read_eeg(folder / "eeg" / "S01_a_low.edf")[0].values.astype(float)


def predict(model, path):
    predictions, problems = model.predict(model.read(path))
    return predictions[0] if predictions else problems[0]


def log_odds(prediction):
    return np.log(prediction.probabilities["a"] / prediction.probabilities["b"])


RENAMED = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
VARIANTS = {
    "new names": lambda f, v: write_edf(f / "x.edf", v, [RENAMED.get(n, n) for n in NAMES]),
    "clinical names": lambda f, v: write_edf(f / "x.EDF", v, [f"EEG {n}-Ref" for n in NAMES]),
    "dotted names": lambda f, v: write_edf(f / "x.edf", v, [f"{n.title():.<4}" for n in NAMES]),
    "another order": lambda f, v: write_edf(f / "x.edf", v[::-1], NAMES[::-1]),
    "other channels": lambda f, v: write_edf(f / "x.edf", [*v, 99 * v[0]], [*NAMES, "ECG 1"]),
    "an offset": lambda f, v: write_edf(f / "x.edf", v + 4200),
    "millivolts": lambda f, v: write_edf(f / "x.edf", v / 1000, unit="mV"),
    "no unit": lambda f, v: write_edf(f / "x.edf", v, unit=""),
    "500 Hz": lambda f, v: write_edf(f / "x.edf", resample_poly(v, 125, 64, axis=1), rate=500),
    "128 Hz": lambda f, v: write_edf(f / "x.edf", resample_poly(v, 1, 2, axis=1), rate=128),
    "fif": lambda f, v: write_fif(f / "x_raw.fif", v),
    "csv": lambda f, v: write_csv(f / "苹果 (1).csv", v),
    "csv in volts": lambda f, v: write_csv(f / "x.csv", v * 1e-6),
    "decimal commas": lambda f, v: write_csv(f / "x.csv", v, separator=";"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_same_eeg_saved_otherwise_gets_the_same_prediction(model, values, tmp_path, variant):
    clean = predict(model, write_edf(tmp_path / "clean.edf", values))
    found = predict(model, VARIANTS[variant](tmp_path, values))
    assert abs(log_odds(clean)) < 10
    assert log_odds(found) == pytest.approx(log_odds(clean), abs=0.05)
    assert found.unfamiliar == clean.unfamiliar


@pytest.mark.parametrize("level", [0, 187_500, np.nan])
def test_a_flat_channel_is_refused_by_name(model, values, tmp_path, level):
    broken = values.copy()
    broken[NAMES.index("F3")] = level
    assert "x.csv: F3: mostly flat" in predict(model, write_csv(tmp_path / "x.csv", broken))


def test_a_missing_channel_is_refused_by_name(model, values, tmp_path):
    assert "x.edf: lacks Fz" in predict(model, write_edf(tmp_path / "x.edf", values[1:], NAMES[1:]))


def test_short_gaps_are_bridged_and_flagged(model, values, tmp_path):
    broken = values.copy()
    broken[2, 100:104] = np.nan
    clean, found = (predict(model, write_csv(tmp_path / "x.csv", v)) for v in (values, broken))
    assert log_odds(found) == pytest.approx(log_odds(clean), abs=0.1)
    assert found.faults[0].startswith("Pz: ")


def test_windows_with_a_dropout_are_left_out(model, values, tmp_path):
    rest = predict(model, write_csv(tmp_path / "rest.csv", np.delete(values, np.s_[512:1024], 1)))
    zeros = np.where(abs(np.arange(2048) - 768) < 200, 0, values)
    for path in (
        write_csv(tmp_path / "gap.csv", values, lost=slice(600, 900)),
        write_csv(tmp_path / "zeros.csv", zeros),
        write_edf(tmp_path / "marked.edf", values, notes=[(2.2, 1.5, "BAD_move")]),
    ):
        found = predict(model, path)
        assert log_odds(found) == pytest.approx(log_odds(rest), abs=0.1)
        assert "1 dropouts" in found.faults[0]


def test_a_singular_covariance_gives_a_prediction(model, values, tmp_path):
    bridged = values - values.mean(axis=0)
    bridged[1] = bridged[0]
    assert np.isfinite(log_odds(predict(model, write_csv(tmp_path / "x.csv", bridged))))


def test_unusable_signals_are_refused_with_the_cause(model, values, tmp_path):
    strays = values.copy()
    strays[:, ::5] += 3000
    for cause, path in {
        "not EEG": write_edf(tmp_path / "packets.edf", strays),
        "lasts 1 s": write_edf(tmp_path / "short.edf", values[:, :256]),
        "is at 64 Hz": write_edf(tmp_path / "slow.edf", values, rate=64),
        "without a dropout": write_csv(tmp_path / "off.csv", 0 * values),
    }.items():
        assert cause in predict(model, path)


@pytest.mark.parametrize("name", ["a.edf", "a.bdf", "a.vhdr", "a.set", "a.fif", "a.csv"])
@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>"])
def test_a_damaged_file_is_named_in_one_line(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SensingError, match=rf"^\S+{name}: [^\n]+$"):
        read_eeg(tmp_path / name)


def write_brainvision(folder, data="Zoë.eeg", markers="Zoë.vmrk", codepage="UTF-8", more=""):
    """Returns a header that names `data` and `markers`. The usual two are written beside it."""
    folder.mkdir()
    noise(4)[:2].T.astype("<f4").tofile(folder / "Zoë.eeg")
    (folder / "Zoë.vmrk").write_text(
        "Brain Vision Data Exchange Marker File, Version 1.0\n"
        f"[Marker Infos]\nMk1=Stimulus,{folder.name},1,256,0\n"
    )
    (path := folder / "a.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n"
        f"[Common Infos]\nCodepage={codepage}\n{more}DataFile={data}\nMarkerFile={markers}\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=2\n"
        "SamplingInterval=3906.25\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
        "[Channel Infos]\nCh1=Fp1,,1\nCh2=Fp2,,1\n",
        "cp1252" if codepage == "ANSI" else "utf-8",
    )
    return path


@pytest.mark.parametrize("codepage", ["UTF-8", "ANSI"])
def test_a_brainvision_header_finds_the_files_beside_it(tmp_path, codepage):
    (recording,) = read_eeg(write_brainvision(tmp_path / "own", codepage=codepage))
    assert (recording.values.shape, recording.events[0].name) == ((2, 1024), "own")


@pytest.mark.parametrize("folder", ["..", "{}"])
@pytest.mark.parametrize(("part", "suffix"), [("data", "eeg"), ("markers", "vmrk")])
def test_a_brainvision_header_reads_nothing_outside_its_folder(tmp_path, folder, part, suffix):
    write_brainvision(tmp_path / "other")
    named = f"{folder.format(tmp_path)}/other/Zoë.{suffix}"
    with pytest.raises(SensingError, match=r"a\.vhdr: names a file outside its own folder"):
        read_eeg(write_brainvision(tmp_path / "upload", **{part: named}))


def test_only_the_name_that_was_checked_is_opened(tmp_path):
    write_brainvision(tmp_path / "other")
    decoy = "Note=\n  MarkerFile=Zoë.vmrk\n"  # to MNE, the second line of the note
    path = write_brainvision(tmp_path / "upload", markers="../other/Zoë.vmrk", more=decoy)
    assert read_eeg(path)[0].events[0].name == "upload"


def test_an_eeglab_file_reads_nothing_outside_its_folder(tmp_path):
    noise(4)[:2].T.astype("<f4").tofile(tmp_path / "a.fdt")
    (tmp_path / "upload").mkdir()
    fields = {"nbchan": 2, "pnts": 1024, "trials": 1, "srate": 256.0, "chanlocs": [], "event": []}
    savemat(tmp_path / "a.set", fields | {"data": "a.fdt"})
    assert read_eeg(tmp_path / "a.set")[0].values.shape == (2, 1024)
    savemat(tmp_path / "upload" / "a.set", fields | {"data": "../a.fdt"})
    with pytest.raises(SensingError, match=r"a\.set: names a file outside its own folder"):
        read_eeg(tmp_path / "upload" / "a.set")


def test_an_eeglab_file_that_would_crash_scipy_is_refused(tmp_path):
    savemat(path := tmp_path / "x.set", {"data": np.ones(3)})
    doubles = np.array([9, 24], "u4").tobytes()  # the type of the values, and their size
    assert doubles in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(doubles, np.array([0, 24], "u4").tobytes()))
    with pytest.raises(SensingError, match=r"x\.set: .*is damaged"):
        read_eeg(path)


def test_a_cut_off_file_is_flagged(tmp_path):
    path = write_edf(tmp_path / "x.edf", noise(4))
    path.write_bytes(path.read_bytes()[:-100])
    (recording,) = read_eeg(path)
    assert recording.values.shape == (21, 768) and "header" in recording.faults[0]


@pytest.mark.parametrize("encoding", ["utf-8", "latin1"])
def test_annotations_keep_their_accents(tmp_path, encoding):
    typed = "café".encode(encoding)
    path = write_edf(tmp_path / "x.edf", noise(2), notes=[(0, 2, "X" * len(typed))])
    path.write_bytes(path.read_bytes().replace(b"\x14" + b"X" * len(typed), b"\x14" + typed))
    assert read_eeg(path)[0].events[0].name == "café"


def test_a_table_with_no_rate_needs_one(tmp_path):
    np.savetxt(
        path := tmp_path / "x.csv", noise(1, 2).T, delimiter=",", header="AF7,AF8", comments=""
    )
    assert guess_instrument(path) == "eeg"
    with pytest.raises(SensingError, match="--rate"):
        read_eeg(path)
    assert read_eeg(path, {"rate": "250"})[0].interval == 1 / 250


def test_rows_of_units_and_of_totals_are_not_samples(tmp_path):
    (clean,) = read_eeg(path := write_csv(tmp_path / "x.csv", noise(1, 2), ["AF7", "AF8"]))
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join(["Clock,EEG,EEG", header, "s,uV,uV", *rows, "Total,1,2"]))
    (found,) = read_eeg(path)
    assert (found.channels, found.digest) == (clean.channels, clean.digest)


def test_a_clock_that_leaps_is_refused_before_memory_is_spent(tmp_path):
    path = write_csv(tmp_path / "x.csv", noise(1, 2), ["AF7", "AF8"])
    path.write_text(path.read_text() + "2000000000,1,2\n")
    with pytest.raises(SensingError, match="limit"):
        read_eeg(path)


def test_trials_come_from_annotations_or_markers(tmp_path):
    notes = [(0, 2, "like/rose"), (2, 3, "dislike/fish"), (5, None, "key"), (7.5, None, "key")]
    path = write_edf(tmp_path / "x.edf", noise(8), notes=notes)
    rows = read_study(path, "eeg").rows
    found = [(row.span, row.columns["annotation"], row.columns["stimulus"]) for row in rows]
    assert found == [((0, 2), "like", "rose"), ((2, 5), "dislike", "fish")]
    rows = read_study(path, "eeg", settings={"trial": "1"}).rows
    assert [row.span for row in rows] == [(0, 1), (2, 3), (5, 6)]
    (manifest := tmp_path / "m.csv").write_text("file,onset_s,duration_s\nx.edf,1,4\n")
    assert [row.span for row in read_study(manifest, "eeg").rows] == [(1, 5)]


def test_a_bids_folder_gives_subjects_and_its_events_columns(tmp_path):
    (tmp_path / "dataset_description.json").write_text(json.dumps({"Name": "x"}))
    (tmp_path / "participants.tsv").write_text("participant_id\nsub-07\n")
    (folder := tmp_path / "sub-07" / "eeg").mkdir(parents=True)
    write_edf(folder / "sub-07_task-smell_eeg.edf", noise(4))
    events = "onset\tduration\ttrial_type\tliking\n0\t2\trose\tlike\n2\t2\tfish\tdislike\n"
    (folder / "sub-07_task-smell_events.tsv").write_text(events)
    study = read_study(tmp_path, guess_instrument(tmp_path))
    found = [[row.columns[c] for c in ("subject", "annotation", "liking")] for row in study.rows]
    assert found == [["sub-07", "rose", "like"], ["sub-07", "fish", "dislike"]]
    assert not study.problems


def test_the_tables_of_a_bids_set_in_a_subfolder_are_no_recordings(tmp_path):
    (folder := tmp_path / "set" / "sub-07" / "eeg").mkdir(parents=True)
    (tmp_path / "set" / "dataset_description.json").write_text(json.dumps({"Name": "x"}))
    (tmp_path / "set" / "participants.tsv").write_text("participant_id\nsub-07\n")
    (folder / "sub-07_task-smell_events.tsv").write_text("onset\tduration\n0\t2\n")
    for file in (folder / "sub-07_task-smell_eeg.edf", tmp_path / "loose.edf"):
        write_edf(file, noise(4))
    study = read_study(tmp_path, "eeg")
    assert (len(study.rows), study.problems) == (2, [])


@given(
    st.sampled_from(["Fp1", "Fpz", "AF7", "FC5", "T7", "TP10", "Cz", "POz", "O2", "A1", "FCC3h"]),
    st.sampled_from(["", "EEG ", "EEG.", "RAW_", " "]),
    st.sampled_from(["", "-Ref", "-LE", "..", "-A2", " (µV)", "_uV"]),
    st.sampled_from([str, str.lower, str.upper]),
)
def test_any_spelling_of_an_electrode_gives_its_name(name, prefix, suffix, case):
    assert electrode_name(prefix + case(name) + suffix) == name


def test_a_numbered_cap_keeps_the_channels_that_look_like_electrodes():
    cap = [f"{bank}{n}" for bank in "ABCD" for n in range(1, 33)]
    assert eeg_channels([*cap, "EXG1", "Status"]) == list(range(128))


def test_every_public_format_is_read(shared_data):
    expected = {
        "biosemi_73ch.bdf": (66, 2048),
        "biosemi_status.bdf": (3, 500),
        "test.vhdr": (26, 1000),
        "test_old_layout_latin1_software_filter.vhdr": (25, 250),
        "emotiv_insight_eyes_closed.csv": (5, 128),
        "muse_lsl_dropouts.csv": (4, 256),
        "muse_lsl_markers.csv": (4, 256),
        "openbci_gui_v6.txt": (8, 250),
        "bci2000_64ch_annotations.edf": (64, 128),
        "clinical_prefixed_names.edf": (27, 200),
        "old_names_t3_t6.edf": (19, 128),
        "test_raw_2021.set": (3, 128),
        "test_raw_chanloc.set": (61, 128),
        "epocx_motion_packets_raw.fif": (14, 256),
        "sub-01_ses-eeg_task-rest_eeg.vhdr": (64, 5000),
    }
    paths = {name: next((shared_data / "eeg" / "formats").rglob(name)) for name in expected}
    read = {name: read_eeg(path)[0] for name, path in paths.items()}
    assert {name: (len(r.channels), round(1 / r.interval)) for name, r in read.items()} == expected
    assert {guess_instrument(path) for path in paths.values()} == {"eeg"}
    assert "not EEG" in read["epocx_motion_packets_raw.fif"].faults[0]
    assert "9 dropouts" in read["muse_lsl_dropouts.csv"].faults[0]
