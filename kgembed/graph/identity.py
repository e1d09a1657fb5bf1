"""Identity resolution: merges the keys of one entity by redirects and `SAME_AS` links."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kgembed.core import arrays
from kgembed.core.arrays import Ids, Mask, mark_indices, mark_run_starts, pack_pairs
from kgembed.core.build_constants import BUILD
from kgembed.graph.key_kinds import KeyKinds
from kgembed.sources.facts import Facts
from kgembed.sources.records import DISAMBIGUATION, NAME, REDIRECT, SAME_AS, SECTION_WEIGHT

# An entity has one article per wiki, one Wikidata id, one synset and one pretrained row. Other
# hosts do have duplicates, but a longer `SAME_AS` chain has drifted to another entity.
MAX_IRIS_PER_HOST = 8


def drop_disambiguation_links(
    facts: Facts, is_marked: Mask, init_keys: Ids, foreign_articles: Ids
) -> tuple[Facts, Mask, Mask]:
    """Remove the `SAME_AS` facts of disambiguation pages, by their dump or title (`is_marked`).

    Language links connect disambiguation pages with each other, and most of their titles have no
    marker. So a connected component with enough known ones loses all of its links. `init_keys`
    never count as such pages, since a space keeps its keys. `foreign_articles` have the links
    outside the graph. Also returns the keys that lose their links, and those left without facts.
    `is_marked` is updated in place.
    """
    is_link, is_marker = map(facts.has_relation, (SAME_AS, DISAMBIGUATION))
    is_marked[facts.subjects[is_marker]], is_marked[init_keys] = True, False
    if not is_marked.any() and not is_marker.any():
        return facts, is_marked, is_marked.copy()
    components = find_components(facts.subjects[is_link], facts.objects[is_link], len(is_marked))
    sizes = np.bincount(components, 1 + np.bincount(foreign_articles, minlength=len(is_marked)))
    fractions = np.bincount(components, is_marked) / sizes.clip(1)
    is_suspect = (fractions >= BUILD.min_disambiguation_fraction)[components] | is_marked
    is_suspect[init_keys] = False
    is_link &= is_suspect[facts.subjects] | is_suspect[facts.objects]
    facts, key_count = facts.select(~(is_link | is_marker)), len(is_marked)
    return facts, is_suspect, is_suspect & ~mark_indices(key_count, facts.subjects, facts.objects)


def find_concepts(kinds: KeyKinds, identities: Ids) -> Mask:
    """Return a mask of the keys whose entity is only in an ontology, not a wiki or wordnet.

    `identities` has the index of the first key of each key's entity.
    """
    is_concept = kinds.get_scheme_mask("id") & ~kinds.get_prefix_mask("wd:", "wn:", "wn31:")
    is_concept[identities[~is_concept]] = False
    return is_concept[identities]


def follow_redirects(facts: Facts, kinds: KeyKinds, is_page: Mask) -> Ids:
    """Return each key's final redirect target, or its own index.

    A key that `is_page` is no redirect, and neither is an ontology's id that has a name.
    """
    successors = np.arange(len(facts.keys), dtype=np.int32)
    named = facts.subjects[facts.has_relation(NAME)]
    is_page[named] |= find_concepts(kinds, successors)[named]
    is_selected = _select_entity_facts(facts, kinds, REDIRECT) & ~is_page[facts.subjects]
    successors[facts.subjects[is_selected]] = facts.objects[is_selected]
    return arrays.resolve_chains(successors)


def resolve_identities(facts: Facts, kinds: KeyKinds, targets: Ids, pretrained_count: int) -> Ids:
    """Return, for each key, the lowest index among the keys of the same entity.

    `targets` is the result of `follow_redirects`.

    keys     0 dewiki:Köln   1 wd:Q365   2 dewiki:Cöln   3 dewiki:Bonn
    facts    0 = 1 twice, 3 = 1 once; 2 redirects to 0
    result   0, 0, 0, 3: an entity has one article per wiki, so the weaker link is rejected
    """
    is_selected = _select_entity_facts(facts, kinds, SAME_AS)
    # A redirect to a section, such as a village in its town's article, is not that entity.
    is_redirect = _select_entity_facts(facts, kinds, REDIRECT) & (facts.weights == SECTION_WEIGHT)
    is_section, sections = np.zeros(len(targets), bool), facts.subjects[is_redirect]
    is_section[sections] = targets[sections] != sections
    is_selected &= ~is_section[facts.subjects] & ~is_section[facts.objects]
    subjects, objects = facts.subjects[is_selected], facts.objects[is_selected]
    left, right = targets[subjects], targets[objects]
    is_direct = (left == subjects) & (right == objects)
    roots = find_components(left, right, len(targets))

    # Most components are consistent. Only those with two keys of one prefix are split.
    members = arrays.sort_unique(np.r_[left, right])
    prefix_pairs = np.sort(pack_pairs(roots[members], kinds.groups[members]))
    has_conflict = mark_indices(len(roots), prefix_pairs[~mark_run_starts(prefix_pairs)] >> 32)
    pretrained_sizes = np.bincount(roots[:pretrained_count], minlength=pretrained_count)
    has_conflict[:pretrained_count] |= pretrained_sizes > 1
    is_suspect = has_conflict[roots[left]]
    if is_suspect.any():
        is_kept = ~is_suspect
        links = left[is_suspect], right[is_suspect], is_direct[is_suspect]
        is_kept[is_suspect] = _select_consistent_links(facts, kinds, *links, pretrained_count)
        roots = find_components(left[is_kept], right[is_kept], len(targets))
    identities, lowest = roots[targets], np.arange(len(targets), dtype=np.int32)
    np.minimum.at(lowest, identities, lowest.copy())  # a redirect may be the first key
    return lowest[identities]


def _select_entity_facts(facts: Facts, kinds: KeyKinds, relation: str) -> Mask:
    is_term = kinds.get_scheme_mask("term")
    has_term = is_term[facts.subjects] | is_term[facts.objects]
    return facts.has_relation(relation) & (facts.weights > 0) & ~has_term


def find_components(left: Ids, right: Ids, item_count: int) -> Ids:
    """Return the lowest index in each item's connected component, given edges `left`-`right`."""
    links = sparse.coo_array((np.ones(len(left), bool), (left, right)), (item_count, item_count))
    component_count, labels = connected_components(links, directed=False)
    roots = np.empty(component_count, np.int32)
    roots[labels[::-1]] = np.arange(item_count, dtype=np.int32)[::-1]
    return roots[labels]


