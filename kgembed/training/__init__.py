"""Trains text vectors: skip-gram with negative sampling, and the shared SGD kernels."""
