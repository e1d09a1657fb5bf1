"""Lists of names as sparse matrices of weighted words, and the candidates' search indexes."""

import re
from collections.abc import Container, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Floats, Mask, mark_run_starts, normalise_rows, pack_pairs
from kgembed.core.query_constants import QUERY
from kgembed.language.negation import is_negation, strip_negation
from kgembed.lookup.lookup import Lookup
from kgembed.matching.sparse import CsrMatrix, NgramIndex
from kgembed.matching.tokens import GREEK_LETTERS, NameTokenizer, Tokens, normalise_token
from kgembed.store.contents import TRANSLATIONS
from kgembed.words.table import compute_sif_weight

type Strings = NDArray[np.object_]

MAX_MAPPED_WORDS = 2048  # the memory-mapped rows of many more would make the whole file resident

_MODEL_CODE = re.compile(r"(?<!\S)(?=\S*\d)\S{5,}")  # `KX-TG1032S`
_DIGITS = re.compile(r"\d[\d./]*")
_PUNCTUATION = re.compile(r"[\W_]+")


class WordSource:
    """The space's knowledge of `language`, for names that are compared with names in `target`."""

    def __init__(self, lookup: Lookup, language: str, target: str) -> None:
        self.lookup, self.language, self.is_cross_lingual = lookup, language, language != target
        self.tokenize = NameTokenizer(language, lookup.get_tokenizer(language)).tokenize
        self._tokenize_target = NameTokenizer(target, lookup.get_tokenizer(target)).tokenize
        self._is_target = lookup.get_group_mask(target, "term")

    def find_synonyms(self, name: str, *keys: int) -> dict[Tokens, float]:
        """Map the target terms that translate `name` or `keys`, or share a sense, to (0, 1]."""
        stored, strengths = self.lookup.stored, dict[Tokens, float]()
        for key in {*self.lookup.find_case_variants(self.language, name), *keys} - {-1}:
            senses = stored.get_senses(key)
            top_senses = zip(senses.rows[: QUERY.match_sense_count], senses.priors, strict=False)
            groups = [(stored.get_sense_terms(row), prior**0.5) for row, prior in top_senses]
            if self.is_cross_lingual:
                groups.append((stored.get_related(TRANSLATIONS, stored.rows[key]), 1.0))
            for terms, strength in groups:
                for term in stored.keys.get_all(terms[self._is_target[stored.groups[terms]]]):
                    tokens = self._tokenize_target(term.partition(":")[2])
                    tokens = tuple(map(normalise_token, tokens))
                    strengths[tokens] = max(strengths.get(tokens, 0.0), strength)
        return strengths

    def split_compound(self, word: str) -> Tokens:
        """Return the parts of `word` if it is not stored, or if it has no one-word translation."""
        lookup, language = self.lookup, self.language
        if not self.is_cross_lingual and lookup.find_word(word, language) >= 0:
            return (word,)
        keys = lookup.get_resolver(language, for_text=True).split_compound(word)
        parts = tuple(lookup.get_name(key).lower() for key in keys)
        stem = strip_negation(word, language) if self.is_cross_lingual else None
        if stem and is_negation(affix := word.replace(stem, ""), language):
            parts = parts or (affix, stem)  # the Polish `bez` + `glutenowy`
        return parts if parts and 1 not in map(len, self.find_synonyms(word)) else (word,)


class Vocabulary:
    """Arrays indexed like `words`. Only those in `oov_words` go through the look-up steps."""

    def __init__(self, words: list[str], source: WordSource, oov_words: Container[str]) -> None:
        lookup, language = source.lookup, source.language
        self.words = np.array(words, object)
        self.spellings = np.array(list(map(normalise_token, words)), object)
        self.is_number: Mask = np.array([word[0].isdigit() for word in words], bool)
        self.is_symbol: Mask = np.array([not word[0].isalnum() for word in words], bool)
        greek = set(GREEK_LETTERS.values())
        is_letter = [(len(word) == 1 and word.islower()) or word in greek for word in words]
        self.is_value: Mask = self.is_number | self.is_symbol | np.array(is_letter, bool)
        self.is_negation: Mask = np.array([is_negation(word, language) for word in words], bool)

        keys = lookup.find_words(words, language)
        self.attributes = lookup.get_attributes(keys)
        self.vectors = np.zeros((len(words), lookup.stored.vectors.shape[1]), np.float32)
        is_selected = (keys >= 0) | np.array([word in oov_words for word in words], bool)
        # The vectors of all numbers are nearly identical, and so are those of all letters.
        selected = np.flatnonzero(is_selected & ~self.is_value)
        for start in range(0, len(selected), MAX_MAPPED_WORDS):
            if start:
                lookup.stored.release_vectors()
            indices = selected[start : start + MAX_MAPPED_WORDS]
            parts = lookup.resolve_words(self.words[indices].tolist(), language)
            self.vectors[indices] = lookup.embed_words(parts, language)[0]
            keys[indices] = [next(reversed(part), -1) for part in parts]  # a compound's head
        self.keys, self.has_vector = keys, self.vectors.any(axis=1)
        # IDF alone would overweight `of`. Names have few such words, so the SIF weight is softened.
        is_exempt = self.is_number | self.is_symbol | self.is_negation
        self.weights = compute_sif_weight(self.attributes.frequencies * ~is_exempt) ** 0.5

        # The stem of `unsalted` is `salted`. The cosine tells that `disease` negates no `ease`.
        self.stems = np.array([strip_negation(word, language) or "" for word in words], object)
        affixed, self.is_negated = np.flatnonzero(self.stems), self.is_negation.copy()
        stems = lookup.resolve_words(self.stems[affixed].tolist(), language, exact=True)
        cosines = np.vecdot(lookup.embed_words(stems, language)[0], self.vectors[affixed])
        self.is_negated[affixed] |= (cosines > QUERY.match_antonym_cosine) | (keys[affixed] < 0)


