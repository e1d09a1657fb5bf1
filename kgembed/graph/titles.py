"""Makes each article's title a name of its entity.

A large wiki has several language links for each article, and most of them only name its row. Such
foreign titles and their names stay outside the graph, unless they can make an edge.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kgembed.core.arrays import Floats, Ids, Mask, concatenate_tables, pack_pairs
from kgembed.core.build_constants import BUILD
from kgembed.core.keys import CATEGORY_PREFIX, get_wiki_language, strip_qualifier
from kgembed.core.strings import StringTable
from kgembed.corpus.wiki_facts import LanguageLinks
from kgembed.graph.identity import find_components
from kgembed.graph.key_kinds import KeyKinds
from kgembed.graph.model_keys import KeyPool
from kgembed.graph.term_senses import REDIRECT_TITLE, TITLE
from kgembed.io.streams import read_resource
from kgembed.language import word_frequencies
from kgembed.language.normalise import UNIFIED_LANGUAGES, unify_script
from kgembed.parallel.threads import map_in_threads, submit_background
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import FactBuffer
from kgembed.sources.records import REDIRECT, SAME_AS

MIN_TITLE_COUNT = 20_000  # of a language; fewer cost less in the graph than a task does


def parse_titles(titles: StringTable, language: str) -> tuple[StringTable, Mask, Mask, Mask]:
    """Return the names of the unprefixed `titles`, without qualifiers and in one script.

    The masks mark the titles with a qualifier, the categories, and the titles whose qualifier is
    one such as `(disambiguation)`.
    """
    names, table = titles.map_lines(strip_qualifier), read_resource("disambiguation.toml")
    is_qualified = names.get_lengths() < titles.get_lengths()
    if language in UNIFIED_LANGUAGES:
        names = names.map_lines(partial(unify_script, language=language))
    qualifiers = "|".join(map(re.escape, table["en"] + table.get(language, [])))
    pattern = re.compile(rf" \((?i:{qualifiers})\)$", re.MULTILINE)
    qualified, is_marked = titles.take(np.flatnonzero(is_qualified)), is_qualified.copy()
    stripped = qualified.map_lines(partial(pattern.sub, ""))
    is_marked[is_qualified] = stripped.get_lengths() < qualified.get_lengths()
    return names, is_qualified, titles.has_prefix(CATEGORY_PREFIX), is_marked


class Titles:
    """Adds the names of all articles to `pool.keys`. The arrays cover the keys of `kinds`."""

    def __init__(self, kinds: KeyKinds, pool: KeyPool) -> None:
        self._terms, self._lowered = np.full((2, len(kinds.groups)), -1, np.int32)
        flags = np.zeros((3, len(kinds.groups)), bool)
        indices = np.flatnonzero(kinds.get_scheme_mask("article"))
        for (articles, language, _), parsed in pool.map_names(parse_titles, kinds, indices):
            flags[:, articles], names = parsed[1:], parsed[0]
            self._terms[articles] = terms = pool.keys.add_all(names.add_prefix(f"{language}:"))
            found = np.flatnonzero(pool.filter_known(terms) >= 0)
            self._lowered[articles[found]] = pool.find_lowered(language, names.take(found))
        self._is_qualified, self.is_category, self.is_disambiguation = flags

    def add_facts(self, buffer: FactBuffer, is_redirect: Mask, is_skipped: Mask) -> tuple[Ids, ...]:
        """Relate each article to its name, except where `is_skipped` is set for its key.

        A title that matches two known words, `Apple` and `apple`, is related to both. Returns the
        key indices of such articles, and of their capitalised and their lower-case words.
        """
        is_named = (self._terms >= 0) & ~self.is_category & ~is_skipped
        has_both = is_named & ~is_redirect & (self._lowered >= 0) & (self._lowered != self._terms)
        for relation, terms, is_selected in (
            (REDIRECT_TITLE, self._terms, is_named & is_redirect),
            (TITLE, self._terms, is_named & ~is_redirect),
            (TITLE, self._lowered, has_both),
        ):
            articles = np.flatnonzero(is_selected).astype(np.int32)
            weights = np.where(self._is_qualified[articles], BUILD.qualified_title_weight, 1)
            buffer.add(articles, relation, terms[articles], weights.astype(np.float32))
        return articles, self._terms[articles], self._lowered[articles]


@dataclass(frozen=True)
class ForeignNames:
    """Titles such as `frwiki:Paris (film)`, each with a name that has no other sense."""

    titles: StringTable  # sorted by language
    names: StringTable  # for each title: its term key
    articles: Ids  # for each title: the key index of the article that links to it
    max_frequencies: Floats  # for each name


class LinkedTitles:
    """The titles in the language links of `tables`. `workers` start to parse them at once.

    The languages of the `observed` term prefixes have vectors, so the graph needs all their titles.
    """

    def __init__(self, tables: Sequence[LanguageLinks], observed: set[str], workers: Workers):
        self._tables, self._titles = tables, concatenate_tables([table.titles for table in tables])
        self._indices, self._parsed = KeyKinds.from_keys(self._titles).split_by_prefix(), {}
        for prefix, indices in sorted(self._indices.items()):
            language = get_wiki_language(prefix)
            if len(indices) >= MIN_TITLE_COUNT and f"{language}:" not in observed:
                parse = partial(_parse_foreign, self._titles.take(indices, len(prefix)), language)
                self._parsed[prefix] = workers.submit_background(parse)

    def add_facts(self, buffer: FactBuffer) -> ForeignNames:
        """Add `SAME_AS` facts for the links that the graph needs, and return the other links.

        It needs a title whose name is ambiguous, a listed word or in another source, and the titles
        that conflict, since an entity has only one article per wiki.
        """
        keys, titles, no_ids = buffer.keys, self._titles, np.zeros(0, np.int32)
        parts = (keys.add_all(table.articles)[table.article_indices] for table in self._tables)
        articles = np.concatenate([no_ids, *parts])
        for prefix in sorted(self._indices.keys() - self._parsed.keys()):
            indices = self._indices[prefix]
            buffer.add(articles[indices], SAME_AS, keys.add_all(titles.take(indices)))
        if not self._parsed:
            return ForeignNames(StringTable(), StringTable(), no_ids, np.zeros(0, np.float32))
        get_groups = submit_background(lambda: KeyKinds.from_keys(keys).split_by_prefix())
        is_link = (facts := buffer.to_facts()).has_relation(SAME_AS, REDIRECT)
        components = find_components(facts.subjects[is_link], facts.objects[is_link], len(keys))
        by_prefix = get_groups()

        def select_titles(prefix: str) -> tuple[Ids, Ids, StringTable, Floats]:
            """Return the titles that are needed, then the others with their names and limits."""
            names, is_needed, limits = self._parsed.pop(prefix)()
            language, indices = get_wiki_language(prefix), self._indices[prefix]
            in_graph, entities = by_prefix.get(prefix, no_ids), components[articles[indices]]
            table = keys.take(by_prefix.get(f"{language}:", no_ids), len(language) + 1)
            table.add_all(parse_titles(keys.take(in_graph, len(prefix)), language)[0])
            graph_name_count, name_indices = len(table), table.add_all(names)
            is_first = np.bincount(name_indices)[name_indices] == 1  # two wikis state the same link
            repeated = np.flatnonzero(~is_first)
            title_indices = StringTable().add_all(titles.take(indices[repeated]))
            links = pack_pairs(title_indices, entities[repeated])
            is_first[repeated[np.unique(links, return_index=True)[1]]] = True
            is_ambiguous = np.bincount(name_indices, is_first)[name_indices] > 1
            is_needed |= is_ambiguous | (name_indices < graph_name_count)
            members = np.sort(np.r_[entities[is_first], components[in_graph]])
            is_needed |= np.isin(entities, members[1:][members[1:] == members[:-1]])
            others = np.flatnonzero(is_first & ~is_needed)
            terms = names.take(others, prefix=f"{language}:")
            return indices[is_needed], indices[others], terms, limits[others]

        selections = map_in_threads(select_titles, list(self._parsed))
        needed, others, terms, limits = zip(*selections, strict=True)
        get_titles = submit_background(partial(titles.take, order := np.concatenate(others)))
        indices = np.concatenate(needed)
        buffer.add(articles[indices], SAME_AS, keys.add_all(titles.take(indices)))
        columns = concatenate_tables(terms), articles[order], np.concatenate(limits)
        return ForeignNames(get_titles(), *columns)


def _parse_foreign(titles: StringTable, language: str) -> tuple[StringTable, Mask, Floats]:
    """Return the names of `titles`, those that any graph needs, and their maximum frequencies."""
    names, _, is_category, is_disambiguation = parse_titles(titles, language)
    is_needed, limits = is_category | is_disambiguation, np.full(len(titles), np.inf, np.float32)
    if word_frequencies.has_frequency_list(language):
        words = names.take(indices := np.flatnonzero(~names.has_byte(ord(" "))))
        is_needed[indices] |= word_frequencies.get_word_frequencies(words, language) > 0
        limits[:] = BUILD.max_unlisted_frequency
        is_word = np.fromiter(map(str.isalpha, words), bool, len(words))
        limits[indices[is_word]] = min(word_frequencies.get_min_frequency(language), limits[0])
    return names, is_needed, limits
