"""`<!-- mdmem: ignore -->` and `<!-- mdmem: ignore-file -->`."""

import pytest

from tests.support import cli_json

pytestmark = pytest.mark.slow

IGNORE = "<!-- mdmem: ignore -->"
DEAD = "See `src/gone.py` and [this](gone.md)."


@pytest.mark.parametrize("options", [("--docs",), ("--file", "AGENTS.md")])
@pytest.mark.parametrize(
    ("text", "reported"),
    [
        (f"{IGNORE}\n{DEAD}\n{DEAD}\n\n{DEAD}", {5}),
        (f"{DEAD}\n\n<!--mdmem:ignore (made by the build)-->\n\n{DEAD}", {1}),
        (f"{DEAD}\n{IGNORE}\n{DEAD}", {1}),
        (f"{IGNORE} {DEAD}\n\n{DEAD}", {3}),
        (f"- {DEAD} {IGNORE}\n- {DEAD}", {2}),
        (f"- {DEAD}\n  {IGNORE}\n- {DEAD}\n- {DEAD}", {1, 4}),
        (f"- {IGNORE}\n  {DEAD}\n- {DEAD}", {3}),
        (f"| A |\n|---|\n| {DEAD} {IGNORE} |\n| {DEAD} |", {4}),
        (f"{IGNORE}\n| A |\n|---|\n| {DEAD} |\n| {DEAD} |\n\n{DEAD}", {7}),
        (f"{IGNORE}\n```sh\nmake one\n\nmake two\n```\n{DEAD}", {7}),
        (f"Write `{IGNORE}`.\n\n{DEAD}", {3}),
        (f"```\n<!-- mdmem: ignore-file -->\n{IGNORE}\n```\n{DEAD}", {5}),
        (f"{DEAD}\n\n{IGNORE}", {1}),
        (f"{DEAD}\n\n<!-- mdmem: ignore-file -->", set()),
    ],
)
def test_ignored_passages_are_not_reported(repo, options, text, reported):
    repo.commit({"src/app.py": "", "Makefile": "all:\n\ttrue\n", "AGENTS.md": f"{text}\n"})
    passages = cli_json("check", *options, "--fail-on", "none")["passages"]
    assert {finding["line"] for passage in passages for finding in passage["findings"]} == reported
