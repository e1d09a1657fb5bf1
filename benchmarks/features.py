"""Times each query in Python and as a command, against gensim where it has an equivalent.

python -m benchmarks.features DATA_DIR EVAL_DIR SPACE...

The spaces need German and English. After one warm-up query, Python runs the queries twice: with
cold and with warm caches. A command's time includes start-up. gensim gets only the candidate rows,
has no out-of-vocabulary look-up, and ranks by cosine alone.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from gensim.models import KeyedVectors

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command, time_call
from kgembed import Space
from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.sources.wikipedia.pages import read_pages

QUERY_COUNT = 1000
PEER_SECONDS = 2
TEXT_LENGTH = 500  # characters
SKIPPED_RANKS = 5000  # the most frequent words are not representative

Query = Sequence[str]


@dataclass(frozen=True)
class QueryBenchmark:
    """A query type. `run_queries` answers all `queries`, in one call if the API takes a batch."""

    name: str
    queries: Sequence[Query]
    run_queries: Callable[[Space, Sequence[Query]], object]
    command: str = ""
    peer: Callable[..., object] | None = None


def call_per_query(method: Callable[..., object], **options: object) -> Callable[..., object]:
    return lambda space, queries: [method(space, *query, **options) for query in queries]


def call_batched(method: Callable[..., object], **options: object) -> Callable[..., object]:
    return lambda space, queries: method(space, [key for (key,) in queries], **options)


def list_benchmarks(
    space: Space, texts: list[Query], english: KeyedVectors
) -> list[QueryBenchmark]:
    german = space.to_gensim("de", "term")
    keys = space.select("de", "term", SKIPPED_RANKS + QUERY_COUNT)[0][-QUERY_COUNT:]
    words = [(key,) for key in keys]
    pairs = list(pairwise(keys))
    triples = list(zip(keys, keys[1:], keys[2:], strict=False))
    forms = [(f"de:{word}",) for (text,) in texts for word in space.words(text, "de")]
    forms = [form for form in dict.fromkeys(forms) if form[0] in space]
    forms = [form for form in forms if space.resolve(*form).step != "exact"][:QUERY_COUNT]

    def get_vector(key: str) -> object:
        return german[key.removeprefix("de:")]

    def find_english(key: str) -> object:
        return english.most_similar([get_vector(key)])

    def solve_analogy(a: str, b: str, c: str) -> object:
        return german.most_similar([get_vector(b), get_vector(c)], [get_vector(a)])

    def embed_text(text: str) -> object:
        return german.get_mean_vector(text.split())

    def compute_similarity(a: str, b: str) -> object:
        return german.similarity(a.removeprefix("de:"), b.removeprefix("de:"))

    similar, translate = "similar --lang en --kind term", "translate --to en"
    neighbours = call_per_query(Space.most_similar, lang="en", kind="term")
    return [
        QueryBenchmark("vector", words, call_per_query(Space.__getitem__), "", get_vector),
        QueryBenchmark("vectors, as a batch", words * 100, call_batched(Space.vectors)),
        QueryBenchmark(
            "resolve a form that is not stored", forms, call_per_query(Space.resolve), "resolve"
        ),
        QueryBenchmark(
            "similarity", pairs, call_per_query(Space.similarity), "similarity", compute_similarity
        ),
        QueryBenchmark("English neighbours", words, neighbours, similar, find_english),
        QueryBenchmark(
            "translate", words, call_per_query(Space.translate, to="en"), translate, find_english
        ),
        QueryBenchmark(
            "translate, as a batch", words, call_batched(Space.translate, to="en"), "", find_english
        ),
        QueryBenchmark("analogy", triples, call_per_query(Space.analogy), "analogy", solve_analogy),
        QueryBenchmark("senses", words, call_per_query(Space.senses), "senses"),
        QueryBenchmark(
            "search", [(key[3:6],) for key in keys], call_per_query(Space.search), "search"
        ),
        QueryBenchmark(
            "link a text", texts, call_per_query(Space.link, lang="de"), "link --lang de"
        ),
        QueryBenchmark("embed a text", texts, call_batched(Space.embed, lang="de"), "", embed_text),
    ]


def measure_peer_rate(peer: Callable[..., object], queries: Sequence[Query]) -> float:
    """Return the queries per second of `peer`, measured for at most `PEER_SECONDS`."""
    peer(*queries[0])
    start, answered_count = time.perf_counter(), 0
    while answered_count < len(queries) and time.perf_counter() - start < PEER_SECONDS:
        peer(*queries[answered_count])
        answered_count += 1
    return answered_count / (time.perf_counter() - start)


def run_benchmark(benchmark: QueryBenchmark, path: str) -> list[object]:
    space, queries = kgembed.load(path), benchmark.queries
    benchmark.run_queries(space, queries[:1])
    rates = [
        len(queries) / time_call(partial(benchmark.run_queries, space, queries)) for _ in range(2)
    ]
    peer_qps = measure_peer_rate(benchmark.peer, queries) if benchmark.peer else ""
    command_cells = ["", ""]
    if benchmark.command:
        command = [KGEMBED, *benchmark.command.split(), path]
        lines = "".join("\t".join(query) + "\n" for query in queries)
        stdin_seconds = run_command(*command, stdin=lines).seconds
        command_cells = [
            len(queries) / stdin_seconds,
            run_command(*command, *queries[0], poll_seconds=0.01).seconds,
        ]
    return [benchmark.name, len(queries), *rates, peer_qps, *command_cells]


def time_evaluation(
    path: str, sets_directory: Path, english: KeyedVectors
) -> Iterator[list[object]]:
    lines = (
        (sets_directory / "analogy/en-questions-words.txt")
        .read_text("utf-8")
        .splitlines(keepends=True)
    )
    with tempfile.TemporaryDirectory() as directory:
        analogies = Path(directory) / "en-analogies.txt"
        analogies.write_text("".join(lines[::40]), "utf-8")  # gensim needs minutes for all
        pairs = partial(english.evaluate_word_pairs, delimiter=None)
        for name, file, peer in (
            ("MEN", sets_directory / "similarity/en-men3000.txt", pairs),
            ("a fortieth of Google's analogies", analogies, english.evaluate_word_analogies),
        ):
            seconds = time_call(partial(kgembed.evaluate, path, file))
            peer_seconds = time_call(partial(peer, file))
            yield [
                name,
                seconds,
                peer_seconds,
                peer_seconds / seconds,
                run_command(KGEMBED, "evaluate", path, file).seconds,
            ]


def read_german_texts(data: Path) -> list[Query]:
    """Return the first `TEXT_LENGTH` characters of `QUERY_COUNT` German articles."""
    dump = find_dump(data / "dewiki/dewiki.xml.bz2")
    pages = (page for page in read_pages(dump.shards[0], dump.site) if not page.redirect)
    texts = (parse_article(page.text, dump.site).text for page in islice(pages, QUERY_COUNT))
    return [(" ".join(text[:TEXT_LENGTH].split()),) for text in texts]


def main(data: str, sets_directory: str, *paths: str) -> None:
    texts = read_german_texts(Path(data))
    for path in paths:
        space = kgembed.load(path)
        english = space.to_gensim("en", "term")
        print_table(
            f"Queries a second, on {len(space):,} rows",
            ["", "Queries", "Python", "Again", "gensim", "From stdin", "One command, s"],
            [
                run_benchmark(benchmark, path)
                for benchmark in list_benchmarks(space, texts, english)
            ],
        )
        print_table(
            f"Evaluating {len(space):,} rows",
            ["", "Python, s", "gensim, s", "Times faster", "Command, s"],
            time_evaluation(path, Path(sets_directory), english),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
