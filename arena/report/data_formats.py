"""Results on stdout for other programs: JSON and CSV."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from arena import SCHEMA
from arena.report.csv_format import csv_text, rounded
from arena.results import Results
from arena.results.export import match_lines

_ROWS_PER_WRITE = 500


def print_json(results: Results, tables: Mapping[str, str]) -> None:
    print(json_text(results, tables), flush=True)


def json_text(results: Results, tables: Mapping[str, str]) -> str:
    """One object, with each of `tables` (a key and a table's name) as a list of objects."""
    document: dict[str, Any] = {
        "schema": SCHEMA,
        "name": results.name,
        "game": results.database.game.name,
        "rules": results.database.settings.rules,
        "protection": results.database.settings.protection,
        "anchor": results.anchor and {"bot": results.anchor[0], "elo": results.anchor[1]},
        **results.completion._asdict(),
    }
    for key, name in tables.items():
        table = results.table_for_programs(name)
        document[key] = [dict(zip(table.columns, map(rounded, row), strict=True)) for row in table.rows]
    return json.dumps(document, indent=2, allow_nan=False)


def print_json_lines(results: Results) -> None:
    _print(f"{line}\n".encode() for line in match_lines(results.database))


def print_csv(results: Results, name: str) -> None:
    table = results.table_for_programs(name)
    rows = iter(table.rows)
    chunks = (csv_text(chunk).encode() for chunk in iter(lambda: list(islice(rows, _ROWS_PER_WRITE)), []))
    _print(chain([csv_text([table.columns]).encode()], table.as_csv(_cells) if table.as_csv else chunks))


def _print(parts: Iterable[bytes]) -> None:
    """Write to stdout as bytes, since a file's encoding must not depend on the terminal's."""
    sys.stdout.buffer.writelines(parts)
    sys.stdout.buffer.flush()


@lru_cache(maxsize=1024)
def _cells(values: tuple[object, ...]) -> bytes:
    return csv_text([values]).removesuffix("\n").encode()
