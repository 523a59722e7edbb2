"""Links, entities and duplicates."""

import pytest

from mdmem import Conflict, InvalidInput, Memories, NotFound
from tests.support import Agent, cli, cli_json, diff, slugs, write

pytestmark = pytest.mark.slow


def pairs(links):
    return sorted((link.kind, link.ref) for link in links)


def problems(memories):
    return [(problem.kind, problem.path.stem) for problem in memories.check().problems]


def test_get_shows_links_both_ways(repo, memories):
    repo.note("Site Roadmap", "Plans.")
    memories.store("Base", "Text.")
    text = "See [[site-roadmap|the plan]], not `[[code]]` or a[[1]].\n```\n[[ -f x ]] [[tool.x]]\n```"
    made = memories.store("More", text, related=["base"], fields={"extends": "base", "derived_from": ["project/base"]})
    assert made.related == ["base", "site-roadmap"]
    assert made.fields == {"extends": "base", "derived-from": ["project/base"]}
    assert ("related", "project/Site Roadmap") in pairs(made.links)
    assert [kind for kind, _ in pairs(memories.get("base").backlinks)] == ["derived-from", "extends", "related"]
    assert "is extended by project/more: More" in cli("get", "base").stdout
    assert problems(memories) == []


def test_bare_slug_stays_in_its_scope_and_dangling_is_reported(memories):
    memories.store("Tabs", "Always.", scope="global")
    assert "Did you mean 'global/tabs'?" in memories.store("Style", "See [[tabs]].").notes[0]
    assert problems(memories) == [("dangling", "style")]
    memories.update("style", find="[[tabs]]", replace="[[global/tabs]]")
    assert problems(memories) == []
    assert "dangle in: project/style" in memories.delete("tabs", mode="delete").notes[-1]


def test_search_and_recall_add_a_few_labelled_neighbours(repo, memories):
    memories.store("Kafka retention", "Topics keep seven days.", tags=["queue"])
    for number in range(5):
        memories.store(f"Aside {number}", f"Other{number}.", related=["kafka-retention"])
    memories.store("Disks", "Sized for it.", fields={"derived-from": "kafka-retention"})
    memories.delete("aside-0")
    result = memories.search("topics")
    assert slugs(result) == ["kafka-retention"]
    assert [each.slug for each in result.neighbours] == ["disks", "aside-1", "aside-2"]
    assert "[is derived from project/kafka-retention]" in cli("search", "topics").stdout
    assert memories.search("topics", tags=["queue"]).neighbours == []
    assert "project/disks: Disks (is derived from" in Agent(repo.root).prompt("kafka topics retention")


def test_exception_always_travels_with_its_rule(repo, memories):
    fields = {"when": "Bash(deploy*)", "action": "deny"}
    memories.store("No Friday deploys", "Wait.", type="directive", tags=["ops"], files=["README.md"], fields=fields)
    memories.store("Hotfixes", "Security patches go out at once.", fields={"exception-to": "no-friday-deploys"})
    assert [each.slug for each in memories.search("friday", tags=["ops"], limit=1).neighbours] == ["hotfixes"]
    for told in (
        memories.profile(),
        Agent(repo.root, "a").prompt("Are Friday deploys allowed?"),
        Agent(repo.root, "b").after("Read", file_path="README.md"),
        Agent(repo.root, "c").denial("Bash", command="deploy"),
    ):
        assert told.count("Security patches") == 1


def test_exception_is_neither_pruned_nor_silently_left_behind(repo, memories):
    memories.store("Rule", "Wait.", type="directive")
    repo.note("hotfix", "---\nupdated: 2020-01-01\nexception-to: rule\n---\nNot for patches.")
    assert memories.prune().memories == []
    notes = memories.store("Stricter", "Wait longer.", fields={"supersedes": "rule"}).notes
    assert "Make it one to project/stricter" in notes[-1]


def test_project_makes_no_exception_to_a_global_rule(memories):
    memories.store("Never push", "Ask first.", scope="global", type="directive")
    score = memories.search("never").results[0].score
    memories.store("Here", "It is fine.", fields={"exception-to": "global/never-push"})
    memories.update("here", fields={"contradicts": "global/never-push"})
    assert "fine" not in memories.profile()
    assert memories.search("never").neighbours == []
    assert memories.search("never").results[0].score == score
    assert "no effect" in cli("get", "never-push").stdout


