"""Nearest-neighbour search by cosine: a scan of binary sketches, then exact rescoring."""

import math
from functools import cached_property, lru_cache

import numpy as np

from kgembed.core.arrays import Bytes, Floats, Ids, Integers, iter_blocks, normalise_rows
from kgembed.core.errors import InputError
from kgembed.core.query_constants import QUERY
from kgembed.linalg._top_k import scan_sketches, scan_top_k
from kgembed.lookup.lexicon import Kinds, Languages, Ranking
from kgembed.lookup.lookup import Lookup
from kgembed.store import StoredSpace
from kgembed.store.sketches import LANES, MIN_ROWS, build_tables, interleave_rows

FILTER_CACHE_SIZE = 16
MAX_COSINES = 1 << 25  # that an exhaustive search holds at once
SHORTLIST_FACTOR = 8  # rows shortlisted per requested neighbour
MAX_RESCORED_ROWS = 40_000  # bounds the time where millions of rows are almost equally near
ROW_BLOCK_SIZE = 2048  # gathered rows are multiplied while they are still in the CPU cache
PAIR_BLOCK_SIZE = 96  # small enough for malloc to reuse the two gathered blocks

type Nearest = tuple[Ids, Floats]
type Query = tuple[Floats, set[int]]  # a vector, and the rows to exclude from its neighbours


