"""A language's word table, which is read from the file, or else computed on first use."""

from collections import Counter
from collections.abc import Callable
from enum import IntFlag
from functools import cached_property
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Floats, Ids, Integers, Longs, Mask, normalise_rows, pack_pairs
from kgembed.core.query_constants import QUERY
from kgembed.language.dictionary import capitalises_nouns, get_dictionary
from kgembed.language.languages import get_writer_millions
from kgembed.language.negation import has_same_negation
from kgembed.store import StoredSpace
from kgembed.store.contents import Origin

MAX_TERMS = 60_000  # per language; only frequent words have vectors reliable enough for affixes
MAX_STORED_LANGUAGES = 12  # bounds the time that the table adds to a build
MIN_OBSERVED_TERMS = 10_000  # a smaller language's table is computed quickly enough on first use
MAX_SUFFIX_RULES = 100
MIN_TERMS_FOR_RULES = 30_000  # observed ones; with fewer, too many inflected forms are missing
OBSERVED = (Origin.PRETRAINED | Origin.TEXT).value  # the origins of a vector from running text


class TermFlag(IntFlag):
    """The bits of a term's flags."""

    INFLECTED = 1
    NAME = 2
    COMMON_WORD = 4
    LISTED = 8  # the dictionary has it, in lower case or capitalised


def compute_sif_weight[Frequency: (float, Floats)](frequency: Frequency) -> Frequency:
    """The smooth inverse frequency (SIF) weight (Arora et al. 2017): near 1 for a rare word."""
    return QUERY.sif_smoothing / (QUERY.sif_smoothing + frequency)


def compute_text_weights(frequencies: Floats) -> Floats:
    """The weights of words in a text embedding."""
    return compute_sif_weight(frequencies) ** np.float32(QUERY.text_sif_exponent)


def sort_by_score(keys: Integers, scores: Floats, top: int | None = None) -> Ids:
    """The `top` keys by descending `scores`, which must be non-negative; ties by key index."""
    # A non-negative float32 sorts like its bits, so one integer holds both sort criteria.
    packed = pack_pairs(-scores.view(np.int32), keys)
    if top is not None and 0 < top < len(packed):
        packed = np.partition(packed, top)
    return np.sort(packed[:top]).astype(np.int32)


def _define_dataset(compute: Callable[[Any], NDArray[Any]]) -> cached_property[NDArray[Any]]:
    """A property that reads `words/LANGUAGE/NAME`, and calls `compute` if the file lacks it."""

    def read_dataset(table: WordTable) -> NDArray[Any]:
        array = table.stored.arrays.get(f"words/{table.language}/{compute.__name__}")
        return compute(table) if array is None else array[:]

    return cached_property(read_dataset)


