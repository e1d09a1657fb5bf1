from types import SimpleNamespace

import pytest

from kgembed.corpus.text_corpus import ReadSettings
from kgembed.pipeline.capacity import BuildSize
from kgembed.pipeline.plan import TextInput
from kgembed.sources.wikipedia.dump import Dump
from kgembed.sources.wikipedia.site import Site

ARTICLES = "enwiki-20260101-pages-articles.xml.bz2"


def mock_file(name, gigabytes):
    status = SimpleNamespace(st_size=int(gigabytes * 1e9))
    return SimpleNamespace(name=name, suffix=name[name.rindex(".") :], stat=lambda: status)


def estimate_gigabytes(name, gigabytes, **settings):
    langlinks = mock_file("enwiki-20260101-langlinks.sql.gz", 0.5)
    dump = Dump(Site.from_language("en"), (mock_file(name, gigabytes),), langlinks)
    size = BuildSize.from_file_sizes(
        300, 400_000, [TextInput("en", [dump])], ReadSettings(**settings)
    )
    return size.estimate_memory() / 1e9


@pytest.mark.parametrize(
    "name", ["enwiki-2026-01-01-p1p9.xml.bz2", "enwiki-20260101-pages-meta-current.xml.bz2"]
)
def test_talk_and_user_pages_do_not_raise_the_estimate(name):
    assert 10 < estimate_gigabytes(name, 48) == estimate_gigabytes(ARTICLES, 24) < 20


@pytest.mark.parametrize(
    ("text_rows", "nodes", "keys", "facts", "measured_gigabytes"),
    [
        (121_025, 1.55e6, 2.6e6, 5.4e6, 1.83),
        (450_100, 0.85e6, 6.3e6, 3.9e6, 1.74),
        (1_350_099, 2.56e6, 18.9e6, 10e6, 2.83),
        (0, 0.94e6, 2e6, 3.9e6, 1.38),
        (4.5e6, 8.3e6, 62e6, 39e6, 6.57),
    ],
    ids=["reference", "scale 0.1", "scale 0.3", "wordnets", "full size"],
)
def test_the_estimate_is_near_measured_peaks(text_rows, nodes, keys, facts, measured_gigabytes):
    size = BuildSize(300, 0, [(text_rows, 160)], nodes, keys, facts)
    assert size.estimate_memory() / 1e9 == pytest.approx(measured_gigabytes, rel=0.2)


def test_old_revisions_do_not_raise_the_estimate():
    history = "enwiki-20260101-pages-meta-history1.xml-p1p9.bz2"
    assert estimate_gigabytes(history, 1000) < estimate_gigabytes(ARTICLES, 24)


@pytest.mark.parametrize("settings", [{"min_count": 200}, {"languages": ("en", "de")}])
def test_the_advised_options_lower_the_estimate(settings):
    assert estimate_gigabytes(ARTICLES, 24, **settings) < 0.9 * estimate_gigabytes(ARTICLES, 24)


def test_a_foreign_text_needs_less_memory_and_float16_less_disk():
    dump = Dump(Site.from_language("en"), (mock_file(ARTICLES, 24),))
    native, foreign = (
        BuildSize.from_file_sizes(300, 400_000, [TextInput("en", [dump])], ReadSettings(), language)
        for language in ("en", "de")
    )
    assert foreign.estimate_memory() < 0.7 * native.estimate_memory()
    init_only = BuildSize(300, 10**6, [], 10**6, 10**6)
    assert init_only.estimate_disk(2) < 0.6 * init_only.estimate_disk(4)
