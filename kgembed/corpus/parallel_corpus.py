"""Parallel sentences as integer arrays, and the word pairs that they attest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, batched

import numpy as np

from kgembed.core import arrays
from kgembed.core._counting_sort import group_indices
from kgembed.core.arrays import Ids, Longs, Mask
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.corpus._tokens import find_best_partners
from kgembed.language._scanner import WordIndex
from kgembed.language.normalise import fold_case, normalise_spelling
from kgembed.language.tokenizers import get_tokenizer
from kgembed.parallel.threads import map_in_threads
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import FactBuffer, Facts
from kgembed.sources.records import ALIGNED, TRANSLATION

_BATCH_PAIRS = 2000
_HELD_OUT_INTERVAL, _MAX_HELD_OUT = 50, 1000  # pairs, for each pair of languages


@dataclass(frozen=True)
class ParallelCorpus:
    """Pair `p` is the sentences `2 * p` and `2 * p + 1`, which `offsets` delimits in `tokens`."""

    words: StringTable  # term keys
    tokens: Ids
    offsets: Longs
    group_names: StringTable  # pairs of languages, such as `de-en`
    groups: Ids  # for each pair; -1 if it is not used

    def split_pairs(self, group: int) -> tuple[Longs, Longs]:
        """Return the pairs of `group` to train on, and those held out for the self-check."""
        pairs = np.flatnonzero(self.groups == group)
        interval = max(_HELD_OUT_INTERVAL, len(pairs) // _MAX_HELD_OUT + 1)
        return np.delete(pairs, np.s_[interval - 1 :: interval]), pairs[interval - 1 :: interval]


def tokenize_pairs(
    pairs: Iterable[Sequence[str]], tokenizers: dict[str, str], workers: Workers
) -> ParallelCorpus:
    """`tokenizers` has the language of each side of `pairs`, and the name of its tokenizer."""
    batches = batched(pairs, _BATCH_PAIRS, strict=False)
    return _concatenate(workers.map(partial(_tokenize_batch, tokenizers), batches))


def _tokenize_batch(tokenizers: dict[str, str], pairs: Sequence[Sequence[str]]) -> ParallelCorpus:
    words, tokens, sentences = StringTable(), [], []
    sides = sorted(zip(tokenizers.items(), zip(*pairs, strict=True), strict=True))
    for side, ((language, tokenizer), texts) in enumerate(sides):
        spans = get_tokenizer(tokenizer, language).find_span_array(lines := "\n".join(texts))
        indices, names = WordIndex(len(spans)).add_words(lines, spans, 0)
        keys = (f"{language}:{normalise_spelling(name, language)}" for name in names)
        tokens.append(words.add_all(keys)[indices])
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        sentences.append(2 * arrays.expand_offsets(spans[:, 0].searchsorted(starts)) + side)
    order = arrays.argsort_stable(sentence_indices := np.concatenate(sentences))
    offsets = arrays.build_offsets(sentence_indices, 2 * len(pairs))
    groups = StringTable(["-".join(sorted(tokenizers))]), np.zeros(len(pairs), np.int32)
    return ParallelCorpus(words, np.concatenate(tokens)[order], offsets, *groups)


def _concatenate(parts: Iterable[ParallelCorpus]) -> ParallelCorpus:
    words, names, tokens, lengths, groups = StringTable(), StringTable(), [], [], []
    for part in parts:
        tokens.append(words.add_all(part.words)[part.tokens])
        lengths.append(np.diff(part.offsets))
        groups.append(names.add_all(part.group_names)[part.groups])
    offsets = np.append(0, np.concatenate(lengths).cumsum())
    return ParallelCorpus(words, np.concatenate(tokens), offsets, names, np.concatenate(groups))


def merge_corpora(
    parts: Iterable[ParallelCorpus], mark_known: Callable[[Iterable[str]], Mask]
) -> ParallelCorpus:
    """Concatenate `parts`, with one key for all cases of a word, and each pair used once.

    The key is the usual spelling, unless `mark_known` marks only the lower case.
    """
    corpus, folded = _concatenate(parts), StringTable()
    terms = (key.split(":", 1) for key in corpus.words)
    word_indices = folded.add_all(f"{code}:{fold_case(name, code)}" for code, name in terms)
    # Headings and sentence starts inflate the counts of capitalised spellings.
    factors = np.where(folded.find_all(corpus.words) < 0, BUILD.min_lowercase_fraction, 1)
    order = np.lexsort((-factors * np.bincount(corpus.tokens), word_indices))
    usual = corpus.words.get_all(order[arrays.mark_run_starts(word_indices[order])])
    spellings = zip(mark_known(folded) & ~mark_known(usual), folded, usual, strict=True)
    words = StringTable(lower if is_lower else key for is_lower, lower, key in spellings)

    tokens, groups = word_indices[corpus.tokens], np.full_like(corpus.groups, -1)
    hashes = np.random.default_rng(0).integers(2**63, size=len(words))[np.append(0, tokens)]
    first = np.unique(np.diff(hashes.cumsum(out=hashes)[corpus.offsets[::2]]), True)[1]
    groups[first] = corpus.groups[first]
    groups[np.flatnonzero(np.diff(corpus.offsets) == 0) // 2] = -1  # a side has no word
    return replace(corpus, words=words, tokens=tokens, groups=groups)


def align_words(corpus: ParallelCorpus, is_pivot: Mask, is_alias: Mask) -> Facts:
    """Relate each word to those that translate it, and a frequent one to itself by its frequency.

    This is competitive linking (Melamed 2000).
    The words in `is_pivot` are not attracted. Those in `is_alias` share a row, and must keep it.
    """
    buffer, terms = FactBuffer(corpus.words), [key.split(":", 1) for key in corpus.words]
    is_word = np.array([not any(map(str.isdigit, name)) for _, name in terms], bool) & ~is_alias
    spellings = StringTable().add_all(name.casefold() for _, name in terms)
    totals, groups = np.zeros(len(terms)), range(len(corpus.group_names))
    for words, others, links, counts in map_in_threads(partial(_count_links, corpus), groups):
        totals += counts
        shares = (links - 1) / (counts[[words, others]] + 1) * is_word[words] * is_word[others]
        is_kept = ~is_pivot[words] & (shares[0] >= BUILD.min_link_share)
        buffer.add(words[is_kept], ALIGNED, others[is_kept], shares[0, is_kept])
        is_kept = (words < others) & (spellings[words] != spellings[others])  # else untranslated
        is_kept &= (weights := np.sqrt(shares.prod(axis=0))) >= BUILD.min_translation_share
        buffer.add(words[is_kept], TRANSLATION, others[is_kept], weights[is_kept])
    languages = StringTable().add_all(code for code, _ in terms)
    words = np.flatnonzero(is_word & (totals >= BUILD.min_parallel_count)).astype(np.int32)
    frequencies = totals[words] / np.bincount(languages, totals)[languages[words]]
    buffer.add(words, ALIGNED, words, frequencies.astype(np.float32))
    return buffer.to_facts()


def _count_links(corpus: ParallelCorpus, group: int) -> tuple[Ids, Ids, Longs, Longs]:
    """Return the linked words in both orders, their link counts, and the counts of all words."""
    is_selected = np.isin(np.arange(len(corpus.groups)), corpus.split_pairs(group)[0]).repeat(2)
    tokens = corpus.tokens[is_selected.repeat(lengths := np.diff(corpus.offsets))]
    offsets = np.append(0, lengths[is_selected].cumsum())
    counts, links = np.bincount(tokens, minlength=len(corpus.words)), []
    for _ in range(BUILD.linking_rounds):  # tokens that choose each other are linked and removed
        index = arrays.expand_offsets(offsets), *group_indices(tokens, len(counts))
        partners = find_best_partners(tokens, offsets, *index, BUILD.position_weight)
        is_linked = (partners >= 0) & (partners[partners] == np.arange(len(tokens)))
        links.append(arrays.pack_pairs(tokens[is_linked], tokens[partners[is_linked]]))
        tokens, offsets = tokens[~is_linked], np.append(0, np.cumsum(~is_linked))[offsets]
    pairs, link_counts = np.unique(np.concatenate(links), return_counts=True)
    return *arrays.unpack_pairs(pairs), link_counts, counts
