"""The stages that read parallel sentences, align their words, and train on them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import py3langid

from kgembed.core import progress
from kgembed.core.arrays import Mask, load_arrays, save_arrays
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import InputError
from kgembed.core.strings import StringTable
from kgembed.corpus.parallel_corpus import (
    ParallelCorpus,
    align_words,
    merge_corpora,
    tokenize_pairs,
)
from kgembed.graph.identity import find_components
from kgembed.graph.pretrained import AdditionalInit, Pretrained
from kgembed.language.normalise import fold_case
from kgembed.language.tokenizers import choose_tokenizer
from kgembed.pipeline.plan import Source
from kgembed.pipeline.provenance import Build
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix
from kgembed.retrofitting.sentence_model import SentenceModel
from kgembed.retrofitting.task import KeyNodes, RetrofitTask
from kgembed.sources.report import SourceReport, log_report
from kgembed.sources.sentence_pairs import Pair, read_sentence_pairs
from kgembed.words.table import compute_text_weights

_SAMPLE_PAIRS = 300
_MIN_SHIFT_PAIRS, _MAX_SHIFT = 100, 3
_MIN_SHIFT_GAIN = 0.4  # in the correlation of the two sides' lengths, about 0.9 for translations
_MIN_COVERAGE_GAP = 0.2  # between the shares of known words with and without a swap


def read_parallel(build: Build, first_init: Path, inits: list[Path]) -> Path:
    """Return a stage with the `Facts` of `plan.parallel`, and their corpus in `corpus/`."""
    plan, pretrained = build.plan, load_arrays(Pretrained, first_init)
    tokenizers = pretrained.tokenizers | plan.tokenizers

    def mark_known(keys: Iterable[str]) -> Mask:
        indices = (table := StringTable()).add_all(keys)
        is_known = pretrained.keys.find_all(table) >= 0
        for init in map(partial(load_arrays, AdditionalInit), inits):
            terms = np.flatnonzero(table.has_prefix(prefix := f"{init.language}:"))
            is_known[terms] |= init.words.find_all(table.take(terms, len(prefix))) >= 0
        return is_known[indices]

    def read_source(source: Source, names: dict[str, str], directory: Path) -> SourceReport:
        with log_report(source.path) as report:
            pairs = read_sentence_pairs(source.files, source.languages)
            _check_languages(source, sample := list(islice(pairs, _SAMPLE_PAIRS)), mark_known)
            corpus = tokenize_pairs(chain(sample, pairs), names, build.workers)
            _check_line_shift(source, corpus)
            save_arrays(corpus, directory)
            report.fact_count, report.fact_unit = len(corpus.groups), "pairs"
        return report

    def align_corpus(directory: Path) -> None:
        with progress.track_task("Aligning words"):
            corpus = merge_corpora(map(partial(load_arrays, ParallelCorpus), parts), mark_known)
            indices = pretrained.keys.find_all(corpus.words)
            is_pivot = (indices >= 0) & corpus.words.has_prefix(f"{plan.language}:")
            save_arrays(align_words(corpus, is_pivot, indices >= len(pretrained)), directory)
            save_arrays(corpus, directory / "corpus")

    parts = []
    for ordinal, source in enumerate(plan.parallel, 1):
        names = {code: tokenizers.get(code) or choose_tokenizer(code) for code in source.languages}
        fill = partial(read_source, source, names)
        parts.append(build.run_stage(f"parallel-{ordinal}", names, fill, source))
    upstream = [path.name for path in (first_init, *(init.parent for init in inits), *parts)]
    return build.run_stage("word-alignment", (upstream, BUILD), align_corpus)


def _check_languages(
    source: Source, sample: Sequence[Pair], mark_known: Callable[[list[str]], Mask]
) -> None:
    """Refuse swapped sides. The inits' words decide if they can, since py3langid lacks many."""
    texts, (first, second) = [" ".join(s) for s in zip(*sample, strict=True)], source.languages

    def measure_coverage(*languages: str) -> float:
        sides = zip(languages, map(str.lower, texts), strict=True)
        return sum(mark_known([f"{code}:{w}" for w in text.split()]).mean() for code, text in sides)

    gap = measure_coverage(second, first) - measure_coverage(first, second)
    if abs(gap) < _MIN_COVERAGE_GAP:
        gap = [py3langid.classify(text)[0] for text in texts] == [second, first]
    if gap > 0:
        raise InputError(
            f"{source.path}: its languages are swapped, as the text read as {first} is in "
            f"{second} ({sample[0][0][:80]!r}); give --parallel {second} {first}"
        )


