"""Converts RDF triples to records."""

import hashlib
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from urllib.parse import urljoin

from kgembed.core.errors import InputError
from kgembed.core.keys import LOCAL_SCHEME, is_curie, split_key, strip_qualifier
from kgembed.io.chunks import Chunk, get_first_line
from kgembed.io.streams import StrPath, open_binary
from kgembed.language.languages import get_wikimedia_code, get_wikipedia_code
from kgembed.language.tokenizers import get_tokenizer
from kgembed.language.word_frequencies import detect_label_language
from kgembed.sources import records
from kgembed.sources._names import make_name_key
from kgembed.sources.iris import parse_entity_key, parse_synset_key
from kgembed.sources.line_formats import LineFormat
from kgembed.sources.rdf import vocabulary
from kgembed.sources.rdf.deferred import DeferredGraph, GetKey, is_ontology_key
from kgembed.sources.rdf.syntax import is_line_format, read_triples
from kgembed.sources.rdf.vocabulary import PLACEHOLDER_BASE, TEXT_ROLES, TYPE_ROLES, get_link_rule
from kgembed.sources.records import Fact, Gloss, Record
from kgembed.sources.report import Languages, count_skipped, is_selected

_VALUE_ROLES = ("deprecated", "replacement", "id", "at_most")  # literals that are not text
_SAMPLED_TEXT_COUNT, _SAMPLED_CHARACTERS = 5000, 250  # of the texts without a language tag
_HASHED_BYTES = 64 << 20  # bounded, since every chunk of a large file may need the hash
_GARBLED_TERMS = "IRIs and texts with garbled characters"
# Control and private-use characters, which a wrong decoding leaves behind.
_GARBLED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_RELATIVE_REFERENCE = re.compile(r"(?!<<|//)[^:/?#]*+(?!:)")


def read_rdf(
    path: StrPath,
    languages: Languages = None,
    default_language: str = "en",
    check_language: bool = True,
) -> Iterator[Record]:
    """Yield names, definitions and relations. Untagged text is in `default_language`.

    With `check_language`, raise an `InputError` if it is clearly in another language.
    """
    return make_rdf_format(languages, default_language, check_language).read_file(path)


def make_rdf_format(languages: Languages, language: str, check_language: bool) -> LineFormat:
    """Return the readers behind `read_rdf`. Only N-Triples and N-Quads are read in chunks."""

    def finish(path: StrPath, chunks: list[_ChunkState]) -> Iterator[Record]:
        if check_language:
            _check_language(path, [text for chunk in chunks for text in chunk.untagged], language)
        graph, previous = chunks[0].graph, chunks[0]
        for chunk in chunks[1:]:
            graph.merge(chunk.graph)
            yield from filter(previous.add_name, chunk.leading_names)
            previous = chunk if chunk.last_subject else previous
        yield from graph.resolve(_make_key_resolver(path), language)

    return LineFormat(
        lambda path: _Converter(path, languages, language).read_records(),
        "give RDF with labels or with links between resources",
        finish,
        is_line_format,
    )


@dataclass
class _ChunkState:
    """What a chunk leaves to the end of the file."""

    graph: DeferredGraph = field(default_factory=DeferredGraph)
    untagged: list[str] = field(default_factory=list)
    # The names of the first subject, which may repeat the last ones of the previous chunk.
    leading_names: list[Fact] = field(default_factory=list)
    last_subject: str = ""

    def add_name(self, name: Fact) -> bool:
        """Whether `name` is new for its subject: RDFS, SKOS and schema.org labels often repeat."""
        key, relation, term, _ = name
        if key != self.last_subject:
            self.last_subject, self._relations = key, {_get_title_term(key): records.NAME}
        if is_new := self._relations.get(term) not in (records.NAME, relation):
            self._relations[term] = relation
        return is_new


