"""Vocabulary access: the spellings, frequencies, names and senses of a space's keys."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from kgembed.core.arrays import Floats, Ids, Integers, Mask, normalise_rows
from kgembed.core.errors import InputError
from kgembed.core.keys import Key, Kind, make_term_key, make_wiki_prefix, split_key
from kgembed.core.query_constants import QUERY
from kgembed.language.languages import get_wikimedia_code, get_writer_millions
from kgembed.language.normalise import fold_case
from kgembed.language.tokenizers import Tokenizer, choose_tokenizer, get_tokenizer
from kgembed.store import StoredSpace
from kgembed.store.contents import Origin
from kgembed.words.table import MAX_TERMS, TermFlag, WordTable, sort_by_score

MAX_LISTED_LANGUAGES = 12
MAX_ACRONYM_LENGTH = 5  # a longer word is seldom most frequent in upper case

type Languages = str | Iterable[str] | None  # one or more tags; None for all
type Kinds = Kind | None  # None for both
type Ranking = list[tuple[str, float]]  # keys with their scores, best first
type Weights = dict[int, float]  # by key index; empty if nothing is found


class TermAttributes(NamedTuple):
    """Arrays with an item per key. A title or id is its own usual case and lemma."""

    rows: Ids
    frequencies: Floats
    usual_keys: Ids  # `de:Haus` for `de:haus`, while `de:Essen` and `de:essen` are both usual
    lemma_keys: Ids  # the key itself if its lemma is not stored
    is_inflected: Mask
    is_name: Mask  # also a rare word that the dictionary lacks
    is_common_word: Mask
    is_listed: Mask  # in the language's dictionary
    is_function_word: Mask


def get_key_prefix(key: Key) -> str:
    """`de:`, `dewiki:`, or '' for an id."""
    prefixes = {"term": f"{key.language}:", "article": make_wiki_prefix(key.language), "id": ""}
    return prefixes[key.scheme]


class Lexicon:
    """Identifies keys by their indices in `/keys`. A group is all keys with one prefix."""

    def __init__(self, stored: StoredSpace) -> None:
        self.stored = stored
        self.default_language: str = stored.attributes["default_language"]
        self._counts: dict[str, dict[str, int]] = stored.attributes["counts"]["languages"]
        self.languages = list(self._counts)
        self.get_table = cache(partial(WordTable, stored))
        self.group_indices = {prefix: group for group, prefix in enumerate(stored.prefixes)}
        parts = [split_key(prefix or "wd:") for prefix in stored.prefixes]
        self.group_languages = np.array([part.language for part in parts], object)
        self.is_term_group = np.array([part.kind == "term" for part in parts], np.bool_)

    @cached_property
    def group_weights(self) -> Floats:
        """The prior of each group's language, up to 1: the geometric mean of keys and writers."""
        writers = list(map(get_writer_millions, self.group_languages))
        weights = np.sqrt(self.count_keys(self.group_languages) * writers)
        return np.asarray(weights / weights.max(), np.float32)

    def count_keys(self, languages: Iterable[str]) -> Floats:
        """The number of terms and titles in each of `languages`, and at least 1."""
        sizes = {code: count["terms"] + count["titles"] for code, count in self._counts.items()}
        return np.array([sizes.get(code) or 1 for code in languages], np.float32)

    def has_language(self, language: str) -> bool:
        """Whether any term or title is in `language`."""
        return language in self._counts

    def resolve_language(self, tag: str) -> str:
        """The space's code for a `tag` such as `de-DE` or `deu`, or `tag` itself if unknown."""
        return tag if not tag or self.has_language(tag) else get_wikimedia_code(tag) or tag

    def explain_missing_language(self, language: str) -> str:
        """An error message if the space lacks `language`, else ''."""
        if self.has_language(language):
            return ""
        listed = ", ".join(self.languages[:MAX_LISTED_LANGUAGES]) or "none"
        suffix = " and more" if len(self.languages) > MAX_LISTED_LANGUAGES else ""
        return f"the space lacks the language {language!r} (it has {listed}{suffix})"

    def require_language(self, language: str | None) -> str:
        """The code of `language`, or the default for None. Raises `InputError` if it is absent."""
        if not isinstance(language, str | None):
            raise InputError(f"{language!r} is not a language code; give one, such as 'de'")
        language = self.resolve_language(language or self.default_language)
        if reason := self.explain_missing_language(language):
            raise InputError(f"{reason}; choose one of those, or build with a source for it")
        return language

    def require_languages(self, languages: Languages) -> tuple[str, ...]:
        """`require_language` for each tag of a list or of `de,fr`. None gives an empty tuple."""
        if isinstance(languages, str):
            languages = languages.replace(" ", "").split(",")
        return tuple(dict.fromkeys(map(self.require_language, filter(None, languages or ()))))

    def get_tokenizer(self, language: str) -> Tokenizer:
        """The tokenizer that the build used for `language`."""
        recorded = self.stored.attributes.get("tokenizers", {})
        return get_tokenizer(recorded.get(language) or choose_tokenizer(language), language)

    def get_group_mask(self, languages: Languages, kind: Kinds) -> Mask:
        """A boolean mask of the groups that match `languages` and `kind`."""
        if kind not in (None, "term", "entity"):
            raise InputError(f"invalid kind {kind!r}; choose 'term' or 'entity'")
        selected = (self.is_term_group == (kind == "term")) | (kind is None)
        if codes := self.require_languages(languages):
            selected &= np.logical_or.reduce([self.group_languages == code for code in codes])
        return np.asarray(selected)

    def select_keys(self, languages: Languages, kind: Kinds) -> Ids:
        """The primary keys of `kind`; if `languages` is given, its alias keys too."""
        groups = self.stored.groups[: None if languages else len(self.stored.vectors)]
        return np.flatnonzero(self.get_group_mask(languages, kind).take(groups)).astype(np.int32)

    def get_most_frequent(self, languages: Languages, kind: Kinds, top: int | None) -> Ids:
        """The `top` most frequent keys of `select_keys`."""
        codes = self.require_languages(languages)
        if kind == "term" and len(codes) == 1 and top and top <= MAX_TERMS:
            return self.get_table(codes[0]).by_frequency[:top]
        return self.sort_by_frequency(self.select_keys(codes, kind), top)

    def find_regular_word(self, word: str, language: str) -> int:
        """The more frequent of `word` in lower case and capitalised, or -1. It needs no search."""
        find = self.stored.keys.find
        keys = find(f"{language}:{word.lower()}"), find(f"{language}:{word.capitalize()}")
        return max(keys) if -1 in keys else max(keys, key=self.get_frequency)

    def find_word(self, word: str, language: str) -> int:
        """The most frequent case variant of `word`, or -1: a capital may only start a sentence."""
        variants = self.find_case_variants(language, word)
        return max(variants, key=self.get_frequency, default=-1)

    def find_words(self, words: Sequence[str], language: str, search: bool = True) -> Ids:
        """Like `find_word`, by hashing. If `search`, it then looks for irregular spellings."""
        folded = [fold_case(word, language) for word in words]
        cased = [word.capitalize() for word in folded]
        cased += [word.upper() if len(word) <= MAX_ACRONYM_LENGTH else word for word in folded]
        pairs = zip(cased, folded * 2, strict=True)  # `MASSE` is no variant of `Maße`
        cased = [text if fold_case(text, language) == word else word for text, word in pairs]
        spellings = map(f"{language}:".__add__, [*words, *folded, *cased])
        variants = self.stored.keys.find_all(spellings).reshape(4, -1)
        frequencies = np.where(variants < 0, -1, self.stored.get_frequencies(variants.clip(0)))
        keys: Ids = variants[frequencies.argmax(axis=0), np.arange(len(words))]
        for index in np.flatnonzero(keys < 0).tolist() if search else ():
            keys[index] = self.find_word(words[index], language)
        return keys

    def get_attributes(self, keys: Integers) -> TermAttributes:
        """The attributes of `keys` in any languages. A key of -1 gets -1, zeros and False."""
        distinct, inverse = np.unique(np.asarray(keys, np.int32), return_inverse=True)
        is_key, valid = distinct >= 0, distinct.clip(0)
        groups = self.stored.groups[valid]
        columns = np.stack([distinct, distinct, np.zeros_like(distinct)], axis=1)
        for group in set(groups[is_key & self.is_term_group[groups]].tolist()):
            table = self.get_table(self.group_languages[group])
            selected = is_key & (groups == group)
            columns[selected] = table.get_attributes(distinct[selected])
        frequencies = self.stored.get_frequencies(valid) * is_key
        attributes = (
            np.where(is_key, self.stored.rows[valid], -1),
            frequencies,
            *columns.T[:2],
            *(columns[:, 2] & flag.value > 0 for flag in TermFlag),
            frequencies >= QUERY.stopword_frequency,
        )
        return TermAttributes._make(column[inverse] for column in attributes)

    def get_frequency(self, key: int) -> float:
        """The key's frequency, as a fraction of running text."""
        return float(self.stored.get_frequencies(key))

    def read_units(self, keys: Integers) -> Floats:
        """The unit vectors of `keys`, shape (*keys.shape, dimensions)."""
        return normalise_rows(self.stored.vectors[self.stored.rows[keys]])

    def has_origin(self, key: int, origins: Origin) -> bool:
        """Whether any of `origins` contributed to the vector of `key`."""
        return bool(self.stored.origins[self.stored.rows[key]] & origins.value)

    def sort_by_frequency(self, keys: Integers, top: int | None = None) -> Ids:
        """`keys` by descending frequency; on ties, primary keys and preferred names first."""
        return sort_by_score(keys, self.stored.get_frequencies(keys), top)

    def find_spellings(self, prefix: str, name: str) -> list[int]:
        """The keys under `prefix` with the same normalised key as `name`, most frequent first."""
        keys = self.stored.keys.find_in_group(name, self.group_indices.get(prefix, -1))
        if len(keys) > 1:
            keys.sort(key=lambda key: (-self.get_frequency(key), key))  # faster for a few keys
        return keys

    def find_case_variants(self, language: str, name: str) -> list[int]:
        """The terms that differ from `name` at most in case, the exact spelling first."""
        keys = self.find_spellings(f"{language}:", name)
        exact_key = self.stored.keys.find(make_term_key(language, name))
        others = (key for key in keys if key != exact_key)
        folded = fold_case(name, language)
        variants = [key for key in others if fold_case(self.get_name(key), language) == folded]
        return [exact_key, *variants] if exact_key >= 0 else variants

    def get_name(self, key: int) -> str:
        """The key without its prefix."""
        return self.stored.keys[key].removeprefix(self.stored.prefixes[self.stored.groups[key]])

    def get_language(self, key: int) -> str:
        """The language of a term or title, or '' for an id."""
        return str(self.group_languages[self.stored.groups[key]])

    def is_term(self, key: int) -> bool:
        """Whether `key` is a term, and not an entity."""
        return bool(self.is_term_group[self.stored.groups[key]])

    def get_senses(self, key: int) -> dict[int, float]:
        """The prior of each entity row that `key` may refer to, in descending order.

        A term without senses inherits those of a case variant. An entity's only sense is itself.
        """
        senses = self.stored.get_senses(key)
        if not len(senses.rows) and self.is_term(key):
            variants = self.find_case_variants(self.get_language(key), self.get_name(key))
            senses = next((x for x in map(self.stored.get_senses, variants) if len(x.rows)), senses)
        if len(senses.rows):
            return dict(zip(senses.rows.tolist(), senses.priors.tolist(), strict=True))
        return {} if self.is_term(row := self.stored.rows[key]) else {row: 1.0}

    def get_entity_key(self, row: int, language: str) -> str:
        """The key of the row's article in `language`, or else the row's primary key."""
        return self.stored.keys[next(iter(self.find_articles(row, language)), row)]

    def find_articles(self, row: int, language: str) -> Ids:
        """The key indices of the row's article in `language`, and then of its redirects."""
        keys = self.stored.get_keys(row)
        group = self.group_indices.get(make_wiki_prefix(language), -1)
        return keys.compress(self.stored.groups[keys] == group)

    def find_by_name(self, name: str, groups: Mask, top: int, prefix: bool = False) -> list[int]:
        """The `top` most frequent keys in `groups` that are spelled like `name`, or start so."""
        keys = self.stored.keys.find_by_name(name, prefix)
        keys = keys[groups[self.stored.groups[keys]]]
        return list((self.sort_by_frequency(keys, top) if len(keys) > 1 else keys).tolist())
