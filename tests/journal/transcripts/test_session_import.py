"""Importing a transcript in several runs, without losing or doubling an entry."""

import shutil
import subprocess
from pathlib import Path

import pytest

from mdmem.journal import files
from mdmem.journal.transcripts import watermarks
from tests.journal.transcripts.support import NAMES, SAMPLES, Claude, imported, recorded, texts
from tests.support import SCRIPTS, Agent, cli, wait_until, write


@pytest.mark.parametrize("name", [*NAMES[:-1], "gemini-compacted.jsonl"])
def test_importing_after_every_line_gives_what_one_import_does(repo, tmp_path, name):
    imported(SAMPLES / name)
    whole = recorded(repo)
    shutil.rmtree(files.folder(repo.root))
    shutil.rmtree(watermarks.folder(repo.root))

    lines = (SAMPLES / name).read_bytes().splitlines(keepends=True)
    for number in range(6, len(lines) + 1):
        imported(write(tmp_path / "live.jsonl", b"".join(lines[:number])))

    assert recorded(repo) == whole


def test_subagent_adds_its_actions_to_its_parents_journal(repo, claude):
    helper = Claude(claude.path.with_name("s1") / "subagents/agent-a.jsonl", repo.root, isSidechain=True, agentId="a")
    claude.run("make")
    imported()
    helper.prompt("Build it.")
    helper.run("make")
    helper.say("Built.")

    assert len(imported()["conversations"]) == 1
    assert texts(repo) == ["make", "make"]


@pytest.mark.slow
def test_killed_import_and_two_at_once_leave_each_entry_once(repo, claude):
    said = [f"Prompt {number % 7}. {'word ' * 200}".strip() for number in range(3000)]
    claude.add(*(claude.line("user", text) for text in said))

    def start():
        return subprocess.Popen([SCRIPTS / "mdmem", "import", "transcripts"], stdout=subprocess.DEVNULL)

    with start() as doomed:
        wait_until(lambda: files.journals(repo.root), 120)
        doomed.kill()
    assert [process.wait() for process in [start(), start()]] == [0, 0]
    assert texts(repo) == said


def test_entries_left_out_of_a_full_journal_are_counted(repo, claude):
    write(Path(files.folder(repo.root), "2023-11-14-s1.md"), "\n" * 5_000_000)
    claude.prompt("Build.")
    claude.run("make")

    assert "Left out of a full journal: 1 entry." in cli("import", "transcripts").stdout
    assert texts(repo) == ["Build."]


def test_session_id_cannot_lead_out_of_the_journals_folder(repo, claude):
    claude.prompt("Hello.", sessionId="../../elsewhere")
    Agent(repo.root, "../../elsewhere").prompt("Hello.")
    assert imported()["present"] == 1
    assert len(list(watermarks.folder(repo.root).glob("*.json"))) == 1
