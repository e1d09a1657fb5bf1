import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from kgembed.core.errors import InputError
from kgembed.language.normalise import fold_case, normalise_spelling, unify_script
from kgembed.language.tokenizers import (
    choose_tokenizer,
    get_tokenizer,
    make_jieba_segmenter,
    make_mecab_segmenter,
)
from kgembed.sources._names import make_name_key


@pytest.mark.parametrize(
    ("name", "language", "text", "words"),
    [
        ("icu", "en", "Newton's laws, don't (1687)!", "Newton 's laws don't 1687"),
        ("icu", "en", "3.14 or 1,000 U.S. e-mail a_b", "3.14 or 1,000 U.S e mail a b"),
        ("icu", "en", "😀 one 𠀀 two😀three", "one 𠀀 two three"),
        ("icu", "fr", "L'eau d’ici, qu'aujourd'hui", "L' eau d’ ici qu' aujourd'hui"),
        ("icu", "it", "dell'acqua", "dell' acqua"),
        ("icu", "tr", "İstanbul'da", "İstanbul 'da"),
        ("icu", "de", "„Maße“ – Trag\u00adfläche", "Maße Trag\u00adfläche"),
        ("icu", "hi", "हिन्दी भाषा है।", "हिन्दी भाषा है"),
        ("icu", "th", "ภาษาไทยง่าย", "ภาษา ไทย ง่าย"),
        ("icu", "ar", "اللُّغَةُ العربـــية، نعم", "اللُّغَةُ العربـــية نعم"),
        ("icu", "ja", "東京は日本の首都。", "東京 は 日本 の 首都"),
        ("simple", "hi", "हिन्दी, don't a-b", "हिन्दी don't a b"),
        ("jieba", "zh", "我們學習漢語。Python 3", "我們 學習 漢語 Python 3"),
        ("jieba", "zh", "我们学习汉语（Köln）", "我们 学习 汉语 Köln"),
        ("mecab", "ja", "東京は\0日本の 首都です。", "東京 は 日本 の 首都 です"),
        ("mecab", "ko", "서울은 대한민국의 수도", "서울 은 대한민국 의 수도"),
    ],
)
def test_tokenize(name, language, text, words):
    assert get_tokenizer(name, language).tokenize(text) == words.split(" ")


@pytest.mark.parametrize("name", ["icu", "simple", "jieba"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C, C++ and C#", "C C++ and C#"),
        ("(F#) g++/Notepad++. An A+, Na+ B♭", "F# g++ Notepad++ An A+ Na+ B♭"),
        ("C++17 C++-Code C#.NET", "C++ 17 C++ Code C# NET"),
        ("a+b 1+1 n+1 x+(y) a + b 18+ i++j o+++", "a b 1 1 n 1 x y a b 18 i j o"),
        ("item# 4, a#b #tag +x", "item 4 a b tag x"),
    ],
)
def test_signs_are_part_of_a_name_but_not_of_a_sum(name, text, words):
    assert get_tokenizer(name, "en").tokenize(text) == words.split(" ")


@pytest.mark.parametrize(("name", "language"), [("icu", "ja"), ("jieba", "zh"), ("mecab", "ja")])
def test_signs_are_kept_in_text_without_spaces(name, language):
    assert get_tokenizer(name, language).tokenize("C++和C#和C") == ["C++", "和", "C#", "和", "C"]


def _tokenize_with_icu(text):
    # Segment each whitespace-delimited run separately: no token includes or spans whitespace.
    runs = text.replace("_", " ").replace("@", " ").split()
    return [word for run in runs for word in WordBreaker(run, "root") if word[0].isalnum()]


def test_scanner_matches_icu_for_each_character():
    tokenizer = get_tokenizer("icu", "xx")
    for code in (*range(1, 0x600), *range(0x1D00, 0x2C00), *range(0x1F100, 0x1FB00)):
        text = "{0} a{0}b 1{0}2 a{0}1 {0}a a{0}".format(chr(code))
        assert chr(code) in "+#♯♭" or tokenizer.tokenize(text) == _tokenize_with_icu(text), hex(
            code
        )


