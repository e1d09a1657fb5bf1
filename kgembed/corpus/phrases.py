"""Phrase matching: finds the occurrences of names in tokenized text.

A phrase is a name as a sequence of words, so `New York` and `new-york` are one phrase. A one-word
phrase has that word's id. Workers find short phrases in a trie, which they share. The rest need an
Aho-Corasick automaton, which cannot be shared, so it gets only the text that the trie selects.
"""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from kgembed.core.arrays import Bytes, Ids, argsort_stable, sort_unique
from kgembed.core.strings import StringTable
from kgembed.corpus._tokens import find_children, intern_spans, remap_ids
from kgembed.corpus.batches import NONE, Batch, PageGroups
from kgembed.corpus.text_corpus import BREAK
from kgembed.corpus.vocabulary import Words, split_table
from kgembed.language.tokenizers import Tokenizer
from kgembed.parallel.workers import Workers

_TRIE_DEPTH = 3  # in words
_SYMBOLS_PER_WORD = 3


class Matches(NamedTuple):
    """Occurrences of multi-word phrases, sorted by start. They may overlap."""

    starts: Ids
    phrases: Ids

    def group_by_page(self, batch: Batch) -> PageGroups:
        return self.phrases, np.searchsorted(self.starts, batch.get_page_offsets())


class Phrases(NamedTuple):
    name_phrases: Ids  # NONE for a name without a word
    lengths: Ids  # of each phrase, in words; 0 for a node that is no name


type EdgeTable = tuple[Ids, Bytes]  # see `find_children`
type Candidates = tuple[Matches, Ids, Ids]  # short phrases; positions and tokens for the automaton


class PhraseMatcher:
    """Finds `names` in two steps: `find_candidates`, then `find`. Adds words to `words`."""

    def __init__(
        self, names: StringTable, words: Words, load: Callable[[], Tokenizer], workers: Workers
    ) -> None:
        import ahocorasick

        self._automaton: Any = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        tasks = workers.map(partial(_tokenize_names, load, words.normalise), split_table(names))
        parts = [(words.table.add_all(table)[ids], lengths) for table, ids, lengths in tasks]
        tokens, name_lengths = map(np.concatenate, zip(*parts, strict=True))
        edges, phrases, node_count = _build_trie(tokens, name_lengths, len(words.table))
        is_long, max_lengths = name_lengths > _TRIE_DEPTH, np.zeros(node_count, np.int32)
        np.maximum.at(max_lengths, phrases[is_long], name_lengths[is_long])
        long_tokens = tokens[np.repeat(is_long, name_lengths)]
        phrases[is_long] = self._add_long_names(long_tokens, name_lengths[is_long], node_count)
        lengths = np.zeros(node_count + len(self._automaton), np.int32)
        lengths[phrases[phrases != NONE]] = name_lengths[phrases != NONE]
        self.phrases = Phrases(phrases, lengths)
        self.find_candidates = partial(_walk_trie, edges, lengths, max_lengths)  # for workers

    def find(self, candidates: Candidates) -> Matches:
        """Return every occurrence of a multi-word phrase in the text of `candidates`."""
        short, positions, tokens = candidates
        hits = self._automaton.iter(_to_symbols(tokens)) if len(self._automaton) else ()
        last_symbols, phrases = np.fromiter(chain.from_iterable(hits), np.int32).reshape(-1, 2).T
        ends, steps = last_symbols // _SYMBOLS_PER_WORD, self.phrases.lengths[phrases] - 1
        is_contiguous = positions[ends] == positions[ends - steps] + steps
        starts = np.r_[short.starts, positions[ends - steps][is_contiguous]]
        order = argsort_stable(starts)
        return Matches(starts[order], np.r_[short.phrases, phrases[is_contiguous]][order])

    def _add_long_names(self, tokens: Ids, lengths: Ids, first_id: int) -> Ids:
        starts, automaton = np.cumsum(lengths) - lengths, self._automaton
        symbols, phrases = _to_symbols(tokens), np.empty_like(lengths)
        # A node's children are searched in insertion order, so insert frequent words first.
        order = argsort_stable(tokens[starts])
        bounds = _SYMBOLS_PER_WORD * np.stack([starts, starts + lengths])[:, order]
        for name, start, end in zip(order.tolist(), *bounds.tolist(), strict=True):
            phrases[name] = phrase = automaton.get(symbols[start:end], first_id + len(automaton))
            automaton.add_word(symbols[start:end], phrase)
        automaton.make_automaton()
        return phrases