class WordTable:
    """The `MAX_TERMS` most frequent terms of `language`, and the statistics of their vectors."""

    DATASETS = ("keys", "attributes", "by_suffix", "mean", "suffix_rules", "whitening")

    def __init__(self, stored: StoredSpace, language: str) -> None:
        self.stored, self.language, self._prefix = stored, language, f"{language}:"
        self.is_stored = f"words/{language}/keys" in stored.arrays
        self.has_stored_lemmas = f"words/{language}/attributes" in stored.arrays

    @_define_dataset
    def keys(self) -> Ids:
        """The key indices of the terms, ascending. `attributes` is aligned with them."""
        prefixes = self.stored.prefixes
        group = prefixes.index(self._prefix) if self._prefix in prefixes else -1
        keys = np.flatnonzero(self.stored.groups[:] == group)
        return np.sort(sort_by_score(keys, self.stored.get_frequencies(keys), MAX_TERMS))

    @_define_dataset
    def attributes(self) -> Ids:
        """For each term: its usual-case key, its lemma's key and its `TermFlag` bits."""
        return self._analyse_terms(self.keys)

    @_define_dataset
    def by_suffix(self) -> Ids:
        """Each word's most frequent case variant, sorted by its reversed lower-case spelling."""
        keys = self.by_frequency[::-1]
        names = zip(self._read_names(keys), keys.tolist(), strict=True)
        words = {name.lower()[::-1]: key for name, key in names if name.isalpha()}
        return np.array([words[word] for word in sorted(words)], np.int32)

    @_define_dataset
    def mean(self) -> Floats:
        """The mean unit vector of a sample of the terms, shrunk toward zero if there are few."""
        sample = self.stored.vectors[self.stored.rows[self.keys[:: len(self.keys) // 1000 + 1]]]
        return np.asarray(normalise_rows(sample).sum(axis=0) / np.float32(len(sample) + 100))

    @_define_dataset
    def suffix_rules(self) -> NDArray[np.uint8]:
        """The most frequent edits from a term to its lemma, as UTF-8 text such as `s> ies>y`."""
        if _is_observed(self.stored, self.stored.rows[self.keys]).sum() < MIN_TERMS_FOR_RULES:
            return np.zeros(0, np.uint8)
        counts, is_inflected = Counter[str](), self.attributes[:, 1] != self.keys
        forms = map(str.lower, self._read_names(self.keys[is_inflected]))
        lemmas = map(str.lower, self._read_names(self.attributes[is_inflected, 1]))
        for form, lemma in zip(forms, lemmas, strict=True):
            stem_length = len(commonprefix([form, lemma]))  # noqa: RUF071
            if QUERY.min_affix_stem_length <= stem_length < len(form) and (form + lemma).isalpha():
                counts[f"{form[stem_length:]}>{lemma[stem_length:]}"] += 1
        rules = (rule for rule, _ in counts.most_common(MAX_SUFFIX_RULES))
        return np.frombuffer(" ".join(rules).encode(), np.uint8)

    @_define_dataset
    def whitening(self) -> NDArray[np.float16]:
        """The weighted mean of running text, then the rows of its ZCA whitening matrix.

        The last bits of the float64 results depend on the thread count, and float16 drops them.
        """
        stored, keys = self.stored, self.by_frequency[: QUERY.whitening_word_count]
        if len(keys) < QUERY.min_words_per_dimension * (dimensions := stored.vectors.shape[1]):
            return np.eye(dimensions + 1, dimensions, -1, np.float16)
        vectors = normalise_rows(stored.vectors[stored.rows[keys]]).astype(np.float64)
        frequencies = np.maximum(stored.get_frequencies(keys), QUERY.min_frequency)
        weights = frequencies * compute_text_weights(frequencies)
        vectors -= (mean := weights @ vectors / weights.sum())
        vectors *= np.sqrt(weights * compute_text_weights(frequencies))[:, None]
        variances, eigenvectors = np.linalg.eigh(vectors.T @ vectors)
        scales = (variances / max(variances.mean(), 1e-30) + QUERY.whitening_ridge) ** -0.5
        return np.vstack([mean, eigenvectors * scales @ eigenvectors.T]).astype(np.float16)

    @cached_property
    def whitening_transform(self) -> tuple[Floats, Floats]:
        """The mean and the matrix of `whitening`, as float32."""
        return self.whitening[0].astype(np.float32), self.whitening[1:].astype(np.float32)

    @cached_property
    def by_frequency(self) -> Ids:
        """`keys`, most frequent first."""
        return sort_by_score(self.keys, self.stored.get_frequencies(self.keys))

    def _read_names(self, keys: Integers) -> list[str]:
        return [key[len(self._prefix) :] for key in self.stored.keys.get_all(keys)]

    def find_indices(self, keys: Integers) -> Integers:
        """The index of each of `keys` in the table, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        indices = self.keys.searchsorted(keys)
        return np.where(self.keys.take(indices, mode="clip") == keys, indices, -1)

    def get_attributes(self, keys: Ids) -> Ids:
        """`attributes` for any terms of the language. Those in the file need no dictionary."""
        if not self.has_stored_lemmas:
            return self._analyse_terms(keys)
        attributes: Ids = self.attributes[indices := self.find_indices(keys)]
        attributes[indices < 0] = self._analyse_terms(keys[indices < 0])
        return attributes

    def _analyse_terms(self, keys: Ids) -> Ids:
        rows = map(self._analyse_term, keys.tolist(), self._read_names(keys))
        return np.array(list(rows), np.int32).reshape(-1, 3)

    def _analyse_term(self, key: int, name: str) -> tuple[int, int, int]:
        dictionary = get_dictionary(self.language)
        usual_key, lemma_key, lemma = key, key, dictionary.get_entry(name)
        # `Essen`, `essen` and `Fragen` are usual, but `haus` is listed only as a form of `hausen`.
        if not (lemma == name or (name[:1].isupper() and _has_same_case(name, lemma))):
            usual_key, name = self._find_usual_variant(name, key)
            lemma = dictionary.get_entry(name)
        lower, is_inflected = name.lower(), False
        is_listed = lemma is not None or dictionary.has_word(name)
        is_common = is_listed and dictionary.is_common_word(name)
        if lemma and lemma.lower() != lower and has_same_negation(name, [lemma], self.language):
            is_inflected, is_common = True, is_common or dictionary.is_common_word(lemma)
            if (lemma_key := self.stored.keys.find(self._prefix + lemma)) < 0:
                lemma_key = self._find_usual_variant(lemma, key)[0]
        is_name = name != lower
        if dictionary.is_available and " " not in name:
            # Many inits are lower-cased, so an unlisted word in lower case may be a name.
            is_lower_name = name.islower() and not capitalises_nouns(self.language)
            is_name = not is_common and (is_name or is_lower_name)
        return usual_key, lemma_key, is_inflected | is_name << 1 | is_common << 2 | is_listed << 3

    def _find_usual_variant(self, name: str, default_key: int) -> tuple[int, str]:
        """The key and spelling of the most frequent case variant of `name`, listed ones first."""
        spellings, stored = {name, name.lower(), name.capitalize(), name.upper()}, self.stored
        keys = {key: x for x in spellings if (key := stored.keys.find(self._prefix + x)) >= 0}

        def rank_variant(key: int) -> tuple[bool, float, int]:
            lemma = get_dictionary(self.language).get_entry(keys[key])
            return _has_same_case(keys[key], lemma), stored.get_frequencies(key), -key

        best = max(keys, key=rank_variant) if len(keys) > 1 else next(iter(keys), default_key)
        return best, keys.get(best, name)


def _has_same_case(name: str, lemma: str | None) -> bool:
    return lemma is not None and lemma[:1].isupper() == name[:1].isupper()


def _is_observed(stored: StoredSpace, rows: Integers | slice) -> Mask:
    return np.asarray(stored.origins[rows] & OBSERVED > 0)


def select_stored_languages(stored: StoredSpace) -> list[str]:
    """The languages whose tables belong in the file: those with most terms from inits and texts."""
    rows = slice(len(stored.vectors))
    counts = np.bincount(stored.groups[rows][_is_observed(stored, rows)])
    groups = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= MIN_OBSERVED_TERMS)]
    names = (stored.prefixes[group].removesuffix(":") for group in groups)
    languages = [name for name in names if name in stored.attributes["counts"]["languages"]]
    return languages[:MAX_STORED_LANGUAGES]


def estimate_sizes(stored: StoredSpace, key_ranks: Floats, rank_count: int) -> tuple[Longs, Longs]:
    """For the subset of the keys up to each rank: its tables' column bytes, and their count."""
    sizes, counts, ranks = *np.zeros((2, rank_count), np.int64), np.arange(rank_count)
    for language in select_stored_languages(stored):
        keys = WordTable(stored, language).keys
        terms, observed = (
            np.sort(key_ranks[subset]).searchsorted(ranks, "right")
            for subset in (keys, keys[_is_observed(stored, stored.rows[keys])])
        )
        counts += (has_table := observed >= MIN_OBSERVED_TERMS)
        sizes += terms * (8 * has_table + 12 * (observed >= MIN_TERMS_FOR_RULES))  # `attributes`
    return sizes, counts


def build_word_tables(stored: StoredSpace) -> dict[str, NDArray[Any]]:
    """The datasets under `words/`, as `write_space` takes them from `build_extra`."""
    tables = (WordTable(stored, language) for language in select_stored_languages(stored))
    return {
        f"words/{table.language}/{name}": getattr(table, name)
        for table in tables
        for name in table.DATASETS
        if name != "attributes" or len(table.suffix_rules)  # others load a dictionary anyway
    }


def build_full_tables(stored: StoredSpace) -> dict[str, NDArray[Any]]:
    """Adds the likeliest languages' whitening, which `embed` needs for even one text in them."""
    datasets, counts = build_word_tables(stored), stored.attributes["counts"]["languages"]
    large = [code for code in counts if counts[code]["terms"] >= MIN_OBSERVED_TERMS]
    large.sort(key=lambda code: -counts[code]["terms"] * get_writer_millions(code))
    for language in large[:MAX_STORED_LANGUAGES]:
        if (name := f"words/{language}/whitening") not in datasets:
            datasets[name] = WordTable(stored, language).whitening
    return datasets
