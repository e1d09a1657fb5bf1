"""Shortlists names for each query (blocking), and computes the ranker's features of each pair."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.process import cpdist

from kgembed.core.arrays import Floats, Longs, mark_run_starts, pack_pairs, unpack_pairs
from kgembed.core.query_constants import QUERY
from kgembed.linalg._row_sums import compute_damped_cosines
from kgembed.matching import word_links
from kgembed.matching._sparse import align_words, dot_row_pairs, select_top_products
from kgembed.matching.names import Catalogue, Names, Strings, WordSource
from kgembed.matching.sparse import CsrMatrix, merge_pairs
from kgembed.matching.word_links import COSINE, EQUAL, OPPOSITE, RELATED, SPELLING, SYNONYM, Links

type Column = NDArray[Any]
type Columns = dict[str, Column]  # by feature name
# Rows of the pairs' query indices, candidate ids and counts of equal names; and their features.
type Shortlist = tuple[Longs, Columns]

FULL_CODE_LENGTH = 8  # characters; a longer code or acronym is no stronger evidence
_SHARE_NAMES = ("equal", "variant", "synonym", "related")  # the first channels of a link
_compare_strings = partial(cpdist, scorer=Indel.normalized_similarity, dtype=np.float32)


class Comparison:
    """Compares the queries `texts` with `names`. No query's features depend on other queries.

    In its methods, `rows` are query indices and `columns` are indices into `names`.
    """

    def __init__(self, texts: Sequence[str], source: WordSource, names: Catalogue) -> None:
        queries = Names(texts, source, names)
        links = word_links.link_words(queries.words, names, source)
        self._names, self._queries, self._links, self._source = names, queries, links, source
        # A query word inherits the statistics of the candidate words that it is linked to.
        statistics = np.c_[names.word_counts, np.ones(len(names.word_counts)), names.word_rates]
        linked = statistics[links.columns] * links.values[:, [RELATED]] ** 4
        inherited = links.sum_rows(linked.astype(np.float32), np.maximum)
        queries.apply_weights(inherited[:, 0], len(names.labels))
        unlisted = (1 - inherited[queries.matrix.columns, 1]) * queries.matrix.values
        query_attributes = _describe_entries(queries, inherited[:, 2:], unlisted=unlisted)
        columns = {"contrasts": np.log1p(names.contrast_counts), "parent": names.has_parent}
        self._attributes = query_attributes, _describe_entries(names, names.word_rates, **columns)

    def extract_features(self, block: slice) -> Shortlist:
        """Return the shortlist of the queries in `block`."""
        queries, names = self._queries, self._names
        words = queries.matrix.take_rows(np.arange(block.start, block.stop)).normalise_rows()
        linked = self._links.take_rows(words.columns)
        weights = linked.values[:, RELATED] ** 2 * words.values[linked.rows]
        expanded = CsrMatrix(linked.offsets[words.offsets], linked.columns, weights, linked.width)
        trigrams = names.by_trigrams.vectorise(queries.normalised_texts[block])
        pairs, synonymy = self._build_shortlist(block, expanded, trigrams)
        offsets, columns = pairs >> 32, pairs & 0xFFFFFFFF
        rows, candidates = offsets + block.start, names.candidates[columns]
        order = _compare_strings(queries.normalised_texts[rows], names.normalised_texts[columns])
        same_pattern = queries.patterns[rows] == names.patterns[columns]
        features = self._compare_words(rows, columns) | self._compare_codes(rows, columns)
        features |= {
            "cross_lingual": np.full(len(rows), self._source.is_cross_lingual),
            "list_size": np.full(len(rows), np.log10(len(names.labels))),
            "identical": queries.texts[rows] == names.texts[columns],
            "same_tokens": order == 1,
            "same_pattern": same_pattern & (order < 1),  # `20 x 30` and `30 x 20`
            "synonym": synonymy,
            "order": order,
            "trigrams": dot_row_pairs(trigrams, names.by_trigrams.vectors, offsets, columns),
            "cosine": compute_damped_cosines(names.vectors, columns, queries.vectors, rows, 1e-6),
            "profile_words": dot_row_pairs(expanded, names.profiles, offsets, candidates),
            "name_rank": np.log1p(columns - names.labels[candidates]),
            "name_count": np.log(np.diff(names.labels, append=len(names.ids))[candidates]),
        }
        return np.stack([rows, names.ids[columns], names.tie_counts[columns]]), features

    def _build_shortlist(self, block: slice, words: CsrMatrix, trigrams: CsrMatrix) -> Links:
        """Return sorted pairs of an offset into `block` and a column, and their stated synonymy."""
        queries, names, top_k = self._queries, self._names, QUERY.match_shortlist_size
        acronyms = np.where(queries.has_acronym[block], initials := queries.initials[block], "")
        found = [
            select_top_products(words, names.postings, 2 * top_k),
            select_top_products(trigrams, names.by_trigrams.postings, top_k),
            names.by_initials.find_nearest(acronyms, 2 * top_k),
            names.by_acronyms.find_nearest(initials, top_k // 4),
        ]
        if len(names.labels) < len(names.ids):
            offsets, best = unpack_pairs(select_top_products(words, names.profile_postings, top_k))
            found.append(pack_pairs(offsets, names.labels[best]))
        equal = [(i, text, 1.0) for i, text in enumerate(queries.normalised_texts[block]) if text]
        stated = [
            (offset, " ".join(tokens), value)
            for offset, text in enumerate(queries.texts[block])
            for tokens, value in self._source.find_synonyms(text.split("(")[0].strip()).items()
        ]
        links = word_links.resolve_links(equal + stated, names.name_indices)
        pairs, strengths = merge_pairs(links, (np.concatenate(found), 0))
        return pairs, strengths[0]

    def _compare_words(self, rows: Longs, columns: Longs) -> Columns:
        """Align the words of each pair, and describe those of each side that the other lacks."""
        sides = ("query", self._queries, rows), ("name", self._names, columns)
        left, right = (names.matrix.take_rows(indices) for _, names, indices in sides)
        alignments = align_words(left, right, self._links)
        features, unmatched, is_negated = dict[str, Column](), [], []
        for index, (side, names, indices) in enumerate(sides):
            words, alignment = (left, right)[index], alignments[index]
            total, entries = words.sum_rows(words.values), np.arange(len(alignment), dtype="i4")
            shares = words._replace(columns=entries).multiply(alignment).T / total.clip(1e-9)
            entries = names.matrix.find_entries(indices).astype(np.int32)
            # An acronym with another letter is another acronym, and no typo.
            missing = 1 - np.where(names.is_acronym[entries], *alignment.T[[EQUAL, SYNONYM]])
            kinds, attributes = self._attributes[index]
            sums = np.log1p(words._replace(columns=entries, values=missing).multiply(attributes)).T
            features |= zip((f"{side}_{name}" for name in _SHARE_NAMES), shares, strict=False)
            features |= zip((f"{side}_missing_{kind}" for kind in kinds), sums, strict=True)
            features[f"{side}_weight"] = np.log1p(total)
            for kind, shares in (("missing", missing), ("shared", 1 - missing)):
                features[f"{side}_max_{kind}"] = words.sum_rows(shares * words.values, np.maximum)
            unmatched.append(words.select_entries(missing > 0.5))
            is_negated.append(words.sum_rows(names.words.is_negated[words.columns]))
        # Unmatched words with near vectors or spellings are contrasts: `left` and `right`.
        affinities = align_words(unmatched[0], unmatched[1], self._links)[0][:, [COSINE, SPELLING]]
        affinities = unmatched[0].sum_rows(affinities, np.maximum)
        features |= {"contrast_cosine": affinities[:, 0], "contrast_spelling": affinities[:, 1]}
        has_particle = sum(features.pop(f"{side}_missing_negations") for side, _, _ in sides) > 0
        has_affix = left.sum_rows(alignments[0][:, OPPOSITE] > alignments[0][:, EQUAL])
        # An affix and a particle cancel out: `unpaid` is `not paid`.
        is_negative = has_particle & (is_negated[0] != is_negated[1])
        features["negation"] = np.where(has_affix, np.logical_not(has_particle), is_negative)
        for kind in ("numbers", "values", "words", "acronyms"):
            counts = features[f"query_missing_{kind}"], features[f"name_missing_{kind}"]
            features[f"other_{kind}"] = np.minimum(*counts)
        return features

    def _compare_codes(self, rows: Longs, columns: Longs) -> Columns:
        """Compare the initials if only one name has an acronym, and search for each model code."""
        queries, names = self._queries, self._names
        mask = queries.has_acronym[rows] != names.has_acronym[columns]
        left, right, values = rows[mask], columns[mask], np.zeros((4, len(rows)), np.float32)
        initials = queries.initials[left], names.initials[right]
        short = np.where(in_query := queries.has_acronym[left], *initials)
        long = np.where(in_query, names.compact_texts[right], queries.compact_texts[left])
        lengths, ordered = _scale_lengths(short), _compare_strings(*initials) ** 4
        anagram = _compare_strings(queries.sorted_initials[left], names.sorted_initials[right])
        is_inside = cpdist(short, long, scorer=LCSseq.similarity) >= lengths * FULL_CODE_LENGTH
        is_inside &= short.astype("U1") == long.astype("U1")  # `PSORS` for `psoriasis`
        values[:, mask] = ordered, anagram**4, (ordered == 1) * lengths, is_inside * lengths
        features = dict(zip(("initials", "anagram", "acronym", "contraction"), values, strict=True))
        for side, codes, texts in (
            ("query", queries.codes[rows], names.compact_texts[columns]),
            ("name", names.codes[columns], queries.compact_texts[rows]),
        ):
            mask, (found, missing) = codes.astype(bool), np.zeros((2, len(rows)), np.float32)
            ratios = cpdist(codes[mask], texts[mask], scorer=partial_ratio) / 100
            found[mask], missing[mask] = _scale_lengths(codes[mask]) * (ratios == 1, 1 - ratios)
            features |= {f"{side}_code_found": found, f"{side}_code_missing": missing}
        return features


def _describe_entries(names: Names, rates: Column, **columns: Column) -> tuple[list[str], Floats]:
    """Return the kinds of words, and how far each entry is of each: shape (entries, kinds)."""
    words, entries, weights = names.words, names.matrix.columns, names.matrix.values
    is_word = ~words.is_value[entries]
    columns |= {
        "weight": weights,
        "words": words.weights[entries] * is_word,
        "common_words": weights * words.attributes.is_common_word[entries] * is_word,
        "unknown_words": weights * ~words.has_vector[entries] * is_word,
        "first_word": weights * mark_run_starts(names.matrix.rows),
        "values": ~is_word,
        "numbers": words.is_number[entries],
        "symbols": words.is_symbol[entries],
        "negations": words.is_negation[entries],
        "acronyms": names.is_acronym,
        "bracketed": weights * names.is_bracketed,
        **dict(zip(("contrastive", "optional", "specific"), rates[entries].T, strict=True)),
    }
    return list(columns), np.stack(list(columns.values()), axis=1, dtype=np.float32)


def _scale_lengths(codes: Strings) -> Floats:
    return np.array([min(len(code) / FULL_CODE_LENGTH, 1) for code in codes], np.float32)
