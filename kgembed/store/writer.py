"""Writes the HDF5 file of a space."""

import io
import json
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import h5py
import numpy as np
from isal.isal_zlib import crc32
from numpy.typing import NDArray

from kgembed.core import progress
from kgembed.core.arrays import CACHED_ROWS, Floats, iter_blocks
from kgembed.core.errors import BuildError, InputError
from kgembed.core.strings import pack_strings
from kgembed.io.streams import StrPath
from kgembed.parallel.threads import map_in_threads, submit_background
from kgembed.store import layout, sketches
from kgembed.store._checked_array import compute_checksums
from kgembed.store.contents import Contents
from kgembed.store.key_heap import write_keys
from kgembed.store.layout import CHECKSUMS, Datasets
from kgembed.store.reader import map_dataset
from kgembed.store.stored_space import StoredSpace

_MAX_CODE = 127  # of int8 vectors
_SCALE_BITS = 16  # few enough for exact products, so that quantising twice changes nothing

type _Blocks = Iterable[Floats]


class _OutputFile(io.FileIO):
    """Hides write errors from HDF5, which can crash when it closes a file after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        remainder = memoryview(data)
        try:
            while remainder and not self.failure:
                remainder = remainder[super().write(remainder) :]
        except OSError as error:
            self.failure = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0

    def write_at(self, offset: int, array: NDArray[Any]) -> None:
        """Write the bytes of `array` at `offset`, or raise `OSError`."""
        self.seek(offset)
        self.write(array.view(np.uint8))
        self.raise_deferred()

    def raise_deferred(self) -> None:
        """Raise the first deferred `OSError`, if any."""
        if self.failure:
            raise OSError(self.failure.errno, self.failure.strerror, str(self.name))


def write_space(
    path: StrPath,
    contents: Contents | Callable[[], Contents],
    dimensions: int,
    vector_blocks: _Blocks,
    dtype: str = "float32",
    row_count: int = 0,
    build_extra: Callable[[StoredSpace], Datasets] = lambda stored: {},
) -> None:
    """Write a space to `path`, with vectors as `dtype`. `vector_blocks` is in row order.

    A function as `contents` needs `row_count`. It is called after the last block, so that keys and
    vectors need not be in memory together. `build_extra` derives more datasets from the space,
    which cannot find keys by normalised name or by row yet.
    """
    shape = (row_count if callable(contents) else len(contents.origins), dimensions)
    with _OutputFile(path, "w+") as output:
        # From format 1.8 on, HDF5 keeps checksums of its own metadata.
        with h5py.File(output, "w", libver=("v108", "v108"), alignment_interval=64) as file:
            datasets = _write_vectors(file, output, shape, dtype, vector_blocks)
            contents = contents() if callable(contents) else contents
            _write_contents(file, output, contents, datasets, build_extra)
            file.flush()
            file.attrs["format_version"] = layout.FORMAT_VERSION  # last: it marks a finished file
        output.raise_deferred()


def _write_vectors(
    file: h5py.File, output: _OutputFile, shape: tuple[int, int], dtype: str, blocks: _Blocks
) -> Datasets:
    """Write `/vectors` and their sketches, and return their norms and scales."""
    vectors, (row_count, dimensions) = file.create_dataset("vectors", shape, dtype), shape
    datasets: Datasets = {"index/lengths": (norms := np.empty(row_count, np.float32))}
    if dtype == "int8":
        datasets["scales"] = scales = np.empty_like(norms)
    if has_sketches := row_count >= sketches.MIN_ROWS:
        rotation, group_count = sketches.make_rotation(dimensions), -(-row_count // sketches.LANES)
        signs = np.zeros((group_count, rotation.shape[1] // 8, sketches.LANES), np.uint8)

    def encode_block(part: tuple[slice, NDArray[Any]]) -> tuple[slice, NDArray[Any]]:
        rows, block = part
        with np.errstate(over="ignore"):
            block = np.ascontiguousarray(block, np.float32 if dtype == "int8" else dtype)
        norms[rows] = layout.compute_norms(values := np.asarray(block, np.float32))
        for row in rows.start + np.flatnonzero(~np.isfinite(norms[rows])):
            if dtype == "float16":
                raise InputError(f"row {row:,} is too large for float16; keep it as float32")
            remedy = "check the init, or lower the learning rate"
            raise BuildError(f"row {row:,} is not finite; {remedy}")
        if dtype == "int8":
            block, scales[rows] = _quantise_rows(block)
            norms[rows] = layout.compute_norms(values := block.astype(np.float32)) * scales[rows]
        if has_sketches:
            groups, lanes = np.divmod(np.arange(rows.start, rows.stop), sketches.LANES)
            signs[groups, :, lanes] = sketches.compute_sketches(values)
        return rows, block

    checksum = 0
    with progress.track_task("Writing vectors", row_count) as advance:
        for rows, block in map_in_threads(encode_block, _split_blocks(blocks, row_count)):
            vectors[rows] = block
            output.raise_deferred()
            checksum = crc32(block.data, checksum)
            advance(len(block))
    vectors.attrs["crc32"] = checksum
    if has_sketches:
        _write_datasets(file, {"index/rotation": rotation, "index/sketches": signs})
    return datasets


def _quantise_rows(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Quantise `vectors` to int8 codes and row scales, so that `codes * scales` restores them."""
    mantissas, exponents = np.frexp(np.abs(vectors).max(axis=1) / np.float32(_MAX_CODE))
    scales = np.ldexp(np.rint(np.ldexp(mantissas, _SCALE_BITS)), exponents - _SCALE_BITS)
    codes = np.rint(vectors / np.maximum(scales, np.finfo(np.float32).tiny)[:, None])
    return codes.astype(np.int8), scales


