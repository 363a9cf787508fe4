import shutil

import numpy as np
import pytest

from sensing import simulate
from sensing.design import Design, Options
from sensing.errors import SensingError
from sensing.evaluation import evaluate
from sensing.inspection import draft_manifest
from sensing.model import fit
from sensing.study import read_study

QUICK = ("lda",)


@pytest.fixture
def folder(tmp_path):
    return simulate.enose_study(tmp_path / "study", ["lemon", "mint"], recordings=6)


def manifest(folder, header, cells, separator=","):
    """`cells` gives the columns after `file`, for a recording's place and label."""
    files = sorted(folder.glob("*/*.csv"))
    rows = [[f.relative_to(folder), *cells(n, f.parent.name)] for n, f in enumerate(files)]
    text = "\n".join(separator.join(map(str, row)) for row in [["File", *header], *rows])
    (path := folder / "manifest.csv").write_text(f"Our study\n\n{text}\n", encoding="utf-8")
    return path


def design_of(path, kind="enose", **options):
    return Design.of(read_study(path, kind), Options(**{"methods": QUICK} | options))


def write_table(path, header, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    return path


def full_width(word):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in word)


def test_spellings_of_a_label_are_one_class(folder):
    spellings = [str.title, str.title, str.upper, "{} ".format, "{}.".format, full_width]
    manifest(folder, ["LABEL"], lambda n, label: [spellings[n % 6](label)], ";")
    assert design_of(folder).target.classes == ("Lemon", "Mint")


@pytest.mark.parametrize(
    ("value", "classes"),
    [
        (lambda n: n % 3 + 1, ("1", "2", "3")),
        (lambda n: ["0", "1.0", "0.0", "1"][n % 4], ("0", "1.0")),
        (lambda n: 10 * (n % 4), None),
        (lambda n: f"0,{n}5", None),
    ],
)
def test_numbers_are_class_codes_or_amounts(folder, value, classes):
    manifest(folder, ["grade"], lambda n, _: [value(n)], ";")
    assert design_of(folder).target.classes == classes


def test_a_word_among_amounts_is_named(folder):
    manifest(folder, ["sugar"], lambda n, _: [n / 4 or "#DIV/0!"])
    with pytest.raises(SensingError, match="study: the column 'sugar': '#DIV/0!' is not a number"):
        design_of(folder)


def test_a_manifest_from_another_system_finds_its_files(tmp_path):
    folder = simulate.enose_study(tmp_path, ["Früchte"], recordings=1)
    (folder / "index.csv").write_text("file\nFru\u0308chte\\Fru\u0308chte_01.csv", "utf-8")
    assert len(read_study(folder, "enose").rows) == 1


def test_bad_files_are_named_and_the_rest_are_used(folder):
    (folder / "mint" / "empty.csv").touch()
    (folder / "mint" / "other.csv").write_text("A,B\n" + "3,5\n4,7\n" * 50)
    (folder / "mint" / "._resource.csv").write_bytes(b"\0\5\26")
    study = design_of(folder).study
    assert len(study.rows) == 12
    assert [("empty.csv" in p, "other.csv: lacks" in p) for p in study.problems] == [(1, 0), (0, 1)]


@pytest.mark.parametrize("column", ["subject", "Participant", "Subject ID", "panellist_no"])
def test_subjects_are_held_out_unless_they_are_the_label(folder, column):
    manifest(folder, ["label", column], lambda n, label: [label, f"s{n % 3}"])
    assert evaluate(design_of(folder)).protocol == f"3-fold, held out by {column.lower()}"
    assert design_of(folder, label=column).grouping.name == "recording"


def test_the_stimulus_baseline_shows_what_needs_no_recording(folder):
    manifest(folder, ["label", "stimulus"], lambda n, label: [f"{label == 'mint'}", label])
    assert evaluate(design_of(folder)).baselines == {"majority": 0.5, "stimulus": 1}


