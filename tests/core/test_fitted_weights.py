import json
from dataclasses import dataclass

import pytest

from kgembed.core import fitted_weights
from kgembed.core.fitted_weights import load_weights, write_weights


@dataclass
class Weights:
    second: float
    first: float
    extra: dict[str, float]


EXPECTED = Weights(2.0, 1.0, {"bias": 0.125})


@pytest.fixture(autouse=True)
def temporary_weights_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(fitted_weights, "WEIGHTS_DIRECTORY", tmp_path)


def test_weights_are_loaded_by_name_in_any_order():
    path = write_weights("model", EXPECTED)
    path.write_text(json.dumps(json.loads(path.read_bytes()), sort_keys=True))
    assert load_weights("model", Weights) == EXPECTED


def test_a_feature_without_a_weight_is_an_error():
    path = write_weights("model", EXPECTED)
    path.write_text(path.read_text().replace("second", "third"))
    with pytest.raises(TypeError, match="third"):
        load_weights("model", Weights)
