"""Rules on tool calls, and trusting them."""

import re
import shutil
import time

import pytest

from mdmem import Memories
from tests.support import CHECKOUT, Agent, Repo, at_terminal, cli, cli_json, days_ago, hook, private_folder, write

pytestmark = pytest.mark.slow

PUSH = "Bash(git push --force*)"
STRANGERS = f'---\ntitle: No force\ntype: directive\nwhen: "{PUSH}"\naction: deny\n---\nIt loses work.\n'


def rule(memories, when=PUSH, action="deny", **more):
    fields = {"when": when, "action": action, "instead": "Open a pull request."}
    return memories.store("No force", "It loses work.", **{"type": "directive", "fields": fields, **more})


def all_that_is_kept(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.fixture
def agent(repo):
    return Agent(repo.root)


def pushed(agent):
    """What the rule does to a forced push."""
    if agent.denial("Bash", command="git push --force"):
        return "denied"
    return "warned" if agent.after("Bash", command="git push --force") else "nothing"


@pytest.mark.parametrize(
    "command",
    [
        "Get-Content .env",
        "cat .\\.env",
        "rm migrations\\1.sql",
        "Remove-Item migrations/1.sql",
        "Set-Content migrations/1.sql x",
        "git.exe push --force",
    ],
)
def test_rules_stop_powershell(memories, agent, command):
    rule(memories, when=["Read(.env)", "Edit(migrations/**)", "Bash(git push*--force*)"])
    assert agent.denial("PowerShell", command=command)


def test_rule_stops_any_edit_of_a_batch(repo, memories, agent):
    rule(memories, when="Edit(migrations/**)")
    edits = [{"filePath": str(repo.root / path), "oldString": "a", "newString": "b"} for path in ("a", "migrations/1")]
    assert agent.denial("multi_replace_string_in_file", explanation="Rename", replacements=edits)
    assert not agent.denial("multi_replace_string_in_file", explanation="Rename", replacements=edits[:1])


def test_recall_and_the_journal_read_powershell_too(home, repo, memories, agent):
    repo.commit({"src/cart.py": "a = 1\n"})
    memories.store("Cart", "Totals in src/cart.py are not rounded.")
    assert "not rounded" in agent.after("PowerShell", command="gc -Raw -Path:.\\src\\cart.py")
    agent.after("PowerShell", command="'b' | Set-Content docs\\b.md")
    assert b"docs/b.md" in all_that_is_kept(home)


def test_what_is_typed_into_a_terminal_stays_out_of_the_journal(home, memories, agent):
    rule(memories)
    agent.after("run_in_terminal", command="ssh staging")
    agent.after("send_to_terminal", id="1", command="open sesame")
    kept = all_that_is_kept(home)
    assert b"ssh staging" in kept
    assert b"sesame" not in kept


def test_denial_names_the_memory_its_scope_and_what_to_do_instead(memories, agent):
    rule(memories)
    reason = agent.denial("Bash", command="make && git push --force https://bob:s3cr3tpw@git.test/x")
    for words in ("project/no-force", "project rule", "It loses work.", "Instead: Open a pull request."):
        assert words in reason
    assert agent.denial("Bash", command="git push") == ""
    [entry] = cli_json("why")["activity"]
    assert entry["action"] == "denied"
    assert entry["memories"][0]["matched"] == f"{PUSH}: git push --force https://bob:[masked]@git.test/x"


@pytest.mark.parametrize(
    ("host", "before", "after", "tool", "denial"),
    [
        ("claude-code", "PreToolUse", "PostToolUse", "Bash", '"permissionDecision": "deny"'),
        ("codex", "PreToolUse", "PostToolUse", "Bash", '"permissionDecision": "deny"'),
        ("vscode", "PreToolUse", "PostToolUse", "run_in_terminal", '"permissionDecision": "deny"'),
        ("gemini", "BeforeTool", "AfterTool", "run_shell_command", '"decision": "deny"'),
        ("cursor", "preToolUse", "postToolUse", "Shell", '"permission": "deny"'),
    ],
)
def test_each_host_is_denied_and_warned_once_in_its_own_words(repo, memories, host, before, after, tool, denial):
    call = {"session_id": "s", "cwd": str(repo.root), "tool_name": tool, "tool_input": {"command": "git push --force"}}
    rule(memories)
    assert denial in hook({**call, "hook_event_name": before}, host=host)
    memories.update("no-force", fields={"action": "warn"})
    said = [hook({**call, "hook_event_name": name}, host=host) for name in (before, after)]
    assert sum("It loses work." in answer for answer in said) == 1
    assert "deny" not in "".join(said)


def test_strangers_rule_warns_until_trusted_and_again_after_it_changes(repo, memories, agent):
    path = repo.note("no-force", STRANGERS)
    assert pushed(agent) == "warned"
    assert "mdmem trust" in agent.after("Bash", command="git push --force")
    memories.update("no-force", tags=["git"], confirm=True)
    assert pushed(agent) == "warned"

    assert cli_json("trust", "--list")["rules"][0]["trusted"] is False
    assert "Trusted" not in at_terminal("trust", typed="n\n").stdout
    assert PUSH in at_terminal("trust", typed="y\n").stdout
    assert pushed(agent) == "denied"
    memories.update("no-force", append="Ask first.")
    assert pushed(agent) == "denied"

    path.write_text(path.read_text().replace("--force*", "*"))
    assert pushed(agent) == "warned"
    assert cli_json("trust", "no-force")["changed"] == ["project/no-force"]
    assert pushed(agent) == "denied"
    cli("trust", "--revoke")
    assert pushed(agent) == "warned"


def test_restoring_a_strangers_rule_does_not_trust_it(repo, memories, agent):
    repo.note("no-force", STRANGERS)
    memories.delete("no-force", mode="delete")
    cli("restore", "no-force")
    assert pushed(agent) == "warned"


def test_trust_is_shared_by_worktrees_but_not_by_clones(repo, memories, tmp_path):
    rule(memories)
    repo.commit()
    repo.git("worktree", "add", tmp_path / "tree")
    assert pushed(Agent(tmp_path / "tree")) == "denied"
    assert pushed(Agent(repo.clone(tmp_path / "clone").root)) == "warned"


def test_global_rule_needs_no_trust_and_no_project(home, global_folder, agent):
    assert pushed(agent) == "nothing"
    write(global_folder / "no-force.md", STRANGERS)
    assert pushed(agent) == pushed(Agent(home)) == "denied"


def test_session_rule_binds_only_its_session(repo, agent):
    rule(Memories(repo.root, session="s1"), scope="session")
    assert (pushed(agent), pushed(Agent(repo.root, "s2"))) == ("denied", "nothing")


def test_archived_and_expired_rules_do_not_fire(memories, agent):
    rule(memories, expires=days_ago(1))
    assert pushed(agent) == "nothing"
    memories.update("no-force", expires="")
    assert pushed(agent) == "denied"
    memories.delete("no-force")
    assert pushed(agent) == "nothing"


def test_rules_never_match_our_own_tools(memories, agent):
    rule(memories, when="*")
    assert agent.denial("Glob", pattern="*")
    for tool in ("mcp__mdmem__memory_update", "mcp_mdmem_memory_update", "mdmem_memory_update"):
        assert agent.send("before_tool", tool=tool, input={"slug": "a"}) == {"input": {"slug": "a", "session": "s1"}}


def test_rule_follows_branches_subfolders_and_a_deleted_cache(home, repo, memories, agent):
    repo.git("switch", "-c", "strict")
    rule(memories, slug="git/no-force")
    repo.commit()
    assert pushed(agent) == "denied"
    repo.git("switch", "main")
    assert pushed(agent) == "nothing"
    repo.git("switch", "strict")
    assert pushed(agent) == "denied"
    shutil.rmtree(home / ".cache")
    assert pushed(agent) == "denied"
    for file in private_folder("cache").glob("hooks-*/*"):
        file.write_bytes(file.read_bytes()[:40])
    assert pushed(agent) == "denied"
    repo.note("git/second", STRANGERS.replace("git push --force", "rm"))
    assert "project/git/second" in agent.after("Bash", command="rm x")


def settle(agent):
    """Has the hook cache built from files that are old enough for their stamps to count."""
    time.sleep(0.05)
    agent.start()


@pytest.mark.parametrize(
    "command", [("merge", "strict"), ("reset", "--hard", "strict"), ("checkout", "strict", "--", ".openmemory")]
)
def test_memory_that_git_makes_a_rule_without_a_change_of_branch_acts_at_once(repo, agent, command):
    path = repo.note("git/no-force", "Not a rule yet.")
    repo.commit()
    repo.git("switch", "-c", "strict")
    path.write_text(STRANGERS)
    repo.commit()
    repo.git("switch", "main")
    settle(agent)
    assert pushed(agent) == "nothing"
    repo.git(*command)
    assert pushed(agent) == "warned"


def test_staging_rebuilds_the_hook_cache_only_for_a_rule_that_is_shown(repo, memories, agent):
    repo.commit({"deploy.py": "def push_safely():\n    pass\n"})
    fields = {"when": PUSH, "action": "deny"}
    memories.store("No force", "`push_safely` in deploy.py does it.", type="directive", fields=fields)
    settle(agent)
    assert "[BROKEN" not in agent.denial("Bash", command="git push --force")
    [file] = private_folder("cache").glob("hooks-*/*")
    before = file.read_bytes()

    repo.commit({"deploy.py": "def other():\n    return 1\n"})

    assert not agent.denial("Bash", command="ls")
    assert file.read_bytes() == before
    assert "[BROKEN" in agent.denial("Bash", command="git push --force")


def test_memory_edited_into_a_rule_acts_from_the_next_prompt(repo, agent):
    path = repo.note("no-force", "Not a rule yet.")
    assert pushed(agent) == "nothing"
    path.write_text(STRANGERS)
    agent.prompt("yes")
    assert pushed(agent) == "warned"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("action: deny", "tags: [git", "cannot be read"),
        ('*)"', '*"', "`when` must be"),
        ("directive", "context", "until its type is directive"),
        ("when:", "whenn:", "`when` must be"),
        (PUSH, "terraform", "write Bash(terraform*)"),
        ("deny", "block", "`action` must be"),
    ],
)
def test_rule_that_stops_working_says_so_once(repo, agent, old, new, words):
    repo.note("no-force", STRANGERS.replace(old, new))
    assert words in agent.after("Bash", command="ls")
    assert agent.after("Bash", command="ls") == ""
    assert "no-force.md" in cli("doctor", code=1).stdout


