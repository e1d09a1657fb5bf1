"""Prints output safe from terminal escapes, and runs a query for each line of stdin."""

import io
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

import click

import kgembed
from kgembed.io.streams import read_stdin_lines

type Results = list[dict[str, Any]]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def escape_controls(text: str) -> str:
    """Return `text` with its control characters as backslash escapes."""
    return _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], text)


def print_lines(lines: Iterable[str], err: bool = False) -> None:
    """Print each of `lines` as exactly one line, to stderr if `err`."""
    click.echo("\n".join(map(escape_controls, lines)), err=err)


def print_json(value: object) -> None:
    """Print `value` as one line of JSON."""
    click.echo(json.dumps(value))


def print_rows(rows: Iterable[Iterable[object]]) -> None:
    """Print `rows` in aligned columns on a terminal, and tab-separated otherwise."""
    cells = [
        [f"{cell:.3f}" if isinstance(cell, float) else escape_controls(str(cell)) for cell in row]
        for row in rows
    ]
    if sys.stdout.isatty():
        from rich.cells import cell_len, set_cell_size

        widths = [max(map(cell_len, column)) for column in zip_longest(*cells, fillvalue="")]
        cells = [["  ".join(map(set_cell_size, row, widths)).rstrip()] for row in cells]
    click.echo("".join("\t".join(row) + "\n" for row in cells), nl=False)


class LogHandler(logging.Handler):
    """Prints a record on stderr as one line without control characters, and a warning in yellow."""

    def emit(self, record: logging.LogRecord) -> None:
        colour = "yellow" if record.levelno >= logging.WARNING else None
        # While progress bars are shown, `sys.stderr` is a proxy that prints above them.
        click.secho(escape_controls(record.getMessage()), sys.stderr, fg=colour)


def prepare_streams() -> None:
    """Use UTF-8 for files and pipes, as for inputs. Escape what a terminal cannot encode."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    logging.lastResort = LogHandler(logging.WARNING)  # for commands that show no progress


def get_label(space: kgembed.Space, key: str, lang: str | None = None) -> str:
    """Return the label of the id `key`, or '' for a term or title, which needs none."""
    return next(iter(space.labels(key, lang)), "")


def run_queries(
    arguments: Sequence[str | None],
    get_results: Callable[..., Results],
    as_json: bool,
    key_space: kgembed.Space | None = None,
) -> None:
    """Print `get_results(*arguments)` or, without arguments, the results for each line of stdin.

    With `key_space`, the arguments are keys of that space, and their look-up steps are shown.
    An unknown key on one line of stdin does not stop the others, but makes the exit status 1.
    """
    is_piped = arguments[0] is None and not sys.stdin.isatty()
    is_batch = is_piped or (arguments[0] == "-" and not any(arguments[1:]))
    if None in arguments and not is_batch:
        raise click.UsageError(f"give {len(arguments)} argument(s) after SPACE, or lines on stdin")
    has_unknown_key = False
    for query in _read_queries(len(arguments)) if is_batch else [list(map(str, arguments))]:
        try:
            results = get_results(*query)
        except kgembed.UnknownKeyError as error:
            if not is_batch:
                raise
            has_unknown_key = True
            print_lines([f"Error: {error}"], err=True)
            if as_json:
                print_json({"query": query, "error": str(error), "suggestions": error.suggestions})
            continue
        # A number, or a term of a term base, is translated without a vector.
        resolved = [key_space.resolve(key) for key in query if key_space and key in key_space]
        if as_json:
            steps = {"resolved": list(map(asdict, resolved))} if resolved else {}
            print_json({"query": query, **steps, "results": results})
            continue
        for key, found in zip(query, resolved, strict=False):
            if found.step != "exact":
                print_lines([f"{key}: using {' + '.join(found.keys)} ({found.step})"], err=True)
        if not results:
            print_lines([f"Nothing found for {' '.join(query)[:80]}"], err=True)
        print_rows([*(query if is_batch else ()), *result.values()] for result in results)
    if has_unknown_key:
        sys.exit(1)


def _read_queries(field_count: int) -> Iterator[list[str]]:
    for line_number, line in read_stdin_lines("stdin"):
        if not (line := line.removeprefix("\ufeff")).strip():  # concatenated files keep their BOMs
            continue
        fields = [line] if field_count == 1 else line.strip().split("\t" if "\t" in line else None)
        if len(fields) != field_count:
            problem = f"stdin, line {line_number}: {len(fields)} field(s) instead of {field_count}"
            raise kgembed.InputError(f"{problem}; give {field_count} keys with tabs between them")
        yield fields
