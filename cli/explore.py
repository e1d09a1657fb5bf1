"""`kgembed explore`: the web page and its API."""

import signal
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from .parameters import make_command

REQUIRED_MODULES = ("starlette", "uvicorn", "openTSNE", "umap")


@make_command()
def explore(spaces: list[Path], open_page: bool, **options: Any) -> None:
    """Browse spaces on a web page, and serve look-ups as JSON.

    \b
    Examples:
      kgembed explore space.h5 --open
      kgembed explore german.h5 japanese.h5 --port 9000
      curl 'localhost:8300/api/translate?key=de:Hund&to=en'
    """
    if missing := [name for name in REQUIRED_MODULES if not find_spec(name)]:
        remedy = "run: pip install 'kgembed[explore]'"
        raise click.ClickException(f"the explorer needs {', '.join(missing)}; {remedy}")
    from kgembed.explorer.server import Explorer, load_spaces

    explorer = Explorer(load_spaces(spaces), **options)
    click.echo(f"Exploring at {explorer.url} (Ctrl-C stops it)")
    if open_page:
        click.launch(explorer.url)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # shut down cleanly, as on Ctrl-C
    with suppress(KeyboardInterrupt):
        explorer.run()
