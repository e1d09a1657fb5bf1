import shutil
from pathlib import Path

import pytest

from kgembed.core.errors import InputError
from kgembed.sources.records import Fact, Gloss
from kgembed.sources.report import collect_report
from kgembed.sources.wordnet import _read_table, read_wordnet
from kgembed.sources.wordnet_english import _Database

LINE_BYTES = 200  # bytes per line, so that offsets are predictable
SYNSETS = {
    "noun": [
        "n 01 animal 0 001 ~ {2} n 0000 | a living thing",
        'n 02 dog 0 house_dog 0 001 @ {1} n 0000 | a pet; it barks; "a good dog"- Anon',
        "n 01 dog 1 000 | a rogue",
    ],
    "adj": [
        "a 01 hot 0 002 ! {2} a 0101 & {3} a 0000 | very warm",
        "a 01 cold 0 001 ! {1} a 0101 | not warm",
        "s 01 baking(p) 0 001 & {1} a 0000 | as an oven",
    ],
}
INDEXES = {
    "noun": ["animal n 1 0 1 0 {1}", "dog n 2 0 2 0 {2} {3}", "house_dog n 1 0 1 0 {2}"],
    "adj": ["baking a 1 0 1 0 {3}", "cold a 1 0 1 0 {2}", "hot a 1 0 1 0 {1}"],
    "sense": ["dog%1:00:00:: {2} 1 41", "dog%1:00:01:: {3} 4 0"],
}


def write_database(directory, version="3.0", shift=0):
    directory.mkdir(parents=True)
    offsets = [f"{n * LINE_BYTES + shift:08d}" for n in range(4)]
    licence = f"  1 WordNet {version} Copyright".ljust(LINE_BYTES - 1 + shift)
    files = {"lexnames": ["00 all 1"], "index.sense": INDEXES["sense"]}
    for pos in ("noun", "verb", "adj", "adv"):
        lines = [f"{{{n}}} 00 {line}" for n, line in enumerate(SYNSETS.get(pos, []), 1)]
        files[f"data.{pos}"] = [licence, *(s.format(*offsets).ljust(LINE_BYTES - 1) for s in lines)]
        files |= {f"index.{pos}": INDEXES.get(pos, []), f"{pos}.exc": []}
    for name, lines in files.items():
        (directory / name).write_bytes("".join(f"{s}\n".format(*offsets) for s in lines).encode())


@pytest.fixture
def corpora(tmp_path):
    corpora = tmp_path / "corpora"
    write_database(corpora / "wordnet")
    tables = {
        "omw-9/als/wn-data-als.tab": "# Albanet\tals\n00000400-n\tals:lemma\tqen (kafshë)\r\n",
        "omw-9/cow/wn-data-cmn.tab": "00000600-s\tlemma\t熱+的\n00000200-n\tlemma\tGAP!\n",
        "omw-9/ita/wn-data-ita.tab": (
            "00000400-n\tita:def\t0\tun animale\n00000400-n\teng:def\t0\ta pet\n"
            "00000400-n\tita:exe\t0\tbau\n00000400-n\tita:lemma:root\tcan\nbroken\n"
        ),
        "extended_omw/wikt/wn-wikt-als.tab": "00000400-n\tals:lemma\tHund\n",
    }
    for name, text in tables.items():
        (corpora / name).parent.mkdir(parents=True)
        (corpora / name).write_bytes(text.encode())
    return corpora


def test_wordnet_is_read_with_its_translations(corpora, caplog):
    records = list(read_wordnet(corpora.parent))
    dog = "wn:00000400-n"
    assert {record for record in records if record[0] == dog} == {
        Fact(dog, "name", "en:dog", 42),
        Fact(dog, "name", "en:house dog"),
        Fact(dog, "name", "sq:qen"),
        Fact(dog, "name", "als:Hund"),
        Fact(dog, "hypernym", "wn:00000200-n"),
        Gloss(dog, "en", "a pet; it barks"),
        Gloss(dog, "it", "un animale"),
    }
    assert Fact("wn:00000600-n", "name", "en:dog", 0.5) in records
    assert {r[2] for r in records if r[:2] == ("wn:00000600-a", "name")} == {"en:baking", "zh:热"}
    assert [r for r in records if r[1] in ("antonym", "similar_to")] == [
        Fact("wn:00000200-a", "similar_to", "wn:00000600-a"),
        Fact("en:cold", "antonym", "en:hot"),
    ]
    assert not any("GAP" in record[2] for record in records)
    assert "line 5: broken" in caplog.text


@pytest.mark.parametrize(
    ("lemma", "expected"),
    [
        ("loutre (animal)|fr:loutre", "fr:loutre"),
        ("ortie|nl=brandnetel|pl=pokrzywa", "fr:ortie"),
        ("fr:ortie", "fr:ortie"),
        ("|-se| laver", "fr:laver"),
        ("CO&lt;sub&gt;2&lt;/sub&gt;", "fr:CO2"),
        ("s&amp;amp;#339;ur ''f'' &lt;!--genre?--&gt;", "fr:sœur"),
        ("th%C3%A9{{m}}", "fr:thé"),
        ("[[thé]] [vert]*", "fr:thé"),
        *((name, f"fr:{name}") for name in ("C#", "R&B", "100 %", "|", "UE:n", "C++")),
        *((markup, None) for markup in ("Thé#Histoire", "pin|pins", "Portail:Thé", "thé (vert")),
    ],
)
def test_markup_is_stripped_from_lemmas(tmp_path, lemma, expected):
    table = tmp_path / "wn-data-fra.tab"
    table.write_text(f"00000400-n\tfra:lemma\t{lemma}\n", "utf-8")
    with collect_report() as report:
        assert next(_read_table(table, None)).objects == [expected] * bool(expected)
    assert ("markup" in str(report)) == (expected is None)


