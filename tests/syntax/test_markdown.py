"""Every feature agrees on where a Markdown text has code and headings."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mdmem import MdmemError
from mdmem.freshness.claims.prose import passages
from mdmem.syntax import call_markup, markdown, wikilinks
from mdmem.web.markdown import rendered

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other"


def prefixed(prefix, text):
    return "\n".join(prefix + line for line in text.split("\n"))


FENCES = {
    "plain": lambda code: f"```\n{code}\n```",
    "four-backticks": lambda code: f"````md\n```\n{code}\n```\n````",
    "tildes-around-backticks": lambda code: f"~~~\n```\n{code}\n```\n~~~",
    "with-another-opening-inside": lambda code: f"```\n```sh\n{code}\n```",
    "quoted": lambda code: prefixed("> ", f"~~~\n{code}\n~~~"),
    "in-a-list": lambda code: "1. ~~~\n" + prefixed("   ", f"{code}\n~~~"),
    "in-a-nested-list": lambda code: "- a\n  - b\n" + prefixed("    ", f"```\n{code}\n```"),
    "under-a-tag": lambda code: f"<details>\n```\n{code}\n```\n</details>",
    "crlf": lambda code: f"````\r\n```\r\n{code}\r\n````",
}
OTHER_CODE = {
    "indented": lambda code: prefixed("    ", code),
    "span": lambda code: f"Type `` ` {code} `` there.",
    "wrapped-span": lambda code: f"Type `a\n{code}` there.",
}


def each_of(forms):
    return pytest.mark.parametrize("as_code", forms.values(), ids=forms)


@each_of(FENCES | OTHER_CODE)
def test_rename_leaves_links_in_code_alone(repo, memories, as_code):
    repo.note("old", "Text.")
    text = f"See [[old]].\n\n{as_code('[[old]]')}\n\nAnd [[old|this]].\n"
    path = repo.note("a", text.encode())
    memories.rename("old", "new")
    assert path.read_bytes().decode() == f"See [[new]].\n\n{as_code('[[old]]')}\n\nAnd [[new|this]].\n"


@pytest.mark.parametrize(
    "text",
    [
        "A stray ` here.\n\n[[a]] and a stray ` there.",
        "Run `make\nall`, see [[a]], then `stop`.",
        r"An escaped \` before [[a]] and `code`.",
        "- one\n    - two\n        - [[a]]",
        "> ```\n> never closed\n\n[[a]]",
        "```inline``` and\n[[a]]",
    ],
)
def test_link_that_only_seems_to_be_in_code_counts(text):
    assert wikilinks.targets(text) == ["a"]


@each_of(FENCES)
def test_conflict_example_in_a_fence_can_be_stored(memories, as_code):
    assert "<<<<<<< HEAD" in memories.store("Markers", as_code(CONFLICT)).content
    assert memories.check().problems == []


@each_of(FENCES)
def test_conflict_after_a_fence_is_refused(memories, as_code):
    with pytest.raises(MdmemError, match="conflict markers"):
        memories.store("Markers", f"{as_code('a')}\n{CONFLICT}")


@each_of(FENCES)
def test_comment_in_a_fence_is_no_title(repo, memories, as_code):
    repo.note("a", f"{as_code('# A comment')}\n\n## Setup ##\n")
    assert memories.get("a").title == "Setup"


@each_of(FENCES)
def test_claims_know_which_lines_are_code(as_code):
    text = f"Before.\n\n{as_code('make all')}\n\nAfter."
    sentences = [sentence for passage in passages(text) for sentence in passage.sentences]
    [command] = [sentence for sentence in sentences if "make all" in sentence.text]
    assert command.fenced
    assert "make all" in text.split("\n")[command.line - 1]
    assert (sentences[-1].text, sentences[-1].fenced, sentences[-1].line) == ("After.", False, text.count("\n") + 1)


@each_of(FENCES | OTHER_CODE)
def test_call_markup_in_code_is_only_quoted(as_code):
    leak = '</content><parameter name="tags">'
    assert call_markup.first_leak({"content": as_code(leak)}) is None
    assert call_markup.first_leak({"content": f"{as_code('a')}\n\nText.{leak}"})


def test_headings_are_those_that_divide_the_text():
    text = "One\n===\n> # Quoted\n\n- # Listed\n\nA long\nparagraph\n---\n<!--\n# Hidden\n-->\n#\n## C# ##\n#tag"
    assert [(heading.level, heading.text) for heading in markdown.headings(text)] == [(1, "One"), (2, "C#")]


PIECES = ["`", "``", "```", "~~~", "\\", "a", " ", "    ", "\t", "\n", "\n\n", "\r\n", "> ", "- ", "1. ", "# ", "==="]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_quick_looks_miss_nothing_that_markdown_it_finds(text):
    tokens = MarkdownIt("commonmark").parse(text)
    blocks = [token for token in tokens if token.type in ("fence", "code_block")]
    spans = [child for token in tokens for child in token.children or () if child.type == "code_inline"]
    assert len(markdown.code_blocks(text)) == len(blocks)
    assert len(markdown.code_spans(text)) == len(spans)
    assert len(markdown.without_code(text)) == len(text)


HOSTILE = {
    "lazy-quotes": "> # a\nb\n" * 20_000,
    "many-headings": "# a\n" * 120_000,
    "deep-quote": ">" * 200_000,
    "deep-list": "- " * 100_000 + "a",
    "unpaired-backticks": " ".join("`" * length for length in range(4, 600)),
    "escaped-backticks": "\\`` " * 50_000,
}


@pytest.mark.slow
@pytest.mark.parametrize("hostile", HOSTILE.values(), ids=HOSTILE)
def test_code_is_still_found_after_hostile_text(hostile):
    assert wikilinks.targets(f"a\n\n{hostile}\n\n```\n[[code]]\n```\n[[link]]") == ["link"]


def test_page_shows_too_intricate_a_text_as_it_is():
    assert rendered(HOSTILE["lazy-quotes"], str) == [{"tag": "pre", "children": [HOSTILE["lazy-quotes"]]}]


def test_neither_hooks_nor_ordinary_memories_import_the_parser():
    code = """
import sys
import mdmem.hooks.dispatch, mdmem.hooks.main
from mdmem.store import memory_file
record = memory_file.load("project", "a", b"# Pool\\n\\n- `a`, [[b]] and `c`\\n  - more").record
print(record.title, record.links, "markdown_it" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "Pool (('related', 'b'),) False"
