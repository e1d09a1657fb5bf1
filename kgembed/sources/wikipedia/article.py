"""Parses a page's wikitext into its visible text, links and categories."""

import re
import unicodedata
from array import array
from itertools import filterfalse, pairwise
from typing import NamedTuple

from kgembed.core.keys import strip_qualifier
from kgembed.sources.wikipedia import markup
from kgembed.sources.wikipedia._prose import TextWriter
from kgembed.sources.wikipedia._simplify import simplify_wikitext
from kgembed.sources.wikipedia._titles import decode_text, parse_title
from kgembed.sources.wikipedia.site import NS_CATEGORY, NS_FILE, NS_MAIN, Site

_IMAGE_SIZE = re.compile(r"x?[\d.]+x?")
_IMAGE_SETTING = re.compile(r"\s*[^\s=]{1,20}=")
_LINK_PREFIXES = re.compile(r"^(?:[\w-]*+:(?=\S))+")
_CHUNK_LENGTH = 256  # characters; bounds the time that NFC takes to sort a long run of accents
_MAX_ACCENTS = 30  # on one letter, as in Unicode's stream-safe format


class Article(NamedTuple):
    """The parsed content of a page."""

    text: str
    link_offsets: array[int]  # the start and end of each link, in code points of `text`
    link_titles: list[str]
    other_links: list[str]  # from tables and templates, whose text is not rendered
    categories: list[str]
    language_links: list[tuple[str, str]]
    is_disambiguation: bool
    is_hidden_category: bool

    @property
    def links(self) -> list[tuple[int, int, str]]:
        """The start, end and title of each link in the text."""
        offsets = self.link_offsets
        return list(zip(offsets[::2], offsets[1::2], self.link_titles, strict=True))


def parse_article(text: str, site: Site) -> Article:
    """Parse the wikitext `text` of one page, in linear time."""
    renderer = _Renderer(site)
    renderer.render(simplify_wikitext(markup.expand_shorthands(text, site.language)), True)
    text, offsets = renderer.get_text(), renderer.link_offsets
    if renderer.has_possible_accents:
        text, offsets = _normalise_nfc(text, offsets)
    links = offsets, renderer.link_titles, renderer.other_links
    flags = "@disambiguation" in renderer.flags, "@hidden" in renderer.flags
    return Article(text, *links, list(renderer.categories), renderer.language_links, *flags)


