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

from flask import Flask, Response, current_app, g, jsonify, request
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as Answer

from arena.entrants.sizes import MAX_FILES
from arena.errors import HostError, InputError
from arena.game.traits import has_method
from arena.report.web import own_viewer
from arena.report.web.rendering import assets_for, templates_for
from arena.server.database import Refusal, State
from arena.server.ladder_folder import house_names
from arena.server.layout import MENU, TEMPLATES, show_time
from arena.server.processes import Child, Setup
from arena.server.routes import accounts, api, organiser, participant, play, public
from arena.server.submissions import DISK_FULL
from arena.server.visit import Guesses, Shared, go_to, visit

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
        WTF_CSRF_SSL_STRICT=False,  # the token is enough, and a proxy may change the host that the referrer is held to
        MAX_FORM_PARTS=MAX_FILES + 10,
    )
    app.extensions["arena"] = _shared(setup, url, children)
    app.before_request(_check_role)  # first, so that nothing is parsed for a stranger
    CSRFProtect(app).exempt(api.routes)
    for module in (public, accounts, participant, play, organiser, api):
        app.register_blueprint(module.routes)
    app.after_request(_add_headers)
    app.teardown_request(lambda _: g.visit.close() if "visit" in g else None)
    app.register_error_handler(Exception, _answer_error)
    return app


def _shared(setup: Setup, url: str, children: Mapping[str, Child]) -> Shared:
    contest, game = setup.contest, setup.contest.game.load()
    templates = templates_for(game, [TEMPLATES])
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
    }
    assets = {path: make() for path, make in assets_for(game, templates).items()}
    assets |= {f"assets/{file.name}": file.read_bytes() for file in Path(__file__).with_name("assets").iterdir()}
    return Shared(setup, game, url, house_names(setup.folder), children, templates, assets, Guesses())


def _check_role() -> None:
    if request.endpoint:
        visit().require(getattr(current_app.view_functions[request.endpoint], "role", None))


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers["Content-Security-Policy"] = _policy_of(response)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _policy_of(response: Response) -> str:
    if request.path.endswith(own_viewer.PAGE) and response.status_code < 400:
        return _OWN_VIEWER_POLICY
    return _CHART_POLICY if response.mimetype == "image/svg+xml" else _POLICY


def _answer_error(error: Exception) -> Answer:
    refusal = _as_refusal(error)
    wants_page = "text/html" in request.accept_mimetypes.values() and not request.path.startswith("/api/")
    if wants_page and refusal.status == 401 and request.method == "GET":
        return go_to("/signin")
    answer = jsonify(error=str(refusal))
    if wants_page and not isinstance(error, sqlite3.Error):
        answer = visit().page("error.html", sentence=str(refusal))
    answer.status_code = refusal.status
    if refusal.retry_after is not None:
        answer.headers["Retry-After"] = str(math.ceil(refusal.retry_after))
    if refusal.status == 401:
        answer.headers["WWW-Authenticate"] = "Bearer"
    return answer


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, CSRFError):
        return Refusal(400, "This form is out of date, or came from another site: reload the page, and try again.")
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
