"""What a browser's cookie holds, and what makes its forms safe: against other sites, and to send twice.

The cookie holds the token itself, so that even the database and its secret could not forge one. It also holds a secret
of this browser's own, which lasts until someone signs in or out. Every form carries proof of that secret.
"""

import hashlib
import hmac
import json
import re
import secrets
from collections.abc import Callable
from io import BufferedIOBase
from threading import Lock
from typing import TypeVar, cast

from flask import current_app, g, redirect, request, session
from flask_wtf.csrf import generate_csrf, validate_csrf
from werkzeug.wrappers import Response as Answer

from arena.server.database import Refusal, ServerDatabase

_FIELD = "csrf_token"
"""Flask-WTF's name for the form's field, and for the browser's secret in the cookie."""
_LOCKS = [Lock() for _ in range(64)]

T = TypeVar("T")


def go_to(path: str) -> Answer:
    return redirect(path, 303)


def page_of_form() -> str:
    """The path of the page that a form came from. It is on this site, whatever the browser claims."""
    found = re.fullmatch(r"https?://[^/]+(/[a-z][a-z0-9/]*)\??", request.referrer or "")
    return found[1] if found else "/me"


def form_token() -> str:
    """The proof that a form carries. Its end differs on each page, so two pages' forms never pass for one."""
    return str(g.setdefault("form_token", f"{generate_csrf()}~{secrets.token_hex(8)}"))


def form_digest() -> str:
    """A hash that is the same only for the same form of the same page, filled in alike."""
    if "form_digest" not in g:
        parts = [request.path, *request.form.items(multi=True)]
        for _, file in request.files.items(multi=True):
            content = hashlib.file_digest(cast(BufferedIOBase, file.stream), "sha256")
            parts.append((file.filename or "", content.hexdigest()))
        g.form_digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
    return str(g.form_digest)


def check_form() -> Answer | None:
    """Refuse a form without proof. The one that last signed this browser in or out gets the same answer again."""
    digest, destination = session.get("begun_by", (None, None))
    if digest == form_digest():
        return go_to(destination)
    try:
        validate_csrf(request.form.get(_FIELD, "").partition("~")[0])
    except ValueError:
        raise Refusal(400, "Nothing was done, since this form is out of date or came from another site.") from None
    return None


def once(database: ServerDatabase, action: Callable[[], T]) -> T:
    """Do what a form asks, or else give what came of it when it was sent before, which is stored as JSON."""
    digest = form_digest()
    with _LOCKS[hash(digest) % len(_LOCKS)]:
        if earlier := database.value("SELECT outcome FROM sent_forms WHERE digest = ?", digest):
            outcome: T = json.loads(earlier)
        else:
            outcome = action()
            database.execute("INSERT INTO sent_forms VALUES (?, ?)", digest, json.dumps(outcome))
    return outcome


def derived_token(*parts: object) -> str:
    """A token that only this browser can make again, and only through this site. So no answer's loss loses it."""
    message = json.dumps([session[_FIELD], *parts]).encode()
    return hmac.new(current_app.config["SECRET_KEY"].encode(), message, "sha256").hexdigest()[:32]


def new_link_token() -> str:
    """For a form that replaces someone's link."""
    return derived_token("new link", form_digest())


def has_secret() -> bool:
    return _FIELD in session


def session_mark() -> str:
    """Changes whenever someone signs in or out here, so that an open page can tell."""
    return derived_token("mark")[:8] if has_secret() else ""


def begin_session(token: str | None, destination: str, *, has_link: bool = False) -> Answer:
    """Sign in with a token, or out with none. `has_link` says that they are known to have their link."""
    session.clear()
    session["begun_by"] = form_digest(), destination
    if token:
        session.permanent = True
        session.update(token=token, has_link=has_link)
        g.pop(_FIELD, None)
        generate_csrf()  # now, or two tabs could each be given a secret
    return go_to(destination)