def _check_line_shift(source: Source, corpus: ParallelCorpus) -> None:
    """Refuse sides whose sentence lengths correlate far better when one side is shifted."""
    first, second = np.log1p(np.diff(corpus.offsets)).reshape(-1, 2).T
    if len(first) >= _MIN_SHIFT_PAIRS and np.ptp(first) and np.ptp(second):
        shifts = range(-_MAX_SHIFT, _MAX_SHIFT + 1)
        correlations = {n: np.corrcoef(first, np.roll(second, n))[0, 1] for n in shifts}
        shift = max(shifts, key=correlations.__getitem__)
        if correlations[shift] > max(correlations[0], 0.1) + _MIN_SHIFT_GAIN:
            raise InputError(
                f"{source.path}: one language is shifted by {abs(shift)} against the other, "
                "as the sentence lengths show; look for an extra, missing or split line"
            )


def train_sentences(
    build: Build, sources: list[Path], task: RetrofitTask, matrix: EmbeddingMatrix, keys: KeyNodes
) -> Callable[[], object]:
    """Train on the last stage in `sources`, with a stage per epoch. Returns the self-check."""
    if not build.plan.parallel:
        return dict
    corpus, graph = load_arrays(ParallelCorpus, sources[-1] / "corpus"), task.graph
    # `embed` uses a word's most frequent case variant. One without a vector needs these sentences.
    terms = [key.split(":", 1) for key in corpus.words]
    variants = np.tile(graph.facts.keys.find_all(corpus.words), (4, 1))
    for row, recase in enumerate((str.lower, str.capitalize, str.upper), 1):
        spellings = (f"{code}:{recase(fold_case(name, code))}" for code, name in terms)
        variants[row] = graph.facts.keys.find_all(spellings)
    nodes = np.where(variants < 0, -1, keys.nodes[variants])
    scores = np.where(nodes < 0, -1, keys.frequencies[variants] + (matrix.norms[nodes] == 0))
    best = scores.argmax(axis=0), np.arange(len(terms))
    nodes, frequencies, is_known = nodes[best], keys.frequencies[variants[best]], nodes[best] >= 0

    # A new name shares a random first vector with its new translations.
    empty = nodes[is_empty := is_known & (matrix.norms[nodes] == 0)]
    facts = graph.facts.select(np.isin(graph.facts.subjects, empty))
    labels = find_components(facts.subjects, facts.objects, len(graph))[empty]
    vectors = np.random.default_rng(task.seed).standard_normal((len(empty), matrix.dimensions), "f")
    matrix.set_normalised(empty, vectors[np.unique(labels, return_inverse=True)[1]])

    # The loss separates related words, so a word with a vector of its own moves only if frequent,
    # and never in the default language.
    is_observed = nodes < graph.observed_count
    factors = np.sqrt(frequencies / np.where(is_observed, *BUILD.sentence_frequencies))
    factors[is_observed & corpus.words.has_prefix(f"{task.language}:")] = 0
    factors = factors.clip(is_empty, 1) * (nodes >= matrix.frozen_count) * graph.is_term[nodes]
    words = (model := SentenceModel(matrix.rows, matrix.dimensions, corpus)).words
    words["row"], words["weight"] = nodes.clip(0), compute_text_weights(frequencies) * is_known
    words["rate"] = BUILD.sentence_rate * factors * ~matrix.is_streamed[nodes]
    moved = nodes[words["rate"] > 0]

    def train_epoch(epoch: int, directory: Path) -> None:
        model.train_epoch(task.seed + epoch)
        np.savez(directory / "state.npz", matrix[moved], words)

    digests = [hashlib.sha256(part).digest() for part in (matrix.rows.load(moved), words)]
    for epoch in range(BUILD.sentence_epochs):
        depends_on, fill = (sources[-1].name, digests, task.seed), partial(train_epoch, epoch)
        directory = build.workspace.run_stage(f"sentence-epoch-{epoch + 1}", depends_on, fill)
        with np.load(directory / "state.npz") as state:  # always, since storing a row rounds it
            vectors, words[:] = state.values()
            matrix.set_normalised(moved, vectors)
    return model.check_held_out
