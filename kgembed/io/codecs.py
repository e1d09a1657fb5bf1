"""Detects and decompresses codecs, and finds split points in plain, gzip and bzip2 files.

The libraries' file classes treat a damaged stream header, or a run of zeros, as end of file or
as padding, and so return truncated data without an error. Here, every byte must be in a stream.

Reading can start at any byte, gzip member or bzip2 block. Offsets are in bits, since bzip2 blocks
are not byte-aligned.
"""

import bz2
import io
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import IO, Any, NamedTuple

READ_BYTES = 1 << 17
MAGIC_BYTES = 6
_MAGIC_NUMBER = re.compile(  # pzstd starts with a skippable frame
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh)|(?P<xz>\xfd7zXZ\0)|(?P<zip>PK\x03\x04)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
_MAX_OUTPUT_BYTES = 1 << 18  # for each call of a decompressor; 1 MiB was a third slower
_GZIP_MEMBER, _GZIP_WINDOW = b"\x1f\x8b\x08", 31
_BZIP2_BLOCK, _BZIP2_END = b"1AY&SY", b"\x17rE8P\x90"
_MARKER_BITS, _CHECKSUM_BITS = 48, 32
# Any empty streams, then a block or the end of the file.
_BZIP2_HEADER = re.compile(rb"(?:BZh[1-9]%b\0{4})*(?:BZh[1-9]%b|\Z)" % (_BZIP2_END, _BZIP2_BLOCK))


def detect_codec(head: bytes) -> str | None:
    """The codec of a file whose first `MAGIC_BYTES` are `head`, or None if it is uncompressed."""
    return match.lastgroup if (match := _MAGIC_NUMBER.match(head)) else None


