"""Joins the inits, the texts and all sources' facts into a graph with one node per entity."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from kgembed.core.arrays import Bytes, Floats, Ids, Longs, Mask, release_pages, spill_arrays
from kgembed.core.strings import StringTable
from kgembed.corpus.text_corpus import TextCorpus
from kgembed.corpus.wiki_facts import LanguageLinks
from kgembed.graph import identity, nodes, term_senses
from kgembed.graph.key_kinds import KeyKinds
from kgembed.graph.model_keys import KeyPool, ModelKeys
from kgembed.graph.pretrained import AdditionalInit, Pretrained
from kgembed.graph.term_senses import NAME_RELATIONS, STORED_NAME_RELATIONS, TermSenses
from kgembed.graph.titles import ForeignNames, LinkedTitles, Titles
from kgembed.graph.word_relations import WordRelations
from kgembed.parallel.threads import submit_background
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import GLOSS, FactBuffer, Facts
from kgembed.sources.records import ALIGNED, REDIRECT, SAME_AS, SLUR
from kgembed.store.contents import Statements


@dataclass(frozen=True)
class Graph:
    """Nodes are the first init's rows, then those of additional inits and texts, then the rest."""

    facts: Facts  # subjects and objects are node indices, but `facts.keys` has all keys
    kinds: KeyKinds
    senses: TermSenses  # `senses.entities` are node indices
    case_variants: Ids  # shape (2, titles): the senses of `Apple`, and those of `apple`
    foreign_names: ForeignNames
    is_unlinked: Mask  # for the keys of articles: their foreign names are of disambiguation pages
    key_nodes: Ids  # for each key: its node index, or -1
    is_redirect: Mask  # for each key
    link_probabilities: Floats  # for each key; NaN if unknown
    primary_keys: Ids  # for each node
    labels: Ids  # for each node: the key of its first name in the default language, or -1
    is_term: Mask  # for each node
    is_frequent: Mask  # for each node: a term that is frequent in its language
    is_category: Mask  # for each node
    is_concept: Mask  # for each node: only an ontology has it, and no init or text
    exclusions: Bytes  # for each node: its `Exclusion`
    pretrained_count: int
    observed_count: int  # nodes with a vector from an init or a text
    model_nodes: Ids  # the three arrays of each model's `ModelKeys`, concatenated
    model_offsets: Longs
    statements: Statements = field(default_factory=Statements)
    termbase: Sequence[Sequence[str]] = ()  # the fields of each `TermPair`

    def __len__(self) -> int:
        return len(self.primary_keys)

    def get_links(self) -> list[tuple[Ids, Ids]]:
        """Return the nodes of the facts' subjects and objects, and of the senses' two ends."""
        terms = self.key_nodes[self.senses.terms]
        return [(self.facts.subjects, self.facts.objects), (terms, self.senses.entities)]

    def find_terms(self, language: str, names: Iterable[str]) -> list[int]:
        """Return the nodes of those `names` that have one in `language`."""
        keys = (self.facts.keys.find(f"{language}:{name}") for name in names)
        return [node for key in keys if key >= 0 and (node := self.key_nodes.item(key)) >= 0]

    def get_model_nodes(self, model_index: int) -> ModelKeys:
        """Return a model's node indices. `model_index` counts additional inits, then texts."""
        offsets = self.model_offsets[3 * model_index : 3 * model_index + 4]
        return ModelKeys(*np.split(self.model_nodes, offsets)[1:-1])


