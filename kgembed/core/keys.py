"""Constructs and parses keys, for both builds and look-up."""

import re
import unicodedata
from collections.abc import Container
from html import unescape
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

Kind = Literal["term", "entity"]
type Scheme = Literal["term", "article", "id"]

CATEGORY_PREFIX = "Category:"  # the prefix of a category's title in every language
ENTITY_PREFIX = "ENTITY/"  # before a title in wikipedia2vec's vector files
LOCAL_SCHEME = "file://"  # of relative IRIs and unprefixed ids: `file://HASH/#c1`
DOTLESS_I = frozenset({"tr", "az", "kaa", "crh", "gag"})  # these pair ı with I, and i with İ

_LANGUAGE = r"(?:[a-z]{2,3}|simple)(?:-[a-z]{1,9}?)*"  # lazy, so `wiki` in zh-yuewiki is left
_PREFIX = re.compile(rf"({_LANGUAGE})(wiki)?:")
_OBO = "http://purl.obolibrary.org/obo/"
# Two capitals and a digit distinguish `DOID:9352` and `FBbt:0001` from `John:3` and `CS:GO`.
_CURIE = r"(?=[a-z\d]*+[A-Z][a-z\d]*+[A-Z])[A-Z][A-Za-z\d]*+:[A-Z]*+\d[\w.-]*+\Z"
# `en://` is a word, and `enwiki://Hus` an article.
_ID = re.compile(
    rf"w[dn]:|wn31:|urn:|ftp://|(?!{_LANGUAGE}(?:wiki)?:)[a-z][a-z0-9+.-]*://|{_CURIE}"
)
_CURIE_PATTERN = re.compile(_CURIE)
_WIKIPEDIA_HOST = rf"https?://({_LANGUAGE})(?:\.m)?\.wikipedia\.org"
_WIKIPEDIA_URL = re.compile(rf"{_WIKIPEDIA_HOST}/wiki/([^?]+)")
_WIKIPEDIA_QUERY_URL = re.compile(rf"{_WIKIPEDIA_HOST}/(?:w/index\.php)?\?(?:.*&)?title=([^&]+)")
_WIKIDATA_URL = re.compile(r"https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/([QP]\d+)$")
_DBPEDIA_URL = re.compile(rf"https?://(?:({_LANGUAGE})\.)?dbpedia\.org/resource/(.+)")
_DBPEDIA_WIKIDATA_URL = re.compile(r"https?://wikidata\.dbpedia\.org/resource/(Q\d+)$")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,32};")
_QUALIFIER = re.compile(r" \([^()\n]*\)$", re.MULTILINE)


class Key(NamedTuple):
    """A parsed key. For an id or IRI, `language` is empty and `name` is the whole key."""

    scheme: Scheme
    language: str
    name: str

    @property
    def kind(self) -> Kind:
        return "term" if self.scheme == "term" else "entity"


def clean_name(text: str) -> str:
    """Normalise `text` to NFC, and collapse whitespace and underscores to single spaces."""
    return unicodedata.normalize("NFC", " ".join(text.replace("_", " ").split()))


def clean_title(text: str, language: str = "") -> str:
    """Normalise the title `text` of a page, link, redirect or query as MediaWiki does."""
    if "%" in text:
        text = unquote(text)
    if "&" in text:
        text = _CHARACTER_REFERENCE.sub(lambda reference: unescape(reference[0]), text)
    if not text.isascii():
        text = _DIRECTION_MARKS.sub("", text)
    title = clean_name(text.partition("#")[0])
    return _capitalise_letter(title[0], language) + title[1:] if title else ""


def _capitalise_letter(letter: str, language: str) -> str:
    if letter == "i" and language in DOTLESS_I:
        return "İ"
    # title(), unlike upper(), leaves Georgian alone; a letter without a single capital (ß) stays.
    capital = letter.title()
    return capital if len(capital) == 1 else letter


