"""Keep a fit's progress in a file, so that it can be killed at any moment and resumed.

The file is an SQLite database with one row for each EM update, which holds that update's model as
`storage` would save it. A row is written whole or not at all, and no earlier row is written again.

A search that takes another course needs a new VERSION, with the same tables. When an earlier file
is opened, the runs of its search get negative numbers, and serve only as models to start from.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..fitting.runs import Journal, Update
from .storage import from_bytes, to_bytes

VERSION = 3

_APPLICATION = int.from_bytes(b"HCck")
_FOREIGN = "it is some other kind of file"
_TABLES = [
    "CREATE TABLE settings (name TEXT, digest TEXT)",
    "CREATE TABLE updates (climb INT, before REAL, after REAL, converged INT, model BLOB)",
    "CREATE INDEX by_climb ON updates (climb)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
]


class Checkpoint(Journal):
    """Give this to `fit_mixture` or `fit_hmm` as `checkpoint`. The same call again resumes."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()

    @contextmanager
    def opened(self, settings: dict[str, Any]) -> Iterator[None]:
        digests = {name: _digest(value) for name, value in settings.items()}
        if self.path.is_file() and self.path.stat().st_size == 1:  # SQLite takes this for empty
            raise self._refusal(_FOREIGN)
        try:
            with closing(sqlite3.connect(self.path.absolute(), 0, isolation_level=None)) as file:
                file.execute("PRAGMA locking_mode = EXCLUSIVE")  # one fit at a time
                file.execute("BEGIN EXCLUSIVE")
                if file.execute("SELECT * FROM sqlite_master").fetchone():
                    self._check(file, digests, searching=settings["start"] is None)
                else:
                    for statement in _TABLES:
                        file.execute(statement)
                    file.executemany("INSERT INTO settings VALUES (?, ?)", digests.items())
                file.execute("COMMIT")
                # No wait for the disk at each row: a power cut loses the last rows, not the file.
                file.execute("PRAGMA journal_mode = WAL")
                file.execute("PRAGMA synchronous = NORMAL")
                self._file = file
                yield
        except sqlite3.Error as problem:
            cause = {
                "SQLITE_NOTADB": _FOREIGN,
                "SQLITE_BUSY": "another fit is using it",
            }.get(problem.sqlite_errorname, problem)
            raise self._refusal(cause) from problem

    def recall(self, climb: int) -> list[Update]:
        rows = self._file.execute(
            "SELECT before, after, converged, model FROM updates WHERE climb = ? ORDER BY rowid",
            [climb],
        )
        return [
            Update(before, after, bool(converged), from_bytes(model, f"A model in {self.path}"))
            for before, after, converged, model in rows
        ]

    def inherited(self) -> list[Any]:
        last = "SELECT max(rowid) FROM updates WHERE climb < 0 GROUP BY climb"
        rows = self._file.execute(f"SELECT model FROM updates WHERE rowid IN ({last})")
        return [from_bytes(model, f"A model in {self.path}") for (model,) in rows]

    def record(self, climb: int, update: Update) -> None:
        row = climb, update.before, update.after, int(update.converged), to_bytes(update.model)
        self._file.execute("INSERT INTO updates VALUES (?, ?, ?, ?, ?)", row)

    def _check(self, file: sqlite3.Connection, digests: dict[str, str], searching: bool) -> None:
        if file.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise self._refusal(_FOREIGN)
        if not 1 <= (version := file.execute("PRAGMA user_version").fetchone()[0]) <= VERSION:
            raise self._refusal(
                f"it is in format {version}, and this version reads up to {VERSION}"
            )
        stored = dict(file.execute("SELECT name, digest FROM settings"))
        # The last digits of a first model depend on the release, so its score is checked instead.
        if not searching and stored.get("start") != _digest(None):
            stored["start"] = digests["start"]
        if changed := [name for name in digests | stored if stored.get(name) != digests.get(name)]:
            raise self._refusal(
                f"it belongs to a fit with different {', '.join(changed)}. Repeat that fit "
                "exactly, or choose another file"
            )
        if version < VERSION:
            (last,) = file.execute("SELECT max(climb) FROM updates").fetchone()
            file.execute("UPDATE updates SET climb = climb - ? - 1 WHERE ?", [last, searching])
            file.execute(f"PRAGMA user_version = {VERSION}")

    def _refusal(self, cause: object) -> InputError:
        return InputError(f"Cannot use {self.path} as the checkpoint: {cause}.")


def _digest(value: Any) -> str:
    """A fingerprint of an option, an array or a model."""

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            return item.shape, sha256(np.ascontiguousarray(item).data).hexdigest()
        parameters = {name: field for name, field in vars(item).items() if name[0] != "_"}
        return type(item).__name__, parameters

    return sha256(json.dumps(value, default=plain, sort_keys=True).encode()).hexdigest()
