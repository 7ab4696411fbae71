"""Believing a reverse proxy, and nobody else, about who a visitor is."""

import logging
import socket
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from arena.errors import InputError
from arena.text import one_line

Network = IPv4Network | IPv6Network

log = logging.getLogger(__name__)


def proxy_networks(given: str) -> list[Network]:
    """What --proxy names: an address, a network such as 10.0.0.0/8, a host's name, or * for any."""
    if given == "*":
        return [ip_network("0.0.0.0/0"), ip_network("::/0")]
    try:
        if "/" in given:
            return [ip_network(given, strict=False)]
        return [ip_network(address[0]) for *_, address in socket.getaddrinfo(given, None, type=socket.SOCK_STREAM)]
    except (ValueError, OSError):
        raise InputError(
            f"--proxy {one_line(given)} is not an address, a network such as 10.0.0.0/8, or a known host's name"
        ) from None


class BehindProxy:
    """Wraps the site, so that a request from one of the `proxies` has the address of the visitor behind it."""

    def __init__(self, site: WSGIApplication, proxies: Sequence[Network]) -> None:
        self._site, self._proxies = site, proxies
        self._believing = ProxyFix(site)
        self._has_warned = False

    def __call__(self, request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        peer = ip_address(request["REMOTE_ADDR"])
        if any(peer in network for network in self._proxies):
            return self._believing(request, respond)
        if "HTTP_X_FORWARDED_FOR" in request and not self._has_warned:
            self._has_warned = True
            log.warning(
                "Warning: %s forwards requests, but --proxy does not name it. If it is your reverse proxy, "
                "one visitor's wrong join codes will keep everyone from joining",
                peer,
            )
        return self._site(request, respond)
