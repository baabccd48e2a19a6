"""Whose work each record is, and which of a student's records counts.

Two files are one student's only on the evidence of the roster, of a batch that a learning
system named, or of the instructor's answer. Anything less becomes a question.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from statistics import median
from typing import TypeVar

from lessons_core.classroom.exercises import Name

from .course import in_order
from .grades import Grade, spelling
from .names import Sender, letters, look_uploaded_again, own_parts
from .records import GradesFolder, Record
from .roster import Roster
from .whose import IGNORE, Query, Whose, fingerprint

T = TypeVar("T")
_A_CLASS = 5  # so many names of Canvas's form, each with a number of its own, are no accident
_FAR = 20  # median deviations from the middle of a batch's upload numbers
_AT_ONCE = 2  # seconds. Dates that are so close say only in which order files were copied.
_SAME_NAME = "Another file has much the same name. Give both one student, or two different ones."
_SAME_TIME = f"The student has several notebooks, and none is later. Write {IGNORE} by the others."
_STRAY = (
    "It came with another assignment's batch, and would replace earlier work. "
    f"Name the student to count it, or write {IGNORE}."
)
_IN_TWO = "{} has other work too. Name this file's students, or write " + IGNORE + "."


@dataclass
class _Claim:
    record: Record
    name: str
    sure: bool = False  # enough to take it and another file for one student's
    answered: bool = False
    people: frozenset[int] = frozenset()
    doubt: str = ""  # why the roster has no place for it
    perhaps: set[int] = field(default_factory=set)


@dataclass
class Settled:
    grades: list[Grade] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)


def settle(folder: GradesFolder, whose: Whose) -> Settled:
    """One grade for each student and assignment, and the questions that are still open."""
    records = [
        r for r in folder.records.values() if list(map(spelling, whose.answer(r))) != [IGNORE]
    ]
    records, former_names = _unmasked(_placed(records))
    trusted, settled = _trusted(records), Settled()
    named = list(zip(records, _labels(records), strict=True))
    for pairs in _grouped(named, lambda pair: pair[0].assignment):
        assignment = pairs[0][0].assignment
        roster = folder.roster(assignment)
        claims = [_claim(r, name, r.sender.key in trusted, roster, whose) for r, name in pairs]
        grades = _grades(claims, roster, settled.queries)
        if roster and assignment is not None:
            # A file that does not say which assignment it is may be this one.
            unplaced = [_claim(r, "", True, roster, whose) for r in records if not r.assignment]
            grades += _missing(assignment, claims, unplaced, roster)
        _tell_apart(grades, roster)
        settled.grades += grades
    for grade in settled.grades:
        grade.aliases |= former_names.get(grade.record.key, set())
    settled.grades.sort(key=lambda g: (in_order(g.record.assignment), g.student.casefold()))
    return settled


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for each in items:
        groups[key(each)].append(each)
    return list(groups.values())


def _placed(records: list[Record]) -> list[Record]:
    """A file that is no assignment gives way to one of its sender's that came with it, or later."""
    kept = []
    for own in _grouped(records, lambda each: each.sender.key):
        placed = [each for each in own if each.assignment]
        kept += placed + [
            each
            for each in own
            if not each.assignment
            and not any(p.source == each.source or p.modified >= each.modified for p in placed)
        ]
    return kept


def _unmasked(records: list[Record]) -> tuple[list[Record], dict[Hashable, set[str]]]:
    """Drop the anonymous copy of an upload that came again with its name. Its marks carry over."""
    kept, former = [], dict[Hashable, set[str]]()
    for copies in _grouped(records, lambda r: (r.sender.upload or r.sender.id, r.sha256)):
        hidden = [each for each in copies if each.sender.anonymous]
        named = [each for each in copies if not each.sender.anonymous]
        kept += named or hidden
        former |= {each.key: set(_labels(hidden)) for each in named}
    return kept, former


def _trusted(records: list[Record]) -> set[str]:
    """The senders that a system named. Students imitate Canvas by chance: lab_4_20231234_Li."""
    keys = {each.sender.key for each in records if each.sender.system not in ("", "canvas")}
    doubtful = {
        own[0].sender.key
        for own in _grouped(records, lambda each: (each.sender.key, each.assignment))
        if not look_uploaded_again({each.file for each in own if each.is_work})
    }
    for batch in _grouped(records, lambda each: (each.source, each.assignment)):
        canvas = [each.sender for each in batch if each.sender.system == "canvas"]
        names = {each.name.casefold() for each in canvas}
        if len(names) > max(1, sum(each.is_work for each in batch) / 2):
            keys |= {each.key for each in canvas} - doubtful
            keys |= _in_step(canvas) if len(names) >= _A_CLASS else set()
    return keys


def _in_step(senders: list[Sender]) -> set[str]:
    """Canvas numbers all uploads in turn, so a class's lie together, and a student's ID apart."""
    uploads = {each.key: each.upload for each in senders}.values()
    middle = median(uploads)
    reach = _FAR * median(abs(each - middle) for each in uploads)
    return {each.key for each in senders if abs(each.upload - middle) <= reach}


