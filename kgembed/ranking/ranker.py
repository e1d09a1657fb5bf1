"""Scores the candidates of a batch of queries with a linear model, as calibrated probabilities.

All arrays have one element per pair of a query and a candidate. "None of these" competes with each
query's candidates at the logit 0, so a feature of the query alone is evidence for or against it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgembed.core.arrays import Integers, mark_run_starts, pack_pairs
from kgembed.core.fitted_weights import load_weights

type Doubles = NDArray[np.float64]
type Features = Mapping[str, NDArray[Any]]  # a column of numbers or booleans by feature name
type Rankings = defaultdict[int, list[tuple[int, float]]]  # by query: pair indices and scores


@dataclass(frozen=True)
class Ranker:
    """The contents of a file in `resources/weights/`, which `benchmarks.tune_ranker` fits."""

    weights: dict[str, float]  # by feature name
    bias: float
    calibration: list[float]  # weights of the columns of `compute_log_odds`
    is_exclusive: bool  # at most one candidate is correct, so a query's scores sum to at most 1
    # By feature name and `bias`: the weights of ReLU units, which add and subtract alternately.
    hidden: dict[str, list[float]] | None = None

    def compute_logits(self, features: Features) -> Doubles:
        """Return each pair's log odds against "none of these". Each feature must have a weight."""
        if names := features.keys() ^ self.weights.keys():
            raise KeyError(f"features and weights differ in {sorted(names)}; refit the ranker")
        # Summed in a fixed order without BLAS, so that a score does not depend on its batch.
        terms = (np.float64(weight) * features[name] for name, weight in self.weights.items())
        logits = np.asarray(sum(terms, self.bias))
        if self.hidden:
            inputs = np.stack([features[name] for name in self.weights], dtype=np.float64)
            units = inputs.T @ [self.hidden[name] for name in self.weights] + self.hidden["bias"]
            signs = np.resize([1.0, -1.0], units.shape[1])
            logits += (units.clip(0) @ signs).round(6)  # removes BLAS's dependence on the batch
        return logits

    def rank(
        self,
        queries: Integers,
        logits: Doubles,
        topn: int,
        min_scores: ArrayLike = 0.0,
        answers: Integers | None = None,
    ) -> Rankings:
        """Return the `topn` most probable pairs of each of `queries` that reach their `min_scores`.

        Ties keep their order. Of a query's pairs with equal `answers` (32-bit ids, not negative),
        only the best competes.
        """
        queries = queries[indices := sort_pairs(queries, logits, answers)]
        log_odds = compute_log_odds(queries, logits[indices])
        scores = np.exp(-np.logaddexp(0, -(log_odds * self.calibration).sum(axis=1)))
        if self.is_exclusive:
            scores /= np.bincount(queries, scores)[queries].clip(1)
        kept = np.flatnonzero(scores >= np.broadcast_to(min_scores, len(logits))[indices])
        kept = kept[np.arange(len(kept)) - np.searchsorted(queries[kept], queries[kept]) < topn]
        rankings: Rankings = defaultdict(list)
        columns = (column[kept].tolist() for column in (queries, indices, scores))
        for query, index, score in zip(*columns, strict=True):
            rankings[query].append((index, score))
        return rankings


load_ranker = cache(partial(load_weights, weights_type=Ranker))  # by file name, without `.json`


def sort_pairs(queries: Integers, logits: Doubles, answers: Integers | None) -> Integers:
    """Return the pairs' indices by query and descending logit, without repeated `answers`."""
    order = np.lexsort((-logits, queries))
    if answers is None:
        return order
    pairs = pack_pairs(queries[order], answers[order])
    return order[np.sort(np.unique(pairs, return_index=True)[1])]


def compute_log_odds(queries: Integers, logits: Doubles) -> Doubles:
    """Return shape (pairs, 3): the log odds against all alternatives, against none, and 1.

    The pairs must be in the order of `sort_pairs`.
    """
    odds, is_first = np.exp(logits.clip(max=500)), mark_run_starts(queries)
    # The best candidate is summed separately: subtracting it would cancel the others' digits.
    runners_up = np.bincount(queries, odds * ~is_first)[queries]
    best = odds[is_first][np.cumsum(is_first) - 1]
    competing = np.log1p(runners_up + (best - odds))
    return np.column_stack([logits - competing, logits, np.ones(len(logits))])
