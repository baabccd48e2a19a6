"""Numbers as people write them: 1234.5, 1.234,5, 1 234,5, −7, 12%, $1,200."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .options import Ambiguous, quoted

# In a column of numbers these mean "no value". In a column of text they stay: NA is Namibia.
MISSING = frozenset(
    spelling
    for word in [
        *["", "-", "--", "–", "—", "?", ".", "..", "NaN", "-nan", "NA", "<NA>", "N/A", "n.a."],
        *["null", "none", "missing", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"],
        *["#NAME?", "#NULL!"],
    ]
    for spelling in (word, word.lower(), word.upper(), word.capitalize())
)
MARKS = (".", ",")

_SPACERS = " \u00a0\u202f\u2009'’"
_UNITS = "$€£¥₹%"


def _numeral(mark: str, grouper: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{grouper}{_SPACERS}]\d{{3}})+|(?:[{grouper}]\d\d)+,\d{{3}})"
    digits = rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+−]?\d+)?"
    before, after = rf"(?:[$€£¥₹][{_SPACERS}]?|\A[$€£¥₹]-)?", rf"(?:[{_SPACERS}]?[{_UNITS}])?"
    return re.compile(rf"[-+−–]?(?:{before}{digits}{after}|(?i:inf|infinity))", re.ASCII)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_PLAIN = {
    mark: str.maketrans(
        dict.fromkeys(_SPACERS + _UNITS + grouper, "") | {mark: ".", "−": "-", "–": "-"}
    )
    for mark, grouper in (MARKS, MARKS[::-1])
}
# Digits that a number would lose: leading zeros, or more than a float can hold.
_CODE = re.compile(r"0\d+|\d{16,}")


def is_number(cell: str) -> bool:
    return bool(_NUMERALS["."].fullmatch(cell) or _NUMERALS[","].fullmatch(cell))


def is_text(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def to_number(cell: str, mark: str) -> float:
    if cell in MISSING:
        return float("nan")
    plain = cell.translate(_PLAIN[mark])
    if cell[-1] != "%":
        return float(plain)
    return (
        float(f"{plain}e-2")
        if plain.replace(".", "").lstrip("+-").isdigit()
        else float(plain) / 100
    )


@dataclass(frozen=True)
class Spelling:
    """How a column writes its numbers."""

    marks: tuple[str, ...]  # the decimal marks under which all of it is numbers; none for text
    doubtful: str = ""  # a cell such as 1,234, whose value depends on the mark
    has_whole: bool = False  # whether a cell has no mark at all


def spelling(cells: Iterable[str]) -> Spelling:
    filled = [cell for cell in cells if cell not in MISSING]
    marks = tuple(mark for mark in MARKS if all(map(_NUMERALS[mark].fullmatch, filled)))
    if not marks or any(map(_CODE.fullmatch, filled)):
        return Spelling(())
    joined = "".join(filled)
    if sum(unit in joined for unit in _UNITS) > 1:  # dollars and euros are not one quantity
        return Spelling(())
    if len(marks) == 1:
        return Spelling(marks)
    marked = [cell for cell in filled if "." in cell or "," in cell]
    return Spelling(marks, marked[0] if marked else "", len(marked) < len(filled))


def decimal_mark(column: Spelling, seen: set[str], usual: str | None, chosen: str | None) -> str:
    """A column's mark: its own evidence, the caller's word, the marks `seen` elsewhere, custom."""
    if not column.doubtful:
        return column.marks[0]
    if chosen:
        return chosen
    if len(seen) == 1:
        return next(iter(seen))
    # 950 beside 1,250 looks more like thousands than like decimals.
    if not seen and usual and usual in column.doubtful and (usual == "." or not column.has_whole):
        return usual
    raise Ambiguous(
        f"Nothing in the file says whether {quoted(column.doubtful)} has decimals or thousands.",
        "decimal",
        {f"{to_number(column.doubtful, mark):.12g}": mark for mark in MARKS},
    )
