"""Runs all benchmarks except the full-size ones, and prints their tables, in about two hours.

docs/results.md says what the two directories contain.
"""

import argparse
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from benchmarks.measure import KGEMBED, run_command


def build_sample(path: Path) -> Path:
    sample = files("kgembed.resources") / "sample"
    init, dump = sample / "english-sample.bin", sample / "dewiki-sample.xml"
    run_command(KGEMBED, "expand", "--init", init, "--dump", dump, "-o", path)
    return path


def main(data: Path, shared: Path, spaces_directory: Path) -> None:
    small, sets_directory = build_sample(spaces_directory / "sample.h5"), shared / "eval"
    large, frozen = (spaces_directory / f"{name}.h5" for name in ("reference", "frozen"))
    wide = spaces_directory / "wide.h5"
    for name, *arguments in (
        ("quality", data, shared, spaces_directory),
        ("languages", "wide", data, shared, wide),
        ("plain_cosine", data, shared, wide),
        ("parallel", "scores", data, shared, spaces_directory / "parallel.h5"),
        ("parallel", "growth", data, shared, spaces_directory),
        ("parallel", "trainer", data, shared, sys.executable),
        ("languages", "pair", data, shared),
        ("hidden_words", data),
        ("wrong_answers", large),
        ("context_examples", wide, "test"),
        ("ontology", data, shared, large),
        ("matching", wide, shared),
        ("two_wikis", data),
        ("linking", data),
        ("classifier", shared / "wikipedia/wrapped", shared / "wikidata/codex", frozen),
        ("wikipedia", data, sets_directory),
        ("skipgram", data, sets_directory),
        ("sources", data, shared),
        ("queries", large),
        ("features", data, sets_directory, small, large),
        ("first_queries", shared, large),
        ("exports", data),
        ("small_files", sets_directory, wide),
        ("explorer", large),
        ("stages", data),
        ("scale", spaces_directory, "--growth"),
    ):
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("shared", type=Path)
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(**vars(parser.parse_args()), spaces_directory=Path(temporary_directory))
