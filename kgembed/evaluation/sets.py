"""Reads published test sets, detecting the task from content and the languages from the name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from kgembed.core.errors import InputError
from kgembed.evaluation.annotated_texts import AnnotatedText, parse_annotated_texts
from kgembed.io.streams import StrPath, read_lines
from kgembed.language.languages import WIKIPEDIA_LANGUAGES, check_language
from kgembed.sources.report import collect_report
from kgembed.sources.table_headers import classify_header, is_header
from kgembed.sources.tables import SPACE, Cells, Table, is_number, pick_cells, read_table_lines

WordTask = Literal["similarity", "entity", "ranking", "analogy", "choice", "translation"]
Task = Literal[WordTask, "sts", "bitext", "linking"]
type _Codes = tuple[str, ...]  # of a set's languages

_SEPARATORS = ("\t", "|", ";", ":", ",", SPACE)
_ROW_FORMATS = "two words and a score, a word and its translation, an analogy or a word choice"
_GIVE_PAIR = "give two words and a score"
_EXTENSION = re.compile(r"(\.(txt|[ct]sv|tab|jsonl))?(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)
_SENTENCE_TASKS: dict[Task, Task] = {"similarity": "sts", "translation": "bitext"}
_SENTENCE = re.compile(r"(\S+\s+){5}|.{4,}[.?!。？！؟।]\W?$")  # six words, or final punctuation
_IGNORED = re.compile(r"(?i)\.|readme|licen[cs]e|.*\.md$")  # in a directory of sets
_PART_OF_SPEECH = re.compile(r"-[nvja]$")


class Item(NamedTuple):
    """A rated pair, an analogy, or a word followed by its candidates.

    `value` is the rating or, in word choice, the 0-based index of the correct candidate.
    """

    words: tuple[str, ...]
    value: float = 0.0


@dataclass(frozen=True)
class EvaluationSet:
    """A test set. Empty `languages` means the scored embedding's default language."""

    name: str
    task: Task
    languages: _Codes
    items: list[Item]
    texts: Sequence[AnnotatedText] = ()  # replaces `items` for the linking task


def read_sets(
    paths: StrPath | Iterable[StrPath], task: Task | None = None, languages: Sequence[str] = ()
) -> list[EvaluationSet]:
    """Read the files and directories in `paths`; `task` and `languages` override detection."""
    if task not in (None, *get_args(Task)):
        raise InputError(f"unknown task {task!r}; choose from {', '.join(get_args(Task))}")
    codes = tuple(map(check_language, [languages] if isinstance(languages, str) else languages))
    if len(codes) > 2:
        raise InputError(f"languages has {len(codes)} codes, {codes}; give one or two")
    paths = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    return [_read_set(file, task, codes) for path in paths for file in _list_files(Path(path))]


def _list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := [f for f in sorted(path.rglob("*")) if f.is_file() and not _IGNORED.match(f.name)]:
        return files
    raise InputError(f"{path}: contains no test sets; give their files or directory")


def _read_set(path: Path, task: Task | None, languages: _Codes) -> EvaluationSet:
    name = _EXTENSION.sub("", path.name, count=1)
    is_json = not task and any(
        re.match(r'\s*\{\s*"', line) for _, line in islice(read_lines(path), 1)
    )
    if task == "linking" or is_json:
        return _read_linking_set(path, name, languages)
    languages = languages or _parse_languages(name)
    if task == "ranking" or (task is None and _is_ranking(path)):
        task, items = "ranking", _read_rankings(path)
    else:
        with collect_report() as report:
            detected, items = _read_table(path, task, languages)
        report.log_skipped(path)
        sentence_count = sum(any(_SENTENCE.match(w[-500:]) for w in words) for words, _ in items)
        sentence_task = _SENTENCE_TASKS.get(detected, detected)
        task = task or (sentence_task if 2 * sentence_count > len(items) else detected)
    if not items:
        raise InputError(f"{path}: has no rows to score; each row needs {_ROW_FORMATS}")
    if task in ("translation", "bitext") and len(languages) < 2:
        raise InputError(f"{path}: its name gives no two languages; add them, as --languages de,en")
    default_languages = ("en",) if task in ("entity", "ranking") else ()
    return EvaluationSet(name, task, languages or default_languages, items)


def _read_linking_set(path: Path, name: str, languages: _Codes) -> EvaluationSet:
    texts = list(parse_annotated_texts(read_lines(path), path))
    if not any(title for text in texts for title in text.titles):
        raise InputError(f'{path}: has no mention to score; give each its article as "title"')
    if languages:
        texts = [text._replace(language=languages[0]) for text in texts]
    stated = tuple(dict.fromkeys(text.language for text in texts if text.language))
    return EvaluationSet(name, "linking", stated or _parse_languages(name)[:1], [], texts)


def _parse_languages(name: str) -> _Codes:
    """Parse a set's `name`: `de-gur350` is German, `yacle.test.en-fi` English and Finnish."""
    parts = re.split(r"[-_. ]", name.lower())
    for first, second in zip(parts, [*parts[1:], ""], strict=True):
        if first in WIKIPEDIA_LANGUAGES:
            if second in WIKIPEDIA_LANGUAGES and second != "rw":  # Rare Words, not Kinyarwanda
                return first, second
            if len(first) == 2 and first != "rw":  # `new` and `war` are likelier to be words
                return (first,)
    return ()


def _is_ranking(path: Path) -> bool:
    """Whether the file starts like KORE: one unindented line, then indented ones."""
    lines = [line for _, line in islice(read_table_lines(path), 3)]
    is_indented = [line.startswith("\t") for line in lines]
    return is_indented == [False, True, True] and not any("\t" in line.strip() for line in lines)


