import json

import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed
from kgembed.explanation.explainer import Statement

TURTLE = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<http://example.org/c> rdfs:label "{}"@en, "Zwiebelturm"@de ."""


@pytest.fixture(scope="module")
def space(toy_data, module_files):
    """Built in two steps with an export between, so that the first sources are inherited."""
    files, en = module_files, toy_data.en
    first = kgembed.expand(
        toy_data.init,
        dictionaries=[("de", "en", files.text("words.tsv", f"Hund\t{en[0]}\nKatze\t{en[1]}\n"))],
        rdf=[files.text("towers.ttl", TURTLE.format(en[2]))],
        output=files.output,
    )
    (copy,) = first.export(
        files.output.with_name("copy.h5"), top=len(first.stored.keys) - 1, lang="de,en"
    )
    antonyms = [("en", files.text("opposites.txt", f"{en[0]} {en[1]}\n"))]
    return kgembed.expand(copy, antonyms=antonyms, freeze=True, output=copy, force=True)


def test_a_stated_pair_has_its_file_name(space, toy_data):
    dog, cat = (f"en:{word}" for word in toy_data.en[:2])
    result = space.explain(dog, "de:hund")
    assert result.cosine == space.similarity(dog, "de:Hund")
    assert result.statements == [Statement("de:Hund", "translation", dog, "words.tsv")]
    assert [(vector.key, vector.step == "exact") for vector in result.vectors] == [
        (dog, True),
        ("de:Hund", False),
    ]
    assert "init.bin" in result.vectors[0].sources
    assert "words.tsv" in result.vectors[1].sources
    assert space.explain(cat, dog).statements == [Statement(dog, "antonym", cat, "opposites.txt")]


def test_a_shared_sense_lists_both_names(space, toy_data):
    result = space.explain("de:Zwiebelturm", toy_data.en[2])
    assert result.shared_senses == ["http://example.org/c"]
    assert result.statements == [
        Statement("http://example.org/c", "name", name, "towers.ttl")
        for name in ("de:Zwiebelturm", f"en:{toy_data.en[2]}")
    ]


def test_a_title_is_attributed_to_its_dump(expanded_space, toy_data):
    result = expanded_space.explain("fr:Le 3", f"dewiki:{toy_data.de[3].title()}")
    assert [(entry.object, entry.source) for entry in result.statements] == [
        ("fr:Le 3", "dewiki.xml")
    ]
    assert result.vectors[1].origins == ["text", "graph"]


def test_the_command_prints_text_or_json(space, toy_data):
    arguments = ["explain", str(space.stored.path), "de:Katze"]
    text = CliRunner().invoke(main, [*arguments, toy_data.en[1]]).stdout
    assert f"words.tsv: de:Katze -translation-> en:{toy_data.en[1]}\n" in text
    assert "No stated pair" in CliRunner().invoke(main, [*arguments, toy_data.en[9]]).stdout
    printed = json.loads(CliRunner().invoke(main, [*arguments, toy_data.en[9], "--json"]).stdout)
    assert printed["statements"] == printed["shared_senses"] == []
