"""Chromium and the dashboard, for the benchmarks that measure what a reader sees."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from time import sleep

import psutil
from playwright.sync_api import Browser, sync_playwright

from tests.browser.chromium import FLAGS, NAMES
from tests.servers import Server, copy_course, lessons

# Stock Voilà asks a CDN for style sheets. This refuses at once, so that it loses no time by it.
_NO_OUTSIDE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium() -> Iterator[Browser]:
    program = next(filter(None, map(which, NAMES)), None)
    if not program:
        raise SystemExit("This benchmark needs Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*FLAGS, _NO_OUTSIDE])


@contextmanager
def dashboard(*options: str) -> Iterator[Server]:
    with (
        TemporaryDirectory() as folder,
        lessons("serve", copy_course(Path(folder)), *options) as server,
    ):
        wait_until_idle(server)
        yield server


def family(server: Server) -> list[psutil.Process]:
    return [server.process, *server.process.children(recursive=True)]


def wait_until_idle(server: Server, quiet: float = 1) -> None:
    """Until the server and its kernels have done next to nothing for `quiet` seconds."""
    before = -1.0
    while True:
        try:
            used = sum(sum(each.cpu_times()[:2]) for each in family(server))
        except psutil.NoSuchProcess:
            continue
        if abs(used - before) < 0.1 * quiet:
            return
        before = used
        sleep(quiet)
