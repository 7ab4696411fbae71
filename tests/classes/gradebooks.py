"""Reading what `arena grade` wrote."""

import base64
import codecs
import csv
import html
import io
import re
import zlib

from PIL import Image


def read_gradebook(folder, delimiter=","):
    content = (folder / "grades.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8)  # without it, Excel garbles the accents
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter)
    return {row["bot"]: row for row in rows}


def text_in(kind, data):
    """A chart's pixels are no text, but its metadata is."""
    content = base64.b64decode(data)
    return str(Image.open(io.BytesIO(content)).text) if kind == "image/png" else content.decode()


def text_of(page):
    """With its packed parts decoded, since base64 hides a name that is there and can spell one that is not."""
    text = re.sub(r"data:([^;,]+);base64,([\w+/=\s]+)", lambda found: text_in(*found.groups()), page.read_text())
    compressed = r'(?<=")e[AFJN][A-Za-z0-9+/=]{20,}(?=")'  # a match's export, or its pictures
    text = re.sub(compressed, lambda data: zlib.decompress(base64.b64decode(data[0])).decode(), text)
    return re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), html.unescape(text))
