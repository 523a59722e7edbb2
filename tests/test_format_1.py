"""What format version 1 wrote, in the folder format_1, must open whole in every later release. Never edit it."""

import json
import shutil
from pathlib import Path

import pytest

from mdmem import Memories
from mdmem.core import places
from tests.support import Agent, cli_json, private_folder, write

KEPT = Path(__file__).with_name("format_1")
ABOUT_THE_MACHINE = ("path", "store", "file", "file_base64")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.md")}


def commit_code(repo, folder):
    for path in filter(Path.is_file, folder.rglob("*")):
        write(repo.root / str(path.relative_to(folder)).removesuffix(".txt"), path.read_bytes())
    repo.commit()


@pytest.fixture
def code(repo):
    commit_code(repo, KEPT / "code")


@pytest.fixture
def opened(repo, code, global_folder):
    name = places.repository(str(repo.root))
    homes = {
        "project": repo.store,
        "session": repo.root / ".openmemory/session",
        "global": global_folder,
        "journal": private_folder("data") / "journal" / name,
        "trusted": private_folder("state") / "trusted" / name,
    }
    for source, folder in homes.items():
        shutil.copytree(KEPT / source, folder)
    write(private_folder("config") / "config.toml", (KEPT / "user.toml").read_bytes())
    write(repo.root / ".openmemory/config.toml", (KEPT / "project.toml").read_bytes())
    return Memories(repo.root)


def test_every_memory_reads_as_it_did_and_no_file_changes(repo, opened):
    then = [json.loads(line) for line in (KEPT / "export.jsonl").read_text().splitlines()]
    assert len(then) == opened.list(status="all").total == 11
    for memory in then:
        now = cli_json("get", f"{memory['scope']}/{memory['slug']}")
        assert {key: now[key] for key in memory if key not in ABOUT_THE_MACHINE} == {
            key: value for key, value in memory.items() if key not in ABOUT_THE_MACHINE
        }
    assert opened.check().problems == []
    assert contents(repo.store) == contents(KEPT / "project")


def test_anchors_still_notice_the_code_changing(repo, opened):
    repo.write({"src/auth.py": "SESSION_TTL = 60\n", "requirements.txt": "redis==6.0\n", "Makefile": "style:\n"})
    kinds = {finding.kind for finding in opened.get("sessions-live-in-redis").findings}
    assert kinds >= {"value-changed", "symbol-gone", "version-changed", "command-gone"}


def test_rule_settings_journal_and_import_marks_still_work(repo, opened):
    assert "Revert." in Agent(repo.root).denial("Bash", command="git push --force")
    settings = {row["key"]: row["value"] for row in cli_json("config")["settings"]}
    assert (settings["recall_count"], settings["max_inject_tokens"]) == (2, 1500)
    assert [(entry.role, entry.content, entry.exit_code) for entry in opened.timeline("s1").entries] == [
        ("user", "Remember that invoices round per line.", None),
        ("command", "make migrate\n\ndeadlock", 2),
        ("edit", "db/keys.sql", None),
        ("agent", "Noted.", None),
    ]
    assert opened.import_from("markdown", "note.md").unchanged == 1


def test_export_still_restores(repo, code, global_folder):
    Memories(repo.root).import_from("jsonl", KEPT / "export.jsonl")
    assert (contents(repo.store), contents(global_folder)) == (contents(KEPT / "project"), contents(KEPT / "global"))


def test_folder_of_a_repositorys_journals_keeps_its_name():
    assert places.repository("/nowhere/my shop").split("-") == ["myshop", places.digest("/nowhere/my shop")]
    assert places.digest("/nowhere/my shop") == "62cb6bd70cd19d53"
