"""Reading a line of PowerShell.

A statement is a command or an expression, by how it starts, and each has its own grammar. Expressions are read only for
their brackets, strings and redirections, and for the places where a command may begin.
"""

import re
from collections.abc import Iterator
from typing import Literal

from mdmem.core.regex import lazy_regex
from mdmem.syntax.shell import cmdlets
from mdmem.syntax.shell.cmdlets import Argument
from mdmem.syntax.shell.command import Command, as_windows_path

# PowerShell takes typographic quotation marks for plain ones.
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e", "''''\"\"\"")
_COMPUTED = "$()"  # Stands in a word for whatever brackets would give.
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_START = lazy_regex(
    r"""
      (?P<gap> \s+ | `\r?\n | \#[^\n]* | <\#.*?(?:\#>|\Z) | :\w+(?=\s) )            # The last is a loop's label
    | (?P<call> &(?!&) | \.(?=[\s'"$({]) )
    | (?P<keyword> [a-zA-Z]++ ) (?=[\s({;})]|\Z)
    | (?P<expression> (?= [-+!,$@'"({\[] | \.?\d[\d.]*+(?:[kKmMgG][bB])?(?![\w\\]) | 0x ) )
    """,
    re.VERBOSE | re.DOTALL,
)
# These are tokens only where no word has begun.
_BETWEEN_WORDS = lazy_regex(
    r"""
      (?P<gap> \#[^\n]* | <\#.*?(?:\#>|\Z) | [*\d]>&\d )
    | (?P<redirect> [*\d]?>>? )
    | @'[ \t]*\r?\n (?P<here_string> .*? ) (?:\r?\n'@|(?<=\n)'@|\Z)
    | (?P<open_string> @"[ \t]*\r?\n )
    | (?P<open> @[({] )
    | --%(?=\s) (?P<verbatim> [^\n|]* )
    """,
    re.VERBOSE | re.DOTALL,
)
_ANYWHERE = lazy_regex(
    r"""
      (?P<gap> [^\S\n]+ | `\r?\n )
    | (?P<separator> && | \|\| | [;|&] | \n(?:\s*+(?:\|(?!\|))?) )                  # A pipe may begin the next line
    | (?P<open> \$?\( | \{ )
    | (?P<close> [)}] )
    | (?P<comma> ,\s* )
    | ' (?P<single> (?>[^']|'')*+ ) '?
    | (?P<open_string> " )
    | ` (?P<escaped> . )
    | (?P<plain> \$\{[^}]*\}? | \$[\w:?]+ )                                         # A variable
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_COMMAND = lazy_regex(r"""(?P<plain>[^\s;|&(){},'"`$]+|.)""", re.DOTALL)
_IN_EXPRESSION = lazy_regex(
    r"""
      (?P<assignment> = | in\b )                                                    # Also `foreach ($x in ...)`
    | (?P<attribute> \[[\w.]++[ ]?\( )                                              # [Parameter(Mandatory)]
    | (?i: \[(?:system\.)?io\.file\]::(?P<method>read|write|append|delete)\w*
          (?=\(\s*['"](?P<file>[^'"\n]++)['"]\s*[,)]) )
    | (?P<other> [-.:]?\w+ | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_STRING = lazy_regex(
    r"""
      (?P<open> \$\( )
    | ` (?P<escaped> . )
    | (?P<here_end> (?:\r?\n|(?<=\n))"@ )
    | (?P<quotes> ""? )
    | (?P<plain> [^"`$\r\n]+ | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_STRING = r"""'[^'\n]*+'|"[^"`(\n]*+\""""
_STRINGS_IN_BRACKETS = lazy_regex(rf"@?\(\s*+(?:{_STRING})(?>\s*+,\s*+(?:{_STRING}))*+\s*+\)(?![.\[])")  # @('a', 'b')
_MEMBER = lazy_regex(r"""\.[\w'"]|\[|::""")  # As after `(Get-Item a)` in `(Get-Item a).Length`.

_BEFORE_A_COMMAND = frozenset(["return", "throw", "exit"])
_BEFORE_KEYS = frozenset(["switch", "class", "enum"])  # In their braces, as in a table's, a word is no command.
_KEYWORDS = _BEFORE_KEYS | {
    *("if", "elseif", "else", "for", "foreach", "while", "do", "until", "break", "continue"),
    *("try", "catch", "finally", "trap", "function", "filter", "param", "begin", "process", "end", "using"),
}

_Mode = Literal["start", "command", "expression"]


class _Level:
    """The statement that is being read at one level of brackets."""

    def __init__(self, depth: int, *, has_keys: bool = False) -> None:
        self.depth = depth
        self.has_keys = has_keys  # Whether its statements start with a key, as in `@{ Name = 'a' }`.
        self.keyword = ""  # The one whose block is still to come.
        self.string = ""  # The opening of the double-quoted string that is being read.
        self.is_redirected = False  # Whether the next word is the file of a redirection.
        self.is_piped = False
        self.pieces: list[str] = []  # Of the word that is being read.
        self._word_is_quoted = False
        self._is_in_list = False
        self._piped_from: list[Argument] = []
        self._start_statement()

    @property
    def takes_words(self) -> bool:
        """Whether what comes next is read as a command's arguments are."""
        return self.mode == "command" or self.is_redirected

    def add(self, text: str, *, is_quoted: bool = False) -> None:
        """Add a piece to the word that is being read. An expression has no words."""
        if not self.takes_words:
            return
        if not self.pieces:
            self._word_is_quoted = is_quoted
        self.pieces.append(text)

    def end_word(self) -> None:
        """File the word that was being read as an argument, an item of a list, or the file of a redirection."""
        if not self.pieces:
            return
        word = "".join(self.pieces)
        if self.is_redirected:
            self._written.append(as_windows_path(word))
        elif self._is_in_list and self._arguments:
            self._arguments[-1].items.append(word)
        else:
            self._arguments.append(Argument([word], self._word_is_quoted))
        self.pieces = []
        self.is_redirected = self._is_in_list = False

    def end_item(self) -> None:
        """End a word at a comma, so that the next one joins its list."""
        self.end_word()
        self._is_in_list = self.mode == "command"

    def is_whole_value(self) -> bool:
        """Whether the word so far began with a string or a bracket. Text after one is a new word."""
        return self._word_is_quoted or self.pieces[:1] == [_COMPUTED]

    def end_statement(self, then: str = "") -> list[Command]:
        """The command that was being read, or an expression's redirections. Empty if there is neither."""
        self.end_word()
        ended = []
        if self._arguments or self._written:
            quoted = {argument.word for argument in self._arguments if argument.is_quoted}
            forms = cmdlets.forms(self._arguments, self._piped_from)
            ended.append(Command(forms, self._written, [], quoted, then, self.depth))
        self.is_piped = then == "|"
        self._piped_from = self._arguments if self.is_piped else []
        self._start_statement()
        return ended

    def _start_statement(self) -> None:
        self.mode: _Mode = "expression" if self.has_keys and not self.is_piped else "start"
        self.is_redirected = self._is_in_list = False
        self._arguments: list[Argument] = []
        self._written: list[str] = []


class _Reader:
    """A line, and how far it has been read."""

    def __init__(self, line: str, depth: int) -> None:
        self._line = line
        self._plain_line = line if line.isascii() else line.translate(_PLAIN_QUOTES)  # What the grammars are tried on.
        self._position = 0
        self._levels = [_Level(depth)]

    def commands(self) -> Iterator[Command]:
        """Each command as soon as it ends."""
        while self._position < len(self._line):
            level = self._levels[-1]
            if level.string:
                self._read_in_string(level)
            elif level.mode == "start":
                self._read_start(level)
            else:
                yield from self._read_in_statement(level)
        for level in reversed(self._levels):
            yield from level.end_statement()

    def _read_start(self, level: _Level) -> None:
        """Find out what kind of statement begins here."""
        token = _START.match(self._plain_line, self._position)
        kind = token.lastgroup if token else ""
        word = token[0].lower() if token and not level.is_piped else ""  # After a pipe, `foreach` is a cmdlet.
        if kind != "gap" and not self._line.startswith("{", self._position):
            level.keyword = word if word in _KEYWORDS else ""
        if token is None or (kind == "keyword" and not level.keyword and word not in _BEFORE_A_COMMAND):
            level.mode = "command"
            return
        self._position = token.end()
        if kind == "call":
            level.mode = "command"
        elif kind == "expression" or (kind == "keyword" and level.keyword):
            level.mode = "expression"

    def _read_in_statement(self, level: _Level) -> list[Command]:
        """Take in the next token of a command or an expression, and give any command that it ends."""
        if level.mode == "command" and not level.pieces and self._read_strings_in_brackets(level):
            return []
        last_resort = _IN_COMMAND if level.takes_words else _IN_EXPRESSION
        token = (
            self._take(_ANYWHERE, last_resort) if level.pieces else self._take(_BETWEEN_WORDS, _ANYWHERE, last_resort)
        )
        match token.lastgroup:
            case "separator":
                return level.end_statement(then="|" if token[0].strip() == "|" else token[0].strip() or "\n")
            case "close":
                return self._close()
            case "file":
                files = [as_windows_path(self._text(token, "file"))]
                written, read = ([], files) if token["method"].lower() == "read" else (files, [])
                return [Command([[]], written, read, set(), "", level.depth)]
            case "open" | "attribute":
                self._open(level, token[0])
            case "assignment":
                level.mode = "start"
            case "redirect":
                level.is_redirected = True
            case _:
                self._read_in_word(level, token)
        return []

    def _read_strings_in_brackets(self, level: _Level) -> bool:
        """Take in an argument such as `@('a', 'b')` as the list that it is, and say whether there was one."""
        found = _STRINGS_IN_BRACKETS.match(self._line, self._position)
        if found is None:
            return False
        for number, string in enumerate(re.findall(_STRING, found[0])):
            if number:
                level.end_item()
            level.add(string[1:-1], is_quoted=True)
        level.end_word()
        self._position = found.end()
        return True

    def _read_in_word(self, level: _Level, token: re.Match[str]) -> None:
        """Take in a token that neither starts nor ends a statement."""
        match token.lastgroup:
            case "plain":
                level.add(self._text(token, 0))
            case "escaped":
                level.add(_ESCAPES.get(token["escaped"], token["escaped"]) if level.pieces else token["escaped"])
            case "single" | "here_string" as kind:
                text = self._text(token, kind)
                level.add(text.replace("''", "'") if kind == "single" else text, is_quoted=True)
                self._after_value(level)
            case "open_string":
                level.string = token[0]
                level.add("", is_quoted=True)
            case "verbatim":
                for word in self._text(token, "verbatim").split():
                    level.add(word.strip('"'))
                    level.end_word()
            case "comma":
                level.end_item()
            case "gap":
                level.end_word()

    def _read_in_string(self, level: _Level) -> None:
        """Take in the next token between double quotes."""
        token = self._take(_IN_STRING)
        is_here_string = level.string != '"'
        if token.lastgroup == "here_end" and not is_here_string:  # It is a line break, and the plain end.
            level.add(token[0][:-2])
            self._position -= 1
        if token.lastgroup == "here_end" or (token[0] == '"' and not is_here_string):
            level.string = ""
            self._after_value(level)
        elif token.lastgroup == "open":
            self._open(level, token[0])
        elif token.lastgroup == "escaped":
            level.add(_ESCAPES.get(token["escaped"], token["escaped"]))
        else:
            level.add('"' if token[0] == '""' and not is_here_string else self._text(token, 0))

    def _open(self, level: _Level, bracket: str) -> None:
        is_method_call = bracket == "(" and (level.is_whole_value() or "".join(level.pieces[:1]).startswith("$"))
        is_parameters_value = "".join(level.pieces[-1:]).endswith(":")  # -Force:($a -eq 1)
        if bracket != "$(" and not is_method_call and not is_parameters_value:
            level.end_word()
        level.add(_COMPUTED)
        has_keys = bracket.startswith(("@{", "[")) or (bracket == "{" and level.keyword in _BEFORE_KEYS)
        if level.keyword and bracket == ("(" if level.keyword == "param" else "{"):
            level.keyword = ""
            if not level.has_keys:
                level.mode = "start"  # Another statement may follow the closing bracket at once.
        # Brackets start no process, so they share the working folder.
        self._levels.append(_Level(level.depth, has_keys=has_keys))

    def _close(self) -> list[Command]:
        ended = self._levels[-1].end_statement()
        if len(self._levels) > 1:
            self._levels.pop()
            if not self._levels[-1].string:
                self._after_value(self._levels[-1])
        return ended

    def _after_value(self, level: _Level) -> None:
        """End the word at a closing quote or bracket, if it began with the opening one: `"a"b` is two words."""
        if level.is_whole_value() and not _MEMBER.match(self._plain_line, self._position):
            level.end_word()

    def _take(self, *grammars: re.Pattern[str]) -> re.Match[str]:
        """Move past the next token of the first grammar that has one. The last must take any character."""
        token = next(filter(None, (grammar.match(self._plain_line, self._position) for grammar in grammars)))
        self._position = token.end()
        return token

    def _text(self, token: re.Match[str], group: str | int) -> str:
        """A part of a token as it was written."""
        return self._line[token.start(group) : token.end(group)]


def split(line: str, depth: int) -> Iterator[Command]:
    """The commands that are written out in a line, each as soon as it ends."""
    return _Reader(line, depth).commands()
