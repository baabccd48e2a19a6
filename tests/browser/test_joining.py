"""A chapter before its kernel has joined, and as it does."""

from base64 import b64encode

import pytest
from playwright.sync_api import expect

from tests.browser.mechanisms_chapter import NAME

BOXES = """() => [...document.querySelectorAll(".cell, .hc-picture, .hc-sentence")]
  .flatMap((each) => { const { x, y, height } = each.getBoundingClientRect(); return [x, y, height]; })"""  # noqa: E501


@pytest.fixture
def open_early(dashboard, new_page, problems):
    """Gives a page that has no kernel, and a function that lets one join."""

    def open_(**options):
        page, held = new_page(**options), []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.route("**/site/join/*", lambda route: held.append(route))
        page.goto(f"{dashboard.url}/voila/render/{NAME}")
        expect(page.locator(".draft")).to_have_count(0)

        def join():
            held[0].continue_()
            page.locator("body[data-live]").wait_for()

        return page, join

    return open_


def test_what_is_done_early_takes_effect(open_early):
    page, join = open_early()
    stepper, touched = (page.locator(f"[data-explorer={each}]") for each in ("stepper", "touched"))
    page.get_by_role("button", name="No", exact=True).click()
    expect(stepper.locator(".hc-picture")).to_have_js_property("naturalWidth", 1440)
    page.locator(".hc-version:visible input").first.fill("5/11")
    touched.get_by_role("checkbox", name="bit 0").press("Space")
    touched.get_by_role("button", name="Re-estimate").click(click_count=2)
    stepper.get_by_label("count").select_option("9")
    stepper.get_by_role("button", name="Back").click()
    stepper.get_by_role("slider").press("ArrowLeft")  # from the step that it still shows
    expect(stepper.locator(".hc-sentence")).to_have_text("Step 3 of 4.")
    join()
    assert stepper.locator(".hc-sentence").inner_text() == "Step 2 of 9."
    assert touched.locator(".hc-sentence").inner_text().endswith("[1 0 0 0] round 2.")
    expect(stepper.get_by_role("slider")).to_be_focused()
    expect(page.locator(".hc-question").first).to_have_attribute("data-state", "answered")
    expect(page.locator(".hc-version:visible input").first).to_have_value("5/11")


def test_formulas_show_without_voila(dashboard, new_page):
    page = new_page()
    page.route("**/voila/static/*", lambda route: route.abort())
    page.goto(f"{dashboard.url}/voila/render/{NAME}")
    question = page.locator(".hc-asked").first
    expect(question.locator("math msub").first).to_be_visible()
    assert "$" not in question.inner_text()


@pytest.mark.slow
def test_a_touch_asks_to_go_first_with_the_pages_ticket(open_early):
    page, join = open_early()
    page.get_by_role("button", name="No", exact=True).click()
    with page.expect_response("**/site/hurry/*") as hurry:
        page.get_by_label("count").select_option("9")
    with page.expect_response("**/site/join/*") as joined:
        join()
    assert hurry.value.ok
    assert joined.value.url.endswith(f"?ticket={hurry.value.url.split('/')[-1]}")


@pytest.mark.slow
def test_a_far_figure_is_the_pages_until_the_reader_comes_near(open_dashboard):
    page = open_dashboard("01_bayesian_updates.ipynb")
    page.get_by_role("switch").first.check()
    picture = page.locator("[data-explorer=unknown_bias] .hc-picture")
    expect(picture).to_have_js_property("naturalWidth", 1440)
    assert "/site/pictures/" in picture.get_attribute("src")
    sent = page.request.get(picture.get_attribute("src")).body()
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_attribute("src", f"data:image/jpeg;base64,{b64encode(sent).decode()}")


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.slow
def test_nothing_moves_as_the_page_goes_live(open_early, width):
    page, join = open_early(viewport={"width": width, "height": 800}, has_touch=width < 500)
    page.locator(".hc-review").first.check()
    page.locator("[data-explorer=patient]").scroll_into_view_if_needed()
    before = page.evaluate(BOXES)
    join()
    assert page.evaluate(BOXES) == pytest.approx(before, abs=2)
