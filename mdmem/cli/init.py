"""The `mdmem init` command."""

from collections.abc import Callable

import click

from mdmem.cli import options
from mdmem.cli.output import error_json, print_json, report, warn
from mdmem.cli.stdin import piped_answers
from mdmem.core.text import printable
from mdmem.interface_api import InterfaceMemories
from mdmem.onboarding.run import Dialogue, Onboarding, run
from mdmem.onboarding.steps import Offer


@click.command(epilog="Example: mdmem init --dry-run")
@click.option("--yes", "-y", is_flag=True, help="Agree to everything. Agents' permissions stay as they are.")
@click.option("--dry-run", is_flag=True, help="Say what would be offered, and write nothing.")
@click.option("--prompt", is_flag=True, help="Only print the prompt that has an agent store the first memories.")
@options.with_store
def init(memories: InterfaceMemories, as_json: bool, yes: bool, dry_run: bool, prompt: bool) -> None:
    """Set mdmem up in a project. Start here.

    It connects your coding agents, checks files such as AGENTS.md against the code, and offers to import other tools'
    notes and past conversations. It asks before each change, and is safe to run again.

    Without a terminal, answers (y or n) are read from standard input; once that ends, the rest are only shown.
    """
    if prompt:
        report({"prompt": memories.seeding_prompt()}, as_json, lambda result: result["prompt"])
        return
    agrees = _way_of_agreeing(yes=yes and not dry_run, may_ask=not (dry_run or as_json))
    if as_json:
        result = run(memories, Dialogue(agrees=agrees))
        print_json(_as_json(result, dry_run))
    else:
        result = _run_aloud(memories, agrees)
        _print_ending(result, dry_run)
    if result.errors:
        raise SystemExit(1)


def _way_of_agreeing(*, yes: bool, may_ask: bool) -> Callable[[Offer], bool]:
    """The function that decides on each offer."""
    if yes or not may_ask:
        return lambda offer: yes
    if options.at_terminal():
        return lambda offer: click.confirm(f"  {offer.question}", default=offer.is_advised)
    answers = piped_answers()

    def read_answer(offer: Offer) -> bool:
        click.echo(f"  {offer.question} ", nl=False)
        agreed = next(answers, None)
        click.echo({True: "yes", False: "no", None: "(no answer)"}[agreed])
        return bool(agreed)

    return read_answer


def _run_aloud(memories: InterfaceMemories, agrees: Callable[[Offer], bool]) -> Onboarding:
    """Takes the steps, and prints each as it comes."""
    click.echo(printable(f"Setting up mdmem in {memories.root}" if memories.root else "Setting up mdmem"))
    try:
        return run(memories, Dialogue(_print_heading, _print_line, agrees))
    except (click.Abort, KeyboardInterrupt):
        warn("\n\nStopped. What was done above is kept, and `mdmem init` will offer the rest again.")
        raise SystemExit(1) from None


def _print_heading(heading: str) -> None:
    click.echo("\n" + click.style(heading, bold=True))


def _print_line(line: str) -> None:
    click.echo(printable(f"  {line}"))


def _print_ending(result: Onboarding, dry_run: bool) -> None:
    """Says so if nothing was changed, and then what to do next."""
    if dry_run:
        click.echo("\nThis was a dry run: nothing was changed.")
    elif all(step.outcome in ("unchanged", "skipped") for step in result.steps):
        click.echo("\nNothing to change.")
    elif not result.changed:
        click.echo("\nNothing was changed.")
    _print_heading("Next")
    for number, sentence in enumerate(result.next, 1):
        click.echo(f"  {number}. " + sentence.replace("\n", "\n     "))


def _as_json(result: Onboarding, dry_run: bool) -> dict[str, object]:
    steps = [{**vars(step), "error": error_json(step.error) if step.error else None} for step in result.steps]
    shown = {"root": result.root, "dry_run": dry_run, "changed": result.changed, "steps": steps, "next": result.next}
    if result.errors:
        return {**shown, "error": error_json(result.errors[0])}
    return dict(shown)
