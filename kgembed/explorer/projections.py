"""Deterministic maps of unit vectors in 2D or 3D: PCA, and t-SNE and UMAP in worker processes."""

import asyncio
import os
import warnings
from concurrent.futures import BrokenExecutor, Future

import numpy as np
from loky import ProcessPoolExecutor
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from kgembed.core.arrays import Floats
from kgembed.parallel.workers import exit_with_parent

MIN_POINTS = 8  # below this, t-SNE and UMAP have no neighbourhoods to preserve, so PCA is used
PERPLEXITY = 30
UMAP_NEIGHBOURS = 40  # above the default, or an entity's names in many languages cluster apart


def project_vectors(vectors: Floats, method: str, dimensions: int) -> Floats:
    """Return positions of shape (len(`vectors`), `dimensions`), with coordinates in [-1, 1]."""
    positions = _run_pca(vectors, dimensions)
    if method != "pca" and len(vectors) >= MIN_POINTS:
        # PCA initialisation keeps the map's orientation when the method changes.
        initial = positions + np.random.default_rng(0).normal(0, 1e-4, positions.shape)
        distances = np.sqrt(np.maximum(2 - 2 * vectors @ vectors.T, 0))
        np.fill_diagonal(distances, 0)
        positions = SLOW_METHODS[method](distances, (initial / initial.std()).astype(np.float32))
    return _rescale_positions(positions)


def _run_pca(vectors: Floats, dimensions: int) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    # The size of the Gram matrix is bounded by the request, whatever the space's dimensions.
    variances, axes = np.linalg.eigh(centred @ centred.T)
    components = (axes * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :dimensions]
    components *= np.where(components[0] > 0, -1, 1)  # an eigenvector's sign is arbitrary
    return np.pad(components, [(0, 0), (0, dimensions - components.shape[1])])


def _run_tsne(distances: Floats, initial: Floats) -> Floats:
    from openTSNE import TSNE

    tsne = TSNE(
        initial.shape[1],
        perplexity=min(PERPLEXITY, (len(initial) - 1) // 3),
        metric="precomputed",
        initialization=initial * 1e-4,
        negative_gradient_method="bh",
        random_state=0,
    )
    return np.array(tsne.fit(distances), np.float32)


def _run_umap(distances: Floats, initial: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore"):  # they concern unused UMAP features
        from umap import UMAP

        umap = UMAP(
            n_neighbors=min(UMAP_NEIGHBOURS, len(initial) - 1),
            n_components=initial.shape[1],
            metric="precomputed",
            min_dist=0.8,  # leaves room for labels
            n_epochs=200,
            init=initial,
            random_state=0,
        )
        return np.array(umap.fit_transform(distances), np.float32)


def _rescale_positions(positions: Floats) -> Floats:
    """Scale 2D `positions` to fill [-1, 1]², and 3D ones to the unit ball, so they can rotate."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    centred = positions - (low + high) / 2
    extent = (high - low) / 2 if len(low) == 2 else np.linalg.norm(centred, axis=1).max()
    return np.asarray(centred / np.maximum(extent, 1e-3), np.float32)


SLOW_METHODS = {"tsne": _run_tsne, "umap": _run_umap}
METHODS = ("pca", *SLOW_METHODS)


class ProjectionWorkers:
    """Has one lazily started process per slow method, and serialises the requests to each."""

    def __init__(self) -> None:
        self._workers: dict[str, ProcessPoolExecutor] = {}
        self._jobs: dict[str, Future[Floats]] = {}
        self._locks = {method: asyncio.Lock() for method in SLOW_METHODS}

    async def project_vectors(
        self, vectors: Floats, method: str, dimensions: int, request: Request
    ) -> Floats:
        """Return the positions of `vectors`, unless the client disconnects while it is queued."""
        if method not in SLOW_METHODS:
            return await run_in_threadpool(project_vectors, vectors, method, dimensions)
        try:
            async with self._locks[method]:
                if await request.is_disconnected():
                    raise HTTPException(408, "the client disconnected")
                worker = self._workers[method] = self._workers.get(method) or _start_worker()
                self._jobs[method] = worker.submit(project_vectors, vectors, method, dimensions)
                return await asyncio.wrap_future(self._jobs[method])
        except BrokenExecutor as error:
            self._workers.pop(method, None)
            raise HTTPException(503, f"the {method} process has ended; try again") from error
        except asyncio.CancelledError as error:  # which uvicorn would print as a traceback
            raise HTTPException(503, "the server is stopping") from error

    def close(self) -> None:
        """End the workers, and kill any that has an unfinished job."""
        for method, worker in self._workers.items():
            worker.shutdown(kill_workers=not self._jobs[method].done())


def _start_worker() -> ProcessPoolExecutor:
    env = {"OPENBLAS_NUM_THREADS": "1"}
    return ProcessPoolExecutor(1, initializer=exit_with_parent, initargs=(os.getpid(),), env=env)
