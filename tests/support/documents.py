"""Writing text as Word, RTF, HTML and PDF files and archives, and reading raw input back."""

import html
import io
import tarfile
import textwrap
import zipfile

from metaphor.corpus.inputs import find_inputs
from metaphor.corpus.raw.documents import read_documents
from metaphor.corpus.raw.records import RawOptions
from tests.support.corpora import write


def read(path, lang="en", encoding="utf-8", **columns):
    files = find_inputs([path], encoding, options=RawOptions(lang, **columns)).files
    return [document for file in files for document in read_documents(file)]


def paragraphs(document):
    return [" ".join(part.split()) for part in document.text.split("\n\n") if part.strip()]


def documents(path, **options):
    """The id, the paragraphs and the fields of each."""
    return [(d.id, d.text and paragraphs(d), d.metadata) for d in read(path, **options)]


def as_text(path, parts):
    return write(path.with_suffix(".txt"), "\n\n".join(parts).replace("\n", "\r\n").encode())


def as_word(path, parts):
    import docx

    document = docx.Document()
    for part in parts:
        document.add_paragraph(part)
    document.save(path := path.with_suffix(".docx"))
    return path


def as_rtf(path, parts):
    def escaped(part):
        letters = (c if c.isascii() else f"\\u{ord(c)}?" for c in part)
        return "".join(letters).replace("\n", "\\line ")

    body = "".join(f"\\pard {escaped(part)}\\par\r\n" for part in parts)
    return write(path.with_suffix(".rtf"), "{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}" + body + "}")


def as_html(path, parts):
    body = "\n".join(f"<p>{html.escape(part)}</p>".replace("\n", "<br>") for part in parts)
    return write(path.with_suffix(".html"), f"<html><body>{body}</body></html>")


def as_pdf(path, parts, lines_on_a_page=12, head="The Annual Report {}", foot="{}"):
    lines = []
    for part in parts:
        lines += [*(piece for line in part.split("\n") for piece in textwrap.wrap(line, 90)), ""]
    pages = []
    for number, start in enumerate(range(0, len(lines), lines_on_a_page), 1):
        body = enumerate(lines[start : start + lines_on_a_page])
        margins = [(750, head.format(number)), (50, foot.format(number))]
        pages.append([margins[0], *((700 - 13 * row, line) for row, line in body), margins[1]])
    return pdf(path.with_suffix(".pdf"), pages)


def pdf(path, pages):
    """Each page is a list of lines, each with its height above the page's foot in points."""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    tree = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>"
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", tree, font]
    for lines in pages:
        shown = ((y, text.encode("cp1252").hex()) for y, text in lines if text)
        stream = "\n".join(f"BT /F 11 Tf 60 {y} Td <{text}> Tj ET" for y, text in shown)
        links = f"/Parent 2 0 R /Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page {links} /Resources << /Font << /F 3 0 R >> >> >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = (
        f"trailer << /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(content)}\n%%EOF"
    )
    return write(path, content + table + trailer)


def archive(path, files):
    files = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
        return path
    codec = {".tar": "", ".xz": "xz"}.get(path.suffix, "gz")
    with tarfile.open(path, f"w:{codec}") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path
