"""Predictions and "your turn", in JupyterLab, on the dashboard and in the static pages."""

from shutil import copy
from uuid import uuid4

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lessons_tools.site.export import export
from tests.browser.chromium import TOKEN
from tests.browser.mechanisms_chapter import NAME, write_chapter
from tests.servers import wait_until
from tests.site.little_course import little_course

FORMULA = "mjx-container, .MathJax"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = little_course(tmp_path_factory.mktemp("questions"))
    path = write_chapter(folder / "notebooks")
    return export(folder / "notebooks", folder / "site").with_name(f"{path.stem}.html").as_uri()


@pytest.fixture(params=["dashboard", "lab", pytest.param("static", marks=pytest.mark.slow)])
def page(request, browser, open_mechanisms, new_page):
    if request.param != "static":
        return open_mechanisms(request.param)
    page = new_page()
    page.goto(request.getfixturevalue("exported"))
    return page


def shown(page, text):
    """Outside the code, which JupyterLab also shows."""
    return page.locator(".chapter, .jp-OutputArea, .jp-MarkdownOutput").get_by_text(text)


def answer_the_first(page):
    question = page.get_by_role("group", name="Prediction").first
    result, commentary = shown(page, "Step 3 of 4."), shown(page, "The line rises")
    expect(result).to_be_attached()
    expect(question.get_by_role("button", name="Yes").locator(FORMULA)).to_be_visible()
    for veiled in (result, commentary, shown(page, "It depends."), shown(page, "What to notice")):
        expect(veiled).to_be_hidden()
    veils = page.locator(f'[data-result-of="{question.get_attribute("data-key")}"]')
    assert sum(each.evaluate("(veil) => veil.offsetHeight > 10") for each in veils.all()) == 1
    question.get_by_role("switch").press("Tab")
    assert not page.evaluate("document.activeElement.closest('[data-veiled] *')")
    question.get_by_role("button", name="Yes").press("Enter")
    expect(question.locator(".hc-feedback")).to_be_focused()
    for each in (result, shown(page, "Try a small"), shown(page, "It depends."), commentary):
        expect(each).to_be_visible()


def test_a_reader_commits_sees_and_takes_a_turn(page):
    answer_the_first(page)
    number, table = page.get_by_role("group", name="Prediction").last, shown(page, "1148")
    expect(table).to_be_hidden()
    for typed, verdict in [("many", ""), ("300", "The exponent"), ("1,200", "Right")]:
        number.get_by_role("textbox").fill(typed)
        page.keyboard.press("Enter")
        expect(table).to_be_visible(visible=bool(verdict))
        if verdict:
            expect(number.get_by_text(verdict)).to_be_visible()
            number.get_by_role("button", name="Ask me again").click()
    for reviewing in (True, False):
        number.get_by_role("switch").set_checked(reviewing)
        expect(table).to_be_visible(visible=reviewing)
    number.get_by_role("button", name="Skip").click()
    expect(table).to_be_visible()

    turn = page.get_by_role("group", name="Your turn")
    share, verdict = turn.get_by_role("textbox", name="share"), turn.locator(".hc-verdict:visible")
    turn.get_by_role("textbox", name="path").fill("0,1,1")
    rights, wrongs = ["5/11", "0,45", ".455", "45 %", " 0.46"], ["0.47", "5/0", "<b>", "5/6"]
    for typed in rights + wrongs:
        share.fill(typed)
        share.press("Enter")
        expect(verdict).to_contain_text("All right" if typed in rights else "1 of 2 right")
    expect(turn.get_by_text("Those are the odds").first).to_be_visible()
    for typed, is_close in [("0.5", True), ("0.4", False)]:
        share.fill(typed)
        share.press("Enter")
        assert ("more decimal places" in verdict.inner_text()) == is_close
    turn.get_by_role("button", name="Another one").click()
    turn.get_by_role("button", name="Show me").click()
    expect(share).to_have_value("0.55")
    expect(turn.locator(".hc-solution:visible").locator(FORMULA)).to_be_visible()
    findings = Axe().run(page, context=".hc-question, .hc-turn").response["violations"]
    assert not [each["id"] for each in findings if each["impact"] in ("serious", "critical")]


def test_a_reload_remembers(open_mechanisms):
    page = open_mechanisms("dashboard")
    page.get_by_role("button", name="No", exact=True).click()
    page.reload()
    page.locator("body[data-live]").wait_for()
    expect(page.get_by_text("✓ Right.")).to_be_visible()
    expect(page.get_by_text("Step 3 of 4.")).to_be_visible()
    expect(page.get_by_text("1148")).to_be_hidden()


@pytest.mark.slow
@pytest.mark.parametrize("chosen", ["{}", '{"windowingMode": "full"}'], ids=["default", "full"])
def test_veils_hold_when_jupyterlab_leaves_cells_off_the_page(chosen, lab, new_page):
    settings = next(lab.folder.rglob("tracker.jupyterlab-settings"))
    usual = settings.read_text()
    # A copy has a kernel of its own, which counts its cells from 1.
    name = f"{uuid4().hex}.ipynb"
    copy(lab.folder / "notebooks" / NAME, lab.folder / "notebooks" / name)
    settings.write_text(chosen)  # the other tests turn windowing off
    try:
        page = new_page()
        page.goto(f"{lab.url}/lab/workspaces/{uuid4().hex}/tree/{name}?token={TOKEN}")
        page.locator("#jp-main-statusbar").get_by_text("| Idle").wait_for()
        expect(shown(page, "The line rises")).to_be_hidden()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
        page.mouse.move(700, 400)
        last = page.locator(".jp-InputPrompt", has_text="[9]")
        wait_until(lambda: page.mouse.wheel(0, 2000) or last.is_visible())
        for _ in range(25):
            page.mouse.wheel(0, -500)
            page.wait_for_timeout(50)
            expect(shown(page, "Step 3 of 4.")).to_be_hidden()
        page.get_by_role("button", name="No", exact=True).click()
        expect(shown(page, "Step 3 of 4.")).to_be_visible()
        page.mouse.wheel(0, 600)
        expect(shown(page, "The line rises")).to_be_visible()
    finally:
        settings.write_text(usual)
