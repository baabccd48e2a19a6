"""Figures suit the width of the screen, and can be saved, in both front ends."""

import pytest
from PIL import Image
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 844}
SMALLEST_LETTERS = 9.5 * 160 / 72  # in the picture's own pixels


@pytest.mark.parametrize(
    "front_end", ["open_dashboard", pytest.param("open_lab", marks=pytest.mark.slow)]
)
def test_figures_follow_the_width_and_can_be_saved(front_end, browser, request):
    page = request.getfixturevalue(front_end)("02_viterbi.ipynb")
    page.get_by_role("switch").first.check()  # unveils the chapter
    explorer = page.locator('[data-explorer="trellis"]')
    picture, still = explorer.locator(".hc-picture"), page.locator("picture img").first
    explorer.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("naturalWidth", 1440)
    expect(still).to_have_js_property("naturalWidth", 1440)

    if front_end == "open_lab":
        page.locator('.lm-TabBar-tab[data-id="filebrowser"]').click()
        expect(page.locator("#filebrowser")).to_be_hidden()
    page.set_viewport_size(PHONE)
    expect(picture).to_have_js_property("naturalWidth", 640)
    expect(still).not_to_have_js_property("naturalWidth", 1440)
    with page.expect_download() as download:
        explorer.get_by_role("button", name="Save figure").click()
    for each in (picture, still):
        assert SMALLEST_LETTERS * each.bounding_box()["width"] / 640 >= 10
    assert download.value.suggested_filename == "trellis.png"
    assert Image.open(download.value.path()).size == (1800, 680)

    page.set_viewport_size({"width": 1280, "height": 900})
    expect(picture).to_have_js_property("naturalWidth", 1440)
