import dataclasses
import gzip
import itertools
import json
from xml.sax.saxutils import escape

import numpy as np
import pytest

from kgembed.core.errors import InputError
from kgembed.corpus import scanning
from kgembed.corpus.reading import ReadSettings, read_corpus
from kgembed.graph.graph import build_graph
from kgembed.graph.pretrained import Pretrained
from kgembed.parallel.workers import Workers
from kgembed.sources.facts import collect_facts
from kgembed.sources.records import Fact
from kgembed.sources.wikipedia.dump import find_dump

KEEP_ALL = ReadSettings(min_count=1, min_entity_count=2)


def make_export(pages, language):
    """Build an XML export from (title, wikitext) `pages`, whose ids count from 1."""
    return "".join(
        [
            f'<mediawiki xml:lang="{language}">',
            *(
                f"<page><title>{escape(title)}</title><id>{number}</id>"
                f"<revision><text>{escape(text)}</text></revision></page>"
                for number, (title, text) in enumerate(pages, 1)
            ),
            "</mediawiki>",
        ]
    )


def make_sql_table(name, columns, rows):
    definitions = ",\n".join(f"  `{column}` blob" for column in columns)
    values = ",".join(f"({page},'{first}','{second}')" for page, first, second in rows)
    return f"CREATE TABLE `{name}` (\n{definitions}\n);\nINSERT INTO `{name}` VALUES {values};\n"


@pytest.fixture
def reader(tmp_path):
    runs = itertools.count()

    def reader(pages=None, text=None, language="en", langlinks=(), props=(), **settings):
        directory = tmp_path / str(next(runs))
        directory.mkdir()
        dumps, texts = [], []
        for name, columns, rows in (
            ("langlinks", ("ll_from", "ll_lang", "ll_title"), langlinks),
            ("page_props", ("pp_page", "pp_propname", "pp_value"), props),
        ):
            if rows:
                (directory / f"{name}.sql").write_text(make_sql_table(name, columns, rows), "utf-8")
        if pages is not None:
            pairs = pages.items() if isinstance(pages, dict) else pages
            (directory / "dump.xml").write_text(make_export(pairs, language), "utf-8")
            dumps = [find_dump(directory / "dump.xml")]
        if text is not None:
            (directory / "text").write_bytes(text.encode() if isinstance(text, str) else text)
            texts = [directory / "text"]
        read_settings = dataclasses.replace(KEEP_ALL, **settings)
        return read_corpus(language, dumps, texts, read_settings, directory / "out", Workers(1))

    return reader


def format_page(result, page=0):
    """Format a page's words, with `/` for a break and anchors as `[words>Title]`."""
    corpus, pages = result.corpus, result.corpus.pages
    tokens = pages.tokens[slice(*pages.token_offsets[page : page + 2])].tolist()
    words = [corpus.vocabulary.words[token] if token >= 0 else "/" for token in tokens]
    for start, end, entity in pages.anchors[slice(*pages.anchor_offsets[page : page + 2])][::-1]:
        words[start:end] = [f"[{' '.join(words[start:end])}>{corpus.entities.titles[entity]}]"]
    return " ".join(words)


def get_facts(result, relation):
    all_facts = result.facts
    selected = all_facts.relations == all_facts.relation_names.find(relation)
    subjects, objects = (
        all_facts.keys.get_all(all_facts.subjects[selected]),
        all_facts.keys.get_all(all_facts.objects[selected]),
    )
    return sorted(zip(subjects, objects, strict=True))


def get_senses(result, name):
    mentions = result.corpus.mentions
    if (index := mentions.names.find(name)) < 0:
        return []
    rows = slice(*mentions.offsets[index : index + 2])
    titles = result.corpus.entities.titles.get_all(mentions.entities[rows])
    return list(zip(titles, mentions.counts[rows].tolist(), strict=True))


def get_neighbours(result, title):
    entities = result.corpus.entities
    index = entities.titles.find(title)
    rows = slice(*entities.link_offsets[index : index + 2])
    return sorted(entities.titles.get_all(entities.link_neighbours[rows]))


def test_words_breaks_and_anchors(reader):
    result = reader({"P": "One [[apple]]s, [[Q|two 😀 more]].\n\nEnd", "Apple": "", "Q": "x"})
    assert format_page(result) == "one [apples>Apple] [two more>Q] / end /"
    assert [format_page(result, 1), format_page(result, 2)] == ["", "x /"]
    assert result.corpus.entities.titles.get_all(result.corpus.pages.entities) == [
        "P",
        "Apple",
        "Q",
    ]


