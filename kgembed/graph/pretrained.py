"""Reads the inits, which are vector files or a space, into keys and matrix files."""

import logging
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from kgembed.core import arrays
from kgembed.core.arrays import Bytes, Floats, Ids, Longs
from kgembed.core.errors import InputError
from kgembed.core.keys import curie_to_iri, iri_to_key, split_key
from kgembed.core.strings import StringTable
from kgembed.graph.key_kinds import KeyKinds
from kgembed.graph.term_senses import STORED_NAME_RELATIONS
from kgembed.io.codecs import MAGIC_BYTES, detect_codec
from kgembed.io.matrix_file import MatrixFile
from kgembed.language import word_frequencies
from kgembed.parallel.threads import map_in_threads
from kgembed.sources.facts import FactBuffer, Facts, collect_facts
from kgembed.sources.records import NAME, REDIRECT, SAME_AS
from kgembed.sources.vector_keys import resolve_iri_terms
from kgembed.sources.vectors import open_vectors
from kgembed.store import is_space, open_space
from kgembed.store.contents import Contents, NameType, Origin, Statements

log = logging.getLogger(__name__)

VECTORS = "vectors.f32"  # in a stage's directory
MIN_IN_PLACE_BYTES = 256 << 20  # a smaller file is copied, so it may change once it is read
_MIN_KEYS_FOR_WORDFREQ = 1000
_CENTRING_ROW_COUNT = 50_000  # the most frequent words, whose mean is subtracted


@dataclass(frozen=True)
class Pretrained:
    """An init. Its first keys are the rows' primary keys; only a space has more keys, and facts."""

    dimensions: int = 0
    keys: StringTable = field(default_factory=StringTable)
    rows: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    frequencies: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    origins: Bytes = field(default_factory=lambda: np.zeros(0, np.uint8))
    facts: Facts = field(default_factory=lambda: collect_facts([]))
    relations: Facts = field(default_factory=lambda: collect_facts([]))  # stored, between rows
    mentions: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    link_probabilities: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    tokenizers: dict[str, str] = field(default_factory=dict)
    credits: list[str] = field(default_factory=list)  # for third-party data in `frequencies`
    # Each row's byte offset in the input, if it is read in place and not from `VECTORS`.
    offsets: Longs = field(default_factory=lambda: np.zeros(0, np.int64))
    builds: list[dict[str, Any]] = field(default_factory=list)  # that led to an init space
    statements: Statements = field(default_factory=Statements)
    termbase: Sequence[Sequence[str]] = ()  # the fields of each `TermPair`
    is_space: bool = False
    dtype: str = "float32"  # the storage type of an init space

    def __len__(self) -> int:
        return len(self.origins)


@dataclass(frozen=True)
class AdditionalInit:
    """One language of a vector file. Rows are words by descending frequency, then entities."""

    file: str
    language: str
    dimensions: int
    words: StringTable  # without their prefix
    entities: StringTable
    frequencies: Floats  # for each row
    credits: list[str]


def read_first_init(path: Path, language: str, limit: int | None, directory: Path) -> Pretrained:
    """Read the first `limit` rows of `path`, or the most frequent ones if it is alphabetical.

    Their vectors are copied unchanged to `directory`, except those of a large binary file.
    """
    if is_space(path):
        return _read_space(path, directory)
    init = _read_vector_file(path, language, limit, directory, is_first=True)
    if not limit or len(init) <= limit:
        return init
    kept = np.sort(np.argsort(-init.frequencies, kind="stable")[:limit])
    vectors = MatrixFile((directory / VECTORS).replace(directory / "whole.f32"), init.dimensions)
    blocks = (vectors[kept[block]] for block in arrays.iter_blocks(limit))
    MatrixFile(directory / VECTORS, init.dimensions).write(blocks)
    vectors.path.unlink()
    init = replace(init, keys=init.keys.take(kept), frequencies=init.frequencies[kept])
    return replace(init, rows=init.rows[:limit], origins=init.origins[:limit])


