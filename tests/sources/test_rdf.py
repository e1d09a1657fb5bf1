import bz2
import json
import re

import pytest
import rdflib

from kgembed.core.errors import InputError
from kgembed.sources.iris import parse_entity_key
from kgembed.sources.rdf import read_rdf
from kgembed.sources.records import Fact, Gloss

BASE = "http://example.org/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
PREFIXES = f"""
@prefix : <{BASE}> .
@prefix rdf: <{RDF}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix schema: <http://schema.org/> .
@prefix ontolex: <http://www.w3.org/ns/lemon/ontolex#> .
@prefix vartrans: <http://www.w3.org/ns/lemon/vartrans#> .
@prefix wn: <https://globalwordnet.github.io/schemas/wn#> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
"""
THESAURUS = """
:dog a skos:Concept, :Species ; skos:prefLabel "Hund"@de-AT, "犬類"@cmn, "dog" ;
    skos:altLabel "Köter"@deu ; skos:definition "a pet"@en ; skos:inScheme :pets ;
    :eats :meat ; :legs 4 ; owl:sameAs wd:Q144, <http://de.dbpedia.org/resource/Haus%68und> ;
    rdfs:subClassOf [ a owl:Restriction ] ; xl:altLabel [ xl:literalForm "chien"@fr ] .
:animal skos:narrower :dog .
"""
EXPECTED_RECORDS = {
    Gloss(f"{BASE}dog", "en", "a pet"),
    *(
        Fact(f"{BASE}dog", relation, key)
        for relation, keys in {
            "name": ["de:Hund", "zh:犬类", "en:dog"],
            "alias": ["de:Köter", "fr:chien"],
            "same_as": ["wd:Q144", "dewiki:Haushund"],
            "instance_of": [f"{BASE}Species"],
            "hypernym": [f"{BASE}animal"],
            "claim": [f"{BASE}meat"],
        }.items()
        for key in keys
    ),
}


@pytest.fixture
def read_records(tmp_path):
    def read_records(content, **options):
        path = tmp_path / "graph.ttl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return set(read_rdf(path, **options))

    return read_records


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("syntax", ["turtle", "nt", "nquads", "xml", "pretty-xml", "json-ld"])
def test_every_syntax_gives_the_same_records(read_records, syntax):
    text = (
        rdflib.Graph()
        .parse(data=PREFIXES + THESAURUS)
        .serialize(format=syntax.replace("nquads", "nt"))
    )
    if syntax == "nquads":
        text = text.replace(" .\n", f" <{BASE}graph> .\n")
    assert read_records(text) == EXPECTED_RECORDS
    assert (
        read_records(bz2.compress(("\ufeff" + text.replace("\n", "\r\n")).encode()))
        == EXPECTED_RECORDS
    )


def test_languages_are_filtered_and_untagged_text_gets_the_default(read_records):
    records = read_records(PREFIXES + THESAURUS, languages={"fr", "it"}, default_language="it")
    assert {r.object for r in records if r.relation in ("name", "alias")} == {"it:dog", "fr:chien"}


@pytest.mark.parametrize("labels", [("pref", "alt"), ("alt", "pref")])
def test_name_is_kept_if_it_is_also_an_alias(read_records, labels):
    statements = "".join(f':a skos:{label}Label "Jänner"@de .' for label in labels)
    assert Fact(f"{BASE}a", "name", "de:Jänner") in read_records(PREFIXES + statements)


def test_ontolex_chains_are_followed_in_any_order(read_records):
    records = read_records(PREFIXES + """
        :s1 ontolex:reference :heat ; wn:antonym :s2 .
        :e1 ontolex:sense :s1 ; ontolex:canonicalForm [ ontolex:writtenRep "hot"@en ] .
        :e2 ontolex:canonicalForm :f2 ; ontolex:evokes :chill .
        :f2 ontolex:writtenRep "cold"@en . :s2 ontolex:isSenseOf :e2 .
        :heat wn:definition [ rdf:value "much warmth"@en ] .
        [] vartrans:source :state ; vartrans:category wn:hyponym ; vartrans:target :heat .
    """)  # fmt: skip
    assert records == {
        Fact(f"{BASE}heat", "name", "en:hot"),
        Fact(f"{BASE}chill", "name", "en:cold"),
        Fact("en:hot", "antonym", "en:cold"),
        Fact(f"{BASE}heat", "hypernym", f"{BASE}state"),
        Gloss(f"{BASE}heat", "en", "much warmth"),
    }


