"""Streams the articles, redirects and categories of an XML export, in constant memory."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from kgembed.core.errors import InputError
from kgembed.core.keys import CATEGORY_PREFIX
from kgembed.io.chunks import get_first_line
from kgembed.io.streams import StrPath, open_binary
from kgembed.sources.wikipedia._titles import parse_title
from kgembed.sources.wikipedia.site import NS_CATEGORY, NS_MAIN, Site

MAX_PAGE_BYTES = 16 << 20  # MediaWiki saves at most 2 MiB, which escaping can make 12
MAX_XML_DEPTH = 16
_CHUNK_BYTES = 1 << 16
_REMEDY = "give a Wikipedia XML dump, such as dewiki-latest-pages-articles.xml.bz2"
_NON_DIGITS = bytes(code for code in range(256) if code not in b"0123456789")
_REDIRECT = re.compile(r"\s*+#(?P<word>[^\s\[\]:#]{2,40}+)\s*+:?\s*+\[\[:?(?P<target>[^\[\]|\n]++)")
_SECTION = re.compile(r"(?<!&)#\s*\S")  # not the `#` of a character reference


class Page(NamedTuple):
    """An article, a redirect to the title `redirect`, or a category (its title has CATEGORY)."""

    id: int
    title: str
    redirect: str
    text: str
    timestamp: int  # the digits of the revision's time, as in 20240131235959; 0 if it has none
    is_section_redirect: bool = False  # the redirect's target is a section


class Header(NamedTuple):
    """An export's description of its wiki; an undeclared field is empty."""

    database: str
    language: str
    namespaces: list[tuple[str, int]]


def read_header(path: StrPath) -> Header:
    """Read the header of the export at `path`, from the start of the file only."""
    elements = _read_elements(path)
    root, first = next(elements), next(elements, Element(""))
    elements.close()
    host = re.match(r"https?://([a-z-]+)\.wikipedia\.org/", first.findtext("base", ""))
    database = first.findtext("dbname") or (f"{host[1]}wiki" if host else "")
    entries = ((n.text or "", n.get("key", "")) for n in first.iterfind("namespaces/namespace"))
    namespaces = [(name, int(key)) for name, key in entries if re.fullmatch(r"-?\d{1,9}", key)]
    return Header(database, root.get("xml:lang", ""), namespaces)


def read_pages(shard: StrPath, site: Site, threads: int = 1) -> Iterator[Page]:
    """Yield the articles, redirects and categories in `shard`, each with its newest revision."""
    for page in _read_elements(shard, threads):  # the root and the header have no revision
        revisions = page.findall("revision")
        if not revisions or not (title := _read_title(page, site)):
            continue
        revision = _select_newest_revision(revisions) if revisions[1:] else revisions[0]
        digits = page.findtext("id", "0").strip()
        if not digits.isdecimal() or len(digits) > 18:
            problem = f"page {title[:80]!r}: invalid id {digits[:20]!r}"
            raise InputError(f"{shard}, {problem}; download it again")
        text = revision.findtext("text", "")
        time = revision.findtext("timestamp", "").encode()
        timestamp = int(time.translate(None, _NON_DIGITS)[:14] or 0)
        # Schemas before 0.6 name a redirect's target in its text alone.
        declared, match = page.find("redirect"), _REDIRECT.match(text)
        if declared is None and not (match and _is_redirect(match["word"], text)):
            yield Page(int(digits), title, "", text, timestamp)
        elif not title.startswith(CATEGORY_PREFIX):
            target = "" if declared is None else declared.get("title", "")
            namespace, target = site.resolve_target(target or (match["target"] if match else ""))
            if namespace == NS_MAIN and (target := parse_title(target, site.language)):
                is_section = bool(match and _SECTION.search(match["target"]))
                yield Page(int(digits), title, target, "", timestamp, is_section)


def _is_redirect(word: str, text: str) -> bool:
    """Whether `#word` is a localised `#REDIRECT`. A list item is capitalised, or has siblings."""
    return word.lower() == "redirect" or not (word.istitle() or "\n#" in text)


