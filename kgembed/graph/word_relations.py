"""Derives relations from spelling: phrase words, compound parts, lemmas and case variants."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from kgembed.core.arrays import Ids
from kgembed.core.build_constants import BUILD
from kgembed.core.keys import split_key
from kgembed.core.strings import StringTable, pack_strings
from kgembed.graph.key_kinds import KeyKinds, Shard
from kgembed.graph.model_keys import KeyPool, fold_keys
from kgembed.graph.term_senses import TermSenses
from kgembed.language.dictionary import MORPHOLOGY, get_dictionary
from kgembed.language.lemmas import get_lemma, parse_suffix_rules
from kgembed.language.normalise import fold_names
from kgembed.parallel.threads import map_in_threads
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import GLOSS, FactBuffer, Facts
from kgembed.sources.records import ANCHOR, SENSE

SPELLING = "spelling"  # term, term: the same but for case
PART = "part"  # phrase, word
COMPOUND_PART = "compound_part"  # compound, its modifier or head
INFLECTION = "inflection"  # word, lemma

_MIN_PART_BYTES = 4  # nearly every word can be split into shorter known words
_MAX_MODIFIER_BYTES = 20
_MAX_INFLECTED_WORDS = 200_000  # words of a language; the rarer ones are mostly names
_MIN_WORKER_WORDS, _SHARD_WORDS = 10_000, 60_000

type _Matches = Iterator[tuple[Ids, str, Ids]]  # subjects, a relation, and objects or -1


class WordRelations:
    """Starts to lemmatise the known words of `languages` at once, since that takes seconds."""

    def __init__(self, pool: KeyPool, languages: Collection[str]) -> None:
        self._pool, self._languages, kinds = pool, languages, KeyKinds.from_keys(pool.keys)
        self._words = kinds.split_by_prefix(np.flatnonzero(pool.get_known_mask()))
        self._lemmas = {language: self._submit_words(language) for language in sorted(languages)}

    def _submit_words(self, language: str) -> list[tuple[Ids, Callable[[], StringTable]]]:
        """Return shards of the most frequent words, each with a getter of their lemmas' keys."""
        count = _MAX_INFLECTED_WORDS if get_dictionary(language).is_available else 0
        words, keys = self._words.get(f"{language}:", np.zeros(0, "i4"))[:count], self._pool.keys
        workers = self._pool.workers if len(words) >= _MIN_WORKER_WORDS else Workers(1)
        shards = np.array_split(words, len(words) // _SHARD_WORDS + 1)
        tasks = (partial(_lemmatise_words, keys.take(shard), language) for shard in shards)
        return list(zip(shards, map(workers.submit_background, tasks), strict=True))

    def add_facts(self, facts: Facts, senses: TermSenses, representatives: Ids) -> Facts:
        """Return `facts` plus spelling, part and inflection facts for the terms of the languages.

        Gloss words are mapped to known words, and those that are out of vocabulary are dropped.
        An additional init's `Hola` is related to the more frequent `hola`, unless a source has it.
        """
        pool, kinds, known_indices = self._pool, self._pool.kinds, self._pool.known_indices
        is_selected = kinds.get_scheme_mask("term", *self._languages) & bool(self._languages)
        if pool.pretrained.is_space:  # whose terms already have their word relations
            is_new = pool.init_rows < 0
            is_selected |= kinds.get_scheme_mask("term", *pool.known_languages) & is_new
        buffer, is_gloss = FactBuffer(facts.keys), facts.has_relation(GLOSS)
        objects = np.where(is_gloss, known_indices[facts.objects], facts.objects)
        buffer.merge(replace(facts, objects=objects).select(objects >= 0))
        has_node = representatives == np.arange(len(representatives), dtype=np.int32)
        is_variant = has_node & (known_indices >= 0) & (known_indices != representatives)
        buffer.add(np.flatnonzero(is_variant).astype(np.int32), SPELLING, known_indices[is_variant])

        is_name, is_lemma = has_node.copy(), is_selected & (representatives >= 0)
        is_name[senses.terms[~senses.has_relation(ANCHOR, SENSE)]] = True
        phrases = np.flatnonzero(is_selected & is_name & (known_indices < 0))

        def split_names(shard: Shard) -> list[tuple[Ids, str, Ids]]:
            """Relate each phrase to the known words in it, and each compound to its parts."""
            terms, language, names = shard
            (words, word_counts), distinct = names.split(b" -"), StringTable()
            is_part, indices = np.repeat(word_counts > 1, word_counts), distinct.add_all(words)
            parts = pool.find_closest(language, distinct)[indices[is_part]]
            compounds = terms[has_node[terms]], language, names.take(has_node[terms].nonzero()[0])
            phrase_parts = terms.repeat(word_counts)[is_part], PART, parts
            return [phrase_parts, *_split_compounds(pool, *compounds)]

        # Dictionaries and wordnets list lemmas.
        prefixes = kinds.split_by_prefix(np.flatnonzero(is_lemma))
        languages = sorted({split_key(prefix).language for prefix in prefixes})
        pending = [self._lemmas.get(code) or self._submit_words(code) for code in languages]
        for matches in map_in_threads(split_names, kinds.iter_names(pool.keys, phrases)):
            for terms, relation, parts in matches:
                buffer.add(terms[parts >= 0], relation, parts[parts >= 0])
        for words, get_lemmas in chain.from_iterable(pending):
            lemmas = pool.keys.find_all(get_lemmas())
            is_listed = (lemmas >= 0) & is_lemma[lemmas]
            buffer.add(words[is_listed], INFLECTION, lemmas[is_listed])

        init_words = np.concatenate([senses.terms[:0], *(model.words for model in pool.inits)])
        is_term = kinds.get_scheme_mask("term")[init_words]
        init_words = init_words[is_term & (init_words >= len(pool.pretrained))]
        for stated in (facts.subjects[~is_gloss], facts.objects[~is_gloss], senses.terms):
            init_words = init_words[~np.isin(init_words, stated)]
        for terms, language, names in kinds.iter_names(pool.keys, np.unique(init_words)):
            variants = pool.find_folded(fold_keys(names, language))
            buffer.add(terms, SPELLING, variants, BUILD.case_variant_weight)
        return buffer.to_facts()


def _split_compounds(pool: KeyPool, terms: Ids, language: str, names: StringTable) -> _Matches:
    """Relate each of `terms` that is a compound of two known words to them, by its longest head."""
    if (rules := MORPHOLOGY["joints"].get(language)) is None:
        return
    names = fold_names(names, language)
    is_unsplit, lengths = np.fromiter(map(str.isalpha, names), bool), names.get_lengths()
    for offset in range(_MIN_PART_BYTES, _MAX_MODIFIER_BYTES):
        indices = np.flatnonzero(is_unsplit & (lengths >= offset + _MIN_PART_BYTES))
        heads = pool.find_folded(names.take(indices, offset, f"{language}:"))
        indices, heads = indices[heads >= 0], heads[heads >= 0]
        stems = [f"{language}:{name.encode()[:offset].decode()}" for name in names.get_all(indices)]
        for linker, ending in parse_suffix_rules(f"> {rules}"):
            bases = (s.removesuffix(linker) + ending if s.endswith(linker) else "" for s in stems)
            modifiers = pool.find_folded(bases)
            is_split = (modifiers >= 0) & is_unsplit[indices]
            is_unsplit[indices[is_split]] = False
            for parts in (modifiers, heads):
                yield terms[indices[is_split]], COMPOUND_PART, parts[is_split]


def _lemmatise_words(terms: StringTable, language: str) -> StringTable:
    """Return the key of the lemma of each of the keys `terms`."""
    prefix = f"{language}:"
    return pack_strings(prefix + get_lemma(term.removeprefix(prefix), language) for term in terms)
