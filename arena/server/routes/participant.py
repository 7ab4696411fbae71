"""A participant's own pages: uploads, versions, logs and challenges."""

from contextlib import closing
from pathlib import Path

from flask import Blueprint, Response, flash, request
from werkzeug.wrappers import Response as Answer

from arena.server import challenges, people, submissions
from arena.server.admission import check_open, counted
from arena.server.browser import go_to
from arena.server.challenges import Challenge
from arena.server.database import Refusal
from arena.server.ladder_folder import log_path, match_log_path
from arena.server.own_results import OwnResults, PlayedChallenge
from arena.server.people import Invitation, Person
from arena.server.routes.api import receive_upload
from arena.server.submissions import Upload
from arena.server.visit import open_to, visit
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
        record=visit().record(person),
        used=len(counted(database, "submissions", person, visit().arrived)),
        rivals=[shown for shown, name in cache.opponents().items() if name != person.entered_as],
        challenges=challenges.of_person(database, person.id)[::-1][:20],
        public_names=cache.public_names(),
        lengths=challenges.lengths(visit().shared.game),
        invitation=Invitation(person.name, visit().token or ""),
        may_rename=_may_rename(person),
    )


def _may_rename(person: Person) -> bool:
    """Only where people choose their own names."""
    return bool(visit().contest.join_code) and not person.student_id


@routes.post("/me/name")
@open_to("participant")
def rename() -> Answer:
    database, person = visit().database, visit().person

    def mend() -> str:
        check_open(database, visit().contest, person, visit().arrived)
        if not _may_rename(person):
            raise Refusal(403, "Your name is the organiser's to change.")
        return people.rename(database, person, request.form.get("name", ""), visit().shared.house)

    visit().act(mend)
    return go_to("/me")


@routes.post("/submissions")
@open_to("participant")
def upload() -> Answer:
    return go_to(f"/submissions/{visit().once(receive_upload)}")


@routes.get("/submissions/<int:number>")
@open_to("member")
def submission(number: int) -> Response:
    found = visit().submission(number)
    row = visit().row(found)
    benched, faults = None, []
    if found.version and (not row or row.faults or row.reason or challenges.of_person(visit().database, found.person)):
        with closing(OwnResults(visit().folder, anonymous=visit().contest.anonymous)) as results:
            benched = results.benched(found.entered_as, found.version)
            faults = list(results.faults(found.entered_as, found.version, visit().shared.game))
    ahead = [each for each in submissions.pending(visit().database) if each.arrived < found.arrived]
    return visit().page(
        "submission.html",
        upload=found,
        ahead=sum(not each.problem for each in ahead),
        record=visit().record(found),
        row=row,
        benched=benched,
        faults=faults,
        log=_read_log(log_path(visit().folder, found.entered_as, found.version or "")),
    )


def _read_log(path: Path) -> str:
    return printable(path.read_text("utf-8", "replace")) if path.exists() else ""


@routes.post("/submissions/<int:number>/restore")
@open_to("participant")
def restore(number: int) -> Answer:
    visit().once(lambda: _go_back(visit().submission(number)))
    flash(f"Upload {number} is your entry again, with the record that it had.")
    return go_to("/me")


def _go_back(upload: Upload) -> None:
    database, status = visit().database, visit().status(upload)
    with database.transaction():
        check_open(database, visit().contest, visit().person, visit().arrived)
        if upload.state != "accepted" or status.word not in ("replaced", "playing"):
            raise Refusal(409, f"Upload {upload.id} cannot play, so nothing has changed. {status.sentence}")
        if any(each.is_pending and not each.problem for each in submissions.of_person(database, upload.person)):
            raise Refusal(409, "A newer upload of yours is being checked, and would replace this one: wait for it.")
        submissions.put_in_play(database, upload, visit().arrived)


def opponent(field: str) -> str:
    """The bot that a form names by its public name."""
    if not (name := visit().cache.opponents().get(request.form.get(field, ""))):
        raise Refusal(400, "That bot is not playing on this ladder.")
    return name


@routes.post("/challenges")
@open_to("participant")
def add_challenge() -> Answer:
    return go_to(f"/challenges/{visit().once(_add_challenge)}")


def _add_challenge() -> int:
    database, game, person = visit().database, visit().shared.game, visit().person
    if not (current := submissions.with_id(database, person.current)):
        raise Refusal(409, "You have no bot on the ladder yet: upload one first.")
    if (status := visit().status(current)).word in ("benched", "unavailable"):
        raise Refusal(409, f"Your bot cannot play. {status.sentence}")
    rival, matches = opponent("rival") if game.side_count > 1 else "", request.form.get("matches", 0, int)
    return challenges.add(database, visit().contest, game, person, rival, matches, visit().arrived)


def _challenge(number: int) -> tuple[Challenge, PlayedChallenge]:
    """A challenge that the visitor may read. Someone else's looks the same as one that does not exist."""
    found = challenges.with_id(visit().database, min(number, 1 << 62))
    if not found or not (visit().person.is_organiser or found.person == visit().person.id):
        raise Refusal(404, "You have no challenge with this number.")
    with closing(OwnResults(visit().folder, anonymous=visit().contest.anonymous)) as results:
        return found, results.challenge(found)


@routes.get("/challenges/<int:number>")
@open_to("member")
def challenge(number: int) -> Response:
    found, played = _challenge(number)
    return visit().page(
        "challenge.html",
        challenge=found,
        upload=submissions.with_id(visit().database, found.submission),
        rival=visit().cache.public_names().get(found.rival),
        played=played,
    )


@routes.get("/challenges/<int:number>/<match_id>")
@open_to("member")
def match_log(number: int, match_id: str) -> Response:
    found, played = _challenge(number)
    if not (match := next((each for each in played.matches if each.id == match_id), None)):
        raise Refusal(404, "This challenge has no such match.")
    with closing(OwnResults(visit().folder, anonymous=visit().contest.anonymous)) as results:
        faults = results.faults_in(match.stored_id, found.entered_as, visit().shared.game)
    log = _read_log(match_log_path(visit().folder, match.stored_id))
    return visit().page("match_log.html", challenge=found, match=match, faults=faults, log=log)
