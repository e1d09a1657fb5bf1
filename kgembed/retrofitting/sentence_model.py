"""Trains word vectors so that the weighted sum of a sentence is nearest to its translation's."""

# For a batch of unit sums s and t, E = exp(scale * (s t' - margin I)) gives a softmax by row and
# one by column. Their cross-entropies have the derivative E / row sums + E / column sums - 2 I by
# the logits. AdaGrad makes the constant factor `scale` irrelevant.

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, batched

import numpy as np

from kgembed.core import progress
from kgembed.core.arrays import Longs, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.corpus.parallel_corpus import ParallelCorpus
from kgembed.parallel.threads import get_thread_count, run_in_threads
from kgembed.retrofitting._packed_rows import PackedRows, sum_sentences, update_rows
from kgembed.training.matrices import allocate_padded

STEP_BATCHES = 8  # they read the same vectors, so the result is independent of the thread count
_WORD = np.dtype([("row", "i4"), ("weight", "f4"), ("rate", "f4"), ("squared_sum", "f4")])


class SentenceModel:
    """Trains unit `rows`. Fill in `words`: each word's row, weight in a sum and learning rate."""

    def __init__(self, rows: PackedRows, dimensions: int, corpus: ParallelCorpus) -> None:
        self.words = np.zeros(len(corpus.words), _WORD)
        self.words["squared_sum"] = BUILD.initial_squared_sum
        self._corpus, self._inputs = corpus, (rows, self.words, corpus.tokens)
        self._splits = list(map(corpus.split_pairs, range(len(corpus.group_names))))
        slots = np.arange(STEP_BATCHES * 2 * BUILD.batch_pairs, dtype=np.int32)
        directions = allocate_padded(len(slots), dimensions, np.int16)
        self._descents = PackedRows(directions, slots, np.zeros(len(slots), np.float32))

    def train_epoch(self, seed: int) -> None:
        batches = draw_batches([pairs for pairs, _ in self._splits], seed)
        count = get_thread_count()
        with progress.track_task("Training on sentences", len(batches)) as advance:
            for step in batched(map(self._get_bounds, batches), STEP_BATCHES, strict=False):
                ends = accumulate(map(len, step))
                run_in_threads(lambda job: self._store_descents(*job), zip(step, ends, strict=True))
                arguments = *self._inputs, np.concatenate(step), self._descents, count
                run_in_threads(partial(update_rows, *arguments), range(count))
                advance(len(step))

    def check_held_out(self) -> dict[str, dict[str, float]]:
        """For each group, the share of held-out sentences whose nearest is their translation."""
        checks = dict[str, dict[str, float]]()
        for name, (trained, pairs) in zip(self._corpus.group_names, self._splits, strict=True):
            if len(pairs) > 1:
                sums = sum_sentences(*self._inputs, self._get_bounds(pairs))
                first, second = np.split(normalise_rows(sums), 2)
                cosines = first @ second.T
                hits = [cosines.argmax(axis) == np.arange(len(pairs)) for axis in (0, 1)]
                checks[name] = {"pairs": len(trained), "held_out": len(pairs)}
                checks[name]["precision_at_1"] = float(np.mean(hits))
        return checks

    def _get_bounds(self, pairs: Longs) -> Longs:
        """The start and end in `tokens` of the first sentences of `pairs`, then of the second."""
        return np.asarray(self._corpus.offsets[np.r_[2 * pairs, 2 * pairs + 1][:, None] + [0, 1]])

    def _store_descents(self, bounds: Longs, end: int) -> None:
        """Store the negative gradient of a batch's loss by each of its sums, up to slot `end`."""
        sums = sum_sentences(*self._inputs, bounds)
        sums *= (factors := 1 / np.sqrt(np.vecdot(sums, sums).clip(1e-6))[:, None])
        first, second = np.split(sums, 2)
        errors, diagonal = first @ second.T, np.diag_indices(len(first))
        errors[diagonal] -= BUILD.sentence_margin
        errors = np.exp(errors * np.float32(BUILD.sentence_scale), out=errors)
        errors *= -1 / errors.sum(axis=1, keepdims=True) - 1 / errors.sum(axis=0)
        errors[diagonal] += 2
        descents = np.concatenate([errors @ second, errors.T @ first])
        sums *= np.vecdot(descents, sums)[:, None]  # the cosine ignores a sum's length
        descents -= sums
        self._descents.store(np.arange(end - len(sums), end, dtype=np.int32), descents * factors)


def draw_batches(groups: Sequence[Longs], seed: int) -> list[Longs]:
    """Shuffle the pairs of `groups` into batches, each of which has only one group."""
    random, batches = np.random.default_rng(seed), []
    for pairs in filter(len, groups):
        batches += np.array_split(random.permutation(pairs), -(-len(pairs) // BUILD.batch_pairs))
    return [batches[index] for index in random.permutation(len(batches))]
