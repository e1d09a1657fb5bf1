"""Decides which keys get a node, which share one, and which nodes the space excludes."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from kgembed.core.arrays import Bytes, Ids, Mask, invert_indices, mark_indices, mark_run_starts
from kgembed.graph.model_keys import KeyPool
from kgembed.graph.term_senses import TermSenses
from kgembed.sources.facts import GLOSS, Facts
from kgembed.sources.records import ALIAS, DEPRECATED, METADATA, NAME, REDIRECT, RESTRICTION, SENSE


class Exclusion(IntEnum):
    """The reason why a node gets no row, regardless of its edges."""

    NONE = 0
    DEPRECATED = 1  # and without a replacement
    UNDESCRIBED = 2  # occurs only in restrictions: a class of an ontology that is no input
    METADATA = 3


def drop_marked_facts(facts: Facts) -> tuple[Facts, Bytes]:
    """Drop the facts of deprecated and metadata keys. Also returns each key's `Exclusion`.

    A deprecated class keeps only its redirect, so facts that refer to it reach its replacement.
    """
    marks = np.zeros(len(facts.keys), np.uint8)
    marks[facts.subjects[facts.has_relation(DEPRECATED)]] = Exclusion.DEPRECATED
    marks[facts.subjects[facts.has_relation(METADATA)]] = Exclusion.METADATA
    if not marks.any():
        return facts, marks
    is_marked, is_redirect = marks > 0, facts.has_relation(REDIRECT)
    is_unreplaced = is_marked & ~mark_indices(len(marks), facts.subjects[is_redirect])
    facts = facts.select(is_redirect | ~(is_marked[facts.subjects] | is_unreplaced[facts.objects]))
    new_indices = np.where(is_marked, -1, np.arange(len(marks))).astype(np.int32)
    definitions = facts.definitions.remap_items(new_indices)
    return replace(facts, definitions=definitions), marks * is_unreplaced


def assign_nodes(
    pool: KeyPool, facts: Facts, senses: TermSenses, identities: Ids, is_concept: Mask
) -> Ids:
    """Return the first key of each key's node, or -1. A term gets a node only if it needs one.

    A name with one sense shares its entity's node, unless it is frequent: there the entity's rare
    names would be its nearest neighbours. A title or anchor text that differs from a known word
    only in case shares that word's node, and a secondary key of an init space keeps its row.

    keys     0 en:dog (pretrained)   1 dewiki:Köln   2 en:Cologne (names 1)   3 en:Dog (anchor text)
    result   0, 1, 1, 0
    """
    is_term, known_indices = pool.kinds.get_scheme_mask("term"), pool.known_indices
    first_keys = np.arange(len(is_term), dtype=np.int32)
    needs_node, first_keys[: len(identities)] = known_indices == first_keys, identities
    needs_node[facts.subjects] = True
    needs_node[facts.objects[~facts.has_relation(GLOSS)]] = True
    is_new = pool.init_rows < 0
    # Case is significant in a label or lemma (`Turkey`), but not always in a title.
    cased = senses.terms[senses.has_relation(NAME, ALIAS)]
    needs_node[cased[(known_indices[cased] >= 0) & is_new[cased]]] = True
    # A concept that adds a sense to a name of the init does not make that name ambiguous.
    is_concept_sense = is_concept[senses.entities]
    counted = senses.terms[is_new[senses.terms] | ~is_concept_sense]
    is_ambiguous = mark_indices(len(is_term), counted[~mark_run_starts(counted)])
    # A broader, narrower or related synonym is not the concept itself.
    inexact = senses.terms[is_concept_sense & senses.has_relation(SENSE)]
    is_ambiguous[inexact[is_new[inexact]]] = True
    is_frequent_name = mark_indices(len(is_term), senses.terms[~is_concept_sense])
    is_frequent_name &= pool.is_frequent & is_new
    needs_node |= (is_ambiguous | is_frequent_name) & (known_indices < 0)

    np.copyto(first_keys, pool.init_rows, where=is_term & ~needs_node)
    is_shared = first_keys[senses.terms] < 0
    terms = senses.terms[is_shared]
    words = known_indices[terms]
    first_keys[terms] = np.where(words >= 0, words, senses.entities[is_shared])
    return first_keys


def index_nodes(pool: KeyPool, representatives: Ids, is_redirect: Mask) -> tuple[Ids, Ids, Ids]:
    """Return each node's first key, each key's node index or -1, and each node's primary key.

    That is a title, else an id, else the first key, which a node with an observed vector keeps.
    """
    first_keys = np.flatnonzero(representatives == np.arange(len(representatives), dtype=np.int32))
    node_indices = invert_indices(first_keys, len(representatives) + 1)  # it maps -1 to -1
    key_nodes, primary_keys = node_indices[representatives], first_keys.astype(np.int32)
    is_eligible = ~is_redirect & (representatives >= len(pool.is_page))
    for scheme, *languages in (["id"], ["article"], ["article", pool.language]):
        selected = np.flatnonzero(pool.kinds.get_scheme_mask(scheme, *languages) & is_eligible)
        primary_keys[key_nodes[selected[::-1]]] = selected[::-1]  # so that the first one wins
    return first_keys.astype(np.int32), key_nodes, primary_keys


def find_labels(facts: Facts, is_candidate: Mask, identities: Ids) -> Ids:
    """Return each entity's first name among the terms in `is_candidate`, or -1, by key index."""
    is_label = facts.has_relation(NAME, "stored_label") & (facts.weights > 0)
    selected = np.flatnonzero(is_label & is_candidate[facts.objects])[::-1]
    names = np.full(len(identities), -1, np.int32)
    names[identities[facts.subjects[selected]]] = facts.objects[selected]
    return names


def exclude_nodes(
    marks: Bytes, key_nodes: Ids, is_concept: Mask, facts: Facts, senses: TermSenses
) -> Bytes:
    """Return each node's `Exclusion`. `facts` and `senses` hold node indices."""
    exclusions = np.zeros(len(is_concept), np.uint8)
    if not is_concept.any():
        return exclusions
    is_restriction = facts.has_relation(RESTRICTION)
    exclusions[facts.objects[is_restriction]] = Exclusion.UNDESCRIBED
    for described in (facts.subjects, facts.objects[~is_restriction], senses.entities):
        exclusions[described] = Exclusion.NONE
    is_described = mark_indices(len(is_concept), facts.subjects, senses.entities)  # by another key
    marked = np.flatnonzero(marks)
    marked = marked[~is_described[key_nodes[marked]]]
    exclusions[key_nodes[marked]] = marks[marked]
    return exclusions * is_concept
