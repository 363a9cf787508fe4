from importlib.resources import files
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from smellkg import Analyst
from smellkg.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are absent")
    return folder


@pytest.fixture(scope="session")
def photographs():
    """Two real photographs that scikit-image ships."""
    folder = Path(str(files("skimage"))) / "data"
    return {"coffee": folder / "coffee.png", "cat": folder / "chelsea.png"}


@pytest.fixture(scope="session")
def analyst():
    return Analyst()


@pytest.fixture(scope="session")
def smellkg():
    """Runs the command line in this process."""

    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
