"""Scopa's own display: cards, deals and points, where the default has only pictures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.adapters.scopa import check_positions, person, web_replay, words
from arena.adapters.scopa.replay import DealReplay
from arena.game import Game
from arena.game.display import Display
from arena.game.local_seats import CheckSeats, LocalSeats, Trial
from arena.game.records import PlayedMatch, TextTable
from arena.game.replay import Replay
from arena.game.session import Session
from arena.game.storage import Storage
from arena.scopa import CardSet, Play, Rules


class ScopaDisplay(Display):
    positions_to_check = check_positions.POSITIONS_TO_CHECK
    web_folder = Path(__file__).with_name("web")

    def __init__(self, rules: Game, storage: Storage) -> None:
        super().__init__(rules, storage)
        self.rules = Rules(**rules.options)

    def label(self) -> str:
        return self.rules.name

    def description(self) -> str:
        return words.describe_rules(self.rules)

    def last_play_of(self, session: Any, seat: int) -> str:
        _, card, take = (session.match.state.history or session.match.deals[-1].plays)[-1]
        return str(Play(card, take))

    def points_tables(self, rows: Sequence[Any]) -> list[TextTable]:
        from arena.adapters.scopa import points  # NumPy is slow to import

        return points.text_tables(rows)

    def duel_points(self, matches: Iterable[PlayedMatch], first_bot: str) -> tuple[dict[str, float], dict[str, float]]:
        from arena.adapters.scopa import points

        return points.mean_points(matches, first_bot, self.rules)

    def turn_lines(self, turn: Mapping[str, Any]) -> list[str]:
        view = turn["view"]
        legal = (
            f"{play['card']} taking {CardSet(play['take'])}" if play["take"] else play["card"] for play in turn["legal"]
        )
        return [
            f"Position  deal {view['deal']}, play {view['play']}, seat {view['seat']}",
            f"Hand      {' '.join(view['hand'])}",
            f"Table     {' '.join(view['table']) or 'empty'}",
            f"Legal     {', '.join(legal)}",
        ]

    def coloured(self, text: str) -> str:
        return words.coloured(text)

    def replay_of(self, match: PlayedMatch, key: bytes) -> Replay:
        return DealReplay(match, self.rules)

    def web_replay(self, match: PlayedMatch, key: bytes) -> dict[str, Any]:
        return web_replay.replay_fields(match, self.rules)

    def table_session(self, key: bytes, seat: int) -> Session:
        return self._storage.start_session(key, 0)

    def web_offers(self, session: Any, legal: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        return [{"play": play} for play in legal]

    def web_table(self, session: Any, seat: int) -> dict[str, Any]:
        return web_replay.table_fields(session.match, seat)

    def trials(self) -> list[Trial]:
        return check_positions.trials(self.rules)

    def check_seats(self, trial: Trial) -> CheckSeats:
        return check_positions.SteeredSeats(trial, self.rules)

    def person_seat(self, key: bytes, seat: int, names: Sequence[str]) -> tuple[LocalSeats, Session]:
        session: Any = self.table_session(key, seat)
        return person.PersonSeat(session, seat), session
