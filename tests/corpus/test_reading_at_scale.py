"""Reads generated shards with different workers, and checks kernels against plain Python."""

import bz2
import gzip
import lzma
import os
import subprocess
import sys
import threading
import weakref
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest

from kgembed.core.errors import InputError
from kgembed.core.strings import StringTable
from kgembed.corpus import mentions, reading, scanning, vocabulary, wiki_facts
from kgembed.corpus.phrases import PhraseMatcher
from kgembed.corpus.reading import ReadSettings, read_corpus
from kgembed.corpus.vocabulary import fold_spellings
from kgembed.io import chunks
from kgembed.language.tokenizers import get_tokenizer
from kgembed.parallel.threads import use_threads
from kgembed.parallel.workers import Workers, start_workers
from kgembed.sources.wikipedia.dump import find_dump

SCALE = 0.001


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    directory = tmp_path_factory.mktemp("generated")
    command = [sys.executable, "-m", "benchmarks.generate", directory, f"--scale={SCALE}"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    return find_dump(directory / "dewiki")


@pytest.fixture(scope="module")
def serial_result(dump, tmp_path_factory):
    directory = tmp_path_factory.mktemp("alone")
    return read_corpus("de", [dump], [], ReadSettings(), directory, Workers(1)), read_files(
        directory
    )


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}


def test_the_generator_keeps_its_proportions(serial_result):
    corpus = serial_result[0].corpus
    assert corpus.entities.has_page.sum() == 3e6 * SCALE
    assert corpus.entities.counts.sum() == pytest.approx(50e6 * SCALE, rel=0.1)
    assert corpus.vocabulary.counts.sum() == pytest.approx(300e6 * SCALE, rel=0.1)
    assert len(serial_result[0].links.titles) == pytest.approx(20e6 * SCALE, rel=0.1)


