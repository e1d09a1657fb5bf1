"""Access to a space's arrays, memory-mapped or in memory."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from mmap import mmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Bytes, Floats, Ids, Mask
from kgembed.core.definitions import Definitions
from kgembed.core.keys import Scheme, split_key
from kgembed.core.strings import StringTable
from kgembed.core.termbase import TermPair
from kgembed.store import layout
from kgembed.store._checked_array import CheckedArray
from kgembed.store._key_index import KeyIndex
from kgembed.store.contents import Contents, NameType, Pairs, Senses, Statements
from kgembed.store.layout import Datasets

type FileBytes = mmap | bytes


class KeySenses(NamedTuple):
    """The slice of `Senses` for one term."""

    rows: Ids
    priors: Floats
    name_types: Bytes
    link_probability: float


_NO_SENSES = KeySenses(np.zeros(0, np.int32), np.zeros(0, np.float32), np.zeros(0, np.uint8), 0.0)
_TITLE_SENSE = KeySenses(_NO_SENSES.rows, np.ones(1, "f4"), np.full(1, NameType.LABEL, "u1"), 0.0)


class ScaledRows:
    """Dequantises int8 vectors on access: indexing by row returns float32."""

    def __init__(self, codes: NDArray[np.int8], scales: CheckedArray) -> None:
        self._codes, self._scales = codes, scales
        self.shape, self.dtype = codes.shape, codes.dtype

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, rows: Any) -> Floats:
        rows = np.array(rows, np.intp) if isinstance(rows, list) else rows
        vectors: Floats = self._codes[rows].astype(np.float32)
        vectors *= np.asarray(self._scales[rows], np.float32)[..., None]
        return vectors


@dataclass(eq=False, repr=False)
class StoredSpace:
    """Keys are identified by their index in `/keys`. The primary key of row `i` is key `i`."""

    path: Path | None
    vectors: NDArray[Any] | ScaledRows
    arrays: Mapping[str, CheckedArray]
    attributes: dict[str, Any]
    fingerprint: int = 0  # detects that the file has been replaced
    file_bytes: FileBytes = b""  # empty for an in-memory space
    # Reading a row also maps adjacent pages; this returns them to the page cache.
    release_vectors: Callable[[], None] = lambda: None
    # Queries do not check the vectors. Whatever copies them calls this first; it runs once.
    verify_vectors: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        arrays = self.arrays
        if "scales" in arrays:
            self.vectors = ScaledRows(np.asarray(self.vectors), arrays["scales"])
        self.rows, self.origins = arrays["rows"], arrays["origins"]
        self.frequencies, self.lengths = arrays["frequencies"], arrays["index/lengths"]
        self.groups = arrays["index/groups"]
        self.prefixes: list[str] = self.attributes["groups"]
        self._title_terms = range(*self.attributes.get("title_terms", (0, 0)))
        self._get_columns = cache(partial(_get_columns, arrays))
        # Formats 1 and 2 concatenate the keys, as a space in memory does.
        key_bytes = arrays["index/key_heap" if "index/key_heap" in arrays else "index/key_bytes"]
        indexes = [arrays[f"index/{name}"] for name in ("key_offsets", "slots", "by_name")]
        self.keys = KeyIndex(key_bytes, *indexes, self.groups, prefixes=self.prefixes)

    @classmethod
    def from_contents(cls, contents: Contents, vectors: NDArray[Any]) -> StoredSpace:
        """Build an in-memory space from `contents` and `vectors`."""
        arrays, (groups, attributes) = layout.build_datasets(contents), layout.group_keys(contents)
        arrays["index/by_name"] = layout.sort_by_name(contents.keys, groups, attributes["groups"])
        arrays |= {"index/groups": groups, "index/lengths": layout.compute_norms(vectors)}
        arrays |= layout.build_row_indexes(contents)
        return cls.from_arrays(vectors, contents.keys, arrays, attributes)

    @classmethod
    def from_arrays(
        cls, vectors: NDArray[Any], keys: StringTable, arrays: Datasets, attributes: dict[str, Any]
    ) -> StoredSpace:
        """Wrap `keys` and the other datasets. Without `index/by_name`, a search by name fails."""
        arrays = {"index/by_name": np.zeros(0, np.int32)} | arrays
        arrays["index/key_bytes"], arrays["index/key_offsets"] = keys.to_arrays()
        return cls(None, vectors, {name: CheckedArray(arrays[name]) for name in arrays}, attributes)

    def get_frequencies(self, keys: Any) -> Any:
        """Get the relative frequency of `keys`, an index or array. Format 1 stores it per row."""
        per_key = self.arrays.get("key_frequencies")
        return self.frequencies[self.rows[keys]] if per_key is None else per_key[keys]

    def get_scheme_mask(self, scheme: Scheme) -> Mask:
        """Mark the keys that have `scheme`."""
        schemes = [split_key(prefix).scheme if prefix else "id" for prefix in self.prefixes]
        mask: Mask = (np.array(schemes) == scheme)[self.groups[:]]
        return mask

    def get_label(self, row: int) -> int:
        """Get the key index of the first listed name of `row` in the default language, or -1."""
        return self.arrays["labels"][row] if "labels" in self.arrays else -1

    def get_keys(self, row: int) -> Ids:
        """Get the key indices of `row`: the primary key, then the others by preference."""
        offsets, by_row = self.arrays["index/row_offsets"], self.arrays["index/by_row"]
        keys = by_row[offsets[row] : offsets[row + 1]]
        if len(by_row) == len(self.rows):  # it has the foreign titles, as up to format 3
            return keys
        span = self.rows.find_range(row, self._title_terms)
        names = np.arange(span.start, span.stop, dtype=np.int32)
        return np.sort(np.concatenate([keys, names - len(self._title_terms), names]))

    def get_senses(self, key: int) -> KeySenses:
        """Get the senses of the term with the index `key`. The arrays are empty if it has none."""
        if self._title_terms.start <= key < self._title_terms.stop:
            return _TITLE_SENSE._replace(rows=self.rows[key : key + 1])
        terms, link_probabilities, offsets, rows, priors, name_types = self._get_columns("senses")
        if (index := terms.find_sorted(key)) < 0:
            return _NO_SENSES
        span = slice(offsets[index], offsets[index + 1])
        return KeySenses(rows[span], priors[span], name_types[span], link_probabilities[index])

    def get_sense_terms(self, row: int) -> Ids:
        """Get the key indices of the terms that have `row` as a sense, its best names first."""
        offsets = self._sense_index["index/sense_offsets"]
        terms = self._sense_index["index/sense_terms"][offsets[row] : offsets[row + 1]]
        if not (titles := self._title_terms):
            return terms
        keys = self.get_keys(row)
        return np.concatenate([terms, keys[(keys >= titles.start) & (keys < titles.stop)]])

    def get_related(self, relation: str, row: int) -> Ids:
        """Get the objects of `relation` whose subject is `row`."""
        subjects, objects = self._get_columns(f"relations/{relation}")
        return objects[subjects.find_range(row)]

    def get_definitions(self, row: int) -> list[tuple[str, str]]:
        """Get the (language, definition) pairs of `row`, in the order of their sources."""
        rows, indices, data, offsets = self._get_columns("definitions")
        texts = (data[offsets[i] : offsets[i + 1]] for i in indices[rows.find_range(row)].tolist())
        return [text.tobytes().decode().partition(":")[::2] for text in texts]

    def _read_columns(self, group: str) -> list[NDArray[Any]]:
        return [column[:] for column in self._get_columns(group)]

    def read_statements(self) -> Statements:
        """Read the facts of the knowledge sources."""
        subjects, objects, indices = self._read_columns("statements")
        return Statements(subjects, objects, indices, self.attributes.get("statement_types", []))

    def read_termbase(self) -> list[TermPair]:
        """Read the pairs of all term bases."""
        text = self.arrays["termbase"][:].tobytes() if "termbase" in self.arrays else b"[]"
        return list(map(TermPair._make, json.loads(text)))

    def read_pairs(self, relation: str) -> Pairs:
        """Read all pairs of `relation`."""
        return Pairs(*self._read_columns(f"relations/{relation}"))

    @cached_property
    def _sense_index(self) -> Mapping[str, CheckedArray]:
        """The terms of each row. Format 1 lacks this index, so it is built on first use."""
        if "index/sense_terms" in self.arrays:
            return self.arrays
        datasets = layout.build_sense_index(self.read_senses(), len(self.vectors))
        return {name: CheckedArray(array) for name, array in datasets.items()}

    def read_senses(self) -> Senses:
        """Read the senses of all terms, including those that a title implies."""
        terms, probabilities, offsets, rows, priors, name_types = self._read_columns("senses")
        if titles := self._title_terms:
            index, ones = terms.searchsorted(titles.start), np.ones(len(titles), np.uint8)
            terms = np.insert(terms, index, np.arange(titles.start, titles.stop))
            probabilities = np.insert(probabilities, index, 0 * ones)
            rows = np.insert(rows, offsets[index], self.rows[titles.start : titles.stop])
            priors = np.insert(priors, offsets[index], ones)
            name_types = np.insert(name_types, offsets[index], NameType.LABEL * ones)
            offsets = np.r_[0, np.insert(np.diff(offsets), index, ones).cumsum()]
        return Senses(terms, probabilities, offsets, rows, priors, name_types)

    def read_keys(self) -> StringTable:
        """Read all keys."""
        return self.keys.take(np.arange(len(self.keys)))

    def read_contents(self) -> Contents:
        """Read everything but the vectors, as `write_space` takes it. The arrays are read-only."""
        relations = {name.split("/")[1] for name in self.arrays if name.startswith("relations/")}
        optional = {n: self.arrays[n][:] for n in ("key_frequencies", "labels") if n in self.arrays}
        rows, text_indices, *texts = self._read_columns("definitions")
        return Contents(
            keys=self.read_keys(),
            rows=self.rows[:],
            origins=self.origins[:],
            frequencies=self.frequencies[:],
            key_frequencies=optional.get("key_frequencies"),
            senses=self.read_senses(),
            attributes=dict(self.attributes),
            relations={name: self.read_pairs(name) for name in sorted(relations)},
            labels=optional.get("labels"),
            statements=self.read_statements(),
            termbase=self.read_termbase(),
            definitions=Definitions(rows, text_indices, StringTable.from_arrays(*texts)),
        )


def _get_columns(arrays: Mapping[str, CheckedArray], group: str) -> list[CheckedArray]:
    """Get the datasets of `group`. They are empty if the file lacks it."""
    columns = layout.get_columns(group).items()
    return [arrays.get(name) or CheckedArray(np.zeros(0, dtype)) for name, dtype in columns]
