import bz2
import gzip
import tracemalloc

import pytest

from kgembed.core.errors import InputError
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.sources.wikipedia.pages import MAX_PAGE_BYTES, Page, read_pages


def read_all_pages(path):
    dump = find_dump(path)
    return [page for shard in dump.shards for page in read_pages(shard, dump.site)]


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda xml: xml.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda xml: xml.encode("utf-16"),
        lambda xml: gzip.compress(xml.encode()),
        lambda xml: bz2.compress(xml.encode()),
        lambda xml: b"".join(bz2.compress(line.encode()) for line in xml.splitlines(True)),
    ],
    ids=["plain", "bom-crlf", "utf-16", "gzip", "bzip2", "multistream"],
)
def test_every_encoding_and_codec_gives_the_same_pages(export, write_file, encode):
    xml = export.make_xml(export.make_page("Köln", "Eine <b>Stadt</b>\nam Rhein", id=7))
    expected = [Page(7, "Köln", "", "Eine <b>Stadt</b>\nam Rhein", 20200101000000)]
    assert read_all_pages(write_file("dewiki.xml", encode(xml))) == expected


@pytest.mark.parametrize("schema", ["0.3", "0.11"])
def test_keeps_articles_redirects_and_categories(export, write_file, schema):
    is_old_schema = schema == "0.3"
    declared = "" if is_old_schema else '<redirect title="Köln"/>'
    pages = [
        ("Köln", 0, "Text", ""),
        ("Alien: Die Wiedergeburt", 0, "", ""),
        ("Cöln", 0, "#weiterleitung: [[köln#Name|x]]", declared),
        ("Hilfeseite", 0, "#REDIRECT [[Hilfe:Übersicht]]", ""),
        ("Liste", 0, "#Eins [[Köln]]", ""),
        ("Kategorie:Ort", 14, "[[Kategorie:Alles]]", ""),
        ("Kategorie:Orte", 14, "#REDIRECT [[:Kategorie:Ort]]", ""),
        ("Diskussion:Köln", 1, "Gerede", ""),
        ("Anhang:Köln", 104, "Mehr", ""),
    ]
    xml = export.make_xml(
        *(
            export.make_page(title, text, ns=None if is_old_schema else ns, extra=extra)
            for title, ns, text, extra in pages
        ),
        database="dewiki",
        schema=schema,
    )
    assert [
        (page.title, page.redirect) for page in read_all_pages(write_file("dump.xml", xml))
    ] == [
        ("Köln", ""),
        ("Alien: Die Wiedergeburt", ""),
        ("Cöln", "Köln"),
        ("Liste", ""),
        ("Category:Ort", ""),
    ]


def test_localised_redirect_keyword(export, write_file):
    xml = export.make_xml(export.make_page("にほん", "#転送[[日本]]", ns=None), language="ja")
    assert read_all_pages(write_file("dump.xml", xml))[0].redirect == "日本"
    xml = export.make_xml(export.make_page("Orte", "#zuerst [[Köln]]\n#dann [[Bonn]]", ns=None))
    assert read_all_pages(write_file("list.xml", xml))[0].redirect == ""


@pytest.mark.parametrize("padding", [0, 50_000])
def test_newest_revision_is_kept_in_any_order(export, write_file, padding):
    page = export.make_page("A", *(f"{i}{' ' * padding}" for i in range(9)))
    xml = export.make_xml(page.replace("2020-01-04", "2024-01-01"), export.make_page("B", "b"))
    assert [page.text.strip() for page in read_all_pages(write_file("dewiki.xml", xml))] == [
        "3",
        "b",
    ]


def test_memory_is_independent_of_file_size(export, write_file):
    history = export.make_page("A", *["x" * 800_000] * 25)  # also larger than the limit for a page
    dump = find_dump(
        write_file("dewiki.xml", export.make_xml(history, export.make_page("B", "y" * 9000) * 2000))
    )
    tracemalloc.start()
    count = sum(1 for _ in read_pages(dump.shards[0], dump.site))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2001
    assert peak < 8 << 20


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda xml: xml[: len(xml) // 2], r"line \d+: the XML is truncated"),
        (lambda xml: xml.replace("</mediawiki>", ""), "truncated"),
        (lambda xml: xml.replace("</text>", "</txet>"), "line 2.*mismatched tag"),
        (lambda xml: xml.encode("latin-1"), "line 2.*corrupt"),
        (lambda xml: bz2.compress(xml.encode())[:-20], "cut off or damaged"),
        (lambda xml: xml.replace("<id>1<", "<id>one<"), "'Köln': invalid id 'one'"),
        (lambda xml: xml.partition("\n")[2], "without a <mediawiki> header"),
        (lambda xml: "", "not a MediaWiki XML export"),
        (lambda xml: "<html><body>404</body></html>", "not a MediaWiki XML export"),
        (lambda xml: '<?xml version="1.0" encoding="sjis"?>' + xml, "not a MediaWiki XML export"),
        (lambda xml: '<!DOCTYPE m [<!ENTITY a "aa">]>' + xml, "entities are not read"),
        (lambda xml: xml.replace("Text", "x" * (MAX_PAGE_BYTES + 200_000), 1), "'Köln': larger"),
        (lambda xml: xml.replace("Text", "<a>" * 100_000, 1), "nested deeper"),
    ],
)
def test_invalid_files_raise_a_one_line_error(export, write_file, corrupt, message):
    path = write_file("dewiki.xml", corrupt(export.make_xml(export.make_page("Köln", "Text") * 3)))
    with pytest.raises(InputError, match=message) as caught:
        read_all_pages(path)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)
