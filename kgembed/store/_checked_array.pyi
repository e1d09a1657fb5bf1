from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

def compute_checksums(array: NDArray[Any]) -> NDArray[np.uint32]:
    """Compute the CRC-32 of each 16 KiB of the contiguous `array`."""

class CheckedArray:
    """Indexes like `array`, but raises `make_error()` if a block fails its checksum."""

    def __init__(
        self,
        array: NDArray[Any],
        checksums: NDArray[np.uint32] | None = None,
        make_error: Callable[[], Exception] = ...,
    ) -> None: ...
    def __len__(self) -> int: ...
    def find_sorted(self, value: int) -> int:
        """Binary-search a sorted int32 array for `value`. Returns its index, or -1."""
    def find_range(self, value: int, within: range | None = None) -> slice:
        """Find the run of `value` in the sorted int32 items at the indices `within`, or in all."""
    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice | NDArray[np.integer[Any]]) -> NDArray[Any]: ...
