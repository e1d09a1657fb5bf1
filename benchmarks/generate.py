"""Writes seeded inputs of the size and shape of GoogleNews and the German Wikipedia.

python -m benchmarks.generate DIRECTORY --scale 0.01
kgembed expand --init DIRECTORY/init.bin --dump DIRECTORY/dewiki
"""

import argparse
import gzip
from pathlib import Path

import numpy as np

from benchmarks.synthetic import (
    ENGLISH,
    FUNCTION_WORD_COUNT,
    TOPIC_COUNT,
    TOPICS_PER_ITEM,
    World,
    capitalise_words,
    generate_words,
    generate_world,
    sample_zipf_ranks,
    to_string_array,
)
from kgembed.core.arrays import iter_blocks

INIT_ROWS = 3_000_000
DIMENSIONS = 300
ARTICLE_COUNT = 3_000_000
WORD_COUNT = 1_500_000
LINK_COUNT = 50_000_000
LANGUAGE_LINK_COUNT = 20_000_000
TOKEN_COUNT = 300_000_000
MIN_SCALE = 0.0002  # below it there are fewer words than topics

PARAGRAPH_SLOTS = 20  # a slot holds a word or a link
INFOBOX_SHARE = 0.25  # of the links
PIPED_SHARE = 0.3
WORDS_PER_LINK = 2.06
FUNCTION_SHARE = 0.35

LANGUAGES = """en fr it es ru nl pl sv ja pt uk zh ca ar fa fi cs hu no ko id tr vi ro sr he da eu
    bg eo sk ms hy gl et lt sl hr el nn kk be cy ka az ur uz th hi la mk lv ta bs af sq br oc tt is
    bn ml ga lb fy sw tl te mr jv an ky tg ba cv ku mn my ne pa gu kn si am yo yi io ia vo sco scn
    ast nds bar pms lmo vec war ceb min mg ht qu su gd fo wa li sa or ps sd km lo mt so ha zu
    """.split()  # noqa: SIM905
CYRILLIC = {"ru", "uk", "sr", "bg", "be", "kk", "mk", "tt", "ky", "tg", "ba", "cv", "mn"}
TO_CYRILLIC = str.maketrans("abcdefghiklmnoprstuwü", "абцдефгхиклмнопрстувю")

