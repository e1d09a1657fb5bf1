"""Parses hand-written and spreadsheet tables, detecting separator, title rows and header."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path

from kgembed.core.errors import InputError, format_excerpt
from kgembed.core.libraries import require_library
from kgembed.io import streams
from kgembed.io.streams import StrPath, convert_errors, read_lines, require_file
from kgembed.sources.report import count_rows, count_skipped

type Cells = list[str]
type Line = tuple[int, str]  # its number and text
type RowPredicate = Callable[[Cells], bool]

SPACE = " "
SEPARATORS = ("\t", " ||| ", " :: ", "|", ";", ",", SPACE)  # least likely inside a cell first
# Separators of hand-written lists: `hot - cold`, `big: large, huge`.
_HAND_WRITTEN = (" = ", " => ", " -> ", " <-> ", " → ", " ↔ ", " – ", " - ", " vs ", " vs. ", ": ")
WORD_SEPARATORS = (*SEPARATORS[:3], *_HAND_WRITTEN, *SEPARATORS[3:])
QUOTE_REMEDY = "separate the columns with tabs, or put quotes around cells that hold the separator"
_MAX_HEADER_CELLS = 20  # these suffice to detect a header
_TITLE_ROWS = "title or header rows"
_SAMPLE_LINES = 2000
_MAX_TITLE_LINES = 10
_MIN_ROW_FRACTION = 0.6  # an earlier separator wins with this fraction of the best one's rows
_BULLET_FRACTION = 0.6  # bullets and `1.` are stripped if this fraction of the lines has them
_MAX_CELL_LINES = 5  # a quote that stays open for more lines is a literal character
_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_AMBIGUOUS_COMMA = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_OPENS_CELL = re.compile(r'(?:^|[\t,;])"[^"]+$')
_CLOSES_CELL = re.compile(r'[^"]*"(?:[\t,;]|$)')
_BULLET = re.compile(r"^ *(?:\d+[.)]|[-*•]) +")
_MARKDOWN_RULE = re.compile(r"[|+][|+:= ]*---[-|+:= ]*")  # under the header of a Markdown table


class Table:
    """A single-pass iterator over the rows of a text table.

    `is_valid` tests whether cells form a row of this table type; it determines the separator
    and the end of the title rows. `expected` describes such a row in error messages, which name
    `line`: the line number of the current row, or 0 before the iteration.
    """

    def __init__(
        self,
        path: StrPath,
        expected: str,
        is_valid: RowPredicate,
        separators: Sequence[str] = WORD_SEPARATORS,
    ) -> None:
        self._path, self._expected, self.line = path, expected, 0
        lines = read_table_lines(path)
        head = list(islice(lines, _SAMPLE_LINES))
        bullet_count = sum(bool(_BULLET.match(line)) for _, line in head)
        if bullet_count > max(1, _BULLET_FRACTION * len(head)):
            lines = ((number, _BULLET.sub("", line)) for number, line in chain(head, lines))
            head = list(islice(lines, _SAMPLE_LINES))
        self.separator, margin = self._choose_layout(head, is_valid, separators)
        rows = _split_lines(chain(head, lines), self.separator, margin)
        self._head, self._tail = list(islice(rows, len(head))), rows
        self._start = next(i for i, (_, cells) in enumerate(self._head) if _is_row(cells, is_valid))
        titles = [cells for _, cells in self._head[: self._start]]
        if len(titles) > _MAX_TITLE_LINES and not all(map(_has_hash_mark, titles)):
            self._start = 0  # they are invalid data rows
        numbers = (cell for row in self.sample for cell in row if "," in cell and is_number(cell))
        self._has_decimal_commas = not all(map(_AMBIGUOUS_COMMA.fullmatch, numbers))

    @property
    def sample(self) -> list[Cells]:
        """The first rows, without title rows and a popped header."""
        return [cells for _, cells in self._head[self._start :]]

    def pop_header(self, is_header: RowPredicate) -> Cells:
        """Remove and return the header row, or []. It is sought in the titles and first rows."""
        rows = [cells for _, cells in self._head]
        is_ragged = len(rows[self._start]) != len(rows[-1])  # so the first row may be a title
        candidates = self._start + (3 if is_ragged else 1)
        for index in reversed(range(min(candidates, len(rows)))):
            if is_header(rows[index][:_MAX_HEADER_CELLS]):
                number, _ = self._head.pop(index)
                count_skipped(_TITLE_ROWS, " ".join(rows[index]), number, is_expected=True)
                self._start = index
                return rows[index]
        return []

    def __iter__(self) -> Iterator[Cells]:
        """Yield the cells of each non-empty row."""
        for number, cells in self._head[: self._start]:
            is_title = len(cells) == 1 or cells[0].startswith(("#", ":"))  # else maybe a data row
            count_skipped(_TITLE_ROWS, " ".join(cells), number, is_expected=is_title)
        row_count = 0
        for number, cells in chain(self._head[self._start :], self._tail):
            self.line = number
            # `# animals` is a comment, but `#<tab>number sign` is a row.
            is_marked = cells[0].startswith("#") and _has_hash_mark(cells)
            if is_marked and (cells[0] != "#" or self.separator == SPACE or len(cells) == 1):
                self.skip_row("comment lines", cells, is_expected=True)
            else:
                row_count += 1
                yield cells
        count_rows(row_count)

    def skip_row(self, reason: str, cells: Cells, is_expected: bool = False) -> None:
        """Count the current row, which has `cells`, as skipped for `reason`."""
        count_skipped(reason, " ".join(cells), self.line, is_expected=is_expected)

    def parse_number(self, cell: str) -> float:
        """Parse `cell` as a finite float with a decimal point or comma."""
        if _AMBIGUOUS_COMMA.fullmatch(cell) and not self._has_decimal_commas:
            problem = f"the comma in {cell} may mark decimals or thousands"
            raise self.make_error(problem, "use a point")
        value = float(cell.replace(",", ".").replace("−", "-")) if is_number(cell) else math.nan
        if not math.isfinite(value):
            raise self.make_error(f"{format_excerpt(cell)!r} is not a number")
        return value

    def make_error(self, problem: str, remedy: str = "") -> InputError:
        """Return an error about the current row, if any. The default `remedy` describes a row."""
        position = f"{self._path}, line {self.line}" if self.line else self._path
        return InputError(f"{position}: {problem}; {remedy or f'each row needs {self._expected}'}")

    def _choose_layout(
        self, head: list[Line], is_valid: RowPredicate, separators: Sequence[str]
    ) -> tuple[str, int]:
        """Return the separator that gives the most valid rows, and its margin width."""
        scores = {}
        for separator in separators:
            if separator == SPACE or any(separator in line for _, line in head):
                rows = [cells for _, cells in _split_lines(head, separator, 0)]
                margin = _count_margin_columns(rows, is_valid)
                scores[separator, margin] = sum(_is_row(cells[margin:], is_valid) for cells in rows)
        best = max(scores.values(), default=0)
        if best <= max(0, len(head) - _MAX_TITLE_LINES) // 3:
            raise self.make_error("is not a table of the right kind" if head else "is empty")
        layouts = [layout for layout, score in scores.items() if score >= _MIN_ROW_FRACTION * best]
        if layouts[0][0] in SEPARATORS[:3]:
            return layouts[0]
        # In `Tür,door; gate`, the separator with no space after it was written by a program.
        explicit = [layout for layout in layouts if layout[0] != SPACE]
        tied = [layout for layout in explicit if scores[layout] == best]
        unspaced = [layout for layout in tied if _is_unspaced(layout[0], head)]
        if unspaced and not _is_unspaced(explicit[0][0], head):
            return unspaced[0]
        # `Hund, dog; hound` or `Tür, Pforte; door`
        if [separator for separator, _ in tied] == [";", ","] and not _is_unspaced(";", head):
            raise self.make_error("commas or semicolons may split its rows", "use tabs")
        return layouts[0]


def _is_unspaced(separator: str, head: list[Line]) -> bool:
    """Whether most lines of `head` contain `separator` with no space after it."""
    pattern = re.compile(re.escape(separator) + r"(?<! )\S")
    return 2 * sum(pattern.search(line) is not None for _, line in head) > len(head)


def read_table_lines(path: StrPath) -> Iterator[Line]:
    """Yield the line number and text of each line that is not blank or a Markdown rule."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        yield from _read_sheet_lines(path)
        return
    quote_line = -math.inf  # line number of an unclosed quote that starts a cell
    previous = ""
    row_tabs = quote_tabs = 0  # tab counts of the line before that quote, and of its own line
    for number, line in read_lines(path):
        if '"' in line and line.count('"') % 2:
            # If both lines have all the tabs of a row, the quotes are part of the text.
            are_rows = 0 < row_tabs <= min(quote_tabs, line.count("\t"))
            if number - quote_line < _MAX_CELL_LINES and _CLOSES_CELL.match(line) and not are_rows:
                raise InputError(f"{path}, line {quote_line}: a cell holds a line break; remove it")
            quote_line = number if _OPENS_CELL.search(line) else -math.inf
            quote_tabs = line.count("\t")
            row_tabs = previous.count("\t") or quote_tabs
        previous = line
        if number == 1:
            streams.reject_other_formats(path, line.encode(), "table")
        if line and not line.isspace() and not (line[0] in "|+" and _MARKDOWN_RULE.fullmatch(line)):
            yield number, line


