import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from kgembed.core.errors import InputError
from kgembed.sources.lexicons import read_antonyms, read_dictionary, read_lexicon, read_relations
from kgembed.sources.records import Fact


@pytest.fixture
def write_table(tmp_path):
    def write_table(content):
        path = tmp_path / "table.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_table


def format_pairs(facts):
    return [f"{fact.subject[3:]}={fact.object[3:]}" for fact in facts]


PAIRS = [("de:Hund", "en:dog"), ("de:ja, gern", "en:yes please"), ("de:Größe", "en:size")]
DICTIONARIES = {
    "tabs": "Hund\tdog\nja, gern\tyes please\nGröße\tsize",
    "excel": '\ufeffGerman,English\r\nHund,dog\r\n"ja, gern",yes please\r\nGröße,size\r\n,\r\n',
    "mac": "Hund;dog\rja, gern;yes please\rGröße;size\r",
    "title": "My words;\n\nsource;target\nHund;dog\nja, gern;yes please\nGröße;size\n",
    "reversed": "en\tde\ndog\tHund\nyes please\tja, gern\nsize\tGröße\n",
    "pandas": ',de,en\n0,Hund,dog\n1,"ja, gern",yes please\n2,Größe,size\n',
    "spaces": '# a note\nHund  dog\n"ja, gern" yes_please\nGröße size \n',
    "markdown": "| de | en |\n|:---|---|\n| Hund | dog |\n|ja, gern|yes please|\n|Größe|size|",
    "list": "1. Hund – dog\n2. ja, gern – yes please\n# more words\n3. Größe – size\n",
    "ding": "Hund {m} [zool.] :: dog\nja, gern :: yes please\nGro\u0308ße {f} :: size\n",
}


@pytest.mark.parametrize("variant", DICTIONARIES)
def test_dictionary_formats_are_parsed(write_table, variant):
    facts = list(read_dictionary(write_table(DICTIONARIES[variant]), "de", "en"))
    assert facts == [Fact(word, "translation", other) for word, other in PAIRS]


@pytest.mark.parametrize(
    "header",
    [
        "English,Finnish", "englanti,suomi", "en-GB,fi-FI", "word_en,word_fi", "eng,fin",
        "target,source", "Translation,Word", "English (UK),Word (Finnish)", "English,Translation",
    ],
)  # fmt: skip
def test_header_selects_the_columns(write_table, header):
    path = write_table(f"{header}\nfish,kala\ntree,puu\n")
    assert format_pairs(read_dictionary(path, "fi", "en")) == ["kala=fish", "puu=tree"]


@pytest.mark.parametrize("row", ["es,it", "Deutsch,German", "Wort,word", "Engländer,Englishman"])
def test_translations_that_look_like_a_header_are_kept(write_table, row):
    assert format_pairs(read_dictionary(write_table(f"{row}\nEi,egg\n"), "de", "en"))[
        0
    ] == row.replace(",", "=")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ei {n} | Eier {pl} :: egg | eggs\n", ["Ei=egg", "Eier=eggs"]),
        ("See {f}; Meer {n} [geogr.] :: sea\n", ["See=sea", "Meer=sea"]),
        ("Weg,way; path\nZug,train; move\n", ["Weg=way", "Weg=path", "Zug=train", "Zug=move"]),
        ('Weg,"way, path"\n', ["Weg=way", "Weg=path"]),
        ("Weg - way / path\n", ["Weg=way", "Weg=path"]),
        (
            "Zug\tmove (chess; go)\nTausend\t1,000 items\n",
            ["Zug=move (chess; go)", "Tausend=1,000 items"],
        ),
    ],
)
def test_a_cell_may_list_translations(write_table, content, expected):
    assert format_pairs(read_dictionary(write_table(content), "de", "en")) == expected


@pytest.mark.parametrize(
    "content",
    [
        "score;en;de\n0,75;egg;Ei\n0;oil;Ei\n;sea;Meer\n",
        "Ei\tegg\t0.75\nEi\toil\t0\nMeer\tsea\n",
        "Ei egg 0.75\nEi oil 0.0\nMeer sea 1\n",
    ],
)
def test_a_dictionary_has_weights(write_table, content, caplog):
    assert list(read_dictionary(write_table(content), "de", "en")) == [
        Fact("de:Ei", "translation", "en:egg", 0.75),
        Fact("de:Meer", "translation", "en:sea"),
    ]
    assert "1 row of weight 0" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_spreadsheet_export_is_parsed(write_table, encoding):
    path = write_table("\ufeffÖl\toil\r\nEi\tegg\r\n".encode(encoding))
    assert format_pairs(read_dictionary(path, "de", "en")) == ["Öl=oil", "Ei=egg"]


def test_rows_with_extra_columns_are_counted(write_table, caplog):
    path = write_table("Ei\tegg\nWeg\tway\tpath\nÖl\toil\n")
    assert format_pairs(read_dictionary(path, "de", "en")) == ["Ei=egg", "Weg=way", "Öl=oil"]
    assert "1 row in part, for further columns (line 2" in caplog.text


