"""Reading a results database, whether its tournament is running, interrupted or finished.

Only this package knows the tables. Everything else asks its questions here.
"""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from arena.errors import InputError
from arena.game.finish import FORFEIT
from arena.ratings.matchups import Ints
from arena.referee.faults import Fault
from arena.referee.journal import SeatNote, unpack_notes
from arena.store.bots import read_bots
from arena.store.checks import Checks
from arena.store.columns import read_columns
from arena.store.formats import format_of, was_a_duel
from arena.store.opening import FILE_NAME, damage_in, damaged, open_snapshot, reporting_damage
from arena.store.records import (
    UNRATED,
    BotRecord,
    Fixture,
    History,
    Lineup,
    Meeting,
    Rotation,
    Settings,
    StoredMatch,
    counts_for_ratings,
    match_id,
    parse_match_id,
    seating,
)
from arena.store.result_table import ResultTable
from arena.store.seeds import rotation_key

_MATCHES = """
    SELECT matches.id, bots, number, round, reason, plays, places, scores,
           EXISTS (SELECT 1 FROM faults WHERE faults.match = matches.id)
    FROM matches CROSS JOIN rotations ON rotations.id = matches.id / :sides CROSS JOIN lineups ON lineups.id = lineup
    LEFT JOIN results ON results.match = matches.id
"""
_FIXTURES = "SELECT rotations.id, bots, number, round FROM rotations CROSS JOIN lineups ON lineups.id = lineup"
_AMONG = "IN (SELECT value FROM json_each(:ids))"
_decode_lineup = msgspec.json.Decoder(Lineup).decode
_decode_places = msgspec.json.Decoder(tuple[int, ...]).decode
_decode_scores = msgspec.json.Decoder(tuple[int | float, ...]).decode


