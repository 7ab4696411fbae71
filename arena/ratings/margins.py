"""The 95% intervals of a bot's own record: its mean lead, and its win rate."""

import math

from arena.ratings.elo import Z_95
from arena.ratings.matchups import Floats


def margin_interval(leads: Floats, units: Floats, max_lead: float) -> tuple[float, float]:
    """For games in which the size of a win matters: of the total lead over the total units, from each mirrored pair's.

    The spread counts one more pair with the largest lead there is, since big stakes are rare and may not have come yet.

    >>> import numpy as np
    >>> [round(end, 2) for end in margin_interval(np.full(50, 2.0), np.full(50, 2.0), 4)]
    [0.84, 1.16]
    """
    total = float(units.sum())
    margin = float(leads.sum()) / total
    reach = Z_95 * math.sqrt(((leads - margin * units) ** 2).sum() + (2 * max_lead) ** 2) / total
    return max(margin - reach, -max_lead), min(margin + reach, max_lead)


def win_rate_interval(rate: float, matches: int) -> tuple[float, float]:
    """Wilson's 95% interval.

    >>> [round(end, 3) for end in win_rate_interval(1.0, 20)]
    [0.839, 1.0]
    """
    weight = Z_95**2 / matches
    reach = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4)
    low, high = ((rate + weight / 2 + side) / (1 + weight) for side in (-reach, reach))
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)
