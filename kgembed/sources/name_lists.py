"""Reads a list of names, or a table that has them in one of its columns, without losing a cell."""

import csv
import logging
from pathlib import Path
from typing import NamedTuple

from kgembed.core.errors import InputError, format_excerpt
from kgembed.io.streams import read_lines, require_file
from kgembed.sources.tables import QUOTE_REMEDY, Cells, pick_cells, read_table_lines

NAME_HEADERS = ("name", "label", "title", "term", "query", "text", "description")  # by priority
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\0"
_SAMPLE_LINES = 20

log = logging.getLogger(__name__)


class NameList(NamedTuple):
    """Rows padded to the width of `header`, which is generated if the file has none."""

    path: Path
    header: Cells
    rows: dict[int, Cells]  # by line number

    def get_column(self, column: str | None, max_length: int) -> list[str]:
        """Return the cells of `column`, a header name or 1-based number. None selects the names."""
        index = 0 if column is None and len(self.header) == 1 else _find_column(self.header, column)
        if column and column.isdecimal():
            index = int(column) - 1 if 0 < int(column) <= len(self.header) else None
        if index is None:
            raise _make_column_error(self.path, self.header, column)
        for number, cells in self.rows.items():
            if (length := len(cells[index])) > max_length:
                problem = f"a cell of {length:,} characters is over the limit of {max_length:,}"
                remedy = "shorten it, or choose another column"
                raise InputError(f"{self.path}, line {number}: {problem}; {remedy}")
        return [cells[index].strip() for cells in self.rows.values()]


def read_name_list(path: Path, column: str | None) -> NameList:
    """Read `path`. Its header is a first row that contains `column` or one of `NAME_HEADERS`.

    Without `column`, a tab or the suffix `.csv`, each line is one name, even if it has commas.
    """
    if not require_file(path).is_file():
        raise InputError(f"{path}: is a pipe or a device; save the names in a file")
    if (first := next(read_table_lines(path), None)) is None:
        raise InputError(f"{path}: is empty; give a name on each line, or a table")
    lines, start = [line for _, line in read_lines(path)], first[0] - 1
    while not lines[-1]:
        lines.pop()
    is_csv = ".csv" in map(str.lower, path.suffixes)
    options = _SEPARATORS if is_csv or column not in (None, "1") else "\t"
    separator, header_index = _detect_layout(lines[start : start + _SAMPLE_LINES], options, column)
    if header_index:
        log.warning(f"{path}: skipped the lines above the header, line {start + header_index + 1}")
    start += header_index or 0
    rows = _parse_rows(path, lines, start, separator)
    header = ["name"] if separator == _NO_SEPARATOR else []
    if header_index is not None or (is_csv and column is None):
        header = rows.pop(start + 1)
        if header_index is None and len(header) == 1:
            name = header[0][:40]
            log.warning(f"{path}: {name!r} is the header; if it is a name, choose column 1")
    elif column and not column.isdecimal():
        raise _make_column_error(path, rows[start + 1], column)
    for number, cells in rows.items():
        if header and separator != "\t" and any(cells[len(header) :]):
            problem = f"{len(cells)} cells under {len(header)} headings"
            raise InputError(f"{path}, line {number}: {problem}; {QUOTE_REMEDY}")
    width = max(map(len, [header, *rows.values()]))
    header += [f"column{number}" for number in range(len(header) + 1, width + 1)]
    return NameList(path, header, {n: pick_cells(row, range(width)) for n, row in rows.items()})


def _detect_layout(lines: list[str], separators: str, column: str | None) -> tuple[str, int | None]:
    """Return the separator of `lines`, and the index of the header among them, or None."""
    for index, line in enumerate(lines):
        for separator in separators:
            cells = [cell.strip('" ') for cell in line.split(separator)]
            # A title has one cell, so a data row with a cell `name` is no header.
            is_first = all(sum(map(bool, title.split(separator))) < 2 for title in lines[:index])
            if len(cells) > 1 and is_first and _find_column(cells, column) is not None:
                return separator, index
    if _find_column([lines[0].strip('" ')], column) is not None:
        return _NO_SEPARATOR, 0
    used = (s for s in separators if 2 * sum(s in line for line in lines) > sum(map(bool, lines)))
    return next(used, _NO_SEPARATOR), None


def _parse_rows(path: Path, lines: list[str], start: int, separator: str) -> dict[int, Cells]:
    """Return the rows from `lines[start]` on, by line number. A quoted cell may span lines."""
    is_spaced = f"{separator} " in lines[start]
    terminated = (f"{line}\n" for line in lines[start:])
    reader = csv.reader(terminated, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    rows, number = {}, start + 1
    try:
        for cells in reader:
            rows[number], number = cells, start + reader.line_num + 1
    except csv.Error as error:
        if separator in ("\t", _NO_SEPARATOR):  # the quotes belong to the text: `"on" switch`
            return dict(enumerate((line.split(separator) for line in lines[start:]), start + 1))
        remedy = "close each quoted cell, and double the quotes inside it"
        raise InputError(f"{path}, line {number}: invalid CSV ({error}); {remedy}") from error
    return rows


def _find_column(header: Cells, column: str | None) -> int | None:
    folded = [cell.strip().casefold() for cell in header]
    names = NAME_HEADERS if column is None or column.isdecimal() else [column.casefold()]
    return next((folded.index(name) for name in names if name in folded), None)


def _make_column_error(path: Path, row: Cells, column: str | None) -> InputError:
    problem = f"has no column {column!r}" if column else "has several columns"
    option, found = "--column or --candidate-column", format_excerpt(", ".join(row))
    return InputError(f"{path}: {problem}; give a heading or number as {option} ({found})")
