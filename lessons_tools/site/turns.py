"""The queue for a chapter's kernels."""

import asyncio
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager


class Turns:
    """A few at a time, in order of arrival, except that the tickets in `hurried` go first."""

    def __init__(self, at_once: int, hurried: Container[str]) -> None:
        self._free, self._hurried = at_once, hurried
        self._waiting: dict[asyncio.Event, str] = {}

    @asynccontextmanager
    async def turn(self, ticket: str) -> AsyncIterator[None]:
        called = asyncio.Event()
        self._waiting[called] = ticket
        self._call_next()
        try:
            await called.wait()
            yield
        finally:
            self._waiting.pop(called, None)
            self._free += called.is_set()
            self._call_next()

    def _call_next(self) -> None:
        if self._free and self._waiting:
            first = min(self._waiting, key=lambda each: self._waiting[each] not in self._hurried)
            del self._waiting[first]
            self._free -= 1
            first.set()
