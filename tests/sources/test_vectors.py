import bz2
import gzip
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgembed.core.errors import InputError
from kgembed.sources import vectors as vectors_module
from kgembed.sources._vector_rows import parse_text_rows
from kgembed.sources.vectors import open_vectors

WORDS = ["the", "New_York", "Apple", "apple", "####", "1990", "größe", "a/b", "_", "_a", "\xa0"]
KEYS = [f"en:{word}".replace("w_Y", "w Y") for word in WORDS]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)


def encode_binary(words=WORDS, matrix=MATRIX, end=b"\n", row_count=None):
    words = [word if isinstance(word, bytes) else word.encode() for word in words]
    body = b"".join(w + b" " + v.tobytes() + end for w, v in zip(words, matrix, strict=False))
    return b"%d %d\n" % (row_count or len(words), matrix.shape[1]) + body


def encode_text(words=WORDS, end="\n", header=True, separator=" "):
    lines = [w + separator + " ".join(map(str, v)) for w, v in zip(words, MATRIX, strict=False)]
    return end.join([f"{len(words)} 5"] * header + lines + [""]).encode()


@pytest.fixture(scope="module")
def read_vectors(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors"

    def read_vectors(content, limit=None):
        path.write_bytes(content)
        with open_vectors(path, "en", limit) as file:
            keys, blocks = zip(*file.blocks(), strict=True)
        return [key for block in keys for key in block], np.concatenate(blocks)

    return read_vectors


FORMATS = {
    "binary": encode_binary(),
    "binary without line ends": encode_binary(end=b""),
    "gzip": gzip.compress(encode_binary()),
    "bzip2": bz2.compress(encode_text()),
    "glove": encode_text(header=False),
    "windows": b"\xef\xbb\xbf" + encode_text(end=" \r\n"),
    "glove with a BOM": b"\xef\xbb\xbf" + encode_text(header=False),
    "no last line end": encode_text().rstrip(),
    "empty lines": encode_text(end="\n\n"),
    "tab after the key": encode_text(header=False, separator="\t"),
    "pandas": b"token 0 1 2 3 4\n" + encode_text(header=False),
    "pandas with an unnamed index": b"\t0\t1\t2\t3\t4\r\n"
    + encode_text(header=False, separator="\t"),
    "named columns": b"word dim_1 dim_2 dim_3 dim_4 dim_5\n" + encode_text(header=False),
    "R": b'"V1" "V2" "V3" "V4" "V5"\n' + encode_text([f'"{word}"' for word in WORDS], header=False),
}


@pytest.mark.parametrize("variant", FORMATS)
def test_all_formats_give_the_same_keys_and_bits(read_vectors, variant):
    keys, matrix = read_vectors(FORMATS[variant])
    assert keys == KEYS
    assert matrix.tobytes() == MATRIX.tobytes()


@pytest.mark.parametrize("variant", ["binary", "binary without line ends", "windows"])
def test_rows_may_span_chunk_boundaries(read_vectors, variant, monkeypatch):
    monkeypatch.setattr(vectors_module, "MAX_ROW_BYTES", 100)
    monkeypatch.setattr(vectors_module, "_CHUNK_BYTES", 41)
    keys, matrix = read_vectors(FORMATS[variant])
    assert keys == KEYS
    assert matrix.tobytes() == MATRIX.tobytes()


def test_a_zip_with_one_member_is_read(read_vectors, tmp_path):
    path = tmp_path / "vectors.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.vec", encode_text())
    assert read_vectors(path.read_bytes())[0] == KEYS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.vec", encode_text())
    with pytest.raises(InputError, match="zip of 2 files"):
        read_vectors(path.read_bytes())


@pytest.mark.parametrize("header", [True, False])
def test_keys_with_spaces_are_preserved(read_vectors, header):
    words = ["Apollo 11", ". . .", "web 2.0", "a", "b", " ", "c"]
    keys, matrix = read_vectors(encode_text(words, header=header))
    assert keys == [f"en:{word}" for word in words]
    assert np.array_equal(matrix, MATRIX[:7])


def test_key_conventions_of_other_tools_are_converted(read_vectors):
    words = ["/c/de/hund", "/c/fil/aso_ko", "ENTITY/New_York", "de:facto", "ENTITY"]
    assert read_vectors(encode_text(words))[0] == [
        "de:hund", "tl:aso ko", "enwiki:New York", "en:de:facto", "en:ENTITY",
    ]  # fmt: skip
    exported = ["de:kalter_Hund", "dewiki:Köln", "http://a.example/b_c"]
    assert read_vectors(encode_text(exported))[0] == ["de:kalter Hund", *exported[1:]]


def test_iris_in_a_file_of_words_remain_terms(read_vectors):
    words = ["the", "http://www", "of", "<https://a.example/b>", "and", "ISBN:0", "to"]
    assert read_vectors(encode_text(words))[0] == [f"en:{word}" for word in words]
    marked = ["the", "of", "ENTITY/wd:Q7", "en:http://a.example/", "to"]
    assert read_vectors(encode_text(marked))[0][2:4] == ["wd:Q7", "en:http://a.example/"]


@pytest.mark.parametrize("dtype", ["float16", "float64"])
@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("row_count", [1, 3, len(WORDS)])
def test_other_float_types_are_rejected(read_vectors, dtype, end, row_count):
    with pytest.raises(InputError, match=f"holds {dtype} .*as float32"):
        read_vectors(encode_binary(WORDS[:row_count], MATRIX.astype(dtype), end), limit=1)


