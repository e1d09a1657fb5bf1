"""Trains one language's text, locally or on a cluster, with a checkpoint after slow epochs."""

import logging
import shutil
import time
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np

from kgembed.core import progress
from kgembed.core.arrays import Shorts, invert_indices, load_arrays, release_pages, save_arrays
from kgembed.core.build_constants import BUILD
from kgembed.corpus.reading import ReadResult
from kgembed.graph.edge_weights import compute_edge_weights, iter_relation_facts
from kgembed.graph.graph import Graph
from kgembed.io.matrix_file import MatrixFile
from kgembed.parallel.threads import use_threads
from kgembed.parallel.workers import Workers, count_available_cores
from kgembed.pipeline.plan import choose_text_dimensions
from kgembed.pipeline.provenance import Build
from kgembed.pipeline.workspace import Workspace, discard_if_damaged, publish_stage
from kgembed.training.matrices import Edges, build_edges
from kgembed.training.text_model import TextData, TextModel, TextSettings
from kgembed.training.text_vectors import UNIT_NORM, compute_text_vectors

log = logging.getLogger(__name__)

_OPTIONS = ("window", "negative", "sample", "rate", "final_rate", "word_power", "entity_power")
CHECKPOINT_SECONDS = 20.0  # less work than this is quicker to repeat than to save


@dataclass(frozen=True)
class TextJob:
    """Holds directories rather than arrays, so that it is cheap to send to a worker."""

    reading: Path
    relations: Path
    settings: TextSettings
    threads: int | None
    directory: Path

    @property
    def vectors(self) -> MatrixFile:
        """The result: a unit vector for each word, then for each entity."""
        path = self.directory / "result" / "vectors.i16"
        return MatrixFile(path, self.settings.dimensions, UNIT_NORM)


def make_job(build: Build, index: int, reading: Path, joined: Path, dimensions: int) -> TextJob:
    """Prepare to train the text in the stage `reading`, which is model `index` of `joined`."""
    plan, corpus = build.plan, load_arrays(ReadResult, reading).corpus
    is_foreign = corpus.language != plan.language
    settings = TextSettings(
        dimensions=choose_text_dimensions(dimensions, is_foreign),
        epochs=plan.settings.choose_epoch_count(len(corpus.pages.tokens), is_foreign),
        **{name: getattr(plan.settings, name) for name in (*_OPTIONS, "seed")},
        # Subwords help a text that defines the target space, and blur one that is aligned.
        subword_strength=2.0 if plan.init is None and index == 0 else 1.0,
    )

    def save_edges(directory: Path) -> None:
        """The edges between rows of the text: titles, anchor texts, synonyms and so on."""
        graph = load_arrays(Graph, joined)
        rows = invert_indices(nodes := graph.get_model_nodes(index).rows, len(graph))
        has_row, all_senses = rows >= 0, np.ones(len(graph.senses.terms), bool)
        facts = iter_relation_facts(graph, plan.relations, all_senses)
        internal = (part.select(has_row[part.subjects] & has_row[part.objects]) for part in facts)
        attracted, attractors, weights = compute_edge_weights(graph, internal)
        # Training moves a row's neighbours toward the row, so the edges are reversed.
        edges = build_edges(rows[attractors], rows[attracted], weights.clip(-1, 1), len(nodes))
        save_arrays(edges, directory)

    name = f"edges-{corpus.language}"
    edges = build.workspace.run_stage(name, (joined.name, plan.relations), save_edges)
    # Not on the whole graph, which any new source changes.
    digests = [sha256(array).hexdigest() for array in vars(load_arrays(Edges, edges)).values()]
    depends_on = reading.name, digests, settings, BUILD
    directory = build.workspace.reserve_directory(f"training-{corpus.language}", *depends_on)
    return TextJob(reading, edges, settings, build.threads, directory)


def train_texts(jobs: list[TextJob], workers: Workers) -> None:
    """Run `jobs` on a cluster, or else one at a time, each with all threads."""
    if workers.is_remote:
        results = workers.map(train_text, jobs, has_threads=True)
        list(progress.track_items("Training on the cluster", results, len(jobs)))
    else:
        list(map(train_text, jobs))


def train_text(job: TextJob) -> None:
    """Resume from the latest checkpoint, and write `job.vectors`."""
    corpus = load_arrays(ReadResult, job.reading).corpus
    for checkpoint in [job.vectors.path.parent, *job.directory.glob("epoch-*")]:
        discard_if_damaged(checkpoint)
    if job.vectors.path.exists():
        log.info(f"Resuming: training on {corpus.language} is already done")
        return
    words, counts, entities = corpus.vocabulary.words, corpus.vocabulary.counts, corpus.entities
    edges = entities.link_offsets, entities.link_neighbours, load_arrays(Edges, job.relations)
    with use_threads(job.threads or count_available_cores()):
        data = TextData(corpus.pages, counts, corpus.anchor_counts, *edges)
        _train_epochs(model := TextModel(data, job.settings), job, corpus.language)
        with progress.track_task(f"Finishing {corpus.language}"):
            release_pages()
            vectors = compute_text_vectors(model, words, counts, job.settings.subword_strength)
            _save_checkpoint(job.vectors.path.parent, vectors=vectors[:, : job.settings.dimensions])


def _train_epochs(model: TextModel, job: TextJob, language: str) -> None:
    finished = [int(path.name.removeprefix("epoch-")) for path in job.directory.glob("epoch-*")]
    matrices, epochs = {"inputs": model.inputs, "outputs": model.outputs}, job.settings.epochs
    if first_epoch := max(finished, default=0):
        log.info(f"Resuming after epoch {first_epoch}")
        for name, matrix in matrices.items():
            with (job.directory / f"epoch-{first_epoch}" / f"{name}.i16").open("rb") as file:
                file.readinto(matrix.data)
    saved_at = time.monotonic()
    with progress.track_task(f"Training on {language}", epochs - first_epoch) as advance:
        for epoch in range(first_epoch, epochs):
            model.train_epoch(epoch, advance)
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS and epoch + 1 < epochs:
                _save_checkpoint(job.directory / f"epoch-{epoch + 1}", **matrices)
                saved_at = time.monotonic()


def _save_checkpoint(directory: Path, **matrices: Shorts) -> None:
    """Write `matrices` to `directory` atomically, and delete the older checkpoints."""
    directory.parent.mkdir(exist_ok=True)
    with Workspace(directory.parent).open_scratch() as unfinished:
        for name, matrix in matrices.items():
            MatrixFile(unfinished / f"{name}.i16", matrix.shape[1], 1).write([matrix])
        publish_stage(unfinished, directory)
    for other in set(directory.parent.iterdir()) - {directory}:
        shutil.rmtree(other)
