import gzip
import json
import pickle
import subprocess
import sys

import pytest

from kgembed.core.errors import InputError
from kgembed.sources.wikipedia.article import parse_article
from kgembed.sources.wikipedia.dump import find_dump

LANGLINKS = ("ll_from", "ll_lang", "ll_title")


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("export.xml", {"language": "de"}, "de"),
        ("the_wiki.xml", {"language": "de"}, "de"),
        ("frwiki-latest.xml", {"language": ""}, "fr"),
        ("simplewiki.xml", {"language": "en", "database": "simplewiki"}, "simple"),
        ("nowiki.xml", {"language": "nb"}, "no"),
        ("alswiki.xml", {"language": "gsw", "database": "alswiki"}, "als"),
        ("zh_yuewiki-20260101.xml", {"language": "yue", "database": "zh_yuewiki"}, "zh-yue"),
    ],
)
def test_language(export, write_file, name, header, expected):
    assert find_dump(write_file(name, export.make_xml(**header))).language == expected


def test_conflicting_or_missing_language_is_rejected(export, write_file):
    path = write_file("frwiki.xml", export.make_xml(language="en", database="enwiki"))
    with pytest.raises(InputError, match=r"is en, but its name says fr.*--dump fr="):
        find_dump(path)
    site = find_dump(path, "fr").site
    assert parse_article("[[Catégorie:Ville]]", site).categories == ["Category:Ville"]
    with pytest.raises(InputError, match="declares no language"):
        find_dump(write_file("export.xml", export.make_xml(language="")))


def test_wikidata_export_is_refused(export, write_file):
    with pytest.raises(InputError, match="--wikidata"):
        find_dump(write_file("dump.xml", export.make_xml(database="wikidatawiki")), "en")


@pytest.mark.parametrize("first_index", range(4))
def test_latest_directory_yields_one_variant_and_no_feeds(
    export, write_file, tmp_path, first_index
):
    variants = [
        ["articles.xml"],
        ["articles-multistream.xml"],
        ["articles1.xml-p1p9", "articles2.xml-p10p19"],
        ["meta-current.xml"],
        ["meta-history1.xml-p1p9"],
    ][first_index:]
    for suffix in (suffix for variant in variants for suffix in variant):
        write_file(f"dewiki-latest-pages-{suffix}", export.make_xml())
        write_file(f"dewiki-latest-pages-{suffix}.bz2-rss.xml", "<rss/>")
    write_file("dewiki-latest-langlinks.sql.gz-rss.xml", "<rss/>")
    expected = [f"dewiki-latest-pages-{suffix}" for suffix in variants[0]]
    assert [shard.name for shard in find_dump(tmp_path).shards] == expected


def test_directory_of_shards(export, write_file, tmp_path):
    with pytest.raises(InputError, match=r"holds no \.xml"):
        find_dump(tmp_path)
    names = [f"dewiki-20260101-pages-articles{n}.xml-p{n}p{n}9" for n in (1, 2, 10)]
    for name in (*names, "dewiki-20260101-stub-articles.xml", "._dewiki.xml"):
        write_file(name, export.make_xml())
    assert [shard.name for shard in find_dump(tmp_path).shards] == names

    other = write_file("frwiki.xml", export.make_xml(language="fr"))
    with pytest.raises(InputError, match=r"several wikis \(de, fr\)"):
        find_dump(tmp_path)
    other.rename(tmp_path / "dewiki-20250101-pages-articles.xml")
    with pytest.raises(InputError, match="several dates"):
        find_dump(tmp_path)


def test_tables_match_the_wiki_and_date(export, write_file):
    table = export.make_sql("langlinks", LANGLINKS, "")
    for wiki in ("dewiki-20250101", "dewiki-latest", "frwiki-latest", "dewiktionary-latest"):
        write_file(f"{wiki}-langlinks.sql.gz", gzip.compress(table.encode()))
    dated = find_dump(write_file("dewiki-20250101-pages-articles.xml", export.make_xml()))
    assert dated.langlinks.name == "dewiki-20250101-langlinks.sql.gz"
    assert dated.files == (*dated.shards, dated.langlinks)
    undated = find_dump(write_file("dewiki.xml", export.make_xml()))
    assert undated.langlinks.name == "dewiki-latest-langlinks.sql.gz"
    assert find_dump(write_file("eswiki.xml", export.make_xml(language="es"))).langlinks is None


@pytest.mark.parametrize(
    ("table", "database", "message"),
    [("langlinks", "frwiki", "is a table of frwiki"), ("page", "dewiki", "holds the table page")],
)
def test_wrong_table_is_refused(export, write_file, table, database, message):
    write_file("dewiki-latest-langlinks.sql", export.make_sql(table, LANGLINKS, "", database))
    with pytest.raises(InputError, match=message):
        find_dump(write_file("dewiki.xml", export.make_xml()))


def test_namespace_aliases(export, write_file):
    path = write_file("dewiki.xml", export.make_xml(database="dewiki"))
    query = {"namespaces": {"0": {"id": 0, "*": ""}}, "namespacealiases": [{"id": 14, "*": "Kat"}]}
    aliases = write_file("dewiki-latest-siteinfo-namespaces.json", json.dumps({"query": query}))
    article = parse_article("[[kat:Ort]][[Anhang:Liste|x]]", find_dump(path).site)
    assert (article.categories, article.links) == (["Category:Ort"], [])
    aliases.write_text("[]")
    with pytest.raises(InputError, match="not a list of namespaces"):
        find_dump(path)


@pytest.mark.parametrize(
    ("trail", "anchor"),
    [(None, "Cafés"), ("/^([a-z]+)(.*)$/sD", "Caf"), ("/^([a-r\\x{E9}]+)(.*)$/sDu", "Café")],
)
def test_siteinfo_gives_the_link_trail_and_image_options(export, write_file, trail, anchor):
    path = write_file("dewiki.xml", export.make_xml(database="dewiki"))
    words = [{"name": "img_width", "aliases": ["$1Punkte"]}, {"name": "toc", "aliases": ["Inhalt"]}]
    query = {"namespaces": {}, "magicwords": words, "general": {"linktrail": trail}}
    write_file("dewiki-latest-siteinfo-namespaces.json", json.dumps({"query": query}))
    article = parse_article("[[Caf]]és [[Datei:A.png|Inhalt|90Punkte]]", find_dump(path).site)
    assert article.text.split() == ["Cafés", "Inhalt"]
    assert article.text[slice(*article.link_offsets)] == anchor


def test_dump_is_picklable_and_the_parser_is_imported_lazily(export, write_file):
    dump = find_dump(write_file("dewiki.xml", export.make_xml()))
    assert pickle.loads(pickle.dumps(dump)) == dump
    script = "import sys, kgembed.sources.wikipedia; sys.exit('mwparserfromhell' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
