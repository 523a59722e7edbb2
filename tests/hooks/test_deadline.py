"""Hooks that run out of time. Git is held up until a test lets it go on, so nothing depends on a machine's speed."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from mdmem import Memories
from mdmem.core import atomic
from mdmem.core.errors import Conflict
from mdmem.hooks import health, unfinished
from mdmem.hooks.events import Event
from mdmem.workspace.caller import Caller
from mdmem.workspace.workspace import Workspace
from tests.held_git import HeldGit
from tests.support import Agent, at_terminal, private_folder, run, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script to stand in for git"),
]

CODE = "def line_total(price):\n    return price\n\n\ndef send_invoice():\n    pass\n"
RULE = "---\ntype: directive\nwhen: Bash(git push --force*)\naction: deny\n---\nNever force a push; see `line_total`.\n"
KILLED_AFTER_TWO = """
import os, pathlib, signal, sys, time
from mdmem.workspace.caller import Caller
from mdmem.workspace.workspace import Workspace

def slowly(memories):
    for memory in memories[:2]:
        time.sleep(1.1)
        yield memory
    os.kill(os.getpid(), signal.SIGKILL)

with Workspace(pathlib.Path(sys.argv[1])).view(Caller()) as view:
    view.verdicts.of(list(view.visible()), pace=slowly)
