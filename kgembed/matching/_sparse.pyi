from kgembed.core.arrays import Floats, Longs
from kgembed.matching.sparse import CsrMatrix

def select_top_products(left: CsrMatrix, right: CsrMatrix, top_k: int) -> Longs:
    """Return as packed pairs the `top_k` highest positive entries of each row of `left @ right`."""

def dot_row_pairs(left: CsrMatrix, right: CsrMatrix, rows: Longs, right_rows: Longs) -> Floats:
    """Return the dot product of `left[rows[i]]` and `right[right_rows[i]]` for each `i`."""

def align_words(left: CsrMatrix, right: CsrMatrix, links: CsrMatrix) -> tuple[Floats, Floats]:
    """For each entry of `left` and `right`, return its strongest links into the other's same row.

    `links` has a row for each column of `left`, and values of shape (entries, channels). The
    results have shape (entries, channels), maximised per channel.
    """
