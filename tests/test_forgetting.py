"""Pruning journals, and forgetting a text."""

import pytest

from mdmem import InvalidInput, Memories
from mdmem.store import undo
from tests.support import Agent, cli, cli_json, days_ago, slugs, write


def holders(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [str(path) for path in files if b"falcon" in (str(path.name).encode() + path.read_bytes()).lower()]


def test_text_is_shown_then_removed_from_everywhere(home, repo, memories):
    repo.commit({"launch.py": "DAY = 3\n"})
    memories.store("Project Falcon launch", "`DAY` in launch.py is 3 for project\nfalcon.", entities=["Project Falcon"])
    memories.store("Plans", "See [[project-falcon-launch]].")
    memories.store("Gone", "Project Falcon again."), memories.delete("gone", mode="delete")
    memories.store("Mine", "PROJECT FALCON pays.", scope="global", fields={"owner": 'The "Project Falcon" team'})
    repo.note("by-hand", "---\n# About Project Falcon\ntags: [x]\n---\nKept.")
    repo.note("bad", "---\ntags: [db\n---\nProject Falcon.")
    repo.commit()
    agent = Agent(repo.root)
    agent.start(), agent.prompt("When does Project Falcon launch?"), memories.get("project-falcon-launch")
    memories.search("falcon"), memories.search("falcon", scope="journal")

    shown = cli_json("forget", "project falcon")
    assert (len(shown["memories"]), len(shown["entries"]), shown["copies"]) == (5, 1, 1)
    assert "git history" in shown["notes"][0]
    assert memories.get("mine").content == "PROJECT FALCON pays."

    assert (
        "Found in 5 memories, 1 journal entry and 1 other copy, and removed."
        in cli("forget", "project falcon", "--apply").stdout
    )
    agent.send("after_tool", tool="Bash", input={"command": "mdmem forget 'project falcon' --apply"})
    assert memories.search("falcon").total == memories.search("falcon", scope="journal").total == 0
    assert holders(home, repo.root) == []
    assert not any(b"falcon" in copy.data.lower() for copy in undo.copies())
    launch = memories.get("forgotten-launch")
    assert (launch.title, launch.freshness, launch.backlinks[0].ref) == ("(forgotten) launch", "fresh", "project/plans")
    assert memories.timeline("s1").entries[0].content == "When does (forgotten) launch?"
    repo.write({"launch.py": "DAY = 4\n"})
    assert memories.get("forgotten-launch").freshness == "broken"


def test_later_import_does_not_bring_it_back(home, repo, memories, tmp_path):
    memories.store("Falcon", "The falcon flies on Friday.")
    cli("export", "--output", tmp_path / "all.jsonl")
    memories.forget("Falcon", apply=True)
    memories.delete("forgotten", mode="delete")
    cli("import", "jsonl", tmp_path / "all.jsonl")
    cli("import", "markdown", write(tmp_path / "note.md", "# FALCON notes\nA falcon nests."))
    assert slugs(memories.list(sort="slug")) == ["forgotten", "note"]
    assert holders(home, repo.root) == []


def test_what_cannot_be_changed_is_reported(repo, memories):
    repo.note("fixed", "---\nlocked: true\n---\nFalcon.")
    assert "Still in project/fixed" in cli("forget", "falcon", "--apply", code=1).stdout
    memories.store("Titled", "A title.")
    assert "part of the header" in memories.forget("title", apply=True).remaining[0]
    assert memories.get("forgotten-d").content == "A (forgotten)."
    with pytest.raises(InvalidInput):
        memories.forget(" a ")


def test_prune_spares_recent_unconsolidated_and_cited_journals(repo, memories):
    def logged(session, days):
        return Memories(repo.root, session=session).log("Nothing much.", date=days_ago(days))

    spent, cited, _ = logged("spent", 200), logged("cited", 200), logged("recent", 5)
    memories.store("Fact", "Text.", fields={"evidence": cited.ref})
    assert "yet to read" in memories.prune(apply=True).notes[0]
    cli("consolidate")
    logged("unread", 200)
    assert "1 journal" in cli("prune").stdout
    assert spent.path.exists()
    assert memories.prune(apply=True).journals == [spent.path]
    assert sorted(each.session for each in memories.timeline().sessions) == ["cited", "recent", "unread"]


def test_text_stays_forgotten_however_it_is_wrapped_but_only_here(repo, memories, tmp_path):
    memories.store("Bird", "About Blue\nHeron, in blue_heron.py."), memories.store("Dotnet core", "Text.")
    repo.commit()
    assert memories.forget(".NET").memories == []
    assert "git history" in memories.forget("Blue Heron", apply=True).notes[0]
    Agent(repo.root).send("answer", text="I removed blue\n  heron.")
    assert memories.get("bird").content == "About (forgotten), in (forgotten).py."
    assert memories.timeline("s1").entries[0].content == "I removed (forgotten)."
    (elsewhere := tmp_path / "elsewhere").mkdir()
    Agent(elsewhere).send("answer", text="A blue heron.")
    assert Memories(elsewhere).timeline("s1").entries[0].content == "A blue heron."
