"""Text embedding: the SIF-weighted mean of whitened word vectors.

Zipfian whitening (Yokoi et al. 2024) removes the mean and the dominant directions of a language's
running text. These differ between languages, so they would separate translations.
"""

import numpy as np

from kgembed.core.arrays import Floats, Ids, iter_blocks
from kgembed.core.query_constants import QUERY
from kgembed.lookup.detection import LanguageDetector, get_word_weight
from kgembed.lookup.lookup import Lookup
from kgembed.lookup.word_cache import WordCache
from kgembed.words.table import compute_text_weights

MAX_BATCH_TEXTS = 256  # their sums stay in the CPU cache
MAX_BATCH_CHARACTERS = 1 << 24

# Alternating starts and ends of code point ranges. Skin tones are left out, as mere modifiers.
_EMOJI_BOUNDS = np.array(
    [0x231A, 0x2400, 0x2600, 0x27C0, 0x2B50, 0x2B56, 0x1F300, 0x1F3FB, 0x1F400, 0x1FB00]
)


class Embedder:
    """Averages the word vectors of a text, with low weights for frequent words."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._dimensions = lookup, lookup.stored.vectors.shape[1]
        self._cache = WordCache(self._dimensions + 1, self._find_spans, self._compute_rows)

    def embed(self, texts: list[str], language: str) -> Floats:
        """Unit vectors, shape (len(texts), dimensions); zeros for a text without a known word."""
        return self._embed_and_score(texts, language)[0]

    def embed_detected(self, texts: list[str], detector: LanguageDetector) -> Floats:
        """Like `embed`, in each text's own language."""
        vectors, known = np.empty((len(texts), self._dimensions), np.float32), None
        # A text of the main language's frequent words needs no comparison with other languages.
        if (main := detector.find_main_language(texts)) >= 0:
            vectors, scores = self._embed_and_score(texts, detector.codes[main])
            known = np.where(scores > 0, main, -1)
        languages = detector.detect_languages(texts, known)
        for language in set(languages[languages != main].tolist()):
            indices = np.flatnonzero(languages == language)
            vectors[indices] = self.embed([texts[i] for i in indices], detector.codes[language])
        return vectors

    def _embed_and_score(self, texts: list[str], language: str) -> tuple[Floats, Floats]:
        vectors, scores = np.empty((len(texts), self._dimensions), "f4"), np.empty(len(texts), "f4")
        batch_size = MAX_BATCH_CHARACTERS // max(map(len, [" ", *texts])) + 1
        for block in iter_blocks(len(texts), min(batch_size, MAX_BATCH_TEXTS)):
            sums = self._cache.sum_rows(texts[block], language)
            totals, scores[block] = sums[:, :-1], sums[:, -1]
            norms = np.sqrt(np.vecdot(totals, totals) + 1e-36)
            np.multiply(totals, 1 / norms[:, None], out=vectors[block])  # saves a tenth of the time
        return vectors, scores

    def _compute_rows(self, words: list[str], language: str) -> Floats:
        """Each word's weighted vector, and then the log ratio of its frequency to a typical one."""
        lookup, bound = self._lookup, QUERY.typical_frequency_ratio
        vectors, frequencies = lookup.embed_words(lookup.resolve_words(words, language), language)
        typical = np.full_like(frequencies, QUERY.typical_word_frequency)
        # A word that the default language uses as often is no evidence against that: `in`, `man`.
        if language != (default := lookup.default_language):
            for index in np.flatnonzero(frequencies > typical).tolist():
                if (key := lookup.find_regular_word(words[index], default)) >= 0:
                    typical[index] = max(typical[index], lookup.get_frequency(key))
        ratios = (frequencies / typical).clip(1 / bound, bound)
        scores = np.log(ratios) * np.fromiter(map(get_word_weight, words), np.float32)
        return np.column_stack([vectors * compute_text_weights(frequencies)[:, None], scores])

    def _find_spans(self, text: str, language: str) -> Ids:
        """The tokenizer's spans, plus one for each emoji, which it treats as punctuation."""
        spans = self._lookup.get_tokenizer(language).find_span_array(text)
        if text.isascii():
            return spans
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        if not len(starts := (codes >= int(_EMOJI_BOUNDS[0])).nonzero()[0]):
            return spans
        starts = starts[_EMOJI_BOUNDS.searchsorted(codes[starts], "right") % 2 == 1]
        return np.insert(spans, spans[:, 0].searchsorted(starts), np.c_[starts, starts + 1], axis=0)
