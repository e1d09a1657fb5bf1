"""Reads one knowledge source into facts, or samples it to estimate its size."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np

from kgembed.core.arrays import load_arrays, save_arrays
from kgembed.core.errors import InputError
from kgembed.core.progress import track_items
from kgembed.graph.pretrained import Pretrained
from kgembed.graph.table_words import check_columns, recase_to_init
from kgembed.io.chunks import Chunk, map_chunks
from kgembed.io.codecs import detect_chunk_codec
from kgembed.io.streams import open_binary
from kgembed.parallel.workers import Workers
from kgembed.pipeline.capacity import GraphSize
from kgembed.pipeline.plan import GraphInput
from kgembed.pipeline.provenance import Build
from kgembed.pipeline.termbases import TERM_PAIRS
from kgembed.sources.facts import Facts, collect_facts, merge_facts
from kgembed.sources.line_formats import split_lines
from kgembed.sources.records import NAME
from kgembed.sources.report import SourceReport, add_report, log_report, make_no_records_error
from kgembed.sources.selected_items import filter_selected_items, select_unconditional_facts
from kgembed.sources.wordnet import make_wordnet_readers

MIN_SAMPLED_BYTES = 64 << 20  # a smaller file is quick to read in full
_MIN_PREFETCHED_BYTES = 8 << 20  # which take longer to read than a worker takes to start
_SAMPLE_COUNT = 24
_SAMPLE_BYTES = 2 << 20  # uncompressed
_MIN_COMPRESSION_RATIO = 4  # assumed for a format that cannot be split
_MAX_BOUNDARY_SEARCH_BYTES = 256 << 20


def prefetch_table(graph: GraphInput, workers: Workers) -> GraphInput:
    """Start reading `graph` on a worker if it is a large table, which cannot be split."""
    if not graph.is_table or workers.is_remote or graph.path.stat().st_size < _MIN_PREFETCHED_BYTES:
        return graph
    read_table = partial(graph.collector.collect_part, graph.read)
    return replace(graph, prefetched=workers.submit_background(read_table))


def read_graphs(build: Build, graphs: list[GraphInput], init: Path) -> Iterator[Path]:
    """Yield a stage with the `Facts` of each of `graphs`."""
    plan, words = build.plan, load_arrays(Pretrained, init).keys

    def fill(graph: GraphInput, directory: Path) -> SourceReport:
        with log_report(graph.path) as report:
            facts = read_graph(graph, directory, build.workers)
            if graph.role in ("dictionary", "termbase"):
                check_columns(facts, words, graph.path, graph.role, *graph.languages)
            if graph.is_table:
                facts = recase_to_init(facts, words)
            elif plan.reading.languages and graph.role != "conceptnet":  # which counts them
                report.omissions.append("all names outside --languages")
            report.fact_count = len(facts.subjects)
            report.example = facts.format_fact(0) if report.fact_count else ""
        save_arrays(facts, directory)
        return report

    for index, graph in enumerate(graphs):
        # Keys, such as relative IRIs, depend on the files' names.
        names = [path.absolute().name for path in (graph.path, *graph.files)]
        languages = graph.languages, plan.language, *graph.collector
        for_table = graph.is_table and (init.name, sorted(plan.settings.relation_weights))
        # Counted by role, so that a new source of another role renames no stage.
        ordinal = sum(other.role == graph.role for other in graphs[: index + 1])
        depends_on = names, languages, graph.articles_only, for_table
        yield build.run_stage(f"{graph.role}-{ordinal}", depends_on, partial(fill, graph), graph)


def read_graph(graph: GraphInput, scratch: Path, workers: Workers) -> Facts:
    """Read `graph`, on all `workers` if it can be split into chunks or parts."""
    parts = _read_parts(graph, scratch, workers)
    facts = merge_facts(filter_selected_items(parts, scratch) if graph.articles_only else parts)
    if graph.lines and not len(facts.subjects):
        raise make_no_records_error(graph.path, graph.lines.remedy)
    return facts


def _read_parts(graph: GraphInput, scratch: Path, workers: Workers) -> Iterator[Facts]:
    """Yield the facts of each part of `graph`. They are independent of the worker count."""
    collector = graph.collector
    if graph.lines and graph.lines.can_split(graph.path):
        collect, states = partial(collector.collect_part, graph.lines.read), []
        for offset, (facts, report, state) in map_chunks(collect, split_lines(graph.path), workers):
            add_report(report, offset)
            states.append(state)
            yield facts
        yield collect_facts(graph.lines.finish(graph.path, states), *collector)
    elif graph.role == "wordnet":
        readers = make_wordnet_readers(graph.path, collector.languages)
        parts = workers.map(collector.collect_part, readers)
        for facts, report, _ in track_items(f"Reading {graph.path.name}", parts, len(readers)):
            add_report(report)
            yield facts
    else:
        facts, report, pairs = (graph.prefetched or partial(collector.collect_part, graph.read))()
        if graph.role == "termbase":
            (scratch / TERM_PAIRS).write_text(json.dumps(pairs))
        add_report(report)
        yield facts


def estimate_graph_size(graph: GraphInput) -> GraphSize:
    """Return a low estimate from a few seconds of sampling, or zeros for a small file."""
    size, rates = graph.path.stat().st_size, []
    if not graph.lines or size < MIN_SAMPLED_BYTES or not graph.lines.can_split(graph.path):
        return GraphSize()
    with graph.path.open("rb") as file:
        for text, stored_bytes in _read_samples(graph.path, file):
            lines = text[text.find(b"\n") + 1 : text.rfind(b"\n") + 1]
            with suppress(InputError):  # `read_graph` will report it, with its line number
                chunk = Chunk(str(graph.path), graph.path, range(0), None, lines, first_line=2)
                facts = graph.collector.collect_part(graph.lines.read, chunk)[0]
                facts = select_unconditional_facts(facts) if graph.articles_only else facts
                rates.append(np.array([_count_entities(facts), len(facts.subjects)]) / stored_bytes)
    if not rates:
        return GraphSize()
    # Subtract two standard errors: similar entities are adjacent, and the largest come first.
    margin = 2 * np.std(rates, 0, ddof=1) / len(rates) ** 0.5 if rates[1:] else rates[0] / 2
    return GraphSize(*map(int, size * np.maximum(np.mean(rates, 0) - margin, 0)))


def _count_entities(facts: Facts) -> int:
    """Count entities by names in the most frequent language, since their lines may be far apart."""
    is_name = facts.has_relation(NAME)
    languages = [term.partition(":")[0] for term in facts.keys.get_all(facts.objects[is_name])]
    pairs = set(zip(languages, facts.subjects[is_name].tolist(), strict=True))
    return max(Counter(language for language, _ in pairs).values(), default=0)


def _read_samples(path: Path, file: IO[bytes]) -> Iterator[tuple[bytes, float]]:
    """Yield (text, compressed byte count) at evenly spaced offsets, or else only at the start."""
    if (codec := detect_chunk_codec(file)) is None:
        with open_binary(path) as stream:
            yield (text := stream.read(_SAMPLE_BYTES)), len(text) / _MIN_COMPRESSION_RATIO
        return
    end = 8 * path.stat().st_size
    step = end // _SAMPLE_COUNT
    search_bits = min(step // 2, 8 * _MAX_BOUNDARY_SEARCH_BYTES)
    boundaries = (
        next(codec.find_boundaries(file, offset, offset + search_bits), None)
        for offset in range(step // 4, _SAMPLE_COUNT * step, step)
    )
    # A file with few chunk boundaries must not be scanned in full.
    probes = list(islice(boundaries, 3))
    starts = list(filter(None, chain(probes, boundaries))) if any(probes) else [0]
    for start in starts:
        stop = min(end, start + 8 * _SAMPLE_BYTES // codec.typical_ratio)
        stop = next(codec.find_boundaries(file, stop, min(end, stop + 8 * _SAMPLE_BYTES)), stop)
        blocks: list[bytes] = []
        with suppress(Exception):  # a sample of gzip ends inside a member
            blocks.extend(codec.decompress(file, start, stop))
        yield b"".join(blocks), (stop - start) / 8
