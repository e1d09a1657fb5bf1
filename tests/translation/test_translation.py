from dataclasses import replace

import numpy as np
import pytest

from kgembed import Space
from kgembed.store import StoredSpace
from kgembed.store.contents import Origin


def get_keys(ranking):
    return [key for key, _ in ranking]


def test_translate(space):
    found = space.translate("de:Hund", to="en")
    assert get_keys(found)[0] == "en:dog" and "en:Dog" not in get_keys(found)
    assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)
    batch = space.translate(["dewiki:Köln", "de:Köln", "de:Schule"], to="fr", topn=1)
    assert list(map(get_keys, batch)) == [["fr:Cologne"], ["fr:Cologne"], ["fr:école"]]
    assert space.translate([], to="fr") == []


def test_an_entity_translates_to_its_title_regardless_of_cosine(space):
    best, probability = space.translate("dewiki:Georgien", to="en")[0]
    assert best == "en:Georgia" and probability > 0.95


@pytest.mark.parametrize(
    ("source", "candidates", "expected"),
    [
        ("de:Ursache", ["en:causes", "en:cause"], "en:cause"),
        ("de:Ursachen", ["en:cause", "en:causes"], "en:causes"),
        ("de:Struktur", ["en:fabric", "en:structure"], "en:structure"),
        ("de:Hund", ["en:dog", "en:cur"], "en:dog"),
    ],
)
def test_translate_breaks_a_tie_by_inflection_spelling_and_frequency(source, candidates, expected):
    space = Space.from_vectors([source, *candidates], [[1, 0, 0], [1, 1, 0], [1, 0, 1]])
    assert space.translate(source, to="en")[0][0] == expected


def test_translate_returns_nothing_without_a_near_candidate(space):
    assert space.translate("de:Straße", to="en") == []


def test_a_name_with_a_stated_translation_is_not_copied(space):
    assert get_keys(space.translate("de:Köln", to="en"))[0] == "en:Cologne"


def test_a_name_is_copied_within_a_script():
    keys = ["de:Zalando", "en:shop", "en:zalando", "fr:magasin", "ja:店"]
    space = Space.from_vectors(keys, [[1, 0], [1, 1], [1, 3], [1, 4], [0, 1]])
    assert [space.translate("de:Zalando", to)[0][0] for to in ("en", "fr")] == [
        "en:zalando",
        "fr:Zalando",
    ]
    assert space.translate("de:Zalando", "ja") == []


def test_a_name_does_not_translate_to_a_different_name():
    space = Space.from_vectors(["de:Zalando", "en:zara", "en:zalando"], [[1, 0], [1, 0], [1, 0.9]])
    assert [term for term, _ in space.translate("de:Zalando", "en")] == ["en:zalando"]
    space = Space.from_vectors(["de:Zalando", "en:zara"], [[1, 0], [1, 0]])
    assert get_keys(space.translate("de:Zalando", "en")) == ["en:Zalando"]
    space = Space.from_vectors(["en:biden", "fr:Sarkozy"], [[1, 0], [1, 0]])
    assert get_keys(space.translate("en:Biden", "fr")) == ["fr:Biden"]


def test_a_negated_word_does_not_get_the_translation_of_its_positive():
    keys = ["de:geimpft", "de:ungeimpft", "en:vaccinated"]
    space = Space.from_vectors(keys, [[1, 0], [1, 0.3], [1, 0]])
    assert space.translate(keys[:2], "en") == [[("en:vaccinated", pytest.approx(0.9, abs=0.1))], []]


def test_translate_penalises_hubs():
    axes = np.eye(42, dtype=np.float32)
    sources, targets, hub = axes[:20] + 1.1 * axes[40], axes[:20] + 0.1 * axes[20:40], axes[40]
    names = [f"{language}:w{number}" for language in ("de", "en") for number in range(20)]
    space = Space.from_vectors(["en:hub", *names], np.vstack([hub, sources, targets]))
    assert get_keys(space.most_similar("de:w3", 1, lang="en")) == ["en:hub"]
    assert get_keys(space.translate("de:w3", to="en", topn=1)) == ["en:w3"]


