"""Reads ConceptNet assertions: tab-separated URI, relation, start, end and JSON details."""

import re
from collections.abc import Generator, Iterator

from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.io.streams import StrPath, read_lines, read_resource
from kgembed.language.languages import get_wikipedia_code
from kgembed.sources import records
from kgembed.sources._names import make_name_key
from kgembed.sources.iris import parse_entity_key
from kgembed.sources.line_formats import LineFormat
from kgembed.sources.records import Fact, Record
from kgembed.sources.report import Languages, count_rows, count_skipped, is_selected

_RELATIONS: dict[str, str] = read_resource("conceptnet.toml")
# A CSV writer doubles the quotes.
_WEIGHT_MEMBER = re.compile(r'"weight""?: ?(\d{1,9}(?:\.\d+)?(?:e-\d+)?)')
_REMEDY = "give ConceptNet's assertions.csv as it is published, with five fields split by tabs"
_UNUSED_ROWS = "rows with a denial, an outside link or another language"


def read_conceptnet(path: StrPath, languages: Languages = None) -> Iterator[Record]:
    """Yield term relations with ConceptNet's weights, and aliases of linked entities."""
    return make_conceptnet_format(languages).read_file(path)


def make_conceptnet_format(languages: Languages) -> LineFormat:
    """Return the reader behind `read_conceptnet`, which also reads chunks."""

    def read_facts(path: StrPath) -> Generator[Fact]:
        row_count = 0
        for line_number, line in read_lines(path):
            row_count += 1
            fields = line.split("\t")
            if len(fields) == 5 and fields[1].startswith("/r/"):
                if fact := _parse_assertion(fields, languages):
                    yield fact
                else:
                    count_skipped(_UNUSED_ROWS, fields[0], line_number, is_expected=True)
            elif line_number == 1:
                raise InputError(f"{path}, line 1: is not a ConceptNet assertion; {_REMEDY}")
            elif line.strip():
                count_skipped("unusable lines", line, line_number)
        count_rows(row_count)

    return LineFormat(read_facts, _REMEDY)


def _parse_assertion(fields: list[str], languages: Languages) -> Fact | None:
    _, name, start, end, details = fields
    name = name.removeprefix("/r/")
    relation = _RELATIONS.get(name, records.CLAIM)
    if not relation or name.startswith("Not") or not (subject := _parse_term_key(start, languages)):
        return None
    if name == "ExternalURL":
        entity = parse_entity_key(end)  # a plain IRI, unlike a wiki's key, joins no other source
        is_joinable = entity and ("://" not in entity or split_key(entity).scheme != "id")
        return Fact(entity, records.ALIAS, subject) if entity and is_joinable else None
    if not (target := _parse_term_key(end, languages)) or target == subject:
        return None
    if relation == records.SYNONYM and subject.partition(":")[0] != target.partition(":")[0]:
        relation = records.TRANSLATION
    weight = _WEIGHT_MEMBER.search(details, max(0, details.rfind('"weight"')))  # the last member
    return Fact(subject, relation, target, float(weight[1]) if weight else 1.0)


def _parse_term_key(uri: str, languages: Languages) -> str | None:
    """Convert a concept URI to a term key: `/c/en/hot_dog/n/wn/food` gives `en:hot dog`."""
    parts = uri.split("/", 4)
    language = get_wikipedia_code(parts[2]) if len(parts) > 3 and parts[1] == "c" else None
    is_kept = is_selected(language, languages)
    return make_name_key(language, parts[3]) if language and is_kept else None
