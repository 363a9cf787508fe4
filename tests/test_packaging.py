import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.build import build_wheel

ROOT = Path(__file__).parents[1]
PACKAGES = ("smellkg", "detectors", "sensing", "web")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_the_wheel_holds_every_tracked_file_of_the_packages(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    tracked = subprocess.check_output(["git", "ls-files", "-z", *PACKAGES], encoding="utf-8")
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert set(tracked.rstrip("\0").split("\0")) - held == set()
    assert {name.split("/")[0] for name in held} == set(PACKAGES)


def test_every_dependency_has_an_upper_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    assert [each for group in groups for each in group if not {"<", "~"} & set(each)] == []
