"""Every source skips and counts the names and definitions that exceed their limits."""

import json
from functools import partial

import pytest

from kgembed.sources.conceptnet import read_conceptnet
from kgembed.sources.facts import MAX_DEFINITION_CHARACTERS, collect_facts
from kgembed.sources.lexicons import read_dictionary, read_lexicon
from kgembed.sources.rdf import read_rdf
from kgembed.sources.report import collect_report
from kgembed.sources.wikidata import read_wikidata
from kgembed.sources.wordnet import _read_table

NAME, DEFINITION = "z" * 251, "z" * (MAX_DEFINITION_CHARACTERS + 1)
ITEM = {
    "id": "Q1",
    "labels": {"en": {"value": "cup"}, "de": {"value": NAME}},
    "descriptions": {"en": {"value": DEFINITION}},
}
OBO = f'[Term]\nid: TEA:1\nname: cup\nsynonym: "{NAME}" []\ndef: "{DEFINITION}" []'
WORDNET_ROWS = ["lemma\ttasse", f"lemma\t{NAME}", f"def\t0\t{DEFINITION}"]


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (read_rdf, OBO),
        (read_wikidata, json.dumps(ITEM)),
        (partial(_read_table, languages=None), "\n".join(f"00000400-n\t{x}" for x in WORDNET_ROWS)),
        (
            read_conceptnet,
            "\n".join(f"/a\t/r/IsA\t/c/en/cup\t/c/en/{x}\t{{}}" for x in (NAME, "b")),
        ),
        (
            partial(read_dictionary, first_language="en", second_language="de"),
            f"cup\tTasse\nmug\t{NAME}",
        ),
        (partial(read_lexicon, language="en"), f"cup mug {NAME}"),
    ],
    ids=["rdf", "wikidata", "wordnet", "conceptnet", "dictionary", "lexicon"],
)
def test_oversized_text_is_skipped_and_counted(tmp_path, read, content):
    path = tmp_path / "wn-data-fra.tab"
    path.write_text(content + "\n")
    with collect_report() as report:
        facts = collect_facts(read(path), gloss_languages=["en", "fr"])
    assert len(facts.subjects) == 1 and not len(facts.definitions.item_indices)
    assert "1 name above the limit of 250" in str(report)
    assert ("1 definition above the limit of 10,000" in str(report)) == (DEFINITION in content)
