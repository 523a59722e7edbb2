"""What the JSON routes answer."""

import sys
from urllib.parse import quote

import pytest

from tests.browser.site import running
from tests.support import Agent, cli_json, days_ago, write
from tests.web.conftest import AUTH

pytestmark = pytest.mark.slow


def found(answer):
    return [memory["slug"] for memory in answer.get("results", answer.get("memories"))]


def test_routes_give_the_command_lines_json(shop, site):
    Agent(shop.root).prompt("What is SESSION_TTL for sessions?")
    assert site.get("/api/search", query="kafka") == {**cli_json("search", "kafka"), "query": "kafka"}
    assert site.get("/api/memories", sort="slug") == cli_json("list", "--sort", "slug")
    assert site.get("/api/memories/project/queue") == cli_json("get", "queue")
    assert site.get("/api/stats") == {**cli_json("scan"), "duplicates": []}
    assert site.get("/api/sessions") == cli_json("timeline")
    assert site.get("/api/sessions/s1") == cli_json("timeline", "s1")
    assert site.get("/api/activity") == cli_json("why")
    assert site.get("/api/activity", action="denied") == {"activity": [], "total": 0}
    assert site.get("/api/search", query="SESSION_TTL", scope="journal")["total"] == 1


def test_activity_is_found_by_the_start_of_a_session_id(shop, site):
    for session in ("abc-1", "abd-2"):
        Agent(shop.root, session).start()
    assert [entry["session"] for entry in site.get("/api/activity", session="abc")["activity"]] == ["abc-1"]
    assert site.request("/api/activity?session=ab").status == 400
    assert "No session" in site.get("/api/activity", session="x")["notes"][0]


def test_looking_writes_nothing_and_is_no_use(shop, site, home):
    def files():
        tops = (shop.root / ".openmemory", home / ".local")
        return {path: path.read_bytes() for top in tops for path in top.rglob("*") if path.is_file()}

    before = files()
    for path in ("/api/memories/queue", "/page/memories/sessions", "/api/stats", "/api/graph"):
        site.get(path)
    assert found(site.get("/api/search", query="kafka")) == ["queue"]
    assert {site.request("/api/memories/queue", method).status for method in ("POST", "PUT", "DELETE")} == {405}
    assert files() == before


def test_freshness_filter_follows_the_code(shop, memories, site):
    memories.store("Freeze", "No releases.", expires=days_ago(3))
    assert found(site.get("/api/search", query="sessions", freshness="broken")) == []
    shop.write({"shop/auth.py": AUTH.replace("3600", "900")})
    assert found(site.get("/api/search", query="sessions", freshness="broken")) == ["sessions"]
    assert found(site.get("/api/search", query="sessions", freshness="fresh")) == ["queue"]
    assert site.get("/api/search", query="sessions")["total"] == 2
    assert found(site.get("/api/memories", freshness="expired")) == ["freeze"]


def test_only_an_unfinished_last_word_is_completed(shop, site):
    expected = {"end on Kaf": "end on kafka", "kaf ": "kaf ", "session": "session", "kafka on": "kafka on", "zz": "zz"}
    assert {typed: site.get("/api/search", query=typed, complete=1)["query"] for typed in expected} == expected


@pytest.mark.skipif(sys.platform == "win32", reason="a file's name cannot have a question mark")
def test_damaged_and_oddly_named_memories_can_be_read(repo, site):
    repo.note("a b/c#d?", "---\ntags: [a\n  x: {\n---\n\nStill here.\n")
    answer = site.get(f"/page/memories/{quote('project/a b/c#d?', safe='')}")
    assert (answer["memory"]["findings"][0]["kind"], "Still here." in str(answer["text"])) == ("unreadable", True)
    assert [problem["unreadable"] for problem in site.get("/api/stats")["problems"]] == [True]


def test_local_memories_and_other_worktrees_are_shown(repo, memories, site):
    repo.git("worktree", "add", "../other", "-b", "cart")
    memories.store("Port", "It is 7299.", scope="local")
    cli_json("store", "--title", "Carts", "--content", "They expire.", "--project", repo.root.with_name("other"))
    assert found(site.get("/api/memories", scope="local")) == ["port"]
    assert site.get("/page/memories/local/port")["memory"]["scope"] == "local"
    assert site.get("/page/memories/project/carts")["memory"]["branch"] == "cart"


def test_statements_are_those_that_the_verdict_counts(shop, memories, site):
    text = "`SESSION_TTL` is 3600. It is checked by `require_session`. Keep it short. Never call `os`."
    memories.store("Lifetime", text, files=["shop/auth.py"], fields={"ignore": ["require_session"]})
    shop.write({"shop/auth.py": AUTH.replace("3600", "900")})
    answer = site.get("/page/memories/lifetime")
    standings = [statement["standing"] for statement in answer["statements"]]
    assert standings == ["fails", "unchecked", "unchecked", "unchecked", "passes"]
    assert answer["memory"]["checked"] == 2


def test_attention_without_git_says_why_instruction_files_are_not_checked(tmp_path):
    write(tmp_path / "plain/.openmemory/project/note.md", "Hello.")
    with running(tmp_path / "plain") as site:
        assert "needs a git repository" in site.get("/page/attention/instructions")["notes"][0]
        assert (site.get("/page/attention")["freshness"]["fresh"], site.get("/page/attention/edited")) == (1, [])
