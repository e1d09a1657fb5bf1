"""Which keys of an init are entities."""

import numpy as np
import pytest

import kgembed
from kgembed.evaluation.embedding import open_space_or_vectors
from kgembed.sources import vectors as vectors_module

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
IRI = "http://parts.example/hex_bolt"
URL_WORDS = ["http://www", "https://a.example/terms"]


def add_rows(toy_data, words):
    vectors = np.r_[toy_data.vectors, toy_data.vectors[: len(words)] + 0.5]
    return dict(zip([*toy_data.en, *words], vectors, strict=True))


@pytest.mark.parametrize("is_additional", [False, True])
def test_an_iri_is_a_word_unless_a_source_has_it(toy_data, files, is_additional):
    init = files.vectors(add_rows(toy_data, [*URL_WORDS, IRI, f"<{IRI}>"]))
    graph = files.text("parts.nt", f'<{IRI}> {LABEL} "hex bolt"@en .\n')
    inits = [toy_data.init, init] if is_additional else [init]
    space = kgembed.expand(inits, rdf=[graph], output=files.output, threads=1)
    assert space.select(kind="entity")[0] == [IRI]
    assert space.most_similar(IRI, 5, kind="term")
    assert space.similarity("hex bolt", f"en:<{IRI}>") < 0.99
    assert space.similarity("hex bolt", toy_data.en[2]) > 0.5
    assert [space.resolve(word).keys for word in URL_WORDS] == [(f"en:{w}",) for w in URL_WORDS]

    [path] = space.export(files.output.with_name("words.txt"), "glove", lang="en", kind="term")
    assert set(URL_WORDS) < {line.split()[0] for line in path.read_text("utf-8").splitlines()}


def test_a_majority_of_iris_after_the_words_are_entities(files, monkeypatch):
    monkeypatch.setattr(vectors_module, "_CHUNK_BYTES", 64)  # two rows a block
    iris = [f"{IRI}_{index}" for index in range(6)]
    init = files.vectors(dict(zip(["nut", "bolt", *iris], np.eye(8), strict=True)))
    built = kgembed.expand(init, output=files.output, threads=1)
    for space in (built, open_space_or_vectors(init, "en")):
        assert sorted(space.select(kind="entity")[0]) == iris


@pytest.mark.parametrize(("separator", "title"), [("\t", "New York"), (" ", "New_York")])
def test_a_wikipedia2vec_model_is_converted_without_a_source(toy_data, files, separator, title):
    rows = add_rows(toy_data, [f"ENTITY/{title}", "ENTITY/Peru"])
    lines = [f"{word}{separator}{' '.join(map(str, row))}\n" for word, row in rows.items()]
    space = kgembed.expand(files.text("model.txt", "".join(lines)), output=files.output, threads=1)
    assert space.resolve(f"ENTITY/{title}").keys == ("enwiki:New York",)
    assert space.resolve("ENTITY/enwiki:Peru").keys == ("enwiki:Peru",)
    assert np.array_equal(space.vectors(list(rows), exact=True), list(rows.values()))
    assert space.senses("New York")[0][0] == "enwiki:New York"
