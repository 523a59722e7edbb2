"""Cuts Markdown into passages and sentences, and notes for each what the headings and list introductions above it
imply.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims import denial, tense, tongues, wording
from mdmem.freshness.claims.drawings import Drawing
from mdmem.freshness.claims.sentences import Sentence, Setting
from mdmem.syntax import markdown

__all__ = ["Passage", "Sentence", "bare_passages", "passages"]

_LIST_ITEM = lazy_regex(r"\s*(?:[-*+]|\d+[.)])\s")
_ITEM = lazy_regex(rf"{_LIST_ITEM.pattern}|\s*[|│├└]")  # A line of a list, a table or a drawn tree.
_TABLE_RULE = lazy_regex(r"\s*\|[\s:|]*-[\s:|-]*")  # |---|---|
# One that runs on past any real sentence is cut after a word, since reading it takes time by the square of its length.
_SENTENCE = lazy_regex(
    r"(?>`[^`]{0,300}`|e\.g\.|i\.e\.|vs\.|[^.!?。！？]|[.!?](?!\s)){1,1500}+(?>[\w/-]|\.(?=\w)){0,200}+[.!?。！？]?"
)
_HTML_COMMENT = lazy_regex(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_BOLD_LINE = lazy_regex(r"\*\*[^*]{1,80}\*\*")  # **Plan**, which serves as a heading
_COLONS = (":", "：")
_UNINDENTED = -1  # The depth of a paragraph, under which a list at the margin still stands.


@dataclass
class Passage:
    """A paragraph, a list item, a table row, or a run of lines in a code block."""

    first_line: int
    lines: list[str] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    fenced: bool = False
    heading_level: int = 0  # 0 unless it is a heading.

    @property
    def last_line(self) -> int:
        """The number of the passage's last line in the text."""
        return self.first_line + len(self.lines) - 1

    @property
    def text(self) -> str:
        """The passage's lines as one string."""
        return "\n".join(self.lines)


def passages(text: str, first_line: int = 1, title: str = "") -> list[Passage]:
    """Splits a Markdown text into passages, each with its sentences.

    `title` acts as a heading over them all: under "Plan", no sentence is taken to describe the present.
    """
    found = bare_passages(text, first_line)
    prose = " ".join([title, *(passage.text for passage in found if not passage.fenced)])
    outline = _Outline(title, tongues.of(wording.masked(prose)))
    drawing = Drawing()
    for passage, following in zip_longest(found, found[1:]):
        setting = outline.enter(passage)
        if passage.fenced:
            passage.sentences = list(_code_lines(passage, setting, drawing))
        else:
            passage.sentences = list(_sentences(passage, setting, drawing))
            has_nested = following is not None and _indent(following) > _indent(passage)
            outline.leave(passage, has_nested=has_nested)
    return found


def bare_passages(text: str, first_line: int = 1) -> list[Passage]:
    """The passages of a text without their sentences, which take most of the time."""
    visible = _HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    return list(_blocks(visible, first_line))


class _Frame(NamedTuple):
    """A heading with its level, or a lead-in with its indent, and the setting of what stands under it."""

    depth: int
    setting: Setting


class _Outline:
    """Follows the headings and lead-ins of a text, passage by passage."""

    def __init__(self, title: str, tongue: tongues.Tongue) -> None:
        self._tongue = tongue
        heading = Sentence(title, 0, setting=Setting(tongue=tongue))
        self._headings = [_Frame(0, _under(heading).within(heading.setting))]
        self._lead_ins: list[_Frame] = []
        self._previous: Passage | None = None

    def enter(self, passage: Passage) -> Setting:
        """The setting of the next passage."""
        if passage.heading_level:
            self._enter_section(passage)
        elif _TABLE_RULE.fullmatch(passage.text) and self._previous:
            head = self._as_sentence(self._previous)
            self._lead(_indent(passage) - 1, replace(_under(head), table_head=head.text))
        elif _ITEM.match(passage.text):
            self._lead_ins = [frame for frame in self._lead_ins if frame.depth < _indent(passage)]
        elif not passage.fenced:
            self._leave_list()
        self._previous = passage
        return self._current

    def leave(self, passage: Passage, *, has_nested: bool) -> None:
        """Notes what a passage of prose makes of the list or the code under it."""
        if passage.heading_level or not passage.sentences:
            return
        last = passage.sentences[-1]
        words = last.masked.rstrip("*_ ")
        is_item = bool(_LIST_ITEM.match(passage.text))
        if _introduces(passage) or (is_item and has_nested):
            own = Setting(
                warned=words.endswith(_COLONS) and denial.is_warning_lead_in(words, last.tongue),
                imagined=tense.frames_as_imagined(words),
                unstated=tense.frames_as_doubtful(words, last.tongue) or tense.frames_as_order(words),
                lead_in=words,
            )
            self._lead(_indent(passage) if is_item else _UNINDENTED, own)

    @property
    def _current(self) -> Setting:
        return (self._lead_ins or self._headings)[-1].setting

    def _lead(self, depth: int, setting: Setting) -> None:
        self._lead_ins.append(_Frame(depth, setting.within(self._current)))

    def _leave_list(self) -> None:
        """A paragraph ends all lead-ins. One that stands right after "Plan:" is still a part of the plan."""
        if self._previous and _introduces(self._previous):
            carried = replace(self._current, warned=self._headings[-1].setting.warned)
            self._lead_ins = [_Frame(_UNINDENTED, carried)]
        else:
            self._lead_ins = []

    def _enter_section(self, passage: Passage) -> None:
        self._lead_ins = []
        self._headings = [frame for frame in self._headings if frame.depth < passage.heading_level]
        heading = self._as_sentence(passage)
        own = replace(_under(heading), warned=denial.is_warning_heading(heading.masked, heading.tongue))
        self._headings.append(_Frame(passage.heading_level, own.within(self._current)))

    def _as_sentence(self, passage: Passage) -> Sentence:
        return Sentence(passage.text, passage.first_line, setting=Setting(tongue=self._tongue))


