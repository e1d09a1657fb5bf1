from kgembed.core.arrays import Floats, Ids, Longs
from kgembed.corpus.text_corpus import Pages
from kgembed.training._step import Stepper

class PageTrainer:
    """Rows are the words, then from `first_entity` the entities.

    `keep_rates` has each row's probability of surviving subsampling.
    """

    def __init__(
        self, pages: Pages, keep_rates: Floats, first_entity: int, window: int, lead_word_count: int
    ) -> None: ...
    def train(self, stepper: Stepper, order: Ids) -> int:
        """Train on the pages in `order`, and return the word count after subsampling."""

def train_neighbours(
    stepper: Stepper,
    offsets: Longs,
    neighbours: Ids,
    weights: Floats | None,
    order: Ids,
    first_row: int = 0,
    max_neighbours: int = ...,
) -> None:
    """Train each node in `order` as the target of at most `max_neighbours` of its neighbours."""
