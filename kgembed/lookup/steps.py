"""The ordered fallback steps for a key that is out of vocabulary (OOV)."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Literal

import numpy as np

from kgembed.core.arrays import normalise_rows
from kgembed.core.keys import Key, clean_name
from kgembed.core.query_constants import QUERY
from kgembed.language.dictionary import MORPHOLOGY, Dictionary, get_dictionary
from kgembed.language.key_normalisation import normalise_key
from kgembed.language.lemmas import apply_suffix_rules, parse_suffix_rules
from kgembed.language.normalise import count_letters, fold_case, is_ideographic, normalise_spelling
from kgembed.lookup.compounds import WordDecomposer
from kgembed.lookup.lexicon import Lexicon, Weights, get_key_prefix
from kgembed.store._checked_array import CheckedArray
from kgembed.store.contents import Origin
from kgembed.words.table import TermFlag, compute_sif_weight

type Step = Literal[
    "exact", "form", "lemma", "spelling", "compound", "stem", "phrase", "other language"
]

MAX_KEY_LENGTH = 500  # characters; a longer key is only looked up exactly
MAX_SEGMENT_LENGTH = 4  # ideographs
MAX_FORMS = 20  # that are compared with a lemma
MAX_SUFFIXES = 4  # that are removed from one word
MAX_COGNATES = 100
MAX_HOMOGRAPHS = 10_000  # more than all languages have
TEXT_WORD_CACHE_SIZE = 1 << 15

# Any other character between words is part of a name: `C#` is not `C`, nor `.NET` `net`.
_PUNCTUATION = re.compile(r"""[\s"'“”„‘’«»()\[\]¿¡「」,，、;:/&·・‐–—-]|[.!?。！？](?!\w)""")
_HYPHENS_IN_WORDS = re.compile(r"(?<=\D)[-‐](?=\D)")  # `e-mail` is `email`, but `1-2` is not `12`
_SEPARATORS = re.compile("[-‐–— ]")


class TableDictionary(Dictionary):
    """Answers from a word table, which needs no loading. It lists only the table's terms."""

    def __init__(self, lexicon: Lexicon, language: str) -> None:
        super().__init__(language)
        self._lexicon, self._table = lexicon, lexicon.get_table(language)
        self._keys = CheckedArray(self._table.keys)
        self._rules = parse_suffix_rules(self._table.suffix_rules.tobytes().decode())

    def get_entry(self, form: str) -> str | None:
        key = self._lexicon.stored.keys.find(f"{self.language}:{form}")
        if key < 0 or (index := self._keys.find_sorted(key)) < 0:
            return None
        usual_key, lemma_key, flags = self._table.attributes[index].tolist()
        is_listed = usual_key == key and flags & TermFlag.LISTED.value
        return self._lexicon.get_name(lemma_key) if is_listed else None

    def guess_lemma(self, word: str) -> str:
        find, forms = self._lexicon.find_regular_word, apply_suffix_rules(word, self._rules)
        stems = (form for form in forms if len(form) > QUERY.short_word_length)
        stored = (stem for stem in stems if find(stem, self.language) >= 0)
        return self.get_entry(word) or next(stored, word)


