"""The first step: pick a bundled table or upload one, see how it was read, and correct that."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from ... import data
from ...errors import InputError
from . import markup
from .browser import FileView, Upload

if TYPE_CHECKING:
    from ...data.reading.table import Table

BUNDLED = {"Palmer penguins": "penguins", "Old Faithful": "faithful", "Earthquakes": "earthquakes"}


@dataclass(frozen=True)
class Source:
    """`answers` holds the options that the reader chose, and is None for a bundled table."""

    name: str
    table: "Table"
    answers: dict[str, Any] | None = None

    def as_series(self) -> "Source":
        """In a series a blank row is an unobserved step, unless the reader said otherwise."""
        from ...data.reading import Options, find_table

        if self.answers is None or "blank_rows" in self.answers or not self.table.has_blank_rows:
            return self
        answers: dict[str, Any] = self.answers | {"blank_rows": "keep"}
        return replace(self, table=find_table(self.table.grid, Options(**answers)), answers=answers)


class TablePicker(widgets.VBox):
    def __init__(self, bundled: str, on_table: Callable[[Source], None]) -> None:
        self.menu = widgets.Dropdown(options=BUNDLED, value=bundled, description="table")
        self.upload, self.view = Upload("Upload a table…", self.receive), FileView(self.answer)
        self.message = widgets.HTML().add_class("hc-about")
        limit = f"CSV, TSV, text, Excel or MATLAB, up to {data.MOST_BYTES // 10**6} MB"
        choices = widgets.HBox([self.menu, self.upload, widgets.HTML(limit)])
        super().__init__([choices.add_class("hc-controls"), self.message, self.view])
        self._on_table = on_table
        self._file, self._answers = ("", b""), dict[str, Any]()
        self.menu.observe(self.load, "value")

    def load(self, _change: object = None) -> None:
        """Open the table that the menu shows."""
        name = self.menu.value
        if name == "upload":
            self._read(*self._file, self._answers)
        else:
            self._read(name, (files(data) / "tables" / f"{name}.csv").read_bytes(), None)

    def receive(self, name: str, content: bytes) -> None:
        self._file = name, content
        self.answer(None)

    def answer(self, changes: dict[str, Any] | None) -> None:
        """Read the upload with these options changed, or afresh. None unsets an option."""
        answers = {} if changes is None else self._answers | changes
        self._answers = {option: value for option, value in answers.items() if value is not None}
        self._read(*self._file, self._answers)

    def _read(self, name: str, content: bytes, answers: dict[str, Any] | None) -> None:
        """A file that cannot be read leaves the table and the fit on screen as they were."""
        from ...data.reading import Ambiguous, Options, find_table, open_grid
        from .preview import preview

        grid, table, question, self.message.value = None, None, None, ""
        with markup.reporting(self.message):
            try:
                options = Options(**answers or {})
                grid = open_grid(content, name, options)
                table = find_table(grid, options)
            except Ambiguous as ambiguity:
                question = ambiguity
            except InputError as problem:
                raise InputError(f"Cannot read {name}. {problem}") from None
            else:
                if answers is not None:
                    self.menu.unobserve(self.load, "value")
                    self.menu.options = [*BUNDLED.items(), (name, "upload")]
                    self.menu.value = "upload"
                    self.menu.observe(self.load, "value")
                self._on_table(Source(name, table, answers))
        self.view.shown = preview(name, grid, table, question, answers)
