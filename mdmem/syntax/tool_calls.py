"""Normalising tool calls, whose names and arguments differ between hosts (agent programs such as Claude Code)."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdmem.core import host_paths, places
from mdmem.syntax import named_files

if TYPE_CHECKING:
    from mdmem.syntax.shell import Command
    from mdmem.syntax.shell.dialects import Dialect

FAILED = -1  # In place of the exit code of a call that failed without one, as after a time-out.

# Each tool's common name, and what else hosts call it. A rule may use any of these names for the whole kind.
_ALIASES = {
    "bash": "shell run_shell_command exec_command powershell run_in_terminal",
    "edit": "write multiedit notebookedit apply_patch patch write_file replace delete strreplace create_file "
    "replace_string_in_file insert_edit_into_file",
    "read": "read_file read_many_files",
    "webfetch": "web_fetch fetch_webpage",
    "websearch": "web_search google_web_search",
    "grep": "grep_search search_file_content",
    "agent": "task invoke_agent spawn_agent",
}
# Further tools of those kinds. A rule that names one means it alone: `Monitor` must not stop every shell command.
_FURTHER_TOOLS = {
    "bash": "shell_command run_command monitor",
    "edit": "notebook_edit create str_replace str_replace_editor multi_replace_string_in_file edit_notebook_file "
    "write_to_file replace_file_content multi_replace_file_content",
    "read": "notebook_read view view_file view_image read_notebook_cell_output",
    "webfetch": "read_url_content",
    "websearch": "search_web",
    "grep": "rg",
    "glob": "file_search find_by_name",
    "agent": "runsubagent run_subagent invoke_subagent",
    "todowrite": "todo_write manage_todo_list",
}
_KIND_OF_FURTHER = {tool: name for name, tools in _FURTHER_TOOLS.items() for tool in tools.split()}
_COMMON = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()} | _KIND_OF_FURTHER
KNOWN_NAMES = (*_ALIASES, "glob", "skill", "todowrite")
_OUR_PREFIXES = ("mdmem-", "plugin_mdmem_mdmem_")  # Of our tools' names: in Copilot, and from Claude Code's plugin.
_PATH_KEYS = (
    *("file_path", "filePath", "notebook_path", "absolute_path", "path", "paths", "include", "includePattern"),
    *("TargetFile", "AbsolutePath", "SearchPath"),
)
_COMMAND_KEYS = ("command", "cmd", "CommandLine")
_FOLDER_KEYS = ("workdir", "dir_path", "directory", "working_directory", "cwd", "Cwd")
# Tools that type into a running terminal, and the argument with the text. That may be a password as well as a command,
# so rules see it and the journal does not.
_TYPED_TEXT_KEYS = {
    "manage_task": "Input",
    "send_to_terminal": "command",
    "write_bash": "input",
    "write_powershell": "input",
    "write_stdin": "chars",
    "write_to_process": "text_input",
}
_ONLY_READING = frozenset(["cd", "ls", "pwd", "echo", "cat", "head", "tail", "wc", "nl", "grep", "rg", "diff"])
_GIT_ONLY_READING = frozenset(["status", "diff", "log", "show", "blame", "grep", "add", "push", "fetch", "branch"])
# These bring in changes that were made by somebody else, or at another time.
_GIT_REPLACING = frozenset(["checkout", "switch", "pull", "merge", "rebase", "cherry-pick", "stash", "reset", "bisect"])
_NEW_BRANCH = ("-b", "-c")
_WRITING = ("edit", "write", "replace", "patch", "insert", "rename", "move", "delete", "format", "exec")


class Call(NamedTuple):
    """What a tool call does. All of its paths are absolute."""

    subjects: dict[str, list[str]]  # By tool, what a rule's pattern is matched with: `cat a` is a `bash` and a `read`.
    paths: list[str]  # Every word that may name a file.
    line: str = ""  # For a shell, its command line, and the commands in that.
    commands: Sequence["Command"] = ()
    other_readings: Sequence["Call"] = ()  # What it may do instead, as in another shell. Only rules look at these.


def common_name(tool: str) -> str:
    """The name by which a tool is known in every host: `mcp__docs__find` and `mcp_docs_find` are `docs_find`."""
    name = tool.lower().replace("__", "_")
    name = _COMMON.get(name) or name.removeprefix("mcp_").removeprefix("mcp:")
    for prefix in _OUR_PREFIXES:
        if name.startswith(prefix):
            return f"mdmem_{name.removeprefix(prefix)}"
    return name


def names_meant_by(tool: str) -> list[str]:
    """The common names for a tool as a rule writes it. Copilot calls `mcp__docs__find` `docs-find`."""
    names = [tool.lower() if tool.lower() in _KIND_OF_FURTHER else common_name(tool)]
    if tool.startswith("mcp__") and tool.count("__") > 1:
        names.append(common_name(tool.removeprefix("mcp__").replace("__", "-", 1)))
    return names


def is_ours(tool: str) -> bool:
    """Whether it is one of mdmem's own tools."""
    return common_name(tool).startswith("mdmem_memory_")


