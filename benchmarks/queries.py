"""Measures cold-start latency, and neighbour search latency and recall, against gensim.

python -m benchmarks.queries SPACE
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command, time_call

QUERY_COUNT = 200
GENSIM_QUERY_COUNT = 30
FILTERS = [(None, None), ("en", "term"), ("de", "term"), ("fr", None), (None, "entity")]
GENSIM_COLD_START = """
import sys
from gensim.models import KeyedVectors
print(KeyedVectors.load_word2vec_format(sys.argv[1], binary=True).similarity("0", "1"))
"""


def measure_latency(call: Callable[[str], object], keys: Sequence[str]) -> float:
    """Return the mean milliseconds of `call` per key, after one warm-up call."""
    call(keys[0])
    return time_call(lambda: list(map(call, keys))) / len(keys) * 1e3


def time_cold_start(space: kgembed.Space, peer: KeyedVectors, directory: Path) -> None:
    peer.save_word2vec_format(str(directory / "vectors.bin"), binary=True)
    pair = space.select(top=2)[0]
    kgembed_result = run_command(KGEMBED, "similarity", space.stored.path, *pair, poll_seconds=0.01)
    peer_result = run_command(sys.executable, "-c", GENSIM_COLD_START, directory / "vectors.bin")
    print_table(
        f"First similarity in a new process, {len(space):,} rows",
        ["", "Seconds", "MB", "Times sooner"],
        [
            [
                "kgembed",
                kgembed_result.seconds,
                kgembed_result.megabytes,
                peer_result.seconds / kgembed_result.seconds,
            ],
            ["gensim", peer_result.seconds, peer_result.megabytes, 1.0],
        ],
    )


def time_neighbours(space: kgembed.Space, peer: KeyedVectors, rows: np.ndarray) -> None:
    keys = space.stored.keys.get_all(rows)
    baseline = measure_latency(peer.most_similar, list(map(str, rows[:GENSIM_QUERY_COUNT])))

    def measure_filter(lang: str | None, kind: str | None) -> list[object]:
        latency = measure_latency(lambda key: space.most_similar(key, 10, lang, kind), keys)
        actual = space.most_similar(keys, 10, lang, kind)
        expected = space.most_similar(keys, 10, lang, kind, exhaustive=True)
        # Rows with equal vectors are interchangeable, so a hit is judged by its cosine.
        pairs = zip(actual, expected, strict=True)
        hits = [
            cosine >= expected_ranking[-1][1] - 1e-6
            for ranking, expected_ranking in pairs
            for _, cosine in ranking
        ]
        label = f"kgembed, {lang or 'any language'}, {kind or 'any kind'}"
        return [label, latency, baseline / latency, f"{np.mean(hits):.4f}"]

    results = [
        measure_filter(*key_filter)
        for key_filter in FILTERS
        if key_filter[0] in (None, *space.languages)
    ]
    print_table(
        f"Ten neighbours of {len(keys)} random rows",
        ["", "ms", "Times faster", "Recall@10"],
        [["gensim", baseline, 1.0, "1"], *results],
    )


def main(path: str) -> None:
    space = kgembed.load(path)
    peer = KeyedVectors(space.dimensions)
    peer.add_vectors(list(map(str, range(len(space)))), space.matrix)
    with tempfile.TemporaryDirectory() as directory:
        time_cold_start(space, peer, Path(directory))
    time_neighbours(space, peer, np.random.default_rng(0).integers(len(space), size=QUERY_COUNT))


if __name__ == "__main__":
    main(*sys.argv[1:])
