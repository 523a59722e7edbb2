"""The recipes of task runners. A new runner is one entry in `RUNNERS`."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from mdmem.freshness.code.source import Source

Recipes = dict[str, str]  # Each recipe's name, and what it runs or depends on.


@dataclass(frozen=True)
class Runner:
    command: str  # What stands before a recipe's name on a command line.
    files: str
    read: Callable[[Source], Recipes]


def _headed(pattern: str) -> Callable[[Source], Recipes]:
    """Recipes that start at a line with their `names` and run to the next such line."""

    def read(source: Source) -> Recipes:
        heads = list(re.finditer(pattern, source.code, re.MULTILINE))
        recipes: Recipes = {}
        for head, end in zip(heads, [*(head.start() for head in heads[1:]), None], strict=False):
            for name in head["names"].split():
                recipes[name] = recipes.get(name, "") + source.code[head.end() : end]
        return recipes

    return read


def _scripts(source: Source) -> Recipes:
    data = json.loads(source.text)
    return {name: str(body) for name, body in (data.get("scripts") or data.get("tasks") or {}).items()}


RUNNERS = (
    Runner(r"g?make", r"(?:GNU)?[Mm]akefile(?:\.\w+)?|.*\.mk", _headed(r"^(?P<names>[\w%][\w%/. -]*):(?!:?=)")),
    Runner(r"just", r"\.?[Jj]ustfile|.*\.just", _headed(r"^(?:alias |@)?(?P<names>[\w-]+)(?: [^:\n]*)?:")),
    Runner(r"(?:npm|pnpm|yarn|bun|turbo)(?: run(?:-script)?)?", r"package\.json", _scripts),
    Runner(r"deno task", r"deno\.json", _scripts),
    Runner(r"composer(?: run(?:-script)?)?", r"composer\.json", _scripts),
    Runner(r"task", r"[Tt]askfile.*\.ya?ml", _headed(r"^  [\"']?(?P<names>[\w:-]+)[\"']?:")),
    Runner(r"rake|rails", r"Rakefile|.*\.rake", _headed(r"^\s*task[ (]+[:\"']?(?P<names>[\w-]+)")),
    Runner(
        r"tox(?: run| r)? -e",
        r"tox\.(?:ini|toml)|pyproject\.toml",
        _headed(r"^\[(?:testenv:|tool\.tox\.env\.|env\.)(?P<names>[\w.-]+)\]"),
    ),
    Runner(r"nox -s", r"noxfile\.py", _headed(r"^def (?P<names>\w+)")),
    Runner(r"gradlew?", r".*\.gradle(?:\.kts)?", _headed(r"(?:^task |tasks\.register\S*?\([\"'])(?P<names>\w+)")),
)


@lru_cache(maxsize=200_000)
def runner_of(path: str) -> Runner | None:
    name = path.rpartition("/")[2]
    return next((runner for runner in RUNNERS if re.fullmatch(runner.files, name)), None)


@lru_cache(maxsize=256)
def recipes(source: Source) -> Recipes | None:
    """None if the file cannot be parsed, which proves nothing."""
    runner = runner_of(source.path)
    try:
        return runner.read(source) if runner else {}
    except (ValueError, AttributeError, RecursionError):
        return None


def expanded(source: Source, name: str) -> str | None:
    """What a recipe runs, with the recipes and variables that it uses, and without what it only prints."""
    known = recipes(source) or {}
    if name not in known:
        return None
    known = {**dict(re.findall(r"^(?:export )?(\w+)\s*[:?+]?=(.*)", source.code, re.MULTILINE)), **known}
    bodies, pending = {}, [name]
    while pending:
        if (current := pending.pop()) not in bodies:
            bodies[current] = re.sub(r"\b(?:echo|printf)\b[^&|;\n]*", "", known[current])
            pending += known.keys() & re.findall(r"\w[\w:.-]*", bodies[current])
    return "\n".join(bodies.values())
