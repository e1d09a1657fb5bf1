"""Links each query word to the related candidate words, by spelling, synonymy and vectors."""

from collections.abc import Iterable, Iterator

import numpy as np
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist

from kgembed.core.arrays import Floats, Longs, build_offsets, pack_pairs, unpack_pairs
from kgembed.core.query_constants import QUERY
from kgembed.linalg.csls import find_nearest
from kgembed.matching.names import Catalogue, Vocabulary, WordSource
from kgembed.matching.sparse import CsrMatrix, merge_pairs
from kgembed.matching.tokens import AMBIGUOUS_NUMERALS, normalise_token, strip_unit

# The channels of a link's values, each in [0, 1]. Each of the first four includes the previous
# one: the same word or value; an inflection or typo; a stated synonym; any related word.
EQUAL, VARIANT, SYNONYM, RELATED, COSINE, SPELLING, OPPOSITE = range(7)

type Links = tuple[Longs, Floats]  # packed pairs of query and candidate indices, and strengths
type TextLink = tuple[int, str, float]  # query index, candidate text, strength


def link_words(words: Vocabulary, catalogue: Catalogue, source: WordSource) -> CsrMatrix:
    """Return a matrix of `words` by the words of `catalogue`, with a value for each channel."""
    others, indices = catalogue.words, catalogue.spelling_indices
    equals = resolve_links(_link_equals(words, others), indices)
    equal_rows, equal_columns = unpack_pairs(equals[0])
    counts = catalogue.synonym_counts.take_rows(equal_columns)
    pairs, (equal, same_part, stated, listed, cosine, spelling, typo, stem) = merge_pairs(
        equals,
        resolve_links(_link_parts(words, others), indices),
        resolve_links(_link_synonyms(words, source), indices),
        (pack_pairs(equal_rows[counts.rows], counts.columns), 1 - 2 / (counts.values + 2)),
        _link_by_vector(words, others),
        *_link_by_spelling(words, catalogue),
    )
    rows, columns = unpack_pairs(pairs)
    # `unsalted` is similar to `salted` in both spelling and vector, so opposites are flagged.
    is_opposite = words.stems[rows] == others.words[columns]
    is_opposite |= others.stems[columns] == words.words[rows]
    lemmas = words.attributes.lemma_keys[rows]
    same_lemma = (lemmas == others.attributes.lemma_keys[columns]) & (lemmas >= 0)
    # A common stem needs the vectors' confirmation, if there are any: `rest` and `restore`.
    stem *= np.where(words.has_vector[rows] & others.has_vector[columns], cosine**0.5, 1)
    variant = np.maximum.reduce([equal, same_part, same_lemma, is_opposite, typo, stem])
    synonym, weight = np.maximum(variant, 1 - (1 - stated) * (1 - listed)), QUERY.match_link_weight
    related = 1 - (1 - weight * synonym) * (1 - weight * cosine) * (1 - weight * spelling)
    channels = [equal, variant, synonym, np.maximum(related, equal), cosine, spelling, is_opposite]
    values = np.stack(channels, axis=1, dtype=np.float32)
    return CsrMatrix(build_offsets(rows, len(words.words)), columns, values, len(others.words))


def resolve_links(links: Iterable[TextLink], indices: dict[str, list[int]]) -> Links:
    """Replace the text of each of `links` by each of its `indices`."""
    found = [(row << 32 | i, value) for row, text, value in links for i in indices.get(text, ())]
    return np.array([pair for pair, _ in found], "i8"), np.array([x for _, x in found], "f4")


def _link_equals(words: Vocabulary, others: Vocabulary) -> Iterator[TextLink]:
    """Link each word to itself, `V` to `5`, and any negation to any other."""
    negations = others.spellings[others.is_negation]
    for row, word in enumerate(words.spellings):
        equals = negations if words.is_negation[row] else [AMBIGUOUS_NUMERALS.get(word, "")]
        yield from ((row, equal, 1.0) for equal in (word, *equals))


def _link_parts(words: Vocabulary, others: Vocabulary) -> Iterator[TextLink]:
    """Link a quantity to its number without a unit, and a negated word to its stem."""
    rows = {word: row for row, word in enumerate(words.words)}
    for word, row in rows.items():
        yield row, normalise_token(words.stems[row] or strip_unit(word)), 1.0
    for column in np.flatnonzero(others.is_number):
        if (number := strip_unit(others.words[column])) in rows:
            yield rows[number], others.spellings[column], 1.0


def _link_synonyms(words: Vocabulary, source: WordSource) -> Iterator[TextLink]:
    """Link each word to its synonyms, and more weakly to each word of a multi-word synonym."""
    lemma_keys = source.lookup.get_attributes(words.keys).lemma_keys
    for row in np.flatnonzero(words.has_vector).tolist():
        synonyms = source.find_synonyms(words.words[row], words.keys[row], lemma_keys[row])
        for parts, strength in synonyms.items():
            yield from ((row, part, strength / len(parts) ** 0.5) for part in parts)


def _link_by_spelling(words: Vocabulary, catalogue: Catalogue) -> list[Links]:
    """Link similarly spelled words, except values: by similarity, as typos, and by their stem."""
    others, texts = catalogue.words, np.where(words.is_value, "", words.spellings)
    pairs = catalogue.by_spelling.find_nearest(texts, QUERY.match_spelling_count)
    rows, columns = unpack_pairs(pairs)
    left, right = words.spellings[rows], others.spellings[columns]
    shorter, longer = np.sort([list(map(len, left)), list(map(len, right))], axis=0)
    distances, prefixes = (cpdist(left, right, scorer=s) for s in (OSA.distance, Prefix.similarity))
    is_part = (distances == longer - shorter) & (shorter >= QUERY.match_min_stem_length)
    similarity = np.interp(1 - distances / longer, (QUERY.match_min_similarity, 1), (0, 1))
    similarity = np.maximum(similarity, is_part / 2)
    # `height` is no typo of `weight`, as the dictionary has both.
    is_listed = words.attributes.is_listed[rows] & others.attributes.is_listed[columns]
    has_stem = (prefixes >= QUERY.match_min_stem_length) & (longer - prefixes <= 3)
    has_stem &= (shorter - prefixes <= 1) & ((shorter < longer) | ~is_listed)  # `Maria`, `Mario`
    strengths = similarity, ~is_listed * (1 - distances**2 / longer), has_stem * prefixes / longer
    is_kept = (similarity > 0) & ~others.is_value[columns]
    return [(pairs[is_kept], values[is_kept].astype(np.float32)) for values in strengths]


def _link_by_vector(words: Vocabulary, others: Vocabulary) -> Links:
    """Link each query word to its nearest candidate words by cosine."""
    rows, columns = np.flatnonzero(words.has_vector), np.flatnonzero(others.has_vector)
    top_k = QUERY.match_neighbour_count
    nearest, cosines = find_nearest(words.vectors[rows], others.vectors[columns], top_k)
    strengths = np.interp(cosines, (QUERY.match_min_cosine, 1), (0, 1)).astype(np.float32)
    return pack_pairs(rows[:, None], columns[nearest])[strengths > 0], strengths[strengths > 0]
