"""Waitress, which reads a whole request before the site sees it, with limits on its size and slowness."""

import socket
import time
from collections.abc import Callable, Sequence
from typing import Any

from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer, create_server
from waitress.utilities import Error

from arena.errors import InputError
from arena.server.proxy import BehindProxy, Network
from arena.server.submissions import DISK_FULL

ARRIVED = "ARENA_ARRIVED"
"""The header that says when a request's last byte came, however long it then waited for a thread."""
SMALL_BODY = 256 << 10
UPLOAD_PATHS = ("/submissions", "/api/submissions")
GRACE_SECONDS = 20
SLOWEST_RATE = 10_000
"""In bytes a second, beyond the grace."""
MAX_HELD = 1 << 30
"""Of all the bodies that are being received, or wait for a thread."""
_CONNECTIONS = 400


class _Refused(Error):
    def __init__(self, code: int, reason: str, sentence: str) -> None:
        super().__init__(sentence)
        self.code, self.reason = code, reason

    def to_response(self, ident: str | None = None) -> Any:
        body = f'{{"error":"{self.body}"}}'.encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Request(HTTPRequestParser):
    """Waitress alone ends only a silent connection, so a byte every few seconds would hold one for ever."""

    path: str

    def __init__(self, adj: Adjustments, held: Callable[[], int]) -> None:
        super().__init__(adj)
        self._began, self._held = time.monotonic(), held

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
            refusal = None if self.error or self.empty else self._refusal()
        except OSError:  # a large body waits in a temporary file
            consumed, refusal = len(data), _Refused(507, "Insufficient Storage", DISK_FULL)
        if refusal:
            if not self.headers_finished:
                self.parse_header(b"GET / HTTP/1.0\r\n")  # as waitress does, to have a request to answer
            self.error, self.completed = refusal, True
        if self.error:
            self.expect_continue = False  # waitress would invite the body, and then never answer
        if self.completed:
            self.headers[ARRIVED] = repr(time.time())  # type: ignore[index]
        return consumed

    def _refusal(self) -> Error | None:
        if max(self.content_length, self.body_bytes_received) > SMALL_BODY:
            if self.path not in UPLOAD_PATHS:
                return _Refused(413, "Content Too Large", "Only an upload may be this large.")
            if self._held() > MAX_HELD:
                return _Refused(503, "Service Unavailable", "Too much is being uploaded: try again in a minute.")
        if (
            not self.completed
            and time.monotonic() - self._began > GRACE_SECONDS + self.body_bytes_received / SLOWEST_RATE
        ):
            return _Refused(408, "Request Timeout", "The request came too slowly.")
        return None


class _Channel(HTTPChannel):
    def parser_class(self, adj: Adjustments) -> _Request:  # type: ignore[override]
        return _Request(adj, self._held)

    def _held(self) -> int:
        channels = list(self.server.active_channels.values())  # type: ignore[attr-defined]
        return sum(each.body_bytes_received for other in channels for each in (other.request, *other.requests) if each)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {reason}. Choose another --host or --port") from None


def http_server(site: Any, listener: socket.socket, upload_size: int, proxies: Sequence[Network]) -> TcpWSGIServer:
    server = create_server(
        BehindProxy(site, proxies),
        sockets=[listener],
        threads=8,
        ident="arena",
        asyncore_use_poll=True,
        connection_limit=_CONNECTIONS,
        channel_timeout=GRACE_SECONDS,
        cleanup_interval=2,
        max_request_header_size=32 << 10,
        max_request_body_size=upload_size + SMALL_BODY,
        log_socket_errors=False,
        clear_untrusted_proxy_headers=False,  # waitress itself could trust only one exact address
    )
    assert isinstance(server, TcpWSGIServer)
    server.channel_class = _Channel
    return server
