"""Every command on a course that is not ours. tests/copies has `init` and `update`."""

import csv
import json
import os
import re
from shutil import copytree, which
from urllib.parse import unquote

import pytest
import requests
from websockets.sync.client import connect

from tests.copies.students import ANSWER, CHAPTER, HOMEWORK, contents, replace, run, write
from tests.servers import TINY_COURSE, lessons

MEAN = "The mean level is 35.0 cm."  # of 31, 29, 34, 42 and 39
PRIVATE = [
    "assignments/exercises/ranges.py",
    "assignments/exercises/ranges.md",
    "../outside.txt",
    ".hidden",
    HOMEWORK,
]


@pytest.fixture
def course(tmp_path):
    """With careless links, and seen from a folder that has other figures."""
    course = copytree(TINY_COURSE, tmp_path / "pond")
    for name in ("../outside.txt", ".hidden", "unlinked.csv", "hand out.pdf"):
        (course / name).write_text(name)
    links = [f"[a link]({name})" for name in PRIVATE] + ["<a href='hand%20out.pdf'>PDF</a>"]
    write(course / CHAPTER, "closing", " ".join(links))
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/__init__.py").touch()
    return course


@pytest.fixture
def answered(tmp_path):
    run("init", tmp_path / "mine", "--from", TINY_COURSE)
    write(tmp_path / "mine" / HOMEWORK, "spread-code", ANSWER)
    write(tmp_path / "mine" / HOMEWORK, "answer", "More chances of an extreme.")
    return tmp_path / "mine"


@pytest.mark.slow
def test_serve(course, tmp_path):
    write(course / CHAPTER, "explorer", "level_plot(levels)")
    with lessons("serve", tmp_path, "pond", "--readers=9", "--token=t") as server:

        def get(path):
            return requests.get(server.url + path, headers={"Authorization": "token t"})

        page = get(f"/voila/render/{CHAPTER}").text
        assert (MEAN in page, "Pond Life" in page, "Hidden Causes" in page) == (True, True, False)
        linked = re.findall('"/site/files/([^"]+)', page)
        assert linked == ["data/levels.csv", "pond.svg", "hand%20out.pdf"]
        for name in linked:
            assert get(f"/site/files/{name}").content == (course / unquote(name)).read_bytes()
            assert "/login" in requests.get(f"{server.url}/site/files/{name}").url
        for name in [*PRIVATE, "unlinked.csv", "figures/levels.py"]:
            assert get(f"/site/files/{name.replace('/', '%2F')}").status_code == 404

        replace(course / "figures/levels.py", "mean level", "average")
        replace(course / "data/levels.csv", "39", "44")
        assert "The average is 36.0 cm." in get(f"/voila/render/{CHAPTER}").text


def test_export(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("export", "pond", "--out", "out")
    page = (tmp_path / "out/01_levels.html").read_text(encoding="utf-8")
    assert (MEAN in page, 'src="site/files/pond.svg"' in page) == (True, True)
    names = ["data/levels.csv", "hand out.pdf", "pond.svg"]
    assert contents(tmp_path / "out/site/files") == {n: (course / n).read_bytes() for n in names}


@pytest.mark.skipif(os.name != "posix", reason="the terminal is a POSIX shell")
@pytest.mark.slow
def test_lab_and_check_in_its_terminal(answered, tmp_path):
    variables = {"JUPYTER_TOKEN": "t", "PATH": os.defpath, "SHELL": "/bin/sh"}
    with lessons("lab", tmp_path, "mine", **variables) as server:
        name = requests.post(f"{server.url}/api/terminals?token=t").json()["name"]
        address = f"ws://127.0.0.1:{server.port}/terminals/websocket/{name}?token=t"
        with connect(address, proxy=None) as terminal:
            terminal.send(json.dumps(["stdin", f"lessons check {HOMEWORK}; echo status $?\r"]))
            screen = ""
            while not re.search(r"status \d", screen):
                screen += str(json.loads(terminal.recv(60))[1])
    assert ("2 of 2 points" in screen, "No answer" in screen) == (True, False), screen


@pytest.mark.sandbox
@pytest.mark.skipif(not which("bwrap"), reason="bubblewrap is not installed")
def test_grade(answered, tmp_path):
    (tmp_path / "in").mkdir()
    for student, answer in {"ada": ANSWER, "bob": ANSWER.replace("ptp", "max")}.items():
        write(answered / HOMEWORK, "spread-code", answer)
        (tmp_path / f"in/{student}.ipynb").write_bytes((answered / HOMEWORK).read_bytes())
    run("grade", tmp_path / "in", "--out", tmp_path / "grades", "--course", TINY_COURSE)
    rows = csv.DictReader((tmp_path / "grades/grades.csv").read_text("utf-8-sig").splitlines())
    assert {row["student"]: float(row["spread"]) for row in rows} == {"ada": 2, "bob": 0}
