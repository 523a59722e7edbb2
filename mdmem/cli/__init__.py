"""The `mdmem` command."""

import io
import sys
from typing import Any

import click

from mdmem import __version__
from mdmem.cli import check, demo, hosts, read, settings, upkeep, write
from mdmem.cli.output import print_json
from mdmem.errors import MdmemError, storage_errors
from mdmem.text import printable


class Commands(click.Group):
    """Turns every expected failure into a message, and into JSON as well for a caller who asked for that."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["json"] = "--json" in args
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with storage_errors():
                return super().invoke(ctx)
        except MdmemError as error:
            if ctx.meta["json"]:
                print_json({"error": {"code": error.code, "message": str(error)}})
            raise click.ClickException(printable(str(error))) from None
        except click.UsageError as error:
            if ctx.meta["json"]:
                print_json({"error": {"code": "usage", "message": error.format_message()}})
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="mdmem")
@click.option("--project", metavar="FOLDER", help="The project's root. Also after any command.")
@click.option("--session", metavar="ID", help="Act within one session. Also after any command.")
def main(project: str | None, session: str | None) -> None:
    """Memory for coding agents: Markdown files, checked against git.

    Start with `mdmem demo`, then connect a host with `mdmem install claude-code`.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A legacy code page must not stop the output.


for module in (read, write, check, upkeep, settings, hosts, demo):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
