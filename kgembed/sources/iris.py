"""Maps IRIs to entity keys, and rejects the IRIs that denote no entity."""

import re
from functools import cache
from urllib.parse import unquote

from kgembed.core.keys import iri_to_key, split_key
from kgembed.language.languages import get_wikimedia_code
from kgembed.sources._names import make_title_key
from kgembed.sources.wikipedia.markup import get_category_title
from kgembed.sources.wikipedia.site import NS_CATEGORY, NS_MAIN, Site

_ARTICLE = re.compile(
    r"https?://(?:([a-z-]+)\.)?(?:dbpedia\.org/resource|wikipedia\.org/wiki)/(?!Q\d+$)"
)
_SYNSET = re.compile(
    r"(?:https?://wordnet-rdf\.princeton\.edu/(?:p?wn(30)|p?wn31|id)/\d?)?(\d{8}-[nvars])$"
)
# Statements, files, the pages of Wikipedia's sister projects, and WordNet's senses and entries.
_NON_ENTITY = re.compile(
    r"https?://[\w.-]*\b(?:wiki(?:data|media|quote|source|news|books|voyage|versity|pedia)"
    r"|wiktionary|mediawiki)\.org/|https?://wordnet-rdf\.princeton\.edu/"
)
_get_site = cache(Site.from_language)


def parse_entity_key(iri: str) -> str | None:
    """Return the key of the entity that `iri` denotes; None for blank nodes and metadata."""
    if article := _ARTICLE.match(iri):
        language, title = get_wikimedia_code(article[1] or "en"), iri[article.end() :]
        if not language or not title or "__" in title:  # DBpedia's `Ada__CareerStation__1`
            return None
        return _make_page_key(language, title.replace("_", " "))
    if synset := parse_synset_key(iri):
        return synset
    key = iri_to_key(iri)
    if key.startswith("wd:P") or _NON_ENTITY.match(key) or split_key(key).scheme == "term":
        return None
    return key


def _make_page_key(language: str, title: str) -> str | None:
    """Return the key of an article or topical category; as in a dump, other pages have none."""
    if ":" in title or "%3" in title:
        prefix, colon, name = unquote(title).partition(":")
        namespace = _get_site(language).get_namespace(prefix) if colon else NS_MAIN
        if namespace != NS_MAIN:
            category = get_category_title(name, language) if namespace == NS_CATEGORY else None
            return make_title_key(language, category) if category else None
    return make_title_key(language, title)


def parse_synset_key(iri: str) -> str | None:
    """Return the synset key for a Princeton IRI, or for a WordNet 3.1 id as in Wikidata."""
    if not (synset := _SYNSET.match(iri)):
        return None
    prefix = "wn" if synset[1] == "30" else "wn31"
    return f"{prefix}:{synset[2].replace('-s', '-a')}"  # a satellite is an adjective
