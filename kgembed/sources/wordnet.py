"""Reads WordNet and the multilingual wordnets from an nltk_data directory."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from io import BufferedReader
from itertools import chain, repeat
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from kgembed.core.errors import InputError
from kgembed.io.streams import StrPath, convert_errors, decode_lines
from kgembed.language.languages import get_wikimedia_code, get_wikipedia_code
from kgembed.sources._names import make_name_key
from kgembed.sources.records import NAME, SAME_AS, Fact, FactColumns, Gloss, Record
from kgembed.sources.report import Languages, count_skipped, is_selected, require_records
from kgembed.sources.wikipedia.site import NS_MAIN, Site

type _Records = Iterator[Record | FactColumns]
type _File = Path | zipfile.Path

_PREFIXES = {b"3.0": "wn", b"3.1": "wn31"}  # other releases number their synsets differently
_VERSION = re.compile(rb"WordNet (\S+) Copyright")
_TABLE_NAME = re.compile(r"wn-([^-]+)-\W?(.+)\.tab")
_FILE_NAME = re.compile(r".*(wordnet|omw).*\.zip|wn-.+\.tab|(data|index)\.[a-z]+")
_OMW_PACKAGE = re.compile(r"(?:^|/)omw(?:-([0-9]+(?:\.[0-9]+)*))?(?:/|\.zip$)")
_MISTAGGED = {"arb": "arn"}  # all of Wiktionary's Arabic rows are tagged as Mapuche
_ROW = re.compile(r"(\d{8})-([nvars])\t([^\t]*)\t([^\t]*)")  # offset, part of speech, type, value
_TABLE_BATCH_COUNT = 4  # few enough that all start while English, the slowest task, is running
_FETCH_REMEDY = "get it with `kgembed fetch wordnet`"
_MARKUP_CHARACTER = re.compile(r"[+!?()（）\[\]{}<>|&%#*:~～$\\\ufffd']")
_CHARACTER_REFERENCE = re.compile(r"&(?:amp;)*+(#?\w{1,32};)")  # some are escaped repeatedly
_NOTE = re.compile(
    r"""
    ^[!?*]+ | \*$                       # marks an uncertain or coined lemma
    | \+\w{1,2}$                        # a suffix that marks the part of speech: 呼吸+する
    | ^a?\|[\w-]+\|\s                   # a reflexive pronoun: |se| abate
    | \|\s*+[a-z]{2,3}[:=].*            # interlanguage links: lynx|fr:lynx
    | \|$
    | [(（][^()（）]*+[)）] | \{\{[^{}]*+}} | ''[^']++'' | <!--[^<>]*+>
    | </?(?:su[bp]|big|small|[bi])>
    | (?<!\[)\[[^][]*+](?!]) | [][]     # a note in single brackets; a link keeps its text
    """,
    re.VERBOSE,
)
# Alternatives, a link to a section, a placeholder, or a part of broken markup. `C#` is a name.
_RESIDUE = re.compile(r"[()（）{}<>|~～\\\ufffd]|''|#\S|\$\$|GAP!")


def read_wordnet(directory: StrPath, languages: Languages = None) -> Iterator[Record]:
    """Yield WordNet's synsets and relations, and their lemmas and definitions in `languages`."""
    parts = (part for read in make_wordnet_readers(directory, languages) for part in read())
    records = (
        map(Fact, p.subjects, repeat(NAME), p.objects) if isinstance(p, FactColumns) else [p]
        for p in parts
    )
    return require_records(chain.from_iterable(records), directory, _FETCH_REMEDY)


def make_wordnet_readers(directory: StrPath, languages: Languages) -> list[Callable[[], _Records]]:
    """Return picklable readers: one for the English databases, then one per batch of tables."""
    read = partial(_read_part, Path(directory).absolute(), languages)  # workers have another cwd
    return [partial(read, batch) for batch in (None, *range(_TABLE_BATCH_COUNT))]


def find_wordnet_files(directory: StrPath) -> list[Path]:
    """List the WordNet files in `directory`, which may hold gigabytes of other nltk data."""
    if not Path(directory).is_dir():
        raise InputError(f"{directory}: is not a directory; give nltk_data, or {_FETCH_REMEDY}")
    releases = {}  # (1, 4) for `corpora/omw-1.4.zip` or a file of that package
    for path in sorted(Path(directory).rglob("*")):
        if _FILE_NAME.fullmatch(path.name) and path.is_file():
            omw = _OMW_PACKAGE.search(path.relative_to(directory).as_posix())
            releases[path] = tuple(map(int, (omw[1] or "1").split("."))) if omw else ()
    # An older release beside the newest would bring back the lemmas that were corrected.
    newest = max(releases.values(), default=())
    return [path for path, release in releases.items() if release in ((), newest)]


def _read_part(directory: Path, languages: Languages, batch: int | None) -> _Records:
    errors = zipfile.BadZipFile, zlib.error, EOFError
    with convert_errors(f"{directory}: holds a damaged zip", _FETCH_REMEDY, *errors):
        files = [file for path in find_wordnet_files(directory) for file in _list_members(path)]
        if batch is None:
            yield from _read_databases(directory, files, languages)
            return
        tables = [file for file in files if _TABLE_NAME.fullmatch(file.name)]
        size = 1 + len(tables) // _TABLE_BATCH_COUNT
        for table in tables[batch * size : (batch + 1) * size]:
            yield from _read_table(table, languages)


def _list_members(path: Path) -> list[_File]:
    """Return the files in the zip `path`, unless it is extracted beside it; else `path` itself."""
    if path.suffix != ".zip" or path.with_suffix("").is_dir():
        return [path]
    root = zipfile.Path(path)
    return [root / name for name in sorted(root.root.namelist())]


def _read_databases(directory: Path, files: list[_File], languages: Languages) -> Iterator[Record]:
    """Read the oldest release. If both are present, add the 3.1 ids as `SAME_AS` keys."""
    from kgembed.sources.wordnet_english import match_synsets, read_database

    databases: dict[str, _File] = {}  # by key prefix
    for nouns in (file for file in files if file.name == "data.noun"):
        with nouns.open("rb") as stream:
            version = _VERSION.search(stream.read(4096))  # in the licence header
        if version and version[1] in _PREFIXES:
            databases.setdefault(_PREFIXES[version[1]], cast(_File, nouns.parent))
    if not (prefix := min(databases, default=None)):
        raise InputError(f"{directory}: holds no WordNet 3.0 or 3.1; {_FETCH_REMEDY}")
    problem = f"{' or '.join(map(str, databases.values()))}: is incomplete or damaged"
    with convert_errors(problem, _FETCH_REMEDY, Exception):  # nltk does not validate its input
        yield from read_database(databases[prefix], prefix, is_selected("en", languages))
        if len(databases) > 1:
            for old, new in match_synsets(databases["wn"], databases["wn31"]):
                yield Fact(f"wn:{old}", SAME_AS, f"wn31:{new}")


def _read_table(table: _File, languages: Languages) -> _Records:
    """Read an Open Multilingual Wordnet table, whose synset ids are always those of 3.0."""
    project, tag = _TABLE_NAME.findall(table.name)[0]
    language = get_wikimedia_code(tag) if project == "wikt" else get_wikipedia_code(tag)
    # English comes from Princeton. Wiktionary's table adds a thesaurus's prose and insults.
    if language is None or language == "en" or not is_selected(language, languages):
        return
    # Rows with another tag are skipped: Wiktionary's Spanish table contains Albanian ones.
    lemma_types = {"lemma", f"{tag}:lemma", f"{_MISTAGGED.get(tag, tag)}:lemma"}
    definition_types = {"def", f"{tag}:def"}
    synsets, terms = [], []
    with table.open("rb") as stream:
        for line_number, line in decode_lines(cast(BufferedReader, stream), str(table)):
            if not (row := _ROW.match(line)):
                if line.strip() and not line.startswith("#"):
                    count_skipped("unusable lines", f"{line} in {table.name}", line_number)
                continue
            offset, part_of_speech, row_type, value = row.groups()
            synset = f"wn:{offset}-{'a' if part_of_speech == 's' else part_of_speech}"
            if row_type in lemma_types:
                if (lemma := strip_markup(value, language)) is None:
                    count_skipped("lemmas of markup", f"{language}:{value}", is_expected=True)
                elif term := make_name_key(language, lemma):
                    synsets.append(synset)
                    terms.append(term)
            elif row_type in definition_types and (text := line.rpartition("\t")[2].strip()):
                yield Gloss(synset, language, text)
    yield FactColumns(synsets, NAME, terms)


def strip_markup(lemma: str, language: str) -> str | None:
    """Return `lemma` without markup, or None if the remainder is not reliably a name."""
    if lemma.isalpha() or not _MARKUP_CHARACTER.search(lemma) or len(lemma.strip()) == 1:  # as `#`
        return lemma
    lemma = _CHARACTER_REFERENCE.sub(lambda match: unescape(f"&{match[1]}"), unquote(lemma.strip()))
    name = _NOTE.sub("", lemma).removeprefix(f"{language}:")
    prefix, colon, _ = name.partition(":")
    is_project_page = colon and Site.from_language(language).get_namespace(prefix) != NS_MAIN
    return None if is_project_page or _RESIDUE.search(name) else name
