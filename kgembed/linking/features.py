"""The features of the senses of a passage's mentions, with their cosines to two contexts."""

import numpy as np

from kgembed.core.arrays import Floats, Integers, Longs, build_offsets, normalise_rows
from kgembed.core.query_constants import QUERY
from kgembed.linalg._row_sums import add_rows, compute_damped_cosines
from kgembed.linking.mention_detection import Mention
from kgembed.linking.name_finder import Word
from kgembed.lookup.lexicon import Lexicon
from kgembed.ranking.ranker import Features
from kgembed.words.table import compute_sif_weight

MEAN_SAMPLE_SIZE = 2000  # rows
MENTION_FLAGS = ("trimmed", "inflected", "beside_capital", "name_earlier", "determiner")


class FeatureExtractor:
    """Subtracts the mean word or entity vector, a common component that inflates every cosine."""

    def __init__(self, lexicon: Lexicon, language: str) -> None:
        self._stored = lexicon.stored
        words = lexicon.get_most_frequent(language, "term", MEAN_SAMPLE_SIZE)
        entities = lexicon.get_most_frequent(None, "entity", MEAN_SAMPLE_SIZE)
        # A mean is near zero if there are few keys.
        self._word_mean = lexicon.read_units(words).sum(axis=0) / np.float32(MEAN_SAMPLE_SIZE)
        self._entity_mean = lexicon.read_units(entities).sum(axis=0) / np.float32(MEAN_SAMPLE_SIZE)

    def compute_features(
        self, words: list[Word], mentions: list[Mention]
    ) -> tuple[Longs, Longs, Features]:
        """Return the mention index, the row and the features of each sense of `mentions`."""
        stored, names = self._stored, [mention.name for mention in mentions if mention.name]
        queries = np.repeat(np.arange(len(names)), [len(name.senses) for name in names])
        senses = [sense for name in names for sense in name.senses]
        rows, is_custom = np.array([(sense.row, sense.is_custom) for sense in senses]).T
        priors = np.array([sense.prior for sense in senses], np.float32)
        frequencies = stored.frequencies[rows].clip(QUERY.min_frequency)
        features = {
            "prior": np.log(priors + QUERY.prior_smoothing),
            "prominence": np.log10(frequencies / QUERY.common_noun_frequency) * (1 - is_custom),
        }
        distinct_rows, indices = np.unique(rows, return_inverse=True)
        entities = self._read_rows(distinct_rows, self._entity_mean)
        topics = np.zeros((len(names), entities.shape[1]), np.float32)
        add_rows(topics, build_offsets(queries, len(names)), indices.astype("i4"), entities, priors)
        keys, tokens = np.unique([word.key for word in words] + [-1], return_inverse=True)
        vectors = self._read_rows(stored.rows[keys.clip(0)], self._word_mean)
        vectors *= (compute_sif_weight(stored.get_frequencies(keys.clip(0))) * (keys >= 0))[:, None]
        firsts, stops = np.array([(mention.first, mention.stop) for mention in mentions]).T
        last_uses = {name.term: index for index, name in enumerate(names)}
        name_ids, order = np.array([last_uses[name.term] for name in names]), np.arange(len(names))
        for context, sums in (
            ("words", _sum_windows(vectors, tokens, firsts, stops, QUERY.word_window)),
            ("mentions", _sum_windows(topics, name_ids, order, order + 1, QUERY.mention_window)),
        ):
            smoothing = QUERY.context_smoothing
            features[context] = compute_damped_cosines(entities, indices, sums, queries, smoothing)
        # With these means, a feature can rank senses and weigh differently against "none".
        for name, column in list(features.items()):
            features[f"mean_{name}"] = np.bincount(queries, priors * column)[queries]
        features |= {name: column[queries] for name, column in _describe_mentions(mentions).items()}
        return queries, rows, features

    def _read_rows(self, rows: Integers, mean: Floats) -> Floats:
        vectors = np.asarray(self._stored.vectors[rows], np.float32)
        vectors -= self._stored.lengths[rows][:, None] * mean
        return normalise_rows(vectors)


def _describe_mentions(mentions: list[Mention]) -> Features:
    """Return the evidence on whether each of `mentions` refers to any of its senses."""
    flags = {flag: np.array([getattr(item, flag) for item in mentions]) for flag in MENTION_FLAGS}
    names = [mention.name for mention in mentions if mention.name]
    tops = [name.senses[0] for name in names]
    # No corpus has counted a custom concept, so its statistics are neutral.
    link_probabilities = np.array([top.is_custom or top.link_probability for top in tops], float)
    is_named, is_unlinked = np.array([top.is_named for top in tops]), link_probabilities == 0
    # Link statistics cover only linked occurrences, but an unlinked title has the same sense.
    nil_odds = 1 / np.where(is_unlinked, QUERY.min_link_probability, link_probabilities) - 1
    nil_odds *= np.where(is_named, QUERY.title_nil_odds, QUERY.nil_odds)
    return flags | {
        "link_probability": np.log(link_probabilities + is_unlinked),
        "never_linked": is_unlinked,
        "named": is_named,
        "variant": np.array([not name.is_exact for name in names]),
        "lower_case": np.array([name.text.islower() for name in names]),
        "common_word": np.log1p(nil_odds) * [mention.may_be_common_word for mention in mentions],
        "phrase_beside": flags["beside_capital"] & [" " in name.text for name in names],
    }


def _sum_windows(vectors: Floats, ids: Longs, firsts: Longs, stops: Longs, size: int) -> Floats:
    """Sum `vectors[ids]` over `size` indices before each of `firsts` and from each of `stops`.

    Nearer items weigh more. Repetitions of the item at `first` are skipped.
    """
    distances = np.arange(size)
    windows = np.hstack([firsts[:, None] - 1 - distances, stops[:, None] + distances])
    window_ids = ids.take(windows, mode="clip").astype(np.int32)
    window_ids[(windows < 0) | (windows >= len(ids)) | (window_ids == ids[firsts, None])] = -1
    weights = np.resize(1 / (1 + distances / QUERY.half_weight_distance), windows.size)
    sums = np.zeros((len(firsts), vectors.shape[1]), np.float32)
    offsets = np.arange(len(firsts) + 1) * 2 * size
    add_rows(sums, offsets, window_ids.ravel(), vectors, weights.astype(np.float32))
    return sums
