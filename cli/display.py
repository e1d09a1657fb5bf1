"""Shows a long command's progress and log messages on stderr."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from kgembed.core import progress

from .terminal import LogHandler, escape_controls

_LOG_INTERVAL_SECONDS = 30  # between progress lines, if stderr is not a terminal


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show progress bars with an ETA on a terminal, and periodic progress lines elsewhere."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    bars = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
    )

    @contextmanager
    def show_task(description: str, total: float | None) -> Iterator[progress.Advance]:
        description = escape_controls(description)
        task_id = bars.add_task(description, total=total)
        state = bars.tasks[-1]
        last_report = time.monotonic()

        def advance(amount: float) -> None:
            nonlocal last_report
            bars.advance(task_id, amount)
            if bars.disable and total and time.monotonic() - last_report > _LOG_INTERVAL_SECONDS:
                last_report = time.monotonic()
                eta = f", {state.time_remaining:,.0f} s left" if state.time_remaining else ""
                console.print(f"{description}: {state.percentage:.0f}%{eta}")

        try:
            yield advance
        finally:
            bars.remove_task(task_id)
        if (seconds := state.elapsed or 0) >= 1:
            console.print(f"{description}: {seconds:,.1f} s", style="dim")

    logger, handler = logging.getLogger("kgembed"), LogHandler(logging.INFO)
    previous_level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with bars, progress.use_listener(show_task):
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)
