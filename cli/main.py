"""The `kgembed` command: dispatches to a subcommand, and prints errors as one line."""

from collections import Counter
from importlib import import_module
from typing import Any, cast

import click

from kgembed.core.errors import KgembedError, MissingLibraryError
from kgembed.core.libraries import require_library
from kgembed.io.outputs import unwind_on_termination
from kgembed.io.streams import read_resource

from .terminal import escape_controls, prepare_streams

COMMANDS: dict[str, str] = read_resource("commands.toml")["modules"]


class _LazyGroup(click.Group):
    """Imports a subcommand's module only when it runs, which keeps start-up fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        try:
            with require_library(f"`kgembed {cmd_name}`"):
                module = import_module(f".{COMMANDS[cmd_name]}", __package__)
        except MissingLibraryError as error:
            ctx.meta[cmd_name] = error  # raised by `resolve_command`, so `--help` still lists it
            return click.Command(cmd_name, help="Not in the light install.")
        return cast(click.Command, getattr(module, cmd_name))

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_streams()
        with unwind_on_termination():
            return super().main(*arguments, **options)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, remaining = super().resolve_command(ctx, args)
        if name and command and not ctx.resilient_parsing:
            if import_error := ctx.meta.get(name):
                raise import_error
            # click would silently keep the last value of a repeated option.
            context = click.Context(command, ctx, name, resilient_parsing=True)
            parsed_options = command.make_parser(context).parse_args(list(remaining))[2]
            for option, count in Counter(parsed_options).items():
                if count > 1 and not option.multiple:
                    flags = " / ".join(option.opts + option.secondary_opts)
                    raise click.UsageError(f"{flags} is given {count} times; give it once", context)
        return name, command, remaining

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with require_library("this command"):
                return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(escape_controls(error.format_message()), error.ctx) from error
        except KgembedError as error:
            raise click.ClickException(escape_controls(str(error))) from error
        except BrokenPipeError:
            raise  # click exits silently on a closed pipe
        except OSError as error:
            location = f"{error.filename}: " if error.filename else ""
            message = f"{location}{error.strerror or error}; fix that and run again"
            raise click.ClickException(escape_controls(message)) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kgembed")
def main() -> None:
    """Put words, Wikipedia entities and names in hundreds of languages into one vector space.

    \b
    Examples:
      kgembed expand --init GoogleNews.bin --dump dewiki.xml.bz2
      kgembed translate space.h5 de:Tragfläche --to en
    """
