"""The dashboard when chapters misbehave, files change under it, and the system is ungenerous."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from shutil import copytree

import psutil
import pytest
from matplotlib import get_cachedir
from nbformat.v4 import new_code_cell, new_markdown_cell

import lessons_core
import lessons_tools
from lessons_tools.site.compiling import compile_library
from tests.servers import lessons, wait_until
from tests.site.little_course import write_notebook
from tests.site.reader import Reader

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it sets Linux's limits and paths")

CELL_SECONDS, SOFT_LIMIT, HARD_LIMIT = 8, 64, 400
# The files "die" and "hang" lie outside the course, so that making one is no edit to it.
CHAPTERS = {
    "healthy": "print('well')",
    "dies": "import os\nif os.path.exists('../die'): os._exit(1)",
    "hangs": "import os, time\nif os.path.exists('../hang'): open('../hung', 'w'); time.sleep(999)",
    "data": "print('level', open('level.txt').read())",
    "voices": "from lessons_core.speech.fsdd import find_fsdd\nprint('real', bool(find_fsdd()))",
    "shown": "from lessons_core import added, display\ndisplay.show_source(added.second)",
}
AWKWARD_SYSTEM = f"""
import mimetypes, resource, sys
mimetypes.add_type("text/plain", ".js")
if "serve" in sys.orig_argv:
    resource.setrlimit(resource.RLIMIT_NOFILE, ({SOFT_LIMIT}, {HARD_LIMIT}))
"""
MODULE = "def first():\n    return 111\n\n\ndef second():\n    return 222\n"


def at(name):
    return f"/voila/render/{name}.ipynb"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With a library of its own to edit. Links keep the compiled loops that the real one has."""
    folder = tmp_path_factory.mktemp("troubles")
    library = folder / "installed/lessons_core"
    library.mkdir(parents=True)
    for each in Path(lessons_core.__file__).parent.iterdir():
        (library / each.name).symlink_to(each)
    (library.parent / "lessons_tools").symlink_to(Path(lessons_tools.__file__).parent)
    (library / "added.py").write_text(MODULE)
    (library.parent / "sitecustomize.py").write_text(AWKWARD_SYSTEM)
    links = " ".join(f"[{name}]({name}.ipynb)" for name in CHAPTERS)
    write_notebook(folder / "notebooks/00_start_here.ipynb", new_markdown_cell(links))
    for name, code in CHAPTERS.items():
        write_notebook(folder / f"notebooks/{name}.ipynb", new_code_cell(code))
    (folder / "notebooks/level.txt").write_text("31")
    (folder / "voila.json").write_text(json.dumps({"Kernels": {"cell_seconds": CELL_SECONDS}}))
    variables = {"PYTHONPATH": str(library.parent), "XDG_CACHE_HOME": str(folder / "cache")}
    variables |= {"HIDDEN_CAUSES_FSDD": "", "MPLCONFIGDIR": get_cachedir()}
    with lessons("serve", folder, "--readers=40", **variables) as server:
        yield server


@pytest.fixture
def reader(server):
    with Reader(server) as reader:
        yield reader
        reader.leave()


def edit(server, name):
    code = new_code_cell(CHAPTERS[name])
    write_notebook(server.folder / f"notebooks/{name}.ipynb", new_markdown_cell("Edited"), code)


def test_scripts_are_scripts_whatever_the_system_says(reader):
    for path in ("/site/live.js", "/site/explorers/touch.js", "/voila/static/voila.js"):
        assert "javascript" in reader.read(path).headers["Content-Type"]


def test_a_chapter_that_kills_its_kernel_gets_an_error_page_until_it_is_mended(server, reader):
    (server.folder / "die").touch()
    edit(server, "dies")
    page = reader.read(at("dies"))
    assert (page.status_code, "Cell 2 of dies.ipynb made Python stop" in page.text) == (500, True)
    assert reader.open(at("healthy"))["kernelId"]
    (server.folder / "die").unlink()
    edit(server, "dies")
    assert reader.open(at("dies"))["kernelId"]


@pytest.mark.slow
def test_the_readers_of_a_chapter_that_hangs_hold_up_nobody_else(server, reader):
    page = reader.read(at("hangs")).text
    reader.join(page)  # takes the spare
    (server.folder / "hang").touch()
    with ThreadPoolExecutor(4) as pool:
        stuck = [pool.submit(reader.join, page) for _ in range(4)]
        wait_until((server.folder / "hung").exists)
        for _ in range(2):  # one more than there is a spare for
            reader.open(at("healthy"))
        assert not any(each.done() for each in stuck)
        (server.folder / "hang").unlink()
    failures = [each.result().json()["message"] for each in stuck if not each.result().ok]
    assert set(failures) == {
        f"Cell 1 of hangs.ipynb was still running after {CELL_SECONDS} seconds."
    }


def test_the_next_reader_gets_an_edited_data_file(server, reader):
    old = reader.read(at("data")).text
    (server.folder / "notebooks/level.txt").write_text("44")
    assert "level 31" in old
    assert "level 44" in reader.join(old).json()["changed"]["0"]
    assert "level 44" in reader.read(at("data")).text


def test_the_next_reader_gets_the_downloaded_voices(server, reader):
    assert "real False" in reader.read(at("voices")).text
    (server.folder / "cache/hidden-causes/fsdd").mkdir(parents=True)
    (server.folder / "cache/hidden-causes/fsdd/0_george_0.wav").touch()
    page = reader.read(at("voices")).text
    assert ("real True" in page, reader.join(page).json()["changed"]) == (True, {})


@pytest.mark.slow
def test_a_reader_costs_few_enough_open_files_for_a_hundred_in_1024(server, reader):
    assert server.process.rlimit(psutil.RLIMIT_NOFILE) == (HARD_LIMIT, HARD_LIMIT)
    for name in ("00_start_here", *CHAPTERS):
        reader.read(at(name))  # so that no chapter is running as we count
    counts = []
    with ExitStack() as stack:
        for _ in range(10):
            reader.open(at("healthy"))
            stack.enter_context(reader.connect()).recv(30)
            counts.append(server.process.num_fds())
        assert counts[-1] > SOFT_LIMIT
        wait_until(lambda: server.process.num_fds() <= counts[0] + 8 * 9, 20)


def test_an_edited_module_of_the_library_is_listed_as_it_stands(server, reader):
    assert "222" in reader.read(at("shown")).text
    moved = "def before():\n    return 100\n\n\n" + MODULE.replace("222", "333")
    (server.folder / "installed/lessons_core/added.py").write_text(moved)
    listing = reader.read(at("shown")).text.split("hc-source")[1].split("</pre>")[0]
    assert (">333<" in listing, ">111<" in listing) == (True, False)


def test_the_installed_library_is_compiled_and_not_a_checkout_nearby(tmp_path, monkeypatch):
    for place in ("installed", "checkout"):
        (tmp_path / place / "lessons_core").mkdir(parents=True)
        (tmp_path / place / "lessons_core/__init__.py").touch()
        (tmp_path / place / "lessons_core/loops.py").write_text("open(__file__ + '.warm', 'w')")
        copytree(Path(lessons_tools.__file__).parent, tmp_path / place / "lessons_tools")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    monkeypatch.chdir(tmp_path / "checkout")
    compile_library()
    assert [each.parts[-3] for each in tmp_path.rglob("*.warm")] == ["installed"]
