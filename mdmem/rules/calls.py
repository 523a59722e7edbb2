"""A tool call in the same terms whichever host made it."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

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
_COMMON = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path", "paths", "include")
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)"
# Some hosts have no tool for reading, and any agent may edit through the shell.
_READERS = frozenset(["cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk", "grep", "rg"])
_WRITERS = frozenset(["rm", "mv", "tee", "touch", "truncate", "git rm", "git mv"])
_MOST_PATHS = 200


class Call(NamedTuple):
    """`subjects` has what a rule's pattern is matched with, by tool: `cat a` is both a `bash` and a `read`.

    Paths are absolute. `paths` has every word that may name a file.
    """

    subjects: dict[str, list[str]]
    paths: list[str]
    line: str = ""


def common_name(tool: str) -> str:
    """`mcp__docs__find`, `mcp_docs_find` and OpenCode's `docs_find` are one tool."""
    name = tool.lower().replace("__", "_")
    return _COMMON.get(name) or name.removeprefix("mcp_").removeprefix("mcp:")


def is_ours(tool: str) -> bool:
    return common_name(tool).startswith("mdmem_memory_")


def read(tool: str, arguments: Mapping[str, Any], cwd: str) -> Call:
    name, texts = common_name(tool), [value for value in arguments.values() if isinstance(value, str)]
    if name == "bash":
        folder = _absolute(cwd, str(arguments.get("workdir") or arguments.get("dir_path") or ""))
        return _shell(_command_line(arguments.get("command") or arguments.get("cmd") or ""), folder)
    if name not in ("edit", "read"):
        return Call({name: texts}, [])
    given = [arguments[key] for key in _PATH_KEYS if arguments.get(key)]
    named = [str(path) for each in given for path in (each if isinstance(each, list) else [each])]
    paths = [_absolute(cwd, path) for path in named or re.findall(_PATCHED, "\n".join(texts))]
    return Call({name: paths}, paths)


def _command_line(command: object) -> str:
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return str(command)


def _shell(line: str, cwd: str) -> Call:
    from mdmem.rules import shell

    subjects: dict[str, list[str]] = {"bash": [], "read": [], "edit": []}
    paths: list[str] = []
    for command in shell.commands(line):
        subjects["bash"] += map(" ".join, command.forms)
        program, *words = command.forms[-1] or [""]
        if program == "git" and words:
            program = f"git {words.pop(0)}"
        operands = [word for word in words if word and not word.startswith("-")]
        edited, read = [*command.written], [*command.read]
        if program in _WRITERS or (program in ("sed", "perl") and any(map(_is_in_place, words))):
            edited += operands
        elif program in _READERS:
            read += operands
        elif program == "cp":
            edited, read = edited + operands[-1:], read + operands[:-1]
        elif program == "apply_patch":
            edited += re.findall(_PATCHED, line)
        elif program == "cd" and operands:
            cwd = _absolute(cwd, operands.pop(0))
        subjects["edit"] += (_absolute(cwd, path) for path in edited)
        subjects["read"] += (_absolute(cwd, path) for path in read)
        paths += (_absolute(cwd, path) for path in [*edited, *read, *operands][: max(0, _MOST_PATHS - len(paths))])
    return Call({tool: found for tool, found in subjects.items() if found}, [*dict.fromkeys(paths)], line)


def _is_in_place(word: str) -> bool:
    return word.startswith("--in-place") or (word[:1] == "-" and word[1:2] != "-" and "i" in word[:4])


def _absolute(cwd: str, path: str) -> str:
    path = path.replace("\0", "")
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path) if path[:2] in ("~", "~/") else path))


def within(root: str | None, path: str) -> list[str]:
    """The path from the project's root: as it was given, and by way of its links. Empty if it is outside."""
    inside = (each for each in (path, os.path.realpath(path)) if root and each.startswith(root + os.sep))
    return [*dict.fromkeys(each[len(root or "") + 1 :].replace(os.sep, "/") for each in inside)]
