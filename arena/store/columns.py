"""Reading whole columns of numbers into arrays."""

import sqlite3
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def read_columns(connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> list[NDArray[Any]]:
    """In the order of the table's key. Raises `ValueError` if a cell holds no number.

    Fetching rows makes a Python object of every cell. It is several times quicker to fetch each column as one text.
    """
    joined = ", ".join(f"CAST(group_concat({column}) AS BLOB)" for column in columns)
    rows, *texts = connection.execute(f"SELECT count(*), {joined} FROM {table}").fetchone()
    arrays = []
    for column, text in zip(columns, texts, strict=True):
        array: NDArray[Any] = np.zeros(0, np.int64)
        if text and text.translate(None, b"-0123456789,"):  # a fraction, whose last digits the text leaves out
            array = np.fromiter((cell for (cell,) in connection.execute(f"SELECT {column} FROM {table}")), float)
        elif text:
            array = np.fromstring(text, np.int64, sep=",")
        if len(array) != rows or np.isnan(array).any():
            raise ValueError(f"a row of {table} lacks a number")
        arrays.append(array)
    return arrays
