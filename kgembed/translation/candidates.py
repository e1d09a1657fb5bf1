"""Candidate generation for `translate`: near, stated and identically spelled terms."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from kgembed.core.arrays import Floats, Ids, Longs, Mask, normalise_rows, pack_pairs, sort_unique
from kgembed.core.keys import split_key, strip_qualifier
from kgembed.core.query_constants import QUERY
from kgembed.core.strings import StringTable
from kgembed.language.dictionary import capitalises_nouns
from kgembed.language.normalise import fold_case
from kgembed.lookup.lexicon import Lexicon, TermAttributes
from kgembed.search.neighbours import NeighbourSearch
from kgembed.store.contents import TRANSLATIONS

# A shared sense's strength is its prior; as `PREFERRED_NAME`, divided by the term's rank in it.
KINDS = DICTIONARY, SHARED_SENSE, PREFERRED_NAME, TITLE = range(4)


class Evidence:
    """The terms of `target` that the sources state for a key, with a strength for each kind."""

    def __init__(self, lexicon: Lexicon, target: str) -> None:
        self._lexicon, self._stored, self._target = lexicon, lexicon.stored, target
        self.is_target_group = lexicon.get_group_mask(target, "term")
        self.get_terms = cache(self._collect_terms)

    def get_strengths(self, sources: Ids, terms: Ids) -> Floats:
        """Return shape (pairs, len(KINDS)), with zeros for a pair that no source states."""
        stated, zeros = map(self.get_terms, sources.tolist()), [0.0] * len(KINDS)
        rows = [row.get(term, zeros) for row, term in zip(stated, terms.tolist(), strict=True)]
        return np.array(rows, np.float32).reshape(-1, len(KINDS))

    def _collect_terms(self, source: int) -> dict[int, list[float]]:
        strengths: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(KINDS))
        for kind, strength, keys in self._iter_lists(source) if source >= 0 else ():
            terms = keys[self.is_target_group[self._stored.groups[keys]]]
            for rank, term in enumerate(terms.tolist(), 1):
                strengths[term][kind] += strength
                strengths[term][PREFERRED_NAME] += (kind == SHARED_SENSE) * strength / rank
        return strengths

    def _iter_lists(self, source: int) -> Iterator[tuple[int, float, Ids]]:
        """Yield one of `KINDS`, a strength, and key indices of any language."""
        lexicon, stored = self._lexicon, self._stored
        scheme, language, name = split_key(stored.keys[source])
        for row, prior in list(lexicon.get_senses(source).items())[: QUERY.max_senses]:
            yield SHARED_SENSE, prior, stored.get_sense_terms(row)
            if scheme != "term":
                yield TITLE, 1.0, self._find_title_term(row)
        if (row := stored.rows[source]) != source:  # a name that shares its entity's row
            yield DICTIONARY, 1.0, self._find_title_term(row)
        # A term that no dictionary lists inherits the entry of a case variant.
        for variant in lexicon.find_case_variants(language, name) if scheme == "term" else ():
            if len(rows := stored.get_related(TRANSLATIONS, stored.rows[variant])):
                yield DICTIONARY, 1.0, np.concatenate(list(map(stored.get_keys, rows.tolist())))
                break

    def _find_title_term(self, row: int) -> Ids:
        """Return the term that spells the title of the row's article in the target, if any."""
        if not len(articles := self._lexicon.find_articles(row, self._target)):
            return np.zeros(0, np.int32)
        title = strip_qualifier(self._lexicon.get_name(articles[0]))
        return np.array(self._lexicon.find_case_variants(self._target, title)[:1], np.int32)


class Sources:
    """A batch of keys to translate. Raises `UnknownKeyError` for the first unknown one."""

    def __init__(self, search: NeighbourSearch, texts: list[str], exact: bool) -> None:
        self.search, self.lookup = search, (lookup := search.lookup)
        self.resolved = resolved = [lookup.resolve(text, exact) for text in texts]
        self.typed = list(map(lookup.parse_key, texts))
        self.units = normalise_rows(np.array(list(map(lookup.get_vector, resolved))))
        self.keys = lookup.stored.keys.find_all(found.keys[-1] for found in resolved)  # the heads
        self.attributes = heads = lookup.get_attributes(self.keys)
        self.is_composed = np.array([len(found.keys) > 1 for found in resolved])
        self.is_entity = np.array([key.kind == "entity" for key in self.typed])
        self.is_name = heads.is_name & ~heads.is_inflected & ~self.is_composed
        self.frequencies = lookup.stored.get_frequencies(heads.usual_keys).clip(heads.frequencies)
        self.names = [split_key(found.keys[0]).name for found in resolved]
        for index, key in enumerate(self.typed):
            if self.is_composed[index] or key.name.lower() == self.names[index]:
                self.names[index] = key.name  # many inits are lower-cased

    def can_copy(self, index: int, scripts: set[str]) -> bool:
        """Whether source `index` is a name that a language with these `scripts` writes alike."""
        name, key = self.names[index], self.typed[index]
        if not self.is_name[index] or name.islower() or _get_script(name) not in scripts:
            return False
        # If all nouns have capitals, a dictionary cannot tell a rare compound from a name.
        steps = capitalises_nouns(key.language) and self.lookup.get_resolver(key.language)
        return not (steps and (steps.split_compound(key.name) or steps.find_by_stem(key.name)))


