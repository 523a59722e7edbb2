"""`check` of memories: whether each still agrees with the code, and what else is wrong in the store."""

from dataclasses import replace

from mdmem.core.errors import InvalidInput
from mdmem.core.model import Problem, Record
from mdmem.core.refs import Scope
from mdmem.core.reports import Checked, CheckReport
from mdmem.freshness.verdicts import Verdict
from mdmem.maintenance.check import commits, store_problems
from mdmem.maintenance.check.comparison import Against
from mdmem.workspace.view import View


def check_memories(
    view: View, scope: Scope | None, named: Record | None, against: Against, *, with_changes: bool = False
) -> CheckReport:
    """Checks the named memory, or else all of a scope that are neither archived nor superseded."""
    if not against.staged and against.base is None:
        report = _check_working_tree(view, scope, named)
        return _with_changes(view, report, base=None) if with_changes else report
    if scope not in (None, "project"):
        raise InvalidInput("staged and base compare commits, which hold only project memories. Leave out the scope.")
    compared = commits.compare(view, named, against)
    if with_changes:
        report = _with_news_of_changes(view, compared)
    else:
        report = _report(view, compared.judged, compared.problems, duplicates=[])
    listed = {row.slug for row in report.memories}
    left_out = [verdict.freshness for record, verdict in compared.wrong_before if record.slug not in listed]
    return replace(report, already_broken=left_out.count("broken"))


def _with_news_of_changes(view: View, compared: commits.Compared) -> CheckReport:
    """A comparison's report with changes. A memory that was wrong already is in it only if its code is edited again."""
    report = _report(view, [*compared.judged, *compared.wrong_before], compared.problems, duplicates=[])
    report = _with_changes(view, report, compared.base)
    judged = len(compared.judged)
    edited_again = [row for row in report.memories[judged:] if row.changes]
    return replace(report, memories=[*report.memories[:judged], *edited_again])


def _with_changes(view: View, report: CheckReport, base: str | None) -> CheckReport:
    """The report with each memory's changes, counted from the commit `base` if that is given."""
    records = [view.find(row.ref) for row in report.memories]
    found = view.changes.of(view.with_verdicts(records), base=base, pace=view.caller.progress("Comparing"))
    rows = [
        replace(row, changes=changes.found, changes_unknown=changes.unknown)
        for row, changes in zip(report.memories, found, strict=True)
    ]
    return replace(report, memories=rows)


def _check_working_tree(view: View, scope: Scope | None, named: Record | None) -> CheckReport:
    records = [named] if named else sorted(view.in_use(scope), key=lambda record: (record.slug, record.scope))
    return _report(view, view.with_verdicts(records), *store_problems.find(view, scope, named))


def _report(
    view: View, judged: list[tuple[Record, Verdict]], problems: list[Problem], duplicates: list[list[str]]
) -> CheckReport:
    distances = view.code.commits_behind([record.git_hash for record, _ in judged])
    checked = []
    for (record, verdict), distance in zip(judged, distances, strict=True):
        checked.append(Checked(**view.judged(record, verdict), commits_behind=distance))
    return CheckReport(head=view.code.head(), memories=checked, problems=problems, passages=[], duplicates=duplicates)