def test_rare_words_are_dropped_and_anchors_keep_their_position(reader):
    result = reader({"P": "a rare b [[Q|odd]] a [[Q|b seldom]] a", "Q": ""}, min_count=2)
    assert format_page(result) == "a b [>Q] a [b>Q] a /"


def test_vocabulary_counts_words_and_their_spellings(reader):
    vocabulary = reader(text="Dog cat dog DOG do\u00adg cat once", min_count=2).corpus.vocabulary
    assert (list(vocabulary.words), vocabulary.counts.tolist()) == (["dog", "cat"], [4, 2])
    entries = zip(vocabulary.spelling_words, vocabulary.spelling_counts, strict=True)
    assert dict(zip(vocabulary.spellings, entries, strict=True)) == {
        "Dog": (0, 1),
        "dog": (0, 2),
        "DOG": (0, 1),
        "cat": (1, 2),
    }
    assert format_page(reader(text="Dog dog", lowercase=False)) == "Dog dog /"


def test_short_paragraphs_can_be_dropped_but_their_links_count(reader):
    result = reader({"P": "see [[Q]]\n\none two three", "Q": ""}, min_paragraph_words=3)
    assert format_page(result) == "one two three /"
    assert get_neighbours(result, "P") == ["Q"]


def test_duplicate_title_is_read_once(reader):
    result = reader([("P", "old [[Q]]"), ("Q", "between"), ("P", "new")])
    assert [format_page(result, 0), format_page(result, 1)] == ["between /", "new /"]
    assert "old" not in result.corpus.vocabulary.words
    assert get_neighbours(result, "P") == []


def test_duplicate_title_keeps_the_latest_timestamp(tmp_path):
    xml = make_export([("P", "newer"), ("P", "older")], "en")
    for text, year in (("newer", 2024), ("older", 2020)):
        xml = xml.replace(
            f"<text>{text}", f"<timestamp>{year}-01-01T00:00:00Z</timestamp><text>{text}"
        )
    (tmp_path / "dump.xml").write_text(xml)
    dumps = [find_dump(tmp_path / "dump.xml")]
    assert (
        format_page(read_corpus("en", dumps, [], KEEP_ALL, tmp_path / "out", Workers(1)))
        == "newer /"
    )


def test_redirect_chains_are_resolved_and_cycles_dropped(reader):
    redirects = {"A": "B", "B": "End", "Ping": "Pong", "Pong": "Ping"}
    result = reader(
        {"P": "[[A]] [[Ping]]", "End": "[[Ping]]"}
        | {title: f"#REDIRECT [[{target}]]" for title, target in redirects.items()}
    )
    assert format_page(result) == "[a>End] ping /"
    assert get_facts(result, "redirect") == [("enwiki:A", "enwiki:End"), ("enwiki:B", "enwiki:End")]


def test_missing_pages_need_links_from_several_pages(reader):
    result = reader({"P": "[[Wanted]] [[Once]] [[Once]]", "Q": "[[Wanted]]", "Orphan": "word"})
    entities = result.corpus.entities
    has_page = dict(zip(entities.titles, entities.has_page.tolist(), strict=True))
    assert has_page == {"Wanted": False, "P": True, "Q": True, "Orphan": True}
    assert entities.counts.tolist() == [2, 0, 0, 0]


def test_link_graph_is_undirected_and_includes_infobox_links(reader):
    pages = {"P": "{{Infobox x|a=[[R]]}} [[Q]] [[Q]] [[P]]", "Q": "[[P]]", "R": "word"}
    result = reader(pages)
    assert [get_neighbours(result, title) for title in "PQR"] == [["Q", "R"], ["P"], ["P"]]
    assert get_neighbours(reader(pages, link_graph=False), "P") == []


