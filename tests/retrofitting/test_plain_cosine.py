"""The stored vectors rank correctly by plain cosine, on synthetic data with real word lists."""

from types import SimpleNamespace

import numpy as np
import pytest
import wordfreq

import kgembed
from kgembed.retrofitting.translation_pairs import SketchIndex

DIMENSIONS, PAIR_COUNT = 200, 1200
NOUNS = ["dog", "cat", "tree", "house", "car", "book", "road", "door", "bird", "ship", "king"]


def list_words(language, count):
    words = wordfreq.top_n_list(language, 3 * count)[300:]
    return [word for word in words if word.isalpha() and word != "ship"][:count]


@pytest.fixture(scope="module")
def dataset(module_files):
    """Each German word has two senses, and each first sense a rare translation with no other."""
    random = np.random.default_rng(0)
    en, de = list_words("en", 2 * PAIR_COUNT), list_words("de", PAIR_COUNT)
    rows = {word: random.normal(size=DIMENSIONS) for word in [*en, "ship"]}
    rare = ["".join(random.choice(list("bcdfglmnprstaeiou"), 12)) for _ in range(PAIR_COUNT + 100)]
    pairs = [*zip(de * 2, en, strict=True), *zip(rare[:PAIR_COUNT], en, strict=False)]
    pairs += [(word, f"{word[::-1]} {en[0]}") for word in rare[PAIR_COUNT:]]
    names = [
        ("wn:00000001-n", name) for name in ("en:ship", "en:argosy", "de:schiff", "de:Kauffahrer")
    ]
    sources = {
        "init": module_files.vectors(rows),
        "dictionaries": [
            ("de", "en", module_files.text("de.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs)))
        ],
        "relations": [
            module_files.text("names.tsv", "".join(f"{a}\t{b}\t1\tname\n" for a, b in names))
        ],
    }
    return SimpleNamespace(en=en, de=de, rare=rare, sources=sources)


@pytest.fixture(scope="module", params=[False, True], ids=["trained", "frozen"])
def space(dataset, request, tmp_path_factory):
    output = tmp_path_factory.mktemp("plain") / "space.h5"
    return kgembed.expand(**dataset.sources, output=output, threads=1, freeze=request.param)


def find_nearest(space, language, words, target):
    vectors = space.vectors([f"{language}:{word}" for word in words], exact=True)
    rankings = space.most_similar(vectors, 1, lang=target, kind="term", exhaustive=True)
    return [(key.partition(":")[2], cosine) for ((key, cosine),) in rankings]


def test_a_frequent_translation_is_nearer_than_a_rare_one_with_a_single_sense(dataset, space):
    nearest = find_nearest(space, "en", dataset.en[:PAIR_COUNT], "de")
    assert np.mean([word == de for (word, _), de in zip(nearest, dataset.de, strict=True)]) > 0.9
    assert max(cosine for _, cosine in nearest) < 0.98


def test_a_rare_word_is_nearest_to_its_translation(dataset, space):
    nearest = [word for word, _ in find_nearest(space, "de", dataset.rare, "en")]
    assert nearest[:PAIR_COUNT] == dataset.en[:PAIR_COUNT]
    assert nearest[PAIR_COUNT:] == [f"{w[::-1]} {dataset.en[0]}" for w in dataset.rare[PAIR_COUNT:]]


def test_phrases_with_one_known_word_have_distinct_vectors(dataset, space):
    first, second = (f"en:{word[::-1]} {dataset.en[0]}" for word in dataset.rare[-2:])
    assert 0.4 < space.similarity(first, second) < 0.85


def test_only_a_rare_name_shares_the_row_of_its_entity(space):
    assert set(space.names("wn:00000001-n")) == {"wn:00000001-n", "en:argosy", "de:Kauffahrer"}
    assert space.senses("de:schiff") == [("wn:00000001-n", 1)]
    assert find_nearest(space, "de", ["schiff"], "en")[0][0] == "ship"


def test_inflected_forms_keep_their_common_offset(files, monkeypatch):
    random = np.random.default_rng(0)
    plural, *lemmas = random.normal(size=(len(NOUNS) + 1, DIMENSIONS))
    rows = {f"w{n}": random.normal(size=DIMENSIONS) for n in range(1000)}  # else all are frequent
    rows |= dict(zip(NOUNS, lemmas, strict=True))
    rows |= {f"{noun}s": rows[noun] + plural + random.normal(size=DIMENSIONS) for noun in NOUNS}
    init, dictionary = files.vectors(rows), ("de", "en", files.text("de.tsv", "Hund\tdog"))

    def measure_common_offset():
        space = kgembed.expand(init, dictionaries=[dictionary], output=files.output, force=True)
        return np.linalg.norm(np.mean([space[f"{noun}s"] - space[noun] for noun in NOUNS], axis=0))

    with_offsets = measure_common_offset()
    monkeypatch.setattr("kgembed.retrofitting.retrofit.add_inflection_offsets", lambda *_: None)
    assert with_offsets > 1.5 * measure_common_offset()


def test_capitalised_name_stays_near_its_lower_case_word(dataset, files):
    words = [word for word in dataset.en[:20] if len(word) > 3]
    spellings = [*map(str.title, words), *dataset.en[20:100]]  # so that capitals are meant
    names = "".join(f"wn:{n:08}-n\ten:{name}\t1\tname\n" for n, name in enumerate(spellings))
    sources = dataset.sources | {"relations": [files.text("names.tsv", names)]}
    space = kgembed.expand(**sources, output=files.output, threads=1)
    assert min(space.similarity(word.title(), word, exact=True) for word in words) > 0.9


def test_compound_is_similar_to_its_parts(files):
    random = np.random.default_rng(0)
    words = ["Hund", "Arbeit", "Haken", *(f"wort{n}" for n in range(50))]
    init = files.vectors({word: random.normal(size=DIMENSIONS) for word in words})
    table = files.text("de.tsv", "de:Arbeitshaken\tde:Hund\nde:Arbeitsxyzw\tde:Hund\n")
    space = kgembed.expand(init, init_lang="de", relations=[table], output=files.output)
    for part in ("Arbeit", "Haken"):
        assert space.similarity("Arbeitshaken", part) > space.similarity("Arbeitsxyzw", part) + 0.1


@pytest.mark.parametrize("node_count", [3, 33, 1000, 1300])
def test_the_sketch_search_finds_a_planted_neighbour(node_count, make_matrix):
    vectors = np.random.default_rng(0).normal(size=(2 * node_count, 100))
    vectors[node_count:] += 2 * vectors[:node_count]
    matrix = make_matrix(vectors)
    nodes = np.arange(node_count, dtype="i4")
    nearest = SketchIndex(matrix, nodes).find_nearest(nodes + node_count, 5)
    assert nearest[:, 0].tolist() == nodes.tolist()
    assert all(len(set(row)) == min(5, node_count) for row in nearest.tolist())
