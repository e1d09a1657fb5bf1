import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main
from wordfreq import top_n_list

import kgembed


def build_space(files, language, words, seed_word, **options):
    vectors = np.random.default_rng(0).normal(size=(len(words), 8))
    init = files.vectors(dict(zip(words, vectors, strict=True)))
    pairs = [("eo", language, files.text("pairs.tsv", f"hundo\t{seed_word}\n"))]
    return kgembed.expand(
        [(language, init)], dictionaries=pairs, output=files.output, threads=1, **options
    )


def test_a_frequent_word_of_several_morphemes_keeps_its_rank(files):
    nouns = [word for word in top_n_list("ko", 8000) if len(word) > 1 and word.isalpha()]
    shuffled_nouns = np.random.default_rng(0).permutation(nouns[-1200:]).tolist()
    space = build_space(files, "ko", ["이", "그는", *"수것등더한때말일년및", *shuffled_nouns], "이")
    assert "ko:그는" in space.select("ko", top=5)[0]


def test_space_without_wordfreq_data_has_no_credits(expanded_space):
    assert expanded_space.info()["credits"] == []


@pytest.mark.parametrize("options", [{}, {"init_rows": 50}])
def test_credit_is_preserved_by_export_and_expansion(files, options):
    words = sorted(filter(str.isalpha, top_n_list("fi", 1200)))
    space = build_space(files, "fi", words, "ja", **options)
    [credit] = space.info()["credits"]
    assert "wordfreq" in credit and "CC BY-SA" in credit

    [small] = space.export(files.output.with_name("small.h5"), "hdf5", top=20)
    pairs = [("eo", "fi", files.text("more.tsv", "kato\tja\n"))]
    kgembed.expand(small, dictionaries=pairs, output=files.output.with_name("more.h5"), threads=1)
    for name in ("small.h5", "more.h5"):
        assert credit in CliRunner().invoke(main, ["info", str(small.with_name(name))]).output