def _read_title(page: Element, site: Site) -> str:
    """Return the normalised title of an article, redirect or category; '' for other pages."""
    title = page.findtext("title", "")
    prefix, colon, name = title.partition(":")
    # Schemas before 0.6 have no <ns>.
    namespace = page.findtext("ns") or str(site.get_namespace(prefix if colon else ""))
    if namespace == str(NS_MAIN):
        return parse_title(title, site.language)
    if namespace == str(NS_CATEGORY) and (name := parse_title(name, site.language)):
        return CATEGORY_PREFIX + name
    return ""


def _read_elements(path: StrPath, threads: int = 1) -> Generator[Element]:
    """Yield the root element, then each complete child; a long page loses its old revisions."""
    # A wrapper element exposes the partial tree without a Python callback per tag.
    builder = TreeBuilder()
    document = builder.start("document", {})
    parser = expat.ParserCreate()
    parser.buffer_text = True  # ElementTree's parser makes a string of each line and entity
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data

    def reject_doctype(*declaration: object) -> None:
        raise InputError(f"{path}: has a DOCTYPE, and XML entities are not read; {_REMEDY}")

    def parse_chunk(chunk: bytes) -> Element:
        try:
            parser.Parse(chunk, not chunk)
        except InputError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:  # or an unknown encoding
            _get_root(path, document)
            raise InputError(
                f"{path}, line {get_first_line(path) - 1 + parser.ErrorLineNumber}: the XML is "
                f"truncated or corrupt ({expat.ErrorString(parser.ErrorCode)}); "
                "download or copy it again"
            ) from error
        return _get_root(path, document)

    parser.StartDoctypeDeclHandler = reject_doctype
    with open_binary(path, threads) as stream:
        yield (root := parse_chunk(stream.read(_CHUNK_BYTES)))
        pending_bytes = 0
        while chunk := stream.read(_CHUNK_BYTES):
            parse_chunk(chunk)
            pending_bytes += len(chunk)
            if (len(root) and _drop_old_revisions(root[-1])) or len(root) > 1:
                pending_bytes = 0
            yield from root[:-1]
            del root[:-1]
            _check_limits(path, root, pending_bytes)
    yield from parse_chunk(b"")


def _select_newest_revision(revisions: list[Element]) -> Element:
    """Return the last of the `revisions` with the latest timestamp."""
    return max(reversed(revisions), key=lambda revision: revision.findtext("timestamp", ""))


def _get_root(path: StrPath, document: Element) -> Element:
    if (root := document.find("mediawiki")) is not None:
        return root
    if document.find("page") is None:
        raise InputError(f"{path}: is not a MediaWiki XML export; {_REMEDY}")
    raise InputError(
        f"{path}, line 1: pages without a <mediawiki> header, so only a fragment of a dump; "
        "give the whole file, or put <mediawiki> and </mediawiki> around the pages"
    )


def _drop_old_revisions(page: Element) -> bool:
    """Keep only the newest fully parsed revision of `page`; return whether any was dropped."""
    revisions = page.findall("revision")[:-1]
    if len(revisions) < 2:
        return False
    old = set(revisions) - {_select_newest_revision(revisions)}
    page[:] = [child for child in page if child not in old]
    return True


def _check_limits(path: StrPath, root: Element, pending_bytes: int) -> None:
    element, depth = root, 1
    while len(element) and depth <= MAX_XML_DEPTH:
        element, depth = element[-1], depth + 1
    if depth > MAX_XML_DEPTH:
        problem = f"XML nested deeper than the limit of {MAX_XML_DEPTH}"
    elif pending_bytes > MAX_PAGE_BYTES:
        problem = f"larger than the limit of {MAX_PAGE_BYTES >> 20} MiB"
    else:
        return
    title = root.findtext("page/title", "")[:80]
    raise InputError(f"{path}, page {title!r}: {problem}; remove that page from the file")
