"""Ranks the candidates of each query by their best name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial

import numpy as np

from kgembed.core.arrays import iter_blocks
from kgembed.core.errors import InputError
from kgembed.core.keys import split_key, strip_qualifier
from kgembed.core.query_constants import QUERY
from kgembed.lookup.lexicon import Ranking
from kgembed.matching.features import Comparison, Shortlist
from kgembed.matching.names import Catalogue, WordSource
from kgembed.ranking.ranker import load_ranker
from kgembed.search.neighbours import NeighbourSearch

MAX_NAME_LENGTH = 1000  # characters; aligning two names takes quadratic time
CANDIDATE_CACHE_SIZE = 2  # lists; a loop over single queries then indexes its candidates once
BLOCK_CHARACTERS = 1 << 14  # total length of the queries whose pairs are in memory at once

type Names = tuple[list[int], list[str]]  # ascending indices into the candidates' keys, and names
type Candidates = tuple[list[str], dict[str, Names]]  # keys, and their names by language


class Matcher:
    """Scores each candidate by its best name, discounted by the competing candidates."""

    def __init__(self, search: NeighbourSearch) -> None:
        self._lookup, self._search = search.lookup, search
        self._get_source = cache(partial(WordSource, search.lookup))
        self._get_catalogue = lru_cache(CANDIDATE_CACHE_SIZE)(Catalogue)
        self.get_concepts = lru_cache(CANDIDATE_CACHE_SIZE)(self._collect_concepts)

    def match(
        self, queries: Sequence[str], language: str, candidates: Candidates, topn: int
    ) -> list[Ranking]:
        """Return up to `topn` probable candidates for each query, with their probabilities."""
        keys, names_by_language = candidates
        for names in (queries, *(names for _, names in names_by_language.values())):
            if len(longest := max(names, key=len, default="")) > MAX_NAME_LENGTH:
                raise InputError(
                    f"the name {longest[:40]!r}... has {len(longest):,} characters, over the "
                    f"limit of {MAX_NAME_LENGTH:,}; shorten it, or use `link` for running text"
                )
        rankings: dict[str, Ranking] = {query: [] for query in queries}
        texts, ranker = list(rankings), load_ranker("matching")
        for shortlists in self.build_shortlists(texts, language, names_by_language):
            logits = np.concatenate([ranker.compute_logits(part) for _, part in shortlists])
            rows, indices, tie_counts = np.hstack([pairs for pairs, _ in shortlists])
            # Candidates of one name share its probability, so they share the threshold too.
            min_scores = QUERY.match_min_score / tie_counts
            for row, top in ranker.rank(rows, logits, topn, min_scores, indices).items():
                rankings[texts[row]] = [(keys[indices[i]], score) for i, score in top]
        return [list(rankings[query]) for query in queries]

    def build_shortlists(
        self, queries: Sequence[str], language: str, names_by_language: dict[str, Names]
    ) -> Iterator[list[Shortlist]]:
        """Yield, for one block of `queries` at a time, a shortlist per language of the names."""
        comparisons = []
        for target, (indices, names) in names_by_language.items():
            if names and queries:
                sources = self._get_source(language, target), self._get_source(target, language)
                catalogue = self._get_catalogue(tuple(names), tuple(indices), sources[1])
                comparisons.append(Comparison(queries, sources[0], catalogue))
        block_size = 1 + BLOCK_CHARACTERS * len(queries) // (1 + sum(map(len, queries)))
        for block in iter_blocks(len(queries) if comparisons else 0, block_size):
            yield [comparison.extract_features(block) for comparison in comparisons]

    def _collect_concepts(self, prefix: str, languages: tuple[str, ...]) -> Candidates:
        """Return the rows with a key that starts with `prefix`, with their names in `languages`."""
        stored, is_selected = self._lookup.stored, self._lookup.get_group_mask(languages, None)
        selection = self._search.select_rows((), None, None, prefix)
        names: dict[str, Names] = defaultdict(lambda: ([], []))
        for index, row in enumerate(selection.rows.tolist()):
            keys = np.union1d(stored.get_sense_terms(row), stored.get_keys(row))
            for key in stored.keys.get_all(keys[is_selected[stored.groups[keys]]]):
                scheme, language, name = split_key(key)
                names[language][0].append(index)
                names[language][1].append(strip_qualifier(name) if scheme == "article" else name)
        if not names:
            raise InputError(
                f"the keys with the prefix among={prefix!r} have no names in "
                f"{' or '.join(languages)}; give the language of their names as `to`"
            )
        return stored.keys.get_all(selection.keys), dict(names)
