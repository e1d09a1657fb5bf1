"""Fits `BUILD.pair_weights`, which set the targets of relation training, on MUSE's training pairs.

    python -m benchmarks.tune_pairs SHARED_DIR EXPAND_OPTION...

It runs the build as far as its hard negatives, and writes resources/weights/pairs.json.
"""

import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import astuple
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np
from kgembed.cli.building import expand
from scipy.optimize import minimize

from kgembed.core.build_constants import BUILD, PairWeights
from kgembed.core.fitted_weights import write_weights
from kgembed.language.normalise import fold_case
from kgembed.retrofitting.translation_pairs import PairFinder


class FittedError(Exception):
    """Ends the build early."""


def collect_examples(path: Path, pairs, graph):
    """For each anchor in the dictionary `path`: its candidates' features and labels."""
    source, target = path.name.partition(".")[0].split("-")
    accepted = defaultdict(set)
    for word, translation in map(str.split, path.read_text("utf-8").splitlines()):
        if translation != word:  # these lists often copy an ordinary word
            accepted[fold_case(f"{source}:{word}", source)].add(
                fold_case(f"{target}:{translation}", target)
            )
    features = np.stack([pairs.features[name] for name in vars(BUILD.pair_weights)], axis=1)
    anchors, candidates = (
        graph.facts.keys.get_all(graph.primary_keys[nodes]) for nodes in pairs[:2]
    )
    for anchor, indices in groupby(range(len(anchors)), anchors.__getitem__):
        if expected := accepted.pop(fold_case(anchor, source), None):
            words = [index for index in indices if " " not in candidates[index]]  # as in MUSE
            labels = np.array([fold_case(candidates[index], target) in expected for index in words])
            if labels.any():
                yield features[words], labels


def fit_weights(examples: list) -> PairWeights:
    """Softmax regression that maximises the probability of each anchor's correct candidates."""
    features, labels = (np.concatenate(part) for part in zip(*examples, strict=True))
    sizes = [len(part) for _, part in examples]
    starts, groups = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def compute_loss(weights):
        odds = np.exp(features @ weights)
        total, correct = np.add.reduceat(odds, starts), np.add.reduceat(odds * labels, starts)
        errors = odds / total[groups] - odds * labels / correct[groups]
        return np.log(total / correct).mean(), errors @ features / len(sizes)

    fitted = minimize(compute_loss, astuple(BUILD.pair_weights), jac=True, method="L-BFGS-B")
    return PairWeights(*fitted.x.round(2).tolist())


def main(shared_directory: Path, options: list[str]) -> None:
    def fit_and_stop(matrix, task, _repelling, *arguments):
        finder, examples = PairFinder(matrix, task, *arguments), []
        for language in sorted({model.language for model in task.models} - {task.language}):
            directions = f"{language}-{task.language}", f"{task.language}-{language}"
            candidates = finder.find_candidates(language)
            for direction, pairs in zip(directions, candidates, strict=True):
                if (path := shared_directory / f"eval/translation/{direction}.0-5000.txt").exists():
                    examples += collect_examples(path, pairs, task.graph)
        weights = fit_weights(examples)
        print(weights, "written to", write_weights("pairs", weights))
        raise FittedError

    with (
        tempfile.TemporaryDirectory() as directory,
        patch("kgembed.retrofitting.retrofit.train_relations", fit_and_stop),
        suppress(FittedError),
    ):
        expand.main([*options, "-o", f"{directory}/space.h5"], standalone_mode=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
