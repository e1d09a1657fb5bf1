"""Row metadata: relative frequencies in running text, and origin flags."""

import numpy as np

from kgembed.core.arrays import Bytes, Floats, Ids, Mask, argsort_stable, estimate_zipf_frequencies
from kgembed.core.build_constants import BUILD
from kgembed.core.strings import StringTable
from kgembed.graph.graph import Graph
from kgembed.graph.key_kinds import find_listed_languages
from kgembed.language import word_frequencies
from kgembed.language.normalise import fold_names
from kgembed.retrofitting.task import RetrofitTask
from kgembed.store.contents import Origin

_RANK_OFFSET = 1000  # ranks by degree are rough, so no word gets one of the top ranks


def estimate_frequencies(task: RetrofitTask) -> Floats:
    """The frequency of each key.

    It comes from wordfreq, an init's row order or a text's counts, or else from the node's degree.
    """
    graph = task.graph
    node_frequencies = np.zeros(len(graph), np.float32)
    for model in task.models:
        rows = model.nodes.rows
        node_frequencies[rows] = np.maximum(node_frequencies[rows], model.frequencies)
    node_frequencies[: graph.pretrained_count] = task.pretrained.frequencies
    node_frequencies[graph.observed_count :] = _estimate_from_degrees(graph)
    has_count, nodes = np.arange(len(graph)) < graph.observed_count, task.parallel_words.subjects
    counted = np.where(has_count[nodes], node_frequencies[nodes], task.parallel_words.weights)
    node_frequencies[nodes], has_count[nodes] = counted, True

    key_frequencies = np.append(node_frequencies, np.float32(0))[graph.key_nodes]
    for language, terms in find_listed_languages(graph.kinds, graph.key_nodes >= 0):
        _apply_wordfreq(graph, terms, language, has_count, key_frequencies)
    return key_frequencies


def collect_credits(task: RetrofitTask) -> list[str]:
    """The attributions that the licences of the stored frequencies require."""
    credits = set(task.pretrained.credits).union(*(model.credits for model in task.models))
    if any(find_listed_languages(task.graph.kinds, task.graph.key_nodes >= 0)):
        credits.add(word_frequencies.WORDFREQ_CREDIT)
    return sorted(credits)


def _apply_wordfreq(
    graph: Graph, terms: Ids, language: str, has_count: Mask, frequencies: Floats
) -> None:
    """Correct the `frequencies` of the keys `terms` in place.

    wordfreq ignores case, so its value goes to the most frequent variant, else to the lower case.
    """
    nodes = graph.key_nodes[terms]
    is_counted = has_count[nodes] & (graph.primary_keys[nodes] == terms)
    uncounted = terms[~is_counted]
    frequencies[uncounted] = np.minimum(frequencies[uncounted], BUILD.max_unlisted_frequency)
    names = graph.facts.keys.take(terms, len(f"{language}:"))
    single = np.flatnonzero(~names.has_byte(ord(" ")))  # wordfreq lists no phrases
    terms, names, is_counted = terms[single], names.take(single), is_counted[single]
    listed = word_frequencies.get_word_frequencies(names, language)
    # An init's order overrates misspellings. An unlisted word is rarer than all listed ones.
    is_rare = (listed == 0) & np.fromiter(map(str.isalpha, names), bool, len(names))
    is_segmented = language in word_frequencies.SEGMENTED_LANGUAGES
    unlisted = terms[is_rare & ~is_counted if is_segmented else is_rare]
    min_listed = word_frequencies.get_min_frequency(language)
    frequencies[unlisted] = 1 / (1 / frequencies[unlisted].clip(1e-20) + 1 / min_listed)
    indices = np.flatnonzero(listed)
    names = names.take(indices)
    words = StringTable().add_all(fold_names(names, language))
    is_cased = ~np.fromiter(map(str.islower, names), bool, len(names))
    order = np.lexsort((is_cased, -frequencies[terms[indices]] * is_counted[indices], words))
    primary = indices[order[np.flatnonzero(np.diff(words[order], prepend=-1))]]
    frequencies[terms[indices]] = np.minimum(frequencies[terms[indices]], listed[indices] / 2)
    frequencies[terms[primary]] = listed[primary]


def _estimate_from_degrees(graph: Graph) -> Floats:
    """Zipf frequencies of unobserved nodes: frequent words and entities have a high degree."""
    observed, degrees = graph.observed_count, np.zeros(len(graph), np.int64)
    for ends in graph.get_links():
        degrees += sum(np.bincount(nodes, minlength=len(graph)) for nodes in ends)
    groups = graph.kinds.groups[graph.primary_keys]
    # An unobserved node ranks below all observed nodes of its language.
    observed_counts = np.bincount(groups[:observed], minlength=groups.max() + 1)[groups[observed:]]
    order = argsort_stable(-degrees[observed:])
    return estimate_zipf_frequencies(order, groups[observed:], observed_counts + _RANK_OFFSET)


def find_origins(task: RetrofitTask) -> Bytes:
    """Each node's `Origin` flags."""
    graph = task.graph
    origins = np.zeros(len(graph), np.uint8)
    origins[: graph.pretrained_count] = task.pretrained.origins
    for nodes in (graph.facts.subjects, graph.facts.objects, graph.senses.entities):
        origins[nodes] |= np.uint8(Origin.GRAPH)
    origins[graph.observed_count :] |= np.uint8(Origin.GRAPH)
    missing_flag = np.uint8(Origin.MISSING_PAGE)
    for model in task.models:
        origins[model.nodes.rows] |= np.uint8(model.origin)
        entities = model.nodes.entities[~model.has_page]
        origins[entities[entities >= graph.pretrained_count]] |= missing_flag
    for model in task.models:  # a page in any wiki clears the flag
        origins[model.nodes.entities[model.has_page]] &= ~missing_flag
    return origins
