import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Bytes, Floats, Ids

def scan_sketches(codes: Bytes, tables: Bytes, simd: bool = True) -> NDArray[np.uint16]:
    """Sum `tables[i, nibble i]` over the nibbles of each sketch in `codes` (groups, bytes, 32)."""

def scan_top_k(codes: Bytes, tables: Bytes, row_count: int, rows: Ids) -> None:
    """Fill `rows[query]` with the top sketches under `tables[query]`, of the first `row_count`."""

def merge_top_k(scores: Floats, first_column: int, columns: Ids, values: Floats) -> None:
    """Merge `scores` into the descending `values` (rows, k), and their indices into `columns`."""
