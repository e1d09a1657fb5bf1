"""Spelling normalisation and case folding, shared by training and look-up."""

import re
import unicodedata
from functools import cache, partial
from typing import Any

from kgembed.core.keys import DOTLESS_I
from kgembed.core.strings import StringTable, pack_strings
from kgembed.io.streams import read_resource

CHINESE = frozenset({"zh", "zh-yue", "zh-classical", "wuu", "gan"})

_TABLE = read_resource("languages.toml")["persian_letters"]
_PERSIAN_LETTERS = {code: str.maketrans(*_TABLE[row]) for row in _TABLE for code in row.split()}
UNIFIED_LANGUAGES = CHINESE.union(_PERSIAN_LETTERS)  # those that `unify_script` changes

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
LETTERS_PER_IDEOGRAPH = 3
_HAN_RUN = re.compile(f"[{HAN}]+")
_NORMALISED_LATIN = re.compile("[\0-\u00ac\u00ae-\u02ff]*")  # already normalised
# Only these get NFKC. Elsewhere it would misspell words: it decomposes the Thai vowel AM.
_LIGATURES_AND_WIDTHS = re.compile("[\ufb00-\ufdef\ufe70-\uffef]+")
_OPTIONAL_MARKS = re.compile(
    "[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"  # invisible
    "\ufe00-\ufe0f\U000e0100-\U000e01ef"  # variation selectors
    "\u0640\u064b-\u0652\u0670"  # Arabic tatweel and vowel signs
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"  # Hebrew points
    "\u0301](?:(?<!\u0301)|(?<=[\u0400-\u04ff].))"  # the stress, only on a Cyrillic vowel
)

_SOUND_CLASSES = str.maketrans("cqgjzdvpl", "kkkkstbbr", "aeiouyhw' -")
_REPEATS = re.compile(r"(.)\1+")


def fold_case(text: str, language: str) -> str:
    """Return `normalise_spelling(text)` in lower case. `ß` stays, since `Maße` is not `Masse`."""
    text = normalise_spelling(text, language)
    if language in DOTLESS_I:
        text = text.replace("I", "ı")
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.replace("İ", "i").lower())


def fold_names(names: StringTable, language: str) -> StringTable:
    """Apply `fold_case` to each of `names`."""
    return names.map_lines(partial(fold_case, language=language))


def fold_first_letters(names: StringTable, language: str) -> StringTable:
    """Case-fold only the first letter of each of `names`, as for a common noun in mid-sentence."""
    fold_letter = cache(partial(fold_case, language=language))
    return pack_strings([fold_letter(name[:1]) + name[1:] for name in names])


def normalise_spelling(text: str, language: str) -> str:
    """Return `text` in NFC and in one script, without optional marks such as vowel points."""
    if text.isascii() or _NORMALISED_LATIN.fullmatch(text):
        return text
    text = _LIGATURES_AND_WIDTHS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFC", text)).replace("’", "'")
    return unify_script(unicodedata.normalize("NFC", text), language)


def unify_script(text: str, language: str) -> str:
    """Convert to simplified Chinese characters or to Persian letters, preserving offsets."""
    if language in _PERSIAN_LETTERS:
        return text.translate(_PERSIAN_LETTERS[language])
    return _HAN_RUN.sub(_simplify_han, text) if language in CHINESE else text


def is_ideographic(word: str) -> bool:
    """Whether every character of `word` is a CJK ideograph, which has a meaning of its own."""
    return bool(_HAN_RUN.fullmatch(word))


def count_letters(word: str) -> int:
    """Return the length of `word`, with each ideograph counted as `LETTERS_PER_IDEOGRAPH`."""
    ideograph_count = 0 if word.isascii() else sum(map(len, _HAN_RUN.findall(word)))
    return len(word) + (LETTERS_PER_IDEOGRAPH - 1) * ideograph_count


def make_phonetic_key(text: str) -> str:
    """Return the consonant skeleton of `text`: `knb` for both `ジュネーヴ` and `Geneva`."""
    from anyascii import anyascii

    romanised = anyascii(text).lower().replace("ph", "f").replace("x", "ks")
    return _REPEATS.sub(r"\1", romanised.translate(_SOUND_CLASSES))


def _simplify_han(run: re.Match[str]) -> str:
    simplified: str = _load_converter().convert(run[0])
    return simplified if len(simplified) == len(run[0]) else run[0]


@cache
def _load_converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