def _labels(records: list[Record]) -> list[str]:
    """Each sender's name, with their number where two share one."""

    def crowd(record: Record) -> tuple[str, Name | None]:
        per_assignment = record.sender.system == "moodle"
        return record.sender.name.casefold(), record.assignment if per_assignment else None

    ids = defaultdict(set)
    for each in records:
        ids[crowd(each)].add(each.sender.id)
    return [
        f"{each.sender.name} ({each.sender.id})"
        if each.sender.id and (len(ids[crowd(each)] - {""}) > 1 or each.sender.anonymous)
        else each.sender.name
        for each in records
    ]


def _claim(record: Record, name: str, trusted: bool, roster: Roster | None, whose: Whose) -> _Claim:
    if answer := whose.answer(record):
        claim = _Claim(record, " + ".join(answer), sure=True, answered=True)
        for each in answer if roster else []:
            assert roster
            claim.perhaps |= (found := roster.called(each))
            claim.doubt = claim.doubt or ("" if len(found) == 1 else _no_one(each, found, roster))
    else:
        claim = _Claim(record, name, sure=trusted)
        if roster:
            claim.perhaps, claim.doubt = _look_up(record, trusted, roster)
    if roster and not claim.doubt:
        claim.people, claim.sure = frozenset(claim.perhaps), True
    return claim


def _look_up(record: Record, trusted: bool, roster: Roster) -> tuple[set[int], str]:
    """The people whose file it is; or those whose it may be, and a question."""
    sender, numbered = record.sender, set[int]()
    if sender.system == "moodle" and (members := roster.in_group(sender.name)):
        return members, ""
    if sender.system and sender.system == roster.system:
        numbered = roster.numbered(sender.id)
        for each in (roster.people[n] for n in numbered):  # older Moodles: Team A-Jane Doe_5678
            if each.group and letters(sender.name) == letters(each.group + each.name):
                return roster.in_group(each.group), ""
        if len(numbered) == 1 and _agree(sender, roster, min(numbered)):
            return numbered, ""
    if sender.anonymous:
        return set(), "It is anonymous. Download it again once names are shown, or say whose it is."
    if trusted and sender.system == roster.system:
        if not numbered:
            return set(), f"The roster has no number {sender.id}. Say whose it is, or {IGNORE}."
        found, certain = roster.called(sender.name), False
    else:
        parts = [sender.name] if trusted else own_parts(record.file, record.assignment)
        found, certain = roster.mentioned(parts)
    if certain:
        return found, ""
    if numbered:
        return found | numbered, (
            f"It is named for {sender.name}, but number {sender.id} is "
            f"{roster.names(numbered)[0]}. Say whose it is. For a group, put + between its members."
        )
    return found, _no_one(sender.name, found, roster)


def _agree(sender: Sender, roster: Roster, place: int) -> bool:
    person, name = roster.people[place], letters(sender.name)
    if person.group and sender.system == "moodle":
        return False  # the number may be a group's
    unnamed = sender.anonymous or person.name == f"Participant {person.id}"
    return unnamed or name in person.spellings


def _no_one(name: str, found: set[int], roster: Roster) -> str:
    if not found:
        return f"Nobody on the roster fits {name}. Give a name, login or number, or write {IGNORE}."
    return f"The roster does not settle {name}. Is it {' or '.join(roster.names(found)[:5])}?"


def _grades(claims: list[_Claim], roster: Roster | None, queries: list[Query]) -> list[Grade]:
    groups = _grouped(claims, lambda each: each.people or spelling(each.name))
    places = Counter(n for group in groups for n in group[0].people)
    grades, held = [], set[int]()
    for group in groups:
        asked = _strays(group) | _unsettled(group)
        if roster and (twice := {n for n in group[0].people if places[n] > 1}):
            asked = dict.fromkeys(range(len(group)), _IN_TWO.format(roster.names(twice)[0]))
        for n, each in enumerate(group):
            if text := each.doubt or asked.get(n):
                queries.append(Query(each.record, text))
                held |= each.perhaps if each.record.is_work else set()
            if n in asked:
                record = replace(each.record, status="unsettled")
                grades.append(Grade(record.file, record, aliases={each.name}))
        if rest := [each for n, each in enumerate(group) if n not in asked]:
            grades.append(_counting(rest, roster))
    for grade in grades:
        grade.contested = not held.isdisjoint(grade.people)
    return grades


def _strays(group: list[_Claim]) -> dict[int, str]:
    """Last week's notebook in this week's batch may be a resubmission, or the wrong file."""
    works = {n: each.record for n, each in enumerate(group) if each.record.is_work}
    strays = {n: each for n, each in works.items() if each.stray and not group[n].answered}
    if not strays or len(strays) == len(works):
        return {}
    best = _latest([each for n, each in works.items() if n not in strays])
    return {
        n: _STRAY
        for n, each in strays.items()
        if each.sha256 != best.sha256 and _latest([best, each]) is each
    }


