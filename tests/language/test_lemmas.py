import lzma

import pytest
from simplemma import lemmatize
from simplemma.strategies.dictionaries import DefaultDictionaryFactory
from simplemma.utils import CANON_LANGS

from kgembed.language import dictionary
from kgembed.language._dictionary import LemmaDictionary
from kgembed.language.lemmas import get_lemma
from kgembed.language.negation import strip_negation


def read_dictionary_file(code):
    return lzma.decompress(dictionary.get_dictionary(code).path.read_bytes())


@pytest.mark.parametrize("code", ["ms", "fa"])
def test_the_kernel_reads_the_same_entries_as_simplemma(code):
    expected = DefaultDictionaryFactory().get_dictionary(code)
    entries = LemmaDictionary(read_dictionary_file(code))
    assert all(entries.get(form) == lemma for form, lemma in expected.items())
    assert not any(entries.get(form + "\0") for form in ["", "\ud800", "\U0010ffff", *expected])
    assert set(dictionary.MORPHOLOGY["canonicalised_dictionaries"]) == CANON_LANGS


def test_the_kernel_reads_reversed_entries():
    entries = LemmaDictionary(b"SMFC1\1\2" + b"\0\3sba\xff\2ba" + b"\1\2ca\xfe")
    assert [entries.get(form) for form in ("abs", "acs", "ab")] == ["ab", "ab", None]


def test_a_truncated_or_unknown_dictionary_is_an_error():
    for data in (read_dictionary_file("ms")[:1000], b"SMFC2\0\0"):
        with pytest.raises(ValueError, match="install simplemma"):
            LemmaDictionary(data)


def test_lemmas_are_those_of_simplemma():
    words = ["mice", "went", "Dogs", "unhappier", "well-wishers", "zzyzzq"]
    assert [get_lemma(word, "en") for word in words] == [lemmatize(word, "en") for word in words]


@pytest.mark.parametrize("word", ["Oberarm", "Dickdarm", "oberarm", "Schloss", "Oberarmbruch"])
def test_a_noun_that_contains_a_negating_suffix_is_not_negated(word):
    assert strip_negation(word, "de") is None


@pytest.mark.parametrize(
    ("word", "expected"),
    [("Fettarme", "fett"), ("Arbeitslosigkeit", "arbeits"), ("parabenfrei", "paraben")],
)
def test_a_negating_suffix_is_stripped(word, expected):
    assert strip_negation(word, "de") == expected
