"""Hyperparameters of a build. `python -m benchmarks.tune` searches for better values."""

from dataclasses import dataclass, field

from kgembed.core.fitted_weights import load_weights


@dataclass(frozen=True)
class PairWeights:
    """The weight of each feature in a candidate translation's logit. See `translation_pairs.py`."""

    cosine: float
    relation: float  # a dictionary's weight, plus 1 for a shared sense
    lemma_relation: float  # only their lemmas are related
    inflection: float  # only one of the two is a lemma
    consonants: float  # the string similarity of their consonants
    transliteration: float  # the same, between different scripts
    rarer: float  # how much rarer it is than the anchor, in factors of ten
    hubness: float  # the log-sum-exp of the candidate's logits for all anchors


@dataclass(frozen=True)
class BuildConstants:
    """Frequencies are fractions of all tokens. `resources/relations.toml` has the edge weights."""

    # The pseudo-count that one fact adds to a sense's prior; a link adds 1.
    title_count: float = 2.0  # editors chose this article among all with that name
    alias_count: float = 0.3  # rarely the usual name
    redirect_count: float = 0.5  # some redirects are only related topics
    disambiguation_count: float = 0.2  # a disambiguation page lists obscure senses too
    stored_sense_count: float = 10.0  # total of a term's senses in an init space, against new ones
    qualified_title_weight: float = 0.25  # `Mercury (planet)` is meant less often than `Mercury`
    primary_topic_odds: float = 2.0  # of an unqualified title, against all other listed senses
    class_popularity_power: float = 4.0  # a country has more translated names than a US state
    min_class_factor: float = 0.02  # so that such a name may still mean a river or a person
    min_disambiguation_fraction: float = 0.125  # of linked titles; less indicates a wrong link
    min_lowercase_fraction: float = 0.2  # a word in lower case this often is no name or noun
    min_link_probability: float = 0.01  # below it, anchor text ("here") is not a name
    max_unlisted_frequency: float = 3e-7  # even wordfreq's short lists have all words above 1e-6
    min_slur_prior: float = 0.7  # the prior of slur senses from which a term is always a slur

    # Edge weights.
    unobserved_neighbour_weight: float = 0.7  # such a term mostly returns the node's own vector
    prior_power: float = 0.8  # flattens priors: people select a rare sense if the context fits it
    homonym_weight: float = 0.02  # of an unobserved name that several instances share
    case_variant_weight: float = 3.0  # has to outweigh the poor vector of a rare spelling
    saturation_link_probability: float = 0.05  # from which a title's edge has its full weight

    # Text vectors.
    foreign_text_dimensions: int = 160  # more are slower, and align no better
    lead_word_count: int = 100  # an article's first words state its topic
    context_weight: float = 1.5  # context vectors add relatedness to the input vectors' similarity
    subword_weight: float = 0.25  # words that share n-grams are mostly forms of each other
    rare_subword_weight: float = 0.6  # added for a rare word, which has few training examples
    subword_half_count: int = 50  # occurrences at which a word gets half of `rare_subword_weight`
    ngram_half_count: int = 20  # occurrences at which a word has weight 0.5 in its n-grams' means
    ngram_smoothing: int = 3  # added to their denominators, to shrink an n-gram of few words

    # The weight of a node's observed vector in retrofitting.
    frequent_init_weight: float = 2.5  # frequent words were trained most
    rare_init_weight: float = 1.0  # rare words gain most from the graph
    init_half_frequency: float = 1e-5  # at which the weight is midway between those two
    additional_init_weight: float = 3.0  # as much as a name: non-English wordnets are noisy
    function_word_frequency: float = 1e-3  # above it, a word's listed senses are its rare ones
    text_half_count: int = 30  # occurrences at which a text vector has half its maximum weight
    article_pseudo_count: int = 100  # incoming links that an article's own text and links equal
    translation_weight: float = 0.9  # an induced translation counts less than the word's own text
    seed_translation_factor: float = 0.6  # scales that for a word that is also a seed

    # Alignment.
    min_seed_norm: float = 0.7  # a shorter propagated vector has too little support
    procrustes_sizes: tuple[int, ...] = (4000, 4000, 6000, 8000, 12_000)  # words matched per round
    refinement_sizes: tuple[int, ...] = (8000, 12_000)  # later rounds; more words add wrong pairs
    sufficient_seed_count: int = 3000  # from which the orthogonal rounds are skipped
    shared_dimensions: int = 128  # the others hardly correlate between languages
    reweighting_power: float = 0.5  # 1 is least squares, which blurs; 0 keeps uncorrelated axes
    target_word_count: int = 30_000  # the most frequent target words are candidate translations
    source_word_count: int = 30_000  # words of a model to translate; rarer ones are mostly names
    ridge: float = 0.05  # damps directions that the seed pairs hardly cover
    spelling_weight: float = 0.22  # cognates only break ties between near words
    baseline_similarity: float = 0.25  # the string similarity of unrelated words
    rank_weight: float = 0.015  # per factor of ten in rank; the more frequent word is more probable
    temperature: float = 0.02  # of the softmax over translations; only close candidates get weight

    # Propagation and whitening.
    seed_iterations: int = 3  # enough for the path from a word over its synset to a name
    case_iterations: int = 2  # from an entity's other names and relations
    iterations: int = 4  # more blur the senses
    norm_smoothing: float = 0.1  # a weighted sum of this norm gives a vector of norm 0.5
    observed_whitening_power: float = 0.2  # at 0.5, all directions would have equal variance
    averaged_whitening_power: float = 0.38  # averaging inflates the dominant directions

    # An ontology's concepts. Labels have weight 1.
    concept_alias_weight: float = 0.8  # some aliases name only a part or a symptom
    concept_definition_weight: float = 0.3  # siblings share much of their definitions
    concept_relation_weight: float = 1.0  # more would make siblings too similar
    concept_code_weight: float = 0.25  # separates numbered siblings; otherwise it is noise
    abbreviation_weight: float = 0.3  # in running text, `ALL` does not mean a leukaemia
    sif_smoothing: float = 1e-3  # the frequency at which a word has the SIF weight 0.5

    # The offset between inflected forms and their lemmas.
    offset_half_frequency: float = 1e-6  # at which a pair has weight 0.5 in its suffix rule's mean
    offset_smoothing: int = 3  # added to a rule's pair count, so that irregular forms get no offset

    # The residual that is added to the unit vector of an unobserved node.
    rare_residual_norm: float = 0.8  # lowers a copy's cosine to 0.78, below a usual translation's
    frequent_residual_norm: float = 0.3  # lowers it to 0.96
    residual_frequencies: tuple[float, float] = (1e-7, 1e-5)  # at which those two norms apply
    entity_residual_norm: float = 0.65  # only rare names share its row

    # Training translations against hard negatives.
    anchor_count: int = 30_000  # the most frequent terms of each language
    min_anchor_frequency: float = 5e-7  # above the estimate for a term in no word list or text
    hard_negative_count: int = 10  # per anchor
    # `benchmarks.tune_pairs` fits these. As a field, they are part of the stages' fingerprints.
    pair_weights: PairWeights = field(default_factory=lambda: load_weights("pairs", PairWeights))
    target_logit_scale: float = 3.0  # the nearest term must be the most probable one, by a margin
    ranking_scale: float = 15.0  # of the cosines in the softmax
    ranking_rates: tuple[float, ...] = (0.2, 0.1, 0.04)  # learning rate per epoch, in radians
    pivot_rate_factor: float = 0.2  # for the default language's anchors, which all languages update
    rare_rate_factor: float = 2.0  # for terms below `min_anchor_frequency`, which are unreliable
    max_translation_cosine: float = 0.97  # two words never have exactly the same meaning
    negative_weight: float = 0.5  # a hard negative is often a synonym

    # Repulsion.
    repulsion_scale: float = 12.0  # the range of cosines is too narrow for an unscaled sigmoid
    repulsion_passes: int = 2  # per epoch; enough to reach the margin
    repulsion_rate: float = 0.04  # small steps do not overshoot the margin
    repulsion_margin: float = 0.35  # a cosine; antonyms still share their topic

    # Aligning the words of parallel sentences. A share is of a word's occurrences.
    linking_rounds: int = 2  # the second links the words that the first left over
    position_weight: float = 0.5  # translations tend to have similar positions
    min_link_share: float = 0.1
    min_translation_share: float = 0.2  # from which a pair counts as a dictionary's
    min_parallel_count: int = 5  # occurrences from which a word gets a row even without a link

    # Training on parallel sentences.
    sentence_epochs: int = 2
    batch_pairs: int = 256
    sentence_scale: float = 6.0  # of the cosines in the softmax; more separates related words
    sentence_margin: float = 0.2  # a cosine, so that pairs that rank first still train
    sentence_rate: float = 0.3
    initial_squared_sum: float = 1e-4  # for AdaGrad; damps the steps of well-fitted words
    sentence_frequencies: tuple[float, float] = (2e-3, 1e-4)  # for the full rate: observed, or not

    # Merging a synset with an article.
    min_name_overlap: float = 0.05  # the priors' products, summed over the shared names
    confident_name_overlap: float = 0.7  # below it, the best synset needs `min_sense_margin`
    decisive_name_overlap: float = 3.0  # from which any non-negative context cosine suffices
    own_synset_weight: float = 0.5  # in its context vector, beside its definition and relations
    min_text_cosine: float = 0.23  # between whitened contexts; names alone would merge homonyms
    min_qualifier_cosine: float = 0.25  # between a title's qualifier and the synset's context
    min_sense_margin: float = 0.05  # over the article's second-best synset
    name_overlap_weight: float = 0.1  # of the overlap's logarithm, relative to those cosines


BUILD = BuildConstants()
