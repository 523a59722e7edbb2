"""Facts that change: keys, supersession, `as_of` and history."""

import pytest

from mdmem import InvalidInput, Memories, NotFound
from tests.support import Agent, cli, cli_json, days_ago, slugs, write


def fact(memories, engine, valid_from=None, scope=None, **fields):
    fields = {"key": "database", "valid-from": valid_from} | fields
    return memories.store(engine, f"The database engine is {engine}.", scope=scope, fields=fields)


def found(memories, **filters):
    return sorted(slugs(memories.search("database engine", **filters)))


def kinds(memories):
    return [problem.kind for problem in memories.check().problems]


def test_team_changes_its_database_twice(repo, memories):
    first = fact(memories, "MySQL", "2023-01-01")
    before = first.path.read_bytes()
    assert found(memories) == ["mysql"]
    assert "It supersedes project/mysql." in fact(memories, "Postgres", "2024-06-01").notes
    assert "hidden" in fact(memories, "SQLite", "2022-01-01").notes[0]  # Written last, but backdated.
    fact(memories, "Spanner", days_ago(-30))

    assert first.path.read_bytes() == before
    assert found(memories) == slugs(memories.list()) == ["postgres"]
    assert "2 superseded" in memories.search("database").notes[-1]
    assert found(memories, status="superseded") == ["mysql", "sqlite"]
    assert found(memories, status="scheduled") == ["spanner"]
    assert found(memories, status="all", since="2023-01-01", until="2024-12-31") == ["mysql", "postgres"]
    for day, engines in {"2021-01-01": [], "2024-05-31": ["mysql"], "2024-06-01": ["postgres"]}.items():
        assert found(memories, as_of=day) == engines
    assert cli_json("search", "database", "--as-of", days_ago(-30))["results"][0]["slug"] == "spanner"
    assert "MySQL" not in memories.brief() + Agent(repo.root).prompt("Which database engine?")
    assert "SUPERSEDED since 2024-06-01 by project/postgres" in cli("get", "mysql").stdout
    assert memories.scan().scopes["project"].superseded == 2
    assert kinds(memories) == []


def test_history_shows_windows_and_commits_through_a_rename(repo, memories):
    fact(memories, "MySQL", "2023-01-01")
    repo.commit(message="Choose MySQL")
    memories.rename("mysql", "old-engine")
    repo.commit(message="Tidy")
    fact(memories, "Postgres", "2024-06-01")
    history = cli_json("history", "DATABASE")
    assert history == cli_json("history", "old-engine")
    old, new = history["versions"]
    assert (old["valid_from"], old["valid_until"], new["valid_until"]) == ("2023-01-01", "2024-06-01", None)
    assert [commit["subject"] for commit in old["commits"]] == ["Tidy", "Choose MySQL"]
    assert "current, from 2024-06-01\n    not committed" in cli("history", "database").stdout
    assert "MySQL" in old["snippet"]
    assert f"  {old['snippet']}\n  from 2023-01-01" in cli("history", "database").stdout
    with pytest.raises(NotFound, match="Nor is it a key"):
        memories.history("nothing")


def test_fact_that_changes_twice_in_a_day(memories):
    for engine in ("Zeta", "Alpha", "Mid"):
        fact(memories, engine)
    assert found(memories) == ["mid"]
    assert [version.slug for version in memories.history("database").versions] == ["zeta", "alpha", "mid"]
    assert kinds(memories) == []


def test_supersedes_by_slug_respects_dates_too(memories):
    fact(memories, "MySQL", "2024-01-01", key=None)
    fact(memories, "SQLite", "2020-01-01", key=None, supersedes="mysql")
    fact(memories, "Spanner", days_ago(-1), key=None, supersedes="mysql")
    assert found(memories) == ["mysql"]
    assert found(memories, as_of="2021-01-01") == ["sqlite"]
    assert found(memories, as_of=days_ago(-1)) == ["spanner"]


def test_archiving_a_version_keeps_the_chain_or_undoes_the_last(memories):
    fact(memories, "A", key=None), fact(memories, "B", key=None, supersedes="a")
    fact(memories, "C", key=None, supersedes="b")
    memories.delete("b")
    assert found(memories) == ["c"]
    assert "current again: project/a" in memories.delete("c").notes[-1]
    assert found(memories) == ["a"]


