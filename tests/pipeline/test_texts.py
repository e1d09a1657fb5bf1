"""Builds from synthetic wikis with planted translations."""

import logging
import shutil
from functools import partial

import h5py
import numpy as np
import pytest

import kgembed
from kgembed.core.errors import BuildError
from kgembed.retrofitting.alignment import AlignmentCheck, LinearMap
from kgembed.store.contents import Origin


def compute_precision(space, toy_data):
    """Return precision at 1 on the words that have no language link."""
    pairs = list(zip(toy_data.de, toy_data.en, strict=True))[toy_data.linked :]
    nearest = partial(space.most_similar, lang="en", kind="term", topn=1)
    return np.mean([f"en:{en}" in dict(nearest(f"de:{de}")) for de, en in pairs])


def get_row(space, key):
    return space.resolve(key, exact=True).rows[0]


def test_planted_translations_are_recovered(expanded_space, toy_data):
    assert compute_precision(expanded_space, toy_data) > 0.8
    check = expanded_space.info()["self_check"]["alignment"]["de"]
    assert (check["entities"], check["entities_tied"]) == (240, toy_data.linked)
    assert check["precision_at_1"] > 0.7


def test_all_keys_of_an_entity_share_one_row(expanded_space, toy_data):
    keys = [
        f"dewiki:{toy_data.de[3].title()}",
        f"enwiki:{toy_data.en[3].title()}",
        "frwiki:Le 3",
        "fr:Le 3",
    ]
    with h5py.File(expanded_space.info()["path"]) as file:
        rows = dict(zip(file["keys"].asstr()[:], file["rows"][:], strict=True))
    assert len({rows[key] for key in keys}) == 1
    assert [rows[f"en:{word}"] for word in toy_data.en] == list(range(240))
    assert not any("Category:" in key for key in rows)


def test_frozen_rows_keep_their_bits_and_new_ones_match_their_scale(toy_data, files):
    space = kgembed.expand(
        toy_data.init, dumps=[toy_data.dewiki], output=files.output, freeze=True, **toy_data.options
    )
    assert space.matrix[:240].tobytes() == toy_data.vectors.tobytes()
    np.testing.assert_allclose(np.linalg.norm(space.matrix[240:], axis=1), 3, rtol=0.1)
    assert compute_precision(space, toy_data) > 0.8


def test_missing_language_links_warn_and_homographs_align(toy_data, files, caplog):
    text = toy_data.dewiki.read_text("utf-8")
    for de, en in zip(toy_data.de[: toy_data.linked], toy_data.en, strict=False):
        text = text.replace(de, en).replace(de.title(), en.title())
    with caplog.at_level(logging.WARNING):
        dump = files.text("dewiki.xml", text)
        space = kgembed.expand(toy_data.init, dumps=[dump], output=files.output, **toy_data.options)
    assert "dewiki-latest-langlinks.sql.gz" in caplog.text
    assert compute_precision(space, toy_data) > 0.8


def test_language_without_seed_pairs_fails_before_training(toy_data, files, tmp_path, monkeypatch):
    monkeypatch.delattr("kgembed.pipeline.text_training.train_text")
    dump = shutil.copy(toy_data.dewiki, tmp_path)
    with pytest.raises(BuildError, match="de has too few seed pairs"):
        kgembed.expand(toy_data.init, dumps=[dump], output=files.output, **toy_data.options)
    assert not files.output.exists()


def expand_with_check(check, toy_data, files, monkeypatch):
    matrix = np.eye(toy_data.vectors.shape[1], dtype="f4")
    monkeypatch.setattr(
        "kgembed.retrofitting.seeds.fit_alignment",
        lambda *_: (LinearMap(matrix, matrix, matrix), check),
    )
    kgembed.expand(toy_data.init, dumps=[toy_data.dewiki], output=files.output, **toy_data.options)


