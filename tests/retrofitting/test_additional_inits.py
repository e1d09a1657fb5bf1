"""Synthetic inits: the same concepts in each language, with noise and a rotation per file."""

from itertools import product
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from wordfreq import top_n_list

import kgembed
from kgembed import BuildError, InputError
from kgembed.core.arrays import normalise_rows
from kgembed.pipeline import stages

CONCEPT_COUNT, SEED_COUNT, DIMENSIONS = 400, 120, 32
LATENT_VECTORS = normalise_rows(
    np.random.default_rng(0).normal(size=(CONCEPT_COUNT, 16)).astype("f4")
)


def make_words(consonants, vowels):
    """As in a real file, the frequent words are short and unsorted."""
    random = np.random.default_rng(0)
    syllables = ["".join(pair) for pair in product(consonants, vowels)]
    short, long = (
        random.permutation(["".join(parts) for parts in product(syllables, repeat=length)])
        for length in (2, 4)
    )
    return [*short[:20].tolist(), *long[: CONCEPT_COUNT - 20].tolist()]


def list_frequent_words(language):
    return [word for word in top_n_list(language, 2000) if word.isalpha()]


EN, DE, ES = make_words("bdfg", "ai"), make_words("lmnr", "ou"), make_words("ptvz", "ey")


def make_rotated_vectors(seed, dimensions=DIMENSIONS, latent=LATENT_VECTORS):
    random = np.random.default_rng(seed)
    basis = np.linalg.qr(random.normal(size=(dimensions, latent.shape[1])))[0].T
    rows = latent @ basis + 0.05 + random.normal(0, 0.01, (len(latent), dimensions))
    return (rows * random.uniform(1, 4, (len(rows), 1))).astype("f4")


def make_rows(words, seed, dimensions=DIMENSIONS):
    return dict(zip(words, make_rotated_vectors(seed, dimensions), strict=False))


