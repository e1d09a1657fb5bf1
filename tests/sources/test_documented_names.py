from pkgutil import resolve_name

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "vectors.open_vectors",
        "wordnet.read_wordnet",
        "wikidata.read_wikidata",
        "rdf.read_rdf",
        "conceptnet.read_conceptnet",
        *(f"lexicons.read_{kind}" for kind in ("dictionary", "lexicon", "antonyms", "relations")),
        *(f"records.{record}" for record in ("Fact", "FactList", "Gloss")),
    ],
)
def test_documented_names_are_importable(name):
    assert callable(resolve_name(f"kgembed.sources.{name}"))
