"""Writes a selection of a space as a new space."""

from pathlib import Path

import numpy as np

from kgembed.core import arrays
from kgembed.core.arrays import Ids, Integers, Mask, build_offsets, expand_offsets, iter_blocks
from kgembed.core.keys import split_key
from kgembed.exports.selection import Selection
from kgembed.store import write_space
from kgembed.store.contents import SLURS, Contents, Pairs, Senses
from kgembed.words.table import build_word_tables


def write_subset(path: Path, selection: Selection, dtype: str) -> None:
    """Write the selected keys and rows, in their original order, and the senses among them."""
    stored, source = selection.stored, selection.stored.read_contents()
    is_id = stored.get_scheme_mask("id")
    is_entity = is_id | stored.get_scheme_mask("article")

    is_selected = arrays.mark_indices(len(source.keys), selection.get_stored_keys())
    rows = np.unique(source.rows[is_selected])
    row_map = arrays.invert_indices(rows, len(source.origins))
    if selection.kind != "term":  # an id has no language, and stays with its row
        is_selected |= is_id & (row_map[source.rows] >= 0)
    keys = _order_primary_first(np.flatnonzero(is_selected), source.rows, is_entity)

    entity_map = row_map.copy()
    entity_map[rows[~is_entity[keys[: len(rows)]]]] = -1
    key_map = arrays.invert_indices(keys, len(source.keys))

    def is_exported(key: str) -> bool:
        """A term base needs no rows, so only languages and a list of keys restrict it."""
        if selection.is_listed:
            return (index := stored.keys.find(key)) >= 0 and key_map[index] >= 0
        return not selection.languages or split_key(key).language in selection.languages

    relations = {}
    for name, pairs in source.relations.items():
        subjects, objects = row_map[pairs.subjects], row_map[pairs.objects]
        if name == SLURS:  # if the offensive sense is dropped, the term itself is marked
            objects = np.where(objects < 0, subjects, objects)
        relations[name] = Pairs.from_arrays(subjects, objects)
    attributes = stored.attributes | {"is_export": True}
    if len(keys) < len(source.keys):
        attributes.pop("reports", None)  # they quote keys that may have been filtered out
    if len(keys) < len(source.keys) or selection.axes is not None:
        attributes.pop("self_check", None)  # it was measured on the full space
    if selection.languages and attributes["default_language"] not in selection.languages:
        attributes["default_language"] = selection.languages[0]
    subset = Contents(
        keys=source.keys.take(keys),
        rows=row_map[source.rows[keys]],
        origins=source.origins[rows],
        frequencies=source.frequencies[rows],
        key_frequencies=stored.get_frequencies(keys),
        senses=_filter_senses(source.senses, key_map, entity_map),
        attributes=attributes,
        relations=relations,
        labels=None if source.labels is None else np.r_[key_map, -1][source.labels[rows]],
        statements=source.statements.remap_keys(key_map),
        termbase=[pair for pair in source.termbase if all(map(is_exported, pair[:2]))],
        definitions=source.definitions.remap_items(entity_map),
    )
    blocks = (selection.project_vectors(stored.vectors[rows[b]]) for b in iter_blocks(len(rows)))
    write_space(path, subset, selection.dimensions, blocks, dtype, build_extra=build_word_tables)


def _order_primary_first(keys: Integers, rows: Ids, is_entity: Mask) -> Integers:
    """Put the primary keys first. A dropped one is replaced by a title or id, else by a name."""
    preferred = keys[np.argsort((rows[keys] != keys) & ~is_entity[keys], kind="stable")]
    primary = preferred[np.unique(rows[preferred], return_index=True)[1]]
    return np.concatenate([primary, np.setdiff1d(keys, primary, assume_unique=True)])


def _filter_senses(senses: Senses, key_map: Ids, row_map: Ids) -> Senses:
    groups = expand_offsets(senses.offsets)
    terms, rows = key_map[senses.terms][groups], row_map[senses.rows]
    kept = np.flatnonzero((terms >= 0) & (rows >= 0))
    kept = kept[np.argsort(terms[kept], kind="stable")]
    new_terms, starts, new_groups = np.unique(terms[kept], return_index=True, return_inverse=True)
    totals = np.bincount(new_groups, senses.priors[kept])[new_groups]
    return Senses(
        terms=new_terms,
        link_probabilities=senses.link_probabilities[groups[kept[starts]]],
        offsets=build_offsets(new_groups, len(new_terms)),
        rows=rows[kept],
        priors=(senses.priors[kept] / np.maximum(totals, 1e-20)).astype(np.float32),
        name_types=senses.name_types[kept],
    )
