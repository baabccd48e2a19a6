"""Give every reader a chapter's page at once, and a kernel if there is room."""

import asyncio
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

import psutil
from joblib import cpu_count

from .chapters import Chapter
from .editions import Edition, Editions
from .kernels import Kernels
from .previews import Preview, make_preview
from .runs import ChapterFailed, ChapterRun, run_chapter
from .turns import Turns

BYTES_PER_READER = 120_000_000  # with room for a study or an upload
_FILES_PER_READER, _OTHER_FILES = 9, 120
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_QUIET = 4  # seconds to leave the cores to a page that is opening
_RETRY = 30  # seconds before a chapter that failed is run again, unless it is edited


def readers_that_fit() -> int:
    memory = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # no container, or one with no limit
        memory = min(memory, int(_CONTAINER_LIMIT.read_text(encoding="ascii")))
    by_files = (raise_file_limit() - _OTHER_FILES) // _FILES_PER_READER
    return max(2, min(by_files, int(0.8 * memory / BYTES_PER_READER)))


def raise_file_limit() -> int:
    """Allow as many open files as the system does, up to a bound that macOS accepts."""
    most = 10_240
    if sys.platform == "win32":
        return most
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        most = min(most, hard)
    if 0 <= soft < most:
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
    return max(soft, most)


@dataclass
class _Attempt:
    edition: Edition
    preview: asyncio.Task[Preview]
    expires: float = inf


class Readers:
    def __init__(
        self, kernels: Kernels, chapters: Mapping[str, Chapter], most: int, config: dict[str, Any]
    ) -> None:
        self.kernels, self.most = kernels, most
        self._chapters, self._config = chapters, config
        self._editions = Editions(Path(kernels.root_dir))
        self._attempts: dict[Chapter, _Attempt] = {}
        self._previews: dict[Chapter, list[Preview]] = defaultdict(list)
        self._spares: dict[Chapter, ChapterRun] = {}
        self._refills: dict[Chapter, asyncio.Task[None]] = {}
        self._arriving: list[Chapter] = []
        self.hurried: deque[str] = deque(maxlen=most)  # tickets of those who touched a control
        # Taking turns, the first of a crowd are served at once and the last no later. Each chapter
        # has its own queue, so that one which hangs holds up no other.
        self._turns = {each: Turns(cpu_count(), self.hurried) for each in chapters.values()}

    @property
    def is_full(self) -> bool:
        return self.kernels.count_readers() + len(self._arriving) >= self.most

    async def prepare(self) -> None:
        """Run each chapter before its first reader comes."""
        for chapter in self._chapters.values():
            await asyncio.wait([self.preview(chapter)], timeout=_QUIET)

    def preview(self, chapter: Chapter, since: float | None = None) -> asyncio.Task[Preview]:
        """The page for the chapter as it stands. The task may raise ChapterFailed."""
        edition, attempt = self._editions.of(chapter, since), self._attempts.get(chapter)
        if attempt and attempt.edition == edition and monotonic() < attempt.expires:
            return attempt.preview
        task = asyncio.create_task(self._make_preview(chapter, edition))
        latest = self._attempts[chapter] = _Attempt(edition, task)

        def expire_if_failed(_: object) -> None:
            if task.cancelled() or task.exception():
                latest.expires = monotonic() + _RETRY

        task.add_done_callback(expire_if_failed)
        return task

    def picture(self, name: str) -> bytes | None:
        previews = (each for recent in self._previews.values() for each in recent)
        return next((each.pictures[name] for each in previews if name in each.pictures), None)

    async def take(
        self, chapter: Chapter, ticket: str, has_left: Callable[[], bool]
    ) -> ChapterRun | None:
        """A run that is the caller's alone, unless they leave before their turn."""
        self._arriving.append(chapter)
        try:
            run = await self._take_spare(chapter)
            if not run:
                async with self._turns[chapter].turn(ticket):
                    if has_left():
                        return None
                    run = await run_chapter(self.kernels, chapter, self._editions.of(chapter))
            self.kernels.hand_over(run.kernel_id)
            return run
        finally:
            self._arriving.remove(chapter)
            if chapter not in self._refills or self._refills[chapter].done():
                self._refills[chapter] = asyncio.create_task(self._refill(chapter))

    async def _make_preview(self, chapter: Chapter, edition: Edition) -> Preview:
        run = await run_chapter(self.kernels, chapter, edition, with_stand_ins=True)
        await self._keep_spare(chapter, run)
        preview = await make_preview(run, chapter, self._chapters, self._config)
        # A page that is loading as the chapter is edited still needs the earlier pictures.
        self._previews[chapter] = [preview, *self._previews[chapter][:1]]
        return preview

    @property
    def _keeps_spares(self) -> bool:
        """Each chapter is kept run for its next reader, unless that takes a third of the room."""
        return self.most >= 3 * len(self._chapters)

    async def _refill(self, chapter: Chapter) -> None:
        await asyncio.sleep(_QUIET)
        while chapter in self._arriving:
            await asyncio.sleep(_QUIET)
        if self._keeps_spares and chapter not in self._spares:
            with suppress(ChapterFailed):  # its next reader is told
                run = await run_chapter(self.kernels, chapter, self._editions.of(chapter))
                await self._keep_spare(chapter, run)

    async def _keep_spare(self, chapter: Chapter, run: ChapterRun) -> None:
        unwanted: ChapterRun | None = run
        if self._keeps_spares:
            unwanted, self._spares[chapter] = self._spares.get(chapter), run
        if unwanted:
            await self.kernels.shutdown_kernel(unwanted.kernel_id, now=True)

    async def _take_spare(self, chapter: Chapter) -> ChapterRun | None:
        if not (run := self._spares.pop(chapter, None)):
            return None
        is_current = run.edition == self._editions.of(chapter)
        if is_current and await self.kernels.is_running(run.kernel_id):
            return run
        await self.kernels.shutdown_kernel(run.kernel_id, now=True)
        return None
