"""Tell a real spike, such as a meter that is off, from the ties in rounded data.

Both let a Gaussian shrink onto one value. But rounding fills the neighboring values too, and
rounding to favorite numbers leaves heaps with plenty of data on both sides.
"""

import numpy as np

from ..fitting.arrays import Flags, Floats

FEWEST = 10
_NEIGHBORS = 1 / 4  # of the spike's own count
_FLANK = 1 / 2


def is_real_spike(gaps: Floats, spreads: Floats, floored: Flags) -> bool:
    """Whether a Gaussian that rests on the floor in these columns stands apart from the rest.

    `gaps` are all the points, measured from its mean.
    """
    within = np.abs(gaps) <= 3 * spreads
    size = within.all(axis=1).sum()
    if size < min(FEWEST, max(len(gaps) / 5, 3)):
        return False
    for a in np.flatnonzero(floored):
        column = gaps[:, a]
        # The rows that would belong to the group but for this column.
        others = np.delete(within, a, axis=1).all(axis=1) & ~within[:, a]
        beside = column[others]
        resolution = np.median(np.diff(np.unique(column)))
        reach = max(column.std() / 2, 1.5 * resolution)
        neighbors = (np.abs(beside) <= 1.5 * resolution).sum()
        flank = min(((side > 0) & (side <= reach)).sum() for side in (beside, -beside))
        if neighbors >= _NEIGHBORS * size or flank >= _FLANK * size:
            return False
    return True
