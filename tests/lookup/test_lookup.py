import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgembed
from kgembed import InputError, UnknownKeyError


@pytest.mark.parametrize(
    ("key", "step", "expected_keys"),
    [
        ("dog", "exact", "en:dog"),
        ("en:Apple", "exact", "en:Apple"),
        ("New_York", "exact", "en:New York"),
        (" en:New  York ", "exact", "en:New York"),
        ("en:\u00a0", "exact", "en:\u00a0"),
        ("cafe\u0301", "exact", "en:cafe\u0301"),
        ("de:Tu\u0308r", "exact", "de:Tür"),
        ("re:invent", "exact", "en:re:invent"),
        ("http://x.org", "exact", "en:http://x.org"),
        ("enwiki:star_Trek:_Voyager", "exact", "enwiki:Star Trek: Voyager"),
        ("https://de.wikipedia.org/wiki/K%C3%B6ln#Lage", "exact", "dewiki:Köln"),
        ("http://www.wikidata.org/entity/Q365", "exact", "wd:Q365"),
        ("de:hund", "form", "de:Hund"),
        ("de:usa", "form", "de:USA"),
        ("APPLE", "form", "en:apple"),
        ("enwiki:barack_obama", "form", "enwiki:Barack Obama"),
        ("wd:q365", "form", "wd:Q365"),
        ("de:Strasse", "form", "de:Straße"),
        ("de:MASSE", "form", "de:Masse"),
        ("de:Tuer", "form", "de:Tür"),
        ("fr:ecole", "form", "fr:école"),
        ("café", "form", "en:cafe\u0301"),
        ("new-york", "form", "en:New York"),
        ("e-mail", "form", "en:email"),
        ("ｄｏｇ", "form", "en:dog"),
        ("zh:電腦", "form", "zh:电脑"),
        ("tr:IRMAK", "form", "tr:ırmak"),
        ("1990", "form", "en:####"),
        ("de:Häusern", "lemma", "de:Haus"),
        ("puppies", "lemma", "en:puppy"),
        ("de:Haustür", "compound", "de:Haus+de:Tür"),
        ("de:Arbeitszimmer", "compound", "de:Arbeit+de:Zimmer"),
        ("de:Schulhaustüren", "compound", "de:Schule+de:Haus+de:Tür"),
        ("zh:电脑游戏", "compound", "zh:电脑+zh:游戏"),
        ("mountain", "lemma", "en:mountains"),
        ("moutnains", "spelling", "en:mountains"),
        ("mounttains", "spelling", "en:mountains"),
        ('"dog!"', "phrase", "en:dog"),
        ("lift-to-drag ratio", "phrase", "en:lift+en:to+en:drag+en:ratio"),
        ("New York houses", "phrase", "en:New York+en:house"),
        ("de:Baku", "other language", "en:Baku"),
        ("de:Manhattan", "other language", "en:Manhattan"),
        ("fr:Barack Obama", "other language", "en:Barack Obama"),
    ],
)
def test_lookup_steps(space, key, step, expected_keys):
    found = space.resolve(key)
    assert (found.step, "+".join(found.keys)) == (step, expected_keys)
    assert sum(found.weights) == pytest.approx(1) and key in space
    if step != "exact":
        with pytest.raises(UnknownKeyError):
            space.resolve(key, exact=True)


@pytest.mark.parametrize(
    "key",
    [
        *("de:Gift", "de:Rat", "de:Kind", "de:Bad", "de:Brief", "de:dog", "fr:house", "zh:gift"),
        *("de:xqzzvk", "de:der xqzzvk", "de:Hundxq", "mountainz", "de:Katze"),
        *("doghouse", "dog#", ".dog", "chrons dog", "de:Manhat", "zh:儿童"),
        *("dewiki:Hund", "wd:Q1", "", "de:", "\ud800"),
        pytest.param("dog " * 100_000, id="long"),
    ],
)
def test_false_friends_and_nonsense_have_no_vector(space, key):
    assert key not in space
    with pytest.raises(KeyError):
        space[key]