XML_HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" \
xml:lang="de"><siteinfo><dbname>dewiki</dbname><namespaces><namespace key="0" />
<namespace key="14">Kategorie</namespace></namespaces></siteinfo>
"""
PAGE_HEAD = """<page><title>{}</title><ns>0</ns><id>{}</id>{}<revision>
<timestamp>2026-01-01T00:00:00Z</timestamp><text xml:space="preserve">"""
PAGE_END = "</text></revision></page>\n"
SQL_HEAD = """-- Host: localhost    Database: dewiki
CREATE TABLE `langlinks` (
  `ll_from` int(10) unsigned NOT NULL DEFAULT 0,
  `ll_lang` varbinary(35) NOT NULL DEFAULT '',
  `ll_title` varbinary(255) NOT NULL DEFAULT ''
) ENGINE=InnoDB DEFAULT CHARSET=binary;
"""


def generate(directory: Path, scale: float = 1.0, seed: int = 0, shards: int = 8) -> None:
    """Write `init.bin`, `dewiki/` and the ground-truth translations `de-en.txt` to `directory`."""
    rng = np.random.default_rng(seed)
    world = generate_world(rng, round(WORD_COUNT * scale), round(ARTICLE_COUNT * scale))
    wiki = directory / "dewiki"
    wiki.mkdir(parents=True)
    write_init(directory / "init.bin", world, round(INIT_ROWS * scale), rng)
    write_language_links(wiki / "dewiki-latest-langlinks.sql.gz", world, rng)
    writer = PageWriter(world, rng)
    for shard_index, articles in enumerate(
        np.array_split(rng.permutation(len(world.titles)), shards)
    ):
        path = wiki / f"dewiki-latest-pages-articles{shard_index + 1}.xml"
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.write(XML_HEAD)
            for block in iter_blocks(len(articles), 4096):
                file.write(
                    writer.render_articles(articles[block])
                    + writer.render_redirects(articles[block])
                )
            file.write("</mediawiki>\n")
    pairs = zip(world.words[: len(world.words) // 2][:2000], world.english_words, strict=False)
    lines = [f"{word} {english}\n" for word, english in pairs if word != english]
    (directory / "de-en.txt").write_text("".join(lines), "utf-8")


def write_init(path: Path, world: World, row_count: int, rng: np.random.Generator) -> None:
    """Write word2vec binary: a third each of words, titles (`New_York`) and unrelated keys."""
    third = row_count // 3
    articles = np.flatnonzero(rng.random(len(world.titles)) < third / len(world.titles))
    articles = articles[["(" not in title for title in world.english_titles[articles]]]
    phrases = to_string_array(title.replace(" ", "_") for title in world.english_titles[articles])
    filler_count = row_count - third - len(articles)
    filler_keys = capitalise_words(generate_words(filler_count, ENGLISH)) + rng.choice(
        to_string_array(["_Inc.", "'s", "_##"]), filler_count
    )
    filler_keys[0] = "####"
    keys = np.concatenate([world.english_words[:third], phrases, filler_keys])
    topics = np.concatenate(
        [
            world.word_topics.of_item[:third],
            world.article_topics.of_item[articles],
            rng.integers(TOPIC_COUNT, size=(filler_count, TOPICS_PER_ITEM)),
        ]
    )
    ranks = np.concatenate([np.arange(third), 4 * articles, 8 * np.arange(filler_count)])
    order = np.argsort(ranks, kind="stable")
    topic_vectors = rng.standard_normal((TOPIC_COUNT, DIMENSIONS), np.float32)
    with path.open("wb") as file:
        file.write(f"{row_count} {DIMENSIONS}\n".encode())
        for block in iter_blocks(row_count, 1024):
            indices = order[block]
            vectors = 3 * rng.random((len(indices), DIMENSIONS), np.float32) - 1.5
            for column in topics[indices].T:
                vectors += topic_vectors[column]
            vectors *= rng.lognormal(-2.6, 0.3, (len(indices), 1))
            for key, vector in zip(keys[indices], vectors.astype("<f4"), strict=True):
                file.write(b"%b %b\n" % (key.encode(), vector.tobytes()))


def write_language_links(path: Path, world: World, rng: np.random.Generator) -> None:
    """Write a langlinks table, skewed toward large languages and popular articles."""
    count = len(world.titles)
    popularity = (np.arange(count) + 0.001 * count) ** -0.4
    language_sizes = (np.arange(len(LANGUAGES)) + 2.0) ** -0.9
    sample = np.outer(popularity[:: max(1, count // 2000)], language_sizes)
    factor = 1.0
    for _ in range(50):  # probabilities are capped at 1, so solve for `factor` iteratively
        factor *= LANGUAGE_LINK_COUNT / ARTICLE_COUNT / np.minimum(factor * sample, 1).sum(1).mean()
    codes = to_string_array(f",'{language}','" for language in LANGUAGES)
    scripts = np.array([language in CYRILLIC for language in LANGUAGES], int)
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as file:
        file.write(SQL_HEAD.encode())
        for block in iter_blocks(count, 2048):
            probabilities = factor * np.outer(popularity[block], language_sizes)
            articles, languages = np.nonzero(rng.random(probabilities.shape) < probabilities)
            latin = world.english_titles[block]
            titles = np.stack(
                [latin, to_string_array(title.translate(TO_CYRILLIC) for title in latin)]
            )
            ids = to_string_array(f"({article + 1}" for article in range(block.start, block.stop))
            rows = ids[articles] + codes[languages] + titles[scripts[languages], articles]
            if len(rows):
                values = "'),".join(rows)
                file.write(f"INSERT INTO `langlinks` VALUES {values}');\n".encode())


class PageWriter:
    """Generates the XML of many pages at once, by one join over an array of fragments."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self._world, self._rng = world, rng
        self._words = world.words + " "
        self._function_words = world.function_words + " "
        bare = "[[" + world.titles + "]] "
        self._links = np.where(
            world.names == world.titles, bare, "[[" + world.titles + "|" + world.names + "]] "
        )
        text_links = LINK_COUNT * (1 - INFOBOX_SHARE)
        slots = TOKEN_COUNT - text_links * (WORDS_PER_LINK - 1)
        self._link_share = text_links / slots
        self._paragraphs_per_article = slots / ARTICLE_COUNT / PARAGRAPH_SLOTS

    def render_articles(self, articles: np.ndarray) -> str:
        world, rng = self._world, self._rng
        lengths = rng.lognormal(-0.5, 1, len(articles))  # the mean is 1
        paragraphs = 1 + rng.poisson((self._paragraphs_per_article - 1) * lengths)
        fragments = self._render_paragraphs(self._sample_topics(np.repeat(articles, paragraphs)))
        last_indices = np.cumsum(paragraphs) - 1
        heads = map(PAGE_HEAD.format, world.titles[articles], articles + 1, [""] * len(articles))
        first_indices = last_indices + 1 - paragraphs
        fragments[first_indices, 0] = (
            to_string_array(heads) + self._render_infoboxes(articles) + fragments[first_indices, 0]
        )
        categories = world.article_topics.sample_items(rng, self._sample_topics(articles)) // 10
        fragments[last_indices, -1] += "[[Kategorie:" + world.titles[categories] + "]]" + PAGE_END
        return "".join(fragments.ravel().tolist())

    def render_redirects(self, articles: np.ndarray) -> str:
        """Return the XML of a redirect to every second article."""
        titles = self._world.titles
        return "".join(
            PAGE_HEAD.format(f"{title}x", len(titles) + article + 1, f'<redirect title="{title}"/>')
            + f"#WEITERLEITUNG [[{title}]]{PAGE_END}"
            for article, title in zip(articles[::2].tolist(), titles[articles[::2]], strict=True)
        )

    def _sample_topics(self, articles: np.ndarray) -> np.ndarray:
        """Sample one topic for each of `articles`."""
        choice = self._rng.integers(TOPICS_PER_ITEM, size=len(articles))
        return self._world.article_topics.of_item[articles, choice]

    def _render_paragraphs(self, paragraph_topics: np.ndarray) -> np.ndarray:
        world, rng = self._world, self._rng
        topics = np.repeat(paragraph_topics, PARAGRAPH_SLOTS)
        fragments = self._words[world.word_topics.sample_items(rng, topics)]
        uniform = rng.random(len(topics))

        plain = np.flatnonzero(uniform > 1 - FUNCTION_SHARE)
        fragments[plain] = self._function_words[
            sample_zipf_ranks(rng, FUNCTION_WORD_COUNT, len(plain), 1)
        ]

        linked = np.flatnonzero(uniform < self._link_share)
        targets = world.article_topics.sample_items(rng, topics[linked], 0.3)
        links = self._links[targets]
        piped = uniform[linked] < self._link_share * PIPED_SHARE
        others = world.words[world.word_topics.sample_items(rng, topics[linked[piped]])]
        links[piped] = (
            "[[" + world.titles[targets[piped]] + "|" + fragments[linked[piped]] + others + "]] "
        )
        fragments[linked] = links

        fragments = fragments.reshape(-1, PARAGRAPH_SLOTS)
        fragments[:, -1] += ".\n\n"
        return fragments

    def _render_infoboxes(self, articles: np.ndarray) -> np.ndarray:
        counts = 1 + self._rng.poisson(
            LINK_COUNT * INFOBOX_SHARE / ARTICLE_COUNT - 1, len(articles)
        )
        topics = self._sample_topics(np.repeat(articles, counts))
        links = self._links[self._world.article_topics.sample_items(self._rng, topics)]
        return "{{Infobox|Feld=" + np.add.reduceat(links, np.cumsum(counts) - counts) + "}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directory", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the full size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shards", type=int, default=8)
    arguments = parser.parse_args()
    if arguments.scale < MIN_SCALE:
        parser.error(f"--scale must be at least {MIN_SCALE}")
    if (arguments.directory / "dewiki").exists():
        parser.error(f"{arguments.directory} already has generated inputs; give another directory")
    generate(**vars(arguments))


if __name__ == "__main__":
    main()
