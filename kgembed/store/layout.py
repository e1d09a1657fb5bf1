"""Converts a space's contents to HDF5 datasets, except for `/vectors` and `/keys`."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgembed.core._counting_sort import group_indices
from kgembed.core.arrays import Floats, Ids, Integers, argsort_stable, iter_blocks
from kgembed.core.keys import split_key
from kgembed.core.strings import StringTable
from kgembed.parallel.threads import run_in_threads
from kgembed.store import _key_index, sketches
from kgembed.store.contents import Contents, Origin, Senses

FORMAT_VERSION = 4
CHECKSUMS = "index/checksums/"
_SENSE_TERMS = {"terms": "i4", "link_probabilities": "f4", "offsets": "i4"}
_COLUMNS = {  # the datasets of each HDF5 group, in its record's order, and their types
    "senses": _SENSE_TERMS | {"rows": "i4", "priors": "f4", "is_name": "u1"},
    "definitions": {"rows": "i4", "texts": "i4", "bytes": "u1", "offsets": "i8"},
    "statements": {"subjects": "i4", "objects": "i4", "types": "u2"},
    "relations": {"subjects": "i4", "objects": "i4"},  # in a subgroup for each relation
}
# Bytes per item in the datasets below and their indexes, for size-limited exports.
ROW_BYTES, PAIR_BYTES, SENSE_BYTES, SENSE_TERM_BYTES, STATEMENT_BYTES = 17, 8, 13, 12, 10
_PLAIN_DATASETS = {"key_frequencies": "f4", "labels": "i4", "origins": "u1", "frequencies": "f4"}

type Datasets = dict[str, NDArray[Any]]
_SHARD_KEYS, _SAMPLES_PER_SHARD = 1 << 17, 32
_SPARSE_KEY_COUNT = 1 << 22  # up to which half of the hash slots are empty; later a third


def build_datasets(contents: Contents) -> Datasets:
    """Build the datasets that hold `contents`, except the keys, and the keys' hash table."""
    key_count, statements = len(contents.keys), contents.statements
    empty_count = min(key_count, max(key_count // 2, _SPARSE_KEY_COUNT)) + 1
    datasets: Datasets = {"rows": np.ascontiguousarray(contents.rows, np.int32)}
    datasets["index/slots"] = _key_index.build_hash_slots(contents.keys, key_count + empty_count)
    for name, dtype in _PLAIN_DATASETS.items():
        if (array := getattr(contents, name)) is not None:
            datasets[name] = np.ascontiguousarray(array, dtype)
    if contents.termbase:
        datasets["termbase"] = np.frombuffer(json.dumps(contents.termbase).encode(), np.uint8)

    groups: dict[str, Iterable[Any]] = {"senses": vars(contents.senses).values()}
    groups |= {f"relations/{name}": pairs for name, pairs in sorted(contents.relations.items())}
    if len((unique := contents.definitions.deduplicate()).item_indices):
        groups["definitions"] = unique.item_indices, unique.text_indices, *unique.texts.to_arrays()
    if len(statements.subjects):
        groups["statements"] = statements.subjects, statements.objects, statements.type_indices
    for group, columns in groups.items():
        for (name, dtype), column in zip(get_columns(group).items(), columns, strict=True):
            datasets[name] = np.ascontiguousarray(column, dtype)
    return datasets


def get_columns(group: str) -> dict[str, str]:
    """Get the path and type of each dataset of `group`, such as `relations/parents`."""
    return {f"{group}/{name}": dtype for name, dtype in _COLUMNS[group.split("/")[0]].items()}


def build_row_indexes(contents: Contents) -> Datasets:
    """List each row's terms, and its keys except foreign titles and names, which are sorted."""
    rows, row_count = np.asarray(contents.rows, np.int32), len(contents.origins)
    datasets = build_sense_index(contents.senses, row_count)
    stop, skipped_count = contents.title_terms.stop, 2 * len(contents.title_terms)
    by_row, offsets = group_indices(np.r_[rows[: stop - skipped_count], rows[stop:]], row_count)
    np.add(by_row, skipped_count, out=by_row, where=by_row >= stop - skipped_count)
    return datasets | {"index/by_row": by_row, "index/row_offsets": offsets}


def sort_by_name(keys: StringTable, groups: NDArray[np.uint16], prefixes: list[str]) -> Ids:
    """Sort the key indices by normalised name, in shards of about equal size (a sample sort)."""
    starts = np.array(list(map(len, prefixes)), np.int32)

    def pack_heads(block: slice) -> NDArray[np.uint64]:
        indices = np.arange(block.start, block.stop, block.step, dtype=np.int32)
        return _key_index.pack_name_heads(keys, indices, starts[groups[block]])

    def assign_shards(shards: Ids, block: slice) -> None:
        shards[block] = splitters.searchsorted(pack_heads(block))

    def sort_shard(indices: Ids) -> None:
        _key_index.sort_by_name(keys.take(indices), starts[groups[indices]], indices)

    sample = pack_heads(slice(0, len(keys), _SHARD_KEYS // _SAMPLES_PER_SHARD))
    splitters = np.sort(sample)[_SAMPLES_PER_SHARD::_SAMPLES_PER_SHARD]
    shards = np.empty(len(keys), np.int32)
    run_in_threads(partial(assign_shards, shards), iter_blocks(len(keys), _SHARD_KEYS))
    order, offsets = group_indices(shards, len(splitters) + 1)
    del shards
    run_in_threads(sort_shard, np.split(order, offsets[1:-1]))
    return order


def build_sense_index(senses: Senses, row_count: int) -> Datasets:
    """Invert `senses` to CSR lists of terms per row: labels first, then by descending prior."""
    # A prior is below 2, so it has 30 significant bits, which sort like it.
    prior_bits = np.asarray(senses.priors, np.float32).view(np.int32)
    order = argsort_stable((1 - senses.name_types.astype(np.int32) << 30) - prior_bits)
    by_row, offsets = group_indices(np.asarray(senses.rows[order], np.int32), row_count)
    terms = np.repeat(np.asarray(senses.terms, np.int32), np.diff(senses.offsets))
    return {"index/sense_terms": terms[order[by_row]], "index/sense_offsets": offsets}


def group_keys(contents: Contents) -> tuple[NDArray[np.uint16], dict[str, Any]]:
    """Group the keys by language and kind, such as `de:` or `dewiki:`. Ids are the group ''.

    Returns each key's group, and the root attributes, which list the groups and count their keys.
    """
    raw_prefixes, prefix_indices = _key_index.index_prefixes(contents.keys)
    # `en://` is the word `//`, while `http://` starts an id.
    prefixes = [raw.removesuffix("//") if split_key(raw).language else "" for raw in raw_prefixes]
    distinct, indices = np.unique(["", *prefixes], return_inverse=True)
    groups = indices[1:].astype(np.uint16)[prefix_indices]
    return groups, contents.attributes | {
        "groups": distinct.tolist(),
        "counts": _count_contents(contents, groups, distinct.tolist()),
        "statement_types": contents.statements.types,
        "title_terms": [contents.title_terms.start, contents.title_terms.stop],
        "format_version": FORMAT_VERSION,
    }


def estimate_key_bytes(lengths: Integers) -> Integers:
    """Estimate the size of keys of `lengths` bytes in the indexes and `/keys` (8-byte aligned)."""
    return 27 + 32 + (lengths + 7) // 8 * 8


def estimate_vector_bytes(row_counts: Integers, dimensions: int, dtype: str) -> Integers:
    """Estimate the size of `row_counts` vectors with their scales, sketches and rotation matrix."""
    row_bytes = dimensions * np.dtype(dtype).itemsize + 4 * (dtype == "int8")
    index_bytes = (row_counts + 32 * dimensions) * -(-max(dimensions, sketches.MIN_BITS) // 8)
    return np.asarray(row_counts * row_bytes + index_bytes * (row_counts >= sketches.MIN_ROWS))


def compute_norms(vectors: NDArray[Any]) -> Floats:
    """Compute the L2 norm of each row, in float32."""
    vectors = np.asarray(vectors, np.float32)
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _count_contents(contents: Contents, groups: Integers, prefixes: list[str]) -> dict[str, Any]:
    """Count rows by kind and origin, and keys by language."""
    row_count, term_rows = len(contents.origins), 0
    counts, has_space = np.zeros((3, len(prefixes)), np.int64), contents.keys.has_byte(ord(" "))
    for totals, subset in zip(counts, (groups, groups[:row_count], groups[has_space]), strict=True):
        for block in iter_blocks(len(subset), _SHARD_KEYS):  # `bincount` copies its input
            totals += np.bincount(subset[block], minlength=len(prefixes))
    key_counts, row_counts, phrase_counts = counts.tolist()
    languages: dict[str, dict[str, int]] = {}
    for group, (scheme, language, _) in enumerate(map(split_key, prefixes[1:]), 1):
        entry = languages.setdefault(language, {"terms": 0, "multi_word_terms": 0, "titles": 0})
        if scheme == "term":
            entry.update(terms=key_counts[group], multi_word_terms=phrase_counts[group])
            term_rows += row_counts[group]
        else:
            entry.update(titles=key_counts[group])
    bits = [(name.lower(), flag.value) for name, flag in Origin.__members__.items()]
    return {
        "rows": row_count,
        "keys": len(contents.keys),
        "term_rows": term_rows,
        "entity_rows": row_count - term_rows,
        "origins": {name: int(np.count_nonzero(contents.origins & bit)) for name, bit in bits},
        "languages": dict(sorted(languages.items(), key=lambda item: -item[1]["terms"])),
    }