def _unsettled(group: list[_Claim]) -> dict[int, str]:
    """Questions about files that seem to be one student's, by their places in the group."""
    works = [each for each in group if each.record.is_work]
    if len(_versions([each.record for each in works])) < 2:
        return {}
    numbers = {(c.record.sender.system, c.record.sender.id) for c in works if not c.answered}
    namesakes = any(n > 1 for n in Counter(system for system, _ in numbers).values())
    namesakes = namesakes and len(group[0].people) < 2  # each member may bring a group's work
    unsure = [n for n, c in enumerate(group) if not c.sure or (namesakes and not c.answered)]
    if namesakes or not all(each.sure for each in works):
        return dict.fromkeys(unsure, _SAME_NAME)
    best = _latest([each.record for each in works])
    alike = [c.record for c in works if _place_in_batch(c.record)[:3] == _place_in_batch(best)[:3]]
    tied = [each for each in alike if abs(each.modified - best.modified) <= _AT_ONCE]
    return dict.fromkeys(range(len(group)), _SAME_TIME) if len(_versions(tied)) > 1 else {}


def _versions(records: list[Record]) -> list[Record]:
    """Different files with different contents. A file that was overwritten is its last version."""
    in_turn = sorted(records, key=lambda each: each.graded_at)
    files = {(each.source, each.file): each for each in in_turn}
    return list({each.sha256: each for each in files.values()}.values())


def _place_in_batch(record: Record) -> tuple[str, int, int, float]:
    return record.source, record.sender.upload, record.sender.copy, record.modified


def _latest(records: list[Record]) -> Record:
    """A copy's number, as in work (2), means something only within its batch."""
    in_turn = sorted(records, key=lambda each: each.graded_at)
    files = {(each.source, each.file): each for each in in_turn}.values()
    batches = _grouped(files, lambda each: each.source)
    last = [max(batch, key=lambda r: (_place_in_batch(r), r.file)) for batch in batches]
    by_upload = all(each.sender.upload for each in last)
    return max(last, key=lambda r: (r.sender.upload * by_upload, r.modified, r.graded_at))


def _merit(record: Record) -> int:
    """Work comes first. A damaged file may have been work, so it must not become a blank's 0."""
    return 3 if record.is_work else {"damaged": 2, "graded": 1}.get(record.status, 0)


def _counting(claims: list[_Claim], roster: Roster | None) -> Grade:
    records = [each.record for each in claims]
    merit = max(map(_merit, records))
    best = _latest([each for each in records if _merit(each) == merit])
    claim, notes = next(each for each in claims if each.record is best), list(best.notes)
    if others := [each for each in records if each.sha256 != best.sha256]:
        passed_over = ", ".join(f"{each.file} ({_why_not(each)})" for each in others)
        notes.append(f"{best.file} counts. Not counted: {passed_over}.")
    if best.status == "graded" and not best.is_work:
        notes.append("No exercise or question in it has been answered.")
    if best.sender.late:
        notes.append("Canvas marks it as late.")
    aliases = {each.name for each in claims}
    for each in records:  # whatever it was called, and marked as, before it was settled
        name = each.sender.name
        aliases |= {each.file, name, f"{name} ({each.sender.id})", f"{name} ({fingerprint(each)})"}
    if roster and len(claim.people) > 1:
        notes.append(f"It is the work of {' + '.join(roster.names(claim.people))}.")
    elif roster and claim.people:
        aliases |= {*roster.names(claim.people), *roster.people[min(claim.people)].codes}
    renamed = claim.answered and letters(claim.name) != letters(best.sender.name)
    return Grade(claim.name, replace(best, notes=notes), claim.people, aliases, renamed=renamed)


def _why_not(record: Record) -> str:
    if record.is_work:
        return f"earlier; its code earned {record.earned:g}"
    return "unanswered" if record.status == "graded" else record.status


def _missing(
    assignment: Name, claims: list[_Claim], unplaced: list[_Claim], roster: Roster
) -> list[Grade]:
    """A grade for everyone on the roster who handed in nothing that could be theirs."""
    seen = {n for each in claims + unplaced for n in each.perhaps}
    points, grades = claims[0].record.points, []
    for n, person in enumerate(roster.people):
        if n not in seen:
            record = Record(Sender(person.name), assignment, "missing", points)
            aliases = {*roster.names({n}), *person.codes, f"{person.name} ({person.id or n})"}
            grades.append(Grade(person.name, record, frozenset({n}), aliases))
    return grades


def _tell_apart(grades: list[Grade], roster: Roster | None) -> None:
    for same in _grouped(grades, lambda each: spelling(each.student)):
        for grade in same if len(same) > 1 else []:
            grade.aliases.add(grade.student)
            if roster and grade.people:
                grade.student = " + ".join(roster.names(grade.people))
            else:
                grade.student = f"{grade.student} ({fingerprint(grade.record)})"
