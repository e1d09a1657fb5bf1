"""Validation and recasing of user tables against the init's vocabulary."""

import logging

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.export import export

import kgembed
from kgembed.core.errors import InputError

WORDS = ["wet", "dry", "fish", "tree", "egg", "turkey", "Turkey", "china", "who"]


@pytest.fixture
def build(files):
    rows = np.random.default_rng(0).normal(size=(60, 16)) + 0.5
    init = files.vectors(dict(zip([*WORDS, *(f"w{n}" for n in range(51))], rows, strict=True)))
    return lambda **options: kgembed.expand(
        init, output=files.output, force=True, threads=1, **options
    )


def test_dictionary_with_swapped_columns_is_rejected(build, files):
    path = files.text("words.csv", "fish,kala\ntree,puu\negg,muna\n")
    with pytest.raises(InputError, match=r"holds the init's en words.*--dictionary en fi"):
        build(dictionaries=[("fi", "en", path)])
    assert "fi:kala" in set(build(dictionaries=[("en", "fi", path)]))


def test_capitalised_antonyms_apply_to_init_words(build, files):
    def compute_similarity(content):
        space = build(antonyms=[("en", files.text("opposites.txt", content))])
        assert "en:Wet" not in set(space)
        return space.similarity("en:wet", "en:dry")

    moved = compute_similarity("wet dry\nfish tree\negg w1\n")
    assert compute_similarity("Wet Dry\nfish tree\negg w1\n") == pytest.approx(moved)
    assert moved < compute_similarity("fish tree\n") - 0.05


def test_significant_case_is_preserved(build, files):
    def find_cased_terms(content):
        space = build(dictionaries=[("fi", "en", files.text("words.csv", content))])
        return {key[3:] for key in space if key.startswith("en:") and not key.islower()}

    assert find_cased_terms("Kala,Fish\nPuu,TREE\nMuna,Egg\nTurkki,Turkey\n") == {"Turkey"}
    assert find_cased_terms("kala,Fish\npuu,Tree\nKiina,China\nposliini,china\n") == {
        "Turkey",
        "China",
    }
    assert find_cased_terms("kala,fish\npuu,tree\nWHO,WHO\n") == {"Turkey", "WHO"}


def test_custom_relation_requires_weight(build, files):
    path = files.text("own.tsv", "wet\tdry\t1\tunlike\n")
    with pytest.raises(InputError, match="--relation-weight unlike="):
        build(relations=[path])
    repelled, attracted = (
        build(relations=[path], relation_weights={"unlike": sign}).similarity("wet", "dry")
        for sign in (-1, 1)
    )
    assert repelled < attracted - 0.1


def test_each_source_reports_one_line(build, files, caplog):
    table = files.text("table.tsv", "source\ttarget\nfi:kala\tfish\nnl:vis\tfish\nnl:ei\tegg\n")
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    rdf = files.text(
        "graph.nt", f'<http://x.org/a> {label} "egg"@en .\n' * 3 + "<http://x.org/b> .\n"
    )
    with caplog.at_level(logging.INFO, "kgembed"):
        build(relations=[table], rdf=[rdf], languages=["fi"])
    [line] = [message for message in caplog.messages if "table.tsv" in message]
    assert "read 3 rows as 1 fact, such as fi:kala -related-> en:fish" in line
    assert "1 title or header row (line 1" in line
    assert "2 facts outside --languages (nl:vis" in line
    [line] = [message for message in caplog.messages if "graph.nt" in message]
    assert "such as http://x.org/a -name-> en:egg; skipped 1 unusable line (line 4" in line


@pytest.mark.parametrize("is_piped", [False, True])
def test_keys_to_export_may_end_in_carriage_returns(build, files, is_piped):
    build(lexicons=[("en", files.text("same.txt", "wet fish\n"))])
    keys, output = files.text("keys.txt", "wet\rdry\regg\r"), files.output.with_suffix(".vec")
    arguments = [files.output, output, "--format", "word2vec", "--keys", "-" if is_piped else keys]
    CliRunner().invoke(export, list(map(str, arguments)), keys.read_bytes(), catch_exceptions=False)
    assert output.read_text().startswith("3 16\n")
