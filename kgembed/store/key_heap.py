"""Writes the keys once, for both HDF5's string dataset `/keys` and the mapped index.

HDF5 keeps variable-length strings in global heap collections, which a dataset refers to by
address (HDF5 File Format Specification, III.E). Here those collections are the contents of
`/index/key_heap`, which saves a second copy, and a Python object for each key.
"""

from collections.abc import Callable
from typing import Any

import h5py
import numpy as np
from numpy.typing import DTypeLike, NDArray

from kgembed.core import progress
from kgembed.core.arrays import Longs, iter_blocks
from kgembed.core.strings import StringTable
from kgembed.parallel.threads import map_in_threads
from kgembed.store._checked_array import compute_checksums
from kgembed.store._key_index import encode_heap
from kgembed.store.layout import CHECKSUMS

_COLLECTION_KEYS = 1024  # HDF5 reads a whole collection for one key
_BLOCK_KEYS = 64 * _COLLECTION_KEYS
_HEADER_WORDS = 2  # of a collection, and of each object; a word has 8 bytes
_MIN_COLLECTION_WORDS = 512
_CHECKSUM_WORDS = 2048
_REFERENCE_BYTES = 16


def write_keys(file: h5py.File, keys: StringTable, write_at: Callable[[int, Any], None]) -> Longs:
    """Write `/keys` and `/index/key_heap`, and return the word offset of every eighth key there.

    `write_at` writes an array at a byte offset of the file.
    """
    blocks, offsets = list(iter_blocks(len(keys), _BLOCK_KEYS)), keys.to_arrays()[1]

    def measure_collections(block: slice) -> Longs:
        """Return the word offsets at which the collections of `block` start, and the last ends."""
        words = _HEADER_WORDS + (np.diff(offsets[block.start : block.stop + 1]) + 7) // 8
        sizes = np.add.reduceat(words, np.arange(0, len(words), _COLLECTION_KEYS))
        sizes = np.maximum(sizes + 2 * _HEADER_WORDS, _MIN_COLLECTION_WORDS)  # with a filler object
        if block.stop < len(keys):  # so that each block has its own checksums
            sizes[-1] += -sizes.sum() % _CHECKSUM_WORDS
        return np.cumulative_sum(sizes, include_initial=True)

    bounds = list(map_in_threads(measure_collections, blocks))
    block_starts = np.cumsum([0, *(ends[-1] for ends in bounds)]).tolist()
    keys_address = _allocate_dataset(file, "keys", len(keys), h5py.string_dtype())
    heap_address = _allocate_dataset(file, "index/key_heap", block_starts[-1], "<u8")

    def encode_block(index: int) -> tuple[NDArray[Any], ...]:
        block, address = blocks[index], heap_address + 8 * block_starts[index]
        encoded = encode_heap(keys, block.start, block.stop, bounds[index], address)
        return *encoded, compute_checksums(encoded[0])

    starts, checksums = [np.zeros(0, np.int64)], [np.zeros(0, np.uint32)]
    results = map_in_threads(encode_block, range(len(blocks)))
    for index, encoded in enumerate(progress.track_items("Writing keys", results, len(blocks))):
        write_at(heap_address + 8 * block_starts[index], encoded[0])
        write_at(keys_address + _REFERENCE_BYTES * blocks[index].start, encoded[1].ravel())
        starts.append(block_starts[index] + encoded[2])
        checksums.append(encoded[3])
    file.create_dataset(CHECKSUMS + "index.key_heap", data=np.concatenate(checksums))
    return np.concatenate(starts).astype(np.uint32 if block_starts[-1] < 2**32 else np.uint64)


def _allocate_dataset(file: h5py.File, name: str, length: int, dtype: DTypeLike) -> int:
    """Create a dataset whose bytes HDF5 will not write again, and return their address."""
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    address = file.create_dataset(name, (length,), dtype, dcpl=properties).id.get_offset()
    file.flush()
    return address or 0  # None if it is empty
