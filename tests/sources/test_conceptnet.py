import pytest

from kgembed.core.errors import InputError
from kgembed.sources.conceptnet import read_conceptnet
from kgembed.sources.records import Fact


def make_assertion(triple, details='{"weight": 2.5}'):
    return "\t".join(["/a/x", *f"/r/{triple}".split(), details])


@pytest.fixture
def read_assertions(tmp_path):
    def read_assertions(*lines, languages=None):
        (tmp_path / "assertions.csv").write_text("\n".join(lines), "utf-8")
        return list(read_conceptnet(tmp_path / "assertions.csv", languages))

    return read_assertions


ASSERTIONS = [
    make_assertion("Synonym /c/de/heißer_hund/n /c/en/hot_dog/n/wn/food"),
    make_assertion("Synonym /c/en/a /c/en/b"),
    make_assertion("UsedFor /c/en/a /c/en/b"),
    make_assertion("NotDesires /c/en/a /c/en/c"),
    make_assertion("SymbolOf /c/mul/x /c/en/a"),
    make_assertion("ExternalURL /c/en/dog http://dbpedia.org/resource/Dog"),
    make_assertion("ExternalURL /c/en/dog http://sw.opencyc.org/dog"),
]
FACTS = [
    Fact("de:heißer hund", "translation", "en:hot dog", 2.5),
    Fact("en:a", "synonym", "en:b", 2.5),
    Fact("en:a", "claim", "en:b", 2.5),
    Fact("enwiki:Dog", "alias", "en:dog"),
]


def test_assertions_are_parsed_and_invalid_lines_logged(read_assertions, caplog):
    assert read_assertions(*ASSERTIONS, "invalid") == FACTS
    assert "line 8: invalid" in caplog.text


def test_unselected_languages_are_skipped(read_assertions):
    assert read_assertions(*ASSERTIONS, languages={"en"}) == FACTS[1:]


@pytest.mark.parametrize(
    ("details", "weight"), [('"{""weight"": 0.25}"', 0.25), ('{"weight": 5e-05}', 5e-5), ("{}", 1)]
)
def test_weight_formats_are_parsed(read_assertions, details, weight):
    [fact] = read_assertions(make_assertion("IsA /c/en/a /c/en/b", details))
    assert fact.weight == weight


def test_other_table_format_is_rejected(read_assertions):
    with pytest.raises(InputError, match="line 1: is not a ConceptNet assertion"):
        read_assertions("dog,Hund")
