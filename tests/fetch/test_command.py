import bz2
import gzip
import hashlib
import shlex
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

from kgembed.fetch import catalogue
from kgembed.language.languages import WIKIPEDIA_LANGUAGES
from kgembed.pipeline import capacity
from kgembed.sources.wikipedia.dump import find_dump
from kgembed.sources.wikipedia.pages import read_pages
from kgembed.sources.wikipedia.sql import read_langlinks

XML = (
    '<mediawiki xml:lang="de"><page><title>Hund</title><ns>0</ns><id>1</id>'
    "<revision><text>Ein Tier</text></revision></page></mediawiki>"
)
LANGLINKS = (
    "CREATE TABLE `langlinks` (\n`ll_from` int,\n`ll_lang` blob,\n`ll_title` blob\n);\n"
    "INSERT INTO `langlinks` VALUES (1,'en','Dog');\n"
)
TABLES = {
    "langlinks.sql.gz": gzip.compress(LANGLINKS.encode()),
    "page_props.sql.gz": gzip.compress(b"CREATE TABLE `page_props` (\n`pp_page` int\n);\n"),
    "siteinfo-namespaces.json.gz": gzip.compress(b'{"query": {"namespaces": {}}}'),
}
ARTICLES = bz2.compress(XML.encode())
FINISHED = TABLES | {
    "pages-articles.xml.bz2": ARTICLES,
    "pages-articles-multistream.xml.bz2": ARTICLES,
    "pagelinks.sql.gz": b"not requested",
}


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def publish(server, directory, checksums, algorithm, files):
    lines = [
        f"{hashlib.new(algorithm, data).hexdigest()}  {name}\n" for name, data in files.items()
    ]
    server.files[f"{directory}/{checksums}"] = "".join(lines).encode()
    server.files |= {f"{directory}/{name}": data for name, data in files.items()}


def publish_run(server, day, files, root="/dumps.wikimedia.org", wiki="dewiki"):
    named = {f"{wiki}-{day}-{suffix}": data for suffix, data in files.items()}
    publish(server, f"{root}/{wiki}/{day}", f"{wiki}-{day}-sha1sums.txt", "sha1", named)


def run_fetch(*arguments):
    return CliRunner().invoke(main, ["fetch", *arguments])


def read_dump(directory):
    dump = find_dump(directory)
    titles = [page.title for shard in dump.shards for page in read_pages(shard, dump.site)]
    batches = read_langlinks(dump.langlinks)
    return titles, [row for columns in batches for row in zip(*columns, strict=True)]


def test_gets_the_newest_finished_dump(server):
    publish_run(server, "20260101", FINISHED)
    publish_run(server, "20260201", FINISHED)
    publish_run(server, "20260301", TABLES)
    result = run_fetch("dewiki")
    assert result.stdout == "kgembed expand --init VECTORS --dump de=dewiki-20260201\n"
    assert read_dump("dewiki-20260201") == (["Hund"], [(1, "enwiki:Dog")])
    assert len(list(Path("dewiki-20260201").iterdir())) == 4


def test_date_and_mirror(server):
    publish_run(server, "20260101", FINISHED, root="/mirror")
    publish_run(server, "20260201", FINISHED, root="/mirror")
    assert run_fetch("dewiki-20260101", "--mirror", f"{server.url}/mirror/").exit_code == 0
    assert [path.name for path in Path().iterdir()] == ["dewiki-20260101"]


def test_newer_export_gets_the_older_tables_and_no_other_file(server):
    publish_run(server, "20260101", TABLES)
    names = [f"dewiki-2026-02-01-{part}.xml.bz2" for part in ("p1p9", "p10p19")]
    directory = "/dumps.wikimedia.org/other/mediawiki_content_current/dewiki/2026-02-01/xml/bzip2"
    publish(
        server, directory, "SHA256SUMS", "sha256", dict.fromkeys([*names, "../x.xml.bz2"], ARTICLES)
    )
    assert run_fetch("dewiki").exit_code == 0
    assert [path.name for path in Path().iterdir()] == ["dewiki-2026-02-01"]
    assert read_dump("dewiki-2026-02-01") == (["Hund", "Hund"], [(1, "enwiki:Dog")])


def publish_export(server, day):
    directory = f"/dumps.wikimedia.org/other/mediawiki_content_current/dewiki/{day}/xml/bzip2"
    publish(server, directory, "SHA256SUMS", "sha256", {f"dewiki-{day}-p1p9.xml.bz2": ARTICLES})


