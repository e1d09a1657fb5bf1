"""Reads a term base, from a table or a TBX file, into directed pairs with a status."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import chain, product, repeat
from pathlib import Path
from xml.etree import ElementTree

from kgembed.core.errors import InputError, format_excerpt
from kgembed.core.termbase import ADMITTED, FORBIDDEN, PREFERRED, TermPair
from kgembed.io.streams import StrPath, convert_errors, open_binary, read_resource
from kgembed.language.languages import get_wikimedia_code
from kgembed.sources._names import make_name_key
from kgembed.sources.dictionaries import SEMICOLON, find_named_columns, is_dictionary_header
from kgembed.sources.records import TRANSLATION, Fact, Record
from kgembed.sources.report import count_skipped, require_records
from kgembed.sources.table_headers import classify_header
from kgembed.sources.tables import QUOTE_REMEDY, SEPARATORS, Cells, Table, is_pair, pick_cells

_WORDS = read_resource("term_statuses.toml")
_STATUSES = {word: str(status) for status, words in _WORDS["statuses"].items() for word in words}
_STATUS_TYPES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_STATUS_REMEDY = f"write {PREFERRED}, {ADMITTED} or {FORBIDDEN}"
_SYNONYM_SEPARATOR = re.compile(rf"{SEMICOLON}|[|；]")
_MAX_SYNONYMS = 100

type _Term = tuple[str, str]  # its name, and its status or ''
type _Concept = tuple[str, list[_Term], list[_Term]]  # its position, and each language's terms


def read_termbase(
    path: StrPath, first: str, second: str
) -> Generator[Record, None, list[TermPair]]:
    """Yield a translation for each pair that is allowed in both directions. Returns all pairs."""
    pairs = list(read_term_pairs(path, first, second))
    statuses = {pair[:2]: pair.status for pair in pairs}
    facts = (
        Fact(key, TRANSLATION, other)
        for (key, other), status in statuses.items()
        if key.startswith(f"{first}:") and FORBIDDEN not in (status, statuses[other, key])
    )
    yield from require_records(facts, path, "give at least one preferred pair")
    return pairs


def read_term_pairs(path: StrPath, first: str, second: str) -> Iterator[TermPair]:
    """Yield the pairs of `path` in both directions. A pair has the status of its translation."""
    is_xml = not {".tbx", ".xml"}.isdisjoint(map(str.lower, Path(path).suffixes))
    for position, *sides in (_read_tbx if is_xml else _read_table)(path, first, second):
        if max(map(len, sides)) > _MAX_SYNONYMS:
            raise InputError(f"{path}, {position}: has over {_MAX_SYNONYMS} synonyms; split it")
        left, right = map(_assign_statuses, sides, (first, second))
        if not (left and right):
            example = " ".join([position, *(name for side in sides for name, _ in side)])
            count_skipped("entries without a term in each language", example)
        for (source, _), (target, status) in [*product(left, right), *product(right, left)]:
            yield TermPair(source, target, status, Path(path).name)


def _assign_statuses(terms: list[_Term], language: str) -> list[_Term]:
    """Convert names to keys. The first without a status is preferred, unless another one is."""
    keyed = [(key, status) for name, status in terms if (key := make_name_key(language, name))]
    default = ADMITTED if any(status == PREFERRED for _, status in keyed) else PREFERRED
    defaults = chain([default], repeat(ADMITTED))
    return [(key, status or next(defaults)) for key, status in keyed]


def _normalise_status(text: str) -> str:
    return re.sub(r"-admn-sts$|[\W\d_]", "", text.strip().lower())


def _parse_status(text: str, position: str) -> str:
    if text.strip() and _normalise_status(text) not in _STATUSES:
        raise InputError(f"{position}: the status is {format_excerpt(text)!r}; {_STATUS_REMEDY}")
    return _STATUSES.get(_normalise_status(text), "")


def _read_table(path: StrPath, first: str, second: str) -> Iterator[_Concept]:
    table = Table(path, "a term, its translation and optionally a status", is_pair, SEPARATORS[:-1])
    header = table.pop_header(lambda cells: is_dictionary_header(cells, (first, second)))
    status_column = _find_status_column(table, header, (first, second))
    roles = [classify_header(cell, (first, second)) for cell in header]
    roles = [None if index == status_column else role for index, role in enumerate(roles)]
    columns = find_named_columns(table, roles, first, second) if header else (0, 1)
    width = len(header) or (2 if status_column is None else 3)
    if status_column in columns:
        raise InputError(f"{path}: add a header row with the columns {first}, {second} and status")
    for cells in table:
        if len(cells) > width:
            remedy = f"name every column in a header row, or {QUOTE_REMEDY}"
            raise table.make_error(f"has {len(cells)} columns, not {width}", remedy)
        *sides, cell = pick_cells(cells, [*columns, status_column])
        status = _parse_status(cell, f"{path}, line {table.line}")
        left, right = ([(n.strip(), status) for n in _SYNONYM_SEPARATOR.split(s)] for s in sides)
        yield f"line {table.line}", left, right


def _find_status_column(table: Table, header: Cells, languages: tuple[str, str]) -> int | None:
    """Find the column by its heading, or else by its values."""
    columns = set[int]()
    for index, cell in enumerate(header):
        words = re.findall(r"[^\W\d_]+", cell.lower())
        columns |= {index} if set(words) & set(_WORDS["headings"]) else set()
        if _STATUSES.get(_normalise_status(cell)) or FORBIDDEN in map(_STATUSES.get, words):
            remedy = f"give each pair a row, and in a column called status {_STATUS_REMEDY}"
            raise table.make_error(f"its heading {format_excerpt(cell)!r} names a status", remedy)
    rows = table.sample
    cells = (item for row in rows for item in enumerate(row))
    counts = Counter(index for index, cell in cells if _normalise_status(cell) in _STATUSES)
    for index, count in counts.items():  # `approved` may also be a term
        is_term = classify_header(header[index], languages) if header[index:] else index < 2
        columns |= {index} if not is_term or count > max(1, len(rows) / 2) else set()
    if len(columns) > 1:
        numbers = " and ".join(str(column + 1) for column in sorted(columns))
        raise table.make_error(f"columns {numbers} hold statuses", "keep one, for the pair")
    return min(columns, default=None)


def _read_tbx(path: StrPath, first: str, second: str) -> Iterator[_Concept]:
    """Read TBX of 2008 (`termEntry`) or of 2019 (`conceptEntry`)."""
    problem, errors = f"{path}: is not well-formed XML", (SyntaxError, LookupError, ValueError)
    with convert_errors(problem, "export it again", *errors), open_binary(path) as stream:
        root = ElementTree.parse(stream).getroot()
    for number, entry in enumerate(_find_elements(root, "termEntry", "conceptEntry"), 1):
        position, terms = f"entry {number}", {first: list[_Term](), second: list[_Term]()}
        for section in _find_elements(entry, "langSet", "langSec"):
            tag = section.get("{http://www.w3.org/XML/1998/namespace}lang", section.get("lang", ""))
            for group in _find_elements(section, "tig", "ntig", "termSec"):
                if (language := get_wikimedia_code(tag)) in terms:
                    terms[language].append(_read_tbx_term(group, f"{path}, {position}"))
        yield position, terms[first], terms[second]


def _read_tbx_term(group: ElementTree.Element, position: str) -> _Term:
    name = "".join(text for term in _find_elements(group, "term") for text in term.itertext())
    notes = [note for note in group.iter() if note.get("type") in _STATUS_TYPES]
    notes += _find_elements(group, *_STATUS_TYPES)
    return name.strip(), _parse_status(notes[0].text or "" if notes else "", position)


def _find_elements(parent: ElementTree.Element, *names: str) -> list[ElementTree.Element]:
    return [element for name in names for element in parent.findall(f".//{{*}}{name}")]
