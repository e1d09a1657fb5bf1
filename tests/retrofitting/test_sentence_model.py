import numpy as np
from scipy.special import log_softmax

from kgembed.core.arrays import normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.corpus.parallel_corpus import ParallelCorpus
from kgembed.retrofitting._packed_rows import PackedRows
from kgembed.retrofitting.sentence_model import SentenceModel, draw_batches
from kgembed.training.matrices import allocate_padded


def compute_loss(vectors, bags):
    sums = bags @ vectors
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    margins = BUILD.sentence_margin * np.eye(len(sums) // 2)
    logits = BUILD.sentence_scale * (sums[::2] @ sums[1::2].T - margins)
    return -sum(log_softmax(logits, axis).trace() for axis in (0, 1)) / BUILD.sentence_scale


def test_step_follows_the_numerical_gradient():
    random = np.random.default_rng(0)
    vectors = normalise_rows(random.normal(size=(12, 5)))
    tokens, offsets = random.integers(12, size=32, dtype=np.int32), np.arange(0, 33, 4)
    weights, rates = random.uniform(0.2, 1, (2, 12)).astype(np.float32)
    rates[tokens[0]] = 0
    bags = np.array([np.bincount(bag, minlength=12) for bag in tokens.reshape(8, 4)]) * weights
    changes = 1e-6 * np.eye(vectors.size).reshape(-1, *vectors.shape)
    losses = [compute_loss(vectors + d, bags) - compute_loss(vectors - d, bags) for d in changes]
    gradients = np.reshape(losses, vectors.shape) / 2e-6
    steps = rates / np.sqrt(BUILD.initial_squared_sum + np.vecdot(gradients, gradients))

    corpus = ParallelCorpus(StringTable("abcdefghijkl"), tokens, offsets, ["de-en"], np.zeros(4))
    indices, directions = np.arange(12, dtype=np.int32), allocate_padded(12, 5, np.int16)
    (rows := PackedRows(directions, indices, np.zeros(12, np.float32))).store(indices, vectors)
    model = SentenceModel(rows, 5, corpus)
    model.words["row"], model.words["weight"], model.words["rate"] = indices, weights, rates
    model.train_epoch(0)
    expected = normalise_rows(vectors - steps[:, None] * gradients)
    np.testing.assert_allclose(rows.load(indices)[:, :5], expected, atol=1e-3)


def test_batches_cover_each_group_once_and_do_not_mix_them():
    batches = draw_batches([np.arange(700), np.arange(0), np.arange(700, 710)], 0)
    assert sorted(np.concatenate(batches)) == list(range(710))
    assert all(len(set(batch < 700)) == 1 and len(batch) <= BUILD.batch_pairs for batch in batches)
