import json
from dataclasses import replace
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smellkg.errors import SmellKGError
from smellkg.records import Description
from smellkg.sources import Source, read_documents
from tests.formats import DUBLIN_CORE, WORD, epub, pdf, tei, write


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def read(name, content, **catalogued):
        path = write(folder / name, content)
        return read_documents(replace(Source.of(path), description=Description(**catalogued)))

    return read


def test_plain_text_is_untouched(read):
    text = "  Ge-\r\nruch der Roſe 🌹\r\n"
    [document] = read("a.MD", text, title="A")
    assert (document.text, document.part, document.pages) == (text, None, ())
    assert document.description.title == "A"


def test_a_pdf_keeps_its_pages_and_not_its_junk(read):
    info = "/Title(Microsoft Word - a.doc)/Author(Ann)/CreationDate(D:20200101)"
    [document] = read("a.pdf", pdf(["A sweet per-", "fume."], [], ["Tar."], info=info))
    assert document.text == "A sweet per-\nfume.\n\n\n\nTar."
    assert document.pages == (0, 20, document.text.index("Tar"))
    assert document.description == Description(author="Ann")


def test_word_gives_the_text_as_last_edited(read):
    body = """<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Ro</w:t></w:r>
        <w:del><w:r><w:delText>xx</w:delText></w:r></w:del><w:ins><w:r><w:t>se</w:t></w:r></w:ins>
        <w:r><w:tab/><w:instrText>PAGE</w:instrText><w:t>oil</w:t></w:r></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>Tar</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    parts = {
        "word/document.xml": WORD.format("document", body),
        "word/footnotes.xml": WORD.format("footnotes", "<w:p><w:t>Musk</w:t></w:p>"),
        "docProps/core.xml": f"<core {DUBLIN_CORE}><dc:title>Oils</dc:title>"
        "<dc:creator>Microsoft Office User</dc:creator></core>",
    }
    [document] = read("a.docx", parts)
    assert (document.text, document.description) == ("Rose oil\n\nTar\n\nMusk", Description("Oils"))


def test_an_epub_is_read_in_the_order_of_its_spine(read):
    [document] = read("a.epub", epub())
    assert document.text == "Un\n\nLa fumée\xa0!"
    assert document.description == Description("Fleurs", date="1857", language="fr")
    assert read("a.epub", epub("2011-05-01"))[0].description.date is None


def test_html_gives_what_a_reader_sees_and_the_catalogue_wins(read):
    page = """<meta charset="iso-8859-1"><title>Page</title>
        <meta name="DC.creator" content="Zoë"><style>p {}</style>
        <nav>Home</nav><h1>Crème</h1><p>A <b>ro</b>se<!-- no -->, and
        tar<br>smoke<script>musk()</script>.<p hidden>Civet<p>End"""
    [document] = read("a.html", page.encode("cp1252"), title="Catalogued")
    assert document.text == "Crème\n\nA rose, and tar\nsmoke.\n\nEnd"
    assert document.description == Description("Catalogued", "Zoë")


def test_old_pages_keep_their_paragraphs(read):
    [document] = read("a.htm", "Rose<BR>\n<br/>Tar<pre>Ge-\nruch\n\nMusk</pre>Civet\noil")
    assert document.text == "Rose\n\nTar\n\nGe-\nruch\n\nMusk\n\nCivet oil"


def test_tei_gives_one_reading_its_pages_and_the_date_of_the_work(read):
    header = """<fileDesc><titleStmt><title>Düfte</title><author><persName><forename>Jo</forename
        ><surname>Roth</surname><idno>77</idno></persName></author></titleStmt>
        <publicationStmt><date>2015</date><idno type="URL">https://archive.example/1</idno>
        <availability><licence target="https://licence.example/by"/></availability>
        </publicationStmt><sourceDesc><bibl><pubPlace>Jena</pubPlace><date when="1750"/></bibl>
        </sourceDesc></fileDesc><langUsage><language ident="deu"/></langUsage>"""
    body = """<pb xml:id="a"/><p xml:id="a">Der Ge
        <lb break="no"/>ruch<note>Am <hi>Rand</hi>.</note> der <choice> <sic>Rofe</sic>
        <corr>Rose</corr> </choice>. <fw>12</fw><pb/>Teer</p>"""
    [document] = read("a.xml", tei(body, header))
    assert document.text == "Der Geruch der Rose.\nTeer\n\nAm Rand."
    assert document.pages == (0, document.text.index("Teer"))
    links = ("https://archive.example/1", "https://licence.example/by")
    assert document.description == Description("Düfte", "Jo Roth", "1750", "Jena", "de", *links)


@given(st.lists(st.from_regex(r"[aſ🌹<&]{1,3}( [bé]{1,3})?", fullmatch=True), min_size=1))
def test_each_page_starts_at_its_offset(read, pages):
    [document] = read("a.tei", tei("".join(f"<pb/><p> {escape(page)}\n</p>" for page in pages)))
    ends = [*document.pages[1:], None]
    cut = [document.text[start:end] for start, end in zip(document.pages, ends, strict=True)]
    assert [page.rstrip() for page in cut] == pages


def test_each_row_of_a_table_is_a_document(read):
    table = 'ID;Sentence;Lang;Genre\nx;"Rose;\nmusk";French;verse\n;;de;\nx;Tar;;\n'
    rows = read("a.csv", table, language="en")
    assert [(row.text, row.part, row.description.language) for row in rows] == [
        ("Rose;\nmusk", "x", "fr"),
        ("", "2", "de"),
        ("Tar", "x (row 3)", "en"),
    ]
    assert rows[0].description == Description(language="fr", facets={"genre": "verse"})


@given(st.lists(st.text() | st.just(" nan\u2028\x85 "), min_size=1), st.booleans())
def test_json_lines_texts_come_back_exactly(read, texts, escaped):
    lines = [json.dumps({"text": text, "frames": []}, ensure_ascii=escaped) for text in texts]
    assert [row.text for row in read("a.jsonl", "\r\n\n".join(lines))] == texts


def test_a_bad_line_is_named_and_keeps_its_place_among_the_good_ones(tmp_path):
    lines = ['{"text": "Rose"}', "", '{"text": "cut', '{"title": "a"}', '\ufeff{"text": "Tar"}']
    source = Source.of(write(tmp_path / "a.jsonl", "\n".join(lines)))
    rows = read_documents(source, keep_faulty=True)
    assert [(row.part, row.text, (row.fault or "")[:16]) for row in rows] == [
        ("1", "Rose", ""),
        ("2", "", "line 3 is not JS"),
        ("3", "", "line 4 is not an"),
        ("4", "Tar", ""),
    ]
    with pytest.raises(SmellKGError, match=r"a\.jsonl: line 1 is not JSON"):
        read_documents(Source.of(write(source.path, "id,text\n1,Rose")), keep_faulty=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "fullText,objectDate,sourceUrl,lang\nRose,1650,https://x.test/,NA"),
        ("a.jsonl", '{"fullText": "Rose", "objectDate": 1650, "sourceUrl": "https://x.test/"}'),
    ],
)
def test_headers_may_be_in_camel_case(read, name, content):
    [row] = read(name, content)
    found = row.text, row.description.date, row.description.source_url, row.description.language
    assert found == ("Rose", "1650", "https://x.test/", None)


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
DRM = {"META-INF/encryption.xml": '<e><CipherReference URI="OPS/a.xhtml"/></e>'}
BAD_FILES = {
    "empty.txt": ("", "is empty"),
    "blank.txt": (" \n", "holds no text"),
    "binary.txt": (bytes(range(256)) * 9, "is not text"),
    "scan.pdf": (pdf([], []), "needs OCR"),
    "locked.pdf": (pdf(["Rose"], trailer=LOCK), "is encrypted"),
    "page.pdf": ("<html>", "is not a PDF"),
    "locked.docx": (b"\xd0\xcf\x11\xe0", "is encrypted"),
    "other.docx": ({"a": "b"}, "is not a Word document"),
    "cut.epub": ("PK\3\4", "is not an EPUB"),
    "locked.epub": (epub() | DRM, "DRM"),
    "other.xml": ("<svg/>", "not TEI"),
    "laughs.xml": (f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{LAUGHS}]>{tei("&e9;")}', "amplification"),
    "deep.html": ("<div>" * 5000 + "Rose", "limit of 2048 levels"),
    "list.csv": ("file,title\na,b\n", "no column called 'text'"),
    "header.csv": ("id,text\n", "has no rows"),
    "cut.jsonl": ('{"text": "a"}\n{"text', "line 2 is not JSON"),
    "list.jsonl": ('[\n{"text": "a"},\n{"text": "b"}\n]', "is one JSON list"),
    "other.jsonl": ('{"title": "a"}', 'line 1 is not an object with a "text"'),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_by_name_with_its_cause(read, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(SmellKGError, match=f"{name}: .*{cause}") as refusal:
        read(name, content)
    assert str(refusal.value).count(name) == 1


def test_xml_cannot_pull_in_another_file(read, tmp_path):
    (tmp_path / "diary").write_text("private")
    entity = f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{(tmp_path / "diary").as_uri()}">]>'
    with pytest.raises(SmellKGError, match="self-contained"):
        read("a.xml", entity + tei("&e;"))
    (tmp_path / "rules").write_text('<!ENTITY e "private">')
    with pytest.raises(SmellKGError, match="self-contained"):
        read("a.xml", f'<!DOCTYPE TEI SYSTEM "{(tmp_path / "rules").as_uri()}">' + tei("&e;"))
    assert read("a.xml", '<!DOCTYPE TEI SYSTEM "lost.dtd">' + tei("Rose"))[0].text == "Rose"
    assert read("a.xml", '<!DOCTYPE TEI [<!ENTITY e "é">]>' + tei("&e;"))[0].text == "é"
