"""Task runners' recipes: `make test`, `pnpm --filter web lint`, `poe fmt`.

A recipe of a basic runner is `task:Makefile#test`. That of any other names its runner: `recipe:pyproject.toml#poe fmt`.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from mdmem.freshness.anchors import Anchor, Claimed, Failure, Fault, Kind
from mdmem.freshness.claims import recipe_calls
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.recipe_calls import Call
from mdmem.freshness.code import config, languages, manifests, tasks
from mdmem.freshness.code.listing import Listing, prominence
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.tasks import Runner
from mdmem.freshness.code.trees import Tree

_RUNNERS_BY_NAME = {runner.name: runner for runner in tasks.RUNNERS}
_MAKEFILE_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.PL", "extconf.rb")


def find(claims: Claims, tree: Tree) -> Iterator[tuple[Anchor, Mention]]:
    """Yields an anchor and the mention for each recipe that the text runs, in the likeliest file that has it."""
    for call in recipe_calls.calls(claims):
        files = [*_chosen_files(call, claims, tree), *_implied_files(call, claims, tree), *_files(call.runner, tree)]
        for source in filter(None, map(tree.source, files)):
            if call.name in (tasks.recipes(source, call.runner) or ()):
                yield _anchor(call, source.path), call.mention
                break


def not_found(claims: Claims, tree: Tree) -> Iterator[Mention]:
    """Yields the text's commands that run a recipe which does not exist.

    Only task runners whose recipes are all written in their files are judged.
    """
    return (call.mention for call in _calls_of_nothing(claims, tree))


def absent(claims: Claims, tree: Tree) -> Iterator[Failure]:
    """Yields a failure for each command that runs a recipe which does not exist, if the project has a file for its
    runner.
    """
    for call in _calls_of_nothing(claims, tree):
        files = [*_chosen_files(call, claims, tree), *_implied_files(call, claims, tree)]
        if files:
            fault = Fault("command-gone", call.name, f"`{call.name}` is no recipe in {files[0]} or elsewhere")
            yield Failure(Claimed(_anchor(call, files[0]), call.mention), fault)


def _calls_of_nothing(claims: Claims, tree: Tree) -> Iterator[Call]:
    calls = recipe_calls.calls(claims)
    reported = set()
    for call in calls:
        is_plain = call.runner.is_listed and call.mention.quoted and not any(sign in call.name for sign in "./")
        if not is_plain or (call.runner.name == "npm" and not call.says_run):
            continue
        if call.runner.name == "task" and not _files(call.runner, tree):
            continue  # Without a Taskfile it is just a word.
        is_placed = call.package or call.mention.text.startswith("cd ")
        if is_placed and not _chosen_files(call, claims, tree):
            continue  # It runs somewhere else.
        readings = [other for other in calls if (other.mention, other.name) == (call.mention, call.name)]
        if call.mention not in reported and not any(_may_exist(reading, tree) for reading in readings):
            reported.add(call.mention)
            yield call


def calls(claims: Claims) -> Iterator[tuple[Runner, str, Mention]]:
    """Yields the runner, the recipe's name and the mention for each command that uses one of `BASIC_RUNNERS`."""
    for call in recipe_calls.calls(claims):
        if call.runner in tasks.BASIC_RUNNERS:
            yield call.runner, call.name, call.mention


def files_by_runner(listing: Listing) -> dict[Runner, list[str]]:
    """The files of each runner, the most prominent first."""
    found = defaultdict(list)
    for path in sorted(listing.select(tasks.runners_of), key=prominence):
        if languages.rank(path) < 2:
            for runner in tasks.runners_of(path):
                found[runner].append(path)
    return found


def recipe_of(anchor: Anchor) -> tuple[Runner | None, str]:
    """The runner and the recipe that an anchor names."""
    runner, _, name = anchor.name.rpartition(" ")
    if runner:
        return _RUNNERS_BY_NAME.get(runner), name
    return tasks.runner_of(anchor.file), name


def calls_of(anchor: Anchor, claims: Claims) -> list[Call]:
    """The commands in a text that run the recipe which an anchor names."""
    recipe = recipe_of(anchor)
    return [call for call in recipe_calls.calls(claims) if (call.runner, call.name) == recipe]


def claim(anchor: Anchor, claims: Claims) -> Mention | None:
    """The first mention of a command that runs the anchor's recipe. None if the text no longer has one."""
    return next((call.mention for call in calls_of(anchor, claims)), None)


def is_anywhere(runner: Runner, name: str, tree: Tree) -> bool:
    """Whether any of a runner's files in the project may have a recipe of this name."""
    return any(tasks.may_have(source, runner, name) for source in filter(None, map(tree.source, _files(runner, tree))))


def _anchor(call: Call, path: str) -> Anchor:
    if call.runner in tasks.BASIC_RUNNERS:
        return Anchor("task", path, call.name)
    return Anchor("recipe", path, f"{call.runner.name} {call.name}")


