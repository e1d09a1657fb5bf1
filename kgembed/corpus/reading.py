"""Reads one language's dumps and plain text into arrays.

The files are parsed and tokenized once, on all workers, into batches on disk. Every later step is
a map and reduce over shards of those batches, so memory is proportional to the number of distinct
words, titles and links, and not to the length of the text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kgembed.core.arrays import spill_arrays
from kgembed.core.errors import InputError
from kgembed.corpus import mentions, wiki_facts
from kgembed.corpus.batches import Kind
from kgembed.corpus.linked_pages import LinkGenerator, write_pages
from kgembed.corpus.scanning import scan_inputs
from kgembed.corpus.text_corpus import ReadSettings, TextCorpus, Vocabulary
from kgembed.corpus.tokenizing import Batcher
from kgembed.corpus.vocabulary import Words, choose_vocabulary, fold_spellings
from kgembed.corpus.wiki import MAX_THREADS, EntityIndex, Wiki, build_entities
from kgembed.io.streams import require_file
from kgembed.parallel.threads import get_thread_count, submit_background, use_threads
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import Facts
from kgembed.sources.wikipedia.dump import Dump


@dataclass(frozen=True)
class ReadResult:
    corpus: TextCorpus
    facts: Facts
    links: wiki_facts.LanguageLinks


def read_corpus(
    language: str,
    dumps: Sequence[Dump],
    texts: Sequence[Path],
    settings: ReadSettings,
    directory: Path,
    workers: Workers,
) -> ReadResult:
    """Read `dumps` and `texts`, and save the result in the empty `directory`.

    `workers` do not affect the result.
    """
    batcher = Batcher(language, settings)
    batcher.load_tokenizer()  # fail early on an unknown tokenizer or a missing extra
    texts = [require_file(path) for path in texts]
    (directory / "corpus/pages").mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(prefix="scratch-", dir=directory, ignore_cleanup_errors=True) as name,
        use_threads(min(workers.count, MAX_THREADS)),
    ):
        scratch = Path(name).absolute()  # a cluster has another working directory
        scan = scan_inputs(dumps, texts, batcher, scratch, workers)
        read_links = wiki_facts.prefetch_links(dumps, settings, scratch, workers)
        wiki = Wiki(scan, dumps, workers)
        del scan  # its pages are large
        counts, link_counts, linking_pages = wiki.count_words_and_links()
        source, word_count = dumps[0].shards[0] if dumps else texts[0], int(counts.sum())
        if dumps and not (wiki.kinds == Kind.ARTICLE).any():
            raise InputError(f"{source}: holds no articles; give a pages-articles dump")
        if not word_count:
            raise InputError(f"{source}: holds no words; check that it is the right file")
        spellings, min_count = wiki.tables.spellings, settings.get_min_count(word_count)
        words = fold_spellings(spellings, counts, language, settings.lowercase, workers)
        vocabulary = choose_vocabulary(words, spellings, counts, language, min_count)
        if not len(vocabulary.words):
            remedy = "give more text, or a lower --min-count"
            raise InputError(f"{source}: no word occurs {min_count} times; {remedy}")
        collect = wiki_facts.collect_language_links
        get_links = _save_in_background(directory / "links", collect, wiki, dumps, read_links)
        is_frequent = linking_pages >= settings.get_min_entity_count(word_count)
        index = EntityIndex(wiki, link_counts, is_frequent, words.word_ids)
        del counts, link_counts, linking_pages
        corpus, facts = _build_corpus(wiki, index, words, vocabulary, directory)
        return spill_arrays(ReadResult(corpus, facts, get_links()), directory)


def _save_in_background[R, *A](path: Path, build: Callable[[*A], R], *args: *A) -> Callable[[], R]:
    """Start `build(*args)`. Its result is saved and then mapped, which frees its memory."""

    def build_and_save() -> R:
        record = build(*args)
        path.mkdir(exist_ok=True)  # raises if the stage has failed and been deleted meanwhile
        return spill_arrays(record, path)

    if get_thread_count() > 1:
        return submit_background(build_and_save)
    record = build_and_save()  # deferring it would keep `args` in memory
    return lambda: record


def _build_corpus(
    wiki: Wiki, index: EntityIndex, words: Words, vocabulary: Vocabulary, directory: Path
) -> tuple[TextCorpus, Facts]:
    """Run the remaining passes. What no pass needs is built and saved in threads."""
    edges, anchors = mentions.collect_links(wiki, index)
    path, batcher = directory / "corpus", wiki.batcher
    get_entities = _save_in_background(path / "entities", build_entities, wiki, index, edges)
    del edges  # so that they are freed as soon as `build_entities` returns
    table, get_names = mentions.count_names(wiki, index, anchors)
    del anchors
    get_facts = _save_in_background(directory / "facts", wiki_facts.collect_wiki_facts, wiki, index)
    phrases, names = mentions.match_names(wiki, index, table, words), get_names()
    del get_names  # with one thread, it holds the links in memory
    counted = names, phrases, mentions.compute_link_probabilities(wiki, index, names, phrases)
    get_mentions = _save_in_background(path / "mentions", mentions.build_mentions, *counted)
    generator = LinkGenerator(*counted, batcher.settings)
    entities, facts = get_entities(), get_facts()  # before the batches are deleted
    text = write_pages(wiki, index, generator, len(vocabulary.words), path / "pages")
    parts = vocabulary, entities, *text, get_mentions()
    return TextCorpus(batcher.language, batcher.tokenizer_name, *parts), facts
