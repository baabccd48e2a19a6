"""`read_table` beside pandas, which is told all about the file; then the workbench's kernel."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd

from lessons_core.data.reading import read_table
from lessons_core.display.workbench import workbench

ROWS, SHEET_ROWS = 1_000_000, 30_000
_BLOCK = 20_000  # rows are written once and repeated, since writing takes longer than reading


def cases(folder: Path) -> Iterator[tuple[str, Path, Callable[[Path], pd.DataFrame]]]:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(50, 20, (_BLOCK, 10)).round(5)).add_prefix("x")
    mixed = numbers.assign(
        x0=rng.choice(["north", "south, far", "east"], _BLOCK),
        x1=rng.integers(0, 5000, _BLOCK),
        x9=numbers["x9"].mask(rng.random(_BLOCK) < 0.01),
    )
    named = numbers.assign(x0="S@")  # each gets a number of its own
    german = {"sep": ";", "decimal": ","}
    for name, table, rows, options in [
        ("CSV of numbers", numbers, ROWS, {}),
        ("CSV with quoted text, counts and gaps", mixed, ROWS, {}),
        ("CSV with a name for each row", named, ROWS, {}),
        ("Semicolons and decimal commas", mixed, ROWS, german),
        ("UTF-16 with tabs", numbers, ROWS // 2, {"sep": "\t", "encoding": "utf-16"}),
        ("A small CSV", mixed[:300], 300, {}),
    ]:
        header, _, body = table.to_csv(index=False, **options).partition("\n")
        path = folder / "table.csv"
        text = f"{header}\n{body * (rows // len(table))}"
        text = text.replace("@", "{}").format(*range(rows))
        path.write_bytes(text.encode(options.get("encoding", "utf-8")))
        yield name, path, partial(pd.read_csv, **options)
    pd.concat([mixed, mixed])[:SHEET_ROWS].to_excel(folder / "table.xlsx", index=False)
    yield "Excel", folder / "table.xlsx", partial(pd.read_excel, engine="calamine")


def best_of_five(readers: list[Callable[[Path], pd.DataFrame]], path: Path) -> np.ndarray:
    """Each reader's seconds, on the clock and of the processor, taking turns."""
    times = np.empty((5, len(readers), 2))
    for turn in times:
        for spent, read in zip(turn, readers, strict=True):
            began = np.array([perf_counter(), process_time()])
            read(path)
            spent[:] = [perf_counter(), process_time()] - began
    return times.min(axis=0)


def time_workbench() -> None:
    """Four overlapping groups in ten columns, from the upload to the labeled CSV."""
    rng = np.random.default_rng(0)
    groups = rng.integers(4, size=ROWS)
    centers, spreads = rng.normal(20, 1.5, (4, 10)), rng.uniform(0.6, 1.4, (4, 10))
    table = pd.DataFrame(rng.normal(centers[groups], spreads[groups]).round(5)).add_prefix("x")
    content = table.to_csv(index=False).encode()
    widget = workbench("mixture")
    widget.fit()  # loads the compiled loops
    widget.status.wait()

    def fit(model: str, k: int) -> None:
        widget.model.value, widget.k.value = model, k
        widget.fit()
        widget.status.wait()
        assert widget.downloads.result.k == 4

    def download() -> None:
        widget.downloads.buttons["labeled.csv"].click()
        widget.downloads.status.wait()

    print(f"\n| Workbench, {ROWS:,} rows by ten columns | Seconds |\n|---|--:|")
    for name, step in [
        ("Read the upload", partial(widget.picker.receive, "table.csv", content)),
        ("k-means, 4 groups", partial(fit, "kmeans", 4)),
        ("Gaussian mixture, 4 groups", partial(fit, "mixture", 4)),
        ("Write the labeled table", download),
    ]:
        began = perf_counter()
        step()
        print(f"| {name} | {perf_counter() - began:.1f} |")


def main() -> None:
    print("| File of ten columns | Rows | read_table, s | pandas, s | Ratio | In CPU time ", end="")
    print("| Ratio to pyarrow |\n|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, path, peer in cases(Path(folder)):
            pd.testing.assert_frame_equal(table := read_table(path), peer(path), check_exact=True)
            has_pyarrow = path.suffix == ".csv" and find_spec("pyarrow")
            peers = [peer, partial(peer, engine="pyarrow")] if has_pyarrow else [peer]
            ours, theirs, *pyarrow = best_of_five([read_table, *peers], path)
            to_pyarrow = f"{ours[0] / pyarrow[0][0]:.1f}" if pyarrow else ""
            print(
                f"| {name} | {len(table):,} | {ours[0]:.3f} | {theirs[0]:.4f} "
                f"| {ours[0] / theirs[0]:.1f} | {ours[1] / theirs[1]:.1f} | {to_pyarrow} |"
            )
    time_workbench()


if __name__ == "__main__":
    main()
