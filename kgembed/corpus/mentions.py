"""The mention dictionary: each name's link probability and its link counts per entity."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kgembed.core import arrays
from kgembed.core.arrays import Floats, Ids, Longs, pack_pairs, unpack_pairs
from kgembed.core.keys import clean_name, strip_qualifier
from kgembed.core.strings import StringTable
from kgembed.corpus._tokens import count_pages, has_long_number, remap_ids
from kgembed.corpus.batches import NONE, BatchFile
from kgembed.corpus.phrases import PhraseMatcher, Phrases
from kgembed.corpus.text_corpus import Mentions
from kgembed.corpus.vocabulary import Words, add_converted, split_table
from kgembed.corpus.wiki import Counters, EntityIndex, Shard, Wiki, look_up_sorted
from kgembed.language.normalise import fold_first_letters, unify_script
from kgembed.parallel.sharing import read_records, write_records
from kgembed.parallel.threads import submit_background

type PairCounts = tuple[Longs, Ids]

_STARTS_SENTENCE = 1 << 31  # a flag in a packed pair


@dataclass(frozen=True)
class Names:
    """The names of entities. An article's title counts as one link to it."""

    table: StringTable
    anchor_names: Ids  # the name id of each anchor text in `Tables.names`; NONE if it is unused
    entity_names: Ids  # the name in each article's title, or NONE
    pairs: Longs  # name and entity, sorted
    counts: Ids


def collect_links(wiki: Wiki, index: EntityIndex) -> tuple[Longs, PairCounts]:
    """Return the edges, and the distinct (anchor text, entity) pairs with their counts.

    Edges are packed pairs of entities in both directions, unsorted and with duplicates.
    The other pairs are packed with the flag `_STARTS_SENTENCE`, and sorted.
    """
    has_edges = wiki.batcher.settings.link_graph

    def pack_links(file: BatchFile) -> tuple[Longs, Longs]:
        batch, page_entities = index.read_links(file)
        links = batch.links
        sources, targets = page_entities.take(links["page"]), links["target"].copy()
        edges = np.stack([pack_pairs(sources, targets), pack_pairs(targets, sources)])
        pairs = pack_pairs(links["name"], targets) | links["starts_sentence"] * _STARTS_SENTENCE
        is_edge = (sources != targets) & has_edges
        return edges.compress(is_edge, axis=1).ravel(), pairs[links["name"] != NONE]

    link_count = index.link_counts.sum()  # an upper bound
    edges, anchors = (np.empty(factor * link_count, np.int64) for factor in (2 * has_edges, 1))
    edge_count = anchor_count = 0
    for new_edges, new_anchors in wiki.map_batches("Collecting links", pack_links):
        edges[edge_count : (edge_count := edge_count + len(new_edges))] = new_edges
        anchors[anchor_count : (anchor_count := anchor_count + len(new_anchors))] = new_anchors
    (anchors := anchors[:anchor_count]).sort()  # np.unique would copy it
    starts = np.flatnonzero(arrays.mark_run_starts(anchors))
    counts = np.diff(starts, append=anchor_count).astype(np.int32)
    return edges[:edge_count], (anchors[starts], counts)


def count_names(
    wiki: Wiki, index: EntityIndex, anchors: PairCounts
) -> tuple[StringTable, Callable[[], Names]]:
    """Return the names in `anchors` and titles, and a getter of their counts, which take longer."""
    language, max_length = wiki.batcher.language, wiki.batcher.settings.max_mention_length
    pairs, counts = anchors
    starts_sentence = pairs & _STARTS_SENTENCE != 0
    texts, targets = unpack_pairs(pairs & ~_STARTS_SENTENCE)
    table, clean = StringTable([""]), partial(_clean_names, language, max_length)  # 0 is rejected
    used = texts[arrays.mark_run_starts(texts)]
    anchor_names = np.full(len(wiki.tables.names), NONE, np.int32)
    anchor_names[used] = add_converted(table, wiki.tables.names.take(used), clean, wiki.workers)

    articles = np.flatnonzero(index.has_page)
    titles = wiki.tables.titles.take(index.titles[articles]).map_lines(strip_qualifier)
    entity_names = np.full(len(index.titles), NONE, np.int32)
    entity_names[articles] = add_converted(table, titles, clean, wiki.workers)

    def count_pairs() -> Names:
        pairs = pack_pairs(anchor_names[texts], targets)
        inner = sum_by_pair(pairs[~starts_sentence], counts[~starts_sentence])
        pairs = np.append(pairs[starts_sentence], pack_pairs(entity_names[articles], articles))
        amounts = np.append(counts[starts_sentence], np.ones(len(articles), np.int32))
        opening = sum_by_pair(_truecase(pairs, inner, table, wiki), amounts)
        totals = sum_by_pair(np.append(inner[0], opening[0]), np.append(inner[1], opening[1]))
        return Names(table, anchor_names, entity_names, *totals)

    return table, submit_background(count_pairs)