def test_zipped_and_extracted_packages_give_the_same_records(corpora):
    expected = list(read_wordnet(corpora))
    for name in ("wordnet", "omw-9", "extended_omw"):
        shutil.make_archive(corpora / name, "zip", corpora, name)
        assert list(read_wordnet(corpora)) == expected
        shutil.rmtree(corpora / name)
        assert list(read_wordnet(corpora)) == expected


def test_a_zip_member_that_does_not_decompress_is_an_input_error(corpora):
    archive = Path(shutil.make_archive(corpora / "wordnet", "zip", corpora, "wordnet"))
    shutil.rmtree(corpora / "wordnet")
    data = archive.read_bytes()
    start = data.index(b"data.noun") + len(b"data.noun")
    archive.write_bytes(data[:start] + b"\xff" + data[start + 1 :])
    with pytest.raises(InputError, match="damaged zip"):
        list(read_wordnet(corpora))


def test_unselected_languages_are_skipped(corpora):
    assert [r[2] for r in read_wordnet(corpora, {"sq"}) if r[1] == "name"] == ["sq:qen"]


def test_release_31_has_a_separate_key_prefix(corpora):
    write_database(corpora / "wordnet31", "3.1", shift=7)
    assert Fact("wn:00000400-n", "same_as", "wn31:00000407-n") in read_wordnet(corpora)
    assert Fact("wn31:00000407-n", "name", "en:dog", 42) in read_wordnet(corpora / "wordnet31")


def test_missing_or_corrupt_wordnet_raises_input_error(corpora):
    with pytest.raises(InputError, match="holds no WordNet"):
        list(read_wordnet(corpora / "omw-9"))
    with pytest.raises(InputError, match="not a directory"):
        list(read_wordnet(corpora / "nothing"))
    nouns = corpora / "wordnet" / "data.noun"
    nouns.write_bytes(nouns.read_bytes()[: 2 * LINE_BYTES + 30])
    with pytest.raises(InputError, match="incomplete or damaged"):
        list(read_wordnet(corpora))


def test_corrupt_second_release_raises_input_error(corpora):
    write_database(corpora / "wordnet31", "3.1")
    (corpora / "wordnet31" / "index.sense").write_text("cut off")
    with pytest.raises(InputError, match="wordnet31: is incomplete"):
        list(read_wordnet(corpora))


def test_non_utf8_table_error_has_the_line_number(corpora):
    table = corpora / "omw-9/ita/wn-data-ita.tab"
    table.write_text("# ita\n00000400-n\tlemma\tcittà\n", "latin-1")
    with pytest.raises(InputError, match=r"ita\.tab, line 2: not UTF-8"):
        list(read_wordnet(corpora))


def test_slurs_are_marked_by_their_usage_or_definition(tmp_path, monkeypatch):
    nouns = [
        "n 01 ethnic_slur 0 000 | a remark",
        "n 02 dog 0 house_dog 0 001 ;u {1} n 0201 | a pet",
        "n 01 dog 1 000 | an offensive term for a rogue",
    ]
    monkeypatch.setitem(SYNSETS, "noun", nouns)
    monkeypatch.setitem(INDEXES, "noun", ["ethnic_slur n 1 0 1 0 {1}", *INDEXES["noun"][1:]])
    write_database(tmp_path / "wordnet")
    marked = {fact[0] for fact in read_wordnet(tmp_path) if fact[1] == "slur"}
    assert marked == {"en:house dog", "wn:00000600-n"}


def test_nltk_still_has_the_private_tables_that_are_read(corpora):
    database = _Database(corpora / "wordnet")
    hot = database.synset_from_pos_and_offset("a", 200)
    assert hot._pointers == {"&": {("a", 600)}}
    assert hot._lemma_pointers == {("hot", "!"): [("a", 400, 0)]}
    database.discard()  # through `_synset_offset_cache` and `_lemmas`
    assert not hot.lemmas()


def test_only_the_newest_multilingual_release_is_read(tmp_path):
    write_database(tmp_path / "wordnet")
    newer = "spa:lemma\tperro\n00000400-n\tspa:def\t0\tun animal\n00000400-n\tspa:exe\t0\tladra"
    for package, rows in (("omw", "lemma\tpero"), ("omw-1.4", "lemma\tpero"), ("omw-2.0", newer)):
        (directory := tmp_path / package / "mcr").mkdir(parents=True)
        (directory / "wn-data-spa.tab").write_text(f"00000400-n\t{rows}\n")
    shutil.make_archive(tmp_path / "omw-2.0", "zip", tmp_path, "omw-2.0")
    shutil.rmtree(tmp_path / "omw-2.0")
    records = list(read_wordnet(tmp_path, ("es",)))
    assert [r.object for r in records if isinstance(r, Fact) and r.relation == "name"] == [
        "es:perro"
    ]
    assert Gloss("wn:00000400-n", "es", "un animal") in records
