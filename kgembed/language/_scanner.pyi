from collections.abc import Callable
from enum import IntEnum

from kgembed.core.arrays import Ids

class Role(IntEnum):
    """A character's word-break class."""

    SPACE = 1
    PUNCTUATION = 2
    LETTER = 3
    DIGIT = 4
    JOINS_LETTERS = 5
    JOINS_DIGITS = 6
    JOINS_EITHER = 7
    NEEDS_SEGMENTER = 8
    MODIFIES_EMOJI = 9

class Scanner:
    def __init__(
        self,
        get_role: Callable[[str], Role],
        segment: Callable[[str], list[tuple[int, int]]],
        split_clitics: Callable[[str], list[int]],
    ) -> None:
        """Create a scanner from three callbacks.

        `get_role` is called once per distinct character, `segment` for each run of text that needs
        a segmenter, and `split_clitics` for each word with an apostrophe.
        """
    def scan(self, text: str) -> Ids:
        """Return the start and end offset of each word in `text`, shape (word_count, 2)."""

class WordIndex:
    """Numbers up to `capacity` distinct words. A word is identified by a 64-bit hash."""

    count: int
    def __init__(self, capacity: int) -> None: ...
    def add_words(self, text: str, spans: Ids, seed: int) -> tuple[Ids, list[str]]:
        """Return the indices of the words at `spans`, hashed with `seed`, and the new words."""
