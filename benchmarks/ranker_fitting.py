"""Fits a `Ranker`: a softmax over each query's candidates and "none", then its calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from kgembed.core.arrays import Floats, Integers, Mask, mark_run_starts
from kgembed.ranking.ranker import Doubles, Features, Ranker, compute_log_odds, sort_pairs

type Bounds = tuple[float, float]  # may be infinite

ENSEMBLE_SIZE = 3  # networks whose logits are averaged, since a single fit varies with its seed
EPOCH_COUNT = 12
BATCH_QUERIES = 128
LEARNING_RATE = 0.01  # decays linearly to 0
WEIGHT_DECAY = 2e-4  # of the hidden layer, on standardised features
_UNBOUNDED = (-np.inf, np.inf)


class Examples(NamedTuple):
    """Labelled pairs in ascending order of `queries`. Any number per query may be correct."""

    queries: Integers
    features: Features
    labels: Mask
    answers: Integers | None = None  # as in `Ranker.rank`


@dataclass(frozen=True)
class FitSettings:
    """`bounds` constrain weights by feature name, where the tuning data cannot determine them."""

    is_exclusive: bool
    bounds: Mapping[str, Bounds]
    l2_penalty: float = 1.0
    hidden_size: int = 0  # even; equal `Examples.answers` of a query must then be adjacent
    log_odds_offset: float = 0.0  # for an exclusive network: how much more often queries match


def fit_ranker(parts: Sequence[Examples], settings: FitSettings) -> Ranker:
    """Fit on all `parts`, which have the same features and independent query indices."""
    names = list(parts[0].features)
    columns = [np.concatenate([part.features[name] for part in parts]) for name in names]
    matrix = np.stack([*columns, np.ones(len(columns[0]))], axis=1, dtype=np.float32)
    is_correct = np.concatenate([part.labels for part in parts])
    is_first = np.concatenate([mark_run_starts(part.queries) for part in parts])
    bounds = [settings.bounds.get(name, _UNBOUNDED) for name in (*names, "bias")]
    if settings.hidden_size:
        answers = [np.arange(len(x.labels)) if x.answers is None else x.answers for x in parts]
        is_new_answer = is_first | mark_run_starts(np.concatenate(answers))
        arguments = matrix, is_correct, is_first, is_new_answer, bounds, settings.hidden_size
        fits = np.array([_fit_network(*arguments, seed) for seed in range(ENSEMBLE_SIZE)], float)
        table = np.column_stack([fits[:, :, 0].sum(axis=0), *fits[:, :, 1:]]) / ENSEMBLE_SIZE
        table = table.round(3) + 0.0
        *weights, bias = table[:, 0].tolist()
        hidden = dict(zip([*names, "bias"], table[:, 1:].tolist(), strict=True))
    else:
        *weights, bias = _fit_softmax(matrix, is_correct, is_first, bounds, settings.l2_penalty)
        hidden = None
    linear, calibration = dict(zip(names, weights, strict=True)), [1, 0, settings.log_odds_offset]
    ranker = Ranker(linear, bias, calibration, settings.is_exclusive, hidden)
    if hidden and settings.is_exclusive:
        return ranker  # the network's softmax is over answers, as in `rank`, so it is calibrated
    log_odds, labels = [], []
    for part in parts:
        logits = ranker.compute_logits(part.features)
        order = sort_pairs(part.queries, logits, part.answers)
        log_odds.append(compute_log_odds(part.queries[order], logits[order]))
        labels.append(part.labels[order])
    # Logistic regression is a softmax with one candidate per query. Weights that are not negative
    # keep the scores in the order of the logits.
    is_correct, bounds = np.concatenate(labels), [(0, np.inf), (0, np.inf), _UNBOUNDED]
    is_first = np.ones_like(is_correct)
    calibration = _fit_softmax(np.concatenate(log_odds), is_correct, is_first, bounds, 1.0)
    return replace(ranker, calibration=calibration)


def _fit_softmax(
    matrix: NDArray[Any], labels: Mask, is_first: Mask, bounds: list[Bounds], l2_penalty: float
) -> list[float]:
    """Maximise the probability of any correct row of each query, or else of "none"."""
    queries = np.cumsum(is_first) - 1
    has_no_answer = np.bincount(queries, labels) == 0
    scales = matrix.std(axis=0) + 0.05  # L-BFGS converges faster on standardised columns

    def compute_loss(scaled_weights: Doubles) -> tuple[float, Doubles]:
        weights = scaled_weights / scales
        odds = np.exp((matrix @ weights.astype(matrix.dtype)).clip(-500, 500), dtype=np.float64)
        totals = np.bincount(queries, odds) + 1
        correct_totals = np.bincount(queries, odds * labels) + has_no_answer
        errors = odds / totals[queries] - odds * labels / correct_totals[queries]
        loss = (np.log(totals) - np.log(correct_totals)).sum() + l2_penalty * weights @ weights / 2
        return loss, (errors.astype(matrix.dtype) @ matrix + l2_penalty * weights) / scales

    limits = [(low * x, high * x) for (low, high), x in zip(bounds, scales, strict=True)]
    result = minimize(
        compute_loss, np.zeros(len(scales)), jac=True, bounds=limits, options={"maxcor": 40}
    )
    return [round(weight, 2) + 0.0 for weight in (result.x / scales).tolist()]  # never -0.0


def _fit_network(
    matrix: NDArray[Any],
    labels: Mask,
    is_first: Mask,
    is_new_answer: Mask,
    bounds: list[tuple[float, float]],
    hidden_size: int,
    seed: int,
) -> Floats:
    """Return shape (columns, 1 + `hidden_size`): the linear weights, then those of each unit.

    The last column of `matrix` is 1. Rows are grouped by query (`is_first`) and by answer, of which
    the best row counts. A bound at or beyond 0 also makes the hidden layer monotonic in its column.
    """
    rng, sample = np.random.default_rng(seed), matrix[:: len(matrix) // 100_000 + 1].astype("f4")
    means, scales = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.1)
    means[-1], scales[-1] = 0, 1
    signs = np.resize(np.array([1, -1], np.float32), hidden_size)
    low, high = (np.array(bounds) * scales[:, None]).T
    directions = np.outer((low >= 0).astype(int) - (high <= 0), signs)
    lower = np.column_stack([low, np.where(directions > 0, 0, -np.inf)])
    upper = np.column_stack([high, np.where(directions < 0, 0, np.inf)])
    weights = rng.normal(0, 0.03, lower.shape).astype(np.float32)
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)
    queries = np.split(np.arange(len(matrix)), np.flatnonzero(is_first)[1:])
    step_count = max(500, EPOCH_COUNT * len(queries) // BATCH_QUERIES)
    for step in range(1, step_count + 1):
        rows = np.concatenate([queries[i] for i in rng.integers(len(queries), size=BATCH_QUERIES)])
        inputs = (matrix[rows] - means) / scales
        outputs = inputs @ weights
        slopes = np.column_stack([np.ones(len(rows), "f4"), (outputs[:, 1:] > 0) * signs])
        logits = np.einsum("ij,ij->i", outputs, slopes)
        errors = _compute_errors(logits, labels[rows], is_first[rows], is_new_answer[rows])
        gradient = inputs.T @ (slopes * errors[:, None]) / BATCH_QUERIES
        gradient[:, 1:] += WEIGHT_DECAY * weights[:, 1:]
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient**2 - variance)
        rate = LEARNING_RATE * (1 - step / step_count) * (1 - 0.99**step) ** 0.5
        np.clip(weights - rate * momentum / (variance**0.5 + 1e-8), lower, upper, out=weights)
    weights /= scales[:, None]
    weights[-1] -= means @ weights
    return weights


def _compute_errors(logits: Floats, labels: Mask, is_first: Mask, is_new_answer: Mask) -> Floats:
    """Return the gradient by `logits` of the loss of `_fit_softmax`."""
    answers, queries = np.cumsum(is_new_answer) - 1, np.cumsum(is_first) - 1
    best = np.flatnonzero(
        logits == np.maximum.reduceat(logits, is_new_answer.nonzero()[0])[answers]
    )
    best, odds = best[mark_run_starts(answers[best])], np.zeros(len(logits))
    odds[best] = np.exp(logits[best].clip(-80, 80), dtype=np.float64)
    correct_totals = np.bincount(queries, odds * labels) + (np.bincount(queries, labels) == 0)
    errors = (
        odds / (np.bincount(queries, odds) + 1)[queries] - odds * labels / correct_totals[queries]
    )
    return np.asarray(errors, np.float32)
