"""Stated translations and slur marks are stored, and affect queries."""

import numpy as np
import pytest

import kgembed

WORDS = {
    "six": "number six",
    "seven": "number number number number seven",
    "martian": "mars",
    "gremlin": "mars insult",
    "gremlins": "mars insult many",
    "sprout": "plant plant mars",
    "leaf": "plant",
    "weed": "plant plant young",
    "seedling": "plant young",
}
FACTS = """
de:sechs\ten:six\t1\ttranslation
de:sechs\ten:seven\t3\trelated
de:sieben\ten:seven\t0.3\ttranslation
de:sieben\ten:leaf\t0.3\trelated
urn:insult\ten:gremlin\t1\tname
urn:insult\ten:sprout\t1\tname
urn:shoot\ten:sprout\t2\tname
urn:shoot\ten:seedling\t2\tname
urn:insult\ten:slur\t1\tslur
weed\tweed\t1\tslur
"""


@pytest.fixture(params=["built", "exported", "expanded again"])
def space(request, files, tmp_path):
    axes = dict(zip(sorted({*" ".join(WORDS.values()).split()}), np.eye(16), strict=False))
    init = files.vectors({word: sum(map(axes.get, text.split())) for word, text in WORDS.items()})
    facts = files.text("facts.tsv", FACTS)
    space = kgembed.expand(init, relations=[facts], freeze=True, output=files.output)
    if request.param == "exported":
        space.export(tmp_path / "copy.h5", "hdf5")
        return kgembed.load(tmp_path / "copy.h5")
    if request.param == "expanded again":
        more = [files.text("more.tsv", "fr:feuille\ten:leaf")]
        return kgembed.expand(files.output, relations=more, freeze=True, output=tmp_path / "2.h5")
    return space


def find_neighbours(space, key):
    return {key for key, _ in space.most_similar(key, 20)}


def test_stated_translation_outranks_nearer_neighbour(space):
    assert space.most_similar("seven", 1, lang="de")[0][0] == "de:sechs"
    assert space.translate("seven", "de")[0][0] == "de:sieben"


def test_slur_resolves_but_is_filtered_from_results(space):
    assert not find_neighbours(space, "martian") & {"en:gremlin", "en:gremlins", "urn:insult"}
    assert len(space.most_similar("martian", 3)) == 3
    assert "urn:insult" in find_neighbours(space, "gremlin")
    assert space.search("grem") == [] and space.search("gremlin") == ["en:gremlin"]
    assert "weed" in space and "en:weed" not in find_neighbours(
        space, "leaf"
    )  # its row names it twice


def test_ambiguous_slur_is_returned_for_its_inoffensive_sense(space):
    assert "en:sprout" in find_neighbours(space, "leaf")
    assert "en:sprout" not in find_neighbours(space, "martian")
