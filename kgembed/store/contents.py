"""The contents of a space, as the build passes them to the store."""

from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Bytes, Floats, Ids, Integers, pack_pairs, sort_unique, unpack_pairs
from kgembed.core.definitions import Definitions
from kgembed.core.strings import StringTable
from kgembed.core.termbase import TermPair

TRANSLATIONS = "translations"  # a term, and one that a source gives as its translation
PARENTS = "parents"  # a row, and its class or a broader concept
SLURS = "slurs"  # a row, and why it may be a slur: itself if it always is, else a sense or lemma


class Origin(IntFlag):
    """The sources of a row's vector."""

    PRETRAINED = 1
    TEXT = 2
    GRAPH = 4
    MISSING_PAGE = 8  # often linked, but the dump has no such article


class NameType(IntEnum):
    """How a term refers to one of its senses."""

    LINK_TEXT = 0  # only an anchor text of links to the entity
    ALIAS = 1  # or the title of a redirect
    LABEL = 2  # or the entity's title


@dataclass(frozen=True)
class Senses:
    """CSR: the term `keys[terms[i]]` has the senses `rows[offsets[i]:offsets[i + 1]]`.

    Senses are in descending order of prior. A name with a single sense is included too.
    """

    terms: Ids  # indices into `keys`, ascending
    link_probabilities: Floats  # per term: the fraction of its occurrences that are links
    offsets: Integers
    rows: Ids
    priors: Floats  # a term's priors sum to 1
    name_types: Bytes  # `NameType` values


class Pairs(NamedTuple):
    """Pairs of rows, sorted."""

    subjects: Ids
    objects: Ids

    @classmethod
    def from_arrays(cls, subjects: Ids, objects: Ids) -> Pairs:
        """Sort and deduplicate the pairs, and drop those with a missing end (-1)."""
        is_valid = (subjects >= 0) & (objects >= 0)
        return cls(*unpack_pairs(sort_unique(pack_pairs(subjects[is_valid], objects[is_valid]))))


@dataclass(frozen=True)
class Statements:
    """The facts of the knowledge sources, between keys."""

    subjects: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    objects: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    type_indices: NDArray[np.uint16] = field(default_factory=lambda: np.zeros(0, np.uint16))
    types: list[list[str]] = field(default_factory=list)  # a relation, and a source's file name

    def remap_keys(self, new_indices: Ids) -> Statements:
        """Replace the key indices, and drop the statements that then have one of -1."""
        subjects, objects = new_indices[self.subjects], new_indices[self.objects]
        kept = (subjects >= 0) & (objects >= 0)
        return Statements(subjects[kept], objects[kept], self.type_indices[kept], self.types)


@dataclass(frozen=True)
class Contents:
    """Everything but the vectors. `keys` starts with the rows' primary keys, in row order."""

    keys: StringTable
    rows: Ids  # for each key; among a row's other keys, the preferred ones come first
    origins: Bytes  # for each row: `Origin` flags
    frequencies: Floats  # for each row: its estimated relative frequency in text; 0 if unknown
    senses: Senses
    # JSON values: default_language, tokenizers (language to name), seed, settings, sources,
    # reports and self_check. The store adds format_version and counts.
    attributes: dict[str, Any]
    relations: dict[str, Pairs] = field(default_factory=dict)
    key_frequencies: Floats | None = None  # for each key, where names differ from their rows
    labels: Ids | None = None  # for each row: its first name in the default language, or -1
    statements: Statements = field(default_factory=Statements)
    termbase: list[TermPair] = field(default_factory=list)
    # The names of foreign titles, by ascending row, which is their one sense. They are outside
    # `senses`, and directly follow those titles, which are in the same order.
    title_terms: range = range(0)
    definitions: Definitions = field(default_factory=Definitions)  # whose items are rows
