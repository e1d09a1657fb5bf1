"""Filters terms that a source marks as slurs out of the results for other words."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from kgembed.core.arrays import Floats, Ids, normalise_rows
from kgembed.core.keys import split_key
from kgembed.core.query_constants import QUERY
from kgembed.lookup.lexicon import Lexicon
from kgembed.store.contents import SLURS


class SlurFilter:
    """Depends on the query: `queen` is listed for `king`, but not for `gay`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._stored = lexicon, lexicon.stored

    def is_slur(self, row: int) -> bool:
        """Whether `row` is a slur for every query."""
        return any(term in self._get_causes(term) for term in self._add_lemmas(row))

    def find_excluded(self, rows: Ids, query: Floats, query_rows: Iterable[int]) -> set[int]:
        """The `rows` that are slurs as results for `query`; none if the query is itself a slur."""
        marked = self._marked_rows.intersection(rows.tolist())
        if not marked or any(map(self.is_slur, query_rows)):
            return set()
        terms = ((row, term) for row in marked for term in self._add_lemmas(row))
        return {row for row, term in terms if self._is_marked_sense(query, term)}

    @cached_property
    def _marked_rows(self) -> set[int]:
        return set(self._stored.read_pairs(SLURS).subjects.tolist())

    def _is_marked_sense(self, query: Floats, term: int) -> bool:
        """Whether a marked sense of `term` is about as similar to `query` as its other senses."""
        lexicon = self._lexicon
        if term in (causes := self._get_causes(term)):
            return True
        priors = {sense: 1.0 for sense in causes if not lexicon.is_term(sense)}
        for variant in lexicon.find_case_variants(*split_key(self._stored.keys[term])[1:]):
            priors |= lexicon.get_senses(variant)
        senses = np.array(list(priors), np.int32)
        scores = lexicon.read_units(senses) @ normalise_rows(query)
        scores += QUERY.slur_prior_weight * np.log(np.array([*priors.values()]) + 1e-9)
        unmarked = scores[~(is_marked := np.isin(senses, causes))]
        cutoff = unmarked.max() - QUERY.slur_margin if len(unmarked) else QUERY.slur_cosine
        return bool((scores[is_marked] >= cutoff).any())

    def _add_lemmas(self, row: int) -> list[int]:
        return [row, *filter(self._lexicon.is_term, self._get_causes(row))]

    def _get_causes(self, row: int) -> list[int]:
        """The marked rows that make a term a slur: its own, some of its senses', or its lemma's."""
        return self._stored.get_related(SLURS, row).tolist() if row in self._marked_rows else []
