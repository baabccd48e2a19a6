"""What grading found, kept as one small file a submission. Every report is made from these."""

import hashlib
import json
import re
import secrets
from collections.abc import Hashable
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from lessons_core.classroom.exercises import Name
from lessons_core.classroom.verdicts import Verdict
from lessons_core.data.spreadsheets import escape_formula
from lessons_core.data.writing import write_atomically
from lessons_core.errors import InputError

from .names import Sender
from .pictures import PICTURES
from .questions import OPEN_QUESTION
from .roster import Person, Roster
from .sheets import Row, as_csv

FORMAT = 2  # 1 had one record a student, with one answer as `prose`, and no code


@dataclass
class Record:
    sender: Sender
    assignment: Name | None
    status: str  # graded, damaged, unrecognized; in reports, also missing or unsettled
    points: dict[str, float]  # what each exercise is worth
    source: str = ""
    file: str = ""
    modified: float = 0
    sha256: str = ""
    seed: int = 0
    version: str = ""
    seconds: float = 0
    sandboxed: bool = False
    answers: dict[str, str] = field(default_factory=dict)  # to each open question
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cell_notes: list[str] = field(default_factory=list)
    graded_at: float = 0
    untouched: bool = False
    stray: bool = False  # it came in a batch of another assignment
    code: list[str] = field(default_factory=list)  # the cells that are the student's own
    shapes: dict[str, str] = field(default_factory=dict)  # see likeness.py
    like_solution: list[str] = field(default_factory=list)

    @property
    def key(self) -> Hashable:
        return self.sender.key, self.assignment, PurePosixPath(self.file).name, self.sha256

    @property
    def is_work(self) -> bool:
        return self.status == "graded" and not self.untouched

    @property
    def earned(self) -> float:
        return sum(each.earned for each in self.verdicts)


class GradesFolder:
    """The records, with their seed, their course and the assignments that were graded last."""

    def __init__(self, out: Path) -> None:
        self.out, self._run = out, out / "run.json"
        if (out / "grades.csv").exists() and not self._run.exists():
            raise InputError(f"{out} holds a grades.csv that is not ours. Choose another folder.")
        fresh: dict[str, Any] = {"seed": secrets.randbits(63), "assignments": []}
        run = load(self._run) if self._run.exists() else fresh
        self.seed: int = run["seed"]
        self.assignments: list[Name] = run["assignments"]  # the commonest first
        self.course: str = run.get("course", "")  # its folder, unless it is our own
        self._rosters: dict[str, Any] = run.get("rosters", {})
        found = {path: _read_record(path) for path in sorted((out / "records").glob("[!.]*.json"))}
        self.records = {each.key: each for each in found.values()}
        self._paths = {each.key: path for path, each in found.items()}

    def begin(self, seed: int, assignments: list[Name]) -> None:
        self.seed, self.assignments = seed, assignments
        run = {"seed": seed, "assignments": assignments, "course": self.course}
        dump(self._run, run | {"rosters": self._rosters})

    def roster(self, assignment: Name | None) -> Roster | None:
        """The last one given for this assignment. Moodle's numbers differ between assignments."""
        stored = None if assignment is None else self._rosters.get(str(assignment))
        return stored and Roster(stored["system"], [Person(**each) for each in stored["people"]])

    def enrol(self, roster: Roster, assignments: list[Name]) -> None:
        stored = {"system": roster.system, "people": list(map(asdict, roster.people))}
        self._rosters |= {str(each): stored for each in assignments}
        dump(self._run, load(self._run) | {"rosters": self._rosters})

    def save_pictures(self, pictures: dict[str, bytes]) -> None:
        for name, content in pictures.items():
            (self.out / PICTURES).mkdir(parents=True, exist_ok=True)
            write_atomically(self.out / PICTURES / name, content)

    def save(self, record: Record) -> None:
        """Keep it in place of any record of the same file, whoever that was taken to be from."""
        digest = hashlib.sha256(ascii(record.key).encode()).hexdigest()[:12]
        name = f"{file_name(record.sender.name)}-{record.assignment or 0}-{digest}.json"
        path = self._paths.setdefault(record.key, self.out / "records" / name)
        dump(path, asdict(record))
        self.records[record.key] = record
        for key, old in list(self.records.items()):
            if old is not record and (old.file, old.sha256) == (record.file, record.sha256):
                del self.records[key]
                self._paths.pop(key).unlink()


def file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_-")[:50] or "student"


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(encoding, errors="replace"))


def write_table(path: Path, rows: list[Row], delimiter: str = ",") -> None:
    """For a spreadsheet. Excel needs a byte-order mark to read accents, and only for that."""
    text = as_csv((map(escape_formula, row) for row in rows), delimiter)
    write_csv(path, text, "utf-8" if text.isascii() else "utf-8-sig")


def write_csv(path: Path, text: str, encoding: str) -> None:
    try:
        write_text(path, text, encoding)
    except InputError as error:
        raise InputError(f"{error} If it is open in Excel, close it and try again.") from None


def dump(path: Path, fields: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT, **fields}, indent=1))


def load(path: Path) -> dict[str, Any]:
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Delete it, and grade again.") from None
    if version not in (1, FORMAT):
        raise InputError(f"{path} has format {version}, and this version reads up to {FORMAT}.")
    return fields


def _read_record(path: Path) -> Record:
    fields = load(path)
    try:
        fields["sender"] = Sender(**fields["sender"])
        fields["verdicts"] = [Verdict(**each) for each in fields["verdicts"]]
        if (prose := fields.pop("prose", None)) is not None:
            asked = OPEN_QUESTION in fields["points"] and fields["status"] == "graded"
            fields["answers"] = {OPEN_QUESTION: prose} if asked else {}
            fields["untouched"] = not prose and all(
                v.outcome == "to do" for v in fields["verdicts"]
            )
        return Record(**fields)
    except (KeyError, TypeError):
        raise InputError(f"{path} is damaged. Delete it, and grade again.") from None
