"""Every stored match, as JSON objects or as tidy rows. Everything streams, so memory stays flat."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from arena import SCHEMA
from arena.game import Game
from arena.game.records import Table
from arena.results.privacy import without_paths
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import StoredMatch

_encode = json.JSONEncoder(separators=(",", ":")).encode


def match_line(match: StoredMatch, game: Game, clean: Callable[[str], str] = str) -> str:
    """The object that `arena export` prints for a match. Nothing that happens later changes it, except `rated`.

    A fault's message goes through `clean`.
    """
    fields = {
        "schema": SCHEMA,
        "match": match.id,
        "pair": str(match.fixture.id),
        "round": match.fixture.round,
        "seats": match.names,
        "versions": [bot.version for bot in match.seats],
        "winner": match.winner,
        "score": (score := game.score_of(match)) and list(score),
        "reason": match.reason,
        "fault": (fault := _fault_fields(match)) and fault | {"message": clean(fault["message"])},
        "game": game.name,
        "rated": match.rated,
    }
    common, own = _encode(fields), game.export_json(match.packed)
    return common if own == "{}" else f"{common[:-1]},{own[1:]}"


def _fault_fields(match: StoredMatch) -> dict[str, Any] | None:
    if match.fault is None:
        return None
    message = without_paths(match.fault.message, match.seats)
    return {"seat": match.fault.seat, "kind": match.fault.kind, "message": message}


def match_lines(database: Database) -> Iterator[str]:
    with reporting_damage(database.folder):
        yield from (match_line(match, database.game) for match in database.matches())


def match_table(database: Database) -> Table:
    """Its columns depend on the game's seats, and on whether it has points."""
    game = database.game
    columns = {"match": str, "pair": str, "round": int, "rated": bool}
    columns |= {f"{kind}{seat}": str for kind in ("seat", "version") for seat in range(len(game.sides))}
    result: dict[str, Any] = {"winner": int | None if game.has_draws else int}
    result |= dict.fromkeys(("score0", "score1") * game.has_points, game.score_type) | {"reason": str}
    result |= dict.fromkeys(game.match_columns, int)
    faults = {"fault_seat": int | None, "fault_kind": str | None, "fault_message": str | None}
    row_type: Any = NamedTuple("MatchRow", (columns | result | faults).items())  # type: ignore[misc]
    return Table(row_type, map(row_type._make, _match_rows(database, game)))


def _match_rows(database: Database, game: Game) -> Iterator[tuple[object, ...]]:
    with reporting_damage(database.folder):
        for match in database.matches():
            place = (match.id, str(match.fixture.id), match.fixture.round, match.rated)
            bots = match.names + [bot.version for bot in match.seats]
            score = game.score_of(match) or (None, None) * game.has_points
            result = (match.winner, *score, match.reason, *game.match_cells(match.packed))
            fault = _fault_fields(match)
            yield (*place, *bots, *result, *(fault.values() if fault else (None,) * 3))


def game_table(database: Database, name: str, bots: list[str]) -> Table:
    """One of the game's own tables."""
    matches = database.matches()
    if name == "points":  # they are summed by name, so a ladder's earlier versions must stay out
        matches = (match for match in matches if all(bot.active for bot in match.seats))
    table = database.game.build_table(name, matches, bots)

    def checked(parts: Iterable[Any]) -> Iterator[Any]:
        with reporting_damage(database.folder):
            yield from parts

    as_csv = table.as_csv
    return Table(table.row_type, checked(table.rows), as_csv and (lambda cells: checked(as_csv(cells))))
