"""Fits the weights of `translate`, `match` or `link`, and writes them to `resources/weights/`.

    python -m benchmarks.tune_ranker {translation,context,matching,linking} CACHE_FILE [ARGUMENT...]

The arguments are those of `collect_examples` in `benchmarks/<query>_examples.py`, which yields
(ranker name, data set name, `Examples`) from the tuning sets; that module's `SETTINGS` configure
the fit. CACHE_FILE keeps the examples: without arguments they are read from it.
"""

import importlib
import pickle
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.ranker_fitting import Examples, fit_ranker
from kgembed.core.fitted_weights import write_weights
from kgembed.ranking.ranker import Ranker


def summarise_fit(ranker: Ranker, parts: list[Examples]) -> str:
    """Describe the precision and the calibration of the first answers to `parts`."""
    scores, labels = [], []
    for part in parts:
        logits = ranker.compute_logits(part.features)
        for [(index, score)] in ranker.rank(part.queries, logits, 1, 0, part.answers).values():
            scores.append(score)
            labels.append(part.labels[index])
    scores, labels = np.array(scores), np.array(labels)
    is_confident = scores > 0.8
    return (
        f"{len(labels):,} queries, P@1 {labels.mean():.3f}, mean score {scores.mean():.3f}; "
        f"{is_confident.mean():.0%} score over 0.8, with P@1 {np.mean(labels[is_confident]):.3f}"
    )


def main(query_name: str, cache_file: str, *arguments: str) -> None:
    module = importlib.import_module(f"benchmarks.{query_name}_examples")
    if arguments:
        Path(cache_file).write_bytes(pickle.dumps(list(module.collect_examples(*arguments))))
    data_sets = defaultdict(lambda: defaultdict(list))
    for ranker_name, data_set, examples in pickle.loads(Path(cache_file).read_bytes()):
        data_sets[ranker_name][data_set].append(examples)
    for ranker_name, parts in data_sets.items():
        ranker = fit_ranker([item for part in parts.values() for item in part], module.SETTINGS)
        for data_set, part in parts.items():
            print(f"{data_set}: {summarise_fit(ranker, part)}")
        print(f"Wrote {write_weights(ranker_name, ranker)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
