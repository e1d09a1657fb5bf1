import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgembed.core import keys

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
FRAGMENTS = [
    *"aAiIßǆ_ :#%&;/?()\t\xa0\u200e\u0301\u0307",
    "é",
    "%41",
    "&amp;",
    "de:",
    "wiki:",
    "wd:",
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8")).map("".join)
# MediaWiki allows no escapes in a title, so only these come back from cleaning unchanged.
titles = texts.map(lambda text: text.replace("%", "").replace("&", ""))


@pytest.mark.parametrize(
    ("text", "language", "title"),
    [
        (" new_york  City ", "en", "New york City"),
        ("A#Part", "en", "A"),
        ("#Part", "en", ""),
        ("K%C3%B6ln", "de", "Köln"),
        ("100% Love", "en", "100% Love"),
        ("AT&amp;T", "en", "AT&T"),
        ("Ko\u0308ln\u200e", "de", "Köln"),
        ("ß", "de", "ß"),
        ("ბერლინი", "ka", "ბერლინი"),
        ("izmir", "tr", "İzmir"),
        ("izmir", "en", "Izmir"),
    ],
)
def test_clean_title(text, language, title):
    assert keys.clean_title(text, language) == title


@pytest.mark.parametrize(
    ("user_input", "key"),
    [
        ("Tragfläche", "de:Tragfläche"),
        (" en:lift_to  drag ", "en:lift to drag"),
        ("Star Trek: Voyager", "de:Star Trek: Voyager"),
        ("enwiki:star Trek: Voyager", "enwiki:Star Trek: Voyager"),
        ("zh-min-nanwiki:a", "zh-min-nanwiki:A"),
        ("de.wikipedia.org/wiki/Berlin", "dewiki:Berlin"),
        ("de.wikipedia.org/w/index.php?title=Bad+K%C3%B6sen&oldid=1", "dewiki:Bad Kösen"),
        ("https://en.m.wikipedia.org/?oldid=1&title=C%2B%2B#History", "enwiki:C++"),
        ("https://de.m.wikipedia.org/wiki/K%C3%B6ln#Name", "dewiki:Köln"),
        ("http://dbpedia.org/resource/New_York", "enwiki:New York"),
        ("http://www.wikidata.org/entity/Q64", "wd:Q64"),
        ("wn:02084071-n", "wn:02084071-n"),
        ("http://example.org/a_b", "http://example.org/a_b"),
    ],
)
def test_canonicalise_key(user_input, key):
    assert keys.canonicalise_key(user_input, "de") == key


def test_strip_qualifier():
    assert keys.strip_qualifier("Georgia (country)") == "Georgia"
    assert keys.strip_qualifier("(What) a Story") == "(What) a Story"


def test_overlong_character_reference_is_no_error():
    assert keys.clean_title("A&#" + "1" * 5000 + ";").startswith("A")


@seeded
@given(texts)
def test_clean_title_is_normalised(text):
    title = keys.clean_title(text)
    assert title == " ".join(title.split())
    assert not {"_", "#"} & set(title)
    assert unicodedata.is_normalized("NFC", title)


@seeded
@given(titles, st.sampled_from(["", "de:", "trwiki:", "wd:"]))
def test_a_stored_key_is_its_own_canonical_form(text, prefix):
    key = keys.canonicalise_key(prefix + text, "en")
    assert keys.canonicalise_key(key, "fr") == key


@seeded
@given(texts, st.sampled_from(["de", "simple", "zh-min-nan", "be-tarask"]))
def test_split_key_inverts_key_construction(text, language):
    term, article = keys.make_term_key(language, text), keys.make_article_key(language, text)
    assert keys.split_key(term) == ("term", language, keys.clean_name(text))
    assert keys.split_key(article) == ("article", language, keys.clean_title(text, language))


@seeded
@given(titles.filter(keys.clean_title))
def test_article_url_round_trips(text):
    key = keys.make_article_key("de", text)
    assert keys.canonicalise_key(keys.key_to_url(key), "en") == key
