"""The pairs of term bases. A space stores them as text, so that they need no row."""

from typing import NamedTuple

PREFERRED, ADMITTED, FORBIDDEN = "preferred", "admitted", "forbidden"


class TermPair(NamedTuple):
    """The status of `translation` as an answer for `term`. Both are term keys."""

    term: str
    translation: str
    status: str
    source: str  # a file name
