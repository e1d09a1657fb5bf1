"""Finds the likely keys for text that was typed without a language: completions and suggestions."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from kgembed.core.arrays import Floats, Integers, Mask
from kgembed.core.keys import Key, split_key, url_to_key
from kgembed.core.query_constants import QUERY
from kgembed.language.key_normalisation import normalise_key
from kgembed.language.normalise import fold_case, normalise_spelling
from kgembed.lookup.lexicon import Kinds, Languages, Lexicon, get_key_prefix
from kgembed.lookup.slurs import SlurFilter
from kgembed.store.contents import Origin
from kgembed.words.table import sort_by_score

OVERFETCH_FACTOR = 20  # keys fetched per result, since many keys share a row
SUGGESTION_COUNT = 5
SUGGESTION_POOL_SIZE = 200
MAX_COMPARED_LENGTH = 64


def complete_prefix(
    lexicon: Lexicon, slurs: SlurFilter, text: str, tags: Languages, kind: Kinds, count: int
) -> list[str]:
    """Up to `count` keys that start with `text`: its most likely term, its articles, the rest."""
    languages, name = lexicon.require_languages(tags), url_to_key(text.strip()) or text.lstrip()
    if lexicon.has_language((parsed := split_key(name)).language):
        name, languages, kind = parsed.name, (parsed.language,), kind or parsed.kind
    groups = lexicon.get_group_mask(languages, kind)
    if parsed.scheme != "id":  # otherwise `w` would list every `wd:` and `wn:`
        groups[lexicon.stored.prefixes.index("")] = False

    def iter_completions(start: str, mask: Mask) -> Iterator[int]:
        keys = _find_keys(lexicon, start, mask, OVERFETCH_FACTOR * count, languages)
        return (key for key in keys if not slurs.is_slur(lexicon.stored.rows[key]))

    entities, terms = groups & ~lexicon.is_term_group, list(score_terms(lexicon, name, groups))
    titles = [*score_matches(lexicon, name, entities), *iter_completions(f"{name} (", entities)]
    if len(terms) > max(QUERY.max_listed_languages, len(languages)):
        del terms[1:]
    exact = list(dict.fromkeys([*terms[:1], *_deduplicate_keys(lexicon, titles), *terms[1:]]))
    candidates = _deduplicate_keys(lexicon, chain(exact, iter_completions(name, groups)))
    longer = (key for key in candidates if key not in exact)
    head_count = (count + 1) // 2  # exact matches must leave room for completions
    ordered = [*exact[:head_count], *islice(longer, count), *exact[head_count:]]
    return lexicon.stored.keys.get_all(ordered[:count])


def _deduplicate_keys(lexicon: Lexicon, keys: Iterable[int]) -> Iterator[int]:
    """Keep each row's first title and first term, and each spelling of a term in one language."""
    first_languages, seen = dict[str, str](), set()
    for key in keys:
        is_term, language = lexicon.is_term(key), lexicon.get_language(key)
        spelling = normalise_key(lexicon.get_name(key))
        is_repeated = is_term and first_languages.setdefault(spelling, language) != language
        if not is_repeated and (identity := (lexicon.stored.rows[key], is_term)) not in seen:
            seen.add(identity)
            yield key


def suggest_keys(lexicon: Lexicon, slurs: SlurFilter, key: Key, has_prefix: bool) -> list[str]:
    """Keys spelled like the unknown `key`, best first; in any language unless `has_prefix`."""
    from rapidfuzz.distance import OSA  # slow to import

    if not (typed := normalise_key(name := key.name[:MAX_COMPARED_LENGTH])):
        return []
    is_own_group = np.array(lexicon.stored.prefixes) == get_key_prefix(key)
    groups = is_own_group if has_prefix else lexicon.is_term_group
    deletions = [name[:i] + name[i + 1 :] for i in range(len(name))]
    swaps = [name[:i] + name[i + 1] + name[i] + name[i + 2 :] for i in range(len(name) - 1)]
    pool = [i for typo in deletions + swaps for i in _find_keys(lexicon, typo, groups)]
    for length in range(len(name), 0, -1):
        if len(pool) < (SUGGESTION_POOL_SIZE if length > 2 else 1):
            pool += _find_keys(lexicon, name[:length], groups, SUGGESTION_POOL_SIZE)
    matches = score_matches(lexicon, name, lexicon.get_group_mask(None, None))
    scores = dict.fromkeys(islice(matches, 1), np.inf)
    priors = np.log10(compute_likelihoods(lexicon, np.array(pool, np.int32)))
    for index, prior in zip(pool, priors.tolist(), strict=True):
        other = normalise_key(lexicon.get_name(index))
        # `Covid-19` completes `Covid`.
        similarity = other.startswith(typed + " ") or OSA.normalized_similarity(typed, other)
        if similarity >= QUERY.min_suggestion_similarity or typed.startswith(other + " "):
            scores.setdefault(index, similarity + QUERY.suggestion_frequency_weight * prior)
    best: dict[str, int] = {}  # one key per spelling
    for index in sorted(scores, key=lambda index: -scores[index]):
        if not slurs.is_slur(lexicon.stored.rows[index]):
            best.setdefault(lexicon.get_name(index).lower(), index)
    return lexicon.stored.keys.get_all(list(best.values())[:SUGGESTION_COUNT])


