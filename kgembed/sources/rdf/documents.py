"""Reads RDF/XML and JSON-LD through rdflib, without network access or XML entity bombs."""

import json
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import Any
from xml.sax import SAXException, SAXNotSupportedException
from xml.sax.expatreader import ExpatParser
from xml.sax.xmlreader import AttributesNSImpl

from rdflib import RDF, BNode, Graph, Literal
from rdflib.exceptions import Error as RdfError
from rdflib.plugins.parsers.jsonld import to_rdf
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler
from rdflib.store import Store

from kgembed.core.errors import InputError, format_excerpt
from kgembed.io.streams import StrPath, convert_errors
from kgembed.sources.rdf.vocabulary import PLACEHOLDER_BASE, RDF_REMEDY, Triple

MAX_ENTITY_CHARACTERS = 1000
MAX_JSON_BYTES = 128 << 20  # JSON-LD cannot be streamed
_CHUNK_BYTES = 1 << 18
_OWL_REMEDY = "save it as RDF/XML or Turtle in Protégé, or run `robot convert -i FILE -o new.ttl`"
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can escape one; UTF-8 cannot encode it
_XML_LANG = ("http://www.w3.org/XML/1998/namespace", "lang")
_LANGUAGE_TAG = re.compile(r"(?:[a-zA-Z]+(?:-[a-zA-Z0-9]+)*)?")
_SCHEMA_ORG = re.compile(r"https?://schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")


class _TripleSink(Store):
    """An rdflib store that only appends the added triples to `buffer`."""

    context_aware = True

    def __init__(self) -> None:
        super().__init__()
        self.buffer: list[Triple] = []

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, target = [
            f"_:{node}" if type(node) is BNode else _SURROGATE.sub("\ufffd", str(node))
            for node in triple
        ]
        language = (triple[2].language or "") if isinstance(triple[2], Literal) else None
        self.buffer.append((subject, predicate, target, language))


class _Parser(ExpatParser):
    """Provides the base IRI, and rejects an external or large entity where it is declared."""

    _parser: Any

    def getPublicId(self) -> str:
        return PLACEHOLDER_BASE

    def reset(self) -> None:
        super().reset()
        self._sizes = dict.fromkeys(["amp", "lt", "gt", "apos", "quot"], 1)
        self._parser.EntityDeclHandler = self._check_entity

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        references = re.findall(r"&([^#;&][^;&]*);", value or "")
        size = len(value or "") + sum(self._sizes.get(n, MAX_ENTITY_CHARACTERS) for n in references)
        if value is None or is_parameter or size > MAX_ENTITY_CHARACTERS:
            raise SAXNotSupportedException(
                f"the XML entity {format_excerpt(name)!r} is external or above the limit of "
                f"{MAX_ENTITY_CHARACTERS:,} characters; write its text out"
            )
        self._sizes.setdefault(name, size)


class _Handler(RDFXMLHandler):
    """Checks the root element, and repairs language tags for which rdflib would reject the file."""

    def document_element_start(self, name: Any, qname: Any, attrs: Any) -> None:
        if name[1] == "Ontology" and (str(RDF), "about") not in attrs:
            raise SAXNotSupportedException(f"is OWL/XML, which is not RDF; {_OWL_REMEDY}")
        if str(RDF) not in self._current_context:  # the declared namespaces
            tag = format_excerpt(name[1])
            raise SAXNotSupportedException(f"is XML (<{tag}>) but not RDF; {RDF_REMEDY}")
        super().document_element_start(name, qname, attrs)

    def startElementNS(self, name: Any, qname: Any, attrs: Any) -> None:
        if not _LANGUAGE_TAG.fullmatch(tag := attrs.get(_XML_LANG, "")):
            tag = tag.strip().replace("_", "-")
            repaired = {_XML_LANG: tag if _LANGUAGE_TAG.fullmatch(tag) else "malformed"}
            attrs = AttributesNSImpl(dict(attrs.items()) | repaired, {})
        super().startElementNS(name, qname, attrs)


@contextmanager
def _silence_warnings() -> Iterator[None]:
    """Silence rdflib's warnings about invalid dates and numbers, which are never read."""
    log = logging.getLogger("rdflib.term")
    was_disabled, log.disabled = log.disabled, True
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    finally:
        log.disabled = was_disabled


def read_rdf_xml(path: StrPath, stream: BufferedReader) -> Iterator[Triple]:
    """Stream the triples of an RDF/XML document."""
    parser, sink = _Parser(namespaceHandling=True), _TripleSink()
    parser.setContentHandler(handler := _Handler(Graph(sink)))
    handler.setDocumentLocator(parser)
    while chunk := stream.read(_CHUNK_BYTES):
        is_final = not stream.peek(1)
        try:
            with _silence_warnings():
                parser.feed(chunk, is_final)
        except SAXNotSupportedException as error:
            raise InputError(f"{path}: {error}") from error
        except (SAXException, RdfError, ValueError, LookupError) as error:
            reason = format_excerpt(re.sub(r"^\S*:\d+:\d+: ", "", str(error)))
            problem = f"line {parser.getLineNumber()}: cut off or not valid RDF/XML ({reason})"
            raise InputError(f"{path}, {problem}; fix it or get it again") from error
        yield from sink.buffer
        sink.buffer.clear()


def read_json_ld(path: StrPath, stream: BufferedReader) -> Iterator[Triple]:
    """Yield the triples of a JSON-LD document whose contexts are all inline."""
    if len(data := stream.read(MAX_JSON_BYTES + 1)) > MAX_JSON_BYTES:
        problem = f"above the limit of {MAX_JSON_BYTES >> 20} MiB for JSON-LD"
        remedy = "convert it to N-Triples, or give a Wikidata dump with --wikidata"
        raise InputError(f"{path}: {problem}; {remedy}")
    # rdflib does not validate, so a bad document can fail anywhere.
    with convert_errors(f"{path}: not valid JSON-LD", RDF_REMEDY, Exception), _silence_warnings():
        document = json.loads(data, object_hook=lambda node: _inline_contexts(path, node))
        to_rdf(document, Graph(sink := _TripleSink()), PLACEHOLDER_BASE, version=1.1)
    yield from sink.buffer


def _inline_contexts(path: StrPath, node: dict[str, Any]) -> dict[str, Any]:
    """Return `node` with the schema.org context inlined. Any other context URL is an error."""

    def inline_context(context: Any) -> Any:
        if isinstance(context, list):
            return [inline_context(part) for part in context]
        if not isinstance(context, str):
            return context
        if _SCHEMA_ORG.fullmatch(context) and "@import" not in node:
            return {"@vocab": "http://schema.org/", "sameAs": {"@type": "@id"}}
        problem = f"{path}: its context is at {format_excerpt(context)}, and nothing is fetched"
        raise InputError(f"{problem}; download that and put its content in place of the URL")

    return node | {key: inline_context(node[key]) for key in ("@context", "@import") if key in node}
