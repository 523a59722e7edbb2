"""Two clones of one repository, merged by git."""

import subprocess

import pytest

from mdmem import Memories
from tests.support import cli, cli_json, days_ago, run, slugs

pytestmark = pytest.mark.slow

TEXT = "`POOL` in db.py is 5. It is shared.\nAsk before raising it.\n\n- One\n- Two"


class Team:
    def __init__(self, repo, tmp_path, driver):
        repo.commit({"db.py": "POOL = 5\nTTL = 60\n\n\ndef connect():\n    pass\n"})
        path = Memories(repo.root).store("Pool", TEXT, tags=["db", "old"]).path
        path.write_text(path.read_text().replace(str(days_ago(0)), str(days_ago(9))))
        if driver:
            assert run("mdmem", "install", "--shared", "codex").returncode == 0
        repo.commit()
        self.repo, self.other, self.path = repo, repo.clone(tmp_path / "other"), path
        self.ours, self.theirs = Memories(repo.root), Memories(self.other.root)
        repo.commit({"a.txt": ""}), self.other.commit({"b.txt": ""})

    def merges(self):
        self.repo.commit(), self.other.commit()
        pull = ["git", "pull", "--no-rebase", "--no-edit", self.other.root, "main"]
        return subprocess.run(pull, cwd=self.repo.root, capture_output=True).returncode == 0


@pytest.fixture
def plain(repo, tmp_path):
    return Team(repo, tmp_path, driver=False)


@pytest.fixture
def team(repo, tmp_path):
    return Team(repo, tmp_path, driver=True)


def test_adding_and_superseding_merge_with_plain_git(plain):
    plain.ours.store("Larger pool", "It is nine.", fields={"supersedes": "pool"})
    plain.theirs.store("Queue", "Kafka.")
    assert plain.merges()
    assert sorted(slugs(plain.ours.list())) == ["larger-pool", "queue"]


def test_driver_merges_different_sentences_fields_and_appends(team):
    team.ours.update("pool", find="It is shared.", replace="`connect` in db.py shares it.", tags=["db", "ours"])
    team.ours.update("pool", append="Ours last.")
    team.theirs.update("pool", find="Ask before", replace="`TTL` in db.py is 60, so ask before", importance=5)
    team.theirs.update("pool", append="Theirs last.", tags=["db", "old", "theirs"], expires="2099-01-01")
    theirs = team.theirs.get("pool").path
    theirs.write_text(theirs.read_text().replace("type:", "# Agreed.\ntype:"))
    assert team.merges()
    merged = team.ours.get("pool")
    assert merged.content == (
        "`POOL` in db.py is 5. `connect` in db.py shares it.\n`TTL` in db.py is 60, so ask before raising it.\n\n"
        "- One\n- Two\n\nOurs last.\n\nTheirs last."
    )
    assert (merged.tags, merged.freshness, merged.updated) == (["db", "ours", "theirs"], "fresh", days_ago(0))
    assert all(line in team.path.read_text() for line in ("importance: 5\n", "expires: 2099-01-01\n", "# Agreed.\n"))
    assert team.path.read_text().count('"text:') == 1
    team.repo.write({"db.py": "POOL = 5\nTTL = 1\n"})
    assert len(team.ours.get("pool").findings) == 2  # Each side's anchor.


@pytest.mark.parametrize("section", ["## {}\n\n- Back up the database.\n- Tell {}.", "```sh\nmake backup\n{} {}\n```"])
def test_driver_keeps_two_appends_whole_though_they_share_lines(team, section):
    ours, theirs = section.format("Staging", "QA"), section.format("Production", "support")
    team.ours.update("pool", append=ours), team.theirs.update("pool", append=theirs)
    assert team.merges()
    assert team.ours.get("pool").content == f"{TEXT}\n\n{ours}\n\n{theirs}"


def test_driver_merges_a_correction_with_a_confirm(team):
    team.other.write({"db.py": (team.other.root / "db.py").read_text().replace("5", "9")})
    team.theirs.update("pool", find="is 5", replace="is 9")
    team.ours.update("pool", confirm=True)
    assert team.merges()
    assert team.ours.get("pool").freshness == "fresh"
    assert "POOL=5" not in team.path.read_text()


def test_driver_merges_the_same_memory_stored_twice_but_not_two_of_one_name(team):
    for memories in (team.ours, team.theirs):
        memories.store("Queue", "Kafka.")
    assert team.merges()
    team.ours.store("Cache", "Redis."), team.theirs.store("Cache", "Memcached.")
    assert not team.merges()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"find": "It is shared", "replace": "It is ours"}, {"find": "shared", "replace": "private"}),
        ({"importance": 1}, {"importance": 5}),
    ],
)
def test_same_sentence_or_field_is_left_to_a_person(team, ours, theirs):
    team.ours.update("pool", **ours), team.theirs.update("pool", **theirs)
    assert not team.merges()
    assert "<<<<<<< ours" in team.path.read_text()
    before = team.path.read_bytes()
    assert "conflict markers" in cli("check", "--fix", code=1).stdout
    assert team.path.read_bytes() == before


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_without_the_driver_a_bookkeeping_conflict_is_readable_and_fixed(plain, style):
    plain.repo.git("config", "merge.conflictStyle", style)
    plain.ours.update("pool", confirm=True)
    plain.theirs.update("pool", append="`TTL` in db.py is 60."), plain.theirs.update("pool", confirm=True)
    assert not plain.merges()
    assert plain.ours.get("pool").freshness == "fresh"
    assert plain.ours.search("TTL").results[0].snippet.endswith("is 60.")
    assert "--fix" in cli_json("check")["problems"][0]["detail"]
    assert "git add" in cli("check", "--fix").stderr
    assert "<<<" not in plain.path.read_text()
    assert cli_json("check")["problems"] == []
    plain.repo.write({"db.py": "POOL = 5\nTTL = 1\n"})
    assert plain.ours.get("pool").freshness == "broken"


def test_driver_is_registered_once_and_removed_with_the_last_host(repo):
    repo.commit({".gitattributes": "*.png binary"})
    config = (repo.root / ".git/config").read_bytes()
    run("mdmem", "install", "--shared", "codex", "--dry-run")
    assert repo.git("status", "--porcelain") == ""
    for host in ("codex", "gemini"):
        run("mdmem", "install", "--shared", host)
    assert (repo.root / ".gitattributes").read_text().count("merge=mdmem") == 1
    run("mdmem", "uninstall", "--shared", "codex")
    assert "merge-file" in repo.git("config", "merge.mdmem.driver")
    run("mdmem", "uninstall", "--shared", "gemini")
    assert (repo.git("status", "--porcelain"), (repo.root / ".git/config").read_bytes()) == ("", config)
