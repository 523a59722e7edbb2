"""Importing other tools' rules."""

import pytest

from tests.exchange.support import get, notes, outcomes
from tests.support import cli, cli_json, hook

pytestmark = pytest.mark.slow


def test_folder_of_cursor_rules_is_imported_and_the_rest_counted(repo):
    rule = "---\ndescription:\nglobs:\nalwaysApply: {}\n---\n{}".format
    files = {
        "go.mdc": rule("true", "Wrap errors."),
        "web/css.mdc": rule("false", "No floats."),
        "new.mdc": rule("false", ""),
    }
    notes(repo.root / ".cursor/rules", files | {"a.txt": "A.", "b.png": "B", ".draft.mdc": "Hidden."})
    report = cli_json("import", "markdown", ".cursor/rules")
    assert ([memory["slug"] for memory in report["memories"]], report["passed_over"]) == (["go", "css"], 4)
    assert "Passed over 2 files (not Markdown): a.txt, b.png." in report["notes"]
    assert "Passed over 1 folder (hidden): .cursor." in cli("import", "markdown", ".").stdout


@pytest.mark.parametrize(
    ("header", "files"),
    [
        ("globs: src/**/*.go", ["src/**/*.go"]),
        ("description:\nglobs: *.ts,*.tsx\nalwaysApply: false", ["*.ts", "*.tsx"]),
        ("globs: **/*.{ts,tsx}, docs/**", ["**/*.{ts,tsx}", "docs/**"]),
        ("globs: [*.go, go.mod]", ["*.go", "go.mod"]),
        ('globs: "*.go", "go.mod"', ["*.go", "go.mod"]),
        ("globs: {api,web}/**", ["{api,web}/**"]),
        ("globs: /Makefile\nalwaysApply: true", ["./Makefile"]),
        ('paths:\n  - "src/**"\n  - "!src/gen/**"\n  - **/*.sql', ["src/**", "**/*.sql"]),
        ("applyTo: '**/*.cs,**/*.razor'", ["**/*.cs", "**/*.razor"]),
        ("trigger: glob\nglobs: **/app.py, **/.env*", ["**/app.py", "**/.env*"]),
        ('inclusion: fileMatch\nfileMatchPattern: ["android/**"]', ["android/**"]),
        ("files: [a.py]\npaths: b/**", ["a.py", "b/**"]),
        ("applyTo: '**'", []),
        ("globs: **/*", []),
        ("globs: null", []),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_globs_become_files(repo, vault, header, files, newline):
    notes(vault, {"rule.mdc": f"---\n{header}\n---\nKeep it short.\n".replace("\n", newline)})
    cli("import", "markdown", vault)
    assert (get("rule")["files"], get("rule")["freshness"]) == (files, "fresh")


def test_globs_of_a_nested_rule_start_from_its_folder(repo):
    repo.commit({"web/.cursor/rules/ui.mdc": "---\nglobs: *.tsx, src/**, web/lib/**\n---\nUse hooks."})
    cli("import", "markdown", "web/.cursor/rules")
    assert get("ui")["files"] == ["web/**/*.tsx", "web/src/**", "web/lib/**"]


def test_rule_is_recalled_for_its_files_alone(repo):
    rule = "---\nglobs: src/**/*.go\n---\nWrap every error."
    repo.commit({".cursor/rules/go.mdc": rule, "src/db/pool.go": "package db\n", "tool.go": "package main\n"})
    assert outcomes("markdown", ".cursor/rules") == {"go": "stored"}

    def on_reading(path):
        event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(repo.root), "tool_name": "Read"}
        return hook(event | {"tool_input": {"file_path": str(repo.root / path)}})

    assert "Wrap every error" not in on_reading("tool.go")
    assert "Wrap every error" in on_reading("src/db/pool.go")


@pytest.mark.parametrize("path", ["AGENTS.md", ".claude/rules/style.md", "docs/style.md"])
def test_importing_what_a_host_loads_points_to_check_docs(repo, path):
    repo.commit({"CLAUDE.md": "@docs/style.md", path: "Use tabs.", "notes.md": "Tea is at four."})
    assert "mdmem check --docs" in cli("import", "markdown", path, "--dry-run").stdout
    assert "--docs" not in cli("import", "markdown", "notes.md").output
