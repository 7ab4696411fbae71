"""Many tables, stepped at once."""

import random
from operator import index

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.env.deal import Encoder
from arena.env.encoding import Flags, Floats, blank_rows, describe
from arena.env.rewards import is_by_match
from arena.env.tables import Tables
from arena.scopa import IllegalPlay, Rules
from arena.sdk.practice import checked_rules

Seats = NDArray[np.int64]


class Batch:
    """`size` tables at which the caller plays every seat. Each array has a row for each table, and is never reused.

    >>> batch = Batch(8, rules="scopa", seed=1)
    >>> observation, mask, seat = batch.reset()
    >>> for _ in range(36):
    ...     observation, mask, seat, reward, done = batch.step(mask.argmax(axis=1))
    >>> observation.shape, reward.shape, bool(done.all())
    ((8, 501), (8, 2), True)
    """

    def __init__(
        self, size: int, rules: Rules | str = "scopa-dassi", *, episode: str = "deal", seed: int | None = None
    ) -> None:
        self.size = index(size)
        if self.size < 1:
            raise ValueError(f"a batch needs at least one table, not {size}")
        self.rules = checked_rules(rules)
        self._by_match = is_by_match(episode)
        self._seeds = random.Random(None if seed is None else index(seed))
        self._tables: Tables | None = None

    def reset(self, seed: int | None = None) -> tuple[Floats, Flags, Seats]:
        """Start a new match at every table. Returns the observation and the mask of the seat on turn, and that seat."""
        if seed is not None:
            self._seeds.seed(index(seed))
        self._tables = Tables(self.size, self.rules, self._by_match, self._seeds.getrandbits(64))
        return self._observe(self._tables)

    def step(self, actions: ArrayLike) -> tuple[Floats, Flags, Seats, Floats, Flags]:
        """Make one play at every table. Returns what `reset` does, each seat's reward, and where an episode ended.

        Such a table has already dealt again. A masked action raises `IllegalPlay`, and no table changes.
        """
        if self._tables is None:
            raise RuntimeError("call reset() before step()")
        given = np.asarray(actions)
        if given.shape != (self.size,):
            raise ValueError(f"expected {self.size} actions, one for each table, but their shape is {given.shape}")
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions are whole numbers, not {given.dtype}")
        table = self._tables.choose(np.ascontiguousarray(given, np.longlong))
        if table >= 0:
            raise IllegalPlay(f"{describe(int(given[table]))} is not legal at table {table}, so no table has moved")
        reward, done = np.zeros((self.size, self.rules.players), np.float32), np.zeros(self.size, np.bool_)
        self._tables.play(reward, done.view(np.uint8))
        return *self._observe(self._tables), reward, done

    def _observe(self, tables: Tables) -> tuple[Floats, Flags, Seats]:
        observation, mask = blank_rows(self.size)
        seat = np.empty(self.size, np.int64)
        tables.observe(Encoder(observation, mask), seat)
        return observation, mask, seat
