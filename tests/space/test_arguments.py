"""Columns, missing values and oversized keys as the arguments of queries."""

import numpy as np
import pytest

import kgembed

pd = pytest.importorskip("pandas")

COLUMN_QUERIES = {
    "embed": lambda space, column: space.embed(column).tolist(),
    "vectors": lambda space, column: space.vectors(column, missing="zero").tolist(),
    "match": lambda space, column: space.match(column, column),
    "translate": lambda space, column: space.translate(column, "de"),
    "most_similar": lambda space, column: space.most_similar(column, 2),
    "similarity": lambda space, column: np.nan_to_num(space.similarity(column, "puppy")).tolist(),
}


@pytest.mark.parametrize("name", COLUMN_QUERIES)
def test_columns_and_missing_values_keep_rows_aligned(space, name):
    run_query = COLUMN_QUERIES[name]
    first, missing, last = expected = run_query(space, ["dog", None, "house"])
    assert np.allclose(missing, 0)
    assert first
    assert first != last
    column = pd.Series(["dog", pd.NA, "house"], dtype="string", name="king")
    for variant in (column, column.to_frame(), column.to_numpy(), ["dog", np.nan, "house"]):
        assert run_query(space, variant) == expected
    with pytest.raises(kgembed.InputError, match=r"shape \(3, 2\)"):
        run_query(space, pd.DataFrame({"dog": column, "house": column}))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_single_missing_value_gives_an_empty_result(space, missing):
    assert space.embed(missing).tolist() == [0] * space.dimensions
    assert space.language_of(missing) == "en"
    assert np.isnan(space.similarity(missing, "dog"))
    for query in (space.identify, space.link, space.words, space.most_similar):
        assert query(missing) == []
    assert space.match(missing, ["dog"]) == space.translate(missing, "de") == []


def test_export_takes_a_column_of_keys(space):
    keys = pd.DataFrame({"king": ["dog", None, "house"]})
    assert list(space.to_pandas("en", keys=keys).index) == ["dog", "house"]


def test_export_takes_any_tag_of_a_language(space):
    assert list(space.to_pandas("deu", keys=["Hund"]).index) == ["Hund"]


def test_similarity_of_two_lists_is_pairwise(space):
    expected = [space.similarity("dog", "puppy"), space.similarity("king", "de:Königin")]
    actual = space.similarity(["dog", "king"], ["puppy", "de:Königin"])
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    assert space.similarity([], []).shape == (0,)
    with pytest.raises(kgembed.InputError, match="a has 1 keys and b 2"):
        space.similarity(["dog"], ["puppy", "king"])


def test_error_for_an_oversized_key_is_short(space):
    for key in ("q" * 10**6, "de:" + "q" * 10**6, "q" * 10**6 + ":dog"):
        with pytest.raises(kgembed.UnknownKeyError) as error:
            space.similarity(key, "dog")
        assert len(str(error.value)) + len(repr(error.value)) < 1000


@pytest.mark.parametrize("among", [["wn:"], "", "\ud800"], ids=ascii)
@pytest.mark.parametrize("method", ["most_similar", "match"])
def test_among_must_be_one_key_prefix(space, method, among):
    with pytest.raises(kgembed.InputError, match="is not a key prefix"):
        getattr(space, method)("dog", among=among)
