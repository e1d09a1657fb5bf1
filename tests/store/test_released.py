"""Files written by released versions still open, and give their recorded answers."""

import json
import lzma
import os
import pickle
from hashlib import sha256
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import kgembed
from kgembed.store import verify_space

RELEASED = Path(__file__).parent / "released"
POSIX_ONLY = pytest.mark.skipif(os.name == "nt", reason="the pickle contains a PosixPath")


def read_fixture(name):
    return lzma.decompress((RELEASED / f"{name}.xz").read_bytes())


@pytest.fixture(scope="module", params=sorted(RELEASED.glob("*.json")), ids=lambda path: path.stem)
def released(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "space.h5"
    path.write_bytes(read_fixture(f"{request.param.stem}.h5"))
    return kgembed.load(path), json.loads(request.param.read_text("utf-8"))


def approximate_ranking(ranking):
    return [(key, pytest.approx(score, abs=1e-4)) for key, score in ranking]


def test_keys_and_vectors(released):
    space, recorded = released
    keys = space.stored.keys.get_all(range(recorded["keys"]))
    assert (len(space), space.info()["counts"]["keys"]) == (recorded["rows"], recorded["keys"])
    assert sha256("\n".join(keys).encode()).hexdigest() == recorded["keys_sha256"]
    assert sha256(space.vectors(keys, exact=True)).hexdigest() == recorded["vectors_sha256"]
    verify_space(space.info()["path"])


def test_senses_and_names(released):
    space, recorded = released
    for key, senses in recorded["senses"].items():
        assert space.senses(key) == approximate_ranking(senses)
    for key, names in recorded["names"].items():
        assert space.names(key) == names


@pytest.mark.parametrize("released", [RELEASED / "format-2.json"], indirect=True, ids=["format-2"])
def test_definitions_and_stated_pairs(released):
    space, recorded = released
    for key, definition in recorded["definitions"].items():
        assert space.describe(key).definition == definition
    for key, term, expected in recorded["stated_pairs"]:
        assert space.is_stated(key, term) == expected


@pytest.mark.parametrize(
    "representation", [pytest.param("path", marks=POSIX_ONLY), "bytes", "vectors"]
)
def test_pickled_space_loads(representation, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("space.h5").write_bytes(read_fixture("format-2.h5"))
    keys = ["en:dog", "de:Hund", "dewiki:Köln"]
    space = pickle.loads(read_fixture(f"space-{representation}.pickle"))
    assert_array_equal(space.vectors(keys, exact=True), kgembed.load("space.h5").vectors(keys))


@POSIX_ONLY
def test_pickled_path_rejects_a_replaced_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("space.h5").write_bytes(read_fixture("format-1.h5"))
    with pytest.raises(kgembed.InputError, match="replaced"):
        pickle.loads(read_fixture("space-path.pickle"))


@pytest.mark.parametrize("exhaustive", [False, True])
def test_neighbours(released, exhaustive):
    space, recorded = released
    for key, neighbours in recorded["neighbours"].items():
        assert space.most_similar(key, 3, exhaustive=exhaustive) == approximate_ranking(neighbours)


def test_released_space_works_as_init(released, tmp_path):
    space, _ = released
    (tmp_path / "fi.tsv").write_text("koira\tdog\nkissa\tcat\n", "utf-8")
    extended = kgembed.expand(
        space.info()["path"],
        dictionaries=[("fi", "en", tmp_path / "fi.tsv")],
        freeze=True,
        output=tmp_path / "more.h5",
    )
    assert (extended.matrix[: len(space)] == space.matrix).all()
    assert dict(extended.senses("en:bank")).keys() == dict(space.senses("en:bank")).keys()
    assert extended.similarity("fi:koira", "en:dog") > 0.9
