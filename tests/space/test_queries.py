import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import kgembed
from kgembed import InputError, Space


def get_keys(ranking):
    return [key for key, _ in ranking]


def test_similarity_is_the_cosine_of_the_two_vectors(space):
    a, b = space["de:Haustür"], space["en:house"]
    cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    assert space.similarity("de:Haustür", "en:house") == pytest.approx(cosine, abs=1e-6)


def test_a_zero_vector_gives_no_nan(space):
    assert space.similarity("nothing", "dog") == 0
    assert {score for _, score in space.most_similar("nothing")} == {0}
    assert dict(space.most_similar("dog", topn=1000))["en:nothing"] == 0


def test_neighbours_of_a_key_a_vector_and_a_batch(space):
    by_key, by_vector = space.most_similar("de:Hund", 3), space.most_similar(space["de:Hund"], 4)
    assert by_key[0] == ("en:dog", pytest.approx(space.similarity("de:Hund", "dog")))
    assert get_keys(by_vector) == ["de:Hund", *get_keys(by_key)]
    assert list(map(get_keys, space.most_similar(["de:Hund", "man"], 1))) == [
        ["en:dog"],
        ["en:king"],
    ]
    assert list(map(get_keys, space.most_similar(space.vectors(["man"]), 1))) == [["en:man"]]
    assert space.most_similar([]) == []


@pytest.mark.parametrize(
    ("lang", "kind", "first"),
    [
        (None, "entity", "dewiki:Köln"),
        ("en", "entity", "enwiki:Cologne"),
        ("en", "term", "en:Cologne"),
        ("fr", None, "frwiki:Cologne"),
        ("de", None, "dewiki:Köln"),
    ],
)
def test_a_filter_names_each_row_in_its_language(space, lang, kind, first):
    found = get_keys(space.most_similar("dewiki:Kölner Dom", 50, lang, kind))
    assert found[0] == first
    assert len({space.resolve(key).rows for key in found}) == len(found)
    assert all(key.startswith(lang or "") for key in found)


@pytest.mark.parametrize(
    "arguments",
    [
        {"lang": "sv"},
        {"kind": "word"},
        {"topn": 0},
        {"query": np.ones(3)},
        {"query": [np.nan] * 128},
    ],
)
def test_invalid_arguments_raise_input_error(space, arguments):
    with pytest.raises(InputError):
        space.most_similar(**{"query": "dog", **arguments})


def test_language_arguments_accept_any_tag_and_lists(space):
    assert space.translate("deu:Hund", to="eng") == space.translate("de:Hund", to="en")
    assert np.array_equal(space.embed("Hund", lang="de-DE"), space.embed("Hund", lang="de"))
    assert get_keys(space.translate("dewiki:Köln", ["fr", "en-GB"], 1)) == [
        "fr:Cologne",
        "en:Cologne",
    ]
    found = get_keys(space.most_similar("house", 100, lang=["deu", "fr"], kind="term"))
    assert {key[:2] for key in found} == {"de", "fr"}
    assert space.search("rat", lang="fr,de") == ["fr:rat"]
    with pytest.raises(InputError, match="give one"):
        space.embed("Hund", lang=["de", "en"])


def test_a_missing_text_has_no_words(space):
    assert space.embed(["dog", None, np.nan]).any(axis=1).tolist() == [True, False, False]
    with pytest.raises(InputError, match="text 1 is int"):
        space.embed(["dog", 7])


def test_unpickling_rejects_a_replaced_file(space, tmp_path):
    space.export(tmp_path / "some.h5", "hdf5")
    data = pickle.dumps(kgembed.load(tmp_path / "some.h5"))
    space.export(tmp_path / "some.h5", "hdf5", lang="de", force=True)
    with pytest.raises(InputError, match="replaced"):
        pickle.loads(data)


def test_senses(space):
    assert space.senses("en:Georgia") == [
        ("enwiki:Georgia (U.S. state)", pytest.approx(0.6)),
        ("enwiki:Georgia (country)", pytest.approx(0.4)),
    ]
    assert space.senses("en:georgia") == space.senses("en:Georgia")
    assert space.senses("en:Cologne") == space.senses("enwiki:Cologne") == [("enwiki:Cologne", 1)]
    assert space.senses("en:house") == space.senses("de:Haustür") == []


