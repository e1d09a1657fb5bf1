import numpy as np
import pytest

from kgembed.core._counting_sort import group_indices


@pytest.mark.parametrize("count", [0, 1, 500])
def test_groups_match_a_stable_argsort(count):
    groups = np.random.default_rng(0).integers(40, size=count, dtype=np.int32)
    order, offsets = group_indices(groups, 50)
    assert order.tolist() == np.argsort(groups, kind="stable").tolist()
    assert offsets.tolist() == np.searchsorted(np.sort(groups), np.arange(51)).tolist()


@pytest.mark.parametrize("group", [-1, 3])
def test_a_group_out_of_range_is_rejected(group):
    with pytest.raises(IndexError, match="out of range"):
        group_indices(np.array([0, group], np.int32), 3)
