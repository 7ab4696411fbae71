"""Starting a contest's site and its processes, and stopping them."""

import logging
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from arena.errors import HostError, InputError
from arena.files.locks import locked
from arena.report.progress import say
from arena.sandbox.selftest import self_test
from arena.server import people
from arena.server.app import create_app
from arena.server.cache import Cache
from arena.server.closing import check_deadline, take_deadline
from arena.server.contest import Contest
from arena.server.database import ServerDatabase, State
from arena.server.folder import SERVER_LOCK
from arena.server.http_server import http_server, listen
from arena.server.ladder_folder import with_stored_opening
from arena.server.processes import Child, Setup
from arena.server.proxy import proxy_networks
from arena.server.server_log import log_file, logging_to
from arena.server.submissions import prepare_folder
from arena.text import printable

_TEND_SECONDS = 0.1
_CHARTS_SECONDS = 600
"""Charts are drawn for this long after someone last looked at one."""

Announce = Callable[[str, str, str | None], None]
"""Is told the site's address, an organiser's name, and their link if it has just been made."""


class _OtherThreads(logging.Handler):
    """The command itself shows only the warnings of its own thread."""

    def emit(self, record: logging.LogRecord) -> None:
        if threading.current_thread() is not threading.main_thread():
            say(record.getMessage())


def serve(
    contest: Contest,
    folder: Path,
    announce: Announce,
    *,
    host: str,
    port: int,
    url: str | None,
    proxy: str | None,
    cluster: str | None,
) -> None:
    """Run the site and its processes until the command is interrupted or terminated."""
    if problem := self_test().problem:
        raise HostError(
            f"the sandbox is unavailable, so no upload could be run safely: {problem}. `arena doctor` tells more"
        )
    proxies = proxy_networks(proxy) if proxy else []
    terminated = threading.Event()

    def terminate(*_: object) -> None:
        terminated.set()
        sys.exit(0)

    signal.signal(signal.SIGTERM, terminate)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue of requests is no fault
    setup = Setup(folder.resolve(), with_stored_opening(contest, folder), cluster)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        url = url or _address(listener, host)
        database = stack.enter_context(ServerDatabase.create(setup.folder))
        refusal = f"{setup.folder} is in use by another server: stop it, or choose another --out"
        stack.enter_context(locked(setup.folder / SERVER_LOCK, refusal=refusal))
        _check_same_contest(database.state(), contest, folder)
        check_deadline(database, contest)
        stack.enter_context(logging_to(log_file(setup.folder)))
        stack.enter_context(logging_to(_OtherThreads()))
        take_deadline(database, contest)
        prepare_folder(setup.folder)
        stack.callback(Cache.create(setup.folder).close)
        matches, pages, charts = children = [Child(name, setup) for name in ("matches", "pages", "charts")]
        for child in children:
            stack.callback(child.stop)
        _start([matches])
        _start([matches, pages])
        served = url, contest.file and printable(str(contest.file)), bool(contest.anonymous)
        database.execute("UPDATE contest SET url = ?, file = ?, anonymous = ?", *served)
        app = create_app(setup, database.state(), {"matches": matches, "pages": pages, "charts": charts})
        server = http_server(app, listener, contest.upload_size, proxies)
        stopped = threading.Event()
        tending = threading.Thread(target=_tend, args=([matches, pages], charts, stopped))
        tending.start()
        stack.callback(tending.join)
        stack.callback(stopped.set)
        announce(url, *_first_organiser(database, url))
        server.run()
    if not terminated.is_set():
        raise KeyboardInterrupt  # waitress swallows it


def _check_same_contest(state: State, contest: Contest, folder: Path) -> None:
    """Refuse a start on which a forgotten file or line would lift the deadline, or publish the aliases' names."""
    if state.file and not contest.file:
        raise InputError(f"{folder} was served with the contest file {state.file}: give it again")
    if state.anonymous and contest.anonymous is None:
        raise InputError(
            f"{folder} holds an anonymous contest: add `anonymous: true` to {contest.file}, "
            "or `anonymous: false` to publish everyone's name"
        )


def _address(listener: socket.socket, host: str) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{listener.getsockname()[1]}"


def _start(children: Sequence[Child]) -> None:
    """Wait until all work. One that fails before it has worked once would fail again, so its error is raised."""
    while not all(child.is_healthy for child in children):
        for child in children:
            child.tend(restarts=False)
        time.sleep(_TEND_SECONDS / 4)


def _tend(children: Sequence[Child], charts: Child, stopped: threading.Event) -> None:
    while not stopped.wait(_TEND_SECONDS):
        for child in children:
            child.tend()
        if time.monotonic() - charts.wanted_at < _CHARTS_SECONDS:
            charts.tend()
        else:
            charts.stop()


def _first_organiser(database: ServerDatabase, url: str) -> tuple[str, str | None]:
    with database.transaction():
        if name := database.value("SELECT name FROM people WHERE is_organiser ORDER BY id"):
            return name, None
        name = people.free_name(database, "organiser", ())
        return name, people.add(database, name, (), is_organiser=True).link(url)
