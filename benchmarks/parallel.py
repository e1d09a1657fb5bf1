"""Measures `--parallel` on SHARED_DIR/parallel.

python -m benchmarks.parallel scores DATA_DIR SHARED_DIR SPACE    builds SPACE if it is absent
python -m benchmarks.parallel growth DATA_DIR SHARED_DIR DIRECTORY
python -m benchmarks.parallel trainer DATA_DIR SHARED_DIR PYTHON  a Python that has PyTorch
"""

import json
import lzma
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import numpy as np
from threadpoolctl import threadpool_limits

import kgembed
from benchmarks.languages import LANGUAGES, STS17, build_wide, get_vector_path
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed.core.arrays import normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.corpus.parallel_corpus import merge_corpora, tokenize_pairs
from kgembed.parallel.threads import use_threads
from kgembed.parallel.workers import Workers, count_available_cores
from kgembed.retrofitting import sentence_model
from kgembed.retrofitting._packed_rows import PackedRows
from kgembed.retrofitting.sentence_model import SentenceModel
from kgembed.sources.sentence_pairs import read_sentence_pairs
from kgembed.training.matrices import allocate_padded
from kgembed.words.table import compute_text_weights

GROWTH_FACTOR, DIMENSIONS = 4, 300


def list_corpora(directory: Path) -> list[tuple[str, str, Path]]:
    """The languages and path of each file that is named like `news.en-de.tsv`."""
    return [
        (*path.name.split(".")[1].split("-"), path) for path in sorted(directory.glob("*.tsv*"))
    ]


def list_options(directory: Path) -> list:
    return [part for corpus in list_corpora(directory) for part in ("--parallel", *corpus)]


def score_xquad(space: kgembed.Space, path: Path) -> dict[str, float]:
    """nDCG@10 of the English paragraph for each language's questions."""
    content, scores = json.loads(lzma.decompress(path.read_bytes())), {}
    paragraphs = space.embed(content["paragraphs"], "en")
    for language in sorted(content["questions"].keys() & LANGUAGES):
        questions, expected = zip(*content["questions"][language], strict=True)
        cosines = space.embed(questions, language) @ paragraphs.T
        ranks = (cosines >= cosines[np.arange(len(cosines)), expected][:, None]).sum(axis=1)
        scores[language] = float(np.mean((ranks <= 10) / np.log2(1 + ranks)))
    return scores


def print_scores(data: Path, shared: Path, path: Path) -> None:
    if not path.exists():
        build_wide(data, path, list_options(shared / "parallel"))
    space, sets = kgembed.load(path), shared / "eval/sentences"
    files = {
        "Tatoeba": {code: f"{code}-en-tatoeba.tsv" for code in LANGUAGES},
        "NTREX": {code: f"{code}-en-ntrex.tsv.xz" for code in LANGUAGES},
        "STS17": {pair: f"{pair}-sts17.tsv" for pair in STS17},
    }
    scores = {
        name: {code: kgembed.evaluate(space, sets / file)[0].score for code, file in group.items()}
        for name, group in files.items()
    }
    rows = [
        (name, f"{mean(group.values()):.3f}", ", ".join(f"{k} {v:.3f}" for k, v in group.items()))
        for name, group in (scores | {"XQuAD": score_xquad(space, sets / "xquad.json.xz")}).items()
    ]
    print_table(path.name, ("Set", "Mean", "By language"), rows)


def print_growth(data: Path, shared: Path, directory: Path) -> None:
    """A copy's sentences end in its number, so that they are not dropped as repetitions."""
    rows = []
    for factor in (1, GROWTH_FACTOR):
        with tempfile.TemporaryDirectory(dir=directory) as name:
            for *_, path in list_corpora(shared / "parallel"):
                text = lzma.decompress(path.read_bytes()).decode()
                pairs = [line.split("\t") for line in text.split("\n")[:-1]]
                lines = (f"{a} {copy}\t{b} {copy}\n" for copy in range(factor) for a, b in pairs)
                Path(name, path.stem).write_text("".join(lines), "utf-8")
            init, start = get_vector_path(data, "en"), resource.getrusage(resource.RUSAGE_CHILDREN)
            options = "--init", init, *list_options(Path(name)), "-o", Path(name, "space.h5")
            build = run_command(KGEMBED, "expand", *options)
            cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(start[:2])
        rows.append((factor, build.seconds, cpu_seconds, build.megabytes))
    print_table("The init and the sentences", ("Copies", "Seconds", "CPU s", "MB"), rows)


def print_trainer_speed(_data: Path, shared: Path, peer_python: Path) -> None:
    """One epoch from random vectors, on the same batches, for the languages with spaces."""
    parts = [
        tokenize_pairs(read_sentence_pairs([path], (a, b)), {a: "icu", b: "icu"}, Workers(1))
        for a, b, path in list_corpora(shared / "parallel")
        if b not in ("ja", "zh")
    ]
    corpus = merge_corpora(parts, lambda keys: StringTable().find_all(keys) >= 0)
    groups, held_out = zip(*map(corpus.split_pairs, range(len(corpus.group_names))), strict=True)
    indices, threads = np.arange(len(corpus.words), dtype=np.int32), count_available_cores()
    vectors = normalise_rows(np.random.default_rng(0).normal(size=(len(indices), DIMENSIONS)))
    weights = compute_text_weights(np.bincount(corpus.tokens) / len(corpus.tokens)).astype("f4")
    directions = allocate_padded(len(indices), DIMENSIONS, np.int16)
    (packed := PackedRows(directions, indices, np.zeros(len(indices), "f4"))).store(
        indices, vectors
    )
    words = (model := SentenceModel(packed, DIMENSIONS, corpus)).words
    words["row"], words["weight"], words["rate"] = indices, weights, BUILD.sentence_rate
    with use_threads(threads), threadpool_limits(1):
        start = time.perf_counter()
        model.train_epoch(0)
        seconds = time.perf_counter() - start
    rows = [("kgembed", seconds, model.check_held_out()[corpus.group_names[0]]["precision_at_1"])]

    batches = sentence_model.draw_batches(groups, 0)
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "inputs.npz")
        np.savez(
            path, vectors=vectors, weights=weights, tokens=corpus.tokens,
            offsets=corpus.offsets, pairs=np.concatenate(batches), sizes=list(map(len, batches)),
            held_out=held_out[0],
        )  # fmt: skip
        settings = BUILD.sentence_scale, BUILD.sentence_margin, BUILD.sentence_rate
        settings += BUILD.initial_squared_sum, sentence_model.STEP_BATCHES
        script = Path(__file__).with_name("parallel_torch.py")
        rows += json.loads(
            subprocess.check_output([peer_python, script, path, str(list(settings))])
        )
    rows = [(name, time, time / seconds, precision) for name, time, precision in rows]
    title = f"{sum(map(len, groups)):,} pairs on {threads} threads"
    print_table(title, ("Trainer", "Seconds", "Times ours", "Held-out P@1"), rows)


if __name__ == "__main__":
    commands = {"scores": print_scores, "growth": print_growth, "trainer": print_trainer_speed}
    commands[sys.argv[1]](*map(Path, sys.argv[2:]))
