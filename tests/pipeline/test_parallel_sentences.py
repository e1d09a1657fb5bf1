"""German joins the toy init by sentences alone."""

import logging

import numpy as np
import pytest
from kgembed.cli.building import _format_report

import kgembed
from kgembed.core.errors import BuildError, InputError
from kgembed.pipeline import capacity
from kgembed.retrofitting.sentence_model import SentenceModel


@pytest.fixture(scope="module")
def corpus(toy_data, tmp_path_factory):
    """The words are shuffled. Only German has `zzz`, and the init lacks `kgembed`."""
    random, lines = np.random.default_rng(0), []
    for index in range(1500):
        concepts = random.choice(len(toy_data.en), 5, replace=False)
        english = [toy_data.en[concept] for concept in concepts]
        german = [toy_data.de[concept] for concept in random.permutation(concepts)]
        english += ["kgembed"] * (index % 20 == 0)
        german += ["kgembed"] * (index % 20 == 0) + ["zzz"] * (index % 3 == 0)
        lines.append(f"{' '.join(english).capitalize()}.\t{' '.join(german).capitalize()}.\n")
    (path := tmp_path_factory.mktemp("parallel") / "corpus.tsv").write_text("".join(lines * 2))
    return path


@pytest.fixture(scope="module")
def space(toy_data, corpus):
    output = corpus.with_name("space.h5")
    return kgembed.expand(toy_data.init, parallel=[("en", "de", corpus)], output=output, threads=1)


def test_words_find_their_translation_by_the_plain_cosine(toy_data, space):
    nearest = space.most_similar([f"de:{word}" for word in toy_data.de], 1, lang="en")
    assert (
        np.mean([top[0][0][3:] == word for top, word in zip(nearest, toy_data.en, strict=True)])
        > 0.97
    )
    assert space.translate(f"de:{toy_data.de[0]}", "en")[0][0] == f"en:{toy_data.en[0]}"
    assert space.stored.keys.find(f"de:{toy_data.de[0].title()}") < 0


def test_frequent_words_without_a_known_translation_get_rows(space):
    vectors = space.vectors(["de:zzz", "de:kgembed", "en:kgembed"], exact=True)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
    assert space.most_similar("de:kgembed", 1, lang="en")[0][0] == "en:kgembed"


def test_self_check_reports_held_out_pairs_without_their_repetitions(space):
    check = space.info()["self_check"]["sentences"]["de-en"]
    assert (check["pairs"], check["held_out"]) == (1470, 30)
    assert check["precision_at_1"] > 0.9
    assert any("de-en: of 30 sentence pairs" in line for line in _format_report(space.info()))


def test_freeze_keeps_the_init(toy_data, corpus, tmp_path):
    options = {"parallel": [("en", "de", corpus)], "freeze": True, "threads": 1}
    frozen = kgembed.expand(toy_data.init, output=tmp_path / "space.h5", **options)
    assert np.array_equal(frozen.vectors([f"en:{word}" for word in toy_data.en]), toy_data.vectors)
    assert frozen.most_similar(f"de:{toy_data.de[5]}", 1, lang="en")[0][0] == f"en:{toy_data.en[5]}"


def test_resumed_build_on_more_threads_has_the_same_vectors(
    toy_data, corpus, space, tmp_path, monkeypatch, caplog
):
    options = {"parallel": [("en", "de", corpus)], "output": tmp_path / "space.h5", "threads": 1}
    train_epoch, seeds = SentenceModel.train_epoch, []

    def interrupt_second_epoch(model, seed):
        seeds.append(seed)
        if len(seeds) == 2:
            raise KeyboardInterrupt
        train_epoch(model, seed)

    monkeypatch.setattr(SentenceModel, "train_epoch", interrupt_second_epoch)
    with pytest.raises(KeyboardInterrupt):
        kgembed.expand(toy_data.init, **options)
    with caplog.at_level(logging.INFO, "kgembed"):
        resumed = kgembed.expand(toy_data.init, **options | {"threads": 3})
    assert seeds == [0, 1, 1]
    assert "read 3,000 rows as 3,000 pairs" in caplog.text
    assert np.array_equal(resumed.stored.vectors[:], space.stored.vectors[:])


def test_swapped_languages_are_refused(toy_data, corpus, tmp_path):
    with pytest.raises(InputError, match=r"corpus\.tsv: .*swapped.*give --parallel en de"):
        kgembed.expand(toy_data.init, parallel=[("de", "en", corpus)], output=tmp_path / "a.h5")
    (path := tmp_path / "news.tsv").write_text("Das Haus ist sehr alt.\tLa maison est vieille.\n")
    with pytest.raises(InputError, match="give --parallel de fr"):
        kgembed.expand(toy_data.init, parallel=[("fr", "de", path)], output=tmp_path / "a.h5")


@pytest.mark.parametrize("shift", [1, -2])
def test_shifted_lines_are_refused(toy_data, tmp_path, shift):
    random = np.random.default_rng(0)
    sentences = [random.choice(len(toy_data.en), size) for size in random.integers(2, 20, 200)]
    for code, offset in (("en", 0), ("de", shift)):
        words, shifted = getattr(toy_data, code), sentences[offset:] + sentences[:offset]
        lines = (" ".join(words[concept] for concept in sentence) for sentence in shifted)
        (path := tmp_path / f"news.{code}").write_text("\n".join(lines))
    with pytest.raises(InputError, match=rf"news\.en: one language is shifted by {abs(shift)} "):
        kgembed.expand(toy_data.init, parallel=[("en", "de", path)], output=tmp_path / "a.h5")


def test_corpus_that_cannot_fit_is_refused_before_reading(toy_data, tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "_get_memory_limit", lambda: 600_000_000)
    with (path := tmp_path / "large.tsv.xz").open("wb") as file:
        file.truncate(10_000_000)
    with pytest.raises(BuildError, match=r"GB of memory.*sentences \(--parallel\)"):
        kgembed.expand(toy_data.init, parallel=[("en", "de", path)], output=tmp_path / "a.h5")