def test_reinforcement_raises_and_contradiction_lowers(memories):
    for name in "abc":
        memories.store("Cache", "Flush the cache nightly.", slug=name)
    before = memories.get("a").path.read_bytes()
    memories.store("Seen again", "Yes.", fields={"reinforces": "c"})
    memories.store("Doubt", "No.", fields={"contradicts": "a"})
    assert slugs(memories.search("flush")) == ["c", "b", "a"]
    assert memories.get("a").path.read_bytes() == before
    assert problems(memories) == [("contradiction", "doubt")]
    memories.delete("doubt")
    assert slugs(memories.search("flush")) == ["c", "a", "b"]
    assert problems(memories) == []


def test_rename_keeps_links_and_changes_nothing_else(repo, memories, global_folder):
    memories.store("Auth", "See [[auth]].", slug="auth")
    text = '---\n# Mine.\nupdated: 2020-01-01\nrelated:\n  - "[[other|Another]]"\n  - auth  # Why auth.\n'
    text += "extends: Auth\n---\n[[Auth#Keys|it]] `[[auth]]`\n"
    linker, outside = repo.note("linker", text), write(global_folder / "far.md", "[[project/auth]] [[auth]]")
    assert cli_json("rename", "auth", "Security/Login Flow")["content"] == "See [[security/login-flow]]."
    assert sorted(diff(text, linker.read_text())) == [
        "+  - security/login-flow  # Why auth.",
        "+[[security/login-flow#Keys|it]] `[[auth]]`",
        "+extends: security/login-flow",
        "-  - auth  # Why auth.",
        "-[[Auth#Keys|it]] `[[auth]]`",
        "-extends: Auth",
    ]
    assert outside.read_text() == "[[project/security/login-flow]] [[auth]]"
    assert not (repo.store / "auth.md").exists()


def test_rename_refuses_what_would_lose_something(repo, memories):
    memories.store("One", "Text."), memories.store("Two", "Words.")
    with pytest.raises(Conflict):
        memories.rename("one", "Two")
    for slug in ("../out", "global/one", ""):
        with pytest.raises(InvalidInput):
            memories.rename("one", slug)
    repo.note("fixed", "---\nlocked: true\n---\n[[one]]")
    assert "project/fixed now dangles" in " ".join(memories.rename("one", "three").notes)


def test_rename_names_an_unreadable_memory_whose_link_it_leaves(repo, memories):
    memories.store("One", "Text.")
    saved = "Caf\xe9: see [[one]].".encode("cp1252")
    (repo.store / "cafe.md").write_bytes(saved)
    notes = " ".join(memories.rename("one", "two").notes)
    assert "project/cafe now dangles" in notes
    assert "not UTF-8" in notes
    assert "Nothing was changed" not in notes
    assert (repo.store / "cafe.md").read_bytes() == saved


def test_rename_keeps_warnings_and_trust(repo, memories):
    repo.commit({"db.py": "POOL = 5\n"})
    memories.store("Why", "Text.")
    fields = {"when": "Bash(rm *)", "action": "deny"}
    memories.store("Pool", "`POOL` in db.py is 5: [[why]].", type="directive", fields=fields)
    repo.commit({"db.py": "POOL = 9\n"})
    memories.rename("why", "reason"), memories.rename("pool", "limit")
    assert memories.get("limit").freshness == "broken"
    assert Agent(repo.root).denial("Bash", command="rm x")


def test_moving_to_another_scope_keeps_links_both_ways(repo, memories):
    session = Memories(repo.root, session="s1")
    memories.store("Base", "Text.")
    session.store("Lead", "From [[project/base]] and [[note]].", scope="session")
    session.store("Note", "About [[lead]].", scope="session", fields={"extends": "lead"})
    session.update("lead", move_to="project")
    session.update("note", move_to="project")
    memories.update("base", move_to="global")
    assert pairs(memories.get("lead").links) == [("related", "global/base"), ("related", "project/note")]
    assert memories.get("note").fields == {"extends": "project/lead"}
    assert "session" not in memories.get("lead").content
    assert problems(memories) == []