def test_trials_and_copies_of_a_recording_are_held_out_together(folder):
    shutil.copy(folder / "mint" / "mint_01.csv", folder / "mint" / "mint_copy.csv")
    assert design_of(folder).grouping.count == 12
    files = sorted(folder.glob("*/*.csv"))
    trials = [[f.relative_to(folder), f.parent.name, t, 40] for f in files for t in (0, 50)]
    path = write_table(folder / "trials.csv", ["file", "label", "onset_s", "duration_s"], trials)
    design = design_of(path)
    assert (len(design.y), design.X[0, 0].shape, design.grouping.count) == (26, (10, 40), 12)
    model, _ = fit(design)
    [whole], _ = model.predict(model.read(files[0]))
    assert whole.held_out


@pytest.mark.parametrize(
    "header", [["onset_s", "duration_s"], ["Onset (s)", "Duration (s)"], ["onset", "duration"]]
)
def test_a_trials_times_may_be_typed_as_words(folder, header):
    manifest(folder, header, lambda *_: ["10 s", 40])
    assert {row.span for row in read_study(folder, "enose").rows} == {(10, 50)}


def test_other_durations_are_not_taken_for_a_trials(folder):
    manifest(folder, ["duration"], lambda *_: [7])
    assert read_study(folder, "enose").rows[0].recordings[0].span is None
    manifest(folder, ["onset_ms"], lambda *_: [7])
    with pytest.raises(SensingError, match=r"manifest\.csv: give 'onset_ms' in seconds"):
        read_study(folder, "enose")


def test_namesakes_in_any_script_stay_apart(tmp_path):
    for file in sorted(simulate.enose_study(tmp_path, ["a", "b"], recordings=1).glob("*/*.csv")):
        file.rename(file.with_name("苹果 (1).CSV"))
    rows = read_study(tmp_path, "enose").rows
    assert [(row.title, row.columns["label"]) for row in rows] == [
        ("苹果 (1).CSV", "a"),
        ("苹果 (1).CSV", "b"),
    ]
    assert rows[0].digest != rows[1].digest


def test_dates_that_could_be_read_two_ways_still_tell_the_days_apart(tmp_path):
    random = np.random.default_rng(0)
    for day, label in enumerate("ab", 1):
        (tmp_path / label).mkdir()
        for n in range(3):
            rows = [[f"0{day}/03/2024 10:00:{s:02}", *random.uniform(5, 9, 2)] for s in range(9)]
            write_table(tmp_path / label / f"{n}.csv", ["time", "A", "B"], rows)
    assert design_of(tmp_path).scored_by.name == "date"


def test_a_drafted_manifest_keeps_formulas_as_text(tmp_path):
    folder = simulate.enose_study(tmp_path, ["=1+1"], recordings=1)
    text, _ = draft_manifest(folder, "enose", folder, {})
    assert text.splitlines()[1].startswith("./=1+1/=1+1_01.csv, =1+1,")
    (folder / "manifest.csv").write_text(text)
    assert read_study(folder, "enose").rows[0].columns["label"] == "=1+1"


def test_a_class_that_goes_with_its_day_gets_no_flattering_score(folder):
    manifest(folder, ["label", "day"], lambda n, label: [label, label.replace("i", "")])
    result = evaluate(design_of(folder))
    assert (result.scores["lda"].value, result.protocol) == (0, "2-fold, held out by day")
    assert any("In only one day: lemon, mint" in note for note in result.notes)
    within = evaluate(design_of(folder, group="recording"))
    assert within.scores["lda"].value == 1
    assert any("In only one day" in note for note in within.notes)


def test_a_class_with_one_recording_counts_as_wrong(folder):
    simulate.enose_study(folder, ["rose"], recordings=1)
    result = evaluate(design_of(folder))
    assert result.scores["lda"].value == 12 / 13
    assert any("In only one recording: rose" in note for note in result.notes)


def test_two_recordings_of_each_class_are_enough_to_run(tmp_path):
    folder = simulate.enose_study(tmp_path, ["a", "b"], recordings=2)
    assert evaluate(design_of(folder, methods=("auto",))).scores["auto"].interval[0] < 0.6