def read(tool: str, arguments: Mapping[str, Any], cwd: str) -> Call:
    """Build a `Call` from the tool name and arguments that a host reports. Relative paths are taken from `cwd`."""
    call = _as_its_kind(tool, arguments, cwd)
    if tool.lower() not in _KIND_OF_FURTHER:
        return call
    by_own_name = Call({tool.lower(): _texts(arguments, arguments)}, paths=[])
    return call._replace(other_readings=[*call.other_readings, by_own_name])


def _as_its_kind(tool: str, arguments: Mapping[str, Any], cwd: str) -> Call:
    name = common_name(tool)
    if name == "bash":
        return _shell_call(tool, arguments, cwd)
    if name == "edit" and arguments.get("command") == "view":  # Copilot's `str_replace_editor` does both.
        name = "read"
    texts = _texts(arguments, arguments)
    if name in ("edit", "read"):
        paths = _path_arguments(arguments, cwd)
        paths = paths or [named_files.absolute(cwd, path) for path in named_files.in_patch("\n".join(texts))]
        return Call({name: paths}, paths)
    subjects = {name: texts}
    if name == "grep" and (searched := _path_arguments(arguments, cwd)):
        subjects["read"] = searched
    return Call(subjects, paths=[], other_readings=_sent_to_terminal(name, arguments, cwd))


def may_edit(call: Call) -> bool:
    """Whether a call could change a file."""
    return "edit" in call.subjects or may_edit_any_file(call)


def may_edit_any_file(call: Call) -> bool:
    """Whether a file that changes during a call is the agent's own work, though the call does not name it."""
    if not call.line:  # Of another server's tool, only the name is known.
        return any(word in tool for tool in call.subjects if tool not in KNOWN_NAMES for word in _WRITING)
    may_write = False
    for command in call.commands:
        program, subcommand, option, *_ = [*command.unwrapped, "", "", ""]
        if program == "git" and subcommand in _GIT_REPLACING and option not in _NEW_BRANCH:
            return False
        only_reads = subcommand in _GIT_ONLY_READING if program == "git" else program in _ONLY_READING
        may_write = may_write or not only_reads
    return may_write


def within(root: str | None, path: str) -> list[str]:
    """An absolute path made relative to the project's root, both as given and with symbolic links resolved.

    Only the forms that are inside the project are listed.
    """
    if not root:
        return []
    prefix = root + os.sep
    spellings = dict.fromkeys([path, os.path.realpath(path)])
    inside = [each for each in spellings if _is_same_folder(each[: len(prefix)], prefix)]
    return list(dict.fromkeys(each[len(prefix) :].replace(os.sep, "/") for each in inside))


