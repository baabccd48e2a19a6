"""A class on one dashboard, driven over the kernels' websockets. For Linux.

python -m benchmarks.readers [SECONDS]
"""

import asyncio
import json
import random
import re
import sys
from itertools import cycle, islice
from time import perf_counter
from typing import Any
from uuid import uuid4

import numpy as np
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.base import deserialize_binary_message
from tornado.httpclient import AsyncHTTPClient
from websockets.asyncio.client import connect

from tests.servers import NOTEBOOKS, Server

from .browsing import dashboard, family, wait_until_idle

READERS, PAUSE, LONG_SITTING = 30, 3, 2000
CHAPTERS = sorted(path.name for path in NOTEBOOKS.glob("0[1-9]_*.ipynb"))


class Reader:
    """Does what the page's widget manager does."""

    def __init__(self, server: Server, chapter: str, seed: int) -> None:
        self.server, self.chapter, self.random = server, chapter, random.Random(seed)
        self.session, self.errors = Session(), 0

    async def arrive(self) -> float:
        began, url = perf_counter(), f"{self.server.url}/voila/render/{self.chapter}"
        page = await AsyncHTTPClient(max_clients=READERS).fetch(url, request_timeout=300)
        kernel = re.findall(r'"kernelId": "(.*?)"', page.body.decode())[0]
        address = f"ws://127.0.0.1:{self.server.port}/api/kernels/{kernel}/channels"
        self.socket = await connect(f"{address}?session_id={uuid4()}", proxy=None, max_size=None)
        comm = {"comm_id": uuid4().hex}
        await self._ask("comm_open", comm | {"target_name": "jupyter.widget.control", "data": {}})
        (reply,) = await self._ask("comm_msg", comm | {"data": {"method": "request_states"}})
        self.controls = _live_controls(reply["content"]["data"]["states"])
        return perf_counter() - began

    async def change(self) -> float:
        """Set one of the chapter's controls to any other of its values."""
        name, state = self.random.choice(self.controls)
        count = len(state["_options_labels"])
        state["index"] = (state["index"] + self.random.randrange(1, count)) % count
        update = {"method": "update", "state": {"index": state["index"]}, "buffer_paths": []}
        began = perf_counter()
        await self._ask("comm_msg", {"comm_id": name, "data": update})
        return perf_counter() - began

    async def read(self, seconds: float) -> list[float]:
        start, waits = perf_counter() + self.random.uniform(0, PAUSE), []
        for turn in range(int(seconds / PAUSE)):
            await asyncio.sleep(start + turn * PAUSE - perf_counter())
            waits.append(await self.change())
        return waits

    async def leave(self) -> None:
        await self.socket.close(1001)

    async def _ask(self, kind: str, content: dict[str, Any]) -> list[dict[str, Any]]:
        """Send a message, and collect the widgets' replies until the kernel is idle again."""
        sent = self.session.msg(kind, content, metadata={"version": "1.0.0"})
        await self.socket.send(json.dumps(sent | {"channel": "shell"}, default=str))
        replies = []
        while True:
            frame = await asyncio.wait_for(self.socket.recv(), 120)
            parse = json.loads if isinstance(frame, str) else deserialize_binary_message
            message = parse(frame)
            self.errors += message["msg_type"] == "error" or "has a bug" in str(message["content"])
            if message["parent_header"].get("msg_id") == sent["msg_id"]:
                if message["content"].get("execution_state") == "idle":
                    return replies
                replies += [message] * (message["msg_type"] == "comm_msg")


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


def megabytes(server: Server) -> float:
    return sum(each.memory_full_info().pss for each in family(server)) / 1e6


async def measure(server: Server, seconds: float) -> None:
    async def settle() -> float:
        await asyncio.to_thread(wait_until_idle, server, 15)
        return megabytes(server)

    empty = await settle()
    readers = [Reader(server, name, n) for n, name in enumerate(islice(cycle(CHAPTERS), READERS))]
    arrivals = await asyncio.gather(*(reader.arrive() for reader in readers))
    print(f"| All {READERS} arrive at once: the last waits | {max(arrivals):.0f} s |", flush=True)
    waits = 1000 * np.concatenate(await asyncio.gather(*(each.read(seconds) for each in readers)))
    full = megabytes(server)
    await asyncio.gather(*(reader.leave() for reader in readers))
    middle, high = np.percentile(waits, [50, 95])
    print(f"| {len(waits):,} answers: median, 95%, slowest ", end="")
    print(f"| {middle:.0f}, {high:.0f}, {waits.max():.0f} ms |")
    print(f"| Errors | {sum(reader.errors for reader in readers)} |")
    print(f"| Memory (PSS) a reader | {(full - empty) / READERS:.0f} MB |")
    print(f"| In all: before, during, after | {empty:.0f}, {full:.0f}, {await settle():.0f} MB |")

    reader, sizes = Reader(server, CHAPTERS[1], 0), []
    await reader.arrive()
    await settle()
    for _ in range(4):
        for _ in range(LONG_SITTING // 4):
            await reader.change()
        sizes.append(f"{megabytes(server):.0f}")
    await reader.leave()
    print(f"| In all, after each 500 of one reader's {LONG_SITTING:,} | {', '.join(sizes)} MB |")


if __name__ == "__main__":
    print("| Measure | Result |\n|:--|--:|")
    with dashboard() as running:
        asyncio.run(measure(running, float(sys.argv[1]) if sys.argv[1:] else 300))
