"""Retunes fields of `BUILD` and `QUERY` on the tuning sets, one field at a time.

    python -m benchmarks.tune SHARED_DIR DIRECTORY FIELD... -- EXPAND_OPTION...
    python -m benchmarks.tune shared tuning BUILD.iterations QUERY.head_weight -- --init x.bin ...

DIRECTORY caches finished stages. It prints the best values, and changes no source file.
"""

import io
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from kgembed.cli.building import expand

import kgembed
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import BuildError
from kgembed.core.query_constants import QUERY
from kgembed.evaluation import EvaluationSet, read_sets, score_sets
from kgembed.pipeline.workspace import Workspace

CONSTANTS = {"BUILD": vars(BUILD), "QUERY": vars(QUERY)}
# None of these is reported in docs/results.md.
TUNING_SETS = (
    "similarity/en-mturk287.txt",
    "similarity/de-gur350.txt",
    "similarity/de-zg222.txt",
    "similarity/zh-*",
    "similarity/ja-*",
    "choice/en-*",
    "translation/*.0-5000.txt",
)
TRANSLATED_WORDS = 500  # of each dictionary
MIN_COVERAGE = 0.25  # below it, a set's score is mostly noise
FACTORS = (1.5, 1.2)  # a pass over the fields for each
MAX_STEPS = 5  # in one direction
MIN_GAIN = 0.0005


class CachingWorkspace(Workspace):
    """Reruns graph construction and text training only if a field that they read changes."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        package = Path(kgembed.__file__).parent
        files = set(package.rglob("*.py")) - set(package.glob("retrofitting/*.py"))
        code = "".join(file.read_text("utf-8") for file in files)
        self._upstream_fields = sorted(set(re.findall(r"\bBUILD\.(\w+)", code)))

    def _select_dependencies(self, depends_on):
        inputs = [part for part in depends_on if part is not BUILD]
        return inputs, [getattr(BUILD, field) for field in self._upstream_fields]

    def reserve_directory(self, name, *depends_on):
        if name.startswith("training-"):
            depends_on = self._select_dependencies(depends_on)
        return super().reserve_directory(name, *depends_on)

    def run_stage(self, name, depends_on, *arguments):
        if name == "graph":
            depends_on = self._select_dependencies(depends_on)
        return super().run_stage(name, depends_on, *arguments)


class SpaceBuilder:
    """Builds the space for `options` of `kgembed expand` under the current constants."""

    def __init__(self, options: list[str], directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._output, self._stages = directory / "space.h5", CachingWorkspace(directory.absolute())
        # One thread, since nondeterminism from several could be mistaken for a gain.
        self._options = [*options, "--threads", "1", "-o", str(self._output), "--force"]
        self._built_constants = None

    def build_space(self) -> kgembed.Space:
        if self._built_constants != vars(BUILD):
            workspace = nullcontext(self._stages)
            with (
                patch("kgembed.pipeline.build.open_workspace", return_value=workspace),
                redirect_stdout(io.StringIO()),
            ):
                expand.main(self._options, standalone_mode=False)
            self._built_constants = dict(vars(BUILD))
        return kgembed.load(self._output)  # reloaded, since its caches depend on QUERY


def load_tuning_sets(shared_directory: Path, space: kgembed.Space) -> list[EvaluationSet]:
    """Load the tuning sets that `space` covers enough, subsampling the dictionaries."""
    languages = set(space.info()["counts"]["languages"])
    paths = [
        path
        for pattern in TUNING_SETS
        for path in sorted((shared_directory / "eval").glob(pattern))
    ]
    sets = []
    for test_set in read_sets(paths):
        if test_set.task == "translation":
            words = list(dict.fromkeys(item.words[0] for item in test_set.items))
            kept = set(words[:: len(words) // TRANSLATED_WORDS + 1])
            test_set = replace(
                test_set, items=[item for item in test_set.items if item.words[0] in kept]
            )
        if languages >= set(test_set.languages):
            sets.append(test_set)
    return [
        test_set for test_set in sets if score_sets(space, [test_set])[0].coverage >= MIN_COVERAGE
    ]


def compute_mean_score(space: kgembed.Space, sets: list[EvaluationSet]) -> float:
    """Return the macro average over tasks, so that a task's number of sets does not matter."""
    by_task = {}
    for test_set in sets:
        by_task.setdefault(test_set.task, []).append(score_sets(space, [test_set])[0].score)
    return float(np.mean([np.mean(scores) for scores in by_task.values()]))


def scale_value(value: float, factor: float) -> float:
    """Scale `value` by `factor`. An integer stays one, changes by at least 1, and stays >= 1."""
    if isinstance(value, float):
        return float(f"{value * factor:.3g}")
    return max(round(value * factor), value + 1) if factor > 1 else max(int(value * factor), 1)


def search_fields(fields: list[tuple[str, str]], score: Callable[[], float]) -> tuple[float, float]:
    """Run coordinate ascent, leaving `fields` at their best; return the initial and best score."""
    first = best = score()
    for factor in FACTORS:
        for group, name in fields:
            values = CONSTANTS[group]
            start = values[name]
            for step in (factor, 1 / factor):
                for _ in range(MAX_STEPS):
                    previous, values[name] = values[name], scale_value(values[name], step)
                    candidate_score = score()
                    print(f"{group}.{name} = {values[name]}: {candidate_score:.4f}", flush=True)
                    if candidate_score < best + MIN_GAIN:
                        values[name] = previous
                        break
                    best = candidate_score
                if values[name] != start:
                    break
    return first, best


def main(shared_directory: Path, directory: Path, names: list[str], options: list[str]) -> None:
    fields = [tuple(name.partition(".")[::2]) for name in names]
    for name, (group, field) in zip(names, fields, strict=True):
        if not isinstance(CONSTANTS.get(group, {}).get(field), int | float):
            sys.exit(f"{name} is not a number of BUILD or QUERY; write it as BUILD.iterations")
    builder = SpaceBuilder(options, directory)
    if not (sets := load_tuning_sets(shared_directory, builder.build_space())):
        sys.exit(f"the space covers none of the tuning sets in {shared_directory / 'eval'}")
    print("Tuning on", ", ".join(test_set.name for test_set in sets))

    def score() -> float:
        try:
            return compute_mean_score(builder.build_space(), sets)
        except BuildError:
            return -np.inf

    print("Mean score {:.4f} before and {:.4f} after, with".format(*search_fields(fields, score)))
    for group, name in fields:
        print(f"  {group}.{name} = {CONSTANTS[group][name]}")


if __name__ == "__main__":
    if "--" not in sys.argv[4:]:
        sys.exit(__doc__)
    split = sys.argv.index("--")
    main(*map(Path, sys.argv[1:3]), sys.argv[3:split], sys.argv[split + 1 :])
