"""Turns a trained text model into one unit vector for each word and entity."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from kgembed.core import arrays
from kgembed.core.arrays import CACHED_ROWS, Floats, Longs, Shorts, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.parallel.threads import map_in_threads, run_in_threads
from kgembed.training._step import BLOCK_COLUMNS
from kgembed.training.text_model import TextModel

UNIT_NORM = 2**13  # of a fixed-point unit vector; the subword shift needs room above it
CENTRING_ROWS = 30_000  # the most frequent words, or entities
_IDEOGRAPHS_START = "\u2e80"
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def compute_text_vectors(
    model: TextModel, words: StringTable, counts: Longs, subword_strength: float
) -> Shorts:
    """The centred, weighted sum of the input and context vectors. Overwrites `model`'s matrices.

    `subword_strength` scales the subword shift of the `words`, which occur `counts` times.
    """
    vectors = model.inputs
    # Words and entities have separate means, which encode only the row's kind.
    for rows in (slice(len(words)), slice(len(words), None)):
        _add_and_centre(vectors[rows], model.outputs[rows])
    del model.outputs
    add_subwords(vectors[: len(words)], words, counts, subword_strength)
    return vectors


def add_subwords(vectors: Shorts, words: StringTable, counts: Longs, strength: float) -> None:
    """Shift each of `vectors` toward the words that share its character n-grams, rare ones most."""
    ngrams = _build_ngram_matrix(words)
    confidence = (counts / (counts + BUILD.ngram_half_count)).astype(np.float32)[:, None]
    inverse_totals = 1 / (ngrams @ confidence + BUILD.ngram_smoothing)
    self_weights = ngrams.T @ inverse_totals * confidence
    half_count = BUILD.subword_half_count
    rare_weights = BUILD.rare_subword_weight * half_count / (counts + half_count)
    base_weights = BUILD.subword_weight + rare_weights
    ngram_counts = np.diff(ngrams.indptr)
    weights = (strength * base_weights / np.sqrt(1 + ngram_counts)).astype(np.float32)[:, None]

    def update_columns(columns: slice) -> None:
        part = vectors[:, columns].astype(np.float32)
        means = ngrams @ (confidence * part)
        means *= inverse_totals
        part *= 1 - weights * self_weights
        part += weights * (ngrams.T @ means)
        vectors[:, columns] = np.rint(part, out=part).clip(-(2**15), 2**15 - 1, out=part)

    # A few columns at a time, so that the n-grams' vectors stay small and in the cache.
    run_in_threads(update_columns, iter_blocks(vectors.shape[1], BLOCK_COLUMNS))
    _store_unit_rows(vectors, lambda block: vectors[block].astype(np.float32))


def _add_and_centre(inputs: Shorts, outputs: Shorts) -> None:
    def add_rows(block: slice) -> Floats:
        return normalise_rows(np.float32(BUILD.context_weight) * outputs[block] + inputs[block])

    sample = add_rows(slice(CENTRING_ROWS))
    mean = sample.sum(axis=0) / np.float32(len(sample) + 1)  # + 1 keeps a single row nonzero
    _store_unit_rows(inputs, lambda block: add_rows(block) - mean)


def _store_unit_rows(vectors: Shorts, compute_rows: Callable[[slice], Floats]) -> None:
    def store_block(block: slice) -> None:
        vectors[block] = np.rint(UNIT_NORM * normalise_rows(compute_rows(block)))

    run_in_threads(store_block, iter_blocks(len(vectors), CACHED_ROWS))


def _build_ngram_matrix(words: StringTable) -> sparse.csc_array:
    """An (n-grams, words) count matrix of the character n-grams that occur more than once."""
    blocks = iter_blocks(len(words))
    pairs = np.concatenate(list(map_in_threads(lambda rows: _hash_ngrams(words, rows), blocks)))
    pairs.sort()
    hashes, indices = arrays.unpack_pairs(pairs)
    del pairs
    is_start = arrays.mark_run_starts(hashes)
    is_repeated = ~(is_start & np.roll(is_start, -1))
    indices = indices[is_repeated]
    offsets = np.flatnonzero(np.append(is_start[is_repeated], True)).astype(np.int32)
    shape = len(offsets) - 1, len(words)
    ngrams = sparse.csr_array((np.ones(len(indices), np.float32), indices, offsets), shape)
    # In order of first use, the frequent n-grams are adjacent and stay in the cache.
    return ngrams[arrays.argsort_stable(indices[offsets[:-1]])].tocsc()


def _hash_ngrams(words: StringTable, rows: slice) -> Longs:
    """Packed pairs of an n-gram's 32-bit hash and its word's index, for the words in `rows`."""
    indices = np.arange(rows.start, rows.stop)
    texts = [word if word >= _IDEOGRAPHS_START else f"<{word}>" for word in words.get_all(indices)]
    characters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    lengths = np.array(list(map(len, texts)))
    owners = np.repeat(indices, lengths)
    is_ideographic = np.repeat(characters[lengths.cumsum() - lengths] != ord("<"), lengths)
    hashes, parts = np.zeros(len(characters) + 1, np.uint64), []
    for length in range(1, 7):
        hashes = (hashes[:-1] + characters[length - 1 :]) * _HASH_MULTIPLIER
        starts, ends = owners[: len(hashes)], owners[length - 1 :]
        has_length = np.where(is_ideographic[: len(hashes)], length <= 2, length >= 4)
        parts.append(arrays.pack_pairs(hashes >> 32, starts)[has_length & (starts == ends)])
    return np.concatenate(parts)
