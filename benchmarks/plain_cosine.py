"""Scores the stored vectors by the plain cosine, as h5py, gensim or a vector database sees them.

    python -m benchmarks.plain_cosine DATA_DIR SHARED_DIR SPACE [LANGUAGE...]

The languages default to those of `benchmarks.languages` that the space has.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

import wordfreq

import kgembed
from benchmarks.languages import LANGUAGES, list_directions, print_scores, score_translation
from benchmarks.measure import print_table
from benchmarks.quality import PlainCosine

DUPLICATE_COSINE, DUPLICATE_RANKS = 0.98, slice(200, 3000)
RARE_WORD_COUNT, MIN_RARE_LENGTH = 3000, 8
ANALOGY_COUNT, MIN_ANALOGY_ZIPF = 4000, 2.5


def measure_duplicates(space: kgembed.Space) -> float:
    """Return the share of frequent English words with a near-duplicate vector in another row."""
    keys = [
        f"en:{word}" for word in wordfreq.top_n_list("en", DUPLICATE_RANKS.stop)[DUPLICATE_RANKS]
    ]
    keys = [key for key in keys if space.stored.keys.find(key) >= 0]
    rankings = space.most_similar(keys, 1, lang=space.languages, kind="term")
    return mean(top[0][1] > DUPLICATE_COSINE for top in rankings)


def measure_rare_pairs(space: kgembed.Space, dictionary: Path) -> float:
    """Return P@1 by cosine for long German dictionary words that wordfreq lacks."""
    stated, frequencies = defaultdict(set), wordfreq.get_frequency_dict("de")
    for line in dictionary.read_text("utf-8").splitlines():
        word, translation = line.split("\t")[:2]
        if word.isalpha() and len(word) >= MIN_RARE_LENGTH and word.casefold() not in frequencies:
            stated[f"de:{word}"].add(f"en:{translation.lower()}")
    keys = random.Random(0).sample(list(stated), RARE_WORD_COUNT)
    answers = PlainCosine(space).translate(keys, "en")
    return mean((top or "").lower() in stated[key] for key, top in zip(keys, answers, strict=True))


def measure_analogies(space: kgembed.Space, path: Path) -> float:
    """Return the accuracy of `analogy` over all English terms, on questions without rare words."""
    questions = [
        [f"en:{word}" for word in words]
        for words in map(str.split, path.read_text("utf-8").lower().splitlines())
        if len(words) == 4
        and all(wordfreq.zipf_frequency(word, "en") > MIN_ANALOGY_ZIPF for word in words)
    ]
    return mean(
        all(key in space for key in question)
        and space.analogy(*question, topn=1, lang="en", kind="term")[0][0].lower() == expected
        for *question, expected in random.Random(0).sample(questions, ANALOGY_COUNT)
    )


def main(data: Path, shared_directory: Path, path: Path, languages: list[str]) -> None:
    space, sets_directory = kgembed.load(path), shared_directory / "eval"
    pairs = list_directions(languages or [code for code in LANGUAGES if code in space.languages])
    columns = {"plain cosine": PlainCosine(space), "translate": space}
    print_scores(
        "P@1",
        {
            name: {pair: score_translation(embedding, sets_directory, pair) for pair in pairs}
            for name, embedding in columns.items()
        },
    )
    measures = {
        "twins": measure_duplicates(space),
        "rare stated pairs": measure_rare_pairs(space, data / "dictionaries/de-en.tsv"),
        "analogies": measure_analogies(space, sets_directory / "analogy/en-questions-words.txt"),
    }
    print_table(
        "By the plain cosine", ("", "share"), [(n, f"{x:.3f}") for n, x in measures.items()]
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4:])
