"""Splits a large file into chunks, which workers decompress and parse independently."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgembed.core import progress
from kgembed.core.errors import InputError
from kgembed.io.codecs import ChunkCodec, detect_chunk_codec

if TYPE_CHECKING:  # queries open files too, and should not pay for this import
    from kgembed.parallel.workers import Workers

MIN_CHUNK_BYTES, MAX_CHUNK_BYTES = 4 << 20, 32 << 20  # as stored on disk
_TARGET_CHUNK_COUNT = 256  # per file, within those limits
_MAX_MEMBER_BYTES = 512 << 20  # a gzip file with a larger first member is not split


@dataclass
class Chunk:
    """A path-like range of a file, of which `open_binary` yields only whole records.

    The bytes up to its first `separator` belong to the previous chunk, so no record is split.
    """

    name: str  # for messages
    path: Path  # absolute, since a cluster has another working directory
    bit_range: range
    codec: ChunkCodec | None
    text: bytes = field(default=b"", repr=False)  # whole records, if `codec` is None
    separator: bytes = b"\n"
    envelope: tuple[bytes, bytes] = (b"", b"")  # header and footer that complete a document
    first_line: int = 1  # 2 in a later chunk, until the lines before it have been counted
    line_count: int = 0  # read so far

    def __fspath__(self) -> str:
        return self.name

    __str__ = __fspath__

    def read_blocks(self) -> Generator[bytes]:
        """Yield the decompressed bytes."""
        import numpy as np  # counts faster than `bytes`, but `kgembed --version` need not load it

        self.line_count = 0
        for block in self._read_records(self.codec) if self.codec else [self.text]:
            self.line_count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            yield block

    def _read_records(self, codec: ChunkCodec) -> Iterator[bytes]:
        if not self.path.exists():
            remedy = "put it in a directory that all machines have under the same path"
            raise InputError(f"a worker cannot see {self.path}; {remedy}")
        start, stop = self.bit_range.start, self.bit_range.stop
        head: list[bytes] = []  # the rest of the block that has the first separator, if any
        overflow: list[bytes] = []  # likewise, after `stop`
        with self.path.open("rb") as file:
            following = codec.decompress(file, stop, 8 * self.path.stat().st_size)
            tail = self._read_to_separator(following, overflow)
            blocks = chain(codec.decompress(file, start, stop), tail)
            try:
                if start:
                    deque(self._read_to_separator(blocks, head), maxlen=0)
                    yield from (self.envelope[0], *head)
                yield from blocks
            except Exception as error:  # each decompressor has error classes of its own
                problem = f"cut off or damaged after {start // 8:,} bytes"
                raise InputError(f"{self}: {problem}; download or copy it again") from error
        if overflow or (start and not head):
            yield self.envelope[1]

    def _read_to_separator(self, blocks: Iterator[bytes], rest: list[bytes]) -> Iterator[bytes]:
        """Yield `blocks` through the first separator. The rest of its block goes to `rest`."""
        carry = b""  # a separator may span two blocks
        for block in blocks:
            if (offset := (text := carry + block).find(self.separator)) >= 0:
                end = offset + len(self.separator) - len(carry)
                rest.append(block[end:])
                yield block[:end]
                return
            yield block
            carry = text[max(0, len(text) - len(self.separator) + 1) :]


def get_first_line(path: object) -> int:
    """Get the line number at which the file or chunk `path` starts."""
    return path.first_line if isinstance(path, Chunk) else 1


def split_file(path: Path, **fields: Any) -> Iterator[Chunk] | None:
    """Split `path` into two or more chunks with `fields`. None if it is small or unsplittable."""
    end = 8 * (size := path.stat().st_size)
    step = 8 * min(max(size // _TARGET_CHUNK_COUNT, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES)
    limit = min(end - step // 2, step + 8 * _MAX_MEMBER_BYTES)
    with path.open("rb") as file:
        codec = detect_chunk_codec(file)
        if not codec or not any(codec.find_boundaries(file, step, limit)):
            return None

    def iter_chunks(start: int = 0) -> Iterator[Chunk]:
        template = Chunk(str(path), path.absolute(), range(end), codec, **fields)
        with path.open("rb") as file, progress.track_task(f"Reading {path.name}", size) as advance:
            while start < end:
                stop = next(codec.find_boundaries(file, start + step, end), end)
                yield replace(template, bit_range=range(start, stop), first_line=2 if start else 1)
                advance((stop - start) / 8)
                start = stop

    return iter_chunks()


def map_chunks[Result](
    function: Callable[[Chunk], Result], chunks: Iterable[Chunk], workers: Workers
) -> Iterator[tuple[int, Result]]:
    """Map `function` over `chunks` in order. Yields (offset to add to line numbers, result)."""

    def catch_input_error(chunk: Chunk) -> tuple[Chunk, Result | InputError]:
        try:
            result = function(chunk)
        except InputError as error:
            return chunk, error
        return replace(chunk, text=b""), result

    line = 1
    for chunk, result in workers.map(catch_input_error, chunks):
        if isinstance(result, InputError):
            function(replace(chunk, first_line=line))  # fails again, with the right line number
            raise result
        yield line - chunk.first_line, result
        line += chunk.line_count
