"""From a control's change to the loaded picture, in Chromium, beside stock ipywidgets.

python -m benchmarks.explorers [CHAPTER_NUMBER ...]
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Locator, Page

from tests.servers import NOTEBOOKS, copy_course

from .browsing import chromium, dashboard, wait_until_idle
from .stock import stock_voila

CHANGES = 10  # for each explorer, spread over its controls
_PRELUDE = "from benchmarks.stock import replace_explorers; replace_explorers()"

# Moves each control in turn away from its default and back, and times the picture's arrival.
_TIME_CHANGES = """async (root, changes) => {
  const controls = [...root.querySelectorAll("select, .noUi-handle")]
    .filter((control) => !control.closest(".hc-step-controls"));
  const times = [];
  for (let round = 0; times.length < changes && round < 8; round++) {
    for (const control of controls) {
      const atTop = control.ariaValueNow === control.ariaValueMax;
      const away = 1 + (round % Math.max(1, control.length - 1));
      for (const direction of [1, -1]) {
        const began = performance.now();
        const loaded = new Promise((resolve) => {
          const note = () => resolve(performance.now());
          root.addEventListener("load", note, {capture: true, once: true});
          setTimeout(resolve, 1500);  // the picture was the same, and so was not sent
        });
        if (control.options) {
          const moved = control.selectedIndex + direction * away;
          control.selectedIndex = (moved + control.length) % control.length;
          control.dispatchEvent(new Event("change", {bubbles: true}));
        } else {
          const key = direction > 0 !== atTop ? "ArrowRight" : "ArrowLeft";
          control.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        }
        const ended = await loaded;
        if (ended) times.push(ended - began);
        await new Promise((resolve) => setTimeout(resolve, 80));
      }
    }
  }
  return times;
}"""
_FRAME_RATE = """async (root) => {
  const times = [];
  root.addEventListener("load", () => times.push(performance.now()), true);
  root.querySelector(".hc-play").click();
  await new Promise((resolve) => setTimeout(resolve, 4000));
  return 1000 * (times.length - 1) / (times.at(-1) - times[0]);
}"""


def milliseconds(explorer: Locator) -> float:
    explorer.scroll_into_view_if_needed()
    return median(explorer.evaluate(_TIME_CHANGES, CHANGES))


def settled(page: Page, url: str) -> Page:
    page.set_default_timeout(60_000)
    page.goto(url)
    page.locator(".jupyter-widgets").first.wait_for(state="attached")
    page.wait_for_function("!document.querySelector('.stand-in')")
    for switch in page.get_by_role("switch").all()[:1]:
        switch.check()  # unveils the chapter
    page.wait_for_timeout(2500)  # for the formulas
    return page


def main(numbers: list[int]) -> None:
    names = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
    ratios, notes = [], []
    print("| Chapter | Explorer | Ours (ms) | Stock (ms) | Ratio |\n|--:|:--|--:|--:|--:|")
    with TemporaryDirectory() as folder, dashboard("--readers=4") as ours, chromium() as browser:
        for name in names:
            path = copy_course(Path(folder, name)) / "notebooks" / name
            if numbers and int(name[:2]) not in numbers:
                continue
            notebook = nbformat.read(path, as_version=4)
            code = [cell for cell in notebook.cells if cell.cell_type == "code"]
            notebook.cells = [nbformat.v4.new_code_cell(_PRELUDE), *code]
            nbformat.write(notebook, path)
            with stock_voila(path.parents[1]) as stock, browser.new_context() as context:
                page, peer = (
                    settled(context.new_page(), f"{server.url}/voila/render/{name}")
                    for server in (ours, stock)
                )
                wait_until_idle(ours)
                for explorer in page.locator("[data-explorer]").all():
                    title = explorer.get_attribute("data-explorer")
                    twin = peer.locator(f".stock-{title}")
                    if not twin.count() or not twin.locator("select, .noUi-handle").count():
                        continue  # a study, or nothing to change
                    if not explorer.locator(".hc-picture").count():
                        continue  # only a table
                    explorer.scroll_into_view_if_needed()  # or its first picture would be timed
                    explorer.locator('.hc-picture[src^="data:"]').wait_for(state="attached")
                    mine, theirs = milliseconds(explorer), milliseconds(twin)
                    ratios.append(theirs / mine)
                    row = f"{int(name[:2])} | `{title}` | {mine:.0f} | {theirs:.0f}"
                    print(f"| {row} | {ratios[-1]:.1f}× |", flush=True)
                    if title == "watch_em":
                        rate = explorer.evaluate(_FRAME_RATE)
                        notes.append(f"EM on 10,000 points plays at {rate:.0f} frames a second.")
                page.goto("about:blank")
    print(f"\nLowest {min(ratios):.1f}×, median {median(ratios):.1f}×.", *notes)


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]])
