"""Scores spaces, plain vectors and other tools on published test sets."""

from collections.abc import Iterable, Sequence

from kgembed.core import progress
from kgembed.evaluation.embedding import Embedding, SpaceEmbedding, open_space_or_vectors
from kgembed.evaluation.scoring import Score, Scorer
from kgembed.evaluation.sets import EvaluationSet, Task, read_sets
from kgembed.io.streams import StrPath
from kgembed.language.languages import check_language
from kgembed.space import Space

__all__ = ["Embedding", "EvaluationSet", "Score", "Task", "evaluate", "read_sets", "score_sets"]
type Scored = Space | Embedding | StrPath


def evaluate(
    space: Scored,
    files: StrPath | Iterable[StrPath],
    *,
    task: Task | None = None,
    languages: Sequence[str] = (),
    exact: bool = False,
    init_lang: str = "en",
) -> list[Score]:
    """Score `space`, or a vector file in language `init_lang`, on test set files or directories.

    `task` and `languages` override detection. `exact` disables out-of-vocabulary look-up.
    """
    return score_sets(space, read_sets(files, task, languages), exact=exact, init_lang=init_lang)


def score_sets(
    space: Scored, sets: Sequence[EvaluationSet], *, exact: bool = False, init_lang: str = "en"
) -> list[Score]:
    """Like `evaluate`, for `sets` already loaded by `read_sets`."""
    if not isinstance(space, Space | Embedding):
        space = open_space_or_vectors(space, check_language(init_lang))
    embedding = SpaceEmbedding(space, exact) if isinstance(space, Space) else space
    tracked = progress.track_items("Scoring", sets, len(sets))
    return [score for test_set in tracked for score in Scorer(embedding, test_set).compute_scores()]