def _under(heading: Sentence) -> Setting:
    """The setting that a title, a heading or a table's head gives to what stands under it."""
    return Setting(
        imagined=tense.frames_as_imagined(heading.masked),
        unstated=tense.frames_as_doubtful(heading.masked, heading.tongue),
    )


def _introduces(passage: Passage) -> bool:
    """Whether it is prose that ends in a colon, or a line in bold."""
    if passage.fenced:
        return False
    return passage.text.rstrip("*_ ").endswith(_COLONS) or bool(_BOLD_LINE.fullmatch(passage.text))


def _indent(passage: Passage) -> int:
    return len(passage.lines[0]) - len(passage.lines[0].lstrip())


def _blocks(text: str, first_line: int) -> Iterator[Passage]:
    """The passages of a text, without their sentences yet."""
    position, line = 0, first_line
    # Indented text is read as prose: in a fragment of a document, it is more often part of a list than code.
    blocks = [*markdown.fenced_blocks(text), *markdown.headings(text)]
    for block in sorted(blocks, key=lambda block: block.start):
        yield from _runs_of_lines(text[position : block.start], line, fenced=False)
        line += text.count("\n", position, block.start)
        if isinstance(block, markdown.CodeBlock):
            code_line = line + text.count("\n", block.start, block.code.start)
            yield from _runs_of_lines(text[block.code.start : block.code.end], code_line, fenced=True)
        elif isinstance(block, markdown.Heading):
            words = text[block.start : block.end].partition("\n")[0].rstrip("\r")
            yield Passage(line, [words], heading_level=block.level)
        line += text.count("\n", block.start, block.end)
        position = block.end
    yield from _runs_of_lines(text[position:], line, fenced=False)


def _runs_of_lines(text: str, first_line: int, *, fenced: bool) -> Iterator[Passage]:
    """A passage for each run of lines. A blank line ends one, and so does the next item of a list in prose."""
    current = None
    for number, line in enumerate(text.split("\n"), first_line):
        is_blank = not line.strip()
        starts_item = not fenced and _ITEM.match(line)
        if current and (is_blank or starts_item):
            yield current
            current = None
        if not is_blank:
            current = current or Passage(number, fenced=fenced)
            current.lines.append(line.rstrip("\r"))
    if current:
        yield current


def _sentences(passage: Passage, setting: Setting, drawing: Drawing) -> Iterator[Sentence]:
    text = passage.text
    entry = drawing.entry(passage.lines[0], fenced=False)
    if text.lstrip().startswith(">"):
        setting = replace(setting, unstated=True)
    line, position = passage.first_line, 0
    for match in _SENTENCE.finditer(text):
        words = match[0].strip()
        if not words:
            continue
        start = match.end() - len(match[0].lstrip())
        line += text.count("\n", position, start)
        position = start
        if entry:
            entry = entry._replace(start=entry.start - start)
        sentence = Sentence(words, line, setting=setting, entry=entry)
        yield sentence
        entry = None
        if match.end() < len(text) and tense.sets_a_scene(sentence.masked):
            setting = replace(setting, imagined=True)


def _code_lines(passage: Passage, setting: Setting, drawing: Drawing) -> Iterator[Sentence]:
    """A sentence for each line, joined with those that a backslash continues it on."""
    continued: list[str] = []
    current = setting
    for number, line in enumerate(passage.lines, passage.first_line):
        if line.lstrip().startswith(("#", "//")):
            is_warning = denial.warns(wording.masked(line), setting.tongue)
            current = Setting(warned=is_warning).within(setting)
        if line.endswith("\\") and number < passage.last_line:
            continued.append(line.removesuffix("\\"))
            continue
        entry = None if continued else drawing.entry(line, fenced=True)
        yield Sentence("\n".join([*continued, line]), number - len(continued), True, current, entry)
        continued = []
