"""Times each export in Python and as a command, beside gensim's `save_word2vec_format`.

python -m benchmarks.exports DATA_DIR [ROWS...]
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gensim.models import KeyedVectors

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command, time_call
from kgembed.exports.file_formats import FORMATS

ROW_COUNTS = (3000, 100_000)
GENSIM_OPTIONS = {
    "word2vec": {},
    "word2vec-binary": {"binary": True},
    "glove": {"write_header": False},
}


def time_exports(vectors: KeyedVectors, directory: Path) -> Iterator[list[object]]:
    path, output = directory / "space.h5", directory / "output"
    keys = map("en:{}".format, vectors.index_to_key)
    kgembed.Space.from_vectors(keys, vectors.vectors).export(path, "hdf5")
    for format in FORMATS:
        command = run_command(
            KGEMBED, "export", path, output, "--format", format, "--lang=en", "--force"
        )
        output.unlink()
        seconds = time_call(partial(kgembed.load(path).export, output, format, "en", force=True))
        megabytes, peer_cells = output.stat().st_size / 1e6, ["", ""]
        if format in GENSIM_OPTIONS:
            save = partial(
                vectors.save_word2vec_format, str(directory / "gensim"), **GENSIM_OPTIONS[format]
            )
            peer_seconds = time_call(save)
            peer_cells = [peer_seconds, peer_seconds / seconds]
        for file in (output, directory / "gensim"):
            file.unlink(missing_ok=True)
        yield [format, megabytes, command.seconds, seconds, *peer_cells]


def main(data: str, *sizes: str) -> None:
    source = Path(data) / "vectors/explosion-343k.bin"
    for row_count in map(int, sizes or ROW_COUNTS):
        vectors = KeyedVectors.load_word2vec_format(source, binary=True, limit=row_count)
        with tempfile.TemporaryDirectory() as directory:
            print_table(
                f"Exporting {len(vectors):,} x {vectors.vector_size} vectors",
                ["Format", "MB", "Command, s", "Python, s", "gensim, s", "Times faster"],
                time_exports(vectors, Path(directory)),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