class _Converter:
    def __init__(self, path: StrPath, languages: Languages, default_language: str) -> None:
        self._path, self._languages, self._default_language = path, languages, default_language
        self._get_key, self._state = _make_key_resolver(path), _ChunkState()
        self._graph, self._is_leading = self._state.graph, get_first_line(path) > 1

    def read_records(self) -> Generator[Record, None, _ChunkState]:
        for subject, predicate, target, tag in read_triples(self._path):
            record: Record | None = None
            if tag is None:
                record = self._convert_link(subject, predicate, target)
            elif (role := TEXT_ROLES.get(predicate)) in _VALUE_ROLES:
                record = self._convert_value(subject, role, target.strip())
            elif role and (language := self._choose_language(subject, role, target, tag)):
                record = self._convert_text(subject, role, target, language)
            if record:
                yield record
        return self._state

    def _convert_link(self, subject: str, predicate: str, target: str) -> Fact | None:
        if not (rule := get_link_rule(predicate)):
            return None
        section, role, is_inverse = rule
        if is_inverse:
            subject, target = target, subject
        is_typing = role in (records.INSTANCE_OF, records.SUBCLASS_OF)
        if section != "relations":
            self._graph.add_edges(role, subject, target)
        elif role in (records.SUBCLASS_OF, "equivalent") and target.startswith("_:"):
            self._graph.add_edges("members", subject, target)
        elif is_typing and (kind := TYPE_ROLES.get(target)):
            if role == records.INSTANCE_OF or kind == records.DEPRECATED:
                return self._convert_type(subject, kind)
        # Generic types and superclasses, such as `skos:Concept` and `owl:Thing`, are ignored.
        elif not is_typing or get_link_rule(target):
            start, end = self._get_key(subject), self._get_key(target)
            if start and end and start != end:
                if role == records.SUBCLASS_OF:
                    self._graph.declare_classes(start, end)
                return _make_link_fact(start, role, end)
        return None

    def _convert_type(self, subject: str, role: str) -> Fact | None:
        key = self._get_key(subject)
        if TYPE_ROLES.get(subject) == records.DEPRECATED:  # the marker class itself is no concept
            role = records.METADATA
        if key and role == "declared":
            self._graph.declare_classes(key)
        return Fact(key, role, key) if key and role != "declared" else None

    def _convert_value(self, subject: str, role: str, value: str) -> Fact | None:
        if (role, value) == ("at_most", "0"):
            self._graph.add_edges("negated", subject)
        if role == "at_most" or not (key := self._get_key(subject)):
            return None
        if role == "deprecated":
            return Fact(key, records.DEPRECATED, key) if value.lower() in ("true", "1") else None
        # A replacement may be a remark such as `none`.
        is_id = len(value.split()) == 1 and (role == "id" or ":" in value)
        if not is_id or not (other := self._get_key(vocabulary.expand_id(value))) or other == key:
            return None
        old, new = (key, other) if role == "replacement" else (other, key)
        return Fact(old, records.REDIRECT, new)

    def _choose_language(self, subject: str, role: str, text: str, tag: str) -> str | None:
        """Return the language of the literal `text`, or None to skip it."""
        if tag in ("", "mul", "und"):
            key, sample = self._get_key(subject), self._state.untagged
            language: str | None = split_key(key or "").language
            is_read = role not in ("comment", "synset") if key else role == "text"
            if is_read and not (tag or language) and len(sample) < _SAMPLED_TEXT_COUNT:
                sample.append(text[:_SAMPLED_CHARACTERS])
            language = language or self._default_language
        elif tag == "als" and ("wikidata" in subject or "pedia.org" in subject):
            language = get_wikimedia_code(tag)
        elif not (language := get_wikipedia_code(tag)):
            count_skipped("texts in unknown languages", tag[:20])
        return language if is_selected(language, self._languages) else None

    def _convert_text(self, subject: str, role: str, text: str, language: str) -> Record | None:
        if "\ufffd" in text:
            count_skipped(_GARBLED_TERMS, text)
        elif role == "text":
            self._graph.add_edges(role, subject, f"{language}:{text}")
        elif not (key := self._get_key(subject)):
            return None
        elif role == "comment" and is_ontology_key(key):
            if not is_curie(key):  # in OBO, a comment is an editor's note
                self._graph.add_edges(role, key, f"{language}:{text}")
        elif role in ("gloss", "comment"):
            # Wikidata's descriptions in other languages are mostly written by bots.
            if language == "en" or not key.startswith("wd:"):
                return self._graph.register_text(Gloss(key, language, text))
        elif role == "synset":
            return Fact(key, records.SAME_AS, id_) if (id_ := parse_synset_key(text)) else None
        else:
            is_title = text.endswith(")") and split_key(key).scheme == "article"
            if term := make_name_key(language, strip_qualifier(text) if is_title else text):
                return self._filter_name(self._graph.register_text(Fact(key, role, term)))
        return None

    def _filter_name(self, name: Fact) -> Fact | None:
        leading = self._state.leading_names
        if self._is_leading and (not leading or leading[0].subject == name.subject):
            leading.append(name)
            return None
        self._is_leading = False
        return name if self._state.add_name(name) else None


