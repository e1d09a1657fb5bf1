"""Property tests of the wikitext parser: against mwparserfromhell's tree, and on random input."""

import random
import unicodedata

import mwparserfromhell
import pytest

from kgembed.core.keys import clean_title
from kgembed.sources.wikipedia._simplify import simplify_wikitext
from kgembed.sources.wikipedia._titles import parse_title
from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.markup import parse_parameters
from kgembed.sources.wikipedia.site import Site

SITE = Site.from_language("en")
WORDS = ["dog", "Köln", "東京", "a_b", "x, y", "😀", "it's", "1990"]
MARKUP = """[[ ]] {{ }} {{{ }}} {| |} '' ''' == <!-- --> <ref> </ref> <nowiki> </nowiki> <td> <br/>
-{ }- __TOC__ &amp; &#1; http:// [//x File: Category: fr: .jpg <gallery> </gallery> {{nowrap|
{{convert| {{main| {{formatnum: [[File:a.png| [[a|"""
NOISE = [*"[]{}|=:;*#!<>&'_-/()\n \0\x01\x0e\xa0\u0301", *WORDS, *MARKUP.split()]


def make_nested_markup(rng, depth=3):
    def make_inner():
        return make_nested_markup(rng, depth - 1) if depth else rng.choice(WORDS)

    patterns = [
        lambda: rng.choice(WORDS),
        lambda: f"[[{rng.choice(WORDS)}]]",
        lambda: f"[[{rng.choice(WORDS)}|{make_inner()}]]",
        lambda: "{{box|" + make_inner() + "|key=" + make_inner() + "}}",
    ]
    return " ".join(rng.choice(patterns)() for _ in range(rng.randint(1, 3)))


def test_parameters_and_links_match_the_tree():
    rng = random.Random(1)
    for _ in range(200):
        wikitext = make_nested_markup(rng)
        tree = mwparserfromhell.parse(wikitext)
        for template in tree.filter_templates():
            values = {str(parameter.name): str(parameter.value) for parameter in template.params}
            assert parse_parameters(str(template)[len("{{box") : -len("}}")]) == values
        article = parse_article(wikitext, SITE)
        titles = [title for _, _, title in article.links] + article.other_links
        assert sorted(titles) == sorted(clean_title(str(x.title)) for x in tree.filter_wikilinks())


def test_text_matches_the_tree():
    rng = random.Random(2)
    patterns = ["{}", "[[{}]]", "[[T|{}]]", "''{}''", "<b>{}</b>", "&eacute;{}", "<!--{}-->"]
    patterns += ["[https://a.example {}]", "\n* {}", "\n== {} ==\n", "<nowiki>[[{}]]</nowiki>"]
    for _ in range(300):
        wikitext = " ".join(rng.choice(patterns).format(rng.choice(WORDS)) for _ in range(8))
        expected = mwparserfromhell.parse(wikitext).strip_code()
        assert parse_article(wikitext, SITE).text.split() == expected.split()


def test_links_read_the_same_inside_a_template():
    rng = random.Random(3)
    patterns = [
        "{0}",
        "[[{0}]]",
        "[[{0}]]s",
        "[[ {0}#x| {1} ]]",
        "[[{0}|]]",
        "[[fr:{0}]]",
        " ",
        ".",
    ]
    for _ in range(300):
        wikitext = "".join(rng.choice(patterns).format(*rng.sample(WORDS, 2)) for _ in range(8))
        assert parse_article("{{nowrap|" + wikitext + "}}", SITE) == parse_article(wikitext, SITE)


@pytest.mark.parametrize("language", ["en", "tr"])
def test_title_fast_path_matches_the_normaliser(language):
    rng = random.Random(5)
    letters = "aAiIßǆǄяЯბ東가\u1161\u0301\u212b\u200e\xa0 _#:%4&;😀"
    for _ in range(5000):
        target = "".join(rng.choices(letters, k=rng.randint(1, 4)))
        assert parse_title(target, language) == clean_title(target, language), target


def test_random_markup_gives_a_valid_article():
    rng = random.Random(4)
    for _ in range(8000):
        wikitext = "".join(rng.choices(NOISE, k=rng.randint(0, 30)))
        article = parse_article(wikitext, SITE)
        text = article.text
        assert unicodedata.is_normalized("NFC", text), wikitext
        assert all(line == " ".join(line.split()) != "" for line in text.splitlines()), wikitext
        assert min(text.replace("\n", " "), default=" ") >= " ", wikitext
        last_end = 0
        for start, end, title in article.links:
            assert last_end <= start < end <= len(text), wikitext
            assert title == clean_title(title) != "", wikitext
            last_end = end


@pytest.mark.parametrize(
    "opener",
    ["<ref>", "<nowiki>", "<div ", "{{a|", "[[a|", "{{{", "\n{|", "[//a ", "<gallery>", "-{"],
)
def test_unclosed_openers_never_reach_the_tokenizer(opener):
    wikitext = f"{opener} word " * 20_000 + "\n[[End]]"
    assert [simplify_wikitext(wikitext).count(bracket) for bracket in "[]{}<"] == [2, 2, 0, 0, 0]
    assert parse_article(wikitext, SITE).links[-1][2] == "End"


@pytest.mark.parametrize("fault", ["[[b]]", "{{}}"])
def test_nesting_of_invalid_targets_is_limited(fault):
    """The tokenizer would reparse the innermost link for each invalid target."""
    wikitext = "[[{{a|" * 9 + "[[core]]" + f"}}}}{fault}]]" * 9
    assert simplify_wikitext(wikitext).partition("core")[0].count("[[") == 2
    assert "Core" in parse_article(wikitext, SITE).other_links


def test_nesting_past_the_limit_keeps_the_innermost_content():
    article = parse_article("{{nowrap|" * 5000 + "[[core]]" + "}}" * 5000, SITE)
    assert [title for _, _, title in article.links] == ["Core"]
