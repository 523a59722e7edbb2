"""Whatever in a text could be a path, a name in the code or a command. Most turn out to be none of these."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from mdmem.freshness.claims.prose import Sentence, passages

MOST_CHARS = 50_000  # Of a memory. Matching mentions with anchors is quadratic.

_URL = re.compile(r"\b[a-z][a-z0-9+]{1,12}://[^\s`)>\]]*|\b[\w.+-]{1,64}@[\w-]+\.[a-z]{2,}\b")
_SPAN = re.compile(r"`([^`]{1,300})`")
_PART = r"(?:[\w.@+*$~-]|\[[\w.]+\](?!\()|\(\w+\)(?=/)|\{[\w.,-]+\}|<[\w-]+>)++"
_PATH = re.compile(rf"/?{_PART}(?:[/\\]{_PART})*+/?")
_FILE_LIKE = re.compile(r"[/\\]|\w\.[A-Za-z]\w{0,11}$|^\*?\.[A-Za-z]|^[A-Z][a-z]+file$")
_NAME = re.compile(r"(?<![\w/-])[^\W\d][\w$]*+(?:(?:\.|::|#|->)[^\W\d][\w$]*+)*+(?![/-]\w)")
_WORD = re.compile(r"@?\w(?:[\w./-]*\w)?")
_DISTINCTIVE = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|^_+[A-Za-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_LABELS = (" class", " struct", " interface", " enum", " trait", " component")
_CODE_LIKE = re.compile(r"[`/_]|\w\.\w|[a-z][A-Z]|\w \d|\b(?:run|package|crate|gem|library|depend)|[a-z]file\b")
_IN_PROSE = re.compile(
    r"\b(?:(?:[Rr]un|[Uu]se|with|via) (?=(?:make|just|yarn|pnpm|npm|rake|tox) )|(?=(?:npm|pnpm|yarn|bun) run ))"
    r"(\w+(?: run| -e)? [\w:-]*\w)"
)


class Mention(NamedTuple):
    text: str
    sentence: Sentence
    start: int
    quoted: bool  # In backticks.

    @property
    def line(self) -> int:
        return self.sentence.line_at(self.start)

    @property
    def before(self) -> str:
        return self.sentence.text[max(0, self.start - 60) : self.start]

    @property
    def after(self) -> str:
        return self.sentence.text[self.start + len(self.text) :][:60]

    @property
    def is_labelled(self) -> bool:
        """As in "the Cart class"."""
        return self.text[0].isupper() and self.before.lower().endswith("the ") and self.after.startswith(_LABELS)

    @property
    def alone(self) -> bool:
        """A whole code span, or the call that one makes."""
        return self.quoted and self.before.endswith(("`", "`@", "`$")) and self.after.startswith(("`", "("))


def is_distinctive(name: str) -> bool:
    """Shaped so that it cannot be an ordinary word."""
    return bool(_DISTINCTIVE.search(name))


def parts(name: str) -> list[str]:
    return re.split(r"\.|::|#|->", name)


class Claims:
    """The mentions that a text asserts. `denied` collects the others, as each kind is looked for."""

    def __init__(self, sentences: Iterable[Sentence], files: Iterable[str] = (), folder: str = "") -> None:
        self.sentences = list(sentences)
        self.files = [Mention(path, Sentence(f"files: {path}", 0), 7, quoted=True) for path in files]
        self.denied: set[str] = set()
        self.folder = folder  # Of the document, which paths may be relative to.

    @classmethod
    def of(cls, title: str, content: str, files: Iterable[str] = (), first_line: int = 1) -> "Claims":
        """The title counts as line 0."""
        body = (sentence for passage in passages(content[:MOST_CHARS], first_line) for sentence in passage.sentences)
        return cls([Sentence(title, 0), *body], files)

    @property
    def may_refer_to_code(self) -> bool:
        """A quick look, to spare plain prose a search of history."""
        return bool(self.files) or any(
            _CODE_LIKE.search(sentence.text) or sentence.fenced for sentence in self.sentences
        )

    @cached_property
    def paths(self) -> list[Mention]:
        found = []
        for mention in self._scan(_PATH, plain_too=False):
            text = mention.text.rstrip(".")
            if "**" in text:  # Bold type, unless it is a glob.
                text = re.sub(r"^\*\*(?!/)|(?<![/*])\*\*$", "", text)
            mention = mention._replace(text=text, start=mention.start + mention.text.find(text))
            if _FILE_LIKE.search(text) or mention.alone or (mention.sentence.folder and "─" in mention.before[-3:]):
                found.append(mention)
        return self._asserted(found) + self.files

    @cached_property
    def names(self) -> list[Mention]:
        return self._asserted(
            m
            for m in self._scan(_NAME, plain_too=False)
            if m.quoted
            or is_distinctive(m.text)
            or len(parts(m.text)) > 1
            or m.after.startswith("()")
            or m.is_labelled
            or (len(m.text) > 2 and m.text.isupper())
        )

    @cached_property
    def words(self) -> list[Mention]:
        """Every word, for dependencies."""
        return [mention for mention in self._scan(_WORD) if not mention.sentence.denies(mention.start)]

    @cached_property
    def commands(self) -> list[Mention]:
        found = []
        for sentence in self.sentences:
            if sentence.fenced:
                found.append(Mention(sentence.text, sentence, 0, quoted=True))
                continue
            found += (Mention(m[1], sentence, m.start(1), quoted=True) for m in _SPAN.finditer(sentence.text))
            plain = _SPAN.sub(lambda span: " " * len(span[0]), sentence.text)
            found += (Mention(m[1], sentence, m.start(1), quoted=False) for m in _IN_PROSE.finditer(plain))
            # An unfenced command line: it starts in lower case or with a prompt, and ends with no full stop.
            lines = re.finditer(r"(?m)^[ \t]*(?:\$ )?([a-z.][^`\n]*[^`\n.:,])$", sentence.text)
            found += (Mention(m[1], sentence, m.start(1), quoted=False) for m in lines if m.start() == 0)
        return self._asserted(found)

    def _asserted(self, mentions: Iterable[Mention]) -> list[Mention]:
        asserted = []
        for mention in mentions:
            if mention.sentence.denies(mention.start):
                self.denied.add(mention.text)
            else:
                asserted.append(mention)
        return asserted

    def _scan(self, pattern: re.Pattern[str], *, plain_too: bool = True) -> Iterator[Mention]:
        """A plain word is in lower case, with no backticks, brackets or drawn tree to mark it."""
        for sentence in self.sentences:
            text = _URL.sub(lambda url: " " * len(url[0]), sentence.text)
            spans = [span.span() for span in _SPAN.finditer(text)] if "`" in text else []
            for match in pattern.finditer(text):
                start = match.start()
                while spans and spans[0][1] <= start:
                    del spans[0]
                word, quoted = match[0], bool(spans) and spans[0][0] < start
                is_plain = word.isalpha() and word.islower() and not (quoted or sentence.folder or word == "justfile")
                if plain_too or not is_plain or text.startswith("(", match.end()):
                    yield Mention(word, sentence, start, quoted)
