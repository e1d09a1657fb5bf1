"""The `Embedding` protocol that scoring uses, and its adapter for a `Space`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from kgembed.core.arrays import Floats, normalise_rows
from kgembed.core.keys import split_key
from kgembed.io.streams import StrPath
from kgembed.linalg.csls import find_nearest
from kgembed.sources.vector_keys import resolve_iri_terms
from kgembed.sources.vectors import open_vectors
from kgembed.space import Space, load
from kgembed.store import is_space

TRANSLATION_CANDIDATE_COUNT = 200_000


@runtime_checkable
class Embedding(Protocol):
    """Subclass this to score another tool. Only `vectors` is required."""

    default_language: str = "en"

    def vectors(self, keys: Sequence[str]) -> Floats:
        """Return a (len(keys), dimensions) matrix, with zeros for out-of-vocabulary keys."""

    def vocabulary(self, language: str, top: int) -> list[str]:
        """Return the `top` most frequent term keys: the analogy and translation candidates."""
        return []

    def words(self, key: str) -> list[str]:
        """Return `[key]` if it is in the vocabulary, else the keys of its words."""
        _, language, name = split_key(key)
        return [key] if self.vectors([key]).any() else [f"{language}:{w}" for w in name.split()]

    def translate(self, keys: Sequence[str], language: str) -> list[str | None]:
        """Return each key's nearest term in `language`, or None for an unknown key."""
        if not (candidates := self.vocabulary(language, TRANSLATION_CANDIDATE_COUNT)):
            return [None] * len(keys)
        sources = self.vectors(keys)
        best = find_nearest(sources, normalise_rows(self.vectors(candidates)), 1)[0][:, 0]
        return [candidates[n] if row.any() else None for n, row in zip(best, sources, strict=True)]

    def embed(self, texts: Sequence[str], language: str) -> Floats:
        """Return one row per text: its own vector if it has one, else its words' sum."""
        rows = np.array(self.vectors([f"{language}:{text}" for text in texts]))
        for index in np.flatnonzero(~rows.any(axis=1)).tolist():
            if words := re.findall(r"[^\s.,;:!?¿¡\"()]+", texts[index]):
                rows[index] = self.vectors([f"{language}:{word}" for word in words]).sum(axis=0)
        return rows

    def link(self, text: str, language: str, spans: Sequence[tuple[int, int]]) -> list[str | None]:
        """Return the entity key, or None, for each (start, end) character span of `text`."""
        return [None] * len(spans)

    def resolve_entity(self, key: str) -> str | None:
        """Return the entity's canonical key, resolving redirects; None if it is unknown."""
        return key if self.vectors([key]).any() else None


class SpaceEmbedding(Embedding):
    """Adapts a `Space`, with out-of-vocabulary look-up unless `exact`."""

    def __init__(self, space: Space, exact: bool) -> None:
        self._space, self._exact = space, exact
        self.default_language = space.default_language

    def vectors(self, keys: Sequence[str]) -> Floats:
        return self._space.vectors(keys, self._exact, missing="zero")

    def vocabulary(self, language: str, top: int) -> list[str]:
        has_language = language in self._space.languages
        return self._space.select(language, "term", top)[0] if has_language else []

    def words(self, key: str) -> list[str]:
        _, language, name = split_key(key)
        if self._find_step(key) not in (None, "phrase") or language not in self._space.languages:
            return [key]
        return [f"{language}:{word}" for word in self._space.words(name, language)]

    def translate(self, keys: Sequence[str], language: str) -> list[str | None]:
        if language not in self._space.languages:
            return [None] * len(keys)
        known = [key for key in keys if self._find_step(key)]
        rankings = self._space.translate(known, language, 1, self._exact) if known else []
        best = {key: top[0][0] for key, top in zip(known, rankings, strict=True) if top}
        return [best.get(key) for key in keys]

    def embed(self, texts: Sequence[str], language: str) -> Floats:
        if language not in self._space.languages:
            return np.zeros((len(texts), self._space.dimensions), np.float32)
        return self._space.embed(texts, language)

    def link(self, text: str, language: str, spans: Sequence[tuple[int, int]]) -> list[str | None]:
        if language not in self._space.languages:
            return [None] * len(spans)
        return [link.entity for link in self._space.link(text, language, spans)]

    def resolve_entity(self, key: str) -> str | None:
        stored = self._space.stored
        return stored.keys[stored.rows[index]] if (index := stored.keys.find(key)) >= 0 else None

    def _find_step(self, key: str) -> str | None:
        # Testing with `in` avoids the error's slow search for suggestions.
        step = self._space.resolve(key).step if key in self._space else None
        return step if step == "exact" or not self._exact else None


def open_space_or_vectors(path: StrPath, language: str) -> Space:
    """Load `path` as a kgembed space, or as a vector file whose words are in `language`."""
    if is_space(path) or Path(path).suffix in (".h5", ".hdf5"):  # `load` reports damage
        return load(path)
    buffer = bytearray()  # grows in place; concatenating blocks would double the memory
    with open_vectors(path, language) as vectors:
        for _, block in vectors.blocks():
            buffer += block.tobytes()
    matrix = np.frombuffer(buffer, np.float32).reshape(-1, vectors.dimensions)
    return Space.from_vectors(resolve_iri_terms(vectors.keys), matrix, language)
