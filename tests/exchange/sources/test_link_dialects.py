"""Other tools' ways of linking notes."""

import pytest

from tests.exchange.support import get, notes
from tests.support import cli, cli_json

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "link",
    [
        *("`mem:auth/login`", "mem:auth/login", "`mem:auth/login.md`", "memory://auth/login"),
        *("[it](memory://auth/login)", "[it](mdc:rules/auth/login.mdc)", "[it](auth/login.mdc)"),
        *("@login.mdc", "#[[file:rules/auth/login.mdc]]", "[it](obsidian://open?vault=V&file=auth%2Flogin)"),
    ],
)
def test_link_leads_to_the_imported_note(repo, vault, link):
    cli("import", "markdown", notes(vault / "rules", {"core.md": f"See {link}.", "auth/login.mdc": "Cookies."}))
    assert get("core")["related"] == ["login"]
    assert get("core")["content"].startswith("See [[login|")


def test_serena_names_start_from_the_top(repo, vault):
    notes(vault, {"core.md": "Top.", "web/core.md": "Web.", "web/debug.md": "See `mem:core`."})
    cli("import", "markdown", vault)
    assert get("debug")["content"] == "See [[core]]."


def test_what_is_no_link_to_a_note_stays(repo, vault):
    text = "Use `mem:absent`, jdbc:h2:mem:core or `read mem:core now`.\n\n```\nmem:core\n```"
    cli("import", "markdown", notes(vault, {"a.md": text, "b.md": "Follow #[[file:api.yaml]].", "core.md": "Top."}))
    assert (get("a")["content"], get("b")["content"]) == (text, "Follow `api.yaml`.")
    assert cli_json("check")["problems"] == []
