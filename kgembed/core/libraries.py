"""Reports a missing optional dependency, with the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from kgembed.core.errors import MissingLibraryError


@contextmanager
def require_library(purpose: str, packages: str = "kgembed") -> Iterator[None]:
    """Convert a failed import into a `MissingLibraryError` naming `purpose` and `packages`.

    For an installed kgembed, `pip install kgembed` only adds the missing dependencies.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "kgembed").partition(".")[0]
        if library == "kgembed":  # a broken installation, which no other package can fix
            raise
        raise MissingLibraryError(
            f"{purpose} needs {library}, which is not installed; run: pip install {packages}",
            name=library,
        ) from error
