"""Collects each term's senses and their prior probabilities, in shards of terms."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kgembed.core._counting_sort import group_indices
from kgembed.core.arrays import Bytes, Floats, Ids, Mask, mark_run_starts, pack_pairs, unpack_pairs
from kgembed.core.build_constants import BUILD
from kgembed.graph.key_kinds import SHARD_SIZE, KeyKinds
from kgembed.parallel.threads import map_in_threads
from kgembed.sources.facts import Facts
from kgembed.sources.records import ALIAS, ANCHOR, INSTANCE_OF, NAME, SENSE

TITLE = "title"  # entity, term: an article's title without its qualifier
REDIRECT_TITLE = "redirect_title"

NAME_RELATIONS = (NAME, TITLE, ALIAS, REDIRECT_TITLE, ANCHOR, SENSE)  # the closest first
# The senses of an init space, in the order of `NameType`. Their weight is a prior, not a count.
STORED_NAME_RELATIONS = {"stored_link_text": ANCHOR, "stored_alias": ALIAS, "stored_label": NAME}


@dataclass(frozen=True)
class TermSenses:
    """Pairs of a term's key and an entity, sorted by term."""

    terms: Ids
    entities: Ids
    prior_counts: Floats
    name_types: Bytes  # the closest relation between the two, as an index into `NAME_RELATIONS`
    links: Floats  # the number of links to the entity with the term as anchor text

    def compute_priors(self, is_kept: Mask) -> Floats:
        """Return each pair's P(entity | term), normalised over the pairs that are `is_kept`."""
        counts = np.where(is_kept, self.prior_counts, 0)
        counts /= _reduce_by_term(np.add, counts, self.terms).clip(1e-30)
        return counts

    def has_relation(self, *relations: str) -> Mask:
        """Return a mask of the pairs whose closest relation is one of `relations`."""
        return np.array([name in relations for name in NAME_RELATIONS])[self.name_types]


def find_case_variants(senses: TermSenses, entities: Ids, *spellings: Ids) -> Ids:
    """Return a row of sense indices for each of `spellings`, such as `Apple` and `apple`.

    The `entities` for which a label or lemma decides the case are left out.
    """
    pairs = pack_pairs(senses.terms, senses.entities)
    indices = np.array([pairs.searchsorted(pack_pairs(t, entities)) for t in spellings], np.int32)
    return indices[:, senses.has_relation(TITLE)[indices[0]]]


def collect_senses(
    names: Facts, facts: Facts, kinds: KeyKinds, identities: Ids, linked: Ids, foreign: Ids
) -> TermSenses:
    """Sum the `names` by (term, entity), and derive their prior counts.

    `facts` has the entities' classes, and `identities` their first keys. The terms in `linked` have
    stored priors that include link counts. `foreign` is `ForeignNames.articles`.
    """
    order, offsets = group_indices(names.objects // SHARD_SIZE, len(names.keys) // SHARD_SIZE + 1)
    sum_shard = partial(_sum_names, names, identities)
    shards = list(map_in_threads(sum_shard, np.split(order, offsets[1:-1])))
    name_counts, class_counts = np.zeros((2, len(identities)), np.float32)
    for entities in (identities[foreign], *(senses.entities for senses, _, _ in shards)):
        np.add.at(name_counts, entities, np.float32(1))
    # Other wordnets give the translations of an English name to all individuals of that name: the
    # US state has `tr:Gürcistan` too. So the mean name count of their classes also counts.
    is_synset, is_english = kinds.get_prefix_mask("wn:", "wn31:"), kinds.get_prefix_mask("en:")
    facts = facts.select(facts.has_relation(INSTANCE_OF) & is_synset[facts.subjects])
    instances, classes = identities[facts.subjects], identities[facts.objects]
    class_means = np.bincount(classes, name_counts[instances]) / np.bincount(classes).clip(1)
    np.maximum.at(class_counts, instances, class_means[classes])
    is_linked = np.isin(np.arange(len(names.keys), dtype=np.int32), linked, kind="table")

    def compute_counts(shard: tuple[TermSenses, Floats, Mask]) -> TermSenses:
        senses, stored_priors, is_primary = shard
        terms, is_stored = senses.terms, stored_priors > 0
        # Without usage counts, an entity with more names is more probable.
        popularity = name_counts[senses.entities]
        popularity /= _reduce_by_term(np.maximum, popularity, terms)
        expected = class_counts[senses.entities] * ~is_english[terms]
        ratios = expected / _reduce_by_term(np.maximum, expected, terms).clip(1)
        factors = ratios[expected > 0] ** BUILD.class_popularity_power
        popularity[expected > 0] *= factors.clip(BUILD.min_class_factor)
        # An init space's senses keep their ratios: sources that restate them only raise their
        # total. A stored prior that includes link counts is not updated, so no link counts twice.
        restated_links = senses.links * (is_stored & is_linked[terms])
        counts = senses.prior_counts * popularity + restated_links
        totals = _reduce_by_term(np.add, counts * is_stored, terms).clip(BUILD.stored_sense_count)
        counts = np.where(is_stored, stored_priors * totals, counts)
        # The article whose title has no qualifier outweighs the term's other senses.
        floors = BUILD.primary_topic_odds * _reduce_by_term(np.add, counts * ~is_primary, terms)
        counts = np.maximum(counts, floors * is_primary) + (senses.links - restated_links)
        return replace(senses, prior_counts=counts)

    parts = (vars(senses).values() for senses in map_in_threads(compute_counts, shards))
    return TermSenses(*map(np.concatenate, zip(*parts, strict=True)))


def _sum_names(names: Facts, identities: Ids, indices: Ids) -> tuple[TermSenses, Floats, Mask]:
    """Sum the `names` at `indices` by (term, entity). The prior counts do not include links yet.

    Also returns each pair's prior in an init space, and whether it is a new unqualified title.
    """
    ranks = {name: rank for rank, name in enumerate(NAME_RELATIONS)}
    relations = list(names.relation_names)
    relation_ranks = [ranks.get(STORED_NAME_RELATIONS.get(name, name), 0) for name in relations]
    pairs = pack_pairs(names.objects[indices], identities[names.subjects[indices]])
    order = pairs.argsort(kind="stable")  # fast, since each source lists its terms in order
    starts, names = np.flatnonzero(mark_run_starts(pairs[order])), names.select(indices[order])
    name_types = np.array(relation_ranks, np.uint8)[names.relations]
    is_stored, is_link = names.has_relation(*STORED_NAME_RELATIONS), name_types == ranks[ANCHOR]
    is_primary = np.logical_or.reduceat((name_types == ranks[TITLE]) & (names.weights == 1), starts)
    type_counts = 1, BUILD.title_count, BUILD.alias_count, BUILD.redirect_count
    counts = np.array([*type_counts, 1, BUILD.disambiguation_count], np.float32)[name_types]
    counts *= names.weights * ~is_stored
    summands = counts * ~is_link, counts * is_link, names.weights * is_stored
    listed, links, stored_priors = (np.add.reduceat(values, starts) for values in summands)
    name_types = np.minimum.reduceat(name_types, starts)
    senses = TermSenses(*unpack_pairs(pairs[order[starts]]), listed, name_types, links)
    return senses, stored_priors, is_primary & ~(stored_priors > 0)


def _reduce_by_term(operation: np.ufunc, values: Floats, terms: Ids) -> Floats:
    """Replace each of `values` by the reduction over its run in the sorted `terms`."""
    starts = np.flatnonzero(mark_run_starts(terms))
    reduced: Floats = operation.reduceat(values, starts).repeat(np.diff(starts, append=len(terms)))
    return reduced