@pytest.mark.parametrize(
    ("name", "export_day", "expected"),
    [
        ("dewiki", "2025-10-01", "dewiki-20251201"),
        ("dewiki", "2026-01-01", "dewiki-20251201"),
        ("dewiki", "2026-02-01", "dewiki-2026-02-01"),
        ("dewiki-20251201", "2026-02-01", "dewiki-20251201"),
        ("dewiki-20251201", "2025-12-01", "dewiki-20251201"),
    ],
)
def test_a_content_export_replaces_a_stale_dump(server, name, export_day, expected):
    publish_run(server, "20251201", FINISHED)
    publish_export(server, export_day)
    assert run_fetch(name).stdout.endswith(f" --dump de={expected}\n")
    assert read_dump(expected) == (["Hund"], [(1, "enwiki:Dog")])


def test_a_forbidden_export_listing_does_not_block_the_dump(server):
    publish_run(server, "20260101", FINISHED)
    server.faults["/dumps.wikimedia.org/other/mediawiki_content_current/dewiki/"] = [403]
    assert run_fetch("dewiki").stdout.endswith(" --dump de=dewiki-20260101\n")


def publish_wordnet(server):
    nltk = urlsplit(catalogue.CATALOGUE["wordnet"]["server"]).path
    names = ["wordnet2021", "wordnet", "omw-1.4", "omw-2.0", "extended_omw"]
    server.files |= {f"{nltk}/packages/corpora/{name}.zip": name.encode() for name in names}
    server.files[f"{nltk}/index.xml"] = "".join(
        f'<package id="{name}" checksum="{hashlib.md5(name.encode()).hexdigest()}" />\n'
        for name in names
    ).encode()


def publish_vectors(server, rows=1):
    """Only a file's start is read, so it may declare more rows than it has."""
    content = gzip.compress(f"{rows} 300\nword{' 0.5' * 300}\n".encode())
    glove = catalogue.CATALOGUE["vectors"]["glove"]
    glove["checksum"] = f"md5:{hashlib.md5(content).hexdigest()}"
    pattern = catalogue.CATALOGUE["fasttext_by_language"]
    others = [pattern.format(language=language) for language in ("de", "es", "fr")]
    server.files |= {urlsplit(url).path: content for url in (glove["url"], *others)}


def test_printed_command_uses_all_fetched_inputs(server):
    publish_wordnet(server)
    publish_vectors(server)
    assert run_fetch("glove", "wordnet", "fasttext-de", "fasttext-es").stdout == (
        "kgembed expand --init glove-wiki-gigaword-300.txt.gz --init de=cc.de.300.vec.gz "
        "--init es=cc.es.300.vec.gz --wordnet nltk_data\n"
    )
    packages = sorted(path.stem for path in Path().glob("nltk_data/corpora/*.zip"))
    assert packages == ["extended_omw", "omw-2.0", "wordnet"]
    assert run_fetch("fasttext-fr", "glove").stdout == (
        "kgembed expand --init fr=cc.fr.300.vec.gz --init en=glove-wiki-gigaword-300.txt.gz\n"
    )
    assert run_fetch("glove").stdout.endswith(" --dump DUMP\n")


@pytest.mark.parametrize(("gigabytes", "rows"), [(3, "300000"), (8, "1000000"), (16, None)])
def test_printed_command_fits_memory_limit(server, monkeypatch, gigabytes, rows):
    publish_wordnet(server)
    publish_vectors(server, rows=2_000_000)
    monkeypatch.setattr(capacity, "_get_memory_limit", lambda: gigabytes * 10**9)
    command = run_fetch("glove", "wordnet", "fasttext-de", "fasttext-es").stdout.split()
    assert command[-2:] == (["--init-rows", rows] if rows else ["--wordnet", "nltk_data"])


@pytest.mark.parametrize(
    ("row_count", "expected"),
    [(3_000_000, ["--dump", "de=dewiki-20260101"]), (12_000_000, ["--init-rows", "1000000"])],
)
def test_init_rows_is_advised_only_if_it_saves_memory(server, monkeypatch, row_count, expected):
    publish_run(server, "20260101", FINISHED)
    publish_vectors(server, rows=row_count)
    monkeypatch.setattr(capacity, "_get_memory_limit", lambda: 16 * 10**9)
    monkeypatch.setattr(
        capacity, "_estimate_raw_bytes", lambda path: 35 * 10**9 * (".xml" in path.name)
    )
    assert run_fetch("glove", "dewiki").stdout.split()[-2:] == expected


