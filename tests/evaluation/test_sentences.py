import numpy as np
import pytest

from kgembed import InputError, Space, evaluate
from kgembed.evaluation import Embedding, read_sets

# `gift` is a false friend, so swapping the languages changes the score.
ENGLISH, GERMAN = ["dog", "cat", "gift", "poison"], ["hund", "katze", "geschenk", "gift"]
ROWS = {
    f"{language}:{word}": row
    for language, words in (("en", ENGLISH), ("de", GERMAN))
    for word, row in zip(words, np.eye(4, dtype="f4"), strict=True)
}
BITEXT = "hund, katze.\tcat, dog.\nein gift!\ta poison!\ngeschenk.\ta gift.\nxqzt.\tthe dog.\n"


class DictEmbedding(Embedding):
    def vectors(self, keys):
        return np.array([ROWS.get(key, np.zeros(4)) for key in keys], "f4")


@pytest.fixture(params=["space", "peer"])
def embedding(request):
    return (
        DictEmbedding()
        if request.param == "peer"
        else Space.from_vectors(ROWS, list(ROWS.values()))
    )


def test_bitext_retrieval_counts_an_unknown_sentence_as_a_miss(tmp_path, embedding):
    (path := tmp_path / "de-en-pairs.tsv").write_text(BITEXT)
    [score] = evaluate(embedding, path)
    assert (score.task, score.score, score.covered_score, score.coverage) == (
        "bitext",
        0.75,
        1,
        0.75,
    )
    [absent] = evaluate(embedding, path, languages=["fi", "en"])
    assert (absent.score, absent.coverage) == (0, 0)


def test_sts_embeds_each_column_in_its_own_language(tmp_path, embedding):
    rows = 'a poison.,ein gift.,5\n"dog, cat.",ein hund.,3\na gift.,ein gift.,0.5\n'
    (path := tmp_path / "en-de-rated.csv").write_text("sentence1,sentence2,score\n" + rows)
    [score] = evaluate(embedding, path)
    assert (score.task, score.items, score.coverage) == ("sts", 3, 1)
    assert score.score == pytest.approx(1)
    assert evaluate(embedding, path, languages=["de", "en"])[0].score < 0.9


def test_task_argument_overrides_detection(tmp_path):
    (path := tmp_path / "de-en.tsv").write_text("hund\tdog\nkatze\tcat\n")
    assert read_sets(path)[0].task == "translation"
    assert read_sets(path, "bitext")[0].task == "bitext"
    path.write_text(BITEXT)
    assert read_sets(path, "translation")[0].task == "translation"


def test_bitext_requires_two_languages(tmp_path):
    (tmp_path / "pairs.tsv").write_text(BITEXT)
    with pytest.raises(InputError, match="--languages de,en"):
        read_sets(tmp_path / "pairs.tsv")
