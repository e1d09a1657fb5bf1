"""Numeric kernels: top-k selection, CSLS, the sketch scan and row sums."""