@pytest.mark.parametrize(
    ("marker", "props"), [("{{disambig}}", ()), ("", [(2, "disambiguation", "")])]
)
def test_a_disambiguation_page_gives_senses_and_is_no_entity(reader, marker, props):
    listing = "* [[Mars (god)]], a [[Deity]]\n* [[Red Planet|Mars]] listed\n" + marker
    others = dict.fromkeys(["Mars (god)", "Deity", "Red Planet"], "")
    page = {"P": "see [[Mars (disambiguation)|it]]", "Mars (disambiguation)": listing}
    result = reader(page | others, props=props)
    assert format_page(result) == "see it /"
    assert "listed" not in result.corpus.vocabulary.words
    assert sorted(result.corpus.entities.titles) == ["Deity", "Mars (god)", "P", "Red Planet"]
    assert get_facts(result, "sense") == [
        ("enwiki:Mars (god)", "en:Mars"),
        ("enwiki:Red Planet", "en:Mars"),
    ]


def test_hidden_categories_are_excluded(reader):
    result = reader(
        {
            "Dog": "word [[Category:Pets]] [[Category:Marked]] [[Category:Flagged]]",
            "Category:Pets": "about [[Category:Animals]]",
            "Category:Marked": "__HIDDENCAT__ [[Category:Upkeep]]",
            "Category:Flagged": "",
        },
        props=[(4, "hiddencat", "")],
    )
    assert get_facts(result, "instance_of") == [("enwiki:Dog", "enwiki:Category:Pets")]
    assert get_facts(result, "subclass_of") == [("enwiki:Category:Pets", "enwiki:Category:Animals")]
    assert list(result.corpus.vocabulary.words) == ["word"]


def test_language_links_and_wikidata_ids(reader):
    result = reader(
        {"Dog": "word [[fr:Chien]] [[it:Cane]] [[es:Perro]]", "Dogs": "#REDIRECT [[Dog]]"},
        langlinks=[(1, "fr", "Chien"), (1, "de", "Hund"), (1, "nl", "Hond")]
        + [(page, "de", "Fremd") for page in (2, 99)],
        props=[(1, "wikibase_item", "Q144"), (99, "wikibase_item", "Q1")],
        languages=("de", "fr", "it"),
    )
    keys = ["frwiki:Chien", "itwiki:Cane", "wd:Q144"]
    assert get_facts(result, "same_as") == [("enwiki:Dog", key) for key in keys]
    assert sorted(result.facts.keys) == sorted(["enwiki:Dog", "enwiki:Dogs", *keys])
    assert list(result.links.titles) == ["frwiki:Chien", "dewiki:Hund"]
    assert result.links.articles.get_all(result.links.article_indices) == ["enwiki:Dog"] * 2


def test_mentions_have_counts_and_link_probabilities(reader):
    result = reader(
        {
            "A": "x [[P|big cat]] [[P|big cat]]",
            "B": "x [[Q|big cat]]",
            "P": "Big cat",
            "Q": "big cat",
        },
        text="big cat",
        link_mentions=False,
    )
    mentions = result.corpus.mentions
    assert get_senses(result, "big cat") == [("P", 2), ("Q", 1)]
    assert mentions.link_probabilities[mentions.names.find("big cat")] == 0.5
    assert get_senses(result, "A") == [("A", 1)]
    assert format_page(result, 2) == "big cat /"


def test_titles_and_sentence_initial_links_are_truecased(reader):
    text = "[[Apple]] is an [[apple]]. [[Apple]] too. [[Firm|Apple]] is [[Firm|Apple]]"
    result = reader({"P": text, "Apple": "", "Firm": ""})
    assert get_senses(result, "apple") == [("Apple", 4)]
    assert get_senses(result, "Apple") == [("Firm", 2)]


GENERATED = {
    "Linked": "[[Georgia (state)|there]] in Georgia",
    "Unlinked": "in Georgia and New York City or New York or New\n\nYork",
    "Georgia (country)": "Georgia has [[Georgia (state)|a namesake]]",
    "Georgia (state)": "[[New York City]] [[New York]] [[Georgia (country)|Georgia]]",
    "New York": "[[Linked|York City]] hall",
    "New York City": "New [[New York|York]] City",
}


def test_generated_links(reader):
    result = reader(GENERATED)
    assert format_page(result, 0) == "[there>Georgia (state)] in [georgia>Georgia (state)] /"
    assert format_page(result, 1) == (
        "in georgia and [new york city>New York City] or [new york>New York] or new / "
        "[york>New York] /"
    )
    assert format_page(result, 2).startswith("[georgia>Georgia (country)] has")
    assert format_page(result, 5) == "new [york>New York] city /"