class _Renderer(TextWriter):
    """Renders links and templates as text, and collects categories, language links and flags."""

    def __init__(self, site: Site) -> None:
        super().__init__(site.language, site.trail_letters)
        self.site = site
        self.categories: dict[str, None] = {}  # an ordered set
        self.language_links: list[tuple[str, str]] = []
        self.flags: set[str] = set()

    def render_link(self, raw_target: str, label: str | None) -> None:
        """Render `[[raw_target|label]]`; without a pipe, `label` is None."""
        is_complete = "{" not in raw_target  # else a template generates a part of it
        if not is_complete:
            self.collect_links(raw_target)
        raw_target = decode_text(raw_target).strip()
        target = raw_target.removeprefix(":")
        destination, name = self.site.resolve_target(target)
        is_active = target == raw_target  # a leading colon makes it a plain link
        if destination == NS_MAIN:
            start = len(self)
            if label:
                self.render(label)
            else:
                self.write(name if label is None else strip_qualifier(name))
            if is_complete:
                self.add_link(start, parse_title(name, self.site.language))
        elif destination == NS_FILE and is_active:
            self.render_caption(label or "")
        elif destination == NS_CATEGORY and is_active:
            if is_complete and (title := markup.get_category_title(name, self.site.language)):
                self.categories[title] = None
        elif isinstance(destination, str) and is_active:
            # A link to a section does not mean that the two articles have the same subject.
            if "#" not in name and (title := parse_title(name, destination)):
                self.language_links.append((destination, title))
        elif label:
            self.render(label)
        else:
            # An unknown prefix may be a closed wiki's, whose language links were never rendered.
            prefix = target.partition(":")[0].lower()
            is_unknown = is_active and destination is None and prefix not in markup.OTHER_PROJECTS
            if markup.FILE_NAME.search(name) or is_unknown:
                self.add_gap()
            else:
                name = _LINK_PREFIXES.sub("", name).partition("#")[0]
                self.write(name if label is None else strip_qualifier(name))

    def render_caption(self, label: str) -> None:
        """Render an image's caption: the last parameter in `label` that is not an option."""
        parameters = map("=".join, reversed(markup.split_parameters(f"|{label}")))
        if caption := next(filterfalse(self.is_option, parameters), None):
            self.write("\n")
            self.render(caption)
            self.write("\n")
        self.add_gap()

    def is_option(self, parameter: str) -> bool:
        text = decode_text(parameter).lower()
        if _IMAGE_SETTING.match(text):
            return True
        word = _IMAGE_SIZE.sub("", text).strip()
        is_nested = "[" in parameter or "{" in parameter
        return not is_nested and (not word or word in self.site.image_options)

    def expand_template(self, name: str, parameters: str, text: str, end: int) -> None:
        """Render the template that ends at `end` in `text`. Each of its `parameters` has a pipe."""
        name, rule = markup.find_rule(name, self.site.language)
        if rule is None:
            rule = self.choose_rule(name, parameters, text, end)
        if rule.startswith("@"):
            self.flags.add(rule)
        if rule in ("", "@disambiguation", "@hidden"):
            self.add_gap()
            self.collect_links(parameters)  # most templates need no parsing
            return
        values = markup.parse_parameters(parameters)
        if rule == "@link" and "1" in values:
            self.render_link(values.pop("1"), values.pop("2", None))
        elif rule == "@related":
            for key in markup.get_positional_keys(values):
                self.collect_links(f"[[{values.pop(key)}]]")
        if rule.startswith("@"):
            self.add_gap()
        else:
            self.render(markup.render_template(rule, values))
        self.collect_links("".join(values.values()))

    def choose_rule(self, name: str, parameters: str, text: str, end: int) -> str:
        """Guess the rule of an unknown template. Between sentences it is usually a note or box."""
        if self.is_muted or name.endswith(":") or not parameters:
            return ""
        is_word, starts_sentence = self.is_before_word(), self.is_before_sentence()
        is_inline = markup.is_mid_sentence(text, end) if starts_sentence else is_word
        values = markup.parse_parameters(parameters) if is_inline or is_word else {}
        if is_word and markup.get_positional_keys(values) == ["1"]:  # a styled word
            return markup.guess_rule(name, values, False)
        return markup.guess_rule(name, values, starts_sentence) if is_inline else ""

    def collect_links(self, text: str) -> None:
        was_muted, self.is_muted = self.is_muted, True
        self.render(text)
        self.is_muted = was_muted


def _normalise_nfc(text: str, offsets: array[int]) -> tuple[str, array[int]]:
    """Return `text` in NFC, and `offsets` adjusted to it."""
    if unicodedata.is_normalized("NFC", text):
        return text, offsets
    boundaries = {*range(0, len(text), _CHUNK_LENGTH), len(text), *offsets}
    splits = {index: _skip_accents(text, index) if index else 0 for index in boundaries}
    chunks, new_offsets = [], {0: 0}
    for start, end in pairwise(sorted(set(splits.values()))):
        chunks.append(unicodedata.normalize("NFC", text[start:end]))
        new_offsets[end] = new_offsets[start] + len(chunks[-1])
    return "".join(chunks), array("i", [new_offsets[splits[offset]] for offset in offsets])


def _skip_accents(text: str, offset: int) -> int:
    for letter in text[offset : offset + _MAX_ACCENTS]:
        continues_hangul = "\u1160" <= letter <= "\u11ff"
        if unicodedata.category(letter)[0] != "M" and not continues_hangul:
            break
        offset += 1
    return offset
