"""The cells of a table as people save it: CSV with any usual separator and encoding, or an Excel workbook."""

import csv
import io
import logging
import math
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from arena.errors import InputError
from arena.text import one_line
from arena.units import show_size

MAX_SIZE = 20 << 20
MAX_ROWS = 20_000
"""More than a class may have students, since a list can also have titles and a row for each section."""
TOP_ROWS = 100
"""The headings must be within this many rows of the start."""
_MAX_ROW_LENGTH = 1 << 20
_MAX_CELLS = 2_000_000
"""In a sheet, with the empty ones, which take no room in the file."""
_SAMPLE = 1 << 16
"""So many characters show which separator a file has."""
_SEPARATORS = "\t;,"
# Code pages are so alike that a free guess turns Bjørk into Bjřrk, so only the commonest is tried. It
# comes last: the library's own ranking would take NÚÑEZ in UTF-8 for that code page.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")

log = logging.getLogger(__name__)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_sheets(file: Path) -> dict[str, list[Row]]:
    """Each sheet by its title. Rows without a letter or a digit, such as a rule or a code fence's end, are left out."""
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_SIZE + 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    _check_size(file, len(content))
    if content.startswith(b"PK\x03\x04"):
        return _workbook(file, content)
    text = _decoded(file, content).rstrip(f"{_SEPARATORS} \r\n")  # a spreadsheet may save a million empty rows
    cells = {separator: _cells_in_line(file, text[:_SAMPLE], separator) for separator in _SEPARATORS}
    separator = max(cells, key=cells.__getitem__) if any(cells.values()) else ","
    return {"": _with_content(file, _parse(file, text, separator))}


def _check_size(file: Path, size: int) -> None:
    if size > MAX_SIZE:
        raise InputError(f"{file} is larger than the limit of {show_size(MAX_SIZE)}")


def _with_content(file: Path, rows: Iterable[Row]) -> list[Row]:
    kept = list(islice((row for row in rows if re.search(r"[^\W_]", "".join(row.cells))), MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise InputError(f"{file} passes the limit of {MAX_ROWS:,} rows")
    return kept


def _decoded(file: Path, content: bytes) -> str:
    possible = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    found = min(possible, key=lambda each: each.encoding == "cp1252", default=None)
    if found is None or (found.encoding == "cp1252" and found.chaos > 1):
        raise InputError(f"{file} is not text in UTF-8, UTF-16 or Windows-1252: save it as CSV UTF-8 or as .xlsx")
    if found.encoding == "cp1252":
        log.warning("%s is read as Windows-1252. If that garbles a name, save it as CSV UTF-8 or as .xlsx", file)
    return str(found)


def _cells_in_line(file: Path, text: str, separator: str) -> int:
    """How many cells this separator puts into rows of one width. A title, or a comma in a name, adds few."""
    widths: Counter[int] = Counter()
    with suppress(InputError):  # the whole file is read later, and that names the cause
        widths.update(len(row.cells) for row in islice(_parse(file, text, separator), TOP_ROWS))
    return max((width * rows for width, rows in widths.items() if width > 1 and rows > 1), default=0)


def _parse(file: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows of a CSV text. It stops at a limit without looking at the rest."""
    row_length = 0

    def lines() -> Iterator[str]:
        nonlocal row_length
        for line in _LINE.finditer(text):
            row_length += line.end() - line.start()
            if row_length > _MAX_ROW_LENGTH:
                raise InputError(f"{file} has a row that passes the limit of {_MAX_ROW_LENGTH:,} characters")
            yield line[0]

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            row_length = 0
            yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"{file}, line {reader.line_num}: {error}") from None


def _workbook(file: Path, content: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    try:
        _check_size(file, sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # of styles that it does not know
            closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
        ):
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state a wrong size
                sheets[sheet.title] = _with_content(file, _sheet_rows(file, sheet.iter_rows()))
            return sheets
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, in the XML parser or in openpyxl
        cause = one_line(str(error))
        raise InputError(f"{file} cannot be read as a workbook ({cause}): save it as .xlsx or as CSV UTF-8") from None


def _sheet_rows(file: Path, rows: Iterable[Sequence[object]]) -> Iterator[Row]:
    cells = 0
    for line, row in enumerate(rows, 1):
        cells += len(row) or 1
        if cells > _MAX_CELLS:
            raise InputError(f"{file} has a sheet that passes the limit of {_MAX_CELLS:,} cells: save it as CSV UTF-8")
        yield Row(line, list(map(_shown, row)))


def _shown(cell: object) -> str:
    """As Excel shows it, so that the id 17 in the format 0000 is 0017."""
    value, form = getattr(cell, "value", None), getattr(cell, "number_format", None) or ""
    if isinstance(value, int | float) and value % 1 == 0:
        return str(int(value)).zfill(0 if form.strip("0") else len(form))
    return "" if value is None else str(value)
