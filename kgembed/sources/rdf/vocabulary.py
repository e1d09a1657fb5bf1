"""The triple type that all parsers yield, and the predicates' roles in `resources/rdf.toml`."""

import re
from functools import lru_cache
from typing import NamedTuple

from kgembed.core.keys import LOCAL_SCHEME, curie_to_iri
from kgembed.io.streams import read_resource
from kgembed.sources.records import CLAIM
from kgembed.sources.wikidata import PROPERTY_RELATIONS

# Subject, predicate, object, and the object's language tag: "" if it has none, None for a resource.
type Triple = tuple[str, str, str, str | None]

# Parsers resolve relative IRIs against this. The converter substitutes the document's own base.
PLACEHOLDER_BASE = f"{LOCAL_SCHEME}document/"
RDF_REMEDY = "give N-Triples, N-Quads, Turtle, RDF/XML, JSON-LD or OBO"
TABLE = read_resource("rdf.toml")


class PredicateRule(NamedTuple):
    """A predicate's role, and the section of `rdf.toml` that lists it."""

    section: str
    role: str
    is_inverse: bool = False


def expand_name(name: str) -> list[str]:
    """Return the IRIs of a prefixed `name`, such as `rdfs:label`, one for each namespace."""
    prefix, _, suffix = name.partition(":")
    return [namespace + suffix for namespace in TABLE["namespaces"][prefix]]


def expand_id(identifier: str) -> str:
    """Return the IRI of an OBO id. An unprefixed `identifier` is local to its document."""
    if ":" not in identifier:
        return f"{PLACEHOLDER_BASE}#{identifier}"
    return identifier if re.search("://|^urn:", identifier) else curie_to_iri(identifier)


def _load_rules(*sections: str) -> dict[str, PredicateRule]:
    return {
        iri: PredicateRule(section, role, name.startswith("^"))
        for section in sections
        for role, names in TABLE[section].items()
        for name in names
        for iri in expand_name(name.removeprefix("^"))
    }


_TECHNICAL = tuple(iri for prefix in TABLE["technical"] for iri in expand_name(prefix))
(_WIKIDATA_CLAIMS,) = expand_name("wdt")  # inside a technical namespace
TEXT_ROLES = {iri: rule.role for iri, rule in _load_rules("texts").items()}
TYPE_ROLES = {iri: rule.role for iri, rule in _load_rules("types").items()}
LINK_RULES = _load_rules("relations", "expressions", "chains", "lexical") | {
    f"{_WIKIDATA_CLAIMS}{name}": PredicateRule("relations", role or "ignored")
    for name, role in PROPERTY_RELATIONS.items()
}


@lru_cache(1 << 16)
def get_link_rule(iri: str) -> PredicateRule | None:
    """Return the rule for a predicate between resources; None if `iri` is technical."""
    if rule := LINK_RULES.get(iri):
        return None if rule.role == "ignored" else rule
    is_technical = iri.startswith(_TECHNICAL) and not iri.startswith(_WIKIDATA_CLAIMS)
    return None if is_technical else PredicateRule("relations", CLAIM)
