"""A concept is found by the id that its file gives it, and local ids stay apart."""

import numpy as np
import pytest

import kgembed

WORDS = ["cup", "bowl", "pot", "spoon", "fork", "knife", "plate", "tray", "horse"]
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
OBO_ID = "<http://www.geneontology.org/formats/oboInOwl#id>"
SOURCES = [
    f'<#c1> {LABEL} "cup"@en .\n<#Handle> {LABEL} "pot"@en .\n',
    f'<#c1> {LABEL} "bowl"@en .\n',
    f'<http://x.org/KIT_1> {LABEL} "spoon" ; {OBO_ID} "KIT:1" .\n',
    "idspace: SHOP http://x.org/shop/\nidspace: sh http://x.org/sh/\n"
    "[Term]\nid: SHOP:5\nname: fork\n[Term]\nid: sh:k\nname: knife\n[Term]\nid: P_1\nname: plate\n",
    "ontology: canteen\n[Term]\nid: T1\nname: tray\n",
]


@pytest.fixture(scope="module")
def space(module_files):
    files = module_files
    paths = [files.text(f"terms{index}", content) for index, content in enumerate(SOURCES)]
    names = ["Pferd", "Katze", "Kirche"]
    german = files.text("de.nt", "".join(f'<urn:x:{x}> {LABEL} "{x}" .\n' for x in names))
    return kgembed.expand(
        files.vectors(dict(zip(WORDS, np.eye(len(WORDS), 16), strict=True))),
        rdf=[*paths, f"de={german}"],
        dictionaries=[("de", "en", files.text("de-en.tsv", "Pferd\thorse\n"))],
        freeze=True,
        output=files.output,
    )


@pytest.mark.parametrize(
    ("identifier", "label"),
    [
        *{"KIT:1": "spoon", "SHOP:5": "fork", "sh:k": "knife", "P_1": "plate"}.items(),
        *{"T1": "tray", "http://purl.obolibrary.org/obo/canteen#T1": "tray"}.items(),
        ("#Handle", "pot"),
    ],
)
def test_an_id_finds_its_concept(space, identifier, label):
    assert space.describe(identifier).label == label


def test_equal_local_ids_of_two_files_are_two_concepts(space):
    assert space.describe("cup").key != space.describe("bowl").key
    assert space.describe("cup").key.endswith("#c1")
    assert "#c1" not in space and "Handle" not in space


def test_untagged_labels_are_in_the_named_language(space):
    assert space.describe("urn:x:Pferd").names == ("de:Pferd",)