@cache
def ignores_case(folder: str | None) -> bool:
    """Whether a folder's file system takes names that differ only in case for the same.

    That is tried with the folder's own name. If it has no letters, or there is no folder, it is the system's custom.
    """
    parent, name = os.path.split(os.path.normpath(folder or os.sep))
    if not folder or name == name.swapcase():
        return sys.platform in ("win32", "darwin")
    try:
        return os.path.samefile(folder, os.path.join(parent, name.swapcase()))
    except OSError:
        return sys.platform == "win32"


def all_within(root: str | None, paths: list[str]) -> dict[str, str]:
    """Those of some absolute paths that are in the project: each form that `within` gives, and the absolute path."""
    return {relative: path for path in paths for relative in within(root, path)}


@cache
def in_any_worktree(root: str | None, path: str) -> list[str]:
    """The forms of a path relative to the project's root, as `within` gives them, or to its root in another worktree.

    Some hosts run an agent in a worktree of its own.
    """
    found = within(root, path)
    there = places.in_worktree(root, path) if root else root
    if there != root:
        found += within(there, path)
    return found


def file_of(tool: str, arguments: Mapping[str, Any], cwd: str) -> str | None:
    """The absolute path of the first file that a call of a file tool reads or edits. None for any other tool."""
    if common_name(tool) not in ("edit", "read"):
        return None
    return next(iter(read(tool, arguments, cwd).paths), None)


def _is_same_folder(written: str, folder: str) -> bool:
    return written == folder or (written.lower() == folder.lower() and ignores_case(folder))


def _texts(arguments: Mapping[str, Any], keys: Iterable[str]) -> list[str]:
    """The texts that the arguments have under these keys, alone or in lists."""
    values = [arguments.get(key) for key in keys]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if item and isinstance(item, str)]


def _path_arguments(arguments: Mapping[str, Any], cwd: str) -> list[str]:
    """The absolute paths in a file tool's arguments, and in each edit of a batch."""
    batch = arguments.get("replacements")
    edits = [edit for edit in batch if isinstance(edit, dict)] if isinstance(batch, list) else []
    named = dict.fromkeys(path for each in [arguments, *edits] for path in _texts(each, _PATH_KEYS))
    return [named_files.absolute(cwd, host_paths.to_path(path)) for path in named]


def _shell_call(tool: str, arguments: Mapping[str, Any], cwd: str) -> Call:
    """A call of a shell, read in the likeliest dialect, and with its readings in any others."""
    from mdmem.syntax.shell import dialects  # The hooks of other tools do without the readers of shells.

    given_folder = next(iter(_texts(arguments, _FOLDER_KEYS)), "")
    folder = named_files.absolute(cwd, host_paths.to_path(given_folder))
    command = next(filter(None, map(arguments.get, _COMMAND_KEYS)), "")
    if isinstance(command, list):
        import shlex  # Few hosts send a list, and every import slows a hook.

        return _read_line(shlex.join(map(str, command)), "sh", folder)
    likeliest, *others = (_read_line(str(command), each, folder) for each in dialects.of_call(tool, str(command)))
    return likeliest._replace(other_readings=others)


def _read_line(line: str, dialect: "Dialect", folder: str) -> Call:
    from mdmem.syntax import shell

    commands = list(shell.commands(line, dialect))
    files = named_files.in_commands(commands, line, folder)
    subjects = {
        "bash": [" ".join(form) for command in commands for form in command.forms],
        "read": files.read,
        "edit": files.edited,
    }
    return Call({tool: found for tool, found in subjects.items() if found}, files.mentioned, line, commands)


def _sent_to_terminal(tool: str, arguments: Mapping[str, Any], cwd: str) -> list[Call]:
    """The readings of the text that a tool sends to a terminal, if it is such a tool."""
    task = arguments.get("task")
    if tool == "create_and_run_task" and isinstance(task, dict):
        text = " ".join(_texts(task, ["command", "args"]))
    elif tool in _TYPED_TEXT_KEYS:
        text = " ".join(_texts(arguments, [_TYPED_TEXT_KEYS[tool]]))
    else:
        return []
    call = _shell_call(tool, {"command": text}, cwd)
    return [call, *call.other_readings]
