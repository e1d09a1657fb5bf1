"""Times each stage of a build, and the share of it that is single-threaded.

    python -m benchmarks.stages DATA [--beside PYTHON]

This times the reference build. `--beside` names the Python of another version, which runs first.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import CommandResult, print_table, run_command, track_disk_usage

MIN_PARALLEL_CORES = 1.5  # mean busy cores in a sample
MIN_LISTED_SHARE = 0.01


def time_build(
    title: str, options: dict[str, Any], other_python: str | None = None
) -> CommandResult:
    """Run `expand` with `options`, print its stages, and return this version's result."""
    script, options_json = (
        Path(__file__).with_name("traced_build.py"),
        json.dumps(options, default=str),
    )
    rows, output = [], options["output"]
    for name, python in (("the other", other_python), ("this version", sys.executable)):
        if python:
            output.unlink(missing_ok=True)
            with track_disk_usage(Path(f"{output}.work")) as scratch:
                result = run_command(python, "-P", script, options_json)
            stages = _summarise_stages(result)
            serial_share, size = stages[-1][2] / result.seconds, output.stat().st_size / 1e6
            rows.append(
                (name, result.seconds, f"{serial_share:.0%}", result.megabytes, max(scratch), size)
            )
    print_table(title, ("Stage", "Seconds", "With one core busy", "Memory, MB"), stages)
    print_table(
        title, ("", "Seconds", "With one core busy", "Memory, MB", "Scratch, MB", "File, MB"), rows
    )
    return result


def _summarise_stages(build: CommandResult) -> list[tuple[str, float, float, float]]:
    """Return (stage, seconds, single-core seconds, peak MB) for each stage, then the total."""
    changes = [line.split(" ", 1) for line in build.stdout.splitlines()]
    names = np.array(["Other", *(name for _, name in changes)])
    times, cpu_seconds, memory = np.array(build.samples).T
    durations = np.diff(times)
    serial_seconds = durations * (np.diff(cpu_seconds) < MIN_PARALLEL_CORES * durations)
    stages = names[
        np.searchsorted([float(timestamp) for timestamp, _ in changes], times[:-1] + durations / 2)
    ]
    for name in set(stages):
        if durations[stages == name].sum() < MIN_LISTED_SHARE * build.seconds:
            stages[stages == name] = "Other"
    order = [name for name in dict.fromkeys(stages.tolist()) if name != "Other"]
    masks = [(name, stages == name) for name in (*order, "Other")] + [("All", slice(None))]
    return [
        (name, durations[mask].sum(), serial_seconds[mask].sum(), memory[1:][mask].max())
        for name, mask in masks
    ]


def time_reference_build(data: Path, other_python: str | None) -> None:
    with tempfile.TemporaryDirectory() as directory:
        options = {
            "init": data / "vectors" / "explosion-343k.bin",
            "wordnet": [data / "nltk_data"],
            "dictionaries": [("de", "en", data / "dictionaries" / "de-en.tsv")],
            "dumps": [data / "dewiki" / "dewiki.xml.bz2"],
            "output": Path(directory) / "space.h5",
        }
        time_build("The reference build", options, other_python)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", metavar="PYTHON")
    arguments = parser.parse_args()
    time_reference_build(arguments.data, arguments.beside)
