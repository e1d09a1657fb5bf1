"""Times the readers against their peers on one core: `python -m benchmarks.sources DATA SHARED`.

DATA holds vectors/, nltk_data/ and dictionaries/. SHARED holds wikidata/ and rdf/.
"""

import bz2
import gzip
import json
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import rdflib
from gensim.models import KeyedVectors

from benchmarks.measure import print_table
from kgembed.sources.lexicons import read_dictionary
from kgembed.sources.rdf import read_rdf
from kgembed.sources.vectors import open_vectors
from kgembed.sources.wikidata import read_wikidata
from kgembed.sources.wordnet import read_wordnet

OPENERS = {".gz": gzip.open, ".bz2": bz2.open}
TEXT_ROWS = 30_000


def measure_cpu_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    """Return the minimum CPU seconds of `call` over `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def make_consumer(
    reader: Callable[..., Iterable[object]], *arguments: object
) -> Callable[[], object]:
    return lambda: deque(reader(*arguments), maxlen=0)


def compare_times(
    name: str, kgembed_call: Callable[[], object], peer_call: Callable[[], object]
) -> list[object]:
    kgembed_time, peer_time = measure_cpu_seconds(kgembed_call), measure_cpu_seconds(peer_call)
    return [name, kgembed_time, peer_time, peer_time / kgembed_time]


def decompress_file(path: Path, directory: Path) -> Path:
    with OPENERS[path.suffix](path) as stream:
        (directory / path.stem).write_bytes(stream.read())
    return directory / path.stem


def read_vector_blocks(path: Path) -> Iterable[object]:
    with open_vectors(path, "en") as vectors:
        yield from vectors.blocks()


def read_json_lines(path: Path) -> Iterable[object]:
    """The baseline loop. It only parses, while `read_wikidata` also builds keys and records."""
    with OPENERS.get(path.suffix, open)(path, "rb") as lines:
        yield from (json.loads(line.rstrip(b",\r\n")) for line in lines if line.startswith(b"{"))


def parse_with_rdflib(path: Path) -> None:
    rdflib.Graph().parse(path, format="nt")


def time_vectors(binary: Path, temporary_directory: Path) -> None:
    load, text = KeyedVectors.load_word2vec_format, temporary_directory / "vectors.txt"
    load(binary, binary=True, limit=TEXT_ROWS).save_word2vec_format(text)
    rows = [
        compare_times(
            name,
            make_consumer(read_vector_blocks, path),
            partial(load, path, binary=path == binary),
        )
        for name, path in ((binary.name, binary), (f"{TEXT_ROWS:,} rows of it as text", text))
    ]
    print_table("Vectors, CPU seconds", ["file", "kgembed", "gensim", "times faster"], rows)


def time_wikidata(directory: Path, temporary_directory: Path) -> None:
    rows = []
    for compressed in sorted(directory.glob("*.json.*")):
        plain = decompress_file(compressed, temporary_directory)
        for path, languages in ((compressed, None), (plain, None), (plain, ("de", "en"))):
            name = f"{path.name}, {' and '.join(languages or ['all languages'])}"
            kgembed_call = make_consumer(read_wikidata, path, languages)
            rows.append(compare_times(name, kgembed_call, make_consumer(read_json_lines, path)))
    print_table("Wikidata, CPU seconds", ["file", "kgembed", "json.loads", "times faster"], rows)


def time_triples(directory: Path, temporary_directory: Path) -> None:
    rows = []
    for pattern in ("*15k.nt.bz2", "*worldfacts*.bz2"):
        for compressed in sorted(directory.glob(pattern)):
            path = decompress_file(compressed, temporary_directory)
            rows.append(
                compare_times(
                    path.name, make_consumer(read_rdf, path), partial(parse_with_rdflib, path)
                )
            )
    print_table("N-Triples, CPU seconds", ["file", "kgembed", "rdflib", "times faster"], rows)


def time_other_sources(data: Path) -> None:
    readers = {
        "wordnets": make_consumer(read_wordnet, data / "nltk_data"),
        "de-en.tsv": make_consumer(read_dictionary, data / "dictionaries/de-en.tsv", "de", "en"),
    }
    rows = [[name, measure_cpu_seconds(call, repeats=1)] for name, call in readers.items()]
    print_table("Other sources, CPU seconds", ["source", "kgembed"], rows)


def main(data: Path, shared_directory: Path, temporary_directory: Path) -> None:
    time_vectors(data / "vectors/explosion-343k.bin", temporary_directory)
    time_wikidata(shared_directory / "wikidata", temporary_directory)
    time_triples(shared_directory / "rdf", temporary_directory)
    time_other_sources(data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(directory))