def test_analogies_answer_in_the_language_of_the_third_key(space):
    assert get_keys(space.analogy("man", "king", "woman", topn=1)) == ["en:queen"]
    assert get_keys(space.analogy("man", "king", "de:Frau", topn=1)) == ["de:Königin"]
    assert get_keys(space.analogy("man", "king", "woman", topn=1, lang="de")) == ["de:Königin"]
    assert "en:Dog" not in get_keys(space.analogy("man", "man", "dog"))


def test_search(space):
    assert space.search("KOL") == ["dewiki:Köln", "de:Köln", "dewiki:Kölner Dom", "de:Kölner Dom"]
    assert space.search("dewiki:köln") == ["dewiki:Köln", "dewiki:Kölner Dom"]
    assert space.search("colo", lang="fr", kind="term") == ["fr:Cologne"]
    assert space.search("Star Trek: V") == ["enwiki:Star Trek: Voyager"]
    assert space.search("wd:Q3") == ["wd:Q365"] and space.search("w") == ["en:woman"]
    assert space.search("cologne")[:3] == ["en:Cologne", "enwiki:Cologne", "fr:Cologne"]
    assert space.search("電") == ["zh:电脑"]
    assert space.search("t", topn=2) == ["en:the", "en:to"]


def test_select_lists_frequent_keys_first_and_names_too(space):
    found, rows = space.select("fr", "term")
    assert found == ["fr:école", "fr:Cologne", "fr:rat"]
    assert np.array_equal(space.matrix[rows], space.vectors(found))
    assert space.select(top=2)[0] == ["en:the", "de:der"] and len(space.select()[0]) == len(space)


def test_embed_compares_texts_across_languages(space):
    english = space.embed(["The dog to the the", "The house"], "en")
    german = space.embed(["Der Hund.", "der Häuser", "xqzzvk", ""], "de")
    assert (german[:2] @ english.T > 0.5).tolist() == [[True, False], [False, True]]
    assert not german[2:].any() and np.array_equal(space.embed("The house"), english[1])


def test_words_use_the_recorded_tokenizer(space):
    assert (space.words("3.5", "en"), space.words("3.5", "fr")) == (["3.5"], ["3", "5"])


def test_a_space_pickles_as_its_path(space):
    data = pickle.dumps(space)
    assert len(data) < 1000 and np.array_equal(pickle.loads(data)["dog"], space["dog"])


def test_from_vectors():
    space = Space.from_vectors(["a_b", "c", "a b", "de:d"], np.eye(4), "fr")
    assert list(pickle.loads(pickle.dumps(space))) == ["fr:a b", "fr:c", "de:d"]
    assert space["a b"][0] == space["de:d"][3] == 1
    with pytest.raises(InputError, match="2 keys"):
        Space.from_vectors(["a", "b"], np.eye(3))


def test_threads_share_a_space(space, space_path):
    def run_queries(shared_space, key):
        return (
            shared_space.translate(key, "en"),
            shared_space.most_similar(key, lang="fr"),
            shared_space.link("Georgia"),
        )

    reloaded, query_keys = (
        kgembed.load(space_path),
        ["de:Hund", "de:Häusern", "de:Haustür", "zh:電腦"] * 8,
    )
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda key: get_keys(run_queries(reloaded, key)[0]), query_keys))
    assert results == [get_keys(run_queries(space, key)[0]) for key in query_keys]


def test_a_lookup_imports_no_heavy_library(space_path):
    script = "import kgembed, sys; kgembed.load(sys.argv[1])['de:hund']; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, space_path], text=True).split()
    heavy = {"nltk", "rdflib", "jieba", "mwparserfromhell", "scipy", "simplemma", "rich"}
    assert not heavy & set(loaded)


def test_the_documented_calls_run(space_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "queries.md").read_text("utf-8")
    lines, names = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1].splitlines(), {}
    monkeypatch.chdir(space_path.parent)
    exec("\n".join(lines[:3]), names)
    assert all(np.size(eval(line, names)) for line in lines[3:])
