"""Builds from knowledge sources alone, on an init whose words are all unrelated."""

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed
from kgembed.core.errors import BuildError, InputError

WORDS = "dog dogs cat poison gift hot cold peach russia georgia big large lift"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
SAME_AS = "<http://www.w3.org/2002/07/owl#sameAs>"


@pytest.fixture
def build(files):
    random = np.random.default_rng(0)
    rows = {
        word: random.normal(size=200) for word in [*WORDS.split(), *(f"w{n}" for n in range(200))]
    }
    rows["cold"] = rows["hot"] + 0.6 * rows["cold"]
    rows["nothing"] = np.zeros(200)
    init = files.vectors(rows)

    def build_space(table=None, **options):
        if table:
            options["relations"] = [files.text("relations.tsv", table.replace(" | ", "\t"))]
        return kgembed.expand(init, output=files.output, force=True, threads=1, **options)

    return build_space


def is_same_row(space, *keys):
    return len({space.resolve(key, exact=True).rows for key in keys}) == 1


def test_dictionary_overrides_false_friends(build, files):
    space = build(
        dictionaries=[
            ("de", "en", files.text("d.tsv", "Gift\tpoison\nHund\tdog\nAuftrieb\tlift force\n"))
        ]
    )
    assert space.similarity("de:Gift", "en:poison") > 0.9
    assert abs(space.similarity("de:Gift", "en:gift")) < 0.3
    assert space.similarity("de:Auftrieb", "en:lift") > 0.9  # through the words of the phrase
    assert space.similarity("nothing", "dog") == 0


def test_unconnected_nodes_are_counted_and_omitted(build):
    chain = "".join(f"fr:mot{n + 1} | fr:mot{n}\n" for n in range(60))
    space = build(chain + "fr:mot0 | en:dog\nfr:île | fr:isolé\nfr:ennemi | en:cat | -1\n")
    assert space.similarity("fr:mot60", "dog") > 0.8
    assert not {"fr:île", "fr:isolé", "fr:ennemi"} & set(space)
    assert space.info()["self_check"]["unconnected"] == 3


def test_weights_attract_and_repel(build, files):
    space = build("de:Tier | dog | 3\nde:Tier | cat | 1\n")
    assert space.similarity("de:Tier", "dog") > space.similarity("de:Tier", "cat") + 0.2
    before = space.similarity("hot", "cold")
    assert build("hot | cold | -1\nbig | large\n").similarity("hot", "cold") < before - 0.2
    antonyms = [("en", files.text("antonyms.txt", "hot cold\n"))]
    assert build(antonyms=antonyms).similarity("hot", "cold") < before - 0.2
    disabled = build(antonyms=antonyms, relation_weights={"antonym": 0})
    assert disabled.similarity("hot", "cold") == pytest.approx(before, abs=0.01)
    with pytest.raises(InputError, match="no relation is called antonim"):
        build(antonyms=antonyms, relation_weights={"antonim": 0})


def test_ambiguous_term_keeps_senses_and_unambiguous_name_shares_row(build):
    space = build(
        "enwiki:Georgia (country) | russia | 3\nenwiki:Georgia (U.S. state) | peach | 3\n"
        "enwiki:Georgia (country) | wd:Q230 | 1 | same_as\n"
        "wd:Q230 | dewiki:Georgien | 1 | same_as\n"
        "enwiki:Sakartvelo | enwiki:Georgia (country) | 1 | redirect\n"
    )
    senses = dict(space.senses("en:Georgia"))
    assert list(senses) == ["enwiki:Georgia (country)", "enwiki:Georgia (U.S. state)"]
    assert sum(senses.values()) == pytest.approx(1)
    assert is_same_row(space, "wd:Q230", "dewiki:Georgien", "de:Georgien", "enwiki:Sakartvelo")
    assert space.similarity("wd:Q230", "russia") > space.similarity("wd:Q230", "peach") + 0.3


def test_same_as_chains_are_limited_per_host(build, files):
    iris = [f"<http://example.org/{n}>" for n in range(100)]
    lines = [f"{a} {SAME_AS} {b} ." for a, b in zip(iris, iris[1:], strict=False)]  # noqa: RUF007
    lines += [f'{iri} {LABEL} "w{n}"@en .' for n, iri in enumerate(iris)]
    for title in ("Dog", "Cat"):
        english = f"<http://dbpedia.org/resource/{title}>"
        lines.append(f"{english} {SAME_AS} <http://de.dbpedia.org/resource/Haustier> .")
    space = build(rdf=[files.text("graph.nt", "\n".join(lines))])
    rows = [space.resolve(iri.strip("<>")).rows[0] for iri in iris]
    assert rows[0] == rows[1]
    assert np.bincount(rows).max() <= 8
    assert is_same_row(space, "enwiki:Dog", "dewiki:Haustier")
    assert not is_same_row(space, "enwiki:Dog", "enwiki:Cat")


def test_synset_merges_with_article_of_matching_names_and_vector(build):
    space = build(
        "wn:00000001-n | georgia | 1 | name\nwn:00000001-n | russia | 2\n"
        "wn:00000002-n | georgia | 1 | name\nwn:00000002-n | peach | 2\n"
        "wn:00000001-n | de:Georgien | 1 | name\ndewiki:Georgien | enwiki:Georgia | 1 | same_as\n"
        "enwiki:Georgia | russia | 2\n"
    )
    assert is_same_row(space, "wn:00000001-n", "enwiki:Georgia", "de:Georgien")
    assert not is_same_row(space, "wn:00000002-n", "enwiki:Georgia")


def test_the_linear_loss_starts_from_zero_and_finds_the_neighbours(build):
    space = build("".join(f"de:x{n} | w{n}\n" for n in range(100)), relation_loss="linear")
    cosines = [space.similarity(f"de:x{n}", f"w{n}") for n in range(100)]
    assert 0.5 < np.mean(cosines) < 0.95  # negative sampling lowers the cosines


def test_languages_option_filters_keys(build):
    space = build("de:Hund | dog\nfr:chien | dog\n", languages=["de"])
    assert sorted(space.languages) == ["de", "en"]


def test_sources_disconnected_from_init_raise(build, files):
    with pytest.raises(BuildError, match="nothing connects de to en"):
        build(
            "fr:chat | cat\n",
            dictionaries=[("de", "it", files.text("d.tsv", "Hund\tcane\nKatze\tgatto\n"))],
        )
    with pytest.raises(BuildError, match="nothing connects the sources"):
        build("de:Hund | it:cane\n")
    assert not files.output.exists()


def test_senses_command_prints_names_of_ids(build, files):
    names = [("1", "georgia"), ("1", "peach"), ("2", "georgia"), ("2", "Sakartvelo")]
    build("".join(f"wn:0000000{n}-n | {name} | 1 | name\n" for n, name in names))
    lines = CliRunner().invoke(main, ["senses", str(files.output), "georgia"]).stdout.splitlines()
    assert [line.split("\t")[2] for line in lines] == ["georgia, peach", "georgia, Sakartvelo"]
