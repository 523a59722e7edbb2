"""The progress bar of a command that is stuck in git or at a lock, and so lasts for as long as a test likes."""

import json
import os
import select
import subprocess
import sys
import time

import pytest

from mdmem.journal import files
from tests.held_git import HeldGit
from tests.journal.transcripts.support import SAMPLES
from tests.support import SCRIPTS, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")]

LONGER_THAN_THE_BAR_WAITS = 2


@pytest.fixture
def git(repo, memories, tmp_path, monkeypatch):
    repo.commit({"shop/invoices.py": "def line_total(price):\n    return price\n"})
    memories.store("Rounding", "`line_total` in shop/invoices.py rounds.")
    repo.commit({"shop/invoices.py": "def row_total(price):\n    return price\n"})
    monkeypatch.setenv("TERM", "xterm")
    git = HeldGit(tmp_path, monkeypatch)
    git.hold(only="cat-file")  # It reads the file as it was.
    yield git
    git.release()


@pytest.fixture
def terminal():
    """The end of a terminal that a program writes to, and a function that gives all that it has written."""
    screen, device = os.openpty()
    chunks = []

    def shown():
        while select.select([screen], [], [], 0)[0]:
            chunks.append(os.read(screen, 4096))
        return b"".join(chunks).decode(errors="replace")

    yield device, shown
    os.close(screen)
    os.close(device)


def check(*options, stderr):
    return subprocess.Popen([SCRIPTS / "mdmem", "check", *options], stdout=subprocess.PIPE, stderr=stderr, text=True)


def finish_after_a_while(command, git):
    wait_until(git.is_waited_for)
    time.sleep(LONGER_THAN_THE_BAR_WAITS)
    git.release()
    return command.communicate(timeout=120)


def test_long_command_shows_a_bar_on_a_terminal_and_keeps_it_out_of_its_results(git, terminal):
    device, shown = terminal
    command = check(stderr=device)
    wait_until(lambda: "Checking" in shown())
    git.release()
    wait_until(lambda: shown() and command.poll() is not None, 120)
    results, _ = command.communicate()
    assert "1 broken" in results
    assert "Checking" not in results


def test_long_import_shows_a_bar(repo, terminal, monkeypatch):
    device, shown = terminal
    monkeypatch.setenv("TERM", "xterm")
    arguments = [SCRIPTS / "mdmem", "import", "transcripts", SAMPLES / "codex.jsonl"]
    with files.locked(repo.root):
        command = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=device)
        wait_until(lambda: "Importing" in shown())
    wait_until(lambda: shown() and command.poll() is not None, 120)
    assert command.returncode == 0


def test_no_bar_is_shown_with_json(git, terminal):
    device, shown = terminal
    results, _ = finish_after_a_while(check("--json", stderr=device), git)
    assert len(json.loads(results)["memories"]) == 1
    assert shown() == ""


def test_no_bar_is_shown_in_a_pipe(git):
    results, diagnostics = finish_after_a_while(check(stderr=subprocess.PIPE), git)
    assert "1 broken" in results
    assert diagnostics == ""
