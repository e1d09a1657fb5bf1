import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main
from scipy.stats import pearsonr, spearmanr

from kgembed import InputError, Space, evaluate
from kgembed.evaluation import Embedding, read_sets

DEGREES = {
    "en:cat": 0, "en:dog": 20, "en:car": 70, "en:sky": 130, "en:Hand": 200, "en:auto": 70,
    "de:Katze": 1, "de:Hund": 68, "de:Hand": 201,
    "enwiki:Cat": 0, "enwiki:Dog": 20, "enwiki:Sports car": 70, "enwiki:Sky": 130,
}  # fmt: skip
VECTORS = {
    key: [math.cos(math.radians(a)), math.sin(math.radians(a))] for key, a in DEGREES.items()
}
PAIRS = [("cat", "dog", 9.5), ("cat", "car", 2.5), ("dog", "car", 1.5), ("cat", "sky", 0.5)]
COSINES = np.cos(np.radians([20, 70, 50, 130]))


@pytest.fixture(scope="module")
def space():
    return Space.from_vectors(VECTORS, list(VECTORS.values()), "en")


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write_file


def format_rows(template, pairs=PAIRS):
    return "".join(template.format(*pair) + "\n" for pair in pairs)


LAYOUTS = {
    "blanks": format_rows("{} {} {}"),
    "excel": "\ufeffRatings;;\r\nWord 1;Word 2;Mean\r\n"
    + format_rows("{};{};{}\r").replace(".", ","),
    "decimal commas": format_rows("{} {} {}").replace(".", ","),
    "simlex": "word1\tword2\tPOS\tSimLex999\tconc\n" + format_rows("{}\t{}\tN\t{}\t3"),
    "raters last": format_rows("{}\t{}\t{}\t7\t3"),
    "raters first": "Word1,Word2,1,2,Average Score\n" + format_rows("{},{},7,3,{}"),
    "colons": "#WORD1:WORD2:Value:POS1:POS2\n" + format_rows("{}:{}:{}:n:n"),
    "parts of speech": format_rows("{}-n {}-n {}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_published_similarity_formats_are_parsed(write_file, layout):
    [test_set] = read_sets(write_file("en-rw.txt", LAYOUTS[layout]))
    assert (test_set.name, test_set.task, test_set.languages) == ("en-rw", "similarity", ("en",))
    assert [(*words, value) for words, value in test_set.items] == PAIRS


def test_out_of_vocabulary_pair_has_zero_similarity(space, write_file):
    pairs = [*PAIRS, ("cat", "xqzzvk", 8), ("dog", "xqzzvk", 2.5)]
    ratings, cosines = [pair[2] for pair in pairs], [*COSINES, 0, 0]
    plain, semeval = evaluate(
        space, [write_file(n, format_rows("{} {} {}", pairs)) for n in ("a", "semeval")]
    )
    rho, r = spearmanr(cosines, ratings)[0], pearsonr(cosines, ratings)[0]
    assert (plain.score, plain.covered_score, plain.coverage) == pytest.approx((rho, 0.8, 4 / 6))
    assert semeval.score == pytest.approx(2 * rho * r / (rho + r), abs=1e-5)


def test_languages_come_from_file_name_or_argument(space, write_file):
    text = "cat Katze 3\nsky Katze 1\ndog Hund 2\n"
    assert evaluate(space, write_file("en-de-rg65.txt", text))[0].score == pytest.approx(1)
    assert evaluate(space, write_file("x.txt", text), languages=["en", "de"])[0].coverage == 1
    assert evaluate(space, write_file("fr-x.txt", text))[0].coverage == 0


def test_exact_disables_lookup_steps(space, write_file):
    path = write_file("a.txt", format_rows("{} {} {}").upper())
    assert [evaluate(space, path, exact=exact)[0].coverage for exact in (False, True)] == [1, 0]


def test_word_choice_splits_ties_and_scores_phrase_by_best_word(space, write_file):
    questions = {
        "cat:dog:blue sky cat:car:2": 1,
        "cat:car:auto:sky:1": 1 / 2,
        "xqzzvk:cat:dog:car:1": 1 / 3,
        "cat | car | dog | sky | Hand": 0,
    }
    scores = {
        question: evaluate(space, write_file("q", question))[0].score for question in questions
    }
    assert scores == pytest.approx(questions)


class DictEmbedding(Embedding):
    def vectors(self, keys):
        return np.array([VECTORS.get(key, [0, 0]) for key in keys], np.float32)

    def vocabulary(self, language, top):
        return [key for key in VECTORS if key.startswith(f"{language}:")]


def test_primary_translation_score_excludes_identical_spellings(space, write_file):
    path = write_file("de-en.txt", "Katze kitty\nKatze CAT\nHund dog\nxqzzvk cat\nHand hand\n")
    for embedding in (space, DictEmbedding()):
        primary, all_words = evaluate(embedding, path)
        assert (primary.items, primary.score, primary.covered_score) == (3, 1 / 3, 1 / 2)
        assert (all_words.items, all_words.score) == (4, 2 / 4)


def test_entity_sets_are_detected_and_scored(space, write_file):
    titles = [(a.title(), b.title().replace("Car", "Sports_car"), v) for a, b, v in PAIRS]
    wikisim = "termA\tidA\tmatchA\ttermB\tidB\tmatchB\trelatedness\n"
    wikisim += format_rows("a\t1\t{}\tb\t2\t{}\t{}", [*titles, ("Cat", "null", 1)])
    srs = (
        "Term1\tTerm2\tString1\tString2\tMean\tStdDev\n"
        + format_rows("{}\t{}\tx\ty\t{}\t1", titles).lower()
    )
    for score in evaluate(space, [write_file("wikisim", wikisim), write_file("srs", srs)]):
        assert (score.task, score.items, score.score) == ("entity", 4, pytest.approx(0.8))
    kore = "Cat\n\tDog\n\tSports car\n\tSky\nXqzzvk\n\tDog\n\tCat\n\tSky\n"
    [score] = evaluate(space, write_file("kore.txt", kore))
    assert (score.score, score.covered_score, score.coverage) == pytest.approx((0.5, 1, 0.5))


def test_analogies_agree_with_gensim(write_file):
    gensim = pytest.importorskip("gensim.models")
    rng = np.random.default_rng(0)
    roots, words = rng.normal(size=(40, 24)), [f"w{n}" for n in range(1000)]
    matrix = rng.normal(size=(1000, 24))
    matrix[:80:2], matrix[1:80:2] = roots, roots + 1 + 0.8 * rng.normal(size=roots.shape)
    words[900:940] = [f"W{n}" for n in range(40)]
    matrix[900:940] = matrix[:40] + 0.3 * matrix[900:940]
    lines = [f"W{a} w{a + 1} w{c} w{c + 1}" for a in range(0, 40, 2) for c in range(40, 80, 2)]
    lines += [f"w{c} w{c + 1} w{a} w{a + 1}" for a in range(0, 40, 2) for c in range(40, 50, 2)]
    path = write_file("en-analogies.txt", "\n".join([": one", *lines, ": two", "w1 w2 w3 nothing"]))
    keyed_vectors = gensim.KeyedVectors(24)
    keyed_vectors.add_vectors(words, matrix)
    expected = keyed_vectors.evaluate_word_analogies(path)[0]
    [score] = evaluate(Space.from_vectors(words, matrix), path)
    assert 0.3 < expected < 0.95
    assert (score.covered_score, score.score) == pytest.approx((expected, expected * 500 / 501))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a", "a b 1\nc d 2\ne f n/a\n", "line 3: 'n/a' is not a number"),
        ("a", "a,b,1,5\nc,d,2,25\n", "decimal commas"),
        ("a", "Hund dog\n", "no two languages"),
        ("de-en", "en de\ndog Hund\n", "reversed"),
        ("a", "a:b:c:d:e:7\n", "not a word choice"),
        ("a", "word\n", "not a table"),
    ],
)
def test_ambiguous_sets_are_rejected(write_file, name, text, message):
    with pytest.raises(InputError, match=message):
        read_sets(write_file(name, text))


def test_evaluate_command_compares_vector_files(write_file, tmp_path):
    lines = [f"{key[3:]} {x} {y}\n" for key, (x, y) in VECTORS.items()]
    full, small = (
        write_file("full.vec", "".join(lines[:4])),
        write_file("small.vec", "".join(lines[:2])),
    )
    (tmp_path / "sets").mkdir()
    write_file("sets/README.md", "Sets")
    write_file("sets/en-pets.txt", format_rows("{} {} {}"))
    command = ["evaluate", str(full), str(tmp_path / "sets"), "--compare", str(small)]
    last_row = CliRunner().invoke(main, command).stdout.splitlines()[-1]
    assert " ".join(last_row.split()) == "en-pets en Spearman 4 0.800 0.800 100.0% 0.775 - 25.0%"
    first, second = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert (first["space"], first["score"]) == (str(full), pytest.approx(0.8))
    assert second["covered_score"] is None
