"""A rule for the package's regular expressions, which the Python that runs the tests may not need."""

import ast
import re

import pytest

from tests.support import CHECKOUT

# An escape, a class of characters, a group's start, or a group's end with its possessive quantifier if it has one.
PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?[:>])?|\)(?:(?:[*+?]|\{[^{}]*\})\+)?", re.DOTALL)


def texts(node):
    """The strings in some code. What an f-string fills in counts as a letter."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")
    elif not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Constant):  # A docstring is no pattern.
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def misread_groups(pattern):
    """Where each group starts that has a possessive quantifier and is not atomic."""
    opened = []
    for piece in PIECE.finditer(pattern):
        if piece[0].startswith("("):
            opened.append(piece)
        elif piece[0].startswith(")") and opened:
            start = opened.pop()
            if piece[0] != ")" and start[0] != "(?>":
                yield start.start()


@pytest.mark.parametrize(
    ("pattern", "starts"), [(r"a(?:b[)]|\))*+", [1]), ("((?:a){1,3}+)", [1]), ("(?>ab?)++(?:c)*d*+", [])]
)
def test_misread_groups_are_found(pattern, starts):
    assert list(misread_groups(pattern)) == starts


def test_possessive_groups_are_atomic():
    sources = {path: path.read_text(encoding="utf-8") for path in (CHECKOUT / "mdmem").rglob("*.py")}
    suspects = {name: source for name, source in sources.items() if re.search(r"\)([*+?]|\{.*\})\+", source)}
    faults = [
        (name, text)
        for name, source in suspects.items()
        for text in texts(ast.parse(source))
        if list(misread_groups(text))
    ]
    assert suspects
    assert faults == [], "Write (?>...)*+, not (?:...)*+. mdmem/core/regex.py says why."
