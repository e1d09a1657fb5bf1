import numpy as np
import pytest

import kgembed
from kgembed.core.strings import StringTable
from kgembed.store import write_space
from kgembed.store.contents import Contents, Origin, Senses

# Each row's keys, the primary one first. Rows are in descending frequency.
ROWS = [
    ["en:dog"],
    ["de:Hund"],
    ["dewiki:Köln", "enwiki:Cologne", "wd:Q365", "de:Köln", "fr:Cologne", "ja:ケルン"],
    ["de:Bank"],
    ["dewiki:Bank (Möbel)", "frwiki:Banc", "fr:banc public"],
    ["wn:08420278-n", "de:Geldhaus"],
    ["en:New York"],
    ["en:Star Trek: Voyager"],
    ["ru:воздушный шар"],
    ["hi:हिन्दी"],
    ["en:=1+1"],
    ['en:"quoted'],
    ["en:1990"],
]
COLLIDING_KEYS = ["en:a b", "en:a_b", "en:a\tb", "en:a\nb", "en:\xa0", "en:ENTITY/X", "enwiki:X"]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    keys = [row[0] for row in ROWS] + [key for row in ROWS for key in row[1:]]
    rows = [*range(len(ROWS)), *(index for index, row in enumerate(ROWS) for _ in row[1:])]
    senses = Senses(
        terms=np.array([keys.index("de:Bank"), keys.index("de:Köln")], np.int32),
        link_probabilities=np.array([0.1, 0.9], np.float32),
        offsets=np.array([0, 2, 3]),
        rows=np.array([5, 4, 2], np.int32),
        priors=np.array([0.75, 0.25, 1], np.float32),
        name_types=np.array([1, 2, 2], np.uint8),
    )
    contents = Contents(
        keys=StringTable(keys),
        rows=np.array(rows, np.int32),
        origins=np.full(len(ROWS), Origin.TEXT, np.uint8),
        frequencies=(0.1 / np.arange(1, len(ROWS) + 1)).astype(np.float32),
        senses=senses,
        attributes={"default_language": "en"},
    )
    vectors = np.random.default_rng(0).normal(size=(len(ROWS), 12)).astype(np.float32)
    path = tmp_path_factory.mktemp("exports") / "space.h5"
    write_space(path, contents, 12, [vectors])
    return kgembed.load(path)


@pytest.fixture(scope="module")
def all_keys():
    return [key for row in ROWS for key in row]


@pytest.fixture(scope="module")
def colliding_space():
    """A space whose keys, all valid in an init, collide in the line formats."""
    return kgembed.Space.from_vectors(COLLIDING_KEYS, np.eye(len(COLLIDING_KEYS)))
