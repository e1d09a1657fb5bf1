from dataclasses import replace

import numpy as np
import pytest

import kgembed
from kgembed.core.errors import InputError
from kgembed.core.keys import curie_to_iri
from kgembed.core.strings import StringTable
from kgembed.store import write_space

WORDS = ["tea", "green", "black", "leaf", "smoke", "cup", "pot", "grade", "1", "2", "kettles"]
TERMS = {
    1: "name: tea",
    2: "name: green tea\nis_a: TEA:1\nalt_id: TEA:20",
    3: 'name: black tea\nis_a: TEA:1\nsynonym: "smoke cup" RELATED []',
    4: "name: tea grade 1\nis_a: TEA:1",
    5: "name: tea grade 2\nis_a: TEA:1",
    6: 'name: lapsang\ndef: "Smoke." []\nis_a: TEA:1',
    7: "name: matcha\nrelationship: from TEA:2\nrelationship: from PO:1",
    8: "name: tea\nis_obsolete: true\nreplaced_by: TEA:1",
    9: "name: cup\nis_obsolete: true",
    10: "name: =zzz()",
}
OBO = "".join(f"[Term]\nid: TEA:{number}\n{lines}\n\n" for number, lines in TERMS.items())


def expand_space(files, init, name, **options):
    return kgembed.expand(init, output=files.output.with_name(name), threads=1, **options)


@pytest.fixture(scope="module")
def base_space(module_files):
    """A space in which `green tea` is the name of a synset, and so has no row of its own."""
    vectors = dict(zip(WORDS, np.eye(len(WORDS), 48), strict=True))
    vectors["2"] = vectors["1"]
    table = "wn:00000001-n\tgreen tea\t1\tname\nwn:00000001-n\tleaf\t1\trelated\n"
    relations = [module_files.text("names.tsv", table)]
    init = module_files.vectors(vectors)
    return expand_space(module_files, init, "earlier.h5", relations=relations, freeze=True)


@pytest.fixture(scope="module", params=[True, False], ids=["frozen", "free"])
def space(request, base_space, module_files):
    rdf, table = module_files.text("tea.obo", OBO), module_files.output.with_name("left-out.tsv")
    options = {"rdf": [rdf], "freeze": request.param, "left_out": table, "force": True}
    return expand_space(module_files, base_space.stored.path, f"{request.param}.h5", **options)


def test_concept_vector_combines_names_definition_and_relations(space):
    assert space.similarity("TEA:3", "black") > space.similarity("TEA:3", "green") + 0.3
    assert space.similarity("TEA:6", "smoke") > space.similarity("TEA:6", "pot") + 0.3
    assert space.similarity("TEA:7", "TEA:2") > 0.9
    assert space.most_similar("black tea", 1, kind="entity")[0][0] == "TEA:3"


def test_numbered_siblings_have_distinct_vectors(space):
    assert 0.8 < space.similarity("TEA:4", "TEA:5") < 0.98


def test_existing_name_keeps_its_row_and_related_synonym_its_vector(space, base_space):
    assert space.resolve("green tea").rows == base_space.resolve("green tea").rows
    assert "TEA:2" in dict(space.senses("green tea"))
    assert space.similarity("smoke cup", "cup") > space.similarity("smoke cup", "TEA:3")


def test_obsolete_ids_resolve_to_current_id_after_rebuild(space, files):
    table = files.text("more.tsv", "mug\tcup\n")
    for candidate in (space, expand_space(files, space.stored.path, "again.h5", relations=[table])):
        assert candidate.describe("TEA:8").key == "TEA:1"
        assert candidate.describe(curie_to_iri("TEA:20")).key == "TEA:2"
        assert [key for key, _ in candidate.senses("tea")] == ["TEA:1"]


def test_omitted_keys_are_counted_and_listed_as_text(space):
    lines = space.stored.path.with_name("left-out.tsv").read_text("utf-8").splitlines()
    rows = {key: rest for key, *rest in (line.split("\t") for line in lines[1:])}
    assert set(rows) == {"TEA:9", "TEA:10", "en:=zzz()", "PO:1"}
    assert not any(key in space for key in rows)
    assert "deprecated" in rows["TEA:9"][1]
    assert rows["TEA:10"][0] == "'=zzz()"
    assert space.info()["self_check"]["deprecated"] == 1


def test_left_out_table_cannot_overwrite_an_input(base_space, files):
    rdf = files.text("tea.obo", OBO)
    with pytest.raises(InputError, match="another name"):
        expand_space(files, base_space.stored.path, "new.h5", rdf=[rdf], left_out=rdf, force=True)


@pytest.mark.parametrize("freeze", [True, False])
def test_new_phrases_and_lemmas_use_words_of_init_space(base_space, files, freeze):
    table = files.text("de.tsv", "Schwarzkanne\tblack pot\nKessel\tkettle\nTasse\tcup\n")
    options = {"dictionaries": [("de", "en", table)], "freeze": freeze}
    space = expand_space(files, base_space.stored.path, "new.h5", **options)
    assert min(space.similarity("de:Schwarzkanne", word) for word in ("black", "pot")) > 0.5
    assert space.similarity("de:Kessel", "kettles") > 0.8


def test_curie_resolves_to_iri_stored_by_older_space(space, files):
    contents = space.stored.read_contents()
    keys = StringTable(
        curie_to_iri(key) if key.startswith("TEA:") else key for key in contents.keys
    )
    write_space(files.output, replace(contents, keys=keys), space.dimensions, [space.matrix])
    assert kgembed.load(files.output).describe("TEA:3").label == "black tea"
    rebuilt = expand_space(files, files.output, "again.h5", rdf=[files.text("tea.obo", OBO)])
    assert [key for key, _ in rebuilt.senses("black tea")] == ["TEA:3"]


@pytest.mark.parametrize("format", ["word2vec", "wikipedia2vec"])
def test_exported_curies_are_read_back_as_ids(space, files, format):
    (path,) = space.export(files.output.with_name("vectors.txt"), format)
    rebuilt = expand_space(files, path, "again.h5", rdf=[files.text("tea.obo", OBO)], freeze=True)
    assert rebuilt.resolve("TEA:3").keys == ("TEA:3",)
    assert np.allclose(rebuilt["TEA:3"], space["TEA:3"], atol=1e-4)
