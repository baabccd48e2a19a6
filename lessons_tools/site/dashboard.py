"""Voilà, set up to serve the chapters, the files that they link to, and nothing else."""

import logging
import mimetypes
import os
import webbrowser
from functools import partial
from pathlib import Path
from socket import gethostname
from typing import Any
from urllib.parse import quote

from jupyter_server.services.kernels.handlers import KernelHandler
from tornado.ioloop import IOLoop
from tornado.web import RedirectHandler, StaticFileHandler
from traitlets.config import Config
from voila.app import Voila
from voila.utils import get_page_config

from lessons_core import display

from ..downloads.colab import Repository
from ..downloads.handler import Download
from .chapters import find_chapters
from .compiling import compile_library
from .forking import CAN_FORK, start_fork_server
from .handlers import (
    Channels,
    ChapterPage,
    Hurry,
    Join,
    LinkedFile,
    Login,
    Missing,
    PageClosed,
    Picture,
)
from .kernels import Connection, Kernels
from .limits import TORNADO_SETTINGS
from .pages import STATIC
from .readers import Readers, raise_file_limit

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_KERNEL = r"(?P<kernel_id>[\w-]+)"
_VOILA_ASSETS = ("/voila/static/", "/voila/labextensions/")
_EXTENSIONS = [
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
    "anywidget",
]
# Voilà waits for this before it looks for its kernel: see joining.js.
_JOINING = {"name": "lessons", "load": "joining.js", "style": "./join"}
_EXPLORER_ASSETS = Path(display.__file__).parent / "assets"
_IDLE_SECONDS = 6  # a browser opens six connections, each an open file, and goes on to use one


class Dashboard(Voila):
    colab: Repository | None = None

    def __init__(
        self, folder: Path, most_readers: int, any_host_name: bool, **options: Any
    ) -> None:
        config = Config()
        config.VoilaConfiguration.multi_kernel_manager_class = Kernels
        config.VoilaConfiguration.extension_allowlist = _EXTENSIONS
        config.ZMQChannelsWebsocketConnection.limit_rate = False
        config.KernelManager.autorestart = False  # a new kernel would have none of the widgets
        if CAN_FORK:
            config.KernelManager.transport = "ipc"  # private, and no race for free ports
        super().__init__(root_dir=str(folder), config=config, log_level="WARN", **options)
        self.chapters = find_chapters(folder)
        self._most_readers, self._any_host_name = most_readers, any_host_name

    def init_settings(self) -> dict[str, Any]:
        settings = super().init_settings()
        self.kernel_manager.root_dir = self.root_dir
        config = get_page_config("/", settings, self.log, self.voila_configuration)
        config["federated_extensions"].append(_JOINING)
        self.readers = Readers(self.kernel_manager, self.chapters, self._most_readers, config)
        ours = {
            "dashboard": self,
            "allow_remote_access": self._any_host_name,
            "kernel_websocket_connection_class": Connection,
        }
        return settings | TORNADO_SETTINGS | ours

    def init_handlers(self) -> list[Any]:
        return [
            ("/voila/labextensions/lessons/(joining.js)", StaticFileHandler, {"path": STATIC}),
            *(each for each in super().init_handlers() if each[0].startswith(_VOILA_ASSETS)),
            ("/", ChapterPage),
            ("/voila/render/(.+)", ChapterPage),
            ("/voila/tree/?", RedirectHandler, {"url": "/", "permanent": False}),
            (f"/voila/api/shutdown/{_KERNEL}", PageClosed),
            (f"/api/kernels/{_KERNEL}", KernelHandler),
            (f"/api/kernels/{_KERNEL}/channels", Channels),
            ("/site/downloads/(.+)", Download),
            ("/site/join/(.+)", Join),
            (r"/site/hurry/(\w{1,32})", Hurry),
            (r"/site/pictures/(\w+)\.jpg", Picture),
            ("/site/explorers/(touch.js)", StaticFileHandler, {"path": _EXPLORER_ASSETS}),
            ("/site/files/(.+)", LinkedFile, {"path": self.root_dir}),
            ("/site/(.+)", StaticFileHandler, {"path": STATIC}),
            ("/login", Login),
            (".*", Missing),
        ]

    @property
    def display_url(self) -> str:
        host = gethostname() if self.ip in ("0.0.0.0", "::") else self.ip
        query = f"?token={quote(self.token, safe='')}" if self.token else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{query}"

    def launch_browser(self) -> None:
        IOLoop.current().run_in_executor(None, webbrowser.open, self.display_url)

    def listen(self) -> None:
        IOLoop.current().add_callback(
            lambda: print(f"The course is at {self.display_url}  (Ctrl+C stops it)", flush=True)
        )
        IOLoop.current().spawn_callback(self.readers.prepare)
        self.app.listen = partial(
            self.app.listen, backlog=1024, idle_connection_timeout=_IDLE_SECONDS
        )
        super().listen()

    def serve(self) -> None:
        # With many readers to a core, threads inside a matrix product only get in the way.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        raise_file_limit()
        # Windows takes these from its registry, where other programs may have changed them.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")
        start_fork_server(Path(self.root_dir)) if CAN_FORK else compile_library()
        logging.getLogger("tornado.general").setLevel("ERROR")  # it frets about Jupyter's pings
        self.initialize([])
        self.start()
