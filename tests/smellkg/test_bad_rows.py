"""A line of JSON Lines that cannot be read costs only itself."""

import json

import pytest

from smellkg import Collection
from smellkg.sources import Source, read_documents


@pytest.fixture
def rows(tmp_path):
    texts = "The cellar smelled of herring.", "The room smelled of lemons."
    first, last = (json.dumps({"text": text, "lang": "en"}) for text in texts)
    (path := tmp_path / "rows.jsonl").write_text(f'{first}\n{{"text": "cut\n{last}\n')
    return path


def test_read_prints_a_line_for_the_bad_row_too(smellkg, rows):
    result = smellkg("read", rows, "--json", fails=True)
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert [(each["row"], bool(each["mentions"]), "error" in each) for each in lines] == [
        ("1", True, False),
        ("2", False, True),
        ("3", True, False),
    ]
    assert "rows.jsonl: line 2 is not JSON" in result.stderr


def test_add_stores_the_good_rows_and_names_the_bad_one_each_time(smellkg, rows, tmp_path):
    for _ in range(2):
        result = smellkg("add", rows, "-c", tmp_path / "c", fails=True)
        assert "rows.jsonl: line 2 is not JSON" in result.stderr
    assert [item.row for item in Collection(tmp_path / "c").items()] == ["1", "3"]


def test_a_bad_row_does_not_take_the_id_of_a_good_one(rows):
    rows.write_text('{"id": 0, "text": "Rose"}\n{"id": 1, "te\n{"id": 2, "text": "Tar"}')
    documents = read_documents(Source.of(rows), keep_faulty=True)
    assert [each.part for each in documents] == ["0", "row 2", "2"]
