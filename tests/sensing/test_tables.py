import csv
import datetime
import math
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensing import limits, tables
from sensing.errors import SensingError
from sensing.numerals import parse_numbers
from sensing.tables import read_rows, read_table, read_text

CLEAN = [
    {"file": "a.txt", "label": "rose, dried", "year": "1625"},
    {"file": "b.txt", "label": "crème", "year": ""},
]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("L’odeur de la crème brûlée\r\n", "cp1252"),
        ("Der süße Geruch der Äpfel\r", "cp1252"),
        ("title\r\nop ’t Vat.\r\nals ’t blaauwe\r\n", "cp1252"),
        ("title\rL’odeur de la crème brûlée\r", "mac_roman"),
        ("title\r\nDer süße Geruch der Äpfel\r\n", "mac_roman"),
        ("Vonj po češnjah in rožah\n", "cp1250"),
        ("Vonj po češnjah 🌹\r\n", "utf-16"),
        ("Vonj po češnjah in rožah\n", "latin2"),
        ("Più odore", "utf-8-sig"),
        ('<meta charset="latin1">é', "utf-8"),
        pytest.param("a " * 200_000 + "é", "utf-8", id="late accent"),
        ("Der Ge-\fruch\fder Roſe", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_comes_back_as_it_was_saved(saved, text, encoding):
    assert read_text(saved(text, encoding)) == text


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_utf8_is_never_misread(text):
    assert tables.decode(text.encode(), "sample") == text


def test_a_binary_file_is_refused_by_name(saved):
    with pytest.raises(SensingError, match=r"table\.csv: is not text"):
        read_text(saved("".join(map(chr, range(256))) * 4, "latin-1"))


@pytest.mark.parametrize(
    "text",
    [
        'file,label,year\na.txt,"rose, dried",1625\nb.txt,crème,\n',
        "\ufeffFile ; LABEL;Year\r\na.txt;rose, dried;1625\r\n;;\r\n\r\nb.txt;crème\r\n",
        "file\tlabel\tyear\ra.txt\trose, dried\t1625\rb.txt\tcrème\t\r",
        'Study, May\n\nfile, label, year\na.txt, "rose, dried", 1625\nb.txt, crème,\n',
        ";Study;;;\n;file;label;year;\n;a.txt;rose, dried;1625;\n;b.txt;crème;;\n",
        "```csv\nfile;label;year\na.txt;rose, dried;1625\nb.txt;crème;\n```\n",
        "sep=|\nfile|label|year\na.txt|rose, dried|1625\nfile|label|year\nb.txt|crème|\n",
    ],
)
@pytest.mark.parametrize("expected", [(), ("file",)])
def test_a_table_reads_the_same_however_it_was_saved(saved, text, expected):
    assert read_table(saved(text), expected) == CLEAN


def test_a_spreadsheet_reads_like_the_clean_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Study"], [], ["File", "Label", "Year"], ["a.txt", "rose, dried", 1625.0]):
        book.active.append(row)
    book.active.append(["b.txt", "crème"])
    book.save(tmp_path / "table.XLSX")
    assert read_table(tmp_path / "table.XLSX") == CLEAN
    book.active.append([datetime.date(1950, 3, 1), 0.25])
    book.save(tmp_path / "table.XLSX")
    assert read_rows(tmp_path / "table.XLSX")[-1] == ["1950-03-01", "0.25", ""]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("** 2016/5/19 **\n 1.5   2e3 -3 \n4 5 6\n", ["4", "5", "6"]),
        ("1,5 2,5\n3,5 4,5\n", ["3,5", "4,5"]),
        ("1,5;2,5\n3,5;4,5\n", ["3,5", "4,5"]),
        ("1, 2\n3, 4\n", ["3", "4"]),
        ("1\t2\t3\n4\t\t6\n", ["4", "", "6"]),
        ('id\ttext\n1\t"Fie," he said\n', ["1", '"Fie," he said']),
    ],
)
def test_the_separator_is_found(saved, text, row):
    assert read_rows(saved(text))[-1] == row


def test_an_expected_name_finds_a_header_and_not_a_value(saved):
    assert read_table(saved("Saved:,1 May\nid,text\n1,a"), ["text"]) == [{"id": "1", "text": "a"}]
    assert read_table(saved("id,kind\n1,text"), ["text"]) == [{"id": "1", "kind": "text"}]


def test_one_column_is_not_split_at_its_commas(saved):
    path = saved("Quotations\ntext\nA rose, he said\nSmoke, and tar\n")
    assert read_table(path, ["text"]) == [{"text": "A rose, he said"}, {"text": "Smoke, and tar"}]


@given(
    st.lists(st.lists(st.text('ab,;\t"\né'), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_written_tables_come_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "text"], *rows])
    stripped = [{"id": key.strip(), "text": text.strip()} for key, text in rows]
    assert read_table(path, ["text"]) == [row for row in stripped if any(row.values())]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n,,\n", "is empty"),
        ("file,label,Label\na,b,c\n", "2 columns are called 'label'"),
        ("file,label\na,rose, dried\n", "has 3 cells and the header has 2"),
        ('file,label\na,"rose\nb,tar\n', "row 2 has a stray quote"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(SensingError, match=rf"table\.csv: .*{cause}"):
        read_table(saved(text), ["file"])


def test_notes_and_hidden_or_empty_sheets_are_passed_over(tmp_path):
    book = openpyxl.Workbook()
    for name in ("Read me", "Old", "Samples", "More"):
        for row in (["sheet", "year"], [name, 1625]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "table.xlsx")
    assert read_table(tmp_path / "table.xlsx") == [{"sheet": "Samples", "year": "1625"}]


def test_a_false_or_swollen_spreadsheet_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "table.xlsx"
    path.write_text("<html>")
    with pytest.raises(SensingError, match="is not a spreadsheet"):
        read_rows(path)
    monkeypatch.setattr(limits, "MEGABYTES", 1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2_000_000)
    with pytest.raises(SensingError, match="limit of 1 MB"):
        read_rows(path)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234", "−2E3", ".5"], [1.234, -2000, 0.5]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["0,123"], [0.123]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234,5", "1 000"], [1234.5, 1000]),
        (["１２．５", "－3"], [12.5, -3]),
        (["", "n/a", "7"], [math.nan, math.nan, 7]),
    ],
)
def test_the_decimal_mark_is_decided_over_all_cells(cells, numbers):
    assert parse_numbers(cells) == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,234", "5"], "decimals or thousands"),
        (["1,5", "2.5"], "different decimal marks"),
        (["1", "Rose"], "'Rose' is not a number"),
        (["1e999"], "too large"),
        (["-"], "not a number"),
    ],
)
def test_unclear_numbers_are_refused(cells, cause):
    with pytest.raises(SensingError, match=rf"a\.csv: .*{cause}"):
        parse_numbers(cells, "a.csv")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(".,"))
def test_written_numbers_come_back(numbers, mark):
    numbers = [0.5, *numbers]
    assert parse_numbers([repr(number).replace(".", mark) for number in numbers]) == numbers
