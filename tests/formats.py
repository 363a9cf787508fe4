"""Small files in the formats that users bring."""

import io
import zipfile

WORD = '<w:{0} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{1}</w:{0}>'
DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def write(path, content):
    """Bytes, a text, or the members of a ZIP archive."""
    content = zipped(content) if isinstance(content, dict) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pdf(*pages, info="", trailer=""):
    """A PDF with these lines on each page. It has no cross-reference table; readers rebuild it."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    objects.append(f"<<{info}>>")
    for lines in pages:
        stream = "BT /F 12 Tf 14 TL 50 700 Td " + "".join(f"({line})' " for line in lines) + "ET"
        page = f"/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}"
        objects.append(f"<</Type/Page{page}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF"


def tei(body, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>'
        f"<text><body>{body}</body></text></TEI>"
    )


def epub(date="1857"):
    return {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f"""<package {DUBLIN_CORE}><metadata><dc:title>Fleurs</dc:title>
            <dc:language>fr-FR</dc:language><dc:date>{date}</dc:date></metadata>
            <manifest><item id="a" href="a.xhtml"/><item id="b" href="b%201.xhtml"/></manifest>
            <spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
        "OPS/a.xhtml": "<html><body><p>La fumée&nbsp;!</p></body></html>",
        "OPS/b 1.xhtml": '<?xml version="1.0"?><html><head><title/></head><body>Un</body></html>',
    }
