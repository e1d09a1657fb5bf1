"""Reads and writes the fitted weights in `resources/weights/`."""

import json
from importlib.resources import files
from pathlib import Path

WEIGHTS_DIRECTORY = Path(str(files("kgembed.resources"))) / "weights"


def load_weights[Weights](model_name: str, weights_type: type[Weights]) -> Weights:
    """Read `<model_name>.json` into the dataclass `weights_type`."""
    return weights_type(**json.loads((WEIGHTS_DIRECTORY / f"{model_name}.json").read_bytes()))


def write_weights(model_name: str, weights: object) -> Path:
    """Write the dataclass `weights` to `<model_name>.json`, and return that file's path."""
    path = WEIGHTS_DIRECTORY / f"{model_name}.json"
    path.write_text(json.dumps(vars(weights), indent=2, allow_nan=False) + "\n", newline="\n")
    return path
