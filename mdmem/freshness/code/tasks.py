"""Task runners and their recipes. A new runner is one entry in `RUNNERS`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from mdmem.core.regex import lazy_regex
from mdmem.freshness.code import recipe_readers as readers
from mdmem.freshness.code.recipe_readers import Reader, Recipes, in_tables
from mdmem.freshness.code.source import Source, has_word

_VARIABLE = lazy_regex(r"^(?:export )?(\w+)[ \t]*[:?+]?=(.*)", re.MULTILINE)  # PYTEST := uv run pytest
_LISTED_TARGETS = lazy_regex(r"^\$[({]\w+[)}]:", re.MULTILINE)  # $(TARGETS):
_PRINTING = lazy_regex(r"\b(?:echo|printf)\b[^&|;\n]*")
_RECIPE_NAME = lazy_regex(r"(?<![\w./-])\w[\w:.-]*+\*?+(?!/)")  # lint, lint:js or lint:*, but no part of a path
_SCRIPT_PREFIX = lazy_regex(r"\b(?:npm|pnpm|yarn|bun):")  # How `concurrently` calls a script.
_INCLUDED = lazy_regex(r"^[-s]?include (?P<paths>.*)", re.MULTILINE)
_VARIABLE_USE = lazy_regex(r"(?:\$[({]|\{\{ ?)(\w+)")  # $(PYTEST), {{ pytest }}
_CALLS_RECIPES = lazy_regex(
    r"\b(?:make|MAKE|just|npm|pnpm|yarn|bun|turbo|run-[sp]|concurrently|task|poe|mise|pdm|composer|rake)\b"
)
COMMAND_BREAK = lazy_regex(r"[\n;&|]+")
_MOST_REACHED = 100
_RAKE_NAMES = r"""(?:Task\.new|\bmultitask)[ (]+[:"']?([\w-]+)"""  # RSpec::Core::RakeTask.new(:spec)
_NOX_NAMES = r"""\bname ?= ?["']([\w-]+)"""  # @nox.session(name="typing")
# val docs by tasks.registering, tasks.create("docs")
_GRADLE_NAMES = r"""(?:\bval (?=\w+(?:: \w+)? by tasks\b)|\b(?:register|create|task)(?:<[\w.]+>)?[ (]["'])(\w+)"""


@dataclass(frozen=True, eq=False)
class Runner:
    """A program that runs recipes by name."""

    name: str
    command: str  # A pattern of what stands before a recipe's name on a command line.
    files: str  # A pattern of the names of its files.
    read: Reader
    is_local: bool = False  # Whether it runs only the recipes of the folder that it is started in.
    is_listed: bool = False  # Whether it has no recipes but those in its files.
    includes: str = ""  # A pattern of what makes a file offer recipes that it does not spell out.
    other_names: str = ""  # A pattern whose group is a recipe that is declared in a form which `read` passes over.
    things: str = "recipes"  # What its recipes are called.


# Those that every release of mdmem knows, and that `task` anchors may therefore name. Each has files of its own.
BASIC_RUNNERS = (
    Runner(
        "make",
        r"g?make",
        r"(?:GNU)?[Mm]akefile(?:\.\w+)?|.*\.mk",
        readers.make,
        is_local=True,
        is_listed=True,
        includes=r"^(?:[-s]?include |%:|\.DEFAULT:|\$[({](?:eval|foreach) )",
        things="targets",
    ),
    Runner(
        "just",
        r"just",
        r"\.?[Jj]ustfile|.*\.just",
        readers.just,
        is_local=True,
        is_listed=True,
        includes=r"^(?:import|mod|set fallback)\b",
    ),
    Runner(
        "npm",
        r"npm|pnpm|yarn|bun|turbo",
        r"package\.json",
        in_tables("scripts"),
        is_local=True,
        is_listed=True,
        things="scripts",
    ),
    Runner("deno", r"deno task", r"deno\.json", in_tables("tasks"), is_local=True),
    Runner("composer", r"composer", r"composer\.json", in_tables("scripts"), is_local=True),
    Runner("task", r"task", r"[Tt]askfile.*\.ya?ml", readers.taskfile, is_listed=True, includes=r"^includes:"),
    Runner("rake", r"rake|rails", r"Rakefile|.*\.rake", readers.rake, other_names=_RAKE_NAMES),
    Runner("tox", r"tox(?: run| r)? -e", r"tox\.(?:ini|toml)|pyproject\.toml", readers.tox),
    Runner("nox", r"nox (?:-s|--sessions?)", r"noxfile\.py", readers.nox, other_names=_NOX_NAMES),
    Runner("gradle", r"gradlew?", r".*\.gradle(?:\.kts)?", readers.gradle, other_names=_GRADLE_NAMES),
)
GRADLE_PROJECTS = Runner(
    "gradle-project",
    r"gradlew?",
    r"settings\.gradle(?:\.kts)?",
    readers.gradle_projects,
    includes=r"""\binclude[ (]+(?:[^"'\s(]|"[^"\n]*\$)|\bapply\b""",
    things="projects",
)
CARGO_PACKAGES = Runner("cargo-package", r"cargo", r"Cargo\.toml", readers.cargo_package, things="packages")
RUNNERS = (
    *BASIC_RUNNERS,
    Runner(
        "poe",
        r"poe|poetry poe",
        r"pyproject\.toml|poe_tasks\.(?:toml|ya?ml|json)",
        in_tables("tool.poe.tasks", "tasks"),
        is_listed=True,
        includes=r"^include(?:_script)? ?[=:]|poe\.include",
    ),
    Runner("pdm", r"pdm", r"pyproject\.toml", in_tables("tool.pdm.scripts")),
    Runner("hatch", r"hatch run", r"pyproject\.toml|hatch\.toml", readers.hatch),
    Runner("taskipy", r"task", r"pyproject\.toml", in_tables("tool.taskipy.tasks")),
    Runner("pipenv", r"pipenv run", r"Pipfile", in_tables("scripts")),
    Runner("pixi", r"pixi run", r"pixi\.toml|pyproject\.toml", in_tables("tasks", "tool.pixi.tasks")),
    Runner("mise", r"mise(?: r)?", r"\.?mise(?:\.\w+)?\.toml", in_tables("tasks")),
    Runner("cargo", r"cargo", r"config\.toml", in_tables("alias"), things="aliases"),
    Runner("cargo-make", r"cargo make", r"Makefile\.toml", in_tables("tasks")),
    Runner("deno-jsonc", r"deno task", r"deno\.jsonc", in_tables("tasks")),
    GRADLE_PROJECTS,
    CARGO_PACKAGES,
)
_ANY_FILE = lazy_regex("|".join(runner.files for runner in RUNNERS))


def runners_of(path: str) -> list[Runner]:
    """The runners that may have recipes in a file."""
    name = path.rpartition("/")[2]
    if not _ANY_FILE.fullmatch(name):
        return []
    return [runner for runner in RUNNERS if re.fullmatch(runner.files, name)]


def runner_of(path: str) -> Runner | None:
    """The task runner whose recipes are in this file, or None. Only those in `BASIC_RUNNERS` are considered."""
    return next((runner for runner in runners_of(path) if runner in BASIC_RUNNERS), None)


@lru_cache(maxsize=256)
def recipes(source: Source, runner: Runner | None = None) -> Recipes | None:
    """Maps the name of each recipe in a file to its body. `runner` defaults to the one that `runner_of` gives.

    None if the file cannot be parsed, which proves nothing.
    """
    runner = runner or runner_of(source.path)
    if runner is None:
        return {}
    try:
        return runner.read(source)
    except (ValueError, RecursionError):
        return None


def may_have(source: Source, runner: Runner, name: str) -> bool:
    """Whether a file could provide a recipe: by its name, by a pattern rule such as `test-%`, or through a variable.

    It is also true of a file that cannot be parsed.
    """
    known = recipes(source, runner)
    if known is None or name in known:
        return True
    if runner.other_names and name in re.findall(runner.other_names, source.code):
        return True
    if _LISTED_TARGETS.search(source.code):
        return any(has_word(value, name) for _, value in _VARIABLE.findall(source.code))
    patterns = [each.partition("%") for each in known if "%" in each and each != "%"]
    return any(name.startswith(start) and name.endswith(end) for start, _, end in patterns)


def is_open(source: Source, runner: Runner) -> bool:
    """Whether a file also offers recipes that it does not spell out, as by including other files."""
    return bool(runner.includes and re.search(runner.includes, source.code, re.MULTILINE))


def included(source: Source) -> list[str]:
    """The files that a Makefile includes by name, whatever they are called."""
    folder = posixpath.dirname(source.path)
    names = [name for line in _INCLUDED.findall(source.code) for name in line.split()]
    return [posixpath.normpath(posixpath.join(folder, name)) for name in names]


def reached(source: Source, name: str, runner: Runner | None = None) -> Recipes:
    """The bodies, by name, of a recipe and of the recipes and variables that it uses, directly or not.

    Text that they only print is left out. The result is empty if the file has no such recipe.
    """
    known = recipes(source, runner) or {}
    if name not in known:
        return {}
    known = dict(_VARIABLE.findall(source.code)) | known
    bodies: Recipes = {}
    pending = [name]
    while pending and len(bodies) < _MOST_REACHED:
        current = pending.pop()
        if current in bodies or current not in known:
            continue
        bodies[current] = _PRINTING.sub("", known[current])
        pending += [f"pre{current}", f"post{current}"]
        words = list(_references(bodies[current], known))
        prefixes = tuple(word.removesuffix("*") for word in words if word.endswith(":*"))[:_MOST_REACHED]
        pending += [*words, *(each for each in known if each.startswith(prefixes))]
    return bodies


def _references(body: str, known: Recipes) -> Iterator[str]:
    """The words of a recipe that may name a recipe or a variable. The `test` of `ruff check test` is only a folder."""
    yield from _VARIABLE_USE.findall(body)
    for position, command in enumerate(COMMAND_BREAK.split(body)):
        words = _RECIPE_NAME.findall(_SCRIPT_PREFIX.sub("npm ", command))
        is_prerequisites = position == 0 and command.startswith(" ")
        if words and (is_prerequisites or words[0] in known or _CALLS_RECIPES.search(command)):
            yield from words
