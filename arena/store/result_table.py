"""The results of many rotations in arrays: all that ratings, scores and records need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.game.traits import worst_score
from arena.ratings.matchups import Flags, Floats, Ints, Outcomes
from arena.store.records import UNRATED, Lineup, Rotation


class ResultTable(NamedTuple):
    """A row for each rotation, in schedule order. A *team* is one of a lineup's bots, or two mixed partners.

    The arrays are in Fortran's order, because NumPy sums over a short axis many times quicker if it is not the last
    in memory.
    """

    ids: Ints
    teams: Ints
    """By row, team and partner: a bot."""
    places: NDArray[np.int8]
    """By row, team and leg."""
    scores: Floats
    """By row and team: the sum over the legs. Where the score ranks the bots, a forfeit gets the worst."""
    conceded: Floats
    """By row and team: the lead that its forfeits gave away, beyond the scores."""
    cut_short: NDArray[np.int8]
    """By row and team: how many those were."""
    faults: NDArray[np.int16]
    """By row, team and partner: that bot's forfeits."""
    units: Ints
    """How many of the game's units were played to their end."""
    is_challenge: Flags
    is_repeat: Flags

    @classmethod
    def from_columns(
        cls,
        game: HostedGame,
        lineups: Mapping[int, Lineup],
        rotations: Ints,
        places: ArrayLike,
        scores: ArrayLike,
        faults: Sequence[Sequence[int]],
    ) -> ResultTable:
        """Raises `ValueError`, `TypeError` or `LookupError` if these do not fit together.

        `rotations` holds their ids, lineups, rounds and units. `places` and `scores` go by rotation, leg
        and side. A fault is its match's row id, bot and seat, and whether it cut the match short.
        """
        ids, lineup_ids, rounds, units = rotations
        sides = game.side_count
        bots = np.array(list(lineups.values()), np.int64).reshape(len(lineups), -1 if lineups else 1, sides)
        teams = bots.transpose(1, 2, 0).take(_places_in(np.array(list(lineups), np.int64), lineup_ids), axis=2).T
        all_places = np.asarray(places)
        if all_places.min(initial=1) < 1 or all_places.max(initial=1) > sides:
            raise ValueError("a match's result is impossible")
        results = _by_team(all_places, sides, np.int8), _by_team(scores, sides, float)
        table = _assemble(game, ids, teams, units, *results, np.array(faults, np.int64).reshape(-1, 4).T)
        return table._replace(is_challenge=rounds == UNRATED)

    @classmethod
    def of(cls, rotations: Sequence[Rotation], game: HostedGame) -> ResultTable:
        """Of rotations in hand."""
        sides, faults = game.side_count, []
        for rotation in rotations:
            for leg, bot, fault in rotation.faults():
                is_cut_short = rotation.matches[leg].reason == FORFEIT
                faults.append((sides * rotation.fixture.id + leg, bot, fault.seat, is_cut_short))
        matches = [match for rotation in rotations for match in rotation.matches]
        places, scores = [match.places for match in matches], [match.score or (0,) * sides for match in matches]
        fixtures = [(each.fixture.id, each.fixture.id, each.fixture.round, each.units) for each in rotations]
        lineups = {each.fixture.id: each.fixture.lineup for each in rotations}
        return cls.from_columns(game, lineups, np.array(fixtures, np.int64).reshape(-1, 4).T, places, scores, faults)

    @classmethod
    def joined(cls, tables: Sequence[ResultTable]) -> ResultTable:
        return cls._make(map(np.concatenate, zip(*tables, strict=True)))

    @property
    def side_count(self) -> int:
        return int(self.teams.shape[1])

    def select(self, rows: Flags | Ints | slice) -> ResultTable:
        if isinstance(rows, slice):
            return ResultTable._make(column[rows] for column in self)
        if rows.dtype == bool and rows.all():
            return self
        numbers = np.flatnonzero(rows) if rows.dtype == bool else rows
        return ResultTable._make(column.T.take(numbers, axis=-1).T for column in self)

    def played_by(self, bots: Sequence[int]) -> ResultTable:
        """The rotations in which nobody else sat."""
        return self.select(np.asarray(self.has_only(bots).all(axis=1)))

    def has_only(self, bots: Sequence[int]) -> Flags:
        """By row and team: whether the team is made of these bots."""
        return np.asarray(np.isin(self.teams.T, bots).all(axis=0).T)

    def counted(self, among: Flags) -> Flags:
        """By row and team: those `among` these that met a different one that is too, or that played a solo task."""
        met = among.copy("K") if self.side_count == 1 else np.zeros_like(among)
        for one, other, rows in self.opposed(among):
            met[:, one] |= rows
            met[:, other] |= rows
        return met

    def counted_once(self, among: Flags) -> Flags:
        """The same, with only the first copy of a bot that plays several sides."""
        once, bots = self.counted(among), self.teams[:, :, 0]
        for team in range(1, self.side_count):
            once[:, team] &= (bots[:, :team] != bots[:, team, None]).all(axis=1)
        return once

    def copies(self) -> Flags:
        """By row and two teams: whether they are the same bot."""
        return np.asarray(self.teams[:, :, None, 0] == self.teams[:, None, :, 0])

    def wins(self, team: int, other: int) -> Floats:
        """By row: how often one team finished ahead of another, with a tie as half."""
        return np.asarray((np.sign(self.places[:, other] - self.places[:, team]) + 1).sum(axis=1) / 2)

    def leads(self, team: int) -> Floats:
        """By row: one of two teams' points less the other's, with what each gave away by forfeits."""
        points = self.scores - self.conceded
        return np.asarray(points[:, team] - points[:, 1 - team])

    def opposed(self, among: Flags) -> Iterable[tuple[int, int, Flags]]:
        """Each two teams, and the rows in which they are different bots and both `among` these."""
        for one in range(self.side_count):
            for other in range(one + 1, self.side_count):
                differ = self.teams[:, one, 0] != self.teams[:, other, 0]
                yield one, other, among[:, one] & among[:, other] & differ

    def outcomes(self, among: Flags) -> Outcomes:
        """What to rate: each result split into its pairs of teams, with a tie as half a win for each."""
        seats, wins, rows = [np.zeros((0, 4), np.int64)], [np.zeros(0)], [np.zeros(0, np.int64)]
        for one, other, kept in self.opposed(among):
            ours, theirs = self.teams[kept, one], self.teams[kept, other]
            seats.append(np.stack([ours[:, 0], theirs[:, 0], ours[:, -1], theirs[:, -1]], axis=1))
            wins.append(self.wins(one, other)[kept])
            rows.append(np.flatnonzero(kept))
        all_wins = np.concatenate(wins)
        rotations = np.concatenate(rows) if self.side_count > 2 else None
        return Outcomes(np.concatenate(seats), np.full(len(all_wins), self.side_count), all_wins, rotations)


