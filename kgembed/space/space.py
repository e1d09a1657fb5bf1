"""The `Space` class, which delegates each query to its subpackage, and the pickle loaders."""

import math
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgembed.core.arrays import Floats, Ids, normalise_rows
from kgembed.core.errors import InputError
from kgembed.core.keys import canonicalise_key, split_key
from kgembed.embedding.embedder import Embedder
from kgembed.explanation.explainer import Explanation, explain_keys
from kgembed.io.streams import StrPath
from kgembed.lookup.completions import complete_prefix
from kgembed.lookup.descriptions import Description, describe_key, get_labels
from kgembed.lookup.detection import LanguageDetector
from kgembed.lookup.lexicon import Kinds, Languages, Ranking
from kgembed.lookup.lookup import Lookup, Resolution
from kgembed.search.neighbours import NeighbourSearch, Query
from kgembed.space import arguments
from kgembed.space.arguments import Texts, is_single, to_text, to_texts, validate_count
from kgembed.space.exporting import ExportMixin
from kgembed.store import StoredSpace, open_bytes, open_space

if TYPE_CHECKING:  # imported on first use, which saves every other command a tenth of its time
    from kgembed.linking.linker import Link, Linker
    from kgembed.matching.matcher import Matcher
    from kgembed.translation.translator import Translator

# The number of axes tells a type checker whether a query is one vector or a batch.
type Vector = np.ndarray[tuple[int], np.dtype[np.float32]]
type Matrix = np.ndarray[tuple[int, int], np.dtype[np.float32]]

_INTERNAL_KEYS = ("groups", "title_terms", "statement_types")


def load(path: StrPath) -> Space:
    """Open the space at `path`. The file is memory-mapped, so this is fast at any size."""
    return Space(open_space(path))


def _load_again(path: StrPath, fingerprint: int) -> Space:
    space = load(path)
    if space.stored.fingerprint != fingerprint:
        raise InputError(
            f"{path}: has been replaced since this space was pickled; put the old file back, or "
            "load the new one and fit again whatever was trained on the old vectors"
        )
    return space


def _load_bytes(data: bytes) -> Space:
    stored = open_bytes(data)
    stored.verify_vectors()
    return Space(stored)


