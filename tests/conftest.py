"""Synthetic data: 240 concepts, with English vectors and a wiki in each of two languages."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import kgembed

pytest_plugins = ["small_space"]  # in tests/fixtures

CONCEPT_COUNT, TOPIC_COUNT, DIMENSIONS, LINKED_COUNT = 240, 12, 32, 70


def write_vectors(path, rows):
    with path.open("wb") as file:
        file.write(f"{len(rows)} {len(next(iter(rows.values())))}\n".encode())
        for word, vector in rows.items():
            file.write(word.encode() + b" " + np.asarray(vector, "<f4").tobytes())
    return path


def write_wiki(directory, language, pages, langlinks=()):
    """`pages` maps titles to wikitext, and `langlinks` lists (title, language, title there)."""
    ids = {title: page_id for page_id, title in enumerate(pages, 1)}
    body = "".join(
        f"<page><title>{title}</title><ns>0</ns><id>{ids[title]}</id>"
        f"<revision><text>{text}</text></revision></page>\n"
        for title, text in pages.items()
    )
    path = directory / f"{language}wiki.xml"
    path.write_text(f'<mediawiki xml:lang="{language}">\n{body}</mediawiki>', "utf-8")
    if langlinks:
        rows = ",".join(f"({ids[title]},'{code}','{other}')" for title, code, other in langlinks)
        (directory / f"{language}wiki-latest-langlinks.sql").write_text(
            "CREATE TABLE `langlinks` (\n  `ll_from` int,\n  `ll_lang` varbinary(35),\n"
            f"  `ll_title` varbinary(255)\n);\nINSERT INTO `langlinks` VALUES {rows};\n",
            "utf-8",
        )
    return path


def make_words(random, consonants, vowels):
    syllables = ["".join(pair) for pair in product(consonants, vowels)]
    words = {"".join(random.choice(syllables, 4)): None for _ in range(2 * CONCEPT_COUNT)}
    return list(words)[:CONCEPT_COUNT]


def make_pages(random, words, affinities):
    """Make an article per concept, whose paragraphs sample concepts by their `affinities`."""
    pages = {}
    for concept, word in enumerate(words):
        paragraphs = []
        for subject in (concept, concept, *random.choice(CONCEPT_COUNT, 8, p=affinities[concept])):
            sampled = [
                words[other] for other in random.choice(CONCEPT_COUNT, 24, p=affinities[subject])
            ]
            paragraphs.append(f"[[{sampled[0]}]] {' '.join(sampled[1:])}")
        pages[word.title()] = (
            "\n\n".join(paragraphs) + f"\n[[Category:Topic {concept % TOPIC_COUNT}]]"
        )
    return pages


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    random, directory = np.random.default_rng(0), tmp_path_factory.mktemp("world")
    latents = random.normal(size=(TOPIC_COUNT, 12))[np.arange(CONCEPT_COUNT) % TOPIC_COUNT]
    latents += random.normal(size=latents.shape)
    latents /= np.linalg.norm(latents, axis=1, keepdims=True)
    affinities = np.exp(6 * latents @ latents.T)
    affinities /= affinities.sum(axis=1, keepdims=True)
    basis = np.linalg.qr(random.normal(size=(DIMENSIONS, 12)))[0].T
    vectors = ((latents @ basis + 0.05) * random.uniform(2, 4, (CONCEPT_COUNT, 1))).astype("f4")
    en, de = make_words(random, "bdfgk", "ai"), make_words(random, "lmnrs", "ou")
    langlinks = [
        (de[concept].title(), code, title)
        for concept in range(LINKED_COUNT)
        for code, title in (("en", en[concept].title()), ("fr", f"Le {concept}"))
    ]
    german_pages = make_pages(random, de, affinities)
    return SimpleNamespace(
        en=en,
        de=de,
        vectors=vectors,
        linked=LINKED_COUNT,
        init=write_vectors(directory / "init.bin", dict(zip(en, vectors, strict=True))),
        german_pages=german_pages,
        dewiki=write_wiki(directory, "de", german_pages, langlinks),
        enwiki=write_wiki(directory, "en", make_pages(random, en, affinities)),
        options={"epochs": 4, "sample": 0, "threads": 1},
    )


@pytest.fixture(scope="session")
def expanded_space(toy_data, tmp_path_factory):
    output = tmp_path_factory.mktemp("expanded") / "space.h5"
    return kgembed.expand(toy_data.init, dumps=[toy_data.dewiki], output=output, **toy_data.options)


def make_writers(directory):
    """Make functions that write small inputs into `directory`."""

    def write_text(name, content):
        (directory / name).write_text(content, "utf-8")
        return directory / name

    return SimpleNamespace(
        text=write_text,
        vectors=lambda rows: write_vectors(directory / "init.bin", rows),
        wiki=lambda *arguments: write_wiki(directory, *arguments),
        output=directory / "space.h5",
    )


@pytest.fixture
def files(tmp_path):
    return make_writers(tmp_path)


@pytest.fixture(scope="module")
def module_files(tmp_path_factory):
    return make_writers(tmp_path_factory.mktemp("inputs"))
