import pytest

from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.site import Site


def parse_wikitext(text, language="en"):
    return parse_article(text, Site.from_language(language))


def get_anchors(article):
    return [(article.text[start:end], title) for start, end, title in article.links]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("'''Bold''' and ''slanted'' '''''both'''''", "Bold and slanted both"),
        ("l'''amour'' et '''la''' mer", "l'amour et la mer"),
        ("== Head ==\n* one\n#: two\n----\n\n\n; three", "Head\none\ntwo\nthree"),
        ("wo<!-- [[x]] -->rd<!-- open", "word"),
        ('one.<ref name="a">{{cite|[[x]]}}</REF >Two<ref name=b/>three', "one. Two three"),
        ("one<br>two<BR />three<div>four</div>five", "one two three\nfour\nfive"),
        ("H<sub>2</sub>O, 10<sup>6</sup> km<sup>2</sup>", "H2O, 10^6 km2"),
        ("if <math>\\frac{{a}}{b}</math> or x < y <z>", "if or x < y <z>"),
        ("<nowiki>[[a]] {{b|c}} &amp;</nowiki>", "[[a]] {{b|c}} &"),
        ("a&nbsp;b &amp;lt; &#x1F600; AT&T &#91;&#91;x]]", "a b &lt; 😀 AT&T [[x"),
        ("Donau&shy;dampfer", "Donaudampfer"),
        ("See [https://a.example/x?y=1 the site][//b.example] http://c.example/d.", "See the site"),
        ("__NOTOC__Text __init__ {{DEFAULTSORT:X}}", "Text __init__"),
        ("is {{convert|3|to|5|km|mi|abbr=on}} long", "is 3 to 5 km long"),
        ("{{lang|de|Hund}}, {{lang-fr|chien}}, {{formatnum:1234}}", "Hund, chien, 1234"),
        ("a{{ndash}}b{{nbsp}}c{{unknown}}d", "a–b c d"),
        ("Paris ({{IPA-fr|paʁi}}; {{audio|a.ogg}}) is", "Paris is"),
        ("word {{styled|here}} but{{footnote|Smith}} {{sound|a.ogg}}", "word here but"),
        ("a {{nowrap|1=b = {{lang|x|c}}}} {{{1}}}d", "a b = c d"),
        ("open [[a and {{b and <ref>c", "open a and b and c"),
        ("closed ]] and }} here", "closed and here"),
        ("[[wikt:dog|dog]] [[:fr:Chien|chien]] [[Help:Me|help]]", "dog chien help"),
        ("[[:de:Rathaus]], [[wikt:fr:chat#Nom]], [[:Category:Lakes]]", "Rathaus, chat, Lakes"),
        ("[[:de:Mars (Planet)|]] [[:fr:Alien: Le Retour]]", "Mars Alien: Le Retour"),
        ("a [[:File:Map.png]] [[Media:Song.ogg]] [[closedwiki:Name]] b", "a b"),
        ("''Apollo 13'''s crew and ''Help!'''s cast", "Apollo 13's crew and Help!'s cast"),
        ("''Fram'''s hull and '''keel'''", "Fram's hull and keel"),
        ("''un'''like'''ly ('''very''')''", "unlikely (very)"),
        ('say <phonos ipa="ʃa" file="Chat.ogg" /> or <phonos lang=fr>chat</phonos>', "say or chat"),
        ('<langconvert from="sr-Latn" to="sr-Cyrl">reka</langconvert>', "reka"),
        ('a<dynamicpagelist>count=5</dynamicpagelist><page-collection name="x"/>b', "a b"),
        (
            "on {{piped|Bank (geography)|banks}} of {{no redirect|UK|Britain}}",
            "on banks of Britain",
        ),
    ],
)
def test_visible_text(wikitext, expected):
    article = parse_wikitext(wikitext)
    assert (article.text, article.links, article.other_links) == (expected, [], [])


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "[[apple]]s, [[pear]]<nowiki/>s", [("apples", "Apple"), ("pear", "Pear")]),
        ("en", "[[A#Part|b]] [[#Here|c]] [[ a_b | d ]]e", [("b", "A"), ("d", "A b")]),
        ("en", "[[Caf%C3%A9|x]] [[A&amp;B]]", [("x", "Café"), ("A&B", "A&B")]),
        (
            "en",
            "[[Alien: Covenant]] [[:en:Dog|''dog'']]",
            [("Alien: Covenant",) * 2, ("dog", "Dog")],
        ),
        ("en", "{{w|France|French}} {{w|oak}}", [("French", "France"), ("oak", "Oak")]),
        ("en", "[[Georgia (country)|]]", [("Georgia", "Georgia (country)")]),
        ("en", "[[Dog|{{lang|de|Hund}}]]e [[{{x}} y|z]] [[a<b|c]]", [("Hunde", "Dog")]),
        ("en", "😀 {{nowrap|big [[dog]]s}}", [("dogs", "Dog")]),
        ("en", "e\u0301 [[cafe]]\u0301 [[b]]", [("café", "Cafe"), ("b", "B")]),
        ("de", "[[ß]] [[Fu]]ßes", [("ß", "ß"), ("Fußes", "Fu")]),
        ("ru", "[[собак]]ами", [("собаками", "Собак")]),
        ("hi", "[[भारत]]ीय", [("भारतीय", "भारत")]),
        ("tr", "[[istanbul]]", [("istanbul", "İstanbul")]),
        ("ka", "[[ბერლინი]]", [("ბერლინი", "ბერლინი")]),
        ("zh", "[[北京]]abc", [("北京", "北京")]),
    ],
)
def test_links(language, wikitext, expected):
    assert get_anchors(parse_wikitext(wikitext, language)) == expected


