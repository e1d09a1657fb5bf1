"""The examples that `benchmarks.tune_ranker translation CACHE_FILE SHARED_DIR SPACE...` fits.

The labels are MUSE's training dictionaries. Give spaces of different kinds, including one without a
graph, so that the scores are calibrated for all.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

import kgembed
from benchmarks.ranker_fitting import Examples, FitSettings
from kgembed.language.dictionary import get_dictionary
from kgembed.language.normalise import fold_case
from kgembed.translation.candidates import Sources
from kgembed.translation.translator import build_pairs
from kgembed.words.table import select_stored_languages

RARE_WORDS_PER_SPACE = 16_000  # at most, over all its dictionaries
TOP_WORDS = 150  # these are all used, as they are mostly function words that no source translates
FIRST_RARE_WORD = 2000  # earlier ones are easy, and MUSE accepts all their inflections
# MUSE has no entities, numbers, phrases or negated words to speak of: these are set by judgement.
FIXED_WEIGHTS = {"title": 10.0, "other_number": -8.0, "partial": -9.0, "phrase": -1.7}
# It is lower-cased, and accepts abbreviations and single words of a phrase.
FIXED_WEIGHTS |= {"case_gap": -6.0, "fragment": -1.0, "abbreviation": -2.0, "nearest_phrase": 0.5}
# Its composed words are mostly short Chinese and Japanese ones, which are easier than compounds.
BOUNDS = {"composed": (-np.inf, -0.5), "dissimilar_name": (-np.inf, -10.0)}
# A stated translation must outrank a nearer neighbour, which MUSE often accepts as well.
BOUNDS |= {"dictionary": (1.0, np.inf), "overruled": (-np.inf, -1.5)}
BOUNDS |= {"coincidental": (-np.inf, -5.0)}  # too few examples; a miss is better
BOUNDS |= {"both_inflected": (0.5, np.inf)}  # it also accepts a lemma for an inflected form
BOUNDS |= {name: (weight, weight) for name, weight in FIXED_WEIGHTS.items()}
SETTINGS = FitSettings(False, BOUNDS, hidden_size=16)


def iter_dictionaries(shared: Path, space: kgembed.Space):
    """Yield each target language, with the accepted translations of a sample of source keys."""
    languages = select_stored_languages(space.stored)  # those with vectors of their own
    paths = sorted(shared.glob("eval/translation/*.0-5000.txt"))
    directions = {path: path.name.partition(".")[0].split("-") for path in paths}
    directions = {path: pair for path, pair in directions.items() if set(pair) <= set(languages)}
    for path, (source, target) in directions.items():
        accepted = defaultdict(set)
        for word, other in map(str.split, path.read_text("utf-8").splitlines()):
            accepted[word].add(fold_case(other, target))
        for word, others in accepted.items():  # these lists often copy an ordinary word
            if len(others) > 1 and get_dictionary(source).is_common_word(word):
                others.discard(word)
        keys = {f"{source}:{word}": others for word, others in accepted.items() if word.isalpha()}
        words, rare = list(keys), list(keys)[FIRST_RARE_WORD:]
        sample = words[:TOP_WORDS] + words[TOP_WORDS:FIRST_RARE_WORD:15]
        sample += rare[:: 1 + len(rare) * len(directions) // RARE_WORDS_PER_SPACE]
        yield target, {key: keys[key] for key in sample if key in space}


def collect_examples(shared: str, *space_paths: str):
    for path in map(Path, space_paths):
        space = kgembed.load(path)
        for target, accepted in iter_dictionaries(Path(shared), space):
            sources = Sources(space._neighbours, list(accepted), exact=False)
            (queries, names, *_), features = build_pairs(sources, target)
            expected = list(accepted.values())
            labels = [
                fold_case(name, target) in expected[i]
                for i, name in zip(queries, names, strict=True)
            ]
            # A phrase would always count as wrong.
            kept = np.array([" " not in name for name in names])
            features = {name: column[kept] for name, column in features.items()}
            examples = Examples(queries[kept], features, np.array(labels)[kept])
            yield "translation", path.name, examples
