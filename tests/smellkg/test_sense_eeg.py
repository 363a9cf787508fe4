import csv
import json
import shutil

import pytest

from smellkg import Collection
from smellkg.observations import simulated_likings
from smellkg.vocabulary import load_vocabulary

PEOPLE = {"S01": "Annelie", "S02": "Bartosz", "S03": "Chiyoko"}
QUICK = ("--method", "power")


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def observations(folder):
    collection = Collection(folder)
    return [found for item in collection.items() for found in collection.item(item.id)[1]]


def rewrite(study, name, change):
    """A copy of the study's manifest, with each entry changed."""
    with (study / "manifest.csv").open(encoding="utf-8") as file:
        entries = [change(entry) for entry in csv.DictReader(file)]
    with (study / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(entries[0]))
        writer.writeheader()
        writer.writerows(entries)
    return study / name


@pytest.fixture(scope="module")
def panel(smellkg, tmp_path_factory):
    """Files and subjects carry people's names, and liking is spelt as a lab might."""
    folder = tmp_path_factory.mktemp("panel")
    smellkg("sense", "simulate", folder, "--subjects", 3, "--trials", 6, "--labels", "rose,fish")
    for code, name in PEOPLE.items():
        (folder / "eeg" / f"{code}.edf").rename(folder / "eeg" / f"{name}.edf")

    def named(entry):
        name, liking = PEOPLE[entry["subject"]], {"like": "Pleasant", "dislike": "unpleasant"}
        del entry["concept"]
        return entry | {
            "subject": name,
            "eeg": f"eeg/{name}.edf",
            "liking": liking[entry["liking"]],
        }

    rewrite(folder, "manifest.csv", named)
    return folder


