"""Streams pairs of translated sentences from a table, a TMX file or two line-aligned files."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from kgembed.core.errors import InputError
from kgembed.io.streams import convert_errors, decode_lines, open_binary, require_file
from kgembed.language.languages import get_wikimedia_code
from kgembed.sources.report import count_rows, count_skipped
from kgembed.sources.table_headers import classify_row, is_header
from kgembed.sources.tables import QUOTE_REMEDY, SEPARATORS, Table, pick_cells

type Pair = tuple[str, str]
type _NumberedPairs = Iterator[tuple[int | None, str, str]]  # each with its line number

MAX_SENTENCE_CHARACTERS = 1500
_CODEC_SUFFIXES = {"gz", "bz2", "xz", "zst"}
_TABLE_SUFFIXES = {"tsv", "csv", "tmx", "xlsx"}
_LETTER = re.compile(r"[^\W\d]")
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def find_pair_files(path: Path, languages: Sequence[str]) -> list[Path]:
    """Return two line-aligned files if `path` is one of them or their prefix, else `[path]`."""
    siblings = sorted(entry.name for entry in path.parent.glob("*") if entry.is_file())
    names = _find_sides(path.name, siblings, languages)
    return [require_file(file) for file in [path.with_name(name) for name in names] or [path]]


def _find_sides(name: str, candidates: list[str], languages: Sequence[str]) -> list[str]:
    """Return the `candidates` that equal `name` but for each of `languages`: `x.de-en.de.gz`."""

    def split_language(file_name: str) -> tuple[list[str], str | None]:
        parts = [part for part in file_name.split(".") if part not in _CODEC_SUFFIXES]
        for index in reversed(range(len(parts))) if _TABLE_SUFFIXES.isdisjoint(parts) else ():
            # `de-en` names a pair, but `pt_BR` a language.
            if "-" not in parts[index] and (code := get_wikimedia_code(parts[index])) in languages:
                return parts[:index] + parts[index + 1 :], code
        return parts, None

    (stem, language), sides = split_language(name), {}
    for candidate in sorted(candidates, key=name.__eq__):
        if (found := split_language(candidate))[0] == stem:
            sides[found[1]] = candidate
    if sides.keys() >= set(languages) and sides.get(None) != name:
        return [sides[code] for code in languages]
    if name in candidates and language and name.endswith(f".{language}"):
        missing = min(set(languages) - {language})
        raise InputError(f"{name}: has no file of the same name in {missing}; put that beside it")
    return []


def read_sentence_pairs(files: Sequence[Path], languages: Sequence[str]) -> Iterator[Pair]:
    """Yield the usable pairs of `files`, from `find_pair_files`, and count the skipped ones."""
    count = 0
    for line, *sides in _read_all_pairs(files, languages):
        first, second = (" ".join(side.split()) for side in sides)
        if not (_LETTER.search(first) and _LETTER.search(second)):
            reason = "pairs with a side that is empty or has no letter"
        elif max(len(first), len(second)) > MAX_SENTENCE_CHARACTERS:
            reason = f"pairs above the limit of {MAX_SENTENCE_CHARACTERS:,} characters"
        elif first.casefold() == second.casefold():
            reason = "pairs whose sides are copies"
        else:
            count += 1
            yield first, second
            continue
        count_skipped(reason, first or second, line, is_expected=True)
    if not count:
        raise InputError(f"{files[0]}: has only empty, copied or overlong pairs; give translations")


def _read_all_pairs(files: Sequence[Path], languages: Sequence[str]) -> _NumberedPairs:
    path = files[0]
    if len(files) == 2:
        with open_binary(path) as first, open_binary(files[1]) as second:
            yield from _zip_lines({str(path): first, str(files[1]): second})
    elif path.suffix.lower() == ".zip" and zipfile.is_zipfile(path) and ".tmx" not in path.suffixes:
        yield from _read_archive(path, languages)
    elif {".tmx", ".xml"} & {suffix.lower() for suffix in path.suffixes}:
        yield from _read_tmx(path, languages)
    else:
        yield from _read_table(path, languages)


def _read_archive(path: Path, languages: Sequence[str]) -> _NumberedPairs:
    """Read a zip file of OPUS, which holds two line-aligned files and a licence."""
    problem, errors = f"{path}: cannot be unzipped", (zipfile.BadZipFile, zlib.error, RuntimeError)
    with convert_errors(problem, "download it again", *errors), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        sides = next(filter(None, (_find_sides(name, names, languages) for name in names)), [])
        streams = {f"{path}, {name}": io.BufferedReader(archive.open(name)) for name in sides}  # type: ignore[type-var]
        yield from _zip_lines(streams) if streams else _read_table(path, languages)


def _zip_lines(streams: dict[str, io.BufferedReader[Any]]) -> _NumberedPairs:
    # Corpora have stray carriage returns inside their lines.
    sides = [
        decode_lines(stream, name, "\n" if b"\n" in stream.peek() else None)
        for name, stream in streams.items()
    ]
    count = 0
    for (line, first), (other_line, second) in zip_longest(*sides, fillvalue=(0, "")):
        if line and other_line:
            yield (count := line), first, second
        elif (first + second).strip():
            longer, shorter = list(streams)[:: 1 if line else -1]
            total = line + other_line + sum(1 for side in sides for _ in side)
            raise InputError(
                f"{shorter}: has {count:,} lines, but {longer} has {total:,}, so their lines are "
                "not aligned; download or export both again"
            )
    count_rows(count, "lines")


def _read_table(path: Path, languages: Sequence[str]) -> _NumberedPairs:
    expected = "a sentence and its translation"
    table = Table(path, expected, lambda cells: len(cells) > 1, SEPARATORS[:-1])
    header = table.pop_header(lambda cells: is_header(cells, tuple(languages)))
    width = len(header) or Counter(max(len(row), 2) for row in table.sample).most_common(1)[0][0]
    if sum(len(row) > width for row in table.sample) > len(table.sample) // 10 + 1:
        raise InputError(f"{path}: its rows differ in their number of columns; {QUOTE_REMEDY}")
    texts = Counter(i for row in table.sample for i, cell in enumerate(row) if _LETTER.search(cell))
    columns = sorted(range(width), key=lambda index: 2 * texts[index] < len(table.sample))[:2]
    if set(languages) <= set(labels := classify_row(header, tuple(languages))):
        columns = list(map(labels.index, languages))
    for cells in table:
        if len(cells) > width:
            table.skip_row(f"rows with more than {width} columns", cells)
        else:
            first, second = pick_cells(cells, columns)
            yield table.line, first, second


def _read_tmx(path: Path, languages: Sequence[str]) -> _NumberedPairs:
    def read_text(element: ElementTree.Element) -> str:
        """Of the inline elements only `hi` has text. The others hold formatting codes."""
        inner = ((read_text(e) if e.tag.endswith("hi") else "") + (e.tail or "") for e in element)
        return (element.text or "") + "".join(inner)

    found, parents = set[str](), []
    errors = SyntaxError, LookupError, ValueError, RecursionError
    problem = f"{path}: is not well-formed XML"
    with convert_errors(problem, "export it again", *errors), open_binary(path) as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if event == "start":
                parents.append(element)
            elif parents.pop().tag.rpartition("}")[2] == "tu" and parents:
                texts = {
                    get_wikimedia_code(tag) or tag: read_text(segment)
                    for variant in element.findall("{*}tuv")
                    for tag in [variant.get(_XML_LANGUAGE) or variant.get("lang", "")]
                    for segment in variant.findall("{*}seg")
                }
                found.update(texts)
                parents[-1].clear()  # so that memory stays constant
                count_rows(1, "records")
                yield None, texts.get(languages[0], ""), texts.get(languages[1], "")
    if missing := set(languages) - found:
        raise InputError(
            f"{path}: has no segment in {min(missing)}; give --parallel two of its languages "
            f"({', '.join(sorted(found)) or 'none, so it is not TMX'})"
        )
