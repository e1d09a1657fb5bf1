"""Resolves keys, and the words of a text, to rows."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np

from kgembed.core.arrays import Floats, expand_offsets, normalise_rows
from kgembed.core.errors import UnknownKeyError
from kgembed.core.keys import LOCAL_SCHEME, Key, canonicalise_key, curie_to_iri, split_key
from kgembed.linalg._row_sums import add_rows
from kgembed.lookup.completions import suggest_keys
from kgembed.lookup.lexicon import Lexicon, Weights
from kgembed.lookup.slurs import SlurFilter
from kgembed.lookup.steps import MAX_KEY_LENGTH, OovResolver, Step
from kgembed.store import StoredSpace

_LOCAL_KEY = re.compile(rf"{LOCAL_SCHEME}\w+/#?(.+)")


@dataclass(frozen=True)
class Resolution:
    """The stored keys that a lookup found, with their rows and their weights, which sum to 1."""

    step: Step
    keys: tuple[str, ...]
    weights: tuple[float, ...]
    rows: tuple[int, ...]


class Lookup(Lexicon):
    """A lexicon that resolves typed keys: exactly, or else by the steps of `OovResolver`."""

    def __init__(self, stored: StoredSpace) -> None:
        super().__init__(stored)
        self.slurs, self.get_resolver = SlurFilter(self), cache(partial(OovResolver, self))

    def resolve(self, key: str, exact: bool = False) -> Resolution:
        """Like `find`, but raises `UnknownKeyError` with suggestions instead of returning None."""
        if found := self.find(key, exact):
            return found
        parsed = self.parse_key(key)
        reason = self.explain_missing_language(parsed.language) if parsed.language else ""
        has_prefix = parsed.scheme != "term" or bool(split_key(key).language)
        raise UnknownKeyError(key, suggest_keys(self, self.slurs, parsed, has_prefix), reason)

    def find(self, key: str, exact: bool = False) -> Resolution | None:
        """The result of the first step that finds `key`, or None. `exact` disables the steps."""
        step: Step = "exact"
        weights = {index: 1.0} if (index := self.find_exact(key)) >= 0 else {}
        if not (weights or exact or len(key) > MAX_KEY_LENGTH):
            parsed = self.parse_key(key)
            if not parsed.language or (parsed.name and self.has_language(parsed.language)):
                step, weights = self.get_resolver(parsed.language).find(parsed)
        stored, total = self.stored, sum(weights.values())
        parts = ((stored.keys[i], weight / total, stored.rows[i]) for i, weight in weights.items())
        return Resolution(step, *zip(*parts, strict=True)) if weights else None

    def get_vector(self, found: Resolution) -> Floats:
        """A single row unchanged; for several, their weighted mean direction at their mean norm."""
        if len(found.rows) == 1:
            return np.array(self.stored.vectors[found.rows[0]], np.float32)
        rows, weights = np.array(found.rows), np.array(found.weights, np.float32)
        direction = normalise_rows(weights @ normalise_rows(self.stored.vectors[rows]))
        return direction * np.float32(weights @ self.stored.lengths[rows])

    def get_vectors(self, keys: list[str], exact: bool = False, or_zero: bool = False) -> Floats:
        """The vectors of `keys`, shape (len(keys), dimensions). Exact hits are batched."""
        indices = self.stored.keys.find_all(keys)
        for i in np.flatnonzero(indices < 0).tolist():
            indices[i] = self.find_exact(keys[i])
        vectors = np.asarray(self.stored.vectors[self.stored.rows[indices.clip(0)]], np.float32)
        for i in np.flatnonzero(indices < 0).tolist():
            found = (self.find if or_zero else self.resolve)(keys[i], exact)
            vectors[i] = self.get_vector(found) if found else 0
        return vectors

    def resolve_words(self, words: list[str], language: str, exact: bool = False) -> list[Weights]:
        """The parts of the `words` of a text, found in any case or, unless `exact`, by steps."""
        keys = self.find_words(words, language, search=exact).tolist()  # else the steps search
        parts = [{key: 1.0} if key >= 0 else {} for key in keys]
        for index in (i for i, key in enumerate(keys) if key < 0 and not exact):
            parts[index] = self.get_resolver(language, for_text=True).find_text_word(words[index])
        return parts

    def embed_words(self, parts: list[Weights], language: str) -> tuple[Floats, Floats]:
        """Each word's whitened unit vector and its rarest part's frequency; zeros without parts."""
        keys, offsets = np.fromiter(chain(*parts), np.int32), np.cumsum([0, *map(len, parts)])
        weights = np.fromiter(chain(*map(dict.values, parts)), np.float32)
        sums = np.zeros((len(parts), self.stored.vectors.shape[1]), np.float32)
        add_rows(sums, offsets, np.arange(len(keys), dtype="i4"), self.read_units(keys), weights)
        frequencies = (np.diff(offsets) > 0).astype(np.float32)
        np.minimum.at(frequencies, expand_offsets(offsets), self.stored.get_frequencies(keys))
        units, (mean, matrix) = normalise_rows(sums), self.get_table(language).whitening_transform
        return normalise_rows((units - units.any(axis=1)[:, None] * mean) @ matrix), frequencies

    def parse_key(self, key: str) -> Key:
        """The canonical form of `key`, split into scheme, language and name."""
        key = key.encode("utf-8", "replace").decode()  # a lone surrogate can match nothing
        parsed = split_key(canonicalise_key(key, self.default_language))
        return parsed._replace(language=self.resolve_language(parsed.language))

    def find_exact(self, key: str) -> int:
        """The index of `key` as typed or in its canonical form, or -1."""
        find, default = self.stored.keys.find, self.default_language
        if (index := find(key)) >= 0:
            return index
        # The init's keys are stored unnormalised, so the raw spelling is tried first.
        raw, language = key.replace("_", " "), split_key(key).language
        if language and (index := find(raw)) >= 0:
            return index
        # What looks like a prefix may be part of a word, as in `http://` or `re:invent`.
        has_language = self.has_language(language)
        if not has_language and (index := find(f"{default}:{raw}")) >= 0:
            return index
        if (index := find(canonicalise_key(key, default))) >= 0 or has_language:
            return index
        key = key.strip()
        if ":" in key:  # OBO ids are stored as IRIs in format 1, and wherever they are not CURIEs
            return find(curie_to_iri(key))
        # A plain word or number keeps its meaning: the local id `Cup` needs its `#`.
        is_word = key.isalpha() or key.isdecimal()
        return -1 if is_word else self._local_ids.get(key.removeprefix("#"), -1)

    @cached_property
    def _local_ids(self) -> dict[str, int]:
        """The key index of each document-local id that names only one row."""
        keys, by_row = self.stored.keys, dict[str, dict[int, int]]()
        for index in keys.find_by_name(LOCAL_SCHEME, prefix=True).tolist():
            if match := _LOCAL_KEY.fullmatch(keys[index]):
                by_row.setdefault(match[1], {}).setdefault(self.stored.rows[index], index)
        return {name: found.popitem()[1] for name, found in by_row.items() if len(found) == 1}