def test_a_local_pool_gives_the_same_bytes_and_leaves_no_scratch(
    dump, serial_result, tmp_path, monkeypatch
):
    monkeypatch.setattr(vocabulary, "_TASK_STRINGS", 1000)
    monkeypatch.setattr(wiki_facts, "MIN_WORKER_BYTES", 0)
    monkeypatch.setattr(chunks, "MIN_CHUNK_BYTES", dump.shards[0].stat().st_size // 3)
    with start_workers(2) as workers, use_threads(2):
        read_corpus("de", [dump], [], ReadSettings(), tmp_path, workers)
    assert read_files(tmp_path) == serial_result[1]
    assert {path.name for path in tmp_path.iterdir()} == {"corpus", "facts", "links", "values.json"}


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(
    dump, serial_result, tmp_path, monkeypatch
):
    from distributed import LocalCluster

    monkeypatch.setattr(chunks, "MIN_CHUNK_BYTES", dump.shards[0].stat().st_size // 2)
    monkeypatch.setattr(wiki_facts, "MIN_WORKER_BYTES", 0)
    finished = threading.Event()

    def kill_after_first_chunk(worker_process):
        while not finished.wait(0.002):
            if any(tmp_path.glob("scratch*/chunk-*")):
                return worker_process.kill()

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster:
        worker_process = psutil.Process(cluster.workers[0].pid)
        killer = threading.Thread(target=kill_after_first_chunk, args=[worker_process])
        killer.start()
        try:
            with start_workers(1, cluster.scheduler_address) as workers:
                assert (workers.is_remote, workers.count) == (True, 2)
                read_corpus("de", [dump], [], ReadSettings(), tmp_path, workers)
        finally:
            finished.set()
            killer.join()
        assert not worker_process.is_running()
    assert read_files(tmp_path) == serial_result[1]


def test_a_dask_worker_with_threads_shares_one_file_among_processes(dump, tmp_path, monkeypatch):
    from distributed import LocalCluster

    (tmp_path / "one").mkdir()
    compressed = tmp_path / "one" / "dewiki.xml.bz2"
    compressed.write_bytes(bz2.compress(dump.shards[0].read_bytes(), 1))
    single, settings = [find_dump(compressed)], ReadSettings()
    read_corpus("de", single, [], settings, tmp_path / "alone", Workers(1))
    monkeypatch.setattr(chunks, "MIN_CHUNK_BYTES", compressed.stat().st_size // 4)
    monkeypatch.setattr(scanning, "read_pages", None)  # fails if the XML is parsed in this process
    options = {"threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, **options) as cluster,
        start_workers(1, cluster.scheduler_address) as workers,
    ):
        assert set(workers.map(lambda _: os.getppid(), range(2))) == {cluster.workers[0].pid}
        read_corpus("de", single, [], settings, tmp_path / "shared", workers)
    assert read_files(tmp_path / "shared") == read_files(tmp_path / "alone")


def test_phrase_matcher_agrees_with_brute_force():
    rng = np.random.default_rng(0)
    spellings = StringTable(f"w{number}" for number in range(5000))
    words = fold_spellings(spellings, np.ones(5000, np.int64), "en", True, Workers(1))
    used = [0, 1, 31, 32, 2047, 2048, 4999]
    phrases = sorted({tuple(rng.choice(used, rng.integers(2, 6))) for _ in range(100)})
    names = StringTable(" ".join(spellings.get_all(phrase)) for phrase in phrases)
    matcher = PhraseMatcher(names, words, lambda: get_tokenizer("icu", "en"), Workers(1))
    tokens = rng.choice([-1, 7, *used], 5000).astype(np.int32)
    expected = {
        (start, matcher.phrases.name_phrases[name])
        for name, phrase in enumerate(phrases)
        for start in range(len(tokens))
        if tuple(tokens[start : start + len(phrase)]) == phrase
    }
    matches = matcher.find(matcher.find_candidates(tokens))
    assert set(zip(*matches, strict=True)) == expected != set()


def test_pair_counts_add_up_across_parts():
    stream = np.random.default_rng(0).integers(200, size=(50, 8)) << 32
    parts = zip(*(np.unique(part, return_counts=True) for part in stream), strict=True)
    merged = mentions.sum_by_pair(*map(np.concatenate, parts))
    assert list(zip(*merged, strict=True)) == sorted(Counter(stream.ravel()).items())


@pytest.mark.parametrize(
    ("name", "expected"),
    [(name, "a b") for name in ("a b", " a b", "a b ", "a  b", "a_b", "a\xa0b", "a\tb")]
    + [("e\u0301", "é"), ("x" * 21, ""), ("0123 456789", ""), ("", "")],
)
def test_one_unclean_name_among_clean_ones_is_found(name, expected):
    for template in ("{}\n2020\n", "2020\n{}\n"):
        assert mentions._clean_names("en", 20, template.format(name)) == template.format(expected)


def test_workers_parse_shards_that_cannot_be_split(tmp_path, monkeypatch):
    for n, (suffix, compress) in enumerate([("xz", lzma.compress), *[("gz", gzip.compress)] * 2]):
        text = f"<revision><text>One word, and [[Page {2 - n}|word {n}]].</text></revision>"
        xml = f'<mediawiki xml:lang="en"><page><title>Page {n}</title>{text}</page></mediawiki>'
        (tmp_path / f"part{n}.xml.{suffix}").write_bytes(compress(xml.encode()))
    arguments = "en", [find_dump(tmp_path)], [], ReadSettings()
    read_corpus(*arguments, tmp_path / "serial", Workers(1))
    monkeypatch.setattr(scanning, "read_pages", None)  # fails if the XML is parsed in this process
    with start_workers(2) as workers:
        read_corpus(*arguments, tmp_path / "parallel", workers)
        assert read_files(tmp_path / "parallel") == read_files(tmp_path / "serial")
        (tmp_path / f"part2.xml.{suffix}").write_bytes(compress(b"<mediawiki>\n<page>"))
        with pytest.raises(InputError, match=rf"part2\.xml\.{suffix}, line 2: the XML is trunc"):
            read_corpus(*arguments, tmp_path / "damaged", workers)


def test_saving_with_one_thread_frees_the_arguments(tmp_path):
    reference = weakref.ref(edges := np.arange(3))
    with use_threads(1):
        get_links = reading._save_in_background(tmp_path / "links", build_links, edges)
    del edges
    assert get_links().article_indices.tolist() == [0, 1, 2]
    assert reference() is None


def test_saving_in_the_background_does_not_recreate_a_deleted_stage(tmp_path):
    with use_threads(2):
        get_links = reading._save_in_background(tmp_path / "deleted/links", build_links, np.r_[0])
    with pytest.raises(FileNotFoundError):
        get_links()
    assert not any(tmp_path.iterdir())


def build_links(indices):
    return wiki_facts.LanguageLinks(StringTable(), indices.copy(), StringTable())
