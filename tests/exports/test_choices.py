"""Export filters, subsets, the command, and invalid requests."""

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main
from numpy.testing import assert_allclose, assert_array_equal

import kgembed
from kgembed.exports.file_formats import FORMATS
from kgembed.exports.selection import Selection


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"top": 3}, ["en:dog", "de:Hund", "dewiki:Köln"]),
        ({"lang": "fr", "kind": "term"}, ["Cologne", "banc public"]),
        ({"lang": "ja, ru"}, ["ja:ケルン", "ru:воздушный шар"]),
        ({"lang": ["ja", "fr"], "kind": "entity"}, ["frwiki:Banc"]),
        ({"keys": ["New_York", "de:Hund", "en:New York"]}, ["en:New York", "de:Hund"]),
        ({"keys": ["Bank", "en:dog", "Köln", "Hund"], "lang": "de", "top": 2}, ["Bank", "Köln"]),
    ],
)
def test_filters(space, filters, names):
    assert list(space.to_pandas(**filters).index) == names


def test_listed_keys_are_looked_up_and_misses_reported(space, caplog):
    frame = space.to_pandas(keys=["de:HUND", "de:xqzzvk"])
    assert list(frame.index) == ["de:HUND"]
    assert_array_equal(frame.iloc[0], space["de:Hund"])
    assert "de:xqzzvk" in caplog.text


def export_subset(space, directory, **filters):
    return kgembed.load(*space.export(directory / "small.h5", "hdf5", **filters))


def test_full_copy_in_float16(space, all_keys, tmp_path):
    subset = export_subset(space, tmp_path, float16=True)
    assert subset.matrix.dtype == np.float16
    assert list(subset) == list(space)
    assert_allclose(subset.vectors(all_keys), space.vectors(all_keys), rtol=1e-3)
    assert subset.senses("de:Bank") == space.senses("de:Bank")


def test_a_subset_keeps_entities_ids_and_shared_rows(space, tmp_path):
    subset = export_subset(space, tmp_path, lang="fr")
    assert (subset.languages, subset.default_language) == (["fr"], "fr")
    assert list(subset) == ["wd:Q365", "frwiki:Banc"]
    assert subset.names("banc public") == ["frwiki:Banc", "fr:banc public"]
    assert_array_equal(subset["Cologne"], space["dewiki:Köln"])


def test_subset_keeps_remaining_senses(space, tmp_path):
    subset = export_subset(space, tmp_path, keys=["de:Bank", "frwiki:Banc", "de:Köln"])
    assert len(subset) == 3
    assert subset.senses("de:Bank") == [("dewiki:Bank (Möbel)", 1.0)]
    assert subset.senses("de:Köln") == [("dewiki:Köln", 1.0)]
    assert "ja:ケルン" in subset


def test_a_subset_of_terms_has_no_senses(space, tmp_path):
    subset = export_subset(space, tmp_path, lang="de", kind="term")
    assert list(subset) == ["de:Hund", "de:Köln", "de:Bank", "de:Geldhaus"]
    assert subset.senses("de:Bank") == []


@pytest.mark.parametrize(
    ("name", "request_", "message"),
    [
        ("out", {"format": "csv"}, "unknown format 'csv'"),
        ("out", {"format": "glove", "float16": True}, "no float16"),
        ("out.h5.gz", {"format": "hdf5"}, "drop the .gz"),
        ("out", {"format": "glove", "lang": "xx"}, "lacks the language 'xx'"),
        ("out", {"format": "glove", "lang": "hi", "kind": "entity"}, "no key matches lang='hi'"),
        ("out", {"format": "glove", "top": 0}, "at least 1"),
        ("out", {"format": "hdf5", "keys": ["xqzzvk"]}, "en:xqzzvk"),
        ("out", {"format": "glove", "keys": []}, "no listed key"),
    ],
)
def test_invalid_request_leaves_no_file(space, tmp_path, name, request_, message):
    with pytest.raises(kgembed.InputError, match=message):
        space.export(tmp_path / name, **request_)
    assert not list(tmp_path.iterdir())


def test_the_space_itself_is_never_replaced(space):
    with pytest.raises(kgembed.InputError, match="is also an input"):
        space.export(space.stored.path, "glove", force=True)


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "hdf5"])
def test_interrupted_export_preserves_existing_file(space, tmp_path, monkeypatch, format):
    def interrupt_iteration(selection):
        yield selection.read(slice(0, 2))
        raise KeyboardInterrupt

    monkeypatch.setattr(Selection, "__iter__", interrupt_iteration)
    path = tmp_path / "out.tsv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        space.export(path, format, force=True)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_command_reads_key_file_with_bom_and_crlf(space, tmp_path):
    keys, output = tmp_path / "keys.txt", tmp_path / "out.txt"
    keys.write_bytes("\ufeffKöln\r\n\r\n Hund \r\n".encode())
    arguments = ["export", space.stored.path, output, "--format=glove", "--lang=de", "--keys", keys]
    command = [str(argument) for argument in arguments]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert [line.split()[0] for line in output.read_text("utf-8").splitlines()] == ["Köln", "Hund"]

    repeated = CliRunner().invoke(main, command)
    assert repeated.exit_code == 1
    assert "--force" in repeated.stderr
    assert CliRunner().invoke(main, [*command, "--force"]).exit_code == 0
