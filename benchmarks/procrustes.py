"""The supervised baseline: orthogonal Procrustes on a training dictionary, with CSLS retrieval."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kgembed.core.arrays import iter_blocks, normalise_rows
from kgembed.core.keys import split_key
from kgembed.evaluation import Embedding
from kgembed.language.normalise import fold_case
from kgembed.sources.vectors import open_vectors

CSLS_NEIGHBOURS = 10
CENTRING_ROWS = 20_000  # rows; centring on a long tail would cost six points of P@1
# For speed, CSLS reranks only each word's nearest candidates by cosine, and measures their
# hubness among the other language's most frequent words.
SHORTLIST_SIZE, HUBNESS_ROWS = 30, 50_000


def read_first_rows(path: Path, language: str, count: int) -> tuple[list[str], np.ndarray]:
    with open_vectors(path, language, count) as file:
        keys, rows = zip(*((keys, block.copy()) for keys, block in file.blocks()), strict=True)
    return [key for block_keys in keys for key in block_keys], np.concatenate(rows)


class Vocabulary:
    """A file's first `count` rows, centred and normalised; the most frequent case variant wins."""

    def __init__(self, path: Path, language: str, count: int) -> None:
        self.language = language
        self.keys, rows = read_first_rows(path, language, count)
        rows = normalise_rows(rows)
        self.matrix = normalise_rows(rows - rows[:CENTRING_ROWS].mean(axis=0))
        self._rows: dict[str, int] = {}
        for row, key in enumerate(self.keys):
            self._rows.setdefault(fold_case(split_key(key).name, language), row)

    def find_rows(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._rows.get(fold_case(word, self.language), -1) for word in words])


class Procrustes(Embedding):
    """Translates in one direction, for which `dictionary` holds the training pairs."""

    def __init__(self, source: Vocabulary, target: Vocabulary, dictionary: Path) -> None:
        self._source, self._target = source, target
        left, right = zip(*map(str.split, dictionary.read_text("utf-8").splitlines()), strict=True)
        pairs = np.array([source.find_rows(left), target.find_rows(right)])
        sources, targets = pairs[:, (pairs >= 0).all(axis=0)]
        u, _, vt = np.linalg.svd(source.matrix[sources].T @ target.matrix[targets])
        self._rotation = u @ vt

    def vectors(self, keys):
        rows = self._source.find_rows([split_key(key).name for key in keys])
        return self._source.matrix[rows] @ self._rotation * (rows >= 0)[:, None]

    def translate(self, keys, language):
        queries, candidates = self.vectors(keys), self._target.matrix
        known = np.flatnonzero(queries.any(axis=1))
        shortlists, cosines = [], []
        for block in iter_blocks(len(known), 128):
            scores = queries[known[block]] @ candidates.T
            shortlists.append(scores.argpartition(-SHORTLIST_SIZE)[:, -SHORTLIST_SIZE:].copy())
            cosines.append(np.take_along_axis(scores, shortlists[-1], 1))
        shortlists = np.concatenate(shortlists)
        distinct, indices = np.unique(shortlists, return_inverse=True)
        scores = 2 * np.concatenate(cosines) - self._compute_hubness(candidates[distinct])[indices]
        best = dict(
            zip(known, shortlists[np.arange(len(shortlists)), scores.argmax(axis=1)], strict=True)
        )
        return [self._target.keys[best[n]] if n in best else None for n in range(len(keys))]

    def _compute_hubness(self, candidates: np.ndarray) -> np.ndarray:
        mapped = self._source.matrix[:HUBNESS_ROWS] @ self._rotation
        means = np.empty(len(candidates), np.float32)
        for block in iter_blocks(len(candidates), 512):
            cosines = candidates[block] @ mapped.T
            cosines.partition(-CSLS_NEIGHBOURS)
            means[block] = cosines[:, -CSLS_NEIGHBOURS:].mean(axis=1)
        return means
