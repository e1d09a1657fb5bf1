"""Reads bilingual dictionaries: detects the columns, and splits cells into translations."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import product, starmap
from statistics import mode

from kgembed.io.streams import StrPath
from kgembed.language.languages import WIKIPEDIA_LANGUAGES
from kgembed.sources._names import make_name_key
from kgembed.sources.records import TRANSLATION, Fact
from kgembed.sources.table_headers import ROLE_NAMES, classify_row, find_languages, is_header
from kgembed.sources.tables import QUOTE_REMEDY, SPACE, Cells, Table, is_number, is_pair, pick_cells

type _Pair = tuple[str, str]

_GRAMMAR_NOTES = re.compile(r" \{[^{}]*}| \[[^][]*]")  # `Hund {m} [zool.]`, in Ding and dict.cc
_LIST_OR_NOTE = re.compile(r"[;|,/{\[；，、]")
_OUTSIDE_BRACKETS = r"(?![^(\[{]{0,250}[)\]}])"
_FORMS = re.compile(rf"\|{_OUTSIDE_BRACKETS}")  # `Hund | Hunde :: dog | dogs`
SEMICOLON = r"(?<!&amp)(?<!&nbsp)(?<!&quot)(?<!&#39);"  # not the end of `R&amp;D`
_ALTERNATIVES = re.compile(rf"(?:{SEMICOLON}|；| / ){_OUTSIDE_BRACKETS}")
_COMMA = re.compile(rf"(?:(?<!\d),|,(?!\d)|[，、]){_OUTSIDE_BRACKETS}")
_PROBABILITY = re.compile(r"0?[.,]\d+|0|1([.,]0*)?|[\d.]+[eE]-\d+")
_SENTENCE_ENDS = tuple(".!?…。！？")
_MAX_PAIRS_IN_ROW = 10_000
_COMMA_LIST_FRACTION = 0.05  # above this fraction of rows, a file uses commas as list separators


def read_translations(path: StrPath, first: str, second: str) -> Iterator[Fact]:
    """Yield a fact per pair of a word in language `first` and a translation in `second`."""
    table = Table(path, "a word and its translation", is_pair)
    if header := table.pop_header(partial(is_dictionary_header, languages=(first, second))):
        roles = classify_row(header, (first, second))
        columns, width = [*find_named_columns(table, roles, first, second)], len(header)
        columns += [roles.index("weight")] if "weight" in roles else []
    else:
        columns, width = _infer_columns(table, first, second)
    sample = [pair for cells in table.sample if all(pair := pick_cells(cells, columns[:2]))]
    _check_words(table, sample, (first, second))
    list_count, comma_count = sum(starmap(_is_comma_list, sample)), sum(starmap(_has_comma, sample))
    has_lists = list_count > _COMMA_LIST_FRACTION * len(sample) or 2 * comma_count > len(sample)
    for cells in table:
        if len(cells) == 2 and columns == [0, 1]:
            (left, right), weight = cells, 1.0
        else:
            left, right, weight = _parse_row(table, cells, columns, width)
        if not weight:
            table.skip_row("rows of weight 0", cells)
            continue
        is_list, is_used = _LIST_OR_NOTE.search(left + right), False
        pairs = _split_pairs(table, left, right, has_lists) if is_list else [(left, right)]
        for source, target in pairs:
            if (key := make_name_key(first, source)) and (other := make_name_key(second, target)):
                is_used = True
                yield Fact(key, TRANSLATION, other, weight)
        if not is_used:
            table.skip_row("rows without two usable words", cells)


def _parse_row(
    table: Table, cells: Cells, columns: list[int], width: int
) -> tuple[str, str, float]:
    """Return the two words and the weight of a row, which may have up to `width` cells."""
    if len(cells) > width and table.separator != "\t":
        raise table.make_error(f"has {len(cells)} columns, not {width}", QUOTE_REMEDY)
    if len(cells) > len(columns):
        table.skip_row("rows in part, for further columns", cells)
    left, right, weight = pick_cells(cells, [*columns, None][:3])
    if (value := table.parse_number(weight) if weight else 1.0) < 0:
        raise table.make_error("has a negative weight", "give that pair with --relations")
    return left, right, value


def _check_words(table: Table, rows: list[Cells], languages: tuple[str, str]) -> None:
    """Raise an `InputError` if `rows` contain prefixed keys or language names, not words."""
    prefixes = tuple(language + mark for language in languages for mark in ":_")
    if rows and all(cell.startswith(prefixes) for row in rows for cell in row):
        remedy = f"remove that, or give keys such as {languages[0]}:word with --relations"
        raise table.make_error("its words start with their language", remedy)
    if rows and all(set(find_languages(row, languages)) == {*languages} for row in rows):
        remedy = "remove them, and give each language a column of its own"
        raise table.make_error("its first columns name languages on every row", remedy)


def is_dictionary_header(cells: Cells, languages: tuple[str, str]) -> bool:
    """Whether `cells` name the columns of a bilingual table."""
    roles = classify_row(cells, languages)
    if len(cells) == 2 and roles[0] == roles[1] and all(map(str.isalpha, cells)):
        return False  # `Wort, word` and `Deutsch, German` are translations
    if "object" in roles and ("subject" in roles or "key" in roles):
        return True
    return is_header(cells, languages) or len(find_languages(cells, languages)) > 1


def find_named_columns(
    table: Table, roles: list[str | None], first: str, second: str
) -> tuple[int, int]:
    """Return the column indices of `first` and `second`, by language or else by role."""
    if first != second and first in roles and second in roles:
        return roles.index(first), roles.index(second)
    columns = [i for i, name in enumerate(roles) if name not in (None, "weight", "relation")]
    languages = [name for name in roles if name and name not in ROLE_NAMES]
    if set(languages) - {first, second}:
        problem = f"its header names the languages {', '.join(languages)}, not {first} and {second}"
        raise table.make_error(problem, "give --dictionary two of those")
    if len(roles) - roles.count("weight") < 2:
        raise table.make_error("has one column of words", "give a word and its translation")
    # Further columns may follow the words, as in `word, translation, synonyms`.
    if len(columns) > 2 and (roles.count("subject") > 1 or columns[:2] != [0, 1]):
        remedy = f"call them {first} and {second}"
        raise table.make_error("its header does not tell which two columns to read", remedy)
    left, right = columns if len(columns) == 2 else (0, 1)
    pair = roles[left], roles[right]
    if languages and first != second:
        is_reversed = pair[0] == second or pair[1] == first
    else:
        is_reversed = pair[0] != pair[1] and (pair[0] == "object" or pair[1] == "subject")
    return (right, left) if is_reversed else (left, right)


def _infer_columns(table: Table, first: str, second: str) -> tuple[list[int], int]:
    """Return the columns of the words and of any weight, and the maximum cell count of a row."""
    width = mode(map(len, table.sample))
    if table.separator == SPACE and width == 1:  # a list of words, a few of which are phrases
        raise table.make_error("has one column", "give a word and its translation")
    codes = {cell.lower() for cell in table.sample[0][:2] if len(cell) == 2} & WIKIPEDIA_LANGUAGES
    if len(codes) == 2 and codes & {first, second}:
        problem = f"its first row may name the languages {' and '.join(sorted(codes))}"
        remedy = f"give those to --dictionary, or add a header row of {first} and {second}"
        raise table.make_error(problem, remedy)
    wide_rows = [cells for cells in table.sample if len(cells) > 2]
    numbers = [cells[2] for cells in wide_rows if is_number(cells[2])]
    remedy = f"add a header row that calls the columns {first}, {second} and, if so, weight"
    if 2 * len(numbers) > len(wide_rows) and (width > 2 or table.separator == "\t"):
        if not all(map(_PROBABILITY.fullmatch, numbers)):
            raise table.make_error("its third column may hold weights or not", remedy)
        return [0, 1, 2], 3 if table.separator in (",", SPACE) else max(width, 3)
    if table.separator == SPACE or width <= 2:
        return [0, 1], 2
    sizes = [len({cells[column] for cells in wide_rows}) for column in range(3)]
    if 2 * min(sizes[:2]) < sizes[2] or all(is_number(cells[0]) for cells in wide_rows):
        raise table.make_error("its first two columns do not look like words", remedy)
    return [0, 1], width


def _split_pairs(table: Table, left: str, right: str, has_lists: bool) -> list[_Pair]:
    """Return the translation pairs of the cells `left` and `right`, which may be lists."""
    left_forms, right_forms = _FORMS.split(left), _FORMS.split(right)
    if len(left_forms) != len(right_forms):
        if min(len(left_forms), len(right_forms)) > 1:
            problem = f"has {len(left_forms)} forms on one side and {len(right_forms)} on the other"
            raise table.make_error(problem, "give each form between bars its translation")
        left_forms, right_forms = [";".join(left_forms)], [";".join(right_forms)]
    pairs: list[_Pair] = []
    for forms in zip(left_forms, right_forms, strict=True):
        source, target = (_strip_notes(form, table.separator) for form in forms)
        if _is_comma_list(source, target):
            source, target = _COMMA.sub(";", source), _COMMA.sub(";", target)
        elif has_lists and _has_comma(source, target):
            problem = "its comma may separate translations or belong to a phrase"
            raise table.make_error(problem, "separate translations with semicolons")
        sources, targets = _split_alternatives(source), _split_alternatives(target)
        if len(pairs) + len(sources) * len(targets) > _MAX_PAIRS_IN_ROW:
            raise table.make_error(f"lists over {_MAX_PAIRS_IN_ROW:,} translations")
        pairs += product(sources, targets)
    return pairs


def _strip_notes(text: str, separator: str) -> str:
    text = text.strip()
    has_notes = separator == " :: " or text.endswith(("}", "]")) or "};" in text
    return _GRAMMAR_NOTES.sub("", text) if has_notes else text


def _split_alternatives(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _ALTERNATIVES.split(text)))) or [text]


def _has_comma(*cells: str) -> bool:
    """Whether any of `cells` has a comma, and none is a sentence."""
    return any(map(_COMMA.search, cells)) and not any(c.endswith(_SENTENCE_ENDS) for c in cells)


def _is_comma_list(source: str, target: str) -> bool:
    """Whether commas separate translations: only opposite a single word.

    `ja, gern` opposite `yes please` is one phrase.
    """
    words = (cell for cell in (source, target) if SPACE not in cell and "_" not in cell)
    return _has_comma(source, target) and not all(map(_COMMA.search, words))