def decompress_streams(codec: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of all streams in `chunks`. Raises the decompressor's error, or `EOFError`."""
    decompressor = None
    for chunk in chunks:
        while chunk or (decompressor and not decompressor.needs_input):
            decompressor = decompressor or _create_decompressor(codec)
            yield decompressor.decompress(chunk, _MAX_OUTPUT_BYTES)
            chunk = b""
            if decompressor.eof:
                chunk, decompressor = decompressor.unused_data, None
    if decompressor:
        raise EOFError(f"the last {codec} stream has no end marker")


def _create_decompressor(codec: str) -> Any:
    if codec == "gzip":
        from isal import igzip_lib

        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    if codec == "zstd":
        from compression import zstd

        window = zstd.DecompressionParameter.window_log_max  # `zstd --long` exceeds the default
        return zstd.ZstdDecompressor(options={window: window.bounds()[1]})
    return bz2.BZ2Decompressor() if codec == "bzip2" else lzma.LZMADecompressor()


class ChunkCodec(NamedTuple):
    """Reads between two bit offsets. Every read seeks, so several iterators can share one file."""

    name: str | None
    typical_ratio: int  # of uncompressed to compressed size

    def find_boundaries(self, file: IO[bytes], start: int, stop: int) -> Iterator[int]:
        """Yield the offsets at which `decompress` can start."""
        if self.name == "bzip2":
            return (offset for offset, _ in _find_markers(file, start, stop, _BZIP2_BLOCK))
        byte_offsets = range(-(-start // 8) * 8, stop, 8)
        return _find_gzip_members(file, start, stop) if self.name else iter(byte_offsets)

    def decompress(self, file: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
        """Yield the data between two boundaries, or raise the library's error."""
        if self.name == "bzip2":
            return _decompress_bzip2(file, start, stop)
        offsets = range(start // 8, stop // 8, READ_BYTES)
        blocks = (_read_bytes(file, byte, min(READ_BYTES, stop // 8 - byte)) for byte in offsets)
        return decompress_streams(self.name, blocks) if self.name else blocks


def detect_chunk_codec(file: IO[bytes]) -> ChunkCodec | None:
    """Detect the codec of `file` by its magic number. None if it is only readable sequentially."""
    name = detect_codec(_read_bytes(file, 0, MAGIC_BYTES))
    return ChunkCodec(name, 8 if name else 1) if name in (None, "gzip", "bzip2") else None


def _read_bytes(file: IO[bytes], first_byte: int, count: int) -> bytes:
    file.seek(first_byte)
    return file.read(count)


def _extract_bits(data: bytes, start: int, count: int) -> int:
    value = int.from_bytes(data[start // 8 : -(-(start + count) // 8)])
    return value >> (-(start + count) % 8) & ((1 << count) - 1)


def _find_markers(
    file: IO[bytes], start: int, stop: int, *markers: bytes, shift_count: int = 8
) -> Iterator[tuple[int, bytes]]:
    """Yield the bit offset of each of `markers`. With a `shift_count` of 1, they are aligned."""
    for window_start in range(start // 8, -(-stop // 8), READ_BYTES):
        window, found = _read_bytes(file, window_start, READ_BYTES + 8), []
        for marker, shift in product(markers, range(shift_count)):
            value, offset = int.from_bytes(marker), 0
            whole_bytes = (value << 8 - shift).to_bytes(len(marker) + 1)[1:-1]
            while 0 < (offset := window.find(whole_bytes, offset + 1)) <= READ_BYTES:
                if _extract_bits(window, bit := 8 * offset - 8 + shift, 8 * len(marker)) == value:
                    found.append((8 * window_start + bit, marker))
        yield from (item for item in sorted(found) if start <= item[0] < stop)


def _find_gzip_members(file: IO[bytes], start: int, stop: int) -> Iterator[int]:
    """Test by decompressing, since the three magic bytes occur by chance every 16 MB."""
    for offset, _ in _find_markers(file, start, stop, _GZIP_MEMBER, shift_count=1):
        decompressor = zlib.decompressobj(_GZIP_WINDOW)
        with suppress(zlib.error):
            text = decompressor.decompress(_read_bytes(file, offset // 8, READ_BYTES), READ_BYTES)
            if decompressor.eof or len(text) == READ_BYTES:
                yield offset


def check_bzip2_boundaries(file: IO[bytes], bit_offsets: Iterable[int]) -> None:
    """Check the first stream header, and the one after each end-of-stream marker in `bit_offsets`.

    Damage inside a stream needs no such check, since the stream's CRC covers all of its blocks.
    """
    starts, size = [0], file.seek(0, io.SEEK_END)
    for offset in bit_offsets:
        marker = _extract_bits(_read_bytes(file, offset // 8, 7), offset % 8, _MARKER_BITS)
        if marker == int.from_bytes(_BZIP2_END):
            starts.append(-(-(offset + _MARKER_BITS + _CHECKSUM_BITS) // 8))
    for start in starts:
        if start > size or not _BZIP2_HEADER.match(_read_bytes(file, start, 4096)):
            raise EOFError(f"no bzip2 stream starts at byte {start}")


def _decompress_bzip2(file: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
    markers = _find_markers(file, start, 8 * file.seek(0, io.SEEK_END), _BZIP2_BLOCK, _BZIP2_END)
    (offset, marker), is_retry = next(markers, (start, _BZIP2_BLOCK)), False
    check_bzip2_boundaries(file, [])
    while offset < stop:
        following = next(markers, None)
        if marker == _BZIP2_BLOCK:
            if not following:
                raise EOFError(f"the bzip2 block at bit {offset} has no end marker")
            try:
                block = _decompress_block(file, offset, following[0] - offset)
            except Exception:  # compressed data matches a marker by chance once in 20 TB
                if is_retry:
                    raise
                is_retry = True
                continue
            yield block
        else:
            check_bzip2_boundaries(file, [offset])
        (offset, marker), is_retry = following or (stop, marker), False


def _decompress_block(file: IO[bytes], start: int, length: int) -> bytes:
    """Wrap `length` bits in a single-block stream, whose CRC is the block's, and read it."""
    import indexed_bzip2

    data = _read_bytes(file, start // 8, length // 8 + 2)
    bits = _extract_bits(data, start % 8, length) << _MARKER_BITS | int.from_bytes(_BZIP2_END)
    bits = bits << _CHECKSUM_BITS | _extract_bits(data, start % 8 + _MARKER_BITS, _CHECKSUM_BITS)
    length += _MARKER_BITS + _CHECKSUM_BITS
    compressed = b"BZh9" + (bits << (-length % 8)).to_bytes(-(-length // 8))
    with indexed_bzip2.open(io.BytesIO(compressed), parallelization=1) as stream:
        return bytes(stream.read())
