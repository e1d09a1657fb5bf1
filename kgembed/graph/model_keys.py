"""Pools the keys of all inputs in one table, starting with those that have an observed vector."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from operator import call

import numpy as np

from kgembed.core.arrays import Floats, Ids, Integers, Mask, concatenate_tables, mark_indices
from kgembed.core.build_constants import BUILD
from kgembed.core.keys import make_wiki_prefix
from kgembed.core.strings import StringTable
from kgembed.corpus.text_corpus import TextCorpus, Vocabulary
from kgembed.graph.key_kinds import SHARD_SIZE, KeyKinds, Shard, find_listed_languages
from kgembed.graph.pretrained import AdditionalInit, Pretrained
from kgembed.language.normalise import fold_first_letters, fold_names
from kgembed.language.word_frequencies import load_frequent_words
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import FactBuffer, Facts
from kgembed.sources.records import ANCHOR
from kgembed.sources.vector_keys import resolve_iri_terms

_MAX_HOMOGRAPHS = 30_000  # only frequent words serve as alignment seeds


@dataclass(frozen=True)
class ModelKeys:
    """The key indices of a model's rows, or their node indices once the graph is built."""

    words: Ids
    entities: Ids
    homographs: Ids  # for each word: the same spelling in the default language, or -1

    @cached_property
    def rows(self) -> Ids:
        """The indices in the order of the model's rows: words, then entities."""
        return np.concatenate([self.words, self.entities])


