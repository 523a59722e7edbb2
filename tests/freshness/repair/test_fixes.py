"""How a fix reaches a memory's text, title and `files`, and how it is shown and applied."""

import json
import os
import shutil
import subprocess

import pytest

from mdmem import Conflict, Memories
from mdmem.core import fixes
from mdmem.interface_api import InterfaceMemories
from mdmem.project import Project
from mdmem.server import tools
from mdmem.workspace.caller import Caller
from tests.freshness.repair.support import LOGIN, has_no_fix, repaired, stale
from tests.support import SCRIPTS, cli, cli_json

pytestmark = pytest.mark.slow

TTL = {"auth.py": "SESSION_TTL = 3600\n"}, {"auth.py": "SESSION_TTL = 900\n"}
MOVED = {"a/auth.py": LOGIN, "a/db.py": "POOL = 5\n"}, {"a/auth.py": None, "b/auth.py": LOGIN}
BOTH_MOVED = MOVED[0], {**MOVED[1], "a/db.py": None, "c/db.py": "POOL = 5\n"}


def test_fix_is_in_the_json_and_survives_the_cache(repo):
    stale(repo, "`SESSION_TTL` is 3600.", *TTL)
    expected = {"find": "`SESSION_TTL` is 3600", "replace": "`SESSION_TTL` is 900"}
    for _ in range(2):
        assert cli_json("get", "note")["findings"][0]["fix"] == expected


def test_fix_cannot_be_applied_twice(repo, memories):
    memory = stale(repo, "`SESSION_TTL` is 3600.", TTL[0], {"auth.py": "SESSION_TTL = 36000\n"})
    repaired(repo, memory)
    with pytest.raises(Conflict):
        memories.update("note", **memory.findings[0].fix)


def test_fix_keeps_the_line_ends_and_heading_of_a_handwritten_file(repo, memories):
    path = repo.note("note", "# Session TTL is 3600\r\n\r\nÜber: `SESSION_TTL` is\r\n3600.\r\n")
    repo.commit(TTL[0])
    repo.commit(TTL[1])
    result = repaired(repo, memories.get("note"))
    assert (result.title, result.freshness) == ("Session TTL is 900", "fresh")
    assert path.read_bytes().endswith("# Session TTL is 900\r\n\r\nÜber: `SESSION_TTL` is\r\n900.\r\n".encode())
    assert b"title:" not in path.read_bytes()


@pytest.mark.parametrize("title", ["Session TTL is 3600", "Logins last 3600 seconds"])
def test_one_fix_corrects_both_text_and_title(repo, title):
    result = repaired(repo, stale(repo, "`SESSION_TTL` is 3600.", *TTL, title=title))
    assert (result.title, result.content) == (title.replace("3600", "900"), "`SESSION_TTL` is 900.")


def test_find_and_replace_alone_lead_to_the_fix_for_the_title(repo, memories):
    fix = stale(repo, "`SESSION_TTL` is 3600.", *TTL, title="Session TTL is 3600").findings[0].fix
    halfway = memories.update("note", find=fix["find"], replace=fix["replace"])
    assert set(halfway.findings[0].fix) == {"find", "replace"}
    assert repaired(repo, halfway).title == "Session TTL is 900"


def test_fix_reaches_words_that_are_only_in_files(repo):
    memory = stale(repo, "Logins are slow.", *MOVED, files=["a/db.py", "a/auth.py"])
    assert memory.findings[0].fix == {"find": "a/auth.py", "replace": "b/auth.py"}
    assert repaired(repo, memory).files == ["a/db.py", "b/auth.py"]


def test_fixes_that_both_set_files_do_not_undo_each_other(repo):
    memory = stale(repo, "a/auth.py needs a/db.py.", *BOTH_MOVED, files=["a/db.py", "a/auth.py"])
    result = repaired(repo, memory)
    assert (result.content, result.files) == ("b/auth.py needs c/db.py.", ["c/db.py", "b/auth.py"])


