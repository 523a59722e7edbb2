"""One file's text, with its comments set apart and its definitions found by pattern and indentation."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from mdmem.freshness.code import languages

_LONGEST_LINE = 300  # Past this it is generated or minified, and only slows the patterns.
_CONTINUES = re.compile(r"\s*(?:[)\]}{>]|end\b|where\b|(?:public|private|protected):|#\s*(?:if|else|endif))")
_GROUP = re.compile(r"\s*(?:const|var|type)\s*\($")
_OWN_ATTRIBUTE = re.compile(r"\s*(?:self|this|cls)\.")
_WORD_CHARACTER = re.compile(r"\w")

Declared = tuple[str, str | None, str | None]  # What one line declares: a kind, a name and an owner.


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
        self._declared: dict[int, Declared | None] = {}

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
            # Most files only use a name. Trying its lines alone spares taking the whole file apart.
            likely = (number for number, line in self._lines_with(name) if self._may_declare(line, name))
            self._found[name] = [each for each in map(self._definition, likely) if each and each.name == name]
        return self._found[name]

    def _lines_with(self, name: str) -> Iterator[tuple[int, str]]:
        text, number, start = self.text, 0, 0
        for position in occurrences(text, name):
            if position >= start:
                number += text.count("\n", start, position)
                end = text.find("\n", position) % (len(text) + 1)
                yield number, text[text.rfind("\n", 0, position) + 1 : end]
                start = end

    def _may_declare(self, line: str, name: str) -> bool:
        if not self.language.is_data:
            line = self.language.lexer.sub(lambda match: "" if match["comment"] else '""', line[:_LONGEST_LINE])
        declared = self._declares(line)
        return declared is not None and declared[1] == name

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

    def _declaration(self, number: int) -> Declared | None:
        if number not in self._declared:
            self._declared[number] = self._declares(self._lines[number])
        return self._declared[number]

    def _declares(self, line: str) -> Declared | None:
        line = line[:_LONGEST_LINE].rstrip()
        for kind, pattern in self.language.patterns:
            if match := pattern.search(line):
                groups = match.groupdict()
                return kind, groups.get("name"), groups.get("owner")
        return None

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
                if outer_kind == "type" and outer_name is None and "{" not in line:  # A wrapped Rust `impl`.
                    owners += re.findall(r"\b[A-Z]\w+", " ".join(self._lines[outer : outer + 8]).partition("{")[0])
        return Definition(name, kind, number, tuple(owners), nested)

    def _enclosing(self, number: int) -> Iterator[int]:
        while self._lines[number][:1] in (" ", "\t") and (number := self._parents[number]) >= 0:
            yield number

    @cached_property
    def _parents(self) -> list[int]:
        """For each line, the nearest one above it that is indented less, or -1."""
        parents, stack = [], [(-1, -1)]
        for number, line in enumerate(self._lines):
            depth = _indent(line)
            if depth == len(line) or _CONTINUES.match(line):
                parents.append(-1)
                continue
            while stack[-1][0] >= depth:
                stack.pop()
            parents.append(stack[-1][1])
            stack.append((depth, number))
        return parents


def occurrences(text: str, word: str) -> Iterator[int]:
    """Like a search for `\\bword\\b`, without compiling a pattern for every word."""
    start = text.find(word) if word else -1
    while start >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(word) : start + len(word) + 1]
        if not _WORD_CHARACTER.search(around):
            yield start
        start = text.find(word, start + 1)


def has_word(text: str, word: str) -> bool:
    return next(occurrences(text, word), None) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
