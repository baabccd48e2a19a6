"""adjustments.csv: the instructor's marks, penalties and appeals."""

import difflib
import hashlib
import re
from collections import Counter, defaultdict
from pathlib import Path

from lessons_core.classroom.exercises import Name
from lessons_core.classroom.pages import number
from lessons_core.errors import InputError

from .course import BONUS, LATE, TOTAL
from .grades import Adjustment, Grade, spelling
from .records import Record, dump, load, write_table
from .sheets import Row, Sheet, read_sheet, tidy, to_number, unescaped

ADJUSTMENTS = "adjustments.csv"
MARKED = "marked.json"  # which answer each mark was given to
COLUMNS = ["student", "assignment", "item", "points", "reason"]
_ROW = re.compile(r"\n.+[,;\t][\w-]+[,;\t][a-z]\w+[,;\t][-+\d.%]*([,;\t]|$)", re.MULTILINE)


class Adjustments:
    def __init__(self, out: Path) -> None:
        self.path, self._marked_path = out / ADJUSTMENTS, out / MARKED
        self._sheet = Sheet(list(COLUMNS), [], ",")
        if self.path.exists():
            self._sheet = read_sheet(self.path, set(COLUMNS[:4]).issubset, ", ".join(COLUMNS[:4]))
        self._rows = {line: self._cells(line, row) for line, row in self._sheet.rows}
        self._given = [self._read(line, *c) for line, c in self._rows.items() if c[3]]
        self._marked = load(self._marked_path)["marks"] if self._marked_path.exists() else {}

    def apply(self, grades: list[Grade]) -> list[str]:
        """Hand each adjustment to its grade. Return a complaint for each that cannot be used."""
        find, complaints, marked = _Finder(grades), [], {}
        for each, key in zip(self._given, _keys(self._given), strict=True):
            grade = find(each.student, each.assignment)
            if key in self._marked:
                marked[key] = self._marked[key]
            if problem := _misfit(each, grade) if grade else _stranger(each, grades):
                complaints.append(f"Row {each.line} of {ADJUSTMENTS} was not applied: {problem}")
            elif grade and each.item in grade.record.answers:
                now = answer_prints(grade.record, each.item)
                same = not set(now).isdisjoint(marked.setdefault(key, now))
                (grade.adjustments if same else grade.outdated).append(each)
            elif grade:
                grade.adjustments.append(each)
        if marked != self._marked:
            self._remember(marked)
        return complaints

    def start(self, grades: list[Grade]) -> None:
        """Create the file, with a row for each answer to mark, unless it has rows already."""
        rows = [
            [each.student, str(each.record.assignment), name, "", ""]
            for each in grades
            for name in each.unmarked
        ]
        if not self.path.exists() or (rows and not self._rows):
            write_table(self.path, [COLUMNS, *rows])

    def drafts(self, grades: list[Grade]) -> dict[tuple[int, str], str]:
        """Reasons that have no points yet, by the `id` of their grade and by their item."""
        find = _Finder(grades)
        return {
            (id(find(student, _name(assignment))), _item(item)): reason
            for student, assignment, item, points, reason in self._rows.values()
            if reason and not points
        }

    def mark(
        self, grades: list[Grade], grade: Grade, item: str, points: float | None, reason: str
    ) -> None:
        """Put one row in place of this answer's rows. Every other row stays as it is."""
        sheet, find = self._sheet, _Finder(grades)
        if sheet.column("reason") is None:
            sheet.header.append("reason")
        lines = [
            line
            for line, (student, assignment, other, *_) in self._rows.items()
            if _item(other) == item and find(student, _name(assignment)) is grade
        ]
        rows = dict(sheet.rows)
        line = lines[-1] if lines else max(rows, default=1) + 1
        row = [*rows.get(line, []), *[""] * len(sheet.header)][: len(sheet.header)]
        # 2,5 would look like a decimal comma.
        amount = number(points) + (".0" if points is not None and _is_whole(points, reason) else "")
        cells = [grade.student, str(grade.record.assignment), item, amount, reason.strip()]
        for title, cell in zip(COLUMNS, cells, strict=True):
            row[sheet.column(title) or 0] = cell
        rows = {n: each for n, each in rows.items() if n not in lines} | {line: row}
        body = [list(map(unescaped, rows[n])) for n in sorted(rows)]
        write_table(self.path, [*sheet.above, sheet.header, *body], sheet.delimiter)
        if points is not None:
            [key] = _keys([self._read(line, *cells)])
            self._remember(self._marked | {key: answer_prints(grade.record, item)})

    def _remember(self, marked: dict[str, list[str]]) -> None:
        self._marked = marked
        dump(self._marked_path, {"marks": marked})

    def _cells(self, line: int, row: Row) -> list[str]:
        sheet = self._sheet
        cells = [unescaped(sheet.cell(row, title)) for title in COLUMNS]
        if any(map(_ROW.search, row)):
            raise self._error(line, "a quotation mark is not closed, and hides the next rows.")
        if sheet.delimiter == "," and cells[3].lstrip("+-").isdigit() and cells[4].isdigit():
            raise self._error(line, "for {0},{1} points, write {0}.{1}.".format(*cells[3:]))
        # A reason with commas, typed without quotes, spills past the last column.
        cells[4] = ", ".join(filter(None, [cells[4], *map(str.strip, sheet.spilled(row))]))
        return cells

    def _read(
        self, line: int, student: str, assignment: str, item: str, points: str, reason: str
    ) -> Adjustment:
        amount, percent = to_number(points.removesuffix("%")), points.endswith("%")
        if not assignment:
            raise self._error(line, "the assignment must be given, by its number or its name.")
        if amount is None:
            raise self._error(line, f"the points must be a number, not {points!r}.")
        if percent and _item(item) not in (LATE, BONUS):
            raise self._error(line, f"only {LATE} and {BONUS} can be a percentage.")
        return Adjustment(line, student, _name(assignment), _item(item), amount, percent, reason)

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path.name}, row {line}: {problem}")


