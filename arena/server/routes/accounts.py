"""Joining, signing in and signing out."""

import hmac

from flask import Blueprint, Response, flash, request, session
from werkzeug.wrappers import Response as Answer

from arena.server import browser, people
from arena.server.admission import has_closed
from arena.server.database import Refusal
from arena.server.people import Invitation
from arena.server.visit import open_to, visit

routes = Blueprint("accounts", __name__)


@routes.get("/signin")
@open_to("anyone")
def signin_form() -> Response:
    return visit().page("signin.html", problem=None, name="")


@routes.post("/signin")
@open_to("anyone")
def signin() -> Answer:
    token = request.form.get("token", "").rpartition("#")[2].strip()  # people paste the whole link
    if not people.with_token(visit().database, token):
        problem = "That link or token is not known here. It may have been replaced: ask the organiser."
        return visit().page("signin.html", 401, problem=problem, name="")
    if token == session.get("token"):  # the forms in their other tabs stay good
        session["has_link"] = True
        return browser.go_to(session.pop("next", "/me"))
    return _ask_before_leaving(token) or browser.begin_session(token, session.get("next", "/me"), has_link=True)


@routes.post("/join")
@open_to("anyone")
def join() -> Answer:
    name, person = request.form.get("name", ""), visit().signed_in
    if person and people.name_key(name) == people.name_key(person.name):
        return browser.go_to("/me")
    try:
        invitation = _account_for(name)
    except Refusal as refusal:
        answer = visit().page("signin.html", refusal.status, problem=str(refusal), name=name[:80])
        if refusal.retry_after:
            answer.headers["Retry-After"] = f"{refusal.retry_after:.0f}"
        return answer
    answer_with_cookie = browser.begin_session(invitation.token, "/me")
    flash("Welcome. There is no password, so save your link now. It is your only way back in.", "link")
    return answer_with_cookie


def _account_for(name: str) -> Invitation:
    """A new one, or the one that this browser made under this name and never heard of."""
    contest, database = visit().contest, visit().database
    if not contest.join_code:
        raise Refusal(403, "This contest is by invitation only.")
    if person := visit().signed_in:
        raise Refusal(409, f"You are signed in as {person.name}. To join under another name, sign out first.")
    typed, code = (people.name_key(each).encode() for each in (request.form.get("code", ""), contest.join_code))
    visit().shared.guesses.admit(request.remote_addr or "", is_right=hmac.compare_digest(typed, code))
    with database.transaction():
        known = people.with_name(database, name)
        if known and (invitation := people.invitation_again(known, _own_token)):
            return invitation
        if has_closed(contest, database.state(), visit().arrived):
            raise Refusal(403, "The contest has closed.")
        return people.add(database, name, visit().shared.house, make_token=_own_token)


def _own_token(person: int, name: str) -> str:
    return browser.derived_token("joined", person, name)


@routes.post("/signout")
@open_to("anyone")
def signout() -> Answer:
    return _ask_before_leaving(None) or browser.begin_session(None, "/")


def _ask_before_leaving(next_token: str | None) -> Response | None:
    """Someone who has never used their link may not have kept it, and this browser is then their only way in."""
    person = visit().signed_in
    if not person or "token" not in session or session.get("has_link") or "saved" in request.form:
        return None
    return visit().page("leaving.html", invitation=Invitation(person.name, session["token"]), next_token=next_token)
