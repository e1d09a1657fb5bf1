import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgembed.language.key_normalisation import normalise_key
from kgembed.store import StoredSpace
from kgembed.store._checked_array import CheckedArray, compute_checksums

names = st.builds(
    str.__add__,
    st.sampled_from(["", "a shared beginning ", "Straße"]),
    st.text("aAäÄßs -é狗Яя한ﬃΣᾳ🐕\u0301\u0345\u05b0\u05b1", max_size=4),
)


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.lists(st.tuples(st.sampled_from(["en:", "de:", "dewiki:"]), names), min_size=1, unique=True),
    names,
)
def test_index_matches_linear_search(make_contents, parts, query):
    keys = [prefix + name for prefix, name in parts]
    stored = StoredSpace.from_contents(make_contents(keys), np.ones((len(keys), 2), np.float32))
    index = stored.keys
    assert index.find_all([*keys, "fr:x", "\ud800"]).tolist() == [*range(len(keys)), -1, -1]
    for name in (query, parts[0][1]):
        for prefix, matches in ((False, str.__eq__), (True, str.startswith)):
            expected = [
                n
                for n, (_, other) in enumerate(parts)
                if matches(normalise_key(other), normalise_key(name))
            ]
            assert sorted(index.find_by_name(name, prefix)) == expected
        encoded_query, stored_names = (
            normalise_key(name).encode(),
            [normalise_key(other).encode() for _, other in parts],
        )
        assert index.match_prefix_length(name) == max(
            length
            for length in range(len(encoded_query) + 1)
            if any(other.startswith(encoded_query[:length]) for other in stored_names)
        )
        for group in range(len(stored.prefixes)):
            expected = [n for n in index.find_by_name(name) if stored.groups[n] == group]
            assert index.find_in_group(name, group) == expected


def test_only_the_blocks_that_are_read_are_checked():
    array = np.arange(100_000, dtype=np.int32)
    checked = CheckedArray(array, compute_checksums(array), RuntimeError)
    array[50_000] = 0
    assert checked[10] == 10 and checked[np.array([99_999])] == [99_999]
    for index in (50_001, slice(None), np.array([1, 50_000]), 100_000, -1):
        with pytest.raises(RuntimeError):
            checked[index]
