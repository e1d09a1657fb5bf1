"""Reads a wiki's language links and page properties from mysqldump files, with no database."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from kgembed.core.arrays import Longs
from kgembed.core.errors import InputError
from kgembed.core.keys import make_wiki_prefix
from kgembed.core.strings import StringTable
from kgembed.io.streams import read_byte_lines
from kgembed.language.languages import get_wikimedia_code
from kgembed.sources.wikipedia._sql import make_link_keys, split_rows

type RowBatches = Iterator[tuple[Longs, StringTable, StringTable]]
type LinkBatches = Iterator[tuple[Longs, StringTable]]  # page ids, and the keys that they link to

_HEADER_LINES = 500
_BATCH_ROWS = 1 << 14
_DATABASE = re.compile(rb"-- Host: .*Database: (\w+)")
_CREATE = re.compile(rb"CREATE TABLE (?:IF NOT EXISTS )?`?(\w+)")
_COLUMN = re.compile(rb"\s*`(\w+)`")
_INSERT = re.compile(r"(?:INSERT|REPLACE)[^(]*?(?:\([^()]*\)\s*)?VALUES\s*")


def read_langlinks(path: Path, is_selected: Callable[[str], bool] = bool) -> LinkBatches:
    """Yield the links in the table at `path` into the languages for which `is_selected` holds."""
    for pages, codes, titles in read_columns(path, "langlinks", ("ll_from", "ll_lang", "ll_title")):
        wiki_ids = (distinct_codes := StringTable()).add_all(codes)
        languages = (get_wikimedia_code(code) or "" for code in distinct_codes)
        wikis = [(code if is_selected(code) else "", make_wiki_prefix(code)) for code in languages]
        is_kept, keys = make_link_keys(titles, wiki_ids, wikis)
        yield pages[is_kept], keys


def read_page_props(path: Path) -> RowBatches:
    """Yield the page ids, property names and values in the table at `path`."""
    return read_columns(path, "page_props", ("pp_page", "pp_propname", "pp_value"))


def read_table_header(path: Path, table: str) -> tuple[str, list[str]]:
    """Return the database ('' if undeclared) and columns of `table`, which `path` must define."""
    database, name, columns = "", "", []
    for _, line in islice(read_byte_lines(path), _HEADER_LINES):
        if match := _DATABASE.match(line):
            database = match[1].decode()
        elif match := _CREATE.search(line):
            name = match[1].decode()
        elif name and (match := _COLUMN.match(line)):
            columns.append(match[1].decode())
        elif name == table and line.startswith(b")"):
            return database, columns
        elif name and name != table:
            break
    problem = f"holds the table {name}" if name not in ("", table) else "has no full CREATE TABLE"
    raise InputError(f"{path}: {problem}; download the wiki's {table}.sql.gz again, or remove it")


def read_columns(path: Path, table: str, selected: Sequence[str]) -> RowBatches:
    """Yield batches of the `selected` columns: a number and two strings."""
    _, columns = read_table_header(path, table)
    if missing := [name for name in selected if name not in columns]:
        raise InputError(f"{path}: has no column {missing[0]}; download {table}.sql.gz again")
    ids, names, values = array("q"), StringTable(), StringTable()
    in_insert, is_incomplete, line_number = False, False, 0
    for line_number, raw_line in read_byte_lines(path):
        line = raw_line.decode(errors="replace").strip()
        insert = None if in_insert else _INSERT.match(line)
        if not (in_insert or insert) or not line:
            if line.endswith(");") and "," in line:  # rows whose INSERT is damaged
                raise _make_error(path, line_number)
            if "ABLE KEYS" in line:  # DISABLE before the rows and ENABLE after them
                is_incomplete = "DISABLE" in line
            continue
        rows = bytearray(line[insert.end() if insert else 0 :], "utf-8")
        batch = dict(zip(selected, (ids, names, values), strict=True))
        if not split_rows(rows, list(map(batch.get, columns)), columns.index(selected[0])):
            raise _make_error(path, line_number)
        in_insert = not line.endswith(";")
        if len(ids) >= _BATCH_ROWS:
            yield np.asarray(ids), names, values
            ids, names, values = array("q"), StringTable(), StringTable()
    if in_insert or is_incomplete:
        raise _make_error(path, line_number)
    yield np.asarray(ids), names, values


def _make_error(path: Path, line_number: int) -> InputError:
    return InputError(f"{path}, line {line_number}: truncated or corrupt; download it again")
