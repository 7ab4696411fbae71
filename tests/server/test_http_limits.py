"""What the HTTP server refuses before the site sees it."""

import select
import socket
import threading
import time

import pytest

from arena.errors import InputError
from arena.server import http_server
from arena.server.proxy import proxy_networks


@pytest.fixture
def served(monkeypatch, request):
    monkeypatch.setattr(http_server, "MAX_HELD", 1 << 20)
    monkeypatch.setattr(http_server, "GRACE_SECONDS", 1)
    seen, connections = [], []

    def site(environment, start_response):
        seen.append(environment)
        start_response("200 OK", [("Content-Length", "0")])
        return []

    listener = http_server.listen("127.0.0.1", 0)
    server = http_server.http_server(site, listener, 2 << 20, proxy_networks(getattr(request, "param", "192.0.2.9")))
    thread = threading.Thread(target=server.run)
    thread.start()

    def connect(text):
        connections.append(socket.create_connection(listener.getsockname(), timeout=60))
        connections[-1].sendall(text.encode())
        return connections[-1]

    yield connect, seen
    for connection in connections:
        connection.close()
    server.trigger.pull_trigger(server.close)
    thread.join()
    server.task_dispatcher.shutdown()


def status(connection):
    return int(connection.recv(100).split()[1])


def post(path, length, more=""):
    return f"POST {path} HTTP/1.1\r\nContent-Length: {length}\r\n{more}\r\n"


@pytest.mark.parametrize("more", ["", "Expect: 100-continue\r\n"])
@pytest.mark.parametrize(("path", "length"), [("/api/submissions", 3 << 20), ("/join", 1 << 20)])
def test_a_large_body_is_refused_by_its_header_alone(served, path, length, more):
    connect, seen = served
    assert (status(connect(post(path, length, more))), seen) == (413, [])


@pytest.mark.parametrize("start", ["GET / HTTP/1.1\r\nX-Slow: ", post("/api/submissions", 100_000)])
def test_a_request_that_drips_is_ended(served, start):
    connect, seen = served
    connection = connect(start)
    while not select.select([connection], [], [], 0.1)[0]:
        connection.sendall(b"a")
    assert (status(connection), seen) == (408, [])


def test_unfinished_uploads_cannot_fill_the_disk(served):
    connect, seen = served
    waiting = [connect(post("/api/submissions", 2 << 20) + "a" * 600_000) for _ in range(2)]
    (refused, *_), _, _ = select.select(waiting, [], [], 60)
    assert (status(refused), seen) == (503, [])


def test_a_visitor_chooses_neither_its_address_nor_when_it_arrived(served):
    connect, seen = served
    before = time.time()
    assert status(connect(post("/", 0, "Arena-Arrived: 1\r\nX-Forwarded-For: 192.0.2.1\r\n"))) == 200
    assert (seen[0]["REMOTE_ADDR"], float(seen[0]["HTTP_ARENA_ARRIVED"]) >= before) == ("127.0.0.1", True)


@pytest.mark.parametrize("served", ["127.0.0.1", "localhost", "127.0.0.5/8", "*"], indirect=True)
def test_a_proxy_is_believed_however_it_is_named_and_only_about_its_own_visitor(served):
    connect, seen = served
    assert status(connect(post("/", 0, "X-Forwarded-For: 192.0.2.7, 192.0.2.1\r\n"))) == 200
    assert seen[0]["REMOTE_ADDR"] == "192.0.2.1"


def test_a_proxy_that_is_no_address_is_refused():
    with pytest.raises(InputError, match="--proxy"):
        proxy_networks("10.0.0.0/80")
