"""Readers without browsers: they ask the dashboard for what Chromium was seen to ask for."""

import asyncio
import gzip
import json
import random
import re
from dataclasses import dataclass
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.base import (
    deserialize_msg_from_ws_v1,
    serialize_msg_to_ws_v1,
)
from playwright.sync_api import Browser
from websockets import Subprotocol
from websockets.asyncio.client import connect

from tests.servers import Server

PAUSE = 3  # seconds between a reader's changes
_CONNECTIONS, _CHECK_EVERY = 6, 4  # as a browser, and as connection.js
_PROTOCOL = Subprotocol("v1.kernel.websocket.jupyter.org")
_REQUESTS = """() => performance.getEntriesByType("resource").map((each) =>
  [each.name, each.startTime < performance.getEntriesByType("navigation")[0].loadEventStart])"""


@dataclass
class Visit:
    chapter: str
    to_read: list[str]  # the styles, scripts and pictures
    to_work: list[str]  # Voilà


def record_visit(browser: Browser, server: Server, chapter: str) -> Visit:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/voila/render/{chapter}", timeout=120_000)
        page.locator("body[data-live]").wait_for(timeout=120_000)
        asked = {urlsplit(url).path: early for url, early in page.evaluate(_REQUESTS)}
        page.goto("about:blank")
    files = {path: early for path, early in asked.items() if not re.search("/(api|join)/", path)}
    return Visit(chapter, *([path for path in files if files[path] == e] for e in (True, False)))


class Reader:
    def __init__(self, server: Server, visit: Visit, seed: int) -> None:
        self.server, self.visit, self.random = server, visit, random.Random(seed)
        self.session, self.errors = Session(), 0
        self._cookies: dict[str, str] = {}
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self._turn = asyncio.Semaphore(_CONNECTIONS)

    async def open_page(self) -> None:
        page = gzip.decompress(await self._fetch(f"/voila/render/{self.visit.chapter}")).decode()
        self._made_from = re.findall('id="made-from"[^>]*>(.*?)</script>', page)[0]
        await asyncio.gather(*map(self._fetch, self.visit.to_read))

    async def join(self) -> None:
        joining = self._fetch(f"/site/join/{self.visit.chapter}", self._made_from)
        answer, *_ = await asyncio.gather(joining, *map(self._fetch, self.visit.to_work))
        self._kernel = f"/api/kernels/{json.loads(answer)['kernelId']}"
        address = f"ws://127.0.0.1:{self.server.port}{self._kernel}/channels?session_id={uuid4()}"
        self.socket = await connect(
            address, subprotocols=[_PROTOCOL], proxy=None, max_size=None, open_timeout=120
        )
        self._checking = asyncio.create_task(self._check())
        comm = {"comm_id": uuid4().hex}
        await self._ask("comm_open", comm | {"target_name": "jupyter.widget.control", "data": {}})
        (reply,) = await self._ask("comm_msg", comm | {"data": {"method": "request_states"}})
        models = reply["data"]["states"]
        self.controls = _live_controls(models)
        first = next(name for name, model in models.items() if "near" in model["state"])
        await self._set(first, near=True)  # the figure that a reader comes to first

    async def change(self) -> float:
        """Set one of the chapter's controls to any other of its values."""
        name, state = self.random.choice(self.controls)
        count = len(state["_options_labels"])
        state["index"] = (state["index"] + self.random.randrange(1, count)) % count
        began = perf_counter()
        self.errors += not await self._set(name, index=state["index"])
        return perf_counter() - began

    async def work(self, seconds: float) -> list[float]:
        start, waits = perf_counter() + self.random.uniform(0, PAUSE), []
        for turn in range(int(seconds / PAUSE)):
            await asyncio.sleep(start + turn * PAUSE - perf_counter())
            waits.append(await self.change())
        return waits

    async def leave(self) -> None:
        self._checking.cancel()
        await self.socket.close(1001)
        while self._idle:
            self._idle.pop()[1].close()

    async def _set(self, name: str, **state: object) -> list[dict[str, Any]]:
        update = {"method": "update", "state": state, "buffer_paths": []}
        return await self._ask("comm_msg", {"comm_id": name, "data": update})

    async def _check(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_EVERY)
            try:
                await self._fetch(self._kernel)
            except OSError:
                self.errors += 1

    async def _fetch(self, path: str, body: str = "") -> bytes:
        """Bare HTTP, since the readers have to share the two cores with the server."""
        async with self._turn:
            while self._idle and self._idle[-1][0].at_eof():
                self._idle.pop()[1].close()
            kept = self._idle and self._idle.pop()
            source, sink = kept or await asyncio.open_connection("127.0.0.1", self.server.port)
            lines = [
                f"{'POST' if body else 'GET'} {path} HTTP/1.1",
                f"Host: 127.0.0.1:{self.server.port}",
                "Accept-Encoding: gzip",
                f"Cookie: {'; '.join(map('='.join, self._cookies.items()))}",
                f"X-XSRFToken: {self._cookies.get('_xsrf', '')}",
                f"Content-Length: {len(body)}",
            ]
            sink.write("\r\n".join([*lines, "", body]).encode())
            try:
                head = (await source.readuntil(b"\r\n\r\n")).decode()
                content = await source.readexactly(int(re.findall(r"Length: (\d+)", head)[0]))
            except (asyncio.IncompleteReadError, ConnectionResetError):
                if not kept:
                    raise
                head = ""  # the server had just closed it, and a browser would ask again
            else:
                self._idle.append((source, sink))
        if not head:
            return await self._fetch(path, body)
        self._cookies |= dict(re.findall(r"Set-Cookie: ([^=]+)=([^;]*)", head))
        if head.split()[1] != "200":
            raise OSError(f"{path}: {head.splitlines()[0]}")
        return content

    async def _ask(self, kind: str, content: dict[str, Any]) -> list[dict[str, Any]]:
        """Send a message, and collect the widgets' replies until the kernel is idle again."""
        sent = self.session.msg(kind, content, metadata={"version": "1.0.0"})
        await self.socket.send(serialize_msg_to_ws_v1(sent, "shell", self.session.pack))
        replies = []
        while True:
            _, parts = deserialize_msg_from_ws_v1(await asyncio.wait_for(self.socket.recv(), 120))
            header, parent, _, answer = map(json.loads, parts[:4])
            self.errors += header["msg_type"] == "error" or b"explorer has a bug" in parts[3]
            if parent.get("msg_id") == sent["msg_id"]:
                if answer.get("execution_state") == "idle":
                    return replies
                replies += [answer] * (header["msg_type"] == "comm_msg")


def _live_controls(models: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The controls of the explorers that answer at once, which leaves out the studies."""

    def children(name: str) -> list[str]:
        return [c.removeprefix("IPY_MODEL_") for c in models[name]["state"].get("children", [])]

    def looks(name: str) -> list[str]:
        return models[name]["state"].get("_dom_classes", [])

    controls = []
    for name in (each for each in models if looks(each) == ["hc-explorer"]):
        if [looks(each) for each in children(name)[:2]] == [["hc-controls"], ["hc-actions"]]:
            settings, actions = children(name)[:2]
            if all(models[each]["state"].get("description") != "Run" for each in children(actions)):
                controls += [(each, models[each]["state"]) for each in children(settings)]
    return [each for each in controls if len(each[1].get("_options_labels", ())) > 1]
