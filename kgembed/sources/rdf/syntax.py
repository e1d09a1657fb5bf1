"""Streams the triples of an RDF file, detecting its syntax from its content."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kgembed.core.errors import InputError, format_excerpt
from kgembed.io.chunks import Chunk, get_first_line
from kgembed.io.streams import MAX_LINE_BYTES, StrPath, open_binary, reject_other_formats
from kgembed.sources.rdf.obo import read_obo
from kgembed.sources.rdf.vocabulary import PLACEHOLDER_BASE, RDF_REMEDY, Triple
from kgembed.sources.report import count_skipped

_SNIFFED_BYTES = 1 << 16
_SNIFFED_LINES = 200
_CHUNK_BYTES = 1 << 15
_TRUNCATED = "cut off; download or copy it again"
_XML = re.compile(rb"<(?:[?!]|[\w.:-]+\s|html>|mediawiki>)|\xff\xfe<|\xfe\xff\0<")
_OBO = re.compile(rb"^(?:format-version:|\[(?:Term|Typedef|Instance)\]\s*$)", re.MULTILINE)
_JSON = re.compile(rb'(?:\[\s*)?{\s*["}]')
_DIRECTIVE = re.compile(rb"\s*@?(?:prefix|base)\b", re.IGNORECASE)
_STATEMENT = re.compile(
    rb"(?:<[^>]*>|_:\S+)\s+<[^>]*>\s+"
    rb'(?:<[^>]*>|_:\S+|"(?:[^"\\]++|\\.)*+"(?:@[\w-]+|\^\^<[^>]*>)?)'
    rb"(?:\s+(?:<[^>]*>|_:\S+))?\s*\.\s*"
)


def read_triples(path: StrPath) -> Iterator[Triple]:
    """Yield each triple, with blank nodes as `_:name`. The graphs of a dataset are merged."""
    with open_binary(path) as stream:
        stream.read(len(BOM_UTF8) if stream.peek(3).startswith(BOM_UTF8) else 0)
        try:
            yield from (_read_lines if isinstance(path, Chunk) else _read_any_syntax)(path, stream)
        except MemoryError:  # raised by the parser when its buffer is full
            raise InputError(f"{path}: a term is above the limit of 16 MiB; {RDF_REMEDY}") from None


def _read_any_syntax(path: StrPath, stream: io.BufferedReader) -> Iterator[Triple]:
    head = stream.peek(_SNIFFED_BYTES)[:_SNIFFED_BYTES].lstrip()
    reject_other_formats(path, head, "rdf")
    if (is_json := _JSON.match(head)) or _XML.match(head):
        from kgembed.sources.rdf.documents import read_json_ld, read_rdf_xml  # rdflib loads slowly

        return (read_json_ld if is_json else read_rdf_xml)(path, stream)
    if _OBO.search(head):
        return read_obo(path, stream)
    return (_read_lines if is_line_format(head) else _read_turtle)(path, stream)


def is_line_format(head: bytes) -> bool:
    """Detect N-Triples or N-Quads, often named .ttl, whose lines are parsed independently."""
    lines = _list_statements(head.removeprefix(BOM_UTF8).lstrip().splitlines()[:_SNIFFED_LINES])
    statement_count = sum(_STATEMENT.fullmatch(line) is not None for line in lines)
    return 2 * statement_count > len(lines) and not any(map(_DIRECTIVE.match, lines))


def _read_turtle(path: StrPath, stream: io.BufferedReader) -> Iterator[Triple]:
    text = io.TextIOWrapper(stream, "utf-8", errors="replace")  # invalid bytes are counted later
    try:
        quads = parse(text, RdfFormat.TRIG, base_iri=PLACEHOLDER_BASE, lenient=True)
        yield from _convert_quads(quads)
    except SyntaxError as error:
        invalid = f"is not RDF ({_describe_error(error)}); fix it, or {RDF_REMEDY}"
        problem = _TRUNCATED if "Unexpected end" in error.msg else invalid
        raise InputError(f"{path}, line {error.lineno}: {problem}") from error


def _read_lines(path: StrPath, stream: io.BufferedReader) -> Iterator[Triple]:
    """Parse many lines at once, and again one by one unless each statement gave a triple.

    The parser lets an unclosed quote or `<` consume the following lines.
    """
    first_line = get_first_line(path)
    while chunk := stream.read(_CHUNK_BYTES) + stream.readline(MAX_LINE_BYTES):
        lines, triples = chunk.splitlines(keepends=True), []
        with suppress(SyntaxError):
            triples = _parse_lines(chunk)
        is_complete = len(triples) == len(lines) or len(triples) == len(_list_statements(lines))
        yield from triples if is_complete else _parse_each_line(path, lines, first_line)
        first_line += chunk.count(b"\n")


def _parse_each_line(path: StrPath, lines: list[bytes], first_line: int) -> Iterator[Triple]:
    for line_number, line in enumerate(lines, first_line):
        try:
            yield from _parse_lines(line)
        except SyntaxError as error:
            if not line.rstrip(b" ").endswith((b"\n", b"\r", b".")):
                raise InputError(f"{path}, line {line_number}: {_TRUNCATED}") from error
            count_skipped("unusable lines", _describe_error(error), line_number)


def _list_statements(lines: list[bytes]) -> list[bytes]:
    return [line for line in lines if line.strip() and not line.startswith(b"#")]


def _parse_lines(lines: bytes) -> list[Triple]:
    return list(_convert_quads(parse(lines, RdfFormat.N_QUADS, lenient=True)))


def _convert_quads(quads: Iterable[Quad]) -> Iterator[Triple]:
    for quad in quads:
        subject, target = quad.subject, quad.object
        node = subject.value if type(subject) is NamedNode else str(subject)
        if type(target) is Literal:
            yield node, quad.predicate.value, target.value, target.language or ""
        else:
            other = target.value if type(target) is NamedNode else str(target)
            yield node, quad.predicate.value, other, None


def _describe_error(error: SyntaxError) -> str:
    reason = re.sub(r"^Parser error .*?: ", "", error.msg)
    return "not UTF-8" if reason.startswith("Invalid UTF-8") else format_excerpt(reason)
