"""Merges each WordNet synset with the article or Wikidata item that denotes the same entity."""

import re

import numpy as np
from scipy import sparse

from kgembed.core import arrays
from kgembed.core.arrays import Floats, Ids, Integers, Mask, iter_blocks, normalise_rows
from kgembed.core.build_constants import BUILD
from kgembed.core.keys import split_key, strip_qualifier
from kgembed.graph.graph import Graph
from kgembed.retrofitting.alignment import fit_procrustes
from kgembed.retrofitting.embedding_matrix import EmbeddingMatrix, combine_rows
from kgembed.retrofitting.preprocessing import AxisScaling
from kgembed.retrofitting.task import RetrofitTask
from kgembed.sources.records import ANCHOR, SENSE

_SAMPLE_ROWS = 5000
_SHRINKAGE = 0.2  # times the mean variance, added to each axis: a small sample misses some
_HUB_DEGREE = 300  # the degree at which a neighbour has weight 0.5
_MAPPED_WORDS = 10_000  # frequent words that fit the rotation from a model to the whitened space
_WORD = re.compile(r"[^\W\d]+")


def merge_synsets(matrix: EmbeddingMatrix, task: RetrofitTask, sense_mask: Mask) -> tuple[Ids, int]:
    """Give each matched synset its article's row, or the reverse if the synset is pretrained.

    Returns each node's representative (the node whose row it uses), and the number of matches.
    """
    graph = task.graph
    representatives = np.arange(len(graph), dtype=np.int32)
    synsets, articles, overlaps = _find_candidates(graph, sense_mask)
    if not len(synsets):
        return representatives, 0
    text_cosines, qualifier_cosines = _compare_contexts(task, matrix, synsets, articles)
    scores = text_cosines + np.nan_to_num(qualifier_cosines)
    scores += BUILD.name_overlap_weight * np.log(overlaps)

    # A match has similar contexts, and is mutually best. A much-linked article's vector drifts to
    # its links' contexts, so a large overlap suffices.
    min_cosines = np.where(overlaps >= BUILD.decisive_name_overlap, 0, BUILD.min_text_cosine)
    is_match = text_cosines >= min_cosines
    is_match &= np.isnan(qualifier_cosines) | (qualifier_cosines >= BUILD.min_qualifier_cosine)
    min_margins = np.where(overlaps >= BUILD.confident_name_overlap, 0, BUILD.min_sense_margin)
    is_match &= _compute_margins(articles, scores) > min_margins
    is_match[is_match] = _compute_margins(synsets[is_match], scores[is_match]) > 0
    is_match &= np.maximum(synsets, articles) >= graph.pretrained_count  # never two init rows
    synsets, articles = synsets[is_match], articles[is_match]
    merged = np.where(synsets < graph.pretrained_count, synsets, articles)
    representatives[synsets] = representatives[articles] = merged
    matrix.set_normalised(merged, matrix[synsets] + matrix[articles])
    if len(merged):
        _merge_unambiguous_names(graph, representatives)
    return representatives, len(merged)


def _find_candidates(graph: Graph, sense_mask: Mask) -> tuple[Ids, Ids, Floats]:
    """Noun synsets and entities with shared names, and the sum of their priors' products."""
    kinds, senses = graph.kinds, graph.senses
    is_synset, is_article, is_noun = np.zeros((3, len(graph) + 1), bool)  # the last for node -1
    is_synset[graph.key_nodes[kinds.get_prefix_mask("wn:", "wn31:")]] = True
    if not is_synset[:-1].any():
        return graph.primary_keys[:0], graph.primary_keys[:0], np.zeros(0, np.float32)
    is_article[graph.key_nodes[kinds.get_scheme_mask("article") | kinds.get_prefix_mask("wd:")]] = 1
    unmerged = np.flatnonzero((is_synset & ~is_article)[:-1])
    keys = graph.facts.keys.get_all(graph.primary_keys[unmerged])
    is_noun[unmerged] = [key.endswith("-n") for key in keys]
    is_name = sense_mask & ~senses.has_relation(ANCHOR, SENSE)

    def build_name_matrix(nodes: Mask) -> sparse.csr_array:
        is_selected = is_name & nodes[senses.entities]
        coordinates = (graph.key_nodes[senses.terms[is_selected]], senses.entities[is_selected])
        priors = senses.compute_priors(is_selected)[is_selected]
        return sparse.csr_array((priors, coordinates), (len(graph), len(graph)))

    # The square root boosts rare synsets, since an article may be about exactly that sense.
    synset_names = build_name_matrix(is_noun).sqrt()
    shared = (synset_names.T @ build_name_matrix(is_article & ~is_synset)).tocoo()
    is_plausible = shared.data >= BUILD.min_name_overlap
    synsets, articles = (axis[is_plausible].astype(np.int32) for axis in shared.coords)
    return synsets, articles, shared.data[is_plausible]


