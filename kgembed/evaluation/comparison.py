"""Compares two spaces by their keys, and by the answers for their frequent words."""

from dataclasses import dataclass

import numpy as np

from kgembed.core.strings import StringTable
from kgembed.io.streams import StrPath
from kgembed.space import Space, load
from kgembed.space.arguments import validate_count

NEIGHBOUR_COUNT = 10


@dataclass(frozen=True)
class Change:
    """A word's first translation in each space, if any, or its lost and new neighbours."""

    key: str
    old: list[str]
    new: list[str]


@dataclass(frozen=True)
class Difference:
    """Each list has the first of its count: the most frequent keys, or the largest changes."""

    added_count: int
    added: list[str]
    removed_count: int
    removed: list[str]
    compared_count: int  # frequent words that both spaces have
    neighbour_count: int  # of those, with other neighbours
    neighbours: list[Change]
    translation_count: int  # of those, with another first translation
    translations: list[Change]


def diff(
    old: Space | StrPath,
    new: Space | StrPath,
    lang: str | None = None,
    to: str | None = None,
    top: int = 1000,
    topn: int = 10,
) -> Difference:
    """Compare all keys, and the `top` words of `lang` and of `to`, translated into each other.

    `to` defaults to the default language, and `lang` to the largest other one of both spaces.
    """
    spaces = [space if isinstance(space, Space) else load(space) for space in (old, new)]
    shared = [code for code in spaces[1].languages if code in spaces[0].languages]
    to = to or next((c for c in (spaces[1].default_language, *shared) if c in shared), None)
    lang = lang or next((code for code in shared if code != to), to)
    neighbours: list[tuple[float, Change]] = []
    translations: list[tuple[float, Change]] = []
    compared_count = 0
    for source, target in dict.fromkeys([(lang, to), (to, lang)]) if lang and to else ():
        frequent = spaces[0].select(source, "term", top)[0]
        keys = [key for key in frequent if spaces[1].stored.keys.find(key) >= 0]
        compared_count += len(keys)
        nearest = (map(dict, s.most_similar(keys, NEIGHBOUR_COUNT, source, "term")) for s in spaces)
        for key, before, after in zip(keys, *nearest, strict=True):
            lost = [other for other in before if other not in after]
            gained = [other for other in after if other not in before]
            if lost or gained:
                neighbours.append((len(lost + gained), Change(key, lost, gained)))
        if source != target:
            answers = (map(dict, space.translate(keys, target, 1)) for space in spaces)
            for key, before, after in zip(keys, *answers, strict=True):
                if before.keys() != after.keys():  # most of all where both were confident
                    score = sum(before.values()) + sum(after.values())
                    translations.append((score, Change(key, list(before), list(after))))
    tables, topn = [space.stored.read_keys() for space in spaces], validate_count(topn)
    return Difference(
        *_find_missing_keys(spaces[1], tables[1], tables[0], topn),
        *_find_missing_keys(spaces[0], tables[0], tables[1], topn),
        compared_count,
        *_select_largest(neighbours, topn),
        *_select_largest(translations, topn),
    )


def _find_missing_keys(
    space: Space, keys: StringTable, other_keys: StringTable, topn: int
) -> tuple[int, list[str]]:
    """Count the `keys` of `space` that `other_keys` lacks, and list the most frequent ones."""
    missing = np.flatnonzero(other_keys.find_all(keys) < 0)
    order = np.argsort(-space.stored.get_frequencies(missing), kind="stable")
    return len(missing), keys.get_all(missing[order[:topn]])


def _select_largest(changes: list[tuple[float, Change]], topn: int) -> tuple[int, list[Change]]:
    return len(changes), [change for _, change in sorted(changes, key=lambda c: -c[0])[:topn]]
