"""The `mdmem ui` command, which serves the local web page."""

from contextlib import ExitStack, closing, suppress

import click

from mdmem.cli import options
from mdmem.cli.output import warn
from mdmem.core.errors import Refused
from mdmem.core.folders import find_root
from mdmem.project import Project

_USUAL_PORT = 7636  # A browser remembers the chosen theme and editor for each port.
_MOST_BYTES = 1024  # No route takes a body.


@click.command(epilog="Example: mdmem ui --port 8080 --no-open")
@click.option("--port", type=click.IntRange(0, 65535), help=f"0 for any. [default: {_USUAL_PORT}, or any if in use]")
@click.option("--no-open", is_flag=True, help="Print the address, but start no browser.")
@options.address
@options.project
@click.pass_context
def ui(
    context: click.Context, /, port: int | None, no_open: bool, host: str, names: tuple[str, ...], project: str | None
) -> None:
    """Look at the memories in a local, read-only web page.

    The first line printed is its address, with the token that it needs.
    """
    from mdmem.web import app, browser, serving  # These are slow to import, and `mdmem --help` loads this module.

    watched = Project(find_root(options.given(context, "project")), on_change=lambda refs: None)
    open_port = None
    if port is None:
        with suppress(Refused):
            open_port = serving.listen(host, _USUAL_PORT, names)
    if open_port is None:
        open_port = serving.listen(host, port or 0, names)
    address = f"{open_port.url}/?token={open_port.token}"
    click.echo(address)
    if open_port.warning:
        warn(open_port.warning)
    for problem in watched.current().workspace.settings.problems:
        warn(f"Warning: {problem}")
    with closing(watched), ExitStack() as stack:
        if not no_open and browser.is_available():
            try:
                stack.enter_context(browser.showing(address))
            except OSError as error:
                warn(f"Could not start a browser ({error.strerror}). Open the address yourself.")
        warn("Press Ctrl+C to stop.")
        page = app.create(watched)
        serving.serve(page, open_port, is_public=app.is_public, max_bytes=_MOST_BYTES, locked_page=app.locked_page())
