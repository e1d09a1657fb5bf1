"""Splits a text corpus, with one paragraph per line, into pages."""

import html
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kgembed.core.errors import InputError
from kgembed.io.streams import decode_lines, open_binary, reject_other_formats
from kgembed.sources.wikipedia.markup import TAG_ROLES

PAGE_CHARACTERS = 1 << 14
_FORMAT = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:(?P<documents><doc[ >])|(?P<json_lines>\{\s*"))'
)
_TAG = re.compile(rf"</?(?:doc|{'|'.join(TAG_ROLES)})(?:[ /][^<>\n]*+)?>")


def read_text_pages(path: Path) -> Iterator[str]:
    """Yield pages of plain text, of WikiExtractor's `<doc>` elements, or of JSON lines."""
    with open_binary(path) as stream:
        reject_other_formats(path, head := stream.peek(), "text")
        kind = (header := _FORMAT.match(head)) and header.lastgroup
        read_chunks = _read_text_fields if kind == "json_lines" else _decode_chunks
        pages = _split_pages(read_chunks(stream, path))
        yield from map(_strip_html, pages) if kind else pages


def _split_pages(chunks: Iterable[str]) -> Iterator[str]:
    """Regroup `chunks` into pages. A line is cut only if it exceeds `PAGE_CHARACTERS`."""
    text = ""
    for chunk in chunks:
        text += chunk
        start = 0
        while (end := start + PAGE_CHARACTERS) < len(text):
            end = text.rfind("\n", start, end) + 1 or text.rfind(" ", start, end) + 1 or end
            yield text[start:end]
            start = end
        text = text[start:]
    if text:
        yield text


def _strip_html(page: str) -> str:
    """WikiExtractor escapes its text, including the tags that it leaves in."""
    return _TAG.sub(lambda tag: " " * (tag[0] != "</a>"), html.unescape(page))


def _read_text_fields(stream: io.BufferedReader, path: Path) -> Iterator[str]:
    for line_number, line in decode_lines(stream, path):
        try:
            if line.strip():
                yield json.loads(line)["text"] + "\n"
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            problem = f'line {line_number}: not a JSON object with a string in "text"'
            remedy = "write one such object per line, or give plain text"
            raise InputError(f"{path}, {problem}; {remedy}") from error


def _decode_chunks(stream: io.BufferedReader, path: Path) -> Iterator[str]:
    # Undecodable bytes become surrogates, so that the error can name their line.
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    line_number = 1
    while chunk := text.read(PAGE_CHARACTERS):
        try:
            chunk.encode()
            error_index = chunk.find("\0")  # UTF-16, or no text at all
        except UnicodeEncodeError as error:
            error_index = error.start
        if error_index >= 0:
            line_number += chunk.count("\n", 0, error_index)
            raise InputError(f"{path}, line {line_number}: not UTF-8 text; save the file as UTF-8")
        line_number += chunk.count("\n")
        yield chunk
