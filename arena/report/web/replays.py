"""A match as the web viewer gets it."""

import base64
import json
import zlib
from collections.abc import Callable, Container, Iterable, Mapping
from operator import itemgetter
from typing import Any

from arena.game.captions import own_seat_names
from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.game.records import PlayedMatch
from arena.game.replay import Remark
from arena.report.endings import points_in
from arena.report.faults import FAULTS
from arena.report.web.own_viewer import own_viewer_fields
from arena.results.export import match_line
from arena.results.privacy import Privacy
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import StoredMatch, match_id
from arena.text import printable


def course_fields(game: HostedGame, match: PlayedMatch, key: bytes) -> dict[str, Any]:
    """The positions, for which the match is played again. That can take seconds."""
    return game.display.web_replay(match, key) | own_viewer_fields(game, match, key)


def replay_fields(
    match: StoredMatch,
    game: HostedGame,
    key: bytes,
    pages: Mapping[str, str],
    published: Container[str],
    privacy: Privacy,
    remarks: Iterable[Remark] = (),
) -> dict[str, Any]:
    """All that the viewer gets of a match, without a game's own viewer."""
    fields = _result_fields(match, game, pages, published, privacy) | _remark_fields(remarks, privacy)
    return fields | game.display.web_replay(match, key)


def _remark_fields(remarks: Iterable[Remark], privacy: Privacy) -> dict[str, Any]:
    """The notes and marked mistakes.

    Whoever gets the replay can read them all, so the caller chooses which it may hold.
    """
    listed = [
        {
            "deal": deal or 1,
            "play": play,
            "seat": seat,
            "kind": kind,
            "text": privacy.clean(text),
            "numbers": list(numbers.items()),  # in a script, an object's key `__proto__` would be no key
        }
        for (deal, play), seat, kind, text, numbers in remarks
    ]
    return {"remarks": sorted(listed, key=itemgetter("deal", "play"))}


def _result_fields(
    match: StoredMatch, game: HostedGame, pages: Mapping[str, str], published: Container[str], privacy: Privacy
) -> dict[str, Any]:
    rotation = (match_id(match.fixture.id, leg) for leg in range(game.side_count) if leg != match.leg)
    others = [other for other in rotation if other in published]
    faults = [
        {"seat": fault.seat, "summary": FAULTS[fault.kind].summary, "message": privacy.clean(fault.message)}
        for fault in match.faults
    ]
    return {
        "id": match.id,
        "mirror": others[0] if others and game.side_count == 2 else None,
        "rotation": others if game.side_count > 2 else [],
        "seats": [{"name": printable(name), "page": pages.get(name)} for name in match.names],
        "sides": game.sides,
        "seat_names": own_seat_names(game.rules),
        "winner": match.winner,
        "places": match.places,
        "score": points_in(match.score, game) if match.reason != FORFEIT else None,
        "reason": match.reason,
        "rated": match.rated,
        "fault": faults[0] if faults else None,
        "faults": faults,
    }


def replay_file(
    database: Database,
    game: HostedGame,
    match_id: str,
    pages: Mapping[str, str],
    published: Container[str],
    privacy: Privacy,
    course_of: Callable[[HostedGame, PlayedMatch, bytes], dict[str, Any]] = course_fields,
    remarks: Iterable[Remark] = (),
) -> bytes:
    """The script that the viewer loads."""
    with reporting_damage(database.folder):
        match = database.match(match_id)
        key = database.key_of(match.fixture)
        fields = _result_fields(match, game, pages, published, privacy) | course_of(game, match, key)
        fields |= _remark_fields(remarks, privacy)
        return replay_script(fields | {"exported": packed_export(match, database.game, privacy)})


def packed_export(match: StoredMatch, game: HostedGame, privacy: Privacy) -> str:
    """The match's line of `arena export`, for the field `exported`. Compressed, it adds little to a replay."""
    return base64.b64encode(zlib.compress(f"{match_line(match, game, privacy.clean)}\n".encode())).decode()


def replay_script(fields: Mapping[str, Any]) -> bytes:
    """A script that shows the replay. ASCII, so that it reads the same whatever encoding a web host declares."""
    return f"showReplay({json.dumps(fields, separators=(',', ':'))});\n".encode()