@pytest.fixture
def inputs(files):
    def write_vectors(name, rows):
        return files.vectors(rows).rename(files.output.with_name(name))

    def write_dictionary(language, words):
        pairs = zip(words[:SEED_COUNT], EN, strict=False)
        path = files.text(f"{language}.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs))
        return language, "en", path

    def expand(inits, name="space.h5", **options):
        return kgembed.expand(inits, output=files.output.with_name(name), threads=1, **options)

    return SimpleNamespace(
        write_vectors=write_vectors,
        write_dictionary=write_dictionary,
        expand=expand,
        en=write_vectors("en.bin", make_rows(EN, 1)),
        de=("de", write_vectors("de.bin", make_rows(DE, 2))),
        es=("es", write_vectors("es.bin", make_rows(ES, 3))),
        seeds=[write_dictionary("de", DE), write_dictionary("es", ES)],
    )


def make_keys(language, words):
    return [f"{language}:{word}" for word in words]


def measure_precision(space, sources, targets=None, start=SEED_COUNT):
    """Precision at 1 for the `sources` from index `start` on, which are in no dictionary."""
    left = normalise_rows(space.vectors(sources[start:], exact=True))
    right = normalise_rows(space.vectors(targets or make_keys("en", EN), exact=True))
    return np.mean((left @ right.T).argmax(axis=1) == np.arange(start, len(sources)))


def test_each_init_is_aligned_and_checked(inputs):
    space = inputs.expand([inputs.en, inputs.de, f"es={inputs.es[1]}"], dictionaries=inputs.seeds)
    assert measure_precision(space, make_keys("de", DE)) > 0.95
    assert measure_precision(space, make_keys("de", DE), make_keys("es", ES)) > 0.95
    checks = space.info()["self_check"]["alignment"].values()
    assert [check["language"] for check in checks if check["precision_at_1"] > 0.8] == ["de", "es"]


@pytest.mark.parametrize("dimensions", [20, 50])
def test_additional_init_may_have_other_dimensions(inputs, dimensions):
    other = inputs.write_vectors("other.bin", make_rows(DE, 2, dimensions))
    space = inputs.expand([inputs.en, ("de", other)], dictionaries=inputs.seeds[:1])
    assert space.dimensions == DIMENSIONS
    assert measure_precision(space, make_keys("de", DE)) > 0.95


def test_alphabetically_sorted_init_is_aligned(inputs):
    other = inputs.write_vectors("sorted.bin", dict(sorted(make_rows(DE, 2).items())))
    space = inputs.expand([inputs.en, ("de", other)], dictionaries=inputs.seeds[:1])
    assert measure_precision(space, make_keys("de", DE)) > 0.95


def test_init_rows_keeps_most_frequent_words_of_sorted_file(inputs):
    words = list_frequent_words("fi")[:1200]
    latent = np.r_[LATENT_VECTORS, normalise_rows(np.random.default_rng(4).normal(size=(800, 16)))]
    other = inputs.write_vectors(
        "fi.bin", dict(sorted(zip(words, make_rotated_vectors(2, 32, latent), strict=True)))
    )
    seeds = [inputs.write_dictionary("fi", words)]
    space = inputs.expand([inputs.en, ("fi", other)], dictionaries=seeds, init_rows=CONCEPT_COUNT)
    assert len(space.select("fi")[0]) == CONCEPT_COUNT
    assert measure_precision(space, make_keys("fi", words[:350])) > 0.95


def test_init_rows_keeps_most_frequent_words_of_sorted_first_init(inputs, files):
    words = list_frequent_words("en")[:1200]
    word_vectors = dict(
        sorted(zip(words, np.random.default_rng(4).normal(size=(1200, 32)), strict=True))
    )
    seeds = [("de", "en", files.text("one.tsv", "Jahr\tyear\n"))]
    space = inputs.expand(
        inputs.write_vectors("a.bin", word_vectors), dictionaries=seeds, init_rows=300, freeze=True
    )
    assert len(space.select("en")[0]) == 300
    expected = np.array([word_vectors[word] for word in words[:250]], "f4")
    assert np.array_equal(space.vectors(words[:250], exact=True), expected)


def test_alignment_tolerates_punctuation_markup_and_zero_rows(inputs):
    symbols = [",", ".", "</s>", "<br>", "''", "|", "==", "&nbsp;", "[[", "...", "<unk>"]
    noise = np.random.default_rng(5).normal(0, 30, (2, len(symbols), DIMENSIONS))
    first = inputs.write_vectors(
        "first.bin", dict(zip(symbols, noise[0], strict=True)) | make_rows(EN, 1)
    )
    second = dict(zip(symbols, noise[1], strict=True)) | {"<pad>": np.zeros(32)} | make_rows(DE, 2)
    space = inputs.expand(
        [first, ("de", inputs.write_vectors("b.bin", second))], dictionaries=inputs.seeds[:1]
    )
    assert measure_precision(space, make_keys("de", DE)) > 0.95
    assert np.isfinite(space.matrix).all()


def test_an_init_and_a_dump_of_one_language(inputs, toy_data, expanded_space):
    rotation = np.linalg.qr(np.random.default_rng(6).normal(size=(32, 32)))[0]
    words = [*toy_data.de[:200], *DE[:40]]  # the last 40 concepts have different words in each
    other = inputs.write_vectors(
        "other.bin", dict(zip(words, toy_data.vectors @ rotation, strict=True))
    )
    space = inputs.expand(
        [toy_data.init, ("de", other)], dumps=[toy_data.dewiki], epochs=4, sample=0
    )
    english = make_keys("en", toy_data.en)
    assert len(space.info()["self_check"]["alignment"]) == 2
    assert measure_precision(space, make_keys("de", words), english, 200) > 0.9
    text_keys = make_keys("de", toy_data.de)
    with_init, without = (
        measure_precision(candidate, text_keys, english, 70)
        for candidate in (space, expanded_space)
    )
    assert with_init >= max(without, 0.85)


def test_a_second_file_of_the_first_language_needs_no_source(inputs):
    words = [*EN[:300], *DE[300:]]
    space = inputs.expand([inputs.en, inputs.write_vectors("more.bin", make_rows(words, 2))])
    assert len(space) == CONCEPT_COUNT + 100
    assert measure_precision(space, make_keys("en", words), start=300) > 0.95


def test_freeze_keeps_the_first_init_bit_for_bit(inputs):
    inits = [inputs.en, inputs.de, inputs.write_vectors("more.bin", make_rows(EN, 4))]
    space = inputs.expand(inits, dictionaries=inputs.seeds[:1], freeze=True)
    assert space.vectors(make_keys("en", EN)).tobytes() == make_rotated_vectors(1).tobytes()
    assert measure_precision(space, make_keys("de", DE)) > 0.95


@pytest.mark.parametrize("freeze", [False, True])
def test_built_space_accepts_additional_inits(inputs, freeze):
    first = inputs.expand([inputs.en, inputs.de], "first.h5", dictionaries=inputs.seeds[:1])
    space = inputs.expand(
        [first.stored.path, inputs.es], dictionaries=inputs.seeds[1:], freeze=freeze
    )
    assert measure_precision(space, make_keys("es", ES), make_keys("de", DE)) > 0.95
    assert np.array_equal(space.vectors(list(first)), first.vectors(list(first))) == freeze


def test_space_cannot_be_an_additional_init(inputs):
    first = inputs.expand([inputs.en, inputs.de], "first.h5", dictionaries=inputs.seeds[:1])
    with pytest.raises(InputError, match="put it first"):
        inputs.expand([inputs.es, first.stored.path])


def test_identical_spellings_are_seeds_without_a_graph(inputs):
    words = [*EN[:SEED_COUNT], *DE[SEED_COUNT:]]
    words[30], words[31] = words[31], words[30]  # false friends
    space = inputs.expand(
        [inputs.en, ("de", inputs.write_vectors("other.bin", make_rows(words, 2)))]
    )
    assert measure_precision(space, make_keys("de", words)) > 0.95
    assert space.similarity(f"de:{EN[30]}", EN[31]) > space.similarity(f"de:{EN[30]}", EN[30])


@pytest.mark.parametrize("words", [DE, np.random.default_rng(7).permutation(EN).tolist()])
def test_without_usable_seeds_the_error_says_what_to_add(inputs, files, words):
    with pytest.raises(BuildError, match=r"other\.bin.*too few seed pairs.*--wordnet or a --dict"):
        inputs.expand([inputs.en, ("de", inputs.write_vectors("other.bin", make_rows(words, 2)))])
    assert not files.output.exists()


def test_init_with_wrong_language_is_rejected(inputs):
    spanish = inputs.write_vectors("other.bin", make_rows(list_frequent_words("es"), 2))
    for init in (("de", spanish), spanish):
        with pytest.raises(InputError, match=r"are in es, .*--init es="):
            inputs.expand([inputs.en, init], dictionaries=inputs.seeds)


def test_a_first_init_in_another_language_than_the_default_is_rejected(inputs):
    with pytest.raises(InputError, match=r"are in es, not in en; .*--init es="):
        inputs.expand(
            inputs.write_vectors("other.bin", make_rows(list_frequent_words("es"), 2)),
            dictionaries=inputs.seeds,
        )


def test_an_english_init_labelled_german_is_rejected(inputs):
    english = inputs.write_vectors("other.bin", make_rows(list_frequent_words("en"), 2))
    with pytest.raises(InputError, match="are in en, not in de"):
        inputs.expand([english, ("de", english)])


def test_zero_rows_are_counted_and_omitted(inputs, caplog):
    zero_words = [DE[50], *DE[300:315]]  # the dictionary has the first
    other = inputs.write_vectors(
        "other.bin", make_rows(DE, 2) | dict.fromkeys(zero_words, np.zeros(32))
    )
    space = inputs.expand([inputs.en, ("de", other)], dictionaries=inputs.seeds[:1])
    assert "16 rows are all zeros" in caplog.text
    assert set(make_keys("de", DE)) - set(space) == set(make_keys("de", zero_words[1:]))
    assert space.similarity(f"de:{DE[50]}", EN[50]) > 0.8


def test_an_init_of_only_zeros_is_rejected(inputs):
    other = inputs.write_vectors("other.bin", dict.fromkeys(DE, np.zeros(32)))
    with pytest.raises(InputError, match=r"other\.bin: its vectors are all zero"):
        inputs.expand([inputs.en, ("de", other)], dictionaries=inputs.seeds[:1])


def test_random_vectors_are_named_as_the_cause(inputs):
    noise = np.random.default_rng(9).normal(size=(CONCEPT_COUNT, DIMENSIONS))
    other = inputs.write_vectors("other.bin", dict(zip(DE, noise, strict=True)))
    with pytest.raises(BuildError, match=r"other\.bin.*vectors do not match.*random") as error:
        inputs.expand([inputs.en, ("de", other)], dictionaries=inputs.seeds[:1])
    assert "--dictionary" not in str(error.value)


def test_additional_file_with_several_unaligned_languages_is_aligned(inputs):
    both = inputs.write_vectors(
        "both.bin", make_rows(make_keys("de", DE), 2) | make_rows(make_keys("es", ES), 3)
    )
    space = inputs.expand([inputs.en, both], dictionaries=inputs.seeds)
    assert measure_precision(space, make_keys("de", DE)) > 0.95
    assert measure_precision(space, make_keys("es", ES)) > 0.95


def test_a_first_file_with_several_unaligned_languages_is_rejected(inputs):
    both = inputs.write_vectors(
        "both.bin", make_rows(make_keys("en", EN), 1) | make_rows(make_keys("de", DE), 2)
    )
    with pytest.raises((BuildError, InputError), match="de and en words are not in one space"):
        inputs.expand(both, dictionaries=inputs.seeds[:1])


def test_a_first_file_with_several_aligned_languages_is_accepted(inputs):
    both = inputs.write_vectors(
        "both.bin", make_rows(make_keys("en", EN), 1) | make_rows(make_keys("de", DE), 1)
    )
    assert (
        measure_precision(inputs.expand(both, dictionaries=inputs.seeds[:1]), make_keys("de", DE))
        > 0.95
    )


def test_resuming_reads_only_the_init_that_changed(inputs, monkeypatch):
    inits, read, read_init = [inputs.en, inputs.de, inputs.es], [], stages.read_additional_init

    def record_read(path, *arguments):
        read.append(path.name)
        return read_init(path, *arguments)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stages, "retrofit_vectors", interrupt)
        inputs.expand(inits, dictionaries=inputs.seeds)
    inputs.write_vectors("es.bin", make_rows(ES, 8, 20))
    monkeypatch.setattr(stages, "read_additional_init", record_read)
    resumed = inputs.expand(inits, dictionaries=inputs.seeds)
    assert read == ["es.bin"]
    assert np.array_equal(
        resumed.matrix, inputs.expand(inits, "b.h5", dictionaries=inputs.seeds).matrix
    )


