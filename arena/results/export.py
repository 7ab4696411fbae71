"""Every stored match, as JSON objects or as tidy rows. Everything streams, so memory stays flat."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.game import Game
from arena.game.records import Table
from arena.results.privacy import without_paths
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import StoredMatch

SCHEMA = 1


def match_fields(match: StoredMatch, game: Game) -> dict[str, Any]:
    """The object that `arena export` prints for a match. Nothing that happens later changes it, except `rated`."""
    return {
        "schema": SCHEMA,
        "match": match.id,
        "pair": str(match.fixture.id),
        "round": match.fixture.round,
        "seats": match.names,
        "versions": [bot.version for bot in match.seats],
        "winner": match.winner,
        "score": (score := game.score_of(match)) and list(score),
        "reason": match.reason,
        "fault": _fault_fields(match),
        "game": game.name,
        "rated": match.rated,
        **game.export_fields(match.packed),
    }


def _fault_fields(match: StoredMatch) -> dict[str, Any] | None:
    if match.fault is None:
        return None
    message = without_paths(match.fault.message, match.seats)
    return {"seat": match.fault.seat, "kind": match.fault.kind, "message": message}


def match_objects(database: Database) -> Iterator[dict[str, Any]]:
    with reporting_damage(database.folder):
        yield from (match_fields(match, database.game) for match in database.matches())


def json_line(fields: dict[str, Any]) -> str:
    return json.dumps(fields, separators=(",", ":"), check_circular=False)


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

    def rows() -> Iterator[Any]:
        with reporting_damage(database.folder):
            yield from table.rows

    return Table(table.row_type, rows())
