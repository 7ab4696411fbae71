"""A tournament as it may be shown in public. Whatever reads it can give nobody away, because it holds no name."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from arena.referee.faults import Fault
from arena.referee.journal import SeatNote
from arena.results.aliases import aliases, is_house
from arena.store.bots import BENCH_WORDS
from arena.store.reader import Database
from arena.store.records import LADDER, BotRecord, Fixture, Meeting, StoredMatch, match_id, parse_match_id
from arena.store.result_table import ResultTable
from arena.store.seeds import is_guessable

_HALF_BITS = 12


def without_its_words(bot: BotRecord) -> BotRecord:
    """The bot with only the cause of its benching, since the whole reason goes on to quote it."""
    return replace(bot, benched=bot.bench_cause and BENCH_WORDS[bot.bench_cause])


def only_its_kind(fault: Fault) -> Fault:
    return Fault(fault.seat, fault.kind, "", "", None)


class AnonymousDatabase(Database):
    """Entrants have aliases and keyed versions, and faults have only their kind.

    Schedules go through the bots by name, and seat them by name. So the rotations get other ids and another order, and
    the seed decides which match of a rotation is `a`.
    """

    def __init__(self, named: Database) -> None:
        super().__init__(named.path, named.connection, named.settings, named.bots)
        self._named = named
        self._key = hashlib.sha256(f"anonymous\n{named.settings.seed}".encode()).digest()
        self._draw = lru_cache(4 << _HALF_BITS)(self._keyed)
        self.aliases = aliases(named)
        self.bots = {bot.id: self._public_bot(bot) for bot in named.bots.values()}
        self.settings = replace(
            named.settings,
            name=self._public_name(),
            challengers=tuple(sorted(self.aliases.get(name, "") for name in named.settings.challengers)),
            seeding=(),
            renamed={},
        )

    def matches(self, *, bot: str | None = None, faults_only: bool = False) -> Iterator[StoredMatch]:
        places = [
            (self._place(match.fixture), self._leg(match.fixture.id, match.leg), match.id)
            for match in self._named.matches(faults_only=faults_only)
            if bot is None or bot in map(self.aliases.get, match.names)
        ]
        return (self._public_match(self._named.match(stored)) for *_, stored in sorted(places))

    def match(self, match: str) -> StoredMatch:
        return self._public_match(self._named.match(self.stored_id(match)))

    def notes(self, match: StoredMatch) -> list[SeatNote]:
        return []

    def stored_id(self, public: str) -> str:
        """The id that the results folder knows a published match by."""
        if not (found := parse_match_id(public)):
            return public
        rotation = self._shuffled(found[0], rounds=(3, 2, 1, 0))
        return match_id(rotation, self._leg(rotation, found[1], -1)) if found[1] < self.game.side_count else public

    def public_id(self, stored: str) -> str:
        rotation, leg = parse_match_id(stored) or (0, 0)
        return match_id(self._shuffled(rotation), self._leg(rotation, leg))

    def key_of(self, fixture: Fixture) -> bytes:
        return self._named.key_of(fixture)

    def in_public_order(self) -> ResultTable:
        """The results in the shuffled order, for the history, which would otherwise show that of the schedule."""
        table = self.result_table()
        if self.settings.format == LADDER:
            return table
        places = list(map(self._place, self.fixtures()))
        return table.select(np.array(sorted(range(len(places)), key=places.__getitem__), np.int64))

    def meetings(self) -> list[Meeting]:
        """The meetings in a shuffled order, since a round is drawn in the order that the bots were listed in."""
        meetings = self._named.meetings()
        depth = max((meeting.slot for meeting in meetings), default=0).bit_length()
        shown = []
        for meeting in meetings:
            if self.settings.format == "knockout":
                slot, swap = divmod(self._branch(2 * meeting.slot, depth - meeting.round + 2), 2)
            else:
                slot, swap = divmod(self._keyed("meeting", meeting.round, meeting.slot), 2)
            if swap and meeting.second is not None:
                sides = meeting.second, meeting.first, meeting.second_wins, meeting.first_wins
                meeting = Meeting(meeting.round, slot, *sides, meeting.winner, meeting.decided_by)
            shown.append(replace(meeting, slot=slot))
        return sorted(shown, key=lambda meeting: (meeting.round, meeting.second is None, meeting.slot))

    def _branch(self, place: int, depth: int) -> int:
        """A place in a bracket whose halves, quarters and so on have each been turned over, or not."""
        return place ^ sum(self._keyed("branch", depth - bit, place >> bit + 1) % 2 << bit for bit in range(depth))

    def _public_bot(self, bot: BotRecord) -> BotRecord:
        bot = without_its_words(bot)
        if is_house(bot) and self.aliases[bot.name] == bot.name:
            return bot
        grant = replace(bot.grant, env=())
        version = f"{self._keyed('version', bot.entered_as, bot.version):012x}"
        return replace(
            bot, name=self.aliases[bot.name], version=version, source="", args=(), renamed_from=None, grant=grant
        )

    def _public_name(self) -> str:
        """The tournament's name, or a plain one if that would give an entrant away.

        A name may hold an entrant's. Those that earlier releases made up also end in a hash of the bots' paths.
        """
        name = self._named.settings.name
        # A contest's name was public before anyone entered, and no entrant may change it.
        if self._named.settings.house:
            return name
        entrants = [re.escape(real) for real, alias in self.aliases.items() if real != alias]
        telling = rf"-[0-9a-f]{{6}}$|(?<![^\W_])(?:{'|'.join(entrants)})(?![^\W_])"
        is_telling = entrants and re.search(telling, name, re.IGNORECASE)
        return self._named.settings.default_name if is_telling else name

    def _public_match(self, match: StoredMatch) -> StoredMatch:
        round_number, rotation = self._place(match.fixture)
        return replace(
            match,
            fixture=replace(match.fixture, id=rotation, round=round_number),
            leg=self._leg(match.fixture.id, match.leg),
            seats=tuple(self.bots[bot.id] for bot in match.seats),
            faults=tuple(map(only_its_kind, match.faults)),
        )

    def _place(self, fixture: Fixture) -> tuple[int, int]:
        """A rotation's round and id. With mixed partners, even the rounds follow from the order of the names."""
        round_number = fixture.number + 1 if self.settings.partners == "mixed" else fixture.round
        return round_number, self._shuffled(fixture.id)

    def _leg(self, rotation: int, leg: int, direction: int = 1) -> int:
        return (leg + direction * self._keyed("half", rotation)) % self.game.side_count

    def _shuffled(self, rotation: int, rounds: tuple[int, ...] = (0, 1, 2, 3)) -> int:
        """A Feistel permutation, so that an id never changes or repeats. The rounds in reverse undo it."""
        if self.settings.format == LADDER:  # its rotations are in the order of time, which its readers need
            return rotation
        size = 1 << _HALF_BITS
        above, left, right = rotation // size**2, rotation // size % size, rotation % size
        for number in rounds:
            left, right = right, left ^ self._draw("pair", number, right) % size
        return (above * size + right) * size + left

    def _keyed(self, *parts: str | int) -> int:
        return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), key=self._key, digest_size=6).digest())


def weak_points(named: Database, *, is_unfinished: bool) -> Iterator[str]:
    """What aliases cannot hide in this tournament, for its organiser."""
    settings = named.settings
    if is_guessable(settings.seed):
        yield "anyone who guesses this tournament's short seed can work out the aliases"
    if settings.format in ("swiss", "knockout"):
        yield "who met whom shows something of the order in which the bots were listed"
    elif settings.partners == "mixed" or is_unfinished:
        what = "the tables" if settings.partners == "mixed" else "the pairings played so far"
        yield f"{what} show something of the alphabetical order of the names"
