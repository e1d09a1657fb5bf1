import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kgembed

pytest.importorskip("sklearn")
from sklearn.base import clone

from kgembed.scikit import TextVectorizer

TEXTS = ["Der Hund", "eine Bank in Köln", ""]


@pytest.mark.parametrize("convert_path", [str, kgembed.load])
def test_a_pickle_needs_no_file(space, tmp_path, convert_path):
    path = shutil.copy(space.stored.path, tmp_path / "here.h5")
    unfitted = TextVectorizer(convert_path(path), "de")
    assert len(pickle.dumps(unfitted)) < 1000
    pickled = pickle.dumps(unfitted.fit(TEXTS))
    assert unfitted.space_.stored.path == path
    del unfitted
    path.unlink()
    restored = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    for step in (restored, clone(restored).fit(TEXTS)):
        assert_array_equal(step.transform(TEXTS), space.embed(TEXTS, "de"))
    assert restored.space_.senses("de:Bank") == space.senses("de:Bank")


def test_a_space_in_memory_is_pickled_too():
    step = TextVectorizer(kgembed.Space.from_vectors(["dog", "cat"], np.eye(2))).fit([])
    assert pickle.loads(pickle.dumps(step)).transform(["cat"]).tolist() == [[0, 1]]


def test_dataframe_yields_texts_not_header(space):
    table = pytest.importorskip("pandas").DataFrame({"text": [*TEXTS, None], "other": 1})
    step = TextVectorizer(space, "de").set_output(transform="pandas")
    for texts in (table["text"], table[["text"]]):
        assert_array_equal(step.fit_transform(texts), space.embed([*TEXTS, ""], "de"))
    for invalid_input in (table, "Der Hund"):
        with pytest.raises(kgembed.InputError, match="one list or column"):
            step.transform(invalid_input)
