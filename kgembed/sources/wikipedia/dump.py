"""Finds the files of one wiki's dump, and detects its language."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kgembed.core.errors import InputError
from kgembed.io.streams import StrPath
from kgembed.language.languages import WIKIPEDIA_LANGUAGES, check_language, get_wikimedia_code
from kgembed.sources.wikipedia.pages import Header, read_header
from kgembed.sources.wikipedia.site import Site, read_siteinfo
from kgembed.sources.wikipedia.sql import read_table_header

_CODEC_SUFFIX = r"(?:\.(?:gz|bz2|xz|zst|zip))?"
_SHARD = re.compile(rf"[^.].*\.xml(?:-p\d+p\d+)?{_CODEC_SUFFIX}", re.IGNORECASE)
_WIKI = re.compile(r"([a-z_-]*?[a-z])(wik(?:i[a-z]*|tionary))(?![a-z])")
_DATE = re.compile(r"(?<=-)20\d\d-?\d\d-?\d\d(?=[-.])")
_NOT_ARTICLES = re.compile(r"-(?:stub-|abstract|pages-logging)|-rss\.xml$")
_PAGES_FILE = re.compile(r"(.*)-pages-(articles|meta-current|meta-history)(-multistream)?(\d*)\.")


@dataclass(frozen=True)
class Dump:
    """The XML shards of one wiki, and the SQL tables found in the same directory."""

    site: Site
    shards: tuple[Path, ...]
    langlinks: Path | None = None
    page_props: Path | None = None

    @property
    def language(self) -> str:
        return self.site.language

    @property
    def files(self) -> tuple[Path, ...]:
        """The shards and tables. The content of a siteinfo file is in `site`."""
        return (*self.shards, *filter(None, (self.langlinks, self.page_props)))


class _Wiki(NamedTuple):
    language: str
    project: str  # `wiki` is Wikipedia


def find_dump(path: StrPath, language: str | None = None) -> Dump:
    """Describe the dump at `path`, a file or a directory of shards. Only headers are read."""
    path = Path(path)
    shards = _list_shards(path) if path.is_dir() else [path]
    headers = [read_header(shard) for shard in shards]
    languages = set(map(partial(_detect_language, path, language), shards, headers))
    if len(languages) > 1:
        raise InputError(
            f"{path}: holds dumps of several wikis ({', '.join(sorted(languages)[:5])}); "
            "give each with a --dump of its own"
        )
    language = languages.pop()
    named_wiki = _parse_wiki(headers[0].database) or _parse_wiki(shards[0].name)
    wiki = _Wiki(language, named_wiki.project if named_wiki else "wiki")
    if siteinfo := _find_sibling(shards[0], wiki, "siteinfo-namespaces.json"):
        site = read_siteinfo(siteinfo, language, headers[0].namespaces)
    else:
        site = Site.from_language(language, headers[0].namespaces)
    tables = (_find_table(shards[0], wiki, name) for name in ("langlinks", "page_props"))
    return Dump(site, tuple(shards), *tables)


def _list_shards(directory: Path) -> list[Path]:
    files = (file for file in directory.iterdir() if _SHARD.fullmatch(file.name))
    shards = [file for file in files if not _NOT_ARTICLES.search(file.name)]
    if not shards:
        raise InputError(f"{directory}: holds no .xml or .xml.bz2 file; give the dump's path")
    dates = sorted({date for shard in shards for date in _DATE.findall(shard.name)})
    if len(dates) > 1:
        raise InputError(
            f"{directory}: holds dumps of several dates ({', '.join(dates)}); "
            "give one file, or a directory with the shards of one dump"
        )
    # Natural sort order, so that shard 10 follows shard 9.
    shards.sort(key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(12), file.name))
    return _drop_duplicate_variants(shards)


def _drop_duplicate_variants(shards: list[Path]) -> list[Path]:
    """Keep one of the variants in which Wikimedia publishes the same articles.

    Prefer `articles` to `meta-current` to `meta-history`, then a single file to numbered shards.
    """
    matches = ((shard, _PAGES_FILE.match(shard.name)) for shard in shards)
    variants = {shard: (m[1], m[2], bool(m[4]), bool(m[3])) for shard, m in matches if m}
    preferred = {variant[0]: variant for variant in sorted(variants.values(), reverse=True)}
    duplicates = {shard for shard, variant in variants.items() if variant != preferred[variant[0]]}
    return [shard for shard in shards if shard not in duplicates]


def _parse_wiki(name: str) -> _Wiki | None:
    """Parse the wiki from a file or database `name`, such as `zh_yuewiki-latest.xml`."""
    match = _WIKI.match(name.lower())
    language = get_wikimedia_code(match[1]) if match else None
    return _Wiki(language, match[2]) if match and language in WIKIPEDIA_LANGUAGES else None


def _detect_language(path: Path, override: str | None, shard: Path, header: Header) -> str:
    if header.database == "wikidatawiki":
        raise InputError(
            f"{shard}: is Wikidata's XML export, which holds no articles; "
            "give Wikidata's JSON dump (latest-all.json.gz) with --wikidata"
        )
    if override:
        return check_language(override)
    # The database comes first: simplewiki says xml:lang="en", and nowiki "nb".
    database, file = _parse_wiki(header.database), _parse_wiki(shard.name)
    declared = database.language if database else get_wikimedia_code(header.language)
    named = file.language if file else None
    if declared and named and declared != named and (database or named != "simple"):
        raise InputError(
            f"{shard}: its header says the language is {declared}, but its name says {named}; "
            f"say which is right, as in --dump {named}={path}"
        )
    if language := named or declared:
        return language
    raise InputError(f"{shard}: declares no language; give it, as in --dump en={path}")


def _find_sibling(shard: Path, wiki: _Wiki, suffix: str) -> Path | None:
    """Find the file of `wiki` with `suffix` next to `shard`: of the same date, else the newest."""
    pattern = re.compile(rf"(?:[^.].*[-.])?{re.escape(suffix)}{_CODEC_SUFFIX}")
    files = (file for file in shard.parent.iterdir() if pattern.fullmatch(file.name))
    files = (file for file in files if _parse_wiki(file.name) in (wiki, None))
    date = _DATE.findall(shard.name)
    return max(files, key=lambda file: (_DATE.findall(file.name) == date, file.name), default=None)


def _find_table(shard: Path, wiki: _Wiki, name: str) -> Path | None:
    if table := _find_sibling(shard, wiki, f"{name}.sql"):
        database, _ = read_table_header(table, name)
        if _parse_wiki(database) not in (wiki, None):
            raise InputError(
                f"{table}: is a table of {database}, but the dump is of {''.join(wiki)}; "
                f"replace it with the dump's own, or remove it"
            )
    return table
