"""Resolves each title's kind and redirect after the scan, selects the entities and links them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import batched, chain
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgembed.core import arrays, progress
from kgembed.core.arrays import Bytes, Ids, Longs, Mask, mark_run_starts
from kgembed.core.strings import StringTable
from kgembed.corpus._tokens import add_counts, count_pages, remap_ids
from kgembed.corpus.batches import NONE, REDIRECTS, Batch, BatchFile, Kind, Rows
from kgembed.corpus.scanning import Scan
from kgembed.corpus.text_corpus import BREAK, Entities
from kgembed.corpus.tokenizing import select_defined_pages
from kgembed.parallel.sharing import read_records, share_function
from kgembed.parallel.threads import map_in_threads
from kgembed.parallel.workers import Workers
from kgembed.sources.wikipedia.dump import Dump
from kgembed.sources.wikipedia.sql import read_page_props

type Shard = Sequence[BatchFile]  # consecutive batches, the unit of a worker's task
type Counters = list[NDArray[Any]]

MAX_THREADS = 8  # each has its own counters, and more would wait for the GIL
_MAX_SHARD_BATCHES = 512  # a shard's counters have an entry for each id, which takes time to clear
_TEXT_SHARD_BATCHES = 16  # for a result that is proportional to the shard's text


@dataclass(frozen=True)
class BatchReader:
    """Reads the batches on a worker, for which it holds no strings."""

    kinds: Bytes
    is_current: Mask

    def read_batch(self, file: BatchFile) -> Batch:
        """Return the batch in `file`, with its pages' final kinds."""
        batch: Batch = next(read_records(file.path))
        pages = batch.pages
        has_title = pages["title"] != NONE
        pages["kind"][has_title] = self.kinds[pages["title"][has_title]]
        pages["kind"][~self.is_current[file.pages]] = Kind.MISSING
        return batch

    def read_text(self, file: BatchFile, title_ids: Ids) -> Batch:
        """Like `read_batch`, with only the training words, and the links that `title_ids` maps."""
        batch = self.read_batch(file)
        is_text = batch.get_text_mask()
        offsets = batch.get_page_offsets()
        for page in np.flatnonzero(~is_text & (batch.pages["length"] > 0)).tolist():
            batch.tokens[offsets[page] : offsets[page + 1]] = BREAK
        batch.links["target"] = targets = remap_ids(batch.links["target"], title_ids)
        links = batch.links.compress(is_text.take(batch.links["page"]) & (targets != NONE))
        return batch._replace(links=links)


