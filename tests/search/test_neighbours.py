import numpy as np
import pytest

import kgembed
from kgembed.core.arrays import normalise_rows
from kgembed.core.query_constants import QUERY
from kgembed.linalg._top_k import scan_sketches
from kgembed.store import write_space
from kgembed.store.sketches import interleave_rows


@pytest.fixture(scope="module", params=[(100, 0, "float32"), (37, 2, "float16")])
def large_space(request, tmp_path_factory):
    """Clusters of unequal variance and norm; the second space has a non-zero mean."""
    dimensions, offset, dtype = request.param
    rng, count = np.random.default_rng(0), 20_011
    centres = rng.standard_normal((300, dimensions))[rng.integers(300, size=count)] + offset
    vectors = centres + rng.standard_normal((count, dimensions)) * rng.uniform(0.1, 2, (count, 1))
    vectors *= rng.uniform(0.1, 10, (count, 1))
    vectors[5] = 0
    languages = rng.choice(["en", "de", "fr"], count, p=[0.65, 0.3, 0.05])
    in_memory = kgembed.Space.from_vectors(
        [f"{code}:w{n}" for n, code in enumerate(languages)], vectors
    )
    path = tmp_path_factory.mktemp("large") / "space.h5"
    write_space(path, in_memory.stored.read_contents(), dimensions, [in_memory.matrix], dtype)
    return kgembed.load(path)


@pytest.mark.parametrize("lang", [None, "de", "fr"])
def test_index_recall_against_numpy(large_space, lang):
    queries = large_space.matrix[100:200].astype(np.float32)
    keys, rows = large_space.select(lang)
    best = np.argsort(-normalise_rows(queries) @ normalise_rows(large_space.matrix[rows]).T)[:, :10]
    for exhaustive, min_recall in ((False, 0.99), (True, 0.999)):
        found = large_space.most_similar(queries, lang=lang, exhaustive=exhaustive)
        hits = [
            keys[index] in dict(ranking)
            for ranking, indices in zip(found, best, strict=True)
            for index in indices
        ]
        assert np.mean(hits) >= min_recall


def test_rescoring_limit_keeps_the_highest_estimates(large_space, monkeypatch):
    monkeypatch.setattr("kgembed.search.neighbours.MAX_RESCORED_ROWS", 0)
    monkeypatch.setitem(vars(QUERY), "index_error_margin", 100)
    assert large_space.most_similar(large_space.matrix[9], 1)[0][0] == large_space.stored.keys[9]


def test_any_number_of_neighbours(large_space):
    for topn in (1, 300, 30_000):
        assert len(large_space.most_similar(large_space.matrix[0], topn)) == min(
            topn, len(large_space)
        )
    assert {score for _, score in large_space.most_similar(large_space.matrix[5])} == {0}


def test_estimates_rule_out_unrelated_rows(large_space, monkeypatch):
    search, row_counts = large_space._neighbours, []
    compute_cosines = search.compute_cosines

    def count_rows(units, rows):
        row_counts.append(len(rows))
        return compute_cosines(units, rows)

    monkeypatch.setattr(search, "compute_cosines", count_rows)
    assert large_space.most_similar(large_space.matrix[7], 1)[0][0] == large_space.stored.keys[7]
    assert 0 < sum(row_counts) < len(large_space) / 100


@pytest.mark.parametrize("simd", [True, False])
@pytest.mark.parametrize("width", [1, 38, 258])
def test_each_scan_agrees_with_numpy(simd, width):
    rng = np.random.default_rng(width)
    sketches = rng.integers(256, size=(70, width), dtype=np.uint8)
    tables = rng.integers(128, size=(2 * width, 16), dtype=np.uint8)
    nibbles = np.stack([sketches & 15, sketches >> 4], axis=2).reshape(70, -1)
    expected = tables[np.arange(2 * width), nibbles].sum(axis=1)
    assert np.array_equal(scan_sketches(interleave_rows(sketches), tables, simd)[:70], expected)
