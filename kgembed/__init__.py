"""Words, Wikipedia entities and names in hundreds of languages, in one vector space."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgembed.core.errors import (
    BuildError,
    InputError,
    KgembedError,
    MissingLibraryError,
    UnknownKeyError,
)
from kgembed.core.libraries import require_library

if TYPE_CHECKING:
    from kgembed.evaluation import evaluate
    from kgembed.evaluation.comparison import diff
    from kgembed.pipeline.build import expand, train
    from kgembed.space import Space, load

__all__ = [
    "BuildError",
    "InputError",
    "KgembedError",
    "MissingLibraryError",
    "Space",
    "UnknownKeyError",
    "diff",
    "evaluate",
    "expand",
    "load",
    "train",
]

# Imported on first access, so that a query does not pay for importing the build pipeline.
_LAZY_MODULES = {
    "Space": "kgembed.space",
    "load": "kgembed.space",
    "diff": "kgembed.evaluation.comparison",
    "evaluate": "kgembed.evaluation",
    "expand": "kgembed.pipeline.build",
    "train": "kgembed.pipeline.build",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'kgembed' has no attribute {name!r}")
    with require_library(f"kgembed.{name}"):
        return getattr(import_module(_LAZY_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
