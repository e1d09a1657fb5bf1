"""Filters Wikidata to the selected items and their ancestor classes.

Facts that refer to other items are dropped. The required classes are known only at the end of the
dump, so the facts are spooled to a temporary file until then.
"""

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from kgembed.core.arrays import Ids, Mask, mark_indices
from kgembed.core.strings import StringTable
from kgembed.sources.facts import GLOSS, Facts
from kgembed.sources.records import ALIAS, INSTANCE_OF, NAME, SAME_AS, SUBCLASS_OF
from kgembed.sources.report import count_skipped
from kgembed.sources.wikidata import SELECTED


def filter_selected_items(parts: Iterable[Facts], temp_dir: Path) -> Iterator[Facts]:
    """Yield each of `parts` without the items that are not required."""
    items = StringTable()
    columns: list[list[Ids]] = [[], [], [], []]  # the index arrays of `_find_required`
    with TemporaryFile(dir=temp_dir) as spool:
        for part in parts:
            pickle.dump(part, spool, pickle.HIGHEST_PROTOCOL)
            subjects, is_subclass = part.subjects, part.has_relation(SUBCLASS_OF)
            selected = subjects[part.has_relation(SELECTED)]
            is_edge = is_subclass | part.has_relation(INSTANCE_OF) & np.isin(subjects, selected)
            arrays = selected, subjects[is_subclass], subjects[is_edge], part.objects[is_edge]
            for column, keys in zip(columns, arrays, strict=True):
                used, inverse = np.unique(keys, return_inverse=True)
                column.append(items.add_all(part.keys.take(used))[inverse])
        is_required = _find_required(items, *map(np.concatenate, columns))
        del columns
        spool.seek(0)
        while spool.peek(1):
            part = pickle.load(spool)
            is_kept = np.append(is_required, False)[items.find_all(part.keys)]
            part = part.select(is_kept[part.subjects] & ~part.has_relation(SELECTED))
            has_object = is_kept[part.objects] | part.has_relation(NAME, ALIAS, SAME_AS, GLOSS)
            yield part.filter_facts(has_object, "claims about the items left out").compact_tables()


def select_unconditional_facts(part: Facts) -> Facts:
    """Return the facts of `part` that are kept regardless of the other parts."""
    is_selected = np.isin(part.subjects, part.subjects[part.has_relation(SELECTED)])
    return part.select(is_selected & part.has_relation(NAME, ALIAS, SAME_AS, GLOSS, INSTANCE_OF))


def _find_required(
    items: StringTable, selected: Ids, classes: Ids, children: Ids, parents: Ids
) -> Mask:
    """Return a mask over `items`: `selected`, and the `classes` reachable from them.

    The edges lead from `children[i]` to `parents[i]`.
    """
    is_selected, is_class = mark_indices(len(items), selected), mark_indices(len(items), classes)
    is_reached = is_selected.copy()
    while (is_traversed := is_reached[children]).any():
        is_reached[parents[is_traversed]] = True
        children, parents = children[~is_traversed], parents[~is_traversed]
    if len(unused := np.flatnonzero(is_class & ~is_reached)):
        reason, example = "records of classes that no item needs", items[unused[0]]
        count_skipped(reason, example.removeprefix("wd:"), count=len(unused), is_expected=True)
    return np.asarray(is_selected | is_reached & is_class)