@pytest.mark.parametrize(
    "image",
    [
        "[[Datei:A.jpg|mini|hochkant=1.2|Der [[Dom]] bei Nacht|alt=Turm|links|200x100px]]",
        "[[image:A.jpg|thumb|Der [[Dom]] bei Nacht]]",
        "[[Unbekannt:A.jpg|Der [[Dom]] bei Nacht]]",
        "<gallery mode=packed>\nDatei:A.jpg|Der [[Dom]] bei Nacht\nB b.png\n</gallery>",
    ],
)
def test_captions_are_separate_lines(image):
    article = parse_wikitext(f"Davor{image}danach[[Bild:Flagge.svg|20px]]", "de")
    assert article.text == "Davor\nDer Dom bei Nacht\ndanach"
    assert get_anchors(article) == [("Dom", "Dom")]


def test_tables_and_infoboxes_yield_only_links():
    article = parse_wikitext(
        "{{Infobox|river=[[Rhine]]\n|map={{box|[[File:A.png|of [[Europe]]]]}}}}\nBefore\n"
        ':{| class="x"\n! [[Year]]\n|-\n| <center>[[mayor|he]]</center> || cell\n|}\n'
        "{{main|History|Art#Old}}<table><tr><td>[[Dog]] cell</td></tr></table>After"
    )
    assert article.text == "Before\nAfter"
    assert article.other_links == ["Rhine", "Europe", "Year", "Mayor", "History", "Art", "Dog"]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Vienna ({{anylang|de|Wien|Veen}}) is", "Vienna (Wien) is"),
        ('the word "{{tongue|grc|polis|link=no}}" means', 'the word "polis" means'),
        ("a {{either|lorry|truck}} drives", "a lorry truck drives"),
        (
            "'''{{either|Lorry|Truck}}''' (pl. [[x]]) is a vehicle",
            "Lorry Truck (pl. x) is a vehicle",
        ),
        ("It sank. {{boat|Mary Rose|2}} was raised", "It sank. Mary Rose was raised"),
        ("on {{ship|HMS|Beagle|1820|6}} and {{ship||Fram}}", "on HMS Beagle and Fram"),
        ("from {{tlit|ru|ISO|sputnik}}", "from sputnik"),
        ("as shown {{source|Smith|1999}} here {{source|Smith|Jones|p=4}}", "as shown here"),
        ("It ends. {{source|Smith|Jones}} Then", "It ends. Then"),
        ("{{hatnote for|the river|Oder}}\nis here", "is here"),
        (
            "* {{film base|tt0123|Alien}} at the site\n* {{site|example.org}} in full",
            "at the site\nin full",
        ),
        ("it has {{population of town|Ulm|date}} people", "it has people"),
        ("hear {{sound|de|Wien.ogg}} it {{swatch|#ff0000|red}}", "hear it"),
    ],
)
def test_inline_templates_are_rendered(wikitext, expected):
    assert parse_wikitext(wikitext).text == expected


