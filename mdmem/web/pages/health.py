"""The answer for the view of the store's health."""

from collections import Counter
from pathlib import Path
from typing import Any

from mdmem.project import Project
from mdmem.web.api_answers import ONLOOKER, ApiAnswers


def report(project: Project) -> dict[str, Any]:
    """As `/api/stats`, with the `place` and memory of each problem, and the memories of other worktrees by branch."""
    stats = ApiAnswers(project).stats()
    with project.current().workspace.view(ONLOOKER) as view:
        refs = {view.path(record): view.ref(record) for record in view.visible()} if stats["problems"] else {}
        branches = Counter(record.branch for record in view.findable() if record.branch)
    problems = [
        {**vars(problem), "place": place(problem.path, project.root), "ref": refs.get(problem.path)}
        for problem in stats["problems"]
    ]
    return {**stats, "problems": problems, "branches": dict(sorted(branches.items()))}


def place(path: Path, root: Path | None) -> str:
    """A file's path as it is shown: from the project's root, if it is in the project."""
    return path.relative_to(root).as_posix() if root and path.is_relative_to(root) else str(path)
