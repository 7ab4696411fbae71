"""The site: its routes, and what holds for every answer."""

import errno
import logging
import math
import sqlite3
import traceback
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, Response, current_app, g, jsonify, request, session
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as Answer

from arena.entrants.sizes import MAX_FILES
from arena.errors import HostError, InputError
from arena.game.traits import has_method
from arena.report.web import own_viewer
from arena.report.web.rendering import assets_for, templates_for
from arena.server import browser, people
from arena.server.database import Refusal, State
from arena.server.ladder_folder import house_names
from arena.server.layout import MENU, TEMPLATES, show_time
from arena.server.processes import Child, Setup
from arena.server.recent_replays import RecentReplays
from arena.server.routes import accounts, api, downloads, organiser, participant, play, public
from arena.server.submissions import DISK_FULL
from arena.server.visit import Guesses, Shared, visit

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_CHART_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
# That page holds the rest of its policy, as it must in a report. These two can only be sent as a header.
_OWN_VIEWER_POLICY = "sandbox allow-scripts; frame-ancestors 'self'"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}

log = logging.getLogger(__name__)


def create_app(setup: Setup, state: State, children: Mapping[str, Child]) -> Flask:
    app, url = Flask(__name__, static_folder=None), state.url or ""
    app.config.update(
        SECRET_KEY=state.secret,
        # Cookies ignore the port, so two contests on one host must not share a name.
        SESSION_COOKIE_NAME=f"arena-{urlsplit(url).port or 'session'}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=url.startswith("https:"),
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=180),
        WTF_CSRF_TIME_LIMIT=None,
        MAX_FORM_PARTS=MAX_FILES + 10,
    )
    app.extensions["arena"] = _shared(setup, url, children)
    app.before_request(_admit)
    for module in (public, accounts, participant, play, organiser, downloads, api):
        app.register_blueprint(module.routes)
    app.after_request(_add_headers)
    app.teardown_request(_end_visit)
    app.register_error_handler(Exception, _answer_error)
    return app


def _shared(setup: Setup, url: str, children: Mapping[str, Child]) -> Shared:
    contest, game = setup.contest, setup.contest.game.load()
    templates, house = templates_for(game, [TEMPLATES]), house_names(setup.folder)
    templates.filters["time"] = partial(show_time, contest=contest)
    templates.globals |= {
        "root": "/",
        "is_free_form": has_method(type(game.rules), "check_play"),
        "tournament": contest.name,
        "menu": {"/index.html": "Leaderboard", "/charts.html": "Charts", "/replays.html": "Replays", **MENU},
        "unfinished": None,
        "contest": contest,
        "settings": contest,
        "url": url,
        "house": house,
    }
    assets = {path: make() for path, make in assets_for(game, templates).items()}
    assets |= {f"assets/{file.name}": file.read_bytes() for file in Path(__file__).with_name("assets").iterdir()}
    return Shared(setup, game, url, house, children, templates, assets, Guesses(), RecentReplays())


def _admit() -> Answer | None:
    """Check the visitor's role, and then their form. The role comes first, so that nothing is parsed for a stranger."""
    if not request.endpoint:
        return None
    if request.endpoint == "organiser.new_link":
        _catch_up_with_own_link()
    visit().require(getattr(current_app.view_functions[request.endpoint], "role", None))
    is_form = request.method == "POST" and request.blueprint != api.routes.name
    return browser.check_form() if is_form else None


def _end_visit(_error: BaseException | None) -> None:
    if "visit" in g:
        g.visit.close()


def _catch_up_with_own_link() -> None:
    """An organiser who replaces their own link, and presses twice, still has the old token in the second request."""
    if "token" in session and browser.has_secret() and not people.with_token(visit().database, session["token"]):
        token = browser.new_link_token()
        if people.with_token(visit().database, token):
            session["token"] = token


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers["Content-Security-Policy"] = _policy_of(response)
    response.headers.setdefault("Cache-Control", "no-store")
    if "X-Requested-With" in request.headers:
        response.headers["Arena-Session"] = browser.session_mark()
    return response


def _policy_of(response: Response) -> str:
    if request.path.endswith(own_viewer.PAGE) and response.status_code < 400:
        return _OWN_VIEWER_POLICY
    return _CHART_POLICY if response.mimetype == "image/svg+xml" else _POLICY


def _answer_error(error: Exception) -> Answer:
    refusal = _as_refusal(error)
    wants_page = "text/html" in request.accept_mimetypes.values() and not request.path.startswith("/api/")
    if wants_page and refusal.status == 401 and request.method == "GET":
        session["next"] = request.path
        return browser.go_to("/signin")
    answer = jsonify(error=str(refusal))
    if wants_page and not isinstance(error, sqlite3.Error):
        answer = visit().page(
            "error.html", sentence=str(refusal), address=browser.page_of_form() if request.method == "POST" else None
        )
    answer.status_code = refusal.status
    if refusal.retry_after is not None:
        answer.headers["Retry-After"] = str(math.ceil(refusal.retry_after))
    if refusal.status == 401:
        answer.headers["WWW-Authenticate"] = "Bearer"
    return answer


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        return Refusal(
            error.code or 500, "There is nothing at this address." if error.code == 404 else f"{error.name}."
        )
    if (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", "") == "SQLITE_FULL"
    ):
        return Refusal(507, DISK_FULL)
    is_known = isinstance(error, InputError | HostError | OSError | sqlite3.Error)
    log.warning("%s %s failed: %s", request.method, request.path, error if is_known else traceback.format_exc())
    return Refusal(500, "The server failed, and has told the organiser why.")
