"""The cmdlets that rules most often guard: their aliases and parameters, and the command of sh that does the same."""

import posixpath
import re
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.syntax.shell.command import as_windows_path, distinct, forms_of, windows_forms_of, with_slashes


class Argument(NamedTuple):
    """A command's name or one of its arguments. It has several `items` if it is a list, as `a.txt, b.txt` is."""

    items: list[str]
    is_quoted: bool

    @property
    def word(self) -> str:
        """The one word that a program would be given."""
        return ",".join(self.items)


class _Cmdlet(NamedTuple):
    """A cmdlet. Each field but the first two is a list of names, with spaces between."""

    name: str
    in_sh: str  # The program that does the same, if there is one.
    aliases: str
    positional: str = ""  # The parameters that need not be named, in their order.
    with_value: str = ""  # The other parameters that take a value.
    switches: str = ""


class _Bound(NamedTuple):
    """A cmdlet's arguments: the values of each parameter, and all the words with the parameters' names in full."""

    values: dict[str, list[str]]
    words: list[str]
    unknown: list[str]  # Such as `-rf`, which is meant for the real `rm` where that is no alias.


_OF_LISTING = "LiteralPath Filter Include Exclude"
_OF_ITEMS = f"{_OF_LISTING} Credential"
_OF_CONTENT = f"{_OF_ITEMS} Encoding Stream"
_OF_SEARCH = "LiteralPath Include Exclude Encoding Context InputObject"
_OF_PROCESS = "WorkingDirectory WindowStyle Verb RedirectStandardInput RedirectStandardOutput RedirectStandardError"
CMDLETS = [
    _Cmdlet(
        "Get-Content", "cat", "cat gc type", "Path", f"{_OF_CONTENT} TotalCount Tail ReadCount Delimiter", "Raw Wait"
    ),
    _Cmdlet("Import-Csv", "cat", "ipcsv", "Path Delimiter", "LiteralPath Header Encoding"),
    _Cmdlet("Select-String", "grep", "sls", "Pattern Path", _OF_SEARCH, "CaseSensitive List"),
    _Cmdlet("Set-Content", "tee", "sc", "Path Value", _OF_CONTENT, "Force NoNewline PassThru"),
    _Cmdlet("Add-Content", "tee", "ac", "Path Value", _OF_CONTENT, "Force NoNewline PassThru"),
    _Cmdlet("Clear-Content", "truncate", "clc", "Path", f"{_OF_ITEMS} Stream", "Force"),
    _Cmdlet("Out-File", "tee", "", "FilePath Encoding", "LiteralPath Path InputObject Width", "Append Force NoNewline"),
    _Cmdlet("Tee-Object", "tee", "tee", "FilePath", "LiteralPath Path InputObject Encoding Variable", "Append"),
    _Cmdlet(
        "Export-Csv", "tee", "epcsv", "Path Delimiter", "LiteralPath InputObject Encoding UseQuotes", "Append Force"
    ),
    _Cmdlet("New-Item", "touch", "ni", "Path", "Name ItemType Value Credential", "Force"),
    _Cmdlet("Remove-Item", "rm", "del erase rd ri rm rmdir", "Path", f"{_OF_ITEMS} Stream", "Force Recurse"),
    _Cmdlet("Copy-Item", "cp", "copy cp cpi", "Path Destination", _OF_ITEMS, "Force Recurse PassThru"),
    _Cmdlet("Move-Item", "mv", "mi move mv", "Path Destination", _OF_ITEMS, "Force PassThru"),
    _Cmdlet("Rename-Item", "mv", "ren rni", "Path NewName", "LiteralPath Credential", "Force PassThru"),
    _Cmdlet(
        "Get-ChildItem", "ls", "dir gci ls", "Path Filter", f"{_OF_LISTING} Depth Attributes", "Force Recurse File"
    ),
    _Cmdlet("Get-Item", "ls", "gi", "Path", _OF_ITEMS, "Force"),
    _Cmdlet("Set-Location", "cd", "cd chdir sl", "Path", "LiteralPath StackName", "PassThru"),
    _Cmdlet("Push-Location", "pushd", "pushd", "Path", "LiteralPath StackName", "PassThru"),
    _Cmdlet("Pop-Location", "popd", "popd"),
    _Cmdlet("Get-Location", "pwd", "gl pwd"),
    _Cmdlet("Write-Output", "echo", "echo write"),
    _Cmdlet("Invoke-Expression", "", "iex", "Command"),
    _Cmdlet("Invoke-RestMethod", "", "irm", "Uri"),
    _Cmdlet("Invoke-WebRequest", "", "iwr", "Uri"),
    _Cmdlet("Stop-Process", "", "kill spps", "Id", "Name", "Force"),
    _Cmdlet("Start-Process", "", "saps start", "FilePath ArgumentList", _OF_PROCESS, "Wait"),
]
_BY_NAME = {name: cmdlet for cmdlet in CMDLETS for name in [cmdlet.name.lower(), *cmdlet.aliases.split()]}
_COMMON_WITH_VALUE = (
    "ErrorAction ErrorVariable WarningAction WarningVariable InformationAction InformationVariable ProgressAction "
    "OutVariable OutBuffer PipelineVariable"
)
_COMMON_SWITCHES = "Confirm WhatIf Verbose Debug"
_PARAMETER_ALIASES = {
    "args": "ArgumentList",
    "ea": "ErrorAction",
    "ev": "ErrorVariable",
    "first": "TotalCount",
    "head": "TotalCount",
    "last": "Tail",
    "lp": "LiteralPath",
    "ov": "OutVariable",
    "pspath": "LiteralPath",
    "target": "Value",
    "type": "ItemType",
    "wa": "WarningAction",
}
_PATH_PARAMETERS = ("Path", "LiteralPath", "FilePath")
_FILTERS = {"Filter", "Include", "Exclude"}
_OPTIONS_IN_SH = {"Recurse": "-r", "Force": "-f"}
_PARAMETER = lazy_regex(r"(?s)[-\u2013\u2014](?P<name>[A-Za-z]+)(?P<colon>:(?P<value>.*))?")  # -Path, -Path:a.txt
_NO_FILE = lazy_regex(r"[A-Za-z]{2,}:")  # Env:PATH, HKCU:\Software
_WORD_OF_ARGUMENT_LIST = r'(?>"[^"]*+"?|[^\s"])++'


