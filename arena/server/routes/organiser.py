"""The organiser's pages. Every action is recorded."""

import base64
import os
import shutil

from flask import Blueprint, Response, request, session
from werkzeug.wrappers import Response as Answer

from arena.report.csv_format import csv_text
from arena.server import browser, challenges, closing, people, submissions, tables
from arena.server.admission import file_deadline, is_extended_in_vain
from arena.server.cache import OddResult, Record
from arena.server.database import Refusal
from arena.server.folder import LOG
from arena.server.people import Invitation, Person
from arena.server.status import entry_status
from arena.server.submissions import Upload
from arena.server.visit import open_to, visit
from arena.text import printable

_LOG_SHOWN = 20_000
_ODD_RESULTS_SHOWN = 10
routes = Blueprint("organiser", __name__, url_prefix="/organise")


@routes.get("")
@open_to("organiser")
def home() -> Response:
    database, contest, records = visit().database, visit().contest, visit().cache.records()
    everyone, queue, playing = people.everyone(database), submissions.pending(database), submissions.playing(database)
    latest = {each.person: each for each in submissions.latest(database)}
    entries = latest | {each.person: each for each in playing}
    house = {name: record.current for name in visit().shared.house if (record := records.get(name)) and record.current}
    return visit().page(
        "organise.html",
        path="/me",
        children=visit().shared.children,
        matches=dict(visit().shared.children["matches"].status),
        free=shutil.disk_usage(visit().folder).free,
        has_room=database.has_room(),
        file_deadline=file_deadline(contest),
        is_past_deadline=file_deadline(contest) < visit().arrived,
        is_extended=is_extended_in_vain(contest, database.state(), visit().arrived),
        queue=queue,
        troubled=[
            each for each in (*queue, *playing) if not each.is_withdrawn and visit().status(each).needs_organiser
        ],
        rejected=[each for each in latest.values() if each.state == "rejected" and not each.is_withdrawn],
        benched_house=[row for row in house.values() if row.reason],
        challenges=len(challenges.pending(database)),
        tables=tables.count_open(database),
        people=[(each, entry_status(each, entries.get(each.id), records.get(each.entered_as))) for each in everyone],
        latest=latest,
        records=records,
        odd_results=_odd_results(everyone, records),
        actions=database.actions(30),
    )


def _odd_results(everyone: list[Person], records: dict[str, Record]) -> list[tuple[Person, Person, OddResult]]:
    """The most wins too many come first. The house's bots have no accomplice, and are nobody's."""
    entrants = {each.entered_as: each for each in everyone}
    found = [
        (entrants[name], entrants[odd.rival], odd)
        for name, record in records.items()
        for odd in record.odd_results
        if name in entrants and odd.rival in entrants
    ]
    return sorted(found, key=lambda each: each[2].expected - each[2].wins)[:_ODD_RESULTS_SHOWN]


@routes.get("/log")
@open_to("organiser")
def server_log() -> Response:
    with (visit().folder / LOG).open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _LOG_SHOWN, 0))
        log = printable(file.read().decode(errors="replace"))
    return visit().page("server_log.html", log=log, actions=visit().database.actions(2000))


@routes.post("/invite")
@open_to("organiser")
def invite() -> Response:
    """The same names give the same links again in the same browser, so an answer that never came loses nothing."""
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
                make_token=lambda person, name: browser.derived_token("invited", person, name),
            )
        )
    return _links(invited)


def _links(invited: list[Invitation | Person], *, is_own: bool = False) -> Response:
    new, url = [each for each in invited if isinstance(each, Invitation)], visit().shared.url
    rows = [(each.name, each.token, each.link(url), each.student_id) for each in new]
    download = csv_text([("name", "token", "link", "student_id"), *rows]).encode("utf-8-sig")
    known = [each.name for each in invited if isinstance(each, Person)]
    return visit().page(
        "invited.html", new=new, known=known, download=base64.b64encode(download).decode(), is_own=is_own
    )


