"""Synthetic data that is large enough for every step of `retrofit_vectors`, on 1 and 2 threads.

Word `n` of each language belongs to topic `n % TOPIC_COUNT`. The dictionary lacks the last words.
"""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import kgembed
from kgembed.core.arrays import normalise_rows
from kgembed.core.build_constants import BUILD

WORD_COUNT, DICTIONARY_SIZE, TOPIC_COUNT, DIMENSIONS = 6600, 6300, 150, 64
ANTONYMS = [(n, n + TOPIC_COUNT) for n in range(1000, 1020)]
# The English titles of the first articles. The init has each in both cases, and one of the two
# belongs to the article's topic.
CASE_VARIANTS = {"Apple": "Apple", "Turkey": "turkey", "Bush": "Bush", "China": "china"}
ANCHOR_TEXTS = {"Bush": "bush", "China": "China"}  # these contradict the vectors


def make_words(random, consonants, vowels):
    syllables = list(map("".join, product(consonants, vowels)))
    return random.permutation(list(map("".join, product(syllables, repeat=4))))[
        :WORD_COUNT
    ].tolist()


def make_article(random, words, transitions, topic):
    paragraphs = []
    for subject in (topic, *random.choice(TOPIC_COUNT, 39, p=transitions[topic])):
        topics = random.choice(TOPIC_COUNT, 40, p=transitions[subject])
        word_indices = topics + TOPIC_COUNT * random.integers(WORD_COUNT // TOPIC_COUNT, size=40)
        paragraphs.append(" ".join(words[n] for n in word_indices))
    return "\n\n".join(paragraphs)


@pytest.fixture(scope="module")
def dataset(module_files):
    random, files = np.random.default_rng(0), module_files
    centres = normalise_rows(random.normal(size=(TOPIC_COUNT, 16)).astype("f4"))
    transitions = np.exp(9 * (centres @ centres.T).astype(float))
    transitions /= transitions.sum(axis=1, keepdims=True)
    rows = random.normal(size=(WORD_COUNT, DIMENSIONS)) * 0.07
    rows[:, :16] += centres[np.arange(WORD_COUNT) % TOPIC_COUNT]
    rows[:, -1] = random.choice([-0.7, 0.7], WORD_COUNT)  # a top component without meaning
    en, de = make_words(random, "bdfgk", "ai"), make_words(random, "lmnrs", "ou")
    init = dict(zip(en, rows, strict=True))
    for topic, (title, expected) in enumerate(CASE_VARIANTS.items()):
        init |= {title: -rows[topic], title.lower(): -rows[topic], expected: rows[topic]}

    pages = {f"Seite {n}": make_article(random, de, transitions, n) for n in range(TOPIC_COUNT)}
    titles = [*CASE_VARIANTS, *(word.title() for word in en[len(CASE_VARIANTS) : TOPIC_COUNT])]
    langlinks = [(page, "en", title) for page, title in zip(pages, titles, strict=True)]
    facts = [f"enwiki:{title}\ten:{text}\t5\tanchor" for title, text in ANCHOR_TEXTS.items()]
    facts += [f"en:{en[first]}\ten:{en[second]}\t1\tantonym" for first, second in ANTONYMS]
    facts += [f"wn:{n:08}-n\ten:{en[n]}\t1\tname" for n in range(10, 30)]
    # Near to their articles too, but without a name in common.
    facts += [f"wn:{n:08}-n\ten:{en[n + TOPIC_COUNT]}\t1\tname" for n in range(30, 50)]
    # Words of the topic, as in a definition: a synset's context is mostly its neighbours.
    for n, offset in product(range(10, 50), range(2, 8)):
        facts.append(f"wn:{n:08}-n\ten:{en[n + offset * TOPIC_COUNT]}\t1\trelated")
    pairs = "".join(f"{de[n]}\t{en[n]}\n" for n in range(DICTIONARY_SIZE))
    sources = {
        "init": files.vectors(init),
        "dumps": [files.wiki("de", pages, langlinks)],
        "dictionaries": [("de", "en", files.text("de-en.tsv", pairs))],
        "relations": [files.text("facts.tsv", "\n".join(facts))],
    }
    return SimpleNamespace(en=en, de=de, rows=rows, sources=sources)


@pytest.fixture(scope="module", params=[1, 2], ids=["one thread", "two threads"])
def space(dataset, request, tmp_path_factory):
    output = tmp_path_factory.mktemp("large") / "space.h5"
    return kgembed.expand(
        **dataset.sources, output=output, threads=request.param, epochs=2, sample=0
    )


def get_vectors(space, language, words):
    return space.vectors([f"{language}:{word}" for word in words])


def test_dataset_has_sufficient_seed_pairs(space):
    check = space.info()["self_check"]["alignment"]["de"]
    assert check["held_out"] / 0.15 * 0.85 > BUILD.sufficient_seed_count


def test_dictionary_words_match_their_translation_and_others_their_topic(space, dataset):
    english, german = get_vectors(space, "en", dataset.en), get_vectors(space, "de", dataset.de)
    assert np.mean((german[:300] @ english.T).argmax(axis=1) == np.arange(300)) > 0.95
    nearest = (german[DICTIONARY_SIZE:] @ english.T).argmax(axis=1)
    assert (
        np.mean(nearest % TOPIC_COUNT == np.arange(DICTIONARY_SIZE, WORD_COUNT) % TOPIC_COUNT) > 0.8
    )


def test_top_component_is_removed_and_dominant_ones_are_shrunk(space, dataset):
    english = get_vectors(space, "en", dataset.en)
    assert np.linalg.norm(np.sign(dataset.rows[:, -1]) @ english / WORD_COUNT) < 0.05
    before, after = (np.square(rows[:, :16]).sum() / np.square(rows[:, :-1]).sum()
                     for rows in (dataset.rows, english))  # fmt: skip
    assert after < before - 0.1


def test_antonyms_of_one_topic_are_separated(space, dataset):
    def compute_mean_cosine(shift):
        words = dataset.en[shift:]
        return np.mean(
            [space.similarity(words[first], words[second]) for first, second in ANTONYMS]
        )

    assert compute_mean_cosine(0) < compute_mean_cosine(100) - 0.1


def test_title_case_is_selected_by_anchor_texts_then_by_vectors(space):
    for title, expected in (CASE_VARIANTS | ANCHOR_TEXTS).items():
        other_variant = title.lower() if expected == title else title
        assert space.similarity(f"enwiki:{title}", expected) > 0.8
        assert space.similarity(f"enwiki:{title}", other_variant) < 0


def test_synset_merges_with_article_of_same_name(space):
    merged = [
        n for n in range(10, 50) if space.similarity(f"wn:{n:08}-n", f"dewiki:Seite {n}") > 0.9999
    ]
    assert merged == list(range(10, 30))
    assert space.info()["self_check"]["synsets_joined_to_articles"] == 20


def test_sketch_search_matches_exhaustive_search(space, dataset):
    assert "index/sketches" in space.stored.arrays
    for word in dataset.de[::500]:
        approximate, exact = (
            space.most_similar(f"de:{word}", 5, exhaustive=exhaustive)
            for exhaustive in (False, True)
        )
        assert [hit[0] for hit in approximate] == [hit[0] for hit in exact]


def test_retrofitting_gives_the_same_bytes_on_any_thread_count(dataset, files, monkeypatch):
    """German has an init, and French and Spanish are derived, so they train in parallel."""
    monkeypatch.setattr("kgembed.retrofitting.propagation._CHUNK_COST", 300)
    monkeypatch.setitem(vars(BUILD), "min_anchor_frequency", 1e-10)
    monkeypatch.setitem(vars(BUILD), "refinement_sizes", (1000,))
    german = files.vectors(dict(zip(dataset.de, dataset.rows[:, ::-1], strict=True)))
    table = files.text("pairs.tsv", "".join(f"x{word}\t{word}\n" for word in dataset.en[:1200]))
    dictionaries = [*dataset.sources["dictionaries"], ("fr", "en", table), ("es", "en", table)]

    def build_bytes(threads):
        inits = [dataset.sources["init"], ("de", german)]
        options = {"dictionaries": dictionaries, "threads": threads, "force": True}
        return kgembed.expand(inits, output=files.output, **options).matrix.tobytes()

    assert build_bytes(1) == build_bytes(3)
