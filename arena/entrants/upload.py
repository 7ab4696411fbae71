"""Sending a bot to a site that `arena serve` hosts. This must work on Windows."""

import io
import json
import logging
import re
import ssl
import tempfile
import time
import zipfile
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec

from arena.entrants.sizes import MAX_SIZE
from arena.entrants.snapshots import copy_own_files
from arena.entrants.sources import find_bot
from arena.errors import HostError, InputError
from arena.text import one_line
from arena.units import show_size

_TIMEOUT_SECONDS = 60
_PATIENCE_SECONDS = 120
"""For a server that restarts while the check is awaited."""
_TROUBLE_SECONDS = 10
"""For a server that cannot check the upload, and tries again."""
_LONGEST_ANSWER = 4 << 20

Answer = TypeVar("Answer")

log = logging.getLogger(__name__)


class _Unreachable(HostError):
    pass


class _Me(msgspec.Struct):
    upload_size: int


class _Stored(msgspec.Struct):
    id: int


class Verdict(msgspec.Struct):
    """What the site says of an upload."""

    status: str
    log: str
    detail: str = ""
    needs_organiser: bool = False


def own_bot(reference: str) -> Path:
    source = find_bot(reference)
    if source.is_house or source.args:
        raise InputError("only a bot of your own can be uploaded, and its arguments go under `run:` in its bot.yaml")
    return source.path


def packed(bot: Path, max_size: int) -> tuple[str, bytes]:
    """A file as it is, or a folder as a zip of the files that a tournament would take."""
    if not bot.is_dir():
        if bot.stat().st_size > max_size:
            raise InputError(f"{bot.name} is larger than the limit of {show_size(max_size)}")
        return bot.name, bot.read_bytes()
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(content, "w") as archive:
        copy_own_files(bot.resolve(), copy := Path(scratch, "bot"), max_size)
        for file in sorted(path for path in copy.rglob("*") if path.is_file()):
            archive.writestr(
                zipfile.ZipInfo(file.relative_to(copy).as_posix()), file.read_bytes(), zipfile.ZIP_DEFLATED
            )
    return f"{bot.name}.zip", content.getvalue()


class LadderClient:
    """Talks to a site for one participant. `url` may be any page of the site, and `token` a whole link."""

    def __init__(self, url: str, token: str) -> None:
        if not (found := re.match(r"https?://[\w.:\[\]-]+(?=$|[/?#])", url, re.IGNORECASE | re.ASCII)):
            raise InputError(f"'{one_line(url)}' is not a site's address, which begins with https:// or http://")
        self.url, self._token = found[0], token.rpartition("#")[2].strip()
        if not re.fullmatch(r"[\w-]+", self._token, re.ASCII):
            raise InputError("that is not a token: it is the part of your link after the #")
        if self.url.lower().startswith("http:") and not re.match(r"localhost\b|127\.|\[::1]", urlsplit(url).netloc):
            log.warning("Warning: this address is not https, so others on the network could read your token")
        # The system's certificates may include a university's own, which httpx's bundle lacks.
        self._verify = ssl.create_default_context() if self.url.lower().startswith("https:") else True

    def entry_size(self) -> int:
        """The most that is worth packing. A site that takes only small uploads unpacks them to the usual limit."""
        return max(MAX_SIZE, self._ask("/api/me", _Me).upload_size)

    def upload(self, name: str, content: bytes) -> int:
        if len(content) > (most := self._ask("/api/me", _Me).upload_size):
            raise InputError(f"{name} is larger than this site's limit of {show_size(most)}")
        return self._ask("/api/submissions", _Stored, file=(name.encode(errors="replace").decode(), content)).id

    def wait_for_check(self, number: int) -> Verdict:
        """Wait until the check is over, or the server has been unable to make it for a while."""
        heard_at = untroubled_at = time.monotonic()
        delay = 0.1
        while True:
            try:
                verdict = self._ask(f"/api/submissions/{number}", Verdict)
                heard_at = time.monotonic()
                if not (verdict.status == "queued" and verdict.needs_organiser):
                    untroubled_at = heard_at
                if verdict.status not in ("queued", "checking") or heard_at - untroubled_at > _TROUBLE_SECONDS:
                    return verdict
            except _Unreachable as error:
                if time.monotonic() - heard_at > _PATIENCE_SECONDS:
                    raise HostError(f"{error}. The upload is stored, and will be checked") from None
            delay = min(1.3 * delay, 2)
            time.sleep(delay)

    def _ask(self, path: str, expected: type[Answer], file: tuple[str, bytes] | None = None) -> Answer:
        """The site's answer. With a `file`, the request is an upload."""
        status, text = self._request(path, file)
        try:
            document = json.loads(text)
            if status < 400:
                return msgspec.convert(document, expected)
            problem = f"the site refused: {one_line(str(document['error']), 400)}"
        except (ValueError, LookupError, TypeError):
            if status == 413:
                problem = f"{self.url}: the upload is too large for it"
            else:
                problem = f"{self.url}: it answered {status}, and not as an arena does"
        if status >= 500:
            raise _Unreachable(problem)
        raise HostError(problem)

    def _request(self, path: str, file: tuple[str, bytes] | None) -> tuple[int, bytes]:
        """The answer's status and body. No redirect is followed, since no other host may get the token or the bot."""
        try:
            with httpx.stream(
                "POST" if file else "GET",
                self.url + path,
                files={"file": file} if file else None,
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=_TIMEOUT_SECONDS,
                verify=self._verify,
            ) as answer:
                if answer.next_request:
                    address = one_line(str(answer.next_request.url).removesuffix(path))
                    raise InputError(f"{self.url} has moved to {address}: give that address")
                return answer.status_code, next(answer.iter_bytes(_LONGEST_ANSWER), b"")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise _Unreachable(f"cannot reach {self.url}: {error}") from None