def test_link_template():
    article = parse_wikitext("* {{annotated link|Oak}}\n* {{Annotated link|Ash (tree)|Ash}}")
    assert get_anchors(article) == [("Oak", "Oak"), ("Ash", "Ash (tree)")]


def test_table_row_without_leading_pipe_is_not_text():
    article = parse_wikitext(
        '{|\n|Ulm||\n7 || [[Rhine]] || 9\n\n3 || 1\n|}\nIn C, a || b.\n5||2||rowspan="3"|x\n'
        "{{nowrap||1=Prose}} stays"
    )
    assert (article.text, article.other_links) == ("In C, a || b.\nProse stays", ["Rhine"])


@pytest.mark.parametrize(
    "table",
    [
        '{|\n| Ulm ||\nalign="right" rowspan=2|[[Rhine]]\n|}',
        "{|\n| Ulm ||\nnowrap colspan = 2 | [[Rhine]]\n|}",
        '{| class="wide"\nstyle="color: red"\n|-\nBGCOLOR=red\n| [[Rhine]]\n|}',
        "{{table start}}\nalign=right rowspan=2|[[Rhine]]\n|}",
    ],
)
def test_table_attributes_on_a_continuation_line_are_not_text(table):
    article = parse_wikitext(f"{table}\nx=1 implies |x|=1")
    assert (article.text, article.other_links) == ("x=1 implies |x|=1", ["Rhine"])


def test_possessive_after_an_italic_link():
    article = parse_wikitext("on ''[[Endeavour]]'''s deck")
    assert (article.text, get_anchors(article)) == ("on Endeavour's deck", [("Endeavour",) * 2])


def test_parser_functions_render_no_text():
    article = parse_wikitext("a {{#if: [[x]] | b }} c")
    assert (article.text, article.other_links) == ("a c", ["X"])


def test_unclosed_table_does_not_hide_the_article():
    assert parse_wikitext("{|\n| cell\n{{end}}\nProse").text == "Prose"


def test_categories_and_language_links():
    article = parse_wikitext(
        "[[Kategorie:ort_am Rhein|Köln]][[Category:Ort am Rhein]][[Kategorie:Wikipedia:Lesenswert]]"
        "[[:Kategorie:Fluss|Flüsse]][[fr:cologne]][[be-x-old:Кёльн]][[en:Rhine#Cities]]",
        "de",
    )
    assert (article.text, article.links) == ("Flüsse", [])
    assert article.categories == ["Category:Ort am Rhein"]
    assert article.language_links == [("fr", "Cologne"), ("be-tarask", "Кёльн")]


def test_chinese_variants():
    wikitext = "-{H|zh-cn:甲;zh-tw:乙}-用-{zh-hans:计算机; zh-hant:電腦;}-和-{[[干]]}-{{cn}}字"
    article = parse_wikitext(wikitext, "zh")
    assert (article.text, get_anchors(article)) == ("用计算机和干字", [("干", "干")])


def test_variant_syntax_is_ignored_in_comments_and_other_languages():
    assert parse_wikitext("甲<!--{|\n|表\n|}-->乙", "zh").text == "甲乙"
    assert parse_wikitext("x-{y}-z").text == "x-{y}-z"


@pytest.mark.parametrize(
    ("language", "wikitext", "flags"),
    [
        ("en", "{{Disambiguation|geo}}", (True, False)),
        ("de", "{{Begriffsklärung}}", (True, False)),
        ("en", "{{Station disambiguation}}", (True, False)),
        ("en", "{{Disambig-cleanup}}", (True, False)),
        ("fr", "{{Homonymie de toponymes}}", (True, False)),
        ("en", "{{Italic disambiguation}}", (False, False)),
        ("ja", "{{要曖昧さ回避}}", (False, False)),
        ("xx", "__DISAMBIG__", (True, False)),
        ("en", "__HIDDENCAT__", (False, True)),
        ("de", "__VERSTECKTE_KATEGORIE__", (False, True)),
        ("en", "<!-- {{disambig}} -->{{disambiguation needed}}", (False, False)),
    ],
)
def test_page_flags(language, wikitext, flags):
    article = parse_wikitext(wikitext, language)
    assert (article.is_disambiguation, article.is_hidden_category) == flags
