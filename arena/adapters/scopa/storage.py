"""Scopa's own storage: it plays faster, stores less and exports more than the default."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from random import Random
from typing import Any

from arena.adapters.scopa import export, export_text, verify
from arena.adapters.scopa.packing import pack_deals, split_deals, unpack_deals
from arena.adapters.scopa.steps import reply_line
from arena.game import Game
from arena.game.records import Cells, DataTable, Event, Place, PlayedMatch, Result
from arena.game.session import Session, bot_seeds
from arena.game.storage import Storage
from arena.scopa import Layout, Match, Play, Points, Rules
from arena.scopa.dealing import layouts
from arena.scopa.forfeits import forfeit_lead
from arena.scopa.wire import WireMatch


class ScopaStorage(Storage):
    unit = "deal"
    usual_reason = "target"
    has_draws = False
    score_type = int
    table_names = ("deals", "plays", "points")
    match_columns = ("deals",)

    def __init__(self, rules: Game, opening: int) -> None:
        super().__init__(rules, opening)
        self.rules = Rules(**rules.options)
        self.point_items = [item for item in Points._fields if item != "napula" or self.rules.napula]

    def start_session(self, key: bytes, leg: int) -> WireMatch:
        return self._session(key, leg, layouts(key, self.rules))

    def start_rotation(self, key: bytes) -> Iterator[Session]:
        """Both matches have the same cards, so they are shuffled once."""
        return (self._session(key, leg, deals) for leg, deals in enumerate(tee(layouts(key, self.rules))))

    def _session(self, key: bytes, leg: int, deals: Iterator[Layout]) -> WireMatch:
        match = Match(self.rules, deals)
        if self._opening:
            chance = Random(b"opening" + key)
            for _ in range(self._opening):
                match.state.play(chance.choice(match.state.legal_plays()))
        return WireMatch(match, bot_seeds(key, leg, self.rules.players))

    def place_in(self, session: Any) -> Place:
        return Place(session.match.state.deal, len(session.match.state.moves) + 1)

    def result_of(self, session: Any) -> Result:
        match = session.match
        finished = len(match.deals) - (match.reason == "forfeit")
        return Result((2, 1) if match.winner else (1, 2), match.score, match.reason, pack_deals(match.deals), finished)

    def errors_in(self, session: Any) -> list[str]:
        return []

    def close_session(self, session: Any) -> None:
        """It holds nothing but memory."""

    def forfeit_lead(self, winners_score: float) -> float:
        return forfeit_lead(self.rules, int(winners_score))

    def replies_in(self, packed: bytes) -> list[Event]:
        plays = [played for deal in unpack_deals(packed, self.rules) for played in deal.plays]
        return [Event(seat, reply_line(Play(card, take))) for seat, card, take in plays[self._opening :]]

    def events_in(self, match: PlayedMatch) -> list[Event]:
        return [*self.replies_in(match.packed), *(Event(seat, None) for seat in match.fault_seats)]

    def can_play_again(self, packed: bytes) -> bool:
        return True

    def export_json(self, packed: bytes) -> str:
        opening = f'"opening":{self._opening},' if self._opening else ""
        return f'{{{opening}"deals":{export_text.deals_json(packed, self.rules).decode()}}}'

    def match_cells(self, packed: bytes) -> Sequence[int]:
        return [len(list(split_deals(packed, self.rules)))]

    def build_table(self, name: str, matches: Iterable[PlayedMatch], bots: Sequence[str]) -> DataTable:
        if name == "points":
            from arena.adapters.scopa import points  # NumPy is slow to import

            return DataTable(points.PointSources, points.point_sources(matches, bots, self.rules))
        if name == "deals":
            return export.deal_table(matches, self.rules)
        return DataTable(export.PlayRow, export.play_rows(matches, self.rules), partial(self._plays_csv, matches))

    def _plays_csv(self, matches: Iterable[PlayedMatch], cells: Cells) -> Iterator[bytes]:
        for match in matches:
            by_seat = [cells((match.rated, seat, name)) for seat, name in enumerate(match.names)]
            yield export_text.plays_csv(match.packed, self.rules, match.id.encode(), by_seat)

    def problem_in(self, match: PlayedMatch, key: bytes) -> tuple[str | None, int]:
        opening = self.start_session(key, 0).match.state.moves if self._opening else []
        return verify.problem_in(match, self.rules, key, opening)
