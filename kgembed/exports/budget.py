"""Ranks the keys of a size-limited export, and allocates its bytes to rows, precision and dim."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgembed.core.arrays import Floats, Integers, expand_offsets, mark_run_starts, pack_pairs
from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.exports.selection import Selection, fit_axes
from kgembed.exports.subset import write_subset
from kgembed.store import StoredSpace, layout
from kgembed.store.contents import SLURS, TRANSLATIONS, NameType
from kgembed.words import table

# Rounding loses less than dropping rows does. float16 is no default, as h5wasm cannot read it.
PRECISIONS = ("float32", "int8")
# The trade-off between rows and dimensions, tuned on files of 20 and 100 MB.
HALF_COVERAGE_ROWS = 30_000
COVERAGE_WEIGHT = 2.0
# Rare words of an init are mostly typos and numbers, and no list counts phrases. So the frequency
# of a key that a knowledge source lists is boosted.
KNOWN_KEY_BOOST = 2.0  # a factor
SENSE_BONUS = 2e-6  # for a term that names a concept: ahead of rare words, behind common ones
MAX_TOTAL_BONUS = 0.3  # per language, or a whole Wikipedia's names would displace its words
SENSE_RANK_FACTOR = 40.0  # a sense's rank relative to its term's: more words help more

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?)b?|b)")
_MAX_SHRINK_FACTOR = 0.995
type Plan = tuple[Selection, str]  # the keys and axes, and the dtype


def parse_size(size: int | str) -> int:
    """Convert `size`, an integer or a string such as `100MB` or `1.5 GiB`, to bytes."""
    if not isinstance(size, str):
        return int(size)
    if not (match := _SIZE.fullmatch(size.strip().lower())):
        raise InputError(f"size={size!r} is invalid; give a number and its unit, such as 100MB")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** "bkmgt".index(match[2] or "b"))


class Budget:
    """The cumulative file size, excluding vectors, after each row in order of priority."""

    def __init__(self, selection: Selection) -> None:
        self._selection, stored = selection, selection.stored
        self._key_ranks = _compute_key_ranks(selection)
        row_ranks = _reduce_min(stored.rows[:], self._key_ranks, len(stored.vectors))
        rows = np.flatnonzero(np.isfinite(row_ranks))
        self._rows = rows[np.argsort(row_ranks[rows], kind="stable")]
        # Assign each key to the next row in the order, so that a row count determines the keys.
        positions = np.full(len(row_ranks), np.inf, np.float32)
        positions[self._rows] = np.arange(len(rows))
        is_selected = np.isfinite(self._key_ranks)
        self._key_ranks[is_selected] = np.maximum(
            np.searchsorted(row_ranks[self._rows[:-1]], self._key_ranks[is_selected]),
            positions[stored.rows[:][is_selected]],
        )
        row_bytes = _compute_row_sizes(stored, self._key_ranks, positions, len(rows))
        table_bytes, self._table_counts = table.estimate_sizes(stored, self._key_ranks, len(rows))
        self._bytes = np.cumsum(row_bytes) + table_bytes + len(json.dumps(stored.attributes))

    def write_best_subset(self, path: Path, size: int, dtype: str | None, dim: int | None) -> None:
        """Write at most `size` bytes to `path`. `dtype` and `dim` are chosen if None."""
        limit = size
        while plan := self.plan_subset(limit, dtype, dim):
            write_subset(path, *plan)
            if (file_size := path.stat().st_size) <= size:
                return
            limit = int(limit * min(size / file_size, _MAX_SHRINK_FACTOR))  # HDF5's overhead varies
        remedy = "give a larger size, such as 1MB"
        raise InputError(f"no row fits into a size of {size:,} bytes; {remedy}")

    def plan_subset(self, size: int, dtype: str | None, dim: int | None) -> Plan | None:
        """Choose the selection and dtype of least loss within `size` bytes. None if no row fits."""
        stored, full_dim = self._selection.stored, self._selection.stored.vectors.shape[1]
        defaults = ["int8"] if stored.vectors.dtype == np.int8 else PRECISIONS
        for precision in [dtype] if dtype else defaults:
            if (count := self._count_rows(size, precision, dim or full_dim)) == len(self._rows):
                break
        if not count:
            return None
        axes, explained_variance = fit_axes(stored, self._rows[:count])
        if not dim:
            # Steps of a tenth, so that a tiny gain does not cost compatibility with the source.
            dims = [-(-full_dim * tenths // 10) for tenths in range(10, 0, -1)]
            counts = np.array([self._count_rows(size, precision, option) for option in dims])
            oov_rates = HALF_COVERAGE_ROWS / (HALF_COVERAGE_ROWS + counts)
            # The square makes the weakest axes nearly free to drop.
            variance_losses = (1 - explained_variance[np.array(dims) - 1]) ** 2
            dim = dims[np.argmin(COVERAGE_WEIGHT * oov_rates + variance_losses)]
            count = self._count_rows(size, precision, dim)
        keys = np.flatnonzero(self._key_ranks < count).astype(np.int32)
        selection = replace(self._selection, get_stored_keys=lambda: keys)
        return selection.reduce_dimensions(axes, dim), precision

    def _count_rows(self, size: int, dtype: str, dim: int) -> int:
        """Count the rows of `dtype` and `dim` that fit into `size` bytes."""
        counts = np.arange(1, len(self._rows) + 1)
        sizes = self._bytes + layout.estimate_vector_bytes(counts, dim, dtype)
        sizes += self._table_counts * 2 * dim * (dim + 3)  # the whitening and the mean
        return int(np.searchsorted(sizes, size, "right"))


def _compute_row_sizes(stored: StoredSpace, keys: Floats, rows: Floats, count: int) -> Integers:
    """Sum the bytes added at each of `count` positions, given those of the `keys` and `rows`."""
    contents, total = stored.read_contents(), np.zeros(count)

    def add_sizes(positions: Floats, sizes: object) -> None:
        is_included = np.isfinite(positions)
        weights = np.broadcast_to(np.asarray(sizes), positions.shape)[is_included]
        total[:] += np.bincount(positions[is_included].astype(np.intp), weights, count)

    add_sizes(keys, layout.estimate_key_bytes(contents.keys.get_lengths()))
    add_sizes(rows, layout.ROW_BYTES + (0 if contents.labels is None else contents.labels.itemsize))
    for subjects, objects in contents.relations.values():
        add_sizes(np.maximum(rows[subjects], rows[objects]), layout.PAIR_BYTES)
    ends = contents.statements.subjects, contents.statements.objects
    add_sizes(np.maximum(keys[ends[0]], keys[ends[1]]), layout.STATEMENT_BYTES)
    total[:1] += len(stored.arrays.get("termbase", ()))
    senses, definitions = contents.senses, contents.definitions
    terms = expand_offsets(senses.offsets)
    sense_positions = np.maximum(keys[senses.terms][terms], rows[senses.rows])
    add_sizes(sense_positions, layout.SENSE_BYTES)
    add_sizes(_reduce_min(terms, sense_positions, len(senses.terms)), layout.SENSE_TERM_BYTES)
    positions, sizes = rows[definitions.item_indices], definitions.texts.get_lengths()
    add_sizes(positions, layout.PAIR_BYTES)
    add_sizes(_reduce_min(definitions.text_indices, positions, len(sizes)), sizes + sizes.itemsize)
    return total.astype(np.int64)


def _compute_key_ranks(selection: Selection) -> Floats:
    """Rank each key of the space, roughly by frequency in its language. Excluded keys get inf."""
    stored, keys = selection.stored, selection.get_stored_keys()
    codes = [split_key(prefix).language for prefix in stored.prefixes]
    languages = np.unique(codes, return_inverse=True)[1].astype(np.int16)[stored.groups[:]]
    # A float32 that is not negative sorts like its bits.
    sort_keys = np.iinfo(np.int32).max - _boost_frequencies(stored)[keys].view(np.int32)
    keys = keys[np.argsort(pack_pairs(languages[keys], sort_keys), kind="stable")]
    counts = np.bincount(languages[keys])
    key_ranks = np.full(len(stored.keys), np.inf, np.float32)
    key_ranks[keys] = np.arange(1, len(keys) + 1) - np.repeat(np.cumsum(counts) - counts, counts)
    if not selection.languages:  # then large languages are favoured
        key_ranks[keys] *= np.sqrt(counts.max() / counts[languages[keys]], dtype=np.float32)

    row_ranks = _reduce_min(stored.rows[:], key_ranks, len(stored.vectors))
    follows_row = np.isfinite(key_ranks)
    follows_row[len(row_ranks) :] = False  # among the names, only a row's primary key
    if selection.kind != "term":
        _promote_senses(selection, languages, key_ranks, row_ranks)
        follows_row |= stored.get_scheme_mask("id")
    key_ranks[follows_row] = row_ranks[stored.rows[:][follows_row]]
    return key_ranks


def _reduce_min(groups: Integers, values: Floats, count: int) -> Floats:
    """Compute the minimum of `values` in each of `count` `groups`, or inf for an empty one."""
    minima = np.full(count, np.inf, np.float32)
    np.minimum.at(minima, groups, values)
    return minima


def _boost_frequencies(stored: StoredSpace) -> Floats:
    """Compute each key's frequency, boosted if a knowledge source lists the key."""
    is_known, sense_terms = stored.get_scheme_mask("article"), stored.read_senses().terms
    keys, translated = stored.read_keys(), stored.read_pairs(TRANSLATIONS).subjects
    # A dictionary's phrases are mostly examples.
    is_known[translated] |= ~keys.has_byte(ord(" "))[translated]
    is_known[sense_terms] = True
    scores: Floats = stored.get_frequencies(np.arange(len(is_known)))
    # Where counts ignore case, `germany` has the frequency and `Germany` the senses.
    lowered = keys.find_all(keys.take(sense_terms).map_lines(str.lower))
    scores[sense_terms] = np.maximum(scores[sense_terms], np.r_[scores, 0][lowered])
    scores[is_known] *= KNOWN_KEY_BOOST
    groups = stored.groups[sense_terms]
    scores[sense_terms] += np.minimum(SENSE_BONUS, MAX_TOTAL_BONUS / np.bincount(groups)[groups])
    return scores


