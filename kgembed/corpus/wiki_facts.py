"""Extracts a wiki's facts: redirects, language links, Wikidata ids, categories and senses."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from kgembed.core import arrays
from kgembed.core.arrays import Ids, Integers, Longs, Mask, pack_pairs, unpack_pairs
from kgembed.core.definitions import Definitions
from kgembed.core.keys import make_term_key, make_wiki_prefix, strip_qualifier
from kgembed.core.strings import StringTable
from kgembed.corpus.batches import NONE, REDIRECTS, Batch, Kind, Rows
from kgembed.corpus.text_corpus import ReadSettings
from kgembed.corpus.wiki import EntityIndex, Wiki
from kgembed.language.normalise import fold_case, unify_script
from kgembed.parallel.sharing import consume_records, spill_records
from kgembed.parallel.workers import Workers
from kgembed.sources import records
from kgembed.sources.facts import Facts
from kgembed.sources.wikipedia.dump import Dump
from kgembed.sources.wikipedia.sql import LinkBatches, read_langlinks

type LinkReader = Callable[[], LinkBatches]

log = logging.getLogger(__name__)

MIN_WORKER_BYTES = 1 << 20
_SEPARATORS = re.compile(r"[\s.,:()/–-]+")
_SHORT_TERM_BYTES = 3  # a term this short occurs as a substring of unrelated words


def collect_wiki_facts(wiki: Wiki, index: EntityIndex) -> Facts:
    """Return the facts of the wiki's wikitext and page properties, without duplicates."""
    kinds, finals, is_entity = wiki.kinds, wiki.final_titles, index.title_entities != NONE
    keys, terms = StringTable(), StringTable()
    titles, prefix = wiki.tables.titles, make_wiki_prefix(wiki.batcher.language)

    def read_facts(batch: Batch) -> tuple[Longs, Longs, Longs, Longs, Ids, StringTable]:
        tags = batch.categories.compress(kinds[batch.categories["target"]] != Kind.HIDDEN_CATEGORY)
        articles = np.flatnonzero(batch.pages["kind"] == Kind.ARTICLE)
        defined = articles[wiki.is_defined[batch.pages["title"][articles]]]
        return (
            _pack_tags(batch, tags, Kind.ARTICLE),
            _pack_tags(batch, tags, Kind.CATEGORY),
            _pack_tags(batch, batch.language_links, Kind.ARTICLE),
            _find_senses(batch, wiki, is_entity, terms),
            batch.pages["title"][defined],
            batch.sentences.take(defined),
        )

    def add_keys(ids: Integers, table: StringTable = titles) -> Ids:
        """Add the strings `ids` of `table` to `keys`."""
        key_ids = np.bincount(ids).astype(np.int32)
        used = np.flatnonzero(key_ids)
        key_ids[used] = keys.add_all(table.take(used, prefix=prefix if table is titles else ""))
        return key_ids[ids]

    def link_keys(subjects: Integers, objects: Integers, table: StringTable = titles) -> Longs:
        subjects, objects = add_keys(subjects), add_keys(objects, table)
        return arrays.sort_unique(pack_pairs(subjects, objects)[subjects != objects])

    batches = map(wiki.reader.read_batch, wiki.files)
    *columns, sentences = zip(*map(read_facts, batches), strict=True)
    categories, parents, foreign_links, senses, defined = map(np.concatenate, columns)
    redirects = np.flatnonzero(np.isin(kinds, REDIRECTS) & is_entity[finals])
    items = np.flatnonzero((kinds == Kind.ARTICLE) & (wiki.title_items != NONE))
    # Disambiguation pages are flagged, since another wiki's language links may point to them.
    flagged = add_keys(np.flatnonzero(kinds == Kind.DISAMBIGUATION))
    groups = (
        (records.REDIRECT, link_keys(redirects, finals[redirects])),
        (records.SAME_AS, link_keys(items, wiki.title_items[items], wiki.items)),
        (records.SAME_AS, link_keys(*unpack_pairs(foreign_links), wiki.tables.foreign_keys)),
        (records.INSTANCE_OF, link_keys(*unpack_pairs(categories))),
        (records.SUBCLASS_OF, link_keys(*unpack_pairs(parents))),
        (records.SENSE, link_keys(*unpack_pairs(senses), terms)),
        (records.DISAMBIGUATION, pack_pairs(flagged, flagged)),
    )
    names, pairs = zip(*groups, strict=True)
    relations = (relation_names := StringTable()).add_all(names).repeat(list(map(len, pairs)))
    subjects, objects = unpack_pairs(np.concatenate(pairs))
    weights = np.ones(len(subjects), np.float32)
    sections = add_keys(redirects[kinds[redirects] == Kind.SECTION_REDIRECT])
    weights[np.isin(subjects, sections)] = records.SECTION_WEIGHT  # a redirect has no other facts
    text_indices = np.arange(len(defined), dtype=np.int32)
    definitions = Definitions(add_keys(defined), text_indices, arrays.concatenate_tables(sentences))
    return Facts(keys, relation_names, subjects, relations, objects, weights, definitions)


