import pytest

from kgembed.core.errors import InputError
from kgembed.core.keys import split_key
from kgembed.language.languages import (
    WIKIPEDIA_LANGUAGES,
    check_language,
    get_wikimedia_code,
    get_wikipedia_code,
)

CODES = (
    "deu=de ger=de de-AT=de en_US=en cmn=zh zh-Hant=zh cmn-Hant=zh nb=no nob=no nno=nn arb=ar "
    "zsm=ms tgl=tl tl=tl hbs=sh sh=sh yue=zh-yue zh-nan=zh-min-nan gsw=als als=sq simple=simple "
    "be-x-old=be-tarask sr-ec=sr de-formal=de grc=grc arz=arz tokipona=tok"
)


@pytest.mark.parametrize("pair", CODES.split())
def test_tags_map_onto_wikipedia(pair):
    tag, code = pair.split("=")
    assert get_wikipedia_code(tag) == code


@pytest.mark.parametrize("tag", ["", "xx", "x-foo", "mul", "und", "zxx", "german", "d e", "qaa"])
def test_invalid_tag_has_no_code(tag):
    assert get_wikipedia_code(tag) is None
    with pytest.raises(InputError, match="not a language code"):
        check_language(tag)


def test_als_is_alemannic_for_wikimedia_and_users():
    assert get_wikimedia_code("als") == check_language("ALS") == "als"


def test_every_code_can_start_a_key():
    assert {split_key(f"{code}:x").language for code in WIKIPEDIA_LANGUAGES} == WIKIPEDIA_LANGUAGES
