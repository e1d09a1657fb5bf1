"""Measures first queries and whole commands in new processes, beside another version.

    python -m benchmarks.first_queries SHARED_DIR SPACE [--beside PYTHON [--beside-space SPACE]]

SPACE is the reference space. `--only first,warm` selects among the tables of `TABLES`.
`--peer-python` names an interpreter that has model2vec, if this one lacks it.
"""

import argparse
import csv
import json
import lzma
import os
import re
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.measure import print_table, run_command
from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.sources.wikipedia.pages import read_pages

MAX_REPEATS = 3
REPEAT_SECONDS = 1.5  # a measurement is repeated until this total is reached
MAX_LINES = 500  # per language
QUERY_PACKAGES = "space lookup search embedding ranking translation matching linking".split()  # noqa: SIM905
COMMANDS = (
    ("similarity", "de:Hund", "en:dog"),
    ("similar", "de:Hund"),
    ("analogy", "man", "king", "woman"),
    ("translate", "de:Tragfläche", "--to", "en"),
    ("resolve", "de:Haustürschlüsseln"),
    ("senses", "en:bank"),
    ("describe", "dewiki:Berlin"),
    ("search", "ber"),
    ("identify", "Köln"),
    ("identify", "mangeaient"),
    ("identify", "das alte Haus"),
    ("link", "Angela Merkel besuchte Berlins Museen.", "--lang", "de"),
    ("match", "{names}", "{names}"),
    ("info",),
)
# Each script reads `inputs` from stdin and prints one JSON value.
PRELUDE = "import json, sys, timeit; from time import process_time as clock\n"
PRELUDE += "inputs = json.load(sys.stdin)\n"
OPEN_SPACE = "from kgembed import load; start = clock(); space = load(sys.argv[1])\n"
FIRST_CALLS = {
    "`embed`, 1,000 German sentences": "space.embed(inputs['sentences'], 'de')",
    "the same without `lang`": "space.embed(inputs['sentences'])",
    "`translate`, 1,500 words": "space.translate([k for k in inputs['words'] if k in space], 'en')",
}
WARM_RATE = """
def measure_rate(*arguments):
    embed(inputs, *arguments)
    timings = timeit.repeat(lambda: embed(inputs, *arguments), timer=clock, number=1, repeat=5)
    return len(inputs) / min(timings)
def measure_unbatched_rate(*arguments):
    call = lambda: [embed(text, *arguments) for text in inputs]
    return len(inputs) / min(timeit.repeat(call, timer=clock, number=1, repeat=3))
"""
OPEN_PEER = """
import os; os.environ['TOKENIZERS_PARALLELISM'] = 'false'
import model2vec, numpy, tokenizers
tokenizer = tokenizers.Tokenizer.from_pretrained(
    'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2')
tokenizer.no_padding()
vectors = numpy.random.default_rng(0).random((tokenizer.get_vocab_size(), 300), 'f4')
embed = model2vec.StaticModel(vectors, tokenizer, normalize=True).encode
"""


class Version(NamedTuple):
    python: Path
    space: Path

    def run_script(self, script: str, inputs: object = None):
        command = self.python, "-P", "-c", PRELUDE + script, self.space
        return json.loads(run_command(*command, stdin=json.dumps(inputs)).stdout)


def get_min_seconds(measure: Callable[..., float], *arguments: object) -> float:
    timings: list[float] = []
    while len(timings) < MAX_REPEATS and sum(timings) < REPEAT_SECONDS:
        timings.append(measure(*arguments))
    return min(timings)


