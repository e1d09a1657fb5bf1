"""A synthetic language and encyclopedia with realistic statistics.

Each word and article belongs to a few topics. Paragraphs are about one topic, and pretrained
vectors are sums of topic vectors, so there is a true alignment for a build to find.
"""

from dataclasses import dataclass

import numpy as np

TOPIC_COUNT = 256
TOPICS_PER_ITEM = 4
FUNCTION_WORD_COUNT = 100  # the most frequent words, which belong to no topic

_ONSETS = ["b", "d", "f", "g", "h", "k", "l", "m", "n", "p", "r", "s", "t", "w", "st", "sch"]
NATIVE = [onset + vowel for onset in _ONSETS for vowel in ("a", "e", "i", "o", "ü")]
ENGLISH = [vowel + coda for coda in _ONSETS for vowel in ("a", "e", "i", "o", "u")]


def to_string_array(values) -> np.ndarray:
    """Return an object array of `str`, which `+` concatenates elementwise."""
    return np.array(list(values), object)


def generate_words(count: int, syllables: list[str]) -> np.ndarray:
    """Return `count` distinct words made of `syllables`, shortest first."""
    words = longest = to_string_array(syllables)
    while len(words) < count:
        stems = longest[: (count - len(words)) // len(syllables) + 1]
        longest = np.add.outer(stems, to_string_array(syllables)).ravel()
        words = np.append(words, longest)
    return words[:count]


def capitalise_words(words: np.ndarray) -> np.ndarray:
    return to_string_array(map(str.capitalize, words))


def sample_zipf_ranks(rng: np.random.Generator, sizes, count: int, offset: float) -> np.ndarray:
    """Sample `count` ranks below `sizes`, with probability proportional to 1 / (rank + offset)."""
    ranks = offset * np.expm1(rng.random(count) * np.log1p(sizes / offset))
    return np.minimum(ranks.astype(np.int64), sizes - 1)


class Topics:
    """Topic assignments of `count` items, which are indexed by descending frequency."""

    def __init__(self, rng: np.random.Generator, count: int) -> None:
        self.of_item = rng.integers(TOPIC_COUNT, size=(count, TOPICS_PER_ITEM))
        self.of_item[:TOPIC_COUNT, 0] = np.arange(TOPIC_COUNT)  # no topic is empty
        self._members = np.argsort(self.of_item.ravel(), kind="stable") // TOPICS_PER_ITEM
        self._sizes = np.bincount(self.of_item.ravel())
        self._starts = np.cumsum(self._sizes) - self._sizes

    def sample_items(
        self, rng: np.random.Generator, topics: np.ndarray, uniform_share=0.1
    ) -> np.ndarray:
        """Sample an item per topic: Zipfian, or uniform for `uniform_share` so rare items occur."""
        sizes = self._sizes[topics]
        ranks = sample_zipf_ranks(rng, sizes, len(topics), offset=2)
        is_uniform = rng.random(len(topics)) < uniform_share
        ranks[is_uniform] = rng.integers(sizes[is_uniform])
        return self._members[self._starts[topics] + ranks]


@dataclass(frozen=True)
class World:
    function_words: np.ndarray
    words: np.ndarray
    english_words: np.ndarray  # a fifth are spelled like their translations
    word_topics: Topics
    names: np.ndarray  # titles without their qualifiers
    titles: np.ndarray
    english_titles: np.ndarray
    article_topics: Topics


def generate_world(rng: np.random.Generator, word_count: int, article_count: int) -> World:
    all_words = generate_words(FUNCTION_WORD_COUNT + word_count, NATIVE)
    words = all_words[FUNCTION_WORD_COUNT:]
    english = np.where(rng.random(word_count) < 0.2, words, generate_words(word_count, ENGLISH))
    word_topics, article_topics = Topics(rng, word_count), Topics(rng, article_count)

    # A title is one to four words from its article's topics.
    lengths = rng.choice([1, 2, 3, 4], article_count, p=[0.25, 0.5, 0.17, 0.08])
    columns = [word_topics.sample_items(rng, topics, 0.6) for topics in article_topics.of_item.T]

    def compose_titles(vocabulary: np.ndarray) -> np.ndarray:
        capitals = capitalise_words(vocabulary)
        names = capitals[columns[0]]
        for position, column in enumerate(columns[1:], 1):
            names[lengths > position] += " " + capitals[column[lengths > position]]
        return names

    names = compose_titles(words)
    return World(
        all_words[:FUNCTION_WORD_COUNT],
        words,
        english,
        word_topics,
        names,
        _add_qualifiers(names, NATIVE),
        _add_qualifiers(compose_titles(english), ENGLISH),
        article_topics,
    )


def _add_qualifiers(names: np.ndarray, syllables: list[str]) -> np.ndarray:
    """Disambiguate duplicate `names` like Wikipedia: all but the first get a qualifier."""
    is_duplicate = np.ones(len(names), bool)
    first_indices = dict(zip(names[::-1], range(len(names) - 1, -1, -1), strict=True))
    is_duplicate[list(first_indices.values())] = False
    titles = names.copy()
    titles[is_duplicate] += " (" + generate_words(is_duplicate.sum(), syllables) + ")"
    return titles
