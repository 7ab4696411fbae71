"""Every stored match, as JSON objects or as tidy rows. Everything streams, so memory stays flat."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from arena import SCHEMA
from arena.game.hosted import HostedGame
from arena.game.records import DataTable
from arena.results.privacy import without_paths
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import StoredMatch

_encode = json.JSONEncoder(separators=(",", ":")).encode


def match_line(match: StoredMatch, game: HostedGame, clean: Callable[[str], str] = str) -> str:
    """The object that `arena export` prints for a match. Nothing that happens later changes it, except `rated`.

    A fault's message goes through `clean`.
    """
    faults = [fault | {"message": clean(fault["message"])} for fault in _fault_fields(match)]
    fields = {
        "schema": SCHEMA,
        "match": match.id,
        "pair": str(match.fixture.id),
        "round": match.fixture.round,
        "seats": match.names,
        "versions": [bot.version for bot in match.seats],
        "winner": match.winner,
        "score": match.score,
        "reason": match.reason,
        "fault": faults[0] if faults else None,
        "game": game.name,
        "rated": match.rated,
        "sides": game.sides,
        "places": match.places,
        "faults": faults,
    }
    if any(bot.grant.trusted or bot.grant.limits for bot in match.seats):
        fields["trusted"] = [bot.grant.trusted for bot in match.seats]
        fields["limits"] = [dict(bot.grant.limits) for bot in match.seats]
    common, own = _encode(fields), game.storage.export_json(match.packed)
    return common if own == "{}" else f"{common[:-1]},{own[1:]}"


def _fault_fields(match: StoredMatch) -> list[dict[str, Any]]:
    return [
        {"seat": fault.seat, "kind": fault.kind, "message": without_paths(fault.message, match.seats)}
        for fault in match.faults
    ]


def match_lines(database: Database) -> Iterator[str]:
    with reporting_damage(database.folder):
        yield from (match_line(match, database.game) for match in database.matches())


def match_table(database: Database) -> DataTable:
    """Its columns depend on the game's seats, and on whether it has points."""
    game, sides = database.game, range(database.game.side_count)
    columns = {"match": str, "pair": str, "round": int, "rated": bool}
    columns |= {f"{kind}{seat}": str for kind in ("seat", "version") for seat in range(len(game.sides))}
    result: dict[str, Any] = {"winner": int | None if game.storage.has_draws else int}
    result |= {f"score{side}": game.storage.score_type for side in sides if game.may_have_scores} | {"reason": str}
    result |= dict.fromkeys(game.storage.match_columns, int)
    faults = {"fault_seat": int | None, "fault_kind": str | None, "fault_message": str | None}
    places = {f"place{side}": int for side in sides}
    seats = range(len(game.sides) if _has_grants(database) else 0)
    grants = {f"{name}{seat}": kind for name, kind in (("trusted", bool), ("limits", str | None)) for seat in seats}
    row_type: Any = NamedTuple("MatchRow", (columns | result | faults | places | grants).items())  # type: ignore[misc]
    return DataTable(row_type, map(row_type._make, _match_rows(database, game)))


def _has_grants(database: Database) -> bool:
    return any(bot.grant.trusted or bot.grant.limits for bot in database.bots.values())


def _match_rows(database: Database, game: HostedGame) -> Iterator[tuple[object, ...]]:
    has_grants = _has_grants(database)
    no_score = (None,) * game.side_count if game.may_have_scores else ()
    with reporting_damage(database.folder):
        for match in database.matches():
            place = (match.id, str(match.fixture.id), match.fixture.round, match.rated)
            bots = match.names + [bot.version for bot in match.seats]
            score = match.score or no_score
            result = (match.winner, *score, match.reason, *game.storage.match_cells(match.packed))
            first_fault = _fault_fields(match)[0].values() if match.faults else (None,) * 3
            grants = [bot.grant for bot in match.seats] if has_grants else []
            granted = *(grant.trusted for grant in grants), *(grant.limits_in_words or None for grant in grants)
            yield (*place, *bots, *result, *first_fault, *match.places, *granted)


def game_table(database: Database, name: str, bots: list[str]) -> DataTable:
    """One of the game's own tables."""
    matches = database.matches()
    if name == "points":  # they are summed by name, so a ladder's earlier versions must stay out
        matches = (match for match in matches if all(bot.active for bot in match.seats))
    table = database.game.storage.build_table(name, matches, bots)

    def checked(parts: Iterable[Any]) -> Iterator[Any]:
        with reporting_damage(database.folder):
            yield from parts

    as_csv = table.as_csv
    return DataTable(table.row_type, checked(table.rows), as_csv and (lambda cells: checked(as_csv(cells))))
