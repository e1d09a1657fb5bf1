"""Each export format, read by its target tool."""

import bz2
import csv
import gzip
from itertools import takewhile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from kgembed import InputError, Space
from kgembed.exports.file_formats import LINE_FORMATS
from kgembed.sources.vectors import open_vectors

LOAD_OPTIONS = {"word2vec": {}, "word2vec-binary": {"binary": True}, "glove": {"no_header": True}}


def read_init(path, language):
    with open_vectors(path, language) as file:
        return {key: row for block in file.blocks() for key, row in zip(*block, strict=True)}


def load_word2vec(path, binary=False, no_header=False):
    """Parse the word2vec format without kgembed's reader, and return the names and the matrix."""
    names, rows = [], []
    with {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)(path, "rb") as file:
        shape = None if no_header else tuple(map(int, file.readline().split()))
        while file.peek(1):
            name = takewhile(b" ".__ne__, iter(lambda: file.read(1), b""))
            names.append(b"".join(name).decode())
            if binary:
                rows.append(np.frombuffer(file.read(4 * shape[1]), "<f4"))
                if file.peek(1).startswith(b"\n"):
                    file.read(1)
            else:
                rows.append(np.array(file.readline().decode().split(" "), np.float32))
    assert no_header or np.shape(rows) == shape
    return names, np.array(rows)


def load_with_gensim(path, **options):
    models = pytest.importorskip("gensim.models")
    vectors = models.KeyedVectors.load_word2vec_format(path, **options)
    return vectors.index_to_key, vectors.vectors


@pytest.fixture(params=[load_word2vec, load_with_gensim])
def export_and_load(request):
    def export_and_load(space, path, format="word2vec", **filters):
        space.export(path, format, **filters)
        return request.param(path, **LOAD_OPTIONS[format])

    return export_and_load


@pytest.mark.parametrize("suffix", [".txt", ".gz", ".bz2"])
@pytest.mark.parametrize("format", LOAD_OPTIONS)
def test_every_key_and_name_loads(export_and_load, space, all_keys, tmp_path, format, suffix):
    names, matrix = export_and_load(space, tmp_path / f"out{suffix}", format)
    assert len(names) == len(all_keys)
    for key in all_keys:
        assert_array_equal(matrix[names.index(key.replace(" ", "_"))], space[key])


def test_text_format_round_trips_float32(export_and_load, tmp_path):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(2500, 8)) * 10.0 ** rng.integers(-40, 12, (2500, 8))
    space = Space.from_vectors(map(str, range(2500)), vectors)
    assert_array_equal(export_and_load(space, tmp_path / "out.txt")[1], space.matrix)


def test_one_language_has_bare_names(export_and_load, space, tmp_path):
    names, matrix = export_and_load(space, tmp_path / "de.txt", lang="de")
    expected = ["Hund", "ENTITY/Köln", "Köln", "Bank", "ENTITY/Bank_(Möbel)", "Geldhaus"]
    assert names == expected
    assert_array_equal(matrix[names.index("Köln")], space["wd:Q365"])


@pytest.mark.parametrize("lang", [None, "en"])
@pytest.mark.parametrize("format", LOAD_OPTIONS)
def test_no_two_keys_collide(export_and_load, colliding_space, tmp_path, format, lang, caplog):
    names, matrix = export_and_load(colliding_space, tmp_path / "out", format, lang=lang)
    assert len(set(names)) == len(colliding_space)
    assert_array_equal(matrix, colliding_space.matrix)
    assert "a_b~2" in caplog.text


def test_wikipedia2vec_distinguishes_words_from_entities(space, tmp_path):
    peer = pytest.importorskip("wikipedia2vec")

    def load_text(path):
        return peer.Wikipedia2Vec.load_text(str(path))

    model = load_text(*space.export(tmp_path / "de.txt", "wikipedia2vec", lang="de"))
    assert_array_equal(model.get_word_vector("Hund"), space["de:Hund"])
    assert_array_equal(model.get_entity_vector("Bank (Möbel)"), space["dewiki:Bank (Möbel)"])

    model = load_text(*space.export(tmp_path / "all.txt", "wikipedia2vec"))
    assert_array_equal(model.get_word_vector("New York"), space["New York"])
    assert_array_equal(model.get_word_vector("ru:воздушный шар"), space["ru:воздушный шар"])
    for title in ("Cologne", "dewiki:Köln", "wd:Q365"):
        assert_array_equal(model.get_entity_vector(title), space["wd:Q365"])


