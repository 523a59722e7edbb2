"""Finding one's way in the graph."""

import pytest

from tests.browser.conftest import PHONE
from tests.support import write

pytestmark = pytest.mark.browser


def test_large_graph_finds_files_and_entities_and_lists_every_link(shop, global_folder, visit, expect):
    for number in range(2050):
        write(global_folder / f"m{number}.md", "---\nentities: [Hub]\n---\nText.\n")
    page = visit("graph")
    expect(page.locator(".tally a")).to_have_text("2,050 memories")
    expect(page.get_by_role("button", name="Show more")).to_have_text("Show more (1,990 left)")

    for words, title in [("auth.py", "shop/auth.py"), ("entity/red", "Redis")]:
        page.goto(page.url.partition("#")[0] + "#graph")
        expect(page.locator(".summary")).to_contain_text("around Hub")
        page.get_by_role("searchbox").fill(words)
        page.keyboard.press("Enter")
        expect(page.locator(".summary")).to_contain_text(f"around {title}")
        expect(page.locator(".side .row strong")).to_have_text(["Sessions"])


def test_neighbourhood_and_reload_keep_the_colours_and_the_node(shop, visit, expect):
    page = visit("graph?depth=1")
    page.get_by_label("Colour").select_option("type")
    page.locator(".row", has_text="Queue").click()
    page.get_by_role("link", name="Neighbourhood").click()
    expect(page.locator(".summary")).to_contain_text("around Queue")
    page.locator(".row", has_text="Sessions").first.click()

    page.reload()

    expect(page.locator(".chosen h2")).to_have_text("Sessions")
    expect(page.locator(".label")).to_have_text("2 of its 4 links are in view")
    expect(page.get_by_label("Colour")).to_have_value("type")


def test_renamed_centre_leaves_no_panel_behind(shop, memories, visit, expect):
    page = visit("graph?around=project/queue")
    expect(page.locator(".chosen h2")).to_have_text("Queue")
    memories.rename("queue", "orders")
    expect(page.get_by_role("alert")).to_contain_text("no 'project/queue'")
    expect(page.locator(".chosen")).to_have_count(0)
    page.get_by_role("link", name="Show the whole graph").click()
    expect(page.locator(".summary")).to_have_text("5 nodes, 4 edges")


def test_superseded_memory_is_drawn_as_history(shop, memories, visit, expect):
    memories.store("Short sessions", "They last minutes.", fields={"supersedes": "sessions"})
    shop.commit({"shop/auth.py": "SESSION_TTL = 900\n"})
    expect(visit("graph").locator(".legend ul").first).to_have_text("freshsupersedednot currententityfile")


def test_on_a_phone_a_files_memories_are_in_view(shop, visit, expect):
    expect(visit("graph?node=file/shop/auth.py", viewport=PHONE).locator(".row")).to_be_in_viewport(ratio=1)
