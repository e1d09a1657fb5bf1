"""Merges a build's term bases with those of its init, and lists what cannot be honoured."""

import json
import logging
from collections.abc import Container, Sequence
from pathlib import Path

from kgembed.core.keys import split_key
from kgembed.core.termbase import ADMITTED, FORBIDDEN, PREFERRED, TermPair
from kgembed.language.normalise import fold_case

log = logging.getLogger(__name__)

TERM_PAIRS = "term_pairs.json"  # in the directory of a term base's stage


def collect_term_pairs(earlier: Sequence[Sequence[str]], stages: list[Path]) -> list[TermPair]:
    """Return the pairs in force, and warn of each one that is overruled.

    A later file overrules an earlier one. Within a file, a prohibition wins, then the first row.
    """
    pairs = list(map(TermPair._make, earlier))
    for file in filter(Path.exists, (stage / TERM_PAIRS for stage in stages)):
        stated = list(map(TermPair._make, json.loads(file.read_text())))
        stated.sort(key=lambda pair: pair.status != FORBIDDEN)
        pairs = _merge_pairs([*stated, *pairs])
    return pairs


def warn_of_missing_vectors(pairs: list[TermPair], space: Container[str]) -> None:
    """Warn of each allowed term of `pairs` that no look-up step finds in `space`."""
    sources = {pair.translation: pair.source for pair in pairs if pair.status != FORBIDDEN}
    for term, source in sources.items():
        if term not in space:
            log.warning(f"{source}: {term} has no vector, so only `translate` knows it")


def _merge_pairs(pairs: list[TermPair]) -> list[TermPair]:
    """Resolve the conflicts among `pairs`, which are in descending precedence."""
    merged: dict[tuple[str, str], TermPair] = {}
    first_answers: dict[tuple[str, str], TermPair] = {}
    for pair in pairs:
        language = split_key(pair.translation).language
        winner = merged.get(identity := (pair.term, fold_case(pair.translation, language)))
        if not winner and pair.status == PREFERRED:
            winner = first_answers.setdefault((pair.term, language), pair)
            merged[identity] = pair if winner is pair else pair._replace(status=ADMITTED)
        merged.setdefault(identity, pair)
        if winner and winner[:3] != pair[:3] and pair.status != ADMITTED:
            log.warning(
                f"{pair.source}: {pair.term} -> {pair.translation} cannot be {pair.status}, "
                f"since {winner.source} has {winner.translation} as {winner.status}"
            )
    return list(merged.values())
