"""Memories that come with a file, and those that a change to it breaks."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import Agent, leave_room_for_titles_only

pytestmark = pytest.mark.slow


@pytest.fixture
def agent(repo, memories):
    repo.commit({"src/auth.py": "SESSION_TTL = 3600\n\n\ndef login():\n    pass\n", "src/other.py": "x = 1\n"})
    memories.store("Rounding", "Invoices round per line, since the tax office asks for it.")
    memories.store("Session length", "`SESSION_TTL` in src/auth.py is 3600, to match the gateway.")
    memories.store("Deploys", "Deploys continue after a failed canary only if someone says yes.")
    return Agent(repo.root)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Read", {"file_path": "{root}/src/auth.py"}),
        ("read", {"filePath": "src/auth.py"}),
        ("Bash", {"command": "cd src && sed -n 1,5p auth.py"}),
        ("apply_patch", {"command": "*** Begin Patch\n*** Update File: src/auth.py\n@@\n*** End Patch"}),
    ],
)
def test_touching_a_file_brings_its_memories_once(repo, agent, tool, arguments):
    arguments = {key: value.replace("{root}", str(repo.root)) for key, value in arguments.items()}
    assert agent.after("Read", file_path="src/other.py") == ""
    assert "match the gateway" in agent.after(tool, **arguments)
    assert agent.after(tool, **arguments) == ""
    assert agent.prompt("What is SESSION_TTL?") == ""


def test_globs_folders_and_hand_written_memories_are_found(repo, memories, agent):
    repo.write({"db/v1/up.sql": "", "web/[id].tsx": ""})
    memories.store("Glob", "Never edit an applied one.", files=["db/**/*.{sql,pgsql}"])
    memories.store("Folder", "Generated.", files=["web"])
    repo.note("by-hand", "Mind the order of imports in other.py.")
    assert "project/glob" in agent.after("Read", file_path="db/v1/up.sql")
    assert "project/folder" in agent.after("Read", file_path="web/[id].tsx")
    assert "project/by-hand" in agent.after("Read", file_path="src/other.py")


def test_a_much_remembered_file_brings_a_few(memories, agent):
    for number in range(9):
        memories.store(f"Note {number}", "Text.", files=["src/other.py"], importance=5 if number == 8 else 2)
    told = agent.after("Read", file_path="src/other.py")
    assert told.count("- project/") == 5
    assert "project/note-8" in told
    assert "4 more memories" in told


def test_parallel_reads_tell_once(repo, agent):
    leave_room_for_titles_only(repo)
    agent.start()
    with ThreadPoolExecutor(4) as pool:
        told = list(pool.map(lambda _: agent.after("Read", file_path="src/auth.py"), range(4)))
    assert sum(map(bool, told)) == 1


def test_edit_that_breaks_a_memory_is_reported_with_evidence(repo, memories, agent):
    agent.after("Read", file_path="src/auth.py")
    repo.write({"src/auth.py": "SESSION_TTL = 3600\n"})
    assert agent.after("Edit", file_path="src/auth.py") == ""

    repo.write({"src/auth.py": "SESSION_TTL = 60\n"})
    told = agent.after("Edit", file_path="src/auth.py")
    assert "After your edit of src/auth.py" in told
    assert "It says: `SESSION_TTL` in src/auth.py is 3600" in told
    assert "60" in told.partition("But")[2].replace("3600", "")
    assert "memory_update" in told

    repo.write({"src/auth.py": "SESSION_TTL = 60\n# More.\n"})
    assert agent.after("Edit", file_path="src/auth.py") == ""
    memories.update("session-length", find="3600", replace="60")
    repo.write({"src/auth.py": "SESSION_TTL = 5\n"})
    assert "no longer hold" in agent.after("Edit", file_path="src/auth.py")


@pytest.mark.parametrize("command", ["rm src/auth.py", "git mv src lib", "sed -i s/3600/9/ src/auth.py"])
def test_edit_through_the_shell_is_reported(agent, command):
    subprocess.run(command.split(), check=True)
    assert "no longer hold" in agent.after("Bash", command=command)


def test_edit_by_glob_or_script_is_reported(repo, agent):
    agent.after("Read", file_path="src/auth.py")
    repo.write({"src/auth.py": "SESSION_TTL = 60\n"})
    assert "no longer hold" in agent.after("Bash", command="make format")
    assert "no longer hold" in Agent(repo.root, "s2").after("Bash", command="sed -i s/3600/60/ src/*.py")


def test_what_was_already_broken_is_not_blamed_on_the_edit(repo, agent):
    repo.commit({"src/auth.py": "SESSION_TTL = 60\n"})
    repo.write({"src/auth.py": "SESSION_TTL = 60\n# More.\n"})
    told = agent.after("Edit", file_path="src/auth.py")
    assert "BROKEN" in told
    assert "your edit" not in told


def test_edit_is_not_blamed_for_a_break_in_a_file_with_a_like_name(repo, memories, agent):
    repo.commit({"src/oauth.py": "TOKEN_TTL = 600\n"})
    memories.store("Tokens", "`TOKEN_TTL` in src/oauth.py is 600, and src/auth.py relies on it.")
    repo.write({"src/oauth.py": "TOKEN_TTL = 5\n"})
    told = agent.after("Edit", file_path="src/auth.py")
    assert "project/tokens" in told
    assert "your edit" not in told
    assert "After your edit of src/oauth.py" in Agent(repo.root, "s2").after("Edit", file_path="src/oauth.py")


def test_text_that_the_briefing_gave_is_not_repeated(agent):
    assert "match the gateway" in agent.start()
    assert agent.after("Read", file_path="src/auth.py") == ""
    assert agent.prompt("What is SESSION_TTL?") == ""


@pytest.mark.parametrize(
    ("tool", "arguments", "is_known"),
    [
        ("mcp__mdmem__memory_store", {"title": "Other", "content": "Mind src/other.py."}, True),
        ("mcp__mdmem__memory_store", {"title": "Other", "content": "Refused, as the slug is taken."}, False),
        ("mcp__mdmem__memory_update", {"slug": "other", "content": "Mind src/other.py."}, True),
        ("mcp__mdmem__memory_update", {"slug": "other", "importance": 4}, False),
        ("mcp__mdmem__memory_get", {"slug": "project/other"}, True),
        ("mcp__mdmem__memory_get", {"slug": ["nonsense"]}, False),
        ("Bash", {"command": "mdmem store Other 'Mind src/other.py.'"}, True),
        ("Bash", {"command": "mdmem get Other"}, True),
        ("Bash", {"command": "cd src && mdmem get project/other"}, True),
        ("Bash", {"command": "mdmem get other | head -1"}, False),
        ("Bash", {"command": "mdmem get other > copy.md"}, False),
        ("Bash", {"command": "text=$(mdmem get other)"}, False),
    ],
)
def test_what_the_agent_wrote_or_fetched_is_not_recalled(memories, agent, tool, arguments, is_known):
    memories.store("Other", "Mind src/other.py.")
    assert agent.after(tool, **arguments) == ""
    assert (agent.after("Read", file_path="src/other.py") == "") == is_known


FIELD = "class Bucket:\n    max_tokens = 5\n"
CONSTANT = "max_tokens = 5\n"
PARAMETER = "def refill(max_tokens=5):\n    return max_tokens\n"
CALLER = "def ask(api):\n    return api.create(max_tokens=9)\n"


@pytest.mark.parametrize(
    ("code", "text", "is_about"),
    [
        (FIELD, "Always pass max_tokens to the model.", False),
        (FIELD, "Always pass `max_tokens` to the model.", False),
        (CONSTANT, "Always pass max_tokens to the model.", False),
        (PARAMETER, "Always pass `max_tokens` to the model.", False),
        (FIELD, "A Bucket refills up to its max_tokens.", True),
        (FIELD, "Mind max_tokens in src/limits.py.", True),
        (CONSTANT, "Keep `max_tokens` small.", True),
        ("def max_tokens():\n    return 5\n", "Always cache max_tokens.", True),
    ],
)
def test_a_variables_name_alone_does_not_make_a_memory_about_a_file(repo, memories, code, text, is_about):
    repo.commit({"src/limits.py": code, "src/model_client.py": CALLER})
    memories.store("Budget", text)
    assert ("project/budget" in Agent(repo.root).edit("src/limits.py", "5", "6")) == is_about
