"""Case-folds spellings into words, and selects the frequent ones as the vocabulary."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import methodcaller

import numpy as np

from kgembed.core.arrays import Ids, Longs, argsort_stable, iter_blocks
from kgembed.core.strings import StringTable
from kgembed.corpus.text_corpus import Vocabulary
from kgembed.language.normalise import fold_case, normalise_spelling
from kgembed.parallel.workers import Workers

MAX_WORD_BYTES = 200
_TASK_STRINGS = 1 << 16


@dataclass(frozen=True)
class Words:
    """All words, including rare ones, most frequent first. The vocabulary is a prefix of them."""

    table: StringTable
    counts: Longs
    word_ids: Ids  # for each spelling
    normalise: Callable[[str], str]  # accepts many words, one per line


def fold_spellings(
    spellings: StringTable, counts: Longs, language: str, lowercase: bool, workers: Workers
) -> Words:
    convert = partial(fold_case if lowercase else normalise_spelling, language=language)
    words = StringTable()
    word_ids = add_converted(words, spellings, convert, workers)
    word_counts = np.bincount(word_ids, counts, len(words)).astype(np.int64)
    sizes = words.get_lengths()
    word_counts[(sizes == 0) | (sizes > MAX_WORD_BYTES)] = 0  # a lone tatweel; a gene sequence
    order = np.argsort(-word_counts, kind="stable")
    ranks = argsort_stable(order)
    return Words(words.take(order), word_counts[order], ranks[word_ids], convert)


def choose_vocabulary(
    words: Words, spellings: StringTable, counts: Longs, language: str, min_count: int
) -> Vocabulary:
    size = np.count_nonzero(words.counts >= min_count)
    kept = np.flatnonzero((words.word_ids < size) & (counts > 0))
    normalised, convert = StringTable(), partial(normalise_spelling, language=language)
    ids = add_converted(normalised, spellings.take(kept), convert, Workers(1))
    spelling_words = np.zeros(len(normalised), np.int32)
    spelling_words[ids] = words.word_ids[kept]
    totals = np.bincount(ids, counts[kept], len(normalised)).astype(np.int64)
    table = words.table.take(np.arange(size))
    return Vocabulary(table, words.counts[:size], normalised, spelling_words, totals)


def add_converted(
    target: StringTable, source: StringTable, convert: Callable[[str], str], workers: Workers
) -> Ids:
    """Return `target.add(convert(text))` for each text of `source`. `convert` gets many lines."""
    parts = workers.map(methodcaller("map_lines", convert), split_table(source))
    return np.concatenate([np.zeros(0, np.int32), *map(target.add_all, parts)])


def split_table(table: StringTable) -> Iterator[StringTable]:
    """Yield consecutive parts of `table`, each the size of a worker's task."""
    return (table.take(np.r_[block]) for block in iter_blocks(len(table), _TASK_STRINGS))