@given(st.text("abÄяω19.,:;'’ \n-(\u0301\u00adहि😀🏽❤\ufe0f\u200d🇩"))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_scanner_matches_icu_on_random_text(text):
    assert get_tokenizer("icu", "xx").tokenize(text) == _tokenize_with_icu(text)


@given(st.text(st.characters() | st.sampled_from("ls' 漢あ\ud800")))
@settings(derandomize=True, max_examples=60, deadline=None)
@pytest.mark.parametrize(
    ("name", "language"), [("icu", "ca"), ("simple", "en"), ("jieba", "zh"), ("mecab", "ja")]
)
def test_spans_are_ordered_and_within_the_text(name, language, text):
    spans = get_tokenizer(name, language).find_spans(text)
    offsets = [0, *(offset for span in spans for offset in span), len(text)]
    assert offsets == sorted(offsets)
    assert all(start < end for start, end in spans)


@pytest.mark.parametrize(
    ("text", "language", "folded"),
    [
        ("Maße", "de", "maße"),
        ("IŞIK İzmir", "tr", "ışık izmir"),
        ("ILIK", "tr", "ılık"),
        ("İzmir", "en", "izmir"),
        ("Cafe\u0301", "fr", "café"),
        ("L’ﬁn", "fr", "l'fin"),
        ("Trag\u00adfläche", "de", "tragfläche"),
        ("العَرَبـــية", "ar", "العربية"),
        ("Москва\u0301", "ru", "москва"),
        ("น้ำ", "th", "น้ำ"),
        ("ＡＢＣｶﾞ", "ja", "abcガ"),
        ("漢語", "zh", "汉语"),
        ("漢語", "ja", "漢語"),
        ("\u0643ت\u064a\u0649", "fa", "\u06a9ت\u06cc\u06cc"),
        ("\u0643ت\u064a", "ur", "\u06a9ت\u06cc"),
        ("\u0643ت\u064a", "ps", "\u06a9ت\u064a"),
        ("\u0643ت\u064a\u0649", "ar", "\u0643ت\u064a\u0649"),
        ("\ufedbت\u064a\u0654", "fa", "\u06a9ت\u0626"),
    ],
)
def test_fold_case(text, language, folded):
    assert fold_case(text, language) == folded == fold_case(folded, language)


def test_normalisation_preserves_case_and_offsets():
    assert normalise_spelling("Trag\u00adfläche", "de") == "Tragfläche"
    assert unify_script("a𠀀 臺灣,國", "zh") == "a𠀀 台湾,国"


def test_source_keys_use_persian_letters():
    typed, persian = "\u0643ش\u062a\u064a", "\u06a9ش\u062a\u06cc"
    assert make_name_key("fa", typed) == f"fa:{persian}"
    assert make_name_key("ar", typed) == f"ar:{typed}"


def test_default_and_invalid_tokenizers(monkeypatch):
    assert [choose_tokenizer(code) for code in ("de", "ja", "zh")] == ["icu", "icu", "jieba"]
    with pytest.raises(InputError, match="choose from icu"):
        get_tokenizer("spacy", "en")
    with pytest.raises(InputError, match="Japanese and Korean"):
        get_tokenizer("mecab", "de")
    monkeypatch.setitem(sys.modules, "fugashi", None)
    with pytest.raises(InputError, match=r"kgembed\[mecab\]"):
        make_mecab_segmenter("ja")


def test_an_undecodable_byte_separates_words():
    assert get_tokenizer("icu", "en").tokenize("caf\udce9 au lait") == ["caf", "au", "lait"]


def test_jieba_uses_the_preloaded_dictionary(monkeypatch):
    """We set undocumented attributes. If they changed, jieba would load a temporary cache file."""
    monkeypatch.setattr(
        "jieba.Tokenizer.initialize", lambda *_: pytest.fail("jieba initialised itself")
    )
    assert list(make_jieba_segmenter()("我们学习汉语")) == [(0, 2), (2, 4), (4, 6)]
