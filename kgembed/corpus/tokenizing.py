"""The worker task that converts wikitext or plain text to a batch, with first sentences."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kgembed.core.arrays import Ids, Longs, Mask
from kgembed.core.keys import CATEGORY_PREFIX, make_wiki_prefix
from kgembed.core.strings import StringTable, pack_strings
from kgembed.corpus._tokens import drop_long_numbers, find_lead, intern_spans
from kgembed.corpus.batches import LINK, NONE, PAGE, TAG, Batch, Kind, LocalBatch, Rows, Tables
from kgembed.corpus.text_corpus import BREAK, ReadSettings
from kgembed.language.tokenizers import Tokenizer, choose_tokenizer, get_tokenizer
from kgembed.sources.wikipedia.article import Article, parse_article
from kgembed.sources.wikipedia.pages import Page
from kgembed.sources.wikipedia.site import Site

type ParsedPage = tuple[Page, Kind, Article]

_EMPTY = Article("", array("i"), [], [], [], [], False, False)

MAX_SENTENCE_LENGTH = 200  # characters
MAX_TOTAL_BYTES = 240_000_000  # of the first sentences of one wiki
_ENTRY_BYTES = 16  # a stored definition's row, text index and offset
_TERMINATORS = ".。।։۔።။"
# A full stop after a short word or number ends an abbreviation or an ordinal: `St.`, `3.`.
_SENTENCE_END = re.compile(rf"[{_TERMINATORS}](?:(?<!\.)|(?<=\w{{4}}\.)(?= [^a-z\d]))")

# Dates and pronunciations. Searching for the opener is much faster than running the pattern.
_PARENTHESES = (
    ("(", re.compile(r" \([^()]*+\)")),
    ("[", re.compile(r" \[[^\[\]]*+\]")),
    ("（", re.compile("（[^（）]*+）")),
)


@dataclass(frozen=True)
class Batcher:
    """Builds batches. It is small, since it is pickled with each task."""

    language: str
    settings: ReadSettings

    @property
    def tokenizer_name(self) -> str:
        return self.settings.tokenizer or choose_tokenizer(self.language)

    def load_tokenizer(self) -> Tokenizer:
        return get_tokenizer(self.tokenizer_name, self.language)

    def batch_texts(self, texts: Sequence[str]) -> LocalBatch:
        page = Page(NONE, "", "", "", 0)
        return self._build_batch((page, Kind.PLAIN_TEXT, _EMPTY._replace(text=t)) for t in texts)

    def batch_pages(self, site: Site, pages: Sequence[Page]) -> LocalBatch:
        return self._build_batch(_parse_page(page, site) for page in pages)

    def _build_batch(self, parsed_pages: Iterable[ParsedPage]) -> LocalBatch:
        # Each article is flattened at once, while its many small objects are in the CPU cache.
        rows, texts, sentences, foreign_keys, link_offsets = [], [], [], [], array("i")
        titles: list[str] = []
        is_selected = self.settings.is_language_selected
        for page, kind, article in parsed_pages:
            first = kind is Kind.ARTICLE and extract_first_sentence(article.text, page.title)
            rows.append((page.id, page.timestamp, NONE, NONE, kind, 0, 0))
            texts.append(article.text)
            sentences.append(f"{self.language}:{first}" if first else "")
            link_offsets += article.link_offsets
            targets = article.link_titles, article.other_links, article.categories
            titles += page.title, page.redirect, *map("\n".join, targets)
            keys = [make_wiki_prefix(c) + t for c, t in article.language_links if is_selected(c)]
            foreign_keys.append("\n".join(keys))
        tables, pages = Tables(), np.array(rows, PAGE)
        own_titles, redirects, *link_tags, category_tags = _make_tags(titles, 5, tables.titles)
        pages["title"][own_titles["page"]] = own_titles["target"]
        pages["redirect"][redirects["page"]] = redirects["target"]
        pages["sentence_length"] = (sentence_table := pack_strings(sentences)).get_lengths()
        # Concatenate the batch's pages, to avoid per-page overhead in each step.
        text = _Text("\n".join([*texts, ""]), self)
        starts = np.cumsum([0] + [len(page_text) + 1 for page_text in texts], dtype=np.int32)
        pages["length"] = np.diff(text.to_positions(starts))
        spans = np.reshape(link_offsets, (-1, 2)) + starts[link_tags[0]["page"], None]
        tokens = text.get_tokens(tables.spellings)
        links = text.make_links(np.concatenate(link_tags), spans, tables.names)
        (foreign_tags,) = _make_tags(foreign_keys, 1, tables.foreign_keys)
        return Batch(pages, tokens, links, category_tags, foreign_tags, sentence_table), tables


class _Text:
    """Tokenizes newline-terminated lines, and maps character offsets to token positions."""

    def __init__(self, text: str, batcher: Batcher) -> None:
        self._text = text
        # Card, account and phone numbers must not become keys.
        spans = drop_long_numbers(text, batcher.load_tokenizer().find_span_array(text))
        self._codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        line_ends = np.flatnonzero(self._codes == ord("\n")).astype(np.int32)
        line_words = np.diff(spans[:, 0].searchsorted(line_ends), prepend=0)
        line_words = line_words[line_words > 0]
        kept = line_words >= batcher.settings.min_paragraph_words
        self._spans = spans if kept.all() else spans[np.repeat(kept, line_words)]
        self._starts, self._ends = np.ascontiguousarray(self._spans.T)
        self._words_before_breaks = np.cumsum(line_words[kept])

    def get_tokens(self, spellings: StringTable) -> Ids:
        words = intern_spans(spellings, self._text, self._spans)
        return np.insert(words, self._words_before_breaks, BREAK)

    def to_positions(self, offsets: Ids) -> Longs:
        """Return the token position of the first word that ends after each of `offsets`."""
        words = np.searchsorted(self._ends, offsets, "right")
        return words + np.searchsorted(self._words_before_breaks, words, "right")

    def make_links(self, tags: Rows, spans: Ids, names: StringTable) -> Rows:
        """Return a link for each of `tags`, the first of which are at the character `spans`.

        "a bc\\nde fg" has the tokens a, bc, BREAK, de, fg.
        Its spans [2, 4] and [6, 10] ("bc" and "e fg") overlap the tokens [1, 2] and [3, 5].
        """
        links = np.zeros(len(tags), LINK)
        links["page"], links["target"], links["name"] = tags["page"], tags["target"], NONE
        text_links = links[: len(spans)]
        text_links["name"] = intern_spans(names, self._text, spans)
        starts, words = self.to_positions(spans[:, 0]), np.searchsorted(self._starts, spans[:, 1])
        ends = words + np.searchsorted(self._words_before_breaks, words)
        text_links["span"] = np.column_stack([starts, np.maximum(starts, ends)])
        previous = spans[:, 0] - 1  # -1 is the last newline
        previous -= self._codes[previous] == ord(" ")
        text_links["starts_sentence"] = np.isin(self._codes[previous], list(b".!?\n"))
        return links


def _parse_page(page: Page, site: Site) -> ParsedPage:
    if page.redirect:
        return page, Kind.SECTION_REDIRECT if page.is_section_redirect else Kind.REDIRECT, _EMPTY
    article = parse_article(page.text, site)
    if page.title.startswith(CATEGORY_PREFIX):  # only its parents and hidden flag are used
        kind = Kind.HIDDEN_CATEGORY if article.is_hidden_category else Kind.CATEGORY
        return page, kind, _EMPTY._replace(categories=article.categories)
    return page, Kind.DISAMBIGUATION if article.is_disambiguation else Kind.ARTICLE, article


def _make_tags(texts: list[str], column_count: int, table: StringTable) -> list[Rows]:
    """Add the non-empty lines of `texts` to `table`, and return the tags of each column.

    `texts` has `column_count` strings per page. In this order ids do not depend on the batches.
    """
    lines, counts = pack_strings(texts).split(b"\n")
    tags = np.empty(len(lines), TAG)
    tags["target"] = table.add_all(lines)
    cells = np.arange(len(texts), dtype=np.int32).repeat(counts)
    tags["page"], columns = np.divmod(cells, column_count)
    return [tags.compress(columns == column) for column in range(column_count)]


def extract_first_sentence(text: str, title: str) -> str:
    """Return the first sentence of an article's `text`, without parentheses; '' if it has none."""
    paragraph = find_lead(text, title, _TERMINATORS)[: 2 * MAX_SENTENCE_LENGTH]
    for opener, pattern in _PARENTHESES:
        if opener in paragraph:
            paragraph = pattern.sub("", paragraph)
    end = _SENTENCE_END.search(paragraph)
    sentence = paragraph[: end and end.end()].replace("  ", " ").strip()
    if len(sentence) > MAX_SENTENCE_LENGTH:
        return sentence[: MAX_SENTENCE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
    return sentence


def select_defined_pages(pages: Rows) -> Mask:
    """Mask the `pages` whose sentences fit into `MAX_TOTAL_BYTES`, the longest pages first."""
    order = np.argsort(-pages["length"], kind="stable")
    sizes = pages["sentence_length"][order].astype(np.int64)
    is_selected = np.zeros(len(pages), np.bool_)
    totals = np.cumsum(sizes + _ENTRY_BYTES * (sizes > 0))
    is_selected[order] = (sizes > 0) & (totals <= MAX_TOTAL_BYTES)
    return is_selected
