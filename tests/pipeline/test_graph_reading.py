import bz2
import gzip
import json
import logging
import lzma
from collections import Counter

import pytest

import kgembed
from kgembed.core.errors import BuildError, InputError
from kgembed.io import chunks
from kgembed.parallel.workers import Workers, start_workers
from kgembed.pipeline import capacity, graph_reading
from kgembed.pipeline.graph_reading import estimate_graph_size, read_graph
from kgembed.pipeline.plan import Source, find_graph
from kgembed.pipeline.settings import Settings
from kgembed.sources import line_formats
from kgembed.sources.facts import collect_facts
from kgembed.sources.report import collect_report

SKOS, RDFS = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2000/01/rdf-schema#"
XL = "http://www.w3.org/2008/05/skos-xl#"


def make_item(number, *sites, label=None, **claims):
    def make_claim(target):
        return {"mainsnak": {"datavalue": {"value": {"entity-type": "item", "id": f"Q{target}"}}}}

    return json.dumps(
        {
            "id": f"Q{number}",
            "labels": {"en": {"value": label or f"thing {number}"}},
            "descriptions": {"en": {"value": f"kind{number % 7}"}},
            "sitelinks": {site: {"title": f"T{number}"} for site in sites},
            "claims": {name: list(map(make_claim, targets)) for name, targets in claims.items()},
        }
    )


def make_triples(number):
    iri = f"<http://example.org/t{number}>"
    yield f'{iri} <{RDFS}label> "thing {number}"@en .'
    yield f'{iri} <{SKOS}prefLabel> "thing {number}"@en .'
    yield f"{iri} <{SKOS}broader> <http://example.org/t{number // 3}> ."
    yield f"{iri} <{XL}altLabel> _:label{299 - number} ."
    yield f'_:label{number} <{XL}literalForm> "other {number}"@en .'
    yield "<broken" if number % 100 == 50 else ""


