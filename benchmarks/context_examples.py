"""Tuning examples for `translate(context=...)`, and its scores on data/contexts.tsv.

python -m benchmarks.tune_ranker context CACHE_FILE SPACE
python -m benchmarks.context_examples SPACE {tune,test}
"""

import sys
from itertools import cycle
from pathlib import Path

import numpy as np

import kgembed
from benchmarks.ranker_fitting import Examples, FitSettings
from kgembed.translation.candidates import Sources

SIMILARITIES = ("sentence_cosine", "sense_posterior")
SETTINGS = FitSettings(False, dict.fromkeys(SIMILARITIES, (0, np.inf)))
# Sentences that suggest no sense, so the context-free answer is expected.
NEUTRAL_TEMPLATES = {
    ("tune", "en"): ["They were talking about the {} again.", "Here is another {}."],
    ("tune", "de"): ["Sie sprachen wieder über {}.", "Hier steht nur {}."],
    ("test", "en"): ["I did not think of that {} yesterday.", "What about this {}?"],
    ("test", "de"): ["An {} habe ich gestern nicht gedacht.", "Was ist mit {}?"],
}


def read_cases(space: kgembed.Space, set_name: str) -> dict[str, list]:
    """Return (key, target, sentence, acceptable terms) for specific and for neutral sentences."""
    lines = (Path(__file__).parent / "data/contexts.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t")[1:] for line in lines if line.startswith(set_name)]
    cases = {"specific": [], "neutral": []}
    for (key, target, sentence, names), index in zip(rows, cycle([0, 1])):
        terms = {f"{target}:{name}" for name in names.split(",")}
        cases["specific"].append((key, target, sentence, terms))
        language, word = key.split(":")
        sentence = NEUTRAL_TEMPLATES[set_name, language][index].format(word)
        cases["neutral"].append((key, target, sentence, set(dict(space.translate(key, target, 1)))))
    return cases


def collect_examples(space_path: str):
    space = kgembed.load(space_path)
    for data_set, cases in read_cases(space, "tune").items():
        for key, target, sentence, terms in cases:
            source = Sources(space._neighbours, [key], False)
            if pairs := space._translator.build_context_pairs(source, target, sentence):
                candidates, features = pairs
                labels = np.array([f"{target}:{name}" in terms for name in candidates.names])
                yield "context", data_set, Examples(candidates.queries, features, labels)


def main(space_path: str, set_name: str) -> None:
    space = kgembed.load(space_path)
    for data_set, cases in read_cases(space, set_name).items():
        error_counts = np.zeros(2, int)
        for key, target, sentence, terms in cases:
            answers = [dict(space.translate(key, target, 1, context=x)) for x in (None, sentence)]
            error_counts += [terms.isdisjoint(answer) for answer in answers]
            if terms.isdisjoint(answers[1]):
                print(key, sentence, *map(list, answers), sep="\t")
        print(f"{data_set}: {len(cases)} sentences; errors without and with context {error_counts}")


if __name__ == "__main__":
    main(*sys.argv[1:])
