"""The examples that `benchmarks.tune_ranker linking CACHE_FILE DATA_DIR [DIRECTORY]` fits.

They are the editors' links in fold 1 of `benchmarks.linking`, whose space DIRECTORY caches.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

import kgembed
from benchmarks.linking import TUNING_FOLD, Text, find_target_row, open_held_out_space
from benchmarks.ranker_fitting import Examples, FitSettings
from kgembed.linking.features import MENTION_FLAGS

# Links do not show how often an unlinked word is no name, so these are set by judgement.
FIXED_WEIGHTS = {"common_word": -1.8, "determiner": -8.0}
BOUNDS = {name: (value, value) for name, value in FIXED_WEIGHTS.items()}
# English names hardly inflect, so English links would penalise the inflections of other languages.
SETTINGS = FitSettings(True, BOUNDS | {"inflected": (-1.0, 0.0)})


def iter_documents(articles: list[Text]) -> Iterator[Text]:
    """Yield `articles`, every third one split into sentences, since users link sentences too."""
    for index, (text, links) in enumerate(articles):
        if index % 3:
            yield text, links
            continue
        for sentence in re.finditer(r".+?(?:[a-z]{2}\. |$)", text, re.MULTILINE):
            start, end = sentence.span()
            sentence_links = [
                (a - start, b - start, title) for a, b, title in links if start <= a < b <= end
            ]
            if sentence_links:
                yield sentence[0], sentence_links


def iter_examples(space: kgembed.Space, text: str, targets: dict) -> Iterator[Examples]:
    """Yield the senses of the mentions on links, given the `targets` row of each link's span.

    The text is analysed with the links as spans, and without. A detected mention next to another
    capitalised word shows how often a name is only a part of a longer one.
    """
    extractor, spans = space._linker.get_extractor("en"), sorted(targets)
    for given_spans in (spans, []):
        for passage, given, mentions in space._linker.iter_mentions(text, "en", given_spans):
            expected = {item: targets[item.start, item.start + len(item.text)] for item in given}
            for mention in () if given_spans else mentions:
                start, is_flagged = mention.start, any(getattr(mention, x) for x in MENTION_FLAGS)
                span = spans[bisect_right(spans, (start, len(text))) - 1]
                if span[0] <= start <= span[1] - len(mention.text) and is_flagged:
                    expected[mention] = targets[span]
            if expected and mentions:
                queries, rows, features = extractor.compute_features(passage.words, mentions)
                kept = np.array([mention in expected for mention in mentions])[queries]
                labels = np.array([expected.get(item, -1) for item in mentions])[queries] == rows
                columns = {
                    name: x[kept] * (name not in FIXED_WEIGHTS) for name, x in features.items()
                }
                yield Examples(queries[kept], columns, labels[kept])


def collect_examples(data_directory: str, cache_directory: str | None = None):
    with open_held_out_space(data_directory, cache_directory) as (space, folds):
        for text, links in iter_documents(folds[TUNING_FOLD]):
            targets = {(start, end): find_target_row(space, title) for start, end, title in links}
            for examples in iter_examples(space, text, targets) if links else ():
                yield "linking", "enwiki", examples
