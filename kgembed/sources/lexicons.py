"""Reads dictionaries, synonym and antonym lists, and user-defined relation tables."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache, partial

from kgembed.core.errors import format_excerpt
from kgembed.core.keys import canonicalise_key, is_curie, make_wiki_prefix, split_key
from kgembed.io.streams import StrPath
from kgembed.language.languages import WIKIPEDIA_LANGUAGES, get_wikimedia_code
from kgembed.sources import tables
from kgembed.sources._names import make_name_key
from kgembed.sources.dictionaries import read_translations
from kgembed.sources.records import ANTONYM, RELATED, SYNONYM, Fact, Record
from kgembed.sources.report import require_records
from kgembed.sources.table_headers import classify_row, find_languages, is_header, parse_relation
from kgembed.sources.tables import QUOTE_REMEDY, SPACE, Cells, Table, is_number, is_pair, pick_cells

_LANGUAGE_PREFIX = re.compile(r"([a-z]{2,3})[_:](.+)")  # attract-repel's `en_good`
_MIN_LABEL_ROW_COUNT = 4
_LIST_SEPARATOR = re.compile(r"[;|，、；]|(?<!\d),|,(?!\d)| / ")
_RELATION_NAME = re.compile(r"(?:/r/|_)?[^\W\d][\w .:/#-]*")
_NON_FINITE_NUMBERS = frozenset({"nan", "inf", "infinity", "n/a", "na", "null"})
# Digits follow the prefix of an ontology's id, as in `SO:0000704`.
_PREFIX = re.compile(r"([a-z]{2,3}(?:[-_][a-z]{2,8}?)*)(wiki)?:(?!\d+$)", re.IGNORECASE)
_MAX_NAMES = 5


def read_dictionary(path: StrPath, first_language: str, second_language: str) -> Iterator[Record]:
    """Yield translations from a table of words in `first_language` and `second_language`."""
    facts = read_translations(path, first_language, second_language)
    return require_records(facts, path, "give pairs of words")


def read_lexicon(path: StrPath, language: str) -> Iterator[Record]:
    """Yield synonyms from lines of a word and its neighbours (Faruqui's retrofitting format)."""
    return require_records(_read_lists(path, language, SYNONYM), path, "give lists of synonyms")


def read_antonyms(path: StrPath, language: str) -> Iterator[Record]:
    """Yield antonyms from lines of a word and its opposites."""
    return require_records(_read_lists(path, language, ANTONYM), path, "give lists of antonyms")


def read_relations(
    path: StrPath, default_language: str, custom_relations: Collection[str] = ()
) -> Iterator[Record]:
    """Yield facts from a table of key, key, optional weight and optional relation.

    A relation with a positive weight must be built in or listed in `custom_relations`.
    """
    facts = _read_relations(path, default_language, custom_relations)
    return require_records(facts, path, "give pairs of keys")


def _read_lists(path: StrPath, language: str, relation: str) -> Iterator[Fact]:
    table = Table(path, f"a word and its {relation}s", is_pair)
    header = table.pop_header(partial(_is_list_header, language=language, relation=relation))
    columns = _find_word_columns(table, header, language, relation)
    prefixes = [_LANGUAGE_PREFIX.fullmatch(cell) for cells in table.sample for cell in cells]
    is_prefixed = all(prefix and get_wikimedia_code(prefix[1]) for prefix in prefixes)

    @lru_cache(1 << 16)
    def make_key(cell: str) -> str | None:
        if is_prefixed and (prefix := _LANGUAGE_PREFIX.fullmatch(cell)):
            return make_name_key(get_wikimedia_code(prefix[1]) or language, prefix[2])
        return make_name_key(language, cell)

    for cells in table:
        cells = pick_cells(cells, columns) if columns else cells
        words = cells[1:]
        if table.separator != SPACE:  # `big<tab>large, huge`
            words = [item.strip() for cell in words for item in _LIST_SEPARATOR.split(cell)]
        word = make_key(cells[0])
        others = [other for other in map(make_key, words) if other and other != word]
        if word and others:
            # A FrameNet line lists a whole frame: the longer a list, the less each pair weighs.
            yield from (Fact(word, relation, other, len(others) ** -0.5) for other in others)
        else:
            table.skip_row("rows without two different words", cells, is_expected=True)


def _is_list_header(cells: Cells, language: str, relation: str) -> bool:
    """Stricter than `is_header`: `head tail` and `word term` are valid data rows here."""
    roles = classify_row(cells, (language,))
    if {"key", "object"} <= set(roles) and roles.count(None) < 3:
        return any(parse_relation(cell) for cell in cells) or is_header(cells, (language,))
    return is_header(cells, (language,)) and (
        not all(map(str.isalpha, cells))
        or language in roles
        or "weight" in roles[2:]
        or (relation == SYNONYM and roles == ["subject", "object"])
    )


def _find_word_columns(table: Table, header: Cells, language: str, relation: str) -> list[int]:
    """Return the column indices of the word and its neighbours; empty selects all columns."""
    if 2 * sum(is_number(cells[-1]) for cells in table.sample) > len(table.sample):
        remedy = "give weighted pairs with --relations"
        raise table.make_error("its rows end in numbers, not in words", remedy)
    relations = [parse_relation(re.sub(r"\d", "", cell)) for cell in header]
    if relation not in relations and (other := {SYNONYM, ANTONYM}.intersection(relations)):
        problem = f"its header says {other.pop()}, but it is given as a list of {relation}s"
        raise table.make_error(problem, "give synonyms with --lexicon and antonyms with --antonyms")
    if not header:
        _check_no_label_column(table)
    if len(header) <= 2:
        return [1, 0] if relations == [relation, None] else []
    # With the header `word, part of speech, synonyms, antonyms`, two columns are selected.
    columns = [i for i, role in enumerate(classify_row(header, (language,))) if role]
    columns = [i for i in columns if relations[i] in (None, relation)]
    if relation in relations:
        return [i for i in columns if not relations[i]][:1] + [i for i in columns if relations[i]]
    return columns


def _check_no_label_column(table: Table) -> None:
    """Raise an `InputError` if a column only repeats a few labels, like `adj` or `antonym`."""
    rows = table.sample
    if len({len(cells) for cells in rows}) > 1 or len(rows[0]) < 3:
        return
    words = {cells[0] for cells in rows}
    for column in range(1, len(rows[0])):
        labels = {cells[column] for cells in rows} - words
        is_repeated = len(rows) >= _MIN_LABEL_ROW_COUNT and 2 * len(labels) <= len(words)
        is_relation = {*map(parse_relation, labels)} <= {SYNONYM, ANTONYM}
        if (is_repeated or is_relation) and all(cells[column] in labels for cells in rows):
            example = format_excerpt(min(labels))
            problem = f"its column {column + 1} holds labels such as {example!r}, not words"
            raise table.make_error(problem, "remove it, or use --relations")


def _read_relations(path: StrPath, language: str, custom_names: Collection[str]) -> Iterator[Fact]:
    """Yield the table's facts. `custom_names` are those with a user-defined weight."""
    expected = "key, key, optional weight, optional relation"
    table = Table(path, expected, _is_relation_row, tables.SEPARATORS)
    header = table.pop_header(is_header)
    order = _parse_column_order(header) or _infer_column_order(table, custom_names)
    width = len(header) if order and header else max(len(header), 4)
    # With the header `word, antonym`, every row defaults to that relation.
    default = next(filter(None, map(parse_relation, header[1:2])), RELATED)
    unknown: dict[str, int] = {}
    for cells in table:
        if len(cells) < 2:
            raise table.make_error("has one column")
        if len(cells) > width:
            raise table.make_error(f"has {len(cells)} columns", QUOTE_REMEDY)
        cells = pick_cells(cells, order or range(4))
        if is_number(cells[1]):
            raise table.make_error(f"has the number {cells[1]} in place of its second key")
        subject, target = (_parse_key(table, cell, language) for cell in cells[:2])
        name, weight = _parse_relation_and_weight(table, cells)
        relation = _get_relation(name or default, custom_names)
        if not relation and weight > 0:
            unknown.setdefault(name, table.line)
        yield Fact(subject, relation or name, target, weight)
    if unknown and RELATED not in custom_names:
        first, *others = map(format_excerpt, unknown)
        more = ", ".join(others[:_MAX_NAMES]) + ", ..." * (len(others) > _MAX_NAMES)
        problem = f"it is not known whether the relation {first!r} attracts or repels"
        remedy = f"add --relation-weight {first}=1 or =-1, or {RELATED}=1 for all unknown names"
        table.line = min(unknown.values())
        raise table.make_error(problem + (more and f" (nor {more})"), remedy)


def _get_relation(name: str, custom_names: Collection[str]) -> str | None:
    return name if name in custom_names else parse_relation(name)


def _parse_relation_and_weight(table: Table, cells: Cells) -> tuple[str, float]:
    """Parse the relation name and the weight, which follow the keys in either order."""
    weight, relation = cells[2:]
    if _is_relation_name(weight) and (not relation or is_number(relation)):
        weight, relation = relation, weight
        if table.separator == SPACE and ":" in cells[0] and ":" not in cells[1]:
            raise table.make_error("a key seems to contain a space", QUOTE_REMEDY)
    if relation and not _is_relation_name(relation):
        raise table.make_error(f"{format_excerpt(relation)!r} is not the name of a relation")
    return _normalise_name(relation), table.parse_number(weight) if weight else 1.0


def _normalise_name(relation: str) -> str:
    return "_".join(relation.lower().split())


def _parse_column_order(header: Cells) -> list[int | None]:
    """Return the column indices of subject, object, weight and relation; empty if unnamed."""
    roles = classify_row(header)
    key_columns = [i for i, name in enumerate(roles) if name in ("subject", "key", "object")]
    if len(key_columns) != 2 or (None in roles[:4] and not {"weight", "relation"} & set(roles)):
        return []
    key_columns.sort(key=lambda column: roles[column] == "object")
    others = (roles.index(name) if name in roles else None for name in ("weight", "relation"))
    return [*key_columns, *others]


def _infer_column_order(table: Table, custom_names: Collection[str]) -> list[int | None]:
    """Like `_parse_column_order`, for headerless (subject, relation, object) rows."""
    for cells in table.sample[:1]:
        codes = tuple(cell.lower() for cell in cells[:2] if cell.lower() in WIKIPEDIA_LANGUAGES)
        if ":" not in cells[0] and len(languages := find_languages(cells[:2], codes)) == 2:
            option = f"--dictionary {' '.join(languages)}"
            remedy = f"give it with {option}, or start each key with its language, as in en:dog"
            raise table.make_error("its first row names two languages", remedy)
    triples = [cells for cells in table.sample if len(cells) > 2 and not is_number(cells[2])]
    columns = [[_normalise_name(cells[i]) for cells in triples if cells[2]] for i in (1, 2)]
    second, third = (sum(bool(_get_relation(n, custom_names)) for n in names) for names in columns)
    if second == third > 0:
        remedy = "add a header row that calls the columns subject, relation and object"
        raise table.make_error("its second or its third column may be the relation", remedy)
    repeats_second = len(set(columns[0])) < len(set(columns[1]))
    return [0, 2, 3, 1] if second > third or (repeats_second and not third) else []


def _parse_key(table: Table, cell: str, default_language: str) -> str:
    """Validate and normalise the key in `cell`; an unprefixed one is in `default_language`."""
    key = canonicalise_key(_normalise_prefix(table, cell), default_language)
    scheme, tag, name = split_key(key)
    if not name:
        raise table.make_error("a key is missing")
    if scheme == "id":
        return key
    if not (language := get_wikimedia_code(tag)):
        raise table.make_error(f"{tag!r} is not a language code", "start the key with one")
    if scheme == "article":
        return make_wiki_prefix(language) + name
    if term := make_name_key(language, name):
        return term
    remedy = "give a name of at most 250 characters, without control characters"
    raise table.make_error(f"{format_excerpt(cell)!r} cannot be a key", remedy)


def _normalise_prefix(table: Table, cell: str) -> str:
    """Map `DE:Hund`, `De:Hund` and `de-AT:Hund` to `de:Hund`, and `WD:Q1` to `wd:Q1`."""
    prefix, colon, name = cell.partition(":")
    if not colon or (prefix.islower() and "_" not in prefix):
        return cell
    if split_key(lowered := f"{prefix.lower()}:{name}").scheme == "id":
        return lowered
    match = _PREFIX.match(cell)
    language = get_wikimedia_code(match[1]) if match else None
    if not match or language not in WIKIPEDIA_LANGUAGES or is_curie(cell):
        return cell
    if name.startswith(SPACE):  # `It: Chapter Two`
        problem = f"{prefix!r} may be a language or a part of the name"
        raise table.make_error(problem, "start the key with its language in lower case")
    return make_wiki_prefix(language) + name if match[2] else f"{language}:{name}"


def _is_relation_row(cells: Cells) -> bool:
    return is_pair(cells) and (len(cells) <= 4 or any(map(is_number, cells[2:4])))


def _is_relation_name(cell: str) -> bool:
    return cell.lower() not in _NON_FINITE_NUMBERS and _RELATION_NAME.fullmatch(cell) is not None