def _by_team(by_side: ArrayLike, sides: int, kind: DTypeLike) -> NDArray[Any]:
    """From values by row, leg and side to values by row, team and leg."""
    values = np.reshape(by_side, (-1, sides, sides))
    by_team = np.empty(values.shape, kind, "F")
    for leg in range(sides):
        for side in range(sides):
            by_team[:, (side + leg) % sides, leg] = values[:, leg, side]
    return by_team


def _assemble(
    game: HostedGame, ids: Ints, teams: Ints, units: Ints, places: NDArray[np.int8], scores: Floats, faults: Ints
) -> ResultTable:
    sides = game.side_count
    matches, culprits, seats, is_cut_short = faults
    rows, legs = _places_in(ids, matches // sides), matches % sides
    guilty = (np.array(game.sides)[seats] + legs) % sides
    if not (teams[rows, guilty] == culprits[:, None]).any(axis=1).all():
        raise ValueError("a fault names a bot that did not sit there")
    forfeits = np.zeros_like(teams, np.int16)
    np.add.at(forfeits, (rows, guilty, (teams[rows, guilty] == culprits[:, None]).argmax(axis=1)), 1)
    conceded, cut_short = np.zeros_like(teams[:, :, 0], float), np.zeros_like(teams[:, :, 0], np.int8)
    if game.is_ranked_by_score:
        if sides == 2 and game.max_lead is None and not scores.any():  # the game names only a winner
            scores = (places[:, ::-1] - places).astype(float)
        _score_forfeits(game, scores, teams[:, :, 0], (rows, guilty, legs), is_cut_short > 0)
        units = np.full(len(ids), sides)
        if game.has_margin:  # in the culprit's margin, a forfeit is still the largest loss
            behind = scores[rows, 1 - guilty, legs] - scores[rows, guilty, legs]
            np.add.at(conceded, (rows, guilty), np.maximum((game.max_lead or 0) - behind, 0))
    elif game.has_margin:
        np.add.at(conceded, (rows, guilty), list(map(game.storage.forfeit_lead, scores[rows, 1 - guilty, legs])))
        np.add.at(cut_short, (rows, guilty), 1)
    nothing = np.zeros(len(ids), bool)
    return ResultTable(ids, teams, places, scores.sum(axis=2), conceded, cut_short, forfeits, units, nothing, nothing)


def _score_forfeits(
    game: HostedGame, scores: Floats, bots: Ints, cells: tuple[Ints, Ints, Ints], is_cut_short: Flags
) -> None:
    """Give each forfeit the worst score, in place.

    A game need not say what its worst score is, so a forfeit also gets no more than the worst that anyone got.

    A match that was cut short has no score. Its other sides get their own mean, so they neither gain nor lose by it.
    """
    rows, _, legs = cells
    is_guilty, has_none = np.zeros(scores.shape, bool), np.zeros(scores.shape, bool)
    is_guilty[cells] = has_none[rows[is_cut_short], :, legs[is_cut_short]] = True
    worst = min(worst_score(game.rules), scores[~has_none].min(initial=np.inf))
    if has_none.any():
        owners, is_own = np.broadcast_to(bots[:, :, None], scores.shape), ~has_none & ~is_guilty
        played, totals = (np.bincount(owners[is_own], each, bots.max() + 1) for each in (None, scores[is_own]))
        unknown = scores[is_own].mean() if is_own.any() else worst + (game.max_lead or 1)
        scores[has_none] = np.where(played > 0, totals / np.maximum(played, 1), unknown)[owners[has_none]]
    scores[is_guilty] = worst


def _places_in(known: Ints, wanted: Ints) -> Ints:
    order = known.argsort()
    places = order[known.searchsorted(wanted, sorter=order)]
    if (known[places] != wanted).any():
        raise ValueError("a row refers to one that is gone")
    return np.asarray(places)
