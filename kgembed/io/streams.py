"""Opens resource tables and input files, compressed or not."""

import io
import os
import re
import sys
import tomllib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import IO, Any, cast

from kgembed.core import progress
from kgembed.core.errors import InputError, KgembedError, format_excerpt
from kgembed.core.libraries import require_library
from kgembed.io import codecs
from kgembed.io.chunks import Chunk, get_first_line

type StrPath = str | os.PathLike[str]

MAX_LINE_BYTES = 64 << 20
_BUFFER_BYTES = 1 << 20


class BlockStream(io.RawIOBase):
    """A readable file object over an iterable of byte blocks."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._remainder = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._remainder or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(block))
        buffer[:count], self._remainder = block[:count], block[count:]
        return count


@cache
def read_resource(name: str) -> dict[str, Any]:
    """Parse the TOML file `name` of `resources/`. The cached result must not be modified."""
    return tomllib.loads((files("kgembed.resources") / name).read_text("utf-8"))


def reject_other_formats(path: StrPath, head: bytes, reader: str) -> None:
    """Raise an `InputError` if `head` starts a format that `reader` is given by mistake."""
    table = read_resource("file_signatures.toml")[reader]
    for other in table["formats"]:
        if re.match(other["pattern"].encode(), head, re.DOTALL):
            raise InputError(f"{path}: is {other['name']}; {(table | other)['remedy']}")


@contextmanager
def convert_errors(problem: str, remedy: str, *types: type[Exception]) -> Iterator[None]:
    """Raise a library's error of one of `types` as an `InputError`: `problem (error); remedy`."""
    try:
        yield
    except KgembedError, MemoryError:
        raise
    except types as error:
        reason = format_excerpt(error) or type(error).__name__
        raise InputError(f"{problem} ({reason}); {remedy}") from error


def require_file(path: StrPath) -> Path:
    """Return `path` if it is a readable file, else raise `InputError`."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a directory; give the file inside it")
    if not path.exists():
        raise InputError(f"{path}: no such file; check the path")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: permission denied; make it readable")
    return path


def _open_zip_member(path: Path, file: IO[bytes]) -> IO[bytes]:
    import zipfile

    with convert_errors(f"{path}: cannot be unzipped", "download it again", Exception):
        archive = zipfile.ZipFile(file)
        names = [name for name in archive.namelist() if not re.match("__MACOSX/|.*/$", name)]
        if len(names) == 1:
            return archive.open(names[0])
    raise InputError(f"{path}: is a zip of {len(names)} files; unpack it and give one of them")


def _decompress_file(
    path: Path, file: io.BufferedReader, threads: int
) -> Iterator[tuple[bytes, int]]:
    """Decompress `file` according to its magic number. Yields (block, offset reached in `file`)."""
    codec = codecs.detect_codec(file.peek())
    if codec == "bzip2" and file.seekable():
        with require_library(f"{path}: a bzip2 file", "indexed_bzip2"):
            import indexed_bzip2

        # Not by its path, which on Windows would have to fit the ANSI code page.
        with indexed_bzip2.open(file, parallelization=threads) as reader:
            while block := reader.read(_BUFFER_BYTES):
                yield block, reader.tell_compressed() // 8
            offsets = reader.block_offsets()
        codecs.check_bzip2_boundaries(file, offsets)  # it skips a stream with a damaged header
        return
    source = _open_zip_member(path, file) if codec == "zip" else file
    blocks = iter(partial(source.read, codecs.READ_BYTES), b"")
    for block in blocks if codec in (None, "zip") else codecs.decompress_streams(codec, blocks):
        yield block, file.tell() if file.seekable() else 0


def _read_blocks(name: StrPath, threads: int) -> Generator[bytes]:
    """Yield the data of the file `name`, report the progress, and raise only `InputError`."""
    path = require_file(name)
    task = progress.track_task(f"Reading {path.name}", path.stat().st_size)
    output_bytes = reported_offset = 0
    with path.open("rb") as file, task as advance:
        try:
            for block, offset in _decompress_file(path, file, threads):
                advance(offset - reported_offset)
                reported_offset, output_bytes = offset, output_bytes + len(block)
                yield block
        except KgembedError:
            raise
        except Exception as error:  # each decompressor has error classes of its own
            problem = f"cut off or damaged after {output_bytes:,} decompressed bytes"
            raise InputError(f"{path}: {problem}; download or copy it again") from error


@contextmanager
def open_binary(path: StrPath, threads: int = 1) -> Iterator[io.BufferedReader]:
    """Open `path`, decompressing gzip, bzip2, xz, zstd or zip, and report the progress."""
    blocks = path.read_blocks() if isinstance(path, Chunk) else _read_blocks(path, threads)
    with closing(blocks):
        yield io.BufferedReader(BlockStream(blocks), _BUFFER_BYTES)


def read_byte_lines(path: StrPath) -> Iterator[tuple[int, bytes]]:
    """Yield (line number from 1, line) for `path`, with the line terminators."""
    with open_binary(path) as stream:
        lines = iter(partial(stream.readline, MAX_LINE_BYTES), b"")
        for number, line in enumerate(lines, get_first_line(path)):
            if len(line) == MAX_LINE_BYTES:
                raise _make_length_error(path, number)
            yield number, line


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield (line number from 1, line) for `path`, without a BOM or line terminators."""
    with open_binary(path) as stream:
        yield from decode_lines(stream, path)


def read_stdin_lines(name: str) -> Iterator[tuple[int, str]]:
    """`read_lines` for stdin, called `name` in errors. A line is yielded as soon as it arrives."""
    blocks = iter(cast(io.BufferedIOBase, sys.stdin.buffer).read1, b"")
    return decode_lines(io.BufferedReader(BlockStream(blocks)), name)


def decode_lines(
    stream: io.BufferedReader, name: StrPath, newline: str | None = None
) -> Iterator[tuple[int, str]]:
    """`read_lines` for an open stream: UTF-8, or a spreadsheet's "Unicode text" with its BOM."""
    is_utf16 = stream.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    text = io.TextIOWrapper(stream, "utf-16" if is_utf16 else "utf-8-sig", newline=newline)
    lines, number = iter(partial(text.readline, MAX_LINE_BYTES), ""), get_first_line(name) - 1
    try:
        for number, line in enumerate(lines, get_first_line(name)):
            if len(line) == MAX_LINE_BYTES:
                raise _make_length_error(name, number)
            yield number, line.removesuffix("\n")
    except UnicodeDecodeError as error:
        number += len((error.object[: error.start] + b".").splitlines())  # it decodes ahead
        raise InputError(
            f"{name}, line {number}: not UTF-8; save the file as UTF-8 (in Excel, Save As "
            '"CSV UTF-8"; in LibreOffice, with the character set UTF-8)'
        ) from error


def _make_length_error(path: StrPath, number: int) -> InputError:
    problem = f"line {number}: longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
    return InputError(f"{path}, {problem}; check that this is the right kind of file")
