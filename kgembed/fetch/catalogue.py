"""Resolves names such as `dewiki` to the newest downloads, and builds the next command."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from kgembed.core.errors import InputError
from kgembed.fetch.transfer import Download, DownloadError, download, read_page
from kgembed.io.streams import read_resource
from kgembed.language.languages import get_wikimedia_code

log = logging.getLogger(__name__)

CATALOGUE = read_resource("downloads.toml")

_TABLES = ("langlinks.sql.gz", "page_props.sql.gz")
_SITEINFO = "siteinfo-namespaces.json.gz"
_ARTICLES = ("pages-articles.xml.bz2", "pages-articles-multistream.xml.bz2")
_MAX_DUMP_LAG_MONTHS = 1  # behind a content export, which is twice as large to download
_MAX_DATES = 4  # the newest runs are often unfinished
_MAX_WIKIDATA_DATES = 12  # most of its dates have only RDF or lexemes
_WIKIDATA_CHECKSUMS = re.compile(r'href="(?:\./)?(wikidata-\d{8}-sha1sums\.txt)')
_DATE_LINK = re.compile(r'href="(?:\./)?(\d{4}-?\d\d-?\d\d)/"')
# A name has no slash, which prevents path traversal by the server.
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{40,64}) [ *](?:\./)?(\w[\w.-]*)\r?$", re.MULTILINE)


class FetchedInput(NamedTuple):
    """A downloaded input: the option of `expand` that takes it, its path and its language."""

    option: Literal["--init", "--dump", "--wordnet", "--wikidata"]
    path: Path
    language: str = "en"


def fetch(
    names: Sequence[str], output: Path, mirror: str | None = None, contact: str = ""
) -> list[FetchedInput]:
    """Download each input in `names` into the directory `output`.

    `mirror` replaces Wikimedia's server, and `contact` is the user's address for either of them.
    """
    server = DumpServer((mirror or CATALOGUE["wikimedia"]).rstrip("/"), contact)
    # Resolve all names first, so that a typo is reported before hours of downloading.
    inputs = dict(_resolve_name(name.lower(), output, server) for name in names)
    for file in chain.from_iterable(inputs.values()):
        download(file)
    return list(inputs)


def build_expand_arguments(
    fetched: Sequence[FetchedInput], init_rows: int | None = None
) -> list[str]:
    """Return the `expand` command for `fetched`, with VECTORS or DUMP for a missing input."""
    inits = [item for item in fetched if item.option == "--init"]
    sources = [item for item in fetched if item.option != "--init"]
    arguments = ["kgembed", "expand", *([] if inits else ["--init", "VECTORS"])]
    for item in (*inits, *sources):
        is_default_init = [item] == inits[:1] and item.language == "en"
        omits_language = is_default_init or item.option in ("--wordnet", "--wikidata")
        prefix = "" if omits_language else f"{item.language}="
        arguments += [item.option, f"{prefix}{item.path}"]
    if any(item.option == "--wikidata" for item in sources):
        named = (item.language for item in fetched if item.option in ("--init", "--dump"))
        languages = ",".join(dict.fromkeys([*([] if inits else ["en"]), *named]))
        arguments += ["--wikidata-articles-only", "--languages", languages]
    if not sources and len(inits) < 2:
        arguments += ["--dump", "DUMP"]
    return [*arguments, "--init-rows", str(init_rows)] if init_rows else arguments


def _resolve_name(
    name: str, output: Path, server: DumpServer
) -> tuple[FetchedInput, list[Download]]:
    if name == "wordnet":
        directory = output / "nltk_data"
        return FetchedInput("--wordnet", directory), list(_find_wordnets(directory / "corpora"))
    if entry := CATALOGUE["vectors"].get(name):
        file = Download(entry["url"], output / entry["file"], entry.get("checksum", ""))
        return FetchedInput("--init", file.path), [file]
    if name.startswith("fasttext-"):
        language = get_wikimedia_code(name.removeprefix("fasttext-"))
        if not language or language not in CATALOGUE["fasttext_languages"].split():
            remedy = "for those that it has, see https://fasttext.cc/docs/en/crawl-vectors.html"
            raise InputError(f"{name!r}: fastText has no vectors of that language; {remedy}")
        url = CATALOGUE["fasttext_by_language"].format(language=language)
        file = Download(url, output / url.rpartition("/")[2])
        return FetchedInput("--init", file.path, language), [file]
    if dated := re.fullmatch(r"wikidata(?:-([0-9]{8}))?", name):
        file = server.find_wikidata(dated[1] or "", output)
        return FetchedInput("--wikidata", file.path), [file]
    wiki = re.fullmatch(r"([a-z_-]+)wiki(?:-([0-9]{8}))?", name)
    # Any language may have a Wikipedia by now, so the server decides.
    if wiki and (language := wiki[1].replace("_", "-")) == get_wikimedia_code(language):
        database = CATALOGUE["databases"].get(language, language.replace("-", "_") + "wiki")
        files = server.find_dump_files(database, wiki[2] or "", output)
        return FetchedInput("--dump", files[0].path.parent, language), files
    raise InputError(
        f"{name!r} is nothing that can be fetched; name a Wikipedia (dewiki, dewiki-20260101), "
        f"wikidata, wordnet, or vectors ({', '.join(CATALOGUE['vectors'])}, fasttext-LANG)"
    )


def _find_wordnets(directory: Path) -> Iterator[Download]:
    """NLTK repacks its zips at times, so their checksums come from its index."""
    server = CATALOGUE["wordnet"]["server"]
    index = read_page(f"{server}/index.xml")
    for name in CATALOGUE["wordnet"]["packages"]:
        entry = re.search(rf'<package(?=[^>]* id="{re.escape(name)}")[^>]* checksum="(\w+)"', index)
        if not entry:
            raise DownloadError(f"{server}/index.xml: does not list {name}; try again later")
        url = f"{server}/packages/corpora/{name}.zip"
        yield Download(url, directory / f"{name}.zip", f"md5:{entry[1]}")


class DumpServer:
    """Wikimedia's server or a mirror. Only this server gets `contact`, in the User-Agent."""

    def __init__(self, url: str, contact: str) -> None:
        self.url, self.contact = url, contact
        if not re.fullmatch(r"https?://[\w.\[\]:-]+(/[!-~]*)?", url, re.ASCII):
            raise InputError(f"{url}: is not a web address; give --mirror https://HOST/PATH")
        if not re.fullmatch(r"[ -~]{0,200}", contact) or set(contact) & set("()\\"):
            expected = "an e-mail or web address, in ASCII without brackets"
            raise InputError(f"--contact takes {expected}, not {contact!r}")

    def find_dump_files(self, wiki: str, date: str, output: Path) -> list[Download]:
        """Return the tables and articles of `wiki` from `date` ('' for the newest)."""
        tables: list[Download] = []
        dump: list[Download] = []
        min_export_month = 0
        for url, day in self._iter_runs(wiki, date, _MAX_DATES):
            stem = f"{wiki}-{day}"
            files = self._list_files(url, f"{stem}-sha1sums.txt", "sha1", output / stem)
            by_name = {file.path.name.removeprefix(f"{stem}-"): file for file in files}
            if all(name in by_name for name in _TABLES):
                found = [by_name[name] for name in (*_TABLES, _SITEINFO) if name in by_name]
                tables = tables or found
                if articles := [by_name[name] for name in _ARTICLES if name in by_name]:
                    dump = [*found, articles[0]]
                    min_export_month = _count_months(day) + _MAX_DUMP_LAG_MONTHS + 1
                    break
        try:
            shards = self._find_shards(wiki, date, output, min_export_month)
        except DownloadError as error:
            if not dump:
                raise
            log.warning(f"Cannot check for a newer content export of {wiki}: {error}")
            return dump
        if not (shards or dump):
            raise self._make_missing_error(f"dump of {wiki}", date, wiki)
        if not shards:
            return dump
        if not tables:
            log.warning(f"{self.url} has no langlinks table of {wiki}; getting only its articles")
        # Page ids are stable, so the tables of another date still apply.
        return [t._replace(path=shards[0].path.with_name(t.path.name)) for t in tables] + shards

    def find_wikidata(self, date: str, output: Path) -> Download:
        """Return the JSON dump of all entities in gzip, which is larger than bzip2 but faster."""
        for url, _ in self._iter_runs("wikidatawiki/entities", date, _MAX_WIKIDATA_DATES):
            # A file may have a later date than its directory.
            for checksums in _WIKIDATA_CHECKSUMS.findall(read_page(url, self.contact)):
                for file in self._list_files(url, checksums, "sha1", output):
                    if file.path.name.endswith("-all.json.gz"):
                        return file
        raise self._make_missing_error("JSON dump of Wikidata", date, "wikidatawiki/entities")

    def _make_missing_error(self, name: str, date: str, listing: str) -> DownloadError:
        url, requested = self.url, f"{name} from {date}" if date else name
        remedy = f"see {url}/{listing}/ for what there is, or choose another server with --mirror"
        return DownloadError(f"{url}: has no finished {requested}; {remedy}")

    def _iter_runs(self, wiki: str, date: str, limit: int) -> Iterator[tuple[str, str]]:
        """Yield the URL and date of each recent dump run. Some mirrors have a `dumps/` prefix."""
        for url in (f"{self.url}/{wiki}/", f"{self.url}/dumps/{wiki}/"):
            yield from ((f"{url}{day}/", day) for day in self._list_dates(url, date, limit))

    def _find_shards(self, wiki: str, date: str, output: Path, min_month: int) -> list[Download]:
        """Return the shards of the newest finished content export from `min_month` on."""
        # On such a mirror, `other/` is beside `dumps/`.
        for root in dict.fromkeys((self.url, re.sub(r"(?<!/)/dumps$", "", self.url))):
            url = f"{root}/other/mediawiki_content_current/{wiki}/"
            for day in self._list_dates(url, date and f"{date[:4]}-{date[4:6]}-{date[6:]}"):
                if _count_months(day) < min_month:
                    break
                shard_url, directory = f"{url}{day}/xml/bzip2/", output / f"{wiki}-{day}"
                files = self._list_files(shard_url, "SHA256SUMS", "sha256", directory)
                if shards := [file for file in files if file.url.endswith(".xml.bz2")]:
                    return shards
        return []

    def _list_dates(self, url: str, date: str, limit: int = _MAX_DATES) -> list[str]:
        found = {date} if date else set(_DATE_LINK.findall(read_page(url, self.contact)))
        return sorted(found, reverse=True)[:limit]

    def _list_files(self, url: str, checksums: str, algorithm: str, output: Path) -> list[Download]:
        """Return the files in the checksum list `checksums`, which lists only finished files."""
        return [
            Download(url + name, output / name, f"{algorithm}:{digest}", self.contact)
            for digest, name in _CHECKSUM_LINE.findall(read_page(url + checksums, self.contact))
        ]


def _count_months(date: str) -> int:
    """Return the months from year 0 to `date`, which is `20260101` or `2026-01-01`."""
    digits = date.replace("-", "")
    return 12 * int(digits[:4]) + int(digits[4:6])
