"""Unusual graph shapes, frozen rows, the linear loss, and valid kinds of init."""

import weakref

import numpy as np
import pytest

import kgembed
from kgembed.core.build_constants import BUILD
from kgembed.core.errors import BuildError, InputError
from kgembed.pipeline import stages
from kgembed.retrofitting import preprocessing, retrofit


@pytest.fixture
def build(files):
    random = np.random.default_rng(1)
    rows = {f"w{n}": random.normal(size=64) / 8 for n in range(700)}
    rows["wet"], rows["dry"] = rows["w0"] + rows["w1"], rows["w0"] + rows["w2"]
    vectors = files.vectors(rows)

    def run_build(lines, init=vectors, **options):
        table = files.text("table.tsv", "".join("\t".join(line.split()) + "\n" for line in lines))
        return kgembed.expand(
            init, relations=[table], output=files.output, force=True, threads=1, **options
        )

    return run_build


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("order", ["root first", "leaf first", "shuffled"])
def test_long_chain_gets_vectors_in_any_order(build, order, freeze):
    lines = ["urn:x:0 w5", *(f"urn:x:{n + 1} urn:x:{n}" for n in range(2000)), "urn:y:0 urn:y:1"]
    if order == "shuffled":
        np.random.default_rng(0).shuffle(lines)
    space = build(lines[::-1] if order == "leaf first" else lines, freeze=freeze)
    assert space.info()["self_check"]["unconnected"] == 2
    assert space.most_similar("urn:x:2000", 1, "en", "term")[0][0] == "en:w5"


@pytest.mark.parametrize("leaf_count", [600, 20_000])
def test_many_instances_of_one_class_are_not_a_collapse(build, leaf_count):
    space = build(f"urn:x:{n} wet 1 instance_of" for n in range(leaf_count))
    assert np.mean([space.similarity(f"urn:x:{n}", "wet") for n in range(100)]) > 0.5
    assert space.similarity("wet", "w1") > 0.5  # as in the init
    assert abs(np.mean([space.similarity(f"w{n}", f"w{n + 1}") for n in range(6, 106)])) < 0.1


def test_collapsed_init_is_rejected(build):
    with pytest.raises(BuildError, match="collapsed"):
        build([f"w{n} wet 1000" for n in range(700)], relation_weights={"related": 1000})


def test_collapsed_new_rows_are_rejected(build):
    lines = [f"urn:x:{n} {end}" for n in range(600) for end in (f"w{n} 0.001", "wet 1 synonym")]
    with pytest.raises(BuildError, match="collapsed"):
        build(lines, freeze=True)


def test_relation_training_preserves_frozen_rows(build, monkeypatch):
    rows = []
    for step in ("add_residuals", "train_relations"):
        monkeypatch.setattr(retrofit, step, make_spy(getattr(retrofit, step), rows))
    build([*(f"de:x{n} w{n % 50}" for n in range(400)), "wet dry -1", "de:x1 w1 -1"], freeze=True)
    np.testing.assert_allclose(rows[0], rows[3], atol=1e-6)


def make_spy(train, rows):
    def spy(matrix, *arguments):
        rows.append(matrix[np.arange(matrix.frozen_count)])
        train(matrix, *arguments)
        rows.append(matrix[np.arange(matrix.frozen_count)])

    return spy


def test_linear_loss_scales_with_relation_weights(build):
    def measure_cosine(line, **weights):
        space = build([line], relation_loss="linear", relation_weights=weights)
        return space.similarity("wet", "dry")

    baseline = measure_cosine("wet dry 0.001 synonym")
    assert (
        measure_cosine("wet dry -1 antonym") == measure_cosine("wet dry 1 antonym") < baseline - 0.1
    )
    assert (
        measure_cosine("wet dry 1 antonym", antonym=-3) < measure_cosine("wet dry 1 antonym") - 0.1
    )
    assert (
        measure_cosine("wet dry 1 synonym", synonym=3) > measure_cosine("wet dry 1 synonym") + 0.1
    )


