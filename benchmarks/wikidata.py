"""Times generated Wikidata by size and worker count, and extrapolates to the real dump.

    python -m benchmarks.wikidata DIRECTORY [--read 1000000 10000000] [--build 1000000 10000000]

Sizes are in entities, and the inputs are generated into DIRECTORY once. `--read` reads whole dumps.
`--build` builds spaces, from dumps reduced to the items that `--wikidata-articles-only` keeps.
"""

import argparse
import os
import sys
import time
from pathlib import Path

from benchmarks.generate_wikidata import generate
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed.parallel.workers import start_workers
from kgembed.pipeline.graph_reading import estimate_graph_size, read_graph
from kgembed.pipeline.plan import Source, find_graph
from kgembed.pipeline.settings import Settings

REAL_ENTITIES = 115_000_000
LANGUAGES = ("de", "en")


def ensure_dump(directory: Path, count: int, kept_only: bool) -> Path:
    dump_directory = directory / f"wikidata-{'kept-' * kept_only}{count}"
    path = dump_directory / "wikidata.json.gz"
    return path if path.exists() else generate(dump_directory, count, kept_only)


def read_once(path: str, worker_count: str) -> None:
    """Print wall, main and worker CPU seconds; then actual and estimated facts, and its time."""
    settings = Settings(wikidata_articles_only=True)
    graph = find_graph(Source("wikidata", Path(path)), settings, "en", LANGUAGES, ["en"])
    start, before = time.perf_counter(), os.times()
    with start_workers(int(worker_count)) as workers:
        facts = read_graph(graph, Path(path).parent, workers)
    seconds, after = time.perf_counter() - start, os.times()
    estimate = estimate_graph_size(graph)
    print(seconds, sum(after[:2]) - sum(before[:2]), sum(after[2:4]) - sum(before[2:4]))
    print(len(facts.subjects), estimate.facts, time.perf_counter() - start - seconds)


def time_reading(directory: Path, sizes: list[int]) -> None:
    rows = []
    for size in sizes:
        path = ensure_dump(directory, size, kept_only=False)
        for workers in (1, 2):
            call = "import sys, benchmarks.wikidata as w; w.read_once(*sys.argv[1:])"
            result = run_command(sys.executable, "-c", call, path, workers)
            gzip_megabytes = path.stat().st_size / 1e6
            rows.append(
                (
                    size,
                    gzip_megabytes,
                    workers,
                    *map(float, result.stdout.split()),
                    result.megabytes,
                )
            )
    header = ("Entities", "gzip, MB", "Workers", "Seconds", "CPU s, main", "CPU s, workers")
    header += ("Facts", "Guessed", "Guessing, s", "Memory, MB")
    print_table("Reading", header, rows)
    print(f"\nThe real dump: {rows[-2][4] * REAL_ENTITIES / sizes[-1] / 3600:.1f} CPU hours")


def measure_builds(directory: Path, sizes: list[int]) -> None:
    rows = []
    for size in sizes:
        path = ensure_dump(directory, size, kept_only=True)
        output = path.with_name("space.h5")
        build = run_command(
            KGEMBED, "expand", "--init", path.with_name("init.bin"), "--wikidata", path,
            "--wikidata-articles-only", "--languages", ",".join(LANGUAGES), "--threads", 1,
            "-o", output, "--force",
        )  # fmt: skip
        rows.append((size, build.seconds, build.megabytes, output.stat().st_size / 1e6))
    small, large = rows[0], rows[-1]
    extrapolation = (REAL_ENTITIES - large[0]) / (large[0] - small[0])
    estimate = (b + extrapolation * (b - a) for a, b in zip(small[1:], large[1:], strict=True))
    rows.append((f"{REAL_ENTITIES:,}, by a straight line", *estimate))
    print_table("Building", ("Entities", "Seconds", "Memory, MB", "Space, MB"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--read", type=int, nargs="*", default=[1_000_000, 10_000_000])
    parser.add_argument("--build", type=int, nargs="*", default=[1_000_000, 10_000_000])
    arguments = parser.parse_args()
    if arguments.read:
        time_reading(arguments.directory, arguments.read)
    if arguments.build[1:]:
        measure_builds(arguments.directory, arguments.build)