def _clean_names(language: str, max_length: int, lines: str) -> str:
    lines = unify_script(lines, language)
    names, joined = lines.split("\n"), " " + lines.replace("\n", " ")
    # Most blocks of `lines` need no change, which is much faster to check for all lines at once.
    has_clean_spaces = joined.isprintable() and "  " not in joined and "_" not in joined
    if not (has_clean_spaces and unicodedata.is_normalized("NFC", lines)):
        lines = "\n".join(names := list(map(clean_name, names)))
    if max(map(len, names)) <= max_length and not has_long_number(lines):
        return lines
    return "\n".join("" if len(n) > max_length or has_long_number(n) else n for n in names)


def _truecase(pairs: Longs, inner: PairCounts, table: StringTable, wiki: Wiki) -> Longs:
    """Truecase the names of titles and sentence-initial links by the mid-sentence counts.

    With the `inner` counts (apple, fruit) 9 and (Apple, firm) 4,
    the pair (Apple, fruit) becomes (apple, fruit), and (Apple, firm) stays.
    """
    names, entities = unpack_pairs(pairs)
    fold = partial(fold_first_letters, language=wiki.batcher.language)
    parts = map(table.find_all, wiki.workers.map(fold, split_table(table.take(names))))
    lowered = np.concatenate([names[:0], *parts])
    changed = np.flatnonzero((lowered != NONE) & (lowered != names))
    lower_pairs = pack_pairs(lowered[changed], entities[changed])
    is_lower = look_up_sorted(*inner, lower_pairs) > look_up_sorted(*inner, pairs[changed])
    pairs[changed[is_lower]] = lower_pairs[is_lower]
    return pairs


def match_names(wiki: Wiki, index: EntityIndex, names: StringTable, words: Words) -> Phrases:
    """Write each batch's `Matches` to its `match_path`, and return the phrases of `names`."""
    matcher = PhraseMatcher(names, words, wiki.batcher.load_tokenizer, wiki.workers)
    find, description = matcher.find_candidates, "Finding names in the text"
    parts = wiki.map_batches(description, lambda file: find(index.read_words(file)[0].tokens))
    for file, candidates in zip(wiki.files, parts, strict=True):
        write_records(file.match_path, [matcher.find(candidates)])
    return matcher.phrases


def compute_link_probabilities(
    wiki: Wiki, index: EntityIndex, names: Names, phrases: Phrases
) -> Floats:
    """Return, of the articles that contain each phrase, the fraction that link it."""
    link_phrases = remap_ids(names.anchor_names, phrases.name_phrases)
    title_phrases = remap_ids(names.entity_names, phrases.name_phrases)
    phrase_count = len(phrases.lengths)

    def count_shard(shard: Shard) -> Counters:
        counts = np.zeros((phrase_count, 3), np.int32)
        for file in shard:
            batch, page_entities = index.read_words(file)
            (matches,) = read_records(file.match_path)
            # Plain text has no links, so it must not lower the link probabilities.
            articles = np.flatnonzero(page_entities != NONE)
            links = batch.group_links(remap_ids(batch.links["name"], link_phrases))
            # An article's title counts as a link on its own page.
            titles = remap_ids(page_entities, title_phrases), np.arange(len(page_entities) + 1)
            mentions = [batch.group_tokens(), matches.group_by_page(batch)]
            count_pages(counts, file.pages.start, articles, [links, titles], mentions)
        return [counts[:, 0], counts[:, 1]]

    linked, unlinked = wiki.sum_shards("Counting mentions", count_shard)
    return np.asarray(linked / np.maximum(linked + unlinked, 1), np.float32)


def build_mentions(names: Names, phrases: Phrases, link_probabilities: Floats) -> Mentions:
    name_ids, entities, counts = sort_by_count(names.pairs, names.counts)
    has_words = phrases.name_phrases[name_ids] != NONE
    name_ids = name_ids[has_words]
    starts = np.flatnonzero(arrays.mark_run_starts(name_ids))
    table, offsets = names.table.take(name_ids[starts]), np.append(starts, len(name_ids))
    probabilities = link_probabilities[phrases.name_phrases[name_ids[starts]]]
    return Mentions(table, probabilities, offsets, entities[has_words], counts[has_words])


def sum_by_pair(pairs: Longs, amounts: Ids) -> PairCounts:
    """Return the distinct `pairs`, sorted, and the sum of `amounts` for each."""
    order = np.argsort(pairs, kind="stable")  # which merges the long runs that are already sorted
    pairs = pairs[order]
    starts = np.flatnonzero(arrays.mark_run_starts(pairs))
    return pairs[starts], np.add.reduceat(amounts[order], starts, dtype=np.int32)


def sort_by_count(pairs: Longs, counts: Ids) -> tuple[Ids, Ids, Ids]:
    """Unpack sorted (name, entity) `pairs`, ordering each name's entities by descending count.

    `pairs` (0, 4) (0, 7) (1, 2) with `counts` 1 5 3
    give names 0 0 1, entities 7 4 2 and counts 5 1 3.
    """
    name_ids, entities = unpack_pairs(pairs)
    order = np.argsort(pack_pairs(name_ids, counts.max(initial=0) - counts), kind="stable")
    return name_ids, entities[order], counts[order]
