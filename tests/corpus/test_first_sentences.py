"""An article's first sentence is its definition."""

import numpy as np
import pytest

from kgembed.corpus import tokenizing
from kgembed.corpus.batches import PAGE
from kgembed.corpus.reading import ReadSettings, read_corpus
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import GLOSS
from kgembed.sources.wikipedia.dump import find_dump


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ulm ist eine Stadt. Sie liegt an der Donau.", "Ulm ist eine Stadt."),
        ("Eva Roth (* 3. Mai 1950) ist Malerin. Sie lebt.", "Eva Roth ist Malerin."),
        (
            "St. Veit gilt seit dem 3. Mai als Stadt. Es wächst.",
            "St. Veit gilt seit dem 3. Mai als Stadt.",
        ),
        ("The harbour at night\n\nOslo is a city.\nIt is cold.", "Oslo is a city."),
        ("奈良（なら）は都市である。鹿がいる。", "奈良は都市である。"),
        ("word " * 99 + "end.", "word " * 38 + "word…"),
        ("A ship leaves.\nOslo is a city.", "Oslo is a city."),
        ("Ein Bild – 😀.\nDer Hafen von OSLO. ", "Der Hafen von OSLO."),
        ("A ship leaves.\n" + "x " * 40 + "Oslo.", "A ship leaves."),
        ("A list\nof names", ""),
        ("", ""),
    ],
)
def test_extract_first_sentence(text, expected):
    assert tokenizing.extract_first_sentence(text, "Oslo") == expected


def test_longest_articles_keep_their_sentences_within_the_limit(monkeypatch):
    monkeypatch.setattr(tokenizing, "MAX_TOTAL_BYTES", 250)
    pages = np.zeros(4, PAGE)
    pages["length"], pages["sentence_length"] = [5, 90, 70, 80], [100, 100, 100, 0]
    assert tokenizing.select_defined_pages(pages).tolist() == [False, True, True, False]


def test_articles_get_definitions_without_gloss_facts(tmp_path):
    texts = {
        "Otter": "The '''otter''' lives in a [[river]]. It eats fish all day.",
        "Lutra": "#REDIRECT [[Otter]]",
        "Bank": "A bank may be a [[river]] bank.\n{{disambiguation}}",
        "River": "A river (stream) is water that flows. An [[otter]] swims there.",
    }
    pages = "".join(
        f"<page><title>{title}</title><id>{i}</id><revision><text>{text}</text></revision></page>"
        for i, (title, text) in enumerate(texts.items(), 1)
    )
    (tmp_path / "dump.xml").write_text(f'<mediawiki xml:lang="en">{pages}</mediawiki>')
    settings = ReadSettings(min_count=1, min_entity_count=1)
    dumps = [find_dump(tmp_path / "dump.xml")]
    facts = read_corpus("en", dumps, [], settings, tmp_path / "out", Workers(1)).facts
    definitions = facts.definitions
    keys = facts.keys.get_all(definitions.item_indices)
    assert dict(zip(keys, definitions.texts.get_all(definitions.text_indices), strict=True)) == {
        "enwiki:Otter": "en:The otter lives in a river.",
        "enwiki:River": "en:A river is water that flows.",
    }
    assert not facts.has_relation(GLOSS).any()