@pytest.mark.parametrize("fields", [{"key": None, "supersedes": "mysql"}, {}])
def test_two_branches_supersede_one_fact(repo, memories, fields):
    fact(memories, "MySQL", "2023-01-01")
    repo.commit()
    for engine in ("Postgres", "Spanner"):
        repo.git("switch", "-c", engine, "main")
        fact(memories, engine, **fields)
        repo.commit()
    repo.git("merge", "Postgres", "-m", "Merge")
    assert found(memories) == ["postgres", "spanner"]
    assert "a tie: project/postgres, project/spanner" in cli("check").stdout
    cli("check", "--fail-on", "tie", code=1)
    memories.update("spanner", fields={"supersedes": "postgres"})
    assert (found(memories), kinds(memories)) == (["spanner"], [])


def test_cycle_hides_nothing_and_is_reported(repo, memories):
    for slug, other in dict(a="b", b="c", c="a", d="d").items():
        repo.note(slug, f"---\nSupersedes: [[{other}]]\n---\nThe database engine {slug}.")
    assert found(memories) == ["a", "b", "c", "d"]
    assert kinds(memories) == ["cycle", "cycle"]
    assert len(memories.history("a").versions) == 3


def test_project_cannot_hide_global_or_locked_memories(repo, memories):
    fact(memories, "Mine", "2020-01-01", scope="global")
    assert "no effect" in fact(memories, "Theirs", "2024-01-01", supersedes="global/mine").notes[0]
    assert found(memories) == ["mine", "theirs"]
    repo.note("fixed", "---\nlocked: true\n---\nThe database engine is fixed.")
    fact(session := Memories(repo.root, session="s1"), "Over", scope="session", key=None, supersedes="project/fixed")
    assert "fixed" in found(session)


def test_global_memory_hides_nothing_in_whichever_project_is_open(memories, global_folder):
    fact(memories, "MySQL", "2020-01-01")
    write(global_folder / "over.md", "---\nkey: database\ncreated: 2024-01-01\nsupersedes: project/mysql\n---\n")
    assert found(memories) == ["mysql"]


def test_new_version_under_the_same_title_keeps_the_history(memories):
    def store(engine, day):
        return memories.store("Database", engine, fields={"key": "db", "valid-from": day})

    store("MySQL", "2023-01-01")
    assert store("Postgres", "2024-01-01").slug == "database-2024-01-01"
    assert store("Postgres", "2024-01-01").outcome == store("MySQL", "2023-01-01").outcome == "unchanged"
    assert len(memories.history("db").versions) == 2


def test_key_and_supersedes_can_tie_with_each_other(memories):
    fact(memories, "A", "2023-01-01"), fact(memories, "B", "2024-01-01"), fact(memories, "C", key=None, supersedes="a")
    assert kinds(memories) == ["tie"]


def test_session_memory_hides_a_project_one_from_its_session_alone(repo, memories):
    fact(memories, "MySQL", "2020-01-01")
    fact(session := Memories(repo.root, session="s1"), "Trial", scope="session")
    assert found(session) == ["trial"]
    assert found(Memories(repo.root, session="s2")) == ["mysql"]
    assert found(memories) == ["mysql", "s1/trial"]


def test_superseded_memory_is_checked_only_when_named(repo, memories):
    repo.commit({"db.py": "POOL = 5\n"})
    memories.store("Old", "`POOL` in db.py is 5.")
    repo.commit({"db.py": "POOL = 9\n"})
    memories.store("New", "`POOL` in db.py is 9.", fields={"supersedes": "old"})
    assert [each["slug"] for each in cli_json("check")["memories"]] == ["new"]
    assert memories.check("old").memories[0].freshness == "broken"


def test_superseded_rule_does_not_fire(repo, memories):
    memories.store("No rm", "Careful.", type="directive", fields={"when": "Bash(rm *)", "action": "deny"})
    assert Agent(repo.root).denial("Bash", command="rm x")
    memories.store("Rm is fine", "We have backups.", fields={"supersedes": "no-rm"})
    assert not Agent(repo.root).denial("Bash", command="rm x")


def test_as_of_is_now_for_a_date_in_the_query(repo, memories):
    for slug, day in dict(early="2024-03-04", late="2024-03-19").items():
        repo.note(slug, f"---\ncreated: {day}\n---\nWe deployed.")
    assert slugs(memories.search("deployed two weeks ago", as_of="2024-03-20"))[0] == "early"
    assert slugs(memories.search("deployed yesterday", as_of="2024-03-20"))[0] == "late"


def test_bad_dates_are_refused(memories):
    with pytest.raises(InvalidInput, match="valid-from must be a date"):
        fact(memories, "MySQL", "soon")
    with pytest.raises(InvalidInput, match="as_of must be a date"):
        memories.search(as_of="then")