def _make_key_resolver(path: StrPath) -> GetKey:
    """Return a function that resolves the IRIs of `path`, and counts those that yield no key."""

    @cache
    def get_base_iri() -> str:
        """A content hash, so that keys differ between documents and survive a rename."""
        with open_binary(path.path if isinstance(path, Chunk) else path) as stream:
            return f"{LOCAL_SCHEME}{hashlib.sha256(stream.read(_HASHED_BYTES)).hexdigest()[:12]}/"

    @lru_cache(1 << 17)
    def get_key(iri: str) -> str | None:
        if not iri.isprintable() and _GARBLED.search(iri):
            count_skipped(_GARBLED_TERMS, iri)
            return None
        if iri.startswith(PLACEHOLDER_BASE):
            iri = get_base_iri() + iri.removeprefix(PLACEHOLDER_BASE)
        elif _RELATIVE_REFERENCE.match(iri):  # the N-Triples parser takes no base
            iri = urljoin(get_base_iri(), iri)
        key = parse_entity_key(iri)
        if key is None and not iri.startswith(("_:", "<<")) and "://" not in iri:
            count_skipped("IRIs that are no address, URN or CURIE", iri, is_expected=True)
        return key

    return get_key


def _make_link_fact(subject: str, role: str, target: str) -> Fact | None:
    if role == records.SENSE:  # the target is a disambiguation page
        term = _get_title_term(target)
        return Fact(subject, records.SENSE, term) if term else Fact(subject, records.CLAIM, target)
    if role == "about":
        is_sitelink = split_key(subject).scheme == "article" and target.startswith("wd:")
        return Fact(subject, records.SAME_AS if is_sitelink else records.CLAIM, target)
    if role == records.CLAIM and subject.startswith("wd:") and "://" in target:  # a web site
        return None
    return Fact(subject, records.SAME_AS if role == "equivalent" else role, target)


def _get_title_term(key: str) -> str | None:
    """Return the term key implied by an article's `key`, or None for other keys."""
    scheme, language, title = split_key(key)
    return make_name_key(language, strip_qualifier(title)) if scheme == "article" else None


def _check_language(path: StrPath, texts: list[str], assumed: str) -> None:
    """Raise an `InputError` if the first `texts` are clearly not in the language `assumed`."""
    # Acronyms and codes belong to no language. ICU also segments scripts without spaces.
    text = " ".join(w for w in " ".join(texts[:_SAMPLED_TEXT_COUNT]).split() if not w.isupper())
    tokens = get_tokenizer("icu", assumed).tokenize(text) if text else []
    words = [token for token in tokens if len(token) > 1 and token[0].isalpha()]
    if detected := detect_label_language(words, assumed):
        raise InputError(
            f"{path}: its labels have no language tag, and appear to be in {detected}, not in "
            f"{assumed}; give it as --rdf {detected}={path}, "
            f"or as --rdf {assumed}={path} if they are in {assumed}"
        )