def compute_likelihoods(lexicon: Lexicon, keys: Integers | int) -> Floats:
    """Each key's frequency within its language, times the prior weight of that language."""
    frequencies = lexicon.stored.get_frequencies(keys) + np.float32(QUERY.min_frequency)
    return np.asarray(frequencies * lexicon.group_weights[lexicon.stored.groups[keys]])


def _find_keys(
    lexicon: Lexicon, text: str, groups: Mask, top: int = 0, languages: tuple[str, ...] = ()
) -> list[int]:
    """The keys in `groups` that are spelled like `text`, or the `top` likeliest that start so.

    Chinese and Persian terms are stored in one script and titles unchanged, so both are searched.
    """
    variants = [text, *(normalise_spelling(text, code) for code in languages or ("zh", "fa"))]
    find = lexicon.stored.keys.find_by_name
    keys = np.concatenate([find(name, prefix=top > 0) for name in dict.fromkeys(variants)])
    keys = keys.compress(groups[lexicon.stored.groups[keys]])
    keys = sort_by_score(keys, compute_likelihoods(lexicon, keys), top) if top else keys
    return list(keys.tolist())


def score_matches(lexicon: Lexicon, text: str, groups: Mask) -> dict[int, float]:
    """The likelihoods of the keys in `groups` that are spelled like `text`, highest first."""
    keys = np.unique(np.array(_find_keys(lexicon, text, groups), np.int32))
    pairs = zip(keys.tolist(), compute_likelihoods(lexicon, keys).tolist(), strict=True)
    scores = {key: score * _get_typing_probability(lexicon, key, text) for key, score in pairs}
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def score_terms(lexicon: Lexicon, text: str, groups: Mask) -> dict[int, float]:
    """One scored term per language that has `text`: the exact spelling, else the most likely."""
    best: dict[str, tuple[int, float]] = {}
    for key, score in score_matches(lexicon, text, groups & lexicon.is_term_group).items():
        # Corpus vocabularies hold many foreign words; a graph source confirms a word's language.
        score *= 1 if lexicon.has_origin(key, Origin.GRAPH) else QUERY.unstated_probability
        prefix = f"{lexicon.get_language(key)}:"
        # A phrase's frequency is only an estimate, so that of its rarest word counts too.
        words = [lexicon.find_spellings(prefix, word)[:1] for word in text.split()]
        if len(words) > 1 and all(words):
            score = max(score, float(compute_likelihoods(lexicon, np.concatenate(words)).min()))
        best_key, best_score = best.get(prefix, (key, 0.0))
        best[prefix] = key if lexicon.get_name(key) == text else best_key, max(score, best_score)
    return dict(sorted(best.values(), key=lambda pair: -pair[1]))


def _get_typing_probability(lexicon: Lexicon, key: int, typed: str) -> float:
    """The probability that a user who means `key` enters `typed`."""
    name = lexicon.get_name(key)
    language = lexicon.get_language(key) if lexicon.is_term(key) else ""  # titles keep their script
    if (spelling := normalise_spelling(typed, language)) == normalise_spelling(name, language):
        return 1.0 if spelling == typed else QUERY.script_probability
    if fold_case(typed, language) == fold_case(name, language):
        return QUERY.case_error_probability
    return QUERY.accent_error_probability ** (1 if typed.isascii() else 2)
