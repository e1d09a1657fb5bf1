"""Language identification of unprefixed input by `Space` and the API, on a multilingual space."""

import pytest

from kgembed import Space
from kgembed.core.errors import UnknownKeyError
from kgembed.explorer.endpoints import build_item, find_homographs, summarise_space
from kgembed.language.languages import get_english_name


@pytest.fixture
def space(spaces):
    return spaces["many"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Georgia", ["en:Georgia", "enwiki:Georgia (country)"]),
        ("Georg", ["en:Georgia", "enwiki:Georgia (country)", "de:Georgien"]),
        ("water", ["en:water", "en:waterfall"]),
        ("maison", ["fr:maison"]),
        ("книга", ["ru:книга", "ruwiki:Книга"]),
        ("ماء", ["ar:ماء", "sd:ماء"]),
        ("Москва", ["ru:Москва"]),
        ("猫", ["zh:猫", "zhwiki:猫", "ja:猫"]),  # more people write Chinese
        ("sn:Georgia", ["sn:Georgia"]),
        ("de.wikipedia.org/wiki/Berlin", ["dewiki:Berlin"]),
    ],
)
def test_search_ranks_the_most_probable_language_first(space, text, keys):
    assert space.search(text) == keys


def test_search_lists_every_requested_language(space):
    assert len(space.search("Georgia", lang="nd,sn,ee,se,kl")) == 5


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("hund", "de:Hund"),
        ("new york", "en:new york"),
        ("perro", "es:perro"),  # frequent enough in English, but no source has it there
        (" maison ", "fr:maison"),
        ("Georgia (country)", "enwiki:Georgia (country)"),
        ("en:hund", "en:hund"),
        ("https://de.wikipedia.org/wiki/Berlin", "dewiki:Berlin"),
        ("wn:1-n", "wn:1-n"),
    ],
)
def test_identify_ranks_the_expected_key_first(space, text, key):
    ranking = space.identify(text)
    assert ranking[0][0] == key
    assert sum(probability for _, probability in ranking) == pytest.approx(1)


@pytest.mark.parametrize("text", ["", " ", "xqzzvk", "de:water2", "\ud800", "?!", "z" * 5000])
def test_identify_returns_nothing_for_unknown_input(space, text):
    assert space.identify(text) == []


def test_exact_lists_stored_spellings_only(space):
    assert len(space.identify("Georgia", exact=True)) == 6
    assert space.identify("mangeaient", exact=True) == []


def test_a_key_without_a_prefix_stays_in_the_default_language(space):
    assert space.resolve("Hund").keys == ("en:hund",)
    with pytest.raises(UnknownKeyError) as error:
        space.resolve("Москва", exact=True)
    assert error.value.suggestions[0] == "ru:Москва"


def test_language_of_detects_the_text_language(space):
    texts = ["Das alte Haus in Georgia. " * 50, "Собака и книга", "dog water", "42"]
    assert list(map(space.language_of, texts)) == ["de", "ru", "en", "en"]


def test_format_1_self_check_is_keyed_by_language(space, monkeypatch):
    check = {"held_out": 9, "precision_at_1": 0.1, "precision_at_10": 0.2}
    monkeypatch.setitem(space.stored.attributes, "self_check", {"alignment": {"fr": check}})
    assert summarise_space(space)["language_details"]["fr"]["checks"] == [{"model": "fr", **check}]


def test_example_is_a_word_if_no_familiar_one_is_stored():
    space = Space.from_vectors(["http://example.org/a", "de:Haus", "de:42"], [[1], [2], [3]], "de")
    assert summarise_space(space)["example"] == "de:Haus"


def test_wikipedia_language_codes_have_english_names():
    names = [get_english_name(code) for code in ("zh-yue", "als", "sq", "aap", "x-1")]
    assert names == ["Cantonese", "Swiss German", "Albanian", "Pará Arára", "x-1"]


def test_a_dictionary_a_sense_or_a_title_states_a_translation(space):
    stated = [("de:Hund", "en:dog"), ("de:Haus", "en:house"), ("ruwiki:Книга", "ru:книга")]
    unstated = [("de:Hund", "es:perro"), ("de:Hund", "es:Hund"), ("de:das alte Haus", "en:house")]
    assert [space.is_stated(*pair) for pair in stated + unstated] == [True] * 3 + [False] * 3
    assert all(space.is_stated(key, term.removeprefix("en:")) for key, term in stated)


def test_rare_corpus_only_term_is_not_a_homograph(space):
    results = [find_homographs(space, build_item(space, key)) for key in ("es:perro", "fr:chien")]
    assert [[other["key"] for other in others] for others in results] == [["en:perro"], []]