def test_wikidata_and_dbpedia_yield_only_entities(read_records):
    records = read_records(PREFIXES + """
        <https://zh-yue.wikipedia.org/wiki/A> a schema:Article ; schema:about wd:Q1 .
        <https://it.wikiquote.org/wiki/A> schema:about wd:Q1 ; schema:name "A"@it .
        wd:Q1 wdt:P31 wd:Q2 ; wdt:P17 wd:Q3 ; wdt:P910 wd:Q4 ; wdt:P8814 "02086723-n" ;
            wdt:P856 <https://example.org/> ;
            wdt:P2888 <http://wordnet-rdf.princeton.edu/wn30/02084071-n> ;
            <http://www.wikidata.org/prop/P31> <http://www.wikidata.org/entity/statement/Q1-a> .
        dbr:NYC dbo:wikiPageRedirects dbr:New_York .
        dbr:New_York rdfs:label "New York"@en, "Nueva York (ciudad)"@es .
        dbr:York dbo:wikiPageDisambiguates dbr:New_York .
    """)  # fmt: skip
    assert records == {
        Fact("zh-yuewiki:A", "same_as", "wd:Q1"),
        Fact("wd:Q1", "instance_of", "wd:Q2"),
        Fact("wd:Q1", "claim", "wd:Q3"),
        Fact("wd:Q1", "same_as", "wn31:02086723-n"),
        Fact("wd:Q1", "same_as", "wn:02084071-n"),
        Fact("enwiki:NYC", "redirect", "enwiki:New York"),
        Fact("enwiki:New York", "name", "es:Nueva York"),
        Fact("enwiki:New York", "sense", "en:York"),
    }


@pytest.mark.parametrize("iri", ["_:b", "tag:a,2020:b", "http://dbpedia.org/resource/A__Job__1"])
def test_non_entity_iris_have_no_key(iri):
    assert parse_entity_key(iri) is None


def test_invalid_lines_are_counted_and_logged(read_records, caplog):
    valid = [f'<{BASE}{n}> {LABEL} "w{n}"@en .'.encode() for n in range(6)]
    invalid = [
        b'<a:\xff> <a:b> "c" .',
        b'<a:a> <a:b> "unclosed .',
        valid[0].replace(b"@en", b"@xx"),
    ]
    assert len(read_records(b"\n".join([valid[0], *invalid, *valid[1:]]))) == 6
    assert "skipped 2 unusable lines (line 2: not UTF-8; " in caplog.text
    assert "1 texts in unknown languages (xx)" in caplog.text


@pytest.mark.parametrize("invalid", ["<broken", "<a:a> <a:b> <a:c", '<a:a> <a:b> "c"^^<a:d'])
def test_unclosed_iri_loses_only_its_own_line(read_records, caplog, invalid):
    valid = [f'<{BASE}{n}> {LABEL} "w{n}"@en .' for n in range(6)]
    assert len(read_records("\n".join([*valid[:2], "# note", invalid, "", *valid[2:]]))) == 6
    assert "skipped 1 unusable line (line 4" in caplog.text


def test_invalid_utf8_in_turtle_skips_only_that_literal(read_records, caplog):
    assert (
        read_records((PREFIXES + THESAURUS).encode() + b':a rdfs:label "K\xf6ln"@de .')
        == EXPECTED_RECORDS
    )
    assert "1 IRIs and texts with garbled" in caplog.text


def test_lone_surrogate_in_json_skips_only_that_literal(read_records, caplog):
    document = {"@context": "https://schema.org", "@id": f"{BASE}a", "name": ["dog", "cat \ud83d"]}
    assert read_records(json.dumps(document)) == {Fact(f"{BASE}a", "name", "en:dog")}
    assert "1 IRIs and texts with garbled" in caplog.text


def make_xml(entities, label):
    return f"""<?xml version="1.0"?><!DOCTYPE r [{entities}]>
        <rdf:RDF xmlns:rdf="{RDF}" xmlns:s="http://schema.org/">
        <rdf:Description rdf:about="#a"><s:name>{label}</s:name></rdf:Description></rdf:RDF>"""


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "windows-1252", "UTF-16"])
def test_rdf_xml_is_read_in_its_declared_encoding(read_records, encoding):
    text = make_xml("", "café").replace("?>", f' encoding="{encoding}"?>')
    assert [fact.object for fact in read_records(text.encode(encoding))] == ["en:café"]


def test_small_xml_entities_and_the_schema_org_context_work(read_records):
    document = {"@context": "https://schema.org", "@id": "#a", "name": "big dog"}
    for content in (
        make_xml('<!ENTITY a "dog"><!ENTITY b "big &a;">', "&b;"),
        json.dumps(document),
    ):
        (fact,) = read_records(content)
        assert re.fullmatch(r"file://[0-9a-f]{12}/#a", fact.subject)
        assert fact[1:] == ("name", "en:big dog", 1)


@pytest.mark.parametrize("prefixes", ["", PREFIXES], ids=["lines", "turtle"])
@pytest.mark.parametrize("iri", ["#c1", "c1", "../c1", "/c1", ""])
def test_a_relative_iri_depends_on_the_content_and_not_on_the_path(
    read_records, tmp_path, prefixes, iri
):
    content = f'{prefixes}<{iri}> {LABEL} "teapot"@en .\n'
    (teapot,), (anchor,) = read_records(content), read_records(content.replace("teapot", "anchor"))
    assert teapot.subject != anchor.subject
    (tmp_path / "renamed.bz2").write_bytes(bz2.compress(content.encode()))
    assert list(read_rdf(tmp_path / "renamed.bz2")) == [teapot]


