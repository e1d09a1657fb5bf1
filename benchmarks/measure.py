"""Times calls and whole processes, and prints tables."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

KGEMBED = str(Path(sys.executable).with_name("kgembed"))


@dataclass(frozen=True)
class CommandResult:
    seconds: float
    megabytes: float
    stdout: str
    stderr: str
    samples: list[tuple[float, ...]]  # (Unix time, system-wide CPU seconds, resident MB)


def time_call(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def run_command(*command: object, stdin: str = "", poll_seconds: float = 0.1) -> CommandResult:
    """Run `command`; measure wall time and peak RSS, summed over the process and its children."""
    open_temporary = partial(tempfile.TemporaryFile, "w+", encoding="utf-8")
    with (
        open_temporary() as stdin_file,
        open_temporary() as stdout_file,
        open_temporary() as stderr_file,
    ):
        stdin_file.write(stdin)
        stdin_file.seek(0)
        start = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), stdin=stdin_file, stdout=stdout_file, stderr=stderr_file
        )
        samples = [_take_sample(0)]
        while process.poll() is None:
            with suppress(psutil.Error):
                processes = [process, *process.children(recursive=True)]
                samples.append(_take_sample(sum(member.memory_info().rss for member in processes)))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(poll_seconds)
        seconds = time.perf_counter() - start
        stdout_file.seek(0)
        stderr_file.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{stderr_file.read()[-3000:]}")
        return CommandResult(
            seconds,
            max(sample[2] for sample in samples),
            stdout_file.read(),
            stderr_file.read(),
            samples,
        )


def _take_sample(resident_bytes: int) -> tuple[float, ...]:
    cpu_times = psutil.cpu_times()
    return time.time(), cpu_times.user + cpu_times.system, resident_bytes / 1e6


@contextmanager
def track_disk_usage(directory: Path) -> Iterator[list[float]]:
    """Yield a list that receives, each second, the MB in `directory` apart from the output."""
    megabytes, is_done = [0.0], threading.Event()

    def poll_usage() -> None:
        while not is_done.wait(1):
            with suppress(OSError):  # a file was deleted meanwhile
                files = (path for path in directory.rglob("*") if path.name != "space.partial")
                megabytes.append(sum(path.stat().st_size for path in files) / 1e6)

    threading.Thread(target=poll_usage, daemon=True).start()
    try:
        yield megabytes
    finally:
        is_done.set()


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, rounding floats under 100 to three significant digits."""

    def format_cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(format_cell, row)) + " |", flush=True)


def read_rows(name: str) -> list[list[str]]:
    """Read the TSV file `name` from `benchmarks/data`, skipping comment lines."""
    lines = (Path(__file__).with_name("data") / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
