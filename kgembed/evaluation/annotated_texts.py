"""Parses JSON lines of texts with annotated mention spans, the format of entity linking sets."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kgembed.core.errors import InputError
from kgembed.io.streams import StrPath
from kgembed.language.languages import get_wikimedia_code
from kgembed.linking.linker import Span, validate_span

_EXAMPLE = '{"text": "In Paris", "mentions": [{"start": 3, "end": 8, "title": "Paris"}]}'


class AnnotatedText(NamedTuple):
    """`titles` has each span's expected article title or entity key, or None."""

    text: str
    language: str | None
    spans: list[Span]
    titles: list[str | None]


def parse_annotated_texts(
    lines: Iterable[tuple[int, str]], path: StrPath
) -> Iterator[AnnotatedText]:
    """Parse (line number, JSON) pairs; `path` names the input in errors.

    The field `spans` may replace `mentions`, and `[start, end]` a mention object.
    """
    for line_number, line in lines:
        try:
            if line.strip():
                yield _parse_record(json.loads(line))
        except InputError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from None
        except ValueError, LookupError, TypeError, RecursionError:
            problem = f"no text with mentions; write each line like {_EXAMPLE}"
            raise InputError(f"{path}, line {line_number}: {problem}") from None


def _parse_record(record: Any) -> AnnotatedText:
    text, language = record["text"], record.get("lang")
    spans, titles = [], []
    for mention in record["mentions" if "mentions" in record else "spans"]:
        is_object = isinstance(mention, dict)
        span = (mention["start"], mention["end"]) if is_object else mention
        spans.append(validate_span(span, len(text)))
        titles.append((mention.get("title") or None) if is_object else None)
    if not isinstance(text, str) or not all(isinstance(x, str | None) for x in (language, *titles)):
        raise TypeError
    language = language and (get_wikimedia_code(language) or language)
    return AnnotatedText(text, language, spans, titles)
