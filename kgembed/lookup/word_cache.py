"""Sums a row for each word of a text, and caches the rows of the distinct words."""

from collections.abc import Callable
from itertools import accumulate
from threading import Lock

import numpy as np

from kgembed.core.arrays import Floats, Ids, iter_blocks
from kgembed.language._scanner import WordIndex
from kgembed.linalg._row_sums import add_rows

CACHED_WORDS = 1 << 16
WORD_BATCH_SIZE = 1 << 13  # so that a text may have more distinct words than the cache holds
NEW_WORD_BATCH_SIZE = 512  # their rows stay in the CPU cache

type SpanFinder = Callable[[str, str], Ids]
type RowBuilder = Callable[[list[str], str], Floats]


class WordCache:
    """`find_spans` and `compute_rows` get a `mode`, such as a language, as their last argument."""

    def __init__(self, width: int, find_spans: SpanFinder, compute_rows: RowBuilder) -> None:
        self._width, self._find_spans, self._compute_rows = width, find_spans, compute_rows
        self._lock, self._index, self._rows = Lock(), WordIndex(0), np.empty((0, width), np.float32)

    def sum_rows(self, texts: list[str], mode: str) -> Floats:
        """The sum of its words' rows for each of `texts`, shape (len(texts), width)."""
        spans = self._find_spans(lines := "\n".join(texts), mode)  # no word crosses a line break
        starts = np.fromiter(accumulate(map(len, texts), initial=0), np.int32, len(texts) + 1)
        starts += np.arange(len(starts), dtype=np.int32)
        totals = np.zeros((len(texts), self._width), np.float32)
        for block in iter_blocks(len(spans), WORD_BATCH_SIZE):
            offsets = spans[block, 0].searchsorted(starts)
            add_rows(totals, offsets, *self._find_rows(lines, spans[block], mode))
        return totals

    def _find_rows(self, text: str, spans: Ids, mode: str) -> tuple[Ids, Floats]:
        """The index of each word at `spans` in the matrix of rows, and that matrix."""
        with self._lock:
            # A full matrix is replaced, not reused, since other threads may be reading it.
            if (first := self._index.count) + len(spans) > len(self._rows):
                self._index, first = WordIndex(capacity := CACHED_WORDS + WORD_BATCH_SIZE), 0
                self._rows = np.empty((capacity, self._width), np.float32)  # allocated lazily
            # Until the new words have their rows, an exception leaves the cache without any.
            rows, self._rows = self._rows, self._rows[:0]
            indices, new_words = self._index.add_words(text, spans, hash(mode))
            for block in iter_blocks(len(new_words), NEW_WORD_BATCH_SIZE):
                rows[first:][block] = self._compute_rows(new_words[block], mode)
            self._rows = rows
            return indices, rows