def _read_sheet_lines(path: StrPath) -> Iterator[Line]:
    """Yield the rows of a workbook's one sheet as tab-separated lines."""
    with require_library(f"{path}, a spreadsheet,"):
        from python_calamine import CalamineError, CalamineWorkbook
    with convert_errors(f"{path}: is no readable spreadsheet", "save it again", CalamineError):
        book = CalamineWorkbook.from_path(require_file(path))
        with book:
            loaded = [book.get_sheet_by_name(n, load_merged_cells=True) for n in book.sheet_names]
    sheets = [sheet for sheet in loaded if sheet.height]
    if len(sheets) != 1:
        raise InputError(f"{path}: has {len(sheets)} sheets with data; give a file with one")
    rows = sheets[0].to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheets[0].merged_cell_ranges or ():  # applies to all its rows
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    for number, row in enumerate(rows, 1):
        texts = (f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row)
        cells = (" ".join(text.split()).replace('"', '""') for text in texts)
        if (line := "\t".join(f'"{cell}"' if '"' in cell else cell for cell in cells)).strip():
            yield number, line


def _split_lines(lines: Iterable[Line], separator: str, margin: int) -> Iterator[tuple[int, Cells]]:
    """Split `lines` into unquoted, stripped cells, without trailing empty ones or empty rows."""
    for number, line in lines:
        cells = line.split(None if separator == SPACE else separator)
        if '"' in line and len(separator) == 1:
            with suppress(csv.Error):  # the quotes belong to the text, as in `"on"-switch`
                (row,) = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
                row = [cell for cell in row if cell.strip() or separator != SPACE]
                cells = row if len(row) > 1 or separator != "\t" else cells
        cells = [cell.strip() for cell in cells[margin:]]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def pick_cells(cells: Cells, columns: Iterable[int | None]) -> Cells:
    """Return the `cells` in `columns`, with '' for a column that is None or missing."""
    return [cells[i] if i is not None and i < len(cells) else "" for i in columns]


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_pair(cells: Cells) -> bool:
    """Whether `cells` has at least two non-empty cells, and the second is not a number."""
    return sum(map(bool, cells)) >= 2 and not is_number(cells[1])


def _has_hash_mark(cells: Cells) -> bool:
    return bool(cells) and (cells[0] == "#" or cells[0].startswith("# "))


def _is_row(cells: Cells, is_valid: RowPredicate) -> bool:
    return is_valid(cells) and not _has_hash_mark(cells)


def _count_margin_columns(rows: list[Cells], is_valid: RowPredicate) -> int:
    """Count the leading columns that are empty or contain only row numbers."""
    body = rows[min(len(rows) // 3, _MAX_TITLE_LINES) :]
    data_rows = body + [cells for cells in rows if sum(map(bool, cells)) > 1]
    margin = min((next(i for i, cell in enumerate(row) if cell) for row in data_rows), default=0)
    counters = [cells[margin] for cells in body]
    if len(body) > 1 and all(counter.isdecimal() and len(counter) < 12 for counter in counters):
        is_consecutive = all(int(a) + 1 == int(b) for a, b in pairwise(counters))
        return margin + (is_consecutive and is_valid(body[-1][margin + 1 :]))
    return margin
