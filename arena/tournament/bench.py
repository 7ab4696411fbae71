"""Benching a bot that keeps failing to start, or timing out."""

from collections import Counter
from collections.abc import Iterator

from arena.game.finish import FORFEIT
from arena.store.bots import BENCH_WORDS, STRIKES
from arena.store.records import BenchCause, Rotation, seating


class Strikes:
    """Counts each bot's failures in a row. Shown the rotations in schedule order, it always decides the same."""

    def __init__(self) -> None:
        self._in_a_row: Counter[int] = Counter()

    def observe(self, rotation: Rotation) -> Iterator[tuple[int, BenchCause, str]]:
        """Yield each bot that this rotation benches, with the cause and the reason."""
        for leg, match in enumerate(rotation.matches):
            seats = seating(rotation.fixture.lineup, leg, rotation.sides) if match.faults else ()
            faults = {seats[fault.seat]: fault for fault in reversed(match.faults)}
            if match.reason != FORFEIT:  # a match that another bot cut short says nothing about the rest
                for bot in set(rotation.fixture.lineup) - faults.keys():
                    del self._in_a_row[bot]
            for bot, fault in faults.items():
                is_strike = fault.turn is None or fault.kind == "timeout"
                self._in_a_row[bot] = self._in_a_row[bot] + 1 if is_strike else 0
                if self._in_a_row[bot] == STRIKES:
                    cause: BenchCause = "start" if fault.turn is None else "timeout"
                    yield bot, cause, f"{BENCH_WORDS[cause]}: {fault.message}"