def read_additional_init(path: Path, language: str, limit: int | None, directory: Path) -> None:
    """Save an `AdditionalInit` and its centred unit vectors in a subdirectory for each language."""
    source = _read_vector_file(path, language, limit, directory, is_first=False)
    vectors = MatrixFile(directory / VECTORS, source.dimensions)
    # A zero vector has no direction to align.
    is_nonzero = np.concatenate([vectors[rows].any(1) for rows in arrays.iter_blocks(len(source))])
    if not is_nonzero.any():
        raise InputError(f"{path}: its vectors are all zero; check how the file was made")
    if zero_count := int((~is_nonzero).sum()):
        log.warning(f"{path}: {zero_count:,} rows are all zeros and are left out")
    order = np.argsort(-source.frequencies, kind="stable").astype(np.int32)
    order, kinds = order[is_nonzero[order]][:limit], KeyKinds.from_keys(source.keys)
    codes = np.array([split_key(prefix).language or language for prefix in kinds.prefixes])
    languages, is_term = codes[kinds.groups[order]], kinds.get_scheme_mask("term")[order]
    for index, code in enumerate(dict.fromkeys(languages.tolist())):
        words, entities = (order[(languages == code) & mask] for mask in (is_term, ~is_term))
        rows, dimensions = np.concatenate([words, entities]), source.dimensions
        tables = source.keys.take(words, len(f"{code}:")), source.keys.take(entities)
        frequencies = source.frequencies[rows]
        init = AdditionalInit(path.name, code, dimensions, *tables, frequencies, source.credits)
        arrays.save_arrays(init, subdirectory := directory / f"{index:04}")
        _write_centred(vectors, rows, MatrixFile(subdirectory / VECTORS, dimensions))
    vectors.path.unlink()


def _write_centred(vectors: MatrixFile, rows: Ids, output: MatrixFile) -> None:
    mean = arrays.normalise_rows(vectors[rows[:_CENTRING_ROW_COUNT]]).mean(axis=0)

    def centre_block(block: slice) -> Floats:
        return arrays.normalise_rows(arrays.normalise_rows(vectors[rows[block]]) - mean)

    output.write(map_in_threads(centre_block, arrays.iter_blocks(len(rows), arrays.CACHED_ROWS)))


def _read_vector_file(
    path: Path, language: str, limit: int | None, directory: Path, is_first: bool
) -> Pretrained:
    """Read `limit` rows, or all if they are not ranked, with the vectors to `directory`.

    The vectors of a large binary init that `is_first` are left in place, at `Pretrained.offsets`.
    """
    with path.open("rb") as handle:
        is_plain = is_first and detect_codec(handle.read(MAGIC_BYTES)) is None
    is_mappable = is_plain and not limit and path.stat().st_size >= MIN_IN_PLACE_BYTES
    with open_vectors(path, language, limit) as file:
        blocks, is_in_place = (block for _, block in file.blocks()), is_mappable and file.is_binary
        if is_in_place:
            deque(blocks, maxlen=0)
        else:
            MatrixFile(directory / VECTORS, file.dimensions).write(blocks)
    keys = resolve_iri_terms(file.keys)
    if limit and (_is_alphabetical(keys) if is_first else not _is_frequency_sorted(keys)):
        return _read_vector_file(path, language, None, directory, is_first=False)
    kinds = KeyKinds.from_keys(keys)
    terms = np.flatnonzero(kinds.get_scheme_mask("term", language))
    if _is_frequency_sorted(keys):  # the tail of a large file has words of every language
        terms = terms[: word_frequencies.COMMON_WORD_COUNT]
    words = keys.take(terms, len(f"{language}:"))
    if detected := word_frequencies.detect_other_language(words, language):
        raise InputError(
            f"{path}: its most frequent words are in {detected}, not in {language}; "
            f"give it as --init {detected}={path}, or with the code of its language"
        )
    frequencies, credits = _estimate_frequencies(keys, kinds.groups, language)
    rows, origins = np.arange(len(keys), dtype="i4"), np.full(len(keys), Origin.PRETRAINED, "u1")
    init = Pretrained(file.dimensions, keys, rows, frequencies, origins, credits=credits)
    return replace(init, offsets=np.concatenate(file.offsets)) if is_in_place else init


def _is_frequency_sorted(keys: StringTable) -> bool:
    """Whether `keys` start with the most frequent words, which are short and not alphabetical."""
    lengths = keys.get_lengths()
    head_count = len(lengths) // 50 + 1
    return bool(lengths[:head_count].mean() < 0.93 * lengths.mean()) and not _is_alphabetical(keys)


