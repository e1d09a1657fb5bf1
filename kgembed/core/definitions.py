"""Definition texts as arrays, passed from the sources to the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from kgembed.core.arrays import Ids, pack_pairs
from kgembed.core.strings import StringTable


@dataclass(frozen=True)
class Definitions:
    """Item `item_indices[i]` has the definition `texts[text_indices[i]]`, such as `en:a pet`.

    Items are keys during a build, and rows in a space. Several items may share a text.
    """

    item_indices: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    text_indices: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    texts: StringTable = field(default_factory=StringTable)

    @classmethod
    def from_parts(cls, parts: Sequence[Self]) -> Self:
        """Concatenate `parts` in order."""
        parts = [part for part in parts if len(part.item_indices)]
        if len(parts) < 2:
            return parts[0] if parts else cls()
        texts = StringTable()
        indices = np.concatenate([texts.add_all(part.texts)[part.text_indices] for part in parts])
        return cls(np.concatenate([part.item_indices for part in parts]), indices, texts)

    def remap_items(self, new_indices: Ids) -> Definitions:
        """Replace each item index `i` by `new_indices[i]`, and drop the items that become -1."""
        items = new_indices[self.item_indices]
        return Definitions(items[items >= 0], self.text_indices[items >= 0], self.texts)

    def deduplicate(self) -> Definitions:
        """Sort stably by item, and drop duplicate entries and unused texts."""
        items = self.item_indices
        first_indices = np.unique(pack_pairs(items, self.text_indices), return_index=True)[1]
        order = first_indices[np.lexsort((first_indices, items[first_indices]))]
        used, indices = np.unique(self.text_indices[order], return_inverse=True)
        return Definitions(items[order], indices.astype(np.int32), self.texts.take(used))
