"""The ladder's standings and the final's places as CSV, with everyone's own name."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint, Response

from arena.report.csv_format import csv_text
from arena.results import Results
from arena.results.rows import Standing
from arena.server import people
from arena.server.database import Refusal
from arena.server.folder import FINAL
from arena.server.places import places_of
from arena.server.visit import open_to, visit

_NEED_A_RIVAL = ("wins", "draws", "mean_place")
routes = Blueprint("downloads", __name__, url_prefix="/organise")


@routes.get("/standings.csv")
@open_to("organiser")
def standings() -> Response:
    records = visit().cache.records().values()
    return _as_csv("standings", [(each.name, each.current._asdict()) for each in records if each.current])


@routes.get("/final.csv")
@open_to("organiser")
def final_places() -> Response:
    if visit().database.state().final != "over" or not (visit().folder / FINAL).exists():
        raise Refusal(409, "The final has no places until it has been played to its end.")
    with Results(visit().folder / FINAL) as final:
        entered_as = {bot.name: bot.entered_as for bot in final.named_bots.values()}
        rows = [
            (entered_as[each.row.bot], each.row._asdict() | {"place": each.place, "points": each.points})
            for each in places_of(final)
        ]
    return _as_csv("final", rows, "points")


def _as_csv(what: str, rows: Iterable[tuple[str, dict[str, Any]]], *more_columns: str) -> Response:
    """Each row comes with the name that its owner entered as."""
    owners = {person.entered_as: person for person in people.everyone(visit().database)}
    public_names = visit().cache.public_names()
    columns = ["name", "student_id", *Standing._fields, *more_columns, "house"]
    table: list[Any] = [columns]
    for name, row in rows:
        owner = owners.get(name)
        row |= {"name": owner.name if owner else name, "student_id": owner and owner.student_id}
        row |= {"bot": public_names.get(name, row["bot"]), "house": not owner}
        if visit().shared.game.side_count == 1:
            row |= dict.fromkeys(_NEED_A_RIVAL)
        table.append([row[column] for column in columns])
    visit().database.record(visit().person.name, f"downloaded {what}.csv")
    headers = {"Content-Disposition": f"attachment; filename={what}.csv"}
    return Response(csv_text(table).encode("utf-8-sig"), mimetype="text/csv", headers=headers)
