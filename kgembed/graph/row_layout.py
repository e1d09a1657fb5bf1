"""Converts the graph's nodes and keys to the rows and keys of a space."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgembed.core import arrays
from kgembed.core._counting_sort import group_indices
from kgembed.core.arrays import Bytes, Floats, Ids, Mask, argsort_stable, pack_pairs
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import gather_strings
from kgembed.core.termbase import TermPair
from kgembed.graph.graph import Graph
from kgembed.graph.key_kinds import SHARD_SIZE
from kgembed.graph.pretrained import Pretrained
from kgembed.graph.term_senses import REDIRECT_TITLE, TITLE
from kgembed.graph.word_relations import INFLECTION, SPELLING
from kgembed.parallel.threads import map_in_threads, submit_background
from kgembed.sources import records
from kgembed.store.contents import PARENTS, SLURS, TRANSLATIONS, Contents, Pairs, Senses


@dataclass(frozen=True)
class RetrofittedRows:
    """The result of retrofitting, apart from the vectors."""

    nodes: Ids  # for each row
    node_rows: Ids  # for each node; -1 if it has none
    senses: Mask  # for each of `Graph.senses`: whether it is kept
    origins: Bytes  # for each row
    frequencies: Floats  # for each key of the graph
    self_check: dict[str, Any]


def build_contents(
    graph: Graph, init: Pretrained, layout: RetrofittedRows, attributes: dict[str, Any]
) -> Contents:
    """Build everything that a space stores except its vectors."""
    node_rows, senses, foreign = layout.node_rows, graph.senses, graph.foreign_names
    key_rows = np.append(node_rows, np.int32(-1))[graph.key_nodes]
    # Encoded as `Senses.name_types`.
    name_types = 2 * senses.has_relation(records.NAME, TITLE).astype(np.uint8)
    name_types += senses.has_relation(records.ALIAS, REDIRECT_TITLE)
    get_order = submit_background(partial(_order_keys, graph, layout, key_rows >= 0, name_types))
    is_kept = layout.senses & (node_rows[senses.entities] >= 0) & (key_rows[senses.terms] >= 0)
    priors = senses.compute_priors(is_kept)

    # Foreign titles, and then their names, are inserted after the graph's names.
    foreign_rows = np.where(graph.is_unlinked[foreign.articles], -1, key_rows[foreign.articles])
    selected, offsets = group_indices(foreign_rows + 1, len(layout.nodes) + 1)
    selected, (head, tail) = selected[offsets[1] :], get_order()
    foreign_rows, title_count = arrays.expand_offsets(offsets[1:]), len(selected)
    key_indices = arrays.invert_indices(head, len(key_rows) + 1)  # the last entry maps -1 to -1
    key_indices[tail] = np.arange(len(tail), dtype=np.int32) + len(head) + 2 * title_count

    get_relations = submit_background(partial(_build_relations, graph, init, node_rows, is_kept))
    stored_senses = _build_senses(graph, key_indices, node_rows, is_kept, priors, name_types)
    del priors, name_types
    arrays.release_pages()  # the keys' bytes are the peak of a large build

    def list_key_columns() -> tuple[Ids, Floats]:
        """Return each key's row and frequency."""
        rows = np.concatenate([key_rows[head], foreign_rows, foreign_rows, key_rows[tail]])
        frequencies = [layout.frequencies[head], row_frequencies[foreign_rows]]
        frequencies += [np.minimum(frequencies[1], foreign.max_frequencies[selected])]
        return rows, np.concatenate([*frequencies, layout.frequencies[tail]])

    row_frequencies = layout.frequencies[head[: len(layout.nodes)]]
    get_key_columns = submit_background(list_key_columns)
    tables = graph.facts.keys, foreign.titles, foreign.names, graph.facts.keys
    keys = gather_strings(tables, (head, selected, selected, tail), map_tables=map_in_threads)
    rows, key_frequencies = get_key_columns()
    labels = np.full(len(layout.nodes), -1, np.int32)  # an article may take that of its synset
    named = np.flatnonzero((graph.labels >= 0) & (node_rows >= 0))[::-1]
    labels[node_rows[named]] = key_indices[graph.labels[named]]
    contents = Contents(
        senses=stored_senses,
        rows=rows,
        origins=layout.origins,
        frequencies=row_frequencies,
        key_frequencies=key_frequencies,
        title_terms=range(len(head) + title_count, len(head) + 2 * title_count),
        attributes=attributes | {"self_check": layout.self_check},
        relations=get_relations(),
        labels=labels if len(named) else None,
        statements=graph.statements.remap_keys(key_indices),
        termbase=list(map(TermPair._make, graph.termbase)),
        definitions=graph.facts.definitions.remap_items(key_rows),
        keys=keys,
    )
    arrays.release_pages()
    return contents


