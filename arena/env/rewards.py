"""What an episode is, and what it pays. `tables` does the same sums in compiled code."""

from arena.scopa import Points

FORFEIT_MARGIN = 40
"""More than any deal can be lost by, so that a policy never gains from a masked action."""


def is_by_match(episode: str) -> bool:
    """Whether an episode is a whole match. Raises `ValueError` for an unknown kind."""
    if episode not in ("deal", "match"):
        raise ValueError(f"episode must be 'deal' or 'match', not {episode!r}")
    return episode == "match"


def margin(points: tuple[Points, Points], seat: int) -> int:
    return points[seat % 2].total - points[1 - seat % 2].total


def win_or_loss(winner: int | None, seat: int) -> int:
    return 1 if winner == seat % 2 else -1