def _walk_trie(edges: EdgeTable, lengths: Ids, max_lengths: Ids, tokens: Ids) -> Candidates:
    """Walk the trie from every token, one level at a time.

    For each node, `lengths` is as in `Phrases`, and `max_lengths` has the length of the longest
    name in the automaton that starts with it, or 0.
    """
    padded = np.append(tokens, np.int32(BREAK))
    nodes = find_children(edges, tokens, padded[1:])
    starts = np.arange(len(nodes), dtype=np.int32)
    matches = []
    for length in range(2, _TRIE_DEPTH + 1):
        found = np.flatnonzero(nodes != 0)
        starts, nodes = starts[found], nodes[found]
        is_name = remap_ids(nodes, lengths) > 0
        matches.append((starts.compress(is_name), nodes.compress(is_name)))
        if length < _TRIE_DEPTH:
            nodes = find_children(edges, nodes, padded.take(starts + length))
    sizes = remap_ids(nodes, max_lengths)
    positions = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    positions = sort_unique(positions[positions < len(tokens)].astype(np.int32))
    return Matches(*np.concatenate(matches, axis=1)), positions, tokens[positions]


def _build_trie(tokens: Ids, lengths: Ids, word_count: int) -> tuple[EdgeTable, Ids, int]:
    """Return the edges, each name's node (`NONE` if it has no token), and the node count.

    `tokens` holds the concatenated names. The nodes below `word_count` are the single words.
    """
    size = 2 * (np.clip(lengths, 1, _TRIE_DEPTH).sum() - len(lengths)) + 1  # at most half full
    edges = np.zeros((size, 3), np.int32), np.zeros(size, np.uint8)
    starts = np.cumsum(lengths) - lengths
    nodes, node_count = remap_ids(np.where(lengths > 0, starts, NONE), tokens), word_count
    for level in range(1, _TRIE_DEPTH):
        is_longer = lengths > level
        words = tokens[level:][starts[is_longer]]
        nodes[is_longer] = find_children(edges, nodes[is_longer], words, node_count)
        node_count = max(node_count, int(nodes.max()) + 1)
    return edges, nodes, node_count


def _tokenize_names(
    load_tokenizer: Callable[[], Tokenizer], normalise: Callable[[str], str], names: StringTable
) -> tuple[StringTable, Ids, Ids]:
    """Return a table of words, the concatenated ids of `names` in it, and the names' lengths."""
    lines = list(names)
    text, spellings = "\n".join(lines), StringTable()
    spans = load_tokenizer().find_span_array(text)
    tokens = intern_spans(spellings, text, spans)
    line_ends = np.cumsum(np.fromiter(map(len, lines), np.int32) + 1, dtype=np.int32)
    ends = np.searchsorted(spans[:, 0], line_ends)
    return spellings.map_lines(normalise), tokens, np.diff(ends, prepend=0).astype(np.int32)


def _to_symbols(tokens: Ids) -> str:
    """Encode each token as three characters.

    The automaton searches a node's children linearly, so an alphabet of a million would be slow.
    The three come from disjoint ranges, so that no match starts in the middle of a token.
    """
    ids = tokens - BREAK
    codes = np.column_stack([1 + (ids & 31), 33 + (ids >> 5 & 63), 97 + (ids >> 11)])
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
