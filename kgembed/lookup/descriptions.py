"""Describes a key: its label, definition, parents and names. It reads the data of one row only."""

from dataclasses import dataclass

from kgembed.core.keys import strip_qualifier
from kgembed.lookup.lexicon import Lexicon
from kgembed.store.contents import PARENTS, NameType

LABEL_COUNT = 3


@dataclass(frozen=True)
class Description:
    """What the sources state about a key. A field that they do not state is empty."""

    key: str  # of the described entity, or else of the term
    label: str
    definition: str
    parents: tuple[str, ...]  # the keys of its classes and broader concepts
    names: tuple[str, ...]  # the keys of its labels and aliases, by language, the best first


def describe_key(lexicon: Lexicon, key: int, language: str | None) -> Description:
    """A term is described as the entity whose row it shares, or else as its only sense."""
    stored = lexicon.stored
    row, senses = stored.rows[key], stored.get_senses(key)
    if len(senses.rows) == 1 and senses.name_types[0] != NameType.LINK_TEXT:
        row = int(senses.rows[0])
    preferred = language or lexicon.get_language(key) or lexicon.default_language
    parent_rows = stored.get_related(PARENTS, row).tolist()
    parents = tuple(lexicon.get_entity_key(parent, preferred) for parent in parent_rows)
    if (is_term := lexicon.is_term(row)) or len(senses.rows) > 1:
        return Description(stored.keys[key], lexicon.get_name(key), "", parents * is_term, ())

    texts = dict(reversed(stored.get_definitions(row)))  # each language's first
    definition = texts.get(preferred) or texts.get(lexicon.default_language)
    groups = _group_terms(lexicon, row, preferred)
    listed = [groups.get(language, [])] if language else groups.values()
    return Description(
        key=lexicon.get_entity_key(row, preferred),
        label=next(iter(get_labels(lexicon, row, preferred)), ""),
        definition=definition or next(iter(texts.values()), ""),
        parents=parents,
        names=tuple(stored.keys[i] for terms in listed for i in _rank_names(lexicon, row, terms)),
    )


def get_labels(lexicon: Lexicon, row: int, language: str) -> list[str]:
    """The best titles and names of `row`: in `language`, then the default one, then any other."""
    labels: dict[str, None] = {}
    for code, terms in _group_terms(lexicon, row, language).items():
        names = list(map(lexicon.get_name, _rank_names(lexicon, row, terms)))
        if len(articles := lexicon.find_articles(row, code)):
            title = strip_qualifier(lexicon.get_name(articles[0]))
            lowered = title[:1].lower() + title[1:]  # titles are always capitalised
            names.insert(0, lowered if lowered in names else title)
        labels |= dict.fromkeys(names)
        if len(labels) >= LABEL_COUNT or (labels and code == lexicon.default_language):
            break
    return list(labels)[:LABEL_COUNT]


def _group_terms(lexicon: Lexicon, row: int, first: str) -> dict[str, list[int]]:
    """The terms that have `row` as a sense, for each language of the row by preference."""
    languages = map(lexicon.get_language, lexicon.stored.get_keys(row).tolist())
    terms = {language: list[int]() for language in languages}
    for term in lexicon.stored.get_sense_terms(row).tolist():
        terms.setdefault(lexicon.get_language(term), []).append(term)
    ordered = [first, lexicon.default_language, *lexicon.languages]
    return {code: terms[code] for code in ordered if code in terms}


def _rank_names(lexicon: Lexicon, row: int, terms: list[int]) -> list[int]:
    """The `terms` that name `row`: the source's preferred label, labels, then aliases, by usage."""
    ranked, label = [], lexicon.stored.get_label(row)
    for term in terms:
        senses, name = lexicon.stored.get_senses(term), lexicon.get_name(term)
        index = senses.rows.tolist().index(row)
        is_abbreviation = name.isupper() or (len(name) <= 2 and name.istitle())
        frequency = float(senses.priors[index]) * lexicon.get_frequency(term)
        usage = is_abbreviation, name.count(" "), -frequency  # that of a phrase is only estimated
        if (name_type := int(senses.name_types[index])) != NameType.LINK_TEXT:
            ranked.append((term != label, -name_type, *usage, len(name), term))
    return [term for *_, term in sorted(ranked)]
