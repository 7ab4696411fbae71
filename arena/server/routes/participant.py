"""A participant's own pages: uploads, versions, logs and challenges."""

from contextlib import closing

from flask import Blueprint, Response, flash, request
from werkzeug.wrappers import Response as Answer

from arena.server import challenges, people, submissions
from arena.server.admission import counted
from arena.server.database import Refusal
from arena.server.ladder_folder import log_path
from arena.server.own_results import OwnResults
from arena.server.people import Invitation
from arena.server.routes.api import receive_upload
from arena.server.visit import go_to, open_to, visit
from arena.text import printable

routes = Blueprint("participant", __name__)


@routes.get("/me")
@open_to("member")
def home() -> Answer:
    database, person, cache = visit().database, visit().person, visit().cache
    if person.is_organiser:
        return go_to("/organise")
    return visit().page(
        "me.html",
        uploads=submissions.of_person(database, person.id)[::-1],
        record=cache.record(person.name),
        used=len(counted(database, "submissions", person, visit().arrived)),
        rivals=[shown for shown, name in cache.opponents().items() if name != person.name],
        challenges=challenges.of_person(database, person.id)[::-1][:20],
        public_names=cache.public_names(),
        lengths=challenges.lengths(visit().shared.game),
        invitation=Invitation(person.name, visit().token or ""),
    )


@routes.post("/submissions")
@open_to("participant")
def upload() -> Answer:
    return go_to(f"/submissions/{receive_upload()}")


@routes.get("/submissions/<int:number>")
@open_to("member")
def submission(number: int) -> Response:
    found = visit().submission(number)
    record = visit().cache.record(found.name)
    row = record.versions.get(found.version or "") if record else None
    benched, faults = None, []
    if found.version and (not row or row.faults or row.reason or challenges.of_person(visit().database, found.person)):
        with closing(OwnResults(visit().folder, anonymous=visit().contest.anonymous)) as results:
            benched = results.benched(found.name, found.version)
            faults = list(results.faults(found.name, found.version, visit().shared.game))
    log = log_path(visit().folder, found.name, found.version or "")
    return visit().page(
        "submission.html",
        upload=found,
        ahead=sum(each.arrived < found.arrived for each in submissions.pending(visit().database)),
        is_withdrawn=bool((owner := people.with_id(visit().database, found.person)) and owner.withdrawn),
        record=record,
        row=row,
        benched=benched,
        faults=faults,
        log=printable(log.read_text("utf-8", "replace")) if log.exists() else "",
    )


@routes.post("/submissions/<int:number>/restore")
@open_to("participant")
def restore(number: int) -> Answer:
    submissions.go_back(visit().database, visit().contest, visit().person, visit().submission(number), visit().arrived)
    flash(f"Upload {number} plays again, with the record that it had.")
    return go_to("/me")


def opponent(field: str) -> str:
    """The bot that a form names by its public name."""
    if not (name := visit().cache.opponents().get(request.form.get(field, ""))):
        raise Refusal(400, "That bot is not playing on this ladder.")
    return name


@routes.post("/challenges")
@open_to("participant")
def add_challenge() -> Answer:
    if (own := visit().cache.record(visit().person.name)) and own.current and own.current.reason:
        raise Refusal(409, "Your bot is benched, so it cannot play: upload a mended one first.")
    game, matches = visit().shared.game, request.form.get("matches", 0, int)
    rival = opponent("rival") if game.side_count > 1 else ""
    number = challenges.add(visit().database, visit().contest, game, visit().person, rival, matches, visit().arrived)
    return go_to(f"/challenges/{number}")


@routes.get("/challenges/<int:number>")
@open_to("member")
def challenge(number: int) -> Response:
    found = challenges.with_id(visit().database, min(number, 1 << 62))
    if not found or not (visit().person.is_organiser or found.person == visit().person.id):
        raise Refusal(404, "You have no challenge with this number.")
    with closing(OwnResults(visit().folder, anonymous=visit().contest.anonymous)) as results:
        played = results.challenge(found)
    return visit().page(
        "challenge.html", challenge=found, rival=visit().cache.public_names().get(found.rival), played=played
    )
