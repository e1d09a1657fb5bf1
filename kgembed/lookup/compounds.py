"""The steps that decompose a word: into a stem and a suffix, or into the parts of a compound."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from kgembed.core.arrays import normalise_rows
from kgembed.core.query_constants import QUERY
from kgembed.language.dictionary import MORPHOLOGY, Dictionary, capitalises_nouns
from kgembed.language.lemmas import parse_suffix_rules
from kgembed.language.negation import has_same_negation
from kgembed.language.normalise import count_letters, is_ideographic, normalise_spelling
from kgembed.lookup.lexicon import Lexicon, Weights
from kgembed.words.table import compute_sif_weight

MAX_STEM_CANDIDATES = 50  # words tried per stem
MAX_EXAMPLES = 200  # word pairs per affix substitution
MAX_HEAD_EXAMPLES = 40
MAX_WORD_LENGTH = 64
CACHE_SIZE = 1 << 16

type _Split = tuple[float, tuple[str, ...]]  # a cost, and the parts


class WordDecomposer:
    """Decomposes the words of one language. Words share affixes and parts, so scores are cached.

    An affix substitution is scored by the pairs of frequent words that differ by exactly that. For
    removing `ness` the pairs are `kindness` and `kind`, `darkness` and `dark` and so on, whose mean
    cosine is high. For `ino` they are `casino` and `cas`, or `domino` and `dom`.
    """

    def __init__(self, lexicon: Lexicon, dictionary: Dictionary) -> None:
        self._lexicon, self._dictionary, self._language = lexicon, dictionary, dictionary.language
        self._table = lexicon.get_table(self._language)
        self._terms = lexicon.get_group_mask(self._language, "term")
        rules = MORPHOLOGY["joints"].get(self._language)
        self._has_compounds, self._interfixes = rules is not None, parse_suffix_rules(rules or "")
        self._max_interfix_length = max((len(suffix) for suffix, _ in self._interfixes), default=0)
        self._get_cost = lru_cache(CACHE_SIZE)(self._compute_cost)
        self._get_modifier = lru_cache(CACHE_SIZE)(self._find_modifier)
        self._get_split = lru_cache(CACHE_SIZE)(self._find_split)
        self._score_pairs = lru_cache(CACHE_SIZE)(self._compute_mean_cosine)

    def find_by_stem(self, name: str) -> Weights:
        """The word with another suffix, if that substitution preserves other words' meaning."""
        word = normalise_spelling(name, self._language).lower()
        lexicon, scores = self._lexicon, dict[int, float]()
        for cut in reversed(range(max(len(word) - QUERY.max_suffix_length, 1), len(word))):
            if (letters := count_letters(stem := word[:cut])) < QUERY.min_stem_length:
                break
            length_bonus = QUERY.stem_length_weight * min(letters, QUERY.stem_length_cap)
            for index in lexicon.find_by_name(stem, self._terms, MAX_STEM_CANDIDATES, prefix=True):
                other = lexicon.get_name(index).lower()
                has_stem = other.isalpha() and other[:cut] == stem and other != word
                is_short = len(other) - cut <= QUERY.max_replacement_length
                if has_stem and is_short and index not in scores:
                    cosine, count = self._score_pairs(word[cut:], other[cut:])
                    is_valid = count >= QUERY.min_suffix_examples
                    is_valid = is_valid and self._preserves_negation(word, [index])
                    scores[index] = is_valid * (cosine + length_bonus)
        best = max(scores, key=scores.__getitem__, default=-1)
        return {best: 1.0} if scores.get(best, 0) >= QUERY.min_stem_score else {}

    def _preserves_negation(self, name: str, keys: Iterable[int]) -> bool:
        parts = map(self._lexicon.get_name, keys)
        return has_same_negation(name, parts, self._language, self._dictionary)

    def _compute_mean_cosine(self, suffix: str, replacement: str | None) -> tuple[float, int]:
        """The smoothed mean cosine and the count of the pairs that differ by this substitution.

        If `replacement` is None, each word that ends in `suffix` is paired with `suffix` itself.
        """
        if replacement is None:
            examples, others = self._sample_words(suffix, MAX_HEAD_EXAMPLES), [suffix]
        else:
            examples = self._sample_words(suffix, 2 * MAX_EXAMPLES)  # not all have a partner
            others = [word.removesuffix(suffix) + replacement for word in examples.values()]
        pairs = np.empty((2, len(examples)), np.int32)
        pairs[0] = list(examples)
        pairs[1] = [self._lexicon.find_regular_word(word, self._language) for word in others]
        pairs = pairs[:, self._table.find_indices(pairs[1]) >= 0][:, :MAX_EXAMPLES]
        # Uncentred vectors all have positive cosines, so the mean is subtracted.
        first, second = normalise_rows(self._lexicon.read_units(pairs) - self._table.mean)
        return float(np.vdot(first, second)) / (len(first) + QUERY.affix_smoothing), len(first)

    def _sample_words(self, suffix: str, max_count: int) -> dict[int, str]:
        """Lower-case frequent words, by key index, that have a stem and end in `suffix`."""
        keys, get_name = self._table.by_suffix, self._lexicon.get_name
        start, stop = (
            bisect_left(keys, bound, key=lambda key: get_name(key).lower()[::-1])
            for bound in (suffix[::-1], suffix[::-1] + "\uffff")
        )
        sample = keys[start : stop : (stop - start) // max_count + 1].tolist()
        min_length = len(suffix) + QUERY.min_affix_stem_length
        return {key: word for key in sample if len(word := get_name(key).lower()) >= min_length}

    def split_compound(self, name: str) -> Weights:
        """The fewest and most frequent words that form `name`, head last, with SIF weights."""
        word = normalise_spelling(name, self._language)
        if len(word) > MAX_WORD_LENGTH or not (self._has_compounds or is_ideographic(word)):
            return {}
        splits = (self._get_split(word, count) for count in range(2, QUERY.max_parts + 1))
        parts = next((parts for cost, parts in splits if cost < math.inf), ())
        # Nearly every name can be split into three-letter words: `Wim` + `ble` + `don`.
        short_count = sum(count_letters(part) <= QUERY.min_part_length for part in parts)
        if not parts or short_count > int(count_letters(word) > QUERY.safe_part_length):
            return {}
        if len(parts[-1]) <= QUERY.max_suffix_length:
            cosine, count = self._score_pairs(parts[-1].lower(), None)
            if count >= QUERY.min_head_examples and cosine < QUERY.min_head_cosine:
                return {}  # the head is a suffix: `zustellbar` is not a bar
        keys = [self._lexicon.find_regular_word(part, self._language) for part in parts]
        if capitalises_nouns(self._language):  # the word's case tells `Arm` from `arm`
            head = parts[-1].capitalize() if name[0].isupper() else parts[-1].lower()
            if (head_key := self._lexicon.stored.keys.find(f"{self._language}:{head}")) >= 0:
                keys[-1] = head_key
        weights = {key: compute_sif_weight(self._lexicon.get_frequency(key)) for key in keys}
        weights[keys[-1]] *= QUERY.head_weight
        return weights

    def _find_split(self, text: str, part_count: int) -> _Split:
        """The lowest-cost split of `text` into `part_count` parts. The last may be inflected."""
        if part_count == 1:
            if self._get_cost(text) == math.inf and self._dictionary.has_word(text):
                text = self._dictionary.guess_lemma(text)
            return self._get_cost(text), (text,)
        best_split: _Split = math.inf, ()
        max_end = self._lexicon.stored.keys.match_prefix_length(text) + self._max_interfix_length
        margin = QUERY.min_part_length if count_letters(text) == len(text) else 1  # ideographs
        for end in range(margin, min(max_end, len(text) - margin) + 1):
            if part_count == 2 and self._get_split(text[end:], 1)[0] == math.inf:
                continue  # a head takes fewer look-ups than a modifier with its interfixes
            cost, first = self._get_modifier(text[:end])
            if cost < best_split[0]:
                rest_cost, rest = self._get_split(text[end:], part_count - 1)
                best_split = min(best_split, (cost + rest_cost, first + rest))
        return best_split

    def _find_modifier(self, text: str) -> _Split:
        """The cost and form of an earlier part, without its interfix: `Arbeits` is `Arbeit`."""
        best_split = self._get_cost(text), (text,)
        for suffix, replacement in self._interfixes:
            is_long_enough = len(text) - len(suffix) + bool(suffix) > QUERY.min_part_length
            if is_long_enough and text.endswith(suffix):
                form = text.removesuffix(suffix) + replacement
                best_split = min(best_split, (self._get_cost(form) + QUERY.interfix_cost, (form,)))
        return best_split

    def _compute_cost(self, part: str) -> float:
        is_long_enough = (letters := count_letters(part)) >= QUERY.min_part_length
        key = self._lexicon.find_regular_word(part, self._language) if is_long_enough else -1
        if key < 0 or not self._is_plausible(part):
            return math.inf
        frequency, is_short = self._lexicon.get_frequency(key), letters == QUERY.min_part_length
        if is_short and frequency < QUERY.short_part_frequency:
            return math.inf
        return QUERY.short_part_cost * is_short - math.log(max(frequency, QUERY.min_frequency))

    def _is_plausible(self, part: str) -> bool:
        if len(part) >= QUERY.safe_part_length or is_ideographic(part):
            return True
        if self._dictionary.is_available:
            return self._dictionary.has_word(part)
        return len(part) > QUERY.min_part_length or not part.isascii()
