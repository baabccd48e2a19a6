"""Find the notebooks that a class handed in, and what their names say about the senders."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from lessons_core.classroom.exercises import Name
from lessons_core.errors import InputError

from .course import Course, stem
from .likeness import is_unanswered
from .names import Sender, senders, uploaded_name
from .notebook import DEFINED, MOST_BYTES, Unrecognized, Work, read_work, recognize, source_of
from .uploads import NOTEBOOK, UNREADABLE, Entry, beside, entries_of, read_modules, unzip


@dataclass
class Submission:
    file: str
    modified: float
    sender: Sender = field(default_factory=lambda: Sender(""))
    sha256: str = ""
    assignment: Name | None = None
    work: Work | None = None
    status: str = "graded"
    notes: list[str] = field(default_factory=list)
    untouched: bool = False
    stray: bool = False

    def bring(self, files: dict[PurePosixPath, Entry]) -> None:
        """Let the notebook import these."""
        if self.work and files:
            self.work = replace(self.work, modules={**read_modules(files), **self.work.modules})


def collect(
    source: Path, course: Course, due: Name | None = None
) -> tuple[list[Submission], list[str]]:
    """Every submission, and the files that belong to nobody."""
    reader = _Reader(course)
    with entries_of(source) as entries:
        held = {each: found for each in entries if (found := reader.notebooks(each))}
        others = [each for each in entries if each not in held]
        due = due or _due(list(held.values()))
        pairs = zip(held, senders([each.path for each in held]), strict=True)
        found = [replace(one, sender=s) for entry, s in pairs for one in _wanted(held[entry], due)]
        brought = _bring_modules(found, [each for each in others if each.path.suffix == ".py"])
    others = [each for each in others if each not in brought]
    known, ignored = {each.sender.key for each in found}, []
    systems = {each.sender.system for each in found} - {""}
    for entry, sender in zip(others, senders([each.path for each in others]), strict=True):
        if sender.system not in systems:
            ignored.append(str(entry.path))
        elif sender.key not in known:
            note = "It is not a notebook, or a small zip with one. Hand in the .ipynb file itself."
            file, modified = str(entry.path), entry.modified
            found.append(Submission(file, modified, sender, status="damaged", notes=[note]))
    if not found:
        raise InputError(f"There are no notebooks in {source}.")
    due = due or _due([[each] for each in found])
    for each in found:
        each.assignment = each.assignment or due
        each.stray = due is not None and each.assignment != due
    return found, ignored


def _due(uploads: list[list[Submission]]) -> Name | None:
    """The assignment that most single notebooks are, if most uploads of any kind answer it."""
    single = Counter(each[0].assignment for each in uploads if len(each) == 1)
    del single[None]
    zips = [{s.assignment for s in each if not s.untouched} for each in uploads if len(each) > 1]
    for name, count in single.most_common(1):
        support = count + sum(name in each for each in zips)
        if 2 * count > single.total() and 2 * support > single.total() + len(zips):
            return name
    return None


def _bring_modules(found: list[Submission], modules: list[Entry]) -> set[Entry]:
    """Give each notebook the Python files of its sender's own upload or folder, and no others."""
    uploaded, owners, brought = defaultdict(list), defaultdict(set), set()
    for entry, sender in zip(modules, senders([each.path for each in modules]), strict=True):
        uploaded[sender.key if sender.system else ""].append(entry)
    for each in found:
        for folder in PurePosixPath(each.file).parents[:-1]:
            owners[folder].add(each.sender.key)
    for each in found:
        path = PurePosixPath(each.file)
        files = beside(path, modules) if len(owners[path.parent]) == 1 else {}
        files |= {uploaded_name(entry.path): entry for entry in uploaded[each.sender.key]}
        each.bring(files)
        brought |= set(files.values())
    return brought


def _wanted(notebooks: list[Submission], due: Name | None) -> list[Submission]:
    """Someone who zips their whole folder has not handed in all the assignments."""
    if len(notebooks) == 1:
        return notebooks
    worked = [each for each in notebooks if each.work and not each.untouched]
    if fitting := [each for each in notebooks if due and each.assignment == due]:
        return fitting
    if len(names := dict.fromkeys(each.assignment for each in worked)) > 1 and not due:
        raise InputError(
            f"{worked[0].file} is in a zip that answers assignments "
            f"{' and '.join(sorted(map(str, names)))}. Say which is due, with --assignment N."
        )
    if len(names) == 1:
        return worked
    note = "The zip holds several notebooks, but no answers to the assignment that is due."
    return [replace(notebooks[0], assignment=None, work=None, status="unrecognized", notes=[note])]


class _Reader:
    def __init__(self, course: Course) -> None:
        self._outlines = course.outlines
        self._chapters = {_title(path.read_bytes()) for path in course.folder.glob("*.ipynb")}

    def notebooks(self, entry: Entry) -> list[Submission]:
        """The notebook that a file is, or those in a zip. Assignments crowd out the rest."""
        if NOTEBOOK.search(entry.path.name):
            return [self._read(entry)]
        members = unzip(entry)
        found = [self._read(each) for each in members if NOTEBOOK.search(each.path.name)]
        for each in found:
            each.bring(beside(PurePosixPath(each.file), members))
        return [each for each in found if each.status != "unrecognized"] or found[:1]

    def _read(self, entry: Entry) -> Submission:
        submission, content = Submission(str(entry.path), entry.modified), b""
        try:
            with entry.open() as file:
                content = file.read(MOST_BYTES + 1)
            submission.sha256 = hashlib.sha256(content).hexdigest()
            submission.work = work = self._work(content)
            submission.assignment = work.assignment
            code, exercises = dict(work.cells).values(), self._outlines[work.assignment].exercises
            submission.untouched = not any(work.answers.values()) and is_unanswered(code, exercises)
        except Unrecognized as error:
            submission.status, submission.notes = "unrecognized", [str(error)]
        except UNREADABLE as error:
            reason = str(error) if isinstance(error, ValueError) else f"It cannot be read: {error}."
            submission.status, submission.notes = "damaged", [reason]
            remains, named = content.decode(errors="replace"), _named_in(entry, self._outlines)
            submission.assignment = recognize(remains, self._outlines, named)
        return submission

    def _work(self, content: bytes) -> Work:
        """A chapter may define a function or two that an assignment asks for."""
        work = read_work(content, self._outlines)
        exercises = self._outlines[work.assignment].exercises
        defined = {name for _, code in work.cells for name in DEFINED.findall(code)}
        few = 2 * len(defined.intersection(exercises)) <= len(exercises)
        if few and _title(content) in self._chapters - {""}:
            raise Unrecognized("It is a chapter of the course, and not an assignment.")
        return work


def _title(content: bytes) -> str:
    """A notebook's first heading."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        for cell in json.loads(content)["cells"]:
            if cell["cell_type"] == "markdown" and (title := re.match("# .+", source_of(cell))):
                return title[0].strip()
    return ""


def _named_in(entry: Entry, assignments: Iterable[Name]) -> Name | None:
    for each in assignments:
        pattern = "[ _-]?".join(map(re.escape, stem(each).split("_")))
        if re.search(rf"{pattern}(?!\d)", str(entry.path), re.IGNORECASE):
            return each
    return None