def test_unknown_key_error_suggests_similar_keys(space):
    for key, suggestion in [
        ("de:Hudn", "de:Hund"),
        ("dewiki:Kölnn", "dewiki:Köln"),
        ("dewiki:Hund", "de:Hund"),
    ]:
        with pytest.raises(UnknownKeyError, match=f"did you mean {suggestion}"):
            space[key]


def test_a_missing_language_is_an_error_even_for_a_name(space):
    with pytest.raises(UnknownKeyError, match="lacks the language 'sv'"):
        space["sv:Baku"]


def test_function_words_have_low_weights_and_heads_high_weights(space):
    phrase = space.resolve("lift-to-drag ratio").weights
    assert phrase[1] < phrase[0] / 10
    modifier, head = space.resolve("de:Arbeitszimmer").weights
    assert head > modifier


def test_all_keys_of_an_entity_share_a_row(space):
    keys = ["dewiki:Köln", "dewiki:Cöln", "enwiki:Cologne", "wd:Q365", "fr:Cologne"]
    assert len(np.unique(space.vectors(keys), axis=0)) == 1
    assert space.names("wd:Q365")[0] == "dewiki:Köln" and set(keys) < set(space.names("wd:Q365"))


def test_vectors_of_a_batch(space):
    keys = ["dog", "de:Haustür", "de:xqzzvk"]
    vectors = space.vectors(keys, missing="zero")
    assert vectors.dtype == np.float32
    assert np.array_equal(vectors[:2], [space[key] for key in keys[:2]])
    is_found = space.vectors(keys, exact=True, missing="zero").any(axis=1)
    assert is_found.tolist() == [True, False, False]
    assert space.vectors([]).shape == (0, space.dimensions)
    with pytest.raises(UnknownKeyError, match="xqzzvk"):
        space.vectors(keys)
    with pytest.raises(InputError):
        space.vectors(keys, missing="skip")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["", "de:", "dewiki:", "wd:", "tr:"]), st.text(max_size=12))
def test_any_text_gives_a_vector_or_unknown_key_error(space, prefix, name):
    try:
        assert np.isfinite(space[prefix + name]).all()
    except UnknownKeyError as error:
        assert all(key in space for key in error.suggestions)
    assert all(key in space for key in space.search(prefix + name))


def test_a_name_is_found_without_its_accents_and_despite_an_english_word():
    space = kgembed.Space.from_vectors(["hernandez", "baker", "es:casa", "de:Haus"], np.eye(4))
    assert space.resolve("es:Hernández").keys == ("en:hernandez",)
    assert space.resolve("es:Baker").keys == ("en:baker",)
    assert "es:baker" not in space


@pytest.fixture
def cognate_space():
    """A space with one Spanish word, and words of closely related languages."""
    directions = {
        "es:casa": 0,
        "gl:sandalia": 1,
        "pt:sandália": 1,
        "it:sandalo": 1,
        "pt:bolsa de valores": 2,
        "pt:embaraçada": 3,
        "gl:embarazado": 4,
        "pt:polvo": 5,
        "gl:polvo": 5,
        "pt:aerostático": 6,
    }
    return kgembed.Space.from_vectors(list(directions), np.eye(7)[list(directions.values())])


def test_an_unknown_word_or_phrase_resolves_to_its_cognates(cognate_space):
    found = cognate_space.resolve("es:sandalias")
    assert found.step == "other language"
    assert set(found.keys) == {"gl:sandalia", "pt:sandália", "it:sandalo"}
    assert found.weights[found.keys.index("it:sandalo")] < 0.05
    assert cognate_space.resolve("es:bolsa de valores").keys == ("pt:bolsa de valores",)


@pytest.mark.parametrize(
    "key",
    [
        pytest.param("es:embarazada", id="the languages disagree"),
        pytest.param("es:aerostáticas", id="one language only"),
        pytest.param("es:polvo", id="short"),
        pytest.param("es:sandaliax", id="no word"),
    ],
)
def test_unreliable_cognates_give_no_vector(cognate_space, key):
    assert key not in cognate_space


def make_space(language, words):
    return kgembed.Space.from_vectors(words, np.eye(len(words)), language)


