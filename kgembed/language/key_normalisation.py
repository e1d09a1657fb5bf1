"""Key normalisation, under which variants such as `Café-Crème` and `cafe creme` are equal."""

import unicodedata

_REPLACEMENTS: dict[int, str | None] = {
    **dict.fromkeys(range(0x300, 0x370)),  # accents, but not the marks of Indic scripts and kana
    **dict.fromkeys(map(ord, "\u00ad\u200c\u200d")),  # invisible
    **dict.fromkeys(map(ord, "-‐–—_"), " "),
    **dict.fromkeys(map(ord, "‘’ʼ"), "'"),
    **str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "œ": "oe", "æ": "ae"}),
}


def normalise_key(text: str) -> str:
    """Return `text` without case, accents, hyphens and compatibility forms.

    A stored index is sorted by the result, so a change here needs a new format version.
    """
    return unicodedata.normalize("NFKD", text).casefold().translate(_REPLACEMENTS)