def test_turtle_without_prefixes_is_not_detected_as_n_triples(read_records):
    assert len(read_records(f'<{BASE}a> {LABEL} "cup", "mug" ; <{BASE}holds> <{BASE}tea> .\n')) == 3


def test_relative_iris_are_resolved_in_chains_and_class_expressions(read_records):
    records = read_records(PREFIXES + """
        <#a> xl:prefLabel [ xl:literalForm "cup"@en ] ; owl:intersectionOf (<#b>) .
        <#b> rdfs:label "vessel"@en .
    """)  # fmt: skip
    keys = {fact.object: fact.subject for fact in records}
    assert Fact(keys["en:cup"], "subclass_of", keys["en:vessel"]) in records


def make_labels(labels):
    return "".join(f'<{BASE}{index}> {LABEL} "{label}" .\n' for index, label in enumerate(labels))


@pytest.mark.parametrize(
    ("labels", "language"),
    [(["Gift", "Brücke", "Pferd", "Kirche"], "de"), (["国际贸易政策", "环境保护"], "zh")],
)
def test_untagged_labels_in_another_language_need_that_language(read_records, labels, language):
    with pytest.raises(InputError, match=f"--rdf {language}=.*graph.ttl"):
        read_records(make_labels(labels))
    assert len(read_records(make_labels(labels), default_language=language)) == len(labels)
    assert len(read_records(make_labels(labels), check_language=False)) == len(labels)


@pytest.mark.parametrize(
    "labels",
    [
        ["Gift", "Rat", "Hut", "Hund"],
        ["espresso", "pizza", "risotto", "gnocchi", "prosciutto"],
        ["Homo sapiens", "Mus musculus", "Canis lupus", "Felis catus"],
    ],
)
def test_ambiguous_untagged_labels_are_in_the_default_language(read_records, labels):
    assert {fact.object for fact in read_records(make_labels(labels))} == {
        f"en:{x}" for x in labels
    }


def test_labels_are_compared_in_the_script_of_the_frequency_list(read_records):
    assert (
        len(read_records(make_labels(["вода", "књига", "земља", "школа"]), default_language="sr"))
        == 4
    )


NESTED_ENTITIES = '<!ENTITY e0 "ha">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(9)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (make_xml(NESTED_ENTITIES, "&e9;"), "above the limit"),
        (make_xml('<!ENTITY e SYSTEM "other.txt">', "&e;"), "is external"),
        (make_xml("", "dog")[:-9], "cut off"),
        (make_xml("", "dog").removesuffix("</rdf:RDF>"), "cut off"),
        (make_xml("", "<rdf:li/>"), r"line 3: .*RDF/XML \(Invalid node"),
        ('{"@context": ["context.jsonld"], "@id": "a"}', "nothing is fetched"),
        ('{"@graph": [{"@context": {"@import": "context.jsonld"}}]}', "nothing is fetched"),
        ('{"@graph":' * 20_000 + "{}" + "}" * 20_000, "not valid JSON-LD"),
        ('{"@id": "a", ', "not valid JSON-LD"),
        ('[\n{"type":"item","id":"Q1"}]', "--wikidata"),
        ('{"graphs": [{"nodes": [{"lbl": "@"}]}]}', "OBO Graphs JSON.*.obo or .owl"),
        ('<mediawiki xml:lang="en"></mediawiki>', "is XML .* not RDF"),
        ("dog\tHund\ncat\tKatze\n", "is not RDF"),
        (PREFIXES + THESAURUS[:90], "cut off"),
        (f'<{BASE}a> {LABEL} "a" .\n' * 3 + f"<{BASE}a> <ht", "line 4: cut off"),
        (f'<{BASE}a> {LABEL} "{"a" * (17 << 20)}" .', "above the limit"),
        (bz2.compress((PREFIXES + THESAURUS).encode())[:-30], "cut off"),
        (PREFIXES + ":a :legs 4 .", "holds no names"),
        ("", "holds no names"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_invalid_files_raise_input_error(read_records, content, message):
    with pytest.raises(InputError, match=message):
        read_records(content)


@pytest.mark.parametrize(
    ("iri", "key"),
    [
        ("de.dbpedia.org/resource/Kategorie:Fluss_in_Polen", "dewiki:Category:Fluss in Polen"),
        ("fr.dbpedia.org/resource/Cat%C3%A9gorie%3Afleuve", "frwiki:Category:Fleuve"),
        ("dbpedia.org/resource/Category:Rivers", "enwiki:Category:Rivers"),
        ("dbpedia.org/resource/Category:Poland_stubs", None),
        ("dbpedia.org/resource/Template:Reflist", None),
        ("de.dbpedia.org/resource/Vorlage:Infobox_Fluss", None),
        ("de.wikipedia.org/wiki/Datei:Oder.png", None),
        ("dbpedia.org/resource/File:Oder.png", None),
        ("dbpedia.org/resource/Alien:_Covenant", "enwiki:Alien: Covenant"),
        ("dbpedia.org/resource/Template", "enwiki:Template"),
    ],
)
def test_namespaces_are_handled_as_in_a_dump(iri, key):
    assert parse_entity_key(f"http://{iri}") == key
