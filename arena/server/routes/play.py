"""Playing against bots in the browser."""

from flask import Blueprint, Response, jsonify, request
from werkzeug.wrappers import Response as Answer

from arena.game.captions import own_seat_names
from arena.server import tables
from arena.server.browser import go_to
from arena.server.database import Refusal
from arena.server.routes.participant import opponent
from arena.server.visit import open_to, visit
from arena.text import printable

routes = Blueprint("play", __name__)


@routes.get("/play")
@open_to("member")
def choose_bots() -> Response:
    table = tables.of_person(visit().database, visit().person.id)
    return visit().page("play.html", bots=list(visit().cache.opponents()), is_seated=table and table.state != "over")


@routes.post("/play")
@open_to("member")
def sit_down() -> Answer:
    game = visit().shared.game
    against = opponent("opponent") if game.side_count > 1 else None
    needs_partner = "partner" in request.form or (not against and len(game.sides) > 1)
    partner = opponent("partner") if needs_partner else against
    visit().once(
        lambda: tables.sit_down(visit().database, visit().contest, visit().person, game.sides, against, partner)
    )
    return go_to("/table")


@routes.get("/table")
@open_to("member")
def table_page() -> Answer:
    if not (table := tables.of_person(visit().database, visit().person.id)):
        return go_to("/play")
    return visit().page("replay.html", layout="table.html", path="/play", table=table.id)


def _table() -> tables.Table:
    if not (table := tables.of_person(visit().database, visit().person.id)):
        raise Refusal(404, "You are not at a table.")
    return table


@routes.get("/table/position")
@open_to("member")
def position() -> Response:
    table, game = _table(), visit().shared.game
    version = f"{table.id}-{table.step}-{table.choice}-{table.state}"
    if request.args.get("known") == version:
        return Response(status=204)
    names = visit().cache.public_names()
    return jsonify(
        table.position
        | {
            "version": version,
            "table": table.id,
            "step": table.step,
            "own_seat": table.seats.index(None),
            "seats": [{"name": printable(names[name] if name else visit().person.name)} for name in table.seats],
            "sides": game.sides,
            "seat_names": own_seat_names(game.rules),
            "ending": table.ending,
        }
        | ({"legal": []} if table.choice is not None or table.ending else {})
    )


@routes.post("/table/choice")
@open_to("member")
def choose() -> Response:
    table, form = _table(), request.form
    step = form.get("step", -1, int) if form.get("table", table.id, int) == table.id else -1
    tables.choose(visit().database, table, step, form.get("choice", -1, int))
    return jsonify(status="ok")


@routes.post("/table/leave")
@open_to("member")
def leave() -> Answer:
    table = _table()
    if request.args.get("table", table.id, int) == table.id:  # a page of an earlier table must not end this one
        visit().once(lambda: tables.end(visit().database, table.id, "You left the table."))
    return go_to("/play")
