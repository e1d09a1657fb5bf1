"""Validates an export request, and writes it in its format."""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import IO

from kgembed.core.arrays import Floats
from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.exports.budget import Budget, parse_size
from kgembed.exports.selection import Selection, fit_axes, replace_separators
from kgembed.exports.subset import write_subset
from kgembed.io.outputs import check_output, write_atomically
from kgembed.io.streams import StrPath
from kgembed.store import StoredSpace, open_space
from kgembed.store.contents import TRANSLATIONS

log = logging.getLogger(__name__)

EXTENSIONS = {
    **dict.fromkeys((".h5", ".hdf5"), "hdf5"),
    **dict.fromkeys((".txt", ".vec"), "word2vec"),
    ".bin": "word2vec-binary",
    ".tsv": "projector",
}
LINE_FORMATS = ("word2vec", "word2vec-binary", "glove", "wikipedia2vec")  # a key, then its vector
FORMATS = (*LINE_FORMATS, "projector", "hdf5")
SUMMARY_LANGUAGE_COUNT = 5
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz"}
_FORMULA_STARTS = ("=", "+", "-", "@", '"')


def write_export(
    stored: StoredSpace,
    select: Callable[[], Selection],
    to: StrPath,
    format: str | None,
    force: bool,
    dtypes: list[str],
    dim: int | None,
    size: int | str | None,
    keys: object,
) -> list[Path]:
    """Write `select()` atomically, and return the output paths. `keys` may be an open file.

    The options are validated first, since `select` verifies all vectors.
    """
    paths = list_output_paths(path := Path(to), format)
    inputs = [source for source in (stored.path, keys) if isinstance(source, Path | io.IOBase)]
    for output in paths:
        check_output(output, force, inputs)
    format = _choose_format(path, format)
    if len(dtypes) > 1:
        raise InputError(f"the vectors cannot be both {' and '.join(dtypes)}; choose one")
    if (dtype := next(iter(dtypes), None)) and format != "hdf5":
        raise InputError(f"the {format} format has no {dtype}; export as hdf5, or keep float32")
    if size is not None and format != "hdf5":
        raise InputError(f"size={size!r} is not valid for {format}; export as hdf5, or give top")
    if dim is not None and not 1 <= dim <= (max_dim := stored.vectors.shape[1]):
        raise InputError(f"dim={dim} is out of range; give 1 to {max_dim}")
    size, selection = None if size is None else parse_size(size), select()
    if dim and size is None:
        axes, _ = fit_axes(stored, stored.rows[selection.get_stored_keys()])
        selection = selection.reduce_dimensions(axes, dim)
    if format == "hdf5":
        with write_atomically(path, force) as partial:
            if size is None:
                write_subset(partial, selection, dtype or stored.vectors.dtype.name)
            else:
                Budget(selection).write_best_subset(partial, size, dtype, dim)
        log.info(_format_summary(open_space(path), stored, path.stat().st_size))
    elif format == "projector":
        with _open_output(path, force) as tensor, _open_output(paths[1], force) as metadata:
            _write_projector(tensor, metadata, selection)
            tensor.flush()  # a full disk must raise before either file is renamed
    else:
        with _open_output(path, force) as file:
            _write_lines(file, selection, format)
    return paths


def list_output_paths(path: Path, format: str | None) -> list[Path]:
    """List the files that an export to `path` writes."""
    is_projector = (format or EXTENSIONS.get(path.suffix.lower())) == "projector"
    return [path, path.with_suffix(".metadata.tsv")] if is_projector and path.name else [path]


def _choose_format(path: Path, format: str | None) -> str:
    is_compressed = path.suffix in _COMPRESSIONS
    extension = (Path(path.stem) if is_compressed else path).suffix.lower()
    if not (format := format or EXTENSIONS.get(extension)):
        remedy = f"use one of {', '.join(EXTENSIONS)}, or give the format"
        raise InputError(f"{path}: cannot infer the format from the extension; {remedy}")
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose one of {', '.join(FORMATS)}")
    if is_compressed and format not in LINE_FORMATS:
        raise InputError(f"{path}: {format} files are not read compressed; drop the {path.suffix}")
    return format