def test_find_prefers_the_text_and_must_match_once_in_the_header(memories):
    memories.store("Deploy on Friday or Monday", "Deploy at noon.", slug="note", files=["Monday.md"])
    assert memories.update("note", find="Deploy", replace="Ship").title == "Deploy on Friday or Monday"
    assert memories.update("note", find="Friday", replace="Sunday").title == "Deploy on Sunday or Monday"
    with pytest.raises(Conflict, match="2 times in the title and files"):
        memories.update("note", find="Monday", replace="Tuesday")
    assert memories.update("note", find="Monday.md", replace="").files == []
    cli("restore", "note")
    assert memories.get("note").title == "Deploy on Friday or Monday"


def test_locked_memory_gets_no_fix(repo, memories):
    path = stale(repo, "`SESSION_TTL` is 3600.", *TTL).path
    path.write_text(path.read_text().replace("---\n", "---\nlocked: true\n", 1))
    assert has_no_fix(memories.get("note"))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get", {"slug": "note"}),
        ("check", {}),
        ("search", {"query": "SESSION_TTL"}),
        ("update", {"slug": "note", "importance": 4}),
    ],
)
def test_tool_reply_shows_a_call_that_works(repo, memories, tool, arguments):
    stale(repo, "`SESSION_TTL` is 3600.", *TTL)
    reply = tools.call(memories, tools.BY_NAME[f"memory_{tool}"], arguments)
    name, _, shown = reply.partition("    fix: ")[2].partition("\n")[0].partition(" ")
    tools.check_names(tools.BY_NAME[name], json.loads(shown))
    tools.call(memories, tools.BY_NAME[name], json.loads(shown))
    assert memories.get("note").freshness == "fresh"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("between", ["it's $(touch x) `touch x`! \\", "it's $(touch x)\n::error \x1b[2J\\ \u202eé!"])
def test_command_can_be_pasted_whatever_the_text_holds(repo, between):
    text = f"See a/auth.py, {between} and a/auth.py."
    stale(repo, text, *MOVED, title="-a 'a/auth.py'", files=["a/auth.py", "a/db.py"])
    command = cli("check", code=1).stdout.partition("    fix: ")[2].partition("\n")[0]
    assert command.isprintable()
    path = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-c", command], env={**os.environ, "PATH": path}, check=True, capture_output=True)
    result = Memories(repo.root).get("note")
    assert (result.content, result.title) == (text.replace("a/auth", "b/auth"), "-a 'b/auth.py'")
    assert (result.files, result.freshness) == (["b/auth.py", "a/db.py"], "fresh")
    assert not (repo.root / "x").exists()


def test_tool_call_is_one_printable_line():
    fix = {"find": "a\n\u202eb", "replace": "é"}
    call = fixes.as_tool_call("project/note", fix)
    assert call.isprintable()
    assert json.loads(call.partition(" ")[2]) == {"slug": "project/note", **fix}


def test_long_fix_is_left_to_review(repo):
    stale(repo, f"See a/auth.py. {'Logins are slow. ' * 60}See a/auth.py again.", *MOVED)
    assert "fix: too long to show" in cli("check", code=1).stdout
    cli("review", stdin="f")
    assert cli_json("get", "note")["freshness"] == "fresh"


def test_review_applies_all_fixes_with_one_key_and_none_unasked(repo, memories):
    before = stale(repo, "a/auth.py needs a/db.py. So a/db.py loads before a/auth.py.", *BOTH_MOVED)
    assert "      + b/auth.py needs" in cli("review", stdin="").stdout
    assert memories.get("note").revision == before.revision
    cli("review", stdin="f")
    result = memories.get("note")
    assert (result.content, result.freshness) == (
        "b/auth.py needs c/db.py. So c/db.py loads before b/auth.py.",
        "fresh",
    )


def test_review_does_not_fix_a_memory_that_was_edited_meanwhile(repo, memories):
    stale(repo, "`SESSION_TTL` is 3600.", *TTL)
    reviewer = InterfaceMemories(Project(repo.root), Caller())
    [concern] = reviewer.review()
    memories.update("note", append="More.")
    with pytest.raises(Conflict, match="has changed since"):
        reviewer.repair(concern)
    assert "3600" in memories.get("note").content


def test_review_offers_correcting_first_and_no_fix_where_there_is_none(repo):
    stale(repo, "`SESSION_TTL` is 1 hour.", *TTL)
    assert "keys: [e]dit  [a]rchive  [c]onfirm" in cli("review", stdin="f", code=2).output