def _read_rankings(path: Path) -> list[Item]:
    """Read KORE's format: a seed title, then indented titles by descending relatedness."""
    items, seed = [], ""
    for line_number, line in read_table_lines(path):
        if not line[0].isspace():
            seed = line.strip()
        elif seed:
            items.append(Item((seed, line.strip()), -line_number))
    return items


def _detect_task(cells: Cells) -> Task | None:
    """Return the task that the row `cells` suggests, or None."""
    numbers = [column for column, cell in enumerate(cells) if is_number(cell)]
    if len(cells) < 2 or not all(cells[:2]):
        return None
    if len(cells) > 4 and (not numbers or (numbers == [len(cells) - 1] and len(cells[-1]) == 1)):
        return "choice"
    if numbers:
        return "similarity" if numbers[-1] > 1 else None
    return "translation" if len(cells) == 2 else "analogy" if len(cells) == 4 else None


def _read_table(path: Path, task: Task | None, languages: _Codes) -> tuple[Task, list[Item]]:
    def is_valid_row(cells: Cells) -> bool:
        has_rating = len(cells) > 2 and sum(map(is_number, cells)) == 1  # in any column
        return bool(_detect_task(cells)) or has_rating or (task == "choice" and len(cells) > 2)

    table = Table(path, _ROW_FORMATS, is_valid_row, _SEPARATORS)
    header = table.pop_header(lambda row: bool(_find_word_columns(row, languages)))
    counts = Counter(filter(None, map(_detect_task, table.sample[::-1])))
    task = task or (counts.most_common(1)[0][0] if counts and not header else "similarity")
    if task == "analogy":
        return task, _read_fixed_rows(table, 4)
    header = header or table.pop_header(lambda row: is_header(row, languages) or "matchA" in row)
    if task in ("translation", "bitext"):
        if _is_reversed(header, languages):
            raise InputError(f"{path}: its header has the languages reversed; set --languages")
        return task, _read_fixed_rows(table, 2)
    if task == "choice":
        return task, [_parse_question(table, cells) for cells in table]
    if "matchA" in header or "String1" in header:
        task = "entity"
    return task, _read_rated_pairs(table, header, languages)


def _read_fixed_rows(table: Table, width: int) -> list[Item]:
    items = []
    for cells in table:
        if width == 4 and cells[0].startswith(":"):  # a section of analogies
            continue
        if len(cells) != width:
            raise table.make_error(f"has {len(cells)} columns", f"give {width} on every row")
        items.append(Item(tuple(cells)))
    return items


def _parse_question(table: Table, cells: Cells) -> Item:
    """Parse a word choice row, whose optional last cell is the answer's 1-based number."""
    answer = table.parse_number(cells.pop()) if is_number(cells[-1]) else 1
    if len(cells) < 3 or answer not in range(1, len(cells)):
        remedy = "give a word, candidates and the answer's number"
        raise table.make_error("is not a word choice", remedy)
    return Item(tuple(cells), answer - 1)


def _is_reversed(header: Cells, languages: _Codes) -> bool:
    return tuple(classify_header(h, languages) for h in header) == languages[::-1] != languages


def _find_word_columns(header: Cells, languages: _Codes) -> list[int]:
    """Return the two word columns' indices if `header` names them and the rating, else []."""
    headings = [classify_header(cell, languages) for cell in header[:20]]
    words = [n for n, name in enumerate(headings) if name not in (None, "weight", "relation")]
    if len(words) != 2 or "weight" not in headings or any(map(is_number, header)):
        return []
    first, second = (header[n] for n in words)
    is_swapped = (first[-1], second[-1]) == ("2", "1") or _is_reversed([first, second], languages)
    return words[::-1] if is_swapped else words


def _read_rated_pairs(table: Table, header: Cells, languages: _Codes) -> list[Item]:
    is_wikisim = "matchA" in header  # a word, a page id and a title, twice
    columns = [2, 5] if is_wikisim else _find_word_columns(header, languages) or [0, 1]
    rating_column = _find_rating_column(table, header, range(6) if is_wikisim else columns)
    items = []
    for cells in table:
        pair = pick_cells(cells, columns)
        if len(cells) <= rating_column or not all(pair):
            raise table.make_error("lacks a word or the score", _GIVE_PAIR)
        if "String1" in header:  # WikiSRS: titles in lower case, then names that mostly restore it
            names = zip(pair, cells[2:4], strict=True)
            pair = [name if name.lower() == t.replace("_", " ") else t for t, name in names]
        if not (is_wikisim and "null" in pair):
            items.append(Item(tuple(pair), table.parse_number(cells[rating_column])))
    if all(_PART_OF_SPEECH.search(word) for item in items for word in item.words):  # MEN's `cat-n`
        return [Item(tuple(word[:-2] for word in words), value) for words, value in items]
    return items


def _find_rating_column(table: Table, header: Cells, word_columns: Sequence[int]) -> int:
    """Return the index of the column headed score or mean, else of the first numeric one."""
    rows = table.sample
    cells = [(n, cell) for row in rows for n, cell in enumerate(row) if n not in word_columns]
    counts = Counter(column for column, cell in cells if is_number(cell))
    if not (numeric := sorted(column for column in counts if 2 * counts[column] > len(rows))):
        remedy = "or a header row that calls the columns word1, word2 and score"
        raise table.make_error("has no column of scores after its words", f"{_GIVE_PAIR}, {remedy}")
    is_integral = all(cell.isdecimal() for _, cell in cells)
    if table.separator == "," and is_integral and max(map(len, rows)) == 4 > len(header):
        raise table.make_error("decimal commas split its scores in two", "use points")
    named = (n for n in numeric if n < len(header) and classify_header(header[n]) == "weight")
    return next(named, numeric[0])