def test_an_inits_order_ranks_its_words(inputs):
    space = inputs.expand([inputs.en, inputs.de], dictionaries=inputs.seeds[:1])
    assert space.select("de")[0] == make_keys("de", DE)
    assert space.search("lo", "de", 5) == make_keys("de", [w for w in DE if w.startswith("lo")][:5])


def test_misspelling_in_init_ranks_below_wordfreq_words(inputs, files):
    words = ["the", "of", "teh", "zxqvk", *list_frequent_words("en")[10:1200]]
    vectors = np.random.default_rng(0).normal(size=(len(words), 8))
    init = inputs.write_vectors("real.bin", dict(zip(words, vectors, strict=True)))
    space = inputs.expand(init, dictionaries=[("de", "en", files.text("de.tsv", "der\tthe\n"))])
    assert space.select("en")[0][-2:] == ["en:teh", "en:zxqvk"]


def test_wordfreq_ranks_unobserved_words(inputs, files):
    words = list_frequent_words("fi")[:1200]
    pairs = [f"{word}\t{EN[n % CONCEPT_COUNT]}\n" for n, word in enumerate(sorted(words))]
    space = inputs.expand(
        inputs.en, dictionaries=[("fi", "en", files.text("fi.tsv", "".join(pairs)))]
    )
    with h5py.File(files.output) as file:
        assert len(file["key_frequencies"]) == len(space)
    assert space.select("fi", top=3)[0] == make_keys("fi", words[:3])
    assert space.search("ka", "fi", 2) == make_keys("fi", [w for w in words if w[:2] == "ka"][:2])

    [path] = space.export(files.output.with_name("top.h5"), "hdf5", lang="fi", top=50)
    kept = kgembed.load(path).select("fi")[0]
    assert len(kept) == 50 and kept[:3] == make_keys("fi", words[:3])
    assert set(kept) < set(make_keys("fi", words[:60]))  # the list has ties
