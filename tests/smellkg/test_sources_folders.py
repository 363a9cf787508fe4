import subprocess
import sys
import unicodedata

import openpyxl
import pytest

from smellkg.errors import USER_ERRORS
from smellkg.records import Description, Problem
from smellkg.sources import Source, gather


@pytest.fixture
def shelf(tmp_path):
    def fill(*names, catalogue=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("A rose.")
        if catalogue:
            (tmp_path / "Metadata.CSV").write_text(catalogue, encoding="utf-8")
        return tmp_path

    return fill


def gathered(*locations, **options):
    found = list(gather(locations, **options))
    return [f for f in found if isinstance(f, Source)], [f for f in found if isinstance(f, Problem)]


def titles(sources):
    return [source.description.title for source in sources]


def test_a_folder_gives_its_texts_and_pictures_in_order(shelf):
    passed_over = [".hidden.txt", ".git/a.txt", "~$lock.docx", "Thumbs.db"]
    collection = ["collection/collection.json", "collection/files/a.txt"]
    folder = shelf("b/a.txt", "Früchte (1).JPG", "a.txt", "苹果.webp", *passed_over, *collection)
    sources, problems = gathered(folder, folder / "a.txt", folder / "b")
    assert [(source.name, source.kind) for source in sources] == [
        ("a.txt", "text"),
        ("a.txt", "text"),
        ("Früchte (1).JPG", "picture"),
        ("苹果.webp", "picture"),
    ]
    assert len({source.origin for source in sources}) == 4
    assert problems == []


def test_what_is_named_and_unusable_fails_and_the_rest_is_given(shelf):
    folder = shelf("a.txt", "song.mp3")
    sources, problems = gathered(folder / "song.mp3", folder / "lost.txt", folder / "a.txt")
    assert [source.name for source in sources] == ["a.txt"]
    assert [problem.failed for problem in problems] == [True, True]
    assert "song.mp3: is not a supported" in problems[0].message
    assert "lost.txt: no such file" in problems[1].message
    assert [problem.failed for problem in gathered(folder)[1]] == [False]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_a_link_does_not_lead_out_of_the_folder(shelf):
    folder = shelf("public/a.txt", "diary.txt")
    (folder / "public/up").symlink_to(folder)
    sources, [remark] = gathered(folder / "public")
    assert [source.name for source in sources] == ["a.txt"]
    assert "up: is a link" in remark.message


def test_a_catalogue_fills_fields_and_facets(shelf):
    catalogue = (
        "Our paintings\nFile_Name;Titel;Artist;Year;URL;Licence;Lang;ID;Gallery\n"
        "a.jpg;=1+1;Ruysch;c. 1700;https://museum.example/1;CC0;Dutch;SK-1;East\n"
        "b.jpg;;;nan;javascript:alert(1);;;;\n"
    )
    (first, second), problems = gathered(shelf("a.jpg", "b.jpg", catalogue=catalogue))
    assert first.description == Description(
        *("=1+1", "Ruysch", "c. 1700", None, "nl", "https://museum.example/1", "CC0", "SK-1"),
        facets={"gallery": "East"},
    )
    assert (second.description.source_url, second.description.date, problems) == (None, None, [])


@pytest.mark.parametrize(
    ("typed", "code"),
    {
        **dict.fromkeys(["DE", "de-AT", "ger", "deu", "German", "Deutsch", "allemand"], "de"),
        **dict.fromkeys(["slv", "Slovene", "slovenščina"], "sl"),
        **{"Français": "fr", "dut": "nl", "Latin": "la", "various": None, "und": None},
    }.items(),
)
def test_a_language_becomes_its_code(shelf, typed, code):
    [source], _ = gathered(shelf("a.txt", catalogue=f"file,language\na.txt,{typed}"))
    assert source.description.language == code


@pytest.mark.parametrize(
    "key",
    [
        *("old/Früchte.1.jpg", "old\\FRÜCHTE.1.JPG", "./old/Früchte.1.jpg", "früchte.1.jpg"),
        *("Früchte.1", unicodedata.normalize("NFD", "Früchte.1.jpg"), "Q:\\scans\\Früchte.1.jpg"),
    ],
)
def test_a_row_finds_its_file_by_path_name_or_stem(shelf, key):
    sources, problems = gathered(shelf("old/Früchte.1.jpg", catalogue=f"file,title\n{key},Fruit"))
    assert (titles(sources), problems) == (["Fruit"], [])


@pytest.mark.parametrize(
    ("rows", "cause"), [("a.jpg,One", "fits 2 files"), ("x/a.jpg,One\nx/a.jpg,Two", "disagree")]
)
def test_an_ambiguous_join_is_reported_and_not_guessed(shelf, rows, cause):
    sources, [problem] = gathered(shelf("x/a.jpg", "y/a.jpg", catalogue=f"file,title\n{rows}"))
    assert titles(sources) == [None, None]
    assert problem.failed
    assert cause in problem.message


def test_a_row_for_one_file_is_not_given_to_its_namesake(shelf):
    folder = shelf("a.jpg", "x/a.jpg", catalogue="file,title\na.jpg,Top")
    assert titles(gathered(folder)[0]) == ["Top", None]
    assert titles(gathered(folder / "x", metadata=folder / "Metadata.CSV")[0]) == [None]


def test_unmatched_rows_are_a_remark_unless_one_file_was_named(shelf):
    folder = shelf("a.txt", catalogue="file,title\na.txt,A\nlost.txt,B")
    _, [remark] = gathered(folder)
    assert not remark.failed
    assert remark.message.endswith("1 row matches no file: lost.txt")
    sources, problems = gathered(folder / "a.txt")
    assert (titles(sources), problems) == (["A"], [])


def test_the_given_catalogue_wins_and_is_not_a_text(shelf):
    folder = shelf("1625.txt", catalogue="file,title,author\n1625.txt,Old,Ann")
    book = openpyxl.Workbook()
    book.active.append(["Title", "Id"])
    book.active.append(["New", 1625.0])
    book.save(folder / "list.xlsx")
    [source], _ = gathered(folder, metadata=folder / "list.xlsx")
    assert source.description == Description("New", "Ann", catalogue_id="1625")


def test_what_an_export_adds_to_values_is_dropped(shelf):
    catalogue = "file,title,year\n12.0,Still\xa0life\0,1625.0\n" + "\n" * 200
    [source], _ = gathered(shelf("12.jpg", catalogue=catalogue))
    assert source.description == Description("Still life", date="1625")


def test_files_that_share_an_id_stay_apart(shelf):
    sources, _ = gathered(shelf("r.jpg", "v.jpg", catalogue="file,id\nr.jpg,7\nv.jpg,7"))
    assert [s.description for s in sources] == [Description(facets={"identifier": "7"})] * 2


def test_a_catalogue_with_no_file_column_is_named(shelf):
    folder = shelf("a.txt", catalogue="title,author\nA,B")
    sources, [problem] = gathered(folder)
    assert len(sources) == 1
    assert "Metadata.CSV: has no column called 'file'" in problem.message
    with pytest.raises(USER_ERRORS, match="has no column called 'file'"):
        gathered(folder, metadata=folder / "Metadata.CSV")


def test_format_libraries_are_not_imported_until_needed():
    code = "import sys, smellkg.sources; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "pypdfium2", "httpx2", "babel", "pandas"} & set(modules)
