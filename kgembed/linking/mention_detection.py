"""Mention detection: finds the names in a passage, and expands short forms of earlier names."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from kgembed.core.query_constants import QUERY
from kgembed.linking.gazetteer import Name
from kgembed.linking.name_finder import MAX_MENTION_WORDS, NameFinder, Passage, Word

MAX_SHORT_FORMS = 1000

_DEFINITION = re.compile(r"\s?\(([^\W\d]\w{1,9})\)")  # the `(LC)` after `lung cancer`


@dataclass(slots=True, eq=False)
class Mention:
    """The words of a passage from index `first` up to `stop`, at offset `start` in the document."""

    start: int
    first: int
    stop: int
    text: str
    name: Name | None
    trimmed: bool = False  # only a part of the given span is a name
    inflected: bool = False  # the name is stored only in another form
    beside_capital: bool = False  # it may be part of a name: `Emmanuel Macron`, `Berlin Street`
    name_earlier: bool = False  # it was the last word of an unknown name earlier in the text
    determiner: bool = False  # one precedes a name that is also a noun: `das Essen`
    may_be_common_word: bool = False  # its spelling does not mark it as a name


class MentionDetector:
    """Runs mention detection on the passages of one text in order, and tracks short forms."""

    def __init__(self, finder: NameFinder) -> None:
        self._finder = finder
        # Maps a short form to its latest full name (None if that is not stored), and to whether
        # the expansion is certain without further evidence.
        self._full_names: dict[str, tuple[Name | None, bool]] = {}

    def resolve_span(self, passage: Passage, start: int, text: str) -> Mention:
        """Return the mention for a given span: `text`, at offset `start` in the whole document."""
        first = bisect_right(passage.ends, start - passage.offset)
        stop = max(bisect_left(passage.starts, start - passage.offset + len(text)), first)
        get_name, prefix = self._finder.get_name, self._finder.prefix
        if (name := get_name(text)) or not 0 < stop - first <= MAX_MENTION_WORDS:
            return Mention(start, first, stop, text, name)
        found = self._finder.lookup.find(prefix + text)
        if found and found.step in ("form", "lemma") and found.keys[0].startswith(prefix):
            name = get_name(found.keys[0].removeprefix(prefix))
        name = name or get_name(text.strip(" \"'“”„‘’«»()[],.;:"))
        end, lemma = self._finder.find_longest_name(passage, first, stop)
        if name or (lemma and end == stop and passage.get_text(first, stop) in text):
            return Mention(start, first, stop, text, name or lemma, inflected=True)
        # NER taggers include articles, titles and legal forms: `the Rhine`, `Avnet Inc`.
        if stop - first > 1:
            parts = passage.get_text(first + 1, stop), passage.get_text(first, stop - 1)
            name = get_name(parts[0]) or get_name(parts[1])
        return Mention(start, first, stop, text, name, trimmed=True)

    def detect_mentions(self, passage: Passage, given: list[Mention]) -> Iterator[Mention]:
        """Yield the `given` mentions and the longest names between them, in text order."""
        cursor = 0
        for mention in given:
            yield from self._scan_words(passage, cursor, mention.first)
            if mention.stop > mention.first:
                self._expand_short_form(passage, mention)
                self._record_short_forms(passage, mention)
            yield mention
            cursor = max(cursor, mention.stop)
        yield from self._scan_words(passage, cursor, len(passage.words))

    def _scan_words(self, passage: Passage, stop: int, limit: int) -> Iterator[Mention]:
        while (first := stop) < limit:
            stop, name = self._finder.find_longest_name(passage, first, limit)
            if name or passage.words[first].text in self._full_names:
                start, text = passage.offset + passage.starts[first], passage.get_text(first, stop)
                self._analyse_mention(passage, mention := Mention(start, first, stop, text, name))
                self._record_short_forms(passage, mention)
                yield mention

    def _analyse_mention(self, passage: Passage, mention: Mention) -> None:
        """Set the flags of a detected `mention`, or its full name if it is a short form."""
        first, stop, text, words = mention.first, mention.stop, mention.text, passage.words
        if name := mention.name:
            mention.inflected = text != name.text != self._finder.normalise_text(text)
            if name.has_homograph and first:
                mention.determiner = words[first - 1].text.lower() in self._finder.determiners
        is_word, mention.may_be_common_word = stop == first + 1, text[0].islower()
        if is_word and words[first].is_common:
            has_plain_capital = self._finder.capitalises_nouns or passage.is_sentence_start(first)
            mention.may_be_common_word |= has_plain_capital
        before = text[0].isupper() and self._may_extend(passage, mention, first - 1)
        after = text[0].isupper() and self._may_extend(passage, mention, stop)
        mention.beside_capital = before or after
        if before and is_word and self._is_name(words[first - 1]):
            self._add_short_form(text, None, True)
        elif not after:
            self._expand_short_form(passage, mention)

    def _may_extend(self, passage: Passage, mention: Mention, index: int) -> bool:
        """Whether the adjacent word `index` may form a longer name with `mention`."""
        if not (0 <= index < len(passage.words) and passage.words[index].text[0].isupper()):
            return False
        if passage.separators[max(index, mention.first)] not in (" ", "\u00a0"):
            return False
        if self._is_name(word := passage.words[index]):
            return True
        if not self._finder.capitalises_nouns:
            return not passage.is_sentence_start(index)
        # A noun may precede a name (`Stadt Köln`), but two common words form one: `Deutsche Bank`.
        is_noun = mention.stop == mention.first + 1 and passage.words[mention.first].is_common
        return is_noun and (word.name is not None or not passage.is_sentence_start(index))

    def _is_name(self, word: Word) -> bool:
        """Whether the capitalised `word` is a name or acronym, unlike `President` and `Mr`."""
        if word.is_common or len(word.text) <= 2 - word.text.isupper():
            return False
        if not self._finder.capitalises_nouns or word.text.isupper() or word.key < 0:
            return True
        return self._finder.lookup.get_frequency(word.key) < QUERY.common_noun_frequency

    def _expand_short_form(self, passage: Passage, mention: Mention) -> None:
        """`Clinton` refers to `Bill Clinton`, but `Africa` does not refer to `South Africa`."""
        if mention.text not in self._full_names:
            return
        (full_name, is_certain), name = self._full_names[mention.text], mention.name
        if full_name is None:
            mention.name_earlier = True
            return
        if name and name.is_taggable:
            row = full_name.senses[0].row
            is_certain |= any(sense.is_named and sense.row == row for sense in name.senses)
        else:
            is_certain |= not passage.words[mention.first].is_common
        if is_certain:
            mention.name, mention.may_be_common_word, mention.determiner = full_name, False, False
            mention.trimmed = mention.inflected = mention.beside_capital = False

    def _record_short_forms(self, passage: Passage, mention: Mention) -> None:
        """Register an abbreviation in brackets after `mention`, its initials and its last word."""
        name = None if mention.trimmed else mention.name
        if name and (match := _DEFINITION.match(passage.text, passage.ends[mention.stop - 1])):
            short, text = match[1].lower(), mention.text.lower()
            is_subsequence = short[0] == text[0] and LCSseq.similarity(short, text) == len(short)
            if is_subsequence and sum(map(str.isupper, match[1])) > 1:
                self._add_short_form(match[1], name, True)
        words = passage.words[mention.first : mention.stop]
        if len(words) < 2 or not mention.text[0].isupper():
            return
        initials = "".join([word.text[0] for word in words if word.text[0].isupper()])
        if name and len(initials) > 2:
            self._add_short_form(initials, name, True)
        is_certain = len(initials) == len(words) and not any(word.is_common for word in words)
        if (last := words[-1].text).istitle() and len(last) > 2 and (name or is_certain):
            self._add_short_form(last, name, is_certain)

    def _add_short_form(self, short_form: str, name: Name | None, is_certain: bool) -> None:
        self._full_names.pop(short_form, None)
        self._full_names[short_form] = name, is_certain
        if len(self._full_names) > MAX_SHORT_FORMS:
            del self._full_names[next(iter(self._full_names))]
