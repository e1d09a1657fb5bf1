"""`kgembed fetch`: downloads inputs by name."""

import os
import shlex
import subprocess
from pathlib import Path

import click

from kgembed.fetch import catalogue

from .display import showing_progress
from .parameters import make_command


@make_command()
def fetch(names: list[str], output: Path | None, mirror: str | None, contact: str | None) -> None:
    """Download inputs, and print the command that uses them all.

    \b
    WHAT is any of:
      dewiki, jawiki, ...   a Wikipedia's newest dump with its tables
      dewiki-20260101       its dump of that date
      wikidata              Wikidata's newest JSON dump, well over 100 GB
      wordnet               WordNet and the multilingual wordnets
      googlenews, glove, fasttext, numberbatch    English vectors
      fasttext-de, ...      vectors of 157 other languages

    After an interruption, the same command resumes the download.

    \b
    Examples:
      kgembed fetch glove wordnet fasttext-de fasttext-es
      kgembed fetch googlenews dewiki -o data
    """
    # Imported lazily, so that `--help` does not load the build pipeline.
    from kgembed.pipeline.capacity import recommend_init_rows
    from kgembed.pipeline.plan import Source

    with showing_progress():
        fetched = catalogue.fetch(names, output or Path(), mirror, contact or "")
    sources = [Source(option[2:], path, [language]) for option, path, language in fetched]
    arguments = catalogue.build_expand_arguments(fetched, recommend_init_rows(sources))
    missing = [name for name in ("VECTORS", "DUMP") if name in arguments]
    click.echo(f"Next, with your own file for {missing[0]}:" if missing else "Next:", err=True)
    click.echo(subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments))
