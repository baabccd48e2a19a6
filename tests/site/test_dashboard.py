"""The dashboard over plain HTTP. What a reader sees is tested in tests/browser."""

import json
import re
from base64 import b64decode
from contextlib import ExitStack, suppress

import psutil
import pytest
from click.testing import CliRunner
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.base import deserialize_binary_message
from nbformat.v4 import new_code_cell

from lessons_tools.cli import main
from lessons_tools.site.dashboard import Dashboard
from lessons_tools.site.forking import CAN_FORK
from tests.servers import lessons, wait_until
from tests.site.little_course import little_course, write_notebook
from tests.site.reader import Reader

SEATS, PATIENCE = 6, 4  # six seats are enough for it to keep a spare of both pages


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = little_course(tmp_path_factory.mktemp("un été"))
    (folder / "voila.json").write_text(json.dumps({"Kernels": {"patience": PATIENCE}}))
    with lessons("serve", folder, f"--readers={SEATS}") as server:
        yield server


@pytest.fixture
def reader(server):
    with Reader(server) as reader:
        yield reader
        reader.leave()


def test_the_start_page_links_to_chapters_and_not_to_assignments(reader):
    page = reader.read().text
    assert '<a href="/voila/render/01_one.ipynb#Second-part">One</a>' in page
    assert not re.search('href="[^"]*homework', page)


def test_a_chapter_has_its_outputs_and_hides_its_code(reader):
    page = reader.read("/voila/render/01_one.ipynb").text
    assert "Slope 1, height 0, seed 1, step 0." in page
    pictures = [reader.read(each).content for each in re.findall(r"/site/pictures/[\w.]+", page)]
    assert [b"JFIF" in each for each in pictures] == [True, True]  # for a phone, and wide
    added = reader.join(page).json()
    assert (len(added["outputs"]), added["changed"]) == (1, {})
    assert "&lt;b&gt;" in page
    assert '<img src="data:image/png' in page
    assert "def straight" not in page
    assert re.search(r"<details>.*\$a_1 &lt; b_1\$.*</details>", page, re.DOTALL)


@pytest.mark.parametrize(
    "path",
    [
        "/voila/render/02_exam.ipynb",
        "/voila/render/assignments/homework.ipynb",
        "/voila/render/grades.csv",
        "/voila/files/grades.csv",
        "/voila/files/02_exam.ipynb",
        "/voila/tree/assignments",
        "/voila/api/contents",
        "/api/contents",
        "/api/kernels",
    ],
)
def test_nothing_but_the_chapters_is_served(reader, path):
    assert reader.read(path).status_code == 404


def test_it_listens_on_loopback_and_answers_only_to_local_names(server, reader):
    its_own = [c for c in psutil.net_connections() if c.pid == server.process.pid]
    listening = [c.laddr.ip for c in its_own if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert reader.read(headers={"Host": "course.example"}).status_code == 403


@pytest.mark.parametrize(
    ("options", "needs_token"),
    [([], False), (["--host=0.0.0.0"], True), (["--host=0.0.0.0", "--no-token"], False)],
)
def test_any_other_address_gets_a_token(options, needs_token, monkeypatch):
    tokens = []
    monkeypatch.setattr(Dashboard, "serve", lambda dashboard: tokens.append(dashboard.token))
    assert CliRunner().invoke(main, ["serve", *options]).exit_code == 0
    assert (len(tokens[0]) >= 16) == needs_token


def test_a_newcomer_to_a_full_server_is_asked_to_wait(server, reader):
    with Reader(server) as newcomer, ExitStack() as stack:
        for _ in range(SEATS):
            reader.open()
            connection = stack.enter_context(reader.connect())
        assert len(set(reader.kernels)) == SEATS
        refusal = newcomer.join(newcomer.read().text)
        assert (refusal.status_code, "room is full" in refusal.text) == (503, True)
        assert reader.has_kernel()
        connection.close(code=1001)  # as a browser does when the tab closes
        wait_until(lambda: not reader.has_kernel())
        newcomer.open()
        newcomer.leave()


def test_pictures_reach_a_client_of_the_older_protocol(reader):
    reader.open("/voila/render/01_one.ipynb")
    asks = [
        ("comm_open", {"target_name": "jupyter.widget.control", "data": {}}),
        ("comm_msg", {"data": {"method": "request_states"}}),
    ]

    def next_with_buffers(*asks, comm="c"):
        for kind, content in asks:
            message = Session().msg(
                kind, content | {"comm_id": comm}, metadata={"version": "1.0.0"}
            )
            connection.send(json.dumps(message | {"channel": "shell"}, default=str))
        while isinstance(frame := connection.recv(60), str):
            pass
        return deserialize_binary_message(frame)

    with reader.connect() as connection:
        states = next_with_buffers(*asks)["content"]["data"]["states"]
        (tools,) = (name for name, model in states.items() if "near" in model["state"])
        near = {"data": {"method": "update", "state": {"narrow": True, "near": True}}}
        (picture,) = next_with_buffers(("comm_msg", near), comm=tools)["buffers"]
    assert b"JFIF" in b64decode(bytes(picture).removeprefix(b"data:image/jpeg;base64,"))


@pytest.mark.slow
def test_a_kernel_outlives_a_break_but_not_a_long_one(reader):
    reader.open()
    with reader.connect(), pytest.raises(AssertionError, match="still not so"):
        wait_until(lambda: not reader.has_kernel(), PATIENCE + 2.5)  # quiet, but connected
    with pytest.raises(AssertionError, match="still not so"):
        wait_until(lambda: not reader.has_kernel(), 1)
    wait_until(lambda: not reader.has_kernel())


def test_an_edited_chapter_is_served_as_it_now_stands_and_its_process_ends(server, reader):
    cells = new_code_cell("import os; print('pid', os.getpid())"), new_code_cell("1 / 0")
    write_notebook(server.folder / "notebooks/01_one.ipynb", *cells)
    page = reader.read("/voila/render/01_one.ipynb").text
    _, second = (reader.join(page).json()["changed"] for _ in range(2))
    little_course(server.folder)
    assert "failed with ZeroDivisionError" in page
    assert list(second) == ["0"], "only what came out otherwise is sent again"
    assert reader.join(page).status_code == 409, "the page is of a notebook that is gone"
    kernel = psutil.Process(int(re.search(r"pid (\d+)", second["0"])[1]))
    assert (kernel.ppid() != server.process.pid) or not CAN_FORK
    reader.leave()
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: not kernel.is_running(), 10)
