from kgembed.core.strings import StringTable
from kgembed.sources.facts import FactBuffer, collect_facts
from kgembed.sources.records import Fact, FactList, Gloss

RECORDS = [
    Fact("de:Hund", "translation", "en:dog", 0.5),
    FactList("wd:Q144", "name", ["en:dog", "fr:chien"], 2),
    FactList("wd:Q144", "alias", []),
    Gloss("wd:Q144", "en", "a pet"),
    Gloss("wd:Q144", "de", "ein Haustier"),
]
ROWS = [
    ("de:Hund", "translation", "en:dog", 0.5),
    ("wd:Q144", "name", "en:dog", 2),
    ("wd:Q144", "name", "fr:chien", 2),
    ("wd:Q144", "gloss", "en:a", 1),
    ("wd:Q144", "gloss", "en:pet", 1),
]


def to_rows(facts):
    subjects, objects = facts.keys.get_all(facts.subjects), facts.keys.get_all(facts.objects)
    relations = facts.relation_names.get_all(facts.relations)
    return list(zip(subjects, relations, objects, facts.weights, strict=True))


def test_all_record_types_are_converted_to_rows():
    assert to_rows(collect_facts(RECORDS, gloss_languages=["en"])) == ROWS


def test_unselected_languages_add_no_keys():
    facts = collect_facts(RECORDS, languages=["fr"], gloss_languages=["en"])
    assert to_rows(facts) == [ROWS[2]]
    assert list(facts.keys) == ["wd:Q144", "fr:chien"]


def test_buffer_remaps_key_indices_on_merge():
    buffer = FactBuffer(StringTable(["fr:chien", "en:cat"]))
    buffer.merge(collect_facts(RECORDS[1:2]))
    buffer.merge(collect_facts(RECORDS[:1]))
    assert to_rows(buffer.to_facts()) == [*ROWS[1:3], ROWS[0]]
