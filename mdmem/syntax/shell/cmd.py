"""Reading a line of cmd.exe, as it is given to `cmd /c`."""

import posixpath
import re
from collections.abc import Iterator

from mdmem.core.regex import lazy_regex
from mdmem.syntax.shell.command import Command, as_windows_path, distinct, windows_forms_of

_TOKEN = lazy_regex(
    r"""
      (?P<descriptors> \d?>&\d )                       # 2>&1
    | (?P<redirect> \d?>>? | < )
    | (?P<separator> &&|\|\||[&|\n()] )
    | (?P<word> (?> "[^"\n]*+"? | \^. | [^\s"&|()<>] )++ )
    """,
    re.VERBOSE,
)
_QUOTING = lazy_regex(r'"([^"]*)"?|\^(.)')
_SWITCHES = lazy_regex(r"(?:/-?[a-zA-Z](?::[^/]*)?)+")  # /q, /s/q, /a:h
# What stands before a command that it runs. `for %f in (*.sql) do` has been cut at its brackets.
_LEAD_IN = lazy_regex(r"(?i)(?>@?(?:call|do|else|if(?: /i)?(?: not)? (?:(?:exist|defined) [^ ]+|[^ =]+==[^ ]+)) )*+")
_IN_SH = {
    "cd": "cd",
    "chdir": "cd",
    "copy": "cp",
    "del": "rm",
    "dir": "ls",
    "erase": "rm",
    "move": "mv",
    "rd": "rm",
    "ren": "mv",
    "rename": "mv",
    "rmdir": "rm",
    "type": "cat",
    "xcopy": "cp",
}
_RM_OPTIONS = {"/s": "-r", "/f": "-f", "/q": "-f"}


def split(line: str, depth: int) -> Iterator[Command]:
    """The commands that are written out in a line."""
    words: list[str] = []
    written: list[str] = []
    read: list[str] = []
    quoted: set[str] = set()
    receiver = words  # Of the next word.
    for token in _TOKEN.finditer(f"{line}\n"):
        if token["redirect"]:
            receiver = read if token[0] == "<" else written
        elif token["word"]:
            word = _QUOTING.sub(r"\1\2", token[0])
            if token[0].startswith('"'):
                quoted.add(word)
            receiver.append(word if receiver is words else as_windows_path(word))
            receiver = words
        elif token["separator"]:
            if words or written:
                yield Command(_forms(words), written, read, quoted, token[0].strip(), depth)
            words, written, read, quoted = [], [], [], set()
            receiver = words


def _forms(words: list[str]) -> list[list[str]]:
    forms = windows_forms_of(_without_lead_in(words))
    return distinct([words, *forms, _in_sh(forms[-1])])


def _without_lead_in(words: list[str]) -> list[str]:
    """The words without `@`, `call` or `if exist x` before them."""
    lead_in = _LEAD_IN.match(" ".join(word.replace(" ", "_") for word in words))
    rest = words[lead_in[0].count(" ") :] if lead_in else words
    return [program.removeprefix("@") for program in rest[:1]] + rest[1:]


def _in_sh(words: list[str]) -> list[str]:
    """A command of cmd's own as sh would have it. Any other is given back as it is."""
    if not words or words[0] not in _IN_SH:
        return words
    program, *arguments = words
    switches = "".join(filter(_SWITCHES.fullmatch, arguments)).lower()
    files = [as_windows_path(word) for word in arguments if not _SWITCHES.fullmatch(word)]
    if program in ("ren", "rename") and len(files) == 2:  # The new name is in the same folder.
        files[1] = posixpath.join(posixpath.dirname(files[0]), files[1])
    if _IN_SH[program] == "rm":
        return ["rm", *dict.fromkeys(option for switch, option in _RM_OPTIONS.items() if switch in switches), *files]
    return [_IN_SH[program], *files]
