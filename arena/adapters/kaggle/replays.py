"""Replays of Kaggle's games, in Kaggle's own viewer."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from arena.adapters.kaggle.episode import game_module
from arena.adapters.kaggle.rules import Kaggle, Position
from arena.game.frames import Watcher
from arena.game.own_viewer import OwnViewer, ViewerReplay
from arena.game.records import PlayedMatch
from arena.game.storage import Storage

_BRIDGE = Path(__file__).parent / "web" / "bridge.js"
_LINK_OR_FONT = re.compile(r"""<link\b[^>]*>|https://fonts\.googleapis\.com/[^"')`]*""")


class _Played(NamedTuple):
    match: PlayedMatch
    key: bytes
    verdict: tuple[str | None, int]
    positions: list[tuple[Position, int]]


class EpisodeStorage(Storage):
    """It keeps the positions of the match that it played last. A replay needs them three times, and they are slow."""

    _last: _Played | None = None

    def played(self, match: PlayedMatch, key: bytes) -> _Played:
        last = self._last
        if last and (last.match, last.key) == (match, key):
            return last
        seen: list[tuple[Position, int]] = []

        def watch(rules: Any, plays: int) -> None:
            seen.append((rules.position(), plays))

        verdict = self._verify(match, key, watch)
        # An opening that ended its match was drawn again.
        positions = [each for each in seen if each[0].episode is seen[-1][0].episode]
        self._last = played = _Played(match, key, verdict, positions)
        return played

    def problem_in(self, match: PlayedMatch, key: bytes) -> tuple[str | None, int]:
        return self.played(match, key).verdict

    def show_positions(self, match: PlayedMatch, key: bytes, watch: Watcher) -> None:
        for position, plays in self.played(match, key).positions:
            watch(position, plays)


class KaggleViewer(OwnViewer):
    _rules: Kaggle
    _storage: EpisodeStorage

    def page(self) -> str:
        """Without its fonts from the web, which only its own controls need."""
        renderer = game_module(self._rules.short_name).html_renderer
        page: str = renderer(*(self._rules.environment, "html")[: renderer.__code__.co_argcount])
        page = _LINK_OR_FONT.sub(lambda found: "" if found[0].startswith("<") else "data:text/css,", page)
        return page.replace("<head>", f"<head><script>{_BRIDGE.read_text()}</script>", 1)

    def replay_of(self, match: PlayedMatch, key: bytes) -> ViewerReplay:
        """In the form of Kaggle's `Environment.toJSON`."""
        positions = [position for position, _ in self._storage.played(match, key).positions]
        episode = positions[-1].episode
        environment, last = episode.environment, episode.steps[-1]
        replay = {
            "name": environment.name,
            "version": environment.version,
            "configuration": episode.configuration,
            "specification": environment.specification,
            "steps": episode.steps,
            "rewards": [agent.reward for agent in last],
            "statuses": [agent.status for agent in last],
            "info": environment.info | {"TeamNames": match.names},
        }
        return ViewerReplay(replay, [position.step for position in positions])
