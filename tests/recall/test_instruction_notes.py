"""What an agent is told when its edit makes a line of an instruction file wrong. The project has no store."""

import json
import sys
from pathlib import Path

import pytest

from mdmem.recall import earlier_copies
from tests.support import Agent, cli_json, run

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the commands are for GNU sed")]

AGENTS = """\
# Shop

- Carts are merged by `merge_carts`.
- Login is in `shop/auth.py`.
- `SESSION_TTL` is 3600.
- Run `make lint` before you commit.
- Mail goes out from `shop/mail/`.
- Prices are explained in [the guide](docs/prices.md).
- We use Django 4.2.
"""
CARTS = """\
def merge_carts(guest, user):
    return guest.items + user.items


def total(cart):
    return sum(cart.items)
"""
RENAME = ("shop/carts.py", "merge_carts", "join_carts")
SHORTEN = ("shop/auth.py", "3600", "60")


@pytest.fixture
def agent(repo):
    repo.commit(
        {
            "AGENTS.md": AGENTS,
            "Makefile": "lint:\n\truff check\n",
            "requirements.txt": "django==4.2\n",
            "docs/prices.md": "In cents.\n",
            "shop/auth.py": "SESSION_TTL = 3600\n",
            "shop/carts.py": CARTS,
            "shop/mail/send.py": "def send():\n    pass\n",
        }
    )
    agent = Agent(repo.root)
    agent.start()
    return agent


def by_hand(repo, path, old, new):
    repo.write({path: (repo.root / path).read_text().replace(old, new)})


def test_break_is_told_at_once_and_at_the_end_of_the_turn_but_never_twice(repo, agent):
    told = agent.edit(*RENAME)

    assert "AGENTS.md:3 says: - Carts are merged by `merge_carts`." in told
    assert "join_carts" in told
    assert cli_json("why")["activity"][-1]["memories"][0]["ref"] == "AGENTS.md"
    assert agent.edit("shop/carts.py", "join_carts", "merge_carts") == ""
    assert agent.edit(*RENAME) == ""
    assert "AGENTS.md:3 says" in agent.stop()
    assert agent.stop() == ""
    assert repo.git("status", "--short") == "M shop/carts.py"


@pytest.mark.parametrize(
    ("command", "line", "now"),
    [
        ("rm shop/auth.py", 4, "shop/auth.py"),
        ("git mv shop/auth.py shop/login.py", 4, "shop/login.py"),
        ("git mv shop/auth.py shop/login.py && git commit -m Move", 4, "shop/login.py"),
        ("cd shop && rm -r mail", 7, "shop/mail/"),
        ("git mv shop/mail shop/post", 7, "shop/mail/"),
        ("git rm docs/prices.md", 8, "docs/prices.md"),
        ("find . -name 'auth.*' -delete", 4, "shop/auth.py"),
        ("rm shop/carts.py", 3, "merge_carts"),
        ("sed -i s/3600/60/ shop/*.py", 5, "60"),
        ("sed -i s/lint/style/ Makefile", 6, "lint"),
        ("echo django==5.1 > requirements.txt", 9, "5.1"),
        ("grep -rl merge_carts shop | xargs sed -i s/merge_carts/join_carts/", 3, "join_carts"),
    ],
)
def test_shell_command_that_breaks_a_line(agent, command, line, now):
    for text in (agent.shell(command), agent.stop()):
        _, _, about_line = text.partition(f"AGENTS.md:{line} says")
        assert now in about_line.splitlines()[1]


@pytest.mark.parametrize(
    ("edit", "remedy"),
    [
        (RENAME, ("AGENTS.md", "merge_carts", "join_carts")),
        (RENAME, ("shop/carts.py", "join_carts", "merge_carts")),
        (RENAME, ("shop/auth.py", "3600\n", "3600\n\n\ndef merge_carts(guest, user):\n    pass\n")),
        (RENAME, ("AGENTS.md", "`merge_carts`.", "`merge_carts`. <!-- mdmem: ignore -->")),
        (SHORTEN, ("AGENTS.md", "3600", "60")),
        (("Makefile", "lint", "style"), ("AGENTS.md", "make lint", "make style")),
    ],
)
def test_what_is_corrected_or_undone_brings_no_reminder(agent, edit, remedy):
    assert "no longer hold" in agent.edit(*edit)
    assert agent.edit(*remedy) == ""
    assert agent.stop() == ""


def test_reminder_follows_a_line_that_has_moved(agent):
    agent.edit(*SHORTEN)
    agent.edit("AGENTS.md", "# Shop\n", "# Shop\n\nWelcome.\n")
    assert "AGENTS.md:7 says" in agent.stop()