@pytest.mark.parametrize(
    ("language", "typed", "stored"),
    [
        ("en", "unrefundable", "refundable un"),
        ("en", "non-refundable", "refundable non"),
        ("en", "not happy", "happy not"),
        ("en", "sugar-free", "sugar free"),
        ("en", "don't", "do"),
        ("de", "ungeimpft", "geimpft impfen"),
        ("de", "glutenfreies", "Gluten frei freies"),
        ("de", "Nichtraucher", "nicht Raucher"),
        ("es", "sin gluten", "gluten sin"),
        ("fr", "pas cher", "cher"),
        ("fr", "désinstaller", "installer"),
        ("cs", "nešťastný", "šťastný"),
        ("tr", "şekersiz", "şeker"),
        ("sv", "sockerfri", "socker fri"),
        ("ja", "食べない", "食べる 食べ ない"),
        ("zh", "不喜欢", "不 喜欢"),
    ],
)
def test_a_negated_word_never_resolves_to_its_positive(language, typed, stored):
    assert typed not in make_space(language, stored.split())


@pytest.mark.parametrize(
    ("language", "typed", "stored"),
    [
        ("en", "unhappy hours", "unhappy hour"),
        ("en", "free kick", "free kick"),
        ("en", "in the index", "in the index"),
        ("de", "Unfallschloss", "Unfall Schloss"),
        ("de", "Nichtraucherzimmer", "Nichtraucher Zimmer"),
    ],
)
def test_a_negation_inside_a_stored_word_does_not_block_the_lookup(language, typed, stored):
    assert [
        key[3:] for key in make_space(language, stored.split()).resolve(typed).keys
    ] == stored.split()


@pytest.mark.parametrize("language", ["en", "eu"])
def test_meaning_preserving_suffixes_are_learned_from_the_space(language):
    stems = [f"{letter}orbal" for letter in "bcdfghjklmnpqrstvwz"]
    random, vectors = np.random.default_rng(0), {}
    for stem in stems:
        vectors[stem] = random.normal(size=100)
        if stem != stems[0]:
            vectors[f"{stem}ish"] = vectors[stem] + random.normal(size=100) / 2
            vectors[f"{stem}ino"] = random.normal(size=100)
    space = kgembed.Space.from_vectors(vectors, list(vectors.values()), language)
    found = space.resolve("borbalish")
    assert (found.step, found.keys) == ("stem", (f"{language}:borbal",))
    assert "borbalino" not in space and "borbalous" not in space


def test_a_suffix_of_many_unrelated_words_is_not_a_compound_head():
    random = np.random.default_rng(0)
    vectors = {word: random.normal(size=100) for word in ("Wunder", "Bar", "Tür")}
    for letter in "BCDFGHJKLMNPR":
        vectors[f"{letter}ortbar"] = random.normal(size=100)
        vectors[f"{letter}orttür"] = vectors["Tür"] + random.normal(size=100)
    space = kgembed.Space.from_vectors(vectors, list(vectors.values()), "de")
    assert "Wundertür" in space and "wunderbar" not in space


def test_a_phrase_is_found_without_its_space():
    space = make_space("en", ["water gun", "not able"])
    assert space.resolve("watergun").keys == ("en:water gun",) and "notable" not in space


def test_stemming_handles_a_key_with_a_line_break():
    space = kgembed.Space.from_vectors(["two\nlines", "wibbling"], [[1, 0], [0, 1]])
    assert "wibblish" not in space


@pytest.mark.parametrize("key", ["de:Billion", "de:Joule", "de:eventuell", "fr:sensible"])
def test_only_names_and_numbers_are_borrowed_from_another_language(key):
    words = ["billion", "joule", "eventuell", "sensible", "Helsinki", "1848", "de:Haus", "fr:eau"]
    space = make_space("en", words)
    assert key not in space
    assert space.resolve(f"{key[:2]}:Helsinki").keys == ("en:Helsinki",)
    assert space.resolve(f"{key[:2]}:1848").keys == ("en:1848",)


def test_a_noun_that_ends_like_a_negating_suffix_is_a_compound():
    space = make_space("de", ["unter", "arm", "Arm", "dünn", "Darm", "Fett"])
    assert space.resolve("Unterarm").keys == ("de:unter", "de:Arm")
    assert space.resolve("Dünndarm").keys == ("de:dünn", "de:Darm")
    assert "fettarm" not in space and "Fettarm" not in space
