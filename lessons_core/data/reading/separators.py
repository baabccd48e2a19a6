"""Split lines into cells, and propose what separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from ...errors import InputError
from .numerals import MISSING, is_number, is_value, is_word
from .options import ALIGNED, NO_SEPARATOR, SPACES, Ambiguous, quoted

# Each with what it must make up for, since commas and spaces also occur inside cells.
_HANDICAPS = {"\t": 0, ";": 0, "|": 0.01, ",": 0.02, SPACES: 0.3}


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as problem:
        raise InputError(f"A line cannot be split into cells ({problem}).") from None


def propose_separator(top: list[str], sample: list[str], decimal: str | None) -> str:
    """The separator that gives rows of one length, a header as long, and the most numbers."""
    lines = sample[len(sample) // 3 :]  # past most titles
    scores = {s: score - cost for s, cost in _HANDICAPS.items() if (score := _score(top, lines, s))}
    best = max(scores, key=scores.__getitem__, default=NO_SEPARATOR)
    numbers = [line for line in lines if is_value(line.strip())]
    if best in (",", SPACES) and 2 * len(numbers) > len(lines):  # such as 3,14 or 12 345
        above = [line for line in top[: len(top) // 2 + 1] if is_word(line) and ", " not in line]
        if above or best == SPACES:
            return best if not above or best in above[-1] else NO_SEPARATOR
        ends = [line.partition(",")[2] for line in numbers]
        if decimal or any(re.match(r"$|0\d", end) for end in ends):  # no count is written 05
            return best if decimal == "." and all(ends) else NO_SEPARATOR
        if len({*map(len, ends)}) == 1 or not any(re.search("[1-9]0+$", end) for end in ends):
            answers = {"one column": {"decimal": ","}, "two columns": {"decimal": "."}}
            raise Ambiguous(f"The line {quoted(numbers[0])} could be one number or two.", answers)
    if best in (SPACES, NO_SEPARATOR) and len({*map(len, split(lines, SPACES))}) > 1:
        gaps = find_gaps(sample)
        cells = [cell.split() for line in lines for cell in cut(line, gaps)]
        numbers_in_a_cell = max(sum(map(is_number, words)) for words in cells)
        return ALIGNED if gaps and lines[3:] and numbers_in_a_cell == 1 else best
    return best


def _score(top: list[str], lines: list[str], separator: str) -> float:
    rows = [row for line in lines for row in split([line], separator) if len(row) > 1]
    if 2 * len(rows) < max(1, len(lines)):
        return 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:50]]
    numbers = sum(map(is_value, cells)) / max(1, sum(cell not in MISSING for cell in cells))
    # A comma before a space is more likely from a sentence than from a header.
    heads = (split([line], separator) for line in top if not re.search(r", |^\W*\d|^#", line))
    headed = any(len(row) == width and all(map(is_word, row[:20])) for [row] in heads)
    has_decimals = separator == SPACES and any("," in c[:-1] and is_number(c) for c in cells)
    score = count / len(lines) + numbers + (headed + (has_decimals and "\t" not in lines[0])) / 2
    return score if numbers or separator != SPACES else 0


def find_gaps(sample: list[str]) -> list[tuple[int, int]]:
    """The stretches between aligned columns, which are blank in every line of data."""
    values = {line: sum(map(is_value, line.split())) for line in sample}
    usual = median(values.values()) if values else 0
    lines = [line for line in sample if 2 * values[line] >= usual]
    used = {i for line in lines for i, character in enumerate(line) if character != " "}
    gaps = [(a + 1, b) for a, b in pairwise(sorted(used)) if b > a + 1]
    # A single space parts columns only if one of them holds numbers.
    columns = zip(*(cut(line, gaps) for line in lines), strict=False)
    is_text = [any(map(is_word, cells[len(cells) // 3 :])) for cells in columns]
    return [(a, b) for j, (a, b) in enumerate(gaps) if b > a + 1 or not all(is_text[j : j + 2])]


def cut(line: str, gaps: list[tuple[int, int]]) -> list[str]:
    """The cells of a line of aligned columns. A title, which runs across the gaps, stays whole."""
    padded = line.ljust(gaps[-1][1] + 1 if gaps else 0)
    cuts = [max(padded.find("  ", a, b + 1), padded.find(" ", a, b)) for a, b in gaps]
    if -1 in cuts:
        return line.split() if len(line.split()) == len(gaps) + 1 else re.split("  +", line.strip())
    return [line[a:b].strip() for a, b in pairwise([0, *cuts, len(line)])]
