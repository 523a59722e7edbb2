"""Whole runs: at once, killed, and in the background."""

import json
import os
import signal
import subprocess
import sys

import pytest

from mdmem.consolidation import proposals, state
from tests.consolidation.support import ROUNDING, STAGING, answer, claim, posix, proposed, record
from tests.support import SCRIPTS, Agent, cli, cli_json, wait_until, write

pytestmark = pytest.mark.slow


def test_without_a_project_it_says_so():
    assert "project" in cli("consolidate", code=1).stderr


def start(*options):
    return subprocess.Popen([SCRIPTS / "mdmem", "consolidate", "--json", *options], stdout=subprocess.PIPE)


def test_two_runs_at_once_neither_double_nor_strand(repo, model, memories):
    record(repo, ROUNDING, f"Remember: {STAGING}")
    model.replies({ROUNDING: answer(claim())})
    hold = write(model.folder / "hold", "")
    first = start("--apply")
    wait_until(lambda: model.calls)
    record(repo, "Remember: Builds use Bazel.", session="s2")
    second = start("--apply")
    wait_until(lambda: len(proposals.waiting(repo.root)) == 2)
    hold.unlink()

    results = [json.loads(each.communicate(timeout=120)[0]) for each in (first, second)]

    assert sum(len(each["accepted"]) for each in results) == memories.list().total == 3
    assert [ROUNDING in call["prompt"] for call in model.calls] == [True, False]


@posix
def test_run_killed_while_the_model_thinks_is_made_up_for(repo, model):
    record(repo, ROUNDING)
    model.replies({"": answer(claim())})
    hold = write(model.folder / "hold", "")
    with start() as doomed:
        wait_until(lambda: model.calls)
        doomed.kill()
    os.kill(model.calls[0]["pid"], signal.SIGKILL)
    hold.unlink()

    assert len(proposed()) == 1


def test_death_at_any_write_neither_doubles_nor_strands(repo, memories):
    dying = """
import os, sys
from mdmem.cli import main
left = int(sys.argv[1])
def count(event, details):
    global left
    is_write = event in ("os.rename", "os.remove") or (event == "open" and details[1] == "a")
    if is_write and any(part in str(details[0]) for part in ("/consolidation/", "/.openmemory/")):
        if (left := left - 1) < 0:
            os._exit(9)
sys.addaudithook(count)
main(["consolidate", "--apply"])
"""
    for step in range(30):
        record(repo, f"Remember: w{step}a needs w{step}b w{step}c.")
        code = subprocess.run([sys.executable, "-c", dying, str(step)], capture_output=True).returncode
        assert cli_json("consolidate", "--apply")["waiting"] == 0
        assert memories.list().total == step + 1
        if code != 9:
            break

    assert (code, step > 3) == (0, True)


def test_session_end_consolidates_in_the_background_only_if_asked(repo, model, memories):
    write(repo.root / "mdmem/__init__.py", "raise SystemExit('not ours')")
    write(repo.root / ".openmemory/config.toml", "consolidate_at_end = true")
    agent = Agent(repo.root)
    agent.prompt(f"Remember: {STAGING}")
    agent.send("end")
    hold = write(model.folder / "hold", "")
    cli("config", "consolidate_at_end", "true")
    assert not state.folder(repo.root).exists()

    agent.send("end")  # It returns, though the model is held.

    wait_until(lambda: model.calls)
    hold.unlink()
    wait_until(lambda: memories.list().total == 1 and not proposals.waiting(repo.root))
    assert len(model.calls) == 1
