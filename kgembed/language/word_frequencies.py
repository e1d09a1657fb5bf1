"""Word frequencies and language detection from the wordfreq package. Only builds need it."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain, compress, islice

import numpy as np

from kgembed.core.arrays import Floats, sort_unique
from kgembed.core.strings import StringTable, pack_strings
from kgembed.language.languages import get_wikipedia_code
from kgembed.language.normalise import normalise_spelling

WORDFREQ_CREDIT = (
    "Word frequencies: wordfreq by Robyn Speer (https://github.com/rspeer/wordfreq), adapted, "
    "under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/), with data from Google "
    "Books Ngrams, OpenSubtitles, Wikipedia and the freely available SUBTLEX (Brysbaert et al.)"
)
MIN_FREQUENCY = 1e-8
COMMON_WORD_COUNT = 10_000
# These lists contain a segmenter's tokens, so a frequent word of several tokens is not listed.
SEGMENTED_LANGUAGES = frozenset({"ja", "ko", "zh"})

_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh", "simple": "en"}
_CITATION_SUFFIXES = {"ko": ("다", "하다", "되다"), "ja": ("する",)}  # of verbs and adjectives
_CITATION_SHARE = 0.1  # of the stem's frequency
_DIGIT_PATTERN = re.compile("0[0.,]")  # the entry `0000` is the sum of all four-digit numbers
_MIN_WORD_COUNT, _LARGE_VOCABULARY = 150, 100_000  # for language detection
_MIN_OVERLAP, _MIN_OVERLAP_MARGIN = 0.6, 0.4
_SMALL_LIST_CUTOFF = 1e-6  # the lowest frequency in the lists that every language has
_DISTINCTIVE_RATIO = 30  # of a word's frequencies in two languages, from which it tells them apart
_MIN_DISTINCTIVE_WORDS = 3


def has_frequency_list(language: str) -> bool:
    """Whether `language` is one of the about 40 that wordfreq covers."""
    return _CODES.get(language, language) in _find_lists("best")


def get_word_frequencies(names: StringTable, language: str) -> Floats:
    """Return the case-insensitive relative frequency of each of `names`; 0 if it is not listed."""
    (words, frequencies), normalised = _load_list(language, "best"), _normalise(names, language)
    matched = frequencies[words.find_all(normalised)]
    for suffix in _CITATION_SUFFIXES.get(language, ()):
        stems = normalised.map_lines(partial(re.compile(f"{suffix}$", re.MULTILINE).sub, ""))
        matched = np.where(matched, matched, _CITATION_SHARE * frequencies[words.find_all(stems)])
    return matched


def load_frequent_words(language: str) -> StringTable:
    """Return the lower-case words with a frequency of 1e-6 or more."""
    return _load_list(language, "small")[0]


def get_min_frequency(language: str) -> float:
    """Return the lowest frequency in the list of `language`."""
    return float(_load_list(language, "best")[1][-2])


def detect_other_language(words: StringTable, language: str) -> str | None:
    """The language of `words` if it is clearly not `language`, else None.

    The score is the overlap with a list's most frequent words, so the order of `words` is ignored.
    """
    sample = set(filter(_is_distinctive, map(str.casefold, islice(words, _LARGE_VOCABULARY))))
    if len(sample) < _MIN_WORD_COUNT or not has_frequency_list(language):
        return None
    # A large vocabulary has the most frequent words of other languages too, so compare more.
    word_count = COMMON_WORD_COUNT * (3 if len(words) > _LARGE_VOCABULARY else 1)

    def measure_overlap(code: str) -> float:
        common = StringTable(islice(filter(_is_distinctive, load_frequent_words(code)), word_count))
        indices = common.find_all(_normalise(words, code))
        return len(sort_unique(indices[indices >= 0])) / min(len(sample), len(common))

    if (required := max(_MIN_OVERLAP, measure_overlap(language) + _MIN_OVERLAP_MARGIN)) >= 1:
        return None
    overlap, code = max((measure_overlap(code), code) for code in _find_lists("small"))
    return get_wikipedia_code(code) if overlap > required else None


def detect_label_language(words: Sequence[str], language: str) -> str | None:
    """The language that `words` are clearly in, if it is not `language`.

    Unlike a vocabulary, labels may be few and rare, so each word's frequencies are compared.
    """
    folded, names = [word.casefold() for word in words], pack_strings(words)

    def get_frequencies(code: str) -> Floats:
        listed_words, frequencies = _load_list(code, "small")
        return frequencies[listed_words.find_all(_normalise(names, code))]

    if len(set(folded)) < _MIN_DISTINCTIVE_WORDS or not has_frequency_list(language):
        return None
    if np.mean((declared := get_frequencies(language)) > 0) > 0.8:  # avoids loading every list
        return None
    code = max(_find_lists("small"), key=lambda x: np.log(get_frequencies(x) + MIN_FREQUENCY).sum())
    other = get_frequencies(code)
    is_distinctive = other > _DISTINCTIVE_RATIO * np.maximum(declared, _SMALL_LIST_CUTOFF / 10)
    is_clear = (
        len(set(compress(folded, is_distinctive))) >= _MIN_DISTINCTIVE_WORDS
        and 2 * is_distinctive.sum() > np.count_nonzero(declared + other) + 1  # a clear majority
        and is_distinctive.mean() > 0.2  # a few of many unlisted words are a coincidence
    )
    return get_wikipedia_code(code) if is_clear else None


def _normalise(names: StringTable, language: str) -> StringTable:
    """Spell `names` as the list of `language` does: Serbian in Latin letters, Romanian with `ș`."""
    from langcodes import Language
    from wordfreq.preprocess import preprocess_text

    tag = Language.get(code := _CODES.get(language, language))
    names = names.map_lines(lambda lines: preprocess_text(normalise_spelling(lines, code), tag))
    return names.map_lines(partial(_DIGIT_PATTERN.sub, "#"))


def _is_distinctive(word: str) -> bool:
    """Whether `word` is evidence of a language. Numbers, phrases and short codes are not."""
    return word[:1].isalpha() and " " not in word and (len(word) > 2 or not word.isascii())


def _find_lists(size: str) -> dict[str, str]:
    from wordfreq import available_languages

    return available_languages(size)


@lru_cache(4)
def _load_list(language: str, size: str) -> tuple[StringTable, Floats]:
    """Return the words, most frequent first, and their frequencies with a trailing zero."""
    from wordfreq import cB_to_freq, read_cBpack

    bands = read_cBpack(_find_lists(size)[_CODES.get(language, language)])  # one for each centibel
    levels = [cB_to_freq(-band) for band in range(len(bands))]
    frequencies = np.append(np.repeat(levels, list(map(len, bands))), 0).astype(np.float32)
    return pack_strings(chain.from_iterable(bands)), frequencies
