"""Writes the trainer's token and anchor arrays, with links generated for unlinked mentions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib.format import write_array_header_1_0

from kgembed.core import arrays
from kgembed.core.arrays import Floats, Ids, Longs, argsort_stable, pack_pairs, unpack_pairs
from kgembed.corpus._tokens import add_counts, choose_senses, remap_ids, select_spans
from kgembed.corpus.batches import NONE, Batch, BatchFile
from kgembed.corpus.mentions import Names, sort_by_count, sum_by_pair
from kgembed.corpus.phrases import Matches, Phrases
from kgembed.corpus.text_corpus import BREAK, Pages, ReadSettings
from kgembed.corpus.wiki import EntityIndex, Wiki
from kgembed.parallel.sharing import read_records


class LinkGenerator:
    """Links mentions by link probability and prior probability (Yamada et al. 2020, 3.2)."""

    def __init__(
        self, names: Names, phrases: Phrases, link_probabilities: Floats, settings: ReadSettings
    ) -> None:
        ids, entities = unpack_pairs(names.pairs)
        ids = remap_ids(ids, phrases.name_phrases)
        usable = ids != NONE
        usable[usable] = link_probabilities[ids[usable]] >= settings.min_link_probability
        ids, entities, counts = sort_by_count(
            *sum_by_pair(pack_pairs(ids[usable], entities[usable]), names.counts[usable])
        )
        is_likely = counts / np.bincount(ids, counts)[ids] >= settings.min_prior_probability
        offsets = arrays.build_offsets(ids[is_likely], len(phrases.lengths)).astype(np.int32)
        titles = remap_ids(names.entity_names, phrases.name_phrases)
        self._choose_senses = partial(choose_senses, offsets, entities[is_likely], titles)
        self._is_enabled, self._lengths = settings.link_mentions, phrases.lengths

    def find_anchors(self, batch: Batch, page_entities: Ids, matches: Matches) -> Ids:
        """Merge the editors' links with the non-overlapping generated ones, sorted by start.

        Of the link (2, 4, A) and the generated (3, 6, B), (0, 2, C) and (1, 2, D),
        (0, 2, C) and (2, 4, A) remain.
        """
        rows = np.column_stack([batch.links["span"], batch.links["target"]])
        if self._is_enabled:
            rows = np.concatenate([rows, *self._generate_links(batch, page_entities, matches)])
        selected = select_spans(rows, len(batch.tokens))
        return rows.take(selected[argsort_stable(rows[:, 0].take(selected))], axis=0)

    def _generate_links(self, batch: Batch, page_entities: Ids, matches: Matches) -> list[Ids]:
        """Return rows of (start, end, entity), which may overlap: longest first, then leftmost.

        The tokens of `batch` are word ids, and its link targets are entity ids.
        """
        links = batch.group_links(batch.links["target"])
        entities = self._choose_senses(page_entities, links, matches.group_by_page(batch))
        selected = np.flatnonzero(entities != NONE)
        lengths = remap_ids(matches.phrases[selected], self._lengths)
        order = argsort_stable(-lengths)
        selected = selected[order]
        multi_word = _make_rows(matches.starts[selected], lengths[order], entities[selected])

        entities = self._choose_senses(page_entities, links, batch.group_tokens())
        starts = np.flatnonzero(entities != NONE)
        return [multi_word, _make_rows(starts, 1, entities[starts])]


def _make_rows(starts: Ids | Longs, lengths: Ids | int, entities: Ids) -> Ids:
    return np.stack([starts, starts + lengths, entities], axis=1, dtype=np.int32)


def write_pages(
    wiki: Wiki, index: EntityIndex, generator: LinkGenerator, word_count: int, directory: Path
) -> tuple[Pages, Longs]:
    """Write the pages to `directory`; return them and each entity's anchor count.

    This is the last pass, and deletes the batches. Word ids from `word_count` on are dropped.
    """

    def link_batch(file: BatchFile) -> tuple[Ids, Ids, Longs]:
        """Return the tokens, the anchors, and each page's token count, anchor count and entity."""
        batch, entities = index.read_words(file)
        (matches,) = read_records(file.match_path)
        rows = generator.find_anchors(batch, entities, matches)
        is_kept, is_break = batch.tokens < word_count, np.r_[True, batch.tokens == BREAK]
        is_kept &= ~(is_break[1:] & is_break[:-1])  # the pages that are not trained on
        positions = np.cumulative_sum(is_kept, dtype=np.int32, include_initial=True)
        bounds = batch.get_page_offsets()
        row_counts = np.diff(np.searchsorted(rows[:, 0], bounds))
        page_starts = np.repeat(positions[bounds[:-1]], row_counts)
        for column in (0, 1):
            rows[:, column] = positions.take(rows[:, column]) - page_starts
        pages = np.stack([np.diff(positions[bounds]), row_counts, entities])
        return batch.tokens.compress(is_kept), rows, pages[:, batch.get_text_mask()]

    paths = directory / "tokens.npy", directory / "anchors.npy"
    parts, anchor_counts = [], np.zeros(len(index.titles), np.int64)
    with _open_npy(paths[0], ()) as token_file, _open_npy(paths[1], (3,)) as anchor_file:
        results = wiki.map_batches("Writing the text", link_batch)
        for file, (tokens, anchors, pages) in zip(wiki.files, results, strict=True):
            token_file.write(tokens.data)
            anchor_file.write(anchors.ravel().data)
            parts.append(pages)
            add_counts(anchor_counts, anchors[:, 2])
            file.path.unlink()
            file.match_path.unlink()
    *lengths, entities = np.concatenate(parts, axis=1)
    token_offsets, anchor_offsets = (np.append(0, np.cumsum(column)) for column in lengths)
    tokens, anchors = (np.load(path, mmap_mode="r") for path in paths)
    entities = entities.astype(np.int32)
    return Pages(tokens, token_offsets, entities, anchor_offsets, anchors), anchor_counts


@contextmanager
def _open_npy(path: Path, row_shape: tuple[int, ...]) -> Iterator[BinaryIO]:
    """Open a `.npy` file for the bytes of int32 rows, whose count is not known in advance."""
    header = {"descr": np.dtype(np.int32).str, "fortran_order": False}
    with path.open("wb") as file:
        write_array_header_1_0(file, header | {"shape": (0, *row_shape)})
        start = file.tell()
        yield file
        row_count = (file.tell() - start) // np.empty(row_shape, np.int32).nbytes
        file.seek(0)  # numpy pads the header, so a longer count still fits
        write_array_header_1_0(file, header | {"shape": (row_count, *row_shape)})
