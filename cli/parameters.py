"""Makes click commands from functions and the parameter tables in `resources/`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import click

import kgembed
from kgembed.core.keys import Kind
from kgembed.io.streams import read_resource


def _complete_key(context: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
    try:
        keys = kgembed.load(context.params["space"]).search(incomplete, topn=40)
    except kgembed.KgembedError:
        return []
    # A shell splits keys at spaces, and drops completions that do not start with `incomplete`.
    forms = (form.replace(" ", "_") for key in keys for form in (key, key.partition(":")[2]))
    return list(dict.fromkeys(form for form in forms if form.startswith(incomplete)))


def _parse_weights(_: click.Context, __: click.Parameter, specs: Sequence[str]) -> dict[str, float]:
    try:
        weights = {name: float(number) for name, number in (spec.split("=") for spec in specs)}
    except ValueError as error:
        raise click.BadParameter(f"got {specs}; write NAME=NUMBER, as in hypernym=0.5") from error
    if len(weights) < len(specs):
        raise click.BadParameter(f"a relation is given twice in {specs}; give each one weight")
    return weights


_PATH = click.Path(readable=False)  # the library reports an unreadable file
_TYPES: dict[str, dict[str, Any]] = {
    "str": {},
    "int": {"type": int, "metavar": "N"},
    "float": {"type": float, "metavar": "X"},
    "count": {"type": click.IntRange(1)},
    "port": {"type": click.IntRange(0, 65535)},
    "span": {"type": (int, int)},
    "kind": {"type": click.Choice(get_args(Kind))},
    "key": {"required": False, "shell_complete": _complete_key},
    "path": {"type": _PATH},
    "file": {"type": click.Path(path_type=Path)},
    "directory": {"type": click.Path(file_okay=False, path_type=Path)},
    "flag": {"is_flag": True, "default": None},  # otherwise click passes False if it is omitted
    "source": {"type": _PATH, "multiple": True},
    "weights": {"metavar": "NAME=X", "multiple": True, "callback": _parse_weights},
}


def make_parameters(
    table: dict[str, Any], option_class: type[click.Option] = click.Option
) -> Iterator[click.Parameter]:
    """Yield an argument or an option for each entry of `table`."""
    for flags, entry in table.items():
        name = entry.get("type", "str")
        attributes = {key: value for key, value in entry.items() if key != "type"}
        attributes |= _TYPES[name] if isinstance(name, str) else {"type": click.Choice(name)}
        if name == "source" and (language_count := entry["metavar"].count(" ")):  # `LANG PATH`
            attributes["type"] = (*[str] * language_count, _PATH)
        if flags.startswith("-"):
            yield option_class(flags.split(), show_default="default" in entry, **attributes)
        else:
            yield click.Argument([flags], **attributes)


def make_command(**choices: Sequence[str]) -> Callable[[Callable[..., object]], click.Command]:
    """Like `click.command`, with the parameters that `commands.toml` lists for the function.

    `choices` are the values of those options that the library defines.
    """

    def decorate(function: Callable[..., object]) -> click.Command:
        tables = read_resource("commands.toml")
        entries = tables[function.__name__].items()
        table = {flags: tables["shared"].get(flags, {}) | entry for flags, entry in entries}
        for name, values in choices.items():
            table[f"--{name}"]["type"] = values
        return click.command(params=list(make_parameters(table)))(function)

    return decorate
