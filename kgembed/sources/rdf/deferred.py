"""Resolves the statements of an RDF file that span several triples, in any order.

These are the chains from a concept to its words in OntoLex, lemon and SKOS-XL, OWL's class
expressions, and the fallback names and definitions of classes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from urllib.parse import unquote

from kgembed.core.keys import is_curie, split_key
from kgembed.core.strings import StringTable
from kgembed.sources._names import make_name_key
from kgembed.sources.rdf.vocabulary import TABLE, get_link_rule
from kgembed.sources.records import ALIAS, NAME, RESTRICTION, SUBCLASS_OF, Fact, Gloss, Record

type GetKey = Callable[[str], str | None]  # from an IRI to its key

_WORD_BOUNDARY = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])")
_OPAQUE_ID = re.compile(r"\d{3}|\d[a-z]+\d")  # as in a serial number or a hash
_WORD = re.compile(r"[^\W\d]{3}|[^\W\d]{2}$")


class DeferredGraph:
    """The edges that are followed at the end of the file, by their role in `rdf.toml`.

    The target of a `text` or `comment` edge is a literal, as `language:text`.
    """

    def __init__(self) -> None:
        self._edges: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        self._classes = StringTable()
        self._described = StringTable()  # `name:key` if named, and `language:key` if defined

    def add_edges(self, role: str, node: str, *targets: str) -> None:
        self._edges[role].setdefault(node, []).extend(targets)

    def declare_classes(self, *keys: str) -> None:
        for key in filter(is_ontology_key, keys):
            self._classes.add(key)

    def register_text[R: Record](self, record: R) -> R:
        """Note that the entity of `record` needs no fallback for it, and return `record`."""
        if (record[1] == NAME or isinstance(record, Gloss)) and is_ontology_key(record[0]):
            self._described.add(f"{record[1]}:{record[0]}")
        return record

    def merge(self, other: DeferredGraph) -> None:
        """Add the statements of the file's next chunk."""
        for role, edges in other._edges.items():
            for node, targets in edges.items():
                self.add_edges(role, node, *targets)
        self._classes.add_all(other._classes)
        self._described.add_all(other._described)

    def resolve(self, get_key: GetKey, language: str) -> Iterator[Record]:
        """Yield all records. An unlabelled class is named from its IRI, in `language`."""
        for role in (NAME, ALIAS, "gloss"):
            for concept, nodes in self._edges[role].items():
                if key := get_key(concept):
                    yield from map(self.register_text, self._resolve_texts(key, role, nodes))
        yield from self._resolve_relations(get_key)
        for iri in self._edges["members"]:
            if key := get_key(iri):
                for node, relation in self._traverse_expression(iri):
                    if (member := get_key(node)) and member != key:
                        self.declare_classes(member)
                        yield Fact(key, relation, member)
        for key in self._edges["comment"]:
            glosses = (Gloss(key, *text) for text in self._get_texts("comment", key))
            yield from (g for g in glosses if f"{g.language}:{key}" not in self._described)
        for key in self._classes:
            is_named = f"{NAME}:{key}" in self._described
            if not is_named and (term := make_name_key(language, _derive_name(key))):
                yield Fact(key, NAME, term)

    def _follow(self, role: str, *nodes: str) -> list[str]:
        return [target for node in nodes for target in self._edges[role].get(node, ())]

    def _get_texts(self, role: str, *nodes: str) -> list[tuple[str, str]]:
        return [literal.partition(":")[::2] for literal in self._follow(role, *nodes)]

    def _get_terms(self, node: str) -> list[str]:
        """Return the term keys of `node`: a sense, a lexical entry or a label."""
        forms = self._follow("form", node, *self._follow("entry", node))
        texts = self._get_texts("text", node, *forms)
        return [term for text in texts if (term := make_name_key(*text))]

    def _resolve_texts(self, key: str, role: str, nodes: list[str]) -> Iterable[Record]:
        if role == "gloss":
            return (Gloss(key, *text) for text in self._get_texts("text", *nodes))
        return dict.fromkeys(Fact(key, role, term) for n in nodes for term in self._get_terms(n))

    def _resolve_relations(self, get_key: GetKey) -> Iterator[Fact]:
        """Yield the lexical relations between two words or two concepts, but no mixed pair."""
        for node, (category, *_) in self._edges["category"].items():  # a reified relation
            if (rule := get_link_rule(category)) and rule.section == "lexical":
                for pair in product(self._follow("source", node)[:1], self._follow("target", node)):
                    self.add_edges(rule.role, *(pair[::-1] if rule.is_inverse else pair))
        for relation in TABLE["lexical"]:
            for source, targets in self._edges[relation].items():
                for target in dict.fromkeys(targets):
                    subjects, objects = self._get_terms(source), self._get_terms(target)
                    if subjects or objects:
                        yield from map(Fact, subjects, [relation], objects)  # their first terms
                    elif (start := get_key(source)) and (end := get_key(target)):
                        yield Fact(start, relation, end)

    def _traverse_expression(self, iri: str) -> Iterator[tuple[str, str]]:
        """Yield each named node of the class expressions of `iri`, and its relation to the class.

        Intersection members have `SUBCLASS_OF`; restriction and union members have `RESTRICTION`.
        """
        for root in self._follow("members", iri):
            pending, seen = [(root, SUBCLASS_OF)], set[str]()
            while pending:
                node, relation = pending.pop()
                if node in seen or node in self._edges["negated"] or node.endswith("-ns#nil"):
                    continue
                seen.add(node)
                if node.startswith("_:"):
                    pending += product(self._follow("members", node), [relation])
                    pending += product(self._follow("filler", node), [RESTRICTION])
                else:
                    yield node, relation


def is_ontology_key(key: str) -> bool:
    """Whether `key` is an ontology's id, not one of the millions in a wiki or WordNet."""
    return split_key(key).scheme == "id" and not key.startswith(("wd:", "wn:", "wn31:"))


def _derive_name(iri: str) -> str:
    """Return `Small Horse` for `…#SmallHorse`, and '' for an opaque id like `C0011860`."""
    local_name = unquote(re.split("[#/:]", iri)[-1])
    has_words = not is_curie(iri) and _WORD.search(local_name) and not _OPAQUE_ID.search(local_name)
    return _WORD_BOUNDARY.sub(" ", local_name) if has_words else ""
