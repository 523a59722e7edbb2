"""The recipes that a text's commands call, and the package in which each is meant to run."""

import posixpath
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims import shell
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.shell import Command
from mdmem.freshness.code import tasks
from mdmem.freshness.code.tasks import Runner

ANYWHERE = "*"  # The package of a call that runs in several, or in one that cannot be told.
TAKE_RUN = ("npm", "composer", "pdm", "mise")  # The runners that take `run` before a recipe, as in `npm run lint`.

_PROGRAMS = {runner: lazy_regex(rf"(?:{runner.command}) (?P<arguments>.*)") for runner in tasks.RUNNERS}
_NAME = lazy_regex(r"\w[\w:./-]*")
_RUN = ("run", "run-script")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--cwd", "--dir", "-d")
_PACKAGE_OPTIONS = ("--filter", "-F", "--workspace", "workspace")
_OTHER_OPTIONS_WITH_VALUE = ("-f", "--file", "--justfile", "--taskfile", "-t")
_MANY_PACKAGES = ("-r", "--recursive", "--workspaces", "-ws", "--ws", "--if-present", "--parallel")
_JOBS = lazy_regex(r"\d+|\w+=.*")  # The 4 of `-j 4`, or a variable.
# Built into package managers, so they work with or without a script of that name.
_BUILT_IN = lazy_regex(
    r"(?:npm|pnpm|yarn|bun|composer|pdm|mise) (?:install|add|update|link|publish|version)|bun (?:test|build)"
)
_CARGO_PACKAGE = lazy_regex(r"(?:^| )(?:-p|--package)[ =](?P<name>[\w-]+)(?!\S)")
_GRADLE_PROJECT = lazy_regex(r"(?:^| ):?(?P<name>\w[\w.:-]*):\w+(?!\S)")  # :app:check
_MOST_TARGETS = 3
_MOST_CALLS = 300

_found: WeakKeyDictionary[Claims, list["Call"]] = WeakKeyDictionary()


class Call(NamedTuple):
    """A command in a text that runs a task runner's recipe, as `make test` runs `test`."""

    runner: Runner
    name: str
    mention: Mention
    program: str
    package: str = ""  # A folder or a package's name, if the command gives one.
    says_run: bool = False  # As `pnpm run x` does, whereas `pnpm x` may be a subcommand or an installed program.


def calls(claims: Claims) -> list[Call]:
    """Finds the recipes that a text's commands run. A command that suits several task runners gives a call for each."""
    if claims not in _found:
        found = (call for command in shell.commands(claims) for call in _calls_in(command))
        _found[claims] = list(islice(found, _MOST_CALLS))
    return _found[claims]


def _calls_in(command: Command) -> Iterator[Call]:
    line = " ".join(command.words)
    for runner, pattern in _PROGRAMS.items():
        match = pattern.match(line) or pattern.match(f"{command.launcher} {line}")  # `hatch run` is a launcher too.
        if match is None:
            continue
        arguments = match["arguments"].partition(" -- ")[0]
        program = match[0].partition(" ")[0]
        if runner is tasks.CARGO_PACKAGES:
            for package in _CARGO_PACKAGE.finditer(arguments):
                yield Call(runner, package["name"], command.mention, program)
        elif runner is tasks.GRADLE_PROJECTS:
            for project in _GRADLE_PROJECT.finditer(arguments):
                yield Call(runner, f":{project['name']}", command.mention, program)
        else:
            yield from _recipe_call(runner, program, arguments.split(), command)


def _recipe_call(runner: Runner, program: str, arguments: list[str], command: Command) -> Iterator[Call]:
    plain, package = _without_options(program, arguments, command.folder)
    says_run = len(plain) > 1 and plain[0] in _RUN and runner.name in TAKE_RUN
    if says_run:
        plain = plain[1:]
    takes_several = runner.name == "make" and command.mention.quoted
    for name in plain[: _MOST_TARGETS if takes_several else 1]:
        if runner.name in ("rake", "gradle"):
            name = name.rpartition(":")[2]  # What comes before is a namespace or a project.
        if _NAME.fullmatch(name) and (says_run or not _BUILT_IN.fullmatch(f"{program} {name}")):
            yield Call(runner, name, command.mention, program, package, says_run)


def _without_options(program: str, arguments: list[str], folder: str) -> tuple[list[str], str]:
    """The arguments that are neither options nor their values, and the package that the options choose."""
    plain: list[str] = []
    package = ANYWHERE if program == "turbo" else folder
    words = iter(arguments)
    for word in words:
        option, _, attached = word.partition("=")
        has_recipe = bool(plain) and plain[-1] not in _RUN
        if has_recipe and program not in ("npm", "make"):
            break  # The rest is for the recipe.
        if option in _FOLDER_OPTIONS:
            package = posixpath.normpath(posixpath.join(folder, attached or next(words, "")))
        elif option in _PACKAGE_OPTIONS or (program, option) == ("npm", "-w"):
            package = attached or next(words, ANYWHERE)
        elif option in _OTHER_OPTIONS_WITH_VALUE:
            package = ANYWHERE
            if not attached:
                next(words, None)
        elif option in _MANY_PACKAGES:
            package = ANYWHERE
        elif (program, option) == ("pnpm", "-w"):
            package = "."
        elif not word.startswith("-") and not _JOBS.fullmatch(word):
            plain.append(word)
    return plain, package
