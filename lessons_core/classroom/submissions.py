"""Find the files that a class handed in, and choose the one that counts for each student."""

import hashlib
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from .exercises import Exercise
from .names import Sender, senders
from .notebook import MOST_BYTES, Unrecognized, Work, read_work, recognize

MOST_FILES = 50_000
_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
_LITTER = {"__MACOSX", ".ipynb_checkpoints", ".DS_Store", ".git", ".venv", "Thumbs.db"}


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    modified: float
    open: Callable[[], IO[bytes]]


@dataclass
class Submission:
    sender: Sender
    file: str
    modified: float
    sha256: str = ""
    assignment: int | None = None
    work: Work | None = None
    status: str = "graded"
    notes: list[str] = field(default_factory=list)


def collect(source: Path, exercises: list[Exercise]) -> tuple[list[Submission], list[str]]:
    """The submissions that count, and the files that belong to nobody."""
    with _entries(source) as entries:
        if len(entries) > MOST_FILES:
            raise ValueError(f"{source} holds more than {MOST_FILES:,} files. Is it the right one?")
        entries = [each for each in entries if not _is_litter(each.path)]
        notebooks = [each for each in entries if _NOTEBOOK.search(each.path.name)]
        others = [each for each in entries if not _NOTEBOOK.search(each.path.name)]
        pairs = zip(notebooks, senders([each.path for each in notebooks]), strict=True)
        found = [_read(entry, sender, exercises) for entry, sender in pairs]
    known, ignored = {each.sender.key for each in found}, []
    for entry, sender in zip(others, senders([each.path for each in others]), strict=True):
        if not sender.system:
            ignored.append(str(entry.path))
        elif sender.key not in known:
            note = "It is not a notebook. Hand in the .ipynb file itself."
            found.append(Submission(sender, str(entry.path), entry.modified, status="damaged"))
            found[-1].notes.append(note)
    if not found:
        raise ValueError(f"There are no notebooks in {source}.")
    return _latest(found), ignored


@contextmanager
def _entries(source: Path) -> Iterator[list[Entry]]:
    if source.is_dir() or _NOTEBOOK.search(source.name):
        root, paths = (source, source.rglob("*")) if source.is_dir() else (source.parent, [source])
        yield [
            Entry(
                PurePosixPath(path.relative_to(root).as_posix()),
                path.lstat().st_mtime,
                partial(_open_file, path),
            )
            for path in sorted(paths)
            if not path.is_dir()
        ]
        return
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise ValueError(f"{source} is not a folder, a notebook or a whole zip file.") from None
    with archive:  # nothing is ever unpacked to disk, so a member's name can do no harm
        yield [
            Entry(_member_path(each), _member_time(each), partial(archive.open, each))
            for each in archive.infolist()
            if not each.is_dir()
        ]


def _open_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at another student's work
        raise OSError("it is a link or a device, not a file")
    return path.open("rb")


def _member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))


def _member_time(member: zipfile.ZipInfo) -> float:
    with suppress(ValueError):
        return datetime(*member.date_time).timestamp()
    return 0


def _is_litter(path: PurePosixPath) -> bool:
    return path.name.startswith("._") or not _LITTER.isdisjoint(path.parts)


def _read(entry: Entry, sender: Sender, exercises: list[Exercise]) -> Submission:
    submission, content = Submission(sender, str(entry.path), entry.modified), b""
    try:
        with entry.open() as file:
            content = file.read(MOST_BYTES + 1)
        submission.sha256 = hashlib.sha256(content).hexdigest()
        submission.work = read_work(content, exercises)
        submission.assignment = submission.work.assignment
    except Unrecognized as error:
        submission.status, submission.notes = "unrecognized", [str(error)]
    except (ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        reason = str(error) if isinstance(error, ValueError) else f"It cannot be read: {error}."
        submission.status, submission.notes = "damaged", [reason]
        in_name = re.search(r"assignment[ _-]?([1-6])(?!\d)", submission.file, re.IGNORECASE)
        remains = content.decode(errors="replace")
        submission.assignment = recognize(remains, exercises, in_name and int(in_name[1]))
    return submission


def _latest(found: list[Submission]) -> list[Submission]:
    assignments = {each.assignment for each in found} - {None}
    groups = defaultdict(list)
    for each in found:
        if each.assignment is None and len(assignments) == 1:
            [each.assignment] = assignments
        groups[each.sender.key, each.assignment].append(each)
    chosen = []
    for group in groups.values():
        *others, latest = sorted(group, key=_recency)
        if others:
            names = ", ".join(each.file for each in others)
            latest.notes.append(
                f"The latest submission counts: {latest.file}. Not graded: {names}."
            )
        if latest.sender.late:
            latest.notes.append("Canvas marks it as late.")
        chosen.append(latest)
    return chosen


def _recency(each: Submission) -> tuple[bool, int, int, float, str]:
    # A scratch notebook handed in beside the assignment is no resubmission.
    counts = each.status != "unrecognized"
    return counts, each.sender.upload, each.sender.copy, each.modified, each.file
