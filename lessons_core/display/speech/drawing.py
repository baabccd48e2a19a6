"""Draw a waveform, mel bands or any table of numbers on a panel."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from ...fitting.arrays import Floats, Ints
from ...speech.audio import RATE, Sound
from ...speech.features import BANDS, FRAMES_PER_SECOND, mel_corners
from ...speech.utterance import FLOOR
from .. import marks, style
from ..cell_image import CellImage

_SHADES = ("white", "#cfe5f3", style.SKY, style.BLUE, "#04243a")
_SIGNED = (style.VERMILION, "white", style.BLUE)
_WAVE_COLUMNS = 600


@cache
def _palette(colors: tuple[str, ...]) -> np.ndarray:
    """256 colors, each packed into one number."""
    shades = LinearSegmentedColormap.from_list("", colors)(np.arange(256), bytes=True)
    return shades.view(np.uint32)[:, 0]


def draw_table(ax: Axes, values: Floats, signed: bool = False) -> None:
    """Fill the panel with `values[across, up]`: from 0 to 1, or from −1 to 1 if `signed`."""
    shares, colors = (0.5 + values / 2, _SIGNED) if signed else (values, _SHADES)
    ax.add_artist(CellImage(_palette(colors)[(255 * shares.T.clip(0, 1)).astype(int)]))


def draw_bands(
    ax: Axes, log_bands: Floats, alignment: Ints | None = None, xlabel: str = "seconds"
) -> None:
    """Mel bands over time, with a line wherever the state in `alignment` changes."""
    draw_table(ax, 0.85 * (1 - log_bands / np.log(FLOOR)))
    marks.frame(ax, (0, len(log_bands) / FRAMES_PER_SECOND), (-0.5, BANDS - 0.5), xlabel, "Hz")
    hertz = [300, 1000, 3000]
    bands = np.interp(hertz, mel_corners()[1:-1], np.arange(BANDS))
    marks.name_ticks(ax.yaxis, bands, [f"{each:,}" for each in hertz])
    if alignment is not None:
        changes = np.flatnonzero(np.diff(alignment, prepend=-1, append=-1)) / FRAMES_PER_SECOND
        marks.vertical(ax, changes, style.ESTIMATE, linewidth=1.2, label="change of state")


def draw_waveform(ax: Axes, sound: Sound, xlabel: str = "seconds") -> None:
    """The highest and lowest sample in each column of pixels."""
    starts = np.linspace(0, len(sound.samples), _WAVE_COLUMNS, endpoint=False).astype(int)
    samples = sound.samples / (np.abs(sound.samples).max() or 1)
    high, low = np.maximum.reduceat(samples, starts), np.minimum.reduceat(samples, starts)
    times = np.append(starts, starts[::-1]) / RATE
    marks.area(ax, times, np.append(high + 0.01, low[::-1] - 0.01), color=style.BLUE)
    marks.frame(ax, (0, sound.seconds), (-1.05, 1.05), xlabel, "pressure")
