"""Work on many rows in cache-sized blocks, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from itertools import pairwise
from operator import add
from typing import Any, TypeVar

import numpy as np
from numba import config

from .arrays import Ints

Result = TypeVar("Result")

_CORES: int = config.NUMBA_NUM_THREADS
_WORK_PER_BLOCK = 2_000_000
_FEWEST_ROWS = 1024


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process gets its own pool."""
    return ThreadPoolExecutor(_CORES - 1)


def map_items(job: Callable[[Any], Result], items: Any, work_per_item: int) -> list[Result]:
    """`[job(item) for item in items]`, on every core if there is enough work to share.

    Work is counted in arithmetic operations, roughly.
    """
    waiting, results = iter(range(len(items))), {}

    def work() -> None:
        with np.errstate():  # which puts the buffer size back afterwards
            np.setbufsize(_FEWEST_ROWS // 2)  # or NumPy copies a block's columns to join them up
            for index in waiting:
                results[index] = job(items[index])

    # The caller works too, so a busy pool delays nobody.
    threads = min(_CORES, len(items), len(items) * work_per_item // _WORK_PER_BLOCK)
    others = [_pool(os.getpid()).submit(work) for _ in range(threads - 1)]
    work()
    for other in others:
        if not other.cancel():
            other.result()
    return [results[index] for index in range(len(items))]


def map_blocks(job: Callable[[int, int], Result], n: int, work_per_row: int) -> list[Result]:
    """Call `job(first, last)` on consecutive blocks of n rows, and list the results in order.

    The blocks depend on the size of the problem alone, so the rounding of a sum does not depend
    on the number of cores.
    """
    count = min(n * work_per_row // _WORK_PER_BLOCK, n // _FEWEST_ROWS)
    if count < 2:
        return [job(0, n)]
    count += count % 2
    # The first block is longer, by what the caller can do while another thread wakes up.
    lead = min(_WORK_PER_BLOCK // 3 // work_per_row, n // 4)
    edges = [0, *(lead + (n - lead) * block // count for block in range(1, count + 1))]
    return map_items(lambda rows: job(*rows), [*pairwise(edges)], _WORK_PER_BLOCK)


def sum_blocks(job: Callable[[int, int], Result], n: int, work_per_row: int) -> Result:
    """The sum of what `map_blocks` would list."""
    return reduce(add, map_blocks(job, n, work_per_row))


def map_sequences(job: Callable[[Ints], Result], edges: Ints, work_per_row: int) -> list[Result]:
    """Like `map_blocks`, but a block is some whole sequences, and `job` is given their edges."""
    if len(edges) == 2:
        return [job(edges)]

    def those_starting_in(first: int, last: int) -> Result:
        return job(edges[edges.searchsorted(first) : edges.searchsorted(last) + 1])

    return map_blocks(those_starting_in, int(edges[-1]), work_per_row)
