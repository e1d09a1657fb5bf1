"""The errors that users can act on. Each message is one line and ends with the remedy."""

from collections.abc import Sequence

MAX_SHOWN_LENGTH = 200  # characters of a key in a message
_MAX_EXCERPT_LENGTH = 120


def format_excerpt(text: object) -> str:
    """Truncate `text` and replace unprintable characters, for use in a message."""
    return "".join(char if char.isprintable() else " " for char in str(text)[:_MAX_EXCERPT_LENGTH])


class KgembedError(Exception):
    """Base of every error that the command line prints without a traceback."""


class InputError(KgembedError, ValueError):
    """A file or setting is invalid. The message names the file, the position and the remedy."""


class BuildError(KgembedError):
    """The inputs are readable, but the build failed or its result is invalid."""


class MissingLibraryError(KgembedError, ImportError):
    """The library `name` is not installed. There is no fallback."""


class UnknownKeyError(KgembedError, KeyError):
    """No look-up step resolved `key`. `suggestions` lists similar keys."""

    def __init__(self, key: str, suggestions: Sequence[str] = (), reason: str = "") -> None:
        super().__init__(key, tuple(suggestions), reason)
        self.key = key
        self.suggestions = list(suggestions)
        self.reason = reason

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __str__(self) -> str:
        reason = f": {self.reason}" if self.reason else ""
        hint = f"; did you mean {', '.join(self.suggestions)}?" if self.suggestions else ""
        key = self.key if len(self.key) <= MAX_SHOWN_LENGTH else self.key[:MAX_SHOWN_LENGTH] + "…"
        return f"no vector for {key!r}{reason}{hint}"
