"""Wikipedia2Vec's three objectives and the weighted relations, trained in the same epochs."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from kgembed.core import arrays, progress
from kgembed.core.arrays import CACHED_ROWS, Floats, Ids, Longs, Shorts
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import BuildError
from kgembed.corpus.text_corpus import Pages
from kgembed.parallel.threads import map_in_threads, run_in_threads
from kgembed.training._pairs import PageTrainer, train_neighbours
from kgembed.training._step import Stepper, build_alias_table
from kgembed.training.matrices import Edges, allocate_padded

# One thread's unit of work: pages, entities, rows with relations, the learning rate and a seed.
type _Batch = tuple[Ids, Ids, Ids, float, int]

MAX_LINKS = 200  # per entity and epoch
_BATCH_TOKENS = 200_000
_MIN_BATCHES = 32  # per epoch, so that the learning rate decays smoothly on a small corpus too
_MIN_RUNS, _MAX_RUN_LENGTH = 20_000, 128  # of adjacent items, which are shuffled together
_DIVERGENCE_LIMIT = 30_000  # near the end of int16's range


@dataclass(frozen=True)
class TextData:
    """The training data of one language. Rows are the words, then the entities."""

    pages: Pages
    word_counts: Longs
    anchor_counts: Longs
    link_offsets: Longs
    link_neighbours: Ids
    relations: Edges


@dataclass(frozen=True)
class TextSettings:
    dimensions: int
    epochs: int
    window: int = 5
    negative: int = 5
    sample: float = 1e-4
    rate: float = 0.025
    final_rate: float = 0.0001
    word_power: float = 0.75
    entity_power: float = 0.0
    subword_strength: float = 1.0  # scales the shift toward words with shared n-grams
    seed: int = 0


class NegativeSampler:
    """Draws `count` negatives per step: row `first_row + i` in proportion to `weights[i]`."""

    def __init__(self, weights: ArrayLike, count: int, first_row: int = 0) -> None:
        self.count, self.first_row = count, first_row
        self.alias_table = build_alias_table(np.ascontiguousarray(weights, np.float64))


def compute_keep_probabilities(counts: Longs, total: int, sample: float) -> Floats:
    """word2vec's subsampling, which affects tokens with `counts / total` above `sample`."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratios = sample * total / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratios) + ratios, 1).astype(np.float32)


class TextModel:
    """An input and a context vector for each word and entity: integers, divided by `scale`."""

    def __init__(self, data: TextData, settings: TextSettings) -> None:
        self._data, self._settings = data, settings
        self._first_entity = len(data.word_counts)
        counts = np.concatenate([data.word_counts, data.anchor_counts])
        token_count, negative = int(data.word_counts.sum()), settings.negative
        self._keep_rates = compute_keep_probabilities(counts, token_count, settings.sample)
        self._word_sampler = NegativeSampler(data.word_counts**settings.word_power, negative)
        entity_weights = (1.0 + np.diff(data.link_offsets)) ** settings.entity_power
        self._entity_sampler = NegativeSampler(entity_weights, negative, self._first_entity)

        # A vector's norm stays below about 10, so the range of a component is at least 6 times its
        # RMS; more adds rounding noise. The cap keeps dot products up to 128 within int32.
        self.scale = min(512 * settings.dimensions**0.5, 4096)
        self.inputs: Shorts = allocate_padded(len(counts), settings.dimensions, np.int16)
        self.outputs: Shorts = allocate_padded(len(counts), settings.dimensions, np.int16)
        run_in_threads(self._initialise_rows, arrays.iter_blocks(len(counts), CACHED_ROWS))

    def _initialise_rows(self, rows: slice) -> None:
        dimensions = self._settings.dimensions
        random = np.random.default_rng([self._settings.seed, rows.start, rows.stop])
        bound, shape = round(self.scale / dimensions), (rows.stop - rows.start, dimensions)
        self.outputs[rows] = 0  # a first access that reads would map the zero page, and fault twice
        self.inputs[rows, :dimensions] = random.integers(-bound, bound + 1, shape, np.int16)

    def train_epoch(self, epoch: int, advance: progress.Advance) -> int:
        """Train one epoch, seeded by `settings.seed` and `epoch`. Returns the dot product count."""
        batches, product_count = self._make_batches(epoch), 0
        # Threads race for the rows. A small text gains little from them, so it stays reproducible.
        map_batches = map if len(self._data.pages.tokens) < _BATCH_TOKENS else map_in_threads
        for index, batch_products in enumerate(map_batches(self._train_batch, batches)):
            product_count += batch_products
            advance(1 / len(batches))
            if index % _MIN_BATCHES == 0:
                arrays.release_pages()  # an epoch reads each mapped token and link once
        # Frequent words diverge first.
        if np.abs(self.inputs[:1000], dtype=np.int32).max() > _DIVERGENCE_LIMIT:
            raise BuildError(f"training diverged at rate {self._settings.rate}; lower --rate")
        return product_count

    def _make_batches(self, epoch: int) -> list[_Batch]:
        data, settings = self._data, self._settings
        random = np.random.default_rng([settings.seed, epoch])
        count = max(_MIN_BATCHES, len(data.pages.tokens) // _BATCH_TOKENS)

        def split_randomly(items: Longs) -> list[Ids]:
            # A page fault maps the adjacent items too, so a large text is shuffled in runs.
            run_length = min(1 + len(items) // _MIN_RUNS, _MAX_RUN_LENGTH)
            starts = random.permutation(np.arange(0, len(items), run_length))
            order = np.add.outer(starts, np.arange(run_length))
            return np.array_split(items[order[order < len(items)]].astype(np.int32), count)

        pages = split_randomly(np.arange(len(data.pages.entities)))
        entities = split_randomly(np.arange(len(data.anchor_counts)))
        related = split_randomly(np.flatnonzero(np.diff(data.relations.offsets)))
        fractions = (epoch + np.arange(count) / count) / settings.epochs
        rates = settings.rate + fractions * (settings.final_rate - settings.rate)
        seeds = random.integers(2**62, size=count)
        return list(zip(pages, entities, related, rates.tolist(), seeds.tolist(), strict=True))

    def _train_batch(self, batch: _Batch) -> int:
        data, first_entity = self._data, self._first_entity
        pages, entities, related, rate, seed = batch
        make_stepper = partial(Stepper, self.inputs, self.outputs, rate=rate, scale=self.scale**-2)
        word_stepper = make_stepper(self._word_sampler, seed=seed)
        entity_stepper = make_stepper(self._entity_sampler, seed=seed + 1)

        limits = self._settings.window, BUILD.lead_word_count
        trainer = PageTrainer(data.pages, self._keep_rates, first_entity, *limits)
        trainer.train(word_stepper, pages)
        links = (data.link_offsets, data.link_neighbours, None)
        train_neighbours(entity_stepper, *links, entities, first_entity, MAX_LINKS)
        relations = (data.relations.offsets, data.relations.neighbours, data.relations.weights)
        train_neighbours(word_stepper, *relations, related)
        return word_stepper.product_count + entity_stepper.product_count
