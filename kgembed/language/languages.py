"""Maps language tags to Wikipedia's language codes, which keys use."""

import re
from functools import lru_cache

from kgembed.core.errors import InputError
from kgembed.io.streams import read_resource

_TABLE = read_resource("languages.toml")
_TAG_CODES: dict[str, str] = _TABLE["tags"]
_WRITER_MILLIONS = dict(entry.split(":") for entry in _TABLE["writers"].split())
_NO_LANGUAGE = re.compile("mul|mis|und|zxx|q[a-t][a-z]")  # ISO 639's special and private codes

WIKIPEDIA_LANGUAGES: frozenset[str] = frozenset(_TABLE["wikipedias"].split())


@lru_cache(maxsize=1 << 14)
def get_wikipedia_code(tag: str) -> str | None:
    """Return the code for a BCP 47 or ISO 639 `tag` (`deu`, `de-AT`); None if it is no language.

    A language without a Wikipedia keeps its ISO code.
    """
    primary = (tag := _clean_tag(tag)).partition("-")[0]
    if (code := _get_code(tag)) or not re.fullmatch("[a-z]{2,3}", primary):
        return code
    if code := _get_code(primary):  # before langcodes, which would rewrite `tl` and `sh`
        return code

    import langcodes

    if not langcodes.tag_is_valid(primary):
        return None
    parsed = langcodes.Language.get(primary)
    language = parsed.language or "und"
    if _NO_LANGUAGE.fullmatch(language):
        return None
    macrolanguage = parsed.prefer_macrolanguage().language or ""
    return _get_code(language) or _get_code(macrolanguage) or language


def get_wikimedia_code(code: str) -> str | None:
    """Like `get_wikipedia_code`, for a Wikipedia or Wikidata `code`, where `als` is Alemannic."""
    code = _clean_tag(code)
    return code if code in WIKIPEDIA_LANGUAGES else get_wikipedia_code(code)


def check_language(code: str) -> str:
    """Return the Wikipedia code for a user-supplied `code`, or raise `InputError`."""
    if language := get_wikimedia_code(code):
        return language
    raise InputError(f"{code!r} is not a language code; give one such as en, de or zh")


def get_writer_millions(code: str) -> int:
    """Return how many million people write the language with the Wikipedia `code`; at least 1."""
    return int(_WRITER_MILLIONS.get(code, 1))


def get_language_tag(code: str) -> str:
    """Return the BCP 47 tag for the Wikipedia `code`."""
    # Wikipedia's own longer codes, such as `als` and `zh-yue`, mean something else as tags.
    tags = (tag for tag in _TAG_CODES if _TAG_CODES[tag] == code and len(tag) == 3 <= len(code))
    return next(tags, code)


def get_english_name(code: str) -> str:
    """Return the English name of the language with the Wikipedia `code`; `code` if unknown."""
    import langcodes

    if not langcodes.tag_is_valid(tag := get_language_tag(code)):
        return code
    name = langcodes.Language.get(tag, normalize=False).display_name()
    return code if name.startswith("Unknown") else name


def _clean_tag(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def _get_code(tag: str) -> str | None:
    return _TAG_CODES.get(tag, tag if tag in WIKIPEDIA_LANGUAGES else None)
