"""Sending a bot to a site that `arena serve` hosts. This must work on Windows."""

import http.client
import io
import json
import logging
import re
import secrets
import tempfile
import time
import urllib.error
import urllib.request
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arena.entrants.snapshots import MAX_SIZE, copy_own_files
from arena.entrants.sources import find_bot
from arena.errors import HostError, InputError
from arena.text import one_line
from arena.units import show_size

_TIMEOUT_SECONDS = 60
_PATIENCE_SECONDS = 120
"""For a server that restarts while the check is awaited."""
_LONGEST_ANSWER = 4 << 20

log = logging.getLogger(__name__)


class _Unreachable(HostError):
    pass


def packed(reference: str) -> tuple[str, bytes]:
    """A file as it is, or a folder as a zip of the files that a tournament would take."""
    source = find_bot(reference)
    if source.is_house or source.args:
        raise InputError("only a bot of your own can be uploaded, and its arguments go under `run:` in its bot.yaml")
    if not source.path.is_dir():
        if source.path.stat().st_size > MAX_SIZE:
            raise InputError(f"{source.path.name} is larger than the limit of {show_size(MAX_SIZE)}")
        return source.path.name, source.path.read_bytes()
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(content, "w") as archive:
        copy_own_files(source.path.resolve(), copy := Path(scratch, "bot"))
        for file in sorted(path for path in copy.rglob("*") if path.is_file()):
            archive.writestr(
                zipfile.ZipInfo(file.relative_to(copy).as_posix()), file.read_bytes(), zipfile.ZIP_DEFLATED
            )
    return f"{source.path.name}.zip", content.getvalue()


class LadderClient:
    def __init__(self, url: str, token: str) -> None:
        """`url` may be any page of the site, and `token` a whole link."""
        if not (found := re.match(r"https?://[\w.:\[\]-]+(?=$|[/?#])", url, re.IGNORECASE | re.ASCII)):
            raise InputError(f"'{one_line(url)}' is not a site's address, which begins with https:// or http://")
        self.url, self._token = found[0], token.rpartition("#")[2].strip()
        if not re.fullmatch(r"[\w-]+", self._token, re.ASCII):
            raise InputError("that is not a token: it is the part of your link after the #")
        if self.url.lower().startswith("http:") and not re.match(r"localhost\b|127\.|\[::1]", urlsplit(url).netloc):
            log.warning("Warning: this address is not https, so others on the network could read your token")

    def upload(self, name: str, content: bytes) -> int:
        if len(content) > (most := self._ask("/api/me", "upload_size")[0]):
            raise InputError(f"{name} is larger than this site's limit of {show_size(most)}")
        boundary, quoted = secrets.token_hex(16), re.sub(r'["\\\r\n]', "_", name)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{quoted}"\r\n\r\n'
        body = head.encode(errors="replace") + content + f"\r\n--{boundary}--\r\n".encode()
        return int(self._ask("/api/submissions", "id", body=body, kind=f"multipart/form-data; boundary={boundary}")[0])

    def wait_for_check(self, number: int) -> tuple[str, str]:
        """The upload's status, and the check's report."""
        heard_at, delay = time.monotonic(), 0.1
        while True:
            try:
                status, report = self._ask(f"/api/submissions/{number}", "status", "log")
                if status not in ("queued", "checking"):
                    return str(status), str(report)
                heard_at = time.monotonic()
            except _Unreachable as error:
                if time.monotonic() - heard_at > _PATIENCE_SECONDS:
                    raise HostError(f"{error}. The upload is stored, and will be checked") from None
            time.sleep(delay := min(1.3 * delay, 2))

    def _ask(self, path: str, *fields: str, body: bytes | None = None, kind: str | None = None) -> list[Any]:
        request = urllib.request.Request(self.url + path, body, {"Content-Type": kind} if kind else {})
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")  # no other host must get it
        try:
            try:
                answer = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS)
            except urllib.error.HTTPError as error:
                answer = error
            with answer:
                status, text = answer.status, answer.read(_LONGEST_ANSWER)
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise _Unreachable(f"cannot reach {self.url}: {getattr(error, 'reason', error)}") from None
        if answer.url != request.full_url:
            raise InputError(f"{self.url} has moved to {one_line(answer.url.removesuffix(path))}: give that address")
        try:
            document = json.loads(text)
            if status < 400:
                return [document[field] for field in fields]
            problem = f"the site refused: {one_line(str(document['error']), 400)}"
        except (ValueError, LookupError, TypeError):
            problem = (
                "the upload is too large for it" if status == 413 else f"it answered {status}, and not as an arena does"
            )
            problem = f"{self.url}: {problem}"
        raise (_Unreachable if status >= 500 else HostError)(problem)
