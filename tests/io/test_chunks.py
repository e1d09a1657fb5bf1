import bz2
import gzip
import random

import pytest

from kgembed.core.errors import InputError
from kgembed.io import chunks, codecs
from kgembed.io.chunks import map_chunks, split_file
from kgembed.io.streams import read_lines
from kgembed.parallel.workers import Workers

_random = random.Random(0)
LINES = [_random.randbytes(_random.choice([0, 3, 40, 40, 900])).hex() for _ in range(1500)]
LINES[700] = _random.randbytes(60_000).hex()  # longer than a chunk
TEXT = "\n".join(LINES).encode()


def compress_members(compress, text=TEXT, size=30_001):
    return b"".join(compress(text[offset : offset + size]) for offset in range(0, len(text), size))


ENCODED_FILES = {
    "plain": TEXT,
    "gzip members": compress_members(gzip.compress),
    "bzip2 blocks": bz2.compress(TEXT, 1),
    "bzip2 streams": compress_members(bz2.compress),
}


@pytest.fixture
def split(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "MIN_CHUNK_BYTES", 20_000)
    monkeypatch.setattr(codecs, "READ_BYTES", 4099)

    def split(data, **fields):
        (tmp_path / "file").write_bytes(data)
        return split_file(tmp_path / "file", **fields)

    return split


def read_numbered_lines(file_chunks):
    results = map_chunks(lambda chunk: list(read_lines(chunk)), file_chunks, Workers(1))
    return [(number + shift, line) for shift, lines in results for number, line in lines]


@pytest.mark.parametrize("codec", ENCODED_FILES)
def test_chunks_yield_each_line_once_with_its_number(split, codec):
    file_chunks = list(split(ENCODED_FILES[codec]))
    assert len(file_chunks) > 3
    assert read_numbered_lines(file_chunks) == list(enumerate(LINES, 1))


def test_small_file_or_single_gzip_member_is_not_split(split):
    assert split(TEXT[:25_000]) is None
    assert split(gzip.compress(TEXT)) is None
    assert split(gzip.compress(b"\x1f\x8b\x08\0" * 30_000, 0)) is None  # stored as it is


def test_each_chunk_is_wrapped_in_the_envelope(split):
    pages = [f"<p>{line}</p>".encode() for line in LINES]
    file_chunks = split(
        b"<all>%b</all>" % b"".join(pages), separator=b"</p>", envelope=(b"<all>", b"</all>")
    )
    documents = [b"".join(chunk.read_blocks()) for chunk in file_chunks]
    assert all(text.startswith(b"<all>") and text.endswith(b"</all>") for text in documents)
    assert b"".join(text[5:-6] for text in documents) == b"".join(pages)


def test_error_has_absolute_line_number(split):
    data = TEXT.replace(LINES[700].encode(), b"\xff")
    with pytest.raises(InputError, match="file, line 701: not UTF-8"):
        read_numbered_lines(split(data))


@pytest.mark.parametrize("codec", list(ENCODED_FILES)[1:])
@pytest.mark.parametrize("damage", ["truncated", "changed"])
def test_damage_is_detected(split, codec, damage):
    data = ENCODED_FILES[codec]
    data = data[:-3000] if damage == "truncated" else data[:150_000] + b"damage" + data[150_006:]
    with pytest.raises(InputError, match=r"cut off or damaged.*download or copy it again"):
        read_numbered_lines(split(data))


def test_missing_bzip2_block_marker_is_detected(split):
    start, marker, rest = ENCODED_FILES["bzip2 streams"].rpartition(b"1AY&SY")
    with pytest.raises(InputError, match="cut off or damaged"):
        read_numbered_lines(split(start + marker.lower() + rest))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress], ids=["gzip", "bzip2"])
@pytest.mark.parametrize("stream_index", [6, -1])
def test_zeroed_stream_is_detected(split, compress, stream_index):
    streams = [compress(TEXT[start : start + 30_001]) for start in range(0, len(TEXT), 30_001)]
    streams[stream_index] = bytes(len(streams[stream_index]))
    with pytest.raises(InputError, match="cut off or damaged"):
        read_numbered_lines(split(b"".join(streams)))