def _files(runner: Runner, tree: Tree) -> list[str]:
    return tree.listing.derived(files_by_runner)[runner]


def _in_folder(folder: str, runner: Runner, tree: Tree) -> list[str]:
    folder = posixpath.normpath(folder)
    return [path for path in _files(runner, tree) if (posixpath.dirname(path) or ".") == folder]


def _chosen_files(call: Call, claims: Claims, tree: Tree) -> list[str]:
    """The files of the package that the command itself names, by its folder or by its name."""
    if call.package in ("", recipe_calls.ANYWHERE):
        return []
    for folder in (claims.folder + call.package, call.package):
        found = _in_folder(folder, call.runner, tree)
        if found:
            return found
    return [path for path in _files(call.runner, tree) if call.package in (tree.fact(path, _package_names) or ())]


def _package_names(source: Source) -> set[str]:
    """What a filter may call a package: its name with or without the scope, or its folder's."""
    name = str(config.table(config.data(source)).get("name", ""))
    return {name, name.rpartition("/")[2], posixpath.basename(posixpath.dirname(source.path))}


def _implied_files(call: Call, claims: Claims, tree: Tree) -> list[str]:
    """The files that a command with no package means: in a folder that the text names, or the document's, or above."""
    if call.package:
        return []
    folders = [mention.text for mention in claims.paths if mention.sentence is call.mention.sentence]
    folder = claims.folder.rstrip("/")
    while folder:
        folders.append(folder)
        folder = posixpath.dirname(folder)
    return [path for each in (*folders, ".") for path in _in_folder(each, call.runner, tree)]


def _places(anchor: Anchor, call: Call, claims: Claims, tree: Tree) -> list[str]:
    """The files in which the recipe must be for a call to work."""
    anywhere = [path for path in _files(call.runner, tree) if languages.rank(path) == 0]
    if not call.runner.is_local:
        return anywhere
    home_folder = posixpath.dirname(anchor.file)
    meant = _chosen_files(call, claims, tree) or _implied_files(call, claims, tree)
    if not tree.exists(anchor.file) and call.package and not meant:
        was_chosen = posixpath.basename(call.package) == posixpath.basename(home_folder)
        return [] if was_chosen else anywhere
    if anchor.file not in meant:
        return anywhere
    if any(tasks.is_open(source, call.runner) for source in filter(None, map(tree.source, meant))):
        return anywhere
    return meant


def _is_installed_program(call: Call, tree: Tree) -> bool:
    """Whether the call works without a script, as `pnpm vitest` does while vitest is a dependency."""
    if call.program not in ("pnpm", "yarn", "bun") or (call.program == "pnpm" and call.says_run):
        return False
    name = manifests.normal(call.name)
    return any(name in (tree.fact(path, manifests.declared) or {}) for path in _files(call.runner, tree))


def _may_exist(call: Call, tree: Tree) -> bool:
    if call.runner.name == "make" and any(map(tree.listing.ending_with, _MAKEFILE_GENERATORS)):
        return True
    for source in map(tree.source, _files(call.runner, tree)):
        if source is None or tasks.may_have(source, call.runner, call.name) or tasks.is_open(source, call.runner):
            return True
    return _is_installed_program(call, tree)


def _holds_in(anchor: Anchor, source: Source) -> bool:
    runner, name = recipe_of(anchor)
    return runner is None or tasks.may_have(source, runner, name)


def _works(anchor: Anchor, call: Call, claims: Claims, tree: Tree) -> bool:
    sources = filter(None, map(tree.source, _places(anchor, call, claims, tree)))
    return any(_holds_in(anchor, source) for source in sources) or _is_installed_program(call, tree)


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    runner, name = recipe_of(anchor)
    home = tree.source(anchor.file)
    if runner is None or (home and _holds_in(anchor, home)):
        return None
    if all(_works(anchor, call, claims, tree) for call in calls_of(anchor, claims)):
        return None
    if home and _may_be_unlisted(runner, name, home, tree):
        return None
    return Fault("command-gone", name, f"`{name}` is no longer among the {runner.things} in {anchor.file}")


def _may_be_unlisted(runner: Runner, name: str, home: Source, tree: Tree) -> bool:
    """Whether a recipe may have moved to where no reader looks: into a script, an included file or a computed list."""
    if runner.name == "mise":
        ending = name.replace(":", "/")
        return any("mise" in path and f"tasks/{ending}" in path for path in tree.files)
    if runner.name == "make":
        paths = tasks.included(home)
        if any("$" in path or "*" in path for path in paths):
            paths += [path for path in tree.files if path.endswith((".mk", ".mak", ".make"))]
        included = (tree.source(path) for path in paths if path in tree.files)
        return any(tasks.may_have(source, runner, name) for source in filter(None, included))
    return runner not in tasks.BASIC_RUNNERS and tasks.is_open(home, runner)


TASK = Kind(claim, _check, _holds_in)