def test_a_name_in_another_script_is_matched_by_romanisation():
    keys = ["ja:ロンドン", "en:Paris", "en:London"]
    space = Space.from_vectors(keys, [[1, 0, 0], [1, 0.5, 0], [1, 0, 0.5]])
    assert space.translate("ja:ロンドン", "en")[0][0] == "en:London"


def test_a_number_translates_to_the_same_number():
    keys = ["de:1848", "de:80er", "en:1849", "en:70s", "en:80s"]
    space = Space.from_vectors(keys, [[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0.4]])
    found = space.translate(["de:1848", "de:770012", "de:٤٢", "de:80er"], "en")
    assert list(map(get_keys, found)) == [["en:1848"], ["en:770012"], ["en:42"], ["en:80s"]]


def test_a_translation_has_its_usual_case():
    keys = ["en:invoice", "es:factura", "es:Factura"]
    space = Space.from_vectors(keys, [[1, 0], [1, 0.5], [1, 0]])
    assert get_keys(space.translate("invoice", "es")) == ["es:factura"]


def test_a_capitalised_variant_is_scored_as_its_usual_form():
    keys = ["en:okay", "es:o", "es:vale", "es:O"]
    space = Space.from_vectors(keys, [[1, 0], [0, 1], [1, 0.5], [1, 0]])
    assert get_keys(space.translate("okay", "es")) == ["es:vale"]


def test_an_abbreviation_ranks_below_a_word():
    keys = ["en:appointment", "fr:rdv", "fr:rencontre"]
    space = Space.from_vectors(keys, [[1, 0, 0], [1, 0.3, 0], [1, 0, 0.5]])
    assert space.translate("appointment", "fr")[0][0] == "fr:rencontre"


def test_a_function_word_does_not_count_as_inflected():
    keys, vectors = ["en:yes", "es:sí", "es:bueno"], [[1, 0, 0], [1, 0.5, 0], [1, 0, 0.5]]
    assert Space.from_vectors(keys, vectors).translate("yes", "es")[0][0] == "es:sí"


def test_a_function_word_gets_no_guess_whose_vector_only_a_graph_gave():
    observed = Space.from_vectors(["en:and", "es:se"], [[1, 0], [1, 0.6]])
    assert get_keys(observed.translate("and", "es")) == ["es:se"]
    origins = np.array([Origin.PRETRAINED, Origin.GRAPH], np.uint8)
    contents = replace(observed.stored.read_contents(), origins=origins)
    assert Space(StoredSpace.from_contents(contents, observed.matrix)).translate("and", "es") == []


def test_a_phrase_does_not_translate_to_one_of_its_words():
    keys = ["en:late", "en:payment", "de:Zahlung", "de:Zahlungsverzug"]
    vectors = [[0.2, 1], [1, 0.2], [1, 0.2], [1, 1]]
    assert Space.from_vectors(keys[:3], vectors[:3]).translate("late payment", "de") == []
    found = Space.from_vectors(keys, vectors).translate("late payment", "de")
    assert get_keys(found) == ["de:Zahlungsverzug"]


def test_a_score_depends_neither_on_topn_nor_on_the_batch():
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list("aeioubdkl"), 9)) for _ in range(300)]
    keys = [f"{'de' if index < 3 else 'en'}:{name}" for index, name in enumerate(names)]
    vectors = random.normal(size=(300, 8))
    vectors[3:6] = vectors[:3]
    space = Space.from_vectors(keys, vectors)
    batch = space.translate(keys[:3], "en", topn=200)
    assert all(batch)
    assert [space.translate(key, "en", topn=1) for key in keys[:3]] == [item[:1] for item in batch]


def test_a_word_translates_to_itself_in_its_own_language(space):
    assert [space.translate(key, "en")[0][0] for key in ("dog", "de:Baku")] == ["en:dog", "en:Baku"]


def test_a_language_without_terms_has_no_translations():
    space = Space.from_vectors(["en:dog", "frwiki:Chien"], [[1, 0], [1, 0]])
    assert space.translate(["dog", "frwiki:Chien"], "fr") == [[], []]
