"""A network's arithmetic, in whole numbers so that every machine agrees. `c_layers.pxd` has the same in C."""

from collections.abc import Sequence
from operator import mul

UNITS = 128
HIDDEN = 32
INPUT_ONE = 128  # what stands for 1 in the first layer's 8-bit weights, and in the units of both layers
DENSE_ONE = 512  # and in the other weights, which stay between -2 and 2 so that no sum overflows


def signed_bytes(data: bytes) -> Sequence[int]:
    return memoryview(data).cast("b")


def add_rows(units: list[int], start: list[int], rows: Sequence[int], active: list[int], size: int) -> None:
    """Set `units` to `start` plus the row of each of the first `size` active features."""
    chosen = [rows[UNITS * feature : UNITS * (feature + 1)] for feature in active[:size]]
    units[:] = map(sum, zip(start, *chosen, strict=True))


def output(units: list[int], dense: Sequence[int]) -> float:
    """`dense` has a row for each hidden unit, one from the units straight to the output, and the hidden units' own."""
    positive = [max(unit, 0) for unit in units]
    *sums, total = (sum(map(mul, positive, dense[UNITS * row : UNITS * (row + 1)])) for row in range(HIDDEN + 1))
    total += sum(map(mul, [max(each, 0) // DENSE_ONE for each in sums], dense[UNITS * (HIDDEN + 1) :]))
    return total / (INPUT_ONE * DENSE_ONE)
