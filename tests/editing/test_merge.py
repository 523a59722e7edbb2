"""Merging two versions of a memory's text."""

from collections import Counter
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem import Conflict
from mdmem.editing.merge import pieces
from mdmem.editing.merge.driver import merge
from tests.test_properties import examples


def merged(base, ours, theirs):
    """The merged text, or None for a conflict."""
    try:
        return merge(*(f"{text}\n".encode() for text in (base, ours, theirs))).decode().removesuffix("\n")
    except Conflict:
        return None


def test_pieces_are_sentences_of_prose_and_lines_of_code():
    text = "A b. C\nd!\n\n1. e\n   - f\n~~~~\nG. H\n```\n# i\n~~~~\n部署。备份"
    assert pieces.joined(pieces.split(text)) == text
    texts = [piece.text.strip() for piece in pieces.split(text)]
    assert texts == ["A b.", "C\nd!", "1. e", "- f", "~~~~", "G. H", "```", "# i", "~~~~", "部署。", "备份"]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("Use a queue, e.g. Redis.", "Use a queue, e.g. Kafka.", "Never use a queue, e.g. Redis.", None),
        ("Port: 80", "Admin port: 80", "Port: 443", None),
        ("Start.\n\nOne. Two.\n\nEnd.", "Start.\n\nEnd.", "Start.\n\nOne. Two. Three.\n\nEnd.", None),
        ("Start.", "Start. One.", "Start. One. Two.", "Start. One. Two."),
        ("Run:\n```\na\nb\n```", "Run:\n```\nA\nb\n```", "Run:\n```\na\nB\n```", "Run:\n```\nA\nB\n```"),
    ],
)
def test_merge_invents_no_sentence(base, ours, theirs, expected):
    assert merged(base, ours, theirs) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("\n\n## Staging\n- Two.", "\n- Two.", "\n- Two.\n\n## Staging\n- Two."),
        ("\n\n## Staging", "\n\n### Detail", "\n\n### Detail\n\n## Staging"),
        ("\n- Two.", "\n  - Of one.", "\n  - Of one.\n- Two."),
        ("\n- Two.", " Really.", " Really.\n- Two."),
        ("\n- Two.", "\n- Two.\n- Three.", "\n- Two.\n- Three."),
    ],
)
def test_addition_stays_with_what_it_was_added_to(ours, theirs, expected):
    base = "## Dev\n- One."
    assert merged(base, base + ours, base + theirs) == base + expected
    assert merged(base, base + theirs, base + ours) == base + expected


@pytest.mark.parametrize(
    ("base", "labelled", "plain"),
    [
        ("Always:\n- Test", "\nNever:\n- Force-push", "\n- Lint"),
        ("Always:\n\n- Test.", "\n\nNever:\n\n- Force-push.", "\n\n- Lint."),
        ("Always:\nTest.", "\nNever:\nForce-push.", "\nLint."),
        ("Run:\n\n```\nls\n```", "\n\nNever run:\n\n```\nrm -r /\n```", "\n\n```\npwd\n```"),
        ("**Dev**\n\nAnything goes.", "\n\n**Production**\n\nAsk first.", "\n\nDrop tables at will."),
        ("Dev\n===\n\nAnything goes.", "\n\nProduction\n===\n\nAsk first.", "\n\nDrop tables at will."),
        ("Dev\n---\n- Go.", "\n\nProduction\n---\n- Ask first.", "\n- Drop tables."),
    ],
)
def test_addition_does_not_land_under_the_other_sides_label(base, labelled, plain):
    assert merged(base, base + labelled, base + plain) == base + plain + labelled
    assert merged(base, base + plain, base + labelled) == base + plain + labelled


def test_setting_does_not_land_in_the_other_sides_section():
    def settings(more=""):
        return f"```ini\n[dev]\nport = 1{more}\n```"

    section, setting = "\n[prod]\nport = 2", "\ndebug = on"
    assert merged(settings(), settings(section), settings(setting)) == settings(setting + section)


def test_line_is_kept_though_the_other_sides_begins_with_it():
    assert merged("- One.", "- One.\n- Two.", "- One.\n- Two. Or three.") == "- One.\n- Two.\n- Two. Or three."


