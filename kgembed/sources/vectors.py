"""Streams word2vec binary and text, GloVe and fastText's .vec, detected from the first bytes."""

import logging
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress, takewhile
from statistics import mode
from typing import IO, NamedTuple

import numpy as np

from kgembed.core.arrays import Floats, Longs
from kgembed.core.errors import InputError
from kgembed.core.strings import StringTable
from kgembed.io.streams import StrPath, open_binary, reject_other_formats
from kgembed.sources._vector_rows import parse_binary_rows, parse_text_rows
from kgembed.sources.vector_keys import KeyConverter, get_tag_warning

log = logging.getLogger(__name__)

MAX_ROW_BYTES = 1 << 20
MAX_VALUE = 1e15  # above this, a squared norm overflows float32
_CHUNK_BYTES = 1 << 19  # small, so that its copies stay in the CPU cache
# A word that ends in this, unlike the `2.0` of `web 2.0`, includes a surplus vector component.
_SURPLUS_NUMBER = re.compile(rb"[ \t]-?\d\.\d{3,}(?:e-?\d+)?$")
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
MAX_DIMENSIONS = 16_384
_SAMPLE_ROWS = 50
_COUNT_LINE = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*\n")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_COLUMN_NAME = re.compile(rb'"?([A-Za-z_]*)(\d{1,5})"?')  # 0, dim_0 or "V1"
_MIN_UNAMBIGUOUS_COLUMNS = 8  # no real vector has this many consecutive integers
_OLD_MAC_LINE = re.compile(rb"[^\r\n]*\d ?\r+[^\r\n]")
_PRINTABLE_ROW = re.compile(rb"[^ ]* [\t\r -~]{12,}")
_FORMAT_REMEDY = "give a word2vec, GloVe or fastText .vec file"
_OTHER_FLOATS = {2: "float16 or bfloat16", 8: "float64"}  # by bytes per number
_BINARY_KEY = re.compile(rb"[\r\n]*([^\0- ]+) ")
_PROBED_ROWS = 5


@contextmanager
def open_vectors(path: StrPath, language: str, limit: int | None = None) -> Iterator[VectorFile]:
    """Open a vector file whose words are in `language`, to read at most `limit` rows."""
    with open_binary(path) as stream:
        yield VectorFile(path, stream, language, limit)