def measure_cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_command(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_sentences(shared: Path, language: str) -> list[str]:
    """NTREX's news where there is some, else Tatoeba, else every other sentence on Berlin."""
    directory = shared / "eval/sentences"
    if (path := directory / f"{language.replace('en', 'de')}-en-ntrex.tsv.xz").exists():
        with lzma.open(path, "rt", encoding="utf-8") as file:
            return [line.rstrip("\n").split("\t")[language == "en"] for line in file]
    if (path := directory / f"{language}-en-tatoeba.tsv").exists():
        return [line.split("\t")[0] for line in path.read_text("utf-8").splitlines()]
    dump = find_dump(path := shared / f"wikipedia/berlin/{language}wiki.xml.bz2", language=language)
    text = "\n".join(parse_article(p.text, dump.site).text for p in read_pages(path, dump.site))
    parts = dict.fromkeys(re.split(r"\n|(?<=\w{4}\.) ", text))
    return [part for part in parts if len(part.split()) > 8 and part.endswith(".")][1::2]


def time_first_calls(versions: list[Version], options: argparse.Namespace) -> None:
    pairs = (options.shared / "eval/translation/de-en.5000-6500.txt").read_text("utf-8")
    words = list(dict.fromkeys(f"de:{line.split()[0]}" for line in pairs.splitlines()))
    inputs = {"sentences": read_sentences(options.shared, "de")[:1000], "words": words}
    rows = []
    for name, call in FIRST_CALLS.items():
        script = f"{OPEN_SPACE}{call}; print(clock() - start)"
        seconds = [get_min_seconds(version.run_script, script, inputs) for version in versions]
        rows.append([name, seconds[0], seconds[-1], seconds[-1] / seconds[0]])
    header = ["First call", "This version", "Beside", "Times as fast"]
    print_table("CPU seconds in a new process, loading included", header, rows)


def time_warm_embedding(versions: list[Version], options: argparse.Namespace) -> None:
    peer, rows = Version(options.peer_python, options.space), []
    for language in ("en", "de"):
        path = options.shared / f"eval/sentences/{language}-stsb-dev.csv"
        with path.open(encoding="utf-8") as file:
            texts = [text for row in csv.reader(file) for text in row[:2]]
        script = f"{OPEN_PEER}{WARM_RATE}print([measure_rate()] * 2 + [measure_unbatched_rate()])"
        baselines = peer.run_script(script, texts)
        script = f"{OPEN_SPACE}embed = space.embed{WARM_RATE}lang = {language!r}\n"
        script += "print([measure_rate(lang), measure_rate(), measure_unbatched_rate(lang)])"
        rates = versions[0].run_script(script, texts)
        names = "with `lang`", "without `lang`", "a call for each text"
        for name, rate, baseline in zip(names, rates, baselines, strict=True):
            rows.append([f"{language}, {name}", rate, baseline, rate / baseline])
    header = ["Warm `embed`", "This version", "model2vec", "Times model2vec"]
    print_table("Sentences a CPU second", header, rows)


def time_commands(versions: list[Version], _: argparse.Namespace) -> None:
    def time_command(version: Version, name: str, *arguments: str) -> float:
        command = version.python.with_name("kgembed"), name, version.space, *arguments
        return get_min_seconds(measure_cpu_seconds, *command)

    with TemporaryDirectory() as directory:
        (names := Path(directory, "names.txt")).write_text("wheat bread\nred wine\nolive oil\n")
        commands = [[word.format(names=names) for word in command] for command in COMMANDS]
        times = [[time_command(version, *command) for version in versions] for command in commands]
    rows = [
        [" ".join(command), *(x for i in (0, -1) for x in (seconds[i], seconds[i] / times[0][i]))]
        for command, seconds in zip(COMMANDS, times, strict=True)
    ]
    header = ["Command", "This version", "Times `similarity`", "Beside", "Times `similarity`"]
    print_table("CPU seconds for a whole process", header, rows)


def score_languages(versions: list[Version], options: argparse.Namespace) -> None:
    """The first five words, or ten characters of a language without spaces."""
    starts = {
        code: [
            text[:10] if code in ("ja", "zh") else " ".join(text.split()[:5])
            for text in read_sentences(options.shared, code)[:MAX_LINES]
        ]
        for code in "en de es fr nl pt pl el ja zh ru ar uk bg it sv".split()  # noqa: SIM905
    }
    script = OPEN_SPACE + (
        "print(json.dumps([sum(space.language_of(text) == code for text in texts) / len(texts)"
        " for code, texts in inputs.items()]))"
    )
    scores = [version.run_script(script, starts) for version in versions]
    rows = list(zip(starts, map(len, starts.values()), scores[0], scores[-1], strict=True))
    rows.append(("mean", "", mean(scores[0]), mean(scores[-1])))
    print_table("`language_of` five words", ["Language", "Lines", "This version", "Beside"], rows)


def count_lines(versions: list[Version], _: argparse.Namespace) -> None:
    def count_package_lines(root: Path, names: list[str]) -> int:
        paths = (path for name in names for path in (root / name).rglob("*.py*"))
        sources = (path for path in paths if path.suffix in (".py", ".pyx", ".pyi"))
        return sum(path.read_bytes().count(b"\n") for path in sources)

    script = "import kgembed; print(json.dumps(kgembed.__path__[0]))"
    roots = [Path(versions[i].run_script(script)) for i in (0, -1)]
    rows = [
        [title, *(count_package_lines(root, names) for root in roots)]
        for title, names in (("queries", QUERY_PACKAGES), ("the word table's builder", ["words"]))
    ]
    print_table("Lines of the query side", ["Part", "This version", "Beside"], rows)


TABLES = {
    "first": time_first_calls,
    "warm": time_warm_embedding,
    "commands": time_commands,
    "languages": score_languages,
    "lines": count_lines,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.first_queries", usage=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("space", type=Path)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--beside-space", type=Path)
    parser.add_argument("--peer-python", type=Path, default=sys.executable)
    parser.add_argument("--only", default=",".join(TABLES))
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, which counts as CPU time
    versions = [Version(Path(sys.executable), options.space)]
    if options.beside:
        versions.append(Version(options.beside, options.beside_space or options.space))
    for name in options.only.split(","):
        TABLES[name](versions, options)


if __name__ == "__main__":
    main()
