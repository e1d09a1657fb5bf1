"""Reads a format whose lines can be parsed independently, as a whole or in chunks."""

from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kgembed.io.chunks import Chunk, split_file
from kgembed.io.streams import MAX_LINE_BYTES, StrPath, open_binary
from kgembed.sources.records import Record
from kgembed.sources.report import require_records

STREAMED_CHUNK_BYTES = 8 << 20  # size of a chunk that is sent to a worker decompressed
_SNIFFED_BYTES = 1 << 20


class LineFormat(NamedTuple):
    """`read` parses a file or chunk, and returns the state that it cannot resolve within it.

    `finish` takes the file's path and the states of all chunks, and yields the remaining records.
    """

    read: Callable[[StrPath], Generator[Record, None, Any]]
    remedy: str  # for the error about a file without facts
    finish: Callable[[StrPath, list[Any]], Iterable[Record]] = lambda path, states: ()
    accepts_head: Callable[[bytes], bool] = bool  # called with the file's first bytes

    def read_file(self, path: StrPath) -> Iterator[Record]:
        """Yield the records of `path`, read as a single chunk."""

        def read_records() -> Iterator[Record]:
            state = yield from self.read(path)
            yield from self.finish(path, [state])

        return require_records(read_records(), path, self.remedy)

    def can_split(self, path: Path) -> bool:
        """Whether `path` can be split at line ends: false for UTF-16 or one very long line."""
        with open_binary(path) as stream:
            head = stream.read(_SNIFFED_BYTES)
        return b"\n" in head and b"\0" not in head[:4] and self.accepts_head(head)


def split_lines(path: Path) -> Iterator[Chunk]:
    """Split `path` into chunks. They are decompressed here if workers cannot do that."""
    if chunks := split_file(path):
        yield from chunks
        return
    with open_binary(path) as stream:
        first_line = 1
        while text := stream.read(STREAMED_CHUNK_BYTES) + stream.readline(MAX_LINE_BYTES):
            yield Chunk(str(path), path, range(0), None, text, first_line=first_line)
            first_line = 2
