import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgembed.core.strings import StringTable, gather_strings, pack_strings
from kgembed.parallel.threads import map_in_threads, use_threads


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text(max_size=20), max_size=200), st.text(max_size=3))
def test_indices_match_dict_insertion_order(texts, probe):
    expected = {}
    indices = [expected.setdefault(text, len(expected)) for text in texts]
    table = StringTable()
    assert table.add_all(texts).tolist() == indices
    assert list(table) == list(expected)
    assert table.find(probe) == expected.get(probe, -1)
    assert pickle.loads(pickle.dumps(table)).find_all(texts).tolist() == indices


def test_adding_does_not_modify_borrowed_arrays():
    data, offsets = (array.copy() for array in StringTable(["a", "größer"]).to_arrays())
    data.flags.writeable = offsets.flags.writeable = False
    table = StringTable.from_arrays(data, offsets)
    assert table.add_all(StringTable(["größer", "", "b"])).tolist() == [1, 2, 3]
    assert data.tobytes().decode() == "agrößer"


def test_take_reorders():
    table = StringTable(map(str, range(10_000)))
    taken = table.take(np.array([9_999, 5]))
    assert list(taken) == ["9999", "5"]
    assert taken.find("5") == 1
    with pytest.raises(IndexError):
        table.take([-1])


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("aB -ßЖ𝔸\n", max_size=6), max_size=40), st.integers(1, 20))
def test_bulk_operations_match_str_methods(texts, repeats):
    texts *= repeats  # into several blocks
    table = pack_strings(texts)
    assert list(table.add_prefix("ж:")) == [f"ж:{text}" for text in texts]
    assert list(table.add_prefix("ж:").take(np.arange(len(texts)), 3)) == texts
    assert list(table.map_lines(str.upper)) == [text.replace("\n", " ").upper() for text in texts]
    assert table.has_prefix("aB").tolist() == [text.startswith("aB") for text in texts]
    words, word_counts = table.split(b" -\n")
    string_indices = np.repeat(np.arange(len(texts)), word_counts)
    assert list(zip(words, string_indices, strict=True)) == [
        (word, index) for index, text in enumerate(texts) for word in text.replace("-", " ").split()
    ]


def test_map_lines_must_preserve_line_count():
    with pytest.raises(ValueError, match="line break"):
        pack_strings(["a", "b"]).map_lines(str.strip)


def test_gathering_in_threads_concatenates_the_selections():
    tables = [StringTable(["a", "", "ßc"]), StringTable(), StringTable(["dd", "é"])]
    with use_threads(2):
        gathered = gather_strings(tables, [[2, 1, 0, 2], [], [1, 0]], map_tables=map_in_threads)
    assert list(gathered) == ["ßc", "", "a", "ßc", "é", "dd"]