@routes.post("/<any(pause, resume, close, reopen, 'set-aside', 'retry-house'):action>")
@open_to("organiser")
def control(action: str) -> Answer:
    visit().act(lambda: _control(action))
    return browser.go_to("/organise")


def _control(action: str) -> str:
    database, contest, now = visit().database, visit().contest, visit().arrived
    if action == "close":
        return closing.close(database, contest, now)
    if action == "reopen":
        return closing.reopen(database, contest, now)
    if action == "retry-house":
        database.execute("UPDATE contest SET retry_house = 1")
        return "gave the house's benched bots another try"
    if action == "set-aside" and "reopen" in request.form:
        return f"{closing.set_final_aside(database)} and {closing.reopen(database, contest, now)}"
    database.execute("UPDATE contest SET paused = ?", action != "resume")
    if action == "set-aside":
        return f"{closing.set_final_aside(database)}, and paused the matches so that the next does not begin yet"
    return "paused the matches" if action == "pause" else "resumed the matches"


def _check_field_may_change() -> None:
    if visit().database.state().final:
        raise Refusal(409, "The final has begun, so its field cannot change unless you set it aside.")


@routes.post("/submissions/<int:number>/<any(recheck, reject, retry):action>")
@open_to("organiser")
def decide_on_upload(number: int, action: str) -> Answer:
    visit().act(lambda: _decide(visit().submission(number), action))
    return browser.go_to(browser.page_of_form())


def _decide(upload: Upload, action: str) -> str:
    database, which = visit().database, f"upload {upload.id} of {upload.name}"
    if not (action == "recheck" and upload.state == "accepted"):
        _check_field_may_change()
    if action == "recheck":
        submissions.check_again(database, upload)
        return f"had {which} checked again"
    if action == "reject":
        submissions.reject(database, upload)
        return f"rejected {which}"
    if visit().status(upload).word != "benched":
        raise Refusal(409, f"Upload {upload.id} is not benched.")
    submissions.put_in_play(database, upload, upload.arrived)
    database.execute("UPDATE people SET wants_retry = 1 WHERE id = ?", upload.person)
    return f"gave {which} another try"


def _person(number: int) -> Person:
    if not (person := people.with_id(visit().database, min(number, 1 << 62))):
        raise Refusal(404, "Nobody has this number.")
    return person


@routes.get("/people/<int:number>")
@open_to("organiser")
def person_page(number: int) -> Response:
    who = _person(number)
    uploads = submissions.of_person(visit().database, who.id)[::-1]
    return visit().page("person.html", who=who, uploads=uploads, record=visit().record(who))


@routes.post("/people/<int:number>/<any(withdraw, restore):action>")
@open_to("organiser")
def change_entry(number: int, action: str) -> Answer:
    database, who = visit().database, _person(number)

    def change() -> str:
        _check_field_may_change()
        database.execute("UPDATE people SET withdrawn = ? WHERE id = ?", action == "withdraw", who.id)
        return f"{'withdrew' if action == 'withdraw' else 'restored'} {who.name}"

    visit().act(change)
    return browser.go_to(f"/organise/people/{who.id}")


@routes.post("/people/<int:number>/name")
@open_to("organiser")
def rename(number: int) -> Answer:
    who = _person(number)
    visit().act(lambda: people.rename(visit().database, who, request.form.get("name", ""), visit().shared.house))
    return browser.go_to(f"/organise/people/{who.id}")


@routes.post("/people/<int:number>/token")
@open_to("organiser")
def new_link(number: int) -> Response:
    database, who, by, token = visit().database, _person(number), visit().person, browser.new_link_token()

    def replace_token() -> None:
        with database.transaction():
            database.record(by.name, f"replaced the token of {who.name}")
            people.replace_token(database, who, token)

    visit().once(replace_token)
    if not people.with_token(database, token):
        raise Refusal(409, f"The link that this form made for {who.name} has been replaced since.")
    if who.id == by.id and "token" in session:
        session.update(token=token, has_link=False)
    return _links([Invitation(who.name, token, who.student_id)], is_own=who.id == by.id)
