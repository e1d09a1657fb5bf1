import logging

import pytest

from kgembed.core.errors import InputError
from kgembed.core.keys import canonicalise_key, split_key
from kgembed.sources.rdf import read_rdf
from kgembed.sources.records import Fact, Gloss

BASE = "http://example.org/"
PREFIXES = f"""
@prefix : <{BASE}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""
OWL = """
obo:TEA_2 a owl:Class ; rdfs:label "green tea" ; obo:IAO_0000115 "Tea that is \\"raw\\"!" ;
    rdfs:comment "Checked in May." ; oio:hasExactSynonym "sencha" ; oio:hasBroadSynonym "brew" ;
    oio:hasAlternativeId "TEA:20" ; oio:inSubset :slim ;
    rdfs:subClassOf obo:TEA_1, [ owl:onProperty :from ; owl:someValuesFrom obo:PO_7 ] ;
    owl:equivalentClass [ owl:intersectionOf (obo:TEA_5 [ owl:someValuesFrom obo:PO_8 ]) ] .
obo:TEA_3 owl:deprecated true ; obo:IAO_0100001 "TEA:2" .
"""
OBO = r"""format-version: 1.2
subsetdef: slim "A few"

[Term]
id: TEA:2
name: green tea ! the usual name
def: "Tea that is \"raw\"!" [PMID:1, url:http\://example.org]
comment: Checked in May.
synonym: "sencha" EXACT []
synonym: "brew" BROAD [] {source="x"}
alt_id: TEA:20
subset: slim
is_a: TEA:1 {source="x"} ! tea
relationship: from PO:7 ! leaf
relationship: from PO:9 {cardinality="0"}
intersection_of: TEA:5
intersection_of: from PO:8

[Typedef]
id: from
name: made from

[Term]
id: TEA:3
is_obsolete: true
replaced_by: TEA:2
"""
EXPECTED_RECORDS = {
    Gloss("TEA:2", "en", 'Tea that is "raw"!'),
    Fact("TEA:2", "name", "en:green tea"),
    Fact("TEA:2", "alias", "en:sencha"),
    Fact("TEA:2", "sense", "en:brew"),
    *(Fact("TEA:2", "subclass_of", key) for key in ("TEA:1", "TEA:5")),
    *(Fact("TEA:2", "restriction", key) for key in ("PO:7", "PO:8")),
    *(Fact(key, "redirect", "TEA:2") for key in ("TEA:3", "TEA:20")),
    Fact("TEA:3", "deprecated", "TEA:3"),
}


@pytest.fixture
def read_records(files):
    return lambda content: set(read_rdf(files.text("ontology", content)))


def make_rdf_xml(body):
    return (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns:s="http://www.w3.org/2000/01/rdf-schema#">{body}</rdf:RDF>'
    )


@pytest.mark.parametrize("content", [PREFIXES + OWL, OBO, "\ufeff" + OBO.replace("\n", "\r\n")])
def test_owl_and_obo_give_the_same_records(read_records, content):
    assert read_records(content) == EXPECTED_RECORDS


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ('name: pot {http://x.org/by="a} ! b", n=2} ! urn', [("name", "en:pot")]),
        ('name: 5" pot \\! {2-oxo} !urn', [("name", 'en:5" pot ! {2-oxo}')]),
        ("is_obsolete: true {source=FMA}", [("deprecated", "TEA:1")]),
        ('synonym: "tetera" EXACT [] {lang="es"}', [("alias", "es:tetera")]),
        ("name: Kanne {xml:lang=de}", [("name", "de:Kanne")]),
        ('is_a: TEA:2 {gci_filler="PO:1", gci_relation="from"}\nis_a: owl:Thing', []),
        ("relationship: from TEA:2 {maxCardinality=0}", []),
        ("relationship: from TEA:2 {minCardinality=0}", [("restriction", "TEA:2")]),
        ("relationship: never_with TEA:2", []),
        ("union_of: TEA:2\nunion_of: TEA:3", [("restriction", "TEA:2"), ("restriction", "TEA:3")]),
        ('property_value: IAO:0000118 "tea urn" xsd:string', [("alias", "en:tea urn")]),
        ("property_value: skos:altLabel urn xsd:string", [("alias", "en:urn")]),
        ("property_value: skos:exactMatch PO:1", [("same_as", "PO:1")]),
        (f"property_value: dcterms:contributor {BASE}ada", []),
        ("is_a: oboInOwl:ObsoleteClass", [("deprecated", "TEA:1")]),
    ],
)
def test_obo_clauses_follow_the_specification(read_records, clauses, expected):
    typedef = "[Typedef]\nid: never_with\nis_metadata_tag: true {source=x}\n"
    records = read_records(f"[Term]\nid: TEA:1\n{clauses}\n[Term]\nid: TEA:9\nname: tea\n{typedef}")
    assert records - {Fact("TEA:9", "name", "en:tea")} == {Fact("TEA:1", *x) for x in expected}


def test_a_child_of_the_obsolete_class_is_deprecated(read_records):
    marker = "http://www.geneontology.org/formats/oboInOwl#ObsoleteClass"
    turtle = "obo:TEA_1 rdfs:subClassOf oio:ObsoleteClass . oio:ObsoleteClass a owl:Class ."
    assert read_records(PREFIXES + turtle) == {
        Fact("TEA:1", "deprecated", "TEA:1"),
        Fact(marker, "metadata", marker),
    }


def test_curies_are_ids_and_names_with_a_colon_are_not():
    assert (
        canonicalise_key("http://purl.obolibrary.org/obo/NCBITaxon_9606", "en") == "NCBITaxon:9606"
    )
    assert {split_key(key).scheme for key in ("GO:0008150", "FBbt:1", "NCIT:C12")} == {"id"}
    assert {split_key(key).scheme for key in ("John:3", "CS:GO", "UFC: 200", "de:3")} == {"term"}


def test_union_yields_restrictions_and_negation_yields_nothing(read_records):
    records = read_records(
        PREFIXES
        + """:a rdfs:subClassOf [ owl:unionOf (:b :c) ], [ owl:complementOf :d ], owl:Thing,
            [ owl:onClass :e ; owl:maxQualifiedCardinality 0 ], _:loop .
        _:loop owl:someValuesFrom _:loop ."""
    )
    assert records == {Fact(f"{BASE}a", "restriction", BASE + name) for name in "bc"}


def test_comment_is_the_fallback_for_a_missing_definition(read_records):
    turtle = """:a rdfs:comment "A note." ; obo:IAO_0000115 "A pot." ; obo:IAO_0000118 "urn" .
        :b rdfs:comment "A cup." ."""
    assert read_records(PREFIXES + turtle) == {
        Gloss(f"{BASE}a", "en", "A pot."),
        Fact(f"{BASE}a", "alias", "en:urn"),
        Gloss(f"{BASE}b", "en", "A cup."),
    }


def test_unlabelled_class_is_named_from_its_iri_unless_opaque(read_records):
    turtle = """:IcedTea rdfs:subClassOf :soft_drink . :DNAStrand a owl:Class .
        :C0039400 a owl:Class . :Cup a owl:Class ; rdfs:label "mug" ."""
    names = {fact.object for fact in read_records(PREFIXES + turtle) if fact.relation == "name"}
    assert names == {"en:Iced Tea", "en:soft drink", "en:DNA Strand", "en:mug"}


def test_invalid_tag_skips_one_literal_and_invalid_date_is_ignored(read_records, caplog):
    body = """<rdf:Description rdf:about="TEA:1"><s:label xml:lang="en_GB">tea</s:label>
        <s:label xml:lang="tea.example">chai</s:label>
        <s:seen rdf:datatype="http://www.w3.org/2001/XMLSchema#date">May</s:seen></rdf:Description>
        <rdf:Description rdf:about="tag:cup"><s:label>cup</s:label></rdf:Description>"""
    with caplog.at_level(logging.INFO):
        assert read_records(make_rdf_xml(body)) == {Fact("TEA:1", "name", "en:tea")}
    assert [record.name.partition(".")[0] for record in caplog.records if record.exc_info] == []
    assert "1 texts in unknown languages" in caplog.text
    assert "tag:cup" in caplog.text


@pytest.mark.parametrize(
    ("content", "syntax"),
    [
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Declaration/></Ontology>', "OWL/XML"),
        (f"Prefix(:=<{BASE}>)\nOntology(Declaration(Class(:Tea)))", "functional"),
    ],
)
def test_unsupported_owl_syntaxes_are_rejected(read_records, content, syntax):
    with pytest.raises(InputError, match=f"{syntax}.*robot convert"):
        read_records(content)
