"""Compares `link` with the most-frequent-sense baseline on the links of held-out articles.

python -m benchmarks.linking DATA_DIR [DIRECTORY] [FOLD]

Two tenths of the English articles keep their titles but lose their text. The linker's constants
are chosen on fold 1; fold 0, the default, is the one to report. DIRECTORY caches the space.
"""

import bz2
import json
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed.core.keys import make_article_key, make_term_key
from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.store.contents import Origin

FOLD_COUNT = 10
TUNING_FOLD = 1

Text = tuple[str, list[tuple[int, int, str]]]  # with the start, end and target of each link


def split_dump(dump: Path, training_path: Path) -> list[list[Text]]:
    """Write `dump` to `training_path` without the text of folds 0 and 1; return those folds."""
    site = find_dump(dump).site
    with bz2.open(dump) as file:
        tree = ElementTree.parse(file)
    folds = [[], []]
    for page in tree.iterfind("{*}page"):
        is_article = page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None
        fold = zlib.crc32(page.findtext("{*}title").encode()) % FOLD_COUNT
        if is_article and fold < len(folds):
            text = page.find("{*}revision/{*}text")
            article = parse_article(text.text or "", site)
            folds[fold].append((article.text, list(article.links)))
            text.text = "."
    ElementTree.register_namespace("", tree.getroot().tag[1:].partition("}")[0])
    tree.write(training_path, "utf-8")
    return folds


@contextmanager
def open_held_out_space(
    data: str, cache_directory: str | None
) -> Iterator[tuple[kgembed.Space, list[list[Text]]]]:
    """Yield a trained space and its two held-out folds, cached in `cache_directory` if given."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(cache_directory or temporary_directory)
        training_path, path, texts = (
            directory / name for name in ("enwiki.xml", "en.h5", "folds.json")
        )
        if not path.exists():
            directory.mkdir(parents=True, exist_ok=True)
            texts.write_text(
                json.dumps(split_dump(Path(data) / "enwiki/enwiki.xml.bz2", training_path))
            )
            run_command(KGEMBED, "train", "--dump", training_path, "--threads", 1, "-o", path)
        yield kgembed.load(path), json.loads(texts.read_text())


def find_row(space: kgembed.Space, key: str | None) -> int:
    key_index = space.stored.keys.find(key) if key else -1
    return space.stored.rows[key_index] if key_index >= 0 else -1


def find_target_row(space: kgembed.Space, title: str) -> int:
    return find_row(space, make_article_key("en", title))


def iter_outcomes(space: kgembed.Space, articles: list[Text]) -> Iterator[dict[str, float]]:
    """Yield, for each editor's link, the outcomes of the most frequent sense and of `link`."""
    for text, links in articles:
        detected = {(link.start, link.end): link for link in space.link(text, "en")}
        span_links = space.link(text, "en", [(start, end) for start, end, _ in links])
        for (start, end, title), link in zip(links, span_links, strict=True):
            target, detected_link = find_target_row(space, title), detected.get((start, end))
            term = space.stored.keys.find(make_term_key("en", link.mention))
            senses = space.stored.get_senses(term).rows
            best, score = link.candidates[0] if link.candidates else (None, np.nan)
            yield {
                "known": target >= 0,
                "ambiguous": len(senses) > 1,
                "has_pages": not (space.stored.origins[senses[:2]] & Origin.MISSING_PAGE).any(),
                "prior": len(senses) > 0 and senses[0] == target,
                "best": find_row(space, best) == target >= 0,
                "score": score,
                "answered": link.entity is not None,
                "found": detected_link is not None,
                "found_correct": detected_link is not None
                and find_row(space, detected_link.entity) == target,
            }


def main(data: str, directory: str | None = None, fold: str = "0") -> None:
    with open_held_out_space(data, directory) as (space, folds):
        articles = folds[int(fold)]
        text, start = "\n".join(text for text, _ in articles), time.process_time()
        space.link(text, "en")
        print(f"Linked {len(text):,} characters in {time.process_time() - start:.1f} CPU seconds")
        rows = list(iter_outcomes(space, articles))
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    groups = {
        "links to entities in the space": columns["known"],
        "those with several senses": columns["known"] & columns["ambiguous"],
        "of which the two likeliest have pages": columns["known"]
        & columns["ambiguous"]
        & columns["has_pages"],
        "found without spans": columns["known"] & columns["found"],
        "found, with several senses": columns["known"] & columns["found"] & columns["ambiguous"],
    }
    print_table(
        f"Accuracy on the editors' links in {len(articles):,} held-out articles",
        ["", "Links", "Most frequent sense", "First candidate", "Without spans"],
        [
            [label, int(mask.sum())]
            + [f"{columns[name][mask].mean():.1%}" for name in ("prior", "best", "found_correct")]
            for label, mask in groups.items()
        ],
    )
    score_bins = {
        f"{low} to {high}": (low < columns["score"]) & (columns["score"] <= high)
        for low, high in pairwise((0, 0.3, 0.5, 0.7, 0.9, 1))
    }
    print_table(
        "The first candidate's score, also for links to entities that the space lacks",
        ["Score", "Links", "Mean score", "Right"],
        [
            [
                label,
                int(bin_mask.sum()),
                columns["score"][bin_mask].mean(),
                columns["best"][bin_mask].mean(),
            ]
            for label, bin_mask in score_bins.items()
        ],
    )
    nil_accuracy = 1 - columns["answered"][~columns["known"]].mean()
    print(f"No entity for {nil_accuracy:.1%} of the links to entities that the space lacks")


if __name__ == "__main__":
    main(*sys.argv[1:])