def test_quotes_that_span_whole_rows_are_literal(write_table):
    path = write_table('Ei\tegg\nja\t"yes\nÖl\toil\nnein\tno"\n"an\ton\naus"\toff\n')
    assert len(list(read_dictionary(path, "de", "en"))) == 6


def test_literal_quotes_are_kept_and_incomplete_rows_counted(write_table, caplog):
    path = write_table('de\tof\nan\t"on"-switch\nleer\t\n狗類\t"dog"\n')
    assert [(fact.subject, fact.object) for fact in read_dictionary(path, "zh", "en")] == [
        ("zh:de", "en:of"), ("zh:an", 'en:"on"-switch'), ("zh:狗类", "en:dog"),
    ]  # fmt: skip
    assert "line 3: leer" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Hund dog\nKatze cat\nkalter Krieg cold war\n", "line 3: has 4 columns"),
        ("Hund,dog\nKatze,cat\nja, gern,yes\n", "line 3: has 3 columns"),
        ('Hund,dog\n"ja\ngern",yes\n', "line 2: a cell holds a line break"),
        ('Hund\tdog\nja\t"yes\nplease"\n', "line 2: a cell holds a line break"),
        ('Hund\tdog\n"ja\ngern"\tyes\n', "line 2: a cell holds a line break"),
        ('Hund\tdog\t1\nja\t"yes\nplease"\t1\n', "line 2: a cell holds a line break"),
        ("Hund\nKatze\n", "not a table"),
        ("dog\nyes please\ncat\nsize\ncold war\ntree\n", "has one column"),
        ("Hund\t12\nKatze\t9\n", "not a table"),
        ("Ei\tegg\rGröße\tsize".encode("cp1252"), 'line 2: not UTF-8.*Save As "CSV UTF-8"'),
        ("de:Ei\ten:egg\n", "start with their language"),
        ("German,English,Ei,egg\nEnglish,German,oil,Öl\n", "name languages on every row"),
        ("Weg, way; path\nZug, train; move\n", "commas or semicolons"),
        ("Ei,egg,0,5\n", "line 1: has 4 columns"),
        ("nl,en\nei,egg\n", "may name the languages en and nl"),
        ("en,weight\negg,1\noil,x\n", "has one column of words"),
        ("Dutch,English\nei,egg\n", "names the languages nl, en, not de and en"),
        ("Ei\tegg\t5120\nÖl\toil\t77\n", "may hold weights or not"),
        ("de,en,weight\nEi,egg,-3.2\n", "line 2: has a negative weight"),
        ("Ei\tn\tegg\nÖl\tn\toil\nWeg\tn\tway\n", "do not look like words"),
        ("a | b | c :: d | e\n", "line 1: has 3 forms on one side and 2"),
        ("Weg\tway, path\nja, bitte\tyes, please\n", "line 2: its comma may separate"),
        ('<?xml version="1.0"?>', "is XML"),
        ("<rdf:RDF\n<b c>", "is XML"),
        ("de,en\n", "holds no names"),
        ("\n", "is empty"),
    ],
)
def test_ambiguous_or_invalid_dictionaries_are_rejected(write_table, content, message):
    with pytest.raises(InputError, match=message):
        list(read_dictionary(write_table(content), "de", "en"))


@pytest.mark.parametrize("separator", [" ", "\t", ", ", ";"])
def test_pair_weight_decreases_with_list_length(write_table, separator, caplog):
    path = write_table("alone\nbig large\na b c a d e\n".replace(" ", separator))
    assert list(read_lexicon(path, "en")) == [
        Fact("en:big", "synonym", "en:large"),
        *(Fact("en:a", "synonym", f"en:{word}", 0.5) for word in "bcde"),
    ]
    assert not caplog.text


def test_language_prefixes_count_only_if_every_word_has_one(write_table):
    [fact] = read_antonyms(write_table("en_good de_schlecht\n"), "en")
    assert fact == Fact("en:good", "antonym", "de:schlecht")
    assert (
        next(read_antonyms(write_table("de_facto de_jure\nhot cold"), "en")).subject
        == "en:de facto"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("big\tlarge\t0.9\n", "not in words"),
        ("a,b,adj\nc,d,adj\ne,f,adv\ng,h,adj\n", "column 3 holds labels"),
        ("a synonym b\n", "column 2 holds labels"),
        ("word,antonym\nbig,small\n", "header says antonym"),
    ],
)
def test_lexicons_with_non_word_columns_are_rejected(write_table, content, message):
    with pytest.raises(InputError, match=message):
        list(read_lexicon(write_table(content), "en"))


@pytest.mark.parametrize(
    "content",
    [
        "big\tlarge, huge\n",
        "big: large, huge\n",
        "big - large; huge\n",
        "Word,Synonyms\nbig,large,huge\n",
        'word,pos,antonyms,synonyms\nbig,adj,small,"large, huge"\n',
        "word\tsynonym 1\tsynonym 2\nbig\tlarge\thuge\n",
    ],
)
def test_lexicon_formats_are_parsed(write_table, content):
    assert format_pairs(read_lexicon(write_table(content), "en")) == ["big=large", "big=huge"]


