"""Splits a text into passages of words, and finds the longest stored name at a word."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgembed.core.query_constants import QUERY
from kgembed.language.dictionary import MORPHOLOGY, capitalises_nouns
from kgembed.language.lemmas import apply_suffix_rules, get_lemma, parse_suffix_rules
from kgembed.linking.gazetteer import Gazetteer, Name
from kgembed.lookup.lookup import Lookup

MAX_MENTION_WORDS = 12
CACHE_SIZE = 1 << 17

_WHITESPACE = re.compile(r"\s+")
# The last line break, else sentence end, punctuation or space: this order splits the fewest names.
_BREAK_PATTERNS = (r"\n", r"(?:\w\w[.!?]\s|[。！？])", "[,;]", r"\s")
_BREAKS = [re.compile(f"(?s).*{pattern}") for pattern in _BREAK_PATTERNS]
_SENTENCE_BOUNDARY = re.compile(r"[.!?:\n\r\t\"“„«»•*|]")
_SIGN = re.compile(r"\.(?<![\w.]\.)(?=\w)|[*+#!](?<=\w.)[*+#!]*")  # of `.NET` or `A*`

type Prefix = tuple[str, int, int]  # a text, and its `KeyIndex.narrow_range`


@dataclass(slots=True)
class Word:
    """A distinct word of running text."""

    text: str
    key: int  # or -1
    forms: tuple[str, ...]  # its own spelling, then those that it may have in an uninflected name
    name: Name | None  # set if the word alone, or its lemma, is a taggable name
    prefixes: Sequence[Prefix] = ()  # its `forms` that start a key
    is_common: bool = False  # if capitalised: it is an ordinary word, like `South`, unlike `Neil`


class Passage(NamedTuple):
    """The part of a document from `offset`. Its words' `starts` and `ends` index `text`."""

    offset: int
    text: str
    words: list[Word]
    starts: list[int]
    ends: list[int]
    separators: list[str]  # the text before each word, from the end of the previous one

    def get_text(self, first: int, stop: int) -> str:
        """Return the text of the words from index `first` up to `stop`."""
        return self.text[self.starts[first] : self.ends[stop - 1]]

    def is_sentence_start(self, index: int) -> bool:
        """Whether word `index` would be capitalised because of its position alone."""
        return index == 0 or _SENTENCE_BOUNDARY.search(self.separators[index]) is not None


class NameFinder(Gazetteer):
    """Walks the sorted keys like a trie, and caches the words that it has seen."""

    def __init__(self, lookup: Lookup, language: str) -> None:
        super().__init__(lookup, language)
        self._agreement = parse_suffix_rules(MORPHOLOGY["agreement"].get(language, ""))
        self._has_genitive_s = language in MORPHOLOGY["genitive_s_languages"]
        self.determiners = MORPHOLOGY["determiners"].get(language, "").split()
        self.capitalises_nouns = capitalises_nouns(language)
        self._tokenizer = lookup.get_tokenizer(language)
        self._words: dict[str, Word] = {}

    def split_passages(self, document: str) -> Iterator[Passage]:
        """Yield `document` in passages of 0.5 to 1.5 times `QUERY.passage_length` characters."""
        offset, length = 0, QUERY.passage_length
        while text := document[offset : offset + 3 * length // 2]:
            if offset + len(text) < len(document):
                matches = (regex.match(text, length // 2, length) for regex in _BREAKS)
                text = text[: next((match.end() for match in matches if match), length)]
            starts, ends = self._tokenizer.find_span_array(text).T.tolist()
            for sign in _SIGN.finditer(text):
                if (index := bisect_left(ends, sign.start())) < len(ends):
                    start, end = min(starts[index], sign.start()), max(ends[index], sign.end())
                    if self.get_name(text[start:end]):
                        starts[index], ends[index] = start, end
            words = self._look_up_words(list(map(text.__getitem__, map(slice, starts, ends))))
            separators = list(map(text.__getitem__, map(slice, [0, *ends], starts)))
            yield Passage(offset, text, words, starts, ends, separators)
            offset += len(text)

    def _look_up_words(self, texts: list[str]) -> list[Word]:
        """Return a `Word` for each of `texts`."""
        # A full cache is replaced rather than cleared, since another thread may be reading it.
        cache = self._words = self._words if len(self._words) < CACHE_SIZE else {}
        new = {}
        for text in set(texts).difference(cache):
            spelling = self.normalise_text(text)
            key = self.lookup.find_regular_word(spelling, self.language)
            new[text] = Word(text, key, (spelling,), self.find_taggable(spelling))
        # In lower case, only the names of custom concepts are inflected.
        analysed = [new[text] for text in new if self.has_custom_concepts or not text.islower()]
        terms = self.lookup.get_attributes(np.array([word.key for word in analysed]))
        for arguments in zip(analysed, terms.is_name.tolist(), terms.is_inflected, strict=True):
            self._analyse_word(*arguments)
        narrow_range, key_count = self._stored.keys.narrow_range, len(self._stored.keys)
        for word in new.values():
            ranges = [(form, *narrow_range(form, 0, key_count)) for form in word.forms]
            word.prefixes = [(form, low, high) for form, low, high, _ in ranges if low < high]
        cache |= new
        return list(map(cache.__getitem__, texts))

    def _analyse_word(self, word: Word, is_name: bool, is_inflected: bool) -> None:
        if word.key >= 0 and not is_name:
            word.is_common = self.capitalises_nouns or self.lookup.get_name(word.key).islower()
        spelling = word.forms[0]
        lemma = get_lemma(spelling, self.language) if is_inflected or word.key < 0 else spelling
        if lemma == spelling and self._has_genitive_s and not word.is_common:
            lemma = spelling.removesuffix("s")
        if lemma[:1].lower() == spelling[:1].lower():
            lemma = spelling[:1] + lemma[1:]
        if lemma != spelling:
            word.forms += (lemma,)
            word.name = word.name or self.find_taggable(lemma)
        word.forms += tuple(apply_suffix_rules(spelling, self._agreement))

    def find_longest_name(
        self, passage: Passage, first: int, limit: int
    ) -> tuple[int, Name | None]:
        """Return the stop index, at most `limit`, and the longest taggable name at word `first`."""
        words, narrow_range, last = passage.words, self._stored.keys.narrow_range, first + 1
        stop, name, prefixes = last, words[first].name, words[first].prefixes
        while prefixes and last < limit and last - first < MAX_MENTION_WORDS:
            if (separator := passage.separators[last]) != " ":
                separator = _WHITESPACE.sub(" ", separator)
            extended = []
            for prefix, start, end in prefixes:
                for form in words[last].forms:
                    phrase = prefix + separator + form
                    low, high, is_key = narrow_range(phrase, start, end)
                    if is_key and stop <= last and (longer := self.find_taggable(phrase)):
                        stop, name = last + 1, longer
                    if low < high:
                        extended.append((phrase, low, high))
            prefixes, last = extended, last + 1
        return stop, name
