"""One file's text, with its comments set apart and its definitions found by pattern and indentation."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from mdmem.freshness.code import languages

_LONGEST_LINE = 300  # Past this it is generated or minified, and only slows the patterns.
_CONTINUES = re.compile(r"\s*(?:[)\]}{]|end\b|where\b|(?:public|private|protected):|#\s*(?:if|else|endif))")
_GROUP = re.compile(r"\s*(?:const|var|type)\s*\($")
_OWN_ATTRIBUTE = re.compile(r"\s*(?:self|this|cls)\.")


class Definition(NamedTuple):
    name: str
    kind: str  # type, function or value
    line: int  # From 0.
    owners: tuple[str, ...]  # Innermost first.
    nested: bool  # Inside a function.


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.language = languages.of(path, text)
        self._found: dict[str, list[Definition]] = {}
        self._declared: dict[int, tuple[str, str | None, str | None] | None] = {}

    @cached_property
    def _views(self) -> tuple[str, str]:
        code, bare, position = [], [], 0
        for match in self.language.lexer.finditer(self.text):
            before, breaks = self.text[position : match.start()], "\n" * match[0].count("\n")
            is_comment = match["comment"] is not None
            code += [before, breaks if is_comment else match[0]]
            bare += [before, breaks if is_comment else f'""{breaks}']
            position = match.end()
        rest = self.text[position:]
        return "".join(code) + rest, "".join(code if self.language.is_data else bare) + rest

    @property
    def code(self) -> str:
        """Without comments. Lines keep their numbers."""
        return self._views[0]

    @property
    def bare(self) -> str:
        """Without comments or the contents of strings."""
        return self._views[1]

    @cached_property
    def _lines(self) -> list[str]:
        return self.bare.split("\n")

    def uses(self, name: str, *, in_strings: bool = True) -> bool:
        return name in self.text and has_word(self.code if in_strings else self.bare, name)

    def definitions(self, name: str) -> list[Definition]:
        if name not in self._found:
            lines = self._lines if name in self.text else ()
            found = (self._definition(number) for number, line in enumerate(lines) if name in line)
            self._found[name] = [each for each in found if each and each.name == name]
        return self._found[name]

    def all_definitions(self) -> Iterator[Definition]:
        return filter(None, map(self._definition, range(len(self._lines))))

    def span(self, definition: Definition, *, decorated: bool = False) -> str:
        """The definition's code: its line, and what is indented under it or closes it."""
        lines, first = self._lines, definition.line
        depth, last = _indent(lines[first]), first
        for number in range(first + 1, len(lines)):
            if lines[number].strip():
                closes = _CONTINUES.match(lines[number]) and (_indent(lines[number]) == depth or "#" in lines[number])
                if _indent(lines[number]) <= depth and not closes:
                    break
                last = number
        while decorated and first and lines[first - 1].lstrip().startswith(("@", "#[", "[")):
            first -= 1
        return "\n".join(self._code_lines[first : last + 1])

    @cached_property
    def _code_lines(self) -> list[str]:
        return self.code.split("\n")

    def _declaration(self, number: int) -> tuple[str, str | None, str | None] | None:
        """The kind, name and owner that one line declares."""
        if number not in self._declared:
            line = self._lines[number][:_LONGEST_LINE].rstrip()
            matches = ((kind, pattern.search(line)) for kind, pattern in self.language.patterns)
            kind, groups = next(((kind, match.groupdict()) for kind, match in matches if match), ("", {}))
            self._declared[number] = (kind, groups.get("name"), groups.get("owner")) if kind else None
        return self._declared[number]

    def _definition(self, number: int) -> Definition | None:
        kind, name, owner = self._declaration(number) or ("", None, None)
        if name is None:
            return None
        owners, nested = [owner] if owner else [], False
        is_attribute = _OWN_ATTRIBUTE.match(self._lines[number])
        for outer in self._enclosing(number):
            outer_kind, outer_name, outer_owner = self._declaration(outer) or ("", None, None)
            line = self._lines[outer].rstrip()
            is_call = line.endswith("(") and not _GROUP.match(line) and outer_kind != "type"
            if (outer_kind == "function" or is_call or line.endswith("=> {")) and not is_attribute:
                if kind == "value":
                    return None  # A local variable, a parameter or an argument.
                nested = True
            elif outer_kind != "function":
                owners += filter(None, [outer_name, outer_owner])
        return Definition(name, kind, number, tuple(owners), nested)

    def _enclosing(self, number: int) -> Iterator[int]:
        depth = _indent(self._lines[number])
        for outer in range(number - 1, -1, -1):
            if not depth:
                return
            line = self._lines[outer]
            if _indent(line) < depth and line.strip() and not _CONTINUES.match(line):
                depth = _indent(line)
                yield outer


def has_word(text: str, word: str) -> bool:
    """Like a search for `\\bword\\b`, without compiling a pattern for every word."""
    start = text.find(word)
    while start >= 0:
        around = text[start - 1 : start] if start else "", text[start + len(word) : start + len(word) + 1]
        if not any(char.isalnum() or char == "_" for char in around):
            return True
        start = text.find(word, start + 1)
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