def forms(arguments: list[Argument], piped_from: list[Argument]) -> list[list[str]]:
    """A command's forms, as `Command` has them. `piped_from` is the command before it in a pipeline, if any."""
    as_program = windows_forms_of([argument.word for argument in arguments])
    cmdlet = _cmdlet(arguments)
    if cmdlet is None:
        return as_program
    bound = _bind(cmdlet, arguments[1:])
    in_full = [cmdlet.name, *bound.words]
    if cmdlet.name == "Start-Process":
        return distinct([*as_program, in_full, *windows_forms_of(_started(bound))])
    if not cmdlet.in_sh or "WhatIf" in bound.values:
        return distinct([*as_program, in_full])
    paths = _paths(bound)
    if bound.values.keys() & _FILTERS:  # A wildcard then stands for only some of its files.
        paths = [path for path in paths if "*" not in path]
    elif not paths and cmdlet.in_sh != "tee":  # Those cmdlets write what is piped in, not to it.
        paths = _listed_by(piped_from)
    return distinct([*as_program, in_full, *forms_of(_in_sh(cmdlet, bound, paths))])


def _cmdlet(arguments: list[Argument]) -> _Cmdlet | None:
    name = arguments[0].word.lower() if arguments else ""
    if name.startswith("microsoft.powershell."):  # It is named with its module.
        name = name.rpartition("\\")[2]
    return _BY_NAME.get(name)