def _split_blocks(blocks: _Blocks, row_count: int) -> Iterator[tuple[slice, Floats]]:
    """Yield (row slice, block) with at most `CACHED_ROWS` rows each."""
    offset = 0
    for block in blocks:
        for part in iter_blocks(min(len(block), row_count - offset), CACHED_ROWS):
            yield slice(offset + part.start, offset + part.stop), block[part]
        offset += len(block)
    if offset != row_count:
        raise ValueError(f"vector_blocks has {offset} vectors for the {row_count} rows of contents")


def _write_contents(
    file: h5py.File,
    output: _OutputFile,
    contents: Contents,
    datasets: Datasets,
    build_extra: Callable[[StoredSpace], Datasets],
) -> None:
    """Write the keys and sort them in all threads, while other threads do the serial work."""
    if not (keys := contents.keys).to_arrays()[0].min(initial=1):  # an HDF5 string ends at a NUL
        keys = pack_strings(key.replace("\0", "␀") for key in keys)
        contents = replace(contents, keys=keys)
    get_datasets = cache(submit_background(partial(layout.build_datasets, contents)))
    get_groups = cache(submit_background(partial(layout.group_keys, contents)))
    file.flush()
    output.raise_deferred()
    mapping = mmap.mmap(output.fileno(), 0, access=mmap.ACCESS_READ)
    vectors = map_dataset(file["vectors"], mapping)

    def derive_datasets() -> Datasets:
        arrays = datasets | get_datasets() | {"index/groups": get_groups()[0]}
        extra = build_extra(StoredSpace.from_arrays(vectors, keys, arrays, get_groups()[1]))
        if hasattr(mmap, "MADV_DONTNEED"):  # reading a row makes its neighbours resident too
            mapping.madvise(mmap.MADV_DONTNEED)
        return extra

    def write_indexes() -> None:
        _write_datasets(file, datasets | get_datasets() | {"index/groups": groups})
        _write_datasets(file, layout.build_row_indexes(contents))
        os.fsync(output.fileno())

    get_extra = submit_background(derive_datasets)  # the longest serial step, so it starts first
    _write_datasets(file, {"index/key_offsets": write_keys(file, keys, output.write_at)})
    wait_for_disk = submit_background(partial(os.fsync, output.fileno()))  # it works meanwhile
    with progress.track_task("Indexing keys"):
        groups, attributes = get_groups()
        wait_for_indexes = submit_background(write_indexes)
        by_name = layout.sort_by_name(keys, groups, attributes["groups"])
        wait_for_indexes()
        wait_for_disk()
        _write_datasets(file, {"index/by_name": by_name} | get_extra())
    for name in sorted(attributes.keys() - {"format_version"}):
        # Fixed-length JSON, unlike a variable-length string, is covered by HDF5's checksums.
        is_int64 = type(value := attributes[name]) is int and abs(value) < 2**63
        file.attrs[name] = value if is_int64 else np.bytes_(json.dumps(value))


def _write_datasets(file: h5py.File, datasets: Datasets) -> None:
    for name, array in datasets.items():
        file.create_dataset(name, data=array)
        # Not `file[name] = ...`, which stores the current time in a group that it creates.
        file.create_dataset(CHECKSUMS + name.replace("/", "."), data=compute_checksums(array))
