"""`mdmem init`: what it offers, when it writes, and how it goes on after a failure."""

import json
import re
import subprocess

import pytest

from mdmem import Memories
from tests.journal.transcripts.support import sample
from tests.support import SCRIPTS, at_terminal, cli, cli_json, slugs, write

pytestmark = pytest.mark.slow


def outcomes(*options, **more):
    return {(step["topic"], step["name"]): step["outcome"] for step in cli_json("init", *options, **more)["steps"]}


def contents(*folders):
    """Every file's bytes, but for caches."""
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths if ".cache" not in path.parts}


@pytest.fixture
def project(repo, home):
    """Two hosts, an instruction file with a stale line, another tool's note, and a past conversation."""
    (home / ".codex").mkdir()
    write(home / ".claude/projects/shop/a.jsonl", sample("claude-code.jsonl", repo.root))
    repo.commit({"src/auth.py": "x = 1\n", "AGENTS.md": "# Layout\n\nLogins are in `src/auth.py`.\n"})
    repo.commit({"src/auth.py": None, "src/app.py": "y = 2\n", ".serena/memories/deploys.md": "Never on Fridays.\n"})
    return repo


def test_yes_does_everything_but_copy_instructions_or_grant_permissions(project, home):
    output = cli("init", "--yes").stdout

    assert "AGENTS.md:3: " in output
    assert "Not copied" in output
    assert "/mcp__mdmem__init" in output.partition("\nNext\n")[2]
    assert slugs(Memories().list()) == ["deploys"]
    assert Memories().timeline().sessions
    assert "mdmem" in json.loads((home / ".claude.json").read_text())["mcpServers"]
    assert "permissions" not in json.loads((home / ".claude/settings.json").read_text())
    assert "approv" not in (home / ".codex/config.toml").read_text()


def test_second_run_changes_nothing_and_says_so(project, home):
    assert cli_json("init", "--yes")["changed"]
    before = contents(home, project.root)
    assert "Nothing to change." in cli("init", "--yes").stdout
    assert set(outcomes().values()) == {"unchanged"}
    assert contents(home, project.root) == before


@pytest.mark.parametrize("options", [["--dry-run"], ["--dry-run", "--yes"], ["--json"], []])
def test_nothing_is_written_unless_agreed(project, home, options):
    before = contents(home, project.root)
    output = cli("init", *options, stdin="y\n" * 4 if options else "").stdout
    assert "1 note to import" in output
    assert contents(home, project.root) == before
    assert not (project.root / ".openmemory").exists()


@pytest.mark.parametrize("answers", ["n y y", "\ufeffNo\r\nYES\r\ny", "\ny\ny\nn\n"])
def test_piped_answers_are_taken_in_order_until_they_end(project, answers):
    cli("init", stdin=answers)
    assert list(outcomes().values()) == ["offered", "unchanged", "unchanged", "unchanged", "offered"]


def test_dry_run_writes_not_even_a_cache(project, home):
    project.note("pool", "See `src/app.py`.")
    before = sorted([*home.rglob("*"), *project.root.rglob("*")])
    assert "AGENTS.md:3: " in cli("init", "--dry-run").stdout
    assert sorted([*home.rglob("*"), *project.root.rglob("*")]) == before


def test_offer_that_nobody_answered_is_the_next_step(project):
    assert "Connect Codex? (no answer)" in cli("init", stdin="").stdout
    assert "mdmem init --yes" in cli_json("init")["next"][0]


def test_stopping_at_a_question_keeps_what_was_agreed_and_says_so(project, home):
    result = at_terminal("init", typed="y\n\x04")
    assert (result.returncode, "What was done above is kept" in result.stderr) == (1, True)
    assert list(outcomes().values()) == ["unchanged", "offered", "unchanged", "offered", "offered"]


def test_connected_host_that_needs_something_is_named_with_the_remedy(project):
    cli("init", "--yes")
    assert "Run /hooks in Codex" in cli("init").stdout


def test_wrong_answer_stops_before_writing(project, home):
    assert "'yikes' is not an answer" in cli("init", stdin="yikes", code=2).output
    assert not (home / ".claude.json").exists()


@pytest.mark.slow
def test_input_that_stays_open_and_silent_does_not_hang(project, home):
    with subprocess.Popen([SCRIPTS / "mdmem", "init"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(b"n\ny\n")
        process.stdin.flush()
        assert process.wait(100) == 0
    assert (home / ".codex/config.toml").exists()
    assert not (project.root / ".openmemory").exists()


def test_at_a_terminal_enter_agrees_except_to_notes_that_are_private_or_read_already(repo, home):
    write(home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo.root)) / "memory/tip.md", "A tip.")
    repo.commit({".gitignore": "memory-bank/\n", "memory-bank/progress.md": "Half done."})
    output = at_terminal("init", typed="\n\n\n").stdout
    assert ("Connected Claude Code." in output, "These are private now" in output) == (True, True)
    assert "Claude Code reads these itself" in output
    assert Memories().list().memories == []
    assert not (repo.root / ".openmemory").exists()


def test_damaged_settings_and_an_unreadable_note_stop_nothing_else(project, home):
    damaged = write(home / ".claude/settings.json", "{oops")
    project.write({".serena/memories/bad.md": b"caf\xe9"})

    result = cli_json("init", "--yes", code=1)

    assert [step["outcome"] for step in result["steps"]] == ["failed", "done", "unchanged", "done", "done"]
    assert str(damaged) in result["error"]["message"]
    assert damaged.read_text() == "{oops"
    assert "Could not read .serena/memories/bad.md" in cli("init", code=1).stdout


def test_no_host_and_no_git_are_no_failure(tmp_path):
    write(tmp_path / "plain/AGENTS.md", "See `src/a.py`.\n")
    write(tmp_path / "plain/memory-bank/progress.md", "Half done.\n")
    found = outcomes("--yes", "--project", tmp_path / "plain")
    assert (found["hosts", "all"], found["notes", "memory-bank"]) == ("skipped", "done")


def test_outside_a_project_only_hosts_are_connected(home):
    (home / ".codex").mkdir()
    assert outcomes("--yes") == {("hosts", "codex"): "done"}
    assert "not a project" in cli("init").stdout


def test_host_that_the_repository_connects_is_left_alone(repo, home):
    (home / ".claude").mkdir()
    cli("install", "--shared")
    assert outcomes("--yes")["hosts", "claude-code"] == "unchanged"
    assert not (home / ".claude.json").exists()


def test_conversations_are_left_while_the_journal_is_off(project):
    cli("config", "journal", "off")
    assert outcomes("--yes")["transcripts", "all"] == "skipped"


def test_only_the_first_stale_lines_are_shown(repo):
    files = {f"src/part{number}.py": "x = 1\n" for number in range(8)}
    repo.commit({**files, "src/app.py": "", "AGENTS.md": "".join(f"- See `{path}`.\n" for path in files)})
    repo.commit(dict.fromkeys(files))
    output = cli("init").stdout
    assert ("8 lines" in output, output.count("AGENTS.md:"), "and 3 more" in output) == (True, 5, True)