class RowSelection:
    """The rows that pass a filter, ascending, and the key index that each is listed under."""

    def __init__(self, stored: StoredSpace, keys: Ids) -> None:
        self._stored, self.keys, self.rows = stored, keys, stored.rows[keys]
        self.has_sketches = len(keys) >= MIN_ROWS and "index/sketches" in stored.arrays

    @cached_property
    def sketches(self) -> Bytes:
        """The interleaved sketches of the selected rows only, so a filter shortens the scan."""
        sketches = self._stored.arrays["index/sketches"][:]
        if len(self.rows) == len(self._stored.vectors):
            return sketches
        parts = (self.rows[block] for block in iter_blocks(len(self.rows)))
        return np.concatenate([interleave_rows(sketches[i // LANES, :, i % LANES]) for i in parts])


class NeighbourSearch:
    """Searches the rows of a `RowSelection`; selections and their sketches are cached."""

    def __init__(self, lookup: Lookup) -> None:
        self.lookup, self._stored = lookup, lookup.stored
        self.select_rows = lru_cache(FILTER_CACHE_SIZE)(self._select_rows)

    def _select_rows(
        self, languages: Languages, kind: Kinds, top: int | None, prefix: str | None = None
    ) -> RowSelection:
        lookup, stored = self.lookup, self._stored
        if top:
            keys = lookup.get_most_frequent(languages, kind, top)
            return RowSelection(stored, keys[np.argsort(stored.rows[keys])])
        if prefix is None:
            keys = lookup.select_keys(languages, kind)
            if not languages:
                return RowSelection(stored, keys)
        elif len(keys := np.flatnonzero(stored.read_keys().has_prefix(prefix)).astype(np.int32)):
            keys = keys[lookup.get_group_mask(languages, kind)[stored.groups[keys]]]
        else:
            raise InputError(f"no key starts with {prefix!r}; give a case-sensitive key prefix")
        # A row is listed under its first key: the primary key, else its preferred alias.
        first_keys = np.full(len(stored.vectors), len(stored.keys), np.int32)
        np.minimum.at(first_keys, stored.rows[keys], keys)
        return RowSelection(stored, first_keys[first_keys < len(stored.keys)])

    def compute_cosines(self, units: Floats, rows: Integers) -> Floats:
        """The cosines of `units`, shape (..., dimensions), with `rows`: shape (..., len(rows))."""
        products = np.empty((*units.shape[:-1], len(rows)), np.float32)
        for block in iter_blocks(len(rows), ROW_BLOCK_SIZE):
            start, stop = rows[block].min(), rows[block].max() + 1
            # If most of a row range is selected, multiplying all of it is faster than gathering.
            is_dense = stop - start <= 2 * len(rows[block])
            part = units @ self._stored.vectors[slice(start, stop) if is_dense else rows[block]].T
            products[..., block] = part.take(rows[block] - start, axis=-1) if is_dense else part
        products /= np.maximum(self._stored.lengths[rows], np.float32(1e-20))
        return products

    def find_nearest(
        self, vectors: Floats, among: RowSelection, count: int, exhaustive: bool = False
    ) -> list[Nearest]:
        """For each vector, the indices in `among` of its `count` nearest rows, and cosines."""
        units, is_large = normalise_rows(vectors), len(among.rows) >= 4 * SHORTLIST_FACTOR * count
        if among.has_sketches and is_large and not exhaustive:
            return [self._search_sketches(unit, among, count) for unit in units]
        batches = iter_blocks(len(units), MAX_COSINES // (len(among.rows) + 1) + 1)
        parts = (self.compute_cosines(units[batch], among.rows) for batch in batches)
        indices = np.arange(len(among.rows))
        return [_select_top(indices, cosines, count) for part in parts for cosines in part]

    def find_shortlists(self, units: Floats, selection: RowSelection, count: int) -> Ids:
        """The keys of about the `count` nearest rows, by sketches alone: a row per unit vector."""
        indices = np.zeros((len(units), min(count, len(selection.rows))), np.int32)
        if selection.has_sketches:
            tables = build_tables(units @ self._stored.arrays["index/rotation"][:])[0]
            scan_top_k(selection.sketches, tables, len(selection.rows), indices)
        elif indices.size:
            indices[:] = [nearest for nearest, _ in self.find_nearest(units, selection, count)]
        return selection.keys[indices]

    def compute_pair_cosines(self, units: Floats, unit_indices: Integers, rows: Ids) -> Floats:
        """The cosine of `units[unit_indices[i]]` with the row `rows[i]`, for each `i`."""
        products = np.zeros(len(rows), np.float32)
        for block in iter_blocks(len(rows), PAIR_BLOCK_SIZE):
            vectors = self._stored.vectors[rows[block]]
            products[block] = np.vecdot(units[unit_indices[block]], vectors)
        products /= np.maximum(self._stored.lengths[rows], np.float32(1e-20))
        return products

    def rank_keys(
        self, queries: list[Query], among: RowSelection, topn: int, exhaustive: bool = False
    ) -> list[Ranking]:
        """For each of `queries`, the `topn` nearest keys, without its excluded rows and slurs."""
        vectors = np.array([vector for vector, _ in queries], np.float32)
        count, rankings = topn + max((len(rows) for _, rows in queries), default=0), []
        nearest = self.find_nearest(vectors, among, count, exhaustive) if queries else []
        for (vector, excluded), (indices, cosines) in zip(queries, nearest, strict=True):
            rows = among.rows[indices]
            skipped = excluded | self.lookup.slurs.find_excluded(rows, vector, excluded)
            kept = [index for index, row in enumerate(rows.tolist()) if row not in skipped][:topn]
            keys = self._stored.keys.get_all(among.keys[indices[kept]])
            ranking = list(zip(keys, cosines[kept].clip(-1, 1).tolist(), strict=True))
            if len(kept) < topn and len(rows) == count:  # slurs were removed
                ranking = self.rank_keys([(vector, excluded)], among, 2 * count, exhaustive)[0]
            rankings.append(ranking[:topn])
        return rankings

    def _search_sketches(self, unit: Floats, among: RowSelection, count: int) -> Nearest:
        """Rescore a shortlist to get a cut-off, then rescore every row that may exceed it."""

        def rescore(indices: Integers) -> Nearest:
            return _select_top(indices, self.compute_cosines(unit, among.rows[indices]), count)

        rotated = unit @ self._stored.arrays["index/rotation"][:]
        (tables,), (offset,), (scale,) = build_tables(rotated[None])
        sums = scan_sketches(among.sketches, tables)[: len(among.rows)]
        indices, cosines = rescore(shortlist := _select_highest(sums, SHORTLIST_FACTOR * count))
        # Sign quantisation of a Gaussian vector has error variance π/2 - 1 across, π/2 - 3/2 along.
        error = math.sqrt(max(math.pi / 2 - 1 - float(cosines[-1]) ** 2 / 2, 0) / len(rotated))
        min_cosine = cosines[-1] - QUERY.index_error_margin * error
        min_sum = offset + scale * min_cosine * math.sqrt(2 * len(rotated) / math.pi)
        candidates: Integers = np.flatnonzero(sums >= min(max(int(min_sum), 0), 0xFFFF))
        if len(candidates) > (limit := max(MAX_RESCORED_ROWS, 100 * count)):
            candidates = _select_highest(sums, limit)
        # Both are all rows above some estimate, so the longer list contains the shorter.
        return rescore(candidates) if len(candidates) > len(shortlist) else (indices, cosines)


def _select_highest(scores: Integers | Floats, count: int) -> Integers:
    """The indices of at least `count` of the highest `scores`."""
    if len(scores) <= (stripe_count := max(4 * count, 1024)):
        return np.arange(len(scores))
    # The maxima of many stripes give a cut-off much faster than a partition of all scores.
    stripes = scores[: len(scores) - len(scores) % stripe_count].reshape(-1, stripe_count)
    return np.flatnonzero(scores >= np.sort(stripes.max(axis=0))[-count])


def _select_top(indices: Integers, cosines: Floats, count: int) -> Nearest:
    """The `count` candidates with the highest `cosines`, sorted; on ties, the earlier first."""
    kept = _select_highest(cosines, count)
    order = kept[np.argsort(-cosines[kept], kind="stable")[:count]]
    return indices[order].astype(np.int32), cosines[order]
