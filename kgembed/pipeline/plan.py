"""Finds a build's input files up front, and rejects sources and settings that conflict."""

import logging
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from kgembed.core.build_constants import BUILD
from kgembed.core.errors import InputError
from kgembed.corpus.text_corpus import ReadSettings
from kgembed.graph.edge_weights import Relation, load_relation_table
from kgembed.graph.word_relations import COMPOUND_PART, INFLECTION, PART
from kgembed.io.streams import require_file
from kgembed.language.languages import check_language
from kgembed.language.tokenizers import choose_tokenizer
from kgembed.pipeline.settings import ROLES, Settings
from kgembed.sources.conceptnet import make_conceptnet_format
from kgembed.sources.facts import GLOSS, FactCollector, Facts
from kgembed.sources.lexicons import read_antonyms, read_dictionary, read_lexicon, read_relations
from kgembed.sources.line_formats import LineFormat
from kgembed.sources.rdf import make_rdf_format
from kgembed.sources.records import Record
from kgembed.sources.report import SourceReport
from kgembed.sources.sentence_pairs import find_pair_files
from kgembed.sources.termbases import read_termbase
from kgembed.sources.wikidata import make_wikidata_format
from kgembed.sources.wikipedia.dump import Dump, find_dump
from kgembed.sources.wordnet import find_wordnet_files, read_wordnet
from kgembed.store import is_space, open_space

log = logging.getLogger(__name__)

_LANGUAGE_AND_PATH = re.compile(r"([A-Za-z][A-Za-z_-]{1,14})=(.+)")
_READERS: dict[str, Callable[..., Iterator[Record]]] = {
    "wordnet": read_wordnet,
    "dictionary": read_dictionary,
    "termbase": read_termbase,
    "lexicon": read_lexicon,
    "antonyms": read_antonyms,
    "relations": read_relations,
}
NO_SOURCE_MESSAGE = (
    "there is nothing to expand with; give a source, such as --dump or a second --init"
)


@dataclass(frozen=True)
class Source:
    """A file or directory with one of `ROLES`, and the languages that the user named for it."""

    role: str
    path: Path
    languages: Sequence[str] = ()
    files: Sequence[Path] = ()  # once they have been found


@dataclass(frozen=True, kw_only=True)
class GraphInput(Source):
    """A knowledge source. `lines` allows reading it in chunks."""

    collector: FactCollector
    read: Callable[[], Iterator[Record]]
    lines: LineFormat | None
    articles_only: bool
    prefetched: Callable[[], tuple[Facts, SourceReport, object]] | None = None  # awaits a worker

    @property
    def is_table(self) -> bool:
        """Whether the source is a user-written table rather than a published graph."""
        return not self.lines and self.role != "wordnet"


@dataclass(frozen=True)
class TextInput:
    """All the running text of one language."""

    language: str
    dumps: list[Dump] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)


def choose_text_dimensions(dimensions: int, is_foreign: bool) -> int:
    """A foreign text is aligned afterwards, so it trains in fewer `dimensions`."""
    return min(dimensions, BUILD.foreign_text_dimensions) if is_foreign else dimensions


def pop_sources(options: dict[str, Any]) -> Iterator[Source]:
    """Remove the sources from the keywords `options`: each a path, `"de=path"` or a tuple."""
    for role, (keyword, language_counts) in ROLES.items():
        given = options.pop(keyword, ())
        for item in [given] if isinstance(given, str | os.PathLike) else given:
            parts = item
            if isinstance(item, str | os.PathLike):
                match = language_counts == [0, 1] and _LANGUAGE_AND_PATH.fullmatch(os.fspath(item))
                parts = match.groups() if match and not Path(item).exists() else [item]
            if not isinstance(parts, tuple | list) or len(parts) - 1 not in language_counts:
                shape = "language, " * language_counts[-1]
                raise InputError(f"{keyword} holds {item!r}; give a list of ({shape}path)")
            yield Source(role, Path(parts[-1]), parts[:-1])


def _find_file(source: Source) -> Source:
    """Validate the languages and the path of a `source` that is a single file."""
    languages = list(map(check_language, source.languages))
    return replace(source, languages=languages, files=[require_file(source.path)])


def _check_languages(source: Source, selected: Collection[str] | None) -> list[str]:
    languages = list(map(check_language, source.languages))
    if selected is not None and (excluded := set(languages) - set(selected)):
        raise InputError(f"{source.path}: is in {min(excluded)}; add that to --languages")
    if source.role in ("termbase", "parallel") and len(set(languages)) == 1:
        raise InputError(f"{source.path}: is given as {' to '.join(languages)}; give two languages")
    return languages


def find_texts(sources: Sequence[Source]) -> list[TextInput]:
    """Group the dumps and texts among `sources` by language, in the order given."""
    inputs: dict[str, TextInput] = {}
    for source in sources:
        path, dumps = source.path.absolute(), []  # workers may have another working directory
        if source.role == "dump":
            dumps = [dump := find_dump(path, *source.languages)]
            found = replace(source, languages=[dump.language], files=dump.files)
        elif source.role == "text":
            found = replace(_find_file(source), files=[path])
        else:
            continue
        text = inputs.setdefault(found.languages[0], TextInput(found.languages[0]))
        text.dumps.extend(dumps)
        text.sources.append(found)
    return list(inputs.values())


