from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from kgembed.ranking.ranker import Ranker

SOFTMAX = Ranker({"first": 2.0, "second": -1.0}, 0.5, [1.0, 0.0, 0.0], is_exclusive=True)


def test_logits_are_weighted_sums_by_feature_name():
    features = {"second": np.array([True, False]), "first": np.array([1, 3], np.float32)}
    assert SOFTMAX.compute_logits(features).tolist() == [1.5, 6.5]
    with pytest.raises(KeyError, match="second"):
        SOFTMAX.compute_logits({"first": np.ones(2)})


def test_scores_are_a_softmax_with_a_none_outcome():
    ranked = SOFTMAX.rank(np.array([2, 0, 2]), np.log([1.0, 3.0, 2.0]), 5)
    assert ranked == {0: [(1, approx(3 / 4))], 2: [(2, approx(2 / 4)), (0, approx(1 / 4))]}


def test_only_the_best_pair_of_an_answer_competes():
    ranked = SOFTMAX.rank(np.array([0, 0, 1]), np.log([1.0, 3.0, 1.0]), 5, answers=np.full(3, 7))
    assert ranked == {0: [(1, approx(3 / 4))], 1: [(2, approx(1 / 2))]}


def test_exclusive_ties_share_the_probability():
    ranker, pairs = (
        replace(SOFTMAX, calibration=[0.5, 0.5, 0]),
        (np.zeros(4, int), np.full(4, 90.0)),
    )
    assert ranker.rank(*pairs, 4)[0] == [(index, approx(0.25)) for index in range(4)]
    assert len(replace(ranker, is_exclusive=False).rank(*pairs, 4, min_scores=0.9)[0]) == 4


def test_each_query_keeps_its_top_pairs_that_reach_the_minimum():
    ranked = SOFTMAX.rank(np.array([0, 0, 2, 3]), np.log([1, 2, 1, 0.01]), 1, 0.1)
    assert ranked == {0: [(1, approx(0.5))], 2: [(2, approx(0.5))]}


def test_an_empty_batch_has_no_pairs():
    empty = np.zeros(0, np.int32)
    assert SOFTMAX.rank(empty, np.zeros(0), 3, answers=empty) == {}
