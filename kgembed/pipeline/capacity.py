"""Estimates a build's memory and disk use, to fail early if the machine has too little."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from kgembed.core.arrays import mark_indices
from kgembed.core.errors import BuildError
from kgembed.corpus.text_corpus import ReadSettings
from kgembed.graph.graph import Graph
from kgembed.pipeline.plan import Plan, Source, TextInput, choose_text_dimensions, find_texts
from kgembed.pipeline.provenance import Build
from kgembed.sources.facts import Facts
from kgembed.sources.records import NAME
from kgembed.sources.vectors import open_vectors
from kgembed.store import is_space

_COMPRESSION_RATIO = 4
_XML_BYTES_PER_ENTITY = 12_000  # as in enwiki; dewiki has about 8,000
_XML_BYTES_PER_TOKEN = 30
_VOCABULARY_EXPONENT = 0.75  # Heaps' law, applied to tokens / min_count
_SQL_BYTES_PER_LANGUAGE_LINK = 60
_BASE_BYTES = 500_000_000  # the interpreter, libraries, word lists and workers
_STORED_BYTES_PER_KEY = 105
_WORDNET_NODES, _WORDNET_KEYS = 700_000, 2_000_000  # with all its languages
_ADVISED_FRACTION = 0.5  # of the memory, since an estimate from file sizes errs low
_MIN_ADVISED_SAVING = 0.1  # the fraction of a build's memory that justifies dropping init rows
_ADVISED_ROWS = (1_000_000, 500_000, 300_000, 200_000, 100_000, 50_000)


class GraphSize(NamedTuple):
    """Lower bounds on the entity and fact counts of a knowledge source."""

    entities: int = 0
    facts: int = 0

    @classmethod
    def from_facts(cls, facts: Facts) -> Self:
        is_named = mark_indices(len(facts.keys), facts.subjects[facts.has_relation(NAME)])
        return cls(int(is_named.sum()), len(facts.subjects))


_WIKIDATA_WITH_ARTICLES = GraphSize(7_000_000, 100_000_000)  # in English


@dataclass(frozen=True)
class BuildSize:
    """The counts that determine a build's memory and disk use."""

    dimensions: int
    pretrained_rows: int
    text_shapes: Sequence[tuple[int, int]]  # rows and dimensions
    nodes: int
    keys: int  # with the foreign titles and names
    facts: int = 0
    sentence_bytes: int = 0  # of the files of parallel sentences, uncompressed

    @classmethod
    def from_file_sizes(
        cls,
        dimensions: int,
        init_rows: int,
        texts: Sequence[TextInput],
        settings: ReadSettings,
        language: str = "en",
        parallel: Sequence[Source] = (),
    ) -> Self:
        """Return a low estimate from the file sizes of the dumps in `texts`, before reading."""
        shapes = []
        for text in texts:
            width = choose_text_dimensions(dimensions, text.language != language)
            shapes.append((_estimate_text_rows(text, settings), width))
        nodes = init_rows + max((rows for rows, _ in shapes), default=0)
        # With `settings.languages`, any fraction of the language links may be dropped.
        tables = [dump.langlinks for text in texts for dump in text.dumps if not settings.languages]
        table_bytes = max(map(_estimate_raw_bytes, filter(None, tables)), default=0)
        keys = nodes + 2 * table_bytes // _SQL_BYTES_PER_LANGUAGE_LINK  # a title and its name
        files = [file for source in parallel for file in source.files]  # TMX is mostly markup
        size = sum(_estimate_raw_bytes(f) // (3 if ".tmx" in f.suffixes else 1) for f in files)
        return cls(dimensions, init_rows, shapes, nodes, keys, sentence_bytes=size)

    def with_graph(self, graph: Graph, init_count: int) -> Self:
        """Return the exact size, once all inputs have been read."""
        shapes = [
            (len(graph.get_model_nodes(index).rows), dimensions)
            for index, (_, dimensions) in enumerate(self.text_shapes, init_count)
        ]
        keys = len(graph.key_nodes) + 2 * len(graph.foreign_names.titles)
        facts = len(graph.facts.subjects) + len(graph.senses.terms)
        return replace(self, text_shapes=shapes, nodes=len(graph), keys=keys, facts=facts)

    def add_graphs(self, graphs: Sequence[GraphSize]) -> Self:
        """Add `graphs`. All inputs may describe the same entities, so only the largest counts."""
        entities = max((graph.entities for graph in graphs), default=0)
        nodes = max(self.nodes, self.pretrained_rows + entities)
        facts = self.facts + sum(graph.facts for graph in graphs)
        return replace(self, nodes=nodes, keys=self.keys + entities, facts=facts)

    def estimate_memory(self) -> int:
        """In bytes: the most of joining, training (two 16-bit matrices) and retrofitting (one)."""
        joining = 60 * self.keys + 70 * self.facts
        training = 4 * max([0, *map(prod, self.text_shapes)]) + 25 * self.keys + 14 * self.facts
        retrofitting = 2 * self.nodes * self.dimensions + 25 * self.facts  # with their edges
        buffers = min(100 * self.facts, 500_000_000)
        return _BASE_BYTES + buffers + max(joining, training, retrofitting, 4 * self.sentence_bytes)

    def estimate_disk(self, value_bytes: int) -> int:
        """In bytes still to be written: text vectors, plus two checkpoints or the space."""
        space = value_bytes * self.dimensions * self.nodes + _STORED_BYTES_PER_KEY * self.keys
        text_sizes = [0, *map(prod, self.text_shapes)]
        return 2 * sum(text_sizes) + max(8 * max(text_sizes), space)


def _estimate_text_rows(text: TextInput, settings: ReadSettings) -> int:
    """Estimate the entities of the dumps in `text`, plus the words that reach the minimum count."""
    # A history dump's articles are an unknown fraction. Talk and user pages are half of any other.
    shards = [s for dump in text.dumps for s in dump.shards if "meta-history" not in s.name]
    xml_bytes = sum(_estimate_raw_bytes(s) // (2 - ("pages-articles" in s.name)) for s in shards)
    token_count = xml_bytes // _XML_BYTES_PER_TOKEN
    word_count = (token_count / settings.get_min_count(token_count)) ** _VOCABULARY_EXPONENT
    return xml_bytes // _XML_BYTES_PER_ENTITY + int(word_count)


def _estimate_raw_bytes(path: Path) -> int:
    is_compressed = path.suffix in (".bz2", ".gz", ".xz", ".zst", ".zip")
    return path.stat().st_size * (_COMPRESSION_RATIO if is_compressed else 1)


def check_capacity(build: Build, size: BuildSize) -> None:
    """Raise `BuildError` if `size` exceeds the memory limit or the workspace's free disk space."""
    plan, directory = build.plan, build.workspace.directory
    if (required := size.estimate_memory()) > (limit := _get_memory_limit()):
        raise BuildError(
            f"this build needs about {required / 1e9:.1f} GB of memory, "
            f"but there are {limit / 1e9:.1f} GB; {format_advice(plan)}"
        )
    float16, free = plan.settings.float16, shutil.disk_usage(directory).free
    if (required := size.estimate_disk(2 if float16 else 4)) > free:
        raise BuildError(
            f"this build needs about {required / 1e9:.1f} GB more disk in {directory.parent}, but "
            f"{free / 1e9:.1f} GB are free; make room or write elsewhere (-o)"
            f"{'' if float16 else ', or store --float16'}; {format_advice(plan)}"
        )


def format_advice(plan: Plan) -> str:
    """Return advice on saving memory, naming only the options that apply to `plan`."""
    has_all_items = any(not part.articles_only for part in plan.graphs if part.role == "wikidata")
    has_space = plan.init and is_space(plan.init)
    options = {
        "items (--wikidata-articles-only)": has_all_items,
        "languages (--languages)": True,
        "words (--min-count)": plan.texts,
        "sentences (--parallel)": plan.parallel,
        "dimensions (--dim)": not plan.init,
        "rows of the init (kgembed export --format hdf5 --top)": has_space,
        "pretrained rows (--init-rows)": plan.init and not has_space,
    }
    return f"to need less, keep fewer {' or '.join(filter(options.get, options))}"


def recommend_init_rows(sources: Sequence[Source]) -> int | None:
    """Return the `init_rows` with which a build fits in memory; None if a limit saves little."""
    roles, shapes = {source.role for source in sources}, []
    if "init" not in roles:
        return None
    for path in (source.path for source in sources if source.role == "init"):
        with open_vectors(path, "en") as file:
            rows = file.declared_rows or _estimate_raw_bytes(path) // (4 * file.dimensions)
            shapes.append((rows, file.dimensions))
    texts, max_rows = find_texts(sources), max(rows for rows, _ in shapes)

    def estimate_bytes(row_limit: int) -> int:
        row_count = sum(min(rows, row_limit) for rows, _ in shapes)
        # The command that `fetch` prints has `--languages` exactly when it has `--wikidata`.
        reading = ReadSettings(languages=("en",) if "wikidata" in roles else None)
        size = BuildSize.from_file_sizes(shapes[0][1], row_count, texts, reading)
        if "wordnet" in roles:
            size = replace(size, nodes=size.nodes + _WORDNET_NODES, keys=size.keys + _WORDNET_KEYS)
        if "wikidata" in roles:
            size = size.add_graphs([_WIKIDATA_WITH_ARTICLES])
        return size.estimate_memory()

    min_memory = estimate_bytes(_ADVISED_ROWS[-1])
    budget = max(_ADVISED_FRACTION * _get_memory_limit(), min_memory / (1 - _MIN_ADVISED_SAVING))
    limit = next(rows for rows in (max_rows, *_ADVISED_ROWS) if estimate_bytes(rows) <= budget)
    return limit if limit < max_rows else None


def _get_memory_limit() -> int:
    limits = [psutil.virtual_memory().total]
    with suppress(OSError, ValueError):  # a container's cgroup limit
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return int(min(limit for limit in limits if limit > 0))
