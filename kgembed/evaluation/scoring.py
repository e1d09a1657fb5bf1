"""Scores an embedding on a test set with its task's standard metric."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Floats, Longs, Mask, iter_blocks, normalise_rows
from kgembed.core.keys import canonicalise_key, clean_name, make_article_key, split_key
from kgembed.evaluation.embedding import Embedding
from kgembed.evaluation.sets import EvaluationSet
from kgembed.language.normalise import fold_case
from kgembed.linalg.csls import find_nearest

type Values = NDArray[Any]
ANALOGY_VOCABULARY_SIZE = 300_000
_BLOCK_SIZE = 256  # rows of a matrix of cosines


@dataclass(frozen=True)
class Score:
    """`score` counts all items; `covered_score` only in-vocabulary ones, and is NaN if none is."""

    name: str
    task: str
    metric: str
    score: float
    covered_score: float
    coverage: float
    items: int
    languages: str


class Scorer:
    """Scores `embedding` on `test_set`. Each task's method yields its primary score first."""

    def __init__(self, embedding: Embedding, test_set: EvaluationSet) -> None:
        self._embedding, self._set, self._items = embedding, test_set, test_set.items
        self._languages = test_set.languages or (embedding.default_language,)
        self._ratings = np.array([item.value for item in test_set.items], np.float64)

    def compute_scores(self) -> Iterator[Score]:
        task = "similarity" if self._set.task in ("entity", "sts") else self._set.task
        yield from getattr(self, f"_score_{task}")()

    def _score_similarity(self) -> Iterator[Score]:
        if is_sts := self._set.task == "sts":
            left, right, covered = self._embed_columns()
            cosines = _multiply_rows(left, right)
        else:
            cosines, covered = self._compute_cosines(self._make_pairs())
        is_semeval = "semeval" in self._set.name.lower() and not is_sts
        compute = _compute_semeval if is_semeval else _compute_spearman
        scores = compute(cosines, self._ratings), compute(cosines[covered], self._ratings[covered])
        yield self._build_score("SemEval" if is_semeval else "Spearman", scores, covered)

    def _score_ranking(self) -> Iterator[Score]:
        """Average over the seeds. One without a correlation counts as 0, or as not covered."""
        cosines, covered = self._compute_cosines(pairs := self._make_pairs())
        seeds = np.array([seed for seed, _ in pairs])
        groups = seeds == np.unique(seeds)[:, None]
        overall, partial = (
            np.array([_compute_spearman(cosines[mask], self._ratings[mask]) for mask in masks])
            for masks in (groups, groups & covered)
        )
        scores = _average(np.nan_to_num(overall)), _average(partial[~np.isnan(partial)])
        yield self._build_score("Spearman per seed", scores, covered)

    def _score_analogy(self) -> Iterator[Score]:
        """Score 3CosAdd, as gensim does.

        Case is ignored: a word has its most frequent variant's vector, and any variant is correct.
        """
        language, ids = self._languages[0], dict[str, int]()
        distinct = dict.fromkeys(word for item in self._items for word in item.words)
        words = {w: ids.setdefault(fold_case(clean_name(w), language), len(ids)) for w in distinct}
        questions = np.array([[words[word] for word in item.words] for item in self._items])
        terms = self._embedding.vocabulary(language, ANALOGY_VOCABULARY_SIZE)
        names = (fold_case(term.partition(":")[2], language) for term in terms)
        term_words = np.array([ids.get(name, -1) for name in names], np.int64)
        covered = np.asarray(np.isin(questions, term_words).all(axis=1))
        credit = np.zeros(len(questions))
        if covered.any():
            vectors = self._embedding.vectors(terms)
            credit[covered] = _solve_analogies(questions[covered], vectors, term_words)
        yield self._average_credit(credit, covered)

    def _score_choice(self) -> Iterator[Score]:
        """An unknown phrase scores as its best word, and an n-way tie earns 1/n."""
        credit, covered = [], []
        for (target, *candidates), answer in self._items:
            keys = [self._make_key(candidate, -1) for candidate in candidates]
            words = [self._embedding.words(key) or [key] for key in keys]
            pairs = [(self._make_key(target, 0), word) for group in words for word in group]
            cosines, known = self._compute_cosines(pairs)
            starts = np.cumsum([0, *map(len, words[:-1])])
            best = np.fmax.reduceat(np.where(known, cosines, np.nan), starts)  # NaN: no known word
            tied = np.nan_to_num(best) == np.nan_to_num(best).max()
            credit.append(tied[int(answer)] / tied.sum())
            covered.append(not np.isnan(best).any())
        yield self._average_credit(np.array(credit), np.array(covered))

    def _score_translation(self) -> Iterator[Score]:
        """Yield P@1 on words without an identically spelled translation, then on all words."""
        expected: dict[str, set[str]] = {}
        for word, translation in self._make_pairs():
            expected.setdefault(word, set()).add(_fold_name(translation))
        answers = self._embedding.translate(list(expected), self._languages[1])
        covered = np.array([answer is not None for answer in answers])
        pairs = zip(answers, expected.values(), strict=True)
        credit = np.array([key is not None and _fold_name(key) in names for key, names in pairs])
        differs = np.array([_fold_name(key) not in names for key, names in expected.items()])
        yield self._average_credit(credit[differs], covered[differs], "P@1")
        yield self._average_credit(credit, covered, "P@1", " (all words)")

    def _score_bitext(self) -> Iterator[Score]:
        """Score the share of source texts whose nearest target text is their translation."""
        left, right, covered = self._embed_columns()
        translations = np.array([item.words[1] for item in self._items], object)  # some may repeat
        is_correct = translations[find_nearest(left, right, 1)[0][:, 0]] == translations
        yield self._average_credit(is_correct & covered, covered)

    def _score_linking(self) -> Iterator[Score]:
        """Yield the accuracy on mentions with an article, then on those that must stay unlinked."""
        titled, untitled = [], []  # per mention: whether it is correct, and whether it is covered
        resolve_entity = self._embedding.resolve_entity
        for text in self._set.texts:
            language = text.language or self._languages[0]
            answers = self._embedding.link(text.text, language, text.spans)
            for title, answer in zip(text.titles, answers, strict=True):
                if title is None:
                    untitled.append((answer is None, True))
                elif entity := resolve_entity(_make_entity_key(title, language)):
                    titled.append((bool(answer and entity == resolve_entity(answer)), True))
                else:
                    titled.append((False, False))
        for suffix, outcomes in (("", np.array(titled)), (" (no article)", np.array(untitled))):
            if len(outcomes):
                yield self._average_credit(outcomes[:, 0], outcomes[:, 1], suffix=suffix)

    def _make_key(self, word: str, column: int) -> str:
        make_key = _make_entity_key if self._set.task in ("entity", "ranking") else canonicalise_key
        return make_key(word, self._languages[column])

    def _make_pairs(self) -> list[tuple[str, str]]:
        return [(self._make_key(a, 0), self._make_key(b, -1)) for (a, b), _ in self._items]

    def _compute_cosines(self, pairs: Sequence[tuple[str, str]]) -> tuple[Values, Mask]:
        """Return each pair's cosine (0 if a key is unknown), and a mask of fully known pairs."""
        rows: dict[str, int] = {}
        left, right = np.array([[rows.setdefault(k, len(rows)) for k in pair] for pair in pairs]).T
        vectors = normalise_rows(self._embedding.vectors(list(rows)))
        known = np.asarray(vectors.any(axis=1))
        return _multiply_rows(vectors[left], vectors[right]), known[left] & known[right]

    def _embed_columns(self) -> tuple[Floats, Floats, Mask]:
        """Return both columns' unit text vectors, and a mask of pairs where both are nonzero."""
        texts = {column: [item.words[column] for item in self._items] for column in (0, -1)}
        embed = self._embedding.embed
        left, right = (normalise_rows(embed(texts[n], self._languages[n])) for n in texts)
        return left, right, np.asarray(left.any(axis=1) & right.any(axis=1))

    def _average_credit(
        self, credit: Values, covered: Mask, metric: str = "accuracy", suffix: str = ""
    ) -> Score:
        """Score by the mean of `credit`, which is in [0, 1] for each item."""
        scores = _average(credit), _average(credit[covered])
        return self._build_score(metric, scores, covered, suffix)

    def _build_score(
        self, metric: str, scores: tuple[float, float], covered: Mask, suffix: str = ""
    ) -> Score:
        values = float(np.nan_to_num(scores[0])), scores[1], _average(covered), len(covered)
        name, languages = self._set.name + suffix, "-".join(self._languages)
        return Score(name, self._set.task, metric, *values, languages)


