import pytest
import wordfreq
from wordfreq import top_n_list

from kgembed.core.strings import pack_strings
from kgembed.language.word_frequencies import detect_other_language, get_word_frequencies

TO_CYRILLIC = str.maketrans("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш")


@pytest.mark.parametrize(
    ("language", "variant", "standard"),
    [
        ("sr", "Људи", "ljudi"),
        ("ro", "Ţară", "țară"),
        ("tr", "șey", "şey"),
        ("ur", "کتاب\u0658", "کتاب"),
        ("zh", "國家", "国家"),
        ("de", "Straße", "strasse"),
    ],
)
def test_spelling_variants_have_the_listed_frequency(language, variant, standard):
    actual, expected = get_word_frequencies(pack_strings([variant, standard]), language)
    assert actual == expected > 1e-5


@pytest.mark.parametrize(
    ("language", "words"), [("ko", ["없다", "먹다", "생각하다"]), ("ja", ["勉強する"])]
)
def test_a_citation_form_has_a_share_of_its_stems_frequency(language, words):
    assert get_word_frequencies(pack_strings(words), language).min() > 1e-6


def test_digit_patterns_have_zero_frequency():
    assert not get_word_frequencies(pack_strings(["00", "0000", "0.0"]), "en").any()


@pytest.mark.parametrize(
    ("actual", "label", "expected"),
    [
        ("en", "de", "en"),
        ("hi", "en", "hi"),
        ("nb", "en", "no"),
        ("hi", "hi", None),
        ("ms", "id", None),
        ("nb", "no", None),
        ("pt", "gl", None),  # wordfreq has no Galician
    ],
)
def test_language_detection(actual, label, expected):
    assert detect_other_language(pack_strings(sorted(top_n_list(actual, 2000))), label) == expected


def test_a_large_vocabulary_with_frequent_foreign_words_is_detected(monkeypatch):
    paths = {code: wordfreq.available_languages("small")[code] for code in ("en", "ru")}
    words = [*top_n_list("ru", 40_000, "small"), *top_n_list("en", 8000), *map(str, range(60_000))]
    monkeypatch.setattr(wordfreq, "available_languages", lambda size="small": paths)
    assert detect_other_language(pack_strings(words), "en") == "ru"


def test_cyrillic_serbian_is_serbian():
    words = [word.translate(TO_CYRILLIC) for word in top_n_list("sh", 500)]
    assert detect_other_language(pack_strings(words), "sr") is None


@pytest.mark.parametrize("words", [top_n_list("de", 100), top_n_list("de", 30_000)[-500:]])
def test_no_language_is_detected_for_a_small_or_specialised_vocabulary(words):
    assert detect_other_language(pack_strings(words), "en") is None
