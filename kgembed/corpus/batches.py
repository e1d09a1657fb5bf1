"""Batches of pages as arrays of a few megabytes, the only form in which the text is stored."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgembed.core.arrays import Ids, Longs, Mask, build_offsets
from kgembed.core.strings import StringTable

type Rows = NDArray[np.void]
type PageGroups = tuple[Ids, Longs]  # CSR: ids, and the offset of each page

NONE = -1

PAGE = np.dtype(
    [
        ("id", np.int64),
        ("timestamp", np.int64),
        ("title", np.int32),
        ("redirect", np.int32),
        ("kind", np.uint8),
        ("length", np.int32),  # in tokens
        ("sentence_length", np.int16),  # in bytes of `Batch.sentences`
    ]
)
# `page` is an index into the batch. A link outside the running text has no name and an empty span.
LINK = np.dtype(
    [
        ("page", np.int32),
        ("target", np.int32),
        ("name", np.int32),
        ("span", np.int32, 2),
        ("starts_sentence", np.bool_),
    ]
)
TAG = np.dtype([("page", np.int32), ("target", np.int32)])


class Kind(IntEnum):
    """The type of a page or title."""

    MISSING = 0  # a title without a page, or a page that a newer one has replaced
    ARTICLE = 1
    PLAIN_TEXT = 2
    REDIRECT = 3
    DISAMBIGUATION = 4
    CATEGORY = 5
    HIDDEN_CATEGORY = 6
    SECTION_REDIRECT = 7


REDIRECTS = (Kind.REDIRECT, Kind.SECTION_REDIRECT)


class Tables:
    """The string tables that a batch's ids index."""

    def __init__(self) -> None:
        self.spellings, self.titles = StringTable(), StringTable()
        self.names = StringTable()  # the text of links
        self.foreign_keys = StringTable()  # articles in other languages


class Batch(NamedTuple):
    """Consecutive pages. `BREAK` follows each paragraph, so also each page that has words."""

    pages: Rows  # PAGE
    tokens: Ids
    links: Rows  # LINK
    categories: Rows  # TAG
    language_links: Rows  # TAG
    sentences: StringTable  # the first sentence of each page, as `de:Köln ist ...`

    def get_page_offsets(self) -> Longs:
        """Return each page's offset in `tokens`, shape (page_count + 1,)."""
        return np.append(0, np.cumsum(self.pages["length"]))

    def get_text_mask(self) -> Mask:
        """Return the mask of the pages that are trained on."""
        return np.isin(self.pages["kind"], (Kind.ARTICLE, Kind.PLAIN_TEXT))

    def group_tokens(self) -> PageGroups:
        return self.tokens, self.get_page_offsets()

    def group_links(self, values: Ids) -> PageGroups:
        """Group `values`, one per link, by page."""
        pages = self.links["page"]
        return values[np.argsort(pages, kind="stable")], build_offsets(pages, len(self.pages))


type LocalBatch = tuple[Batch, Tables]  # with its own string tables, as a worker builds it


class BatchFile(NamedTuple):
    path: Path
    match_path: Path  # of the names that a later pass finds in the batch
    pages: slice  # among the pages of all batches