def test_thresholds_limit_generated_links(reader):
    strict = reader(GENERATED, min_link_probability=0.9)
    assert ">" not in format_page(strict, 1)
    assert format_page(strict, 2).startswith("[georgia>Georgia (country)]")  # its own title
    assert "[georgia>Georgia (country)]" in format_page(
        reader(GENERATED, min_prior_probability=0.5), 1
    )
    assert get_senses(reader(GENERATED, max_mention_length=8), "New York City") == []


def test_result_is_independent_of_batch_size(reader, monkeypatch):
    expected = reader(GENERATED, text="New York again")
    monkeypatch.setattr(scanning, "BATCH_CHARACTERS", 1)
    actual = reader(GENERATED, text="New York again")
    assert [format_page(actual, page) for page in range(7)] == [
        format_page(expected, page) for page in range(7)
    ]


def test_both_chinese_scripts_are_one_spelling(reader):
    result = reader({"中國": "學習[[漢語]]", "漢語": "学习汉语"}, language="zh")
    assert [format_page(result, 0), format_page(result, 1)] == ["学习 [汉语>漢語] /"] * 2
    assert get_senses(result, "汉语") == [("漢語", 2)]


@pytest.mark.parametrize(
    "content",
    [b"a b\nc\n", b"\xef\xbb\xbfa b\r\n\r\nc", b"a b\rc\r", gzip.compress(b"a b\nc", mtime=0)],
)
def test_plain_text_line_endings_bom_and_compression(reader, content):
    result = reader(text=content)
    pages = range(len(result.corpus.pages.entities))
    assert " ".join(format_page(result, page) for page in pages) == "a b / c /"


@pytest.mark.parametrize(
    "document",
    [
        '<doc id="7" url="https://example.org/wiki?curid=7" title="Tea">\n{text}\n</doc>\n',
        '{{"id": "7", "url": "https://example.org/wiki?curid=7", "text": {json_text}}}\n\n',
    ],
)
def test_wikiextractor_output_yields_only_the_document_text(reader, document):
    text = 'Thé &amp; &lt;a href="Cow%20milk"&gt;milk&lt;/a&gt;s\nhot&lt;br&gt;water'
    result = reader(text=document.format(text=text, json_text=json.dumps(text)) * 1000)
    vocabulary = result.corpus.vocabulary
    assert list(vocabulary.words) == ["thé", "milks", "hot", "water"]
    assert vocabulary.counts.tolist() == [1000] * 4
    assert format_page(result).startswith("thé milks / hot water / thé")


@pytest.mark.parametrize(
    "number",
    [
        "5500005555555559",
        "5500 0055 5555 5559",
        "5500-0055-5555-5559",
        "5500.0055.5555.5559",
        "5500_0055_5555_5559",
        "5500 - 0055 - 5555 - 5559",
        "5500\xa00055\xa05555\xa05559",
        "ref5500005555555559x",
        "DE02 1203 0000 0000 2020 51",
        "078-05-1120",
        "５５００００５５５５５５５５５９",
        "٥٥٠٠٠٠٥٥٥٥٥٥٥٥٥٩",
    ],
)
@pytest.mark.parametrize("tokenizer", ["icu", "simple"])
def test_long_numbers_are_not_words(reader, number, tokenizer):
    result = reader(text=f"{number} paid with {number}, twice: {number}", tokenizer=tokenizer)
    assert format_page(result) == "paid with twice /"


def test_short_numbers_dates_and_lists_are_words(reader):
    result = reader(text="2024-01-31 or 1914–1918 or 1990, 1991, 1992\n12345678\n9 b52")
    assert format_page(result) == "2024 01 31 or 1914 1918 or 1990 1991 1992 / 12345678 / 9 b52 /"


def test_link_labels_with_long_numbers_are_not_names(reader):
    result = reader({"Card": "A [[Bank|card 5500 0055 5555 5559]] here.", "Bank": "A bank."})
    assert sorted(result.corpus.mentions.names) == ["Bank", "Card"]
    assert format_page(result) == "a [card>Bank] here /"


