"""What `check` says when an imported memory's source has changed or gone."""

import re
import shlex
import unicodedata

import pytest

from tests.exchange.support import TOKEN, files, get, lines, notes, outcomes
from tests.support import Repo, cli, cli_json, move_private_folder, write

pytestmark = pytest.mark.slow

AGENTS = "# Shop\n\n## Tests\n\nKeep them fast and small.\n\n## Style\n\nUse tabs.\n"


def said():
    return [problem["detail"] for problem in cli_json("check")["problems"] if problem["kind"] == "source"]


def follow(advice):
    """Runs the first command that a problem names."""
    cli(*shlex.split(re.search("`mdmem (.*?)`", advice)[1]))


@pytest.fixture
def imported(repo):
    repo.commit({"AGENTS.md": AGENTS})
    cli("import", "markdown", "AGENTS.md")
    repo.commit()


@pytest.fixture
def teammate(repo, tmp_path, monkeypatch):
    def move():
        clone = repo.clone(tmp_path.resolve() / "clone")
        move_private_folder(monkeypatch, "state", tmp_path / "their-state")
        monkeypatch.chdir(clone.root)
        return clone

    return move


def test_only_the_changed_section_is_named_and_the_command_mends_it(repo, imported):
    repo.write({"AGENTS.md": AGENTS.replace("tabs", "spaces")})
    [advice] = said()
    assert "project/style has changed" in advice
    assert "AGENTS.md:7: " in cli("check").stdout
    cli("check", "--fail-on", "source", code=1)
    assert cli_json("check", "tests")["problems"] == []
    follow(advice)
    assert (get("style")["content"], said()) == ("Use spaces.", [])


@pytest.mark.parametrize("form", ["github", "sarif"])
def test_code_hosts_are_told_of_it(repo, imported, form):
    repo.write({"AGENTS.md": AGENTS.replace("tabs", "spaces")})
    assert "the source of project/style has changed" in cli("check", "--format", form).stdout


@pytest.mark.parametrize(
    "text",
    [AGENTS.replace("fast and", "fast\nand"), AGENTS.replace("\n", "\r\n"), AGENTS + "\n# More\n\nNew.\n"],
)
def test_edits_that_leave_the_words_are_not_reported(repo, imported, text):
    repo.write({"AGENTS.md": text})
    assert said() == []


def test_accents_spelt_apart_are_the_same_words(repo, vault):
    cli("import", "markdown", notes(vault, {"a.md": "Café."}))
    notes(vault, {"a.md": unicodedata.normalize("NFD", "Café.")})
    assert said() == []


@pytest.mark.parametrize("scope", ["project", "global"])
def test_moved_checkout_is_quiet_and_imports_nothing_twice(repo, monkeypatch, scope):
    repo.commit({"AGENTS.md": AGENTS})
    cli("import", "markdown", "AGENTS.md", "--scope", scope)
    root = repo.root.rename(repo.root.with_name("elsewhere"))
    monkeypatch.chdir(root)
    assert said() == []
    assert set(outcomes("markdown", "AGENTS.md", "--scope", scope).values()) == {"unchanged"}
    write(root / "AGENTS.md", AGENTS.replace("tabs", "spaces"))
    assert f"{scope}/style has changed" in said()[0]


def test_outside_source_is_gone_only_if_its_folder_is_there(repo, vault):
    cli("import", "markdown", notes(vault, {"a.md": "A."}))
    (vault / "a.md").unlink()
    assert "is gone" in said()[0]
    vault.rmdir()
    assert said() == []


def test_renamed_heading_or_file_is_the_same_memory(repo, imported):
    repo.write({"AGENTS.md": None, "CLAUDE.md": AGENTS.replace("Style", "Layout")})
    assert outcomes("markdown", "CLAUDE.md") == {"tests": "unchanged", "style": "updated"}
    assert (get("style")["title"], said()) == ("Layout", [])
    repo.write({"CLAUDE.md": AGENTS.replace("Style", "Layout").replace("fast", "slow")})
    assert outcomes("markdown", "CLAUDE.md") == {"tests": "updated", "style": "unchanged"}


def test_gone_file_is_one_problem_until_its_memories_are_kept_or_archived(repo, imported):
    repo.write({"AGENTS.md": None})
    [advice] = said()
    assert "project/style, project/tests is gone" in advice
    cli("update", "style", "--status", "archived")
    assert cli_json("import", "keep") == {"kept": ["project/tests"]}
    assert said() == []


def test_edited_memory_is_kept_until_the_next_change(repo, imported):
    cli("update", "style", "--append", "Mine.")
    assert said() == []
    repo.write({"AGENTS.md": AGENTS.replace("tabs", "spaces")})
    follow(*said())
    assert (get("style")["content"], said()) == ("Use tabs.\n\nMine.", [])
    assert outcomes("markdown", "AGENTS.md")["style"] == "unchanged"
    repo.write({"AGENTS.md": AGENTS.replace("tabs", "both")})
    assert len(said()) == 1


def test_teammate_is_told_too(repo, teammate):
    repo.commit(
        {"my notes/a.md": f"In {repo.root}/src, {TOKEN}. See [[b]].", "my notes/b.md": "B.", "my notes/c.md": "C."}
    )
    cli("import", "markdown", "my notes")
    repo.commit({"my notes/b.md": "New.", "my notes/c.md": None})
    teammate()
    changed, gone = said()
    assert "project/b has changed" in changed
    assert "project/c is gone" in gone
    follow(changed)
    assert said() == [gone]


