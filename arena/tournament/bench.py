"""Benching a bot that keeps failing to start, or timing out."""

from collections import Counter
from collections.abc import Iterator

from arena.store.records import PairRecord

STRIKES = 3


class Strikes:
    """Counts each bot's failures in a row. Shown the pairs in schedule order, it always decides the same."""

    def __init__(self) -> None:
        self._in_a_row: Counter[int] = Counter()

    def observe(self, pair: PairRecord) -> Iterator[tuple[int, str]]:
        """Yield each bot that this pair benches, with the reason."""
        for half, match in enumerate(pair.halves):
            fault, culprit = match.fault, pair.blamed(half)
            if fault is None or culprit is None:
                for bot in pair.fixture.lineup:
                    del self._in_a_row[bot]
            elif fault.turn is not None and fault.kind != "timeout":
                del self._in_a_row[culprit]  # a match that another bot cut short says nothing about the rest
            else:
                self._in_a_row[culprit] += 1
                if self._in_a_row[culprit] == STRIKES:
                    what = "failed to start" if fault.turn is None else "timed out"
                    yield culprit, f"{what} in {STRIKES} matches in a row: {fault.message}"