def build_graph(
    pretrained: Pretrained,
    inits: Sequence[AdditionalInit],
    texts: Sequence[TextCorpus],
    sources: Sequence[Facts],
    language: str,
    links: Sequence[LanguageLinks],
    workers: Workers,
    directory: Path,
) -> Graph:
    """Join all inputs. `language` is the default language, whose text is first in `texts`.

    `directory` is where the graph will be saved. The foreign names go there at once.
    """
    languages = {model.language for model in inits} | {text.language for text in texts}
    observed = {f"{code}:" for code in (language, *languages)}
    observed.update(KeyKinds.from_keys(pretrained.keys).split_by_prefix(np.arange(len(pretrained))))
    linked_titles = LinkedTitles(links, observed, workers)  # they work while the keys are pooled
    pool = KeyPool(pretrained, inits, texts, sources, language, workers)
    keys, buffer, names = pool.keys, FactBuffer(pool.keys), FactBuffer(pool.keys)
    word_relations = WordRelations(pool, languages | (set() if pretrained.is_space else {language}))
    for facts in (pretrained.facts, *sources):
        buffer.merge(facts)
    foreign = linked_titles.add_facts(buffer)
    get_spilled = submit_background(partial(spill_arrays, foreign, directory / "foreign_names"))
    foreign_articles = foreign.articles

    # Identity resolution. It sees only the keys so far, while the many names are added.
    facts = replace(buffer.to_facts(), keys=StringTable.from_arrays(*keys.to_arrays()))
    del buffer, foreign, linked_titles  # gigabytes, for a whole wiki
    titles = Titles(kinds := KeyKinds.from_keys(keys), pool)
    get_link_probabilities = submit_background(partial(pool.add_anchor_texts, names))
    facts, marks = nodes.drop_marked_facts(facts)
    facts, is_unlinked, is_dropped = identity.drop_disambiguation_links(
        facts, titles.is_disambiguation, pool.init_keys, foreign_articles
    )
    is_dropped[: len(pool.is_page)] = False  # these keys have a vector of their own
    targets = identity.follow_redirects(facts, kinds, _pad_mask(pool.is_page, facts.keys))
    foreign = get_spilled()
    del get_spilled  # with one thread, it holds the names in memory
    release_pages()  # the next step is the peak of the join
    identities = identity.resolve_identities(facts, kinds, targets, len(pretrained))
    is_redirect = targets != np.arange(len(targets), dtype=np.int32)
    is_concept = identity.find_concepts(kinds, identities)
    labels = nodes.find_labels(facts, kinds.get_scheme_mask("term", language), identities)
    link_probabilities = get_link_probabilities()
    release_pages()

    # Term senses.
    kinds = pool.kinds
    wait_for_matches = submit_background(lambda: (pool.known_indices, pool.is_frequent))
    is_skipped = is_dropped.copy()  # and the titles whose senses an init space already has
    named_rows = pretrained.facts.subjects[pretrained.facts.has_relation(*STORED_NAME_RELATIONS)]
    is_skipped[pool.init_keys] = np.isin(pretrained.rows, named_rows)
    variant_articles, *variant_terms = titles.add_facts(names, is_redirect, is_skipped)
    is_term, facts = kinds.get_scheme_mask("term"), replace(facts, keys=keys)
    is_name = facts.has_relation(*NAME_RELATIONS, *STORED_NAME_RELATIONS) & (facts.weights > 0)
    is_name &= ~is_term[facts.subjects] & is_term[facts.objects]
    names.merge(facts.select(is_name))
    linked_terms = pool.init_keys[pretrained.mentions[pretrained.link_probabilities > 0]]
    foreign_articles = foreign_articles[~is_unlinked[foreign_articles]]
    senses = term_senses.collect_senses(
        names.to_facts(), facts, kinds, identities, linked_terms, foreign_articles
    )
    del names, get_link_probabilities
    is_loop = identities[facts.subjects] == identities[facts.objects]
    is_loop &= ~facts.has_relation(SLUR, ALIGNED)  # these mark their subject
    facts = facts.select(~(is_name | is_loop))
    variants = term_senses.find_case_variants(senses, identities[variant_articles], *variant_terms)

    # Node assignment.
    wait_for_matches()
    is_redirect, is_concept = _pad_mask(is_redirect, keys), _pad_mask(is_concept, keys)
    representatives = nodes.assign_nodes(pool, facts, senses, identities, is_concept)
    representatives[np.flatnonzero(is_dropped)] = -1
    get_nodes = submit_background(partial(nodes.index_nodes, pool, representatives, is_redirect))
    facts = word_relations.add_facts(facts, senses, representatives)
    first_keys, key_nodes, primary_keys = get_nodes()
    facts = replace(facts, subjects=key_nodes[facts.subjects], objects=key_nodes[facts.objects])
    senses = replace(senses, entities=key_nodes[senses.entities])
    is_concept = is_concept[first_keys] & (first_keys >= len(pool.is_page))
    models = [*pool.inits, *(model for _, model in pool.texts)]
    parts = [part for ids in models for part in (ids.words, ids.entities, ids.homographs)]
    model_keys = np.concatenate([first_keys[:0], *parts])
    return Graph(
        facts=facts.select((facts.subjects != facts.objects) | facts.has_relation(SLUR, ALIGNED)),
        kinds=kinds,
        senses=senses,
        case_variants=variants,
        foreign_names=foreign,
        is_unlinked=is_unlinked,
        key_nodes=key_nodes,
        is_redirect=is_redirect,
        link_probabilities=link_probabilities,
        primary_keys=primary_keys,
        labels=np.append(labels, np.int32(-1)).take(first_keys, mode="clip"),
        is_term=is_term[primary_keys],
        is_frequent=pool.is_frequent[primary_keys],
        is_category=_pad_mask(titles.is_category, keys)[primary_keys],
        is_concept=is_concept,
        exclusions=nodes.exclude_nodes(marks, key_nodes, is_concept, facts, senses),
        pretrained_count=len(pretrained),
        observed_count=int(np.searchsorted(first_keys, len(pool.is_page))),
        model_nodes=np.where(model_keys < 0, model_keys, key_nodes[model_keys]),
        model_offsets=np.cumsum([0, *map(len, parts)]),
    )


def collect_statements(
    keys: StringTable, init: Pretrained, names: Sequence[str], sources: Sequence[Facts]
) -> Statements:
    """Return the statements of `init`, and of the `sources` called `names`, by index in `keys`."""
    earlier = init.statements
    if len(earlier.subjects):
        earlier = earlier.remap_keys(keys.find_all(init.keys))
    parts, types = [(earlier.subjects, earlier.objects, earlier.type_indices)], list(earlier.types)
    for name, facts in zip(names, sources, strict=True):
        is_kept = ~facts.has_relation(GLOSS, SAME_AS, REDIRECT) & (facts.subjects != facts.objects)
        facts, indices = facts.select(is_kept), keys.find_all(facts.keys)
        type_indices = (len(types) + 2 * facts.relations + (facts.weights < 0)).astype(np.uint16)
        parts.append((indices[facts.subjects], indices[facts.objects], type_indices))
        types += [[sign + text, name] for text in facts.relation_names for sign in ("", "not ")]
    subjects, objects, type_indices = map(np.concatenate, zip(*parts, strict=True))
    return Statements(subjects, objects, type_indices, types)


def _pad_mask(mask: Mask, keys: StringTable) -> Mask:
    return np.pad(mask, (0, len(keys) - len(mask)))