def test_source_that_git_does_not_carry_is_only_the_importers(repo, teammate):
    repo.commit({".gitignore": "CLAUDE.local.md", "CLAUDE.local.md": "Tea."})
    cli("import", "markdown", "CLAUDE.local.md")
    repo.commit({"CLAUDE.local.md": "Coffee."})
    assert len(said()) == 1
    clone = teammate()
    assert said() == []
    clone.write({"CLAUDE.local.md": "Water."})
    assert said() == []


def test_source_outside_a_sparse_checkout_is_not_gone(repo):
    repo.commit({"docs/a.md": "A."})
    cli("import", "markdown", "docs")
    repo.commit()
    repo.git("sparse-checkout", "set", ".openmemory")
    assert not (repo.root / "docs").exists()
    assert said() == []


@pytest.mark.parametrize("scope", ["project", "global"])
def test_source_outside_the_project_is_watched_without_committing_its_path(repo, vault, teammate, scope):
    cli("import", "markdown", notes(vault, {"a.md": "First."}), "--scope", scope)
    assert "vault" not in str(get("a")["fields"])
    notes(vault, {"a.md": "Second."})
    follow(*said())
    assert get(f"{scope}/a")["content"] == "Second."
    repo.commit()
    notes(vault, {"a.md": "Third."})
    teammate()
    assert said() == []


@pytest.mark.parametrize("place", ["../vault/a.md", "{vault}/a.md", "link/a.md", "link/./a.md", "././../vault/a.md"])
def test_header_cannot_point_outside_the_project(repo, vault, place):
    (repo.root / "link").symlink_to(notes(vault, {"a.md": "Private."}))
    digests = "-".join(["a" * 12] * 3)
    repo.note("a", f'---\nimported: "{digests} {"b" * 12} markdown {place.format(vault=vault)}"\n---\nText.')
    repo.commit()
    assert said() == []


def test_header_cannot_name_what_another_project_imported(repo, vault, tmp_path, monkeypatch):
    cli("import", "markdown", notes(vault, {"a.md": "Private."}))
    notes(vault, {"a.md": "Still private."})
    assert len(said()) == 1
    other = Repo.create(tmp_path.resolve() / "other")
    other.note("a", (repo.store / "a.md").read_text())
    monkeypatch.chdir(other.root)
    assert said() == []


def test_source_replaced_by_a_link_out_is_not_read(repo, imported, vault):
    repo.write({"AGENTS.md": None})
    (repo.root / "AGENTS.md").symlink_to(write(vault / "AGENTS.md", AGENTS.replace("tabs", "spaces")))
    assert said() == []


def test_damaged_source_is_named(repo, imported):
    repo.write({"AGENTS.md": b"\xe9"})
    assert "can no longer be read" in said()[0]


def test_index_line_and_entity_are_watched(repo, vault):
    def graph(fact):
        entities = [
            {"type": "entity", "name": name, "observations": [text]} for name, text in (("A", fact), ("B", "b"))
        ]
        return write(vault / "graph.jsonl", lines(*entities))

    cli("import", "mcp-memory", graph("one"))
    cli("import", "claude-memory", notes(vault, {"db.md": "Postgres.", "MEMORY.md": "- [DB](db.md): port 1"}))
    assert said() == []
    graph("two")
    notes(vault, {"MEMORY.md": "- [DB](db.md): port 2"})
    for advice in said():
        follow(advice)
    assert (get("a")["content"], get("db")["content"], said()) == ("- two", "DB: port 2\n\nPostgres.", [])


def test_import_by_the_first_release_is_quiet_and_gains_from_another(repo):
    repo.commit({f"notes/{name}": text for name, text in FIRST_RELEASE_NOTES.items()})
    notes(repo.store, FIRST_RELEASE_MEMORIES)
    assert said() == []
    assert outcomes("markdown", "notes") == {"plain": "unchanged", "rule": "updated"}
    assert (get("rule")["title"], get("rule")["files"]) == ("Go", ["src/**"])
    before = files(repo.store)
    cli("import", "markdown", "notes")
    assert files(repo.store) == before
    repo.write({"notes/plain.md": "Coffee."})
    assert len(said()) == 1


FIRST_RELEASE_NOTES = {"plain.md": "Tea.", "rule.md": "---\npaths: src/**\n---\n# **Go**\n\nWrap errors."}
# As version 0.1.0 imported those.
FIRST_RELEASE_MEMORIES = {
    "plain.md": """---
title: plain
type: context
scope: project:o
created: 2026-05-14
updated: 2026-05-14
status: active
source: user
imported-from: plain.md
imported: "a6e795ce4a3d-84b6af60242d-937c12b63ac9"
anchors: []
---

Tea.
""",
    "rule.md": """---
paths: src/**
title: "**Go**"
type: context
scope: project:o
created: 2026-05-14
updated: 2026-05-14
status: active
source: user
imported-from: rule.md
imported: "9481ab915569-7bf8aa8efcca-861cb44236cf"
anchors: []
---

# **Go**

Wrap errors.
""",
}
