"""Builds the reference space and its variants into DIRECTORY, and scores them beside two peers.

    python -m benchmarks.quality DATA_DIR SHARED_DIR DIRECTORY [NAME...]

A space that is there already is not built again. The peer `minilm` needs sentence-transformers.
"""

import sys
from itertools import zip_longest
from pathlib import Path

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed.evaluation import Embedding, read_sets, score_sets
from kgembed.evaluation.embedding import SpaceEmbedding, open_space_or_vectors

SETS = {
    "RW": "similarity/en-rw.txt",
    "MEN": "similarity/en-men3000.txt",
    "WS353": "similarity/en-ws353.csv",
    "SimLex": "similarity/en-simlex999.txt",
    "JI-65": "similarity/fr-ji65.txt",
    **{f"RG-65 {pair}": f"crosslingual/{pair}-rg65.txt" for pair in ("en-fr", "en-de", "fr-de")},
    "German word choice": "choice/de-readers-digest.txt",
    **{f"SemEval {code}": f"similarity/{code}-semeval17.txt" for code in ("en", "de", "es")},
    **{
        f"SemEval {pair}": f"crosslingual/{pair}-semeval17.txt"
        for pair in ("en-de", "en-es", "de-es")
    },
}
TRANSLATION = "translation/de-en.5000-6500.txt"
REVERSE_TRANSLATION = "translation/en-de.5000-6500.txt"


def list_build_options(data: Path) -> dict[str, list[object]]:
    init = ["--init", data / "vectors/explosion-343k.bin"]
    dump = ["--dump", data / "dewiki/dewiki.xml.bz2"]
    dictionary = ["--dictionary", "de", "en", data / "dictionaries/de-en.tsv"]
    graph = ["--wordnet", data / "nltk_data", *dictionary]
    return {
        "reference": init + graph + dump,
        "frozen": [*init, *graph, *dump, "--freeze"],
        "dump": init + dump,
        "linear": [*init, *graph, "--relation-loss", "linear"],
    }


class PlainCosine(SpaceEmbedding):
    """Translates to the nearest of all terms of the other language, with no reranking."""

    def __init__(self, space: kgembed.Space) -> None:
        super().__init__(space, exact=False)

    def translate(self, keys, language):
        vectors = self.vectors(keys)
        is_known = vectors.any(axis=1)
        rankings = iter(self._space.most_similar(vectors[is_known], 1, lang=language, kind="term"))
        return [next(rankings)[0][0] if has_vector else None for has_vector in is_known]


class MiniLM(Embedding):
    def __init__(self) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        )

    def vectors(self, keys):
        return self._model.encode([key.partition(":")[2] for key in keys], batch_size=256)

    def words(self, key):
        return [key]  # it has a vector for every phrase


def main(data: Path, shared_directory: Path, directory: Path, names: list[str]) -> None:
    directory.mkdir(exist_ok=True)
    builds, sets_directory = list_build_options(data), shared_directory / "eval"
    sets = read_sets([sets_directory / path for path in SETS.values()])
    pairs = read_sets([sets_directory / TRANSLATION, sets_directory / REVERSE_TRANSLATION])
    columns = {}
    for name in names or ["init", *builds, "minilm"]:
        if name in builds:
            if not (path := directory / f"{name}.h5").exists():
                run_command(KGEMBED, "expand", *builds[name], "-o", path)
            space = kgembed.load(path)
        elif name == "minilm":
            space = MiniLM()
        else:
            space = open_space_or_vectors(data / "vectors/explosion-343k.bin", "en")
        scores = score_sets(space, sets)
        if name in builds:
            tasks = (
                (PlainCosine(space), pairs[0]),
                (PlainCosine(space), pairs[1]),
                (space, pairs[0]),
            )
            scores += [score_sets(embedding, [pair])[0] for embedding, pair in tasks]
        columns[name] = list(map(format_score, scores))
    labels = [*SETS, "Plain de-en", "Plain en-de", "`translate` de-en"]
    rows = zip_longest(labels, *columns.values(), fillvalue="")
    print_table("Scores, with the coverage where it is below 99.5%", ("", *columns), rows)


def format_score(score) -> str:
    if not score.coverage:
        return ""
    return f"{score.score:.3f}" + (f" ({score.coverage:.0%})" if score.coverage < 0.995 else "")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4:])
