import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from kgembed.core.keys import clean_name, make_article_key
from kgembed.language.normalise import normalise_spelling
from kgembed.sources._names import make_name_key, make_title_key

SPECIAL_CHARACTERS = (
    "aiß _\n%41&;#é\u0301\u0bc6\u0bbeЖ\u064e’ﬁ\xa0\u200e國国한\u1112\u1161\u212b\U0001f600"
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text(SPECIAL_CHARACTERS, max_size=8), st.sampled_from(["en", "zh", "tr"]))
def test_fast_paths_equal_full_normalisation(text, language):
    name = clean_name(normalise_spelling(text, language))
    assert make_name_key(language, text) == (f"{language}:{name}" if name else None)
    assert make_title_key(language, text) == make_article_key(language, text)


def test_every_decomposed_letter_is_composed():
    letters = filter(unicodedata.decomposition, map(chr, range(0x20000)))
    for text in (unicodedata.normalize("NFD", letter) for letter in [*letters, "한"]):
        assert make_title_key("en", f"A{text}A") == make_article_key("en", f"A{text}A")


def test_oversized_names_and_nul_characters_are_rejected():
    assert make_name_key("en", "a" * 250) == "en:" + "a" * 250
    assert make_name_key("en", "a" * 251) is None
    assert make_name_key("en", "a\0b") is None