def test_long_line_is_split_at_word_boundaries(reader):
    corpus = reader(text="alpha beta gamma " * 20_000).corpus
    assert corpus.vocabulary.counts.tolist() == [20_000] * 3
    assert np.diff(corpus.pages.token_offsets).max() < 5000
    assert set(corpus.pages.entities) == {-1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pages": {"A": "#REDIRECT [[B]]"}}, "holds no articles"),
        ({"pages": {"A": "..."}}, "holds no words"),
        ({"text": ""}, "holds no words"),
        ({"text": "all words differ", "min_count": 2}, "lower --min-count"),
        ({"text": "ok\nMaße".encode("latin-1")}, "line 2: not UTF-8"),
        ({"text": "words".encode("utf-16-le")}, "line 1: not UTF-8"),
        ({"text": '{"text": "a"}\n{"text": "b'}, "line 2: not a JSON object"),
        ({"text": '{"body": "a"}'}, 'line 1: not a JSON object with a string in "text"'),
        ({"text": '{"text": null}'}, "line 1: not a JSON object"),
        ({"text": "<mediawiki>"}, "give it with --dump"),
        ({"text": '\ufeff<?xml version="1.0"?>\n<mediawiki>'}, "give it with --dump"),
        ({"text": "a", "min_count": 0}, "1 or more"),
        ({"text": "a", "min_link_probability": 20}, "from 0 to 1"),
    ],
)
def test_invalid_input_raises_input_error(reader, arguments, message):
    with pytest.raises(InputError, match=message):
        reader(**arguments)


def test_default_thresholds_grow_with_the_text():
    assert [ReadSettings().get_min_count(10**power) for power in (4, 7, 9)] == [2, 5, 15]


def test_unmatched_langlinks_table_logs_a_warning(reader, caplog):
    pages = {"Oak": "An oak is a tree."}
    reader(pages, langlinks=[(1, "de", "Eiche")])
    reader(pages, langlinks=[(1, "de", "Eiche")], languages=frozenset({"fr"}))
    assert not caplog.messages
    reader(pages, langlinks=[(8, "de", "Ulme"), (9, "de", "Esche")])
    (message,) = caplog.messages
    assert "langlinks.sql: none of its 2 language links is for an article of dump.xml" in message


def test_empty_langlinks_table_logs_a_warning(tmp_path, caplog):
    header = make_sql_table("langlinks", ("ll_from", "ll_lang", "ll_title"), []).partition(
        "INSERT"
    )[0]
    (tmp_path / "langlinks.sql").write_text(header)
    (tmp_path / "dump.xml").write_text(make_export([("Oak", "An oak is a tree.")], "en"))
    read_corpus(
        "en", [find_dump(tmp_path / "dump.xml")], [], KEEP_ALL, tmp_path / "out", Workers(1)
    )
    (message,) = caplog.messages
    assert "langlinks.sql: holds no language links" in message


@pytest.mark.parametrize(
    ("target", "sitelinks", "item"),
    [
        ("Harbour", {"Q1": "Old Pier", "Q2": "Harbour"}, "Q2"),
        ("Harbour#Piers", {"Q1": "Old Pier", "Q2": "Harbour"}, "Q2"),
        ("Harbour#Piers", {"Q1": "Old Pier"}, None),
        ("Harbour", {"Q1": "Old Pier"}, "Q1"),  # the article was renamed
    ],
)
def test_item_of_a_redirect_is_not_merged_with_the_target(
    reader, tmp_path, target, sitelinks, item
):
    result = reader({"Harbour": "Ships lie here.", "Old Pier": f"#REDIRECT [[{target}]]"})
    records = [Fact(f"wd:{id_}", "same_as", f"enwiki:{title}") for id_, title in sitelinks.items()]
    sources = [result.facts, collect_facts(iter(records), None, ["en"])]
    graph = build_graph(Pretrained(), [], [result.corpus], sources, "en", [], Workers(1), tmp_path)
    nodes = dict(zip(graph.facts.keys, graph.key_nodes.tolist(), strict=True))
    assert nodes["enwiki:Old Pier"] == nodes["enwiki:Harbour"]
    same = [id_ for id_ in sitelinks if nodes[f"wd:{id_}"] == nodes["enwiki:Harbour"]]
    assert same == ([item] if item else [])


@pytest.mark.parametrize("letter", ["a", "ж", "𐐨"])  # one, two and four bytes per character
def test_long_numbers_are_found_at_every_offset(reader, letter):
    words = [letter * length for length in range(1, 40)]
    result = reader(text=" 123456789 ".join(words), tokenizer="simple")
    assert format_page(result) == " ".join([*words, "/"])
