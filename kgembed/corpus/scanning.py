"""The single parallel pass that parses and tokenizes the input files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from kgembed.core import progress
from kgembed.corpus._tokens import remap_ids
from kgembed.corpus.batches import PAGE, Batch, BatchFile, LocalBatch, Rows, Tables
from kgembed.corpus.tokenizing import Batcher
from kgembed.io.chunks import map_chunks, split_file
from kgembed.io.streams import StrPath
from kgembed.parallel.sharing import consume_records, spill_records, write_records
from kgembed.parallel.workers import Workers
from kgembed.sources.plain_text import read_text_pages
from kgembed.sources.wikipedia.dump import Dump
from kgembed.sources.wikipedia.pages import Page, read_pages
from kgembed.sources.wikipedia.site import Site

type Scan = tuple[Batcher, Tables, Rows, list[BatchFile]]  # with the pages of all batches

BATCH_CHARACTERS = 1 << 21
_PAGE_OVERHEAD = 100  # so that a run of redirects fills a batch too
_WORKERS_PER_DECOMPRESSOR = 4
_SPLIT_OPTIONS = {"separator": b"</page>", "envelope": (b"<mediawiki>", b"</mediawiki>")}


def scan_inputs(
    dumps: Sequence[Dump], texts: Sequence[Path], batcher: Batcher, scratch: Path, workers: Workers
) -> Scan:
    """Parse and tokenize `dumps` and `texts`. Batches merge in file order, for determinism."""
    sources = chain(
        (_scan_dump(dump, batcher, scratch, workers) for dump in dumps),
        (workers.map(batcher.batch_texts, _group(read_text_pages(path), len)) for path in texts),
    )
    tables, pages, files, end = Tables(), [np.zeros(0, PAGE)], [], 0
    for index, (batch, local_tables) in enumerate(chain.from_iterable(sources)):
        _merge_tables(batch, local_tables, tables)
        pages.append(batch.pages)
        start, end = end, end + len(batch.pages)
        path = scratch / f"batch-{index}"
        files.append(BatchFile(path, path.with_suffix(".matches"), slice(start, end)))
        write_records(path, [batch])
    return batcher, tables, np.concatenate(pages), files


def _merge_tables(batch: Batch, local: Tables, shared: Tables) -> None:
    """Add the `local` strings to the `shared` tables, and remap the ids of `batch` in place."""
    titles = shared.titles.add_all(local.titles)
    for column, mapping in (
        (batch.tokens, shared.spellings.add_all(local.spellings)),
        (batch.pages["title"], titles),
        (batch.pages["redirect"], titles),
        (batch.links["target"], titles),
        (batch.links["name"], shared.names.add_all(local.names)),
        (batch.categories["target"], titles),
        (batch.language_links["target"], shared.foreign_keys.add_all(local.foreign_keys)),
    ):
        column[:] = remap_ids(column, mapping)


def _scan_dump(
    dump: Dump, batcher: Batcher, scratch: Path, workers: Workers
) -> Iterator[LocalBatch]:
    """Workers read chunks of a shard, or whole shards. If those are few, they are sent pages."""
    batch_pages, site = partial(batcher.batch_pages, dump.site), dump.site

    def scan_part(part: StrPath) -> Path:
        """Write the batches of a chunk or shard to a file: they would fill the memory."""
        return spill_records(scratch, map(batch_pages, _read_page_groups(part, site, 1)))

    is_parallel = workers.count > 1 or workers.is_remote
    # Consecutive shards that cannot be split have the same key, None.
    for chunks, group in groupby(
        dump.shards, lambda shard: split_file(shard, **_SPLIT_OPTIONS) if is_parallel else None
    ):
        shards = list(group)
        if chunks:
            for _, path in map_chunks(scan_part, chunks, workers):
                yield from consume_records(path)
        elif len(shards) >= min(workers.count, _WORKERS_PER_DECOMPRESSOR) > 1:
            paths = workers.map(scan_part, map(Path.absolute, shards))
            for path in progress.track_items(f"Reading {len(shards)} shards", paths, len(shards)):
                yield from consume_records(path)
        else:
            threads = 1 + workers.count // _WORKERS_PER_DECOMPRESSOR
            groups = (_read_page_groups(shard, site, threads) for shard in shards)
            yield from workers.map(batch_pages, chain.from_iterable(groups))


def _read_page_groups(shard: StrPath, site: Site, threads: int) -> Iterator[list[Page]]:
    return _group(read_pages(shard, site, threads), lambda page: len(page.text) + _PAGE_OVERHEAD)


def _group[Item](items: Iterable[Item], get_size: Callable[[Item], int]) -> Iterator[list[Item]]:
    group: list[Item] = []
    size = 0
    for item in items:
        group.append(item)
        size += get_size(item)
        if size >= BATCH_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