class VectorFile:
    """A single-pass reader of an open vector file."""

    def __init__(self, path: StrPath, stream: IO[bytes], language: str, limit: int | None) -> None:
        self._path, self._stream, self._limit = path, stream, limit
        self._head = stream.read(MAX_ROW_BYTES)
        self._layout = detect_layout(path, self._head)
        self._rows_read = self._repaired_count = 0
        self._converter = KeyConverter(language, self._layout.is_tabbed)
        self.dimensions, self.declared_rows = self._layout.dimensions, self._layout.row_count
        self.is_binary = self._layout.is_binary
        self.keys = StringTable()  # those that `blocks` has yielded
        self.offsets: list[Longs] = []  # if binary: each block's vectors in the stream, in bytes

    def blocks(self) -> Iterator[tuple[list[str], Floats]]:
        """Yield distinct keys and their (len(keys), dimensions) float32 vectors, in file order."""
        seen = self.keys
        if self._layout.has_column_names:
            log.info(f"{self._path}: its first line names the columns, and is skipped")
        for words, vectors, offsets in self._read_raw_blocks():
            keys, seen_count = self._converter.make_keys(self._decode_words(words)), len(seen)
            if not seen_count and (warning := get_tag_warning(keys)):
                log.warning(f"{self._path}: {warning}")
            indices = seen.add_all(keys)
            if len(seen) - seen_count < len(keys):
                # The index of a new key exceeds all earlier indices.
                is_new = indices > np.maximum.accumulate(np.r_[seen_count - 1, indices[:-1]])
                keys, vectors = list(compress(keys, is_new)), vectors[is_new]
                offsets = offsets[is_new]
            self.offsets.append(offsets)
            yield keys, vectors
        self._converter.check_prefixes(self._path, self._rows_read)
        if count := self._rows_read - len(seen):
            log.warning(f"{self._path}: {count:,} rows repeat a key; the first of each is kept")
        if count := self._repaired_count:
            log.warning(f"{self._path}: {count:,} keys are not UTF-8 and were repaired")

    def _read_raw_blocks(self) -> Iterator[tuple[list[bytes], Floats, Longs]]:
        data, position = self._head[self._layout.start :], self._layout.start
        while self._rows_read != self._limit:
            # A number takes four bytes, or as text at least two.
            capacity = 1 + len(data) // (self.dimensions * (4 if self.is_binary else 2))
            if self._limit:
                capacity = min(capacity, self._limit - self._rows_read)
            vectors = np.empty((capacity, self.dimensions), np.float32)
            offsets = np.zeros(len(vectors), np.int64)
            if self.is_binary:
                words, consumed = parse_binary_rows(data, vectors, offsets)
            else:
                words, consumed = parse_text_rows(data, vectors)
            offsets += position
            data, position = data[consumed:], position + consumed
            if words:
                self._check_rows(words, vectors[: len(words)])
                self._rows_read += len(words)
                yield words, vectors[: len(words)], offsets[: len(words)]
            elif not self.is_binary and b"\n" in data:
                line = data.partition(b"\n")[0]
                problem = f"ends in {count_numbers(line):,} numbers, not {self.dimensions:,}"
                raise self._make_error(0, f"{_quote_text(line)} {problem}")
            elif len(data) > MAX_ROW_BYTES:
                raise self._make_error(0, f"longer than the limit of {MAX_ROW_BYTES >> 20} MiB")
            elif more := self._stream.read(_CHUNK_BYTES):
                data += more
            elif data and not self.is_binary:
                data += b"\n"  # the last line may lack its newline
            else:
                self._check_end(data)
                return

    def _check_rows(self, words: list[bytes], vectors: Floats) -> None:
        if not (vectors.min() > -MAX_VALUE and vectors.max() < MAX_VALUE):
            row, column = np.argwhere(~(np.abs(vectors) < MAX_VALUE))[0]
            hint = ", or a key with a space has shifted the row" if self.is_binary else ""
            value = vectors[row, column]
            raise self._make_error(row, f"{_quote_text(words[row])} holds {value:g}{hint}")
        # A second space four bytes later would parse as a first component of about 1e-19.
        if self.is_binary and (row := vectors.view(np.uint8)[:, 3].tobytes().find(b" ")) >= 0:
            raise self._make_error(row, f"key {_quote_text(words[row])}... has a space")
        for row, word in enumerate([] if self.is_binary else words):
            # Where a tab ends the word, `Pi 3.1416` is a name.
            if _SURPLUS_NUMBER.search(word) and (b"\t" in word or not self._layout.is_tabbed):
                raise self._make_error(row, f"has more than {self.dimensions:,} numbers")

    def _check_end(self, remainder: bytes) -> None:
        declared, found = self._layout.row_count, self._rows_read
        if declared is not None and declared != found:
            remedy = "download or copy it again" if found < declared else "correct that line"
            problem = f"its first line says {declared:,} rows but it has {found:,}"
            raise InputError(f"{self._path}: {problem}; {remedy}")
        if remainder.strip():
            raise self._make_error(0, f"{len(remainder):,} bytes follow its {found:,} rows")
        if not found:
            raise InputError(f"{self._path}: has no rows; give a file of vectors")

    def _make_error(self, row_in_block: int, problem: str) -> InputError:
        row = self._rows_read + row_in_block + 1
        return InputError(f"{self._path}, row {row:,}: {problem}; fix it or get the file again")

    def _decode_words(self, words: list[bytes]) -> list[str]:
        # word2vec truncates long words at a byte count; HDF5 strings cannot contain NUL.
        texts = [word.decode("utf-8", "replace") for word in words]
        if "\ufffd" in (joined := "".join(texts)) or "\0" in joined:
            texts = [text.replace("\0", "\ufffd") for text in texts]
            self._repaired_count += sum(map(bytes.__ne__, map(str.encode, texts), words))
        if self._layout.has_column_names:  # table writers quote words with spaces or quotes
            return [t[1:-1].replace('""', '"') if _QUOTED.fullmatch(t) else t for t in texts]
        return texts


def _quote_text(text: bytes) -> str:
    return repr(text[:30].decode(errors="replace"))


class Layout(NamedTuple):
    """The layout of a vector file. `start` is the byte offset of its first row."""

    is_binary: bool
    row_count: int | None
    dimensions: int
    start: int
    is_tabbed: bool = False  # a tab after the word, spaces between numbers (wikipedia2vec)
    has_column_names: bool = False  # in a line before `start`


