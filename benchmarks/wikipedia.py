"""Compares `kgembed train` with `wikipedia2vec train` as processes, and runs the ablations.

python -m benchmarks.wikipedia DATA_DIR EVAL_DIR
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from wikipedia2vec import Wikipedia2Vec

import kgembed
from benchmarks.measure import KGEMBED, CommandResult, print_table, run_command
from benchmarks.skipgram import SETS
from kgembed.core.keys import make_article_key, split_key
from kgembed.evaluation import Embedding, read_sets, score_sets
from kgembed.evaluation.embedding import SpaceEmbedding

# Python 3.14 defaults to forkserver, which would add start-up time and memory to the peer's pools.
PEER_MAIN = """
import multiprocessing
from wikipedia2vec.cli import cli
multiprocessing.set_start_method("fork")
cli()
"""
PEER = (sys.executable, "-c", PEER_MAIN)
ENTITY_SETS = ("wikisrs-relatedness.csv", "wikisrs-similarity.csv", "wikisim353.txt", "kore.txt")
READ_SCRIPT = """
import pathlib, sys
from kgembed.corpus.reading import ReadSettings, read_corpus
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.parallel.workers import start_workers
dump, directory = map(pathlib.Path, sys.argv[1:])
with start_workers(2) as workers:
    read_corpus("en", [find_dump(dump)], [], ReadSettings(), directory, workers)
"""


class Wikipedia2VecEmbedding(Embedding):
    """Adapts a Wikipedia2Vec model. Titles match case-insensitively, as in kgembed."""

    def __init__(self, path: Path) -> None:
        self._model = Wikipedia2Vec.load(str(path))
        entities = sorted(self._model.dictionary.entities(), key=lambda entity: entity.count)
        self._titles = {entity.title.lower(): entity for entity in entities}

    def vectors(self, keys):
        rows = np.zeros((len(keys), 300), np.float32)
        for row, (scheme, _, name) in zip(rows, map(split_key, keys), strict=True):
            if scheme == "term":
                item = self._model.get_word(name.lower())
            else:
                item = self._model.get_entity(name) or self._titles.get(name.lower())
            if item:
                row[:] = self._model.get_vector(item)
        return rows

    def vocabulary(self, language, top):
        words = sorted(self._model.dictionary.words(), key=lambda word: -word.count)
        return [f"{language}:{word.text}" for word in words[:top]]


def time_peer_reading(dump: Path, directory: Path) -> float:
    pages, words, graph, mentions = (
        directory / name for name in ("db", "words", "graph", "mentions")
    )
    stages = (
        ("build-dump-db", dump, pages),
        ("build-dictionary", pages, words),
        ("build-link-graph", pages, words, graph),
        ("build-mention-db", pages, words, mentions),
    )
    return sum(run_command(*PEER, *stage, "--pool-size", 2).seconds for stage in stages)


def select_common_items(test_set, embeddings):
    keys = [make_article_key("en", title) for item in test_set.items for title in item.words]
    known = [
        embedding.vectors(keys).any(axis=1).reshape(-1, 2).all(axis=1) for embedding in embeddings
    ]
    return replace(
        test_set, items=[test_set.items[n] for n in np.flatnonzero(np.all(known, axis=0))]
    )


def main(data: Path, evaluation: Path, directory: Path) -> None:
    dump = data / "enwiki/enwiki.xml.bz2"
    runs, embeddings = {}, {}
    for flags in ((), ("--no-link-graph",), ("--no-link-mentions",)):
        name, output = " ".join(("kgembed", *flags)), directory / f"{len(runs)}.h5"
        runs[name] = run_command(
            KGEMBED, "train", "--dump", dump, "--epochs", 5, "--threads", 2, "-o", output, *flags
        )
        embeddings[name] = SpaceEmbedding(kgembed.load(output), exact=False)
    runs["wikipedia2vec"] = run_command(
        *PEER, "train", dump, directory / "peer", "--dim-size", 300, "--window", 5, "--negative", 5,
        "--iteration", 5, "--link-graph", "--link-mentions", "--pool-size", 2,
    )  # fmt: skip
    embeddings["wikipedia2vec"] = Wikipedia2VecEmbedding(directory / "peer")
    print_costs(runs["kgembed"], runs["wikipedia2vec"], dump, directory)
    print_scores(embeddings, evaluation)


def print_costs(
    kgembed_result: CommandResult, peer_result: CommandResult, dump: Path, directory: Path
) -> None:
    reading = run_command(sys.executable, "-c", READ_SCRIPT, dump, directory / "reading").seconds
    costs = [
        ("train, s", kgembed_result.seconds, peer_result.seconds),
        ("reading alone, s", reading, time_peer_reading(dump, directory)),
        ("peak memory, MB", kgembed_result.megabytes, peer_result.megabytes),
    ]
    header = ("", "kgembed", "wikipedia2vec", "Ratio")
    print_table("Cost", header, [(*row, row[2] / row[1]) for row in costs])


def print_scores(embeddings: dict[str, Embedding], evaluation: Path) -> None:
    words = read_sets([evaluation / name for name in SETS])
    entities = read_sets([evaluation / "entity" / name for name in ENTITY_SETS])
    common_sets = [select_common_items(test_set, embeddings.values()) for test_set in entities]
    columns = [
        [score.score for score in score_sets(embedding, words)]
        + [score.covered_score for score in score_sets(embedding, common_sets)]
        + [f"{score.coverage:.0%}" for score in score_sets(embedding, entities)]
        for embedding in embeddings.values()
    ]
    labels = [test_set.name for test_set in words]
    labels += [
        f"{test_set.name}, {len(test_set.items)} pairs that all cover" for test_set in common_sets
    ]
    labels += [f"{test_set.name}, coverage" for test_set in entities]
    print_table("Scores", ("", *embeddings), zip(labels, *columns, strict=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(*map(Path, (*sys.argv[1:], temporary_directory)))
