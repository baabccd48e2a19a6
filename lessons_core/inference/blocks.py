"""Work on many rows in cache-sized blocks, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from operator import add
from typing import TypeVar

from numba import config

Result = TypeVar("Result")

_WORK_PER_BLOCK = 2_000_000
_FEWEST_ROWS = 512


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process gets its own pool."""
    return ThreadPoolExecutor(config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def map_blocks(job: Callable[[int, int], Result], n: int, work_per_row: int) -> list[Result]:
    """Call `job(first, last)` on consecutive blocks of n rows, and list the results in order.

    `work_per_row` counts arithmetic operations, roughly. The blocks depend on the size of the
    problem alone, so the rounding of a sum does not depend on the number of cores.
    """
    count = min(n * work_per_row // _WORK_PER_BLOCK, n // _FEWEST_ROWS)
    if count < 2:
        return [job(0, n)]
    count += count % 2
    edges = [n * block // count for block in range(count + 1)]
    return list(_pool(os.getpid()).map(job, edges, edges[1:]))


def sum_blocks(job: Callable[[int, int], Result], n: int, work_per_row: int) -> Result:
    """The sum of what `map_blocks` would list."""
    return reduce(add, map_blocks(job, n, work_per_row))
