"""Columnar storage of records as integer arrays."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import batched, chain, repeat
from typing import Any, NamedTuple

import numpy as np

from kgembed.core.arrays import Floats, Ids, Mask, reindex_by_first_use
from kgembed.core.definitions import Definitions
from kgembed.core.keys import split_key
from kgembed.core.strings import StringTable
from kgembed.language.tokenizers import choose_tokenizer, get_tokenizer
from kgembed.sources.records import Fact, FactColumns, FactList, Gloss, Record
from kgembed.sources.report import Languages, SourceReport, collect_report, count_skipped

GLOSS = "gloss"  # entity, term: a word of the entity's definition
MAX_DEFINITION_CHARACTERS = 10_000
_BATCH_SIZE = 4096  # records; batched look-ups in a `StringTable` overlap their cache misses


@dataclass(frozen=True)
class Facts:
    """Parallel arrays of facts, of shape (fact_count,).

    `subjects` and `objects` are indices into `keys`, and `relations` into `relation_names`.
    """

    keys: StringTable
    relation_names: StringTable
    subjects: Ids
    relations: Ids
    objects: Ids
    weights: Floats
    definitions: Definitions = field(default_factory=Definitions)  # by index into `keys`

    def has_relation(self, *relations: str) -> Mask:
        """Return the mask of the facts whose relation is one of `relations`."""
        return np.array([name in relations for name in self.relation_names], bool)[self.relations]

    def format_fact(self, index: int) -> str:
        """Format fact `index` for a message: `de:Hund -translation-> en:dog`."""
        subject, target = self.keys.get_all([self.subjects[index], self.objects[index]])
        weight = "" if self.weights[index] == 1 else f" (weight {self.weights[index]:.3g})"
        return f"{subject} -{self.relation_names[self.relations[index]]}-> {target}{weight}"

    def select(self, mask: Mask | Ids) -> Facts:
        """Return the facts that `mask`, or an index array, selects, sharing the string tables."""
        columns = self.subjects[mask], self.relations[mask], self.objects[mask]
        return Facts(self.keys, self.relation_names, *columns, self.weights[mask], self.definitions)

    def compact_tables(self) -> Facts:
        """Drop the unused strings from all tables, and order the rest by first use."""
        pairs = np.column_stack([self.subjects, self.objects])
        keys, key_indices = reindex_by_first_use(self.keys, pairs.ravel())
        names, relations = reindex_by_first_use(self.relation_names, self.relations)
        kept = self.definitions.remap_items(key_indices)
        texts, text_indices = reindex_by_first_use(kept.texts, kept.text_indices)
        columns = key_indices[self.subjects], relations[self.relations], key_indices[self.objects]
        definitions = Definitions(kept.item_indices, text_indices[kept.text_indices], texts)
        return Facts(keys, names, *columns, self.weights, definitions)

    def filter_facts(self, mask: Mask, reason: str) -> Facts:
        """Like `select`, and count the other facts as skipped for `reason`."""
        if len(dropped := np.flatnonzero(~mask)):
            example = self.format_fact(dropped[0])
            count_skipped(reason, example, count=len(dropped), is_expected=True)
        return self.select(mask)


def collect_facts(
    records: Iterable[Record | FactColumns],
    languages: Languages = None,
    gloss_languages: Collection[str] = (),
) -> Facts:
    """Convert `records` to columns, dropping terms and titles outside `languages` (None: all).

    Only glosses in `gloss_languages` are kept.
    """
    keys, relation_names = StringTable(), StringTable()
    buffer = FactBuffer(keys)
    for batch in batched(records, _BATCH_SIZE, strict=False):
        fields: list[Any] = []  # subject, relation, object and weight of each fact in turn
        entities, texts = [], []
        for record in batch:
            if isinstance(record, Fact):
                fields += record
            elif isinstance(record, FactList):
                fields += _flatten_facts(repeat(record.subject), *record[1:])
            elif isinstance(record, FactColumns):
                fields += _flatten_facts(*record)
            elif record.language in gloss_languages and (words := _tokenize_gloss(record)):
                fields += _flatten_facts(repeat(record.entity), GLOSS, words)
                entities.append(record.entity)
                texts.append(f"{record.language}:{' '.join(record.text.split())}")
        pairs, relations = keys.add_all(fields[::2]), relation_names.add_all(fields[1::4])
        columns = pairs[::2], relations, pairs[1::2], np.array(fields[3::4], np.float32)
        table = StringTable()
        defined = Definitions(keys.find_all(entities), table.add_all(texts), table)
        buffer.merge(Facts(keys, relation_names, *columns, defined))
    facts = buffer.to_facts()
    if languages is None:
        return facts
    selected = {"", *languages}  # ids and IRIs have no language
    is_selected = np.array([split_key(key).language in selected for key in keys], bool)
    is_kept = is_selected[facts.subjects] & is_selected[facts.objects]
    return facts.filter_facts(is_kept, "facts outside --languages").compact_tables()


def _flatten_facts(
    subjects: Iterable[str], relation: str, objects: list[str], weight: float = 1.0
) -> Iterator[object]:
    return chain.from_iterable(zip(subjects, repeat(relation), objects, repeat(weight)))


def _tokenize_gloss(gloss: Gloss) -> list[str]:
    """Return the term keys of the words of `gloss`."""
    entity, language, text = gloss
    if len(text) > MAX_DEFINITION_CHARACTERS:
        reason = f"definitions above the limit of {MAX_DEFINITION_CHARACTERS:,} characters"
        count_skipped(reason, entity)
        return []
    spans = get_tokenizer(choose_tokenizer(language), language).find_span_array(text)
    return [f"{language}:{text[start:end]}" for start, end in spans.tolist()]


class FactCollector(NamedTuple):
    """The language arguments of `collect_facts`, for a whole source or for its parts."""

    languages: Languages
    gloss_languages: Collection[str]

    def collect_part(
        self, read: Callable[..., Any], *arguments: Any
    ) -> tuple[Facts, SourceReport, Any]:
        """Collect `read(*arguments)`. Also returns its report, and the generator's return value."""
        results = []

        def read_records() -> Iterator[Record]:
            results.append((yield from read(*arguments)))

        with collect_report() as report:
            return collect_facts(read_records(), *self), report, results[0]


