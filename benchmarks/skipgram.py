"""Compares the word skip-gram with gensim's `corpus_file` mode, on the same tokens.

    python -m benchmarks.skipgram DATA_DIR EVAL_DIR [--paths-only] [--path-words 12000000]

Both have 300 dimensions, window 5, 5 negatives and sample 1e-4. Only the epochs are timed, and
the input vectors are scored without post-processing. The share of peak FLOP/s counts the executed
arithmetic, so a product shared by several pairs counts once.

The first table forces each SIMD path that this processor has, in a process whose OpenBLAS, and so
gensim, is held to the same instructions. One thread is timed in CPU seconds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from gensim.models import Word2Vec
from threadpoolctl import threadpool_limits

import kgembed
from benchmarks.measure import print_table
from kgembed.corpus.reading import ReadSettings, read_corpus
from kgembed.corpus.text_corpus import BREAK, TextCorpus
from kgembed.parallel.threads import use_threads
from kgembed.parallel.workers import start_workers
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.training import _step
from kgembed.training.matrices import build_edges
from kgembed.training.text_model import TextData, TextModel, TextSettings

SETS = ("similarity/en-ws353.csv", "similarity/en-simlex999.txt", "analogy/en-questions-words.txt")
FLOP_PER_PRODUCT = 3 * 2 * 300  # the score and two updates, each a multiplication and an addition
OPENBLAS_CORES = {"portable": "Nehalem", "avx2": "Haswell", "avx512": "SkylakeX"}


def read_clock(threads: int) -> float:
    return time.process_time() if threads == 1 else time.perf_counter()


def tokenize_inputs(directory: Path, dumps=(), texts=(), **settings) -> TextCorpus:
    with start_workers(2) as workers:
        return read_corpus("en", dumps, texts, ReadSettings(**settings), directory, workers).corpus


def write_words(corpus: TextCorpus, path: Path, max_tokens: int | None = None) -> Path:
    spellings = np.array([*corpus.vocabulary.words, ""], object)
    spellings[BREAK] = "\n"
    path.write_text(" ".join(spellings[corpus.pages.tokens[:max_tokens]]), "utf-8")
    return path


def write_large_vocabulary(path: Path) -> Path:
    """Write 12M Zipf-distributed tokens in which each of 1M words occurs at least once."""
    rng = np.random.default_rng(0)
    samples = np.exp(rng.uniform(np.log(3), np.log(1e6), 11_000_000)).astype(int)
    tokens = rng.permutation(np.r_[samples, :1_000_000]).reshape(-1, 100)
    np.savetxt(path, tokens, "w%d")
    return path


def train_kgembed(corpus: TextCorpus, epochs: int, threads: int):
    """Train; return the seconds, (words, vectors), and the number of input-output dot products."""
    counts, empty = corpus.vocabulary.counts, np.zeros(0, np.int32)
    relations = build_edges(empty, empty, empty, len(counts))
    data = TextData(corpus.pages, counts, empty, np.zeros(1, np.int64), empty, relations)
    model = TextModel(data, TextSettings(300, epochs))
    start = read_clock(threads)
    with use_threads(threads):
        products = sum(model.train_epoch(epoch, lambda _: None) for epoch in range(epochs))
    seconds = read_clock(threads) - start
    return seconds, (list(corpus.vocabulary.words), model.inputs[:, :300] / model.scale), products


def train_gensim(path: Path, epochs: int, threads: int):
    model = Word2Vec(
        vector_size=300, window=5, negative=5, sample=1e-4, sg=1, min_count=1, workers=threads
    )
    model.build_vocab(corpus_file=str(path))
    start = read_clock(threads)
    with threadpool_limits(1):
        model.train(corpus_file=str(path), total_words=model.corpus_total_words, epochs=epochs)
    return read_clock(threads) - start, (model.wv.index_to_key, model.wv.vectors)


def measure_peak_flops() -> float:
    """Return OpenBLAS's single-core FLOP/s on large matrices, as the practical peak."""
    matrix, best = np.ones((3072, 3072), np.float32), np.inf
    with threadpool_limits(1):
        for _ in range(4):
            start = read_clock(1)
            matrix @ matrix
            best = min(best, read_clock(1) - start)
    return 2 * len(matrix) ** 3 / best


