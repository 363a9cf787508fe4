import os

import pytest

from detectors.errors import DetectorError
from detectors.memory import recall


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    recall("model", ["a diary"], lambda new: [b"result"])
    [path] = tmp_path.iterdir()
    return path


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_their_owner_can_read_the_analyses(kept):
    assert kept.stat().st_mode & 0o077 == 0


def test_a_damaged_cache_is_named(kept):
    kept.write_bytes(b"no database" * 100)
    with pytest.raises(DetectorError, match=f"{kept.name}.*can be deleted"):
        recall("model", ["a diary"], lambda new: [b"result"])
