"""How to find and start Chromium, and how to tell that an explorer has answered."""

import re
from contextlib import contextmanager
from uuid import uuid4

from playwright.sync_api import expect

TOKEN = uuid4().hex  # JupyterLab's
NAMES = ("chromium", "chromium-browser", "google-chrome")
ERRORS = '[data-mime-type$="stderr"], [data-mime-type$="error"], .jupyter-widgets-error-widget'
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--use-fake-device-for-media-stream",
]


@contextmanager
def new_picture(explorer):
    """Wait until what is done inside this block has brought another picture."""
    picture = explorer.locator(".hc-picture")
    explorer.scroll_into_view_if_needed()
    expect(picture).to_have_attribute("src", re.compile("^data:"))  # the kernel's, not the page's
    expect(picture).to_have_js_property("naturalWidth", 1440)
    before = picture.get_attribute("src")
    yield
    expect(picture).not_to_have_attribute("src", before)
    expect(picture).to_have_js_property("naturalWidth", 1440)
