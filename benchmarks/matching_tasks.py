"""Name matching tasks with ground truth, for tuning and evaluating `match`."""

import json
import random
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import pyoxigraph

from kgembed.io.streams import open_binary, read_lines

SKOS = "http://www.w3.org/2004/02/skos/core#"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"

Names = list[tuple[str, str]]  # (concept id, name)


@dataclass(frozen=True)
class Task:
    title: str
    queries: list[tuple[str, set[str]]]  # a text, and the ids of its correct candidates
    candidates: dict[str, list[str]]  # names by id
    lang: str = "en"
    to: str = "en"

    def drop_answers(self, half: int | None = None) -> Task:
        """Remove the correct candidates of all queries, or of `half` 0 or 1 of them."""
        dropped = {
            key
            for _, keys in self.queries
            if half in (None, zlib.crc32(min(keys).encode()) % 2)
            for key in keys
        }
        kept = {key: names for key, names in self.candidates.items() if key not in dropped}
        return replace(self, candidates=kept)

    def sample_queries(self, count: int) -> Task:
        queries = random.Random(count).sample(self.queries, min(count, len(self.queries)))
        return replace(self, queries=queries)

    def split_aliases(self) -> Task:
        """Make each distinct name a candidate, as in a plain list without ids."""
        names = {name: key for key, names in reversed(self.candidates.items()) for name in names}
        by_key = defaultdict(set)
        for name, key in names.items():
            by_key[key].add(name)
        queries = [
            (text, set().union(*map(by_key.__getitem__, keys))) for text, keys in self.queries
        ]
        ordered = (name for names in self.candidates.values() for name in names)
        return replace(self, queries=queries, candidates={name: [name] for name in ordered})


def load_public_tasks(shared_directory: Path, split: str) -> list[Task]:
    """Load AutoFJ, the products, NCBI and MELO. `split` is `tune` or `test`."""
    tasks = []
    for name in ("AutoFJ", "Products", "NCBI", "MELO"):
        path = shared_directory / f"eval/matching/{name.lower()}-{split}.jsonl.xz"
        for _, line in read_lines(path):
            task = json.loads(line)
            title = name + ", to English" * (task["lang"] != task["to"])
            queries = [(text, set(keys)) for text, keys in task["queries"]]
            tasks.append(Task(title, queries, task["candidates"], task["lang"], task["to"]))
    return tasks


def load_disease_test(shared_directory: Path) -> Task:
    queries, names = (
        _read_names(shared_directory, name) for name in ("doid-held-out.tsv", "doid-names.tsv.xz")
    )
    return _build_task("Disease names", queries, names).split_aliases()


def load_disease_synonyms(shared_directory: Path, count: int) -> Task:
    """Hold out `count` other synonyms than those of `load_disease_test`, for tuning."""
    names = _read_names(shared_directory, "doid-names.tsv.xz")
    synonyms = [pair for previous, pair in pairwise(names) if pair[0] == previous[0]]
    queries = dict.fromkeys(random.Random(0).sample(synonyms, count))
    kept = [pair for pair in names if pair not in queries]
    return _build_task("Disease synonyms", list(queries), kept)


def load_thesaurus_tasks(shared_directory: Path, count: int = 1000) -> list[Task]:
    """Load lists of other domains than the tuning sets, with up to `count` queries each."""
    unesco = _read_statements(shared_directory / "rdf/unesco-thesaurus.ttl.bz2")
    ontology = _read_statements(shared_directory / "rdf/dbpedia-ontology.ttl.bz2")
    english, french = (unesco[SKOS + "prefLabel", language] for language in ("en", "fr"))
    tasks = [
        _build_task("UNESCO synonyms", unesco[SKOS + "altLabel", "en"], english),
        _build_task("UNESCO, misspelled", _misspell_names(english), english),
        _build_task("UNESCO, fr to en", french, english, "fr"),
        _build_task("DBpedia, de to en", ontology[LABEL, "de"], ontology[LABEL, "en"], "de"),
    ]
    return [task.sample_queries(count) for task in tasks]


def _read_names(shared_directory: Path, file_name: str) -> Names:
    lines = read_lines(shared_directory / "eval/domain" / file_name)
    return [tuple(line.split("\t")) for _, line in lines]


def _build_task(title: str, queries: Names, names: Names, language: str = "en") -> Task:
    candidates = defaultdict(list)
    for key, name in names:
        candidates[key].append(name)
    return Task(title, [(text, {key}) for key, text in queries], dict(candidates), language)


def _misspell_names(names: Names) -> Names:
    """Apply a deletion, doubling, transposition or substitution to most names; shuffle half."""
    rng, misspelled = random.Random(0), []
    for concept, name in names:
        offset = rng.randrange(max(len(name) - 1, 1))
        a, b = name[offset], name[offset + 1 : offset + 2]
        typo = rng.choice([a + b, a + b, b, a + a + b, b + a, rng.choice("aeinrst") + b])
        words = (name[:offset] + typo + name[offset + 2 :]).split()
        shuffled = rng.sample(words, len(words)) if rng.random() < 0.5 else words
        misspelled.append((concept, " ".join(shuffled)))
    return misspelled


def _read_statements(path: Path) -> dict[tuple[str, str | None], Names]:
    """Return (subject, object) pairs, keyed by predicate and the object's language."""
    statements = defaultdict(list)
    with open_binary(path) as file:
        for triple in pyoxigraph.parse(file, pyoxigraph.RdfFormat.TURTLE, lenient=True):
            language = getattr(triple.object, "language", None)
            statements[triple.predicate.value, language].append(
                (triple.subject.value, triple.object.value)
            )
    return statements
