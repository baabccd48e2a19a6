import os
import re

import pytest
from nbformat.v4 import new_code_cell

from lessons_tools.site.export import export
from lessons_tools.site.exported_steps import kept_steps
from tests.site.little_course import little_course, write_notebook


@pytest.fixture
def notebooks(tmp_path):
    return little_course(tmp_path) / "notebooks"


def test_pages_have_each_picture_and_sentence_and_link_to_files(notebooks, tmp_path, capfd):
    start = export(notebooks, tmp_path / "site")
    assert os.name != "posix" or "WARNING" not in capfd.readouterr().err
    assert sorted(p.name for p in start.parent.glob("*.html")) == ["01_one.html", "index.html"]
    page = (start.parent / "01_one.html").read_text(encoding="utf-8")
    assert "Slope 1, height 0, seed 1, step 4." in page
    assert page.count('<img src="site/frames/') == 1
    links = re.findall('(?:href|src)="(?!data:)([^"#?]+)', page + start.read_text("utf-8"))
    assert links
    assert all((start.parent / link).is_file() for link in links)


def test_someone_elses_page_is_not_written_over(notebooks, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ValueError, match="not from an earlier export"):
        export(notebooks, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_failing_chapter_is_named_and_nothing_is_written(notebooks, tmp_path):
    write_notebook(notebooks / "00_start_here.ipynb", new_code_cell("1 / 0"))
    with pytest.raises(ValueError, match=r"00_start_here\.ipynb fails with ZeroDivisionError"):
        export(notebooks, tmp_path / "site")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("count", [2, 120, 121, 122, 5000])
def test_a_long_run_keeps_its_first_steps_and_its_last(count):
    kept = kept_steps(count)
    assert len(set(kept)) == len(kept) == min(count, 120)
    assert kept[:30] == list(range(count))[:30]
    assert kept == sorted(kept) and kept[-1] == count - 1