@pytest.fixture(scope="module")
def odours(smellkg, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odours")
    design = ("--design", "concentration", "--labels", "rose,fish")
    smellkg("sense", "simulate", folder, *design, "--subjects", 3, "--trials", 3)
    return folder


@pytest.mark.parametrize("kind", ["eeg", "enose+eeg", "enose"])
def test_likings_join_the_collection_under_pseudonyms(smellkg, panel, tmp_path, kind):
    model, folder = tmp_path / "Annelie.model", tmp_path / "c"
    method = ("--method", "lda") if kind == "enose" else QUICK
    (summary,) = lines(
        smellkg("sense", "train", panel, "--kind", kind, *method, "-o", model, "--json")
    )
    printed = lines(smellkg("sense", "predict", model, panel, "--attach", "-c", folder, "--json"))
    found, collection = observations(folder), Collection(folder)
    assert len(found) == sum(not line["unfamiliar"] for line in printed) > 20
    assert {one.participant for one in found} == set(map(collection.pseudonym, PEOPLE.values()))
    assert {(one.observed, one.simulated) for one in found} == {("liking", True)}
    assert {one.result for one in found} == {one.reported for one in found} == {"like", "dislike"}
    assert any(one.result != one.reported for one in found)
    assert {collection.vocabulary[one.concept].label for one in found} == {"rose", "fish"}
    procedure = found[0].procedure
    assert [procedure.baseline, procedure.stimulus_baseline] == [*summary["baselines"].values()]
    assert kind != "eeg" or [len(curve) for curve in found[0].signal.values()] == [46]
    kept = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    kept += smellkg("export", "-c", folder).stdout_bytes
    assert not any(word.encode() in kept for word in (*PEOPLE.values(), ".edf", "S01_"))


def test_a_rating_is_a_number_and_a_bare_file_can_name_its_subject(smellkg, tmp_path):
    study, model, folder = tmp_path / "study", tmp_path / "m", tmp_path / "c"
    smellkg("sense", "simulate", study, "--subjects", 3, "--trials", 3, "--ratings")
    smellkg("sense", "train", study, "--kind", "eeg", *QUICK, "-o", model)
    file, options = study / "eeg" / "S01.edf", ("--about", "lemon", "--subject", "Dana")
    smellkg("sense", "predict", model, file, *options, "--attach", "-c", folder)
    (one,) = observations(folder)
    assert (one.observed, one.reported) == ("liking", None) and 1 < one.result < 9
    assert one.participant == Collection(folder).pseudonym("Dana")


def test_identity_names_a_misfiled_recording_and_is_never_attached(smellkg, odours, tmp_path):
    def slip(entry):
        return entry | {"subject": "S03"} if "S01_fish_low" in entry["eeg"] else entry

    model, study = tmp_path / "who", rewrite(odours, "slip.csv", slip)
    smellkg("sense", "train", study, "--kind", "eeg", "--label", "subject", "-o", model)
    result = smellkg("sense", "predict", model, study, "--json")
    misfiled = {line["file"] for line in lines(result) if line["misfiled"]}
    assert misfiled == {str(odours / "eeg" / "S01_fish_low.edf")}
    assert "is filed under S03, but seems to be S01's" in result.stderr
    attach = ("--attach", "--about", "rose", "-c", tmp_path / "c")
    refusal = smellkg("sense", "predict", model, study, *attach, fails=True)
    assert "identities never" in refusal.stderr and not (tmp_path / "c").exists()


def test_subfolders_that_may_be_people_are_not_attached(smellkg, odours, tmp_path):
    for code, name in zip(PEOPLE, ["Rose", "Bartosz", "Chiyoko"], strict=True):
        (tmp_path / "study" / name).mkdir(parents=True)
        for file in odours.glob(f"eeg/{code}_rose*"):
            shutil.copy(file, tmp_path / "study" / name)
    study, model = tmp_path / "study", tmp_path / "m"
    smellkg("sense", "train", study, "--kind", "eeg", *QUICK, "-o", model)
    attach = ("--attach", "--about", "lemon", "-c", tmp_path / "c")
    assert "may be people" in smellkg("sense", "predict", model, study, *attach, fails=True).stderr


def test_the_report_has_scalp_maps_and_a_verdict(smellkg, panel, tmp_path):
    page = tmp_path / "report.html"
    result = smellkg("sense", "evaluate", panel, "--kind", "eeg", *QUICK, "--report", page)
    for text in (result.stdout, html := page.read_text(encoding="utf-8")):
        assert "to knowing the stimulus" in text and "simulated" in text
    assert "Scalp maps" in html


def test_inspect_summarises_and_draws_an_eeg(smellkg, panel, tmp_path):
    result = smellkg("sense", "inspect", panel / "eeg/Annelie.edf", "--plot", tmp_path / "p.svg")
    assert "eeg, 21 channels, 24 s at 256 Hz" in result.stdout and "simulated" in result.stdout
    assert "T7" in (tmp_path / "p.svg").read_text(encoding="utf-8")


def test_the_preference_experiment_leaves_out_each_subject(smellkg, panel):
    options = ("--kind", "enose+eeg", "--width", 0.125, "--epochs", 1)
    result = smellkg("sense", "bmfnet", panel, *options, "--method", "bmfnet,bmfnet-teacher,power")
    header, student, teacher = (line.split() for line in result.stdout.splitlines()[:3])
    assert header[-3:] == ["recall", "precision", "parameters"] and student[-1] < teacher[-1]
    assert "3-fold, held out by subject" in result.stderr


def test_the_identity_experiment_crosses_conditions(smellkg, odours):
    options = ("--kind", "eeg", "--label", "subject", "--condition", "label", "--json")
    (found,) = lines(smellkg("sense", "cbrnet", odours, *options, "--method", "spectrum"))
    cells = {(c["trained_on"], c["tested_on"]): c["accuracy"] for c in found["cells"]}
    assert len(cells) == 4 and min(cells.values()) > 0.7


def test_the_odour_experiment_compares_three_classifiers(smellkg, odours):
    (found,) = lines(smellkg("sense", "odours", odours, "--kind", "eeg", "--json"))
    assert (len(found["cells"]), len(found["mcnemar"])) == (6, 3) and 0 < found["friedman_p"] <= 1
    assert min(one["accuracy"] for one in found["methods"].values()) > 0.7


def test_simulate_writes_the_spectral_design_and_overwrites_nothing(smellkg, tmp_path):
    command = ("sense", "simulate", tmp_path, "--design", "spectra", "--trials", 4)
    smellkg(*command, "--labels", "../up,b", fails=True)
    smellkg(*command, "--labels", "a,b")
    options = ("--kind", "enose+spectra", "--method", "lda", "--json")
    (summary,) = lines(smellkg("sense", "evaluate", tmp_path, *options))
    assert (summary["rows"], summary["simulated"]) == (8, True)
    assert "not empty" in smellkg(*command, fails=True).stderr


def test_the_demo_gets_simulated_likings():
    vocabulary = load_vocabulary()
    records = simulated_likings(["rose", "fish"], vocabulary, lambda name: f"P{hash(name)}")
    assert all(description.sample and one.simulated for description, one in records)
    liked = [vocabulary[one.concept].label for _, one in records if one.result == "like"]
    assert liked.count("rose") > 2 * liked.count("fish")
