import numpy as np

from kgembed.core.arrays import normalise_rows
from kgembed.linalg.csls import find_nearest
from kgembed.retrofitting.alignment import SeedPairs, WordList, fit_alignment


def make_planted_pairs(seed_count, wrong_fraction=0.0):
    random = np.random.default_rng(0)
    target = normalise_rows(random.normal(size=(1500, 24)))
    rotation = np.linalg.qr(random.normal(size=(24, 24)))[0]
    source = normalise_rows((target + 0.07 * random.normal(size=target.shape)) @ rotation)
    rows = np.arange(seed_count, dtype=np.int32)
    target_rows = np.where(random.random(seed_count) < wrong_fraction, rows + 500, rows)
    seeds = SeedPairs(rows, source[rows], target[target_rows], np.ones(seed_count, bool))
    return seeds, WordList(["a"] * 1500, source), WordList(["b"] * 1500, target)


def test_alignment_succeeds_with_few_noisy_seeds():
    seeds, source, target = make_planted_pairs(120, wrong_fraction=0.4)
    linear_map, check = fit_alignment(seeds, source, target, seed=0)
    nearest_rows = find_nearest(source.vectors @ linear_map.to_target, target.vectors, 1)[0][:, 0]
    assert (nearest_rows == np.arange(1500)).mean() > 0.95
    assert 0.3 < check.precision_at_1 < 0.9  # the wrong seeds lower it
    assert check.sigmas > 5


def test_self_check_detects_random_seeds():
    _, check = fit_alignment(*make_planted_pairs(300, wrong_fraction=1.0), seed=0)
    assert check.precision_at_10 < 0.1
    assert check.sigmas < 3


def test_find_nearest_returns_sorted_top_k():
    random = np.random.default_rng(0)
    queries, targets = (random.normal(size=(n, 8)).astype("f4") for n in (30, 200))
    columns, values = find_nearest(queries, targets, 7)
    np.testing.assert_array_equal(columns, np.argsort(-queries @ targets.T)[:, :7])
    np.testing.assert_allclose(values, -np.sort(-queries @ targets.T)[:, :7], rtol=1e-5)
