import bz2
import gzip
import io
import lzma
import random
import zipfile
from compression import zstd
from contextlib import nullcontext

import pytest

from kgembed.core import progress
from kgembed.core.errors import InputError
from kgembed.io import streams


def compress_zstd(data):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


CONTENT = random.Random(0).randbytes(150_000).hex().encode()
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, compress_zstd]
CODEC_NAMES = ["gzip", "bzip2", "xz", "zstd"]


def read_all(path, threads=1):
    with streams.open_binary(path, threads) as stream:
        return stream.read()


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS])
def test_codec_is_detected_and_progress_counts_file_bytes(tmp_path, compress):
    path = tmp_path / "file"
    path.write_bytes(compress(CONTENT) + compress(b"second stream"))
    amounts = []
    with progress.use_listener(lambda description, total: nullcontext(amounts.append)):
        assert read_all(path) == CONTENT + b"second stream"
    assert sum(amounts) == pytest.approx(path.stat().st_size, rel=0.01)


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize(
    "damage",
    [
        lambda compressed: compressed[:8],
        lambda compressed: compressed[: len(compressed) // 2],
        lambda compressed: compressed[:-3],
        lambda compressed: compressed[:5000] + bytes(8) + compressed[5008:],
    ],
    ids=["start", "half", "end", "overwritten"],
)
def test_damage_is_an_input_error(tmp_path, compress, damage):
    path = tmp_path / "file"
    path.write_bytes(damage(compress(CONTENT)))
    with pytest.raises(InputError, match="cut off or damaged"):
        read_all(path)


@pytest.mark.parametrize("compress", COMPRESSORS, ids=CODEC_NAMES)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("stream_index", [1, 2])
@pytest.mark.parametrize(
    "damage",
    [
        lambda stream: b"\0" + stream[1:],
        lambda stream: stream[:4] + bytes(8) + stream[12:],
        lambda stream: bytes(len(stream)),
        lambda stream: stream[:2],
    ],
    ids=["magic number", "header", "zeros", "truncated"],
)
def test_a_damaged_later_stream_is_an_error(tmp_path, compress, threads, stream_index, damage):
    stream, path = compress(CONTENT[:2000]), tmp_path / "file"
    path.write_bytes(stream * stream_index + damage(stream) + stream * (2 - stream_index))
    with pytest.raises(InputError, match=r"file: cut off or damaged (at byte|after) \d"):
        read_all(path, threads)


@pytest.mark.parametrize("compress", COMPRESSORS, ids=CODEC_NAMES)
@pytest.mark.parametrize("threads", [1, 2])
def test_empty_streams_and_long_runs_are_no_damage(tmp_path, compress, threads):
    parts, path = [b"", b"one", b"", bytes(3 << 20), b"", b""], tmp_path / "file"
    path.write_bytes(b"".join(map(compress, parts)))
    assert read_all(path, threads) == b"".join(parts)


def test_parallel_bzip2_does_not_skip_a_damaged_first_stream(tmp_path):
    stream = bz2.compress(b"text")
    (tmp_path / "file").write_bytes(stream.replace(b"1AY&SY", b"1AY&sy") + stream)
    with pytest.raises(InputError, match="cut off or damaged"):
        read_all(tmp_path / "file", threads=2)


def test_a_skippable_zstd_frame_may_come_first(tmp_path):
    (tmp_path / "file").write_bytes(b"\x50\x2a\x4d\x18\2\0\0\0ab" + zstd.compress(b"text"))
    assert read_all(tmp_path / "file") == b"text"


def test_a_zip_must_hold_one_file(tmp_path):
    path = tmp_path / "file.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("directory/", "")
        archive.writestr("directory/one", CONTENT)
        archive.writestr("__MACOSX/._one", "resource fork")
    assert read_all(path) == CONTENT
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("two", "")
    with pytest.raises(InputError, match="zip of 2 files"):
        read_all(path)


def test_missing_file_and_directory_are_rejected(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_all(tmp_path / "absent")
    with pytest.raises(InputError, match="is a directory"):
        read_all(tmp_path)


def test_read_lines(tmp_path, monkeypatch):
    path = tmp_path / "file"
    path.write_bytes("\ufeffeins\r\n\nzwölf\u2028x".encode())
    assert list(streams.read_lines(path)) == [(1, "eins"), (2, ""), (3, "zwölf\u2028x")]
    path.write_bytes("eins\nzwölf".encode("latin-1"))
    with pytest.raises(InputError, match="line 2: not UTF-8"):
        list(streams.read_lines(path))
    monkeypatch.setattr(streams, "MAX_LINE_BYTES", 8)
    path.write_bytes(b"short\nmuch too long\n")
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        list(streams.read_lines(path))


def test_a_line_of_stdin_is_yielded_before_more_input_is_read(monkeypatch):
    def read_blocks():
        yield b"first\n"
        pytest.fail("read beyond the first line, which blocks on an open pipe")

    stdin = io.TextIOWrapper(io.BufferedReader(streams.BlockStream(read_blocks())))
    monkeypatch.setattr("sys.stdin", stdin)
    assert next(streams.read_stdin_lines("stdin")) == (1, "first")
