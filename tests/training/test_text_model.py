import numpy as np
import pytest

from kgembed.core.errors import BuildError
from kgembed.core.strings import StringTable
from kgembed.corpus.text_corpus import Pages
from kgembed.parallel.threads import use_threads
from kgembed.training import text_model
from kgembed.training.matrices import build_edges
from kgembed.training.text_model import TextData, TextModel, TextSettings
from kgembed.training.text_vectors import UNIT_NORM, add_subwords

WORD_COUNT, PAGE_COUNT, PAGE_LENGTH = 300, 40, 500


def train_model(**settings):
    """One epoch on words that follow Zipf's law."""
    tokens = np.int32(WORD_COUNT ** np.random.default_rng(0).random(PAGE_COUNT * PAGE_LENGTH)) - 1
    empty, counts = np.zeros(0, "i4"), np.bincount(tokens)
    offsets = np.arange(PAGE_COUNT + 1) * PAGE_LENGTH
    pages = Pages(tokens, offsets, np.full(PAGE_COUNT, -1, "i4"), 0 * offsets, empty.reshape(0, 3))
    relations = build_edges(empty, empty, empty, len(counts))
    data = TextData(pages, counts, empty, np.zeros(1, "i8"), empty, relations)
    model = TextModel(data, TextSettings(32, 1, sample=1e-3, **settings))
    model.train_epoch(0, lambda _: None)
    return model


@pytest.mark.parametrize(("rate", "window"), [(0.2, 5), (0.1, 20)])
def test_high_rate_or_wide_window_stays_stable(rate, window):
    model = train_model(rate=rate, window=window)
    assert np.abs(model.inputs / model.scale).max() < 3


@pytest.mark.parametrize("rate", [0.2, 1])
def test_divergence_raises_build_error(rate):
    with pytest.raises(BuildError, match="lower --rate"):
        train_model(rate=rate, window=20)


def test_small_text_is_identical_on_any_thread_count():
    with use_threads(4):
        threaded = train_model()
    assert np.array_equal(threaded.inputs, train_model().inputs)


def test_shuffled_runs_cover_each_page_once(monkeypatch):
    pages = []
    monkeypatch.setattr(text_model, "_MIN_RUNS", 6)  # runs of 7, so that the last one is short
    monkeypatch.setattr(TextModel, "_train_batch", lambda _, batch: pages.extend(batch[0]) or 0)
    train_model()
    assert pages != sorted(pages) == list(range(PAGE_COUNT))


def shift_unit_vectors(words, counts):
    vectors = np.int16(UNIT_NORM * np.eye(len(words), 16))
    add_subwords(vectors, StringTable(words), np.array(counts), 1.0)
    return vectors / UNIT_NORM


def test_rare_word_shifts_toward_words_with_shared_ngrams():
    words = ["flugzeug", "baum", "flugzeuge", "flugzeugs"]
    vectors = shift_unit_vectors(words, [900, 900, 500, 2])
    assert vectors[3, 0] > 2 * vectors[0, 2] / 3 > 0
    assert vectors[3, 0] > 5 * vectors[0, 3]
    np.testing.assert_array_equal(vectors[1], np.eye(4, 16)[1])


@pytest.mark.parametrize(
    ("words", "is_shared"),
    [
        (["東京", "京都"], True),
        (["baum", "bau"], True),
        (["ab", "ba"], False),
        (["a", "東"], False),
    ],
)
def test_ngram_lengths_depend_on_the_script(words, is_shared):
    assert (shift_unit_vectors(words, [9, 9])[0, 1] > 0) == is_shared