def _make_entity_key(title: str, language: str) -> str:
    """Return the key of the article `title` in `language`, unless `title` is an entity key."""
    is_title = split_key(title).scheme == "term"
    return make_article_key(language, title) if is_title else canonicalise_key(title, language)


def _fold_name(key: str) -> str:
    _, language, name = split_key(key)
    return fold_case(name, language)


def _multiply_rows(left: Floats, right: Floats) -> Values:
    """Return the rows' dot products, rounded so that rounding errors do not break ties."""
    return np.asarray(np.einsum("ij,ij->i", left, right, dtype=np.float64).round(6))


def _average(values: Values) -> float:
    return float(values.mean()) if len(values) else math.nan


def _compute_pearson(a: Values, b: Values) -> float:
    is_defined = len(a) >= 3 and np.ptp(a) and np.ptp(b)
    return float(np.corrcoef(a, b)[0, 1]) if is_defined else math.nan


def _compute_spearman(a: Values, b: Values) -> float:
    return _compute_pearson(_rank_values(a), _rank_values(b))


def _rank_values(values: Values) -> Values:
    """Rank `values`, averaging ties. Importing scipy's `rankdata` is slower than most scoring."""
    _, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.cumsum(counts) - (counts - 1) / 2)[indices]


def _compute_semeval(a: Values, b: Values) -> float:
    """Return the harmonic mean of the Pearson and Spearman correlations, or 0 if one is <= 0."""
    pearson, spearman = _compute_pearson(a, b), _compute_spearman(a, b)
    return 0.0 if min(pearson, spearman) <= 0 else 2 * pearson * spearman / (pearson + spearman)


