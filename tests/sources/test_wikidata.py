import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kgembed.core.errors import InputError
from kgembed.sources.records import Fact, Gloss
from kgembed.sources.wikidata import read_wikidata


def make_claim(value, rank="normal"):
    if isinstance(value, int):
        value = {"entity-type": "item", "numeric-id": value}
    snak = {"snaktype": "value", "datavalue": {"value": value, "type": "x"}}
    qualifiers = {"P1": [{"datavalue": {"value": {"entity-type": "item", "id": "Q666"}}}]}
    return {
        "qualifiers": qualifiers,
        "mainsnak": snak,
        "rank": rank,
        "references": [{"a": '}]\\"\\'}],
    }


def make_texts(**values):
    return {code.replace("_", "-"): {"language": code, "value": v} for code, v in values.items()}


def make_sitelinks(**titles):
    return {site: {"site": site, "title": title, "badges": []} for site, title in titles.items()}


COLOGNE = {
    "type": "item",
    "labels": make_texts(de="Köln", de_ch="Köln", zh_hant="科隆縣", als="Chöln", xx_no="?"),
    "aliases": {"de": [{"value": "Cöln"}, {"value": "Köln"}]},
    "descriptions": make_texts(de="Stadt", en="city on the Rhine"),
    "sitelinks": make_sitelinks(
        dewiki="Köln", zh_yuewiki="科隆", dewikiquote="K", commonswiki="K", frwiki=""
    ),
    "claims": {
        "P31": [
            make_claim(515),
            make_claim(5, "deprecated"),
            {"mainsnak": {"snaktype": "novalue"}},
        ],
        "P17": [make_claim({"entity-type": "item", "id": "Q183"})],
        "P461": [make_claim(1718)],
        "P910": [make_claim(7)],
        "P1687": [make_claim({"entity-type": "property", "numeric-id": 9})],
        "P1082": [make_claim({"amount": "+1000000"})],
        "P856": [make_claim("https://example.org")],
        "P8814": [make_claim("08789970-n")],
        "P2888": [
            make_claim("http://wordnet-rdf.princeton.edu/wn30/08772137-n"),
            make_claim("urn:x"),
        ],
    },
    "id": "Q365",
    "lastrevid": 1,
}
EXPECTED_RECORDS = {
    *(
        Fact("wd:Q365", relation, key)
        for relation, keys in {
            "name": ["de:Köln", "zh:科隆县", "als:Chöln"],
            "alias": ["de:Cöln"],
            "same_as": ["dewiki:Köln", "zh-yuewiki:科隆", "wn31:08789970-n", "wn:08772137-n"],
            "instance_of": ["wd:Q515"],
            "claim": ["wd:Q183"],
            "antonym": ["wd:Q1718"],
        }.items()
        for key in keys
    ),
    Gloss("wd:Q365", "en", "city on the Rhine"),
}
LINE = json.dumps(COLOGNE)
EMPTY = '{"id":"Q2","labels":[],"aliases":[],"claims":[],"sitelinks":{},"descriptions":[]}'


def expand_record(record):
    if isinstance(record, Gloss):
        return [record]
    return [Fact(record.subject, record.relation, key) for key in record.objects]


@pytest.fixture(scope="module")
def read_records(tmp_path_factory):
    path = tmp_path_factory.mktemp("wikidata") / "dump.json"

    def read_records(*lines, languages=None):
        lines = [json.dumps(line) if isinstance(line, dict) else line for line in lines]
        path.write_bytes(b"\n".join(s if isinstance(s, bytes) else s.encode() for s in lines))
        return [fact for record in read_wikidata(path, languages) for fact in expand_record(record)]

    return read_records


