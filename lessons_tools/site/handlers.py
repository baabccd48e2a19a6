"""What the dashboard answers at each address."""

import asyncio
from contextlib import suppress
from time import time
from typing import Any
from urllib.parse import urlencode

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.auth.login import LoginFormHandler
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from tornado.iostream import StreamClosedError
from tornado.web import RequestHandler, StaticFileHandler, authenticated

from lessons_core.classroom.courses import START_PAGE

from .chapters import Chapter
from .pages import notice_page
from .previews import additions
from .prose import linked_files
from .readers import Readers
from .runs import ChapterFailed

_PAGE_WAIT = 15  # seconds before a reader is told that a chapter is still running
_FULL = (
    "The room is full: all {} places are taken. You can read on, and the controls will start when "
    "a place is free. If you have other chapters open, close them."
)
_GOING_AWAY = 1001  # a websocket close code
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


class Page(JupyterHandler):
    write_error = RequestHandler.write_error  # Jupyter's own page needs files that Voilà lacks

    @property
    def content_security_policy(self) -> str:
        return _POLICY  # so the browser itself refuses any outside host

    async def prepare(self, **options: Any) -> None:
        """Trade the address's token for a cookie, so that no address bar or link holds it."""
        if self.request.method != "GET" or "token" not in self.request.query_arguments:
            await super().prepare(**options)
            return
        query = {k: v for k, v in self.request.query_arguments.items() if k != "token"}
        path = "/" + self.request.path.lstrip("/\\")  # two slashes would name another host
        # The way to the login page quotes this, and a mistyped token is nearly the token.
        self.request.uri = f"{path}?{urlencode(query, doseq=True)}" if query else path
        await super().prepare(**options)
        if self.get_status() == 200:
            self.redirect(self.request.uri)

    async def notice(self, status: int, template: str, **more: Any) -> None:
        self.set_status(status)
        self.finish(await notice_page(template, self.settings["dashboard"].chapters, **more))


class Missing(Page):
    @authenticated
    async def get(self) -> None:
        await self.notice(404, "missing.html")


class ChapterPage(Page):
    """The same for every reader, so that it costs next to nothing."""

    @authenticated
    async def get(self, name: str = START_PAGE) -> None:
        dashboard = self.settings["dashboard"]
        self.set_header("Cache-Control", "no-store")
        if name not in dashboard.chapters:
            return await self.notice(404, "missing.html")
        asked_at = time() - self.request.request_time()
        making = dashboard.readers.preview(dashboard.chapters[name], asked_at)
        if not making.done():
            await asyncio.wait([making], timeout=_PAGE_WAIT)
        if not making.done():
            return await self.notice(503, "running.html")
        try:
            preview = making.result()
        except ChapterFailed as failure:
            return await self.notice(500, "failed.html", failure=failure)
        self.xsrf_token  # noqa: B018  (reading it sets the cookie that joining needs)
        if "gzip" not in self.request.headers.get("Accept-Encoding", ""):
            return await self._send(preview.page)
        self.set_header("Content-Encoding", "gzip")
        await self._send(preview.compressed)

    async def _send(self, page: bytes) -> None:
        with suppress(StreamClosedError):
            await self.finish(page)

    def compute_etag(self) -> None:
        """Nothing keeps the page."""


class Picture(Page):
    @authenticated
    async def get(self, name: str) -> None:
        if not (picture := self.settings["dashboard"].readers.picture(name)):
            return await self.notice(404, "missing.html")
        self.set_header("Content-Type", "image/jpeg")
        self.set_header("Cache-Control", "private, max-age=31536000, immutable")
        self.finish(picture)

    def compute_etag(self) -> None:
        """Its name changes when it does."""


class Join(APIHandler):
    """A page asks for its kernel, and says what it was made from."""

    _left = False

    @authenticated
    async def post(self, name: str) -> None:
        dashboard = self.settings["dashboard"]
        match self.get_json_body():
            case {"outline": str(outline), "digests": list(digests)} if name in dashboard.chapters:
                await self._join(dashboard.readers, dashboard.chapters[name], outline, digests)
            case _:
                self._refuse(404, "This chapter is no longer on the site.")

    async def _join(
        self, readers: Readers, chapter: Chapter, outline: str, digests: list[str]
    ) -> None:
        if readers.is_full:
            return self._refuse(503, _FULL.format(readers.most))
        try:
            run = await readers.take(chapter, self.get_argument("ticket", ""), lambda: self._left)
        except ChapterFailed as failure:
            return self._refuse(500, str(failure))
        answer = run and await additions(run, outline, digests)
        if answer and not self._left:
            self.finish(answer)
            return
        if run:
            await readers.kernels.end(run.kernel_id)
        self._refuse(409, "This chapter has just been edited.")

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.finish({"message": message})

    def on_connection_close(self) -> None:
        self._left = True


class Hurry(APIHandler):
    """The reader who waits with this ticket has touched a control."""

    @authenticated
    async def post(self, ticket: str) -> None:
        self.settings["dashboard"].readers.hurried.append(ticket)
        self.set_status(204)
        self.finish()


class LinkedFile(Page, StaticFileHandler):
    @authenticated
    async def get(self, name: str, include_body: bool = True) -> None:  # type: ignore[override]
        chapters = self.settings["dashboard"].chapters.values()
        if not any(name in linked_files(chapter) for chapter in chapters):
            return await self.notice(404, "missing.html")
        self.set_header("Cache-Control", "private, no-cache")
        await super().get(name, include_body)

    def compute_etag(self) -> None:
        """Tornado's would outlast an edit to the file. The time of the last edit serves."""

    def validate_absolute_path(self, root: str, absolute_path: str) -> str:
        return absolute_path  # a linked file is in the course, though perhaps by a symbolic link


class Login(Page, LoginFormHandler):
    @allow_unauthenticated
    async def get(self) -> None:
        await self._answer(self.current_user, wrong=False)

    @allow_unauthenticated
    async def post(self) -> None:
        await self._answer(self.identity_provider.process_login_form(self), wrong=True)

    async def _answer(self, user: Any, wrong: bool) -> None:
        if not user:
            form = {"wrong": wrong, "xsrf": self.xsrf_token.decode()}
            return await self.notice(401, "login.html", **form)
        self.identity_provider.set_login_cookie(self, user)
        self._redirect_safe(self.get_argument("next", "/"))


class PageClosed(APIHandler):
    """Voilà's page calls this as it closes."""

    @authenticated
    async def post(self, kernel_id: str) -> None:
        await self.settings["kernel_manager"].end(kernel_id)
        self.set_status(204)
        self.finish()


class Channels(KernelWebsocketHandler):
    """A phone closes a tab without saying goodbye, but its websocket tells why it closed.

    This is Jupyter's handler: Voilà's spins on a picture sent in the older websocket protocol.
    """

    write_error = RequestHandler.write_error

    async def open(self, *arguments: Any, **named: Any) -> None:
        self.set_nodelay(True)  # or the short message after a picture waits for an acknowledgment
        await super().open(*arguments, **named)

    def on_close(self) -> None:
        super().on_close()
        if self.close_code == _GOING_AWAY:  # also sent when an attempt to reconnect is dropped
            self.settings["kernel_manager"].end_soon(self.kernel_id)
