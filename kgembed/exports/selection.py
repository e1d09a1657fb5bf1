"""The keys and vectors selected for export, with names that other formats can represent."""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kgembed.core import progress
from kgembed.core.arrays import Floats, Ids, Integers, iter_blocks, normalise_rows
from kgembed.core.keys import ENTITY_PREFIX, Kind, make_unique_name, make_wiki_prefix, split_key
from kgembed.core.libraries import require_library
from kgembed.core.strings import StringTable
from kgembed.language.file_words import is_prefix_required, replace_underscores
from kgembed.store import StoredSpace

type Blocks = Iterator[tuple[list[str], Floats]]  # keys or names, and their vectors

log = logging.getLogger(__name__)

AXES_SAMPLE_SIZE = 20_000
BLOCK_KEYS = 1024  # a block's text stays in the processor's cache
_SEPARATORS = re.compile(r"[ \0\t-\r\x1c-\x1f\x85\u2028\u2029]")  # but no no-break space


@dataclass(frozen=True)
class Selection:
    """The keys that pass the filters, and their vectors, which are read in blocks."""

    stored: StoredSpace
    languages: list[str]
    kind: Kind | None
    count: int
    read: Callable[[slice], tuple[list[str], Floats]]
    get_stored_keys: Callable[[], Ids]  # the keys that a subset needs to give the same answers
    is_listed: bool = False  # the user listed the keys
    axes: Floats | None = None  # the projection matrix, if the dimensions are reduced

    @property
    def dimensions(self) -> int:
        return int((self.stored.vectors if self.axes is None else self.axes).shape[1])

    def reduce_dimensions(self, axes: Floats, dim: int) -> Selection:
        """Project on the first `dim` columns of `axes`, unless that would only rotate."""
        return replace(self, axes=np.ascontiguousarray(axes[:, :dim])) if dim < len(axes) else self

    def project_vectors(self, vectors: Floats) -> Floats:
        """Project `vectors` onto `axes`, if there are any."""
        return vectors if self.axes is None else np.asarray(vectors, np.float32) @ self.axes

    def __iter__(self) -> Blocks:
        with progress.track_task("Exporting", self.count) as advance:
            for block in iter_blocks(self.count, BLOCK_KEYS):
                keys, vectors = self.read(block)
                yield keys, self.project_vectors(vectors)
                advance(block.stop - block.start)

    def iter_named(self, separator: str = " ", language: str = "") -> Blocks:
        """Yield blocks of (unique single-line names, vectors). `separator` replaces spaces.

        The prefix of the selection's only language, or else of `language`, is stripped.
        """
        bare_language = self.languages[0] if len(self.languages) == 1 else language
        used_names, renamed, sanitised = StringTable(), [], []
        for keys, vectors in self:
            names = []
            for key in keys:
                bare_name = _strip_prefix(key, bare_language) if bare_language else key
                base_name = replace_separators(bare_name, separator)
                if (name := make_unique_name(base_name, used_names, "~")) != base_name:
                    renamed.append(f"{key!r} is {name!r}")
                elif name != bare_name and replace_underscores(name) != bare_name:
                    sanitised.append(f"{key!r} is {name!r}")
                used_names.add(name)
                names.append(name)
            yield names, vectors
        if renamed:
            log.warning(f"Numbered {len(renamed):,} keys with duplicate names: {renamed[0]}")
        if sanitised:
            log.warning(f"Changed {len(sanitised):,} keys that the format forbids: {sanitised[0]}")

    def to_gensim(self) -> Any:
        """Convert to gensim's `KeyedVectors`."""
        with require_library("to_gensim", "gensim (if that fails to compile, see docs/install.md)"):
            from gensim.models import KeyedVectors
        vectors = KeyedVectors(self.dimensions)
        vectors.index_to_key, vectors.vectors = self._read_all()
        vectors.key_to_index = {name: row for row, name in enumerate(vectors.index_to_key)}
        vectors.expandos["count"] = np.arange(len(vectors), 0, -1)  # gensim saves in this order
        return vectors

    def to_pandas(self) -> Any:
        """Convert to a `DataFrame` indexed by name."""
        with require_library("to_pandas", "pandas"):
            import pandas
        names, matrix = self._read_all()
        return pandas.DataFrame(matrix, pandas.Index(names, name="key"), copy=False)

    def _read_all(self) -> tuple[list[str], Floats]:
        names: list[str] = []
        matrix = np.empty((self.count, self.dimensions), np.float32)
        for block_names, vectors in self.iter_named():
            matrix[len(names) : len(names) + len(vectors)] = vectors
            names += block_names
        return names, matrix


def fit_axes(stored: StoredSpace, rows: Integers) -> tuple[Floats, Floats]:
    """Return the principal axes of a sample of `rows`, and their cumulative share of variance.

    The sample is not centred, since cosines are taken at the origin.
    """
    sample = normalise_rows(stored.vectors[rows[:: len(rows) // AXES_SAMPLE_SIZE + 1]])
    variances, columns = np.linalg.eigh(sample.T @ sample)
    return columns[:, ::-1], np.cumsum(variances[::-1]) / max(variances.sum(), 1e-20)


def _strip_prefix(key: str, language: str) -> str:
    prefix, _, name = key.partition(":")
    if prefix == language:
        return key if is_prefix_required(name) else name
    if f"{prefix}:" == make_wiki_prefix(language):
        return ENTITY_PREFIX + name
    return key if split_key(key).kind == "term" else ENTITY_PREFIX + key


def replace_separators(text: str, separator: str) -> str:
    """Replace each character of `text` that would end a field or a line by `separator`."""
    return text.replace(" ", separator) if text.isprintable() else _SEPARATORS.sub(separator, text)