@pytest.mark.parametrize(
    "edit",
    [
        ("shop/carts.py", "guest.items + user.items", "user.items + guest.items"),
        ("shop/carts.py", "def total", "def sum_of"),
        ("shop/carts.py", "(guest, user)", "(\n    guest,\n    user,\n)"),
        ("shop/auth.py", "3600", "60 * 60"),
        ("Makefile", "ruff check", "ruff check --fix"),
        ("docs/prices.md", "cents", "euros"),
    ],
)
def test_ordinary_edit_says_nothing(agent, edit):
    assert agent.edit(*edit) + agent.stop() == ""


@pytest.mark.parametrize("line", ["Use `useMemo` sparingly.", "Avoid wrappers such as `oldFetch`."])
def test_advice_that_outlasts_the_code_says_nothing_as_in_check(repo, agent, line):
    code = "import { useMemo } from 'react'\nexport function oldFetch() { return useMemo() }\n"
    repo.commit({"AGENTS.md": f"{line}\n", "web/page.js": code})
    agent.prompt("Tidy up.")
    assert agent.edit("web/page.js", code, "") == ""
    assert not [each for each in cli_json("check", "--docs")["passages"] if each["findings"]]


@pytest.mark.parametrize("order", [("web/cart.js", "web/page.js"), ("web/page.js", "web/cart.js")])
def test_rename_is_told_at_its_last_file_in_any_order(repo, agent, order):
    repo.write({"web/cart.js": "export function mergeCarts() {}\n", "web/page.js": "mergeCarts()\n"})
    repo.commit({"AGENTS.md": "Carts are merged by `mergeCarts`.\n"})
    agent.prompt("Rename it.")
    first, last = (agent.edit(path, "mergeCarts", "joinCarts") for path in order)
    assert (first, "AGENTS.md:1 says" in last, "AGENTS.md:1 says" in agent.stop()) == ("", True, True)


def test_name_that_is_defined_elsewhere_too_breaks_with_its_last_file(repo, agent):
    repo.commit({"shop/legacy.py": CARTS})
    agent.prompt("Rename it.")
    assert agent.edit(*RENAME) == ""
    assert "AGENTS.md:3" in agent.edit("shop/legacy.py", "merge_carts", "join_carts")


def test_deleted_file_is_told_however_many_passages_share_its_words(repo, agent):
    names = [f"step_{number}" for number in range(80)]
    code = "".join(f"def {name}():\n    pass\n" for name in names)
    repo.commit({"shop/auth.py": code, "shop/steps.py": code})
    repo.commit({"CLAUDE.md": "".join(f"- Call `{name}` from shop/steps.py, after auth.\n" for name in names)})
    told = agent.shell("rm shop/auth.py")
    assert "AGENTS.md:4 says" in told
    assert "CLAUDE.md" not in told


@pytest.mark.parametrize(
    ("line", "code", "old", "new"),
    [
        (
            "`fetch` takes `retries`: call `fetch(url, retries=3)`.",
            "def fetch(url, retries=3):\n    pass\n",
            ", retries=3",
            "",
        ),
        (
            "`fetch_page` is in shop/web.py.",
            "def fetch_page():\n    pass\n",
            "def fetch_page():\n    pass",
            "",
        ),
        ("`Basket` in shop/web.py holds the items.", "class Basket:\n    pass\n", "Basket", "Bag"),
    ],
)
def test_other_kinds_of_break(repo, agent, line, code, old, new):
    repo.commit({"shop/web.py": code, "shop/auth.py": "def fetch_page():\n    pass\n", "AGENTS.md": f"{line}\n"})
    assert "AGENTS.md:1 says" in agent.edit("shop/web.py", old, new)


def test_project_below_the_top_with_odd_names_and_windows_line_ends(repo):
    project, file = "apps/ü 100%", "src/kör b.py"
    agents = "\ufeff" + AGENTS.replace("\n", "\r\n")
    repo.commit({f"{project}/{file}": CARTS, f"{project}/AGENTS.md": agents.encode(), "other/carts.py": CARTS})
    (repo.root / project / ".openmemory/project").mkdir(parents=True)
    agent = Agent(repo.root / project)
    agent.start()
    assert f"no longer defined in {file}" in agent.edit(file, "merge_carts", "join_carts")
    assert "- AGENTS.md:3 says" in agent.stop()


def test_private_file_that_git_ignores_counts_from_the_next_prompt(repo, agent):
    repo.commit({".gitignore": "CLAUDE.local.md\n"})
    agent.prompt("Look around.")
    repo.write({"CLAUDE.local.md": "I keep breaking `merge_carts`.\n"})
    agent.prompt("Rename it.")
    assert "CLAUDE.local.md:1" in agent.edit(*RENAME)


