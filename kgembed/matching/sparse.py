"""A minimal CSR matrix, and a TF-IDF index of character n-grams for fuzzy string search."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kgembed.core import arrays
from kgembed.core.arrays import Floats, Ids, Integers, Longs, Mask, build_offsets, pack_pairs
from kgembed.linalg._row_sums import add_rows
from kgembed.matching._sparse import select_top_products

_HASH_BITS = 18
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)


class CsrMatrix(NamedTuple):
    """A sparse matrix in compressed sparse row (CSR) format. Duplicate entries are summed."""

    offsets: Longs
    columns: Ids
    values: Floats
    width: int

    @property
    def rows(self) -> Ids:
        """The row index of each entry."""
        return arrays.expand_offsets(self.offsets)

    @classmethod
    def count_pairs(cls, pairs: Longs, row_count: int, width: int) -> CsrMatrix:
        """Return the matrix of the counts of the packed (row, column) `pairs`."""
        pairs, counts = np.unique(pairs, return_counts=True)
        rows, columns = arrays.unpack_pairs(pairs)
        return cls(build_offsets(rows, row_count), columns, counts.astype(np.float32), width)

    def find_entries(self, rows: Integers) -> Longs:
        """Return the indices of the entries of `rows`, in their order."""
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        shifts: Longs = np.repeat(self.offsets[rows + 1] - np.cumsum(lengths), lengths)
        return shifts + np.arange(len(shifts))

    def take_rows(self, rows: Integers) -> CsrMatrix:
        """Return the submatrix of `rows`, in their order."""
        offsets = np.append(0, np.cumsum(self.offsets[rows + 1] - self.offsets[rows]))
        entries = self.find_entries(rows)
        return CsrMatrix(offsets, self.columns[entries], self.values[entries], self.width)

    def select_entries(self, mask: Mask) -> CsrMatrix:
        """Return a matrix of the same shape with only the entries in `mask`."""
        offsets = np.r_[0, np.cumsum(mask)][self.offsets]
        return CsrMatrix(offsets, self.columns[mask], self.values[mask], self.width)

    def transpose(self) -> CsrMatrix:
        """Return the transpose, which is an inverted index from columns to rows."""
        order = arrays.argsort_stable(self.columns)
        offsets = build_offsets(self.columns, self.width)
        return CsrMatrix(offsets, self.rows[order], self.values[order], len(self.offsets) - 1)

    def sum_rows[T: (Floats, Longs, Mask)](self, values: T, add: np.ufunc = np.add) -> T:
        """Reduce `values` (one per entry) within each row by `add`. Empty rows give 0."""
        sums = np.zeros((len(self.offsets) - 1, *values.shape[1:]), values.dtype)
        nonempty_rows = np.flatnonzero(np.diff(self.offsets))
        sums[nonempty_rows] = add.reduceat(values, self.offsets[nonempty_rows], dtype=values.dtype)
        return sums

    def normalise_rows(self) -> CsrMatrix:
        """Return a copy whose rows have an L2 norm of 1."""
        return self._replace(values=self.values / self.sum_rows(self.values**2)[self.rows] ** 0.5)

    def multiply(self, vectors: Floats) -> Floats:
        """Return `self @ vectors`."""
        sums = np.zeros((len(self.offsets) - 1, vectors.shape[1]), np.float32)
        add_rows(sums, self.offsets, self.columns, vectors, self.values)
        return sums


class NgramIndex:
    """Indexes `texts` as TF-IDF `vectors` of their hashed character n-grams."""

    def __init__(self, texts: Collection[str], ngram_size: int) -> None:
        ngrams, self._ngram_size = _hash_ngrams(texts, ngram_size), ngram_size
        self._counts, self._total = np.bincount(ngrams.columns, minlength=ngrams.width), len(texts)
        self.vectors = self._apply_idf(ngrams)
        self.postings = self.vectors.transpose()

    def vectorise(self, texts: Collection[str]) -> CsrMatrix:
        """Return a unit TF-IDF vector for each of `texts`, which need not be indexed."""
        return self._apply_idf(_hash_ngrams(texts, self._ngram_size))

    def find_nearest(self, texts: Collection[str], top_k: int) -> Longs:
        """Return packed pairs of an index into `texts` and each of its nearest indexed texts."""
        return select_top_products(self.vectorise(texts), self.postings, top_k)

    def _apply_idf(self, ngrams: CsrMatrix) -> CsrMatrix:
        idf = 1 + np.log((1 + self._total) / (1 + self._counts[ngrams.columns]), dtype=np.float32)
        return ngrams._replace(values=idf).normalise_rows()


def merge_pairs(*sources: tuple[Longs, ArrayLike]) -> tuple[Longs, Floats]:
    """Return the sorted union of packed pairs, and their maximum value by source, or else 0."""
    pairs = arrays.sort_unique(np.concatenate([pairs for pairs, _ in sources]))
    maxima = np.zeros((len(sources), len(pairs)), np.float32)
    for row, (source_pairs, values) in zip(maxima, sources, strict=True):
        np.maximum.at(row, np.searchsorted(pairs, source_pairs), values)
    return pairs, maxima


def _hash_ngrams(texts: Collection[str], size: int) -> CsrMatrix:
    """Return each text's unique hashed n-grams. None spans two words, so word order is ignored."""
    code_points = np.frombuffer(f" {' '.join(texts)}{' ' * size}".encode("utf-32-le"), np.uint32)
    text_indices = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])
    shifted = [code_points[shift : shift + len(text_indices)] for shift in range(size)]
    hashes = np.zeros(len(text_indices), np.uint32)
    for characters in shifted:
        hashes = (hashes ^ hashes >> 15 ^ characters) * _HASH_MULTIPLIER
    is_ngram = (shifted[1] != ord(" ")) | ((size == 2) & (shifted[0] != ord(" ")))
    pairs = pack_pairs(text_indices, hashes >> 32 - _HASH_BITS)[is_ngram]
    return CsrMatrix.count_pairs(pairs, len(texts), 1 << _HASH_BITS)
