from dataclasses import dataclass

import numpy as np

from kgembed.core.arrays import Ids, load_arrays, save_arrays


@dataclass
class Record:
    tokens: Ids


def test_an_array_that_is_mapped_from_its_target_file_is_not_overwritten(tmp_path):
    tokens = np.lib.format.open_memmap(tmp_path / "tokens.npy", "w+", np.int32, (60_000,))
    tokens[:] = np.arange(60_000)
    save_arrays(Record(tokens), tmp_path)
    assert np.array_equal(load_arrays(Record, tmp_path).tokens, np.arange(60_000))