def _bind(cmdlet: _Cmdlet, arguments: list[Argument]) -> _Bound:
    """Gives each value to its parameter: first those that are named, then the others by their position."""
    bound = _Bound({}, [], [])
    with_value = f"{cmdlet.positional} {cmdlet.with_value} {_COMMON_WITH_VALUE}".split()
    unnamed: list[list[str]] = []
    waiting = ""  # The parameter whose value comes next.
    for argument in arguments:
        items = argument.items
        parameter = None if argument.is_quoted else _PARAMETER.fullmatch(items[0])
        if parameter:
            name = _full_name(cmdlet, parameter["name"])
            if not name:
                bound.unknown.append(argument.word)
                bound.words.append(argument.word)
                continue
            if (parameter["value"] or "").lower() == "$false":
                continue
            bound.words.append(f"-{name}")
            bound.values[name] = []
            waiting = name if name in with_value or parameter["colon"] else ""
            if not parameter["value"]:
                continue
            items = [parameter["value"], *items[1:]]
        bound.words.extend(items)
        if waiting:
            bound.values[waiting] = items
        else:
            unnamed.append(items)
        waiting = ""
    _bind_by_position(cmdlet, bound.values, unnamed)
    return bound


def _bind_by_position(cmdlet: _Cmdlet, values: dict[str, list[str]], unnamed: list[list[str]]) -> None:
    positional = cmdlet.positional.split()
    if len(positional) == 1:  # The real `rm` and `cat` take any number.
        unnamed = [[item for items in unnamed for item in items]]
    has_path = any(name in values for name in _PATH_PARAMETERS)
    free = [name for name in positional if name not in values and not (has_path and name in _PATH_PARAMETERS)]
    values.update(zip(free, unnamed, strict=False))


def _full_name(cmdlet: _Cmdlet, written: str) -> str:
    """The parameter that a name means, in any case and perhaps cut short. Empty if it fits none, or several."""
    start = written.lower()
    if start in _PARAMETER_ALIASES:
        return _PARAMETER_ALIASES[start]
    own = f"{cmdlet.positional} {cmdlet.with_value} {cmdlet.switches}"
    for names in (own, f"{_COMMON_WITH_VALUE} {_COMMON_SWITCHES}"):
        fitting = {name for name in names.split() if name.lower().startswith(start)}
        if fitting:
            return fitting.pop() if len(fitting) == 1 else ""
    return ""


def _paths(bound: _Bound) -> list[str]:
    paths = [path for name in _PATH_PARAMETERS for path in bound.values.get(name, [])]
    return [as_windows_path(path) for path in paths if not _NO_FILE.match(path)]


def _listed_by(arguments: list[Argument]) -> list[str]:
    """The paths of a command such as `Get-ChildItem a`. None if it is another command, or gives only some files."""
    cmdlet = _cmdlet(arguments)
    if cmdlet is None or cmdlet.in_sh != "ls":
        return []
    bound = _bind(cmdlet, arguments[1:])
    return [] if bound.values.keys() & _FILTERS else _paths(bound)


def _in_sh(cmdlet: _Cmdlet, bound: _Bound, paths: list[str]) -> list[str]:
    """The words of the command of sh that does the same to the same files."""

    def value(name: str) -> str:
        return with_slashes("".join(bound.values.get(name, [])[:1]))

    program = cmdlet.in_sh
    options = list(bound.unknown)
    if program in ("rm", "cp", "mv"):
        options += [option for name, option in _OPTIONS_IN_SH.items() if name in bound.values]
    if cmdlet.name == "Rename-Item":
        paths = [*paths, *(posixpath.join(posixpath.dirname(path), value("NewName")) for path in paths[:1])]
    elif program in ("cp", "mv"):
        paths = [*paths, as_windows_path(value("Destination") or ".")]
    elif program == "grep":
        paths = [value("Pattern").lstrip("-") or ".", *paths]  # It must not look like an option, or be missing.
    elif program == "touch":
        program = "mkdir" if value("ItemType").lower().startswith("d") else program
        paths = [posixpath.join(path, value("Name")) for path in paths or [""]] if value("Name") else paths
    elif program == "echo":
        return [program, *bound.words]
    return [program, *options, *paths]


def _started(bound: _Bound) -> list[str]:
    """The words of the command that `Start-Process` starts. It joins its list, and the program splits that anew."""
    line = " ".join(bound.values.get("ArgumentList", []))
    words = [word.replace('"', "") for word in re.findall(_WORD_OF_ARGUMENT_LIST, line)]
    return [*bound.values.get("FilePath", [])[:1], *words]
