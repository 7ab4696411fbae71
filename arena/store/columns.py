"""Reading whole columns of numbers into arrays."""

import sqlite3
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray


def read_columns(connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> list[NDArray[Any]]:
    """Each column's numbers in the order of the table's key. A cell holds one, or a JSON list of them.

    Fetching rows makes a Python object of every cell. It is several times quicker to fetch each column as one text.
    """
    joined = ", ".join(f"CAST(group_concat({column}) AS BLOB)" for column in columns)
    return [_numbers(text or b"") for text in connection.execute(f"SELECT {joined} FROM {table}").fetchone()]


def _numbers(text: bytes) -> NDArray[Any]:
    text = text.translate(None, b"[]")
    if text.translate(None, b"-0123456789,"):
        return np.array(msgspec.json.decode(b"[%b]" % text, type=list[float]))
    return np.fromstring(text, np.int64, sep=",")
