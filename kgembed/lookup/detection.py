"""Finds the language of a text, and the keys that a word or phrase of unknown language may be.

Detection is naive Bayes: a text's score is the sum of its words' log-likelihoods. Each stage scores
only the texts that are still uncertain. The first ones use the space's word frequencies. The last
adds word stems and py3langid, which takes half a second to load.
"""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from kgembed.core.arrays import Floats, Ids, Integers, iter_blocks
from kgembed.core.keys import canonicalise_key, clean_name, make_term_key, split_key
from kgembed.core.libraries import require_library
from kgembed.core.query_constants import QUERY
from kgembed.language.tokenizers import get_tokenizer
from kgembed.lookup.completions import compute_likelihoods, score_matches, score_terms
from kgembed.lookup.lexicon import Ranking
from kgembed.lookup.lookup import Lookup
from kgembed.lookup.word_cache import WordCache

SAMPLE_LENGTH = 100  # the characters at the start of a text that decide its language
MAX_LANGUAGES = 128  # bounds the width of a word's row of scores
MAX_WORD_LENGTH = 5  # a longer one is no less probable, as vocabularies hold rare foreign words
MAIN_SAMPLE_SIZE = 24  # texts
TEXT_BATCH_SIZE = 1 << 12  # texts that share a prior
MAX_PREFIX_KEYS = 2000  # a more common prefix is uninformative, and slow to count


@cache
def _load_model() -> tuple[Any, Callable[[bytes], list[int]]]:
    """py3langid's model, and a function that lists the indices of a text's byte n-grams in it."""
    with require_library("language detection", "py3langid"):
        from py3langid.langid import MODEL_FILE, LanguageIdentifier, visit_counts
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    automaton = model.tk_nextmove, [row << 8 for row in model.tk_row], model.tk_output
    return model, lambda text: list(visit_counts(*automaton, text) or ())


