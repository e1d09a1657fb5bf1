"""A wiki's namespace names and link conventions."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from kgembed.core.errors import InputError
from kgembed.core.keys import clean_name
from kgembed.io.streams import open_binary
from kgembed.language.languages import WIKIPEDIA_LANGUAGES, get_wikimedia_code
from kgembed.sources.wikipedia.markup import FILE_NAME, OTHER_PROJECTS

NS_MAIN, NS_FILE, NS_CATEGORY = 0, 6, 14

_MAX_PREFIX_LENGTH = 60
_HEBREW_TO_SINHALA = range(0x590, 0xE00)
_UNKNOWN_PREFIX = re.compile(r"[a-z][a-z-]+:\S")
_MAX_SITEINFO_BYTES = 1 << 23
_CODE_POINT = re.compile(r"\\x\{([0-9A-Fa-f]{1,4})\}")  # as PHP writes one in a pattern


@dataclass(frozen=True)
class Site:
    """One wiki's conventions. Its language also decides how titles are capitalised."""

    language: str
    namespaces: dict[str, int]  # names and aliases in lower case, with their numbers
    image_options: tuple[str, ...]  # words like `thumb`, which are no caption
    link_trail: str  # the letters that join the link before them: [[apple]]s

    @classmethod
    def from_language(cls, language: str, namespaces: Iterable[tuple[str, int]] = ()) -> Site:
        """Combine the built-in conventions of `language` with a dump's `namespaces`."""
        table = _load_languages()
        entries = [table["en"], table.get(language, table["en"])]
        built_in = [
            (name, int(number))
            for entry in entries
            for number, names in entry["namespaces"].items()
            for name in names.split("|")
        ]
        numbers = {clean_name(name).lower(): n for name, n in (*built_in, *namespaces) if name}
        options = {word for entry in entries for word in entry["image_options"].split("|")}
        link_trail = entries[1].get("link_trail", _make_link_trail())
        return cls(language, numbers, tuple(sorted(options - {""})), link_trail)

    def get_namespace(self, prefix: str) -> int:
        """Return the namespace number for a title's `prefix`; NS_MAIN if it is no namespace."""
        ids = self.namespaces
        return ids.get(prefix.lower()) or ids.get(clean_name(prefix).lower(), NS_MAIN)

    def resolve_target(self, target: str) -> tuple[int | str | None, str]:
        """Split a link `target` into its destination and name.

        The destination is a namespace number, a language code, or None for another project.
        """
        prefix, colon, name = target.partition(":")
        if not colon or len(prefix) > _MAX_PREFIX_LENGTH:
            return NS_MAIN, target
        if prefix not in WIKIPEDIA_LANGUAGES and (number := self.get_namespace(prefix)):
            return number, name
        code = prefix.strip().lower()
        if code == self.language:
            prefix, colon, _ = name.partition(":")
            return None if colon and self.get_namespace(prefix) else NS_MAIN, name
        if code in WIKIPEDIA_LANGUAGES:
            return code, name
        if code in OTHER_PROJECTS:
            return None, name
        if FILE_NAME.search(name):  # under an unknown alias of the file namespace
            return NS_FILE, name
        # A title has a space after its colon (`Alien: Resurrection`), a prefix none (`zh-cn:北京`).
        if _UNKNOWN_PREFIX.match(target):
            current_code = get_wikimedia_code(code)
            return current_code if current_code in WIKIPEDIA_LANGUAGES else None, name
        return NS_MAIN, target

    @cached_property
    def trail_letters(self) -> frozenset[str]:
        return frozenset(self.link_trail)


def read_siteinfo(path: Path, language: str, namespaces: list[tuple[str, int]]) -> Site:
    """Add to `namespaces` a response of MediaWiki's `meta=siteinfo` API, in either version."""
    with open_binary(path) as stream:
        content = stream.read(_MAX_SITEINFO_BYTES)
    try:
        query = json.loads(content)["query"]
        declared = [
            (str(entry[field]), int(entry["id"]))
            for entry in (*query["namespaces"].values(), *query.get("namespacealiases", ()))
            for field in ("*", "name", "alias", "canonical")
            if field in entry
        ]
        options = [
            alias.replace("$1", "").strip().lower()
            for word in query.get("magicwords", ())
            for alias in word["aliases"]
            if word["name"].startswith("img_") and "=" not in alias
        ]
        site = Site.from_language(language, namespaces + declared)
        trail = _parse_link_trail(query.get("general", {}).get("linktrail", ""), site.link_trail)
        words = tuple(sorted({*site.image_options, *options} - {""}))
        return replace(site, image_options=words, link_trail=trail)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path}: is not a list of namespaces; download it again, or remove it"
        ) from error


def _parse_link_trail(pattern: str, default: str) -> str:
    """Return the letters in the character classes of a `pattern` like `/^([a-zäöü]+)(.*)$/sDu`."""
    if not pattern or "\\p" in pattern:  # a Unicode property is equivalent to the default trail
        return default
    pattern = _CODE_POINT.sub(lambda code: chr(int(code[1], 16)), pattern)
    ranges = [
        (first, last or first)
        for members in re.findall(r"\[([^][]*)\]", pattern)
        for first, last in re.findall(r"([^\\])(?:-(.))?", members)
    ]
    return "".join(chr(code) for a, z in ranges for code in range(ord(a), ord(z) + 1))


@cache
def _make_link_trail() -> str:
    """Return the lower-case letters, and those of caseless scripts that use spaces."""
    return "".join(
        chr(code)
        for code in range(0x2000)
        if (kind := unicodedata.category(chr(code))) == "Ll"
        or (code in _HEBREW_TO_SINHALA and kind in ("Lo", "Mn", "Mc"))
    )


@cache
def _load_languages() -> Any:
    return json.loads((files("kgembed.resources") / "wikipedia" / "languages.json").read_bytes())
