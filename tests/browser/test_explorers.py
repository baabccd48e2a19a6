"""Explorers as a reader works them: dropdowns, playback, links, touches and studies."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.chromium import ERRORS, new_picture


@pytest.mark.parametrize(
    "front_end", ["open_dashboard", pytest.param("open_lab", marks=pytest.mark.slow)]
)
def test_a_dropdown_brings_a_new_picture_and_em_plays(front_end, browser, request):
    page = request.getfixturevalue(front_end)("04_em_mixtures.ipynb")
    for switch in page.get_by_role("switch").all()[:1]:
        switch.check()
    explorer = page.locator('[data-explorer="old_faithful"]')
    explorer.scroll_into_view_if_needed()
    dropdown = explorer.locator("select").first
    other = dropdown.evaluate("select => (select.selectedIndex + 1) % select.length")
    with new_picture(explorer):
        dropdown.select_option(index=other)
    with new_picture(explorer):
        explorer.get_by_role("button", name="Reset").click()
    with new_picture(explorer):
        explorer.get_by_role("button", name="Play or pause").click()
    expect(explorer.locator("img")).to_have_count(1)
    expect(page.locator(ERRORS)).to_have_count(0)
    expect(page.locator(".hc-problem")).to_have_count(0)


def parts(page, name):
    explorer = page.locator(f'[data-explorer="{name}"]')
    return explorer, explorer.locator(".hc-sentence")


def at(surface, across, down):
    box = surface.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


@pytest.mark.slow
def test_a_link_opens_unveiled_at_its_step_and_reset_ends_playback(open_mechanisms):
    page = open_mechanisms("dashboard", "#explorer=stepper&count=9&seed=1&at=2")
    explorer, sentence = parts(page, "stepper")
    expect(sentence).to_have_text("Step 2 of 9.")
    expect(sentence).to_be_visible()
    page.wait_for_timeout(500)
    expect(sentence).to_have_text("Step 2 of 9.")
    explorer.get_by_label("count").select_option("300")
    explorer.get_by_role("button", name="Play or pause").click()
    expect(sentence).to_have_text(re.compile(r"Step \d\d+ of 300"))
    explorer.get_by_role("button", name="Reset").click()
    expect(explorer.locator(".hc-play")).to_have_text("Play")
    page.wait_for_timeout(500)
    expect(sentence).to_have_text("Step 3 of 4.")
    explorer.get_by_label("count").select_option("9")
    expect(sentence).to_have_text("Step 8 of 9.")
    expect(explorer.locator(".hc-step-controls .widget-readout")).to_have_text("8")


@pytest.mark.slow
def test_a_study_runs_once_beside_other_figures_keeps_its_result_and_stops(open_mechanisms):
    page = open_mechanisms("dashboard")
    study, sentence = parts(page, "patient")
    study.get_by_role("button", name="Run").dblclick()
    expect(sentence).to_have_text("Started 1, with 10 runs.")
    study.get_by_label("runs").select_option("9000")
    expect(study.locator(".hc-status")).to_contain_text("is for runs = 10")
    study.get_by_role("button", name="Run").click()
    expect(study.locator(".hc-status")).to_contain_text("of 9,000")
    page.get_by_role("button", name="Re-estimate").click()
    expect(parts(page, "touched")[1]).to_contain_text("round 1.")
    study.get_by_role("button", name="Stop").click()
    expect(study.locator(".hc-status")).to_contain_text("Stopped.")
    expect(sentence).to_have_text("Started 1, with 10 runs.")


@pytest.mark.parametrize("front_end", ["dashboard", pytest.param("lab", marks=pytest.mark.slow)])
def test_the_picture_answers_to_the_pointer_and_the_keyboard(front_end, open_mechanisms):
    page = open_mechanisms(front_end)
    explorer, sentence = parts(page, "touched")
    plane, trellis, bits = (explorer.locator(".hc-surface").nth(i) for i in range(3))
    plane.hover()
    page.mouse.click(*at(plane, 0.2, 0.3))
    expect(sentence).to_contain_text("[[2, 7]]")
    for surface, start, end in [(plane, (0.2, 0.3), (0.6, 1.2)), (trellis, (0.4, 0.9), (0.9, 0.9))]:
        page.mouse.move(*at(surface, *start))
        page.mouse.down()
        page.mouse.move(*at(surface, *end))
        page.mouse.up()
    page.mouse.click(*at(bits, 0.4, 0.2))
    expect(sentence).to_have_text("[[6, 0]] [0 2 2 2] [0 1 0 0] round 0.")
    for key in ["ArrowRight", "Space", "Shift+Tab", "ArrowRight", "ArrowUp", "Shift+Tab", "Enter"]:
        page.keyboard.press(key)
    page.keyboard.press("ArrowUp")
    expect(sentence).to_have_text("[[6, 0], [7, 6]] [0 2 1 2] [0 1 1 0] round 0.")
    page.keyboard.press("Delete")
    expect(sentence).to_contain_text("[[6, 0]] ")
    explorer.get_by_role("button", name="Reset").click()
    expect(sentence).to_have_text("[] [0 0 0 0] [0 0 0 0] round 0.")
    expect(plane.locator(".hc-ring")).to_have_count(0)


@pytest.mark.slow
def test_a_finger_is_enough_a_link_keeps_its_work_and_stale_moves_are_dropped(open_mechanisms):
    page = open_mechanisms("dashboard", viewport={"width": 390, "height": 800}, has_touch=True)
    explorer, sentence = parts(page, "touched")
    plane = explorer.locator(".hc-points")
    plane.tap()
    expect(sentence).to_contain_text("[[5, 5]]")
    fingers = page.context.new_cdp_session(page)
    for phase, down in [("touchStart", 0.5), ("touchMove", 0.3), ("touchMove", 0.1)]:
        point = dict(zip("xy", at(plane, 0.5, down), strict=True))
        fingers.send("Input.dispatchTouchEvent", {"type": phase, "touchPoints": [point]})
    fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(sentence).to_contain_text("[[5, 9]]")
    plane.locator(".hc-ring").evaluate("""ring => {
      pictures = 0;
      document.addEventListener("load", () => pictures++, true);
      for (let i = 0; i < 81; i++)
        ring.dispatchEvent(new KeyboardEvent("keydown", {
          key: i % 2 && i < 78 ? "ArrowRight" : "ArrowLeft", bubbles: true}));
    }""")
    expect(sentence).to_contain_text("[[2, 9]]")
    assert page.evaluate("pictures") < 5
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    findings = Axe().run(page, context='[data-explorer="touched"]').response["violations"]
    assert not [(each["id"], each["nodes"][0]["html"]) for each in findings]
    explorer.get_by_role("button", name="Copy link").click()
    page.wait_for_url(re.compile("#explorer"))
    other = open_mechanisms("dashboard", page.url[page.url.index("#") :])
    expect(parts(other, "touched")[1]).to_contain_text("[[2, 9]]")


@pytest.mark.slow
def test_any_tap_flips_a_bit_of_the_table_and_a_knob_keeps_off_its_number(open_dashboard):
    page = open_dashboard("02_viterbi.ipynb", has_touch=True)
    page.get_by_role("switch").first.check()
    explorer, _ = parts(page, "two_sweeps")
    ring, bit = explorer.locator(".hc-ring").nth(10), explorer.locator("tbody tr td").nth(10)
    ring.tap()
    expect(bit).to_have_text("0")
    ring.hover()
    box = ring.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + 5, box["y"] + box["height"] / 2)
    page.mouse.up()
    expect(bit).to_have_text("1")
    page.keyboard.press("Space")
    expect(bit).to_have_text("0")

    steps = parts(page, "trellis")[0].locator(".hc-step-controls")
    knob, number = steps.locator(".noUi-handle"), steps.locator(".widget-readout")
    knob.press("End")
    expect(number).not_to_have_text("0")
    page.wait_for_function("!document.querySelector('.noUi-state-tap')")
    box = knob.bounding_box()
    assert box["x"] + box["width"] + 3 <= number.bounding_box()["x"]  # with its focus ring
