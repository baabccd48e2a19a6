"""A grid of colors that fills a panel, in a tenth of the time of `imshow`."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from numpy.typing import NDArray


class CellImage(Artist):
    """`cells[up, across]` is red, green, blue and alpha, packed into one number."""

    zorder = 1  # over the grid

    def __init__(self, cells: NDArray[np.uint32]) -> None:
        super().__init__()
        self._cells = cells

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes
        left, bottom, right, top = np.round(self.axes.bbox.extents).astype(int)
        up, across = (
            np.arange(pixels) * cells // pixels
            for pixels, cells in zip((top - bottom, right - left), self._cells.shape, strict=True)
        )
        image = self._cells.take(across, axis=1).take(up, axis=0)[..., None].view(np.uint8)
        renderer.draw_image(renderer.new_gc(), left, bottom, image)
