"""Scopa overrides nearly every default: to play faster, to store less, and to say more."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import tee
from pathlib import Path
from random import Random
from typing import Any, Self

from arena.adapters.scopa import check_positions, duel, export, export_text, person, verify, web_replay, words
from arena.adapters.scopa.packing import pack_deals, split_deals, unpack_deals
from arena.adapters.scopa.replay import DealReplay
from arena.adapters.scopa.steps import reply_line
from arena.game import Game, Outcome
from arena.game.local_seats import CheckSeats, LocalSeats, Trial
from arena.game.records import Cells, DuelDetails, PlayedMatch, Result, Table, TextTable
from arena.game.replay import Replay
from arena.game.session import Session, bot_seeds
from arena.scopa import ALL_PRESETS, CardSet, Layout, Match, Play, Points, Rules
from arena.scopa.dealing import layouts
from arena.scopa.forfeits import forfeit_lead
from arena.scopa.wire import WireMatch
from arena.units import parse_choice, parse_count, parse_switch, within

_LONGEST_OPENING = 24
_CHOICES = {"table_cards": ("0", "4"), "players": ("2", "4")}


class Scopa(Game):
    replaces_defaults = True
    unit = "deal"
    usual_reason = "target"
    has_draws = False
    score_type = int
    options = Rules().options()
    presets = {name: rules.options() for name, rules in ALL_PRESETS.items()}  # noqa: RUF012
    sides: tuple[int, ...] = (0, 1, 0, 1)
    max_lead = 1100  # the highest target, and a deal
    house_bots = {"random": "random_bot.py"} | {
        name: f"{name}.py" for name in ("greedy", "expert", "ismcts", "champion")
    }
    quick_house_bots = ("random", "greedy", "expert")
    starters = "scopa"
    table_names = ("deals", "plays", "points")
    match_columns = ("deals",)
    positions_to_check = check_positions.POSITIONS_TO_CHECK
    web_folder = Path(__file__).with_name("web")
    rules = Rules()
    point_items: Sequence[str] = Points._fields

    # The rules, plainly. The referee uses the quicker session below, and the conformance test tries both.

    def set_up(self, random: Random) -> None:
        self._match = Match(self.rules, layouts(random.randbytes(16), self.rules))

    def seat_on_turn(self) -> int:
        return self._match.state.seat

    def view(self, seat: int) -> dict[str, Any]:
        return dict(self._match.state.view().message["view"])

    def legal_plays(self) -> list[dict[str, Any]]:
        return [{"card": str(card), "take": take.names()} for card, take in self._match.state.legal_plays()]

    def apply(self, play: dict[str, Any]) -> None:
        self._match.state.play(Play.of(play["card"], play["take"]))
        if self._match.state.is_over:
            self._match.end_deal()

    def outcome(self) -> Outcome | None:
        match = self._match
        return None if match.winner is None else Outcome(match.winner, match.score, match.reason)

    def picture(self, seat: int | None) -> str:
        state = self._match.state
        hands = (f"Seat {each}: {hand}" for each, hand in enumerate(state.hands) if seat in (None, each))
        return "\n".join([*hands, f"Table: {state.table or 'empty'}"])

    # Options

    def option_values(self) -> dict[str, Any]:
        return {option: value for option, value in self.rules._asdict().items() if option != "name"}

    def parse_option(self, option: str, text: str) -> Any:
        if option == "target":
            return within(parse_count, 1, 1000)(text)
        if option in _CHOICES:
            return int(parse_choice(_CHOICES[option], text))
        return parse_switch(text) if isinstance(getattr(Rules(), option), bool) else parse_count(text)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        rules = Rules(**options)
        rules.check()
        game = super().with_options(rules.options())
        game.rules, game.sides = Rules(**game.options), (0, 1, 0, 1)[: rules.players]
        game.point_items = [item for item in Points._fields if item != "napula" or rules.napula]
        return game

    def with_opening(self, plays: int) -> Self:
        if plays > _LONGEST_OPENING:
            raise ValueError(f"an opening in Scopa has at most {_LONGEST_OPENING} plays")
        return super().with_opening(plays)

    def label(self) -> str:
        return self.rules.name

    def description(self) -> str:
        return words.describe_rules(self.rules)

    # Playing and storing

    def start_session(self, key: bytes, half: int) -> WireMatch:
        return self._session(key, half, layouts(key, self.rules))

    def start_pair(self, key: bytes) -> Iterator[Session]:
        """Both halves have the same cards, so they are shuffled once."""
        return (self._session(key, half, deals) for half, deals in enumerate(tee(layouts(key, self.rules))))

    def _session(self, key: bytes, half: int, deals: Iterator[Layout]) -> WireMatch:
        match = Match(self.rules, deals)
        if self.opening:
            chance = Random(b"opening" + key)
            for _ in range(self.opening):
                match.state.play(chance.choice(match.state.legal_plays()))
        return WireMatch(match, bot_seeds(key, half, self.rules.players))

    def result_of(self, session: Any) -> Result:
        if not isinstance(session, WireMatch):
            return super().result_of(session)
        match = session.match
        finished = len(match.deals) - (match.reason == "forfeit")
        return Result(match.winner, match.score, match.reason, pack_deals(match.deals), finished)

    def place_in(self, session: Any) -> str:
        return f"deal {session.match.state.deal}, play {len(session.match.state.moves) + 1}"

    def last_play_in(self, session: Any) -> str:
        _, card, take = (session.match.state.history or session.match.deals[-1].plays)[-1]
        return str(Play(card, take))

    # Reading what was stored

    def score_of(self, match: PlayedMatch) -> tuple[float, float]:
        return match.score

    def forfeit_lead(self, winners_score: float) -> float:
        return forfeit_lead(self.rules, int(winners_score))

    def replies_in(self, packed: bytes) -> list[tuple[int, bytes]]:
        plays = [played for deal in unpack_deals(packed, self.rules) for played in deal.plays]
        return [(seat, reply_line(Play(card, take))) for seat, card, take in plays[self.opening :]]

    def export_fields(self, packed: bytes) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(self.export_json(packed))
        return fields

    def export_json(self, packed: bytes) -> str:
        opening = f'"opening":{self.opening},' if self.opening else ""
        return f'{{{opening}"deals":{export_text.deals_json(packed, self.rules).decode()}}}'

    def match_cells(self, packed: bytes) -> Sequence[int]:
        return [len(list(split_deals(packed, self.rules)))]

    def build_table(self, name: str, matches: Iterable[PlayedMatch], bots: Sequence[str]) -> Table:
        if name == "points":
            from arena.adapters.scopa import points  # NumPy is slow to import

            return Table(points.PointSources, points.point_sources(matches, bots, self.rules))
        if name == "deals":
            return export.deal_table(matches, self.rules)
        return Table(export.PlayRow, export.play_rows(matches, self.rules), partial(self._plays_csv, matches))

    def _plays_csv(self, matches: Iterable[PlayedMatch], cells: Cells) -> Iterator[bytes]:
        for match in matches:
            by_seat = [cells((match.rated, seat, name)) for seat, name in enumerate(match.names)]
            yield export_text.plays_csv(match.packed, self.rules, match.id.encode(), by_seat)

    def points_tables(self, rows: Sequence[Any]) -> list[TextTable]:
        from arena.adapters.scopa import points

        return points.text_tables(rows)

    def review_duel(self, pairs: Iterable[Sequence[PlayedMatch]], first_bot: str) -> DuelDetails:
        return duel.review(pairs, first_bot, self.rules)

    def swing_lines(self, swings: Sequence[Any], bots: Sequence[str], folder: str) -> list[str]:
        return duel.swing_lines(swings, bots, folder)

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

    def problem_in(self, match: PlayedMatch, key: bytes) -> tuple[str | None, int]:
        opening = self.start_session(key, 0).match.state.moves if self.opening else []
        return verify.problem_in(match, self.rules, key, opening)

    def replay_of(self, match: PlayedMatch, key: bytes) -> Replay:
        return DealReplay(match, self.rules)

    def web_replay(self, match: PlayedMatch, key: bytes) -> dict[str, Any]:
        return web_replay.replay_fields(match, self.rules)

    def web_table(self, session: Any, seat: int) -> dict[str, Any]:
        return web_replay.table_fields(session.match, seat)

    def trials(self) -> list[Trial]:
        return check_positions.trials(self.rules)

    def check_seats(self, trial: Trial) -> CheckSeats:
        return check_positions.SteeredSeats(trial, self.rules)

    def person_seat(self, key: bytes, seat: int, names: Sequence[str]) -> tuple[LocalSeats, Session]:
        session = self.start_session(key, 0)
        return person.PersonSeat(session, seat), session
