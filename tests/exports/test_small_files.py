from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main
from numpy.testing import assert_allclose, assert_array_equal

import kgembed
from kgembed.core.arrays import normalise_rows
from kgembed.core.definitions import Definitions
from kgembed.core.strings import StringTable
from kgembed.exports.budget import parse_size
from kgembed.store import verify_space, write_space
from kgembed.store.contents import SLURS, TRANSLATIONS, Pairs, Senses

WORD_COUNT, DIMENSIONS = 3000, 40
COMMON_SENSE, RARE_SENSE, SLUR_SENSE = range(2 * WORD_COUNT, 2 * WORD_COUNT + 3)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Rarest words first, German ones all rarer than English. Ten axes carry the variance."""
    keys = [f"{code}:w{WORD_COUNT - n}" for code in ("en", "de") for n in range(WORD_COUNT)]
    keys += ["wn:1-n", "wn:2-n", "wn:3-n"]
    vectors = np.random.default_rng(0).normal(size=(len(keys), DIMENSIONS)).astype(np.float32)
    vectors[:, :-10] *= 0.01
    zipf = 0.1 / np.arange(WORD_COUNT, 0, -1)

    def find_rows(*names):
        return np.array([keys.index(name) for name in names], np.int32)

    contents = replace(
        kgembed.Space.from_vectors(keys, vectors).stored.read_contents(),
        frequencies=np.r_[zipf, zipf / 1e4, 0, 0, 0].astype(np.float32),
        senses=Senses(
            terms=find_rows("en:w3", "en:w2"),
            link_probabilities=np.zeros(2, np.float32),
            offsets=np.array([0, 2, 4]),
            rows=np.array([COMMON_SENSE, SLUR_SENSE, COMMON_SENSE, RARE_SENSE], np.int32),
            priors=np.array([0.999, 0.001, 0.999, 0.001], np.float32),
            name_types=np.full(4, 2, np.uint8),
        ),
        relations={
            TRANSLATIONS: Pairs.from_arrays(
                find_rows("en:w5", "de:w9"), find_rows("de:w9", "en:w5")
            ),
            SLURS: Pairs.from_arrays(find_rows("en:w3"), find_rows("wn:3-n")),
        },
        definitions=Definitions(
            find_rows("wn:1-n"), np.zeros(1, np.int32), StringTable(["en:a pet"])
        ),
    )
    path = tmp_path_factory.mktemp("large") / "large.h5"
    write_space(path, contents, DIMENSIONS, [vectors])
    return kgembed.load(path)


def export_and_load(space, directory, **options):
    return kgembed.load(*space.export(directory / "small.h5", force=True, **options))


def compute_cosines(space, keys):
    units = normalise_rows(space.vectors(keys, exact=True))
    return units @ units.T


@pytest.mark.parametrize("size", [100_000, 400_000, 800_000])
def test_size_is_filled_with_most_frequent_words_per_language(large, tmp_path, size):
    small = export_and_load(large, tmp_path, lang="de,en", size=size)
    assert 0.9 * size < small.stored.path.stat().st_size <= size
    english, german = (small.select(code, "term")[0] for code in ("en", "de"))
    assert abs(len(english) - len(german)) <= 1
    assert german == [f"de:w{n + 1}" for n in range(len(german))]
    assert small.info()["dtype"] == "int8" and 10 <= small.dimensions < DIMENSIONS
    keys = english[:50] + german[:50]
    assert_allclose(compute_cosines(small, keys), compute_cosines(large, keys), atol=0.02)


def test_senses_and_relations_are_kept_with_their_words(large, tmp_path):
    small = export_and_load(large, tmp_path, lang="de,en", size="100kB")
    assert small.senses("w2") == [("wn:1-n", 1.0)]
    assert small.describe("wn:1-n").definition == "a pet"
    find, related = small.stored.keys.find, small.stored.get_related
    assert related(TRANSLATIONS, find("de:w9")).tolist() == [find("en:w5")]
    assert related(SLURS, find("en:w3")).tolist() == [find("wn:3-n")]


@pytest.mark.parametrize(("size", "dtype"), [("5MB", "float32"), ("1.4MB", "int8")])
def test_precision_is_reduced_before_rows_are_dropped(large, tmp_path, size, dtype):
    small = export_and_load(large, tmp_path, size=size)
    assert (len(small), small.dimensions, small.info()["dtype"]) == (len(large), DIMENSIONS, dtype)


def test_explicit_dtype_and_dim_are_kept(large, tmp_path):
    small = export_and_load(large, tmp_path, size="200kB", float16=True, dim=33)
    assert (small.dimensions, small.info()["dtype"]) == (33, "float16")
    [text] = large.export(tmp_path / "some.vec", lang="de", top=50, dim=12)
    head, line, *_ = text.read_text().splitlines()
    assert head == "50 12" and len(line.split()) == 13


def test_int8_results_match_float32(large, tmp_path):
    small = export_and_load(large, tmp_path, int8=True)
    verify_space(small.stored.path)
    assert_allclose(small.matrix, large.matrix, atol=0.02)
    assert_array_equal(small["de:w7"], small.matrix[small.resolve("de:w7").rows[0]])
    (actual_key, cosine), (expected_key, expected) = (
        one.most_similar("de:w7")[0] for one in (small, large)
    )
    assert actual_key == expected_key and cosine == pytest.approx(expected, abs=0.005)
    assert small.embed("w1 w20") @ large.embed("w1 w20") > 0.99


def test_zero_and_tiny_rows_survive_int8(tmp_path):
    vectors = np.array([[0, 0], [1e-15, -5e-16], [3e15, 1e15]])
    small = export_and_load(kgembed.Space.from_vectors("abc", vectors), tmp_path, int8=True)
    assert_allclose(small.matrix, vectors, rtol=0.02)


@pytest.mark.parametrize("dtype", ["int8", "float16"])
def test_frozen_init_keeps_dtype_and_vectors(large, tmp_path, dtype):
    small = export_and_load(large, tmp_path, lang="en", kind="term", top=300, **{dtype: True})
    (tmp_path / "pairs.tsv").write_text("".join(f"mot{n}\tw{n}\n" for n in range(1, 30)))
    options = ["--init", small.stored.path, "--dictionary", "fr", "en", tmp_path / "pairs.tsv"]
    options += ["--freeze", "-o", tmp_path / "more.h5"]
    assert CliRunner().invoke(main, ["expand", *map(str, options)]).exit_code == 0
    extended = kgembed.load(tmp_path / "more.h5")
    assert extended.info()["dtype"] == dtype and "fr:mot3" in extended
    assert_array_equal(extended.vectors(small), small.matrix)


def test_command_reports_retained_counts(large, tmp_path):
    paths = [str(large.stored.path), str(tmp_path / "small.h5")]
    result = CliRunner().invoke(main, ["export", *paths, "--lang", "de,en", "--size", "0.2 MB"])
    small = kgembed.load(paths[1])
    assert f"Kept {len(small):,} of 6,003 rows in 0.2 MB" in result.output
    assert f"de {len(small.select('de')[0]):,} of 3,000" in result.output


@pytest.mark.parametrize(
    ("name", "format"), [("a.BIN", "word2vec-binary"), ("a.txt.xz", "word2vec")]
)
def test_the_format_follows_the_extension(space, tmp_path, name, format):
    [explicit_path] = space.export(tmp_path / f"told-{name}", format)
    assert space.export(tmp_path / name)[0].read_bytes() == explicit_path.read_bytes()


def test_parse_size():
    assert list(map(parse_size, ["100MB", "1.5 g", "2KiB", "70 B", 9])) == [1e8, 15e8, 2048, 70, 9]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.h5", {"size": "100"}, "give a number and its unit"),
        ("out.h5", {"size": "5kB"}, "no row fits"),
        ("out.h5", {"size": "1MB", "keys": ["dog"]}, "may leave out listed keys"),
        ("out.txt", {"size": "1MB"}, "export as hdf5"),
        ("out.bin", {"int8": True}, "no int8"),
        ("out.h5", {"int8": True, "float16": True}, "choose one"),
        ("out.h5", {"dim": 13}, "1 to 12"),
        ("out.csv", {}, "cannot infer the format"),
    ],
)
def test_invalid_request_leaves_no_file(space, tmp_path, name, options, message):
    with pytest.raises(kgembed.InputError, match=message):
        space.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_rare_concept_phrase_outranks_other_rare_keys(tmp_path):
    keys = [f"en:w{n}" for n in range(1000)] + ["en:as you like", "en:water table", "wn:1-n"]
    base = kgembed.Space.from_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 8)))
    one = np.ones(1, np.float32)
    contents = replace(
        base.stored.read_contents(),
        frequencies=np.r_[np.full(1000, 1e-6), 3e-7, 3e-7, 0].astype(np.float32),
        senses=Senses(np.array([1001]), one, np.arange(2), np.array([1002]), one, np.uint8([2])),
        relations={TRANSLATIONS: Pairs.from_arrays(np.array([0, 1000]), np.array([1000, 0]))},
    )
    write_space(tmp_path / "all.h5", contents, 8, [base.matrix])
    kept = set(export_and_load(kgembed.load(tmp_path / "all.h5"), tmp_path, lang="en", size="80kB"))
    assert "en:water table" in kept and not kept & {"en:as you like", "en:w999"}


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de,en", {"en:W1", "en:Cologne", "de:Köln"}),
        (None, {"en:W1", "en:Cologne", "de:Köln"}),
        ("de,fr", {"de:Köln", "fr:Cologne"}),
    ],
)
def test_entity_keeps_its_primary_names(tmp_path, language, expected):
    """All of the names are rare, but `en:W1` is the cased form of a frequent word."""
    words = [f"{code}:w{n}" for code in ("en", "de", "fr") for n in range(1000)]
    names = ["en:W1", "en:Cologne", "en:Colonia", "de:Köln", "fr:Cologne"]
    keys = [*words, *names, "dewiki:Köln", "wn:1-n"]
    base = kgembed.Space.from_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 8)))
    city, synset, ones = len(keys) - 2, len(keys) - 1, np.ones(len(names), np.float32)
    frequencies = np.r_[np.tile(0.1 / np.arange(1, 1001), 3), 0, 1e-6, 0, 0, 0, 0.1, 0]
    contents = replace(
        base.stored.read_contents(),
        frequencies=frequencies.astype(np.float32),
        senses=Senses(
            terms=len(words) + np.arange(len(names)),
            link_probabilities=ones,
            offsets=np.arange(len(names) + 1),
            rows=np.array([synset, city, city, city, city]),
            priors=ones,
            name_types=np.full(len(names), 2, np.uint8),
        ),
    )
    write_space(tmp_path / "all.h5", contents, 8, [base.matrix])
    small = export_and_load(kgembed.load(tmp_path / "all.h5"), tmp_path, lang=language, size="90kB")
    assert set(small) & set(names) == expected
