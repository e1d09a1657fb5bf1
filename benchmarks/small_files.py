"""Scores a space beside its English and German exports of given sizes.

python -m benchmarks.small_files SETS_DIR SPACE [SIZE...]
"""

import sys
import tempfile
from pathlib import Path

import kgembed
from benchmarks.measure import print_table
from benchmarks.quality import SETS, TRANSLATION, format_score
from kgembed.evaluation import read_sets, score_sets

SCORED_SETS = {
    **{name: SETS[name] for name in ("SimLex", "MEN", "SemEval en-de")},
    "de-en P@1": TRANSLATION,
    "German Tatoeba": "sentences/de-en-tatoeba.tsv",
}


def measure_space(path: Path, sets_directory: Path) -> list[object]:
    space = kgembed.load(path)
    scores = [
        format_score(score_sets(space, read_sets(sets_directory / file))[0])
        for file in SCORED_SETS.values()
    ]
    row_format = f"{space.dimensions} {space.info()['dtype']}"
    return [path.stat().st_size / 1e6, len(space), row_format, *scores]


def main(sets_directory: Path, path: Path, sizes: list[str]) -> None:
    columns = {"Whole": measure_space(path, sets_directory)}
    for size in sizes or ["100MB", "20MB"]:
        with tempfile.TemporaryDirectory() as directory:
            [small] = kgembed.load(path).export(
                Path(directory, "small.h5"), lang="de,en", size=size
            )
            columns[size] = measure_space(small, sets_directory)
    rows = zip(["MB", "Rows", "Numbers", *SCORED_SETS], *columns.values(), strict=True)
    print_table("Scores, with the coverage where it is below 99.5%", ("", *columns), rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]), sys.argv[3:])