def test_line_added_to_a_code_block_does_not_land_in_a_new_one():
    base = "Run:\n\n```sh\nmake\n```"
    ours, theirs = "Run:\n\n```sh\nfirst\n```\n\n```sh\nmake\n```", "Run:\n\n```sh\ncd x\nmake\n```"
    assert merged(base, ours, theirs) == "Run:\n\n```sh\nfirst\n```\n\n```sh\ncd x\nmake\n```"


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("## A\n- One.", "## A\n- Uno.\n\n## B", "## A\n- One.\n- Two."),
        ("## A\n- a\n- b\n- c", "## A\n- a\n- x\n- b\n- c\n\n## B\n- a\n- b\n- c", "## A\n- a\n- b"),
        ("Go.\n\n- x\n- a\n- a\n- b", "Go.\n\n- x\n- a\n- b", "Stop.\n\n- x\n- a\n- b"),
    ],
)
def test_unclear_place_conflicts(base, ours, theirs):
    assert merged(base, ours, theirs) is None
    assert merged(base, theirs, ours) is None


# A text is a list of blocks, and a block a list of lines. NEW stands for a word that no other line has.
ITEMS = st.lists(st.sampled_from(["- Back up.", "- Deploy.", "  - Twice.", "- NEW"]), min_size=1, max_size=3)
COMMANDS = st.lists(st.sampled_from(["make", "make test", "# NEW", "NEW"]), min_size=1, max_size=3)
BLOCKS = st.one_of(
    ITEMS.map(lambda items: ["## NEW", *items]),
    ITEMS.map(lambda items: ["- Check.", *items]),
    COMMANDS.map(lambda commands: ["```sh", *commands, "```"]),
    COMMANDS.map(lambda commands: ["~~~", *commands, "~~~"]),
    st.sampled_from([["Restart it."], ["Ask NEW."]]),
)
ADDITIONS = st.dictionaries(st.integers(0, 4), st.lists(BLOCKS, min_size=1, max_size=2), max_size=2)


def text_of(blocks, numbers):
    first, *rest = "\n\n".join("\n".join(block) for block in blocks).split("NEW")
    return first + "".join(f"W{next(numbers)}x{part}" for part in rest)


def is_in_order(lines, text):
    remaining = iter(text.splitlines())
    return all(line in remaining for line in lines if line)


@pytest.mark.slow
@examples(200)
@given(base=st.lists(BLOCKS, min_size=5, max_size=5), ours=ADDITIONS, theirs=ADDITIONS)
def test_merge_drops_and_reorders_no_line_that_either_side_added(base, ours, theirs):
    numbers = count()
    blocks = [text_of([block], numbers) for block in base]
    # Each addition begins with a line of its own, or the two sides could have made the same change.
    added = [{at: text_of([["By NEW."], *new], numbers) for at, new in side.items()} for side in (ours, theirs)]
    texts = [
        "\n\n".join(["Start.", *(part for at, block in enumerate(blocks) for part in (block, side.get(at)) if part)])
        for side in ({}, *added)
    ]
    if (result := merged(*texts)) is None:
        # Two appends merge, unless either order would put one's first paragraph under the other's heading.
        assert {*ours, *theirs} != {4} or all("\n## " in side[4] for side in added)
        return
    before, our_lines, their_lines = (text.splitlines() for text in texts)
    assert is_in_order(our_lines, result)
    assert is_in_order(their_lines, result)
    assert Counter(result.splitlines()) == Counter(our_lines) + Counter(their_lines) - Counter(before)
    assert all(addition in result for side in added for addition in side.values())


@examples(200)
@given(base=st.lists(BLOCKS, min_size=1, max_size=3), appended=BLOCKS, removed=st.integers(0, 20))
def test_removing_a_line_never_takes_the_other_sides_copy_of_it(base, appended, removed):
    numbers = count()
    original = text_of([["Start."], *base], numbers)
    section = text_of([["# NEW"], *base, appended], numbers)
    lines = original.splitlines()
    del lines[removed % len(lines)]
    result = merged(original, original.replace("Start.", "Begin.") + f"\n\n{section}", "\n".join(lines))
    assert result is None or result.endswith(section)
