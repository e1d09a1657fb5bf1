"""`kgembed expand` and `kgembed train`, whose options are in `resources/build_options.toml`."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import click
from click.types import OptionHelpExtra

import kgembed
from kgembed.io.streams import read_resource

from .display import showing_progress
from .parameters import make_parameters
from .terminal import print_lines

_MAX_LANGUAGES = 6
_COUNT_LABELS = {
    "synsets_joined_to_articles": "Synsets that share a row with their article",
    "unconnected": "Terms and entities with no path to a vector, left out",
    "deprecated": "Deprecated classes without a replacement, left out",
    "undescribed": "Classes that only restrictions name, left out",
}


class _Option(click.Option):
    """An option whose help shows the library's default."""

    def get_help_extra(self, ctx: click.Context) -> OptionHelpExtra:
        # Imported late, since `kgembed --help` loads every command.
        from kgembed.corpus.text_corpus import ReadSettings
        from kgembed.pipeline.settings import Settings

        extra = super().get_help_extra(ctx)
        if (default := (vars(ReadSettings) | vars(Settings)).get(str(self.name))) is not None:
            extra["default"] = ("off", "on")[default] if isinstance(default, bool) else str(default)
        return extra


class BuildCommand(click.Command):
    """A command with the options listed for its name, which its help groups by heading."""

    def __init__(self, name: str, **attributes: Any) -> None:
        super().__init__(name, **attributes)
        table = read_resource("build_options.toml")
        self._sections = {
            heading: list(make_parameters(options, _Option))
            for heading, options in (table[name] | table["both"]).items()
        }
        self.params += chain.from_iterable(self._sections.values())

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in (self._sections | {"Help": self.get_params(ctx)[-1:]}).items():
            with formatter.section(heading):
                formatter.write_dl([row for item in options if (row := item.get_help_record(ctx))])


@click.command(cls=BuildCommand)
def expand(**options: Any) -> None:
    """Add words, entities and languages to pretrained vectors.

    Give at least one source; no other option needs tuning. A Wikipedia2Vec text model needs none,
    and is then converted. If it is interrupted, the same command resumes it.

    \b
    Examples:
      kgembed expand --init GoogleNews.bin --dump dewiki.xml.bz2
      kgembed expand --init glove.txt --wordnet nltk_data --dictionary de en de-en.tsv
      kgembed expand --init glove.txt --init de=cc.de.300.vec --wordnet nltk_data
      kgembed expand --init space.h5 --freeze --dump frwiki.xml.bz2 -o more.h5
    """
    _run_build(kgembed.expand, options)


@click.command(cls=BuildCommand)
def train(**options: Any) -> None:
    """Learn words and entities without pretrained vectors.

    Give a --dump or a --text; no other option needs tuning. If it is interrupted, the same command
    resumes it.

    \b
    Examples:
      kgembed train --dump enwiki.xml.bz2
      kgembed train --dump enwiki/ --dump dewiki/ --text en news.txt --dim 100
    """
    _run_build(kgembed.train, options)


def _run_build(build: Callable[..., Any], options: dict[str, Any]) -> None:
    """Call `build` with the `options` that are not None, and print the self-check."""
    with showing_progress():
        space = build(**{name: value for name, value in options.items() if value is not None})
    print_lines(_format_report(space.info()))


def _format_report(info: dict[str, Any]) -> Iterator[str]:
    counts, check = info["counts"], info["self_check"]
    yield (
        f"Wrote {info['path']}: {counts['term_rows']:,} terms and {counts['entity_rows']:,} "
        f"entities under {counts['keys']:,} keys, {info['dimensions']} dimensions"
    )
    yield from _format_languages(counts["languages"])
    for name, stats in check["alignment"].items():
        entities = f"{stats['entities_tied']:,} of {stats['entities']:,} entities and "
        yield (
            f"{name}: {entities if stats['entities'] else ''}{stats['words_tied']:,} of "
            f"{stats['words']:,} words are seeds, placed by the sources"
        )
        yield (
            f"{name}: of {stats['held_out']:,} seed pairs held out of the alignment, "
            f"{stats['precision_at_1']:.0%} translate right first, "
            f"and {stats['precision_at_10']:.0%} among ten"
        )
    for name, stats in check["sentences"].items():
        yield (
            f"{name}: of {stats['held_out']:,} sentence pairs held out of training, "
            f"{stats['precision_at_1']:.0%} find their translation among those"
        )
    yield from (f"{label}: {check[name]:,}" for name, label in _COUNT_LABELS.items() if check[name])


def _format_languages(counts: dict[str, dict[str, int]]) -> Iterator[str]:
    entries = list(counts.items())
    listed_count = len(entries) if len(entries) == _MAX_LANGUAGES + 1 else _MAX_LANGUAGES
    for language, entry in entries[:listed_count]:
        yield f"  {language:<6}{entry['terms']:>12,} terms{entry['titles']:>12,} titles"
    if remaining_terms := [entry["terms"] for _, entry in entries[listed_count:]]:
        yield f"  and {sum(remaining_terms):,} terms in {len(remaining_terms):,} more languages"
