"""A photograph repainted in a few colors."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import imread
from numpy.typing import NDArray

from lessons_core.display import Layout, Plot, marks

from .arrays import Floats, Ints


def astronaut() -> NDArray[np.uint8]:
    """The (height, width, 3) red, green and blue of the portrait in data/."""
    return np.asarray(imread(Path(__file__).parents[1] / "data" / "astronaut.jpg"), np.uint8)


def palette_plot(photo: NDArray[np.uint8], centers: Floats, labels: Ints) -> Plot:
    """The photograph beside its copy, over a strip in which each color is as wide as its share."""
    palette = centers.round().astype(np.uint8)
    copy = palette[labels].reshape(photo.shape)
    height, width, _ = photo.shape
    strip = np.tile(palette[np.sort(labels)[height // 2 :: height]], (16, 1, 1))
    gap = np.full((4, width, 3), 255, np.uint8)
    pictures = {
        "The photograph": np.vstack([photo, gap, np.full_like(strip, 255)]),
        f"In {len(palette)} colors, with their shares": np.vstack([copy, gap, strip]),
    }

    def draw(*panels: Axes) -> None:
        for ax, (title, picture) in zip(panels, pictures.items(), strict=True):
            marks.picture(ax, picture)
            ax.title.set_text(title)

    error = np.sqrt(3 * np.mean((copy - photo.astype(float)) ** 2))
    return Plot(
        draw,
        f"With {len(palette)} colors a pixel takes {np.log2(len(palette)):g} of its 24 bits, and "
        f"is typically {error:.0f} from its true color.",
        Layout(columns=(1, 1), height=5, left=0.2, titles=True, phone_height=4.2),
    )
