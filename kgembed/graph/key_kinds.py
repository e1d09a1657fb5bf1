"""The scheme and language of every key of a table, as arrays, and passes over their names."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kgembed.core._counting_sort import group_indices
from kgembed.core.arrays import Ids, Integers, Mask, iter_blocks
from kgembed.core.keys import split_key
from kgembed.core.strings import StringTable
from kgembed.language.word_frequencies import has_frequency_list
from kgembed.store._key_index import index_prefixes

SHARD_SIZE = 1 << 17
_MIN_TERM_COUNT = 1000  # of a language, for its wordfreq list to be worth loading

type Shard = tuple[Ids, str, StringTable]  # key indices, their language, and names without prefix


@dataclass(frozen=True)
class KeyKinds:
    """Groups keys by their prefix: `de:`, `dewiki:`, `wd:`, `http://`."""

    prefixes: list[str]
    groups: Ids  # for each key: its index into `prefixes`

    @classmethod
    def from_keys(cls, keys: StringTable) -> KeyKinds:
        return cls(*index_prefixes(keys))

    def get_scheme_mask(self, scheme: str, *languages: str) -> Mask:
        """Return a mask of the keys of `scheme`, restricted to `languages` if any are given."""
        is_selected = [
            (part.scheme if part.language else "id") == scheme  # `DOID:` alone is no key
            and (not languages or part.language in languages)
            for part in map(split_key, self.prefixes)
        ]
        return np.array(is_selected, bool)[self.groups]

    def get_prefix_mask(self, *prefixes: str) -> Mask:
        """Return a mask of the keys that have one of `prefixes`."""
        return np.array([prefix in prefixes for prefix in self.prefixes], bool)[self.groups]

    def split_by_prefix(self, indices: Integers | None = None) -> dict[str, Ids]:
        """Split the key `indices`, or all, by the prefixes that occur, in their order."""
        groups = self.groups if indices is None else self.groups[indices]
        order, offsets = group_indices(groups, len(self.prefixes))
        runs = np.split(order if indices is None else indices.astype(np.int32)[order], offsets[1:])
        return {prefix: run for prefix, run in zip(self.prefixes, runs, strict=False) if len(run)}

    def iter_names(self, keys: StringTable, indices: Integers) -> Iterator[Shard]:
        """Yield the terms or articles at `indices` in shards of one prefix."""
        for prefix, run in self.split_by_prefix(indices).items():
            length = len(prefix.removesuffix("//"))  # `en://` is a word
            for block in iter_blocks(len(run), SHARD_SIZE):
                yield run[block], split_key(prefix).language, keys.take(run[block], length)


def find_listed_languages(kinds: KeyKinds, is_selected: Mask) -> Iterator[tuple[str, Ids]]:
    """Yield each language whose frequencies come from wordfreq, with its selected term keys."""
    indices = np.flatnonzero(kinds.get_scheme_mask("term") & is_selected)
    for prefix, terms in kinds.split_by_prefix(indices).items():
        if len(terms) >= _MIN_TERM_COUNT and has_frequency_list(code := split_key(prefix).language):
            yield code, terms