def test_storing_a_rule_that_cannot_act_says_why(memories):
    assert "type is directive" in rule(memories, type="context").notes[0]
    assert memories.store("Party", "Bring cake.", fields={"when": "on Friday"}).notes == []


def test_rules_apply_below_a_nested_project(tmp_path):
    repo = Repo.create(tmp_path.resolve() / "mono")
    (repo.root / "api").mkdir()
    rule(Memories(repo.root / "api"), when=["Edit(migrations/**)", PUSH])
    assert Agent(repo.root / "api").denial("Edit", file_path="migrations/1.sql")


def test_path_rule_holds_in_a_worktree_inside_the_project(repo, memories, agent):
    rule(memories, when="Edit(migrations/**), Edit(/lock.json)")
    repo.git("worktree", "add", "trees/w")
    assert agent.denial("Edit", file_path="trees/w/migrations/1.sql")
    assert agent.denial("Bash", command="cp /tmp/lock.json .")


def test_broken_settings_do_not_drop_global_rules(home, agent):
    cli("config", "global_path", home / "notes")
    write(home / "notes/no-force.md", STRANGERS)
    assert pushed(agent) == "denied"
    with (private_folder("config") / "config.toml").open("a") as file:
        file.write("recall_count = ")
    assert pushed(agent) == "denied"
    assert "Global rules may be missed" in agent.after("Bash", command="ls")


@pytest.mark.parametrize("fields", [("when=Bash(npm *)", "when=Bash(npx *)"), ('when=["Bash(npm *)", "Bash(npx *)"]',)])
def test_command_line_gives_a_rule_several_patterns(agent, fields):
    cli("store", "--title", "N", "--type", "directive", "--content", "x", *(f"--field={each}" for each in fields))
    assert agent.after("Bash", command="npm i")
    assert agent.after("Bash", command="npx a")


def test_the_skills_example_denies_the_usual_forced_pushes(memories, agent):
    skill = (CHECKOUT / "skills/mdmem/SKILL.md").read_text()
    rule(memories, when=re.findall(r"Bash\(git push.*?\)", skill))
    assert agent.denial("Bash", command="git push origin x --force")
    assert agent.denial("Bash", command="git push -f")
    assert not agent.denial("Bash", command="git push origin x")