class Names:
    """`matrix` has a row per name and a column per word. An entry is one occurrence of a word."""

    def __init__(self, texts: Sequence[str], source: WordSource, other: Catalogue | None) -> None:
        """`other` is the catalogue that these queries are compared with, or None for its names."""
        token_lists = list(map(source.tokenize, texts))
        if other:
            token_lists = list(map(other.resegment_tokens, token_lists))
        # Within one language, spelling finds what the slow look-up steps would for a candidate.
        known = other.word_indices if other else {}
        oov_words = set(chain(*token_lists) if other or source.is_cross_lingual else ()) - {*known}
        if splits := {word: source.split_compound(word) for word in oov_words if word.isalpha()}:
            token_lists = [tuple(chain(*(splits.get(t, [t]) for t in row))) for row in token_lists]
        self.token_lists, occurrences = token_lists, list(chain(*token_lists))
        tokens = {token: i for i, token in enumerate(dict.fromkeys(["(", ")", *occurrences]), -2)}
        entries = np.fromiter(map(tokens.__getitem__, occurrences), np.int32, len(occurrences))
        rows = np.repeat(np.arange(len(texts)), list(map(len, token_lists)))
        depths = np.cumsum(steps := (entries == -2).astype(int) - (entries == -1))
        self.is_bracketed = (depths > (depths - steps)[np.searchsorted(rows, rows)])[entries >= 0]
        rows, entries = rows[entries >= 0], entries[entries >= 0]
        folded = [token.lower() if token.isalpha() else token for token in tokens][2:]
        self.word_indices: dict[str, int] = {w: i for i, w in enumerate(dict.fromkeys(folded))}
        words = self.words = Vocabulary(list(self.word_indices), source, {*chain(*splits.values())})
        columns = np.array([self.word_indices[word] for word in folded], np.int32)[entries]
        offsets = np.searchsorted(rows, np.arange(len(texts) + 1))
        self.matrix = CsrMatrix(offsets, columns, np.ones(len(rows), np.float32), len(words.words))

        spellings, is_value = words.spellings[columns], words.is_value[columns]
        self.texts = np.array([text.strip() for text in texts], object)
        self.normalised_texts = self._join_entries(spellings, np.ones_like(is_value))
        self.patterns = np.array([_DIGITS.sub("#", text) for text in self.normalised_texts], object)
        self.compact_texts = np.array([_PUNCTUATION.sub("", t).lower() for t in texts], object)
        codes = (max(_MODEL_CODE.findall(text), key=len, default="").lower() for text in texts)
        self.codes = np.array([code and _PUNCTUATION.sub("", code) for code in codes], object)

        # A rare short word needs no upper case to be an acronym, if it is the only word: `copd`.
        is_short = np.array([len(word) <= QUERY.match_acronym_length for word in words.words], bool)
        is_alone = (self.matrix.sum_rows(np.float32(1) - is_value) == 1)[rows]
        is_upper = np.array([token.isupper() for token in tokens])[2:][entries]
        is_rare = (is_short & ~words.attributes.is_common_word)[columns]
        self.is_acronym = (is_upper | (is_rare & is_alone)) & ~is_value
        self.has_acronym = self.matrix.sum_rows(self.is_acronym)
        # `AML 2` and `acute myeloid leukemia II` both give `aml2`.
        letters = np.array([spelling[0] for spelling in words.spellings], object)[columns]
        forms = np.where(self.is_acronym | words.is_number[columns], words.words[columns], letters)
        has_initial = self.is_acronym | is_value | ~words.attributes.is_function_word[columns]
        self.initials = self._join_entries(forms, has_initial & ~self.is_bracketed, "")
        self.sorted_initials = np.array(["".join(sorted(text)) for text in self.initials], object)

    def apply_weights(self, counts: Floats, total: int) -> None:
        """Weight the entries by IDF, if `counts[i]` of `total` candidates have word `i`."""
        # Corpus frequencies act as pseudo-counts, so that a short list has useful weights too.
        priors = (QUERY.match_words_per_name * self.words.attributes.frequencies).clip(0, 0.9)
        total += QUERY.match_prior_count + 2
        shares = (counts + QUERY.match_prior_count * priors + 1) / total
        self.weights = (np.log(shares) / -np.log(total)).astype(np.float32) * self.words.weights
        self.matrix.values[:] = self.weights[self.matrix.columns] / (1 + self.is_bracketed)
        self.vectors = normalise_rows(self.matrix.multiply(self.words.vectors))

    def _join_entries(self, forms: Strings, mask: Mask, separator: str = " ") -> Strings:
        """Join each name's `forms`, which has one string per entry, where `mask` is set."""
        items, offsets = forms[mask].tolist(), self.matrix.select_entries(mask).offsets.tolist()
        return np.array([separator.join(items[a:b]) for a, b in pairwise(offsets)], object)


