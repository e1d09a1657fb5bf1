"""Text that comes without a language: detection, priors and suggestions."""

import numpy as np
import pytest

import kgembed
from kgembed.lookup import detection
from kgembed.lookup.lookup import Lookup

WORDS = {
    "en": "the red house garden water cheese chat service cold",
    "de": "der das Haus Garten Wasser Käse Rechnung ist kalt",
    "fr": "le maison jardin chat service",
    "bg": "река куче котка къща хляб мляко сирене",  # more keys than Russian, and fewer writers
    "ru": "река кошка молоко",
    "uk": "річка",
    "ar": "مدرسة",
    "ja": "の 書類 長崎",
    "zh": "的 长崎",
    "fur": "aghe cjase",  # which py3langid lacks
}


@pytest.fixture(scope="module")
def space():
    # Interleaved, so that each language has frequent words.
    ranked = sorted(
        (rank, f"{code}:{word}")
        for code, words in WORDS.items()
        for rank, word in enumerate(words.split())
    )
    vectors = np.random.default_rng(0).normal(size=(len(ranked), 16))
    return kgembed.Space.from_vectors([key for _, key in ranked], vectors)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("請求書を送ってください", "ja"),
        ("请把发票寄给我们的公司", "zh"),
        ("Вона працює у великій лікарні", "uk"),
        ("Она работает в большой больнице", "ru"),
        ("WO BLEIBT MEINE RECHNUNG?\nDanke", "de"),
        ("Rechnung", "de"),
        ("chat service", "en"),
        ("aghe cjase", "fur"),
        ("12:30 \ud800", "en"),
    ],
)
def test_language_of(space, text, expected):
    assert space.language_of(text) == expected


def test_detected_language_is_one_of_the_space(space):
    assert space.language_of("Tämä on hyvin pitkä suomalainen lause") in space.languages


def test_embed_detects_the_language_of_each_text(space):
    texts = ["Das Wasser ist kalt", "the cold water", "", "chat", "Käse", "le chat de la maison"]
    languages = ["de", "en", "en", "en", "de", "fr"]
    expected = [space.embed(*pair) for pair in zip(texts, languages, strict=True)]
    np.testing.assert_allclose(space.embed(texts), expected, atol=1e-6)
    np.testing.assert_allclose(space.embed(texts[0]), expected[0], atol=1e-6)
    assert space.embed([]).shape == (0, 16)


def test_batch_of_known_words_does_not_load_the_model(space, monkeypatch):
    monkeypatch.delattr(detection, "_load_model")
    texts = ["Das Wasser ist kalt"] * 99 + ["the cold water"]
    expected = [*space.embed(texts[:-1], "de"), space.embed(texts[-1], "en")]
    np.testing.assert_allclose(space.embed(texts), expected, atol=1e-6)


def test_batch_decides_ambiguous_texts_only(space):
    detector = detection.LanguageDetector(Lookup(space.stored))
    texts = ["куче котка хляб"] * 3000 + ["река", "Вона працює у великій лікарні", "Käse ist"]
    codes = [detector.codes[index] for index in detector.detect_languages(texts)[-3:]]
    assert codes == ["bg", "uk", "de"]
    assert space.language_of("река") == "ru"


def test_embed_finds_the_foreign_texts_of_a_batch_in_one_language(space):
    pairs = [("the cold water", "en"), ("Das Wasser ist kalt", "de"), ("молоко кошка", "ru")]
    first, *others = (space.embed(*pair) for pair in pairs)
    vectors = space.embed([pairs[0][0]] * 99 + [text for text, _ in pairs[1:]] + [None])
    np.testing.assert_allclose(vectors, [*[first] * 99, *others, np.zeros(16)], atol=1e-6)


def test_words_shared_with_the_default_language_do_not_prove_the_main_language():
    keys = ["en:a", "en:is", "en:man", "en:dancing", "de:der", "de:Hund", "de:man", "de:a", "de:is"]
    space = kgembed.Space.from_vectors(keys, np.eye(len(keys)))
    vectors = space.embed(["der Hund"] * 99 + ["a man is dancing"])
    np.testing.assert_allclose(vectors[-1], space.embed("a man is dancing", "en"), atol=1e-6)


@pytest.mark.parametrize(("language", "other"), [("es", "pt"), ("pt", "es")])
def test_stored_words_with_the_same_stem_decide_between_close_languages(language, other):
    stems = {language: "tabolad", other: "mirquet"}
    keys = [f"{code}:{stem}{n}" for n in range(200) for code, stem in stems.items()]
    space = kgembed.Space.from_vectors(keys, np.ones((400, 2)), "fi")
    assert space.language_of("taboladas") == language


@pytest.mark.parametrize("typed", ["ѣ", "丂", "\u0361", "hqqqqq"])
def test_dissimilar_keys_are_not_suggested(typed):
    space = kgembed.Space.from_vectors(["house", "\u0321", "de:Haus"], np.eye(3))
    with pytest.raises(kgembed.UnknownKeyError) as error:
        space[typed]
    assert error.value.suggestions == []


def test_name_in_traditional_characters_is_more_likely_japanese(space):
    assert [key for key, _ in space.identify("長崎")] == ["ja:長崎", "zh:长崎"]


def test_search_prefers_the_language_that_more_people_write(space):
    assert space.search("река") == ["ru:река", "bg:река"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Rechnnug", "de:Rechnung"),
        ("jardn", "fr:jardin"),
        ("молко", "ru:молоко"),
        ("مدررسة", "ar:مدرسة"),
        ("en:Gartne", "en:garden"),
    ],
)
def test_suggestions_are_in_any_language_unless_one_is_given(space, typed, expected):
    with pytest.raises(kgembed.UnknownKeyError) as error:
        space.resolve(typed, exact=True)
    assert error.value.suggestions[0] == expected