def test_everything_about_an_entity(memories):
    memories.store("Sessions", "They live in the cache.", entities=["Redis", "Auth Service"])
    memories.store("Limits", "Counted in REDIS by the auth-service and Kafka.")
    memories.store("Queue", "No redistribution.", entities=["Kafka"])
    memories.store("Old", "Redis.", entities=["redis", "Memcached"]), memories.delete("old")
    entity = memories.entity("redis")
    assert (entity.name, entity.occurs_with) == ("Redis", {"Auth Service": 2, "Kafka": 1})
    assert [(each.slug, each.listed) for each in entity.memories] == [("sessions", True), ("limits", False)]
    assert "Occurs with: Auth Service (2)" in cli("entity", "REDIS").stdout
    assert cli_json("entity") == {"entities": {"Auth Service": 1, "Kafka": 1, "Redis": 1}}
    result = memories.search(entities=["REDIS"])
    assert (sorted(slugs(result)), result.occurs_with) == (["limits", "sessions"], entity.occurs_with)
    assert slugs(memories.search("counted", entities="redis,kafka")) == ["limits"]
    with pytest.raises(NotFound, match="Did you mean 'Kafka'"):
        memories.entity("Kafak")


def test_tag_in_a_query_biases_but_a_tag_filter_is_strict(memories):
    memories.store("A", "Timeouts are short.", tags=["web"])
    memories.store("B", "Timeouts are short.", tags=["billing"])
    assert slugs(memories.search("timeouts #billing")) == slugs(memories.search("billing timeouts")) == ["b", "a"]
    assert slugs(memories.search("timeouts", tags=["billing"])) == ["b"]


def test_near_copy_is_named_across_scopes_and_never_merged(memories):
    memories.store("Use pnpm for installs", "This repo uses pnpm, not npm, for installing packages.", scope="global")
    assert memories.store("Rounding", "Invoices round per line in this repo.").similar == []
    copy = memories.store("Package manager is pnpm", "We use pnpm rather than npm to install packages.")
    assert copy.similar == ["global/use-pnpm-for-installs"]
    assert "supersedes" in copy.notes[0]
    assert memories.list().total == 3
    cluster = ["global/use-pnpm-for-installs", "project/package-manager-is-pnpm"]
    assert cli_json("check")["duplicates"] == [cluster]
    assert "Possible duplicates" in cli("check").stdout
    memories.update(copy.slug, related=cluster[:1])
    assert memories.check().duplicates == []


def test_many_copies_make_one_cluster_in_any_script(repo, memories):
    for number in range(60):
        repo.note(f"copy/{number}", "# 备份\n部署前先备份数据库")
    repo.note("other", "# 会议\n每周一开会")
    assert [len(cluster) for cluster in memories.check().duplicates] == [60]


def test_large_store_finds_a_new_duplicate_and_drops_a_mended_one(repo, memories):
    for number in range(320):
        repo.note(f"n{number}", f"alpha{number} beta{number} gamma{number}")
    assert memories.check().duplicates == []
    repo.note("again", "alpha7 beta7 gamma7")
    assert memories.check().duplicates == [["project/again", "project/n7"]]
    repo.note("n7", "Something else.")
    assert memories.check().duplicates == []


def test_short_memories_are_not_similar_for_sharing_a_path(memories):
    memories.store("Retries", "lib/sidekiq/job_retry.rb gives up after 25 attempts.")
    assert memories.store("Jitter", "lib/sidekiq/job_retry.rb adds random seconds.").similar == []
    reply = cli("store", "--title", "Giving up", "--content", "job_retry.rb gives up after 25 attempts.").stdout
    assert "update this with --field supersedes=project/retries" in reply


def test_short_memories_about_files_of_one_name_are_no_duplicates(memories):
    memories.store("Admin dashboard", "See packages/admin/dashboard/index.ts for the entry point.")
    memories.store("Queue worker", "See services/queue/worker/index.ts for the entry point.")
    assert memories.check().duplicates == []
