"""Checks the manual's relative links, anchors, source paths and dotted module names."""

import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE_DIRECTORIES = ("kgembed", "cli", "resources", "tests", "benchmarks", "scripts", "docs")
# On other pages, a bare directory such as `dumps/` may be an input or an output.
CODE_PAGES = ("development.md", "method.md")
SOURCE_FILE = re.compile(r"[\w./-]*\w\.(py|pyx|pxd|pyi|h|js|toml|yml|sh|md)")
CODE_BLOCK = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
CODE_SPAN = re.compile(r"`([^`]+)`")

for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read_prose(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def list_anchors(page):
    """Return the anchors that GitHub generates for the headings of `page`."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def find_dead_links(page):
    dead_links = []
    for link in re.findall(r"\]\(([^)\s]+)\)", CODE_SPAN.sub("", read_prose(page))):
        if "://" in link:
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            dead_links.append(link)
    return dead_links


def list_source_paths(page):
    """Return the source files and directories in code spans of `page`, except placeholders."""
    spans = CODE_SPAN.findall(read_prose(page))
    return [
        span
        for span in spans
        if is_source_path(span, page) and not re.search(r"NAME|^_name\.", span)
    ]


def is_source_path(span, page):
    if re.fullmatch(r"([a-z_]+/)+", span):
        return page.name in CODE_PAGES or span.partition("/")[0] in SOURCE_DIRECTORIES
    return bool(SOURCE_FILE.fullmatch(span))


def find_missing_paths(page):
    """Return the source paths on `page` that are not a suffix of any existing path."""
    paths = [*ROOT.iterdir(), *ROOT.glob(".github/**/*")]
    paths += [path for name in SOURCE_DIRECTORIES for path in (ROOT / name).rglob("*")]
    existing = [path.as_posix() for path in paths]
    return [
        span
        for span in list_source_paths(page)
        if not any(path.endswith("/" + span.rstrip("/")) for path in existing)
    ]


def is_importable(name):
    if name.startswith("benchmarks."):  # importing one may run it, or need its optional libraries
        return (ROOT / "benchmarks" / f"{name.split('.')[1]}.py").exists()
    try:
        pkgutil.resolve_name(name)
    except ImportError, AttributeError:
        return False
    return True


@for_each_page
def test_relative_links_and_anchors_exist(page):
    assert find_dead_links(page) == []


@for_each_page
def test_source_paths_exist(page):
    assert find_missing_paths(page) == []


@for_each_page
def test_dotted_names_exist(page):
    pattern = r"(?<![\w/.-])(?:kgembed|benchmarks)(?:\.[A-Za-z_][a-z]\w*)+"
    names = set(re.findall(pattern, page.read_text("utf-8")))
    assert [name for name in sorted(names) if not is_importable(name)] == []


def test_readme_links_to_every_page():
    readme = read_prose(ROOT / "README.md")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_checks_report_dead_links_and_missing_paths(tmp_path):
    (tmp_path / "other.md").write_text("## A concept's `vector`\n```\n# comment\n```\n")
    (page := tmp_path / "page.md").write_text(
        "# Top\n[a](#top) [b](other.md#a-concepts-vector) [c](https://example.org/x.md)\n"
        "[d](absent.md) [e](other.md#comment) [f](#bottom)\n"
        "`core/keys.py` `kgembed/core/` `store/keys.py` `kgembed/absent/` `dumps/`\n"
    )
    assert find_dead_links(page) == ["absent.md", "other.md#comment", "#bottom"]
    assert find_missing_paths(page) == ["store/keys.py", "kgembed/absent/"]
