"""`kgembed info` and `kgembed diff`: a space's contents, and what changed between two spaces."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

import kgembed

from .parameters import make_command
from .terminal import print_json, print_lines

MAX_LANGUAGES = 20
MAX_FILES = 4  # of one kind of source


@make_command()
def info(space: str, verify: bool, show_all: bool, recipe: bool, as_json: bool) -> None:
    """Show a space's size, languages, sources and self-check.

    \b
    Examples:
      kgembed info space.h5
      kgembed info space.h5 --verify --json
      kgembed info space.h5 --recipe > recipe.toml
    """
    if verify:
        from kgembed.store import verify_space

        verify_space(space)
    metadata = kgembed.load(space).info()
    if recipe:
        return click.echo(_format_recipe(metadata).encode(), nl=False)
    if as_json:
        return print_json({**metadata, "verified": verify})
    lines = [*_format_summary(metadata), "", *_format_languages(metadata["counts"], show_all)]
    reports = metadata.get("reports", [])
    metadata["reports"] = [
        ("" if report["level"] == "info" else "Warning: ") + report["message"]
        for report in reports
        if show_all or len(reports) <= MAX_FILES or report["level"] != "info"
    ]
    if not show_all:
        metadata["sources"] = list(_aggregate_sources(metadata.get("sources", [])))
    details = ("tokenizers", "settings") if show_all else ()
    for name in ("sources", "reports", "self_check", "credits", *details):
        if section := metadata.get(name):
            lines += ["", name.replace("_", "-").capitalize(), *_format_nested(section, "  ")]
    if verify:
        lines += ["", "Verified: every checksum matches."]
    print_lines(lines)


def _format_recipe(info: dict[str, Any]) -> str:
    import tomli_w

    if not info.get("builds"):
        problem = f"{info['path']}: records no recipe, as before version 0.5.0"
        raise kgembed.InputError(f"{problem}; `kgembed info --all` lists its sources and settings")
    *earlier, build = info["builds"]
    note = "# This builds the space before its export.\n" if info.get("is_export") else ""
    return note + tomli_w.dumps(build | ({"earlier_builds": earlier} if earlier else {}))


def _format_summary(info: dict[str, Any]) -> Iterator[str]:
    counts = info["counts"]
    origins = [f"{n:,} {name.replace('_', ' ')}" for name, n in counts["origins"].items() if n]
    yield f"File       {info['path']} (format {info['format_version']})"
    yield f"Vectors    {counts['rows']:,} x {info['dimensions']}, {info['dtype']}"
    yield f"Terms      {counts['term_rows']:,} with a row of their own"
    yield f"Entities   {counts['entity_rows']:,}, concepts included"
    yield f"Origins    {', '.join(origins)}"
    yield f"Keys       {counts['keys']:,}"
    yield f"Languages  {len(counts['languages']):,}; the default is {info['default_language']}"


def _format_languages(counts: dict[str, Any], show_all: bool) -> Iterator[str]:
    languages = counts["languages"]
    rows = [(code, [entry]) for code, entry in languages.items()]
    if not show_all and len(rows) > MAX_LANGUAGES + 1:
        remaining = list(languages.values())[MAX_LANGUAGES:]
        rows[MAX_LANGUAGES:] = [(f"{len(remaining):,} more", remaining)]
    yield f"{'Language':<14}{'Terms':>12}{'Multi-word':>12}{'Titles':>12}"
    for label, entries in (*rows, ("all", list(languages.values()))):
        columns = ("terms", "multi_word_terms", "titles")
        sums = (sum(entry[column] for entry in entries) for column in columns)
        yield f"{label:<14}" + "".join(f"{total:>12,}" for total in sums)


def _aggregate_sources(sources: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Collapse a kind of source with over `MAX_FILES` files (wordnets, shards) into one entry."""
    for kind in dict.fromkeys(source.get("kind") for source in sources):
        files = [source for source in sources if source.get("kind") == kind]
        total = {"kind": kind, "files": len(files), "bytes": sum(f.get("bytes", 0) for f in files)}
        yield from files if len(files) <= MAX_FILES else [total]


def _format_nested(value: Any, indent: str) -> Iterator[str]:
    """Yield the JSON `value` as lines prefixed by `indent`, with short containers on one line."""
    if not isinstance(value, dict):
        items = value if isinstance(value, list) else [value]
        yield from (indent + _format_inline(item) for item in items)
        return
    for name, item in value.items():
        if isinstance(item, dict | list) and len(_format_inline(item)) > 80:
            yield from (f"{indent}{name}:", *_format_nested(item, indent + "  "))
        else:
            yield f"{indent}{name}: {_format_inline(item)}"


def _format_inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_format_inline(item)}" for name, item in value.items())
    if isinstance(value, float):
        return f"{value:.3g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@make_command()
def diff(as_json: bool, **options: Any) -> None:
    """List the keys and answers that differ between two spaces.

    \b
    Examples:
      kgembed diff old.h5 new.h5
      kgembed diff old.h5 new.h5 --lang fr --top 5000 -n 100 --json
    """
    result = kgembed.diff(**options)
    if as_json:
        return print_json(asdict(result))
    print_lines([f"Keys added: {result.added_count:,}", *(f"  {key}" for key in result.added)])
    print_lines([f"Keys removed: {result.removed_count:,}", *(f"  {k}" for k in result.removed)])
    for name, count, changes in (
        ("another first translation", result.translation_count, result.translations),
        ("other neighbours", result.neighbour_count, result.neighbours),
    ):
        print_lines([f"Frequent words with {name}: {count:,} of {result.compared_count:,}"])
        for change in changes:
            old, new = (", ".join(keys) or "none" for keys in (change.old, change.new))
            print_lines([f"  {change.key}: {old} -> {new}"])