@pytest.mark.parametrize(
    "first_row", ["head tail", "source target", "front back", "synonym antonym"]
)
def test_antonyms_that_resemble_a_header_are_kept(write_table, first_row):
    facts = read_antonyms(write_table(f"{first_row}\nwet dry\n"), "en")
    assert format_pairs(facts) == [first_row.replace(" ", "="), "wet=dry"]
    assert format_pairs(read_antonyms(write_table("Word,Opposite\nwet,dry\n"), "en")) == ["wet=dry"]


RELATIONS = [
    "de:Hund\tdog\t0.5\tIs A\ndewiki:köln\thttp://www.wikidata.org/entity/Q1\t-2\nhot_dog\tfood",
    "key1;key2;weight;relation\ndeu:Hund;dog;0,5;is_a\ndewiki:Köln;wd:Q1;−2;\nhot dog;food;;",
    "de:Hund dog 0,5 is_a\ndewiki:Köln wd:Q1 -2,0\nhot_dog food 1,0",
    "subject,relation,object,weight,x\nde:Hund,is_a,dog,.5,x\ndewiki:Köln,,wd:Q1,-2\nhot dog,,food",
]


@pytest.mark.parametrize("content", RELATIONS)
def test_relation_table_formats_are_parsed(write_table, content):
    assert list(read_relations(write_table(content), "en")) == [
        Fact("de:Hund", "hypernym", "en:dog", 0.5),
        Fact("dewiki:Köln", "related", "wd:Q1", -2),
        Fact("en:hot dog", "related", "en:food", 1),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\t1,500\n", "decimals or thousands"),
        ("a,b,0,5\n", "'5' is not the name of a relation"),
        ("a\tb\t1\nc\td\tNaN\n", "line 2: 'NaN' is not a number"),
        ("a\tb\t1e999\n", "not a number"),
        ("en:a en:b\nen:c en:d\nen:hot dog en:food\n", "line 3: a key seems to contain a space"),
        ("a\tsynonym\tname\n", "second or its third column may be the relation"),
        ("a\tb\t1\tsynonym\nc\td\t1\tunlike\n", "line 2: .* --relation-weight unlike=1"),
        ("a\teats\tb\nc\teats\td\n", "whether the relation 'eats' attracts"),
        ("Dutch\tEnglish\nhond\tdog\n", "give it with --dictionary nl en"),
        ("It: Chapter Two\tfilm\n", "'It' may be a language or a part of the name"),
        ("xx:a\tb\n", "'xx' is not a language code"),
        ("a\tb\nc\n", "line 2: has one column"),
        ("a\tb\t1\nTotal\t\t1\n", "line 2: a key is missing"),
        (f"a\t{'b' * 251}\n", "at most 250 characters"),
        ("a\tb\nc\t0.5\n", "line 2: has the number"),
    ],
)
def test_ambiguous_or_invalid_relation_tables_are_rejected(write_table, content, message):
    with pytest.raises(InputError, match=message):
        list(read_relations(write_table(content), "en"))


@pytest.mark.parametrize(
    "content",
    [
        "wet\tdry\t1\topposite\n",
        "wet\tdry\tAntonyms\n",
        "wet\t/r/Antonym\tdry\n",
        "wet is_opposite_of dry 1\n",
        "word,antonym\nwet,dry\n",
        "head,relation,tail\nEN:wet,antonym,en-GB:dry\n",
    ],
)
def test_built_in_relation_is_recognised_by_alias_in_any_column(write_table, content):
    assert list(read_relations(write_table(content), "en")) == [Fact("en:wet", "antonym", "en:dry")]


@pytest.mark.parametrize("custom_relation", ["eats", "related"])
def test_custom_relation_is_accepted(write_table, custom_relation):
    facts = list(
        read_relations(write_table("cow\teats\tgrass\nowl\teats\tmouse\n"), "en", [custom_relation])
    )
    assert facts == [Fact("en:cow", "eats", "en:grass"), Fact("en:owl", "eats", "en:mouse")]


def test_uppercase_prefixes_are_normalised(write_table):
    facts = read_relations(write_table("FR:Chat\tWD:Q146\nDeWiki:Katze\tSO:0000704\n"), "en")
    assert [(fact.subject, fact.object) for fact in facts] == [
        ("fr:Chat", "wd:Q146"), ("dewiki:Katze", "SO:0000704"),
    ]  # fmt: skip


FRAGMENTS = [*'\t,; \n\n\r"#|', "a", "de", "en:", "word", "weight", "1", "0,5", "# "]


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@example(",# a,b")
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_arbitrary_text_yields_facts_or_single_line_error(write_table, text):
    path = write_table(text)
    for facts in (
        read_dictionary(path, "de", "en"),
        read_lexicon(path, "en"),
        read_relations(path, "en"),
    ):
        try:
            assert all(fact.subject and fact.object for fact in facts)
        except InputError as error:
            assert "\n" not in str(error)
