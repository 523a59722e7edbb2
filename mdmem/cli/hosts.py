"""Commands that connect mdmem to an agent host."""

import click

from mdmem.cli import options
from mdmem.cli.output import report
from mdmem.folders import find_root

_host = click.argument("host", type=options.choice("claude-code"))
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command(epilog="Example: mdmem serve --project ~/code/shop")
@options.project
@click.option("--session", metavar="ID", help="The session of calls that name none. [env: MDMEM_SESSION]")
@click.pass_context
def serve(context: click.Context, /, project: str | None, session: str | None) -> None:
    """Run the MCP server on standard input and output."""
    from mdmem.server.app import serve_stdio  # The SDK takes a second to import.

    project = options.given(context, "project")
    find_root(project)  # A wrong folder is reported now, not at the first call.
    serve_stdio(project, options.given(context, "session"))


@click.command(epilog="Example: mdmem install claude-code --allow-tools")
@_host
@click.option(
    "--allow-tools/--no-allow-tools",
    default=None,
    help="Let the agent use the eight tools without asking each time. [default: ask, at a terminal]",
)
@_dry_run
@options.as_json
def install(host: str, allow_tools: bool | None, dry_run: bool, as_json: bool) -> None:
    """Connect a host: the server, the hooks and the skill."""
    from mdmem.hosts import claude_code_setup, setup

    if allow_tools is None and options.at_terminal() and not (dry_run or as_json):
        allow_tools = click.confirm("Let Claude Code use mdmem's eight tools without asking each time?", True)
    rewrites = claude_code_setup.installing(allow_tools=allow_tools)
    changed = setup.apply(rewrites, dry_run=dry_run)
    notes = [rewrite.note for rewrite in rewrites if rewrite.note]
    if changed and not dry_run:
        notes.append("Start a new Claude Code session to use it.")
    if changed and allow_tools is None:
        notes.append("Permissions were left as they are; --allow-tools lets it use the eight tools without asking.")
    _report(host, [str(path) for path in changed], notes, dry_run, as_json)


@click.command(epilog="Example: mdmem uninstall claude-code")
@_host
@_dry_run
@options.as_json
def uninstall(host: str, dry_run: bool, as_json: bool) -> None:
    """Remove what install added. Memories stay."""
    from mdmem.hosts import claude_code_setup, setup

    rewrites = claude_code_setup.uninstalling()
    changed = setup.apply(rewrites, dry_run=dry_run)
    if not dry_run:
        setup.forget(rewrites)
    _report(host, [str(path) for path in changed], [each.note for each in rewrites if each.note], dry_run, as_json)


def _report(host: str, changed: list[str], notes: list[str], dry_run: bool, as_json: bool) -> None:
    lines = [f"{'Would change' if dry_run else 'Changed'} {path}" for path in changed] or ["Nothing to change."]
    result = {"hosts": [{"host": host, "changed": changed, "notes": notes}], "dry_run": dry_run}
    report(result, as_json, lambda _: "\n".join([*lines, *notes]))
