"""Compares `embed` with a reference implementation that handles one word at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kgembed
from kgembed.core.arrays import normalise_rows
from kgembed.lookup import word_cache
from kgembed.words.table import compute_text_weights

TEXTS = [
    "",
    "The DOG, the Dog and the dog's puppies.",
    "Der Hund hat eine Haustür\nim Arbeitszimmer der Häuser",
    "MASSE Maße Strasse STRASSE café cafe\u0301 ｄｏｇ do\u00adg",
    "Apple apple APPLE e-mail Manhattan 1990 C++",
    "\ud800 \0 🐕 nothing xqzzvk 狗",
    "king",
    "+queen",
    "?!",
]


def embed_reference(space, texts, language):
    lexicon, stored = space._lookup, space.stored
    mean, matrix = np.split(lexicon.get_table(language).whitening.astype(np.float32), [1])

    def embed_word(word):
        if found := space._lookup.find(f"{language}:{word}"):
            keys, weights = stored.keys.find_all(found.keys).tolist(), found.weights
            if len(keys) == 1:
                variants = lexicon.find_case_variants(language, lexicon.get_name(keys[0]))
                keys = [max(variants or keys, key=lexicon.get_frequency)]
        else:
            keys = list(space._lookup.get_resolver(language)._segment_ideographs(word))
            weights = np.ones(len(keys))
        vector = np.array(weights) @ normalise_rows(
            stored.vectors[[stored.rows[key] for key in keys]]
        )
        if not vector.any():
            return vector
        weight = compute_text_weights(min(map(lexicon.get_frequency, keys)))
        return normalise_rows((normalise_rows(vector) - mean[0]) @ matrix) * weight

    zero = np.zeros(space.dimensions)
    return normalise_rows(
        [sum(map(embed_word, space.words(text, language)), zero) for text in texts]
    )


@pytest.fixture(scope="module")
def whitened_corpus():
    """A space with enough words for whitening, and texts of those words in mixed case."""
    random = np.random.default_rng(0)
    words = sorted({"".join(random.choice(list("bdkaoüß"), 4)) for _ in range(400)})
    keys = random.permutation(words + [word.title() for word in words[::3]]).tolist()
    space = kgembed.Space.from_vectors(keys, random.normal(1, 1, (len(keys), 8)), "de")
    typed = [case(word) for word in words for case in (str, str.title, str.upper)]
    return space, [" ".join(random.choice(typed, random.integers(12))) for _ in range(150)]


@pytest.mark.parametrize("language", ["en", "de"])
def test_vectors_match_the_reference_implementation(space, language):
    expected = embed_reference(space, TEXTS, language)
    assert expected.any(axis=1).sum() >= 4
    assert_allclose(space.embed(TEXTS, language), expected, atol=1e-6)
    assert_allclose([space.embed(text, language) for text in TEXTS], expected, atol=1e-6)


def test_threads_share_a_cache_that_overflows(whitened_corpus, monkeypatch):
    monkeypatch.setattr(word_cache, "CACHED_WORDS", 40)
    monkeypatch.setattr(word_cache, "WORD_BATCH_SIZE", 16)
    space, texts = whitened_corpus
    expected = embed_reference(space, texts, "de")
    with ThreadPoolExecutor(4) as pool:
        for start, found in enumerate(pool.map(lambda n: space.embed(texts[n:]), range(8))):
            assert_allclose(found, expected[start:], atol=1e-5)
    assert space._embedder._cache._index.count <= 56


def test_an_interrupted_call_leaves_no_word_without_its_vector(space, monkeypatch):
    expected = space.embed("the dog house", "en")
    reloaded = kgembed.load(space.stored.path)
    with monkeypatch.context() as patch, pytest.raises(AttributeError):
        patch.delattr(reloaded._lookup, "get_table")
        reloaded.embed("the dog house", "en")
    assert_allclose(reloaded.embed("the dog house", "en"), expected, atol=1e-6)


def test_a_long_text_is_summed_without_rounding_drift(space):
    assert_allclose(space.embed("dog house " * 200_000), space.embed("dog house"), atol=2e-5)


@pytest.mark.parametrize("language", ["en", "de"])
def test_emoji_count_as_words(language):
    space = kgembed.Space.from_vectors(["service", "de:Dienst", "👍", "👎", "❤"], np.eye(5))
    word = {"en": "service", "de": "Dienst"}[language]
    texts = [f"{word} 👍", "", f"👎{word}", "👍🏽👍", "❤\ufe0f", "🦄"]
    found = [np.flatnonzero(vector[2:]).tolist() for vector in space.embed(texts, language)]
    assert found == [[0], [], [1], [0], [2], []]