def test_few_seed_pairs_with_low_held_out_precision_raise(toy_data, files, monkeypatch):
    check = AlignmentCheck(held_out=20, precision_at_1=0, precision_at_10=0.05, sigmas=4)
    monkeypatch.setattr("kgembed.retrofitting.alignment.MIN_RELIABLE_SEEDS", 1000)
    with pytest.raises(BuildError, match="reliable pairs; held-out precision at 10 is 5%"):
        expand_with_check(check, toy_data, files, monkeypatch)


@pytest.mark.parametrize(("held_out", "warns"), [(50, True), (1000, False)])
def test_low_precision_on_small_held_out_set_warns(
    toy_data, files, monkeypatch, caplog, held_out, warns
):
    check = AlignmentCheck(held_out, precision_at_1=0.25, precision_at_10=0.6, sigmas=10)
    expand_with_check(check, toy_data, files, monkeypatch)
    assert ("aligned only roughly" in caplog.text) == warns


def test_random_seed_pairs_raise(toy_data, files):
    shuffled = np.random.default_rng(0).permutation(toy_data.vectors)
    init = files.vectors(dict(zip(toy_data.en, shuffled, strict=True)))
    with pytest.raises(BuildError, match="no better than chance"):
        kgembed.expand(init, dumps=[toy_data.dewiki], output=files.output, **toy_data.options)


def test_train_puts_two_wikis_into_one_space(toy_data, files):
    dumps = [toy_data.enwiki, f"de={toy_data.dewiki}"]
    space = kgembed.train(
        dumps=dumps, output=files.output, dim=24, categories=True, **toy_data.options
    )
    assert (space.default_language, space.dimensions) == ("en", 24)
    titles = [
        (f"dewiki:{de.title()}", f"enwiki:{en.title()}")
        for de, en in zip(toy_data.de, toy_data.en, strict=True)
    ]
    assert [get_row(space, de) == get_row(space, en) for de, en in titles] == [
        n < toy_data.linked for n in range(240)
    ]
    english = space.vectors([en for _, en in titles])
    nearest = (space.vectors([de for de, _ in titles]) @ english.T).argmax(axis=1)
    assert (nearest == np.arange(240))[toy_data.linked :].mean() > 0.7
    members = english @ space["enwiki:Category:Topic 5"]
    assert members[5::12].mean() > members.mean() + 0.3


def test_a_space_is_the_init_of_a_later_run(expanded_space, toy_data, files):
    init_path = expanded_space.info()["path"]
    space = kgembed.expand(
        init_path, dumps=[toy_data.enwiki], output=files.output, freeze=True, **toy_data.options
    )
    keys = list(expanded_space)
    assert (
        space.vectors(keys, exact=True).tobytes()
        == expanded_space.vectors(keys, exact=True).tobytes()
    )
    assert space.senses("fr:Le 3") == expanded_space.senses("fr:Le 3")
    assert space.similarity(f"enwiki:{toy_data.en[200].title()}", f"de:{toy_data.de[200]}") > 0.7


def test_plain_text_is_enough_to_train(toy_data, files):
    words = toy_data.enwiki.read_text("utf-8").replace("<", " ").replace(">", " ")
    space = kgembed.train(
        texts=[("en", files.text("en.txt", words))], output=files.output, dim=16, **toy_data.options
    )
    vectors = space.vectors(toy_data.en)
    cosines, same_topic = vectors @ vectors.T, np.arange(240) % 12 == np.c_[:240] % 12
    assert cosines[same_topic].mean() > cosines[~same_topic].mean() + 0.3


def test_orphan_articles_and_missing_pages(toy_data, files):
    pages = {
        f"Page {n}": f"{' '.join(toy_data.en[n % 12 :: 12])} [[Often missed]]" for n in range(48)
    }
    pages["Lonely"] = " ".join(toy_data.en[5::12]) + " [[Once missed]]"
    space = kgembed.train(
        dumps=[files.wiki("en", pages)], output=files.output, dim=16, sample=0, threads=1
    )
    nearest = space.most_similar("enwiki:Lonely", 1, kind="entity")[0][0]
    assert int(nearest.split()[1]) % 12 == 5
    assert "enwiki:Once missed" not in space
    missing = np.flatnonzero(space.stored.origins[:] & Origin.MISSING_PAGE)
    assert missing.tolist() == [get_row(space, "enwiki:Often missed")]