"""


@pytest.fixture
def git(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("MDMEM_HOOK_BUDGET", "0.1")
    git = HeldGit(tmp_path, monkeypatch)
    yield git
    git.release()
    wait_for_finisher(repo)
    assert not Path(health.log()).exists(), Path(health.log()).read_text()


@pytest.fixture
def renamed(repo):
    """Two memories, of which one names a function that has been renamed since."""
    repo.commit({"shop/invoices.py": CODE})
    memories = Memories(repo.root)
    memories.store("Rounding", "`line_total` in shop/invoices.py rounds.")
    memories.store("Sending", "`send_invoice` in shop/invoices.py mails.")
    repo.commit()
    repo.commit({"shop/invoices.py": CODE.replace("line_total", "row_total")})


def wait_for_finisher(repo):
    def has_ended():
        with suppress(Conflict), atomic.lock(Path(unfinished.lock_file(str(repo.root))), wait=False):
            return True
        return False

    wait_until(lambda: not unfinished.jobs(str(repo.root)), 120)
    wait_until(has_ended, 120)


def test_cold_briefing_goes_out_with_its_memories_marked_unchecked(repo, renamed, git):
    git.hold()
    briefing = Agent(repo.root).start()
    assert "- Rounding [UNCHECKED" in briefing
    assert "- Sending [UNCHECKED" in briefing
    assert "You will be told of any that turns out wrong." in briefing
    assert "BROKEN" not in briefing


@pytest.mark.parametrize(
    "later",
    [lambda agent: agent.prompt("Go on."), lambda agent: agent.after("Bash", command="ls")],
    ids=["prompt", "tool"],
)
def test_verdict_that_no_hook_has_time_for_is_told_once(repo, renamed, git, later):
    agent = Agent(repo.root)
    git.hold()
    agent.start()
    assert later(agent) == ""

    git.release()
    wait_for_finisher(repo)
    git.hold(cold=False)
    told = later(agent)
    assert "Now checked: the code contradicts these memories" in told
    assert told.count("project/rounding: Rounding [BROKEN]") == 1
    assert "row_total" in told
    assert "Sending" not in told

    git.release()
    wait_for_finisher(repo)
    assert later(agent) == ""


def test_late_verdict_goes_only_to_the_agents_that_were_given_the_memory(repo, renamed, git):
    briefed = [Agent(repo.root), Agent(repo.root, agent="helper"), Agent(repo.root, session="s2")]
    git.hold()
    for agent in briefed:
        agent.start()
    git.release()
    wait_for_finisher(repo)
    assert Agent(repo.root, session="s3").after("Bash", command="ls") == ""
    for agent in briefed:
        assert "Rounding [BROKEN]" in agent.after("Bash", command="ls")


def test_late_verdict_shares_one_block_with_what_a_prompt_recalls(repo, renamed, git, monkeypatch):
    agent = Agent(repo.root)
    git.hold()
    agent.start()
    git.release()
    wait_for_finisher(repo)
    monkeypatch.setenv("MDMEM_HOOK_BUDGET", "30")
    repo.note("zeppelin", "# The zeppelin ledger rejects quarterly invoices\n\nIt only knows months.\n")
    told = agent.prompt("Why does the zeppelin ledger reject quarterly invoices?")
    assert "It only knows months." in told
    assert "Rounding [BROKEN]" in told
    assert told.count("<mdmem-notes>") == 1


def finish(repo, git, monkeypatch):
    """Lets the finisher end, and gives later hooks all the time that they need."""
    git.release()
    wait_for_finisher(repo)
    monkeypatch.setenv("MDMEM_HOOK_BUDGET", "30")


def test_late_verdict_is_not_told_once_the_code_has_been_put_right(repo, renamed, git, monkeypatch):
    agent = Agent(repo.root)
    git.hold()
    agent.start()
    finish(repo, git, monkeypatch)
    repo.git("revert", "--no-edit", "HEAD")
    assert agent.after("Bash", command="ls") == ""


def test_late_verdict_is_told_of_a_memory_that_was_edited_meanwhile(repo, renamed, git, monkeypatch):
    agent = Agent(repo.root)
    git.hold()
    agent.start()
    wait_until(lambda: list(private_folder("cache").glob("*/at-work")), 120)
    file = repo.store / "rounding.md"
    file.write_text(file.read_text() + "It always has.\n")
    finish(repo, git, monkeypatch)
    assert "Rounding [BROKEN]" in agent.after("Bash", command="ls")


def test_late_verdict_is_told_of_a_memory_that_cannot_be_checked(repo, git, monkeypatch):
    repo.note("typed", "# Typed\n\n`round_gone` in `src/gone.py` rounds.\n")
    agent = Agent(repo.root)
    git.hold()
    assert "UNCHECKED" in agent.start()
    finish(repo, git, monkeypatch)
    assert "Typed [UNKNOWN" in agent.after("Bash", command="ls")


def test_late_verdict_is_told_of_a_rule(repo, git, monkeypatch):
    repo.commit({"shop/invoices.py": CODE})
    Memories(repo.root).store("Careful", "See `line_total`.", type="directive", fields={"when": "Bash(make*)"})
    repo.commit({"shop/invoices.py": CODE.replace("line_total", "row_total")})
    agent = Agent(repo.root)
    git.hold()
    assert "UNCHECKED" in agent.after("Bash", command="make")
    finish(repo, git, monkeypatch)
    assert "Careful [BROKEN]" in agent.after("Bash", command="ls")


def test_many_late_verdicts_are_named_or_counted(repo, git, monkeypatch):
    commit = repo.commit({"shop/invoices.py": CODE})
    for number in range(30):
        repo.note(f"n{number}", f"---\ngit-hash: '{commit}'\n---\n`line_total` in shop/invoices.py rounds.\n")
    repo.commit({"shop/invoices.py": "pass\n"})
    agent = Agent(repo.root)
    git.hold()
    agent.start()
    finish(repo, git, monkeypatch)
    told = agent.after("Bash", command="ls")
    assert told.count("[BROKEN]") == 20
    assert "10 more memories: use memory_check." in told


def test_text_that_was_broken_stays_withheld_until_it_is_checked_again(repo, renamed, git):
    time.sleep(0.05)  # A verdict on a file that has only just been written is not kept.
    assert run("mdmem", "check").returncode == 1
    repo.write({"shop/invoices.py": "def row_total(price):\n    return 0\n"})
    git.hold(cold=False)
    briefing = Agent(repo.root).start()
    assert "what to repair): Rounding (as last checked)" in briefing
    assert "shop/invoices.py rounds" not in briefing


def test_finisher_brings_back_no_text_that_was_forgotten_meanwhile(home, repo, git):
    repo.commit({"shop/invoices.py": CODE})
    Memories(repo.root).store("Rounding", "For Project Osprey, `line_total` in shop/invoices.py rounds.")
    repo.commit({"shop/invoices.py": CODE.replace("line_total", "row_total")})
    git.hold(only="--stdin")
    Agent(repo.root).start()
    wait_until(lambda: git.is_waited_for() and list(private_folder("cache").glob("*/at-work")), 120)
    time.sleep(2)  # For the finisher to get as far as the log.
    git.let_new_commands_through()
    assert run("mdmem", "forget", "Project Osprey", "--apply").returncode == 0
    git.release()
    wait_for_finisher(repo)
    assert [path for path in home.rglob("*") if path.is_file() and b"Osprey" in path.read_bytes()] == []


def test_finisher_copies_every_uncommitted_memory_of_a_worktree(repo, worktree, git):
    fill(worktree, 70)
    git.hold()
    Agent(worktree.root).start()
    git.release()
    wait_for_finisher(worktree)
    repo.git("worktree", "remove", "--force", worktree.root)
    assert run("mdmem", "restore").stdout.count("project/filler-") == 70


def test_finisher_builds_no_index_where_mdmem_is_disabled(repo, git):
    assert run("mdmem", "config", "enabled", "false").returncode == 0
    fill(repo, 1500)
    assert Agent(repo.root).start() == ""
    wait_for_finisher(repo)
    assert list(private_folder("cache").glob("*/catalog"))
    assert not list(private_folder("cache").glob("*/index"))


def test_job_that_no_process_is_at_work_on_is_taken_up_by_the_next_hook(repo, renamed, git):
    unfinished.add(Event("generic", "start", str(repo.root), str(repo.root), "s2"), ["project/rounding"], [])
    Agent(repo.root).denial("Read", file_path="README.md")
    wait_for_finisher(repo)
    assert "Rounding [BROKEN]" in Agent(repo.root, session="s2").after("Bash", command="ls")


def test_damaged_job_is_dropped(repo, git):
    unfinished.add(Event("generic", "start", str(repo.root), str(repo.root), "s1"), [], [])
    [path] = unfinished.jobs(str(repo.root))
    Path(path).write_text("[")
    Agent(repo.root).denial("Read", file_path="README.md")
    wait_until(lambda: not Path(path).exists(), 120)


def test_edit_that_breaks_an_instruction_file_is_told_late_and_reminded_of(repo, git, monkeypatch):
    repo.commit({"shop/invoices.py": CODE, "AGENTS.md": "- `line_total` in shop/invoices.py rounds.\n"})
    agent = Agent(repo.root)
    with monkeypatch.context() as patient:
        patient.setenv("MDMEM_HOOK_BUDGET", "30")
        agent.start()
        agent.denial("Edit", file_path="shop/invoices.py")
    repo.write({"shop/invoices.py": CODE.replace("line_total", "row_total")})
    git.hold(cold=False)
    assert agent.after("Edit", file_path="shop/invoices.py") == ""

    git.release()
    wait_for_finisher(repo)
    monkeypatch.setenv("MDMEM_HOOK_BUDGET", "30")
    assert "AGENTS.md" in agent.after("Bash", command="ls")
    assert "AGENTS.md" in agent.stop()


def fill(repo, size):
    for number in range(size):
        repo.note(f"filler-{number}", f"---\ntitle: Filler {number}\n---\nLorem ipsum.\n")


def test_rule_blocks_though_there_is_no_time_to_read_the_store_or_ask_git(repo, renamed, git):
    repo.note("no-force", RULE)
    assert at_terminal("trust", typed="y\n").returncode == 0
    fill(repo, 1500)  # The newest are read first.
    git.hold()
    assert "Never force a push" in Agent(repo.root).denial("Bash", command="git push --force")


def test_store_that_no_hook_has_time_to_read_is_read_and_indexed_for_later_ones(repo, git):
    repo.note("zeppelin", "# The zeppelin ledger rejects quarterly invoices\n\nIt only knows months.\n")
    fill(repo, 1500)
    agent = Agent(repo.root)
    assert "not read yet; memory_search covers them all." in agent.start()
    wait_for_finisher(repo)
    assert "It only knows months." in agent.prompt("Why does the zeppelin ledger reject quarterly invoices?")


def test_killed_process_keeps_the_verdicts_that_it_has_reached(repo):
    repo.commit({"shop/invoices.py": CODE})
    for number in range(3):
        Memories(repo.root).store(f"Sending {number}", "`send_invoice` in shop/invoices.py mails.")
    repo.commit()
    wait_until(lambda: time.time() > (repo.root / "shop/invoices.py").stat().st_mtime + 3)  # Until it has settled.
    shutil.rmtree(private_folder("cache"))
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_TWO, repo.root]).returncode == -signal.SIGKILL
    with Workspace(repo.root).view(Caller()) as view:
        assert len(view.verdicts.unjudged(10)) in (1, 2)  # The second is not saved if saving the first was slow.
