"""`mdmem check` in hooks, in CI, and on documents."""

import os
import subprocess

import pytest
import yaml

from tests.support import CHECKOUT, SCRIPTS, cli, cli_json, write

pytestmark = pytest.mark.slow

AGENTS = """\
# Notes

Be kind.

- Carts are in `cart.py`.
- Login is in
  `src/auth.py`.

```sh
make lint
```
"""


@pytest.fixture
def team(repo, memories):
    repo.commit({"src/auth.py": "a = 1", "src/cart.py": "b = 2"})
    memories.store("Auth", "See src/auth.py."), memories.store("Cart", "See src/cart.py.")
    repo.commit()
    return repo


def broken(*options, code=1):
    return [m["slug"] for m in cli_json("check", *options, code=code)["memories"] if m["freshness"] == "broken"]


def test_fail_on_chooses_the_levels(team, memories):
    memories.update("auth", status="stale")
    cli("check"), cli("check", "--fail-on", "broken,changed", code=1)
    team.write({"src/auth.py": None})
    cli("check", code=1), cli("check", "--fail-on", "none"), cli("check", "--fail-on", "old")
    assert "not one of broken" in cli("check", "--fail-on", "stale", code=2).stderr


def test_staged_judges_what_is_about_to_be_committed(team, memories):
    team.write({"src/cart.py": None})
    assert broken("--staged", code=0) == []
    team.git("mv", "src/auth.py", "src/login.py")
    memories.update("auth", find="auth.py", replace="login.py")
    assert broken("--staged") == ["auth"]  # The repair is not staged yet.
    team.git("add", ".openmemory")
    assert broken("--staged", code=0) == []


def test_staged_is_not_swayed_by_unstaged_memories(team, memories):
    team.write({"wip.py": "x = 1"})
    memories.store("Wip", "See wip.py.")
    assert broken("--staged", code=0) == []
    team.git("rm", "src/auth.py")
    memories.delete("auth", mode="delete")
    assert broken("--staged") == ["auth"]


def test_base_reports_only_what_this_branch_broke(team, memories):
    team.commit({"src/auth.py": None})
    team.git("checkout", "-b", "feature")
    assert broken("--base", "main", code=0) == []
    team.commit({"src/new.py": "c = 3"})
    memories.store("New", "See src/new.py.")
    team.commit({"src/cart.py": None, "src/new.py": None})
    team.git("checkout", "main"), team.commit({"src/auth.py": "back"}), team.git("checkout", "feature")
    assert (broken("--base", "main"), broken()) == (["cart", "new"], ["auth", "cart", "new"])
    assert "fetch-depth" in cli("check", "--base", "--output=x", code=1).stderr


def test_github_annotations(team):
    team.note("a,b", "---\ntags: [\n---\n")
    team.commit({"src/auth.py": None}, "100% gone")
    lines = cli("check", "--format", "github", code=1).stdout.splitlines()
    line = (team.store / "auth.md").read_text().split("\n").index("See src/auth.py.") + 1
    assert lines[0].startswith("::error file=.openmemory/project/a%2Cb.md,line=")
    assert lines[1].startswith(f"::error file=.openmemory/project/auth.md,line={line},title=mdmem broken::src/auth.py")
    assert "100%25 gone" in lines[1]


@pytest.mark.skipif(os.name != "posix", reason="a shell script")
def test_pre_commit_entry_stops_only_the_commit_that_breaks_a_memory(team):
    hook, _ = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    team.commit({"src/auth.py": None})
    write(team.root / ".git/hooks/pre-commit", f"#!/bin/sh\n{SCRIPTS}/{hook['entry']}\n").chmod(0o755)
    team.commit({"other.txt": "Fine."})
    team.write({"src/cart.py": None})
    done = subprocess.run(["git", "commit", "--all", "-m", "Drop"], capture_output=True, text=True)
    assert (done.returncode, "project/cart: broken" in done.stderr) == (1, True)


def test_file_is_checked_passage_by_passage_with_line_numbers(repo):
    repo.commit({"src/auth.py": "a = 1", "src/cart.py": "b = 2", "Makefile": "lint:\n", "AGENTS.md": AGENTS})
    assert "3 passages" in cli("check", "--file", "AGENTS.md").stdout
    repo.commit({"src/auth.py": None, "Makefile": "style:\n"})
    repo.commit({"AGENTS.md": "A new first line.\n\n" + AGENTS})
    lines = cli("check", "--file", "AGENTS.md", code=1).stdout.splitlines()
    assert [line.partition(" is no")[0].partition(" no longer")[0] for line in lines[:4:2]] == [
        "AGENTS.md:9: broken: src/auth.py",
        "AGENTS.md:12: broken: `lint`",
    ]
    passages = cli_json("check", "--file", "AGENTS.md", code=1)["passages"]
    assert [(p["first_line"], p["last_line"], p["freshness"]) for p in passages][:2] == [
        (7, 7, "fresh"),
        (8, 9, "broken"),
    ]
    assert not (repo.root / ".openmemory").exists()


def test_paths_in_a_file_are_relative_to_its_folder(repo):
    repo.commit({"api/main.py": "a", "web/main.py": "b", "web/AGENTS.md": "Start at main.py."})
    repo.commit({"api/main.py": None})
    cli("check", "--file", "web/AGENTS.md")
    repo.commit({"web/main.py": None, "api/main.py": "a"})
    assert "web/main.py no longer exists" in cli("check", "--file", "web/AGENTS.md", code=1).stdout


def test_file_in_a_shallow_clone_is_unknown(repo, tmp_path):
    repo.commit({"src/auth.py": "", "AGENTS.md": AGENTS}), repo.commit({"src/auth.py": None})
    clone = repo.clone(tmp_path / "clone", "--depth", "1")
    assert "1 unknown" in cli("check", "--project", clone.root, "--file", clone.root / "AGENTS.md").stdout


@pytest.mark.parametrize(("path", "cause"), [("missing.md", "not a file"), ("../x.md", "not a file")])
def test_file_that_cannot_be_checked(repo, path, cause):
    repo.write({"../x.md": "Text."})
    assert cause in cli("check", "--file", path, code=1).stderr
