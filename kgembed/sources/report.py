"""Shared by all readers: language selection, and reports of skipped input."""

import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from itertools import islice

from kgembed.core.errors import InputError, format_excerpt
from kgembed.io.streams import StrPath
from kgembed.sources.records import Record

log = logging.getLogger(__name__)

type Languages = Collection[str] | None  # None selects all languages

_BATCH_SIZE = 256
_MAX_EXAMPLE_COUNT = 3
_LOG_LEVELS = {True: logging.INFO, False: logging.WARNING}  # by `is_expected`
_COUNTED_NOUN = re.compile(r"\b(row|line|fact|pair|record|name|lemma|definition)s\b")


def is_selected(language: str | None, languages: Languages) -> bool:
    """Whether `language` is in `languages`. None as `language` is never selected."""
    return language is not None and (languages is None or language in languages)


@dataclass
class SkippedInput:
    """The input skipped for one reason. If `is_expected`, valid files have such input too."""

    reason: str  # a plural noun phrase
    is_expected: bool = True
    count: int = 0
    examples: list[tuple[int | None, str]] = field(default_factory=list)  # line number and text

    def __str__(self) -> str:
        shown = self.examples[: 1 if self.is_expected else None]
        texts = ((f"line {line}: " if line else "") + format_excerpt(text) for line, text in shown)
        return f"{_format_count(self.count, self.reason)} ({'; '.join(texts)})"


@dataclass
class SourceReport:
    """Statistics of one source, logged as a single line."""

    row_count: int = 0
    row_unit: str = ""  # such as `records`; empty if the reader counts no rows
    fact_count: int = 0
    fact_unit: str = "facts"
    example: str = ""
    skipped: dict[str, SkippedInput] = field(default_factory=dict)  # by reason
    omissions: list[str] = field(default_factory=list)  # descriptions without a count

    @property
    def log_level(self) -> int:
        return _LOG_LEVELS[all(skipped.is_expected for skipped in self.skipped.values())]

    def log_skipped(self, path: StrPath) -> None:
        """Log a line for each kind of input that was skipped in `path`."""
        for skipped in self.skipped.values():
            log.log(_LOG_LEVELS[skipped.is_expected], f"{path}: skipped {skipped}")

    def __str__(self) -> str:
        rows = f"{_format_count(self.row_count, self.row_unit)} as " if self.row_unit else ""
        example = f", such as {format_excerpt(self.example)}" if self.example else ""
        skipped = " and ".join([*map(str, self.skipped.values()), *self.omissions]) or "nothing"
        facts = _format_count(self.fact_count, self.fact_unit)
        return f"read {rows}{facts}{example}; skipped {skipped}"


_report: ContextVar[SourceReport | None] = ContextVar("source_report", default=None)


@contextmanager
def collect_report() -> Iterator[SourceReport]:
    """Collect the readers' counts inside the `with` block into a new report."""
    with _report.set(report := SourceReport()):
        yield report


@contextmanager
def log_report(path: StrPath) -> Iterator[SourceReport]:
    """Like `collect_report`, and log the report as one line on exit."""
    with collect_report() as report:
        yield report
    log.log(report.log_level, f"{path}: {report}")


def count_rows(count: int, unit: str = "rows") -> None:
    """Add `count` rows to the current report; `unit` is the plural noun shown with them."""
    if report := _report.get():
        report.row_count, report.row_unit = report.row_count + count, unit or report.row_unit


def count_skipped(
    reason: str, example: str, line: int | None = None, *, count: int = 1, is_expected: bool = False
) -> None:
    """Add `count` items that were skipped for `reason` to the current report."""
    if report := _report.get():
        if not (skipped := report.skipped.get(reason)):
            skipped = report.skipped[reason] = SkippedInput(reason)
        skipped.count += count
        skipped.is_expected &= is_expected
        if len(skipped.examples) < _MAX_EXAMPLE_COUNT and (line, example) not in skipped.examples:
            skipped.examples.append((line, example))


def add_report(other: SourceReport, line_offset: int = 0) -> None:
    """Add a worker's report, whose line numbers are short by `line_offset`, to the current one."""
    count_rows(other.row_count, other.row_unit)
    for reason, skipped in other.skipped.items():
        for index, (line, text) in enumerate(skipped.examples):
            count, line = 0 if index else skipped.count, line and line + line_offset
            count_skipped(reason, text, line, count=count, is_expected=skipped.is_expected)


def require_records(records: Iterator[Record], path: StrPath, remedy: str) -> Iterator[Record]:
    """Yield `records`, or raise an `InputError` with `remedy` if the file `path` has none.

    If no report is being collected, the skipped input is logged at the end.
    """
    report, is_empty = _report.get() or SourceReport(), True
    context = copy_context()  # a suspended generator must not change its consumer's
    context.run(_report.set, report)
    while batch := context.run(list, islice(records, _BATCH_SIZE)):
        is_empty = False
        yield from batch
    if report is not _report.get():
        report.log_skipped(path)
    if is_empty:
        raise make_no_records_error(path, remedy)


def make_no_records_error(path: StrPath, remedy: str) -> InputError:
    return InputError(f"{path}: holds no names or relations to use; {remedy}")


def _format_count(count: int, plural: str) -> str:
    return _COUNTED_NOUN.sub(r"\1", f"1 {plural}", count=1) if count == 1 else f"{count:,} {plural}"
