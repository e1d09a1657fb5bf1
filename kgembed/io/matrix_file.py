"""An on-disk matrix, read and written in blocks so that it never counts as resident memory."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kgembed.core.arrays import Floats, Integers, Longs, Shorts, iter_blocks

_GATHER_BLOCK_ROWS = 2048  # reading a scattered row also maps the pages around it


class MatrixFile:
    """A headerless, row-major matrix with `dimensions` columns, which is read as float32.

    With `scale`, it is written and stored as int16, and a value is its integer divided by `scale`.
    """

    def __init__(self, path: Path, dimensions: int, scale: float | None = None) -> None:
        self.path, self.dimensions, self._scale = path, dimensions, scale
        self._dtype = np.dtype(np.int16 if scale else np.float32)
        self._row_bytes = dimensions * self._dtype.itemsize

    def write(self, parts: Iterable[Floats | Shorts]) -> None:
        """Overwrite the file with the concatenated rows of `parts`."""
        with self.path.open("wb") as file:
            for part in parts:
                for block in iter_blocks(len(part)):
                    file.write(np.ascontiguousarray(part[block], self._dtype).data)

    def __len__(self) -> int:
        return self.path.stat().st_size // self._row_bytes

    def __getitem__(self, rows: slice | Integers) -> Floats:
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            count = max(stop - start, 0) * self.dimensions
            values = np.fromfile(self.path, self._dtype, count, offset=start * self._row_bytes)
            values = values.reshape(-1, self.dimensions)
        else:
            values = np.empty((len(rows), self.dimensions), self._dtype)
            for block in iter_blocks(len(rows), _GATHER_BLOCK_ROWS):
                mapped = np.memmap(self.path, self._dtype, "r").reshape(-1, self.dimensions)
                values[block] = mapped[rows[block]]
        return np.asarray(values / np.float32(self._scale) if self._scale else values, np.float32)


class EmbeddedMatrix(MatrixFile):
    """Read-only float32 rows at byte `offsets` of an input file, which need not be copied.

    `check_unchanged` is called after each read, and raises if the file is no longer the same.
    """

    def __init__(
        self, path: Path, dimensions: int, offsets: Longs, check_unchanged: Callable[[], None]
    ) -> None:
        super().__init__(path, dimensions)
        self._offsets, self._check_unchanged = offsets, check_unchanged

    def write(self, parts: Iterable[Floats | Shorts]) -> None:
        raise TypeError(f"{self.path} is an input, and must not be overwritten")

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, rows: slice | Integers) -> Floats:
        offsets = self._offsets[rows]
        values = np.empty((len(offsets), self._row_bytes), np.uint8)
        try:
            for block in iter_blocks(len(offsets), _GATHER_BLOCK_ROWS):
                mapped = np.memmap(self.path, np.uint8, "r")
                values[block] = sliding_window_view(mapped, self._row_bytes)[offsets[block]]
        finally:
            self._check_unchanged()
        return values.view(np.float32)
