"""HDF5 reads the string heap that kgembed encodes itself."""

import h5py
import numpy as np
import pytest

from kgembed.core.strings import StringTable
from kgembed.parallel.threads import use_threads
from kgembed.store import layout, open_space, verify_space, write_space


@pytest.mark.parametrize("count", [1, 126, 127, 128, 1024, 1025, 66_000])
def test_h5py_reads_every_key(tmp_path, make_contents, count):
    # 127 keys of two words each end one word short of the smallest collection.
    keys = [f"de:{n:06}" + "ß" * (n % 13) * (count > 128) for n in range(count)]
    with use_threads(2):
        write_space(
            tmp_path / "s.h5", make_contents(keys[:1], keys[1:]), 2, [np.ones((1, 2), "f4")]
        )
    with h5py.File(tmp_path / "s.h5") as file:
        assert file["keys"].asstr()[:].tolist() == keys
    assert list(open_space(tmp_path / "s.h5").read_keys()) == keys


def test_strings_that_another_program_adds_leave_the_heap_intact(path, contents):
    with h5py.File(path, "r+") as file:
        file.attrs["first_key"] = file["keys"].asstr()[0]
        file["copy"] = file["keys"][:]
    verify_space(path)
    with h5py.File(path) as file:
        assert file["copy"].asstr()[:].tolist() == list(contents.keys)


def test_sorting_in_shards_equals_one_sort(make_contents, monkeypatch):
    random = np.random.default_rng(0)
    names = ("".join(random.choice(list("aAäbЖж語 "), random.integers(6))) for _ in range(3000))
    keys = StringTable(f"{random.choice(['de', 'frwiki'])}:{name}" for name in names)
    groups, attributes = layout.group_keys(make_contents(list(keys)))
    expected = layout.sort_by_name(keys, groups, attributes["groups"])
    monkeypatch.setattr(layout, "_SHARD_KEYS", 50)
    with use_threads(2):
        assert layout.sort_by_name(keys, groups, attributes["groups"]).tolist() == expected.tolist()
