"""Conversion between keys and the words of a vector file, shared by the reader and exports."""

from kgembed.core.keys import ENTITY_PREFIX, clean_name, split_key
from kgembed.language.languages import get_wikimedia_code


def is_prefix_required(name: str) -> bool:
    """Whether the term `name` would be misparsed without its language prefix."""
    return not name or name.startswith((ENTITY_PREFIX, "/c/")) or has_language_prefix(name)


def has_language_prefix(word: str) -> bool:
    """Whether `word` starts with a language prefix, like the keys of an exported space."""
    return ":" in word and get_wikimedia_code(split_key(word).language) is not None


def replace_underscores(word: str) -> str:
    """Convert `New_York` to `New York`, unless `clean_name` would alter the result, as for `_a`."""
    if "_" not in word:
        return word
    phrase = word.replace("_", " ")
    return phrase if phrase == clean_name(phrase) else word


def parse_iri(word: str) -> str | None:
    """Return the IRI or id in `word`, which may be in angle brackets; else None."""
    iri = word[1:-1] if word.startswith("<") and word.endswith(">") else word
    return iri if split_key(iri).scheme == "id" and not iri.endswith((":", "://")) else None
