"""Detects negation words and negating affixes."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse

from kgembed.io.streams import read_resource
from kgembed.language.dictionary import Dictionary, capitalises_nouns, get_dictionary
from kgembed.language.normalise import CHINESE, fold_case

# A negated stem has at least three letters, or one character from U+0900 on (Indic, CJK).
_STEM_AFTER = r"(?=-?(?:\w{3}|[^\0-\u08ff]))"
_STEM_BEFORE = r"(?:(?<=\w{3})|(?<=\w{3}[- ])|(?<=[^\0-\u08ff]))"


class _Patterns:
    """The entries of `language` in `negation.toml`, compiled with one capture group each."""

    def __init__(self, language: str) -> None:
        entry = read_resource("negation.toml").get("zh" if language in CHINESE else language, {})
        kinds = "words", "prefixes", "suffixes"
        words, prefixes, suffixes = (entry.get(kind, "").split() for kind in kinds)
        # An entry that is both word and prefix, such as `non`, gets one group for both uses.
        pure_prefixes = _join_groups(item for item in prefixes if item not in words)
        word_prefixes = _join_groups(item for item in prefixes if item in words)
        prefix = rf"\b(?:{pure_prefixes}{_STEM_AFTER}|{word_prefixes}(?:{_STEM_AFTER}|\b))"
        self.affix = re.compile(f"{prefix}|{_STEM_BEFORE}{_join_groups(suffixes)}")
        self.anywhere = re.compile(rf"{self.affix.pattern}|(?<!\w){_join_groups(words)}(?!\w)")
        self.standalone = re.compile(_join_groups(words + prefixes))
        self.adjacent = re.compile(_join_groups(words + suffixes))


_get_patterns = cache(_Patterns)


def has_same_negation(
    text: str, parts: Iterable[str], language: str, dictionary: Dictionary | None = None
) -> bool:
    """Whether `parts`, the proposed substitutes for `text`, preserve its negation.

    `unhappy` + `hour` may replace `unhappy hours`. `happy` may not, nor may `not` + `happy`,
    since the `not` has almost no effect on a mean of vectors.
    """
    patterns, folded = _get_patterns(language), fold_case(text, language)
    parts = [fold_case(part, language) for part in parts]
    kept = filterfalse(patterns.standalone.fullmatch, parts) if len(parts) > 1 else parts
    preserved = {match.lastindex for part in kept for match in patterns.anywhere.finditer(part)}
    matches = list(patterns.anywhere.finditer(folded))
    if len(parts) == 1 and not preserved <= {match.lastindex for match in matches}:
        return False
    dictionary = dictionary or get_dictionary(language)
    return all(match.lastindex in preserved or _is_in_noun(match, dictionary) for match in matches)


def is_negation(folded: str, language: str) -> bool:
    """Whether the case-folded word negates an adjacent one, as in `not salted` or `sugar free`."""
    return _get_patterns(language).adjacent.fullmatch(folded) is not None


def strip_negation(word: str, language: str) -> str | None:
    """Return `word` without its first apparent negating affix (`happy`, also `cle`), or None."""
    folded = fold_case(word, language)
    matches = _get_patterns(language).affix.finditer(folded)
    affixes = (match for match in matches if not _is_in_noun(match, get_dictionary(language)))
    if not (affix := next(affixes, None)):
        return None
    return (folded[: affix.start()] or folded[affix.end() :]).strip("- ")


def _is_in_noun(match: re.Match[str], dictionary: Dictionary) -> bool:
    """Whether an apparent negating suffix is merely part of a listed noun.

    A true one forms an adjective. If nouns have capitals, the dictionary shows that `arbeitslos`
    is one, unlike `oberarm` or the start of `schloss`.
    """
    word, adjective = match.string, match.string[: match.end()]
    if not (word[: match.start()].isalpha() and capitalises_nouns(dictionary.language)):
        return False
    return any(map(dictionary.has_word, (adjective, word))) and not dictionary.get_entry(adjective)


def _join_groups(items: Iterable[str]) -> str:
    return f"(?:{'|'.join(f'({item})' for item in items) or '(?!)'})"
