"""The search core that strong bots share: compiled where there was a compiler, and the same source where not."""

from arena.search.clock import COMPILED
from arena.search.players import best_play, duration, ismcts, rate_plays
from arena.search.world import World, worlds

__all__ = ["COMPILED", "World", "best_play", "duration", "ismcts", "rate_plays", "worlds"]