@pytest.mark.parametrize("given", ["/mirror", "/mirror/dumps"])
def test_a_mirror_with_dumps_and_other_side_by_side(server, given):
    publish_run(server, "20260101", TABLES, root="/mirror/dumps")
    directory = "/mirror/other/mediawiki_content_current/dewiki/2026-02-01/xml/bzip2"
    publish(server, directory, "SHA256SUMS", "sha256", {"dewiki-2026-02-01-p1p9.xml.bz2": ARTICLES})
    assert run_fetch("dewiki", "--mirror", server.url + given).exit_code == 0
    assert read_dump("dewiki-2026-02-01") == (["Hund"], [(1, "enwiki:Dog")])


def test_a_wikipedia_that_is_newer_than_our_list(server):
    assert "yua" not in WIKIPEDIA_LANGUAGES
    articles = bz2.compress(XML.replace('"de"', '"yua"').encode())
    publish_run(server, "20260101", TABLES | {"pages-articles.xml.bz2": articles}, wiki="yuawiki")
    assert run_fetch("yuawiki").stdout.endswith(" --dump yua=yuawiki-20260101\n")
    assert find_dump("yuawiki-20260101").language == "yua"
    assert read_dump("yuawiki-20260101") == (["Hund"], [(1, "enwiki:Dog")])


def test_contact_is_sent_only_to_wikimedia(server, monkeypatch):
    publish_run(server, "20260101", FINISHED)
    publish_vectors(server)
    monkeypatch.setenv("KGEMBED_CONTACT", "me@example.org")
    assert run_fetch("dewiki", "glove").exit_code == 0
    observed = {
        (path.startswith("/dumps.wikimedia.org"), "(me@example.org;" in headers["User-Agent"])
        for path, headers in server.requests
    }
    assert observed == {(True, True), (False, False)}


@pytest.mark.parametrize("path", ["", "20260101/dewiki-20260101-langlinks.sql.gz"])
def test_forbidden_status_suggests_contact_only_if_unset(server, path):
    publish_run(server, "20260101", FINISHED)
    server.faults[f"/dumps.wikimedia.org/dewiki/{path}"] = [403, 403]
    first, second = (
        run_fetch("dewiki").stderr,
        run_fetch("dewiki", "--contact", "me@example.org").stderr,
    )
    assert "refuses access" in first and "--contact" in first
    assert "--mirror" in second and "--contact" not in second


def test_the_command_is_quoted_for_the_shell(server):
    publish_run(server, "20260101", FINISHED)
    command = shlex.split(run_fetch("dewiki", "-o", "my data").stdout)
    assert command[-1] == f"de={Path('my data/dewiki-20260101')}"


def test_catalogue_vectors_are_verified_by_checksum(server):
    server.files[urlsplit(catalogue.CATALOGUE["vectors"]["googlenews"]["url"]).path] = b"other"
    assert "wrong checksum" in run_fetch("googlenews").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dewiki", "german"], "'german' is nothing that can be fetched"),
        (["dewiki", "--mirror", "example"], "not a web address"),
        (["dewiki", "fasttext-fur"], "fastText has no vectors of that language"),
        (["dewiki", "--contact", "me@example.org\nX: y"], "--contact takes an e-mail"),
        (["dewiki", "frwiki"], "no finished dump of frwiki"),
        (["dewiki-20200101"], "no finished dump of dewiki from 20200101"),
    ],
)
def test_invalid_arguments_give_one_error_line_and_no_files(server, arguments, message):
    publish_run(server, "20260101", FINISHED)
    result = run_fetch(*arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert not list(Path().iterdir())


def test_wikidata_adds_articles_only_option(server):
    directory = "/dumps.wikimedia.org/wikidatawiki/entities"
    for day, kind in [("20260105", "all"), *((f"2026011{n}", "lexemes") for n in range(5))]:
        files = {f"wikidata-{day}-{kind}.json.{suffix}": b"[]" for suffix in ("bz2", "gz")}
        publish(
            server, f"{directory}/{int(day) - 1}", f"wikidata-{day}-sha1sums.txt", "sha1", files
        )
    publish_run(server, "20260101", FINISHED)
    assert run_fetch("wikidata", "dewiki").stdout == (
        "kgembed expand --init VECTORS --wikidata wikidata-20260105-all.json.gz "
        "--dump de=dewiki-20260101 --wikidata-articles-only --languages en,de\n"
    )
    assert Path("wikidata-20260105-all.json.gz").read_bytes() == b"[]"
    assert (
        "no finished JSON dump of Wikidata from 20260110" in run_fetch("wikidata-20260110").output
    )
