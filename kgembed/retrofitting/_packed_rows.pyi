from numpy import ndarray

from kgembed.core.arrays import Floats, Ids, Longs, Shorts
from kgembed.core.build_constants import BuildConstants
from kgembed.retrofitting.translation_pairs import Rankings
from kgembed.training.matrices import Edges

class PackedRows:
    """Row `i` has the direction `directions[slots[i]]` and the norm `norms[i]`.

    So a short row is as precise as a long one. Arithmetic is in float32, and rounding is
    stochastic, by `seed`. `path` is one of `training._step.PATHS`.
    """

    def __init__(
        self, directions: Shorts, slots: Ids, norms: Floats, seed: int = 0, path: str | None = None
    ) -> None: ...
    def load(self, indices: Ids) -> Floats:
        """The padded rows at `indices`."""

    def store(self, indices: Ids, values: Floats) -> None:
        """Set the rows at `indices` to `values`, which need no padding."""

    def compute_cosines(self, left: Ids, right: Ids) -> Floats:
        """The cosine of the rows `left[i]` and `right[i]` for each `i`; 0 for a zero row."""

    def update(
        self, observed: PackedRows, edges: Edges, nodes: Ids, first_result: int, smoothing: float
    ) -> None:
        """Sum each node's `observed` row and weighted neighbours into row `first_result + i`.

        `nodes` are ascending, and each reads the results of those before it. A sum of norm `n` gets
        the norm `n / (n + smoothing)`, so that a weakly supported row has little influence.
        """

def train_rankings(
    rows: PackedRows, rate_factors: Floats, rankings: Rankings, rate: float, loss: BuildConstants
) -> None:
    """One SGD step for each anchor of `rankings`, on unit `rows`, at `rate * rate_factors[row]`."""

def train_pairs(
    rows: PackedRows, pairs: Ids, weights: Floats, rate: float, *loss: float, frozen_count: int = 0
) -> None:
    """One step on the logistic loss of `scale * dot + bias` for each column of the (2, n) `pairs`.

    `loss` is the scale and the bias, both 0 by default. A positive weight attracts, and a negative
    one repels. The first `frozen_count` rows are fixed.
    """

def sum_sentences(rows: PackedRows, words: ndarray, tokens: Ids, bounds: Longs) -> Floats:
    """The padded sum of the `words` in `tokens[start:end]`, for each of `bounds`, shape (n, 2)."""

def update_rows(
    rows: PackedRows, words: ndarray, tokens: Ids, bounds: Longs, descents: PackedRows, *part: int
) -> None:
    """Take an AdaGrad step. `descents` has the negative gradient by each sum.

    `part` is a part count and an index, and selects the rows by their remainder.
    """
