from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

class StringTable:
    """Distinct strings, indexed from 0 in insertion order."""

    def __init__(self, strings: Iterable[str] = ()) -> None: ...
    @staticmethod
    def from_arrays(data: NDArray[np.uint8], offsets: NDArray[np.int64]) -> StringTable:
        """Wrap the arrays of `to_arrays`, which are neither copied nor modified."""
    def to_arrays(self) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """Return the concatenated UTF-8 bytes and the `len(self) + 1` offsets into them."""
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> str: ...
    def __iter__(self) -> Iterator[str]: ...
    def __contains__(self, text: object) -> bool: ...
    def add(self, text: str) -> int:
        """Return the index of `text`, inserting it if it is absent."""
    def find(self, text: str) -> int:
        """Return the index of `text`, or -1."""
    def add_all(self, strings: Iterable[str]) -> NDArray[np.int32]:
        """`add` for each string. Another table is merged without making Python objects."""
    def find_all(self, strings: Iterable[str]) -> NDArray[np.int32]:
        """`find` for each string, or for each string of another table."""
    def get_all(self, indices: ArrayLike) -> list[str]:
        """Get the strings at `indices`."""
    def take(self, indices: ArrayLike, skipped: int = 0, prefix: str = "") -> StringTable:
        """Copy the strings at `indices`, replacing their first `skipped` bytes by `prefix`.

        Here and below, the result may contain duplicates, and must then only be read.
        """
    def add_prefix(self, prefix: str) -> StringTable: ...
    def map_lines(self, convert: Callable[[str], str]) -> StringTable:
        """Apply `convert` to batches of strings joined as lines. Line breaks become spaces."""
    def split(self, separators: bytes) -> tuple[StringTable, NDArray[np.int32]]:
        """Split at the ASCII `separators`. Returns the words, and each string's word count."""
    def get_lengths(self) -> NDArray[np.int64]:
        """Get the length of each string, in bytes."""
    def has_byte(self, value: int) -> NDArray[np.bool_]: ...
    def has_prefix(self, prefix: str) -> NDArray[np.bool_]: ...

def gather_strings(
    tables: Sequence[StringTable],
    selections: Sequence[ArrayLike],
    *,
    map_tables: Callable[[Callable[[int], None], range], Iterable[None]] = ...,
) -> StringTable:
    """Concatenate `tables[i].take(selections[i])` without copies. `map_tables` may use threads."""

def pack_strings(strings: Iterable[str]) -> StringTable:
    """Store `strings` with their duplicates, in a table that must only be read."""