def _promote_senses(
    selection: Selection, languages: Integers, key_ranks: Floats, row_ranks: Floats
) -> None:
    """Lower the ranks in place for the probable senses of frequent terms, and their primary names.

    An entity keeps a name in each of `selection.languages`, or else in the default language and in
    that of its primary key. `languages` has a language id for each key.
    """
    stored = selection.stored
    senses, slurs, groups = stored.read_senses(), stored.read_pairs(SLURS), stored.groups[:]
    terms = senses.terms[expand_offsets(senses.offsets)]
    factors = np.float32(SENSE_RANK_FACTOR) / np.maximum(senses.priors, np.float32(1e-6))
    # The senses that distinguish a slur from an ordinary word are ranked with their term.
    factors[np.isin(stored.rows[:][terms], slurs.subjects)] = 1
    np.minimum.at(row_ranks, senses.rows, key_ranks[terms] * factors)
    np.minimum.at(row_ranks, slurs.objects, row_ranks[slurs.subjects])

    is_name = (senses.name_types == NameType.LABEL) & np.isfinite(key_ranks[terms])
    if not selection.languages:
        is_default = np.array(stored.prefixes) == f"{stored.attributes['default_language']}:"
        is_name &= (languages[terms] == languages[senses.rows]) | is_default[groups[terms]]
    terms, rows = terms[is_name], senses.rows[is_name]
    pairs = pack_pairs(rows, groups[terms])
    order = np.lexsort((-senses.priors[is_name] / key_ranks[terms], pairs))
    primary = order[mark_run_starts(pairs[order])]
    entity_ranks = row_ranks[rows[primary]]
    np.minimum.at(key_ranks, terms[primary], entity_ranks)
    np.minimum.at(row_ranks, stored.rows[:][terms[primary]], entity_ranks)
