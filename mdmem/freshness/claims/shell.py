"""Reading a command line far enough to know its program, subcommands and flags."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mdmem.freshness.claims.mentions import Claims, Mention

_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')""")
_LAUNCHER = re.compile(
    r"^(?:[$>] |\w+=\S* |(?:sudo|time|env|exec|npx|bunx|uvx|tsx|ts-node|(?:ba|z)?sh|node|ruby|php|python[\d.]*(?: -m)?"
    r"|(?:uv|poetry|pdm|pipenv|hatch|go|deno) run|(?:bundle|pnpm) exec|bun(?: run)?(?= \S+\.\w+)) )+"
)
_parsed: WeakKeyDictionary[Claims, list["Command"]] = WeakKeyDictionary()


class Command(NamedTuple):
    words: list[str]
    mention: Mention

    @property
    def subcommands(self) -> list[str]:
        """The plain words right after the program."""
        found = re.match(r"(?:[a-z][a-z0-9_:-]*(?: |$)){0,4}", " ".join(self.words[1:]))
        return found[0].split() if found else []

    @property
    def flags(self) -> list[str]:
        """Long ones only: a single letter is found in any file."""
        own = self.words[: self.words.index("--")] if "--" in self.words else self.words
        return [found[0] for word in own if (found := re.match(r"--[a-z][\w-]+", word.lstrip("[")))]


def commands(claims: Claims) -> list[Command]:
    if claims not in _parsed:
        _parsed[claims] = [command for mention in claims.commands for command in _split(mention)]
    return _parsed[claims]


def _split(mention: Mention) -> Iterator[Command]:
    line = re.sub(r"(?:^|\s)#.*", "", _QUOTED.sub('""', mention.text))
    for part in re.split(r"&&|\|\|?|;", line):
        if words := _LAUNCHER.sub("", " ".join(part.split())).split():
            yield Command([words[0].removeprefix("./"), *words[1:]], mention)
