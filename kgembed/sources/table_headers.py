"""Detects the header row of a table, and the role or language of each column."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from kgembed.io.streams import read_resource
from kgembed.language.languages import WIKIPEDIA_LANGUAGES, get_wikimedia_code
from kgembed.sources.records import REDIRECT
from kgembed.sources.tables import Cells

_TABLE = read_resource("headings.toml")
ROLE_NAMES = frozenset(_TABLE["roles"])  # the results of `classify_header` that are no language
_ROLES: dict[str, str] = {word: role for role, words in _TABLE["roles"].items() for word in words}
_RELATIONS: dict[str, str] = {
    spelling.replace("_", ""): name
    for name in (REDIRECT, *read_resource("relations.toml"))
    for spelling in (name, *_TABLE["relations"].get(name, ()))
}
_LOCALE = re.compile(r"[A-Za-z]{2,3}(?:[-_](?:[A-Za-z]{2}|[A-Z][a-z]{3}|\d{3}))+")
_WORD_BREAK = re.compile(r"[\s\d_.:/-]+|(?<=[a-z])(?=[A-Z])")


def classify_header(cell: str, languages: tuple[str, ...] = ()) -> str | None:
    """Return the role or language that `cell` names: `key` for `Word 1`, `de` for `word_de`.

    Most language codes are also words (`es`, `cat`), so a bare code must be in `languages`.
    """
    text = cell[:100].strip("# ")
    if _LOCALE.fullmatch(text) and text[:3].lower() not in _ROLES:
        code = get_wikimedia_code(text)
        if code in languages or (code in WIKIPEDIA_LANGUAGES and not text.islower()):
            return code
    for part in (text, text.partition("(")[0]):  # `Word (German)`, but `English (US)`
        words = [word.strip("()[]").lower() for word in _WORD_BREAK.split(part) if word]
        remainder = " ".join(word for word in words if word not in _ROLES)
        if remainder and (language := _parse_language(remainder, languages)):
            return language
    roles = [_ROLES[word] for word in words if word in _ROLES]
    if roles and len(words) <= 2:
        return next((role for role in roles if role != "key"), "key")  # `source word`
    return None


def classify_row(cells: Cells, languages: tuple[str, ...] = ()) -> list[str | None]:
    """Apply `classify_header` to each of `cells`."""
    return [classify_header(cell, languages) for cell in cells]


def is_header(cells: Cells, languages: tuple[str, ...] = ()) -> bool:
    """Whether `cells` name the columns, by role or by one of `languages`."""
    labels = classify_row(cells, languages)
    if len(set(languages)) > 1 and set(languages) <= set(labels):
        return True
    is_named = [name in ROLE_NAMES or name in languages for name in labels]
    return len(is_named) > 1 and (all(is_named[:2]) or sum(is_named) > max(2, len(is_named) / 2))


def find_languages(cells: Cells, languages: tuple[str, ...] = ()) -> list[str]:
    """Return the distinct languages that `cells` name."""
    labels = dict.fromkeys(classify_row(cells[:20], languages))
    return [name for name in labels if name and name not in ROLE_NAMES]


@lru_cache(1 << 10)
def parse_relation(name: str) -> str | None:
    """Return the built-in relation: `antonym` for `Antonyms`, `opposite_of`, `/r/Antonym`."""
    letters = re.sub(r"[\W_]", "", re.split("[:/#]", name)[-1].lower())
    spellings = (letters, letters.removesuffix("s"), letters.removeprefix("is"))
    return next(filter(None, map(_RELATIONS.get, spellings)), None)


def _parse_language(text: str, languages: tuple[str, ...]) -> str | None:
    if len(text) <= 3 and (code := get_wikimedia_code(text)) in languages:
        return code
    code = get_wikimedia_code(_load_language_names()(text))
    # Among thousands of languages, some are called Even, Male or Bench.
    is_likely = code in WIKIPEDIA_LANGUAGES and not (len(text) <= 3 and text.isascii())
    return code if code in languages or is_likely else None


@cache
def _load_language_names() -> Callable[[str], str]:
    """Return a function from a language's name, in any language, to its code or ''."""
    from language_data import names, util

    # `langcodes.find` reads the same table, but also matches `Englishman` as English.
    trie = names.load_trie(util.data_filename("trie/und/name_to_language.marisa"))
    return lambda name: trie.get(names.normalize_name(name), [b""])[0].decode()
