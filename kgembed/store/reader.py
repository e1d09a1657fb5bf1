"""Memory-maps a space, and verifies its checksums."""

import io
import json
import mmap
import os
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np
from isal.isal_zlib import crc32  # five times as fast as zlib's
from numpy.typing import NDArray

from kgembed.core import progress
from kgembed.core.arrays import iter_blocks
from kgembed.core.errors import InputError
from kgembed.io.streams import StrPath, require_file
from kgembed.store import layout
from kgembed.store._checked_array import CheckedArray
from kgembed.store.stored_space import FileBytes, StoredSpace

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_PICKLE_LABEL = Path("the pickled space")
_REMEDY = "give a file that `kgembed expand` or `train` wrote"


def is_space(path: StrPath) -> bool:
    """Whether `path` has the HDF5 signature. `open_space` then reads it, or says why it cannot."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def open_space(path: StrPath) -> StoredSpace:
    """Memory-map the space at `path`. Only its metadata is read eagerly."""
    if not is_space(path := require_file(path)):
        raise InputError(
            f"{path}: not a kgembed space; {_REMEDY}. "
            "`kgembed expand --init PATH` converts a Wikipedia2Vec text model"
        )
    # One handle serves the metadata and the mapping, in case the file is replaced meanwhile.
    with path.open("rb") as handle:
        _acquire_read_lock(path, handle.fileno())
        return _open_file(handle, mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ), path)


def open_bytes(data: FileBytes) -> StoredSpace:
    """Open a space from `data`, the `file_bytes` of another one. Its `path` is None."""
    return _open_file(io.BytesIO(data := bytes(data)), data, None)


def _open_file(handle: BinaryIO, memory: FileBytes, path: Path | None) -> StoredSpace:
    label = path or _PICKLE_LABEL
    try:
        with h5py.File(handle, "r") as file:
            version = file.attrs.get("format_version")
            if isinstance(version, np.integer) and version > layout.FORMAT_VERSION:
                raise InputError(
                    f"{label}: has format version {version}, and this kgembed reads up to "
                    f"{layout.FORMAT_VERSION}; upgrade kgembed"
                )
            if version is None or layout.CHECKSUMS not in file:
                problem = "an HDF5 file, but not a finished kgembed space"
                raise InputError(f"{label}: {problem}; {_REMEDY}")
            return _load_space(file, memory, path)
    except InputError:
        raise
    except (OSError, KeyError, ValueError, RuntimeError, TypeError, AttributeError) as error:
        # h5py maps HDF5's failures to all of these, and returns None for a broken link.
        raise _make_damage_error(label, "cut off or damaged") from error


def _acquire_read_lock(path: Path, descriptor: int) -> None:
    """Take the shared lock of an HDF5 reader. The mapping's duplicate of `descriptor` keeps it."""
    if sys.platform == "win32" or os.environ.get("HDF5_USE_FILE_LOCKING") in ("FALSE", "0"):
        return
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise InputError(f"{path}: is open for writing; close it in that program first") from error
    except OSError:  # a file system without locks
        pass


def _load_space(file: h5py.File, memory: FileBytes, path: Path | None) -> StoredSpace:
    """Wrap the datasets of `file`, whose bytes are `memory`."""
    arrays, label = {}, path or _PICKLE_LABEL
    fingerprint = vector_checksum = int(file["vectors"].attrs["crc32"])
    for entry, checksums in file[layout.CHECKSUMS].items():
        name = entry.replace(".", "/")
        block_checksums = map_dataset(checksums, memory)
        fingerprint = crc32(block_checksums.data, fingerprint)
        make_error = partial(_make_damage_error, label, f"/{name} is damaged")
        arrays[name] = CheckedArray(map_dataset(file[name], memory), block_checksums, make_error)
    attributes = {name: _decode_attribute(value) for name, value in file.attrs.items()}
    vectors, offset = map_dataset(file["vectors"], memory), file["vectors"].id.get_offset()

    def release_vectors() -> None:
        if sys.platform != "win32" and offset is not None and isinstance(memory, mmap.mmap):
            memory.madvise(mmap.MADV_DONTNEED, offset - offset % mmap.PAGESIZE, vectors.nbytes)

    @cache
    def verify_vectors() -> None:
        checksum, blocks = 0, list(iter_blocks(len(vectors)))
        for block in progress.track_items("Verifying vectors", blocks, len(blocks)):
            checksum = crc32(vectors[block].data, checksum)
            release_vectors()
        if checksum != vector_checksum:
            raise _make_damage_error(label, "/vectors is damaged")

    extras = fingerprint, memory, release_vectors, verify_vectors
    return StoredSpace(path and path.resolve(), vectors, arrays, attributes, *extras)


def verify_space(path: StrPath) -> None:
    """Verify the checksums of all datasets that queries read, or raise `InputError`.

    The references in `/keys`, for other programs, are skipped: HDF5 can hang on damaged strings.
    """
    stored = open_space(path)
    for array in stored.arrays.values():
        array[:]  # reading a block checks it
    stored.verify_vectors()


def map_dataset(dataset: h5py.Dataset, memory: FileBytes) -> NDArray[Any]:
    """View `dataset` in `memory`, the bytes of its file."""
    offset = dataset.id.get_offset()
    if offset is None:  # empty, or compressed afterwards by a tool such as h5repack
        return np.asarray(dataset[...])
    return np.frombuffer(memory, dataset.dtype, dataset.size, offset).reshape(dataset.shape)


def _decode_attribute(value: Any) -> Any:
    """Decode a JSON or integer attribute. One that another program added is passed through."""
    if not isinstance(value, bytes):
        return np.asarray(value).tolist()
    try:
        return json.loads(value)
    except ValueError:
        return value.decode(errors="replace")


def _make_damage_error(path: Path, problem: str) -> InputError:
    return InputError(f"{path}: {problem}; copy or build the space again")
