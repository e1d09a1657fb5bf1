"""A scikit-learn transformer. This is the only module that imports scikit-learn."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kgembed.core.errors import InputError
from kgembed.io.streams import StrPath
from kgembed.space.arguments import is_single
from kgembed.space.space import Matrix, Space, load
from kgembed.store import open_bytes


class TextVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`Space.embed` as a transformer. After `fit`, its pickle contains the whole space."""

    def __init__(self, space: Space | StrPath, lang: str | None = None) -> None:
        self.space, self.lang = space, lang

    def fit(self, X: object = None, y: object = None) -> Self:
        """Load the space. `X` and `y` are ignored."""
        self.space_ = self.space if isinstance(self.space, Space) else load(self.space)
        self._n_features_out = self.space_.dimensions
        return self

    def transform(self, X: Iterable[str | None]) -> Matrix:
        """Embed `X`, a list, array or column of texts, as (texts, dimensions) unit vectors."""
        check_is_fitted(self)
        if is_single(X):
            raise InputError(f"X ({type(X).__name__}) must be one list or column of texts")
        return self.space_.embed(X, self.lang)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "space_" in state:  # unfitted, it stays a path, which a grid search copies cheaply
            stored = self.space_.stored
            stored.verify_vectors()
            state["space_"] = Space(open_bytes(stored.file_bytes)) if stored.path else self.space_
            state["space"] = state["space_"]  # so that `fit` works without the file
        return state
