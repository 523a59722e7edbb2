"""The settings in Dockerfiles and CMake files, which are programs but declare some things plainly."""

import re
from typing import Any

from mdmem.core.regex import lazy_regex

_INSTRUCTION = lazy_regex(r"^[ \t]*(?P<name>FROM|ARG|ENV|EXPOSE|WORKDIR|USER)[ \t]+(?P<rest>.*)", re.MULTILINE)
_ASSIGNMENT = lazy_regex(r"""(?<!\S)(?P<name>\w+)=(?P<value>"[^"]*"|'[^']*'|\S*)""")  # PORT=8080
_VARIABLE = lazy_regex(r"\$\{(\w+)\}|\$(\w+)")  # ${NODE_VERSION}
_LONGEST_IMAGE = 300

_CMAKE_COMMAND = lazy_regex(  # option(BUILD_TESTS "Build the tests (slow)" OFF)
    r'^[ \t]*(?P<name>option|set|project|cmake_minimum_required)[ \t]*\((?P<arguments>(?>"[^"\n]*"|[^()"])*+)\)',
    re.MULTILINE | re.IGNORECASE,
)
_CMAKE_ARGUMENT = lazy_regex(r'#.*|"(?P<quoted>[^"]*)"|(?P<bare>[^\s"#]+)')


def dockerfile(text: str) -> dict[str, Any]:
    """Reads a Dockerfile's settings, by instruction: lists of images, ports, folders and users, and `ARG` and `ENV`
    tables.
    """
    found: dict[str, Any] = {"ARG": {}, "ENV": {}}
    for instruction in _INSTRUCTION.finditer(text.replace("\\\n", " ")):
        name, rest = instruction["name"], instruction["rest"].strip()
        words = [word for word in rest.split() if not word.startswith("--")]
        if name in ("ARG", "ENV"):
            for variable, values in _variables(rest).items():
                found[name].setdefault(variable, []).extend(values)
        elif name == "FROM" and words:
            found.setdefault(name, []).append(_expanded(words[0], found["ARG"]))
        else:
            found.setdefault(name, []).extend(word.removesuffix("/tcp") for word in words)
    return found


def _variables(text: str) -> dict[str, list[str]]:
    """What follows `ARG` or `ENV`: `A=1 B=2`, `A 1`, or just `A`."""
    assigned = {each["name"]: [each["value"].strip("\"'")] for each in _ASSIGNMENT.finditer(text)}
    words = text.split(maxsplit=1)
    if assigned or not words:
        return assigned
    return {words[0]: words[1:]}


def _expanded(image: str, arguments: dict[str, list[str]]) -> str:
    def default(variable: re.Match[str]) -> str:
        values = arguments.get(variable[1] or variable[2]) or [variable[0]]
        return values[0][:_LONGEST_IMAGE]

    return _VARIABLE.sub(default, image[:_LONGEST_IMAGE])


def cmake(text: str) -> dict[str, Any]:
    """Reads a CMake file's settings: options' defaults, variables' values, and the versions of the project and of
    CMake.
    """
    found: dict[str, Any] = {}
    for command in _CMAKE_COMMAND.finditer(text):
        name = command["name"].lower()
        matches = _CMAKE_ARGUMENT.finditer(command["arguments"])
        arguments = [match["bare"] or match["quoted"] for match in matches if match.lastgroup]
        if name == "option" and arguments:
            found.setdefault(arguments[0], []).extend(arguments[2:3] or ["OFF"])
        elif name == "set" and arguments:
            found.setdefault(arguments[0], []).extend(arguments[1:2])
        elif "VERSION" in arguments[:-1]:
            found[name] = [{"VERSION": arguments[arguments.index("VERSION") + 1]}]
    return found
