from operator import itemgetter
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from kgembed.ranking.ranker import Ranker

# `benchmarks` is not installed.
FITTING = run_path(str(Path(__file__).parents[2] / "benchmarks/ranker_fitting.py"))
Examples, FitSettings, fit_ranker = itemgetter("Examples", "FitSettings", "fit_ranker")(FITTING)
SOFTMAX = Ranker({"first": 2.0, "second": -1.0}, 0.5, [1.0, 0.0, 0.0], is_exclusive=True)


def test_fitting_recovers_planted_weights_within_bounds():
    random = np.random.default_rng(0)
    features = {name: random.normal(size=60_000) for name in SOFTMAX.weights}
    logits = np.column_stack([SOFTMAX.compute_logits(features).reshape(-1, 3), np.zeros(20_000)])
    choices = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    labels = (choices[:, None] == np.arange(3)).ravel()
    examples = [Examples(np.repeat(np.arange(20_000), 3), features, labels)]
    fitted = fit_ranker(examples, FitSettings(True, {}))
    assert fitted.weights == pytest.approx(SOFTMAX.weights, abs=0.1)
    assert fitted.calibration == pytest.approx(SOFTMAX.calibration, abs=0.1)
    assert fit_ranker(examples, FitSettings(True, {"second": (0, 1)})).weights["second"] == 0


def test_a_hidden_layer_learns_an_interaction_and_obeys_the_bounds():
    first, second, third = np.random.default_rng(0).random((3, 2000)) < 0.5
    features, labels = {"first": first, "second": second, "third": third}, (first != second) & third
    examples = Examples(np.arange(2000), features, labels, np.zeros(2000, int))
    ranker = fit_ranker([examples], FitSettings(True, {}, hidden_size=8))
    assert ((ranker.compute_logits(features) > 0) == labels).all()

    ranker = fit_ranker([examples], FitSettings(True, {"third": (-np.inf, -1)}, hidden_size=8))
    without, with_third = (
        ranker.compute_logits(features | {"third": third * 0 + x}) for x in (0, 1)
    )
    assert (with_third <= without - 0.99).all()
