"""Measures cross-lingual article retrieval after the articles' language links are withheld.

python -m benchmarks.two_wikis DATA_DIR
"""

import bz2
import re
import shutil
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed.core.arrays import normalise_rows
from kgembed.core.keys import clean_title
from kgembed.language.languages import WIKIPEDIA_LANGUAGES
from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.dump import Dump, find_dump
from kgembed.sources.wikipedia.pages import read_pages
from kgembed.sources.wikipedia.sql import read_langlinks

Pair = tuple[str, str]  # a German and an English title

LANGUAGE_LINK = re.compile(r"\[\[\s*([A-Za-z-]+)\s*:([^\]|]*)[^\]]*\]\]")
TABLE_SCHEMA = (
    "CREATE TABLE `langlinks` (\n `ll_from` int,\n `ll_lang` blob,\n `ll_title` blob\n);\n"
)


def read_english(dump: Dump) -> tuple[set[str], dict[str, str]]:
    """Return the article titles, and a map from redirect titles to their targets."""
    articles, redirects = set(), {}
    for page in read_pages(dump.shards[0], dump.site):
        if page.redirect:
            redirects[page.title] = page.redirect
        elif not parse_article(page.text, dump.site).is_disambiguation:
            articles.add(page.title)
    return articles, redirects


def iter_language_links(dump: Dump):
    for pages, keys in read_langlinks(dump.langlinks):
        for page, key in zip(pages.tolist(), keys, strict=True):
            yield page, *key.split("wiki:", 1)


def find_pairs(german: Dump, articles: set[str], redirects: dict[str, str]) -> list[Pair]:
    titles = {page.id: page.title for page in read_pages(german.shards[0], german.site)}
    linked = (
        (titles[page], redirects.get(title, title))
        for page, code, title in iter_language_links(german)
        if code == "en"
    )
    return [pair for pair in linked if pair[1] in articles]


def write_german(german: Dump, withheld: dict[str, str], directory: Path) -> None:
    """Copy the dump, with a langlinks table that omits all rows of the `withheld` articles."""
    shutil.copy(german.shards[0], directory / "dewiki.xml.bz2")
    pages = read_pages(german.shards[0], german.site)
    withheld_ids = {page.id for page in pages if page.title in withheld}
    rows = [
        "({},'{}','{}')".format(page, code, re.sub(r"(['\\])", r"\\\1", title))
        for page, code, title in iter_language_links(german)
        if page not in withheld_ids
    ]
    table = f"{TABLE_SCHEMA}INSERT INTO `langlinks` VALUES {','.join(rows)};\n"
    (directory / "dewiki-latest-langlinks.sql").write_text(table, "utf-8")


def write_english(english: Dump, withheld: dict[str, str], directory: Path) -> None:
    """Write the dump without language links from or to the `withheld` pairs."""
    with bz2.open(english.shards[0]) as file:
        tree = ElementTree.parse(file)
    for page in tree.iterfind("{*}page"):
        is_partner = clean_title(page.findtext("{*}title")) in withheld.values()

        def filter_link(link: re.Match[str], is_partner: bool = is_partner) -> str:
            code, title = link[1].lower(), clean_title(link[2])
            is_withheld = is_partner or (code == "de" and title in withheld)
            return "" if code in WIKIPEDIA_LANGUAGES and is_withheld else link[0]

        text = page.find("{*}revision/{*}text")
        text.text = LANGUAGE_LINK.sub(filter_link, text.text or "")
    ElementTree.register_namespace("", tree.getroot().tag[1:].partition("}")[0])
    tree.write(directory / "enwiki.xml", "utf-8")


def measure_retrieval(
    space: kgembed.Space, withheld: dict[str, str], articles: list[str]
) -> dict[str, object]:
    def find_row(key: str) -> int:
        return space.resolve(key, exact=True).rows[0]

    for de, en in withheld.items():
        assert find_row(f"dewiki:{de}") != find_row(f"enwiki:{en}"), (de, en)
    queries = [
        (f"dewiki:{de}", find_row(f"enwiki:{en}")) for de, en in withheld.items() if de != en
    ]
    key_indices = space.stored.keys.find_all([f"enwiki:{title}" for title in articles])
    rows = space.stored.rows[key_indices[key_indices >= 0]]
    candidates = normalise_rows(space.matrix[rows])
    among_articles = [
        rows[(candidates @ space[key]).argmax()] == partner for key, partner in queries
    ]
    among_all = [
        find_row(space.most_similar(key, 1, lang="en", kind="entity")[0][0]) == partner
        for key, partner in queries
    ]
    return {
        "withheld, with different titles": len(queries),
        f"partner is nearest of the dump's {len(rows):,} articles": np.mean(among_articles),
        "partner is nearest of all English titles, missing pages too": np.mean(among_all),
    }


def main(data: Path, directory: Path) -> None:
    german, english = (find_dump(data / f"{code}wiki/{code}wiki.xml.bz2") for code in ("de", "en"))
    articles, redirects = read_english(english)
    pairs = find_pairs(german, articles, redirects)
    indices = np.random.default_rng(0).permutation(len(pairs))[: len(pairs) // 5]
    withheld = dict(pairs[index] for index in indices)
    write_german(german, withheld, directory)
    write_english(english, withheld, directory)
    build = run_command(
        KGEMBED, "expand", "--init", data / "vectors/explosion-343k.bin",
        "--dump", directory / "dewiki.xml.bz2", "--dump", directory / "enwiki.xml",
        "-o", directory / "space.h5",
    )  # fmt: skip
    results = measure_retrieval(kgembed.load(directory / "space.h5"), withheld, sorted(articles))
    rows = [("pairs", len(pairs)), *results.items(), ("build, s", build.seconds)]
    print_table("Withheld language links", ("", "Measured"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1]), Path(temporary_directory))
