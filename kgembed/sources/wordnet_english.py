"""Reads Princeton's WordNet database through nltk, which takes a second to import.

nltk's public methods return one pointer type per call, which is many times slower than reading its
private tables. Its version is therefore pinned, and a test checks those tables.
"""

import gc
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from kgembed.core.keys import make_term_key
from kgembed.io.streams import read_resource
from kgembed.sources._names import make_name_key
from kgembed.sources.records import NAME, SLUR, Fact, Gloss, Record

type _Directory = Path | zipfile.Path

_POINTERS = read_resource("wordnet.toml")
_RELATIONS, _SYMMETRIC_POINTERS = _POINTERS["relations"], _POINTERS["symmetric"]
_USAGE, _SLUR_USAGES = ";u", frozenset({"ethnic_slur", "disparagement"})
_SLUR_GLOSS = re.compile(r"(?:offensive|disparaging|derogatory) (?:term|name) for (?:a|an|the) ")
_PARTS_OF_SPEECH = dict(zip("12345", "nvara", strict=True))
# nltk removes the examples, but leaves their separators and authors.
_AFTER_EXAMPLES = re.compile(r'[;:]\s*(?:[;,"-].*)?$')


class _Database(WordNetCorpusReader):  # type: ignore[misc]
    """nltk's reader over a user-supplied directory or zip, held in memory for speed."""

    def __init__(self, directory: _Directory) -> None:
        self._directory = directory
        parent = next(path for path in Path(str(directory)).absolute().parents if path.is_dir())
        nltk.data.path.append(str(parent))  # nltk accepts only directories listed there
        try:
            super().__init__(nltk.data.FileSystemPathPointer(str(parent)), omw_reader=object())
        finally:
            nltk.data.path.pop()

    def open(self, file: str) -> io.StringIO:
        return io.StringIO((self._directory / file).read_text("latin-1"))  # offsets count bytes

    def map_wn(self, version: str = "") -> None:
        """Disabled, since it would load a second WordNet."""

    def discard(self) -> None:
        """Break nltk's reference cycles. The garbage collector would take seconds to find them."""
        for synsets in self._synset_offset_cache.values():
            for synset in synsets.values():
                synset._lemmas.clear()
        self.__dict__.clear()


def _read_senses(directory: _Directory) -> Iterator[tuple[str, str, float]]:
    """Yield each sense's key, which is stable across releases, its synset and its prior count."""
    for line in (directory / "index.sense").read_text("latin-1").splitlines():
        key, offset, rank, semcor_count = line.split()
        synset = f"{offset}-{_PARTS_OF_SPEECH[key.partition('%')[2][0]]}"
        yield key, synset, (1 + int(semcor_count)) / int(rank) ** 0.5


def match_synsets(old_directory: _Directory, new_directory: _Directory) -> list[tuple[str, str]]:
    """Return the (old, new) synset pairs that share sense keys only with each other."""
    new = {key: synset for key, synset, _ in _read_senses(new_directory)}
    pairs = {(old, new[key]): None for key, old, _ in _read_senses(old_directory) if key in new}
    old_counts, new_counts = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    return [(a, b) for a, b in pairs if old_counts[a] == new_counts[b] == 1]


def read_database(directory: _Directory, prefix: str, with_terms: bool) -> list[Record]:
    """Return synsets' lemmas, glosses and pointers."""
    was_enabled = gc.isenabled()
    gc.disable()  # it would scan the millions of objects that nltk allocates again and again
    try:
        return list(_read_synsets(directory, prefix, with_terms))
    finally:
        if was_enabled:
            gc.enable()


def _read_synsets(directory: _Directory, prefix: str, with_terms: bool) -> Iterator[Record]:
    prior_counts = {
        (key.partition("%")[0], f"{prefix}:{synset}"): count
        for key, synset, count in _read_senses(directory)
    }
    database = _Database(directory)
    synsets = {_make_synset_key(prefix, s.pos(), s.offset()): s for s in database.all_eng_synsets()}
    for key, synset in synsets.items():
        for symbol, targets in synset._pointers.items():
            for pos, offset in sorted(targets) if symbol in _RELATIONS else ():
                target = _make_synset_key(prefix, pos, offset)
                if _is_stated(symbol, key, target, synsets[target]):
                    yield Fact(key, _RELATIONS[symbol], target)
        if _SLUR_GLOSS.search(synset.definition()):
            yield Fact(key, SLUR, make_term_key("en", "slur"))
        yield Gloss(key, "en", _AFTER_EXAMPLES.sub("", synset.definition()))
        if not with_terms:
            continue
        for lemma in synset.lemma_names():
            if term := make_name_key("en", lemma):
                yield Fact(key, NAME, term, prior_counts.get((lemma.lower(), key), 1.0))
        for (lemma, symbol), targets in synset._lemma_pointers.items():
            for pos, offset, index in targets if symbol in _RELATIONS else ():
                target = _make_synset_key(prefix, pos, offset)
                other = synsets[target].lemma_names()[index]
                if lemma != other and _is_stated(symbol, lemma, other, synsets[target]):
                    target = target if symbol == _USAGE else make_term_key("en", other)
                    yield Fact(make_term_key("en", lemma), _RELATIONS[symbol], target)
    database.discard()


def _make_synset_key(prefix: str, part_of_speech: str, offset: int) -> str:
    return f"{prefix}:{offset:08d}-{part_of_speech.replace('s', 'a')}"


def _is_stated(symbol: str, source: str, target: str, target_synset: Any) -> bool:
    """Whether a pointer is a fact: a symmetric one in one direction, a usage if it is a slur."""
    if symbol == _USAGE:
        return target_synset.lemma_names()[0] in _SLUR_USAGES
    return source < target or symbol not in _SYMMETRIC_POINTERS
