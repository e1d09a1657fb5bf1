"""Candidate generation: the senses of a language's names, their kinds and their priors."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kgembed.core.keys import clean_name
from kgembed.core.query_constants import QUERY
from kgembed.language.normalise import normalise_spelling
from kgembed.lookup.lookup import Lookup
from kgembed.store.contents import NameType

CACHE_SIZE = 1 << 16
TOP_NAME_COUNT = 4  # lower-ranked names may be arbitrary anchor text
_WORDNET_PREFIXES = ("wn:", "wn31:")
_GENERAL_PREFIXES = ("wd:", *_WORDNET_PREFIXES)  # their labels cover every word of a language


@dataclass(slots=True)
class Sense:
    """A candidate entity for a name."""

    row: int
    prior: float
    is_named: bool  # by a title, label or alias, and not only by anchor text
    spelling: str  # of the term that has this sense
    link_probability: float  # of that term
    is_custom: bool = False  # a concept from the user's ontology or catalogue


@dataclass(slots=True, eq=False)
class Name:
    """A surface form with its `senses`, in descending order of prior."""

    text: str
    term: str  # the key that has the most probable sense
    senses: list[Sense]
    is_exact: bool  # it is stored in this case and with these accents
    is_taggable: bool  # linked even if no span is given for it
    has_homograph: bool  # it is both a name and a common word


class Gazetteer:
    """Looks up the surface forms of running text in one `language`, with an LRU cache."""

    def __init__(self, lookup: Lookup, language: str) -> None:
        self.lookup, self._stored = lookup, lookup.stored
        self.language, self.prefix = language, f"{language}:"
        self._id_group, groups = lookup.group_indices.get("", -1), self._stored.groups
        general = [self._stored.keys.find_by_name(x, prefix=True) for x in _GENERAL_PREFIXES]
        general_count = np.count_nonzero(groups[np.concatenate(general)] == self._id_group)
        self.has_custom_concepts = np.count_nonzero(groups[:] == self._id_group) > general_count
        self.get_name = lru_cache(CACHE_SIZE)(self._look_up_name)
        self.is_generic = lru_cache(CACHE_SIZE)(self._is_generic)

    def normalise_text(self, text: str) -> str:
        """Return `text` as a key would spell it."""
        name = clean_name(text)
        is_stored = name.isascii() or self._stored.keys.find(self.prefix + name) >= 0
        return name if is_stored else normalise_spelling(name, self.language)

    def find_taggable(self, text: str) -> Name | None:
        """Return the name `text` if it is taggable."""
        # Most words end here: a lower-case name is either linked by editors or custom.
        if text.islower() and not self.has_custom_concepts:
            key = self._stored.keys.find(self.prefix + text)
            if key < 0 or not self._stored.get_senses(key).link_probability:
                return None
        name = self.get_name(text)
        return name if name and name.is_taggable else None

    def _look_up_name(self, text: str) -> Name | None:
        """Return the senses of `text`, ignoring case, accents and hyphens."""
        keys = self.lookup.find_spellings(self.prefix, text := self.normalise_text(text))
        exact = (text, text[:1].lower() + text[1:])  # the capital may be merely sentence-initial
        if not (senses := self._merge_senses(keys, exact)):
            return None
        first, frequency = senses[0], self.lookup.get_frequency(keys[0])
        # Headings are written in capitals, but a short word in capitals is an acronym.
        is_heading = len(text) > QUERY.short_word_length and text == first.spelling.upper()
        is_exact, has_homograph = text == first.spelling or is_heading, False
        if self.has_custom_concepts and self._boost_custom_senses(text, senses, frequency):
            is_exact = is_taggable = True
        else:
            is_taggable = (is_exact or first.spelling in exact) and self._is_name(senses, frequency)
            if is_taggable and first.link_probability:
                has_homograph = self._boost_homographs(senses)
        senses.sort(key=lambda sense: -sense.prior)
        senses = [sense for sense in senses[: QUERY.max_senses] if sense.prior]
        _scale_priors(senses, 1.0)
        term = self.prefix + senses[0].spelling
        return Name(text, term, senses, is_exact, is_taggable, has_homograph)

    def _merge_senses(self, keys: list[int], exact: tuple[str, str]) -> list[Sense]:
        """Return the senses of the spelling nearest to `exact`, and the others' downweighted."""
        senses: dict[int, Sense] = {}
        spellings = {self.lookup.get_name(key): key for key in keys}
        for spelling in dict.fromkeys([*filter(spellings.__contains__, exact), *spellings]):
            rows, priors, types, link_probability = self._stored.get_senses(spellings[spelling])
            weight = QUERY.case_variant_weight if senses else 1.0
            is_named = (types != NameType.LINK_TEXT.value).tolist()
            for index, (row, prior) in enumerate(zip(rows.tolist(), priors.tolist(), strict=True)):
                sense = senses.setdefault(row, Sense(row, 0.0, False, spelling, link_probability))
                sense.prior += weight * prior
                sense.is_named |= is_named[index]
        return list(senses.values())

    def _boost_custom_senses(self, text: str, senses: list[Sense], frequency: float) -> bool:
        """Raise the priors of the user's concepts, and return whether `senses` has any."""
        named = (item for item in senses if item.is_named and _fits_case(text, item.spelling))
        custom = [sense for sense in named if self._is_custom(sense.row)]
        if not custom or self._is_stop_phrase(text):
            return False
        for sense in custom:
            sense.is_custom = True
        _scale_priors(custom, QUERY.ontology_odds)
        is_frequent = frequency >= QUERY.common_word_frequency  # only then WordNet competes
        generic = [sense for sense in senses if self.is_generic(sense.row)]
        _scale_priors(generic, QUERY.ontology_odds * QUERY.homograph_odds * is_frequent)
        return True

    def _is_name(self, senses: list[Sense], frequency: float) -> bool:
        """Whether the first spelling is a name, by its link probability or else its case."""
        text = senses[0].spelling
        if link_probability := senses[0].link_probability:
            is_linked = link_probability >= QUERY.min_link_probability
            return is_linked and not (text.islower() and self._is_stop_phrase(text))
        # Frequent words are often song titles, but `China` is about as frequent as its entity.
        entity_limit = QUERY.max_entity_ratio * self._stored.frequencies[senses[0].row]
        is_too_frequent = frequency >= max(QUERY.common_word_frequency, entity_limit)
        if len(text) < 2 or text.islower() or is_too_frequent:
            return False
        exact = (sense for sense in senses if sense.spelling == text)
        return any(sense.is_named and not self.is_generic(sense.row) for sense in exact)

    def _is_stop_phrase(self, text: str) -> bool:
        keys = (self.lookup.find_word(word, self.language) for word in text.split())
        get_frequency = self.lookup.get_frequency
        return all(key >= 0 and get_frequency(key) >= QUERY.stopword_frequency for key in keys)

    def _boost_homographs(self, senses: list[Sense]) -> bool:
        """Raise the priors of a proper name's generic senses, and return whether it has any.

        Editors link the city of `Essen` and never the food, so link counts underestimate those.
        """
        first, *others = senses
        exact = (sense for sense in others if sense.spelling == first.spelling)
        generic = [sense for sense in exact if self.is_generic(sense.row)]
        if has_homograph := bool(generic) and self._is_proper(first.row):
            _scale_priors(generic, QUERY.homograph_odds)
        return has_homograph

    def _is_custom(self, row: int) -> bool:
        """Whether the entity in `row` has an id from the user's ontology or catalogue."""
        keys = self._stored.get_keys(row)
        ids = self._stored.keys.get_all(keys[self._stored.groups[keys] == self._id_group])
        return not all(key.startswith(_GENERAL_PREFIXES) for key in ids)

    def _is_proper(self, row: int) -> bool:
        """Whether `row` has no lower-case name in English, which marks proper names by case."""
        terms = self._stored.get_sense_terms(row)
        terms = terms[self._stored.groups[terms] == self.lookup.group_indices.get("en:", -1)]
        return not any(self.lookup.get_name(term).islower() for term in terms[:TOP_NAME_COUNT])

    def _is_generic(self, row: int) -> bool:
        """Whether `row` is the sense of a common noun, verb or adjective that only WordNet has."""
        is_synset = self._stored.keys[row].startswith(_WORDNET_PREFIXES)
        return is_synset and not self._is_custom(row) and not self._is_proper(row)


def _fits_case(text: str, label: str) -> bool:
    """Whether `text` may be `label`: headings capitalise labels, but `all` is not `ALL`."""
    return text == label or " " in label or label.islower() or label.istitle()


def _scale_priors(senses: list[Sense], total: float) -> None:
    """Scale the priors of `senses` in place, so that they sum to `total`."""
    factor = total / (sum(sense.prior for sense in senses) or 1.0)
    for sense in senses:
        sense.prior *= factor
