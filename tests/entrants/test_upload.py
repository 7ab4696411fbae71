"""Uploading to an address that is not quite an arena's. tests/server/ uploads to a real one."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.entrants.upload import LadderClient
from arena.errors import HostError, InputError


@pytest.fixture
def site():
    """A local server that gives its `answer` to every request, and keeps the `paths` that were asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            if server.answer:
                status, headers, body = server.answer
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_redirect_is_named_and_never_followed(site):
    site.answer = (307, {"Location": "/new/api/me"}, b"")
    with pytest.raises(InputError, match=f"{site.url}/new"):
        LadderClient(site.url, "token").upload("bot.py", b"")
    assert site.paths == ["/api/me"]


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ((200, {}, b"<html>"), "200"),
        ((502, {}, b""), "502"),
        ((403, {}, b'{"error":"It is closed."}'), "It is closed"),
        (None, "cannot reach"),
    ],
)
def test_any_other_answer_is_the_hosts_problem(site, answer, named):
    site.answer = answer
    with pytest.raises(HostError, match=named):
        LadderClient(site.url, "token").upload("bot.py", b"")
