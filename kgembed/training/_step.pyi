import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Shorts
from kgembed.training.text_model import NegativeSampler

BLOCK_COLUMNS: int  # a matrix's width is a multiple of this
PATHS: tuple[str, ...]  # the SIMD paths that this machine can run, widest last

class Stepper:
    """One thread's lock-free (Hogwild) SGD state for two shared fixed-point matrices.

    `scale` converts a dot product of their integers, which must be below 2**31, to a logit.
    """

    product_count: int  # dot products computed so far

    def __init__(
        self,
        inputs: Shorts,
        outputs: Shorts,
        negatives: NegativeSampler,
        *,
        rate: float,
        seed: int,
        scale: float,
        path: str | None = None,
    ) -> None: ...

def build_alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """A (len(weights), 2) table of thresholds and aliases, for sampling in constant time."""
