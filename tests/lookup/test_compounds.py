import numpy as np
import pytest

import kgembed

COMMON = ["haus", "tür", "schlüssel", "stau", "becken", "arbeit"]
WORDS = [*COMMON, *map(str, range(100)), "haustür", "staub", "ecken"]


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        pytest.param("haustürschlüssel", ("haustür", "schlüssel"), id="the fewest parts"),
        pytest.param("staubecken", ("stau", "becken"), id="the most frequent parts"),
        pytest.param("arbeitsschlüssel", ("arbeit", "schlüssel"), id="an interfix"),
        pytest.param("haustür", ("haus", "tür"), id="never the word itself"),
        pytest.param("hausxq", (), id="an unknown part"),
        pytest.param("becken" * 5, (), id="too many parts"),
    ],
)
def test_splits(word, parts):
    space = kgembed.Space.from_vectors(WORDS, np.eye(len(WORDS)), "de")
    keys = space._lookup.get_resolver("de", for_text=True).split_compound(word)
    assert tuple(WORDS[key] for key in keys) == parts
