"""Compares the words of a user's table with those of the init."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kgembed.core.arrays import Ids, sort_unique
from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.core.strings import StringTable
from kgembed.language.normalise import fold_case
from kgembed.sources.facts import Facts
from kgembed.sources.records import ANTONYM, SYNONYM

_SAMPLE_ROWS = 2000
_MIN_SWAP_RATIO = 4  # swapped rows for each row that matches as given
_MIN_SWAPPED_ROWS = 10  # or half of a short table


def check_columns(
    facts: Facts, init: StringTable, path: Path, role: str, first: str, second: str
) -> None:
    """Raise `InputError` if a dictionary matches `init` only with `first` and `second` swapped."""
    rows = _sample_evenly(np.arange(len(facts.subjects), dtype=np.int32))
    lefts, rights = (
        [split_key(key).name for key in facts.keys.get_all(column[rows])]
        for column in (facts.subjects, facts.objects)
    )

    def find_known(language: str, names: list[str]) -> Ids:
        """Return 1 for each of `names` whose words the init has in `language`, and else 0."""
        phrases = ([f"{language}:{word}" for word in name.split()] for name in names)
        hits = [all(k in init or _find_case_variant(k, init) for k in keys) for keys in phrases]
        return np.array(hits, np.int32)

    swapped_lefts = find_known(second, lefts)
    gains = swapped_lefts + find_known(first, rights)
    gains -= find_known(first, lefts) + find_known(second, rights)
    swapped, min_count = np.flatnonzero(gains > 0), max(2, min(_MIN_SWAPPED_ROWS, len(rows) / 2))
    if len(swapped) >= min_count and len(swapped) > _MIN_SWAP_RATIO * np.count_nonzero(gains < 0):
        left, right = lefts[row := swapped[0]], rights[row]
        word, given, real = (left, first, second) if swapped_lefts[row] else (right, second, first)
        raise InputError(
            f"{path}: the column read as {given} holds the init's {real} words, such as {word!r}; "
            f"give --{role} {second} {first}, or a header row that names each column's language"
        )


def recase_to_init(facts: Facts, init: StringTable) -> Facts:
    """Replace `Hot` in `facts` with the init's `hot`, where the table's case is not significant.

    That is so in a column that mostly differs from the init in case, and for the first letter of a
    synonym or antonym. `Turkey` stays if the init has it, or if its column also has `turkey`.
    """
    keys, is_missing = facts.keys, init.find_all(facts.keys) < 0
    is_lexical = facts.has_relation(SYNONYM, ANTONYM)
    respelled = keys.take(np.arange(len(keys)))

    def recase_column(column: Ids) -> Ids:
        words = sort_unique(column)
        sample = _sample_evenly(words)
        missing = keys.get_all(sample[is_missing[sample]])
        variant_count = sum(bool(_find_case_variant(key, init)) for key in missing)
        is_case_style = variant_count > np.count_nonzero(~is_missing[sample])
        selected = words if is_case_style else sort_unique(column[is_lexical])
        selected = selected[is_missing[selected]]
        indices = np.arange(len(keys), dtype=np.int32)
        in_column = set(words.tolist()) if len(selected) else set()
        for index, key in zip(selected.tolist(), keys.get_all(selected), strict=True):
            is_candidate = is_case_style or split_key(key).name.istitle()
            known = _find_case_variant(key, init) if is_candidate else None
            if known and keys.find(known) not in in_column:
                indices[index] = respelled.add(known)
        return np.where(is_case_style | is_lexical, indices[column], column)

    subjects, objects = recase_column(facts.subjects), recase_column(facts.objects)
    if np.array_equal(subjects, facts.subjects) and np.array_equal(objects, facts.objects):
        return facts
    used, indices = np.unique(np.r_[subjects, objects], return_inverse=True)
    subjects, objects = np.split(indices.astype(np.int32), 2)
    return replace(facts, keys=respelled.take(used), subjects=subjects, objects=objects)


def _find_case_variant(key: str, init: StringTable) -> str | None:
    """Return the term of `init` that differs from `key` only in case, or None."""
    scheme, language, name = split_key(key)
    if scheme != "term":
        return None
    lower = fold_case(name, language)
    spellings = (fold_case(name[:1], language) + name[1:], lower, lower.capitalize())
    return next((term for word in spellings if (term := f"{language}:{word}") in init), None)


def _sample_evenly(indices: Ids) -> Ids:
    """Return an evenly spaced sample of at most `_SAMPLE_ROWS` of `indices`."""
    return indices[:: len(indices) // _SAMPLE_ROWS + 1]