def _is_alphabetical(keys: StringTable) -> bool:
    sample = keys.get_all(np.arange(0, len(keys), len(keys) // 200 + 1))
    return sum(map(str.__le__, sample, sample[1:])) > 0.9 * len(sample)


def _estimate_frequencies(keys: StringTable, groups: Ids, code: str) -> tuple[Floats, list[str]]:
    """Return frequencies from the row order, else wordfreq or word lengths, and their credits."""
    if _is_frequency_sorted(keys):
        return arrays.estimate_zipf_frequencies(np.arange(len(keys)), groups, 2), []
    order = np.argsort(keys.get_lengths(), kind="stable")
    estimated = arrays.estimate_zipf_frequencies(order, groups, len(keys) // 10 + 2)
    if len(keys) < _MIN_KEYS_FOR_WORDFREQ or not word_frequencies.has_frequency_list(code):
        return estimated, []
    words = keys.map_lines(lambda lines: f"\n{lines}".replace(f"\n{code}:", "\n")[1:])
    listed = word_frequencies.get_word_frequencies(words, code)
    estimated *= np.float32(word_frequencies.MIN_FREQUENCY / estimated.max())
    return np.where(listed, listed, estimated), [word_frequencies.WORDFREQ_CREDIT]


def _read_space(path: Path, directory: Path) -> Pretrained:
    stored = open_space(path)
    stored.verify_vectors()
    contents, (row_count, dimensions) = stored.read_contents(), stored.vectors.shape
    if len(stored.keys.find_by_name(curie_to_iri(""), prefix=True)):  # format 1 has no CURIEs
        keys = StringTable(iri_to_key(k) if k.startswith("http:") else k for k in contents.keys)
        contents = replace(contents, keys=keys) if len(keys) == len(contents.keys) else contents
    blocks = (stored.vectors[block] for block in arrays.iter_blocks(row_count))
    MatrixFile(directory / VECTORS, dimensions).write(blocks)
    relations = FactBuffer(StringTable())
    for name, (subjects, objects) in contents.relations.items():
        relations.add(subjects, name, objects)
    earlier_build = {"sources": contents.attributes.get("sources", [])}  # of formats 1 and 2
    return Pretrained(
        dimensions=dimensions,
        keys=contents.keys,
        rows=contents.rows,
        frequencies=contents.frequencies,
        origins=contents.origins | np.uint8(Origin.PRETRAINED),
        facts=_recover_facts(contents),
        relations=relations.to_facts(),
        mentions=contents.senses.terms,
        link_probabilities=contents.senses.link_probabilities,
        tokenizers=contents.attributes.get("tokenizers", {}),
        credits=contents.attributes.get("credits", []),
        builds=contents.attributes.get("builds", [earlier_build]),
        statements=contents.statements,
        termbase=contents.termbase,
        is_space=True,
        dtype=stored.vectors.dtype.name,
    )


def _recover_facts(contents: Contents) -> Facts:
    """Recover the facts of a space: its secondary titles and ids, and its senses."""
    buffer, kinds = FactBuffer(contents.keys), KeyKinds.from_keys(contents.keys)
    entities = np.flatnonzero(~kinds.get_scheme_mask("term")).astype(np.int32)
    # A row's first key in each wiki is its title there, and its first id of a kind is the current.
    prefix_pairs = arrays.pack_pairs(contents.rows[entities], kinds.groups[entities])
    is_first = arrays.mark_indices(len(entities), np.unique(prefix_pairs, return_index=True)[1])
    for relation, keys in ((SAME_AS, entities[is_first]), (REDIRECT, entities[~is_first])):
        keys = keys[keys >= len(contents.origins)]
        buffer.add(keys, relation, contents.rows[keys])
    if contents.labels is not None:  # first, to keep their order; their weight is added below
        named = np.flatnonzero(contents.labels >= 0).astype(np.int32)
        buffer.add(named, NAME, contents.labels[named], np.finfo(np.float32).eps.item())
    senses = contents.senses
    terms = senses.terms[arrays.expand_offsets(senses.offsets)]
    for name_type, relation in zip(NameType, STORED_NAME_RELATIONS, strict=True):
        has_type = senses.name_types == name_type
        buffer.add(senses.rows[has_type], relation, terms[has_type], senses.priors[has_type])
    return replace(buffer.to_facts(), definitions=contents.definitions)  # row index == key index
