import numpy as np
import pytest
from numpy.testing import assert_allclose

import kgembed
from kgembed.matching import _sparse
from kgembed.matching.sparse import CsrMatrix

NAMES = [
    "type 1 diabetes mellitus",
    "type 2 diabetes mellitus",
    "type 12 diabetes mellitus",
    "small cell lung carcinoma",
    "non-small cell lung carcinoma",
    "chronic obstructive pulmonary disease",
    "spinocerebellar ataxia 7",
    "spinocerebellar ataxia 17",
    "hex bolt M8x40",
    "hex bolt M8x50",
    "salted butter",
    "unsalted butter, 250 g",
    "ice cream",
    "laptop stand",
    "C++ developer",
    "C# developer",
    "cable 1.5 m",
    "cable 15 m",
    "glycogen storage disease Ia",
    "glycogen storage disease Ib",
    "HIV",
    "dog house",
    "woman king",
]


def get_top_keys(rankings):
    return [ranking[0][0] if ranking else None for ranking in rankings]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Diabetes mellitus, Type II", "type 2 diabetes mellitus"),
        ("type I diabtes melitus", "type 1 diabetes mellitus"),
        ("lung carcinoma, not small cell", "non-small cell lung carcinoma"),
        ("nonsmall cell carcinoma of the lung", "non-small cell lung carcinoma"),
        ("carcinoma of the lung, small cell", "small cell lung carcinoma"),
        ("COPD", "chronic obstructive pulmonary disease"),
        ("copd", "chronic obstructive pulmonary disease"),
        ("human immunodeficiency virus", "HIV"),
        ("SCA17", "spinocerebellar ataxia 17"),
        ("M8 x 50 HEX BOLT", "hex bolt M8x50"),
        ("unsalted butter", "unsalted butter, 250 g"),
        ("icecream", "ice cream"),
        ("lap top stand", "laptop stand"),
        ("developer (C#)", "C# developer"),
        ("1,50m cable", "cable 1.5 m"),
        ("glycogen storage disease 1b", "glycogen storage disease Ib"),
        ("puppy house", "dog house"),
        ("bolt hex no. 8 x 50", "hex bolt M8x50"),
        ("mountains", None),
        ("zzgrqwk", None),
        ("", None),
        ("\ud800 ?!", None),
        (None, None),
    ],
)
def test_names_are_found_despite_their_differences(space, query, expected):
    assert get_top_keys(space.match([query], NAMES)) == [expected]


def test_scores_separate_exact_names_from_similar_ones(space):
    assert all(ranking[0][1] > 0.8 for ranking in space.match(NAMES, NAMES))
    assert get_top_keys(space.match(NAMES, NAMES)) == NAMES
    for query in ("type 3 diabetes mellitus", "hex bolt M8x60", "ice cream without butter"):
        assert all(score < 0.8 for _, score in space.match(query, NAMES))


def test_cross_lingual_matching(space):
    rankings = space.match(
        ["Hundehaus", "Königin"], ["queen", "king", "dog house", "house"], "de", "en"
    )
    assert get_top_keys(rankings) == ["dog house", "queen"]


def test_a_ranking_does_not_depend_on_the_other_queries(space, monkeypatch):
    queries = ["diabetes", "bolt M8", "cell carcinoma", "diabetes", "ataxia SCA"]
    single_rankings = [space.match(query, NAMES, topn=3) for query in queries]
    assert len(single_rankings[0]) > 1
    assert single_rankings[0] == sorted(single_rankings[0], key=lambda pair: -pair[1])
    monkeypatch.setattr("kgembed.matching.matcher.BLOCK_CHARACTERS", 15)
    for ranking, expected in zip(
        space.match(iter(queries), NAMES, topn=3), single_rankings, strict=True
    ):
        assert dict(ranking) == pytest.approx(dict(expected), abs=1e-4)


def test_a_dict_gives_ids_and_its_synonyms_do_not_compete(space):
    names = ["dog house", "Dog-House", "house, dog"]
    [(key, score)] = space.match("Dog House", {"A": names, "B": "puppy", "C": None, "D": []})
    assert key == "A"
    assert score > space.match("Dog House", names)[0][1] + 0.2


def test_empty_lists(space):
    assert space.match([], NAMES) == []
    assert space.match(["dog"], []) == space.match(["dog"], ["", None, "?"]) == [[]]


def test_among_takes_the_concepts_with_a_prefix(space):
    assert get_top_keys(space.match(["Köln", "zzgrqwk"], among="wd:", lang="de")) == [
        "wd:Q365",
        None,
    ]
    keys = [key for key, _ in space.most_similar("dog", 100, among="enwiki:Geo")]
    assert sorted(keys) == ["enwiki:Georgia (U.S. state)", "enwiki:Georgia (country)"]
    assert space.most_similar("de:Köln", 1, among="wd:")[0][0] == "wd:Q365"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either `candidates`"),
        ({"candidates": NAMES, "among": "wd:"}, "either `candidates`"),
        ({"among": "DOID:"}, "no key starts with 'DOID:'"),
        ({"among": ""}, "is not a key prefix"),
        ({"among": "de:Haus"}, "no names in en; give the language"),
        ({"candidates": [3]}, "not str"),
        ({"candidates": NAMES, "topn": 0}, "at least 1"),
        ({"candidates": NAMES, "to": "sw"}, "lacks the language"),
    ],
)
def test_bad_arguments(space, options, message):
    with pytest.raises(kgembed.InputError, match=message):
        space.match(["dog"], **options)


def to_csr(dense):
    rows, columns = np.nonzero(dense)
    offsets = np.searchsorted(rows, np.arange(len(dense) + 1))
    return CsrMatrix(offsets, columns.astype(np.int32), dense[rows, columns], dense.shape[1])


def test_the_kernels_agree_with_numpy():
    rng = np.random.default_rng(0)
    left, right, links = (
        rng.random((30, 30), np.float32) * (rng.random((30, 30)) < 0.1) for _ in range(3)
    )
    products = left @ right.T
    best = np.argsort(-products, kind="stable")[:, :4]
    expected = [row << 32 | i for row in range(30) for i in best[row] if products[row, i] > 0]
    found = _sparse.select_top_products(to_csr(left), to_csr(right).transpose(), 4)
    assert found.tolist() == expected
    rows, columns = rng.integers(30, size=(2, 200))
    paired = _sparse.dot_row_pairs(to_csr(left), to_csr(right), rows, columns)
    assert_allclose(paired, products[rows, columns], 1e-5)
    assert_allclose(to_csr(left).multiply(right), left @ right, 1e-5)

    link_matrix = to_csr(links)._replace(values=to_csr(links).values[:, None])
    left_links, right_links = _sparse.align_words(
        to_csr(left).take_rows(rows), to_csr(right).take_rows(columns), link_matrix
    )
    cells = links * (left[rows] > 0)[:, :, None] * (right[columns] > 0)[:, None, :]
    assert_allclose(left_links[:, 0], cells.max(axis=2)[left[rows] > 0])
    assert_allclose(right_links[:, 0], cells.max(axis=1)[right[columns] > 0])