def _select_consistent_links(
    facts: Facts, kinds: KeyKinds, left: Ids, right: Ids, is_direct: Mask, pretrained_count: int
) -> Mask:
    """Return a mask of the links that a union-find accepts without exceeding a host's quota.

    Direct links come before those through a redirect, then the most frequently stated.
    """
    pairs = pack_pairs(np.minimum(left, right), np.maximum(left, right))
    _, inverse, link_counts = np.unique(pairs, return_inverse=True, return_counts=True)
    order = np.lexsort((-link_counts[inverse], ~is_direct))
    parents: dict[int, int] = {}
    usages: dict[int, Counter[str]] = {}

    def find_root(key: int) -> int:
        while (parent := parents.get(key, key)) != key:
            parents[key] = parents.get(parent, parent)
            key = parents[key]
        return key

    def get_usage(key: int) -> Counter[str]:
        """Return how much of each host's quota the set of `key` uses."""
        if key in usages:
            return usages[key]
        prefix = kinds.prefixes[kinds.groups[key]]
        if prefix.endswith("//") or prefix == "urn:":
            usage = Counter({facts.keys[key].removeprefix(prefix).partition("/")[0]: 1})
        else:
            usage = Counter({prefix: MAX_IRIS_PER_HOST})
        if key < pretrained_count:
            usage[""] = MAX_IRIS_PER_HOST
        return usage

    is_accepted = np.zeros(len(left), bool)
    for block in arrays.iter_blocks(len(order)):
        links = order[block]
        for link, a, b in np.column_stack([links, left[links], right[links]]).tolist():
            a, b = find_root(a), find_root(b)
            if a == b:
                continue
            small, large = sorted((get_usage(a), get_usage(b)), key=len)
            if all(usage + large[name] <= MAX_IRIS_PER_HOST for name, usage in small.items()):
                large.update(small)
                parents[b], usages[a], is_accepted[link] = a, large, True
                usages.pop(b, None)
    return is_accepted
