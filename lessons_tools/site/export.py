"""Write the course as static pages that need no server and no network."""

import os
from collections.abc import Mapping
from pathlib import Path
from shutil import copyfile, rmtree
from tempfile import TemporaryDirectory
from urllib.parse import quote

from jupyter_core.utils import run_sync
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH as MATHJAX
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell
from tqdm import tqdm
from traitlets.config import Config

from lessons_core.errors import InputError

from ..downloads.colab import Repository
from ..downloads.offering import FOLDER as DOWNLOADS
from ..downloads.offering import downloads
from .chapters import Chapter, find_chapters
from .exported_steps import FRAMES
from .pages import STATIC, chapter_page
from .prose import linked_files

_PRELUDE = f"from {__package__}.static_figures import use_static_figures; use_static_figures"
_FILES = "site/files"
_MARK = '<meta name="generator" content="lessons export">'


def export(folder: Path, out: Path, colab: Repository | None = None) -> Path:
    """Returns the start page. Pages of an earlier export are replaced, and no other file is."""
    chapters = find_chapters(folder)
    files = {n: "index.html" if c.is_start else f"{c.path.stem}.html" for n, c in chapters.items()}
    for path in (out / name for name in files.values()):
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise InputError(f"{path} is not from an earlier export. Choose another folder.")
    for path in (out / _FILES, out / FRAMES, out / DOWNLOADS):
        if path.exists() and not (out / "index.html").exists():
            raise InputError(f"{path} is not from an earlier export. Choose another folder.")
    addresses = {name: quote(file) for name, file in files.items()}
    with TemporaryDirectory() as draft:  # `out` is left alone until every chapter has run
        for name, content in downloads(folder, "../../index.html", colab).items():
            Path(draft, DOWNLOADS, name).parent.mkdir(parents=True, exist_ok=True)
            Path(draft, DOWNLOADS, name).write_bytes(content)
        pages = {
            files[name]: run_sync(_page)(chapter, chapters, addresses, draft)
            for name, chapter in tqdm(chapters.items(), "Running", unit="chapter")
        }
        rmtree(out / FRAMES, ignore_errors=True)
        rmtree(out / DOWNLOADS, ignore_errors=True)
        _copy_files(Path(draft), out)
    _copy_files(STATIC, out / "site")
    _copy_files(Path(MATHJAX), out / "site" / "mathjax")
    for name, page in pages.items():
        (out / name).write_text(page, encoding="utf-8")
    rmtree(out / _FILES, ignore_errors=True)  # what is no longer linked is no longer published
    for name in {name for chapter in chapters.values() for name in linked_files(chapter)}:
        _copy_file(folder / name, out / _FILES / name)
    return out / "index.html"


async def _page(
    chapter: Chapter, chapters: Mapping[str, Chapter], addresses: Mapping[str, str], draft: str
) -> str:
    notebook = chapter.read()
    notebook.cells.insert(0, new_code_cell(f"{_PRELUDE}({draft!r})"))
    here = {"metadata": {"path": str(chapter.path.parent)}}
    config = Config()
    # Over TCP, each kernel prints a warning about eavesdroppers. A socket's path must be short.
    if os.name == "posix" and len(os.fsencode(draft)) < 90:
        config.KernelManager.transport, config.KernelManager.ip = "ipc", f"{draft}/kernel"
    client = NotebookClient(notebook, resources=here, store_widget_state=False, config=config)
    try:
        await client.async_execute()
    except CellExecutionError as error:
        raise InputError(f"{chapter.name} fails with {error.ename}: {error.evalue}") from None
    pieces = chapter_page("static.html", chapter, notebook, chapters, addresses, f"{_FILES}/")
    return "".join([piece async for piece in pieces])


def _copy_files(source: Path, target: Path) -> None:
    """Unlike `copytree`, this does not carry over the permissions of a read-only install."""
    for path in filter(Path.is_file, source.rglob("*")):
        _copy_file(path, target / path.relative_to(source))


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    copyfile(source, target)