class _Finder:
    """The one grade that a name means. Its name in grades.csv comes before anyone's alias."""

    def __init__(self, grades: list[Grade]) -> None:
        self._named, self._known = defaultdict(list), defaultdict(list)
        for grade in grades:
            self._named[spelling(grade.student), grade.record.assignment].append(grade)
            for alias in set(map(spelling, grade.aliases)):
                self._known[alias, grade.record.assignment].append(grade)

    def __call__(self, student: str, assignment: Name) -> Grade | None:
        key = spelling(student), assignment
        found = self._named.get(key) or self._known.get(key, [])
        return found[0] if len(found) == 1 else None


def answer_prints(record: Record, item: str) -> list[str]:
    """A mark holds while either stays the same: the words of the answer, or the whole file."""
    words = ascii(record.answers[item].split()).encode()
    return list(filter(None, [hashlib.sha256(words).hexdigest()[:16], record.sha256[:16]]))


def _keys(adjustments: list[Adjustment]) -> list[str]:
    """What a row is known by. One that is edited, or written out again, is a new mark."""
    keys, seen = [], Counter[str]()
    for each in adjustments:
        parts = [spelling(each.student), each.assignment, each.item, each.points]
        text = " | ".join(map(str, [*parts, spelling(each.reason)]))
        seen[text] += 1
        keys.append(f"{text} | {seen[text]}")
    return keys


def _is_whole(points: float, reason: str) -> bool:
    return float(points).is_integer() and reason.strip().isdigit()


def _name(assignment: str) -> Name:
    found = to_number(tidy(assignment).removeprefix("assignment"))
    return assignment if found is None or found % 1 else int(found)


def _item(item: str) -> str:
    return tidy(item).replace(" ", "_")


def _stranger(adjustment: Adjustment, grades: list[Grade]) -> str:
    names = [each.student for each in grades if each.record.assignment == adjustment.assignment]
    if not names:
        return f"no assignment {adjustment.assignment!r} has grades. Give its number or its name."
    close = " or ".join(map(repr, difflib.get_close_matches(adjustment.student, names, 2)))
    problem = f"assignment {adjustment.assignment} has no one student {adjustment.student!r}."
    return f"{problem} Did you mean {close}?" if close else problem


def _misfit(adjustment: Adjustment, grade: Grade) -> str:
    worth, item = grade.record.points, adjustment.item
    if item not in (items := [*worth, LATE, BONUS, TOTAL]):
        return f"the item must be one of {', '.join(items)}; it is {item!r}."
    most = {**worth, TOTAL: sum(worth.values())}.get(item)
    if most is not None and not 0 <= adjustment.points <= most:
        return f"{item} is set to {adjustment.points:g}, but must be from 0 to {most:g}."
    if grade.record.status == "unsettled":
        return "whose file it is must be settled first."
    if grade.record.status != "graded" and item != TOTAL:
        return f"the submission is {grade.record.status}, so only its {TOTAL} can be set."
    return ""
