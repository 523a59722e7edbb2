"""Reading a line of sh, bash or zsh."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from mdmem.core.regex import lazy_regex
from mdmem.syntax.shell.command import KEYWORDS, Command, forms_of

_TOKEN = lazy_regex(
    r"""
      (?P<gap> [ \t\r]+ )
    | (?P<joined> \\\n )                                                        # A line that goes on
    | (?P<heredoc> (?<!<)<<(?!<)-?[ \t]* (?P<end> (?>'[^'\n]*'|"[^"\n]*"|[^\s;&|()<>])++ ) )  # <<'END'
    | (?P<redirect> (?:(?<![^\s;&|(`])\d{1,3}|&)? (?:>[>|&]?|<<<|<&?) (?!\() )  # >  2>>  &>  <
    | (?P<open> [$<>]?\( )                                                      # (  $(  <(
    | (?P<close> \) )
    | (?P<tick> ` )
    | (?P<separator> &&|\|\||[;&|\n] )
    | (?P<comment> (?<![^\s;&|(]) (?<![^\\]\\[ ]) \#[^\n]* )                    # Only at the start of a word
    | \$' (?P<with_escapes> (?>[^'\\]|\\.)*+ ) '?                               # $'it\'s'
    | ' (?P<single> [^']* ) '?
    | (?P<quote> \$?" )
    | \\ (?P<escaped> . )
    | (?P<plain> [^\s"'`\\;&|()<>$]+ | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_TOKEN_IN_DOUBLE_QUOTES = lazy_regex(
    r"""
      (?P<quote> " )
    | (?P<open> \$\( )
    | (?P<tick> ` )
    | (?P<joined> \\\n )
    | \\ (?P<escaped> ["\\$`] )
    | (?P<plain> [^"\\$`]+ | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_SUBSTITUTION = r"\\.|\$\(([^()]*)\)|`([^`]*)`"  # $(date) or `date`. An escape is matched only to be passed over.
_DEEPEST_SUBSHELL = 20  # Deeper ones are still read, but share a working folder.


class _Level:
    """The command that is being read at one level of brackets. `closer` is the kind of token that ends the level."""

    def __init__(self, closer: str = "", depth: int = 0) -> None:
        self.closer = closer
        self.depth = depth
        self.in_double_quotes = False
        self.in_case = False
        self.redirect = ""  # The operator that is waiting for the next word.
        self._word: list[str] = []  # Its pieces so far.
        self._word_is_quoted = False
        self._start_command()

    def add(self, text: str, *, is_quoted: bool = False) -> None:
        """Add a piece to the word that is being read."""
        if not self._word:
            self._word_is_quoted = is_quoted
        self._word.append(text)

    def end_word(self) -> None:
        """File the word that was being read as an argument, or as the file of a redirection."""
        if not self._word:
            return
        word = "".join(self._word)
        if not self.redirect:
            self._words.append(word)
        elif not self.redirect.endswith(("&", "<<<")):  # Those take a descriptor or a text.
            files = self._written if ">" in self.redirect else self._read
            files.append(word)
        if self._word_is_quoted:
            self._quoted.add(word)
        if self._words[-1:] in (["case"], ["esac"]) and KEYWORDS.issuperset(self._words[-5:-1]):
            self.in_case = self._words[-1] == "case"
        self._word = []
        self.redirect = ""

    def is_closed_by(self, kind: str) -> bool:
        """Whether a token of this kind ends the level. Within `case`, a bracket only ends a pattern."""
        if kind != self.closer:
            return False
        self.end_word()  # It may be `esac`.
        return kind == "tick" or not self.in_case

    def end_command(self, then: str = "") -> list[Command]:
        """The command that was being read, unless it is empty."""
        self.end_word()
        ended = []
        if self._words or self._written:
            ended.append(Command(forms_of(self._words), self._written, self._read, self._quoted, then, self.depth))
        self._start_command()
        return ended

    def _start_command(self) -> None:
        self._words: list[str] = []
        self._written: list[str] = []
        self._read: list[str] = []
        self._quoted: set[str] = set()


def split(line: str, depth: int) -> Iterator[Command]:
    """The commands that are written out in a line, each as soon as it ends."""
    levels = [_Level(depth=depth)]
    heredocs: list[str] = []  # The end words of those whose text starts on the next line.
    position = 0
    while True:
        level = levels[-1]
        grammar = _TOKEN_IN_DOUBLE_QUOTES if level.in_double_quotes else _TOKEN
        token = grammar.match(line, position)
        if token is None:
            break
        kind = token.lastgroup or ""
        position = token.end()
        if level.is_closed_by(kind):
            yield from levels.pop().end_command()
        elif kind in ("open", "tick"):
            # A command begins after `name()`, and after a pattern of `case`.
            if token[0] == "(" and (level.in_case or line.startswith(")", position)):
                yield from level.end_command()
            closer = "close" if kind == "open" else "tick"
            levels.append(_Level(closer, min(level.depth + 1, _DEEPEST_SUBSHELL)))
        elif kind in ("separator", "close"):
            yield from level.end_command(then=token[0])
            while heredocs and token[0] == "\n":
                position, substitutions = _after_heredoc(line, position, heredocs.pop(0))
                yield from (command for script in substitutions for command in split(script, level.depth + 1))
        else:
            _read_within_command(level, token, heredocs)
    for level in levels:
        yield from level.end_command()


def _read_within_command(level: _Level, token: re.Match[str], heredocs: list[str]) -> None:
    """Take in a token that neither starts nor ends a command."""
    match token.lastgroup:
        case "plain" | "escaped" as kind:
            level.add(token[kind])
        case "single" | "with_escapes" as kind:
            level.add(token[kind], is_quoted=True)
        case "quote":
            level.in_double_quotes = not level.in_double_quotes
            level.add("", is_quoted=True)
        case "gap" | "comment":
            level.end_word()
        case "redirect":
            level.end_word()
            level.redirect = token["redirect"]
        case "heredoc":
            level.end_word()
            heredocs.append(token["end"])


def _after_heredoc(script: str, start: int, end_word: str) -> tuple[int, list[str]]:
    """Where the script goes on after a heredoc, and the commands that the heredoc substitutes into its text."""
    bare_word = re.sub(r"""['"\\]""", "", end_word)
    end_lines = _places_of_lines(script).get(bare_word, [])
    following = bisect_left(end_lines, (start, 0))
    if following == len(end_lines):
        return start, []  # With no end line it was no heredoc: `$((1<<2))`.
    text_end, heredoc_end = end_lines[following]
    if bare_word != end_word:
        return heredoc_end, []  # Quoting the end word turns substitution off.
    substitutions = re.findall(_SUBSTITUTION, script[start:text_end])
    return heredoc_end, [bracketed or ticked for bracketed, ticked in substitutions]


@lru_cache(maxsize=1)
def _places_of_lines(script: str) -> dict[str, list[tuple[int, int]]]:
    """The start and end of each line, by its text, so that a script is not searched again for every `<<`."""
    places: dict[str, list[tuple[int, int]]] = {}
    for line in re.finditer(r"(?m)^.*", script):
        text = line[0].lstrip(" \t").removesuffix("\r")
        places.setdefault(text, []).append(line.span())
    return places