class LanguageDetector:
    """Chooses among `codes`: the default language, then the others by descending prior."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._stored = lookup, lookup.stored
        priors = dict(zip(lookup.group_languages, np.log(lookup.group_weights), strict=True))
        ranked = sorted(lookup.languages, key=lambda code: -priors[code])
        self.codes = list(dict.fromkeys([lookup.default_language, *ranked]))[:MAX_LANGUAGES]
        self.log_priors = np.array([priors.get(code, 0) for code in self.codes], np.float32)
        columns = {f"{code}:": column for column, code in enumerate(self.codes)}
        self._columns = np.array([columns.get(prefix, -1) for prefix in lookup.stored.prefixes])
        sizes = lookup.count_keys(self.codes)  # a language with fewer keys lacks more of its words
        self._oov_rates = np.minimum(QUERY.min_oov_rate * sizes.max() / sizes, 1)
        find_spans = get_tokenizer("simple", "mul").find_span_array
        self._cache = WordCache(len(sizes), lambda text, _: find_spans(text), self._score_words)

    def find_main_language(self, texts: list[str]) -> int:
        """The index in `codes` of the language of nearly all of a sample of `texts`, or -1."""
        if len(texts) < MAIN_SAMPLE_SIZE:
            return -1
        logits = self._score_texts(texts[:: len(texts) // MAIN_SAMPLE_SIZE], SAMPLE_LENGTH)
        counts = np.bincount((logits + self.log_priors).argmax(axis=1))
        return int(counts.argmax()) if counts.max() >= QUERY.main_text_ratio * len(logits) else -1

    def detect_languages(self, texts: list[str], known: Integers | None = None) -> Integers:
        """The index in `codes` of each text's language. `known` has those known so far, else -1."""
        best = np.full(len(texts), -1) if known is None else known.copy()
        for batch in iter_blocks(len(texts) if len(self.codes) > 1 else 0, TEXT_BATCH_SIZE):
            self._detect_batch(texts[batch], best[batch])
        return np.maximum(best, 0)

    def _score_texts(self, texts: Iterable[str], length: int, stage: str = "space") -> Floats:
        return self._cache.sum_rows([text[:length] for text in texts], stage)

    def _detect_batch(self, texts: list[str], best: Integers) -> None:
        pending = np.flatnonzero(best < 0)
        for length in (QUERY.first_sample_length, SAMPLE_LENGTH):
            logits = self._score_texts(map(texts.__getitem__, pending.tolist()), length)
            has_words = (logits[:, 0] < 0) | (length < SAMPLE_LENGTH)
            logits += self.log_priors
            margins = _choose_languages(logits, pending, best)
            is_uncertain = has_words & (margins < QUERY.certain_language_margin)
            if not len(pending := pending[is_uncertain]):
                return
        # A few near ties with the batch's main language are not worth loading the model.
        is_tied = margins[is_uncertain] < QUERY.probable_language_margin
        main, tied = np.bincount(best).argmax(), pending[is_tied]
        has_main = (best[tied] == main) | (logits[is_uncertain][is_tied].argmax(axis=1) == main)
        if has_main.all() and len(pending) <= QUERY.max_uncertain_ratio * len(texts):
            best[tied] = main
            return
        scores = self._score_texts(map(texts.__getitem__, pending.tolist()), SAMPLE_LENGTH, "model")
        scores += QUERY.model_prior_weight * self.log_priors
        # py3langid can neither choose nor overrule a language that it lacks.
        scores[:, self._model_columns < 0] = -np.inf
        is_open = self._model_columns[best[pending]] >= 0
        _choose_languages(scores[is_open], pending[is_open], best)

    def _sum_frequencies(self, words: list[str], keys: list[Ids]) -> Floats:
        """For each of the lower-case `words`, the frequency of its `keys` in each language."""
        found, rows = np.concat(keys), np.repeat(np.arange(len(words)), list(map(len, keys)))
        columns = self._columns[self._stored.groups[found]]
        rows, columns, found = (array[columns >= 0] for array in (rows, columns, found))
        pairs = zip(self._stored.keys.get_all(found), rows.tolist(), strict=True)
        is_exact = [key.partition(":")[2].lower() == words[row] for key, row in pairs]
        weights = self._stored.get_frequencies(found) + QUERY.min_frequency
        weights *= np.where(is_exact, 1, QUERY.accent_error_probability)
        frequencies = np.zeros((len(words), len(self.codes)), np.float32)
        np.add.at(frequencies, (rows, columns), weights)
        return frequencies

    def _score_words(self, typed: list[str], stage: str) -> Floats:
        """A word that a language lacks may be a loanword, or else any string of its length."""
        words = list(map(str.lower, typed))
        frequencies = self._sum_frequencies(words, list(map(self._stored.keys.find_by_name, words)))
        lengths = np.array(list(map(len, words)), np.float32).clip(max=MAX_WORD_LENGTH)
        floors = QUERY.letter_probability**lengths + frequencies.max(axis=1)
        oov_odds = QUERY.model_oov_word_odds if stage == "model" else QUERY.oov_word_odds
        scores: Floats = np.log(frequencies + np.outer(oov_odds * floors, self._oov_rates))
        scores += self._score_spellings(words) if stage == "model" else 0
        scores *= [[get_word_weight(word)] for word in typed]
        return scores

    def _score_spellings(self, words: list[str]) -> Floats:
        """py3langid's log-likelihoods, and a bonus for the stored words with the same stem."""
        model, find_ngrams = _load_model()
        scores = np.zeros((len(words), len(self.codes)), np.float32)
        for row, word in zip(scores, words, strict=True):
            ngrams = model.nb_ptc[find_ngrams(f" {word} ".encode())]
            row += QUERY.model_weight * ngrams.sum(axis=0, dtype=np.float32)[self._model_columns]
            if len(stem := word[: -QUERY.ending_length]) >= QUERY.min_shared_stem_length:
                keys = self._stored.keys.find_by_name(stem, prefix=True)
                found = self._columns[self._stored.groups[keys]]
                counts = np.bincount(found[found >= 0], minlength=len(row))
                row += np.log1p(QUERY.shared_stem_odds * self._oov_rates * counts)
        return scores

    @cached_property
    def _model_columns(self) -> Integers:
        classes = _load_model()[0].nb_classes
        return np.array([classes.index(code) if code in classes else -1 for code in self.codes])

    def identify_keys(self, text: str, exact: bool) -> Ranking:
        """`text` as a key of each language that resolves it, with its probability."""
        lookup, (scheme, tag, _) = self._lookup, split_key(key := canonicalise_key(text, "mul"))
        if scheme != "term" or (tag != "mul" and lookup.has_language(lookup.resolve_language(tag))):
            return [(form, 1.0) for form in (key, text) if lookup.find(form, exact)][:1]
        name = clean_name(text.encode("utf-8", "replace").decode())
        default = make_term_key(lookup.default_language, name)
        if not (exact or any(map(str.isalpha, name))) and lookup.find(default):
            return [(default, 1.0)]  # a number has no language
        groups = lookup.get_group_mask(None, None)
        stored = score_terms(lookup, name, groups) or score_matches(lookup, name, groups)
        scores = {self._stored.keys[index]: score for index, score in stored.items()}
        languages = [] if exact else self._rank_languages(name)
        known = {split_key(key).language for key in scores}
        # Screening by the word table avoids the largest dictionaries, but misses irregular forms.
        scores |= self._score_lookups(name, languages, known, screen=True)
        scores = scores or self._score_lookups(name, languages, known, screen=False)
        if not scores and lookup.find(default, exact):
            return [(default, 1.0)]
        total = sum(scores.values())
        return sorted(((key, scores[key] / total) for key in scores), key=lambda pair: -pair[1])

    def _score_lookups(
        self, name: str, languages: Ranking, known: set[str], screen: bool
    ) -> dict[str, float]:
        """The likelihoods of `name` in those `languages`, not `known`, whose steps resolve it."""
        lookup, scores, min_odds = self._lookup, {}, 0.0
        for language, odds in languages:
            key = make_term_key(language, name)
            is_open = odds >= min_odds and language not in known
            if is_open and screen:
                is_open = bool(lookup.get_resolver(language, for_text=True).find_text_word(name))
            found = is_open and lookup.find(key)
            # Only a regular inflection may compete with a stored spelling.
            if found and found.step != "other language" and (found.step == "lemma" or not known):
                scores[key] = odds * QUERY.min_frequency
                if found.step in ("form", "lemma", "spelling"):
                    likelihood = compute_likelihoods(lookup, self._stored.keys.find(found.keys[0]))
                    scores[key] = QUERY.inflection_probability * float(likelihood)
            if key in scores or language in known:
                min_odds = max(min_odds, odds * QUERY.min_language_odds)
        return scores

    def _rank_languages(self, name: str) -> Ranking:
        """The likeliest languages of `name`, with odds against the first. It loads no model."""
        words = name[:SAMPLE_LENGTH].lower().split()
        logits = sum(map(self._score_prefixes, words), self.log_priors)
        order = np.argsort(-logits, kind="stable")[: QUERY.max_lookup_languages]
        return [(self.codes[i], float(np.exp(logits[i] - logits.max()))) for i in order]

    def _score_prefixes(self, word: str) -> Floats:
        """Log-likelihoods of `word`, backing off to the keys that share ever shorter prefixes."""
        find = self._stored.keys.find_by_name
        by_prefix = (find(word[:length], prefix=True) for length in range(len(word), 0, -1))
        keys = [find(word), *takewhile(lambda found: len(found) <= MAX_PREFIX_KEYS, by_prefix)]
        weights = QUERY.backoff_probability ** np.arange(-1, len(keys) - 1).clip(0)
        frequencies = weights @ self._sum_frequencies([word] * len(keys), keys)
        return np.asarray(np.log(frequencies / (frequencies.max() or 1) + QUERY.foreign_word_odds))


def get_word_weight(word: str) -> float:
    """A number has no language, and a longer word with a capital may be a foreign name."""
    may_be_name = word[0].isupper() and len(word) > QUERY.short_word_length
    return QUERY.capitalised_word_weight if may_be_name else any(map(str.isalpha, word))


def _choose_languages(logits: Floats, indices: Integers, best: Integers) -> Floats:
    """Set `best[indices]` under a prior estimated from `best`, and return the margins.

    The chosen `logits` become -inf, so that the highest are those of the runners-up.
    """
    best[indices] = logits.argmax(axis=1)
    counts = np.bincount(best, minlength=logits.shape[1])
    counts[0] += QUERY.default_language_texts
    logits += np.log1p(counts / QUERY.batch_prior_smoothing, dtype=np.float32)
    best[indices] = firsts = logits.argmax(axis=1)
    highest = logits[rows := np.arange(len(logits)), firsts]
    logits[rows, firsts] = -np.inf
    return np.asarray(highest - logits[rows, logits.argmax(axis=1)])