def _compare_contexts(
    task: RetrofitTask, matrix: EmbeddingMatrix, synsets: Ids, articles: Ids
) -> tuple[Floats, Floats]:
    """Each synset's cosine with its article's context, and with the qualifier (NaN if none).

    A context comes from facts or text, since shared names have already raised the cosine of their
    own vectors. All vectors are whitened, so that cosines do not depend on the space's anisotropy.
    """
    graph = task.graph
    sample = matrix[np.arange(0, len(graph), len(graph) // _SAMPLE_ROWS + 1)]
    whitening = AxisScaling(
        sample, sample.mean(axis=0), lambda values: (values / values.mean() + _SHRINKAGE) ** -0.5
    )

    def get_vectors(nodes: Integers) -> Floats:
        return normalise_rows(whitening.apply(matrix[nodes]) * matrix.norms[nodes, None])

    nodes, indices = np.unique(np.r_[synsets, articles], return_inverse=True)
    synset_indices, article_indices = np.split(indices, 2)
    neighbours = _weigh_neighbours(graph, nodes)
    own_weights = np.full((len(nodes), 1), 0.01)  # counts only for an article without facts
    own_weights[synset_indices] = BUILD.own_synset_weight
    contexts = np.empty((len(nodes), matrix.dimensions), np.float32)
    for block in iter_blocks(len(nodes), 2048):
        total = normalise_rows(combine_rows(neighbours[block], get_vectors))
        contexts[block] = normalise_rows(total + own_weights[block] * get_vectors(nodes[block]))
    for model in reversed(task.models):  # so that the first model with an entity wins
        _, indices, entities = np.intersect1d(nodes, model.nodes.entities, return_indices=True)
        if len(indices):
            words = model.nodes.words[:_MAPPED_WORDS]
            rotation = fit_procrustes(model.vectors[: len(words)], get_vectors(words))
            texts = model.vectors[len(model.nodes.words) + entities]
            contexts[indices] = normalise_rows(texts @ rotation)

    text_cosines, qualifier_cosines = np.full((2, len(synsets)), np.nan, np.float32)
    for pair, key in enumerate(graph.facts.keys.get_all(graph.primary_keys[articles])):
        context = contexts[index := synset_indices[pair]]
        text_cosines[pair] = context @ contexts[article_indices[pair]]
        _, language, title = split_key(key)
        if qualifier := title.removeprefix(strip_qualifier(title)):
            found = (graph.find_terms(language, (w, w.lower())) for w in _WORD.findall(qualifier))
            words = np.array([variants[0] for variants in found if variants], np.int32)
            direction = normalise_rows(get_vectors(words).sum(0))
            # One word of the definition or one class may match it, as `computer` does for a mouse.
            related = neighbours.indices[neighbours.indptr[index] : neighbours.indptr[index + 1]]
            nearest = (get_vectors(related) @ direction).max(initial=context @ direction)
            qualifier_cosines[pair] = (context @ direction + nearest) / 2
    return text_cosines, qualifier_cosines


def _weigh_neighbours(graph: Graph, nodes: Ids) -> sparse.csr_array:
    """A (len(nodes), len(graph)) matrix of the facts that attract `nodes`. Hubs weigh less."""
    facts, indices = graph.facts, arrays.invert_indices(nodes, len(graph))
    rows = indices[ends := np.r_[facts.subjects, facts.objects]]
    weights = (_HUB_DEGREE / (_HUB_DEGREE + np.bincount(ends))).astype(np.float32)
    is_selected = (rows >= 0) & np.tile(facts.weights > 0, 2)
    columns = np.r_[facts.objects, facts.subjects][is_selected]
    entries = weights[columns], (rows[is_selected], columns)
    return sparse.csr_array(entries, (len(nodes), len(graph)))


def _compute_margins(nodes: Ids, scores: Floats) -> Floats:
    """The margin of each node's best pair over its second best; 0 for its other pairs."""
    order = np.lexsort((-scores, nodes))
    is_best = np.diff(nodes[order], prepend=-1) > 0
    gaps = np.where(np.roll(is_best, -1), np.inf, scores[order] - np.roll(scores[order], -1))
    margins = np.zeros(len(nodes), np.float32)
    margins[order[is_best]] = gaps[is_best]
    return margins


def _merge_unambiguous_names(graph: Graph, representatives: Ids) -> None:
    """Point each rare name whose senses have merged into one at that sense, in place."""
    terms, senses = graph.key_nodes[graph.senses.terms], representatives[graph.senses.entities]
    sense_nodes = representatives.copy()
    sense_nodes[terms] = senses
    needed = terms[sense_nodes[terms] != senses], graph.facts.subjects, graph.facts.objects
    is_mergeable = graph.is_term & ~graph.is_frequent & ~arrays.mark_indices(len(graph), *needed)
    is_mergeable[: graph.observed_count] = False
    representatives[is_mergeable] = sense_nodes[is_mergeable]
