"""Measures each out-of-vocabulary look-up step's error rate on words held out of a vector file.

    python -m benchmarks.hidden_words DATA_DIR

Of a file's first 200,000 rows, 1,500 alphabetic words past rank 30,000 are hidden and looked up in
the rest. An answer is unrelated if its cosine with the hidden vector, centred, is under 0.2.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import kgembed
from benchmarks.measure import print_table
from kgembed.core.arrays import normalise_rows
from kgembed.sources.vectors import open_vectors

FILES = {"en": "explosion-343k.bin", "de": "de.bin"}
ROW_COUNT, MIN_HIDDEN_RANK, HIDDEN_COUNT = 200_000, 30_000, 1500
MIN_RELATED_COSINE = 0.2
REPORTED_SEED = 0  # the steps were tuned on others


def hide_words(path: Path, language: str, seed: int, count: int = HIDDEN_COUNT):
    """Return a space without `count` random rare words, and those words' unit vectors."""
    with open_vectors(path, language, ROW_COUNT) as file:
        names, parts = zip(*file.blocks(), strict=True)
    keys, vectors = [key for part in names for key in part], np.concatenate(parts)
    vectors -= vectors.mean(axis=0)
    rare = range(min(MIN_HIDDEN_RANK, len(keys) // 4), len(keys))
    words = [row for row in rare if keys[row].partition(":")[2].isalpha()]
    hidden = np.random.default_rng(seed).choice(words, count, replace=False)
    kept = np.setdiff1d(np.arange(len(keys)), hidden)
    space = kgembed.Space.from_vectors([keys[row] for row in kept], vectors[kept], language)
    return space, {keys[row]: normalise_rows(vectors[row]) for row in hidden}


def group_cosines_by_step(space: kgembed.Space, hidden: dict) -> dict[str, list[float]]:
    cosines = defaultdict(list)
    for key, vector in hidden.items():
        if key in space:
            cosine = float(normalise_rows(space[key]) @ vector)
            cosines[space.resolve(key).step].append(cosine)
            cosines["all"].append(cosine)
    return cosines


def main(data: Path) -> None:
    rows = []
    for language, name in FILES.items():
        step_cosines = group_cosines_by_step(
            *hide_words(data / "vectors" / name, language, REPORTED_SEED)
        )
        for step, cosines in sorted(step_cosines.items()):
            answered, unrelated = (
                len(cosines) / HIDDEN_COUNT,
                np.mean(np.array(cosines) < MIN_RELATED_COSINE),
            )
            rows.append((language, step, f"{answered:.1%}", f"{unrelated:.1%}", np.mean(cosines)))
    print_table("Hidden words", ("Language", "Step", "Answered", "Unrelated", "Mean cosine"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
