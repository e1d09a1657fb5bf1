"""Maps a model's vectors to the target space: orthogonal Procrustes, then VecMap.

Pretrained files hold no context vectors, and SGD does not rotate a language toward a few fixed
rows. So a linear map is fitted to the seed pairs, and refitted to the pairs that it induces
(self-learning, Artetxe et al. 2018).
"""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist
from scipy import sparse

from kgembed.core import progress
from kgembed.core.arrays import Floats, Ids, Integers, Mask, mark_indices, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.linalg.csls import NEIGHBOUR_COUNT, compute_hubness, find_nearest

MIN_RELIABLE_SEEDS = 100
MIN_SOURCE_WORDS = 100
HELD_OUT_FRACTION = 0.15
MAX_HELD_OUT = 1000
LEAK_COSINE = 0.95
CHECKED_WORDS = 20_000
CANDIDATE_COUNT = 15


@dataclass(frozen=True)
class WordList:
    """Words of one language, most frequent first, with unit vectors."""

    spellings: list[str]
    vectors: Floats

    def take_first(self, count: int) -> WordList:
        return WordList(self.spellings[:count], self.vectors[:count])

    def project(self, matrix: Floats) -> WordList:
        return WordList(self.spellings, normalise_rows(self.vectors @ matrix))


@dataclass(frozen=True)
class SeedPairs:
    """Unit vectors of a model (`sources`), each with its vector in the target space (`targets`)."""

    rows: Integers  # row indices in the model
    sources: Floats
    targets: Floats
    is_spelling_match: Mask  # paired by spelling alone; used only to initialise self-learning

    def select(self, mask: Mask) -> SeedPairs:
        return SeedPairs(*(part[mask] for part in vars(self).values()))


@dataclass(frozen=True)
class AlignmentCheck:
    """The quality of an alignment on `held_out` seed pairs. The fields are keys of `info()`."""

    held_out: int
    precision_at_1: float
    precision_at_10: float
    sigmas: float  # the z-score of their cosines against the same pairs shuffled


@dataclass(frozen=True)
class LinearMap:
    """The projection matrices of an alignment. Each multiplies row vectors from the right."""

    to_target: Floats
    # To the best-correlated directions, in which matching is faster and equally accurate.
    source_to_shared: Floats
    target_to_shared: Floats

    @classmethod
    def from_pairs(cls, sources: Floats, targets: Floats) -> LinearMap:
        """Whiten both sides, rotate, re-weight each direction by its correlation, and de-whiten."""
        whiten_source, whiten_target = _fit_whitening(sources), _fit_whitening(targets)
        covariance = whiten_source @ (sources.T @ targets) @ whiten_target
        left, correlations, right = np.linalg.svd(covariance, full_matrices=False)
        source, target = whiten_source @ left, whiten_target @ right.T
        dewhitening = right @ np.linalg.inv(whiten_target)
        sides = ((side * correlations)[:, : BUILD.shared_dimensions] for side in (source, target))
        shared = map(np.ascontiguousarray, sides)
        return cls(source * correlations**BUILD.reweighting_power @ dewhitening, *shared)

    def project(self, source: WordList, target: WordList) -> tuple[WordList, WordList]:
        return source.project(self.source_to_shared), target.project(self.target_to_shared)


def fit_alignment(
    seeds: SeedPairs, source: WordList, target: WordList, seed: int
) -> tuple[LinearMap, AlignmentCheck]:
    """Fit the map from `source` to `target` by self-learning, and evaluate it on held-out `seeds`.

    `source` holds the model's most frequent words, or none if all of them are seeds. `seed` is the
    random seed.
    """
    is_held_out = _select_held_out(seeds, seed)
    # A word and its article have almost the same target, which would leak held-out pairs.
    is_excluded = find_nearest(seeds.targets, seeds.targets[is_held_out], 1)[1][:, 0] > LEAK_COSINE
    is_excluded |= np.isin(seeds.rows, seeds.rows[is_held_out])
    reliable = seeds.select(~is_excluded & ~seeds.is_spelling_match)
    has_enough = len(reliable.rows) >= BUILD.sufficient_seed_count
    initial = reliable if has_enough else seeds.select(~is_excluded)
    sources, targets = initial.sources, initial.targets

    procrustes_sizes = () if has_enough else BUILD.procrustes_sizes
    can_induce = len(source.spellings) >= MIN_SOURCE_WORDS
    sizes = (*procrustes_sizes, *BUILD.refinement_sizes) if can_induce else ()
    with progress.track_task("Aligning", sum(size**2 for size in sizes)) as advance:
        for round_index, size in enumerate(sizes):
            words, others = source.take_first(size), target.take_first(size)
            if round_index < len(procrustes_sizes):  # an orthogonal map is robust to wrong seeds
                words = words.project(fit_procrustes(sources, targets))
            else:
                words, others = LinearMap.from_pairs(sources, targets).project(words, others)
            source_rows, target_rows = _find_mutual_best(words, others)
            is_new = ~np.isin(source_rows, seeds.rows[is_excluded])
            sources = np.concatenate([reliable.sources, source.vectors[source_rows[is_new]]])
            targets = np.concatenate([reliable.targets, target.vectors[target_rows[is_new]]])
            advance(size**2)

    matrix = LinearMap.from_pairs(sources, targets).to_target
    check = _evaluate(seeds.select(is_held_out), matrix, sources, target.vectors[:CHECKED_WORDS])
    rest = seeds.select(is_excluded & ~seeds.is_spelling_match)
    sources, targets = np.r_[sources, rest.sources], np.r_[targets, rest.targets]
    return LinearMap.from_pairs(sources, targets), check