class OovResolver(WordDecomposer):
    """Runs the steps for the keys of `language`; if `for_text`, for the words of running text."""

    def __init__(self, lexicon: Lexicon, language: str, for_text: bool = False) -> None:
        def choose_dictionary(code: str) -> Dictionary:
            # Computing a table that the file lacks is slower than loading a dictionary.
            uses_table = for_text and lexicon.get_table(code).has_stored_lemmas
            return TableDictionary(lexicon, code) if uses_table else get_dictionary(code)

        super().__init__(lexicon, choose_dictionary(language))
        self._default_dictionary = choose_dictionary(lexicon.default_language)
        self._foreign_terms = lexicon.is_term_group & ~self._terms
        self.find_text_word = lru_cache(TEXT_WORD_CACHE_SIZE)(self._find_text_word)

    def _iter_steps(self, key: Key) -> Iterator[tuple[Step, Weights]]:
        """The table in docs/queries.md. A step runs only if the earlier ones found nothing."""
        # With a word table, the steps that search the index many times gain too little.
        is_thorough, is_word = not isinstance(self._dictionary, TableDictionary), key.name.isalpha()
        yield "form", self._find_variant(key, key.name)
        if key.kind == "term":
            lemma = " ".join(map(self._dictionary.guess_lemma, key.name.split()))
            yield "lemma", self._find_lemma(key, lemma)
            yield "lemma", self._find_inflection(lemma) if is_thorough else {}
        yield "form", self._find_accent_variant(key)
        if key.kind == "entity":
            return
        # Proper names precede compound splitting: `Manhattan` does not contain `man`.
        yield "other language", self._find_foreign_name(key)
        yield "form", self._insert_space(key) if is_word and is_thorough else {}
        yield "spelling", self._correct_spelling(key) if is_word else {}
        yield "other language", self._find_cognates(key)
        yield "compound", self.split_compound(key.name) if is_word else {}
        yield "stem", self.find_by_stem(key.name) if is_word and is_thorough else {}
        yield "phrase", self._split_phrase(key)
        yield "form", self._find_digit_pattern(key)

    def find(self, key: Key) -> tuple[Step, Weights]:
        """The first step that finds `key` without losing a negation, and its result."""
        for step, weights in self._iter_steps(key):
            if weights and (step == "form" or self._preserves_negation(key.name, weights)):
                return step, weights
        return "exact", {}

    def _find_text_word(self, word: str) -> Weights:
        """The weights for a `word` of a text, where an imprecise vector is better than none."""
        if len(word) > MAX_KEY_LENGTH:
            return {}
        weights = self.find(Key("term", self._language, clean_name(word)))[1]
        if len(weights) != 1:
            return weights or self._segment_ideographs(word)
        top_variant = self._lexicon.find_word(self._lexicon.get_name(*weights), self._language)
        return weights if top_variant < 0 else {top_variant: 1.0}

    def _segment_ideographs(self, word: str) -> Weights:
        """Greedy longest-match segmentation. An unknown ideograph stands for a longer word."""
        lexicon, word = self._lexicon, normalise_spelling(word, self._language)
        weights, start = dict[int, float](), 0
        while start < len(word) and is_ideographic(word[start]):
            for end in range(min(len(word), start + MAX_SEGMENT_LENGTH), start, -1):
                if keys := lexicon.find_spellings(f"{self._language}:", word[start:end])[:1]:
                    break
            keys = keys or lexicon.find_by_name(word[start], self._terms, 1, prefix=True)
            weights, start = weights | dict.fromkeys(keys, 1.0), end
        return weights if weights and self._preserves_negation(word, weights) else {}

    def _split_phrase(self, key: Key) -> Weights:
        """The weights of all words of a phrase, or none: an unknown word is often the key one."""
        lexicon, weights = self._lexicon, dict[int, float]()
        spans = lexicon.get_tokenizer(key.language).find_spans(key.name)
        if not _is_phrase(key.name, spans):
            return {}
        while spans:
            for count in range(min(len(spans), QUERY.max_subphrase_words), 0, -1):
                name = key.name[spans[0][0] : spans[count - 1][1]]
                if keys := lexicon.find_case_variants(key.language, name)[:1]:
                    break
            part = {keys[0]: 1.0} if count > 1 else self.find(key._replace(name=name))[1]
            # GoogleNews lacks function words such as `of` and `and`, and wordnets lack them all.
            is_short = len(name) <= QUERY.short_word_length and not name.isupper()
            if not (part or (is_short and self._dictionary.has_word(name))):
                return {}
            for index, weight in part.items():
                fraction = count * weight / sum(part.values()) * _get_word_weight(lexicon, index)
                weights[index] = weights.get(index, 0.0) + fraction
            del spans[:count]
        return weights

    def _find_variant(self, key: Key, *names: str) -> Weights:
        """The first of `names` under `key`'s prefix, in any case, width, script or hyphenation."""
        lexicon, language, prefix = self._lexicon, key.language, get_key_prefix(key)
        for typed in names:
            plain = normalise_spelling(typed, language)
            for spelling in dict.fromkeys([typed, plain, _HYPHENS_IN_WORDS.sub("", plain)]):
                indices = lexicon.find_spellings(prefix, spelling)
                # The least different key wins: `MASSE` is `Masse`, not `Maße`.
                for fold, index in product((normalise_spelling, fold_case, _fold_hyphens), indices):
                    if fold(lexicon.get_name(index), language) == fold(typed, language):
                        return {index: 1.0}
        return {}

    def _find_accent_variant(self, key: Key) -> Weights:
        """The name with accents added or removed, unless it is a word as typed: `schon`."""
        restored, has_word = key.name.lower(), self._dictionary.has_word
        for digraph, letter in MORPHOLOGY["substitutes"].get(key.language, {}).items():
            restored = restored.replace(digraph, letter)
        spellings = self._lexicon.find_spellings(get_key_prefix(key), key.name)
        found = self._find_variant(key, restored) or dict.fromkeys(spellings[:1], 1.0)
        if not found or (key.name.isascii() and has_word(key.name)):
            return {}
        is_unambiguous = key.kind == "entity" or len(key.name) >= QUERY.min_accented_length
        is_word = key.name.isascii() and has_word(self._lexicon.get_name(*found))
        return found if is_unambiguous or is_word else {}

    def _find_lemma(self, key: Key, lemma: str) -> Weights:
        """`lemma`, which has the lemma of each word, or else `key` without inflectional endings."""
        joined = lemma.replace(" ", "")  # `sea horses` is `seahorse`
        lemmas = [lemma, joined] if " " in lemma and self._dictionary.has_word(joined) else [lemma]
        rules = parse_suffix_rules(MORPHOLOGY["inflections"].get(key.language, ""))
        return self._find_variant(key, *lemmas, *apply_suffix_rules(key.name, rules, MAX_SUFFIXES))

    def _find_inflection(self, lemma: str) -> Weights:
        """A stored word with this `lemma`."""
        if len(lemma) >= QUERY.min_lemma_length:
            for index in self._lexicon.find_by_name(lemma[:-1], self._terms, MAX_FORMS, True):
                if self._dictionary.guess_lemma(self._lexicon.get_name(index)) == lemma:
                    return {index: 1.0}
        return {}

    def _insert_space(self, key: Key) -> Weights:
        """A stored phrase that was typed as one word: `watergun`, but not `notable`."""
        cuts = range(QUERY.min_split_length, len(key.name) - QUERY.min_split_length + 1)
        phrases = (f"{key.name[:cut]} {key.name[cut:]}" for cut in cuts)
        return {} if self._dictionary.has_word(key.name) else self._find_variant(key, *phrases)

    def _correct_spelling(self, key: Key) -> Weights:
        """The only word within one transposition, or one doubled or undoubled letter.

        Other edits lead to different words too often: `memoization` is not `memorization`.
        """
        if len(name := key.name) < QUERY.min_misspelling_length or self._dictionary.has_word(name):
            return {}
        typos = set()
        # A typo keeps the letters before it, so those must start a stored key.
        for i in range(1, min(len(name), self._lexicon.stored.keys.match_prefix_length(name) + 1)):
            before, letter, after = name[:i], name[i], name[i + 1 :]
            typos.add(before + after if letter == before[-1] else before + 2 * letter + after)
            typos.add(before + after[:1] + letter + after[1:])
        words = filter(self._dictionary.is_common_word, map(str.lower, typos))
        stored = {word for word in words if self._lexicon.find_case_variants(key.language, word)}
        return self._find_variant(key, *stored) if len(stored) == 1 else {}

    def _find_foreign_name(self, key: Key) -> Weights:
        """A name or number in the default language, or else where it is most frequent.

        A common word is never borrowed, since it may be a false friend: `Billion`, `Gift`.
        """
        terms = self._lexicon.find_by_name(key.name, self._foreign_terms, MAX_HOMOGRAPHS)
        languages = dict.fromkeys(map(self._lexicon.get_language, terms))
        for language in sorted(languages, key=self._lexicon.default_language.__ne__):
            names = key.name, normalise_key(key.name)  # English writes `Hernandez`
            if found := self._find_variant(key._replace(language=language), *names):
                return found if self._is_name(key.name, language) else {}
        return {}

    def _find_cognates(self, key: Key) -> Weights:
        """Similarly spelled terms of other languages, if two of those agree on the meaning."""
        lexicon, foreign = self._lexicon, self._foreign_terms
        if " " in key.name:  # two languages do not share a whole phrase by coincidence
            return dict.fromkeys(lexicon.find_by_name(key.name, foreign, MAX_COGNATES), 1.0)
        is_word = self._dictionary.has_word(key.name)
        word = normalise_key(self._dictionary.guess_lemma(key.name)) if is_word else ""
        if len(word) < QUERY.min_cognate_length:
            return {}
        from rapidfuzz.distance import Indel  # slow to import

        prefix, weights = word[: math.ceil(QUERY.cognate_prefix_ratio * len(word))], {}
        for index in lexicon.find_by_name(prefix, foreign, MAX_COGNATES, prefix=True):
            similarity = Indel.normalized_similarity(word, normalise_key(lexicon.get_name(index)))
            if similarity >= QUERY.min_cognate_similarity:
                weights[index] = similarity**QUERY.cognate_exponent
        units = lexicon.read_units(indices := np.array(list(weights), np.int32))
        cosines = units @ normalise_rows(np.array(list(weights.values())) @ units)
        agreeing_groups = set(lexicon.stored.groups[indices[cosines >= QUERY.min_cognate_cosine]])
        return weights if len(agreeing_groups) >= 2 else {}

    def _find_digit_pattern(self, key: Key) -> Weights:
        """GoogleNews has `####` for every number of four digits."""
        pattern = Key("term", self._lexicon.default_language, re.sub(r"\d", "#", key.name))
        is_number = pattern.name != key.name and "##" in pattern.name
        return self._find_variant(pattern, pattern.name) if is_number else {}

    def _is_name(self, word: str, other_language: str) -> bool:
        """Whether `word`, whose spelling is stored in `other_language`, is not a common word."""
        if not any(map(str.isalpha, word)):
            return True
        is_cased = word != word.lower()
        if is_cased and self._dictionary.is_available and not self._dictionary.has_word(word):
            return True  # `Baker` is a word in English, but in German it can only be a name
        # Only the default language's dictionary is consulted, since each takes time to load.
        other = self._default_dictionary
        is_listed = other.language == other_language and other.is_available
        may_be_name = not other.is_common_word(word) if is_listed else is_cased
        return may_be_name and not self._dictionary.is_common_word(word)


def _fold_hyphens(name: str, language: str) -> str:
    return _SEPARATORS.sub("", fold_case(name, language).casefold())


def _is_phrase(name: str, spans: list[tuple[int, int]]) -> bool:
    """Whether `name` has only punctuation outside `spans`, and the spans are not syllables."""
    if separators := set(range(len(name))).difference(*(range(*span) for span in spans)):
        return separators <= {match.start() for match in _PUNCTUATION.finditer(name)}
    lengths = [count_letters(name[start:end]) for start, end in spans]
    long_word_letters = sum(length for length in lengths if length > QUERY.short_word_length)
    return len(spans) > 1 and long_word_letters > QUERY.min_long_word_ratio * sum(lengths)


def _get_word_weight(lexicon: Lexicon, key: int) -> float:
    """The SIF weight. A short word without a corpus frequency counts as a function word."""
    is_counted = lexicon.has_origin(key, Origin.PRETRAINED | Origin.TEXT)
    if is_counted or count_letters(lexicon.get_name(key)) > QUERY.short_word_length:
        return compute_sif_weight(lexicon.get_frequency(key))
    return QUERY.short_word_weight
