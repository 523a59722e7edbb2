"""Readers of each task runner's recipes. `tasks` says which reader is for which file."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from mdmem.core.regex import lazy_regex
from mdmem.freshness.code import config
from mdmem.freshness.code.declarations.base import parsed
from mdmem.freshness.code.source import Source

Recipes = dict[str, str]  # Each recipe's name, and what it runs or depends on.
Reader = Callable[[Source], Recipes]

_DESCRIPTIONS = ("desc", "description", "help", "summary")
_GRADLE_INCLUDE = lazy_regex(
    r"""\binclude[ (]\s*+(?P<names>(?>["'][^"'\n]*+["']\s*+,?\s*+)++)"""
)  # include(":a", ":b")
_GRADLE_RENAME = lazy_regex(r"""(?:\)\.name ?= ?|includeBuild[ (]+)["'](?:[^"'\n]*/)?(?P<name>[\w.-]+)""")


def headed(pattern: str) -> Reader:
    """Makes a reader for files such as Makefiles, where each recipe runs from one match of `pattern` to the next.

    The pattern's group `names` captures the recipe's names.
    """

    def read(source: Source) -> Recipes:
        heads = list(re.finditer(pattern, source.code, re.MULTILINE))
        ends = [*(head.start() for head in heads[1:]), len(source.code)]
        bodies: dict[str, list[str]] = {}
        for head, end in zip(heads, ends, strict=False):
            body = source.code[head.end() : end]
            for name in head["names"].split()[:20]:
                bodies.setdefault(name, []).append(body)
        return {name: "".join(parts) for name, parts in bodies.items()}

    return read


def in_tables(*paths: str) -> Reader:
    """A reader for recipes that are the keys of tables, each given by a dotted path."""

    def read(source: Source) -> Recipes:
        found: Recipes = {}
        for path in paths:
            found |= _entries(config.table(parsed(source), *path.split(".")))
        return found

    return read


make = headed(r"^(?P<names>[\w%][\w%/. -]*+):(?!:?=)")
rake = headed(r"""^[ \t]*task[ (]+[:"']?(?P<names>[\w-]+)""")
tox = headed(r"^\[(?:testenv:|tool\.tox\.env\.|env\.)(?P<names>[\w.-]+)\]")
nox = headed(r"^def (?P<names>\w+)")
gradle = headed(r"""(?:^task |tasks\.register\S{0,80}?\(["'])(?P<names>\w+)""")
just = headed(r"^(?:alias |@)?(?P<names>[\w-]+)(?: [^:\n]*)?:")


def taskfile(source: Source) -> Recipes:
    """Reads the tasks of a Taskfile, and their aliases."""
    tasks = config.table(parsed(source), "tasks")
    found = _entries(tasks)
    for name, task in tasks.items():
        found |= dict.fromkeys(_texts(config.table(task).get("aliases", [])), name)
    return found


def hatch(source: Source) -> Recipes:
    """The scripts of each environment, as `env:script`. Those of the default one need no prefix."""
    data = parsed(source)
    found: Recipes = {}
    for name, environment in (config.table(data, "tool", "hatch", "envs") or config.table(data, "envs")).items():
        scripts = _entries(config.table(environment, "scripts"))
        found |= {f"{name}:{script}": body for script, body in scripts.items()}
        if name == "default":
            found |= scripts
    return found


def gradle_projects(source: Source) -> Recipes:
    """The projects that Gradle's settings include, each with its parents, as in `:libs` and `:libs:core`."""
    names = [match["name"] for match in _GRADLE_RENAME.finditer(source.code)]
    for statement in _GRADLE_INCLUDE.finditer(source.code):
        names += re.findall(r"[\w:.-]+", statement["names"])
    found = {}
    for name in names:
        parts = name.strip(":").split(":")[:10]
        for length in range(1, len(parts) + 1):
            found[":" + ":".join(parts[:length])] = ""
    return found


def cargo_package(source: Source) -> Recipes:
    """Reads the package name in a Cargo.toml, and returns it as a recipe with an empty body."""
    name = config.table(parsed(source), "package").get("name")
    return {str(name): ""} if name else {}


def _entries(table: dict[str, Any]) -> Recipes:
    return {name: "\n".join(_texts(entry)) for name, entry in table.items()}


def _texts(entry: Any) -> Iterator[str]:
    """The strings in a recipe of any shape, without its description."""
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, list):
        for item in entry:
            yield from _texts(item)
    elif isinstance(entry, dict):
        yield from _texts([value for key, value in entry.items() if key not in _DESCRIPTIONS])
