"""Whatever in a text could be a path, a name in the code or a command. Most turn out to be none of these."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims.prose import passages
from mdmem.freshness.claims.sentences import Sentence, Setting
from mdmem.freshness.claims.wording import UNSPACED

MOST_CHARS = 50_000  # Of a memory. Matching mentions with anchors is quadratic.

_NEARBY = 60  # Characters on each side of a mention.
_FILES_LABEL = "files: "

_URL = lazy_regex(r"\b[a-z][a-z0-9+]{1,12}://[^\s`)>\]]*|\b[\w.+-]{1,64}@[\w-]+\.[a-z]{2,}\b")  # Or an e-mail address
_SPAN = lazy_regex(r"`([^`]{1,300})`")
# Words that run into a name, as in 在auth.py里. Those in backticks, or in a path such as docs/设计.md, are kept.
_UNSPACED_WORDS = lazy_regex(rf"(?P<kept>`[^`]{{1,300}}`|/[\d_-]*[{UNSPACED}]++(?=\.[a-z]|/))|[{UNSPACED}]+")

# One name of a path: auth.py, [slug], (group), {a,b}.ts, <name>, a%20b.md
_PART = r"(?>[\w.@+*$~-]|%20|\[[\w.]+\](?!\()|\(\w+\)(?=/)|\{[\w.,-]+\}|<[\w-]+>)++"
_PATH = lazy_regex(rf"/?{_PART}(?>[/\\]{_PART})*+/?")
_FILE_LIKE = lazy_regex(r"[/\\]|\w\.[A-Za-z]\w{0,11}$|^\*?\.[A-Za-z]|^[A-Z][a-z]+file$")  # a/b, a.py, .env, Makefile
_BOLD_MARKS = lazy_regex(r"^\*\*(?!/)|(?<![/*])\*\*$")  # But not those of a glob.
_TAKES_A_FOLDER = lazy_regex(r"(?<![\w-])(?:cd|pushd|pytest|dotnet (?:test|build)|-C|--(?:project|prefix|cwd)) $")
_COMMAND_SO_FAR = lazy_regex(
    r"\s*(?:\$ )?(?!import |from |using |package |//)[a-z./][\w./-]*(?: [^#\"'(]*)?[ =]"
)  # `ruff check `

# a_b, A.b or a::b, but no part of a path. In `A.b/2`, the number is that of its arguments.
_NAME = lazy_regex(r"(?<![\w/-])[^\W\d][\w$]*+(?>(?:\.|::|#|->)[^\W\d][\w$]*+)*+(?:(?=/\d`)|(?![/-]\w))")
_NAME_SEPARATOR = lazy_regex(r"\.|::|#|->")
_FILE_OF_A_TEST = lazy_regex(r"(?:\w+\.)?(?:py|rs|rb|go|php|[jt]sx?)::")  # In tests/test_a.py::test_b
_DISTINCTIVE = lazy_regex(r"[A-Za-z0-9]_+[A-Za-z0-9]|^_+[A-Za-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")  # a_b, _a, aB
_LABELS = (" class", " struct", " interface", " enum", " trait", " component")
_WORD = lazy_regex(r"@?\w(?:[\w./-]*\w)?")
_CODE_LIKE = lazy_regex(r"[`/_]|\w\.\w|[a-z][A-Z]|\w \d|\b(?:run|package|crate|gem|library|depend)|[a-z]file\b")

# "Run make lint", "npm run build"
_COMMAND_IN_PROSE = lazy_regex(
    r"\b(?:(?:[Rr]un|[Uu]se|with|via) (?=(?:make|just|yarn|pnpm|npm|rake|tox) )|(?=(?:npm|pnpm|yarn|bun) run ))"
    r"(\w+(?: run| -e)? [\w:-]*\w)"
)
# A command that is not fenced starts in lower case or with a prompt, and ends with no full stop.
_COMMAND_LINE = lazy_regex(r"[ \t]*(?:\$ )?([a-z.][^`\n]*[^`\n.:,])$", re.MULTILINE)


class Mention(NamedTuple):
    """A piece of a sentence that may refer to code, such as a path or a name, with its offset in that sentence."""

    text: str
    sentence: Sentence
    start: int
    quoted: bool  # In backticks.

    @property
    def line(self) -> int:
        """The number of the text's line on which the mention starts."""
        return self.sentence.line_at(self.start)

    @property
    def before(self) -> str:
        """The text just before the mention in its sentence, up to a fixed length."""
        return self.sentence.text[max(0, self.start - _NEARBY) : self.start]

    @property
    def after(self) -> str:
        """The text just after the mention in its sentence, up to a fixed length."""
        end = self.start + len(self.text)
        return self.sentence.text[end : end + _NEARBY]

    @property
    def is_labelled(self) -> bool:
        """Whether the sentence calls the mention a type, as in "the Cart class"."""
        return self.text[0].isupper() and self.before.lower().endswith("the ") and self.after.startswith(_LABELS)

    @property
    def alone(self) -> bool:
        """Whether the mention fills its backticks, apart from a call's arguments or a leading `@` or `$`.

        True of "load" in `load` and `load(path)`, but not in `x = load`.
        """
        return self.quoted and self.before.endswith(("`", "`@", "`$")) and self.after.startswith(("`", "("))

    @property
    def is_drawn(self) -> bool:
        """Whether the mention is a file or folder in a directory tree that the text draws, as with `├── app.py`."""
        return self.sentence.entry is not None and self.sentence.entry.start == self.start

    @property
    def is_link(self) -> bool:
        """Whether it is the target of a Markdown link."""
        return self.before.endswith("](") and not (self.quoted or self.sentence.fenced)

    @property
    def is_argument(self) -> bool:
        """Whether the mention is an argument in a command line, as "app.py" is in `python app.py`."""
        if self.sentence.entry or not (self.quoted or self.sentence.fenced):
            return False
        return bool(_COMMAND_SO_FAR.fullmatch(self.before.rpartition("`")[2]))

    @property
    def is_folder_argument(self) -> bool:
        """Whether it stands where a command takes a folder, as in `cd web`."""
        return (self.quoted or self.sentence.fenced) and bool(_TAKES_A_FOLDER.search(self.before))