LINES = {
    "wikidata": [make_item(n, *["enwiki"][: n % 2], P31=[n // 3 + 1]) + "," for n in range(1, 400)],
    "rdf": [line for number in range(300) for line in make_triples(number)],
    "conceptnet": [
        "broken" if n % 400 == 399 else f"/a/{n}\t/r/IsA\t/c/en/w{n}\t/c/en/w{n // 3}\t{{}}"
        for n in range(1500)
    ],
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "MIN_CHUNK_BYTES", 1500)
    monkeypatch.setattr(line_formats, "STREAMED_CHUNK_BYTES", 5000)


@pytest.fixture(scope="module")
def two_workers():
    with start_workers(2) as workers:
        yield workers


def write_source(directory, kind, lines, compress=bytes, languages=None, articles_only=False):
    (directory / kind).write_bytes(compress("\n".join(lines).encode()))
    settings = Settings(wikidata_articles_only=articles_only)
    return find_graph(Source(kind, directory / kind), settings, "en", languages, ["en"])


def summarise_reading(read):
    with collect_report() as report:
        facts = read()
    glosses = facts.definitions
    defined = zip(
        facts.keys.get_all(glosses.item_indices),
        glosses.texts.get_all(glosses.text_indices),
        strict=True,
    )
    formatted = list(map(facts.format_fact, range(len(facts.subjects))))
    skipped = sorted(map(str, report.skipped.values()))
    return formatted, list(facts.keys), list(defined), report.row_count, skipped


def read_source(graph, workers=None):
    return summarise_reading(lambda: read_graph(graph, graph.path.parent, workers or Workers(1)))


@pytest.mark.parametrize("compress", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("kind", LINES)
def test_parallel_reading_equals_sequential_reading(tmp_path, two_workers, kind, compress):
    graph = write_source(tmp_path, kind, LINES[kind], compress)
    whole, chunked = (
        summarise_reading(lambda: collect_facts(graph.read(), None, ["en"])),
        read_source(graph),
    )
    assert read_source(graph, two_workers) == chunked
    assert chunked[2:] == whole[2:]
    if kind == "rdf":  # names that span a chunk boundary come last
        assert Counter(chunked[0]) == Counter(whole[0])
    else:
        assert chunked == whole


def test_corrupt_entity_error_has_line_number(tmp_path, two_workers):
    lines = [*LINES["wikidata"][:250], '{"id": "Q', *LINES["wikidata"][250:]]
    with pytest.raises(InputError, match="wikidata, line 251: cut off or damaged"):
        read_source(write_source(tmp_path, "wikidata", lines), two_workers)


@pytest.mark.parametrize("compress", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_unclosed_array_is_detected_across_chunks(tmp_path, compress):
    lines = ["[", *LINES["wikidata"]]
    assert read_source(write_source(tmp_path, "wikidata", [*lines, "]"], compress))[3] == 399
    with pytest.raises(InputError, match="wikidata, line 400: cut off"):
        read_source(write_source(tmp_path, "wikidata", lines, compress))


ITEMS = [
    make_item(1, "dewiki", P31=[10], P17=[2, 3, 99]),
    make_item(2, "enwiki", "frwiki", P31=[13]),
    make_item(3, "frwiki", P31=[14]),
    *(make_item(number, P31=[14]) for number in range(100, 130)),
    make_item(10, P279=[11], P31=[15], P17=[1, 3]),
    *(make_item(number, P279=[14]) for number in range(200, 230)),
    make_item(11, P279=[12, 10]),
    make_item(12, P279=[98]),
    make_item(13, P279=[12]),
    make_item(14, P279=[12]),
    make_item(15, P279=[12]),
]


def test_articles_only_keeps_items_with_articles_and_their_classes(tmp_path):
    graph = write_source(tmp_path, "wikidata", ITEMS, languages=("de", "en"), articles_only=True)
    facts, keys, defined, rows, skipped = read_source(graph)
    kept = {f"wd:Q{number}" for number in (1, 2, 10, 11, 12, 13)}
    assert {key for key in keys if key.startswith("wd:")} == kept == dict(defined).keys()
    assert {key for key in keys if "thing" in key} == {f"en:thing {key[4:]}" for key in kept}
    assert [fact for fact in facts if "-claim->" in fact] == [
        "wd:Q1 -claim-> wd:Q2",
        "wd:Q10 -claim-> wd:Q1",
    ]
    assert not any("selected" in fact for fact in facts)
    assert rows == len(ITEMS)
    assert skipped == [
        "31 records without an article in a selected language (Q3)",
        "32 records of classes that no item needs (Q200)",
        "5 claims about the items left out (wd:Q1 -claim-> wd:Q3)",
    ]


def test_dump_without_selected_article_raises(tmp_path):
    graph = write_source(tmp_path, "wikidata", ITEMS, languages=("es",), articles_only=True)
    with pytest.raises(InputError, match=r"holds no names.*articles in --languages"):
        read_source(graph)


def test_articles_only_option_filters_space(toy_data, tmp_path, caplog):
    word = toy_data.init.read_bytes().split(b"\n")[1].split()[0].decode()
    graph = write_source(
        tmp_path, "wikidata", [make_item(1, "enwiki", label=word), make_item(2, label=word)]
    )
    with caplog.at_level(logging.INFO):
        space = kgembed.expand(
            toy_data.init,
            wikidata=[graph.path],
            wikidata_articles_only=True,
            output=tmp_path / "s.h5",
        )
    assert "wd:Q1" in space
    assert "wd:Q2" not in space
    assert "1 record without an article" in caplog.text


@pytest.fixture
def forced_sampling(monkeypatch):
    monkeypatch.setattr(graph_reading, "MIN_SAMPLED_BYTES", 0)
    monkeypatch.setattr(graph_reading, "_SAMPLE_BYTES", 16_000)


def compress_multistream(text):
    return b"".join(bz2.compress(text[start : start + 9000]) for start in range(0, len(text), 9000))


@pytest.mark.parametrize(
    ("compress", "min_fraction"), [(bytes, 0.7), (compress_multistream, 0.7), (lzma.compress, 0.02)]
)
@pytest.mark.parametrize("articles_only", [False, True])
def test_size_estimate_is_a_close_lower_bound(
    tmp_path, forced_sampling, compress, min_fraction, articles_only
):
    lines = [make_item(n, *["enwiki"] * (n % 4 == 0), P31=[n // 3]) for n in range(10, 4010)]
    graph = write_source(tmp_path, "wikidata", lines, compress, articles_only=articles_only)
    entities = 1000 if articles_only else 4000
    estimate = estimate_graph_size(graph)
    assert min_fraction * entities < estimate.entities <= entities
    assert 3 * estimate.entities <= estimate.facts + 3 <= 4 * entities


def test_oversized_graph_is_rejected_before_reading(
    toy_data, tmp_path, forced_sampling, monkeypatch
):
    graph = write_source(
        tmp_path, "wikidata", [make_item(n, P31=[n // 3]) for n in range(10, 20_000)]
    )
    monkeypatch.setattr(capacity, "_get_memory_limit", lambda: capacity._BASE_BYTES + 1_000_000)
    monkeypatch.setattr(graph_reading, "read_graph", lambda *_: pytest.fail("read"))
    with pytest.raises(BuildError, match=r"GB of memory.*--wikidata-articles-only"):
        kgembed.expand(toy_data.init, wikidata=[graph.path], output=tmp_path / "s.h5")


def test_a_prefetched_table_gives_the_same_facts_and_errors(tmp_path, two_workers, monkeypatch):
    monkeypatch.setattr(graph_reading, "_MIN_PREFETCHED_BYTES", 0)
    table = write_source(tmp_path, "relations", ["de:Hund\tdog", "de:Katze\tcat"])
    prefetched = graph_reading.prefetch_table(table, two_workers)
    assert prefetched.prefetched
    assert read_source(prefetched) == read_source(table)
    broken = write_source(tmp_path, "relations", ["de:Hund\tdog", "broken"])
    with pytest.raises(InputError, match="relations, line 2: has one column"):
        read_source(graph_reading.prefetch_table(broken, two_workers))
