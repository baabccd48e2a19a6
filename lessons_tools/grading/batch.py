"""Grade a batch of submissions in parallel, saving each record as soon as it is final."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from lessons_core.classroom.cases import CaseSet
from lessons_core.classroom.exercises import Name
from lessons_core.classroom.loading import located_errors
from lessons_core.errors import InputError

from .course import OPEN_QUESTION, Course
from .execution import Execution
from .likeness import shapes
from .notebook import Work, source_of
from .process import Process
from .records import GradesFolder, Record
from .sandbox import Launcher
from .solutions import standalone
from .submissions import Submission, collect


@dataclass
class Grader:
    folder: GradesFolder
    course: Course
    launcher: Launcher
    seconds: float
    jobs: int
    _cancelled: threading.Event = field(default_factory=threading.Event)
    _case_sets: dict[Name | None, list[CaseSet]] = field(default_factory=dict)
    _solutions: dict[str, str] = field(default_factory=dict)  # the shape of each
    _given: set[str] = field(default_factory=set)  # the course's own cells
    _version: str = field(default_factory=lambda: version("hidden-causes"))

    def grade(self, source: Path, seed: int | None, due: Name | None = None) -> list[str]:
        """Fill the grades folder, and return what the instructor should know about the batch."""
        Process(self.launcher, self._cancelled).close()  # a broken sandbox stops us here
        submissions, ignored = collect(source, self.course, due)
        notices = [f"Not a notebook, and ignored: {name}" for name in ignored[:20]]
        counts = Counter(each.assignment for each in submissions if each.assignment)
        if not counts:
            notices.append("No file is an assignment of this course. Name another with --course.")
        seed = self.folder.seed if seed is None else seed
        with located_errors(self.course.folder):
            for name in counts:
                self._case_sets[name] = [e.case_set(seed) for e in self.course.exercises_of(name)]
                self._study(name)
        self._refuse_to_drop_exercises()
        # A blank of next week's assignment, handed in by mistake, must not start its column.
        worked = Counter(s.assignment for s in submissions if s.work and not s.untouched)
        names = [name for name, _ in (worked or counts).most_common() if name]
        self.folder.begin(seed, names or self.folder.assignments)
        in_place = {(r.file, r.sha256) for r in self.folder.records.values() if not r.stray}
        for each in submissions:  # a folder that grows all term holds the earlier weeks too
            each.stray &= (each.file, each.sha256) not in in_place
        batch = str(source.resolve())
        slow = self._run(submissions, batch, self.jobs, alone=False)
        self._run(slow, batch, jobs=1, alone=True)
        return notices

    def _study(self, assignment: Name) -> None:
        """Note what the course itself wrote, to tell it from what students did."""
        cells = json.loads(self.course.notebook(assignment).read_bytes())["cells"]
        self._given |= {source_of(each).strip() for each in cells}
        for each in self.course.exercises_of(assignment):
            with suppress(OSError, SyntaxError):  # a solution that has no source of its own
                found = shapes([standalone(each)], self._compared(assignment))
                self._solutions[each.name] = found.get(each.name, "")

    def _compared(self, assignment: Name) -> list[str]:
        return [each.name for each in self.course.exercises_of(assignment)]

    def _refuse_to_drop_exercises(self) -> None:
        known = {OPEN_QUESTION, *self.course.dropped, *(e.name for e in self.course.exercises)}
        known |= {each.name for one in self.course.outlines.values() for each in one.questions}
        earlier = [
            each for each in self.folder.records.values() if each.assignment in self._case_sets
        ]
        if dropped := {name for each in earlier for name in each.points} - known:
            raise InputError(
                f"Earlier grades in {self.folder.out} include {', '.join(sorted(dropped))}. "
                "Pass the same --exercises and --course again, or grade into another folder."
            )

    def _run(self, todo: list[Submission], batch: str, jobs: int, alone: bool) -> list[Submission]:
        """Return those that may have lost points to a busy machine."""
        slow, label = [], "Retrying time-outs alone" if alone else "Grading"
        with ThreadPoolExecutor(jobs) as pool:
            futures = {pool.submit(self._record, each, batch): each for each in todo}
            try:
                for done in tqdm(as_completed(futures), label, len(todo), disable=not todo):
                    record, timed_out = done.result()
                    if timed_out and not alone:
                        slow.append(futures[done])
                        continue
                    if alone:
                        record.notes.append("It ran out of time, and was graded again by itself.")
                    if work := futures[done].work:
                        self._note_code(record, work)
                        shown = "".join(work.answers.values())
                        self.folder.save_pictures(
                            {name: each for name, each in work.pictures.items() if name in shown}
                        )
                    self.folder.save(record)
            except BaseException:
                self._cancelled.set()
                pool.shutdown(cancel_futures=True)
                raise
        return slow

    def _record(self, submission: Submission, batch: str) -> tuple[Record, bool]:
        case_sets = self._case_sets.get(submission.assignment, [])
        points = {each.name: each.points for each in case_sets}
        name = submission.assignment
        questions = self.course.outlines[name].questions if name else []
        record = Record(
            submission.sender,
            submission.assignment,
            submission.status,
            points | {each.name: each.points for each in questions},
            source=batch,
            file=submission.file,
            modified=submission.modified,
            sha256=submission.sha256,
            seed=self.folder.seed,
            version=self._version,
            seconds=self.seconds,
            sandboxed=self.launcher.sandboxed,
            notes=list(submission.notes),
            graded_at=time.time(),
            stray=submission.stray,
        )
        if submission.work is None:
            return record, False
        execution = Execution(
            submission.work.cells,
            self.launcher,
            self.seconds,
            self._cancelled,
            submission.work.modules,
        )
        record.verdicts = execution.verdicts(case_sets)
        record.cell_notes = execution.notes
        record.answers = submission.work.answers
        record.untouched = submission.untouched and not record.earned
        if unknown := [name for name in submission.work.private if name not in points]:
            record.notes.append(f"Not graded without --exercises: {', '.join(unknown)}.")
        return record, execution.timed_out and record.earned < sum(points.values())

    def _note_code(self, record: Record, work: Work) -> None:
        name, code = work.assignment, [*dict(work.cells).values(), *work.modules.values()]
        own = [text for text in code if text.strip() and text.strip() not in self._given]
        record.code = [text for text in own if not text.startswith("check(")]
        shown = {each.name for each in self.course.exercises_of(name) if each.practice}
        found = shapes(own, self._compared(name))
        # Students are shown the solutions of practice exercises, and may well use them.
        record.shapes = {name: shape for name, shape in found.items() if name not in shown}
        record.like_solution = [n for n, s in record.shapes.items() if s == self._solutions.get(n)]
