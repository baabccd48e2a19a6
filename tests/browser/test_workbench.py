"""A reader uploads a spreadsheet, clusters it and takes the labels away; nobody else sees it."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

CHAPTER = "03_clustering.ipynb"
GROUPS = np.arange(60) % 3
TABLE = pd.DataFrame(
    {
        "Person": [f"Zoë Geheim {i}" for i in range(60)],
        "Größe": 10 * GROUPS + np.random.default_rng(0).normal(size=60).round(2),
        "Maß": 5 * (GROUPS == 1) + np.random.default_rng(1).normal(size=60).round(2),
    }
)


def workbench_on(page):
    widget = page.locator(".hc-workbench")
    widget.scroll_into_view_if_needed()
    expect(widget.get_by_label("body_mass_g")).to_be_checked()
    return widget


def labels_from(page, widget, **options):
    widget.get_by_role("button", name="Fit", exact=True).press("Enter")
    with page.expect_download() as download:
        widget.get_by_role("button", name="Labeled table").press("Enter")
    return pd.read_csv(download.value.path(), **options)


def test_upload_fit_download_in_private(open_dashboard, dashboard, browser, tmp_path):
    mine = tmp_path / "Geheim.CSV"
    text = "Messungen\n\n" + TABLE.to_csv(sep=";", decimal=",", index=False) + "SD;99,5;1,5\n"
    mine.write_bytes(text.encode("cp1252"))
    with (tmp_path / "vast.csv").open("wb") as vast:
        vast.truncate(200_000_001)

    page = open_dashboard(CHAPTER)
    widget = workbench_on(page)
    upload = widget.locator("input[type=file]").first
    upload.set_input_files(tmp_path / "vast.csv")
    expect(widget).to_contain_text("larger than the limit of 200 MB")
    # The network drops: nothing is sent, and the wait for an answer is cut short.
    page.evaluate("""() => {
        const [send, wait] = [WebSocket.prototype.send, window.setTimeout];
        WebSocket.prototype.send = () => {};
        window.setTimeout = (f, ms, ...rest) => wait(f, Math.min(ms, 200), ...rest);
        window.mend = () => ([WebSocket.prototype.send, window.setTimeout] = [send, wait]);
    }""")
    upload.set_input_files(mine)
    expect(widget).to_contain_text("Check the connection and try again")
    page.evaluate("() => void window.mend()")
    upload.set_input_files(mine)
    widget.get_by_role("button", name="data up to row 64").click()
    widget.get_by_role("button", name="63 data").click()
    widget.get_by_role("button", name="Last row of data").click()
    expect(widget).to_contain_text("64 left out")
    expect(widget.get_by_label("Größe")).to_be_checked()
    found = labels_from(page, widget, sep=";", decimal=",")
    pd.testing.assert_frame_equal(found, TABLE.assign(group=GROUPS))

    other_page = open_dashboard(CHAPTER)
    assert "species" in labels_from(other_page, workbench_on(other_page))
    assert "Geheim" not in other_page.content()
    for path in dashboard.folder.rglob("*"):
        assert "Geheim" not in path.name
        assert not (path.is_file() and b"Geheim" in path.read_bytes())