class KeyPool:
    """The table of all keys, and each input's indices into it. `language` is the default one.

    A known word is a term with a vector from an init or a text. Look-ups return key indices, and
    -1 where there is no match. The cached properties must be read only after the last key is added.
    """

    def __init__(
        self,
        pretrained: Pretrained,
        inits: Sequence[AdditionalInit],
        texts: Sequence[TextCorpus],
        sources: Sequence[Facts],
        language: str,
        workers: Workers,
    ) -> None:
        self.pretrained, self.language, self.workers = pretrained, language, workers
        self.known_languages, self._folded = set[str](), StringTable()
        # Both have a last entry for the index -1. `_first_keys` has one for each folded key.
        self._first_keys, self._is_known = np.full(1, -1, np.int32), np.zeros(1, bool)
        init_keys, source_keys = pretrained.keys, [facts.keys for facts in sources]
        if not pretrained.is_space:
            init_keys = resolve_iri_terms(init_keys, source_keys)
        self.keys = init_keys.take(rows := np.arange(len(pretrained), dtype=np.int32))
        self._add_known(rows)
        self.inits = [self._add_init(init, [init_keys, *source_keys]) for init in inits]
        self.texts = [(text, self._add_text(text)) for text in texts]
        # Only for the keys so far, which have a vector from an init or a text.
        self.is_page = np.ones(len(self.keys), bool)
        for text, model in self.texts:
            self.is_page[model.entities] = text.entities.has_page | (model.entities < len(rows))
        secondary = init_keys.take(np.arange(len(rows), len(init_keys)))  # only a space has these
        self.init_keys = np.concatenate([rows, self.keys.add_all(secondary)])

    def _add_init(self, init: AdditionalInit, source_keys: Sequence[StringTable]) -> ModelKeys:
        """Add the words and entities of `init` verbatim. An IRI in `source_keys` is that entity."""
        homographs = np.full(len(init.words), -1, np.int32)
        frequent = np.arange(min(len(init.words), _MAX_HOMOGRAPHS))
        homographs[frequent] = self.find_closest(self.language, init.words.take(frequent))
        terms = resolve_iri_terms(init.words.add_prefix(f"{init.language}:"), source_keys)
        self._add_known(words := self.keys.add_all(terms))
        return ModelKeys(words, self.keys.add_all(init.entities), homographs)

    def _add_text(self, text: TextCorpus) -> ModelKeys:
        """Add the words and entities of `text`. A known word's key is reused, ignoring case."""
        language, names = text.language, _choose_spellings(text.vocabulary)
        homographs = self.find_closest(self.language, names)
        is_default = language == self.language
        words = homographs.copy() if is_default else self.find_closest(language, names)
        # Without lower-casing, two words can match one known word. The more frequent one gets it.
        is_first = mark_indices(len(words), np.unique(words, return_index=True)[1])
        new = np.flatnonzero(~is_first | (words < 0))
        words[new] = self.keys.add_all(names.take(new, prefix=f"{language}:"))
        self._add_known(words)
        entities = self.keys.add_all(text.entities.titles.add_prefix(make_wiki_prefix(language)))
        return ModelKeys(words, entities, homographs)

    def _add_known(self, indices: Ids) -> None:
        """Mark the terms at `indices`, the most frequent first, as known words."""
        kinds, first_keys = KeyKinds.from_keys(self.keys), [self._first_keys[:-1]]
        terms = indices[kinds.get_scheme_mask("term")[indices]]
        for shard, language, names in kinds.iter_names(self.keys, terms):
            self.known_languages.add(language)
            # New folded keys get ascending indices, so each raises the running maximum.
            maxima = np.r_[len(self._folded) - 1, self._folded.add_all(fold_keys(names, language))]
            first_keys.append(shard[np.diff(np.maximum.accumulate(maxima)) > 0])
        self._first_keys = np.concatenate([*first_keys, self._first_keys[-1:]])
        self._is_known = np.append(self.get_known_mask(), False)
        self._is_known[terms] = True

    def add_anchor_texts(self, buffer: FactBuffer) -> Floats:
        """Add the last keys, with an `ANCHOR` fact from each link target to its anchor text.

        Returns each key's link probability, or NaN if it is unknown.
        """
        parts = [(self.init_keys[self.pretrained.mentions], self.pretrained.link_probabilities)]
        for text, model in self.texts:
            mentions, sense_counts = text.mentions, np.diff(text.mentions.offsets)
            terms = self.keys.add_all(mentions.names.add_prefix(f"{text.language}:"))
            is_name = mentions.link_probabilities >= BUILD.min_link_probability
            is_kept, names = is_name.repeat(sense_counts), terms.repeat(sense_counts * is_name)
            counts = mentions.counts[is_kept].astype(np.float32)
            buffer.add(model.entities[mentions.entities[is_kept]], ANCHOR, names, counts)
            parts.append((terms, mentions.link_probabilities))
        probabilities = np.full(len(self.keys), np.nan, np.float32)
        for terms, values in parts:
            probabilities[terms] = values
        return probabilities

    def get_known_mask(self) -> Mask:
        """Return a mask of the keys that are known words."""
        return np.pad(self._is_known[:-1], (0, len(self.keys) + 1 - len(self._is_known)))

    def filter_known(self, indices: Ids) -> Ids:
        """Replace the key `indices` that are not known words by -1."""
        return np.where(self._is_known[indices.clip(max=len(self._is_known) - 1)], indices, -1)

    def find_lowered(self, language: str, names: StringTable) -> Ids:
        """Find the known word that equals each of `names` with a lower-case initial."""
        lowered = fold_first_letters(names, language).add_prefix(f"{language}:")
        return self.filter_known(self.keys.find_all(lowered))

    def find_folded(self, folded_keys: Iterable[str]) -> Ids:
        """Find the most frequent known word that folds to each of `folded_keys`."""
        return self._first_keys[self._folded.find_all(folded_keys)]

    def find_closest(self, language: str, names: StringTable) -> Ids:
        """Find each name's known word: exact, else with a lower-case initial, else in any case."""
        indices = self.filter_known(self.keys.find_all(names.add_prefix(f"{language}:")))
        missing = names.take(np.flatnonzero(indices < 0))
        indices[indices < 0] = self._find_variants(language, missing, fold_keys(missing, language))
        return indices

    def _find_variants(self, language: str, names: StringTable, folded_keys: StringTable) -> Ids:
        found = np.flatnonzero((indices := self.find_folded(folded_keys)) >= 0)
        lowered = self.find_lowered(language, names.take(found))
        indices[found[lowered >= 0]] = lowered[lowered >= 0]
        return indices

    def map_names[Result](
        self, function: Callable[[StringTable, str], Result], kinds: KeyKinds, indices: Integers
    ) -> Iterator[tuple[Shard, Result]]:
        """Yield each shard of the keys at `indices` with `function(names, language)`."""
        shards, pending = tee(kinds.iter_names(self.keys, indices))
        tasks = (partial(function, names, language) for _, language, names in pending)
        return zip(shards, self._select_workers(len(indices)).map(call, tasks), strict=True)

    def _select_workers(self, key_count: int) -> Workers:
        """Return the workers, or this process if `key_count` does not pay for the transfer."""
        return self.workers if key_count > 4 * SHARD_SIZE else Workers(1)

    @cached_property
    def kinds(self) -> KeyKinds:
        return KeyKinds.from_keys(self.keys)

    @cached_property
    def init_rows(self) -> Ids:
        """For each key: its row in the first init, or -1."""
        rows = np.full(len(self.keys), -1, np.int32)
        rows[self.init_keys] = self.pretrained.rows
        return rows

    @cached_property
    def known_indices(self) -> Ids:
        """For each key: the result of `find_closest`."""
        is_known, kinds = self.get_known_mask(), self.kinds
        indices = np.where(is_known, np.arange(len(is_known), dtype=np.int32), np.int32(-1))
        others = np.flatnonzero(kinds.get_scheme_mask("term", *self.known_languages) & ~is_known)
        for shard, folded_keys in self.map_names(fold_keys, kinds, others):
            indices[shard[0]] = self._find_variants(*shard[1:], folded_keys)
        return indices

    @cached_property
    def is_frequent(self) -> Mask:
        """For each key: whether wordfreq lists it as frequent, in lower case or capitalised."""
        is_frequent = np.zeros(len(self.keys) + 1, bool)  # index -1 (not found) sets the last entry
        languages = [code for code, _ in find_listed_languages(self.kinds, ~is_frequent[:-1])]
        for terms in self._select_workers(len(self.keys)).map(_load_frequent_terms, languages):
            is_frequent[self.keys.find_all(terms)] = True
        return is_frequent[:-1]


def fold_keys(names: StringTable, language: str) -> StringTable:
    """Return the case-folded term key of each of `names`."""
    return fold_names(names, language).add_prefix(f"{language}:")


def _load_frequent_terms(language: str) -> StringTable:
    words = load_frequent_words(language)
    return concatenate_tables([words, words.map_lines(str.title)]).add_prefix(f"{language}:")


def _choose_spellings(vocabulary: Vocabulary) -> StringTable:
    """Return each word's most frequent spelling, discounting sentence-initial capitals."""
    words, counts = vocabulary.spelling_words, vocabulary.spelling_counts
    is_lower = vocabulary.words.find_all(vocabulary.spellings) == words
    is_often_lower = is_lower & (counts >= BUILD.min_lowercase_fraction * vocabulary.counts[words])
    order = np.lexsort((-counts, ~is_often_lower, words))
    best = order[np.flatnonzero(np.diff(words[order], prepend=-1))]
    return vocabulary.spellings.take(best).map_lines(lambda lines: lines.replace("_", " "))