def is_distinctive(name: str) -> bool:
    """Whether a name is spelled so that it cannot be an ordinary word, as `max_retries` is."""
    return bool(_DISTINCTIVE.search(name))


def parts(name: str) -> list[str]:
    """The names that make up a qualified one, such as `Session.load` or `walk::scan`."""
    return _NAME_SEPARATOR.split(name)


class Claims:
    """The sentences of a text, and the paths, names and commands in them that may be checked against code.

    What the text denies ("we removed X") is left out. `denied` collects what it rejects throughout, and fills as
    `paths`, `names` and `commands` are first read.
    """

    def __init__(self, sentences: Iterable[Sentence], files: Iterable[str] = (), folder: str = "") -> None:
        self.sentences = list(sentences)
        self.files = [Mention(path, Sentence(_FILES_LABEL + path, 0), len(_FILES_LABEL), quoted=True) for path in files]
        self.denied: set[str] = set()
        self.folder = folder  # Of the document, which paths may be relative to.

    @classmethod
    def of(cls, title: str, content: str, files: Iterable[str] = (), first_line: int = 1) -> "Claims":
        """The claims of a memory. Its title counts as line 0."""
        body = []
        for passage in passages(content[:MOST_CHARS], first_line, title):
            body += passage.sentences
        setting = Setting(tongue=body[0].setting.tongue) if body else Setting()
        return cls([Sentence(title, 0, setting=setting), *body], files)

    @property
    def may_refer_to_code(self) -> bool:
        """Whether anything in the text looks like code. This cheap test spares plain prose a search of history."""
        if self.files:
            return True
        return any(sentence.fenced or _CODE_LIKE.search(sentence.text) for sentence in self.sentences)

    @cached_property
    def paths(self) -> list[Mention]:
        """The mentions that could be a file, a folder or a glob, with the items of the memory's `files` list."""
        candidates = map(_without_punctuation, self._scan(_PATH))
        return self._asserted(filter(_could_be_path, candidates)) + self.files

    @cached_property
    def names(self) -> list[Mention]:
        """The mentions that could be a name in the code, such as that of a function or a constant."""
        candidates = map(_without_file, self._scan(_NAME))
        return self._asserted(filter(_could_be_name, candidates))

    @cached_property
    def words(self) -> list[Mention]:
        """Every word that the text does not deny. Any of them could be the name of a dependency."""
        return [mention for mention in self._scan(_WORD) if not mention.sentence.denies(mention.start)]

    @cached_property
    def commands(self) -> list[Mention]:
        """The mentions that could be a command line."""
        return self._asserted(mention for sentence in self.sentences for mention in _commands(sentence))

    def _asserted(self, mentions: Iterable[Mention]) -> list[Mention]:
        asserted = []
        for mention in mentions:
            if mention.sentence.rejects(mention.start):
                self.denied.add(mention.text)
            elif not mention.sentence.denies(mention.start):
                asserted.append(mention)
        return asserted

    def _scan(self, pattern: re.Pattern[str]) -> Iterator[Mention]:
        for sentence in self.sentences:
            text = _URL.sub(_blank, _spaced(sentence.text))
            spans = _SPAN.finditer(text)
            span = next(spans, None)
            for match in pattern.finditer(text):
                while span and span.end() <= match.start():
                    span = next(spans, None)
                is_quoted = span is not None and span.start() < match.start()
                yield Mention(match[0], sentence, match.start(), is_quoted)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _spaced(text: str) -> str:
    """The text with spaces in place of the words of scripts that use none."""
    if text.isascii():
        return text
    return _UNSPACED_WORDS.sub(lambda words: words["kept"] or _blank(words), text)