def test_with_nothing_to_find_auto_finds_nothing(tmp_path):
    folder = simulate.enose_study(tmp_path, ["a", "b", "c"], recordings=15, contrast=0)
    assert evaluate(design_of(folder, methods=("auto",))).scores["auto"].value < 0.45


@pytest.mark.parametrize("column", ["Sample ID", "Brand"])
def test_repeats_in_a_table_are_held_out_together(tmp_path, column):
    random = np.random.default_rng(0)
    rows = [
        [f"oil {n}", "ab"[n % 2], *(spectrum + random.normal(0, 0.01, 30))]
        for n, spectrum in list(enumerate(random.normal(size=(30, 30)))) * 3
    ]
    path = write_table(tmp_path / "oils.csv", [column, "class", *range(400, 430)], rows)
    honest, leaky = (
        evaluate(design_of(path, "spectra", methods=("kernel",), group=group)).scores["kernel"]
        for group in (None, "recording")
    )
    assert honest.value < 0.75 < leaky.value


def test_an_amount_is_predicted_from_paired_tables(tmp_path):
    random = np.random.default_rng(0)
    parts, bands = random.uniform(0, 1, (2, 40, 1)), np.linspace(0, 6, 30)
    spectra = np.sin(bands) + 0.2 * parts * np.cos(3 * bands) + random.normal(0, 0.003, (2, 40, 30))
    header = ["sugar", *range(400, 430)]
    first, second = (
        write_table(tmp_path / f"{n}.csv", header, np.c_[parts.sum(axis=0), spectra[n]])
        for n in (0, 1)
    )
    study = read_study(first, "spectra+spectra", pair=second)
    summary = evaluate(Design.of(study, Options(methods=("ridge", "spectra-ridge")))).summary()
    assert summary["r2"] > 0.95 > summary["methods"]["spectra-ridge"]["r2"]
    assert summary["baselines"] == {"mean": 0}


def test_levels_are_used_only_when_nothing_else_tells_the_classes(tmp_path):
    random = np.random.default_rng(0)
    for label, level in (("a", 100), ("b", 130)):
        (tmp_path / label).mkdir()
        for n in range(10):
            readings = level * random.normal(1, 0.01, (20, 2))
            write_table(tmp_path / label / f"{n}.csv", ["A", "B"], readings)
    result = evaluate(design_of(tmp_path, methods=("lda", "level-lda")))
    assert result.scores["auto"].value == 1
    assert any("absolute levels" in note for note in result.notes)
    folder = simulate.enose_study(tmp_path / "shapes", ["a", "b"])
    assert evaluate(design_of(folder, methods=("lda", "level-lda"))).summary()["chosen"] == {
        "lda": 5
    }


def test_training_recordings_are_never_scored_as_a_test(folder):
    with pytest.raises(SensingError, match="is in the training study too"):
        evaluate(design_of(folder), read_study(folder, "enose"))


@pytest.mark.parametrize(
    ("name", "kind", "options", "rows"),
    [
        ("enose/pen3_fruit", "enose", {}, 163),
        ("enose/drinks_3sessions", "enose", {}, 159),
        ("enose/smellnet/online_spices", "enose", {}, 13),
        ("enose/uci_drift/batch1.dat", "enose", {}, 445),
        ("spectra/olive_origin_ftir", "spectra", {}, 120),
        ("spectra/evoo_paired/UVVIS.xlsx", "spectra", {}, 183),
        ("spectra/spectrofood_hsi", "spectra", {"settings": {"table": "apple"}}, 240),
        ("spectra/envi_corn_kernel", "spectra", {}, 1),
        ("spectra/envi_variants", "spectra", {}, 2),
    ],
)
def test_public_sets_load(shared_data, name, kind, options, rows):
    study = read_study(shared_data / name, kind, **options)
    assert (len(study.rows), study.problems) == (rows, [])
