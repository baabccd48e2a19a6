"""What the usual row of a table looks like, and how any other row compares with it."""

import re
from collections import Counter

from ...errors import InputError
from .grid import COMMENT, Grid, Row, cells_at, filled, label
from .numerals import MISSING, is_number, is_value, is_word, possible_marks
from .options import SPACES, Options, check_shape

_FOOTNOTE = re.compile(r"(?i)[*†]+ ?\w|©|.*\w:( |$)|\w+ ?=|(source|note|generated|exported)s?\W")


class Shape:
    """The `used` columns are mostly filled. `numeric` ones hold numbers, and `labels` words."""

    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid, self.options = grid, options
        first = options.first_row or (options.header or 0) + 1
        rows = [row for n in grid.sample(first, options.last_row) if any(row := grid[n])]
        if not rows:
            raise InputError("It has no rows of data." if first > 1 else "It is empty.")
        check_shape(1, max(map(len, rows)))
        valued = [row for row in rows if any(map(is_value, row))]
        rows = valued if 5 * len(valued) >= len(rows) else rows
        # The first rows may be titles, and a tie goes to the lowest.
        self.width = Counter(map(len, rows[len(rows) // 3 :][::-1])).most_common(1)[0][0]
        self.sample = [row for row in rows if len(row) == self.width]
        cells = dict(enumerate(zip(*self.sample[len(self.sample) // 4 :], strict=True)))
        self.used = [j for j, c in cells.items() if 2 * filled([*c]) >= len(c)]
        self.numeric = [j for j, c in cells.items() if sum(map(is_value, c)) > sum(map(is_word, c))]
        self.labels = [j for j in self.used if j not in self.numeric and {*cells[j]} - MISSING]
        self.patterns = Counter(map(self.pattern, self.sample))
        self.numbers = {j: [r[j] for r in self.sample if is_number(r[j])] for j in self.numeric}
        seen = {marks[0] for marks in map(possible_marks, self.numbers.values()) if len(marks) == 1}
        self.known_mark = options.decimal or (seen.pop() if len(seen) == 1 else None)
        self.mark = self.known_mark or ("," if grid.separator == ";" else ".")

    def pattern(self, row: Row) -> str:
        """Its name but for the digits, which S1 and S20 share, and so do two dates."""
        return re.sub(r"\d+", "0", "".join(cells_at(row, self.labels[:1])))

    def is_familiar(self, row: Row) -> bool:
        return bool(self.pattern(row)) and self.patterns[self.pattern(row)] > (row in self.sample)

    def values(self, row: Row) -> Row:
        return [*filter(is_value, cells_at(row, self.numeric))]

    def words(self, row: Row) -> Row:
        """The text that the row has where numbers belong."""
        return [*filter(is_word, cells_at(row, self.numeric))]

    def is_muddled(self, row: Row) -> bool:
        """Whether it mostly has words where numbers belong, or numbers where words do."""
        misplaced = len(self.words(row)) + sum(map(is_number, cells_at(row, self.labels)))
        return misplaced > len(self.values(row))

    def is_wide(self, row: Row) -> bool:
        return filled(row) >= max(min(2, len(self.used)), len(self.used) / 2, 1)

    def fits(self, row: Row) -> bool:
        """A row may stop before columns of text, such as remarks, but no number may go astray."""
        least = self.width if self.grid.separator == SPACES else max(self.numeric, default=0) + 1
        return len(row) >= least and not any(row[self.width :])

    def is_remark(self, row: Row) -> bool:
        """Whether it starts as a comment or a footnote does, with no numbers to say otherwise."""
        is_marked = COMMENT.match(label(row)) or _FOOTNOTE.match(label(row))
        has_numbers = len(self.values(row)) > 1 and self.fits(row) and not self.words(row)
        return bool(is_marked) and (label(row) == "#" or not (has_numbers or self.is_familiar(row)))

    def could_be_sample(self, row: Row) -> bool:
        if not self.fits(row) or self.is_muddled(row) or self.is_remark(row):
            return False
        return bool(self.values(row)) or self.is_familiar(row) or MISSING.issuperset(row)

    def is_sample(self, row: Row) -> bool:
        if not self.numeric:
            return self.is_wide(row) and not self.is_remark(row)
        has_values = self.is_wide(row) and any(self.values(row))
        return has_values and self.could_be_sample(row[: self.width])
