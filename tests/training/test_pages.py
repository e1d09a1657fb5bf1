"""The training pairs of a text. With one-hot targets and a linear loss, a row counts its pairs."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit

from kgembed.corpus.text_corpus import Pages
from kgembed.training._pairs import PageTrainer
from kgembed.training._step import PATHS, Stepper
from kgembed.training.text_model import NegativeSampler

WORD_COUNT, REPEATS = 20, 4000


def make_page(tokens, anchors=(), entity=-1):
    return Pages(
        tokens=np.int32(tokens),
        token_offsets=np.array([0, len(tokens)]),
        entities=np.int32([entity]),
        anchor_offsets=np.array([0, len(anchors)]),
        anchors=np.int32(anchors).reshape(-1, 3),
    )


def average_changes(trainer, stepper, matrices, repeats):
    """The mean change of `matrices` over one page, and the mean word count after subsampling."""
    before, total, kept_count = matrices.copy(), np.zeros(matrices.shape), 0
    for _ in range(repeats):
        kept_count += trainer.train(stepper, np.int32([0]))
        total += matrices - before
        matrices[:] = before
    return total / repeats, kept_count / repeats


def count_pairs(
    tokens, anchors=(), entity=-1, window=4, keep_rate=1.0, lead_word_count=0, repeats=REPEATS
):
    pages, matrices = make_page(tokens, anchors, entity), np.zeros((2, WORD_COUNT + 2, 32), "i2")
    matrices[1, :WORD_COUNT, :WORD_COUNT] = 2**14 * np.eye(WORD_COUNT)
    stepper = Stepper(*matrices, NegativeSampler([1], 0), rate=2**-13, seed=5, scale=0)
    trainer = PageTrainer(
        pages, np.full(WORD_COUNT + 2, keep_rate, "f4"), WORD_COUNT, window, lead_word_count
    )
    changes, kept_count = average_changes(trainer, stepper, matrices, repeats)
    return changes[0, :, :WORD_COUNT], kept_count


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("negative", [9, 1])
def test_batched_targets_match_pairwise_gradient(path, negative):
    scale = 2**13
    matrices = np.int16(np.random.default_rng(0).normal(0, 0.5 * scale, (2, WORD_COUNT, 48)))
    x, u = matrices / scale
    sampler = NegativeSampler([1], 5, first_row=negative)
    stepper = Stepper(*matrices, sampler, rate=1e-4, seed=0, scale=scale**-2, path=path)
    trainer = PageTrainer(
        make_page(range(7)), np.ones(WORD_COUNT, "f4"), WORD_COUNT, window=1, lead_word_count=0
    )
    # The five copies of the negative round alike, so their mean needs many repeats.
    changes = average_changes(trainer, stepper, matrices, 8 * REPEATS)[0] / scale / 1e-4

    gradient, probabilities = np.zeros((WORD_COUNT, WORD_COUNT)), expit(x @ u.T)
    for word, target in [*pairwise(range(7)), *pairwise(reversed(range(7)))]:
        gradient[word, target] += 1 - probabilities[word, target]
        if target != negative:
            gradient[word, negative] -= 5 * probabilities[word, negative]
    np.testing.assert_allclose(changes[0], gradient @ u, atol=0.1)
    np.testing.assert_allclose(changes[1], gradient.T @ x, atol=0.1)


@pytest.mark.parametrize("word", [9, 10, 11])  # each target index in a step
def test_context_weight_decays_with_distance(word):
    counts, _ = count_pairs(range(WORD_COUNT))
    expected = [0, 0.25, 0.5, 0.75, 1, 0, 1, 0.75, 0.5, 0.25, 0]
    np.testing.assert_allclose(counts[word, word - 5 : word + 6], expected, atol=0.03)


def test_no_window_crosses_a_paragraph():
    counts, _ = count_pairs([0, 1, -1, 2, 3, -1], anchors=[(1, 2, 0)])
    assert counts[[0, 1, WORD_COUNT], 2:].max() < 1e-3
    np.testing.assert_allclose([counts[0, 1], counts[2, 3]], 1, atol=0.01)


def test_a_link_predicts_its_own_words_and_those_around_it():
    counts, _ = count_pairs(range(WORD_COUNT), anchors=[(8, 10, 1)], window=2)
    assert np.flatnonzero(counts[WORD_COUNT + 1] > 0.01).tolist() == [6, 7, 8, 9, 10, 11]


def test_an_article_predicts_all_of_its_lead_and_less_of_the_rest():
    counts, _ = count_pairs(range(WORD_COUNT), entity=0, lead_word_count=5)
    np.testing.assert_allclose(counts[WORD_COUNT, [0, 4, 10, 19]], [1, 1, 0.5, 5 / 19], atol=0.03)


def test_subsampling_skips_words():
    assert abs(count_pairs(range(WORD_COUNT), keep_rate=0.3)[1] - 6) < 0.2


def test_a_paragraph_of_any_length_is_trained_whole():
    tokens = np.arange(10_000) % WORD_COUNT
    anchors = [(start, start, 0) for start in range(10_000)]
    assert count_pairs(tokens, anchors, window=50, repeats=1)[1] == 10_000
