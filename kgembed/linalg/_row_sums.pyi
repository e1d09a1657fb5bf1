from kgembed.core.arrays import Floats, Ids, Longs

def compute_damped_cosines(
    unit_vectors: Floats, indices: Longs, sums: Floats, sum_indices: Longs, smoothing: float
) -> Floats:
    """Compute `unit_vectors[indices] · s / sqrt(|s|² + smoothing²)` for `s = sums[sum_indices]`."""

def add_rows(
    totals: Floats, offsets: Longs, rows: Ids, vectors: Floats, weights: Floats | None = None
) -> None:
    """Add `vectors[rows[offsets[i]:offsets[i + 1]]]`, times `weights`, to `totals[i]`. Skip -1."""
