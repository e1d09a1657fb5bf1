"""Times a build the size of GoogleNews plus dewiki, and how build time scales with the XML size.

    python -m benchmarks.scale DIRECTORY [--scale 1] [--beside PYTHON] [--growth]

The inputs are generated into DIRECTORY once. Full size needs about 45 GB of disk there.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command
from benchmarks.stages import time_build

GROWTH_SCALES = (0.03, 0.3)  # about 100 MB and 1 GB of XML


def ensure_inputs(directory: Path, scale: float) -> Path:
    input_directory = directory / f"scale-{scale:g}"
    if not (input_directory / "de-en.txt").exists():
        run_command(sys.executable, "-m", "benchmarks.generate", input_directory, "--scale", scale)
    return input_directory


def measure_xml_megabytes(input_directory: Path) -> float:
    return sum(shard.stat().st_size for shard in (input_directory / "dewiki").glob("*.xml")) / 1e6


def time_full_size(directory: Path, scale: float, other_python: str | None) -> None:
    input_directory = ensure_inputs(directory, scale)
    output = input_directory / "space.h5"
    options = {
        "init": input_directory / "init.bin",
        "dumps": [input_directory / "dewiki"],
        "output": output,
    }
    time_build(f"One epoch at scale {scale:g}", options | {"epochs": 1}, other_python)

    words = [
        f"de:{line.split()[0]}"
        for line in (input_directory / "de-en.txt").read_text("utf-8").splitlines()
    ]
    cold_start = run_command(KGEMBED, "similarity", output, *words[:2], poll_seconds=0.005)
    space, seconds = kgembed.load(output), []
    for word in words[:40]:
        start = time.perf_counter()
        space.most_similar(word)
        seconds.append(time.perf_counter() - start)
    rows = [
        ("XML, MB", measure_xml_megabytes(input_directory)),
        ("first look-up in a new process, s", cold_start.seconds),
        ("neighbours once warm, median ms", 1000 * statistics.median(seconds[10:])),
        (
            "P@1 on the planted translations",
            kgembed.evaluate(space, input_directory / "de-en.txt")[0].score,
        ),
    ]
    print_table(f"One epoch at scale {scale:g}", ("", "Measured"), rows)


def time_growth(directory: Path) -> None:
    rows = []
    for scale in GROWTH_SCALES:
        input_directory = ensure_inputs(directory, scale)
        build = run_command(
            KGEMBED, "train", "--dump", input_directory / "dewiki", "--epochs", 1,
            "-o", input_directory / "trained.h5", "--force",
        )  # fmt: skip
        size = measure_xml_megabytes(input_directory)
        rows.append((size, build.seconds, 1000 * build.seconds / size, build.megabytes))
    print_table("train, one epoch", ("XML, MB", "Seconds", "ms per MB", "Memory, MB"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--beside", metavar="PYTHON")
    parser.add_argument("--growth", action="store_true")
    arguments = parser.parse_args()
    if arguments.growth:
        time_growth(arguments.directory)
    else:
        time_full_size(arguments.directory, arguments.scale, arguments.beside)