class Wiki:
    """The scanned pages, each title once, with redirects followed and `page_props` applied."""

    def __init__(self, scan: Scan, dumps: Sequence[Dump], workers: Workers) -> None:
        (self.batcher, self.tables, pages, self.files), self.workers = scan, workers
        is_current = _mark_current_pages(pages)
        indices = np.flatnonzero(is_current & (pages["title"] != NONE))
        pages = pages.take(indices[np.argsort(pages["id"][indices], kind="stable")])
        self._page_ids: Longs = pages["id"].copy()
        self._page_titles: Ids = pages["title"].copy()

        self.kinds = np.full(len(self.tables.titles), Kind.MISSING, np.uint8)
        self.kinds[pages["title"]] = pages["kind"]
        self.is_defined = np.zeros(len(self.kinds), np.bool_)  # its first sentence is stored
        self.is_defined[pages["title"]] = select_defined_pages(pages)
        self.items = StringTable()  # Wikidata keys
        self.title_items = np.full(len(self.kinds), NONE, np.int32)
        for table in filter(None, (dump.page_props for dump in dumps)):
            for columns in read_page_props(table):
                self._apply_page_props(*columns)

        redirects = pages.compress(np.isin(pages["kind"], REDIRECTS))
        targets = np.arange(len(self.kinds), dtype=np.int32)
        targets[redirects["title"]] = redirects["redirect"]
        self.final_titles = arrays.resolve_chains(targets)  # a loop ends on a redirect, no entity
        self.reader = BatchReader(self.kinds, is_current)

    def get_articles(self, page_ids: Longs) -> Ids:
        """Return the title id for each of `page_ids`, or `NONE` if it is no article."""
        titles = look_up_sorted(self._page_ids, self._page_titles, page_ids)
        return np.where(self.kinds[titles] == Kind.ARTICLE, titles, NONE)

    def count_words_and_links(self) -> Counters:
        """Count each spelling, and for each title the links to it and the pages that have one."""
        reader, final_titles = self.reader, self.final_titles
        sizes = len(self.tables.spellings), len(final_titles)

        def count_shard(shard: Shard) -> Counters:
            spellings, links = (np.zeros(size, np.int64) for size in sizes)
            pages = np.zeros((len(links), 3), np.int32)
            for file in shard:
                batch = reader.read_text(file, final_titles)
                add_counts(spellings, batch.tokens)
                add_counts(links, batch.links["target"])
                groups = batch.group_links(batch.links["target"])
                count_pages(pages, file.pages.start, np.arange(len(batch.pages)), [groups], [])
            return [spellings, links, pages[:, 0]]

        return self.sum_shards("Counting words and links", count_shard)

    def map_batches[Result](
        self, description: str, function: Callable[[BatchFile], Result]
    ) -> Iterator[Result]:
        """Map `function` over the batches, in order. It must not refer to the `Wiki` itself."""
        parts = self._map_shards(description, lambda s: list(map(function, s)), _TEXT_SHARD_BATCHES)
        return chain.from_iterable(parts)

    def sum_shards(self, description: str, count: Callable[[Shard], Counters]) -> Counters:
        """Add up the arrays that `count` returns for each shard."""
        parts = self._map_shards(description, count, _MAX_SHARD_BATCHES)
        return reduce(lambda totals, part: list(map(iadd, totals, part)), parts, count([]))

    def _map_shards[Result](
        self, description: str, function: Callable[[Shard], Result], size: int
    ) -> Iterator[Result]:
        """Map `function` over shards of at most `size` batches, on a cluster or in threads.

        Threads share its tables and results, which processes would have to map and to pickle.
        """
        is_remote = self.workers.is_remote
        count = self.workers.count if is_remote else min(self.workers.count, MAX_THREADS)
        shard_count = count * (len(self.files) // (size * count) + 1)
        shards = list(batched(self.files, len(self.files) // shard_count + 1, strict=False))
        if is_remote and shards:
            function = share_function(function, self.files[0].path.parent)
        results = (self.workers.map if is_remote else map_in_threads)(function, shards)
        return progress.track_items(description, results, len(shards))

    def _apply_page_props(self, page_ids: Longs, names: StringTable, values: StringTable) -> None:
        all_titles = look_up_sorted(self._page_ids, self._page_titles, page_ids)

        def find_rows(name: str) -> Longs:
            return np.flatnonzero((StringTable([name]).find_all(names) == 0) & (all_titles != NONE))

        rows = find_rows("wikibase_item")
        self.title_items[all_titles[rows]] = self.items.add_all(values.take(rows, prefix="wd:"))
        for name, old_kind, new_kind in (
            ("disambiguation", Kind.ARTICLE, Kind.DISAMBIGUATION),
            ("hiddencat", Kind.CATEGORY, Kind.HIDDEN_CATEGORY),
        ):
            titles = all_titles[find_rows(name)]
            self.kinds[titles[self.kinds[titles] == old_kind]] = new_kind


def look_up_sorted(keys: Longs, values: Ids, queries: Longs) -> Ids:
    """Return the item of `values` for each of `queries` in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(queries), NONE, np.int32)
    indices = np.searchsorted(keys, queries).clip(max=len(keys) - 1)
    return np.where(keys[indices] == queries, values[indices], NONE)


def _mark_current_pages(pages: Rows) -> Mask:
    """Mask one page per title: the latest timestamp, then the higher id, then the later one."""
    titles = pages["title"].copy()
    is_current: Mask = (titles == NONE) | (np.bincount(titles + 1)[titles + 1] == 1)
    duplicates = np.flatnonzero(~is_current)
    pages = pages[duplicates]
    newest_first = duplicates[np.lexsort((pages["id"], pages["timestamp"], pages["title"]))[::-1]]
    is_current[newest_first[mark_run_starts(titles[newest_first])]] = True
    return is_current


class EntityIndex:
    """Maps titles to entities, which are ordered by descending link count, and reads batches.

    The entities are the articles, and the missing pages that `is_frequent` marks.
    """

    def __init__(self, wiki: Wiki, link_counts: Longs, is_frequent: Mask, word_ids: Ids) -> None:
        is_selected = (wiki.kinds == Kind.ARTICLE) | (wiki.kinds == Kind.MISSING) & is_frequent
        titles = np.flatnonzero(is_selected).astype(np.int32)
        self.titles = titles[arrays.argsort_stable(-link_counts[titles])]  # of each entity
        self.has_page: Mask = wiki.kinds[self.titles] == Kind.ARTICLE
        self.link_counts: Longs = link_counts[self.titles]
        self.title_entities = arrays.invert_indices(self.titles, len(is_selected))
        self._target_entities = self.title_entities[wiki.final_titles]  # with redirects followed
        self._reader, self._word_ids = wiki.reader, word_ids

    def read_links(self, file: BatchFile) -> tuple[Batch, Ids]:
        """Return a text batch, with entity ids as link targets, and its pages' entities."""
        batch = self._reader.read_text(file, self._target_entities)
        articles = np.where(batch.pages["kind"] == Kind.ARTICLE, batch.pages["title"], NONE)
        return batch, remap_ids(articles, self.title_entities)

    def read_words(self, file: BatchFile) -> tuple[Batch, Ids]:
        """Like `read_links`, with the tokens mapped from spelling ids to word ids."""
        batch, page_entities = self.read_links(file)
        return batch._replace(tokens=remap_ids(batch.tokens, self._word_ids)), page_entities


def build_entities(wiki: Wiki, index: EntityIndex, edges: Longs) -> Entities:
    """Build the link graph from the `edges` of `collect_links`, which are sorted in place."""
    edges.sort()
    is_first = mark_run_starts(edges)
    offsets = np.searchsorted(edges, np.arange(len(index.titles) + 1) << 32)
    offsets -= np.searchsorted(np.flatnonzero(~is_first), offsets)
    titles, neighbours = wiki.tables.titles.take(index.titles), edges.astype(np.int32)[is_first]
    return Entities(titles, index.has_page, index.link_counts, offsets, neighbours)
