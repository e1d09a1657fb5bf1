import gc
import pickle
import sys

import h5py
import pytest

import kgembed
from kgembed.core.errors import InputError
from kgembed.exports.file_formats import FORMATS
from kgembed.store import open_bytes

needs_flock = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")


@pytest.fixture
def damaged_space(path):
    with h5py.File(path, "r+") as file:
        file["vectors"][1, 2] *= -1
    return kgembed.load(path)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("keys", [None, ["de:Hund"]])
def test_damaged_vectors_are_not_exported(damaged_space, path, format, keys):
    with pytest.raises(InputError, match=r"space\.h5: /vectors is damaged"):
        damaged_space.export(path.with_name("copy"), format, keys=keys)
    assert list(path.parent.iterdir()) == [path]


def test_damaged_vectors_are_not_converted_or_pickled(damaged_space, path, files):
    from kgembed.scikit import TextVectorizer

    lexicons = [("en", files.text("words.txt", "dog hound\n"))]
    for copy_vectors in (
        damaged_space.to_pandas,
        lambda: kgembed.expand(path, lexicons=lexicons, output=path.with_name("copy.h5")),
        lambda: pickle.dumps(TextVectorizer(path).fit()),
        lambda: pickle.loads(pickle.dumps(kgembed.Space(open_bytes(path.read_bytes())))),
    ):
        with pytest.raises(InputError, match="/vectors is damaged"):
            copy_vectors()


@needs_flock
def test_a_loaded_space_locks_out_writers_until_it_is_dropped(path):
    space = kgembed.load(path)
    space.most_similar("dog")
    with pytest.raises(BlockingIOError):
        h5py.File(path, "r+")
    h5py.File(path, "r").close()
    del space
    gc.collect()
    with h5py.File(path, "r+"), pytest.raises(InputError, match="is open for writing"):
        kgembed.load(path)


@needs_flock
def test_a_loaded_space_can_be_replaced_by_renaming(path, vectors):
    space = kgembed.load(path)
    space.export(path.with_name("new.h5"), dim=2)[0].replace(path)
    assert kgembed.load(path).dimensions == 2
    assert space.matrix.tobytes() == vectors.tobytes()
