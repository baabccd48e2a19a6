"""A chapter's page as every reader first gets it, and what each one's own run adds to it."""

import gzip
import re
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from nbformat import NotebookNode
from PIL import Image

from lessons_core.classroom.courses import START_PAGE

from .chapters import Chapter
from .drafts import with_drafts
from .pages import cell_html, chapter_page
from .runs import WIDGET, ChapterRun

_PICTURE = re.compile(r"<picture>.*?</picture>", re.DOTALL)
_JPEG = re.compile(r'(src|srcset)="data:image/jpeg;base64,([^" ]+)( [\d.]+x)?"')


@dataclass(frozen=True)
class Preview:
    page: bytes
    compressed: bytes
    pictures: dict[str, bytes]  # by a digest of their content


async def make_preview(
    run: ChapterRun, chapter: Chapter, chapters: Mapping[str, Chapter], config: dict[str, Any]
) -> Preview:
    def stand_in(output: NotebookNode) -> Markup:
        return Markup(run.stand_ins.get(output.data.get(WIDGET, {}).get("model_id"), ""))

    addresses = {each: f"/voila/render/{quote(each)}" for each in chapters} | {START_PAGE: "/"}
    made_from = _outline(run.notebook), [_digest(each) for each in await _cells(run.notebook, [])]
    extras = {"stand_in": stand_in, "draft": with_drafts, "config": config, "made_from": made_from}
    pieces = chapter_page(
        "live.html", chapter, run.notebook, chapters, addresses, "/site/files/", **extras
    )
    pictures: dict[str, bytes] = {}

    def as_file(found: re.Match[str]) -> str:
        """So that the text comes first, and a browser fetches only the layout that it shows."""
        name, content, density = _digest(found[2]), b64decode(found[2]), found[3] or ""
        pictures[name] = content
        width, height = (n / float(density[:-1] or 1) for n in Image.open(BytesIO(content)).size)
        size = f'width="{width:.0f}" height="{height:.0f}"'
        return f'{found[1]}="/site/pictures/{name}.jpg{density}" {size}'

    html = "".join([piece async for piece in pieces])
    page = _PICTURE.sub(lambda picture: _JPEG.sub(as_file, picture[0]), html).encode()
    return Preview(page, gzip.compress(page, 6), pictures)


async def additions(run: ChapterRun, outline: str, digests: list[str]) -> dict[str, Any] | None:
    """What a page needs to show this run. None if the page is of an older notebook.

    A cell that came out otherwise than on the page, as an unseeded one would, is sent again.
    """
    if outline != _outline(run.notebook):
        return None
    outputs: list[NotebookNode] = []
    cells = enumerate(zip(await _cells(run.notebook, outputs), digests, strict=False))
    changed = {index: html for index, (html, digest) in cells if _digest(html) != digest}
    return {"kernelId": run.kernel_id, "changed": changed, "outputs": outputs}


async def _cells(notebook: NotebookNode, live_outputs: list[NotebookNode]) -> list[str]:
    """Each cell's outputs as HTML. Those that Voilà has to draw are added to `live_outputs`."""
    return [await cell_html(cell, live_outputs.append) for cell in notebook.cells]


def _outline(notebook: NotebookNode) -> str:
    return _digest(repr([cell.source for cell in notebook.cells]))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]
