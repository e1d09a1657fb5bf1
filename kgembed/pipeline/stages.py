"""The stages of a build, in order. Each depends on the directory names of earlier ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from kgembed.core import progress
from kgembed.core.arrays import Ids, load_arrays, save_arrays
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.corpus.reading import ReadResult, read_corpus
from kgembed.exports.file_formats import escape_cell
from kgembed.graph.edge_weights import load_relation_table
from kgembed.graph.graph import Graph, build_graph, collect_statements
from kgembed.graph.key_kinds import KeyKinds
from kgembed.graph.nodes import Exclusion
from kgembed.graph.pretrained import (
    VECTORS,
    AdditionalInit,
    Pretrained,
    read_additional_init,
    read_first_init,
)
from kgembed.graph.row_layout import build_contents
from kgembed.io.matrix_file import EmbeddedMatrix, MatrixFile
from kgembed.io.outputs import write_atomically
from kgembed.parallel.threads import run_in_threads, submit_background
from kgembed.pipeline import graph_reading, parallel_sentences, text_training
from kgembed.pipeline.capacity import BuildSize, GraphSize, check_capacity
from kgembed.pipeline.plan import NO_SOURCE_MESSAGE, TextInput
from kgembed.pipeline.provenance import Build
from kgembed.pipeline.recipes import record_build
from kgembed.pipeline.termbases import collect_term_pairs
from kgembed.retrofitting.frequencies import collect_credits, estimate_frequencies
from kgembed.retrofitting.retrofit import retrofit_vectors
from kgembed.retrofitting.seeds import check_seeds
from kgembed.retrofitting.task import MonolingualModel, RetrofitTask
from kgembed.sources.facts import Facts
from kgembed.store import write_space
from kgembed.store.contents import Contents
from kgembed.words.table import build_full_tables

_OMISSION_REASONS = {
    Exclusion.NONE: "no known word, and no path to a vector",
    Exclusion.DEPRECATED: "deprecated, and not replaced",
    Exclusion.UNDESCRIBED: "only named in restrictions; add the ontology that describes it",
}


def run_stages(build: Build, path: Path, left_out: Path | None) -> None:
    """Build the space and write it to `path`, and the keys without a vector to `left_out`."""
    plan, settings = build.plan, build.plan.settings
    graphs = [graph_reading.prefetch_table(graph, build.workers) for graph in plan.graphs]
    pretrained = load_arrays(Pretrained, init := _read_init(build))
    is_conversion = plan.files == [plan.init]
    if is_conversion and KeyKinds.from_keys(pretrained.keys).get_scheme_mask("term").all():
        raise InputError(NO_SOURCE_MESSAGE)  # only a model with entities is converted
    dimensions = pretrained.dimensions or settings.dim
    inputs = plan.texts, plan.reading, plan.language, plan.parallel
    size = BuildSize.from_file_sizes(dimensions, len(pretrained), *inputs)
    check_capacity(build, size.add_graphs(list(map(graph_reading.estimate_graph_size, graphs))))

    inits = list(_read_additional_inits(build))
    sources = list(graph_reading.read_graphs(build, graphs, init))
    del graphs  # with the prefetched facts
    sources += [parallel_sentences.read_parallel(build, init, inits)] if plan.parallel else []
    graph_sizes = [GraphSize.from_facts(load_arrays(Facts, source)) for source in sources]
    check_capacity(build, size.add_graphs(graph_sizes))
    readings = [_read_text(build, text) for text in plan.texts]
    graph = load_arrays(Graph, joined := _join_graph(build, init, inits, readings, sources))
    build.workers.close()
    known = {*load_relation_table({}), *graph.facts.relation_names}
    if unknown := min(settings.relation_weights.keys() - known, default=""):
        raise InputError(f"no relation is called {unknown}; choose from {', '.join(sorted(known))}")
    check_capacity(build, size.with_graph(graph, len(inits)))

    models = [MonolingualModel.load_init(d, graph.get_model_nodes(n)) for n, d in enumerate(inits)]
    jobs = []
    for index, reading in enumerate(readings, len(inits)):
        jobs.append(job := text_training.make_job(build, index, reading, joined, dimensions))
        corpus, nodes = load_arrays(ReadResult, reading).corpus, graph.get_model_nodes(index)
        models.append(MonolingualModel.from_text(corpus, nodes, job.vectors))
    for index in range(0 if plan.init else 1, len(models)):
        check_seeds(graph, index, models[index].name)
    vectors = MatrixFile(init / VECTORS, dimensions)
    if plan.init and len(pretrained.offsets):
        check = partial(build.fingerprints.check_unchanged, [plan.init])
        vectors = EmbeddedMatrix(plan.init, dimensions, pretrained.offsets, check)
    task = RetrofitTask(
        graph=graph,
        pretrained=pretrained,
        init=vectors,
        models=models,
        relations=plan.relations,
        language=plan.language,
        named_languages={code for s in (*plan.graphs, *plan.parallel) for code in s.languages},
        freeze=settings.freeze,
        is_linear=settings.relation_loss == "linear",
        categories=settings.categories,
        seed=settings.seed,
        train_sentences=partial(parallel_sentences.train_sentences, build, sources),
    )
    # It needs the GIL and little memory, unlike training.
    wait_for_frequencies = submit_background(partial(estimate_frequencies, task))
    text_training.train_texts(jobs, build.workers)

    # Not cached: saving the vectors would take about as long as computing them again.
    with build.workspace.open_scratch() as scratch:
        layout, vector_blocks = retrofit_vectors(task, wait_for_frequencies(), scratch)

    def lay_out_keys() -> Contents:
        attributes = {
            "default_language": plan.language,
            "tokenizers": pretrained.tokenizers | plan.tokenizers,
            "credits": collect_credits(task),
            "seed": settings.seed,
            "settings": vars(settings) | vars(plan.reading) | {"dim": dimensions},
            "sources": build.sources,
            "builds": [*pretrained.builds, record_build(build)],
            "reports": build.reports,
        }
        with progress.track_task("Laying out the keys"):
            return build_contents(graph, pretrained, layout, attributes)

    dtype = pretrained.dtype if settings.freeze else "float32"  # a small space stays small
    dtype, count = "float16" if settings.float16 else dtype, len(layout.nodes)
    write_space(path, lay_out_keys, dimensions, vector_blocks, dtype, count, build_full_tables)
    if left_out:
        _write_omitted_keys(left_out, graph, layout.node_rows, settings.categories)


def _read_init(build: Build) -> Path:
    path, language, limit = build.plan.init, build.plan.language, build.plan.settings.init_rows

    def fill(directory: Path) -> None:
        pretrained = read_first_init(path, language, limit, directory) if path else Pretrained()
        save_arrays(pretrained, directory)

    return build.run_stage("init", (language, limit), fill, *build.plan.inits[:1])


def _read_additional_inits(build: Build) -> Iterator[Path]:
    """Read the additional inits, and yield a directory for each language of each."""
    limit = build.plan.settings.init_rows
    for ordinal, init in enumerate(build.plan.inits[1:], 2):
        depends_on = init.path.name, init.languages, limit
        fill = partial(read_additional_init, init.path, init.languages[0], limit)
        stage = build.run_stage(f"init-{ordinal}", depends_on, fill, init)
        yield from sorted(filter(Path.is_dir, stage.iterdir()))


def _read_text(build: Build, text: TextInput) -> Path:
    shape = [(dump.site, len(dump.shards), len(dump.files)) for dump in text.dumps]
    texts, settings = [s.files[0] for s in text.sources if s.role == "text"], build.plan.reading
    fill = partial(read_corpus, text.language, text.dumps, texts, settings, workers=build.workers)
    return build.run_stage(f"reading-{text.language}", (shape, settings), fill, *text.sources)


def _join_graph(
    build: Build, init: Path, inits: list[Path], readings: list[Path], sources: list[Path]
) -> Path:
    def fill(directory: Path) -> None:
        plan, pretrained = build.plan, load_arrays(Pretrained, init)
        additional = [load_arrays(AdditionalInit, part) for part in inits]
        texts = [load_arrays(ReadResult, reading) for reading in readings]
        stated = [load_arrays(Facts, path) for path in sources]
        corpora, links = [text.corpus for text in texts], [text.links for text in texts]
        inputs = pretrained, additional, corpora, [text.facts for text in texts] + stated
        names = [source.path.absolute().name for source in plan.graphs]
        names += ["parallel sentences"] if plan.parallel else []
        with progress.track_task("Joining the graph"):
            graph = build_graph(*inputs, plan.language, links, build.workers, directory)
            statements = collect_statements(graph.facts.keys, pretrained, names, stated)
            termbase = collect_term_pairs(pretrained.termbase, sources)
            largest = {directory / "facts": graph.facts, directory / "senses": graph.senses}
            run_in_threads(lambda path: save_arrays(largest[path], path), largest)
            save_arrays(replace(graph, statements=statements, termbase=termbase), directory)

    upstream = init, *(part.parent for part in inits), *readings, *sources
    return build.run_stage("graph", ([path.name for path in upstream], BUILD), fill)


def _write_omitted_keys(path: Path, graph: Graph, node_rows: Ids, with_categories: bool) -> None:
    """Write a TSV file of key, label and reason for the nodes whose `node_rows` entry is -1."""
    is_listed = (node_rows < 0) & (graph.exclusions != Exclusion.METADATA)
    is_listed &= ~graph.is_category | with_categories
    keys, listed = graph.facts.keys, np.flatnonzero(np.append(is_listed, False)[graph.key_nodes])
    with write_atomically(path, force=True) as temporary, temporary.open("wb") as file:
        file.write(b"key\tlabel\treason\n")
        for key, node in zip(keys.take(listed), graph.key_nodes[listed], strict=True):
            scheme, _, name = split_key(key)
            if scheme == "id":
                name = split_key(keys[label]).name if (label := graph.labels[node]) >= 0 else ""
            cells = map(escape_cell, (key, name, _OMISSION_REASONS[graph.exclusions[node]]))
            file.write("\t".join(cells).encode() + b"\n")