def _without_punctuation(path: Mention) -> Mention:
    """A path less the full stop after it and the marks of bold type around it."""
    if not (path.text.endswith(".") or "**" in path.text):
        return path
    text = _BOLD_MARKS.sub("", path.text.rstrip("."))
    return path._replace(text=text, start=path.start + path.text.find(text))


def _without_file(name: Mention) -> Mention:
    """In `test_a.py::test_b`, the name is `test_b`."""
    file = _FILE_OF_A_TEST.match(name.text)
    if file and ("." in file[0] or name.before.endswith(".")):
        return name._replace(text=name.text[file.end() :], start=name.start + file.end())
    return name


def _could_be_path(mention: Mention) -> bool:
    if _FILE_LIKE.search(mention.text):
        return not (mention.before.endswith("<") and mention.text.startswith("/"))  # As in </Button>
    if mention.quoted or mention.sentence.fenced:
        return mention.alone or mention.is_drawn or mention.is_folder_argument
    return mention.is_drawn or mention.is_link


def _could_be_name(mention: Mention) -> bool:
    text = mention.text
    if mention.quoted or mention.after.startswith("()"):
        return True
    if text.isalpha() and text.islower():
        return False
    is_constant = len(text) > 2 and text.isupper()
    return is_constant or is_distinctive(text) or len(parts(text)) > 1 or mention.is_labelled


def _commands(sentence: Sentence) -> Iterator[Mention]:
    if sentence.fenced:
        yield Mention(sentence.text, sentence, 0, quoted=True)
        return
    for span in _SPAN.finditer(sentence.text):
        yield Mention(span[1], sentence, span.start(1), quoted=True)
    for command in _COMMAND_IN_PROSE.finditer(_SPAN.sub(_blank, _spaced(sentence.text))):
        yield Mention(command[1], sentence, command.start(1), quoted=False)
    line = _COMMAND_LINE.match(sentence.text)
    if line:
        yield Mention(line[1], sentence, line.start(1), quoted=False)