def score_vectors(keys, vectors, evaluation: Path) -> list[float]:
    space = kgembed.Space.from_vectors(keys, vectors)
    results = kgembed.evaluate(space, [evaluation / path for path in SETS], exact=True)
    return [result.score for result in results]


def time_path(name: str, words: str) -> None:
    """Print the row of `compare_paths` for the SIMD path `name`."""
    path = Path(words)
    corpus = tokenize_inputs(path.with_name(name), texts=[path], min_count=1)
    with patch.object(_step, "PATHS", _step.PATHS[: _step.PATHS.index(name) + 1]):
        seconds, _, products = train_kgembed(corpus, 1, 1)
    peer_seconds, millions = train_gensim(path, 1, 1)[0], corpus.vocabulary.counts.sum() / 1e6
    share = products * FLOP_PER_PRODUCT / seconds / measure_peak_flops()
    print(millions / seconds, millions / peer_seconds, peer_seconds / seconds, share)


def compare_paths(words: Path) -> None:
    rows, call = [], "import sys, benchmarks.skipgram as s; s.time_path(*sys.argv[1:])"
    for name in _step.PATHS:
        blas_environment = {"OPENBLAS_CORETYPE": OPENBLAS_CORES[name]} if _step.PATHS[1:] else {}
        command = [sys.executable, "-c", call, name, words]
        rows.append(
            (
                name,
                *map(
                    float,
                    subprocess.check_output(command, env=os.environ | blas_environment).split(),
                ),
            )
        )
    header = ("Path", "kgembed", "gensim", "Ratio", "Share of OpenBLAS's peak")
    print_table("Each path on one thread, million words a second", header, rows)


def main(data: Path, evaluation: Path, directory: Path, paths_only: bool, path_words: int) -> None:
    wiki = tokenize_inputs(directory / "wiki", dumps=[find_dump(data / "enwiki/enwiki.xml.bz2")])
    compare_paths(write_words(wiki, directory / "paths.txt", path_words))
    if paths_only:
        return
    small, large = (
        write_words(wiki, directory / "a.txt"),
        write_large_vocabulary(directory / "b.txt"),
    )
    peak, speeds, scores = measure_peak_flops(), [], []
    for index, (path, epochs, threads) in enumerate([(small, 1, 1), (small, 5, 2), (large, 1, 2)]):
        corpus = tokenize_inputs(directory / str(index), texts=[path], min_count=1)
        seconds, vectors, products = train_kgembed(corpus, epochs, threads)
        peer_seconds, peer_vectors = train_gensim(path, epochs, threads)
        millions = epochs * int(corpus.vocabulary.counts.sum()) / 1e6
        rates = (millions / seconds, millions / peer_seconds, peer_seconds / seconds)
        share = products * FLOP_PER_PRODUCT / seconds / threads / peak
        speeds.append((len(corpus.vocabulary.words), threads, *rates, f"{share:.0%}"))
        if epochs > 1:
            scores.append(("kgembed", *score_vectors(*vectors, evaluation)))
            scores.append(("gensim", *score_vectors(*peer_vectors, evaluation)))
    peak_share = f"Of {peak / 1e9:.0f} GFLOP/s a core"
    header = ("Words", "Threads", "kgembed", "gensim", "Ratio", peak_share)
    print_table("Skip-gram, million words a second", header, speeds)
    print_table("After five epochs", ("", "WS353", "SimLex", "Analogies"), scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("evaluation", type=Path)
    parser.add_argument("--paths-only", action="store_true")
    parser.add_argument("--path-words", type=int, default=12_000_000)
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(**vars(parser.parse_args()), directory=Path(temporary_directory))
