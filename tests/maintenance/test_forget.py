"""Pruning journals, and forgetting a text."""

import re
import unicodedata
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from mdmem import InvalidInput, Memories
from mdmem.core import places
from mdmem.store import undo
from tests.support import CHECKOUT, Agent, cli, cli_json, days_ago, slugs, write

pytestmark = pytest.mark.slow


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
    assert (len(shown["memories"]), len(shown["entries"]), shown["copies"]) == (5, 1, 2)  # An undo copy, a briefing
    assert "git history" in shown["notes"][0]
    assert memories.get("mine").content == "PROJECT FALCON pays."

    assert (
        "Found in 5 memories, 1 journal entry and 2 other copies, and removed."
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


def everything_in(*folders):
    """All that a reader could make of these folders' files and their names, in lower case."""
    texts = []
    for path in (path for folder in folders for path in folder.rglob("*") if ".git" not in path.parts):
        data = path.read_bytes() if path.is_file() else b""
        packed = re.findall(rb'"((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)"', data)
        texts += [path.name, *(each.decode(errors="replace") for each in (data, *map(b64decode, packed)))]
    return "\n".join(texts).lower()


def test_nothing_in_the_whole_home_has_a_forgotten_name(home, repo, memories, global_folder, tmp_path):
    memories.store("Billing owner", "Dana Whitfield owns the billing ledger.", entities=["Dana Whitfield"])
    memories.store("Notes", "Likes tea.", slug="people/dana-whitfield/notes")
    memories.store("Old", "Ask Dana Whitfield."), memories.update("old", content="Ask the team.")
    memories.store("Deploys", "The canary deploy comes first.")
    memories.store("Mentor", "Dana Whitfield.", scope="global")
    for folder in (repo.store, global_folder):
        write(folder / "index.md", "| dana-whitfield | Dana Whitfield's day | context |\n| other | Other | context |\n")
    write(repo.store / ".old.md.x1.tmp", "Dana Whitfield")
    agent = Agent(repo.root)
    assert "billing" in agent.prompt("Does Dana Whitfield own the billing ledger?")
    assert "canary" in agent.prompt("When is the canary deploy?")
    agent.start("resume")
    agent.prompt("Remember that Dana Whitfield signs every release.")
    agent.send("after_tool", tool="Bash", input={"command": "git log --author='Dana Whitfield'"})
    (
        cli("consolidate"),
        cli("export", "--output", tmp_path / "all.jsonl"),
        cli("import", "jsonl", tmp_path / "all.jsonl"),
    )
    memories.search("Whitfield"), memories.search("Whitfield", scope="journal"), memories.scan()
    assert "Whitfield" in cli("why").stdout

    assert memories.forget("Dana Whitfield", apply=True).remaining == []
    assert "whitfield" not in everything_in(home, repo.root)
    assert "canary" in cli("why").stdout
    assert "| other | Other |" in (repo.store / "index.md").read_text()


@pytest.mark.parametrize(
    ("wanted", "written", "left"),
    [
        ("Dana Whitfield", "Dana **Whitfield**", "(forgotten) **(forgotten)**"),
        ("Dana Whitfield", "_Dana_ `Whitfield`", "_(forgotten)_ `(forgotten)`"),
        ("Dana Whitfield", "[Dana](/u/7) Whitfield", "[(forgotten)](/u/7) (forgotten)"),
        ("Dana Whitfield", "<b>Dana</b>&nbsp;Whitfield", "<b>(forgotten)</b>(forgotten)"),
        ("Dana Whitfield", "Dana\n> Whitfield", "(forgotten)\n> (forgotten)"),
        ("Dana Whitfield", "dana.whitfield@shop.example", "(forgotten)@shop.example"),
        ("Dana Whitfield", "/who?is=Dana%20Whitfield", "/who?is=(forgotten)"),
        ("Dana **Whitfield**", "Dana Whitfield", "(forgotten)"),
        ("Zo\u00eb Br\u00fcck", "Zoe\u0308 Bru\u0308ck", "(forgotten)"),
        ("Zoe\u0308 Bru\u0308ck", "ZO\u00cb BR\u00dcCK", "(forgotten)"),
        ("Zo\u00eb Br\u00fcck", '"Zo\\u00eb Br\\u00fcck"', '"(forgotten)"'),
        ("김민준", unicodedata.normalize("NFD", "김민준"), "(forgotten)"),
        ("O'Brien", "O’Brien", "(forgotten)"),
        ("Weißdorn", "WEISSDORN", "(forgotten)"),
        ("therapist", "the rapist", "the rapist"),
        (".NET", "the internet", "the internet"),
    ],
)
def test_text_is_forgotten_in_any_spelling(repo, memories, wanted, written, left):
    memories.store("Owner", f"Ask {written} first."), memories.log(f"Ask {written} first.")
    assert memories.forget(wanted, apply=True).remaining == []
    Agent(repo.root).send("answer", text=f"Ask {written} first.")
    said = [memories.timeline(session).entries[0].content for session in ("log", "s1")]
    assert {memories.get("owner").content, *said} == {f"Ask {left} first."}


@pytest.mark.parametrize("kind", places.KINDS)
@pytest.mark.parametrize(
    "data",
    [b"Kept.\nBy Falcon.\n", "By Falcon.".encode("utf-16"), b'{"said": "%b"}' % b64encode(b"By Falcon.")],
    ids=["text", "utf-16", "base64"],
)
def test_store_that_is_added_later_cannot_escape(home, memories, kind, data):
    path = write(Path(places.ours(kind), "added-later/deep/file"), data)
    assert memories.forget("falcon", apply=True).remaining == []
    assert not path.exists() or "falcon" not in everything_in(path.parent).replace("\0", "")


def test_only_one_module_knows_where_the_private_folders_are():
    """`forget` walks the folders of `places.ours`, so nothing may be kept anywhere else."""
    sources = {path.name: path.read_text(encoding="utf-8") for path in (CHECKOUT / "mdmem").rglob("*.py")}
    assert [name for name, text in sources.items() if "import platformdirs" in text] == ["places.py"]
    assert set(re.findall(r'\bours\("(\w+)"\)', "".join(sources.values()))) <= set(places.KINDS)


def test_whatever_is_left_is_named(repo, memories, tmp_path):
    repo.commit({".openmemory/project/shared.md": "Falcon."})
    repo.git("worktree", "add", tmp_path / "second")
    backup = write(repo.store / "shared.md~", "Falcon.")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    journal = Memories(elsewhere).log("A falcon.").path
    assert "Would stay in" in cli("forget", "falcon").stdout

    said = cli("forget", "falcon", "--apply", code=1).stdout
    for path in (backup, journal, tmp_path.resolve() / "second/.openmemory/project/shared.md"):
        assert f"Still in {path}" in said
        assert "alcon" in path.read_text()
    assert len(memories.forget("falcon", apply=True, all_journals=True).remaining) == 2
    assert "A (forgotten)." in journal.read_text()


def test_forgetting_a_word_of_mdmems_own_spares_unrelated_copies(repo, memories):
    repo.note("kept", "Tea."), memories.delete("kept", mode="delete")
    for word in ("data", "path", repo.root.name):
        memories.forget(word, apply=True)
    assert [copy.data for copy in undo.copies()] == [b"Tea."]


def test_slug_that_has_a_part_of_the_text_is_renamed(repo, memories):
    memories.store("Notes on the quarterly billing review meeting with Dana Whitfield", "Text.")
    memories.forget("Dana Whitfield", apply=True)
    assert "dana" not in everything_in(repo.root)


def test_memories_that_a_sparse_checkout_hides_are_named(repo, memories):
    repo.commit({".openmemory/project/bird.md": "Falcon.", "web/app.js": ""})
    repo.git("sparse-checkout", "set", "web")
    assert "outside this sparse checkout" in cli("forget", "falcon", "--apply", code=1).stdout


def test_words_that_are_run_together_go_too(memories):
    memories.store("Owner", "Ask @DanaWhitfield, or see /home/danawhitfield.")
    memories.forget("Dana Whitfield", apply=True)
    assert memories.get("owner").content == "Ask @(forgotten), or see /home/(forgotten)."


@pytest.mark.parametrize(("name", "encoding"), [("Zoë Fox", "cp1252"), ("Łukasz", "cp1250"), ("Иванов", "cp1251")])
def test_memory_in_a_code_page_is_named(repo, memories, name, encoding):
    repo.note("old", "").write_bytes(f"Ask {name}.".encode(encoding))
    [left] = memories.forget(name, apply=True).remaining
    assert left.startswith("project/old")
    assert "not UTF-8" in left
