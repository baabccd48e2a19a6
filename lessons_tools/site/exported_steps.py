"""In a kernel that is exporting a chapter, write each step of an explorer as files."""

import json
from hashlib import sha256
from html import escape
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from lessons_core.display import Steps
from lessons_core.display.canvas import Canvas
from lessons_core.display.step_controls import interval_of

FRAMES = "site/frames"
MOST_FRAMES = 120


def kept_steps(count: int) -> list[int]:
    """All of a short run. Of a long one the first steps, where most happens, and a sample."""
    if count <= MOST_FRAMES:
        return list(range(count))
    first = MOST_FRAMES // 4
    later = np.linspace(first, count - 1, MOST_FRAMES - first).round().astype(int)
    return [*range(first), *later.tolist()]


def steps_html(steps: Steps, site: Path) -> str:
    """The last step, which is what a chapter's text discusses, under stepping.js's controls."""
    kept, canvases = kept_steps(steps.count), (Canvas(), Canvas(narrow=True))
    frames = []
    for step in kept:
        plot = steps.frame(step)
        pictures = [each.paint(plot.draw, plot.layout) for each in canvases if plot.draw]
        html = plot.figure_html([_save(_smaller(picture), "webp", site) for picture in pictures])
        frames.append({"step": step, "html": html})
    script = _save(f"document.currentScript.frames = {json.dumps(frames)};".encode(), "js", site)
    last, name = len(kept) - 1, escape(steps.name)
    return (
        f'<div class="still-steps" data-frames="{script}" data-name="{name}" '
        f'data-interval="{interval_of(len(kept))}" data-opening="{last * steps.opens_at_end}">'
        "<button>Play</button><button>Back</button><button>Start over</button>"
        f'<input type="range" max="{last}" value="{last}" aria-label="{name}" autocomplete="off">'
        f"<span>{name} {kept[-1]}</span></div><div>{html}</div>"
    )


def _smaller(jpeg: bytes) -> bytes:
    """A third of the size. It takes too long for a live explorer."""
    webp = BytesIO()
    Image.open(BytesIO(jpeg)).save(webp, "webp", quality=80, method=2)
    return webp.getvalue()


def _save(content: bytes, ending: str, site: Path) -> str:
    """Named by its content, so that no browser shows what it kept of an earlier export."""
    address = f"{FRAMES}/{sha256(content).hexdigest()[:16]}.{ending}"
    (site / FRAMES).mkdir(parents=True, exist_ok=True)
    (site / address).write_bytes(content)
    return address
