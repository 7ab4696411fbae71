"""Reading what `arena grade` wrote."""

import codecs
import csv
import io


def read_gradebook(folder, delimiter=","):
    content = (folder / "grades.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8)  # without it, Excel garbles the accents
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter)
    return {row["bot"]: row for row in rows}
