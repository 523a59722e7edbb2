"""Every count on the page equals the list that it opens, in a store with every kind of memory."""

import re
from collections import Counter

import pytest

from mdmem import Memories
from tests.browser.conftest import AUTH
from tests.support import Agent, cli_json, days_ago

pytestmark = pytest.mark.browser

WRONG = "`SESSION_TTL` in shop/auth.py is 3600."
LINKS_TO_LISTS = "main a[href^='#memories?']:not([href*='memory='])"


@pytest.fixture
def mixed(repo, memories):
    """Broken memories in every state and scope, among others. `check` counts 11 as broken."""
    repo.commit({"shop/auth.py": AUTH, "shop/views.py": "def home(request):\n    return require_session(request)\n"})

    def store(slug, text=WRONG, store=memories, **more):
        store.store(slug.title(), f"{text} About {slug}.", tags=["auth"], entities=["Redis"], **more)

    for name in ("one", "two", "three", "four", "five", "six", "seven"):
        store(name)
    store("mine", scope="local")
    store("ours", scope="session", store=Memories(repo.root, session="s1"))
    store("lapsed", expires=days_ago(3))
    store("coming", fields={"valid-from": str(days_ago(-30))})
    store("before", fields={"key": "ttl", "valid-from": "2020-01-01"})
    store("after", "Sessions are short.", fields={"key": "ttl", "valid-from": "2021-01-01"})
    store("shelved"), memories.delete("shelved")
    store("freeze", "No releases.", expires=days_ago(3))
    store("doubted", "Carts last."), memories.update("doubted", status="stale")
    store("everywhere", "Indent with tabs.", scope="global")
    repo.note("by-hand", f"---\ntags: [auth]\n---\n{WRONG}\n")
    repo.note("odd", "---\ntags: [a\n---\n")
    repo.commit()
    repo.git("worktree", "add", "../other", "-b", "cart")
    store("elsewhere", store=Memories(repo.root.with_name("other")))
    repo.commit({"shop/auth.py": AUTH.replace("3600", "900")})
    return repo


def counts_on(page):
    """The number and the address of each link to a list of memories."""
    links = page.locator(LINKS_TO_LISTS).evaluate_all("(all) => all.map((link) => [link.textContent, link.hash])")
    return {(int(number), address) for text, address in links for number in re.findall(r"\d+", text)}


@pytest.mark.parametrize(
    ("view", "loaded", "least"),
    [
        ("memories", ".attention .items", 4),
        ("health", ".measure", 18),
        ("graph?node=file/shop/auth.py", ".tally", 2),
        ("graph?node=entity/Redis", ".tally", 4),
    ],
)
def test_every_count_equals_the_list_that_it_opens(mixed, visit, expect, view, loaded, least):
    page = visit(view)
    expect(page.locator(loaded).first).to_be_visible()
    expect(page.locator(LINKS_TO_LISTS, has_text="broken").first).to_be_visible()
    counts = counts_on(page)
    assert len(counts) >= least

    for number, address in counts:
        opened = visit(address.removeprefix("#"))
        expect(opened.locator(".tally [role=status]")).to_have_text(re.compile(f"^{number} memor"))
        expect(opened.locator(".results .row")).to_have_count(number)
        opened.close()


def test_page_and_commands_count_alike(mixed, visit, expect):
    checked = Counter(memory["freshness"] for memory in cli_json("check", code=1)["memories"])
    assert checked["broken"] == 11
    assert +Counter(cli_json("scan")["freshness"]) == checked
    expect(visit().locator(".tally a")).to_have_text(["11 broken", "1 changed", "1 expired", "1 unknown", "Any status"])


def test_file_has_the_memories_of_search_with_the_broken_first(mixed, visit, expect):
    found = cli_json("search", "--file", "shop/auth.py", "--status", "all", "--limit", 100)["results"]
    rows = visit("graph?node=file/shop/auth.py").locator(".side .row")
    expect(rows).to_have_count(len(found))
    assert set(rows.evaluate_all("(all) => all.map((row) => row.dataset.key)")) == {hit["ref"] for hit in found}
    for title, badges in [("Lapsed", ["broken", "expired"]), ("Coming", ["broken", "scheduled"])]:
        expect(rows.filter(has_text=title).locator(".badge")).to_have_text(badges)
    expect(rows.filter(has_text="Before").locator(".badge")).to_have_text(["superseded"])

    levels = visit("graph?node=entity/Redis").locator(".side .row .line")
    expect(levels.first).to_contain_text("broken")
    assert ["broken" in text for text in levels.all_text_contents()[:12]] == [True] * 10 + [False] * 2


def test_unreadable_files_are_counted_told_apart_and_linked(repo, visit, expect):
    for slug in ["a/notes", "b/notes", *(f"n{number}" for number in range(23))]:
        repo.note(slug, "---\ntags: [a\n---\n")
    page = visit()
    page.get_by_role("link", name="25 unreadable files").click()
    card = page.locator("section", has_text="Unreadable files")
    expect(card.locator("h2 .badge")).to_have_text("25")
    card.get_by_role("button", name="Show more (15 left)").click()
    expect(card.locator(".items > div")).to_have_count(25)
    card.get_by_role("link", name=".openmemory/project/b/notes.md").click()
    expect(page.locator("article .ref")).to_have_text("project/b/notes")


def test_hit_rate_is_over_every_prompt_that_it_opens(shop, visit, expect):
    agent = Agent(shop.root)
    for prompt in ("What is SESSION_TTL?", "Is SESSION_TTL too long?", "Do orders go through Kafka?", "Paint the logo"):
        agent.prompt(prompt)
    page = visit("health")
    expect(page.locator(".figure", has_text="hit rate")).to_contain_text("50%of 4 prompts")
    page.get_by_role("link", name="4 prompts").click()
    expect(page.locator(".feed li")).to_have_count(4)