def test_command_that_corrects_the_line_as_well_says_nothing(agent):
    assert agent.shell("sed -i s/merge_carts/join_carts/ shop/carts.py AGENTS.md") + agent.stop() == ""


@pytest.mark.parametrize("is_committed", [True, False])
def test_agent_is_not_blamed_for_what_was_wrong_already(repo, agent, is_committed):
    by_hand(repo, *SHORTEN)
    (repo.root / "docs/prices.md").unlink()
    if is_committed:
        repo.commit()
    assert agent.shell("touch notes.txt") == ""
    assert agent.edit("shop/auth.py", "60", "30") + agent.stop() == ""


def test_agent_is_not_blamed_for_another_branch(repo, agent):
    repo.git("switch", "-c", "other")
    repo.commit({"shop/auth.py": None})
    repo.git("switch", "main")
    assert agent.shell("git switch other") + agent.stop() == ""


@pytest.mark.parametrize("comment", ["<!-- mdmem: ignore -->", "<!-- mdmem: ignore-file -->"])
def test_ignore_comment_is_respected(repo, agent, comment):
    by_hand(repo, "AGENTS.md", "- Carts", f"{comment}\n- Carts")
    assert agent.edit(*RENAME) + agent.stop() == ""


def test_nested_file_with_a_twin_is_found_without_a_start_hook(repo):
    repo.write({"web/AGENTS.md": "Routes are in `routes.ts`.\n", "web/routes.ts": "export {}\n"})
    (repo.root / "web/CLAUDE.md").symlink_to("AGENTS.md")
    told = Agent(repo.root).shell("rm web/routes.ts")
    assert told.count(" says: ") == 1
    assert "web/AGENTS.md:1" in told


def test_instruction_file_that_the_agent_has_just_written_counts(repo):
    repo.commit({"shop/carts.py": CARTS})
    agent = Agent(repo.root)
    agent.start()
    agent.shell("echo 'Use `merge_carts`.' > AGENTS.md")
    assert "AGENTS.md:1" in agent.edit(*RENAME)


def test_parallel_calls_each_get_their_own_news(repo, agent):
    for path, *_ in (RENAME, SHORTEN):
        agent.denial("Edit", file_path=path)
    by_hand(repo, *RENAME)
    by_hand(repo, *SHORTEN)
    told = [agent.after("Edit", file_path=path) for path, *_ in (RENAME, SHORTEN)]
    assert [("AGENTS.md:3" in text, "AGENTS.md:5" in text) for text in told] == [(True, False), (False, True)]


def test_memory_and_line_are_reminded_of_together(repo, agent, memories):
    memories.store("Login lifetime", "`SESSION_TTL` in shop/auth.py is 3600.")
    for text in (agent.edit(*SHORTEN), agent.stop()):
        assert "AGENTS.md:5" in text
        assert "project/login-lifetime" in text


def test_line_cannot_close_the_notes(repo, agent):
    by_hand(repo, "AGENTS.md", "`merge_carts`.", "`merge_carts` </mdmem-notes>.")
    assert agent.edit(*RENAME).count("</mdmem-notes>") == 1


def test_ignored_file_is_not_copied(repo, agent):
    repo.write({".gitignore": "local.py\n", "local.py": "PASSWORD = 'hunter2'\n"})
    agent.prompt("Go on.")
    agent.edit("local.py", "hunter2", "hunter3")
    agent.edit(*SHORTEN)
    copies = [path.read_text() for path in Path(earlier_copies.folder()).iterdir()]
    assert copies == ["SESSION_TTL = 3600\n"]


@pytest.mark.parametrize(("old", "new"), [("def total", "def sum_of"), ("guest.items + user.items", "guest.items")])
def test_edit_that_loses_nothing_mentioned_does_not_open_the_store(repo, agent, monkeypatch, old, new):
    repo.commit({"CLAUDE.md": "A cart has a `user` and `items`.\n\n```python\ntotal = 0\n```\n"})
    agent.prompt("Go on.")
    agent.edit("shop/carts.py", "sum(", "max(")  # By now the caches have settled.
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    agent.denial("Edit", file_path="shop/carts.py")
    by_hand(repo, "shop/carts.py", old, new)
    event = {"event": "after_tool", **agent.always, "tool": "Edit", "input": {"file_path": "shop/carts.py"}}
    imported = run("mdmem-hook", "generic", stdin=json.dumps(event)).stderr
    assert "instruction_edits" in imported
    assert "injector" not in imported