@pytest.mark.parametrize("signal", ["links", "vectors"])
def test_titles_match_case_variants_in_cased_init(toy_data, files, signal):
    """Entities 0 to 2 are a fruit, a company and a city, and 3 is a year."""
    names = ["apple", "Apple", "New_York", "unrelated", *toy_data.en[4:]]
    rows = dict(zip(names, toy_data.vectors, strict=True)) | {"####": 5 * toy_data.vectors[100]}
    rows |= {
        "new": toy_data.vectors[101],
        "York": toy_data.vectors[102],
        "new_york": toy_data.vectors[103],
    }
    titles = ["Apple", "Apple (company)", "New York", "1990", *map(str.title, toy_data.en[4:])]
    links = [(toy_data.de[n].title(), "en", titles[n]) for n in range(toy_data.linked)]
    dumps = [files.wiki("de", dict.fromkeys(map(str.title, toy_data.de), ""), links)]
    shutil.copy(toy_data.dewiki, dumps[0])
    if signal == "links":  # links override the vectors, and here contradict them
        prose = "we saw an [[Apple (company)|apple]] and the [[Apple]] too"
        english = toy_data.enwiki.read_text("utf-8").replace("</text>", f"\n\n{prose}</text>", 3)
        for index in (0, 1):
            english = english.replace(
                f"<title>{toy_data.en[index].title()}<", f"<title>{titles[index]}<"
            )
        dumps.append(files.text("enwiki.xml", english))
    space = kgembed.expand(
        files.vectors(rows), dumps=dumps, output=files.output, **toy_data.options
    )

    def get_top_sense_row(term):
        return get_row(space, space.senses(term)[0][0])

    fruit, company = ("en:apple", "en:Apple") if signal == "vectors" else ("en:Apple", "en:apple")
    assert get_top_sense_row(fruit) == get_row(space, "enwiki:Apple")
    assert get_top_sense_row(company) == get_row(space, "enwiki:Apple (company)")
    assert get_row(space, "en:apple") != get_row(space, "en:Apple")
    assert (
        space.similarity("enwiki:New York", "New_York")
        > 0.9
        > space.similarity("enwiki:New York", "new_york")
    )
    assert space.senses("en:####") == []
    assert space.similarity("enwiki:1990", "####") < space.similarity("enwiki:1990", "unrelated")


def test_a_missing_page_can_redirect_to_what_only_another_source_knows(toy_data, files):
    pages = {f"Page {n}": f"{' '.join(toy_data.en[n % 12 :: 12])} [[USA]]" for n in range(24)}
    table = "enwiki:USA\tenwiki:United States\t1\tredirect\nwd:Q1\tfr:mot\t1\tredirect\n"
    sources = {"dumps": [files.wiki("en", pages)], "relations": [files.text("table.tsv", table)]}
    space = kgembed.train(output=files.output, dim=8, **sources, **toy_data.options)
    assert get_row(space, "enwiki:USA") == get_row(space, "enwiki:United States")


def test_exported_subset_works_as_init(expanded_space, toy_data, files, tmp_path):
    expanded_space.export(tmp_path / "part.h5", "hdf5", kind="term", lang=["en", "fr"])
    subset = kgembed.load(tmp_path / "part.h5")
    table = files.text("table.tsv", f"it:uno\t{toy_data.en[1]}\n")
    space = kgembed.expand(
        tmp_path / "part.h5", relations=[table], output=files.output, freeze=True
    )
    keys = subset.select("en")[0] + subset.select("fr")[0]
    assert space.vectors(keys, exact=True).tobytes() == subset.vectors(keys, exact=True).tobytes()