def _solve_analogies(questions: Longs, terms: Floats, term_words: Longs) -> Mask:
    """Mark the `questions`, which are (n, 4) word ids, whose nearest of `terms` is their last word.

    `term_words` has each term's word id or -1. A set has few distinct words, so their cosines with
    the terms are computed once and summed. An upper bound prunes the blocks of terms that cannot
    reach the expected answer's score.
    """
    ids, first_terms = np.unique(term_words, return_index=True)
    words = np.zeros((ids[-1] + 1, terms.shape[1]), np.float32)
    words[ids[ids >= 0]] = normalise_rows(terms[first_terms[ids >= 0]])
    a, b, c, d = questions.T
    best_scores = np.einsum("ij,ij->i", words[b] - words[a] + words[c], words[d]) - 1e-4
    answers = np.full(len(questions), -1, np.int64)
    for block in iter_blocks(len(terms), _BLOCK_SIZE):
        plus = words @ normalise_rows(terms[block]).T
        minus = -plus
        in_set = np.flatnonzero(term_words[block] >= 0)
        for cosines in (plus, minus):  # exclude the question's own words
            cosines[term_words[block][in_set], in_set] = -np.inf
        highest = plus.max(axis=1)
        active = np.flatnonzero(highest[b] + minus.max(axis=1)[a] + highest[c] > best_scores)
        scores = plus[b[active]] + minus[a[active]] + plus[c[active]]
        winners = scores.argmax(axis=1)
        top_scores = scores[np.arange(len(active)), winners]
        is_better = top_scores > best_scores[active]
        best_scores[active[is_better]] = top_scores[is_better]
        answers[active[is_better]] = term_words[block][winners[is_better]]
    return np.asarray(answers == d)