class Database:
    """A tournament's results as they stood when opened.

    A subclass that shows them otherwise passes its own `settings` and `bots`. Unless `checks` is false, matches and
    notes are checked for damage before they are read.
    """

    def __init__(
        self,
        path: Path,
        connection: sqlite3.Connection,
        settings: Settings,
        bots: dict[int, BotRecord],
        *,
        checks: bool = True,
    ) -> None:
        self.path = path
        self.folder = path.parent
        self.connection = connection
        self.settings = settings
        self.bots = bots
        self.game = settings.stored_game()
        self._legs = self.game.side_count
        self._table = lru_cache(4096)(self._table_of)
        self._checks = Checks(connection, path) if checks else None

    @classmethod
    def open(cls, folder: str | os.PathLike[str], *, allow_damage: bool = False) -> Database:
        """Open a results folder, or the database file in it. With `allow_damage`, nothing looks for damage."""
        path = Path(folder) if Path(folder).is_file() else Path(folder, FILE_NAME)
        if not path.is_file():
            raise InputError(f"{folder} holds no results: there is no {path}")
        connection = open_snapshot(path, allow_damage=allow_damage)
        if connection is None:
            raise InputError(
                f"{folder} holds no results yet. If it is a copy, it needs the original's {path.name}-wal too"
            )
        try:
            return cls.reading(path, connection, checks=not allow_damage)._with_present_names()
        except BaseException:
            connection.close()
            raise

    @staticmethod
    def reading(path: Path, connection: sqlite3.Connection, *, checks: bool = False) -> Database:
        """Through a connection that is open already, such as the writer's, which has checked the whole file."""
        with reporting_damage(path.parent):
            settings = Settings.from_json(connection.execute("SELECT settings FROM tournament").fetchone()[0])
            bots = read_bots(connection, settings.stored_game(), settings.format)
        if settings.is_duel is None:
            names = (bot.name for bot in bots.values() if bot.active)
            settings = replace(settings, is_duel=was_a_duel(settings.name, names))
        return Database(path, connection, settings, bots, checks=checks)

    def _with_present_names(self) -> Database:
        """Gives renamed participants their new names, for readers. The writer goes on with the stored ones."""
        for bot in list(self.bots.values()):
            if name := self.settings.renamed.get(bot.name):
                self.bots[bot.id] = replace(bot, name=name, renamed_from=bot.name)
        return self

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Matches

    def matches(self, *, bot: str | None = None, faults_only: bool = False) -> Iterator[StoredMatch]:
        """Every stored match in schedule order, or those that any version of `bot` played."""
        ids = {record.id for record in self.bots.values() if record.name == bot}
        if faults_only:
            rows = self._rows("SELECT DISTINCT match FROM faults ORDER BY match")
            found = (self._one_match(row_id) for (row_id,) in rows)
            yield from (match for match in found if bot is None or not ids.isdisjoint(match.fixture.lineup))
            return
        if self._checks:
            self._checks.all_matches()
        lineups = [] if bot is None else [number for number, lineup in self.lineups() if not ids.isdisjoint(lineup)]
        query = f"{_MATCHES} {'' if bot is None else f'WHERE lineup {_AMONG}'} ORDER BY matches.id"
        with reporting_damage(self.folder):
            yield from map(self._match, self._rows(query, ids=json.dumps(lineups)))

    def match(self, match: str) -> StoredMatch:
        """The match with an id such as `17a`."""
        rotation, leg = parse_match_id(match) or (-1, 0)
        if leg >= self._legs or not list(self._rows("SELECT 1 FROM rotations WHERE id = :id", id=rotation)):
            raise InputError(f"{self.folder} has no match {match!r}: ids look like 17a, and `arena matches` lists them")
        return self._one_match(self._legs * rotation + leg)

    def _one_match(self, row_id: int) -> StoredMatch:
        with reporting_damage(self.folder):
            if self._checks:
                self._checks.around(row_id // self._legs)
            for row in list(self._rows(f"{_MATCHES} WHERE matches.id = :id", id=row_id)):
                return self._match(row)
            raise damaged(self.folder, f"match {match_id(*divmod(row_id, self._legs))} is gone")

    def matches_of(self, rotation: int) -> list[StoredMatch]:
        return [self.match(match_id(rotation, leg)) for leg in range(self._legs)]

    def _match(self, row: tuple[Any, ...]) -> StoredMatch:
        row_id, bots, number, round_number, reason, packed, places, scores, has_faults = row
        rotation, leg = divmod(row_id, self._legs)
        lineup, seats, counts = self._table(bots, leg)
        places, score = _decode_places(places), None if scores is None else _decode_scores(scores)
        if len(places) != self._legs or (score is not None and len(score) != self._legs):
            raise ValueError(f"match {match_id(rotation, leg)} lacks a side's result")
        faults = tuple(self._faults(row_id, seats)) if has_faults else ()
        fixture, rated = Fixture(rotation, lineup, number, round_number), counts and round_number != UNRATED
        return StoredMatch(places, score, reason, packed, faults, fixture, leg, seats, rated)

    def _faults(self, match: int, seats: tuple[BotRecord, ...]) -> Iterator[Fault]:
        query = "SELECT bot, seat, kind, message, stderr, turn, cause FROM faults WHERE match = ? ORDER BY number"
        for bot, seat, *fault in self.connection.execute(query, [match]):
            if seats[seat].id != bot:
                raise ValueError("a fault names a bot that did not sit there")
            yield Fault(seat, *fault)

    def _table_of(self, bots: str, leg: int) -> tuple[Lineup, tuple[BotRecord, ...], bool]:
        lineup = _decode_lineup(bots)
        records = [self.bots[bot] for bot in lineup]
        return lineup, seating(records, leg, self.game.sides), counts_for_ratings(records, self._legs)

    def forfeited_by(self, bots: Collection[int], latest: int = -1) -> list[str]:
        """The ids of the matches that these bots forfeited, newest first. `latest` limits how many."""
        query = f"SELECT DISTINCT match FROM faults WHERE bot {_AMONG} ORDER BY match DESC LIMIT :latest"
        rows = self._rows(query, ids=json.dumps(list(bots)), latest=latest)
        return [match_id(*divmod(row, self._legs)) for (row,) in rows]

    def notes(self, match: StoredMatch) -> list[SeatNote]:
        """In the order of the plays. They are as private as the bots' logs, so no other method gives them."""
        if self._checks:
            self._checks.notes()
        query = "SELECT seat, notes FROM notes WHERE match = :match"
        with reporting_damage(self.folder):
            rows = self._rows(query, match=self._legs * match.fixture.id + match.leg)
            return sorted(SeatNote(place, seat, note) for seat, packed in rows for place, note in unpack_notes(packed))

    def key_of(self, fixture: Fixture) -> bytes:
        return rotation_key(self.settings.seed, [self.bots[bot] for bot in fixture.lineup], fixture.number)

    # Rotations

    def lineups(self) -> Iterator[tuple[int, Lineup]]:
        """Each with its id."""
        with reporting_damage(self.folder):
            yield from ((number, _decode_lineup(bots)) for number, bots in self._rows("SELECT id, bots FROM lineups"))

    def fixtures(self, *, round_number: int | None = None) -> Iterator[Fixture]:
        """Those that are stored, in schedule order."""
        where = "" if round_number is None else "WHERE round = :round"
        rows = self._rows(f"{_FIXTURES} {where} ORDER BY rotations.id", round=round_number)
        with reporting_damage(self.folder):
            yield from (Fixture(rotation, _decode_lineup(bots), *place) for rotation, bots, *place in rows)

    def rotation(self, lineup_id: int, number: int) -> Rotation | None:
        query = "SELECT id, units FROM rotations WHERE lineup = :lineup AND number = :number"
        for rotation, units in list(self._rows(query, lineup=lineup_id, number=number)):
            matches = self.matches_of(rotation)
            return Rotation(matches[0].fixture, tuple(matches), units, self.game.sides)
        return None

    def rotation_rows(self) -> Iterator[tuple[int, int, int, int]]:
        """Each rotation's id, lineup, round and units, in schedule order."""
        return self._rows("SELECT id, lineup, round, units FROM rotations ORDER BY id")

    @cached_property
    def _rotation_columns(self) -> Ints:
        with reporting_damage(self.folder):
            columns = read_columns(self.connection, "rotations", ["id", "lineup", "round", "units"])
            return np.stack(columns, dtype=np.int64, casting="safe")

    def result_table(self) -> ResultTable:
        sides, rotations = self._legs, self._rotation_columns
        with reporting_damage(self.folder):
            lineups = dict(self.lineups())
            if not self.bots.keys() >= set(chain.from_iterable(lineups.values())):
                raise ValueError("a lineup has an unknown bot")
            columns = ["match", "places", f"ifnull(scores, '{','.join('0' * sides)}')"]
            matches, places, scores = read_columns(self.connection, "results", columns)
            expected = (sides * rotations[0][:, None] + np.arange(sides)).ravel()
            if not np.array_equal(matches, expected) or not len(places) == len(scores) == sides * len(matches):
                raise ValueError("a match's result is missing or out of place")
            query = "SELECT match, bot, seat, reason = :reason FROM faults LEFT JOIN matches ON matches.id = match"
            faults = list(self._rows(query, reason=FORFEIT))
            table = ResultTable.from_columns(self.game, lineups, rotations, places, scores, faults)
            return table._replace(is_repeat=np.isin(table.ids, self._repeated_rotations()))

    def rotation_count(self) -> int:
        return int(next(self._rows("SELECT count(*) FROM rotations"))[0])

    def last_rotation(self) -> int:
        return int(next(self._rows("SELECT coalesce(max(id), 0) FROM rotations"))[0])

    @property
    def stored_matches(self) -> int:
        return self._legs * self.rotation_count()

    @cached_property
    def counted_matches(self) -> int:
        """How many count for the ratings."""
        bots = self.bots
        with reporting_damage(self.folder):
            counted = (n for n, ids in self.lineups() if counts_for_ratings([bots[bot] for bot in ids], self._legs))
            return self._legs * self.count_rotations(counted)

    def count_rotations(self, lineups: Iterable[int]) -> int:
        return len(self.rotations_of(lineups))

    def rotations_of(self, lineups: Iterable[int]) -> Ints:
        """The id and the lineup of each rotation of the lineups with these ids, without a ladder's challenges."""
        ids, lineup_ids, rounds, _ = self._rotation_columns
        wanted = np.isin(lineup_ids, list(lineups)) & (rounds != UNRATED)
        return np.stack([ids[wanted], lineup_ids[wanted]], axis=1)

    def _repeated_rotations(self) -> list[int]:
        """Those in which the same bots made the same plays as in an earlier one, where that is no accident."""
        if not self.settings.can_repeat:
            return []
        if self._checks:
            self._checks.all_matches()
        query = f"""SELECT rotations.id, lineup, plays FROM matches CROSS JOIN rotations
                    ON rotations.id = matches.id / :sides WHERE round != {UNRATED} ORDER BY matches.id"""
        first: dict[tuple[int, bytes], int] = {}
        repeated = []
        for (rotation, lineup), rows in groupby(self._rows(query), itemgetter(0, 1)):
            plays = hashlib.sha256(b"".join(packed for *_, packed in rows)).digest()
            if first.setdefault((lineup, plays), rotation) != rotation:
                repeated.append(rotation)
        return repeated

    # The rest

    @property
    def first_rotation(self) -> int:
        """Where the numbering of the present schedule starts."""
        return int(next(self._rows("SELECT first_rotation FROM tournament"))[0])

    def history(self) -> History:
        start = self.first_rotation
        before = "SELECT lineup FROM rotations WHERE id < :start ORDER BY id"
        last = "SELECT id, (SELECT max(number) FROM rotations WHERE lineup = lineups.id) FROM lineups"
        lineups = dict(self.lineups())
        with reporting_damage(self.folder):
            earlier = [lineups[lineup] for (lineup,) in dict.fromkeys(self._rows(before, start=start))]
            numbers = {lineups[lineup]: number + 1 for lineup, number in self._rows(last) if number is not None}
        return History(list(self.bots.values()), self.meetings(), earlier, numbers, self.benched_at(), start)

    def benched_at(self) -> dict[int, int]:
        """The rotation that benched each bot that a run has benched."""
        return dict(self._rows("SELECT id, benched_at FROM bots WHERE benched IS NOT NULL"))

    def think_times(self, bot: int) -> list[tuple[int, int]]:
        """A bot's histogram of CPU time per move: each bucket's start in nanoseconds, and its moves."""
        return list(self._rows("SELECT nanoseconds, moves FROM think_times WHERE bot = :bot ORDER BY 1", bot=bot))

    def wait_times(self, bot: int) -> list[tuple[int, int]]:
        """The same for waiting, of the moves that did."""
        return list(self._rows("SELECT nanoseconds, moves FROM wait_times WHERE bot = :bot ORDER BY 1", bot=bot))

    def meetings(self) -> list[Meeting]:
        with reporting_damage(self.folder):
            return [Meeting(*row) for row in self._rows("SELECT * FROM meetings ORDER BY round, slot")]

    # What `arena verify` asks

    @property
    def format(self) -> int:
        return format_of(self.connection)

    def damage(self) -> str | None:
        """From SQLite's whole check of the file."""
        return damage_in(self.connection, self.path, ["integrity_check(1)"])

    def stray_matches(self) -> list[str]:
        """The matches of which something is left, but whose rotation is gone."""
        rows = self._rows(
            """SELECT DISTINCT id FROM
               (SELECT id FROM matches UNION ALL SELECT match FROM results UNION ALL SELECT match FROM faults)
               WHERE id / :sides NOT IN (SELECT id FROM rotations)"""
        )
        return [match_id(*divmod(row, self._legs)) for (row,) in rows]

    def deleted_rotations(self) -> list[int]:
        return [row for (row,) in self._rows("SELECT id FROM written_rotations EXCEPT SELECT id FROM rotations")]

    def _rows(self, query: str, **parameters: object) -> Iterator[Any]:
        with reporting_damage(self.folder):
            # Through `chain`, or a generator that is dropped late would close the cursor of a closed connection.
            yield from chain(self.connection.execute(query, {"sides": self._legs, **parameters}))