def _score_candidates(source: WordList, target: WordList) -> tuple[Ids, Floats]:
    """Each source word's nearest target indices and their scores, both (words, candidates).

    The score is CSLS plus string similarity and a rank prior, which only reorder near words.
    """
    columns, cosines = find_nearest(source.vectors, target.vectors, CANDIDATE_COUNT)
    words = np.array(source.spellings, object).repeat(columns.shape[1])
    others = np.array(target.spellings, object)[columns.ravel()]
    similarity = cpdist(words, others, scorer=Indel.normalized_similarity).reshape(columns.shape)
    scores = (
        cosines
        - cosines[:, :NEIGHBOUR_COUNT].mean(axis=1, keepdims=True) / 2
        - compute_hubness(target.vectors, source.vectors)[columns] / 2
        + BUILD.spelling_weight * np.maximum(similarity - BUILD.baseline_similarity, 0)
        - BUILD.rank_weight * np.log10(columns + 100, dtype=np.float32)
    )
    return columns, scores


def _find_mutual_best(source: WordList, target: WordList) -> tuple[Ids, Ids]:
    """The source and target indices of pairs in which each word is the other's best candidate."""
    columns, scores = _score_candidates(source, target)
    best_of_target = np.full(len(target.vectors), -np.inf, np.float32)
    np.maximum.at(best_of_target, columns.ravel(), scores.ravel())
    best_columns = np.take_along_axis(columns, scores.argmax(axis=1)[:, None], 1)[:, 0]
    rows = np.flatnonzero(scores.max(axis=1) >= best_of_target[best_columns]).astype(np.int32)
    return rows, best_columns[rows]


def average_translations(source: WordList, target: WordList, vectors: Floats) -> Floats:
    """For each source word, the softmax-weighted mean of its candidates' rows in `vectors`.

    The mean has a small norm where the candidates disagree.
    """
    columns, scores = _score_candidates(source, target)
    probabilities = np.exp((scores - scores.max(axis=1, keepdims=True)) / BUILD.temperature)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    offsets = np.arange(0, columns.size + 1, columns.shape[1])
    entries = probabilities.ravel(), columns.ravel(), offsets
    return np.asarray(sparse.csr_array(entries, (len(columns), len(vectors))) @ vectors, np.float32)


def compute_z_score(first: Floats, second: Floats) -> float:
    """By how many standard errors the paired rows' dot products exceed those of shuffled pairs."""
    products = (first - first.mean(axis=0)) @ (second - second.mean(axis=0)).T
    return float(np.trace(products) / max(products.std() * len(products) ** 0.5, 1e-9))


def _select_held_out(seeds: SeedPairs, seed: int) -> Mask:
    """A random subset of the reliable pairs or, if those are few, of all pairs."""
    candidates = np.flatnonzero(~seeds.is_spelling_match)
    if len(candidates) < min(MIN_RELIABLE_SEEDS, len(seeds.rows) / 2):
        candidates = np.arange(len(seeds.rows))
    count = min(MAX_HELD_OUT, max(2, int(HELD_OUT_FRACTION * len(candidates))))
    held_out = np.random.default_rng(seed).choice(candidates, count, replace=False)
    return mark_indices(len(seeds.rows), held_out)


def fit_procrustes(sources: Floats, targets: Floats) -> Floats:
    """Orthogonal Procrustes: the orthogonal `W` that minimises `|sources @ W - targets|`."""
    left, _, right = np.linalg.svd(sources.T @ targets, full_matrices=False)
    return np.asarray(left @ right, np.float32)


def _fit_whitening(vectors: Floats) -> Floats:
    """The ZCA whitening matrix of `vectors`, with ridge regularisation."""
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    ridge = BUILD.ridge * max(len(vectors) / vectors.shape[1], 10)
    return np.asarray(axes * (variances + ridge) ** -0.5 @ axes.T, np.float32)


def _evaluate(pairs: SeedPairs, matrix: Floats, sources: Floats, words: Floats) -> AlignmentCheck:
    """Measure the precision of CSLS retrieval for the held-out `pairs` under `matrix`.

    A pair's expected answer is the nearest of the frequent `words` to its target, or that target.
    """
    mapped = normalise_rows(pairs.sources @ matrix)
    expected, best_cosines = (part[:, 0] for part in find_nearest(pairs.targets, words, 1))
    is_rare = best_cosines < 0.7
    expected[is_rare] = len(words) + np.arange(is_rare.sum())
    candidates = np.concatenate([words, pairs.targets[is_rare]])
    columns, cosines = find_nearest(mapped, candidates, CANDIDATE_COUNT)
    used, indices = np.unique(columns, return_inverse=True)
    hub_scores = compute_hubness(candidates[used], normalise_rows(sources[:3000] @ matrix))[indices]
    hits = np.take_along_axis(columns, np.argsort(hub_scores / 2 - cosines), 1) == expected[:, None]
    at_1, at_10 = float(hits[:, 0].mean()), float(hits[:, :10].any(axis=1).mean())
    return AlignmentCheck(len(hits), at_1, at_10, compute_z_score(mapped, pairs.targets))
