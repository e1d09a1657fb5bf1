"""Writes a seeded JSON dump with about the shape of Wikidata, and an init that has its words.

    python -m benchmarks.generate_wikidata DIRECTORY ENTITIES

The shares and counts are rough assumptions about the real dump, which has 13 kB for an entity.
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xopen import xopen

from benchmarks.generate import DIMENSIONS, LANGUAGES
from benchmarks.synthetic import ENGLISH, generate_words

INIT_WORDS = 50_000
MEMBER_ENTITIES = 2000  # entities per gzip member
PAPER, CATEGORY = 13442814, 4167836
FIRST_ITEM_ID = 20_000_000  # above those of the classes that the reader knows


class ItemKind(NamedTuple):
    """An item type: its share of all items, and its mean count of each field."""

    share: float
    articles: float  # besides a German or English one
    labels: float
    descriptions: float
    links: float  # claims about other items
    values: float  # ids, dates and amounts


KINDS = {
    "written": ItemKind(0.07, 4, 14, 12, 9, 12),  # with a German or English article
    "foreign": ItemKind(0.13, 1.5, 5, 12, 5, 5),
    "class": ItemKind(0.035, 0, 3, 8, 6, 5),
    "paper": ItemKind(0.36, 0, 2, 30, 11, 11),
    "category": ItemKind(0.06, 3, 4, 60, 1, 0),
    "other": ItemKind(0.345, 0, 4, 15, 4, 5),
}
_SNAK = '{"snaktype":"value","property":"%s","datavalue":{"value":%s,"type":"%s"},"datatype":"%s"}'
_ITEM = '{"entity-type":"item","numeric-id":%d,"id":"Q%d"}'


class EntityWriter:
    """Generates entity JSON.

    `kept_only` omits most of what `--wikidata-articles-only --languages de,en` drops.
    """

    def __init__(self, count: int, kept_only: bool, seed: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.kept_only = kept_only
        self.words = list(generate_words(INIT_WORDS, ENGLISH))
        self.kinds = rng.choice(len(KINDS), count, p=[kind.share for kind in KINDS.values()])
        self.written, self.classes = (
            FIRST_ITEM_ID + np.flatnonzero(self.kinds == n) for n in (0, 2)
        )
        self.other_languages = [code for code in LANGUAGES if code != "en"]
        self.claim_suffixes = [self._render_claim_suffix() for _ in range(5000)]
        self.uniform_samples = iter(())

    def _sample_uniform(self) -> float:
        if (number := next(self.uniform_samples, None)) is None:
            self.uniform_samples = iter(self.rng.random(1 << 16).tolist())
            return self._sample_uniform()
        return number

    def _sample_zipf(self, items):
        """Sample one of `items` by Zipf's law."""
        return items[int(len(items) ** self._sample_uniform()) - 1]

    def _sample_count(self, mean: float) -> int:
        """Sample a right-skewed count with the given `mean`."""
        return int(mean * 3 * self._sample_uniform() ** 2 + self._sample_uniform())

    def _render_claim_suffix(self) -> str:
        """Return the JSON after a claim's value: its id, its rank and usually a reference."""
        source = _SNAK % ("P248", _ITEM % (5, 5), "wikibase-entityid", "wikibase-item")
        time = '{"time":"+2020-01-01T00:00:00Z","timezone":0,"before":0,"after":0,"precision":11}'
        snaks = f'"P248":[{source}],"P813":[{_SNAK % ("P813", time, "time", "time")}]'
        reference = f',"references":[{{"hash":"{self.rng.bytes(20).hex()}","snaks":{{{snaks}}}}}]'
        name = f'"type":"statement","id":"Q${self.rng.bytes(16).hex()}","rank":"normal"'
        return name + reference * (self.rng.random() < 0.9)

    def _render_claim(self, name: str, value: int | str) -> str:
        if isinstance(value, str):
            snak = _SNAK % (name, f'"{value}"', "string", "external-id")
        else:
            snak = _SNAK % (name, _ITEM % (value, value), "wikibase-entityid", "wikibase-item")
        suffix = (
            '"rank":"normal"'
            if self.kept_only
            else self.claim_suffixes[int(5000 * self._sample_uniform())]
        )
        return f'"{name}":[{{"mainsnak":{snak},{suffix}}}]'

    def _sample_phrase(self, length: int) -> str:
        return " ".join(self._sample_zipf(self.words) for _ in range(length))

    def render_entity(self, index: int) -> str:
        name, kind = list(KINDS.items())[self.kinds[index]]
        if self.kept_only:
            if name not in ("written", "class"):
                return ""
            kind = kind._replace(articles=0, labels=0, descriptions=0, values=0)
        rare = self.words[int(INIT_WORDS * self._sample_uniform())]
        label = f"{self._sample_phrase(8 if name == 'paper' else 1)} {rare}".title()
        gloss, uniform = self._sample_phrase(5), self._sample_uniform()
        sites = ["en"] * (uniform < 0.85) + ["de"] * (uniform > 0.64) if name == "written" else []
        sites += self.other_languages[: self._sample_count(kind.articles)]
        labelled = dict.fromkeys(["en", *sites, *["de"] * (uniform > 0.3)])
        labelled |= dict.fromkeys(self.other_languages[: self._sample_count(kind.labels)])
        described = ["en", *self.other_languages[: self._sample_count(kind.descriptions)]]

        def render_texts(codes, text):
            return ",".join(f'"{code}":{{"language":"{code}","value":"{text}"}}' for code in codes)

        alias = f'"en":[{{"language":"en","value":"{self._sample_phrase(2)}"}}]' * (
            self._sample_uniform() < 0.5
        )
        links = (f'"{s}wiki":{{"site":"{s}wiki","title":"{label} ({index})"}}' for s in sites)
        return (
            f'{{"type":"item","id":"Q{FIRST_ITEM_ID + index}",'
            f'"labels":{{{render_texts(labelled, label)}}},'
            f'"descriptions":{{{render_texts(described, gloss)}}},'
            f'"aliases":{{{alias}}},"claims":{{{",".join(self._render_claims(name, kind))}}},'
            f'"sitelinks":{{{",".join(links)}}}}},\n'
        )

    def _render_claims(self, name: str, kind: ItemKind):
        fixed_class = {"paper": PAPER, "category": CATEGORY}.get(name)
        common_classes = self.classes[: 1 + len(self.classes) // 20]  # the rest are genes and such
        yield self._render_claim("P31", fixed_class or int(self._sample_zipf(common_classes)))
        if name == "class":
            yield self._render_claim("P279", int(self._sample_zipf(common_classes)))
        for offset in range(self._sample_count(kind.links - 1)):
            random_item = FIRST_ITEM_ID + int(len(self.kinds) * self._sample_uniform())
            target = (
                int(self._sample_zipf(self.written))
                if self._sample_uniform() < 0.8
                else random_item
            )
            yield self._render_claim(f"P{2000 + offset}", target)
        for offset in range(self._sample_count(kind.values)):
            yield self._render_claim(f"P{3000 + offset}", str(int(1e9 * self._sample_uniform())))


def generate(directory: Path, count: int, kept_only: bool = False, seed: int = 0) -> Path:
    """Write `init.bin` and a dump of `count` entities to `directory`; return the dump's path."""
    directory.mkdir(parents=True, exist_ok=True)
    writer, path = EntityWriter(count, kept_only, seed), directory / "wikidata.json.gz"
    vectors = writer.rng.standard_normal((INIT_WORDS, DIMENSIONS), np.float32)
    rows = (
        f"{word} ".encode() + row.tobytes() for word, row in zip(writer.words, vectors, strict=True)
    )
    (directory / "init.bin").write_bytes(f"{INIT_WORDS} {DIMENSIONS}\n".encode() + b"".join(rows))
    partial_path = directory / "unfinished.gz"
    partial_path.unlink(missing_ok=True)
    for start, stop in pairwise([*range(0, count, MEMBER_ENTITIES), count]):
        text = "[\n" * (start == 0) + "".join(map(writer.render_entity, range(start, stop)))
        with xopen(partial_path, "ab", compresslevel=2, threads=0) as member:
            member.write((text.removesuffix(",\n") + "\n]\n" if stop == count else text).encode())
    return partial_path.replace(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("count", type=int)
    generate(**vars(parser.parse_args()))