def detect_layout(path: StrPath, head: bytes) -> Layout:
    """Return the layout of the file that begins with `head`, or raise an `InputError`."""
    reject_other_formats(path, head, "vectors")
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    if counts := _COUNT_LINE.match(head, start):
        start = counts.end()
    elif _OLD_MAC_LINE.match(head, start):
        raise InputError(f"{path}: its lines end in CR alone; save it with LF or CRLF line ends")
    lines = list(filter(bytes.strip, head[start:].split(b"\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]))
    width = mode(map(count_numbers, lines)) if lines else 0
    if not counts:  # as in GloVe
        has_names = _check_uncounted(path, lines, width)
        start = head.index(lines[0], start) + len(lines[0]) + 1 if has_names else start
        is_tabbed = not has_names and lines[0].count(b"\t") == 1
        layout = Layout(False, None, width, start, is_tabbed, has_names)
    else:
        row_count, dimensions = map(int, counts.groups())
        is_binary = _is_binary(path, head[start:], row_count, dimensions)
        layout = Layout(is_binary, row_count, dimensions, start)
        if not is_binary and width > dimensions and row_count > 2:
            problem = f"says {dimensions:,} dimensions but its rows have {width:,} numbers"
            raise InputError(f"{path}: its first line {problem}; correct that line")
    if not 0 < layout.dimensions <= MAX_DIMENSIONS:
        problem = f"{layout.dimensions:,} dimensions, outside the limits of 1 to {MAX_DIMENSIONS:,}"
        raise InputError(f"{path}: has {problem}; {_FORMAT_REMEDY}")
    return layout


def count_numbers(line: bytes) -> int:
    """Count the numeric fields at the end of `line`, reserving one field for the word."""
    fields = line.split()[0 if line[:1].isspace() else 1 :]  # the word may be a space
    return len(list(takewhile(_NUMBER.fullmatch, reversed(fields))))


def _is_binary(path: StrPath, data: bytes, row_count: int, dimensions: int) -> bool:
    """Whether the rows `data` are binary. Their length shows the type, which must be float32."""
    first_line = data.lstrip(b"\r\n").partition(b"\n")[0]
    # Binary floats neither parse as two numbers nor form long printable runs.
    if count_numbers(first_line) >= min(dimensions, 2) or _PRINTABLE_ROW.fullmatch(first_line):
        return False
    sizes = (size for size in (4, 2, 8) if _has_binary_rows(data, row_count, size * dimensions))
    if name := _OTHER_FLOATS.get(next(sizes, 4)):
        problem = f"holds {name} numbers, but word2vec's binary format has float32"
        raise InputError(f"{path}: {problem}; save the vectors as float32 or as text")
    return True


def _has_binary_rows(data: bytes, row_count: int, vector_bytes: int) -> bool:
    """Whether `data` starts with UTF-8 keys that are each followed by `vector_bytes` bytes."""
    offset = 0
    for _ in range(min(row_count, _PROBED_ROWS)):
        key = _BINARY_KEY.match(data, offset)
        if not key or "\ufffd" in key[1].decode(errors="replace"):
            return False
        offset = key.end() + vector_bytes
    return offset <= len(data) and (row_count > _PROBED_ROWS or not data[offset:].strip())


def _check_uncounted(path: StrPath, lines: list[bytes], dimensions: int) -> bool:
    """Check the first `lines` of a file without counts. True if pandas or R wrote a header."""
    if dimensions < 2:
        problem = "has no rows of a word and its numbers" if lines else "is empty"
        raise InputError(f"{path}: {problem}; {_FORMAT_REMEDY}")
    words = [line.split()[0] for line in lines]
    if all(map(_NUMBER.fullmatch, words)) and any(word.startswith(b"-") for word in words):
        raise InputError(f"{path}: its rows have numbers but no words; {_FORMAT_REMEDY}")
    names = list(filter(None, map(_COLUMN_NAME.fullmatch, lines[0].split()[-dimensions:])))
    numbers = [int(name[2]) for name in names]  # `word 0 1 2`, or `V1 V2 V3`
    if len(lines) < 2 or numbers not in ([*range(dimensions)], [*range(1, dimensions + 1)]):
        return False
    has_fractions = all(b"." in field for field in lines[1].split()[-dimensions:])
    is_header = has_fractions or dimensions >= _MIN_UNAMBIGUOUS_COLUMNS or bool(names[0][1])
    if is_header and len(lines[0].split()) + lines[0][:1].isspace() > dimensions + 1:
        remedy = "keep only the words (in pandas, save it with index=False)"
        raise InputError(f"{path}: has several columns before the numbers; {remedy}")
    return is_header
