"""What anyone may see: the report's pages, the rules and the starters."""

import io
import mimetypes
import re
import time

from flask import Blueprint, Response, jsonify, request, send_file

from arena.entrants.starters import starter_to_download, starters_for
from arena.errors import InputError
from arena.game.replay import Remark
from arena.report.web.profiles import page_path
from arena.report.web.replays import replay_file
from arena.results.anonymous import AnonymousDatabase
from arena.results.notes import note_remarks
from arena.results.privacy import Privacy
from arena.server.database import Refusal
from arena.server.folder import FINAL
from arena.server.public_results import PublicDatabase
from arena.server.visit import open_to, visit
from arena.store.reader import Database
from arena.store.records import match_id

_LEG = "string(length=1)"
routes = Blueprint("public", __name__)


def cached(path: str, content: bytes | None) -> Response:
    """A browser that polls is told in a few bytes that nothing has changed."""
    if content is None:
        raise Refusal(404, "There is nothing at this address.")
    response = Response(content, mimetype=mimetypes.guess_type(path)[0], headers={"Cache-Control": "no-cache"})
    response.add_etag()
    response.make_conditional(request)
    return response


@routes.get("/", defaults={"path": ""})
@routes.get("/<path:path>")
@open_to("anyone")
def page(path: str) -> Response:
    if path in ("", f"{FINAL}/"):
        path += "index.html"
    assets = visit().shared.assets
    content = assets.get(path.removeprefix(f"{FINAL}/")) or visit().cache.page(path)
    if path == "projector.html":  # the screen in the room goes on to the final by itself
        content = visit().cache.page(f"{FINAL}/{path}") or content
    if re.fullmatch(rf"(?:{FINAL}/)?charts/[a-z-]+\.svg", path):
        visit().shared.children["charts"].wanted_at = time.monotonic()
        content = content or assets["assets/chart-to-come.svg"]
    return cached(path, content)


@routes.get(f"/replays/<int:rotation><{_LEG}:leg>.js", defaults={"part": ""})
@routes.get(f"/<any({FINAL}):part>/replays/<int:rotation><{_LEG}:leg>.js")
@open_to("anyone")
def replay(part: str, rotation: int, leg: str) -> Response:
    game, course_of = visit().shared.game, visit().shared.replays.course_of
    try:
        with Database.open(visit().folder / part, allow_damage=True) as stored:
            database: Database = PublicDatabase(stored)
            database = AnonymousDatabase(database) if visit().contest.anonymous else database
            pages = {bot.name: page_path(bot.name) for bot in database.bots.values() if bot.active}
            legs = {match_id(rotation, each) for each in range(game.side_count)}
            match = f"{rotation}{leg}"
            notes = _own_notes(stored, database.stored_id(match) if isinstance(database, AnonymousDatabase) else match)
            script = replay_file(database, game, match, pages, legs, Privacy(database, ()), course_of, notes)
    except Refusal:
        raise
    except InputError:
        raise Refusal(404, "There is no such match.") from None
    response = cached(request.path, script)
    response.cache_control.private = bool(notes) or None
    return response


def _own_notes(stored: Database, stored_id: str) -> list[Remark]:
    """Those of the bots whose logs this visitor may read."""
    if not (person := visit().signed_in):
        return []
    match = stored.match(stored_id)
    notes = note_remarks(stored, match)
    return [note for note in notes if person.is_organiser or match.seats[note.seat].entered_as == person.entered_as]


@routes.get("/contest")
@open_to("anyone")
def rules() -> Response:
    return visit().page("contest.html", starters=starters_for(visit().shared.game))


@routes.get("/starters/<language>")
@open_to("anyone")
def starter(language: str) -> Response:
    game = visit().shared.game
    if language not in starters_for(game):
        raise Refusal(404, "There is no starter in that language.")
    name, content = starter_to_download(game, language)
    return send_file(io.BytesIO(content), "application/octet-stream", True, name)


@routes.get("/healthz")
@open_to("anyone")
def health() -> tuple[Response, int]:
    children = visit().shared.children
    if down := [name for name in ("matches", "pages") if not children[name].is_healthy]:
        return jsonify(
            error=f"The process for the {' and the '.join(down)} is not running, and is being restarted."
        ), 503
    if not visit().database.has_room():
        return jsonify(error="The disk is full, so no matches are played."), 503
    return jsonify(status="ok"), 200
