"""A web page that comes with a game, and takes the place of its pictures in a replay."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from arena.game.game import Game
from arena.game.records import PlayedMatch
from arena.game.storage import Storage


class ViewerReplay(NamedTuple):
    replay: Any
    """JSON, in the page's own format."""
    steps: list[int]
    """The page's step for each position that `Storage.show_positions` shows."""


class OwnViewer(ABC):
    """The page is put in a frame that can reach neither the site nor the network, and the arena's controls drive it.

    Once it has loaded, it is posted the message `{replay}`, and then `{step}` whenever the position changes.
    """

    def __init__(self, rules: Game, storage: Storage) -> None:
        self._rules = rules
        self._storage = storage

    @abstractmethod
    def page(self) -> str:
        """One HTML document, which holds its scripts, styles and images."""

    @abstractmethod
    def replay_of(self, match: PlayedMatch, key: bytes) -> ViewerReplay: ...
