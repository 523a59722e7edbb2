"""The feed of what hooks did, and a session from start to end."""

import pytest

from mdmem import Memories
from tests.browser.conftest import PHONE
from tests.support import Agent, cli, hook

pytestmark = pytest.mark.browser

KINDS = ".feed li > :nth-child(2)"


@pytest.fixture
def rule(memories):
    memories.store(
        "No force", "Never.", scope="global", type="directive", fields={"when": "Bash(rm *)", "action": "deny"}
    )


def test_briefing_shows_what_the_agent_was_told_even_with_no_memories(repo, visit, expect):
    Agent(repo.root, "earlier").prompt("Paint the logo green")
    Agent(repo.root, "later").start()
    page = visit("activity")
    page.get_by_text("What the agent was told at the start of the session, naming no memory").click()
    expect(page.locator(".told")).to_contain_text("Paint the logo green")


def test_session_in_another_worktree_has_everything_in_order(shop, rule, worktree, visit, expect):
    agent = Agent(worktree.root)
    agent.prompt("Do orders go through Kafka?")
    agent.after("Bash", command="make"), agent.after("Edit", file_path="README.md")
    agent.denial("Bash", command="rm x"), agent.start("compact")
    timed_out = {"hook_event_name": "PostToolUseFailure", "session_id": "s1", "cwd": str(worktree.root)}
    hook(timed_out | {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Command timed out after 2m 0s"})

    page = visit("activity")
    expect(page.locator(".side .row").last).to_contain_text("fix/login · 7 entries")
    page.locator(".side .row").last.click()

    expect(page.locator(KINDS)).to_have_text(["user", "recalled", "command", "edit", "denied", "briefed", "command"])
    expect(page.locator("summary")).to_contain_text("after a compaction")
    expect(page.locator(".feed li").last).to_contain_text("timed out after 2m 0sfailed with no exit code")


def test_new_entry_of_a_long_session_appears(repo, visit, expect):
    memories = Memories(repo.root, session="long")
    for number in range(105):
        memories.log(f"Entry {number}")
    page = visit("activity?session=long")
    expect(page.locator(".feed li")).to_have_count(100)
    memories.log("The newest")
    expect(page.get_by_text("The newest")).to_be_in_viewport()
    page.get_by_role("button", name="Show earlier (5 left)").click()
    expect(page.locator(".feed li")).to_have_count(106)


def test_feed_names_sessions_and_near_misses(shop, rule, visit, expect):
    asking = Agent(shop.root, "asking")
    asking.prompt("Do orders go through Kafka?"), asking.prompt("And orders in Kafka again?")
    cli("config", "journal", "off")
    Agent(shop.root, "unrecorded").denial("Bash", command="rm x")

    page = visit("activity")

    expect(page.locator(".session a")).to_have_text(["unrecorded", *["Do orders go through Kafka?"] * 2])
    missed = page.locator("li", has_text="recalled nothing")
    expect(missed).to_contain_text("And orders in Kafka again?Nearest:project/queuetold before")
    page.locator(".side .row", has_text="unrecorded").click()
    expect(page.locator(KINDS)).to_have_text(["denied"])


def test_links_follow_a_rename_and_end_with_a_deletion(shop, memories, visit, expect):
    Agent(shop.root).prompt("Do orders go through Kafka?")
    memories.rename("queue", "orders")
    page = visit("activity")
    page.get_by_role("link", name="project/orders").click()
    expect(page.locator("article h1")).to_have_text("Queue")
    page.go_back()
    memories.delete("orders", mode="delete")
    expect(page.get_by_role("link", name="project/orders")).to_have_count(0)
    expect(page.locator(".feed")).to_contain_text("project/orders")


def test_on_a_phone_the_feed_comes_first(shop, visit, expect):
    for number in range(25):
        Memories(shop.root, session=f"s{number}").log("Hello")
    Agent(shop.root).prompt("Do orders go through Kafka?")
    page = visit("activity", viewport=PHONE)
    expect(page.locator(".feed li")).to_be_in_viewport()
    page.get_by_role("link", name="← Sessions").click()
    page.locator(".row", has_text="Kafka").click()
    expect(page.locator("article h1")).to_have_text("Do orders go through Kafka?")