class Space(ExportMixin):
    """Vectors for terms and entities. It is thread-safe, and pickles as its path.

    In every method that takes a key, `exact=True` disables the lookup steps (see `resolve`).
    """

    def __init__(self, stored: StoredSpace) -> None:
        self.stored, self._lookup = stored, Lookup(stored)
        self._neighbours, self._embedder = NeighbourSearch(self._lookup), Embedder(self._lookup)
        self._get_detector = cache(partial(LanguageDetector, self._lookup))
        self.dimensions: int = stored.vectors.shape[1]
        self.default_language = self._lookup.default_language
        self.languages = self._lookup.languages

    @classmethod
    def from_vectors(cls, keys: Texts, vectors: ArrayLike, default_language: str = "en") -> Space:
        """An in-memory space from `keys`, most frequent first, and one row of `vectors` each."""
        return cls(arguments.build_in_memory_space(keys, vectors, default_language))

    @cached_property
    def matrix(self) -> NDArray[np.float32 | np.float16]:
        """All rows: memory-mapped, or dequantised in memory if the file stores int8."""
        return self.stored.vectors[:]

    @cached_property
    def _translator(self) -> Translator:
        from kgembed.translation.translator import Translator

        return Translator(self._neighbours, self._embedder.embed)

    @cached_property
    def _matcher(self) -> Matcher:
        from kgembed.matching.matcher import Matcher

        return Matcher(self._neighbours)

    @cached_property
    def _linker(self) -> Linker:
        from kgembed.linking.linker import Linker

        return Linker(self._lookup)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.stored.path:
            return _load_again, (self.stored.path, self.stored.fingerprint)
        if self.stored.file_bytes:
            return _load_bytes, (self.stored.file_bytes,)
        return Space.from_vectors, (list(self), self.matrix, self.default_language)

    def __repr__(self) -> str:
        return f"<Space {self.stored.path or 'in memory'}: {len(self):,} x {self.dimensions}>"

    def __len__(self) -> int:
        return len(self.stored.vectors)

    def __iter__(self) -> Iterator[str]:
        """The primary key of each row, in the order of `matrix`."""
        return map(self.stored.keys.__getitem__, range(len(self)))

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self._lookup.find(key) is not None

    def __getitem__(self, key: str) -> Vector:
        return self._get_vector(key, exact=False)

    def resolve(self, key: str, exact: bool = False) -> Resolution:
        """The stored keys that `key` resolves to, and the lookup step that found them."""
        return self._lookup.resolve(to_text(key), exact)

    def vectors(
        self, keys: Texts, exact: bool = False, missing: Literal["error", "zero"] = "error"
    ) -> Matrix:
        """A row for each key. With `missing="zero"`, an unknown key gets zeros, not an error."""
        if missing not in ("error", "zero"):
            raise InputError(f"missing={missing!r} is invalid; choose 'error' or 'zero'")
        return self._lookup.get_vectors(to_texts(keys), exact, or_zero=missing == "zero")

    @overload
    def similarity(self, a: str, b: str, exact: bool = False) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def similarity(self, a: Texts, b: Texts, exact: bool = False) -> Vector: ...
    def similarity(self, a: Texts, b: Texts, exact: bool = False) -> float | Floats:
        """The cosine of the keys `a` and `b`, or of each pair of two lists; NaN if missing."""
        if isinstance(a, str) and isinstance(b, str):
            first, second = self._get_vector(a, exact), self._get_vector(b, exact)
            norms = math.sqrt(float(first.dot(first)) * float(second.dot(second)))
            return min(max(float(first.dot(second)) / norms, -1.0), 1.0) if norms else 0.0
        columns = arguments.to_pairs(a, b)
        is_present = (columns != "").all(axis=0)
        units = (normalise_rows(self.vectors(keys, exact)) for keys in columns[:, is_present])
        cosines = np.full(len(is_present), np.nan, np.float32)
        cosines[is_present] = np.vecdot(*units).clip(-1, 1)
        return float(cosines[0]) if is_single(a) and is_single(b) else cosines

    @arguments.overload_batch
    def most_similar(
        self,
        query: Iterable[Any],
        topn: int = 10,
        lang: Languages = None,
        kind: Kinds = None,
        exact: bool = False,
        exhaustive: bool = False,
        among: str | None = None,
    ) -> Any:
        """The `topn` nearest keys to a key or a vector, with cosines; one list each for a batch.

        `exhaustive=True` compares with every row instead of using the approximate index.
        `among="DOID:"` lists only keys with that prefix.
        """
        arguments.validate_prefix(among)
        given, lists_entity = arguments.to_points(query), kind == "entity" or bool(among)
        queries = [self._resolve_query(item, exact, lists_entity) for item in given if len(item)]
        languages, topn = self._lookup.require_languages(lang), validate_count(topn)
        selection = self._neighbours.select_rows(languages, kind, None, among)
        found = iter(self._neighbours.rank_keys(queries, selection, topn, exhaustive))
        rankings = [next(found) if len(item) else [] for item in given]
        return rankings[0] if is_single(query) or (given and given[0] is query) else rankings

    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        topn: int = 10,
        lang: Languages = None,
        kind: Kinds = None,
        exact: bool = False,
    ) -> Ranking:
        """Solve `a` : `b` = `c` : ?. `lang` and `kind` default to those of `c`."""
        units, excluded = normalise_rows(self.vectors((a, b, c), exact)), set[int]()
        for found in (self.resolve(key, exact) for key in (a, b, c)):
            _, language, name = split_key(found.keys[0])
            variants = self._lookup.find_case_variants(language, name) * (len(found.keys) == 1)
            excluded.update(found.rows, map(self.stored.rows.__getitem__, variants))
        last = self._lookup.parse_key(c)
        languages = self._lookup.require_languages(lang or last.language)
        rows = self._neighbours.select_rows(languages, kind or last.kind, None, None)
        query = units[1] - units[0] + units[2], excluded
        return self._neighbours.rank_keys([query], rows, validate_count(topn))[0]

    @arguments.overload_batch
    def translate(
        self, key: Texts, to: Languages, topn: int = 5, exact: bool = False, context: Texts = None
    ) -> Any:
        """The `topn` best translations of `key` into the language `to`, with probabilities.

        The list is empty if no candidate is probable. A batch gives one list per key. If `to` has
        several languages, their results are concatenated. `context` is a sentence that chooses the
        sense: one for all keys, or a list with one for each.
        """
        keys, texts = to_texts(key), to_texts(context)
        if not is_single(context) and len(texts) != len(keys):
            raise InputError(
                f"context has {len(texts):,} texts for {len(keys):,} keys; give one, or one per key"
            )
        targets = self._lookup.require_languages(to or self.default_language)
        batches = [keys] if is_single(context) else [[item] for item in keys]
        topn, rankings = validate_count(topn), list[Ranking]()
        for batch, text in zip(batches, texts, strict=True):
            rankings += self._translator.translate(batch, targets, topn, exact, text)
        return rankings[0] if is_single(key) else rankings

    @arguments.overload_batch
    def match(
        self,
        queries: Texts,
        candidates: arguments.CandidateInput | None = None,
        lang: str | None = None,
        to: str | None = None,
        topn: int = 1,
        among: str | None = None,
    ) -> Any:
        """For each name of `queries` in `lang`, the equivalent candidates, with probabilities.

        `candidates` are texts in the language `to`, or a dict from ids to their names.
        Alternatively, `among="DOID:"` selects the concepts with that key prefix. A list may be
        empty.
        """
        arguments.validate_prefix(among)
        source = self._lookup.require_language(lang)
        target = self._lookup.require_language(to or (source if among is None else None))
        if among is not None and candidates is None:
            catalogue = self._matcher.get_concepts(among, tuple(dict.fromkeys([target, source])))
        elif among is None and candidates is not None:
            catalogue = arguments.to_candidates(candidates, target)
        else:
            raise InputError("give either `candidates` or a key prefix as `among`, but not both")
        rankings = self._matcher.match(to_texts(queries), source, catalogue, validate_count(topn))
        return rankings[0] if is_single(queries) else rankings

    def is_stated(self, key: str, term: str) -> bool:
        """Whether a source states `term` as a translation of `key`. If not, it is a guess."""
        return self._translator.is_stated(self.resolve(key), term)

    def explain(self, a: str, b: str, exact: bool = False) -> Explanation:
        """The cosine of `a` and `b`, their vectors' origins, and the sources that join them."""
        queries = [(key, self.resolve(key, exact)) for key in (a, b)]
        return explain_keys(self._lookup, queries, self.similarity(a, b, exact))

    def senses(self, key: str, exact: bool = False) -> Ranking:
        """The entities that `key` may refer to, with priors. An entity's only sense is itself."""
        if len((found := self.resolve(key, exact)).keys) > 1:
            return []
        language = self._lookup.parse_key(key).language
        senses = self._lookup.get_senses(self.stored.keys.find(found.keys[0]))
        return [(self._lookup.get_entity_key(row, language), senses[row]) for row in senses]

    def labels(self, key: str, lang: str | None = None) -> list[str]:
        """Up to three labels of an id such as `wn:02084071-n`; empty for any other key."""
        if split_key(key).scheme != "id":
            return []
        language = self._lookup.require_language(lang) if lang else self.default_language
        return get_labels(self._lookup, self.resolve(key).rows[0], language)

    def describe(self, key: str, lang: str | None = None, exact: bool = False) -> Description:
        """A key's label, definition, parents and names. A term with one sense is that entity.

        `lang` is preferred for the label and the definition, and only its names are listed.
        """
        found = self.resolve(key, exact)
        language = self._lookup.require_language(lang) if lang else None
        if len(found.keys) > 1:  # composed of several keys, so no source describes it
            typed = canonicalise_key(key, self.default_language)
            return Description(typed, split_key(typed).name, "", (), ())
        return describe_key(self._lookup, self.stored.keys.find(found.keys[0]), language)

    def names(self, key: str, exact: bool = False) -> list[str]:
        """All keys of the key's row: titles, redirects, ids and names in every language."""
        rows = self.resolve(key, exact).rows
        return self.stored.keys.get_all(self.stored.get_keys(rows[0])) if len(rows) == 1 else []

    def search(
        self, prefix: str, lang: Languages = None, topn: int = 10, kind: Kinds = None
    ) -> list[str]:
        """The keys whose names start with `prefix`, ignoring case, the most likely first."""
        text, count = to_text(prefix), validate_count(topn)
        return complete_prefix(self._lookup, self._lookup.slurs, text, lang, kind, count)

    def identify(self, text: str | None, exact: bool = False) -> Ranking:
        """The candidate keys of a word or phrase of unknown language, with probabilities."""
        return self._get_detector().identify_keys(to_text(text), exact)

    def language_of(self, text: str | None) -> str:
        """The most likely language of `text` among the space's; the default one for no letters."""
        index: int = self._get_detector().detect_languages([to_text(text)]).item()
        return self._get_detector().codes[index]

    def select(
        self, lang: Languages = None, kind: Kinds = None, top: int | None = None
    ) -> tuple[list[str], Ids]:
        """The `top` keys of `lang` and `kind` with their rows, most frequent first."""
        keys = self._lookup.get_most_frequent(lang, kind, validate_count(top, "top"))
        return self.stored.keys.get_all(keys), self.stored.rows[keys]

    def words(self, text: str, lang: str | None = None) -> list[str]:
        """The words of `text`, by the tokenizer that the space was built with."""
        language = self._lookup.resolve_language(lang or self.default_language)
        return self._lookup.get_tokenizer(language).tokenize(to_text(text))

    @overload
    def embed(self, texts: str | None, lang: str | None = None) -> Vector: ...  # type: ignore[overload-overlap]
    @overload
    def embed(self, texts: Iterable[str | None], lang: str | None = None) -> Matrix: ...
    def embed(self, texts: Texts, lang: str | None = None) -> Floats:
        """A unit vector for a text, or a row for each text; zeros if no word of it is known.

        Without `lang`, each text's language is detected.
        """
        if lang:
            vectors = self._embedder.embed(to_texts(texts), self._lookup.require_language(lang))
        else:
            vectors = self._embedder.embed_detected(to_texts(texts), self._get_detector())
        return np.asarray(vectors[0]) if is_single(texts) else vectors

    def link(
        self, text: str, lang: str | None = None, spans: Iterable[tuple[int, int]] | None = None
    ) -> list[Link]:
        """The entities that a text mentions, with character offsets.

        With `spans`, there is one link for each, with its candidates; its entity may be None.
        """
        return self._linker.link(to_text(text), self._lookup.require_language(lang), spans)

    def info(self) -> dict[str, Any]:
        """The space's size, counts, settings, sources and self-check, as JSON values."""
        path, dtype = self.stored.path and str(self.stored.path), self.stored.vectors.dtype.name
        info = {"path": path, "dimensions": self.dimensions, "dtype": dtype}
        return info | {k: v for k, v in self.stored.attributes.items() if k not in _INTERNAL_KEYS}

    def _get_vector(self, key: str, exact: bool) -> Floats:
        # Fast path: most keys are stored as typed, and a `Resolution` costs more than the search.
        if isinstance(key, str) and (index := self.stored.keys.find(key)) >= 0:
            return np.array(self.stored.vectors[self.stored.rows[index]], np.float32)
        return self._lookup.get_vector(self.resolve(key, exact))

    def _resolve_query(self, query: Any, exact: bool, lists_entity: bool) -> Query:
        """The vector of `query`, and its row to exclude, unless `lists_entity` and it names one."""
        if not isinstance(query, str):
            vector = np.asarray(query, np.float32)
            if vector.shape == (self.dimensions,) and np.isfinite(vector).all():
                return vector, set()
            raise InputError(f"query of shape {vector.shape}: give {self.dimensions} finite values")
        found = self.resolve(query, exact)
        kinds = [split_key(key).kind for key in (found.keys[0], self.stored.keys[found.rows[0]])]
        is_listed = len(found.rows) > 1 or (lists_entity and kinds == ["term", "entity"])
        return self._lookup.get_vector(found), set(() if is_listed else found.rows)
