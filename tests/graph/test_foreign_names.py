"""Foreign titles outside the graph give the same space as inside it."""

import h5py
import numpy as np
import pytest

import kgembed
from kgembed.graph import key_kinds, model_keys, row_layout, term_senses, titles
from kgembed.store import open_space

FRENCH = {
    0: "Mercure (planète)",  # an ambiguous name
    1: "Mercure (dieu)",
    2: "Maison",  # a word that wordfreq lists
    3: "Zorglu",  # in the dictionary
    4: "Plouf (homonymie)",
    5: "Titre partagé",  # of two articles
    6: "Titre partagé",
    7: "Objet rare (film)",
}


@pytest.fixture(scope="module")
def build_space(toy_data, module_files):
    titles = [word.title() for word in toy_data.de[: toy_data.linked]]
    links = [(title, "en", toy_data.en[n].title()) for n, title in enumerate(titles)]
    links += [(title, "fr", FRENCH.get(n, f"Le {n}")) for n, title in enumerate(titles)]
    links += [(title, "zh", f"東{n}") for n, title in enumerate(titles)]
    options = {
        "dumps": [module_files.wiki("de", toy_data.german_pages, links)],
        "dictionaries": [("fr", "en", module_files.text("fr.tsv", f"Zorglu\t{toy_data.en[99]}\n"))],
        **toy_data.options,
    }

    def build(name, **overrides):
        output = module_files.output.with_name(name)
        kgembed.expand(toy_data.init, output=output, **options | overrides)
        return output

    return build


@pytest.fixture(scope="module")
def spaces(build_space):
    """The space with all titles in the graph, and the one with as few as possible."""
    inside = build_space("inside.h5")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(titles, "MIN_TITLE_COUNT", 1)
        return inside, build_space("outside.h5")


def describe_keys(path):
    """Map each key to its row's primary key and its senses, without any index."""
    stored = open_space(path)
    descriptions = {}
    for index, key in enumerate(stored.read_keys()):
        senses = stored.get_senses(index)
        entries = zip(
            stored.keys.get_all(senses.rows), senses.priors.round(4), senses.name_types, strict=True
        )
        row = stored.rows[index]
        terms = stored.keys.get_all(stored.get_sense_terms(row))
        descriptions[key] = stored.keys[row], sorted(entries), sorted(terms)
    return descriptions


def test_keys_have_the_same_rows_and_senses(spaces):
    assert describe_keys(spaces[1]) == describe_keys(spaces[0])


def test_only_names_that_can_make_an_edge_enter_the_graph(spaces):
    stored = open_space(spaces[1])
    outside = set(stored.keys.get_all(np.arange(*stored.attributes["title_terms"])))
    assert {"fr:Objet rare", "fr:Le 20", "zh:东20"} <= outside
    assert not outside & {"fr:Mercure", "fr:Maison", "fr:Zorglu", "fr:Plouf", "fr:Titre partagé"}
    assert not any(key.startswith("en:") for key in outside)


def test_exports_keep_the_implied_senses(spaces, tmp_path):
    kgembed.load(spaces[1]).export(tmp_path / "copy.h5")
    assert describe_keys(tmp_path / "copy.h5") == describe_keys(spaces[1])


def test_h5py_finds_the_titles_and_their_names(spaces, toy_data):
    with h5py.File(spaces[1]) as file:
        rows = dict(zip(file["keys"].asstr()[:], file["rows"][:], strict=True))
    article = f"dewiki:{toy_data.de[7].title()}"
    assert rows["frwiki:Objet rare (film)"] == rows["fr:Objet rare"] == rows[article]


def test_shards_and_threads_give_the_same_keys(spaces, build_space, monkeypatch):
    for module in (key_kinds, model_keys, row_layout, term_senses):
        monkeypatch.setattr(module, "SHARD_SIZE", 20)
    assert describe_keys(build_space("sharded.h5", threads=2)) == describe_keys(spaces[0])


def test_a_row_lists_its_foreign_titles_and_names(spaces):
    stored = open_space(spaces[1])
    for row in range(len(stored.vectors)):
        assert stored.get_keys(row).tolist() == np.flatnonzero(stored.rows[:] == row).tolist()
