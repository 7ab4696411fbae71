"""The rounds of a Swiss tournament and the bracket of a knockout."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from arena.store.reader import Database


class Contender(NamedTuple):
    name: str
    wins: float
    won: bool
    counts: bool
    """False for a benched bot, which has no Swiss points."""


class ShownMeeting(NamedTuple):
    contenders: list[Contender]
    """One for a bye, and none for a place in the bracket that nobody has reached."""
    decided_by: str | None
    replay: str | None


class Round(NamedTuple):
    title: str
    meetings: list[ShownMeeting]


class SwissScore(NamedTuple):
    name: str
    won: int
    drawn: int
    lost: int
    byes: int

    @property
    def points(self) -> float:
        return self.won + self.byes + self.drawn / 2


def swiss_scores(rounds: Iterable[Round]) -> list[SwissScore]:
    """Each bot's decided meetings, best first."""
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, meetings in rounds:
        for contenders, decided_by, _ in meetings:
            for name, _, won, counts in contenders:
                if counts and decided_by in ("bye", "draw"):
                    tallies[name][decided_by] += 1
                elif counts and decided_by:
                    tallies[name]["won" if won else "lost"] += 1
    scores = [
        SwissScore(name, *(tally[key] for key in ("won", "draw", "lost", "bye"))) for name, tally in tallies.items()
    ]
    return sorted(scores, key=lambda score: (-score.points, score.name))


def knockout_places(bracket: Sequence[Round]) -> dict[str, tuple[int, str]]:
    """Each bot's place, and the round that it has reached. To win a meeting is to reach the next round."""
    titles = [*(played.title for played in bracket), "Winner"]
    reached = {
        contender.name: number + contender.won
        for number, played in enumerate(bracket)
        for meeting in played.meetings
        for contender in meeting.contenders
    }
    places = [1 + sum(other > number for other in reached.values()) for number in range(len(titles))]
    return {name: (places[number], titles[number]) for name, number in reached.items()}


def rounds_of(database: Database, replay_of: Mapping[tuple[int, frozenset[str]], str]) -> list[Round]:
    """`replay_of` gives a match to link to, by round and the two bots' names."""
    rounds: list[dict[int, ShownMeeting]] = []
    benched = {bot.id for bot in database.bots.values() if not bot.rated}
    walked_over = benched if database.settings.format == "swiss" else ()
    for number, meetings in groupby(
        (meeting.without(walked_over) for meeting in database.meetings()), key=lambda meeting: meeting.round
    ):
        rounds.append({})
        for meeting in meetings:
            sides = ((meeting.first, meeting.first_wins), (meeting.second, meeting.second_wins))
            contenders = [
                Contender(database.bots[bot].name, wins, bot == meeting.winner, bot not in benched)
                for bot, wins in sides
                if bot
            ]
            replay = replay_of.get((number, frozenset(contender.name for contender in contenders)))
            rounds[-1][meeting.slot] = ShownMeeting(contenders, meeting.decided_by, replay)
    if rounds and database.settings.format == "knockout":
        return _bracket(rounds)
    return [Round(f"Round {number}", list(slots.values())) for number, slots in enumerate(rounds, 1)]


def _bracket(rounds: list[dict[int, ShownMeeting]]) -> list[Round]:
    """Every round up to the final, played or not."""
    depth = max(rounds[0]).bit_length()
    bracket = []
    for number in range(depth + 1):
        size, slots = 1 << depth - number, rounds[number] if number < len(rounds) else {}
        title = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}.get(size, f"Round of {2 * size}")
        bracket.append(Round(title, [slots.get(slot, ShownMeeting([], None, None)) for slot in range(size)]))
    return bracket