@pytest.mark.parametrize("tar_format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_archive_is_rejected(read_vectors, tmp_path, tar_format):
    (tmp_path / "a.vec").write_bytes(encode_text())
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz", format=tar_format) as archive:
        archive.add(tmp_path / "a.vec", "a.vec")
    with pytest.raises(InputError, match="is a tar archive; extract it"):
        read_vectors((tmp_path / "a.tar.gz").read_bytes())


def test_row_of_small_integers_is_not_a_header(read_vectors):
    assert read_vectors(b"up 0 1 2\ndown 2 1 0\n")[0] == ["en:up", "en:down"]


@pytest.mark.parametrize("chunk_bytes", [41, 1 << 22])
def test_iris_get_the_keys_that_rdf_gives_them(read_vectors, monkeypatch, chunk_bytes):
    monkeypatch.setattr(vectors_module, "_CHUNK_BYTES", chunk_bytes)
    expected = {
        "http://de.dbpedia.org/resource/Bad_Ems": "dewiki:Bad Ems",
        "<http://www.wikidata.org/entity/Q7>": "wd:Q7",
        "https://parts.example/bolt_7": "https://parts.example/bolt_7",
        "urn:isbn:123": "urn:isbn:123",
        "bolt": "en:bolt",
        "http://": "en:http://",
    }
    assert read_vectors(encode_text(list(expected)))[0] == list(expected.values())


@pytest.mark.parametrize("tags", [("_VERB", "_ADJ"), ("|NOUN", "|VERB"), ("-n", "-v")])
def test_tagged_words_log_a_warning(read_vectors, caplog, tags):
    read_vectors(encode_text(["New_York", "North_York", "x-ray", "run", "walk"]))
    assert not caplog.text
    read_vectors(encode_text([word + tag for word in ("run", "walk", "fast") for tag in tags]))
    assert f"end in tags ({', '.join(tags)})" in caplog.text


def test_duplicate_keys_and_truncated_utf8_are_counted(read_vectors, caplog):
    keys, matrix = read_vectors(encode_binary(["a", "b", "a", "größ".encode()[:-1], "b", "c"]))
    assert keys == ["en:a", "en:b", "en:grö\ufffd", "en:c"]
    assert np.array_equal(matrix, MATRIX[[0, 1, 3, 5]])
    assert "2 rows repeat" in caplog.text
    assert "1 keys are not UTF-8" in caplog.text


def test_a_limit_stops_early(read_vectors):
    assert read_vectors(encode_binary()[:-9], limit=3)[0] == KEYS[:3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (encode_binary()[:-9], "says 11 rows but it has 10"),
        (encode_binary(row_count=4), "says 4 rows but it has 11"),
        (encode_binary() + b"junk", "5 bytes follow"),
        (encode_binary(["a", "New York", "b"]), "row 2: .*space"),
        (encode_binary(["a", "New Age", "b"]), "row 2: .*space"),
        (b"a 1 2\nb nan 2\n", "row 2: 'b' holds nan"),
        (b"a 1 2\nb 1 2\nc 1\n", "row 3: 'c 1' ends in 1 numbers, not 2"),
        (b"a 1 2\nb 1 2\nc 0.125 1 2\n", "row 3: has more than 2"),
        (b"2 3\na 0,123 0,456 0,789\n", "row 1: .* ends in 0 numbers"),
        (b"3 2\na 1 2 3\nb 1 2 3\nc 1 2 3\n", "says 2 dimensions but its rows have 3"),
        (b"1 99999999\n", "outside the limits"),
        (b"1 2\n" + b"\1" * (3 << 20), "longer than the limit"),
        (encode_text(end="\r"), "lines end in CR alone"),
        (b" word 0 1\n0 a 0.5 0.1\n1 b 0.2 0.3\n", "index=False"),
        (b"0.5\t0.1\t0.2\n-0.2\t0.3\t0.4\n", "numbers but no words"),
        (b"0 300\n", "has no rows"),
        (b"", "is empty"),
        (b"<mediawiki>\n<page>\n", "no rows of a word"),
        (pickle.dumps({}), "pickle"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText model; give the \.vec"),
        (b"\x89HDF\r\n", "HDF5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_files_raise_input_error(read_vectors, content, message):
    with pytest.raises(InputError, match=message):
        read_vectors(content)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(-1e9, 1e9), st.sampled_from(["r", ".3f", ".6f", ".9g", ".14f", ".5e", ".0f"]))
def test_numbers_are_rounded_as_python_rounds_them(number, variant):
    text = repr(number) if variant == "r" else format(number, variant)
    vector = np.empty((1, 1), np.float32)
    assert parse_text_rows(f"a {text}\n".encode(), vector)[0] == [b"a"]
    assert vector.tobytes() == np.float32(float(text)).tobytes()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([encode_binary(), encode_text()]),
    st.integers(0, 330),
    st.integers(0, 40),
    st.binary(),
)
def test_corrupt_input_yields_valid_rows_or_single_line_error(
    read_vectors, content, start, length, inserted
):
    try:
        keys, matrix = read_vectors(content[:start] + inserted + content[start + length :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(set(keys)) == len(matrix)
        assert np.isfinite(matrix).all()