class Candidates(NamedTuple):
    """An item per source and word, by source. Numbers are maxima over the word's case variants."""

    queries: Ids  # source indices
    names: list[str]
    terms: TermAttributes  # of the variant that is named
    is_copy: Mask  # the target language lacks the word, which is the source's name
    frequencies: Floats
    cosines: Floats
    strengths: Floats  # from `Evidence`
    lemma_strengths: Floats  # the same for the lemmas of both


def find_candidates(sources: Sources, target: str, size: int) -> Candidates:
    """Return up to `size` candidates for each of `sources`."""
    heads = np.where(sources.is_composed, -1, [sources.keys, sources.attributes.lemma_keys])
    evidence, stored = Evidence(lookup := sources.lookup, target), lookup.stored
    listed = (chain(*map(evidence.get_terms, pair)) for pair in heads.T.tolist())
    stated = np.array([i << 32 | key for i, keys in enumerate(listed) for key in keys], np.int64)
    queries, keys, cosines = _build_shortlists(sources, target, stated, size)
    # Terms outside the word table count as base forms, since analysing them loads a dictionary.
    table = lookup.get_table(target)
    is_rare = table.is_stored & (table.find_indices(keys) < 0)
    terms = lookup.get_attributes(np.where(is_rare, -1, keys))
    usual_keys, lemma_keys = np.where(is_rare, keys, [terms.usual_keys, terms.lemma_keys])
    strengths = evidence.get_strengths(heads[0, queries], keys)
    lemma_strengths = evidence.get_strengths(heads[1, queries], lemma_keys)

    # A stated translation of a name keeps its capital: `Turkey`, though `turkey` is a word.
    is_stated, is_copy = strengths.any(axis=1), ~evidence.is_target_group[stored.groups[keys]]
    keeps_case = is_copy | (is_stated & (sources.is_name | sources.is_entity)[queries])
    named_keys = np.where(keeps_case, keys, usual_keys)
    frequencies = stored.get_frequencies(np.stack([keys, named_keys])).max(axis=0)
    distinct, inverse = np.unique(named_keys, return_inverse=True)
    names = np.array([key.partition(":")[2] for key in stored.keys.get_all(distinct)], object)
    word_ids = StringTable().add_all(fold_case(name, target) for name in names)
    pairs = pack_pairs(queries, word_ids[inverse])
    order = np.lexsort((~is_stated, pairs))  # a word is named by its best stated variant
    first = order[starts := np.unique(pairs[order], return_index=True)[1]]
    names = np.where(is_copy, np.array(sources.names, object)[queries], names[inverse])
    terms = terms._replace(rows=stored.rows[named_keys], lemma_keys=lemma_keys)
    named = TermAttributes._make(column[first] for column in terms)
    columns = (frequencies, cosines, strengths, lemma_strengths)
    maxima = (np.maximum.reduceat(column[order], starts) for column in columns)
    return Candidates(queries[first], names[first].tolist(), named, is_copy[first], *maxima)


def _build_shortlists(
    sources: Sources, target: str, stated: Longs, size: int
) -> tuple[Ids, Ids, Floats]:
    """Return source indices, keys and cosines, best first. `stated` holds packed pairs."""
    lookup, search, indices = sources.lookup, sources.search, np.arange(len(sources.keys))
    is_unstated = ~np.isin(indices, stated >> 32)
    same_keys = lookup.find_words(sources.names, target)
    frequent = lookup.get_most_frequent(target, "term", 10).tolist()
    scripts = {_get_script(lookup.get_name(key)) for key in frequent}
    copied = [i for i in indices[is_unstated & (same_keys < 0)] if sources.can_copy(i, scripts)]
    same_keys[copied] = sources.keys[copied]
    parts = [stated, same := pack_pairs(indices, same_keys)[same_keys >= 0]]
    # The nearest of all terms are mostly rare derivatives, and they are slow to search.
    is_rare = is_unstated & (sources.frequencies < QUERY.rare_source_frequency)
    tops = QUERY.stated_term_count, QUERY.frequent_term_count, None
    for is_selected, top in zip((~is_unstated, is_unstated, is_rare), tops, strict=True):
        if len(selected := indices[is_selected]):
            terms = search.select_rows((target,), "term", top)
            keys = search.find_shortlists(sources.units[selected], terms, QUERY.nearest_terms)
            parts.append(pack_pairs(selected[:, None], keys).ravel())
    pairs = sort_unique(np.concatenate(parts))
    queries, keys = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    cosines = search.compute_pair_cosines(sources.units, queries, lookup.stored.rows[keys])
    log_frequencies = np.log10(lookup.stored.get_frequencies(keys).clip(QUERY.min_frequency))
    scores = cosines + QUERY.shortlist_frequency_weight * log_frequencies
    scores += QUERY.shortlist_stated_bonus * np.isin(pairs, stated) + np.isin(pairs, same)
    ranks = np.arange(len(queries)) - np.searchsorted(queries, queries)
    kept = np.lexsort((-scores, queries))[ranks < size]
    return queries[kept], keys[kept], cosines[kept]


def _get_script(name: str) -> str:
    return unicodedata.name(name[:1] or " ", "").partition(" ")[0]
