"""`kgembed evaluate`: scores on test sets, for one space or several side by side."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from math import isnan
from pathlib import Path
from typing import Any, get_args

import click

from kgembed.evaluation import Score, Task, read_sets, score_sets

from .display import showing_progress
from .parameters import make_command
from .terminal import print_lines


@make_command(task=get_args(Task))
def evaluate(space: Path, compare: list[Path], as_json: bool, **options: Any) -> None:
    """Score a space or a vector file on test sets.

    FILES may be directories. The score counts every item, so a missing word lowers it. Beside it
    are the score on the covered items alone, and their share.

    \b
    Examples:
      kgembed evaluate space.h5 en-simlex999.txt de-en.5000-6500.txt
      kgembed evaluate space.h5 test-sets/ --compare GoogleNews.bin
      kgembed evaluate space.h5 pairs.csv --languages en,de --json
    """
    codes = languages.split(",") if (languages := options.pop("languages")) else ()
    sets = read_sets(options.pop("files"), options.pop("task"), codes)
    with showing_progress():
        results = {str(path): score_sets(path, sets, **options) for path in (space, *compare)}
    if not as_json:
        return print_lines(_format_table(results))
    rows = [{"space": path, **asdict(s)} for path, scores in results.items() for s in scores]
    rows = [row | {"covered_score": None} if isnan(row["covered_score"]) else row for row in rows]
    click.echo(json.dumps(rows, ensure_ascii=False, indent=2))


def _format_table(results: dict[str, list[Score]]) -> Iterator[str]:
    """Yield a line per test set, with a group of three columns for each space in `results`."""
    sets = [(s.name, s.languages, s.metric, f"{s.items:6,}") for s in next(iter(results.values()))]
    columns = list(zip([""] * 4, ("set", "languages", "metric", " items"), *sets, strict=True))
    for path, scores in results.items():
        columns.append((path, " score covered coverage", *map(_format_score, scores)))
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "   ".join(map(str.ljust, row, widths)).rstrip()


def _format_score(score: Score) -> str:
    covered = "-" if isnan(score.covered_score) else f"{score.covered_score:.3f}"
    return f"{score.score:6.3f} {covered:>7} {score.coverage:8.1%}"
