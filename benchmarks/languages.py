"""Scores a multi-init space against supervised Procrustes on MUSE's 5,000 training pairs.

    python -m benchmarks.languages wide DATA_DIR SHARED_DIR SPACE    builds SPACE if it is absent
    python -m benchmarks.languages pair DATA_DIR SHARED_DIR          two inits and no graph
    python -m benchmarks.languages peer DATA_DIR SHARED_DIR          the peer alone

`--only de,es` restricts the languages, and `--no-peer` skips the baseline, which takes minutes.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command
from benchmarks.procrustes import Procrustes, Vocabulary, read_first_rows
from benchmarks.quality import SETS
from kgembed.evaluation import Score, evaluate
from kgembed.retrofitting import retrofit

LANGUAGES = ("de", "es", "fr", "nl", "pt", "pl", "el", "ja", "zh")
STS17 = ("en-de", "es-en", "fr-en", "nl-en")
SIMILARITY = [
    *(f"SemEval {languages}" for languages in ("de", "es", "en-de", "en-es", "de-es", "en")),
    *("RW", "MEN", "WS353", "SimLex"),
]
ENGLISH_CANDIDATES, OTHER_CANDIDATES = 200_000, 100_000
ALIGNED_WORDS = 200_000


def get_vector_path(data: Path, language: str) -> Path:
    return data / "vectors" / ("explosion-343k.bin" if language == "en" else f"{language}.bin")


def list_directions(languages: Sequence[str]) -> list[str]:
    return [pair for code in languages for pair in (f"{code}-en", f"en-{code}")]


def score_translation(embedding, sets_directory: Path, direction: str) -> Score:
    return evaluate(embedding, sets_directory / f"translation/{direction}.5000-6500.txt")[0]


def score_peer(data: Path, sets_directory: Path, languages: Sequence[str]) -> dict[str, Score]:
    @cache
    def load_vocabulary(code: str) -> Vocabulary:
        count = ENGLISH_CANDIDATES if code == "en" else OTHER_CANDIDATES
        return Vocabulary(get_vector_path(data, code), code, count)

    scores = {}
    for direction in list_directions(languages):
        source, target = map(load_vocabulary, direction.split("-"))
        peer = Procrustes(source, target, sets_directory / f"translation/{direction}.0-5000.txt")
        scores[direction] = score_translation(peer, sets_directory, direction)
    return scores


def print_scores(title: str, columns: dict[str, dict[str, Score]], with_mean: bool = True) -> None:
    """Print a row per test set, with score and coverage for each non-empty entry of `columns`."""
    columns = {name: scores for name, scores in columns.items() if scores}
    rows = {
        set_name: [
            x
            for column in columns.values()
            for x in (column[set_name].score, column[set_name].coverage)
        ]
        for set_name in next(iter(columns.values()))
    }
    if with_mean:
        rows["mean"] = list(map(mean, zip(*rows.values(), strict=True)))
    header = ["", *(cell for name in columns for cell in (name, "coverage"))]
    print_table(
        title, header, [[set_name, *(f"{x:.3f}" for x in row)] for set_name, row in rows.items()]
    )


def build_wide(data: Path, output: Path, options: Sequence = ()) -> None:
    inits = [f"--init={code}={get_vector_path(data, code)}" for code in ("en", *LANGUAGES, "ru")]
    graph = ["--wordnet", data / "nltk_data", "--dictionary", "de", "en"]
    sources = [*graph, data / "dictionaries/de-en.tsv", "--dump", data / "dewiki/dewiki.xml.bz2"]
    build = run_command(KGEMBED, "expand", *inits, *sources, *options, "-o", output)
    print_table("Building the wide space", ("Seconds", "MB"), [(build.seconds, build.megabytes)])


def run_wide(
    data: Path, sets_directory: Path, path: Path, languages: Sequence[str], peer: dict
) -> None:
    if not path.exists():
        build_wide(data, path)
    space = kgembed.load(path)

    def score_files(files: dict[str, str]) -> dict[str, dict[str, Score]]:
        return {
            "kgembed": {
                name: evaluate(space, sets_directory / file)[0] for name, file in files.items()
            }
        }

    scores = {
        pair: score_translation(space, sets_directory, pair) for pair in list_directions(languages)
    }
    print_scores("P@1 of the wide space", {"kgembed": scores, "Procrustes + CSLS": peer})
    print_scores("Tatoeba", score_files({c: f"sentences/{c}-en-tatoeba.tsv" for c in languages}))
    print_scores("STS17", score_files({pair: f"sentences/{pair}-sts17.tsv" for pair in STS17}))
    print_scores("Word similarity", score_files({n: SETS[n] for n in SIMILARITY}), with_mean=False)


class CpuTimer:
    """Wraps `function`, and accumulates its CPU time in `seconds`."""

    def __init__(self, function: Callable) -> None:
        self._function, self.seconds = function, 0.0

    def __call__(self, *arguments, **options):
        start = time.process_time()
        result = self._function(*arguments, **options)
        self.seconds += time.process_time() - start
        return result


def copy_vectors(source: Path, language: str, output: Path) -> int:
    """Copy the rows that a build would align into a space, as an I/O baseline; count them."""
    keys, rows = read_first_rows(source, language, ALIGNED_WORDS)
    kgembed.Space.from_vectors(keys, rows, language).export(output, "hdf5")
    return len(keys)


def run_pair(data: Path, sets_directory: Path, languages: Sequence[str], peer: dict) -> None:
    scores, times = {}, []
    for code in languages:
        inits = [get_vector_path(data, "en"), (code, get_vector_path(data, code))]
        copy, expand, align = map(CpuTimer, (copy_vectors, kgembed.expand, retrofit.align_models))
        with (
            tempfile.TemporaryDirectory() as directory,
            patch.object(retrofit, "align_models", align),
        ):
            words = copy(get_vector_path(data, code), code, Path(directory, "copy.h5"))
            space = expand(
                inits, output=Path(directory, "pair.h5"), init_rows=ALIGNED_WORDS, threads=1
            )
            scores |= {
                direction: score_translation(space, sets_directory, direction)
                for direction in list_directions([code])
            }
        times.append((code, words, align.seconds, copy.seconds, expand.seconds))
    print_scores("P@1 from two inits alone", {"kgembed": scores, "Procrustes + CSLS": peer})
    header = ("Init", "Words", "Aligning", "Reading and writing them", "The whole build")
    print_table("CPU seconds, on one thread", header, times)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.languages", usage=__doc__)
    parser.add_argument("mode", choices=("wide", "pair", "peer"))
    parser.add_argument("data", type=Path)
    parser.add_argument("shared", type=Path)
    parser.add_argument("space", type=Path, nargs="?")
    parser.add_argument("--only", type=lambda codes: codes.split(","))
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    if arguments.mode == "wide" and not arguments.space:
        parser.error("name the space to score or to build")
    data, sets_directory = arguments.data, arguments.shared / "eval"
    languages = arguments.only or (("de", "es") if arguments.mode == "pair" else LANGUAGES)
    peer = (
        {}
        if arguments.no_peer and arguments.mode != "peer"
        else score_peer(data, sets_directory, languages)
    )
    if arguments.mode == "wide":
        run_wide(data, sets_directory, arguments.space, languages, peer)
    elif arguments.mode == "pair":
        run_pair(data, sets_directory, languages, peer)
    else:
        print_scores("P@1 with 5,000 given pairs", {"Procrustes + CSLS": peer})


if __name__ == "__main__":
    main()