def _format_summary(subset: StoredSpace, source: StoredSpace, size: int) -> str:
    """Summarise what `subset`, of `size` bytes, retains of `source`."""
    terms, all_terms = (
        {code: entry["terms"] for code, entry in space.attributes["counts"]["languages"].items()}
        for space in (subset, source)
    )
    languages = [f"{code} {n:,} of {all_terms[code]:,}" for code, n in terms.items() if n]
    if omitted := languages[SUMMARY_LANGUAGE_COUNT:]:
        languages[SUMMARY_LANGUAGE_COUNT:] = [f"and {len(omitted):,} more languages"]
    counts = {
        "entities": subset.attributes["counts"]["entity_rows"],
        "senses": len(subset.arrays["senses/rows"]),
        "stated translations": len(subset.read_pairs(TRANSLATIONS).subjects) // 2,
        "definitions": len(subset.arrays.get("definitions/rows", ())),
    }
    (rows, dim), (all_rows, full_dim) = subset.vectors.shape, source.vectors.shape
    return (
        f"Kept {rows:,} of {all_rows:,} rows in {size / 1e6:,.1f} MB, with {dim} of {full_dim} "
        f"dimensions as {subset.vectors.dtype}. Terms: {', '.join(languages) or 'none'}"
        + "".join(f"; {name}: {count:,}" for name, count in counts.items() if count)
    )


@contextmanager
def _open_output(path: Path, force: bool) -> Iterator[IO[bytes]]:
    """Open `path` for an atomic write, compressed according to its suffix."""
    from xopen import xopen

    with (
        write_atomically(path, force) as partial,
        xopen(partial, "wb", format=_COMPRESSIONS.get(path.suffix), threads=0) as file,
    ):
        yield file


def _write_lines(file: IO[bytes], selection: Selection, format: str) -> None:
    """Write each key of `selection` and its vector, in one of `LINE_FORMATS`."""
    blocks, separator = selection.iter_named("_"), " "
    if format == "wikipedia2vec":  # it recognises entities only by `ENTITY/`, so names are bare
        language = selection.stored.attributes["default_language"]
        blocks, separator = selection.iter_named(" ", language), "\t"
    elif format != "glove":
        file.write(b"%d %d\n" % (selection.count, selection.dimensions))
    for names, vectors in blocks:
        if format == "word2vec-binary":
            rows = vectors.astype("<f4", copy=False).view(f"V{vectors[0].nbytes}")[:, 0].tolist()
        else:
            rows = _encode_text(vectors, b" ")
        prefixes = (f"{name}{separator}".encode() for name in names)
        file.write(b"".join(chain.from_iterable(zip(prefixes, rows, repeat(b"\n")))))


def _write_projector(tensor: IO[bytes], metadata: IO[bytes], selection: Selection) -> None:
    """Write the Embedding Projector's `tensor` and `metadata` tables, in the same row order."""
    metadata.write(b"name\tkey\tlanguage\tkind\n")
    for keys, vectors in selection:
        tensor.write(b"\n".join(_encode_text(vectors, b"\t")) + b"\n")
        for key in keys:
            parts = split_key(key)
            cells = map(escape_cell, (parts.name, key, parts.language, parts.kind))
            metadata.write("\t".join(cells).encode() + b"\n")


def escape_cell(text: str) -> str:
    """Escape `text`, so that a spreadsheet reads it as one cell, and not as a formula or quote."""
    text = replace_separators(text, " ")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _encode_text(vectors: Floats, separator: bytes) -> list[bytes]:
    """Format each value with the fewest digits that round-trip to the same float32."""
    from orjson import OPT_SERIALIZE_NUMPY, dumps

    return [dumps(v, option=OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator) for v in vectors]
