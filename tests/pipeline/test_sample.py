"""Lower bounds for the demo space's scores, slightly below its results with several seeds."""

from pathlib import Path

import numpy as np
import pytest

import kgembed
from kgembed.core.arrays import normalise_rows
from kgembed.evaluation.embedding import open_space_or_vectors

SAMPLE = Path(__file__).parents[2] / "resources" / "sample"
# Model-written, from the sample's text.
TITLES = """Hund dog Katze cat Pferd horse Flugzeug airplane Käse cheese Brot bread Klavier piano
Gitarre guitar Wasser water Apfel apple Musik music Physik physics"""
COMMON_WORDS = """Stadt city Fluss river Tier animal Land country Luft air Meer sea Fleisch meat
Instrument instrument Hauptstadt capital Erde earth Mensch human Wald forest
Energie energy Norden north Töne sounds"""


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    return kgembed.expand(
        SAMPLE / "english-sample.bin",
        dumps=[SAMPLE / "dewiki-sample.xml"],
        output=tmp_path_factory.mktemp("sample") / "demo.h5",
        threads=1,
    )


def compute_ranks(space, pairs):
    """Return the rank of each translation among the listed English words, by cosine."""
    words = pairs.split()
    german = space.vectors([f"de:{word}" for word in words[::2]])
    cosines = german @ space.vectors(words[1::2]).T
    return (cosines >= cosines.diagonal()[:, None]).sum(axis=1)


def test_titles_are_nearest_to_their_translations(space):
    assert np.mean(compute_ranks(space, TITLES) == 1) > 0.8


def test_common_words_are_near_their_translations(space):
    assert np.mean(1 / compute_ranks(space, COMMON_WORDS)) > 0.7  # chance is 0.22


def test_the_text_alone_finds_held_out_seed_pairs(space):
    assert space.info()["self_check"]["alignment"]["de"]["precision_at_10"] > 0.45


def test_the_init_keeps_its_similarities(space):
    init = open_space_or_vectors(SAMPLE / "english-sample.bin", "en")
    keys = list(init)[::10]
    before, after = (normalise_rows(embedding.vectors(keys)) for embedding in (init, space))
    pairs = np.triu_indices(len(keys), 1)
    assert np.corrcoef((before @ before.T)[pairs], (after @ after.T)[pairs])[0, 1] > 0.6


def test_the_second_init_translates_words_that_no_article_has(tmp_path):
    inits = [SAMPLE / "english-sample.bin", ("de", SAMPLE / "german-sample.bin")]
    dump = SAMPLE / "dewiki-sample.xml"
    space = kgembed.expand(inits, dumps=[dump], output=tmp_path / "demo.h5", threads=1)
    pairs = {"Geld": "money", "Woche": "week", "Mutter": "mother", "Frage": "question"}
    assert not any(word in dump.read_text("utf-8") for word in pairs)
    assert {word: space.translate(f"de:{word}", "en")[0][0][3:] for word in pairs} == pairs


def test_demo_has_the_same_bytes_on_any_thread_count(tmp_path):
    inits = [SAMPLE / "english-sample.bin", ("de", SAMPLE / "german-sample.bin")]
    options = {"dumps": [SAMPLE / "dewiki-sample.xml"], "output": tmp_path / "demo.h5"}
    contents = set()
    for threads in (1, 2, 4):
        kgembed.expand(inits, threads=threads, force=True, **options)
        contents.add(options["output"].read_bytes())
    assert len(contents) == 1
