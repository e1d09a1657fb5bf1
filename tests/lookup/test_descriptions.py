import json

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed
from kgembed.lookup.descriptions import Description

BASE = "http://example.org/"
PLACES_TURTLE = f"""
@prefix : <{BASE}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:state skos:prefLabel "Land of Plums", "Avalon", "Apfelland"@de ; skos:altLabel "plum" ;
    skos:definition "A state\\n in the  south.", "Ein Staat."@de ; skos:broader :region .
:island skos:prefLabel "Avalon" ; skos:definition "An island." ; skos:broader :region .
:region skos:prefLabel "region", "Gegend"@de .
:moor skos:prefLabel "lande"@fr ; skos:broader :region .
"""
STATE = Description(
    key=f"{BASE}state",
    label="Land of Plums",
    definition="A state in the south.",
    parents=(f"{BASE}region",),
    names=("en:Land of Plums", "en:Avalon", "en:plum", "de:Apfelland"),
)


@pytest.fixture(scope="module")
def space(module_files):
    words = ["Avalon", "plum", "region", "state", "island", "south"]
    init = module_files.vectors(dict(zip(words, np.eye(6), strict=True)))
    rdf = module_files.text("places.ttl", PLACES_TURTLE)
    return kgembed.expand(init, rdf=[rdf], output=module_files.output, threads=1)


def run_command(command, space, *arguments):
    return CliRunner().invoke(main, [command, str(space.stored.path), *arguments]).stdout


def test_an_entity_and_its_unambiguous_names_share_a_description(space):
    assert space.describe(f"{BASE}state") == space.describe("plum") == STATE
    assert space.describe("Avalon") == Description("en:Avalon", "Avalon", "", (), ())
    assert space.describe("south island").label == "south island"


def test_labels_prefer_the_requested_then_the_default_language(space):
    german = space.describe(f"{BASE}state", lang="de")
    assert (german.label, german.names) == ("Apfelland", ("de:Apfelland",))
    assert space.describe(f"{BASE}island", lang="de").label == "Avalon"
    assert space.describe(f"{BASE}moor").label == "lande"


def test_descriptions_survive_a_subset_export_and_a_rebuild(space, files):
    space.export(files.output, "hdf5", lang="en")
    assert kgembed.load(files.output).describe("plum").definition == STATE.definition
    assert kgembed.load(files.output).describe("plum").label == STATE.label
    table = files.text("more.tsv", "prune\tplum\n")
    rebuilt = kgembed.expand(
        space.stored.path, relations=[table], output=files.output, force=True, threads=1
    )
    assert rebuilt.describe(f"{BASE}state") == STATE


def test_the_commands_show_an_id_with_its_label(space):
    assert f"parent\t{BASE}region\tGegend\n" in run_command(
        "describe", space, "plum", "--lang", "de"
    )
    assert f"sense\t{BASE}state\tLand of Plums\n" in run_command("describe", space, "Avalon")
    assert (
        json.loads(run_command("describe", space, "plum", "--json"))["results"][0]["key"]
        == STATE.key
    )
    first = run_command("similar", space, "Land of Plums", "--kind", "entity").splitlines()[0]
    assert first == f"{BASE}state\t1.000\tLand of Plums"
