"""Selects the keys of a space to export to other tools."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kgembed.core.arrays import Floats, Ids, Mask
from kgembed.core.errors import InputError
from kgembed.core.keys import canonicalise_key, split_key
from kgembed.exports.file_formats import write_export
from kgembed.exports.selection import Selection
from kgembed.io.streams import StrPath
from kgembed.lookup.lexicon import Kinds, Languages
from kgembed.lookup.lookup import Lookup
from kgembed.space.arguments import Texts, to_texts, validate_count
from kgembed.store import StoredSpace

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from pandas import DataFrame

log = logging.getLogger(__name__)

MAX_REPORTED_MISSES = 5


class ExportMixin:
    """The export methods of `Space`. Names on an entity's row count as keys."""

    stored: StoredSpace
    _lookup: Lookup

    def export(
        self,
        path: StrPath,
        format: str | None = None,
        lang: Languages = None,
        kind: Kinds = None,
        top: int | None = None,
        keys: Texts = None,
        float16: bool = False,
        force: bool = False,
        *,
        size: int | str | None = None,
        int8: bool = False,
        dim: int | None = None,
    ) -> list[Path]:
        """Write the keys that pass the filters, all or nothing, and return the files written.

        With one language, `de:Hund` is written as `Hund` and `dewiki:Köln` as `ENTITY/Köln`.
        `size`, in bytes or as `100MB`, chooses the rows, precision and dimensions that fit.
        """
        if size is not None and keys is not None:
            raise InputError(f"size={size!r} may leave out listed keys; use int8 or dim with keys")
        dtypes = ["float16"] * float16 + ["int8"] * int8
        select = partial(self._select, lang, kind, top, keys)
        return write_export(self.stored, select, path, format, force, dtypes, dim, size, keys)

    def to_gensim(
        self, lang: Languages = None, kind: Kinds = None, top: int | None = None, keys: Texts = None
    ) -> KeyedVectors:
        """The keys that `export` would write as gensim `KeyedVectors`; spaces in keys are kept."""
        return self._select(lang, kind, top, keys).to_gensim()

    def to_pandas(
        self, lang: Languages = None, kind: Kinds = None, top: int | None = None, keys: Texts = None
    ) -> DataFrame:
        """A data frame with a row for each key that `export` would write; spaces are kept."""
        return self._select(lang, kind, top, keys).to_pandas()

    def _select(self, lang: Languages, kind: Kinds, top: int | None, keys: Texts) -> Selection:
        """`keys` in their given order, resolved by the lookup; if None, most frequent first."""
        top, languages = validate_count(top, "top"), list(self._lookup.require_languages(lang))
        stored, groups = self.stored, self._lookup.get_group_mask(languages, kind)
        stored.verify_vectors()
        if keys is not None:
            listed = self._filter_known(keys, languages, kind)[:top]

            def resolve_block(block: slice) -> tuple[list[str], Floats]:
                return listed[block], self._lookup.get_vectors(listed[block])

            get_indices = partial(self._find_stored_keys, listed, groups)
            return Selection(stored, languages, kind, len(listed), resolve_block, get_indices, True)
        indices = self._lookup.sort_by_frequency(np.flatnonzero(groups[stored.groups[:]]), top)
        if not len(indices):
            raise InputError(f"no key matches lang={lang!r} and kind={kind!r}; loosen the filters")

        def read_block(block: slice) -> tuple[list[str], Floats]:
            vectors = stored.vectors[stored.rows[indices[block]]]
            return stored.keys.get_all(indices[block]), np.asarray(vectors, np.float32)

        return Selection(stored, languages, kind, len(indices), read_block, lambda: indices)

    def _find_stored_keys(self, keys: list[str], groups: Mask) -> Ids:
        """The stored keys that `keys` resolve to, and their rows' other keys in `groups`."""
        stored, found = self.stored, [self._lookup.resolve(key) for key in keys]
        selected = np.isin(stored.rows[:], [row for result in found for row in result.rows])
        selected &= groups[stored.groups[:]]
        selected[stored.keys.find_all(key for result in found for key in result.keys)] = True
        return np.flatnonzero(selected).astype(np.int32)

    def _filter_known(self, keys: Texts, languages: list[str], kind: Kinds) -> list[str]:
        """The `keys` that pass the filters and have a vector, with their prefixes."""
        default = languages[0] if len(languages) == 1 else self._lookup.default_language
        known, missing = list[str](), list[str]()
        for key in dict.fromkeys(self._qualify_key(key, default) for key in to_texts(keys) if key):
            parts = split_key(key)
            if (not languages or parts.language in languages) and kind in (None, parts.kind):
                (known if self._lookup.find(key) else missing).append(key)
        examples = ", ".join(repr(key[:60]) for key in missing[:MAX_REPORTED_MISSES])
        if not known:
            detail = f" (such as {examples})" if missing else " that passes the filters"
            raise InputError(f"no listed key{detail} has a vector; list one per line, as de:Hund")
        if missing:
            log.warning(f"Left out {len(missing):,} listed keys without a vector: {examples}")
        return known

    def _qualify_key(self, key: str, language: str) -> str:
        """The stored form of `key` if there is one, since canonicalising would alter `_a`."""
        stored = (form for form in (key, f"{language}:{key}") if self.stored.keys.find(form) >= 0)
        return next(stored, None) or canonicalise_key(key, language)
