"""Collects the origins of two resolved keys, and the statements and senses that join them."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from kgembed.core.keys import split_key
from kgembed.lookup.lexicon import Lexicon
from kgembed.lookup.lookup import Resolution
from kgembed.sources.records import NAME
from kgembed.store import StoredSpace
from kgembed.store.contents import TRANSLATIONS, Origin

type Facts = list[tuple[list[str | int], Statement]]  # each with the `_get_node` of both its ends

_ORIGIN_ROLES = {Origin.PRETRAINED: ("init",), Origin.TEXT: ("dump", "text"), Origin.GRAPH: ()}


@dataclass(frozen=True)
class VectorOrigin:
    """A stored `key` that `step` found for `query`, with its vector's kinds and files."""

    query: str
    step: str
    key: str
    origins: list[str]
    sources: list[str]


@dataclass(frozen=True)
class Statement:
    """`source` is a file name, or empty if the space does not record it."""

    subject: str
    relation: str
    object: str
    source: str


@dataclass(frozen=True)
class Explanation:
    """`statements` has the stated pairs, and then the names of each of `shared_senses`."""

    cosine: float
    vectors: list[VectorOrigin]
    shared_senses: list[str]
    statements: list[Statement]


def explain_keys(
    lexicon: Lexicon, queries: list[tuple[str, Resolution]], cosine: float
) -> Explanation:
    """Explain the `cosine` of two (typed key, resolution) `queries`."""
    stored, termbase = lexicon.stored, lexicon.stored.read_termbase()
    facts = _read_statements(stored, [row for _, found in queries for row in found.rows])

    def find_statements(*keys: str) -> list[Statement]:
        nodes = [_get_node(stored, key) for key in keys]
        return [statement for ends, statement in facts if nodes in (ends, ends[::-1])]

    steps = [(text, found.step, key) for text, found in queries for key in found.keys]
    vectors, statements, senses = [_get_origin(stored, facts, *step) for step in steps], [], []
    for names in product(*(found.keys for _, found in queries)):
        folded, (a, b) = set(map(str.casefold, names)), stored.keys.find_all(names).tolist()
        statements += [
            Statement(pair.term, pair.status, pair.translation, pair.source)
            for pair in termbase
            if {pair.term.casefold(), pair.translation.casefold()} == folded
        ]
        statements += (stated := find_statements(*names))
        if not stated and stored.rows[b] in stored.get_related(TRANSLATIONS, stored.rows[a]):
            statements.append(Statement(names[0], "translation", names[1], ""))
        for row in filter(lexicon.get_senses(b).__contains__, lexicon.get_senses(a)):
            senses.append(entity := stored.keys[row])
            # A name that no knowledge source states is a title or a link text in a wiki.
            dumps = ", ".join(_find_files(stored, ["dump"], entity))
            for key in (key for key in names if split_key(key).kind == "term"):
                statements += find_statements(key, entity) or [Statement(entity, NAME, key, dumps)]
    return Explanation(cosine, vectors, [*dict.fromkeys(senses)], [*dict.fromkeys(statements)])


def _get_origin(stored: StoredSpace, facts: Facts, query: str, step: str, key: str) -> VectorOrigin:
    primary_key = stored.keys[row := stored.rows[stored.keys.find(key)]]
    flags = [flag for flag in _ORIGIN_ROLES if stored.origins[row] & flag]
    roles, node = [x for flag in flags for x in _ORIGIN_ROLES[flag]], _get_node(stored, primary_key)
    sources = _find_files(stored, roles, primary_key)
    sources += [statement.source for ends, statement in facts if node in ends]
    origins = [str(flag.name).lower() for flag in flags]
    return VectorOrigin(query, step, key, origins, list(dict.fromkeys(sources)))


def _find_files(stored: StoredSpace, roles: list[str], key: str) -> list[str]:
    """Return the sources of `roles` in the language of `key`, in all builds behind the space."""
    builds, language = stored.attributes.get("builds", ()), split_key(key).language
    sources = (source for build in builds for source in build["sources"])
    return [s["path"] for s in sources if s.get("role") in roles and language in s["languages"]]


def _read_statements(stored: StoredSpace, rows: list[int]) -> Facts:
    """Select the statements about any key of `rows`, in one pass over the table."""
    table, is_selected = stored.read_statements(), np.zeros(len(stored.keys), bool)
    is_selected[np.concatenate(list(map(stored.get_keys, rows)))] = True
    indices = np.flatnonzero(is_selected.take(table.subjects) | is_selected.take(table.objects))
    subjects, objects = (stored.keys.get_all(x[indices]) for x in (table.subjects, table.objects))
    types = map(table.types.__getitem__, table.type_indices[indices])
    return [
        ([_get_node(stored, head), _get_node(stored, tail)], Statement(head, relation, tail, file))
        for head, tail, (relation, file) in zip(subjects, objects, types, strict=True)
    ]


def _get_node(stored: StoredSpace, key: str) -> str | int:
    """Identify a term by its key, and an entity, which has several keys, by its row."""
    return key if split_key(key).kind == "term" else int(stored.rows[stored.keys.find(key)])
