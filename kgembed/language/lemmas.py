"""Lemmatisation that preserves negation, and suffix rules."""

from collections.abc import Sequence
from itertools import product

from kgembed.language.dictionary import get_dictionary
from kgembed.language.negation import has_same_negation


def get_lemma(word: str, language: str) -> str:
    """Return the lemma of `word`, such as `Haus` for `Häusern`; `word` itself if unknown."""
    lemma = get_dictionary(language).guess_lemma(word)
    # simplemma lemmatises Czech `nevím` and Turkish `şekersiz` to their opposites.
    return lemma if lemma == word or has_same_negation(word, [lemma], language) else word


def parse_suffix_rules(text: str) -> list[list[str]]:
    """Parse rules such as `s> ies>y` into pairs of a suffix and its replacement."""
    return [rule.split(">") for rule in text.split()]


def apply_suffix_rules(word: str, rules: Sequence[list[str]], max_count: int = 1) -> list[str]:
    """Return the forms that up to `max_count` applications of `rules` give, fewest first."""
    forms = [word]
    for _ in range(max_count):
        pairs = product(forms, rules)
        edited = [form.removesuffix(old) + new for form, (old, new) in pairs if form.endswith(old)]
        forms = list(dict.fromkeys(forms + edited))
    return [form for form in forms[1:] if len(form) > 1]
