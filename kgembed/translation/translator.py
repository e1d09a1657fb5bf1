"""Word translation: ranks the terms of `candidates` by their `features`, and applies term bases."""

import unicodedata
from collections import defaultdict
from itertools import batched, product

import numpy as np

from kgembed.core.keys import Key, split_key
from kgembed.core.query_constants import QUERY
from kgembed.core.termbase import FORBIDDEN, PREFERRED, TermPair
from kgembed.language.normalise import fold_case
from kgembed.lookup.lexicon import Ranking
from kgembed.lookup.lookup import Resolution
from kgembed.ranking.ranker import Features, load_ranker
from kgembed.search.neighbours import NeighbourSearch
from kgembed.translation.candidates import Candidates, Evidence, Sources, find_candidates
from kgembed.translation.features import Context, Embed, compute_features

BATCH_SIZE = 2048  # sources whose candidates are in memory at once
EXCLUDED_LOGIT = -1e6  # gives the score 0
CONTEXT_SHORTLIST_SIZE = 64  # the usual shortlist lacks the translations of rare senses

type Rankings = dict[int, Ranking]  # by source index
type Pairs = tuple[Candidates, Features]


class Translator:
    """A source's results depend neither on `topn` nor on the other sources of its batch."""

    def __init__(self, search: NeighbourSearch, embed: Embed) -> None:
        self._lookup, self._search, self._embed = search.lookup, search, embed
        self._termbase: dict[Key, list[TermPair]] = defaultdict(list)
        pairs = self._lookup.stored.read_termbase()
        for pair in sorted(pairs, key=lambda pair: pair.status != PREFERRED):
            self._termbase[_fold_key(split_key(pair.term))].append(pair)

    def translate(
        self, keys: list[str], targets: tuple[str, ...], topn: int, exact: bool, context: str
    ) -> list[Ranking]:
        """Return for each of `keys` up to `topn` terms per language of `targets`; none for ''."""
        listed = {k: self._find_listed(k, exact) if self._termbase else [] for k in keys if k}
        count, words = topn + max(map(len, listed.values()), default=0), []
        found: dict[tuple[str, str], Ranking] = defaultdict(list)  # by key and target
        for key in (key for key in listed if not listed[key] or self._lookup.find(key, exact)):
            # All numbers have similar vectors, and need none.
            if (typed := self._lookup.parse_key(key)).kind == "term" and typed.name.isdecimal():
                digits = "".join(str(unicodedata.decimal(digit)) for digit in typed.name)
                found |= {(key, target): [(f"{target}:{digits}", 1.0)] for target in targets}
            else:
                words.append(key)
        for batch in map(list, batched(words, 1 if context else BATCH_SIZE, strict=False)):
            sources = Sources(self._search, batch, exact)
            for target in targets:
                for index, ranking in self._rank_terms(sources, target, count, context).items():
                    found[batch[index], target] = ranking
        for key, target in product(filter(listed.get, listed), targets):
            found[key, target] = _apply_pairs(listed[key], found[key, target], target)
        return [[x for target in targets for x in found[key, target][:topn]] for key in keys]

    def is_stated(self, source: Resolution, term: str) -> bool:
        """Whether a source states `term` as a translation of `source`, or does for their lemmas."""
        lookup = self._lookup
        keys = np.array([lookup.find_exact(key) for key in (source.keys[0], term)], np.int32)
        if keys[1] < 0 or len(source.keys) > 1 or not lookup.is_term(keys[1]):
            return False
        pairs = np.stack([keys, lookup.get_attributes(keys).lemma_keys], axis=1)
        return bool(Evidence(lookup, lookup.get_language(keys[1])).get_strengths(*pairs).any())

    def build_context_pairs(self, source: Sources, target: str, text: str) -> Pairs | None:
        """The candidates of one source in `text`, and their features; None if it has no effect."""
        if (context := Context(self._embed, source, text)).is_empty:
            return None
        candidates, features = build_pairs(source, target, CONTEXT_SHORTLIST_SIZE)
        rows = candidates.terms.rows
        return (candidates, context.compute_features(rows, features)) if len(rows) > 1 else None

    def _rank_terms(self, sources: Sources, target: str, topn: int, text: str) -> Rankings:
        pairs = self.build_context_pairs(sources, target, text) if text else None
        (queries, names, terms, *_), features = pairs or build_pairs(sources, target)
        ranker, rows = load_ranker("context" if pairs else "translation"), terms.rows
        logits = ranker.compute_logits(features)
        bounds = np.searchsorted(queries, np.arange(len(sources.keys) + 1)).tolist()
        for index, span in enumerate(map(slice, bounds, bounds[1:])):
            source = sources.units[index], sources.resolved[index].rows
            for slur in self._lookup.slurs.find_excluded(rows[span], *source):
                logits[span][rows[span] == slur] = EXCLUDED_LOGIT
        min_scores = np.where(features["guess"], QUERY.min_guess_score, QUERY.min_stated_score)
        ranked = ranker.rank(queries, logits, topn, min_scores)
        return {query: [(f"{target}:{names[i]}", x) for i, x in ranked[query]] for query in ranked}

    def _find_listed(self, key: str, exact: bool) -> list[TermPair]:
        """Return the term bases' pairs for `key` in any case, or else for its resolved key."""
        term = self._lookup.parse_key(key)
        if _fold_key(term) not in self._termbase and (found := self._lookup.find(key, exact)):
            term = split_key(found.keys[0]) if len(found.keys) == 1 else term
        pairs = self._termbase.get(_fold_key(term), [])
        return [pair for pair in pairs if split_key(pair.term) == term] or pairs


def build_pairs(sources: Sources, target: str, size: int | None = None) -> Pairs:
    """Return up to `size` candidates in the language `target` for each source, and features."""
    candidates = find_candidates(sources, target, size or QUERY.translation_shortlist_size)
    return candidates, compute_features(sources, candidates, target)


def _fold_key(key: Key) -> Key:
    return key._replace(name=fold_case(key.name, key.language))


def _apply_pairs(pairs: list[TermPair], ranking: Ranking, target: str) -> Ranking:
    """Put the translations of `pairs` before those of `ranking`, and drop the forbidden ones."""
    listed = {_fold_key(split_key(pair.translation)) for pair in pairs}
    allowed = dict.fromkeys(pair.translation for pair in pairs if pair.status != FORBIDDEN)
    others = [answer for answer in ranking if _fold_key(split_key(answer[0])) not in listed]
    return [*((term, 1.0) for term in allowed if term.startswith(f"{target}:")), *others]
