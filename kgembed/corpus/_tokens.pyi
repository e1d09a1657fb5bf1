from kgembed.core.arrays import Bytes, Ids, Integers, Longs
from kgembed.core.strings import StringTable
from kgembed.corpus.batches import PageGroups

def intern_spans(table: StringTable, text: str, spans: Ids) -> Ids:
    """Return `table.add(text[start:end])` for each row of `spans`, without creating the strings."""

def find_lead(text: str, title: str, terminators: str) -> str:
    """The first paragraph that names the subject, else the first. Captions may precede both.

    A paragraph is a line that ends in one of `terminators`.
    """

def has_long_number(text: str) -> bool:
    """Whether `text` has a run of more than eight digits, which may be written in groups."""

def drop_long_numbers(text: str, spans: Ids) -> Ids:
    """The sorted rows of start and end in `spans` that overlap no such run."""

def remap_ids(ids: Integers, mapping: Ids) -> Ids:
    """Return `mapping[ids]`, except that -1 stays -1."""

def add_counts(counts: Longs, ids: Ids) -> None:
    """Increment `counts[id]` for each of `ids` except -1."""

def count_pages(
    counts: Ids, first_page: int, pages: Longs, links: list[PageGroups], mentions: list[PageGroups]
) -> None:
    """Add the document frequencies of the ids on the batch's pages with the indices `pages`.

    A row of `counts` has the pages with that id in `links`, those with it only in `mentions`,
    and the last page that had it. `first_page` is the number of pages before the batch.
    """

def find_children(table: tuple[Ids, Bytes], parents: Ids, words: Ids, new_node: int = 0) -> Ids:
    """Return the trie node that each of `words` leads to from its node in `parents`, or 0.

    `table` has the edges, an open-addressing table of shape (n, 3) that must keep an empty row,
    and their Bloom filter of n bytes.
    With a nonzero `new_node`, missing nodes are inserted into it, and numbered from `new_node`.
    """

def select_spans(rows: Ids, token_count: int) -> Ids:
    """Greedily select non-overlapping `rows` (start, end, ...) in order; return their indices."""

def choose_senses(
    offsets: Ids, senses: Ids, titles: Ids, subjects: Ids, links: PageGroups, phrases: PageGroups, /
) -> Ids:
    """Resolve `phrases` to the page's own entity, else a sense in `links`, else the only sense.

    `offsets` and `senses` are a CSR table of each phrase's senses, most linked first. `titles` has
    the phrase of each entity's title, and `subjects` each page's entity. Unresolved ones are -1.
    """

def find_best_partners(
    tokens: Ids,
    offsets: Longs,
    sentences: Ids,
    positions: Ids,
    word_offsets: Ids,
    position_weight: float,
) -> Ids:
    """For each of `tokens`, the index of the most associated token in its translation, or -1.

    `sentences` has each token's sentence. `word_offsets` delimits each word's token indices in
    `positions`. Association is the squared cosine of two words' occurrences, and is lowered by
    `position_weight` times the difference of their relative positions.
    """
