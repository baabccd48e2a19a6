"""Markdown to HTML, with links that work on a site and headings to link to."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from lessons_core.classroom.courses import ASSIGNMENTS, CHECKS
from lessons_core.errors import InputError

from ..folders import has_solutions, is_public
from .chapters import Chapter

_ADDRESS_IN_HTML = re.compile(
    r"""(?P<attribute>\s(?:src|href|poster)\s*=\s*)(?P<mark>["'])(?P<url>.*?)(?P=mark)"""
)


def linked_files(chapter: Chapter) -> set[str]:
    """The pictures and other files that its prose names, as far as they may be published."""
    prose = Prose(chapter.path.parent, {}, "")
    with suppress(InputError):  # an unreadable chapter links to nothing
        for cell in chapter.read().cells:
            if cell.cell_type == "markdown":
                prose.html(cell)
    return prose.linked


class Prose(IPythonRenderer):
    """Renders the cells of one chapter.

    `addresses` says where each chapter is, by file name, and `files_at` where other files are.
    """

    def __init__(self, folder: Path, addresses: Mapping[str, str], files_at: str) -> None:
        super().__init__(escape=False, exclude_anchor_links=True)
        self.folder, self.addresses, self.files_at = folder, addresses, files_at
        self.linked: set[str] = set()  # the course's files that the cells so far have named
        self.sections: dict[str, Markup] = {}  # each section's heading, by its anchor
        self._markdown = MarkdownWithMath(renderer=self)

    def html(self, cell: NotebookNode) -> Markup:
        self.attachments = cell.get("attachments", {})
        html = str(self._markdown.render(cell.source))
        return Markup(re.sub(r"\$</span>([.,;:?)]+)", r"$\1</span>", html))

    def inline_math(self, body: str) -> str:
        """In a span that `html` widens, so that no line begins with a formula's period."""
        return f'<span class="formula">{super().inline_math(body)}</span>'

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        anchor = Markup(text).striptags().replace(" ", "-")  # as JupyterLab names it
        if level == 2:
            self.sections[anchor] = Markup(text)
        return f'<h{level} id="{escape(anchor)}">{text}</h{level}>\n'

    def block_html(self, html: str) -> str:
        """nbconvert's would close a <details> before the Markdown inside it."""

        def moved(found: re.Match[str]) -> str:
            address = self._address(unescape(found["url"]))
            return f'{found["attribute"]}"{escape(address)}"' if address else found[0]

        return _ADDRESS_IN_HTML.sub(moved, html)

    inline_html = block_html

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return super().image(text, self._address(url) or url, title)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if address := self._address(url):
            return super().link(text, address, title)
        return f"{text} (in your own copy of the course: <code>{escape(unquote(url))}</code>)"

    def _is_assignment(self, name: str) -> bool:
        """Its link leads to the page of downloads, which also has what it needs to run."""
        is_there = posixpath.dirname(name) == ASSIGNMENTS and (self.folder / name).is_file()
        are_offered = has_solutions(self.folder) or (self.folder / CHECKS).is_dir()
        return name.endswith(".ipynb") and is_there and are_offered

    def _address(self, url: str) -> str | None:
        """Where `url` leads on the site; None for a file that is not published."""
        parts = urlsplit(url)
        if parts.scheme or parts.netloc or not parts.path:
            return url
        name = posixpath.normpath(unquote(parts.path))
        fragment = f"#{parts.fragment}" if parts.fragment else ""
        if name in self.addresses:
            return self.addresses[name] + fragment
        if self._is_assignment(name):
            page = posixpath.normpath(f"{self.files_at}../downloads/index.html")
            return f"{page}#{quote(name)}"
        if name.endswith(".ipynb") or not is_public(self.folder, name):
            return None
        self.linked.add(name)
        return self.files_at + quote(name) + fragment