@pytest.mark.parametrize(
    "text",
    [
        f"[\n{LINE},\n{EMPTY}\n\n]\n",
        f"\ufeff[\r\n{LINE},\r\n]\r\n",
        f"[{EMPTY}, {LINE}]",
        json.dumps(COLOGNE, ensure_ascii=False, separators=(",", ":"), sort_keys=True),
    ],
    ids=["array", "trailing comma", "one line", "compact"],
)
def test_every_layout_gives_each_record_once(read_records, text):
    records = read_records(text)
    assert set(records) == EXPECTED_RECORDS
    assert len(records) == len(EXPECTED_RECORDS)


def test_unclosed_array_is_reported_as_truncated(read_records):
    with pytest.raises(InputError, match="line 2: cut off"):
        read_records(f"[\n{LINE},\n")


def test_unselected_languages_are_skipped(read_records):
    assert {r.object for r in EXPECTED_RECORDS - set(read_records(LINE, languages={"de"}))} == {
        "zh:科隆县", "als:Chöln", "zh-yuewiki:科隆",
    }  # fmt: skip


def test_mul_label_is_the_fallback(read_records):
    item = {
        "id": "Q1",
        "labels": make_texts(mul="Ada", ru="Ада"),
        "sitelinks": make_sitelinks(frwiki="A", ruwiki="A"),
    }
    assert {r.object for r in read_records(item) if r.relation == "name"} == {
        "en:Ada",
        "fr:Ada",
        "ru:Ада",
    }


def test_project_pages_papers_and_properties_are_skipped(read_records):
    def make_item(key, class_id, **links):
        claims = {"P31": [make_claim(class_id)]}
        return {
            "id": key,
            "labels": make_texts(en="x"),
            "claims": claims,
            "sitelinks": make_sitelinks(**links),
        }

    items = make_item("Q1", 4167410, enwiki="X"), make_item("Q2", 13442814), make_item("P3", 5)
    assert {r.subject for r in read_records(*items, make_item("Q4", 13442814, enwiki="X"))} == {
        "wd:Q4"
    }


def test_a_lexeme_names_the_item_of_its_sense(read_records):
    senses = [{"id": "L1-S1", "claims": {"P5137": [make_claim(144)]}}, {"claims": []}]
    lexeme = {
        "id": "L1",
        "lemmas": make_texts(de="Köter"),
        "senses": senses,
        "forms": [{"id": "F"}],
    }
    assert read_records(lexeme) == [Fact("wd:Q144", "alias", "de:Köter")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{LINE}\n{LINE[:300]}", "line 2: cut off"),
        ("<mediawiki>", "is XML or RDF"),
        (json.dumps(COLOGNE, indent=1), "one entity on each line"),
        ('{"Q1": {"label": "x"}}', "holds no names"),
        ("", "holds no names"),
        ("dog\tHund", "is not JSON"),
        (LINE.replace("515", '"515"'), "Expected `int`, got `str`.*numeric-id"),
    ],
    ids=["cut", "xml", "indented", "other", "empty", "table", "quoted number"],
)
def test_invalid_files_raise_input_error(read_records, text, message):
    with pytest.raises(InputError, match=message):
        read_records(text)


SPECIAL_TEXT = st.text('a9 "\\/\n\0éЖ\uabcd\U0001f600', min_size=1, max_size=8)


@settings(derandomize=True, max_examples=200, deadline=None)
@example("long ü " * 50, True)
@given(SPECIAL_TEXT, st.booleans())
def test_strings_are_decoded_as_json_decodes_them(read_records, text, is_escaped):
    item = {"junk": [text], "descriptions": make_texts(en=text), "id": "Q1"}
    assert read_records(json.dumps(item, ensure_ascii=is_escaped)) == [Gloss("wd:Q1", "en", text)]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.integers(0, len(LINE)),
    st.sampled_from([0, 1, 5, 9999]),
    st.sampled_from([b"", b"\0", b"\xff", b"\\", b'"', b"{", b"]", b",", b"\\ud800", b"\\u1"]),
)
def test_corrupt_input_yields_records_or_single_line_error(read_records, start, length, inserted):
    try:
        records = read_records(LINE[:start].encode() + inserted + LINE[start + length :].encode())
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(str(field).encode() for record in records for field in record)
