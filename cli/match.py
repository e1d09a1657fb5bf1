"""`kgembed match`: joins a table of names with their matching candidates."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import click

import kgembed
from kgembed.core.keys import make_unique_name
from kgembed.io.outputs import check_output, write_atomically
from kgembed.matching.matcher import MAX_NAME_LENGTH
from kgembed.sources.name_lists import read_name_list
from kgembed.sources.tables import Cells

from .parameters import make_command
from .terminal import escape_controls, get_label, print_json, print_lines, print_rows

_NEGATIVE_NUMBER = re.compile(r"-(?:0|[1-9]\d{0,13})(?:[.,]\d+)?")
# In many locales, a spreadsheet also starts a cell after a semicolon.
_FORMULA_START = re.compile(r"^(?=\s*[-=+@])|(?<=;)(?=[-=+@])")


@make_command()
def match(space: str, names: Path, candidates: Path | None, **options: Any) -> None:
    """Find each of NAMES among CANDIDATES, with its probability.

    Each file has a name on each line, or is a table. Its other columns are carried along.

    \b
    Examples:
      kgembed match space.h5 orders.csv catalogue.csv --column item -o matched.csv
      kgembed match space.h5 diagnoses.txt --among DOID: --lang de
    """
    column, *candidate_columns = map(options.pop, ("column", "candidate_column", "id_column"))
    output, force, as_json = map(options.pop, ("output", "force", "as_json"))
    if (candidates is None) == (options["among"] is None):
        raise click.UsageError("give either CANDIDATES or --among")
    if candidates is None and any(candidate_columns):
        raise click.UsageError("--candidate-column and --id-column need CANDIDATES, not --among")
    if output and as_json:
        raise click.UsageError("--output writes a table; redirect the output of --json instead")
    if output:
        check_output(output, force, filter(None, [space, names, candidates]))
    if output and output.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
        raise click.UsageError(f"--output cannot write {output.suffix}; use .csv or .tsv")
    loaded, table = kgembed.load(space), read_name_list(names, column)
    texts = table.get_column(column, MAX_NAME_LENGTH)
    if candidates:
        headers, cells_by_key, names_by_key = _read_candidates(candidates, *candidate_columns)
        rankings = loaded.match(texts, names_by_key, **options)
    else:
        headers, rankings = ["match", "match_label"], loaded.match(texts, **options)
        cells_by_key = {key: [key, get_label(loaded, key)] for top in rankings for key, _ in top}

    if as_json:
        row_keys, result_keys = _make_unique(table.header), _make_unique(headers)
        for text, cells, ranking in zip(texts, table.rows.values(), rankings, strict=True):
            scored = ((cells_by_key[key], score) for key, score in ranking)
            results = [dict(zip(result_keys, found, strict=True), score=s) for found, s in scored]
            row = dict(zip(row_keys, cells, strict=True))
            print_json({"query": [text], "row": row, "results": results})
    else:
        rows = [_make_unique([*table.header, *headers, "score"])]
        for cells, ranking in zip(table.rows.values(), rankings, strict=True):
            matches = [[*cells, *cells_by_key[key], f"{score:.3f}"] for key, score in ranking]
            rows += matches or [cells + [""] * (len(headers) + 1)]  # a left join
        _write_table(rows, output, force)
    print_lines([f"Matched {sum(map(bool, rankings)):,} of {len(rankings):,} names"], err=True)


def _read_candidates(
    path: Path, column: str | None, id_column: str | None
) -> tuple[Cells, dict[str, Cells], dict[str, list[str]]]:
    """Return the output's headers, and by key each candidate's first row and its names."""
    table = read_name_list(path, column)
    texts = table.get_column(column, MAX_NAME_LENGTH)
    ids = table.get_column(id_column, MAX_NAME_LENGTH) if id_column else [""] * len(texts)
    rows, names = dict[str, Cells](), defaultdict(list)
    for row_id, name, cells in zip(ids, texts, table.rows.values(), strict=True):
        key = row_id or repr(cells)  # identical rows count once
        names[key].append(name)
        rows.setdefault(key, cells)
    headers = [f"match_{header}" for header in table.header]
    return headers if len(headers) > 1 else ["match"], rows, names


def _make_unique(headers: Cells) -> Cells:
    """Number the repeats among `headers`: a second `score` becomes `score_2`."""
    unique = dict[str, None]()
    for header in headers:
        unique[make_unique_name(header, unique, "_")] = None
    return list(unique)


def _escape_cell(cell: str, is_csv: bool) -> str:
    """Escape `cell` against terminal control sequences and spreadsheet formula injection."""
    if _NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    cell = _FORMULA_START.sub("'", cell)
    if is_csv:  # its quotes protect line breaks and tabs
        return re.sub(r"[^\n\t]+", lambda run: escape_controls(run[0]), cell)
    return "'" * cell.startswith('"') + escape_controls(cell)


def _write_table(rows: list[Cells], output: Path | None, force: bool) -> None:
    """Write `rows` to `output` as CSV or TSV, or to stdout if `output` is None."""
    is_csv = output is not None and output.suffix.lower() == ".csv"
    escaped = ([_escape_cell(cell, is_csv) for cell in row] for row in rows)
    if output is None:
        return print_rows(escaped)
    encoding = "utf-8-sig" if is_csv else "utf-8"  # Excel needs the byte order mark
    with write_atomically(output, force) as path, path.open("w", -1, encoding, newline="") as file:
        if is_csv:
            csv.writer(file).writerows(escaped)
        else:
            file.writelines("\t".join(row) + "\n" for row in escaped)
