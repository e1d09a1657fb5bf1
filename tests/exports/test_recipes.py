"""Runs the recipes of docs/exports.md and docs/file-format.md."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main
from numpy.testing import assert_array_equal

import kgembed

DOCS = Path(__file__).parents[2] / "docs"
PAGES = "\n".join((DOCS / name).read_text("utf-8") for name in ("exports.md", "file-format.md"))


@pytest.fixture(autouse=True)
def working_directory(space, tmp_path, monkeypatch):
    shutil.copy(space.stored.path, tmp_path / "space.h5")
    monkeypatch.chdir(tmp_path)


def run_section(heading, **variables):
    section = PAGES.partition(f"# {heading}\n")[2].partition("\n#")[0]
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "python":
            exec(code, variables)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            if program == "kgembed":
                assert CliRunner().invoke(main, arguments).exit_code == 0
            else:
                subprocess.run([sys.executable, *arguments], check=True)
    return variables


def test_the_first_commands():
    run_section("Exports")
    assert all(Path(name).exists() for name in ("all.bin", "german.txt.gz", "map.tsv", "small.h5"))


@pytest.mark.parametrize(
    ("heading", "package"),
    [
        ("h5py alone", "h5py"),
        ("gensim", "gensim"),
        ("A PyTorch embedding layer", "torch"),
    ],
)
def test_a_recipe_finds_the_vector(space, heading, package):
    pytest.importorskip(package)
    assert_array_equal(run_section(heading)["vector"], space["de:Hund"])


def test_h5py_alone_finds_every_key_of_a_small_file(space, all_keys):
    vector_of = run_section("h5py alone")["vector_of"]
    small = kgembed.load(*space.export("small.h5", int8=True))
    with h5py.File("small.h5") as file:
        assert_array_equal([vector_of(file, key) for key in all_keys], small.vectors(all_keys))
        with pytest.raises(KeyError):
            vector_of(file, "de:Katze")


@pytest.mark.parametrize("int8", [False, True])
def test_h5py_alone_finds_the_neighbours_in_another_language(space, int8):
    exported = kgembed.load(*space.export("space.h5", int8=int8, force=True))
    vector_of = run_section("h5py alone")["vector_of"]
    neighbours = run_section("Neighbours in another language", vector_of=vector_of)["neighbours"]
    keys = exported.select("en", "term")[0]
    cosines = {key: exported.similarity("de:Hund", key) for key in keys}
    assert len(neighbours) == min(5, len(keys))
    assert [x for _, x in neighbours] == pytest.approx(sorted(cosines.values())[::-1][:5], abs=1e-5)
    assert dict(neighbours) == pytest.approx({k: cosines[k] for k, _ in neighbours}, abs=1e-5)


def test_spacy_has_vectors_for_the_first_word_of_a_sentence():
    spacy = pytest.importorskip("spacy")
    german = kgembed.Space.from_vectors(["der", "ich", "Hund", "essen", "Essen"], np.eye(5), "de")
    german.export("space.h5", force=True)
    run_section("spaCy")
    tokens = spacy.load("de_vectors")("Der Ich HUND essen Essen")
    assert_array_equal([token.vector for token in tokens], np.eye(5))


def test_the_scikit_learn_pipeline(space):
    pytest.importorskip("sklearn")
    space.export("small.h5")
    assert run_section("scikit-learn")["labels"].tolist() == ["animal"]
