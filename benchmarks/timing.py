"""What the benchmarks share: a stopwatch for rivals, and a Markdown table."""

from collections.abc import Callable
from time import perf_counter
from typing import Any


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that one call takes, and its result."""
    began = perf_counter()
    result = job()
    return perf_counter() - began, result


def best_time(job: Callable[[], Any], seconds: float = 0.3) -> tuple[float, Any]:
    """The fastest call, and its result. Calls repeat for so many seconds.

    There are at least three unless they are slow, since the first may find the caches cold.
    """
    times: list[float] = []
    while sum(times) < seconds or (len(times) < 3 and sum(times) < 5 * seconds):
        elapsed, result = timed(job)
        times.append(elapsed)
    return min(times), result


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: object) -> None:
    """Rows appear as they are measured, which shows a long benchmark's progress."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
