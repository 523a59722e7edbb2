"""The `mdmem check` command."""

from functools import partial

import click

from mdmem.cli import github, options, remarks, sarif
from mdmem.cli.edits_hint import hint_at_edits
from mdmem.cli.file_arguments import expand
from mdmem.cli.output import report, warn
from mdmem.core.errors import storage_errors
from mdmem.core.model import LEVELS
from mdmem.core.reports import CheckReport
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.interface_api import InterfaceMemories
from mdmem.replies.checks import check_report, checked_passages

_DOUBTFUL_LEVELS = [level for level in LEVELS if level != "fresh"]
_PROBLEM_LEVELS = ["unreadable", "rule", "dangling", "cycle", "tie", "contradiction", "source"]
FAIL_ON_CHOICES = (*_DOUBTFUL_LEVELS, *_PROBLEM_LEVELS, "duplicate", "none")


def _parse_fail_on(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> set[str]:
    levels = {level.strip().lower() for each in given for level in each.split(",")}
    unknown = levels - set(FAIL_ON_CHOICES)
    if unknown:
        raise click.BadParameter(f"'{unknown.pop()}' is not one of {', '.join(FAIL_ON_CHOICES)}.")
    return levels


@click.command(epilog="Example: mdmem check --base origin/main --fail-on broken,changed --format github")
@options.slug(required=False)
@click.option("--slug", "slug_option", hidden=True)
@options.scope
@click.option("--docs", is_flag=True, help="Check AGENTS.md and all other agent instruction files, not the memories.")
@click.option(
    "--file", "files", multiple=True, callback=expand, metavar="PATH", help="Check a Markdown file, not the memories."
)
@click.option("--staged", is_flag=True, help="Compare with what is staged, not with the working tree.")
@click.option("--base", metavar="REV", help="Report only what has broken since this branch left REV.")
@click.option("--changes", is_flag=True, help="Also show the edits to the code that bear on each memory.")
@click.option(
    "--fail-on",
    multiple=True,
    default=["broken,unreadable"],
    show_default=True,
    callback=_parse_fail_on,
    metavar="LEVEL,...",
    help=f"What exits with 1: {', '.join(FAIL_ON_CHOICES)}.",
)
@click.option("--fix", is_flag=True, help="First resolve git conflicts in updated, git-hash and anchors.")
@click.option(
    "--format",
    "style",
    type=options.choice("text", "json", "github", "sarif"),
    help="github is for GitHub Actions, and sarif for code scanning.",
)
@options.with_store
def check(
    memories: InterfaceMemories,
    as_json: bool,
    slug: str | None,
    slug_option: str | None,
    scope: str | None,
    files: tuple[str, ...],
    docs: bool,
    staged: bool,
    base: str | None,
    changes: bool,
    fail_on: set[str],
    style: str | None,
    fix: bool,
) -> None:
    """Find memories, or lines of agent instruction files, that the code has made wrong."""
    if fix:
        for note in memories.resolve_conflicts():
            warn(note)
    result = memories.check(
        slug or slug_option, scope, files=files, docs=docs, staged=staged, base=base, changes=changes
    )
    if style == "github" and not as_json:
        click.echo(github.annotations(result, fail_on, memories.root))
        with storage_errors():
            github.add_job_summary(result, fail_on, memories.root)
    elif style == "sarif" and not as_json:
        click.echo(sarif.log(result, fail_on, memories.root, "docs" if files or docs else "memories"))
    else:
        of_documents = partial(checked_passages, naming_files=docs)
        report(result, as_json or style == "json", of_documents if files or docs else check_report)
        is_plain = not (as_json or style == "json" or slug or slug_option or files or docs or staged or base or changes)
        if is_plain:
            hint_at_edits(memories, scope, "check")
    if _levels_found(result) & fail_on:
        raise SystemExit(1)


def _levels_found(result: CheckReport) -> set[str]:
    """Everything in a report that --fail-on can name."""
    found = {remarks.level_of(problem) for problem in result.problems}
    for checked in result.checked:
        found.update(LEVEL_OF[finding.kind] for finding in checked.findings)
    if result.duplicates:
        found.add("duplicate")
    return found
