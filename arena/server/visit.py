"""One request: who is asking, what they may reach, and the page that they get."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Lock
from typing import Any, Literal, NamedTuple, TypeVar

from flask import Response, current_app, flash, g, get_flashed_messages, request, session
from jinja2 import Environment

from arena.game.hosted import HostedGame
from arena.results.rows import Standing
from arena.server import browser, people, submissions
from arena.server.admission import closing_time
from arena.server.cache import Cache, Record
from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase
from arena.server.folder import FINAL
from arena.server.http_server import ARRIVED
from arena.server.layout import live_of
from arena.server.people import Person
from arena.server.processes import Child, Setup
from arena.server.recent_replays import RecentReplays
from arena.server.status import EntryStatus, upload_status
from arena.server.submissions import Upload

Role = Literal["anyone", "member", "participant", "organiser"]
"""A member is a participant or an organiser."""
View = TypeVar("View", bound=Callable[..., Any])
T = TypeVar("T")


def open_to(role: Role) -> Callable[[View], View]:
    """Say who may use a route. One without this is refused to everyone."""

    def mark(view: View) -> View:
        vars(view)["role"] = role
        return view

    return mark


class Guesses:
    """Wrong join codes in the last minute, from one address and from all."""

    EACH, ALL, SECONDS = 10, 100, 60

    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str]] = deque()
        self._lock = Lock()

    def admit(self, address: str, *, is_right: bool) -> None:
        """Refuse a wrong code. Past the limit a right one is refused too, or guessing could go on."""
        with self._lock:
            now = time.monotonic()
            while self._wrong and self._wrong[0][0] < now - self.SECONDS:
                self._wrong.popleft()
            if len(self._wrong) >= self.ALL or sum(each == address for _, each in self._wrong) >= self.EACH:
                raise Refusal(429, "There have been too many wrong join codes: try again in a minute.", self.SECONDS)
            if not is_right:
                self._wrong.append((now, address))
                raise Refusal(403, "That is not the join code.")


class Shared(NamedTuple):
    """What all the requests to one site share."""

    setup: Setup
    game: HostedGame
    url: str
    house: tuple[str, ...]
    children: Mapping[str, Child]
    templates: Environment
    assets: Mapping[str, bytes]
    guesses: Guesses
    replays: RecentReplays


class Visit:
    def __init__(self) -> None:
        self.shared: Shared = current_app.extensions["arena"]
        self.folder = self.shared.setup.folder
        self.contest: Contest = self.shared.setup.contest
        self._records: dict[str, Record | None] = {}
        self.arrived = float(request.environ[f"HTTP_{ARRIVED}"])

    @cached_property
    def database(self) -> ServerDatabase:
        return ServerDatabase(self.folder)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.folder)

    def close(self) -> None:
        for name in vars(self).keys() & {"database", "cache"}:
            getattr(self, name).close()

    @cached_property
    def token(self) -> str | None:
        """The visitor's token. Other sites can cause requests with the cookie, so the API takes no POST by that."""
        if request.authorization and request.authorization.type == "bearer":
            return request.authorization.token
        return None if request.path.startswith("/api/") and request.method == "POST" else session.get("token")

    @cached_property
    def signed_in(self) -> Person | None:
        return people.with_token(self.database, self.token) if self.token else None

    @property
    def person(self) -> Person:
        if not self.signed_in:
            raise Refusal(401, "This needs your token, and none came with it, or a wrong one.")
        return self.signed_in

    def require(self, role: Role | None) -> None:
        if role == "anyone":
            return
        if role not in ("member", "organiser" if self.person.is_organiser else "participant"):
            if role == "organiser":
                raise Refusal(403, "This is for organisers.")
            raise Refusal(403, "This is for participants. To take part, invite yourself under another name.")

    def submission(self, submission_id: int) -> Upload:
        """An upload that the visitor may read. Someone else's looks the same as one that does not exist."""
        found = submissions.with_id(self.database, min(submission_id, 1 << 62))
        if not found or not (self.person.is_organiser or found.person == self.person.id):
            raise Refusal(404, "You have no upload with this number.")
        return found

    def record(self, owner: Person | Upload) -> Record | None:
        """Of a person, or of an upload's."""
        if owner.entered_as not in self._records:
            self._records[owner.entered_as] = self.cache.record(owner.entered_as)
        return self._records[owner.entered_as]

    def row(self, upload: Upload) -> Standing | None:
        """Its version's figures. A withdrawn entry has none, since its matches count for nobody."""
        record = self.record(upload)
        return record.versions.get(upload.version or "") if record and not upload.is_withdrawn else None

    def status(self, upload: Upload) -> EntryStatus:
        return upload_status(upload, self.record(upload))

    def once(self, action: Callable[[], T]) -> T:
        return browser.once(self.database, action)

    def act(self, action: Callable[[], str]) -> None:
        """Do it once and in one transaction. The words that it returns go into the record, and onto the next page."""

        def recorded() -> str:
            with self.database.transaction():
                done = action()
                self.database.record(self.person.name, done)
            return done

        flash(f"You {self.once(recorded)}.")

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        state = self.database.state()
        has_final = bool(state.final and self.cache.page(f"{FINAL}/index.html"))
        places = self.cache.places() if state.final == "over" else []
        is_poll = "X-Requested-With" in request.headers  # which must not use up another tab's messages
        shared = {
            "path": request.path,
            "person": self.signed_in,
            "state": state,
            "live": live_of(self.contest, state, places, has_final=has_final),
            "closes": closing_time(self.contest, state),
            "status_of": self.status,
            "row_of": self.row,
            "csrf_token": browser.form_token,
            "session_mark": browser.session_mark() if self.signed_in else "",
            "answers_form": request.method == "POST",
            "address": None,
            "messages": [] if is_poll else get_flashed_messages(with_categories=True),
        }
        return Response(self.shared.templates.get_template(template).render(shared | values), status)


def visit() -> Visit:
    if "visit" not in g:
        g.visit = Visit()
    current: Visit = g.visit
    return current
