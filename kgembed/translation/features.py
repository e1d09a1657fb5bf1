"""The features of translation candidates: for a whole batch, and for one word in a sentence."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from kgembed.core.arrays import Floats, Ids, Mask, normalise_rows
from kgembed.core.query_constants import QUERY
from kgembed.language.key_normalisation import normalise_key
from kgembed.language.negation import strip_negation
from kgembed.language.normalise import fold_case, make_phonetic_key
from kgembed.ranking.ranker import Doubles, Features, load_ranker
from kgembed.translation.candidates import DICTIONARY, SHARED_SENSE, Candidates, Sources
from kgembed.words.table import OBSERVED

SENSE_SHARPNESS = 25  # multiplies the cosines in the softmax over senses
PRIOR_EXPONENT = 0.3  # flattens the priors in that softmax
COSINE_SCALE = 10  # offsets the fit's L2 penalty, since the cosines differ little
MAX_SENSES = 40
MAX_SENSE_NAMES = 60

_NON_DIGITS = re.compile(r"\D+")
_ABBREVIATION = re.compile(r"[a-z]|[b-df-hj-np-tv-xz]+|.*\.|\W+")  # also punctuation

type Embed = Callable[[list[str], str], Floats]  # unit vectors of texts in a language


def compute_features(sources: Sources, candidates: Candidates, target: str) -> Features:
    """Return the features of `candidates`, which are in the language `target`."""
    queries, names, terms, is_copy, frequencies, cosines, strengths, lemma_strengths = candidates
    spelling = _compare_spellings(sources.names, queries, names)
    named_cosines = sources.search.compute_pair_cosines(sources.units, queries, terms.rows)
    part_cosines = _compute_part_cosines(sources, queries, terms.rows)
    # In a language without counts, no word is as frequent as the source may be.
    top = (lookup := sources.search.lookup).get_most_frequent(target, "term", 1)
    max_frequency = lookup.stored.get_frequencies(top).max(initial=QUERY.min_frequency)
    source_logs = np.log10(sources.frequencies.clip(QUERY.min_frequency, max_frequency))[queries]
    ratios = np.log10(frequencies.clip(QUERY.min_frequency)) - source_logs
    source_logs = (source_logs - np.log10(QUERY.common_noun_frequency)).clip(-1)  # as fitted
    is_phrase = np.array([" " in name for name in sources.names])[queries]
    ratios *= ~(is_phrase | spelling["phrase"])  # no corpus has counted phrases
    is_same, is_name = spelling["same_word"], sources.is_name[queries]
    is_guess = ~strengths.any(axis=1) & ~lemma_strengths.any(axis=1)
    best_cosines = _compute_maxima(cosines * ~is_copy, queries)
    is_stated_word = ~is_guess & ~spelling["abbreviation"]
    # A stated word wins a near tie with a phrase: `canal`, not a wordnet's `canal de navegación`.
    has_margin = is_stated_word & ~spelling["phrase"]
    preferred = np.where(has_margin, cosines + QUERY.phrase_margin, cosines)
    is_nearest_stated = preferred == _compute_maxima(preferred * is_stated_word, queries)
    has_stated = np.bincount(queries, ~is_guess & ~is_same)[queries] > 0
    is_same_name, is_other_name = is_name & is_same & ~has_stated, is_name & is_guess & ~is_same
    similarities = np.maximum(spelling["string_similarity"], spelling["romanised"])
    is_dissimilar = terms.is_name & (similarities < QUERY.min_name_similarity)
    was_lemmatised = [found.step == "lemma" for found in sources.resolved]
    is_inflected = (sources.attributes.is_inflected | was_lemmatised)[queries]
    dictionary, sense_prior, preferred_name, title = strengths.T
    # Dictionaries list a function word such as `sí` under another (`él`), or not in lower case.
    is_content_word = np.array(list(map(len, names))) > QUERY.short_word_length
    is_content_word |= frequencies < QUERY.common_word_frequency
    is_function_word = (sources.attributes.is_function_word & ~sources.is_composed)[queries]
    is_unobserved = lookup.stored.origins[terms.rows] & OBSERVED == 0
    is_distant = cosines < QUERY.max_coincidental_cosine
    return {
        # Features of the source alone weigh for or against "none of these".
        "best_cosine": best_cosines**2,
        "source_frequency": source_logs * ~is_phrase,
        "composed": sources.is_composed[queries],
        "has_stated": has_stated,
        "name_source": is_name,
        "inflected_source": is_inflected,
        **spelling,
        "nearest_phrase": spelling["phrase"] & is_nearest_stated,  # `mot de passe`
        "cosine": cosines,
        "cosine_gap": cosines - best_cosines,
        "case_gap": (cosines - named_cosines) ** 2,  # only an unusual spelling is near
        "frequency_excess": ratios.clip(min=0),
        "frequency_deficit": -ratios.clip(max=0),
        "dictionary": dictionary > 0,
        "sense_prior": np.sqrt(sense_prior),
        "preferred_name": np.sqrt(preferred_name),
        "title": title > 0,
        "lemma_dictionary": (lemma_strengths[:, DICTIONARY] > 0) & (dictionary == 0),
        "lemma_sense": np.sqrt(lemma_strengths[:, SHARED_SENSE]) * (sense_prior == 0),
        "guess": is_guess,  # no source states the pair, not even for their lemmas
        "overruled": is_guess & has_stated,
        # A vector that only a graph gave is near a function word by coincidence.
        "coincidental": is_guess & is_function_word & is_unobserved & is_distant,
        "partial": is_guess & (cosines < part_cosines),
        "fragment": _find_fragments(queries, names, preferred),
        "same_name": is_same_name,
        "same_name_distance": is_same_name * (1 - cosines),  # offsets `cosine`
        "copy": is_copy,
        "other_name": is_other_name,
        # `Mailand` may be `Milan`, but `Zalando` is not `Zara`, whatever their cosine.
        "dissimilar_name": is_other_name & is_dissimilar,
        "proper_name": terms.is_name & ~is_name & ~spelling["phrase"] & is_content_word,
        "inflected": ~is_inflected & terms.is_inflected & is_content_word,
        "both_inflected": is_inflected & terms.is_inflected,
    }


def _compute_maxima(values: Floats, queries: Ids) -> Floats:
    """Return for each pair the maximum of `values` over its query, and at least 0."""
    maxima = np.zeros(queries.max(initial=0) + 1, np.float32)
    np.maximum.at(maxima, queries, values)
    return maxima[queries]


def _compare_spellings(source_names: list[str], queries: Ids, names: list[str]) -> Features:
    """Return the features of the pairs `source_names[queries[i]]` and `names[i]`."""
    distinct = {name: index for index, name in enumerate(dict.fromkeys(source_names + names))}
    first = np.array([distinct[name] for name in source_names])[queries]
    second = np.array([distinct[name] for name in names], int)
    keys = np.array(list(map(normalise_key, distinct)), object)

    def differs(values: Iterable[object]) -> Mask:
        array = np.array(list(values))
        return np.asarray(array[first] != array[second])

    is_same, other_script = ~differs(keys), differs(map(str.isascii, keys))
    lengths = np.array(list(map(len, keys)))
    has_space = np.array([" " in name for name in distinct])
    get_skeleton, romanised = cache(make_phonetic_key), np.zeros(len(names))
    skeletons = [list(map(get_skeleton, keys[side[other_script]])) for side in (first, second)]
    damping = np.minimum(list(map(len, skeletons[0])), 4) / 4  # few consonants match by coincidence
    romanised[other_script] = cpdist(*skeletons, scorer=Indel.normalized_similarity) ** 3 * damping
    similarities = cpdist(keys[first], keys[second], scorer=Indel.normalized_similarity)
    return {
        "same_word": is_same,
        # Words of three letters are similar by coincidence.
        "string_similarity": similarities**2 * ~is_same * np.clip(lengths[first] / 3 - 1, 0, 1),
        "romanised": romanised,
        "other_number": differs("" if key.isalpha() else _NON_DIGITS.sub("", key) for key in keys),
        "abbreviation": differs(map(bool, map(_ABBREVIATION.fullmatch, keys))),
        "phrase": has_space[second] & ~has_space[first],
    }


def _find_fragments(queries: Ids, names: list[str], cosines: Floats) -> Mask:
    """Mark each word that is part of a nearer candidate, as `pomme` is of `pomme de terre`."""
    pairs = list(zip(queries.tolist(), names, strict=True))
    phrases = sorted((cosines[i], *pair) for i, pair in enumerate(pairs) if " " in pair[1])
    best = {(query, word): cosine for cosine, query, name in phrases for word in name.split()}
    return np.array([best.get(pair, -1) for pair in pairs]) > cosines


def _compute_part_cosines(sources: Sources, queries: Ids, rows: Ids) -> Floats:
    """Return the highest cosine of each of `rows` with a part of its source, or else -1.

    The parts are the words of a phrase, or a negated word without its affix. A candidate that is
    nearer to a part than to the whole translates only that part.
    """
    lookup, search, cosines = sources.lookup, sources.search, np.full(len(rows), -1, np.float32)
    for index, (name, key) in enumerate(zip(sources.names, sources.typed, strict=True)):
        words = name.split() if " " in name else [strip_negation(name, key.language) or ""]
        if key.kind == "term" and any(words):
            keys = lookup.find_words(words, key.language)
            units = lookup.read_units(keys[keys >= 0])
            span = slice(*np.searchsorted(queries, [index, index + 1]))
            cosines[span] = search.compute_cosines(units, rows[span]).max(axis=0, initial=-1)
    return cosines


class Context:
    """The words of `text` other than the source, which is the only one of `sources`."""

    def __init__(self, embed: Embed, sources: Sources, text: str) -> None:
        # All senses share the source's direction, so every comparison excludes it.
        self._lookup, self._source = (lookup := sources.lookup), sources.units[0]
        self._senses = {} if sources.is_composed[0] else lookup.get_senses(sources.keys[0])
        language = sources.typed[0].language or lookup.default_language
        tokenize = lookup.get_tokenizer(language).tokenize
        own_words = {fold_case(word, language) for word in tokenize(sources.names[0])}
        words = [word for word in tokenize(text) if fold_case(word, language) not in own_words]
        keys = lookup.find_words(words := list(dict.fromkeys(words)), language)
        lemma_keys = lookup.get_attributes(keys).lemma_keys
        is_kept = (keys < 0) | (lemma_keys != sources.attributes.lemma_keys[0])
        words = np.array(words, object)[is_kept].tolist()
        self._words = embed(words, language)
        self._sentence = _project_out(embed([" ".join(words)], language)[0], self._source)
        self.is_empty = not self._sentence.any()

    def compute_features(self, rows: Ids, usual: Features) -> Features:
        """Return the features of the candidates in `rows`, given their context-free features."""
        units = self._lookup.read_units(rows)
        logits = load_ranker("translation").compute_logits(usual)
        cosines, best = _project_out(units, self._source) @ self._sentence, logits.argmax()
        # A guess that is nearer to another word than to the source translates that word instead.
        is_other_word = usual["guess"] & ((units @ self._words.T).max(axis=1) > usual["cosine"])
        return {
            "logit": logits,
            "usual_answer": np.arange(len(rows)) == best,
            "guess": usual["guess"],
            "sentence_cosine": COSINE_SCALE * (cosines - cosines[best]) * ~is_other_word,
            "sense_posterior": np.log(self._compute_posteriors(rows) + 0.01),
        }

    def _compute_posteriors(self, rows: Ids) -> Doubles:
        """Return the probability that each of `rows` is a name of the sense in the sentence."""
        stored, odds, total = self._lookup.stored, np.zeros(len(rows)), 1e-30
        for sense, prior in islice(self._senses.items(), MAX_SENSES):
            terms = stored.get_sense_terms(sense)  # its names in all languages are its vector
            units = self._lookup.read_units(terms[:MAX_SENSE_NAMES])
            vector = _project_out(units.sum(axis=0), self._source)
            weight = np.exp(SENSE_SHARPNESS * vector @ self._sentence) * prior**PRIOR_EXPONENT
            odds += weight * np.isin(rows, stored.rows[terms])
            total += weight
        return np.asarray(odds / total)


def _project_out(vectors: Floats, unit: Floats) -> Floats:
    """Return `vectors` without their component along `unit`, normalised."""
    return normalise_rows(vectors - (vectors @ unit)[..., None] * unit)
