"""Validates and converts the arguments of `Space`'s methods."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Concatenate, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgembed.core.arrays import estimate_zipf_frequencies
from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.core.strings import StringTable
from kgembed.lookup.lexicon import Ranking
from kgembed.store import StoredSpace
from kgembed.store.contents import Contents, Origin, Senses

if TYPE_CHECKING:
    from kgembed.matching.matcher import Candidates

type Point = str | Sequence[float] | np.ndarray[tuple[int], np.dtype[np.number[Any]]]
type Texts = Iterable[str | None] | None  # a text or a column, either of which may be missing
type CandidateInput = Iterable[str | None] | Mapping[str, str | Iterable[str]]

_MISSING_VALUES = ("None", "nan", "<NA>", "NaT")  # as strings, so that pandas need not be imported


class RankingQuery[**P](Protocol):
    """A method that gives one ranking for a key or a vector, and a list of them for a batch."""

    @overload
    def __call__(self, query: Point, /, *args: P.args, **kw: P.kwargs) -> Ranking: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, batch: Iterable[Any], /, *args: P.args, **kw: P.kwargs) -> list[Ranking]: ...


def overload_batch[**P](method: Callable[Concatenate[Any, Any, P], Any]) -> RankingQuery[P]:
    """Declare to type checkers that `method` is a `RankingQuery`."""
    return cast(RankingQuery[P], method)


def to_candidates(candidates: CandidateInput, language: str) -> Candidates:
    """Convert a list of texts, or a dict from ids to their names, all in `language`."""
    if not isinstance(candidates, Mapping):
        candidates = {text: text for text in to_texts(candidates) if text}
    names = list(map(to_texts, candidates.values()))
    indices = [i for i, aliases in enumerate(names) for _ in aliases]
    return list(candidates), {language: (indices, list(chain.from_iterable(names)))}


def is_single(value: object) -> bool:
    """Whether `value` is one text or missing value, and not a batch."""
    return isinstance(value, str) or not isinstance(value, Iterable)


def to_texts(texts: Any) -> list[str]:
    """Convert one text, an iterable of texts or a table of one column to a list."""
    if is_single(texts):
        return [to_text(texts)]
    if len(shape := getattr(texts, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(f"a table of shape {shape} is not one list or column; select a column")
        texts = np.asarray(texts, object)[:, 0]  # a DataFrame would iterate over its column names
    return [text if type(text) is str else to_text(text, i) for i, text in enumerate(texts)]


def to_text(text: object, index: int = 0) -> str:
    """Convert a missing value (None, NaN, `pd.NA`) to ''. `index` is for the error message."""
    if isinstance(text, str):
        return text
    if str(text) in _MISSING_VALUES:
        return ""
    raise InputError(f"text {index:,} is {type(text).__name__}, not str; convert it first")


def to_pairs(a: object, b: object) -> NDArray[np.object_]:
    """Convert two columns of keys to shape (2, pair_count). A single key is paired with each."""
    first, second = to_texts(a), to_texts(b)
    if len(first) != len(second) and not (is_single(a) or is_single(b)):
        raise InputError(f"a has {len(first):,} keys and b {len(second):,}; give as many of each")
    return np.array(np.broadcast_arrays(np.array(first, object), np.array(second, object)))


def to_points(query: Any) -> list[Any]:
    """Convert a key, a vector or a batch of either to a list, with '' for a missing key."""
    if is_single(query):
        return [to_text(query)]
    items = list(np.asarray(query) if hasattr(query, "columns") else query)
    if np.ndim(items[:1]) == 2 and np.asarray(items[0]).dtype.kind in "OUT":  # a table of keys
        return to_texts(np.asarray(items))
    if items and all(isinstance(item, int | float | np.number) for item in items):
        return [query]
    return [to_text(item, i) if is_single(item) else item for i, item in enumerate(items)]


def validate_prefix(among: object) -> None:
    """Raise `InputError` unless `among` is None or a key prefix."""
    if among is not None and not (isinstance(among, str) and among and among.isprintable()):
        raise InputError(f"among={among!r} is not a key prefix; give one, such as 'DOID:'")


def validate_count[Count: (int, int | None)](count: Count, name: str = "topn") -> Count:
    """Return `count`, the value of the caller's parameter `name`, unless it is below 1."""
    if count is not None and count < 1:
        raise InputError(f"{name} must be at least 1, got {count}")
    return count


def build_in_memory_space(keys: Texts, vectors: ArrayLike, default_language: str) -> StoredSpace:
    """`keys` are assumed to be in descending frequency. Of duplicate keys, the first is kept."""
    matrix, table = np.asarray(vectors, np.float32), StringTable()
    names = to_texts(list(keys) if isinstance(keys, str) else keys)  # a str has one-letter keys
    indices = table.add_all(_add_language(name, default_language) for name in names)
    if matrix.ndim != 2 or len(matrix) != len(indices):
        raise InputError(
            f"{len(indices):,} keys, but vectors of shape {matrix.shape}; give one row for each key"
        )
    if len(table) < len(indices):
        matrix = matrix[np.unique(indices, return_index=True)[1]]
    rows = np.arange(len(table), dtype=np.int32)
    no_ids, no_floats = np.zeros(0, np.int32), np.zeros(0, np.float32)
    contents = Contents(
        keys=table,
        rows=rows,
        origins=np.full(len(table), Origin.PRETRAINED, np.uint8),
        frequencies=estimate_zipf_frequencies(rows, groups=np.zeros_like(rows), rank_offset=2),
        senses=Senses(no_ids, no_floats, np.zeros(1, "i8"), no_ids, no_floats, np.zeros(0, "u1")),
        attributes={"default_language": default_language},
    )
    return StoredSpace.from_contents(contents, matrix)


def _add_language(key: str, default_language: str) -> str:
    scheme, language, _ = split_key(key)
    if scheme == "id":
        return key
    return (key if language else f"{default_language}:{key}").replace("_", " ")
