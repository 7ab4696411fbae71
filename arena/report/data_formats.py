"""Results on stdout for other programs: JSON and CSV."""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Mapping
from typing import Any

from arena.results import Results
from arena.results.export import SCHEMA, match_objects
from arena.text import printable


def print_json(results: Results, tables: Mapping[str, str]) -> None:
    """One object, with each of `tables` (a key and a table's name) as a list of objects."""
    document: dict[str, Any] = {
        "schema": SCHEMA,
        "name": results.name,
        "protection": results.database.settings.protection,
        "anchor": results.anchor and {"bot": results.anchor[0], "elo": results.anchor[1]},
    }
    for key, name in tables.items():
        table = results.table(name)
        document[key] = [dict(zip(table.columns, map(_rounded, row), strict=True)) for row in table.rows]
    print(json.dumps(document, indent=2, allow_nan=False))


def print_json_lines(results: Results) -> None:
    for match in match_objects(results.database):
        print(json.dumps(match, separators=(",", ":"), check_circular=False))


def print_csv(results: Results, name: str) -> None:
    table = results.table(name)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(table.columns)
    writer.writerows([_inert(cell) if isinstance(cell, str) else _rounded(cell) for cell in row] for row in table.rows)


def _rounded(value: object) -> object:
    return round(value, 6) if isinstance(value, float) else value


def _inert(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking a cell for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
