"""A game's own viewer as a site holds it. Others wrote it, so it is sealed off, and is given no text that is markup."""

import base64
import hashlib
import re
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from arena.game.hosted import HostedGame
from arena.game.own_viewer import OwnViewer
from arena.game.records import PlayedMatch
from arena.game.values import json_of

PAGE = "assets/own-viewer.html"
_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script>", re.DOTALL | re.IGNORECASE)
_DOCTYPE = re.compile(r"\s*(?:<!doctype[^>]*>)?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline' data:; img-src data: blob:; font-src data:; base-uri 'none'; "
    "form-action 'none'"
)
# Entities would do for a page that writes HTML, but would show as they are in one that draws on a canvas.
_LOOKALIKES = {"<": "\u2039", ">": "\u203a", "'": "\u2019", '\\"': "\u201d"}
_MARKUP_OR_ESCAPE = re.compile(r"[<>']|\\.")


def own_viewer_assets(game: HostedGame) -> dict[str, Callable[[], bytes]]:
    return {PAGE: partial(_sealed_page, game.viewer)} if game.viewer else {}


def _sealed_page(viewer: OwnViewer) -> bytes:
    """The viewer's page. Its policy lets it load nothing, and run only the scripts that it came with."""
    page = _DOCTYPE.sub("", viewer.page(), count=1)
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in _SCRIPT.findall(page))
    scripts = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src {scripts}">'
    return f'<!doctype html>\n<meta charset="utf-8">\n{policy}{page}'.encode()


def own_viewer_fields(game: HostedGame, match: PlayedMatch, key: bytes) -> dict[str, Any]:
    """What a replay adds for own-viewer.js."""
    if not game.viewer:
        return {}
    replay, steps = game.viewer.replay_of(match, key)
    text = json_of(replay, "its viewer's replay", game.name).decode()
    harmless = _MARKUP_OR_ESCAPE.sub(lambda found: _LOOKALIKES.get(found[0], found[0]), text)
    return {"own_viewer": {"replay": base64.b64encode(zlib.compress(harmless.encode())).decode(), "steps": steps}}
