from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgembed.core.arrays import Ids, Longs
from kgembed.core.strings import StringTable
from kgembed.store._checked_array import CheckedArray

def index_prefixes(keys: StringTable) -> tuple[list[str], Ids]:
    """Return the distinct prefixes of `keys` (`de:`, `http://`), and each key's prefix index."""

def build_hash_slots(keys: StringTable, slot_count: int) -> Ids:
    """Build an open-addressing hash table of key indices, with -1 in the empty slots."""

def encode_heap(
    keys: StringTable, first: int, stop: int, bounds: Longs, address: int
) -> tuple[NDArray[np.uint64], NDArray[np.uint32], Longs]:
    """Encode `keys[first:stop]` as HDF5 heap collections at word `bounds` from the byte `address`.

    Returns the words, HDF5's references to the keys, and the word offset of every eighth key.
    """

def pack_name_heads(keys: StringTable, indices: Ids, name_starts: Ids) -> NDArray[np.uint64]:
    """Pack the first eight bytes of each normalised name at `indices` into a big-endian number."""

def sort_by_name(keys: StringTable, name_starts: Ids, indices: Ids) -> None:
    """Sort `indices[i]` by the normalised name that starts at byte `name_starts[i]` of key `i`."""

class KeyIndex:
    """The keys of a space, by their indices in `/keys`. Bytes in 64-bit words are a heap."""

    def __init__(self, *arrays: CheckedArray, prefixes: list[str]) -> None:
        """`arrays` are the keys' bytes, then `key_offsets`, `slots`, `by_name` and `groups`."""
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> str: ...
    def get_all(self, indices: ArrayLike) -> list[str]:
        """Get the keys at `indices`."""
    def take(self, indices: ArrayLike) -> StringTable:
        """Copy the keys at `indices` into a table."""
    def find(self, key: str) -> int:
        """Return the index of `key`, or -1."""
    def find_all(self, keys: Iterable[str]) -> Ids:
        """`find` for each key."""
    def find_by_name(self, name: str, prefix: bool = False) -> Ids:
        """Find the keys, in any language, whose normalised name equals or has the prefix `name`."""
    def narrow_range(self, name: str, low: int, high: int) -> tuple[int, int, bool]:
        """Narrow the sorted positions `low:high` to the normalised names that start with `name`.

        Returns the new bounds, and whether one name equals `name`.
        """
    def find_in_group(self, name: str, group: int) -> list[int]:
        """Find the keys of `group` whose normalised name equals that of `name`."""
    def match_prefix_length(self, name: str) -> int:
        """Measure the longest prefix, in bytes, that the normalised `name` shares with a key's."""