class Catalogue(Names):
    """The candidates' names in one language. Names with equal `ids`, which ascend, are synonyms."""

    def __init__(self, texts: Sequence[str], ids: Sequence[int], source: WordSource) -> None:
        super().__init__(texts, source, None)
        self._bigrams = set(chain.from_iterable(map(pairwise, self.token_lists)))
        self._splits = {(a + b).lower(): (a, b) for a, b in sorted(self._bigrams)}
        self.ids, word_count = np.array(ids, np.int32), len(self.word_indices)
        is_label = mark_run_starts(self.ids)  # a candidate's first name
        self.labels, self.candidates = np.flatnonzero(is_label), np.cumsum(is_label) - 1
        # A candidate's profile has the words of all its names.
        pairs = pack_pairs(self.candidates[self.matrix.rows], self.matrix.columns)
        profiles = CsrMatrix.count_pairs(pairs, len(self.labels), word_count)
        self.word_counts = np.bincount(profiles.columns, minlength=word_count).astype(np.float32)
        self.apply_weights(self.word_counts, len(self.labels))
        weights = np.sqrt(profiles.values) * self.weights[profiles.columns]
        self.profiles = profiles._replace(values=weights).normalise_rows()
        self.postings = self.matrix.normalise_rows().transpose()
        self.profile_postings = self.profiles.transpose()
        self.by_trigrams = NgramIndex(self.normalised_texts, 3)
        self.by_initials = NgramIndex(self.initials, 2)
        self.by_acronyms = NgramIndex(np.where(self.has_acronym, self.initials, ""), 2)
        self.by_spelling = NgramIndex(self.words.spellings, 2)  # indexes words, not names
        self.name_indices = _group_indices(self.normalised_texts)
        self.spelling_indices = _group_indices(self.words.spellings)
        self.tie_counts = np.array([len(self.name_indices[text]) for text in self.normalised_texts])
        self._find_minimal_pairs()

    def resegment_tokens(self, tokens: Tokens) -> Tokens:
        """Join `lap top` and split `icecream` in a query's `tokens`, if the names spell them so."""
        result = [""]
        for token in tokens:
            joined = result[-1] + token
            is_joined = result[-1] and joined.isalpha() and joined.lower() in self.word_indices
            if is_joined and (result[-1], token) not in self._bigrams:
                result[-1] = joined
            elif token.lower() in self.word_indices or not token.isalpha():
                result.append(token)
            else:
                result += self._splits.get(token.lower(), (token,))
        return tuple(result[1:])

    def _find_minimal_pairs(self) -> None:
        """Find names that differ in one word: synonyms within a candidate, contrasts across two.

        An entry's context is a hash of the other words of its name, in any order.
        """
        rows, columns, word_count = self.matrix.rows, self.matrix.columns, len(self.word_indices)
        word_hashes = np.random.default_rng(0).integers(1 << 62, size=word_count)[columns]
        name_hashes = self.matrix.sum_rows(word_hashes)
        contexts, candidates = name_hashes[rows] - word_hashes, self.candidates[rows]
        order = np.argsort(contexts, kind="stable")
        is_new_context = mark_run_starts(contexts[order])
        is_new_candidate = is_new_context | mark_run_starts(candidates[order])
        groups, self.contrast_counts = np.cumsum(is_new_context) - 1, np.zeros(len(order))
        self.contrast_counts[order] = np.bincount(groups, is_new_candidate)[groups] - 1
        self.contrast_counts[contexts == 0] = 0
        # Without an entry, its name may be another name of its candidate, or that of a parent.
        is_optional = np.isin(contexts + candidates, name_hashes + self.candidates)
        self.has_parent = np.isin(contexts, name_hashes) & ~is_optional
        events = (self.contrast_counts > 0, is_optional, self.has_parent, None)
        *counts, totals = (np.bincount(columns, event, word_count) for event in events)
        self.word_rates = np.stack(counts, axis=1) / (totals[:, None] + 2)

        first, second = (columns[order[np.flatnonzero(~is_new_candidate) - i]] for i in (0, 1))
        is_synonym = (first != second) & ~self.words.is_value[first] & ~self.words.is_value[second]
        pairs = np.r_[pack_pairs(first, second)[is_synonym], pack_pairs(second, first)[is_synonym]]
        self.synonym_counts = CsrMatrix.count_pairs(pairs, word_count, word_count)


def _group_indices(texts: Strings) -> dict[str, list[int]]:
    indices: dict[str, list[int]] = {}
    for index, text in enumerate(texts):
        indices.setdefault(text, []).append(index)
    return indices
