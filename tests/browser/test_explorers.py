"""A student changes a dropdown and watches EM fit Old Faithful, in both front ends."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import ERRORS, new_picture


@pytest.mark.parametrize("front_end", ["open_dashboard", "open_lab"])
def test_a_dropdown_brings_a_new_picture_and_em_plays(front_end, browser, request):
    page = request.getfixturevalue(front_end)("04_em_mixtures.ipynb")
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
