import numpy as np
import pytest

from kgembed.core.strings import StringTable
from kgembed.store import write_space
from kgembed.store.contents import Contents, Origin, Senses


@pytest.fixture
def make_contents():
    """A factory of contents with a row per primary key. The extra keys cycle over the rows."""

    def build_contents(primary_keys, extra_keys=()):
        count = len(primary_keys)
        return Contents(
            keys=StringTable([*primary_keys, *extra_keys]),
            rows=np.arange(count + len(extra_keys), dtype=np.int32) % count,
            origins=np.full(count, Origin.PRETRAINED, np.uint8),
            frequencies=np.linspace(0.01, 0, count, dtype=np.float32),
            senses=Senses(
                terms=np.array([0], np.int32),
                link_probabilities=np.array([0.25], np.float32),
                offsets=np.array([0, 1]),
                rows=np.array([count - 1], np.int32),
                priors=np.ones(1, np.float32),
                name_types=np.array([2], np.uint8),
            ),
            attributes={"default_language": "en", "seed": 7, "settings": {"note": "größe"}},
        )

    return build_contents


@pytest.fixture
def contents(make_contents):
    return make_contents(
        ["en:dog", "de:Hund", "en:and/or", "en:\u00a0", "en://", "en:hot dog", "dewiki:Aachen"],
        [
            "en:Dog",
            "zh:狗",
            "http://example.org/a",
            "wd:Q1",
            "de:a:b",
            "en:x y",
            "fr:Aix-la-Chapelle",
        ],
    )


@pytest.fixture
def vectors():
    return np.random.default_rng(0).standard_normal((7, 5), np.float32)


@pytest.fixture
def path(tmp_path, contents, vectors):
    write_space(tmp_path / "space.h5", contents, 5, [vectors[:2], vectors[2:]])
    return tmp_path / "space.h5"
