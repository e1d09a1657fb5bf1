"""Word forms and their lemmas from simplemma's dictionaries, which load lazily."""

import lzma
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from kgembed.io.streams import read_resource
from kgembed.language._dictionary import LemmaDictionary

MORPHOLOGY = read_resource("morphology.toml")


def capitalises_nouns(language: str) -> bool:
    """Whether `language` capitalises all nouns, as German does."""
    return language in MORPHOLOGY["noun_capitalising_languages"]


class Dictionary:
    """The word forms of one language. It is empty if simplemma lacks the language."""

    def __init__(self, language: str) -> None:
        self.language, self._code = language, MORPHOLOGY["dictionaries"].get(language, language)
        self._noun_endings = MORPHOLOGY["noun_endings"].get(language, "").split()
        self._is_canonicalised = self._code in MORPHOLOGY["canonicalised_dictionaries"]
        # Importing simplemma would take as long as loading a dictionary.
        package = Path(cast(Any, find_spec("simplemma")).origin).parent
        self.path = package / f"strategies/dictionaries/data/{self._code}.plzma"
        self.is_available = self.path.is_file()

    def get_entry(self, form: str) -> str | None:
        """Return the lemma that is listed for exactly this spelling, or None."""
        if self._is_canonicalised:
            from simplemma.utils import canonicalize_token

            form = canonicalize_token(form, self._code)
        return self._entries.get(form)

    def guess_lemma(self, word: str) -> str:
        """Return the lemma of `word`, by rules if it is unlisted. It may lack a negating affix."""
        if not self.is_available:
            return word
        return self.get_entry(word) or self._strategy.get_lemma(word, self._code) or word

    def has_word(self, word: str) -> bool:
        """Whether `word` is listed, in lower case or capitalised."""
        return bool(self.get_entry(word.lower()) or self.get_entry(word.capitalize()))

    def is_common_word(self, word: str) -> bool:
        """Whether `word` is listed other than as a proper noun."""
        if self.get_entry(word.lower()):
            return True
        if not (self._noun_endings and (lemma := self.get_entry(noun := word.capitalize()))):
            return False
        return any(self.get_entry(noun + ending) == lemma for ending in self._noun_endings)

    @cached_property
    def _entries(self) -> LemmaDictionary | dict[str, str]:
        return LemmaDictionary(lzma.decompress(self.path.read_bytes())) if self.is_available else {}

    @cached_property
    def _strategy(self) -> Any:
        from simplemma.strategies import DefaultStrategy

        factory = SimpleNamespace(get_dictionary=lambda _: self._entries)
        return DefaultStrategy(dictionary_factory=cast(Any, factory))


get_dictionary = cache(Dictionary)
