"""Links the detected mentions of a text, or the spans that the user gives, passage by passage."""

import operator
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import batched

from kgembed.core.errors import InputError
from kgembed.core.query_constants import QUERY
from kgembed.linking.features import FeatureExtractor
from kgembed.linking.mention_detection import Mention, MentionDetector
from kgembed.linking.name_finder import NameFinder, Passage
from kgembed.lookup.lookup import Lookup
from kgembed.ranking.ranker import load_ranker

ENTITY_CACHE_SIZE = 1 << 15
LANGUAGE_CACHE_SIZE = 8
SPAN_BATCH_SIZE = 1000  # spans that are scored together; only nested spans approach it

type Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Link:
    """`text[start:end]` is `mention`, which refers to `entity` with the probability `score`.

    Only a given span can have the entity None, and then its score is 0.
    """

    start: int
    end: int
    mention: str
    entity: str | None
    score: float
    term: str | None  # the key whose senses were scored
    candidates: tuple[tuple[str, float], ...] = ()  # of a given span, with scores, best first


class Linker:
    """An entity linker. It is thread-safe, since each text has its own `MentionDetector`."""

    def __init__(self, lookup: Lookup) -> None:
        self._get_finder = lru_cache(LANGUAGE_CACHE_SIZE)(partial(NameFinder, lookup))
        self.get_extractor = lru_cache(LANGUAGE_CACHE_SIZE)(partial(FeatureExtractor, lookup))
        self._get_entity_key = lru_cache(ENTITY_CACHE_SIZE)(lookup.get_entity_key)

    def link(self, text: str, language: str, spans: Iterable[Span] | None = None) -> list[Link]:
        """Return a link for each of `spans` in order or, without them, for detected mentions."""
        if spans is None:
            return list(self._iter_links(text, language, []))
        spans = [validate_span(span, len(text)) for span in spans]
        distinct = sorted(set(spans))
        links = dict(zip(distinct, self._iter_links(text, language, distinct), strict=False))
        return [links[span] for span in spans]

    def iter_mentions(
        self, text: str, language: str, spans: list[Span]
    ) -> Iterator[tuple[Passage, list[Mention], list[Mention]]]:
        """Yield each passage, the mentions of the sorted `spans` in it, and all with senses."""
        detector = MentionDetector(finder := self._get_finder(language))
        for passage in finder.split_passages(text):
            bounds = (passage.offset, passage.offset + len(passage.text))
            first, stop = (bisect_left(spans, (bound, 0)) for bound in bounds)
            for batch in list(batched(spans[first:stop], SPAN_BATCH_SIZE, strict=False)) or [()]:
                given = [detector.resolve_span(passage, a, text[a:b]) for a, b in batch]
                mentions = detector.detect_mentions(passage, given)
                yield passage, given, [mention for mention in mentions if mention.name]

    def _iter_links(self, text: str, language: str, spans: list[Span]) -> Iterator[Link]:
        extractor, ranker = self.get_extractor(language), load_ranker("linking")
        is_generic = self._get_finder(language).is_generic
        for passage, given, mentions in self.iter_mentions(text, language, spans):
            rankings = {}
            if mentions and (given or not spans):
                queries, rows, features = extractor.compute_features(passage.words, mentions)
                logits, topn = ranker.compute_logits(features), QUERY.max_senses if spans else 1
                for query, top in ranker.rank(queries, logits, topn).items():
                    rankings[mentions[query]] = [(int(rows[i]), score) for i, score in top]
            for mention in given if spans else mentions:
                senses = rankings.get(mention, [])
                is_linked = senses and senses[0][1] >= QUERY.min_link_score
                if spans or (is_linked and not is_generic(senses[0][0])):
                    keys = tuple([(self._get_entity_key(row, language), x) for row, x in senses])
                    entity, score = keys[0] if is_linked else (None, 0.0)
                    span = mention.start, mention.start + len(mention.text)
                    term = mention.name.term if mention.name else None
                    yield Link(*span, mention.text, entity, score, term, keys if spans else ())


def validate_span(span: Span, text_length: int) -> Span:
    """Return `span` as two ints. Raise `InputError` if it is empty or outside the text."""
    try:
        start, end = map(operator.index, span)
    except TypeError, ValueError:
        message = f"spans contains {span!r:.60}; give pairs of integers, as in spans=[(0, 5)]"
        raise InputError(message) from None
    if not 0 <= start < end <= text_length:
        raise InputError(
            f"the span ({start}, {end}) is empty or outside the text ({text_length:,} characters); "
            "give offsets in characters from 0, not in bytes or words, with an exclusive end"
        )
    return start, end
