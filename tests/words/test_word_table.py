"""A stored word table answers like one computed on first use, and needs no dictionary."""

from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import kgembed
from kgembed.language import dictionary
from kgembed.store import write_space
from kgembed.store.contents import Origin
from kgembed.words import table

WORDS = """der Der und Haus haus Essen essen Berlin Häusern Berlins Tür Türen Lampe Lampen Blume
Blumen Garten Rakete Zalando USA Usa iPhone Schrank"""
OTHER_KEYS = [
    "es:Garantía",
    "es:garantía",
    "en:germany",
    "en:Germany",
    "eu:etxe",
    "eu:Etxe",
    "wd:Q1",
]
KEYS = [f"de:{word}" for word in WORDS.split()] + OTHER_KEYS


@pytest.fixture
def spaces(tmp_path, monkeypatch):
    """A space in memory, and its export, whose table lacks the rarest German term."""
    limits = {"MAX_TERMS": 22, "MIN_OBSERVED_TERMS": 20, "MIN_TERMS_FOR_RULES": 20}
    for name, value in limits.items():
        monkeypatch.setattr(table, name, value)
    vectors = np.random.default_rng(0).normal(1, 1, (len(KEYS), 4))
    in_memory = kgembed.Space.from_vectors(KEYS, vectors, "de")
    in_memory.export(tmp_path / "space.h5")
    return in_memory, kgembed.load(tmp_path / "space.h5")


def get_attributes(space, keys):
    return space._lookup.get_attributes(space.stored.keys.find_all(keys))


def test_stored_and_computed_tables_agree(spaces):
    in_memory, exported = spaces
    assert {name.split("/")[1] for name in exported.stored.arrays if "words/" in name} == {"de"}
    for computed, stored in zip(*(get_attributes(space, KEYS) for space in spaces), strict=True):
        assert np.array_equal(computed, stored)
    texts = ["Der Garten und Raketen", "Gartentür in Berlin"]
    assert np.array_equal(in_memory.embed(texts, "de"), exported.embed(texts, "de"))


def test_usual_case(spaces):
    expected = {
        "de:Der": "de:der",
        "de:haus": "de:Haus",
        "de:Essen": "de:Essen",
        "de:essen": "de:essen",
        "es:Garantía": "es:garantía",
        "en:germany": "en:Germany",
        "eu:Etxe": "eu:etxe",  # without a dictionary, the more frequent
        "wd:Q1": "wd:Q1",
    }
    usual_keys = get_attributes(spaces[1], expected).usual_keys
    assert spaces[1].stored.keys.get_all(usual_keys) == list(expected.values())


def test_lemmas_and_names(spaces):
    keys = ["de:Häusern", "de:Berlins", "de:Schrank", "de:Zalando", "en:germany", "de:absent"]
    found = get_attributes(spaces[1], keys)
    assert spaces[1].stored.keys.get_all(found.lemma_keys[:3]) == ["de:Haus", "de:Berlin", keys[2]]
    assert found.is_inflected.tolist() == [True, True, False, False, False, False]
    assert found.is_name.tolist() == [False, True, False, True, True, False]
    assert (found.rows[-1], found.lemma_keys[-1], found.frequencies[-1]) == (-1, -1, 0)


def test_the_words_of_a_text_resolve_without_a_dictionary(spaces, monkeypatch):
    dictionary.get_dictionary.cache_clear()
    monkeypatch.setattr(dictionary, "LemmaDictionary", None)
    words = ["HAUS", "usa", "iphone", "Raketen", "Gartentür", "xqzzvk"]
    resolved = spaces[1]._lookup.resolve_words(words, "de")
    parts = [[spaces[1].stored.keys[key][3:] for key in keys] for keys in resolved]
    assert parts == [["Haus"], ["USA"], ["iPhone"], ["Rakete"], ["Garten", "Tür"], []]
    norms = np.linalg.norm(spaces[1]._lookup.embed_words(resolved, "de")[0], axis=1)
    assert norms == pytest.approx([1, 1, 1, 1, 1, 0])


def test_identify_finds_an_irregular_form_that_the_table_lacks(spaces):
    assert spaces[1].identify("Schränke") == [("de:Schränke", 1)]


def test_a_language_without_observed_terms_stores_only_its_whitening(spaces, tmp_path):
    in_memory, origins = spaces[0], np.full(len(KEYS), Origin.GRAPH, np.uint8)
    contents = replace(in_memory.stored.read_contents(), origins=origins)
    path = tmp_path / "graph.h5"
    write_space(path, contents, 4, [in_memory.matrix], build_extra=table.build_full_tables)
    space = kgembed.load(path)
    assert [name for name in space.stored.arrays if "words/" in name] == ["words/de/whitening"]
    assert np.array_equal(space.embed("Gartentür", "de"), in_memory.embed("Gartentür", "de"))


def test_whitening_does_not_depend_on_the_thread_count():
    vectors = np.random.default_rng(0).normal(0.1, 1, (1600, 300))
    stored = kgembed.Space.from_vectors(map(str, range(1600)), vectors).stored
    results = set()
    for thread_count in (1, 3):
        with threadpool_limits(thread_count):
            results.add(table.WordTable(stored, "en").whitening.tobytes())
    assert len(results) == 1


def test_the_size_estimate_covers_the_table(spaces):
    stored = spaces[1].stored
    sizes, counts = table.estimate_sizes(stored, np.arange(len(KEYS), dtype="f4"), len(KEYS))
    names = ("keys", "attributes", "by_suffix")
    column_bytes = sum(stored.arrays[f"words/de/{name}"][:].nbytes for name in names)
    assert column_bytes <= sizes[-1] <= 1.1 * column_bytes
    assert (sizes[10], counts[10], counts[-1]) == (0, 0, 1)
