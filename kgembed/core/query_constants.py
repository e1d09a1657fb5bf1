"""Hyperparameters of the queries.

Fitted weights are in `resources/weights/`. Limits and cache sizes are defined where they apply.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class QueryConstants:
    """Lengths are in letters, and frequencies are fractions of running text.

    To try other values, update `vars(QUERY)` and reload the space, which clears its caches.
    """

    sif_smoothing: float = 3e-4  # the frequency at which a word's SIF weight is 0.5
    min_frequency: float = 1e-8  # a floor that keeps logarithms finite
    index_error_margin: float = 2.2  # standard errors below the cut-off that are still rescored
    min_suggestion_similarity: float = 0.5  # below it, most characters would have to be edited
    suggestion_frequency_weight: float = 0.03  # of log10 frequency, added to string similarity
    # Language identification.
    max_listed_languages: int = 3  # a spelling that more languages share is listed once
    unstated_probability: float = 0.1  # for a term that no dictionary or other source has
    case_error_probability: float = 0.3  # that a name is typed in another case
    accent_error_probability: float = 0.03  # that accents are omitted; squared for wrong accents
    inflection_probability: float = 0.03  # of an inflection that is not stored, given its lemma
    script_probability: float = 0.1  # that a name is typed in the language's other script
    max_lookup_languages: int = 4  # each language's lookup steps may load a dictionary
    min_language_odds: float = 0.05  # for a lookup, against a language that has the word
    backoff_probability: float = 0.03  # per letter beyond the longest prefix of a stored word
    foreign_word_odds: float = 1e-4  # so that one name does not decide a phrase's language
    # Language detection. Margins and bonuses are in nats.
    first_sample_length: int = 32  # characters, which decide most texts
    main_text_ratio: float = 0.9  # of a sample, for `embed` to try that language on all texts
    typical_word_frequency: float = 1e-4  # a text's words exceed it only in their own language
    typical_frequency_ratio: float = 100.0  # bounds a word's influence on that, in both directions
    min_oov_rate: float = 0.02  # that the largest language lacks one of its own words
    oov_word_odds: float = 0.03  # of a word that a language lacks, against its highest frequency
    letter_probability: float = 0.15  # per letter, of a word that no language has
    capitalised_word_weight: float = 0.5
    default_language_texts: int = 190  # a pseudo-count, so that short texts stay in that language
    batch_prior_smoothing: float = 10.0  # the number of texts that doubles their language's prior
    certain_language_margin: float = 8.0  # over the second language, without py3langid
    max_uncertain_ratio: float = 0.02  # of a batch's texts, for which the next margin is enough
    probable_language_margin: float = 4.0
    model_oov_word_odds: float = 0.15  # with py3langid, a missing word is weaker evidence
    model_prior_weight: float = 1.6  # offsets py3langid's overlapping n-grams
    model_weight: float = 0.8  # of py3langid's log-likelihoods, against 1 for the space's
    ending_length: int = 2  # removed from a word to find other inflections of it
    min_shared_stem_length: int = 4  # every language has words with a shorter prefix
    shared_stem_odds: float = 15.0  # per stored word with that stem, times the language's OOV rate
    # Spelling variants and inflections.
    min_lemma_length: int = 5  # a shorter lemma is a prefix of too many words
    min_accented_length: int = 5  # shorter words often differ only in their accents
    min_split_length: int = 3  # of each word of a phrase that was typed without its space
    min_misspelling_length: int = 7  # a typo turns a shorter word into another word
    # Cognates.
    min_cognate_length: int = 6  # shorter words are similar by coincidence
    cognate_prefix_ratio: float = 0.6  # the fraction of letters that must be a common prefix
    min_cognate_similarity: float = 0.8  # normalised Indel similarity
    cognate_exponent: float = 20  # a cognate's weight is its string similarity to this power
    min_cognate_cosine: float = 0.75  # with the cognates' mean; a false friend's is lower
    # Stems and affixes.
    min_affix_stem_length: int = 3  # of an example word without its affix
    affix_smoothing: int = 2  # pseudo-count of unrelated pairs, so that few examples score low
    min_suffix_examples: int = 5  # a suffix with fewer example pairs is never replaced
    min_stem_length: int = 5  # shorter stems are prefixes of unrelated words
    max_suffix_length: int = 7  # of the removed suffix
    max_replacement_length: int = 3  # of the added suffix: the stored word should be near the lemma
    stem_length_weight: float = 0.06  # per letter, as a long common stem is no coincidence
    stem_length_cap: int = 9  # further letters add no evidence
    min_stem_score: float = 0.84  # the examples' mean cosine plus the weighted stem length
    # Compounds. Costs are in units of log frequency.
    max_parts: int = 4  # with more, any long word can be split
    min_part_length: int = 3  # shorter parts are syllables
    safe_part_length: int = 6  # vocabularies hold most shorter strings, so those need a dictionary
    short_part_frequency: float = 1e-5  # the minimum for a part of `min_part_length` letters
    interfix_cost: float = 1.0  # an unchanged part beats one with a linking morpheme
    short_part_cost: float = 3.0  # short words are frequent, and match by coincidence
    head_weight: float = 1.3  # against 1 for each modifier: a `Haustür` is a door
    min_head_examples: int = 10  # a head that ends this many words is compared with them
    min_head_cosine: float = 0.15  # with those words; below it, the head is a suffix
    # Phrases.
    max_subphrase_words: int = 4  # longer stored terms are seldom part of another
    short_word_length: int = 3  # up to this length, a word may be a function word or a syllable
    short_word_weight: float = 0.25  # replaces its SIF weight if it has no corpus frequency
    min_long_word_ratio: float = 0.5  # text without spaces needs more of its letters in long words
    # Translation.
    frequent_term_count: int = 60_000  # the target terms that are searched by cosine
    stated_term_count: int = 30_000  # fewer, where a guess must beat a stated translation
    rare_source_frequency: float = 1e-6  # a rarer word without a stated translation searches all
    nearest_terms: int = 24  # per search, by their sketches
    translation_shortlist_size: int = 16  # candidates that get features
    shortlist_frequency_weight: float = 0.07  # of log10 frequency, added to the cosine for pruning
    shortlist_stated_bonus: float = 0.2  # added likewise for a stated translation
    phrase_margin: float = 0.05  # a cosine; a rare phrase is about as near as its common synonym
    max_coincidental_cosine: float = 0.9  # a nearer graph-only vector was made from the source
    min_name_similarity: float = 0.3  # squared string similarity of two spellings of a name
    min_guess_score: float = 0.2  # of an unstated candidate; below it, four of five are wrong
    min_stated_score: float = 0.05  # a stated translation is seldom wrong
    # Text embedding.
    text_sif_exponent: float = 0.35  # below 1, as pronouns and negations matter in a sentence
    whitening_word_count: int = 10_000  # the most frequent words cover nearly all running text
    min_words_per_dimension: int = 5  # with fewer, whitening would mostly remove meaning
    whitening_ridge: float = 0.1  # times the mean variance, so weak directions are not amplified
    # Name matching.
    match_min_score: float = 0.01  # no result is better than a wrong one
    match_shortlist_size: int = 20  # names by spelling; words and initials give twice as many
    match_neighbour_count: int = 24  # candidates' words that a word is aligned with by cosine
    match_spelling_count: int = 16  # and by string similarity
    match_sense_count: int = 4  # senses of a word whose names count as its synonyms
    match_min_cosine: float = 0.15  # below it, two words are unrelated
    match_min_similarity: float = 0.4  # the string similarity of unrelated words
    match_min_stem_length: int = 4  # two words share fewer letters by coincidence
    match_link_weight: float = 0.8  # below 1: no other word is as good as the word itself
    match_antonym_cosine: float = 0.3  # minimum between a word and the word that its affix negates
    match_prior_count: int = 300  # pseudo-count of candidates for the language's word frequencies
    match_words_per_name: float = 10.0  # converts a word frequency to a document frequency
    match_acronym_length: int = 4  # a lone word this short is one if no dictionary has it
    # Slurs.
    slur_cosine: float = 0.35  # minimum with the marked sense, if no other sense is listed
    slur_margin: float = 0.15  # by which a harmless sense must outscore the marked one
    slur_prior_weight: float = 0.05  # of a sense's log prior, added to its cosine
    # Entity linking.
    min_link_score: float = 0.3  # no link is better than a wrong one
    min_link_probability: float = 0.02  # a phrase that editors link less often is not a name
    common_word_frequency: float = 1e-4  # a never-linked name this frequent is not detected,
    max_entity_ratio: float = 10.0  # unless it is less than this many times its entity's frequency
    common_noun_frequency: float = 1e-5  # minimum for a common noun, where nouns are capitalised
    stopword_frequency: float = 1e-3  # lower-case words this frequent are never mentions
    passage_length: int = 6000  # characters that form one context
    max_senses: int = 16  # per name; later senses hardly ever win
    prior_smoothing: float = 1e-3  # added to each prior, so that a clear context can outweigh it
    case_variant_weight: float = 0.05  # multiplies the priors of a name in another case
    ontology_odds: float = 20.0  # of a concept of the user's ontology, against the other senses
    homograph_odds: float = 0.7  # of a word's common senses, against the name that editors link
    nil_odds: float = 0.1  # that an unlinked occurrence of an anchor text means something else
    title_nil_odds: float = 0.01  # the same for a title
    word_window: int = 12  # words on each side of a mention
    mention_window: int = 8  # mentions on each side
    half_weight_distance: float = 3.0  # within either window
    context_smoothing: float = 0.5  # damps a context whose total SIF weight is lower than this


QUERY = QueryConstants()
