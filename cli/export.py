"""`kgembed export`: writes a space in the formats of other tools."""

import io
import sys
from pathlib import Path
from typing import Any, cast

import click

import kgembed
from kgembed.exports.file_formats import FORMATS, list_output_paths
from kgembed.io.outputs import check_output
from kgembed.io.streams import read_lines, read_stdin_lines

from .display import showing_progress
from .parameters import make_command


@make_command(format=FORMATS)
def export(space: Path, output: Path, lang: list[str], keys: Path | None, **options: Any) -> None:
    """Write a space, or a part of it, for another tool.

    \b
    Examples:
      kgembed export space.h5 all.bin
      kgembed export space.h5 german.txt.gz --lang de --kind term
      kgembed export space.h5 map.tsv --kind entity --top 5000
      kgembed export space.h5 small.h5 --lang de,en --size 100MB
    """
    if keys:
        stdin = cast(io.IOBase, sys.stdin.buffer) if str(keys) == "-" else None
        for path in list_output_paths(output, options["format"]):
            check_output(path, options["force"], [space, stdin or keys])
        lines = read_stdin_lines("the keys") if stdin else read_lines(keys)
        options["keys"] = [line for _, line in lines if line.strip()]
    with showing_progress():
        paths = kgembed.load(space).export(output, lang=",".join(lang), **options)
    for path in paths:
        click.echo(f"Wrote {path}")