def make_term_key(language: str, name: str) -> str:
    """Make the key of a word or name, such as `de:Tragfläche`."""
    return f"{language}:{clean_name(name)}"


def make_article_key(language: str, title: str) -> str:
    """Make the key of a Wikipedia article or redirect, such as `dewiki:Berlin`."""
    return make_wiki_prefix(language) + clean_title(title, language)


def make_wiki_prefix(language: str) -> str:
    """Make the prefix of the article keys of `language`, such as `dewiki:`."""
    return f"{language}wiki:"


def get_wiki_language(key: str) -> str:
    """Get the language of the article `key`, several times as fast as `split_key`."""
    return key.partition("wiki:")[0]


def iri_to_key(iri: str) -> str:
    """Convert `iri` to a key. OBO, Wikipedia, DBpedia and Wikidata IRIs get their short forms."""
    if iri.startswith(_OBO) and is_curie(curie := iri[len(_OBO) :].replace("_", ":", 1)):
        return curie
    if match := _WIKIDATA_URL.match(iri) or _DBPEDIA_WIKIDATA_URL.match(iri):
        return f"wd:{match[1]}"
    if match := _WIKIPEDIA_URL.match(iri) or _DBPEDIA_URL.match(iri):
        return make_article_key(match[1] or "en", match[2])
    if match := _WIKIPEDIA_QUERY_URL.match(iri):
        return make_article_key(match[1], match[2].replace("+", " "))
    return iri.replace(" ", "_")


def url_to_key(url: str) -> str | None:
    """Convert a Wikipedia, DBpedia or Wikidata `url` (scheme optional) to a key, else None."""
    if ".org/" not in url:
        return None
    key = iri_to_key(url if "://" in url else f"https://{url}")
    return None if "://" in key else key


def is_curie(key: str) -> bool:
    """Whether `key` is a compact URI (CURIE) such as `DOID:9352`."""
    return _CURIE_PATTERN.match(key) is not None


def curie_to_iri(curie: str) -> str:
    """Expand `curie` to its OBO IRI."""
    return _OBO + curie.replace(":", "_", 1)


def split_key(key: str) -> Key:
    """Parse `key`. Text without a prefix (`Star Trek: Voyager`) gets the language ''."""
    if _ID.match(key):
        return Key("id", "", key)
    if match := _PREFIX.match(key):
        return Key("article" if match[2] else "term", match[1], key[match.end() :])
    return Key("term", "", key)


def canonicalise_key(text: str, default_language: str) -> str:
    """Convert the user input `text` to a stored key. A bare name gets `default_language`."""
    text = text.strip()
    if text.startswith(ENTITY_PREFIX) and (title := text.removeprefix(ENTITY_PREFIX)):
        if split_key(title).scheme == "term":
            return make_article_key(default_language, title)
        text = title
    scheme, language, name = split_key(text)
    if scheme == "id":
        return iri_to_key(name)
    if scheme == "article":
        return make_article_key(language, name)
    return (not language and url_to_key(name)) or make_term_key(language or default_language, name)


def strip_qualifier(title: str) -> str:
    """Remove the qualifier from each line of `title`: `Georgia (country)` becomes `Georgia`."""
    return _QUALIFIER.sub("", title) if ")" in title else title


def make_unique_name(name: str, used: Container[str], separator: str) -> str:
    """Return `name`, followed by `separator` and a number from 2 if it is in `used`."""
    unique, number = name, 1
    while unique in used:
        unique = f"{name}{separator}{(number := number + 1)}"
    return unique


def key_to_url(key: str) -> str | None:
    """Get the Wikipedia or Wikidata URL of the entity `key`, or None if it has none."""
    scheme, language, name = split_key(key)
    if scheme == "article":
        title = quote(name.replace(" ", "_"), safe="/:(),")
        return f"https://{language}.wikipedia.org/wiki/{title}"
    if key.startswith("wd:"):
        return f"https://www.wikidata.org/wiki/{quote(key.removeprefix('wd:'), safe='')}"
    return None