def find_graph(
    source: Source,
    settings: Settings,
    default_language: str,
    selected: Collection[str] | None = None,
    gloss_languages: Collection[str] = (),
) -> GraphInput:
    """Pair a knowledge `source` with its reader. `selected` are the languages to keep."""
    role, path, lines = source.role, source.path, None
    files = find_wordnet_files(path) if role == "wordnet" else [require_file(path)]
    languages = _check_languages(source, selected)
    articles_only = settings.wikidata_articles_only and role == "wikidata"
    if role == "wikidata":  # its reader selects languages, so the collector need not
        lines, selected = make_wikidata_format(selected, articles_only), None
    elif role == "rdf":
        lines = make_rdf_format(selected, (*languages, default_language)[0], not languages)
    elif role == "conceptnet":
        lines = make_conceptnet_format(selected)
    relation_arguments = default_language, list(settings.relation_weights)
    arguments = {"wordnet": [selected], "relations": relation_arguments}.get(role, languages)
    read = partial(lines.read_file, path) if lines else partial(_READERS[role], path, *arguments)
    make_input = partial(GraphInput, role, path, languages, files, articles_only=articles_only)
    return make_input(collector=FactCollector(selected, gloss_languages), read=read, lines=lines)


@dataclass(frozen=True)
class Plan:
    """A build whose input files have been found. A text in the default language comes first."""

    language: str
    inits: list[Source]  # each with one language
    graphs: list[GraphInput]
    texts: list[TextInput]
    parallel: list[Source]
    reading: ReadSettings
    settings: Settings
    relations: dict[str, Relation]

    @property
    def init(self) -> Path | None:
        return self.inits[0].path if self.inits else None

    @property
    def sources(self) -> list[Source]:
        """All inputs, in the order in which they are read."""
        texts = [source for text in self.texts for source in text.sources]
        return [*self.inits, *self.graphs, *self.parallel, *texts]

    @property
    def tokenizers(self) -> dict[str, str]:
        languages = (text.language for text in self.texts)
        return {code: self.reading.tokenizer or choose_tokenizer(code) for code in languages}

    @property
    def files(self) -> list[Path]:
        return [file for source in self.sources for file in source.files]


def make_plan(sources: Sequence[Source], reading: ReadSettings, settings: Settings) -> Plan:
    """Find the files of `sources`, and derive the default language and the missing settings."""
    inits = [_find_file(source) for source in sources if source.role == "init"]
    texts = find_texts(sources)
    language = _get_init_language(inits, settings) if inits else _get_text_language(texts, settings)
    settings = replace(settings, init_lang=language if inits else None)
    inits = [replace(init, languages=init.languages or [language]) for init in inits]
    init_languages = {language, *(init.languages[0] for init in inits)}
    texts.sort(key=lambda text: text.language != language)
    glossed = sorted({language, *(text.language for text in texts)})
    if (given := reading.languages) is not None:
        codes = map(check_language, given.split(",") if isinstance(given, str) else given)
        reading = replace(reading, languages=tuple(sorted({*init_languages, *glossed, *codes})))

    if settings.wikidata_articles_only and all(source.role != "wikidata" for source in sources):
        raise InputError("--wikidata-articles-only needs a dump; give --wikidata, or drop it")
    graphs, parallel = [], []
    for source in sources:
        if source.role == "parallel":
            pair = _check_languages(source, reading.languages)
            files = find_pair_files(source.path, pair)
            parallel.append(Source(source.role, files[0], pair, files))
        elif source.role not in ("init", "dump", "text"):
            graphs.append(find_graph(source, settings, language, reading.languages, glossed))
    if len(inits) == len(sources) == 1:
        if is_space(inits[0].path):
            raise InputError(NO_SOURCE_MESSAGE)
        settings = replace(settings, freeze=True, relation_loss="bounded")  # format conversion only
    for text in texts:
        has_links = any(dump.langlinks for dump in text.dumps)
        if text.dumps and not has_links and text.language not in init_languages:
            wiki = f"{text.language.replace('-', '_')}wiki"
            log.warning(
                f"No language links beside {text.dumps[0].shards[0].name}. For a better alignment "
                f"and titles in other languages, put {wiki}-latest-langlinks.sql.gz there "
                f"(https://dumps.wikimedia.org/{wiki}/latest/)"
            )
    # The paper with the linear loss has only the sources' own facts.
    unused = (GLOSS, PART, COMPOUND_PART, INFLECTION) if settings.relation_loss == "linear" else ()
    relations = load_relation_table({**dict.fromkeys(unused, 0.0), **settings.relation_weights})
    return Plan(language, inits, graphs, texts, parallel, reading, settings, relations)


def _get_init_language(inits: Sequence[Source], settings: Settings) -> str:
    """Return the language of the first of `inits`, which `init_lang` must not contradict."""
    path, codes = inits[0].path, list(inits[0].languages)
    codes += [] if settings.init_lang is None else [check_language(settings.init_lang)]
    if len(set(codes)) > 1:
        raise InputError(f"{path}: is given as {codes[0]} and as {codes[1]}; drop --init-lang")
    if spaces := [init.path for init in inits[1:] if is_space(init.path)]:
        raise InputError(f"{spaces[0]}: is a space, which can only be the first init; put it first")
    if not is_space(path):
        return codes[0] if codes else "en"
    language = str(open_space(path).attributes["default_language"])
    if codes and codes[0] != language:
        raise InputError(
            f"{path}: is a space whose default language is {language}; drop --init-lang"
        )
    if settings.init_rows and len(inits) == 1:
        raise InputError(
            f"{path}: is a space, which --init-rows cannot cut; drop it, or first make a smaller "
            f"space with `kgembed export --format hdf5 --top {settings.init_rows}`"
        )
    return language


def _get_text_language(texts: Sequence[TextInput], settings: Settings) -> str:
    if not texts:
        raise InputError("train needs text; give --dump or --text, or use expand with an --init")
    if settings.freeze:
        raise InputError("without an init there is nothing to freeze; use expand")
    if settings.init_lang or settings.init_rows:
        raise InputError("init_lang and init_rows describe an init; leave them out, or use expand")
    return texts[0].language
