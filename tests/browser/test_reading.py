"""What the page says of one memory, and of what needs attention."""

import subprocess

import pytest

from mdmem import Memories
from tests.browser.conftest import AUTH, PHONE, TITLES
from tests.support import SCRIPTS, days_ago

pytestmark = pytest.mark.browser

SHORTER = AUTH.replace("3600", "900")


def test_copied_fix_repairs_the_memory(shop, visit, expect):
    shop.commit({"shop/auth.py": SHORTER})
    page = visit("memories?memory=project/sessions", permissions=["clipboard-read", "clipboard-write"])
    page.locator(".fix").get_by_role("button", name="Copy").click()
    expect(page.locator(".fix button")).to_have_text("Copied")

    copied = page.evaluate("navigator.clipboard.readText()")
    subprocess.run(["sh", "-c", f"{SCRIPTS}/{copied}"], check=True, capture_output=True)

    expect(page.locator(".prose")).to_contain_text("is 900")
    expect(page.locator("article .badge").first).to_have_text("fresh")


def test_memory_edited_to_another_wrong_value_stays_broken_and_lists_what_it_says_now(shop, visit, expect):
    shop.commit({"shop/auth.py": SHORTER})
    file = shop.store / "sessions.md"
    file.write_text(file.read_text().replace("is 3600.", "is 1200."))
    page = visit("memories?memory=project/sessions")
    page.get_by_text("1 of 2 statements checked against the code").click()
    expect(page.locator("article .badge").first).to_have_text("broken")
    rows = ["in doubtSESSION_TTL in shop/auth.py is 1200.", "not checkedSee [[queue]]."]
    expect(page.locator(".statements li")).to_have_text(rows)


def test_edited_code_is_listed_and_shown_as_a_diff(shop, memories, visit, expect):
    memories.store("Guard", "`require_session` in shop/auth.py lets every request through.")
    page = visit()
    expect(page.locator(".totals")).to_have_text("No memory is known to be wrong")

    shop.write({"shop/auth.py": AUTH.replace("return request", "return request if request.user else None")})

    expect(page.locator(".totals button")).to_have_text("1 memory whose code was edited")
    page.locator(".edits").get_by_role("link", name="Guard").click()
    expect(page.locator(".change .detail")).to_contain_text("shop/auth.py:7 in require_sessionUncommitted")
    expect(page.locator(".diff del")).to_contain_text("return request")
    expect(page.locator(".diff ins")).to_contain_text("request.user")
    expect(page.locator(".command code").last).to_have_text("mdmem update project/guard --confirm")


def test_opening_the_page_shows_wrong_memories_and_stale_instructions(shop, visit, expect):
    shop.commit({"AGENTS.md": "# Notes\n\nSessions are checked by `require_session` in shop/auth.py.\n"})
    page = visit()
    expect(page.locator(".totals")).to_contain_text("Nothing stale found in 1 instruction file")

    shop.write({"shop/auth.py": "SESSION_TTL = 900\n"})

    totals = ["1 broken memory", "1 stale reference in instruction files"]
    expect(page.locator(".totals :is(a, button)")).to_have_text(totals)
    expect(page.locator(".attention .command")).to_contain_text("mdmem update project/sessions --find")
    expect(page.locator(".stale-lines > div")).to_have_count(1)
    expect(page.locator(".stale-lines a")).to_have_attribute("href", f"vscode://file{shop.root}/AGENTS.md:3")

    phone = visit(viewport=PHONE)
    phone.get_by_role("link", name="What needs attention").click()
    expect(phone.get_by_role("link", name="1 broken memory")).to_be_in_viewport()


def test_instruction_file_that_git_ignores_is_followed(shop, visit, expect):
    shop.commit({".gitignore": "AGENTS.md\n", "AGENTS.md": "`SESSION_TTL` in shop/auth.py is 60.\n"})
    page = visit()
    expect(page.locator(".stale-lines > div")).to_have_count(1)
    shop.write({"AGENTS.md": "`SESSION_TTL` in shop/auth.py is 3600.\n"})
    expect(page.locator(".totals")).to_contain_text("Nothing stale found")


def test_versions_are_history_with_their_texts_and_dates(shop, memories, visit, expect):
    later = str(days_ago(-30))
    texts = {"2020-01-01": "`SESSION_TTL` in shop/auth.py is 3600.", "2021-01-01": "It is short.", later: "It is nil."}
    for number, (day, text) in enumerate(texts.items()):
        memories.store("Lifetime", text, slug=f"v{number}", fields={"key": "ttl", "valid-from": day})
    shop.commit({"shop/auth.py": SHORTER})

    page = visit("memories?memory=project/v0")
    expect(page.locator("article > .chips .badge")).to_have_text(["superseded", "context"])
    expect(page.locator(".notice")).to_contain_text("This is history. Held from 2020-01-01 until 2021-01-01")
    expect(page.locator(".command")).to_have_count(0)
    versions = page.locator(".version")
    expect(versions).to_contain_text(
        [f"It is nil.Will hold from {later}", "It is short.Holds from 2021", "is 3600.Held from 2020-01-01"]
    )
    versions.last.get_by_role("link", name="what held then").click()
    expect(page.locator(".results .snippet")).to_have_text(["SESSION_TTL in shop/auth.py is 3600."])
    page.get_by_label("As of").fill("2022-02-02")
    expect(page.locator(".results .snippet")).to_have_text(["It is short."])

    expect(visit("memories?memory=project/v2").locator("article > .chips .badge")).to_have_text(
        ["scheduled", "context"]
    )


def test_local_memories_and_other_worktrees_say_what_they_are(repo, worktree, memories, visit, expect):
    memories.store("Port", "It is 7299.", scope="local")
    Memories(worktree.root).store("Carts", "They expire.")
    page = visit()
    for name, value, title, notice in [
        ("Scope", "local", "Port", "never committed"),
        ("Worktree", "fix/login", "Carts", "worktree of branch fix/login"),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        expect(page.locator(TITLES)).to_have_text([title])
        page.locator(TITLES).click()
        expect(page.locator(".notice")).to_contain_text(notice)
        page.get_by_role("link", name="Clear").click()


def test_code_in_prose_and_snippets_is_as_written(repo, visit, expect):
    repo.note(
        "a", "See httpx/__init__.py, `**kwargs` and [the docs](https://example.com).\n\n| a | b |\n|-|-|\n| c | d |"
    )
    page = visit("memories?memory=project/a")
    expect(page.locator(".snippet")).to_have_text("See httpx/__init__.py, **kwargs and the docs. a b c d")
    expect(page.locator(".prose p")).to_have_text("See httpx/__init__.py, **kwargs and the docs.")


def test_store_of_archived_memories_says_so(repo, memories, visit, expect):
    memories.store("Old", "Gone."), memories.delete("old")
    page = visit()
    expect(page.locator(".results h2")).to_have_text("No memory is current")
    page.get_by_role("link", name="Any status").click()
    expect(page.locator(".row .badge")).to_have_text("archived")
