"""The 95% interval of a mean lead, for games in which the size of a win matters."""

import math

from arena.ratings.elo import Z_95
from arena.ratings.strengths import Floats


def margin_interval(leads: Floats, units: Floats, max_lead: float) -> tuple[float, float]:
    """Of the total lead over the total units, from each mirrored pair's.

    The spread counts one more pair with the largest lead there is, since big stakes are rare and may not have come yet.

    >>> import numpy as np
    >>> [round(end, 2) for end in margin_interval(np.full(50, 2.0), np.full(50, 2.0), 4)]
    [0.84, 1.16]
    """
    total = float(units.sum())
    margin = float(leads.sum()) / total
    reach = Z_95 * math.sqrt(((leads - margin * units) ** 2).sum() + (2 * max_lead) ** 2) / total
    return max(margin - reach, -max_lead), min(margin + reach, max_lead)
