"""The `mdmem config` command."""

import click

from mdmem.cli import options
from mdmem.cli.output import print_json, print_table, warn
from mdmem.core import settings
from mdmem.core.folders import find_root


def _complete_key(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [key for key in settings.KEYS if key.startswith(typed)]


@click.command(epilog="Example: mdmem config stale_age_days 90")
@click.argument("key", required=False, shell_complete=_complete_key)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@click.option("--shared", is_flag=True, help="Change the project's file, not your own.")
@options.project
@options.as_json
@click.pass_context
def config(
    context: click.Context,
    /,
    key: str | None,
    value: str | None,
    unset: bool,
    shared: bool,
    as_json: bool,
    **_: str,
) -> None:
    """Show every setting and where it came from, or set one.

    In a project, `enabled` is set for that project alone.
    """
    from mdmem.maintenance import configuration  # tomlkit is slow to import.

    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE.")
    root = find_root(options.given(context, "project"))
    written = None
    if key and (unset or value is not None):
        written = configuration.set_value(key, value, root, shared=shared)
    current = settings.load(root)
    rows = [row for row in current.rows() if not key or row["key"] == settings.known(key)]
    if as_json:
        print_json({"settings": rows, "problems": current.problems})
    else:
        print_table(
            ("setting", "value", "from"), [(row["key"], _as_typed(row["value"]), row["source"]) for row in rows]
        )
    for problem in current.problems:
        warn(f"Warning: {problem}")
    if written and not unset and rows[0]["source"] != str(written):
        warn(f"Saved in {written}, but the value from {rows[0]['source']} applies here.")


def _as_typed(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value