def test_wikipedia2vec_lines_are_a_name_a_tab_and_numbers(space, tmp_path):
    (path,) = space.export(tmp_path / "out.txt", "wikipedia2vec", lang="fr")
    lines = dict(line.split("\t") for line in path.read_text("utf-8").splitlines())
    assert list(lines) == ["Cologne", "ENTITY/Banc", "banc public"]
    assert_array_equal(np.array(lines["Cologne"].split(" "), np.float32), space["wd:Q365"])


def read_projector_tables(paths):
    """Parse `paths` as the Projector does: split at tabs, no quoting, empty lines skipped."""
    texts = (path.read_bytes().decode() for path in paths)
    tensor, (header, *metadata) = (
        [line.split("\t") for line in text.split("\n") if line.strip()] for text in texts
    )
    return np.array(tensor, np.float32), [dict(zip(header, row, strict=True)) for row in metadata]


def test_projector_tables_agree_line_for_line(space, all_keys, tmp_path):
    paths = space.export(tmp_path / "map.tsv", "projector")
    assert [path.name for path in paths] == ["map.tsv", "map.metadata.tsv"]
    tensor, points = read_projector_tables(paths)
    assert sorted(point["key"] for point in points) == sorted(all_keys)
    assert_array_equal(tensor, space.vectors(point["key"] for point in points))
    assert {"name": "ケルン", "key": "ja:ケルン", "language": "ja", "kind": "term"} in points


def test_projector_names_are_escaped(space, colliding_space, tmp_path):
    _, metadata = space.export(tmp_path / "map.tsv", "projector")
    with metadata.open(encoding="utf-8", newline="") as file:
        names = {row["key"]: row["name"] for row in csv.DictReader(file, delimiter="\t")}
    assert (names["en:=1+1"], names['en:"quoted']) == ("'=1+1", "'\"quoted")
    tensor, points = read_projector_tables(
        colliding_space.export(tmp_path / "odd.tsv", "projector")
    )
    assert len(tensor) == len(points) == len(colliding_space)


@pytest.mark.parametrize(
    ("format", "lang"),
    [(format, lang) for format in LINE_FORMATS for lang in (None, "de")],
)
def test_export_round_trips_as_init(space, all_keys, tmp_path, format, lang):
    (path,) = space.export(tmp_path / "out", format, lang=lang)
    loaded = read_init(path, lang or "en")
    assert sorted(loaded) == sorted(key for key in all_keys if key.startswith(lang or ""))
    assert_array_equal(list(loaded.values()), space.vectors(loaded))


@pytest.mark.parametrize("lang", [None, "en"])
@pytest.mark.parametrize("format", LINE_FORMATS)
def test_ambiguous_names_round_trip(tmp_path, format, lang, caplog):
    names = ["owl", "elk", "\xa0", "10\u202f000", "de:facto", "en:x", "ENTITY/X", "/c/de/x"]
    keys = [f"en:{name}" for name in (*names, "http://a.example/", "e 2.71828")] + ["enwiki:X"]
    space = Space.from_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 4)))
    loaded = read_init(*space.export(tmp_path / "out", format, lang=lang), "en")
    assert sorted(loaded) == sorted(keys)
    assert_array_equal([loaded[key] for key in keys], space.matrix)
    assert not caplog.text


def test_sanitised_keys_are_counted(tmp_path, caplog):
    space = Space.from_vectors(["en:a\tb", "en:c\u2028d", "en:e f"], np.eye(3))
    space.export(tmp_path / "out", "glove")
    assert "Changed 2 keys" in caplog.text


def test_bare_names_are_not_assigned_to_a_prefixed_language(tmp_path):
    space = Space.from_vectors(["fr:chien", "en:dog"], np.eye(2), "fr")
    (path,) = space.export(tmp_path / "out", "wikipedia2vec")
    assert sorted(read_init(path, "fr")) == ["en:dog", "fr:chien"]
    with pytest.raises(InputError, match="name it with --init-lang"):
        read_init(path, "en")


def test_to_gensim_supports_queries_and_saving(space, tmp_path):
    pytest.importorskip("gensim")
    vectors = space.to_gensim(lang="en", kind="term")
    assert_array_equal(vectors["New York"], space["New York"])
    nearest = vectors.most_similar("dog", topn=1)[0][0]
    assert f"en:{nearest}" == space.most_similar("dog", 1, "en", "term")[0][0]
    vectors.save_word2vec_format(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text("utf-8").splitlines()[1].startswith("dog ")


def test_to_pandas(space, all_keys):
    frame = space.to_pandas()
    assert frame.shape == (len(all_keys), space.dimensions)
    assert_array_equal(frame.loc[all_keys], space.vectors(all_keys))