def test_an_overflow_of_the_linear_loss_is_an_error(build):
    with pytest.raises(BuildError, match="overflowed"):
        build(["wet dry"] * 50, relation_loss="linear", relation_weights={"related": 1000})


def test_settings_incompatible_with_init_space_are_rejected(build, files):
    build(["fr:sec de:dry"], init_lang="de")
    first = files.output.rename(files.output.with_name("first.h5"))
    with pytest.raises(InputError, match="--init-rows cannot cut"):
        build(["it:secco dry"], first, init_rows=10)
    with pytest.raises(InputError, match="default language is de; drop --init-lang"):
        build(["it:secco dry"], first, init_lang="en")
    for options in ({}, {"init_lang": "deu"}):
        assert build(["it:secco dry"], first, **options).info()["settings"]["init_lang"] == "de"


def test_disconnection_error_names_tagged_words_as_cause(build, files):
    init = files.text("tagged.txt", "swim_VERB 1 0\nfly_VERB 0 1\nfly_NOUN 1 1\ncup_NOUN 1 -1\n")
    with pytest.raises(BuildError, match=r"nothing connects .* end in tags \(_VERB, _NOUN\)"):
        build(["de:schwimmen swim"], init)


def test_iri_in_init_matches_same_iri_in_rdf(files):
    ems, bolt = "http://dbpedia.org/resource/Bad_Ems", "http://parts.example/bolt_7"
    init = files.text("mixed.txt", f"spa 1 0 0\n{ems} 0 1 0\n{bolt} 0 0 1\n")
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    rdf = files.text("g.nt", f'<{ems}> {label} "Ems"@fr .\n<{bolt}> {label} "boulon"@fr .\n')
    space = kgembed.expand(init, rdf=[rdf], output=files.output, freeze=True, threads=1)
    assert space.vectors(["fr:Ems", "fr:boulon"]).tolist() == [[0, 1, 0], [0, 0, 1]]


def test_streamed_rows_equal_resident_rows(build, monkeypatch):
    monkeypatch.setitem(vars(BUILD), "min_anchor_frequency", 1)
    monkeypatch.setattr(preprocessing, "_MIN_ROWS_PER_DIMENSION", 5)
    masks, find_rows = [], retrofit._find_isolated_rows

    def find_rows_once(*arguments):
        masks.append(find_rows(*arguments))
        return masks[-1] & (len(masks) == 1)

    monkeypatch.setattr(retrofit, "_find_isolated_rows", find_rows_once)
    lines = [*(f"de:x{n} w{n % 50}" for n in range(400)), "wet dry -1"]
    streamed = np.array(build(lines).matrix)
    assert masks[0].sum() == 650
    assert 0 < np.abs(streamed - build(lines).matrix).max() < 1e-3


def test_float16_rounds_the_same_vectors(build):
    expected = np.array(build(["de:nass wet"]).matrix)
    stored = build(["de:nass wet"], float16=True).matrix
    assert (expected.dtype, stored.dtype) == (np.float32, np.float16)
    np.testing.assert_array_equal(stored, expected.astype(np.float16))
    with pytest.raises(InputError, match="--float16 would round the rows that --freeze"):
        build(["de:nass wet"], float16=True, freeze=True)


def test_matrix_is_freed_before_the_keys_are_laid_out(build, monkeypatch):
    references, is_freed, build_contents = [], [], stages.build_contents

    def record_matrix(matrix, *_):
        references.append(weakref.ref(matrix))

    def check_matrix(*arguments):
        is_freed.append(references[0]() is None)
        return build_contents(*arguments)

    monkeypatch.setattr(retrofit, "add_residuals", record_matrix)
    monkeypatch.setattr(stages, "build_contents", check_matrix)
    build(["de:nass wet"])
    assert is_freed == [True]
