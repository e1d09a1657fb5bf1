"""Exchanges large data with workers through scratch files."""

import mmap
import pickle
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from kgembed.core.errors import InputError

_ALIGNMENT = 64  # bytes


def share_function[T, R](function: Callable[[T], R], scratch: Path) -> Callable[[T], R]:
    """Return an equivalent of `function` whose pickle is small: its arrays are in a scratch file.

    They are mapped read-only, so the processes of one machine share their pages.
    """
    import cloudpickle  # installed with Dask; unlike pickle, it accepts closures

    buffers: list[pickle.PickleBuffer] = []
    pickled, ranges = cloudpickle.dumps(function, 5, buffer_callback=buffers.append), []
    with (path := scratch / f"shared-{uuid.uuid4()}").open("wb") as file:
        for buffer in buffers:
            start = file.tell()
            ranges.append(slice(start, start + file.write(buffer.raw())))
            file.write(bytes(_ALIGNMENT - file.tell() % _ALIGNMENT))

    def call_shared(task: T) -> Any:
        with _require_access(path).open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return pickle.loads(pickled, buffers=[data[part] for part in ranges])(task)

    return call_shared


def spill_records(scratch: Path, records: Iterable[object]) -> Path:
    """Stream `records` to a new file in `scratch`. A task that is rerun gets another file."""
    write_records(path := _require_access(scratch) / f"chunk-{uuid.uuid4()}", records)
    return path


def consume_records(path: Path) -> Iterator[Any]:
    """Like `read_records`, and then delete `path`."""
    yield from read_records(path)
    path.unlink()


def write_records(path: Path, records: Iterable[object]) -> None:
    """Stream `records` to the scratch file `path`."""
    with path.open("wb") as file:
        for record in records:
            pickle.dump(record, file)


def read_records(path: Path) -> Iterator[Any]:
    """Yield the records that `write_records` wrote to `path`."""
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


def _require_access(path: Path) -> Path:
    if path.exists():
        return path
    remedy = "put the inputs and the output in a directory that has the same path on all machines"
    raise InputError(f"a worker cannot access {path}; {remedy}")
