"""Joining, signing in and signing out."""

import hmac

from flask import Blueprint, Response, flash, request, session
from werkzeug.wrappers import Response as Answer

from arena.server import people
from arena.server.admission import has_closed
from arena.server.database import Refusal
from arena.server.visit import go_to, open_to, visit

routes = Blueprint("accounts", __name__)


@routes.get("/signin")
@open_to("anyone")
def signin_form() -> Response:
    return visit().page("signin.html", problem=None, name="")


@routes.post("/signin")
@open_to("anyone")
def signin() -> Answer:
    token = request.form.get("token", "").rpartition("#")[2].strip()  # people paste the whole link
    if not people.with_token_hash(visit().database, people.hash_of(token)):
        problem = "That link or token is not known here. It may have been replaced: ask the organiser."
        return visit().page("signin.html", 401, problem=problem, name="")
    return _enter(token)


@routes.post("/join")
@open_to("anyone")
def join() -> Answer:
    contest, database, name = visit().contest, visit().database, request.form.get("name", "")
    try:
        if not contest.join_code:
            raise Refusal(403, "This contest is by invitation only.")
        typed, code = (people.name_key(each).encode() for each in (request.form.get("code", ""), contest.join_code))
        visit().shared.guesses.admit(request.remote_addr or "", is_right=hmac.compare_digest(typed, code))
        with database.transaction():
            if has_closed(contest, database.state(), visit().arrived):
                raise Refusal(403, "The contest has closed.")
            invitation = people.add(database, name, visit().shared.house)
    except Refusal as refusal:
        answer = visit().page("signin.html", refusal.status, problem=str(refusal), name=name[:80])
        if refusal.retry_after:
            answer.headers["Retry-After"] = f"{refusal.retry_after:.0f}"
        return answer
    answer_with_cookie = _enter(invitation.token)
    flash("Welcome. There is no password: keep the link at the foot of this page, which signs you in anywhere.")
    return answer_with_cookie


def _enter(token: str) -> Answer:
    """The cookie holds the token itself, so that even the database and its secret could not forge one."""
    session.clear()
    session.permanent, session["token"] = True, token
    return go_to("/me")


@routes.post("/signout")
@open_to("anyone")
def signout() -> Answer:
    session.clear()
    return go_to("/")