def is_sense(term: str, name: str) -> bool:
    """Whether a link on the term's disambiguation page is an entry, not part of a description.

    Both are case-folded. `Mercury (planet)` matches `mercury`; `Central Processing Unit`, `cpu`.
    """
    term, words = _SEPARATORS.sub("", term), _SEPARATORS.split(name)
    if len(term.encode()) > _SHORT_TERM_BYTES and term in "".join(words):
        return True
    initials = ("".join(word[0] for word in words if len(word) > length) for length in (0, 2, 3))
    return term in words or term == "".join(words) or term in initials


def _find_senses(batch: Batch, wiki: Wiki, is_entity: Mask, terms: StringTable) -> Longs:
    """Return packed pairs of an entry's title and its disambiguation page's id in `terms`."""
    links = batch.links.compress(batch.pages["kind"][batch.links["page"]] == Kind.DISAMBIGUATION)
    links = links[np.argsort(links["page"], kind="stable")]
    titles, finals, pairs = wiki.tables.titles, wiki.final_titles[links["target"]], []
    language, pages = wiki.batcher.language, batch.pages["title"][links["page"]]
    rows = np.column_stack([pages, links["target"], finals, links["name"]])
    for page, entries in groupby(rows[is_entity[finals]].tolist(), itemgetter(0)):
        term = unify_script(strip_qualifier(titles[page]), language)
        folded, term_id = fold_case(term, language), terms.add(make_term_key(language, term))
        for _, target, final, text in entries:
            names = {titles[target], titles[final]}
            if text != NONE:
                names.add(wiki.tables.names[text])
            if any(is_sense(folded, fold_case(name, language)) for name in names):
                pairs.append((final, term_id))
    return pack_pairs(*np.array(pairs, np.int32).reshape(-1, 2).T)


def _pack_tags(batch: Batch, tags: Rows, kind: Kind) -> Longs:
    """Return packed pairs of page title and target, for the `tags` on pages of `kind`."""
    tags = tags.compress(batch.pages["kind"][tags["page"]] == kind)
    return pack_pairs(batch.pages["title"][tags["page"]], tags["target"])


@dataclass(frozen=True)
class LanguageLinks:
    """The links of a langlinks table. They are no `Facts`, since few of them enter the graph."""

    articles: StringTable  # the keys of the wiki's own articles
    article_indices: Ids  # for each of `titles`
    titles: StringTable  # keys in other wikis, with duplicates


def prefetch_links(
    dumps: Sequence[Dump], settings: ReadSettings, scratch: Path, workers: Workers
) -> LinkReader:
    """Start reading the langlinks tables of `dumps` into `scratch`. Returns a result getter."""
    tables = [dump.langlinks.absolute() for dump in dumps if dump.langlinks]

    def read_tables() -> LinkBatches:
        return chain.from_iterable(read_langlinks(t, settings.is_language_selected) for t in tables)

    if sum(table.stat().st_size for table in tables) < MIN_WORKER_BYTES:
        return read_tables
    get_path = workers.submit_background(lambda: spill_records(scratch, read_tables()))
    return lambda: consume_records(get_path())


def collect_language_links(wiki: Wiki, dumps: Sequence[Dump], read: LinkReader) -> LanguageLinks:
    """Of the links that `read` yields from the tables of `dumps`, collect those of articles."""
    subjects, titles = [np.zeros(0, np.int32)], []
    for page_ids, keys in read():
        ids = wiki.get_articles(page_ids)
        subjects.append(ids[ids != NONE])
        titles.append(keys.take(np.flatnonzero(ids != NONE)))
    title_ids, prefix = np.concatenate(subjects), make_wiki_prefix(wiki.batcher.language)
    for dump in dumps:
        if dump.langlinks and (len(dumps) > 1 or not len(title_ids)):
            _warn_if_unmatched(dump.langlinks, dump, wiki)
    is_linked = np.bincount(title_ids) > 0
    articles = wiki.tables.titles.take(np.flatnonzero(is_linked), prefix=prefix)
    indices = np.cumsum(is_linked, dtype=np.int32)[title_ids] - 1
    return LanguageLinks(articles, indices, arrays.concatenate_tables(titles))


def _warn_if_unmatched(table: Path, dump: Dump, wiki: Wiki) -> None:
    """Warn if no row of the langlinks table belongs to an article, in any language."""
    count = 0
    for page_ids, _ in read_langlinks(table):
        if (wiki.get_articles(page_ids) != NONE).any():
            return
        count += len(page_ids)
    mismatch = f"none of its {count:,} language links is for an article of {dump.shards[0].name}"
    problem = mismatch if count else "holds no language links"
    log.warning(
        f"{table}: {problem}, so it cannot help to align {dump.language}; "
        "replace it with the table of the dump's own wiki and date"
    )
