"""The settings for reading a corpus, and the result: one language's text as integer arrays."""

from dataclasses import dataclass

from kgembed.core.arrays import Floats, Ids, Longs, Mask
from kgembed.core.errors import InputError
from kgembed.core.strings import StringTable

BREAK = -1  # the token after each paragraph, which no window crosses


@dataclass(frozen=True)
class ReadSettings:
    """User options. A count or tokenizer that is None is chosen from the size or language."""

    min_count: int | None = None  # occurrences that a word needs
    min_entity_count: int | None = None  # pages that must link to a page which the dump lacks
    min_paragraph_words: int = 1
    lowercase: bool = True
    tokenizer: str | None = None
    link_graph: bool = True
    link_mentions: bool = True  # generate links; the mention dictionary is built either way
    min_link_probability: float = 0.2  # of a name from which links are generated
    min_prior_probability: float = 0.01  # of a sense to which links are generated
    max_mention_length: int = 80  # characters
    languages: tuple[str, ...] | None = None  # whose language links are kept

    def __post_init__(self) -> None:
        for name in ("min_count", "min_entity_count", "min_paragraph_words", "max_mention_length"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise InputError(f"{name} is {count}; give 1 or more")
        for name in ("min_link_probability", "min_prior_probability"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise InputError(f"{name} is {value}; give a number from 0 to 1")

    def get_min_count(self, token_count: int) -> int:
        """Return `min_count`, or by `token_count`: 2 for a book, 5 for 1e7 and 15 for 1e9."""
        return self.min_count or max(2, round(token_count**0.25 / 12))

    def get_min_entity_count(self, token_count: int) -> int:
        """Return `min_entity_count`, or by `token_count`: 3 for 1e7 and 9 for 1e9."""
        return self.min_entity_count or max(2, round(token_count**0.25 / 20))

    def is_language_selected(self, language: str) -> bool:
        return self.languages is None or language in self.languages


@dataclass(frozen=True)
class Vocabulary:
    """The words, most frequent first, and their spellings in the text."""

    words: StringTable  # case-folded, unless lower-casing is off
    counts: Longs
    spellings: StringTable  # every spelling of those words, in no particular order
    spelling_words: Ids
    spelling_counts: Longs


@dataclass(frozen=True)
class Entities:
    """The articles, and the missing pages that are linked often enough, with their link graph."""

    titles: StringTable
    has_page: Mask
    counts: Longs  # editors' links to each
    link_offsets: Longs  # the undirected link graph as CSR, without loops or repeats
    link_neighbours: Ids


@dataclass(frozen=True)
class Pages:
    """The text. Page `p` is `tokens[token_offsets[p]:token_offsets[p + 1]]`."""

    tokens: Ids  # word ids and `BREAK`; words below `min_count` are omitted
    token_offsets: Longs
    entities: Ids  # each page's own entity, or -1 for plain text
    anchor_offsets: Longs
    anchors: Ids  # rows of start, end and entity; positions count from the page's first token


@dataclass(frozen=True)
class Mentions:
    """The mention dictionary: anchor texts as spelled, and their target entities."""

    names: StringTable
    link_probabilities: Floats  # of the pages that contain a name, the fraction that link it
    offsets: Longs  # name `n` has the senses `offsets[n]:offsets[n + 1]`, most linked first
    entities: Ids
    counts: Ids


@dataclass(frozen=True)
class TextCorpus:
    """One language's tokenized text, entities and mention dictionary.

    A page's anchors are sorted by start, do not overlap, and include the generated links.
    An anchor whose words are all below `min_count` is an empty span at their position.
    """

    language: str
    tokenizer: str
    vocabulary: Vocabulary
    entities: Entities
    pages: Pages
    anchor_counts: Longs  # for each entity
    mentions: Mentions
