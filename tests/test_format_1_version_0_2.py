"""What version 0.2.0 wrote, in the folder format_1_version_0_2, must open whole in every later release. Never edit it.

It is still format 1, with that version's additions. `use_second_features` in tests/release/shop.py made it.
"""

import json
import shutil
from pathlib import Path

import pytest

from mdmem import Memories
from mdmem.core import places
from tests.release import shop
from tests.support import Agent, cli_json, private_folder, write
from tests.test_format_1 import ABOUT_THE_MACHINE, commit_code, contents

pytestmark = pytest.mark.slow

KEPT = Path(__file__).with_name("format_1_version_0_2")


@pytest.fixture
def code(repo):
    commit_code(repo, KEPT / "code")


@pytest.fixture
def local_folder():
    """It is named after another path, so only the record in `.git` leads to it."""
    [record] = (KEPT / "git").iterdir()
    return private_folder("data") / "local" / record.read_text().strip()


@pytest.fixture
def opened(repo, code, global_folder, local_folder):
    name = places.repository(str(repo.root))
    homes = {
        "project": repo.store,
        "session": repo.root / ".openmemory/session",
        "global": global_folder,
        "local": local_folder,
        "git": repo.root / ".git",
        "journal": private_folder("data") / "journal" / name,
        "trusted": private_folder("state") / "trusted" / name,
        "consolidation": private_folder("state") / "consolidation" / name,
    }
    for source, folder in homes.items():
        shutil.copytree(KEPT / source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    write(private_folder("state") / "forgotten" / f"{name}.jsonl", (KEPT / "forgotten.jsonl").read_bytes())
    write(private_folder("config") / "config.toml", (KEPT / "user.toml").read_bytes())
    write(repo.root / ".openmemory/config.toml", (KEPT / "project.toml").read_bytes())
    return Memories(repo.root)


def test_every_memory_reads_as_it_did_and_no_file_changes(repo, opened, local_folder):
    then = [json.loads(line) for line in (KEPT / "export.jsonl").read_text().splitlines()]
    assert len(then) == opened.list(status="all").total == 20
    for memory in then:
        now = cli_json("get", memory["ref"])
        # An export does not look for changes.
        keys = memory.keys() - {*ABOUT_THE_MACHINE, "changes", "changes_unknown"}
        assert {key: now[key] for key in keys} == {key: memory[key] for key in keys}
    report = opened.check()
    assert (report.problems, {memory.freshness for memory in report.memories}) == ([], {"fresh"})
    assert (contents(repo.store), contents(local_folder)) == (contents(KEPT / "project"), contents(KEPT / "local"))


def test_each_kind_of_anchor_still_notices_the_code_changing(repo, opened):
    shop.edit_everything(repo)
    assert {slug: opened.get(slug).freshness for slug in shop.FACTS} == shop.VERDICTS_AFTER_EDITS
    assert opened.get("local/port").freshness == "broken"
    assert opened.get("short-sessions").freshness == "fresh"  # It has the changed constant under `ignore`.


def test_the_fingerprint_still_holds_the_supporting_line(repo, opened):
    auth = repo.root / "shop/auth.py"
    write(auth, auth.read_text().replace('request.cookies["basket_token"]', "None") + 'OLD = "basket_token"\n')
    assert [finding.kind for finding in opened.get("sessions").findings] == ["words-gone"]


def test_cues_rule_and_settings_still_work(repo, opened):
    assert opened.search("too many connections").results[0].slug == "pool"
    assert "Revert." in Agent(repo.root).denial("Bash", command="git push --force")
    settings = {row["key"]: row["value"] for row in cli_json("config")["settings"] if row["source"] != "default"}
    assert settings == {"enabled": True, "share_worktrees": False, "stale_age_days": 36500, "max_inject_tokens": 1500}


def test_journal_proposal_and_forgotten_text_are_still_known(repo, opened):
    assert [entry.content for entry in opened.timeline("s2").entries] == ["Mend the login form."]
    assert "Mend the login form" not in Agent(repo.root, "s3").start()  # That was in another worktree.
    assert [proposal["quote"] for proposal in cli_json("review")["proposals"]] == [shop.REQUEST]
    Agent(repo.root, "s3").stop("I saw a blue heron.")
    assert [entry.content for entry in opened.timeline("s3").entries] == ["I saw a (forgotten)."]


def test_an_imported_note_is_still_known_and_watched(repo, opened):
    assert opened.import_from("markdown", "note.md").unchanged == 1
    repo.write({"note.md": "# Queue\nIt is NATS.\n"})
    assert [problem.kind for problem in opened.check().problems] == ["source"]


def test_export_still_restores(repo, code):
    memories = Memories(repo.root)
    memories.import_from("jsonl", KEPT / "export.jsonl")
    assert contents(repo.store) == contents(KEPT / "project")
    assert memories.get("local/port").path.read_bytes() == (KEPT / "local/memories/port.md").read_bytes()