def _build_relations(graph: Graph, init: Pretrained, rows: Ids, is_kept: Mask) -> dict[str, Pairs]:
    """Return the row pairs of parents, translations and slurs. `rows` has each node's row."""
    facts, is_positive = graph.facts, graph.facts.weights > 0
    is_translation = facts.has_relation(records.TRANSLATION) & is_positive
    endpoints = facts.subjects[is_translation], facts.objects[is_translation]
    is_parent = facts.has_relation(records.HYPERNYM, records.INSTANCE_OF, records.SUBCLASS_OF)
    is_parent &= is_positive
    node_pairs = {
        PARENTS: (facts.subjects[is_parent], facts.objects[is_parent]),
        TRANSLATIONS: (np.concatenate(endpoints), np.concatenate(endpoints[::-1])),
        SLURS: _find_slurs(graph, is_kept),
    }
    relations = {}
    for name, (subjects, objects) in node_pairs.items():
        old = init.relations.select(init.relations.has_relation(name))  # rows are the first nodes
        subjects, objects = rows[np.r_[old.subjects, subjects]], rows[np.r_[old.objects, objects]]
        if name == PARENTS:  # a synset may have been merged with its child article
            objects[objects == subjects] = -1
        relations[name] = Pairs.from_arrays(subjects, objects)
    return relations


def _order_keys(graph: Graph, layout: RetrofittedRows, has_row: Mask, types: Bytes) -> list[Ids]:
    """Order the keys: [primary keys, titles and ids, names], [aliases and redirects, anchor texts].

    Within each rank, frequent terms come first. `types` has the `NameType` of each sense.
    """
    ranks = np.where(graph.is_redirect, np.uint8(2), np.uint8(0))
    ranks[graph.senses.terms] = 3 - types
    has_row[primary_keys := graph.primary_keys[layout.nodes]] = False
    secondary = np.flatnonzero(has_row).astype(np.int32)
    frequencies = layout.frequencies[secondary] * graph.kinds.get_scheme_mask("term")[secondary]
    # A frequency is below 2, so it has 30 significant bits, which sort like it.
    ranks, bits = ranks[secondary], frequencies.view(np.int32)
    order = argsort_stable((ranks.astype(np.int32) - 2 << 30) + ((1 << 30) - 1 - bits))
    return np.split(np.r_[primary_keys, secondary[order]], [len(primary_keys) + (ranks < 2).sum()])


def _build_senses(
    graph: Graph, key_indices: Ids, node_rows: Ids, is_kept: Mask, priors: Floats, name_types: Bytes
) -> Senses:
    """Sum the priors of duplicate (term, row) pairs, and sort each term's senses by prior.

    terms 7, 7, 7   rows 2, 5, 5   priors .4, .3, .3
    term 7 means row 5 with .6, and row 2 with .4
    """
    old_terms, entities = graph.senses.terms, graph.senses.entities

    def build_shard(kept: Ids) -> tuple[NDArray[Any], ...]:
        pairs = pack_pairs(key_indices[old_terms[kept]], node_rows[entities[kept]])
        order = pairs.argsort(kind="stable")
        starts, kept = np.flatnonzero(arrays.mark_run_starts(pairs[order])), kept[order]
        terms, rows = arrays.unpack_pairs(pairs[order[starts]])
        sums = np.add.reduceat(priors[kept], starts)
        order = pack_pairs(terms, np.iinfo(np.int32).max - sums.view("i4")).argsort(kind="stable")
        senses = rows[order], sums[order], np.maximum.reduceat(name_types[kept], starts)[order]
        is_first = arrays.mark_run_starts(terms)
        probabilities = np.nan_to_num(graph.link_probabilities[old_terms[kept[starts[is_first]]]])
        return terms[is_first], probabilities, is_first, *senses

    shards = np.where(is_kept, key_indices[old_terms] // SHARD_SIZE + 1, 0)  # 0 is dropped
    order, offsets = group_indices(shards, shards.max(initial=1) + 1)
    parts = zip(*map_in_threads(build_shard, np.split(order, offsets[1:-1])[1:]), strict=True)
    terms, probabilities, is_first, *columns = map(np.concatenate, parts)
    return Senses(terms, probabilities, np.flatnonzero(np.append(is_first, True)), *columns)


def _find_slurs(graph: Graph, is_kept: Mask) -> tuple[Ids, Ids]:
    """Return (node, cause) pairs: the node itself if it is always a slur, else a sense or lemma.

    a word with no other sense -> itself    queen -> its offensive synset    queens -> queen
    """
    facts, senses = graph.facts, graph.senses
    if not len(marked := np.unique(facts.subjects[facts.has_relation(records.SLUR)])):
        return marked, marked
    is_selected = is_kept & np.isin(senses.entities, marked)
    terms, entities = graph.key_nodes[senses.terms[is_selected]], senses.entities[is_selected]
    slur_priors = np.bincount(terms, senses.compute_priors(is_kept)[is_selected])[terms]
    variants = facts.select(facts.has_relation(SPELLING))
    # A term that is capitalised, or has such a case variant, is also a name: `Jerry`, `nazi`.
    is_lower = np.fromiter(map(str.islower, facts.keys.get_all(graph.primary_keys[terms])), bool)
    is_always = is_lower & ~np.isin(terms, variants.objects) & (slur_priors >= BUILD.min_slur_prior)
    lowered = dict(zip(variants.subjects.tolist(), variants.objects.tolist(), strict=True))
    slurs = np.r_[marked, terms, np.array([lowered.get(term, -1) for term in terms.tolist()], "i4")]
    forms = facts.select(facts.has_relation(INFLECTION) & np.isin(facts.objects, slurs))
    causes = np.r_[marked, np.where(is_always, terms, entities), entities]
    return np.r_[slurs[slurs >= 0], forms.subjects], np.r_[causes[slurs >= 0], forms.objects]
