"""Numbers as people write them: 1234.5, 1.234,5, 1 234,5, −7, 12%, $1,200."""

import re
from decimal import Decimal
from functools import lru_cache

# In a column of numbers these mean "no value". In a column of text they stay: NA is Namibia.
_WORDS = "NaN -nan NA <NA> N/A n.a. … null none missing #N/A #NV #DIV/0! #VALUE! #NUM! #REF! #NAME?"
MISSING = {case(w) for w in _WORDS.split() for case in (str, str.lower, str.upper, str.capitalize)}
MISSING |= {"#NULL!", *(mark * times for mark in "-–—?.*:" for times in range(8))}
MARKS = (".", ",")

_SPACERS = " \u00a0\u202f\u2009'’"
_UNITS = "$€£¥₹%"


def _numeral(mark: str, grouper: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{grouper}{_SPACERS}]\d{{3}})+|(?:[{grouper}]\d\d)+,\d{{3}})"
    digits = rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+−]?\d+)?"
    before, after = rf"(?:[$€£¥₹][{_SPACERS}]?|\A[$€£¥₹]-)?", rf"(?:[{_SPACERS}]?[{_UNITS}])?"
    return re.compile(rf"[-+−–]?(?:{before}{digits}{after}|(?i:inf|infinity))", re.ASCII)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_SIGNS = dict.fromkeys(_SPACERS + _UNITS + ".,", "") | {"−": "-", "–": "-"}
_PLAIN = {mark: str.maketrans(_SIGNS | {mark: "."}) for mark in MARKS}
# Digits that a number would lose: leading zeros, or more than a float can hold.
CODE = re.compile(r"0\d+|\d{16,}")
FLAG = re.compile(r"(?<=\d)( ?[*#†‡]+| [a-zA-Z]{1,3})$")  # as in 51.6* and 78115 b
FLAGGED = re.compile(r"(-?[\d.,]+|:)( ?[*#†‡]+| [bcdefnprsuz]{1,3})")  # the letters of Eurostat
_QUALIFIED = re.compile(
    rf"[<>≤≥~]=? ?-?[\d.,]+|\(-?[\d.,]+\)|-?[\d.,]+ [a-z]|{FLAGGED.pattern}"
    r"|(?i:n\.?d\.?|b\.?d\.?l\.?|< ?(lod|loq|dl))"
)


def is_number(cell: str) -> bool:
    return bool(_NUMERALS["."].fullmatch(cell) or _NUMERALS[","].fullmatch(cell))


@lru_cache(4096)
def is_value(cell: str) -> bool:
    """Whether it is a number, or a result that stands for one, such as <0.5."""
    return is_number(cell) or bool(_QUALIFIED.fullmatch(cell))


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_value(cell)


def possible_marks(cells: list[str]) -> list[str]:
    """The decimal marks under which all of these are numbers of one quantity."""
    marks = [mark for mark in MARKS if all(map(_NUMERALS[mark].fullmatch, cells))]
    joined = "".join(cells) if marks else ""
    return marks if sum(unit in joined for unit in _UNITS) < 2 else []


def to_number(cell: str, mark: str) -> float:
    if not _NUMERALS[mark].fullmatch(cell):
        return float("nan")
    plain = cell.translate(_PLAIN[mark])
    return float(Decimal(plain).scaleb(-2) if cell[-1] == "%" else plain)
