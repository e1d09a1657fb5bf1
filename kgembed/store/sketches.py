"""Binary sketches of a few hundred bits per row, which prefilter a nearest-neighbour search.

A sketch holds the signs of a randomly rotated vector, as in RaBitQ (Gao and Long 2024). The
rotation makes the error of the estimated cosine independent of the data.
"""

from functools import cache, reduce

import numpy as np

from kgembed.core.arrays import Bytes, Floats

LANES = 32  # rows whose bytes are interleaved, so that one instruction reads a byte of each
MIN_BITS = 256  # a shorter vector is padded first, since the error depends on the bits alone
MIN_ROWS = 4096  # below this, an exhaustive search is faster than setting up a scan

_SIGNS = np.array([[1 if code >> bit & 1 else -1 for code in range(16)] for bit in range(4)], "f4")
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], "f4") / 2**0.5] * 3)


def rotate_rows(vectors: Floats) -> Floats:
    """Rotate `vectors`, zero-padded to whole bytes, by sign flips and a Kronecker product.

    That takes half the time of a product with `make_rotation`, and gives sketches as accurate.
    """
    bits = -(-max(dimensions := vectors.shape[1], MIN_BITS) // 8) * 8
    if dimensions < MIN_BITS:  # parts that are mere padding would only duplicate the bits
        return np.asarray(vectors @ _make_factor(bits)[:dimensions])
    padded, factor = np.zeros((len(vectors), bits), np.float32), _make_factor(bits // 8)
    np.multiply(vectors, _make_signs(dimensions)[0], out=padded[:, :dimensions])
    parts = (padded.reshape(-1, bits // 8) @ factor).reshape(-1, 8, bits // 8)
    return np.reshape(_HADAMARD @ parts, padded.shape)


@cache
def _make_signs(size: int) -> Floats:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (3, size))


@cache
def _make_factor(size: int) -> Floats:
    """Make a rotation from sign flips and Hartley transforms. QR would depend on the threads."""
    factor = np.eye(size)
    for signs in _make_signs(size):
        spectrum = np.fft.fft(factor * signs, norm="ortho")
        factor = spectrum.real - spectrum.imag
    return factor.astype(np.float32)


def make_rotation(dimensions: int) -> Floats:
    """Make the (`dimensions`, bits) matrix of `rotate_rows`."""
    return rotate_rows(np.eye(dimensions, dtype=np.float32))


def compute_sketches(vectors: Floats, rotation: Floats | None = None) -> Bytes:
    """Pack the signs of `vectors @ rotation`, or of `rotate_rows`, into a (rows, bytes) array."""
    rotated = rotate_rows(vectors) if rotation is None else vectors @ rotation
    return np.packbits(rotated > 0, axis=1, bitorder="little")


def build_tables(rotated: Floats) -> tuple[Bytes, Floats, Floats]:
    """The lookup tables of a scan, for rotated queries q of shape (queries, bits).

    For a sketch s, the entries of its nibbles sum to `offset + scale * q·s`. Returns the
    tables (queries, nibbles, 16), the offsets and the scales.
    """
    padded = np.zeros((len(rotated), -(-rotated.shape[1] // 8) * 8), np.float32)
    padded[:, : rotated.shape[1]] = rotated
    groups = padded.reshape(len(padded), -1, 4)
    bounds = np.abs(groups) @ np.ones(4, np.float32)
    scales = min(127, 0xFFFF // groups.shape[1]) / np.maximum(2 * bounds.max(axis=1), 1e-20)
    tables = (groups.reshape(-1, 4) @ _SIGNS).reshape(*bounds.shape, 16)
    tables += bounds[..., None]
    tables *= scales[:, None, None]
    return np.rint(tables).astype(np.uint8), scales * bounds.sum(axis=1), scales


def interleave_rows(sketches: Bytes) -> Bytes:
    """Reshape (rows, bytes) to (groups, bytes, `LANES`), zero-padding the last group."""
    padded = np.pad(sketches, ((0, -len(sketches) % LANES), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, LANES, sketches.shape[1]).transpose(0, 2, 1))
