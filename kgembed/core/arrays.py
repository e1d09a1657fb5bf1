"""Array type aliases, index operations, and memory-mapped storage of dataclasses of arrays."""

import ctypes
import dataclasses
import json
import mmap
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_type_hints
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from kgembed.core.strings import StringTable, gather_strings

type Floats = NDArray[np.float32]
type Shorts = NDArray[np.int16]
type Ids = NDArray[np.int32]
type Longs = NDArray[np.int64]
type Bytes = NDArray[np.uint8]
type Mask = NDArray[np.bool_]
type Integers = NDArray[np.integer[Any]]

BLOCK_ROWS = 1 << 14
CACHED_ROWS = 1 << 10  # small enough for numpy's temporaries to stay in the CPU cache
_CHAIN_DOUBLINGS = 6  # follows chains of up to 64 steps
_memory_maps: WeakSet[mmap.mmap] = WeakSet()


def iter_blocks(count: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """Yield slices of at most `size` that cover `count` rows, to bound the size of temporaries."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def normalise_rows(matrix: NDArray[np.floating[Any]]) -> Floats:
    """L2-normalise `matrix` along its last axis, as float32. A zero vector stays zero."""
    matrix = np.asarray(matrix, np.float32)
    norms = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))[..., None]
    return np.asarray(matrix / np.maximum(norms, np.float32(1e-20)))


def build_offsets(group_indices: Integers, group_count: int) -> Longs:
    """Build the `group_count + 1` CSR offsets of the items sorted by `group_indices`."""
    return np.concatenate([[0], np.cumsum(np.bincount(group_indices, minlength=group_count))])


def expand_offsets(offsets: Integers) -> Ids:
    """Expand CSR `offsets` to each item's group index: the inverse of `build_offsets`."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def pack_pairs(first: Integers, second: Integers) -> Longs:
    """Pack pairs of 32-bit integers into int64 values that sort in the pairs' order."""
    return np.asarray(first.astype(np.int64) << 32 | second, np.int64)


def unpack_pairs(pairs: Longs) -> tuple[Ids, Ids]:
    """Split int64 `pairs` into two int32 arrays: the inverse of `pack_pairs`."""
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)


def mark_indices(size: int, *indices: Integers) -> Mask:
    """Return a mask of `size` entries that is set at all `indices`."""
    mask = np.zeros(size, bool)
    for part in indices:
        mask[part] = True
    return mask


def invert_indices(indices: Integers, size: int) -> Ids:
    """For each number below `size`: its position in the distinct `indices`, or -1."""
    positions = np.full(size, -1, np.int32)
    positions[indices] = np.arange(len(indices), dtype=np.int32)
    return positions


def mark_run_starts(values: Integers) -> Mask:
    """Mark each element of `values` that differs from its predecessor."""
    is_start = np.ones(len(values), bool)
    is_start[1:] = values[1:] != values[:-1]
    return is_start


def sort_unique[Number: np.integer[Any]](values: NDArray[Number]) -> NDArray[Number]:
    """Equivalent to `np.unique(values)`, and several times as fast as its hash table."""
    values = np.sort(values)
    return values[mark_run_starts(values)]


def argsort_stable(values: Integers) -> Ids:
    """A stable `np.argsort` of the 32-bit `values`, several times as fast as numpy's."""
    pairs = pack_pairs(values, np.arange(len(values), dtype=np.int32))
    pairs.sort()
    return pairs.astype(np.int32)


def reindex_by_first_use(table: StringTable, indices: Ids) -> tuple[StringTable, Ids]:
    """Keep the strings of `table` that occur in `indices`, in order of first occurrence.

    Returns the new table, and for each old index the new one or -1.
    """
    used = indices[np.sort(np.unique(indices, return_index=True)[1])]
    return table.take(used), invert_indices(used, len(table))


def concatenate_tables(tables: Sequence[StringTable]) -> StringTable:
    """Concatenate `tables`, with their duplicates, into a table that must only be read."""
    if len(tables) == 1:
        return tables[0]
    return gather_strings(tables, [np.arange(len(table), dtype=np.int32) for table in tables])


def resolve_chains(targets: Ids) -> Ids:
    """Follow the redirects `i -> targets[i]` to their ends. A chain into a cycle maps to `i`."""
    ends = targets
    for _ in range(_CHAIN_DOUBLINGS):
        ends = ends[ends]
    return np.where(targets[ends] == ends, ends, np.arange(len(targets), dtype=np.int32))


def estimate_zipf_frequencies(
    order: Integers, groups: Integers, rank_offset: Integers | int
) -> Floats:
    """Estimate relative frequencies by Zipf's law, as 0.1 / (rank + `rank_offset`).

    `order` lists the items, most frequent first. Ranks count from 0 within each of `groups`.
    """
    order = order[argsort_stable(groups[order])]
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return (0.1 / (ranks + rank_offset)).astype(np.float32)


def save_arrays(record: Any, directory: Path) -> None:
    """Save `record`, a dataclass of arrays, string tables, JSON values and such dataclasses.

    An array that is already mapped from `<field>.npy` in `directory` is only flushed, so a stage
    can fill one that is larger than memory with `numpy.lib.format.open_memmap`. Likewise, a
    nested dataclass that was saved to its subdirectory earlier is kept.
    """
    directory.mkdir(parents=True, exist_ok=True)
    json_values = {}
    for field in dataclasses.fields(record):
        value, path = getattr(record, field.name), directory / f"{field.name}.npy"
        if isinstance(value, np.memmap) and path.exists() and path.samefile(str(value.filename)):
            value.flush()
        elif isinstance(value, np.ndarray):
            np.save(path, value)
        elif isinstance(value, StringTable):
            data, offsets = value.to_arrays()
            np.save(directory / f"{field.name}.data.npy", data)
            np.save(directory / f"{field.name}.offsets.npy", offsets)
        elif dataclasses.is_dataclass(value):
            if not (directory / field.name / "values.json").exists():
                save_arrays(value, directory / field.name)
        else:
            json_values[field.name] = value
    (directory / "values.json").write_text(json.dumps(json_values), "utf-8")


def load_arrays[Record](record_type: type[Record], directory: Path) -> Record:
    """Memory-map, read-only, the `record_type` that `save_arrays` wrote to `directory`."""

    def map_array(name: str) -> Any:
        array = np.load(directory / f"{name}.npy", mmap_mode="r")
        _memory_maps.add(array.base)
        return array.view(np.ndarray)

    values = json.loads((directory / "values.json").read_text("utf-8"))
    for name, hint in get_type_hints(record_type).items():
        if hint is StringTable:
            data, offsets = map_array(f"{name}.data"), map_array(f"{name}.offsets")
            values[name] = StringTable.from_arrays(data, offsets)
        elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
            values[name] = load_arrays(hint, directory / name)
        elif name not in values:
            values[name] = map_array(name)
    return record_type(**values)


def spill_arrays[Record](record: Record, directory: Path) -> Record:
    """Save `record` to `directory`, and return a memory-mapped copy to use in its place."""
    save_arrays(record, directory)
    return load_arrays(type(record), directory)


def release_pages() -> None:
    """Return freed memory and the pages of `load_arrays` to the system. Those reload on access."""
    if hasattr(mmap, "MADV_DONTNEED"):  # Windows has no such call
        for mapping in list(_memory_maps):
            mapping.madvise(mmap.MADV_DONTNEED)
    # glibc keeps what threads have freed in their arenas: 2 GB, after reading a large wiki.
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(ctypes.c_size_t(0))
