"""Reads and writes the HDF5 file of a space."""

from kgembed.store.reader import is_space, open_bytes, open_space, verify_space
from kgembed.store.stored_space import StoredSpace
from kgembed.store.writer import write_space

__all__ = ["StoredSpace", "is_space", "open_bytes", "open_space", "verify_space", "write_space"]
