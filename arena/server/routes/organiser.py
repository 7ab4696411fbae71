"""The organiser's pages. Every action is recorded."""

import shutil
import time

from flask import Blueprint, Response, flash, request
from werkzeug.wrappers import Response as Answer

from arena.report.csv_format import csv_text
from arena.results import Results
from arena.results.rows import Standing, by_place
from arena.server import challenges, people, submissions, tables
from arena.server.admission import has_closed
from arena.server.database import Refusal
from arena.server.ladder_folder import FINAL
from arena.server.people import Invitation, Person
from arena.server.visit import go_to, open_to, visit
from arena.text import printable

_LOG_SHOWN = 20_000
routes = Blueprint("organiser", __name__, url_prefix="/organise")


@routes.get("")
@open_to("organiser")
def home() -> Response:
    database = visit().database
    return visit().page(
        "organise.html",
        path="/me",
        children=visit().shared.children,
        matches=dict(visit().shared.children["matches"].status),
        free=shutil.disk_usage(visit().folder).free,
        has_room=database.has_room(),
        queue=submissions.pending(database),
        challenges=len(challenges.pending(database)),
        tables=tables.count_open(database),
        people=people.everyone(database),
        records=visit().cache.records(),
        actions=database.actions(30),
    )


@routes.get("/log")
@open_to("organiser")
def server_log() -> Response:
    with (visit().folder / "arena.log").open("rb") as file:
        file.seek(max(file.seek(0, 2) - _LOG_SHOWN, 0))
        log = printable(file.read().decode(errors="replace"))
    return visit().page("server_log.html", log=log, actions=visit().database.actions(2000))


@routes.get("/standings.csv")
@open_to("organiser")
def standings() -> Response:
    return _as_csv(
        "standings", [(each.name, each.current) for each in visit().cache.records().values() if each.current]
    )


@routes.get("/final.csv")
@open_to("organiser")
def final_standings() -> Response:
    if visit().cache.page(f"{FINAL}/index.html") is None:
        raise Refusal(409, "The final has not begun.")
    with Results(visit().folder / FINAL) as final:
        rows, shown = by_place(final.ranking.standings) or final.ranking.standings, visit().cache.public_names()
    return _as_csv("final", [(row.bot, row._replace(bot=shown.get(row.bot, row.bot))) for row in rows])


def _as_csv(what: str, named: list[tuple[str, Standing]]) -> Response:
    """Each row has its owner's name and id before its public name."""
    ids = {person.name: person.student_id for person in people.everyone(visit().database)}
    rows = [("name", "student_id", *Standing._fields), *((name, ids.get(name), *row) for name, row in named)]
    visit().database.record(visit().person.name, f"downloaded {what}.csv")
    headers = {"Content-Disposition": f"attachment; filename={what}.csv"}
    return Response(csv_text(rows).encode("utf-8-sig"), mimetype="text/csv", headers=headers)


@routes.post("/invite")
@open_to("organiser")
def invite() -> Response:
    wanted = [(line.strip(), None) for line in request.form.get("names", "").splitlines() if line.strip()]
    if not wanted:
        raise Refusal(400, "Give at least one name.")
    with visit().database.transaction():
        invited = list(
            people.invite(
                visit().database,
                wanted,
                visit().shared.house,
                by=visit().person.name,
                is_organiser="organiser" in request.form,
            )
        )
    return _links(invited)


def _links(invited: list[Invitation | Person]) -> Response:
    new = [each for each in invited if isinstance(each, Invitation)]
    return visit().page("invited.html", new=new, known=[each.name for each in invited if isinstance(each, Person)])


@routes.post("/<any(pause, resume, close, reopen):action>")
@open_to("organiser")
def control(action: str) -> Answer:
    database, contest, now = visit().database, visit().contest, visit().arrived
    with database.transaction():
        if action in ("pause", "resume"):
            database.execute("UPDATE contest SET paused = ?", action == "pause")
        elif action == "close":
            if has_closed(contest, database.state(), now):
                raise Refusal(409, "The contest has closed already.")
            database.execute("UPDATE contest SET closed_at = ?", now)
        elif database.state().final:
            raise Refusal(409, "The final has begun, so the contest cannot be opened again.")
        elif contest.closes and contest.closes.timestamp() < time.time():
            raise Refusal(409, "The contest file's `closes` has passed: change it, and start the server again.")
        else:
            database.execute("UPDATE contest SET closed_at = NULL")
        done = {"pause": "paused the matches", "resume": "resumed the matches", "close": "closed the contest"}
        database.record(visit().person.name, done.get(action, "opened the contest again"))
    return go_to("/organise")


def _person(number: int) -> Person:
    if not (person := people.with_id(visit().database, min(number, 1 << 62))):
        raise Refusal(404, "Nobody has this number.")
    return person


@routes.get("/people/<int:number>")
@open_to("organiser")
def person_page(number: int) -> Response:
    who = _person(number)
    uploads = submissions.of_person(visit().database, who.id)[::-1]
    return visit().page("person.html", who=who, uploads=uploads, record=visit().cache.record(who.name))


@routes.post("/people/<int:number>/<any(withdraw, restore, retry, recheck, token):action>")
@open_to("organiser")
def change_person(number: int, action: str) -> Answer:
    database, who, by = visit().database, _person(number), visit().person.name
    with database.transaction():
        if action == "token":
            database.record(by, f"replaced the token of {who.name}")
            return _links([people.replace_token(database, who)])
        if database.state().final:
            raise Refusal(409, "The final has begun, and its field cannot change.")
        if action == "recheck":
            latest = "SELECT max(id) FROM submissions WHERE person = ?"
            database.execute(
                f"UPDATE submissions SET state = 'queued', log = '' WHERE state = 'rejected' AND id = ({latest})",
                who.id,
            )
        elif action == "retry":
            database.execute("UPDATE people SET wants_retry = 1 WHERE id = ?", who.id)
        else:
            database.execute("UPDATE people SET withdrawn = ? WHERE id = ?", action == "withdraw", who.id)
        done = {
            "withdraw": "withdrew",
            "restore": "restored",
            "retry": "gave another try to",
            "recheck": "had the latest upload checked again for",
        }[action]
        database.record(by, f"{done} {who.name}")
    flash(f"You {done} {who.name}.")
    return go_to(f"/organise/people/{who.id}")
