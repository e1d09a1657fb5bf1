"""Converts the words of a vector file to keys, following the conventions of its writer."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from kgembed.core.errors import InputError
from kgembed.core.keys import ENTITY_PREFIX, iri_to_key, make_article_key, split_key
from kgembed.core.strings import StringTable
from kgembed.io.streams import StrPath
from kgembed.language.file_words import (
    has_language_prefix,
    is_prefix_required,
    parse_iri,
    replace_underscores,
)
from kgembed.language.languages import get_wikipedia_code
from kgembed.sources.iris import parse_entity_key

_CONCEPT_URI = re.compile(r"/c/([a-z]{2,3}(?:-[a-z]{1,9})*)/(.+)", re.DOTALL)  # Numberbatch
_TAGGED_TERM = re.compile(r"[^:]+:.+([ |/.#-][A-Za-z$]{1,5})")  # en:dog NOUN, en:dog|NOUN, en:dog-n
_SAMPLE_SIZE, _MAX_TAG_COUNT = 1000, 15


class KeyConverter:
    """Converts the words of one file, block by block. Its first words show its conventions.

    `de:Hund` names a language only if most words have a prefix; otherwise it is a word like
    `de:facto`. An IRI is an entity only there or among IRIs, since web text has `http://www`.
    With `is_tabbed`, as in kgembed's wikipedia2vec export, only `language` has no prefix.
    """

    def __init__(self, language: str, is_tabbed: bool) -> None:
        self._language, self._is_tabbed = language, is_tabbed
        self._is_prefixed: bool | None = None  # undecided while all words are IRIs
        self._has_iris: bool | None = None
        self._unprefixed_count = self._redundant_count = 0

    def make_keys(self, words: list[str]) -> list[str]:
        """Return each word's key: a term, unless it names a language or an entity."""
        if self._is_prefixed is None:
            sample = list(islice((word for word in words if not parse_iri(word)), _SAMPLE_SIZE))
            self._is_prefixed = _is_majority(has_language_prefix, sample) if sample else None
        if self._has_iris is None:
            self._has_iris = _is_majority(parse_iri, words[:_SAMPLE_SIZE])
        prefix = f"{self._language}:"
        if self._is_tabbed:
            names = (word.removeprefix(prefix) for word in words if word.startswith(prefix))
            self._redundant_count += sum(not is_prefix_required(name) for name in names)
            self._unprefixed_count += sum(":" not in word for word in words)
        return [
            self._make_key(w) if ":" in w or "/" in w else prefix + replace_underscores(w)
            for w in words
        ]

    def check_prefixes(self, path: StrPath, row_count: int) -> None:
        """Raise an `InputError` if many words have the prefix that the others were given."""
        if min(self._unprefixed_count, self._redundant_count) > row_count / 100:
            problem = f"{self._redundant_count:,} words start with {self._language}:"
            conclusion = "those without a prefix are in another language"
            raise InputError(f"{path}: {problem}, so {conclusion}; name it with --init-lang")

    def _make_key(self, word: str) -> str:
        language = self._language
        is_prefixed = self._is_prefixed or (self._is_tabbed and has_language_prefix(word))
        has_iris = self._has_iris or (is_prefixed and not self._is_tabbed)
        if word.startswith(ENTITY_PREFIX) and (title := word.removeprefix(ENTITY_PREFIX)):
            if split_key(title).scheme == "term":
                return make_article_key(language, title)
            word, is_prefixed, has_iris = title, True, True
        if concept := _CONCEPT_URI.match(word):
            language, word = get_wikipedia_code(concept[1]) or concept[1], concept[2]
        elif has_iris and (key := _parse_iri_word(word)):
            return key
        else:
            _, code, name = split_key(word)
            is_escaped = code == language and (is_prefix_required(name) or parse_iri(name))
            if code and (is_prefixed or is_escaped):
                return word.removesuffix(name) + replace_underscores(name)
        return f"{language}:{replace_underscores(word)}"


def _is_majority(predicate: Callable[[str], object], words: list[str]) -> bool:
    return 2 * len(list(filter(predicate, words))) > len(words)


def _parse_iri_word(word: str) -> str | None:
    iri = parse_iri(word)
    return iri and (parse_entity_key(iri) or iri_to_key(iri))


def resolve_iri_terms(keys: StringTable, source_keys: Sequence[StringTable] = ()) -> StringTable:
    """Replace each term that spells an IRI or id by its entity key, if `source_keys` has that key.

    If most of `keys` are such terms, all are replaced. Every key keeps its index.
    """
    data, offsets = keys.to_arrays()
    colon_counts = np.diff(np.searchsorted(np.flatnonzero(data == ord(":")), offsets))
    entity_keys = {}
    for index in np.flatnonzero(colon_counts > 1).tolist():
        scheme, _, name = split_key(keys[index])
        if scheme == "term" and (key := _parse_iri_word(name.replace(" ", "_"))):
            entity_keys[index] = key
    is_majority = 2 * len(entity_keys) > len(keys)
    first_indices = {  # of two spellings of one IRI, the later one stays a term
        key: index
        for index, key in reversed(entity_keys.items())
        if key not in keys and (is_majority or any(key in table for table in source_keys))
    }
    replacements = {index: key for key, index in first_indices.items()}
    return StringTable(map(replacements.get, range(len(keys)), keys)) if replacements else keys


def get_tag_warning(keys: Iterable[str]) -> str | None:
    """Return a warning if over 80% of the sampled terms end in a tag, as in `dog_NOUN`."""
    terms = [key for key in islice(keys, _SAMPLE_SIZE) if split_key(key).scheme == "term"]
    suffix_counts = Counter(match[1] for key in terms if (match := _TAGGED_TERM.fullmatch(key)))
    tags = {tag: count for tag, count in suffix_counts.most_common(_MAX_TAG_COUNT) if count > 1}
    if sum(tags.values()) <= 0.8 * len(terms):
        return None
    tag_list = ", ".join(tag.replace(" ", "_") for tag in islice(tags, 3))
    problem = f"the vectors' words end in tags ({tag_list}), so plain words do not match them"
    return f"{problem}; remove the tags, or use vectors without them"