class FactBuffer:
    """Accumulates facts from several sources under one key table."""

    def __init__(self, keys: StringTable) -> None:
        self.keys, self._relation_names = keys, StringTable()
        no_ids, no_weights = np.zeros(0, np.int32), np.zeros(0, np.float32)
        self._parts: list[tuple[Any, ...]] = [(no_ids, no_ids, no_ids, no_weights, Definitions())]

    def add(
        self, subjects: Ids, relation: str, objects: Ids, weights: Floats | float = 1.0
    ) -> None:
        """Add facts whose `subjects` and `objects` are indices into `self.keys`."""
        relations = np.full(len(subjects), self._relation_names.add(relation), np.int32)
        weights = np.full(len(subjects), weights, np.float32)
        self._parts.append((subjects, relations, objects, weights, Definitions()))

    def merge(self, facts: Facts) -> None:
        """Add `facts`, remapping their indices if they have another key table."""
        subjects, objects, definitions = facts.subjects, facts.objects, facts.definitions
        if facts.keys is not self.keys:
            indices = self.keys.add_all(facts.keys)
            subjects, objects = indices[subjects], indices[objects]
            definitions = definitions.remap_items(indices)
        relations = self._relation_names.add_all(facts.relation_names)[facts.relations]
        self._parts.append((subjects, relations, objects, facts.weights, definitions))

    def to_facts(self) -> Facts:
        """Concatenate all facts added so far."""
        *columns, definitions = zip(*self._parts, strict=True)
        self._parts = [(*map(np.concatenate, columns), Definitions.from_parts(definitions))]
        return Facts(self.keys, self._relation_names, *self._parts[0])


def merge_facts(parts: Iterator[Facts]) -> Facts:
    """Merge `parts`, of which there is at least one, under the key table of the first."""
    first = next(parts)
    buffer = FactBuffer(first.keys)
    for part in chain([first], parts):
        buffer.merge(part)
    return buffer.to_facts()
