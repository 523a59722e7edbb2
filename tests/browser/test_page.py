import re

import pytest

from tests.browser.conftest import AUTH, TITLES
from tests.support import Agent, wait_until

pytestmark = pytest.mark.browser


def picture(page):
    """Once the view has come to rest: this timer is set after the page's own, and is longer."""
    page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 400))")
    return page.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")


def test_search_as_you_type_by_keyboard_alone(shop, visit, expect):
    page = visit("health")
    page.keyboard.press("/")
    page.keyboard.type("kaf")
    expect(page.locator(".note")).to_contain_text("kafka")
    expect(page.locator(".tally")).to_contain_text("1 memory")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("article h1")).to_have_text("Queue")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("kaf")
    expect(page.locator(".row[aria-current] strong")).to_have_text("Queue")


def test_opening_a_row_of_a_list_that_lags_behind_typing_keeps_what_was_typed(shop, visit, expect):
    page = visit("memories?query=ka")
    expect(page.locator(".tally")).to_contain_text("1 memory")
    page.route("**/api/search?*query=kaf*", lambda route: None)  # Never answered.
    page.get_by_role("searchbox").fill("kaf")

    page.locator(".row").first.click()

    expect(page.locator("article h1")).to_have_text("Queue")
    expect(page.get_by_role("searchbox")).to_have_value("kaf")


def test_each_filter_narrows_the_list(shop, visit, expect):
    shop.write({"shop/auth.py": AUTH.replace("3600", "900")})
    page = visit()
    choices = [("Scope", "global", "Tabs"), ("Tag", "infra", "Queue"), ("Type", "directive", "Tabs")]
    for name, value, title in [*choices, ("Freshness", "broken", "Sessions")]:
        page.get_by_label(name, exact=True).select_option(value)
        expect(page.locator(TITLES)).to_have_text([title])
        page.get_by_role("link", name="Clear").click()
        expect(page.locator(TITLES)).to_have_count(3)


def test_stale_memory_shows_what_it_said_beside_the_code(shop, visit, expect):
    shop.commit({"shop/auth.py": AUTH.replace("3600", "900")}, "Shorten sessions")
    page = visit("memories?memory=project/sessions")
    expect(page.locator(".finding .detail")).to_contain_text("Shorten sessions")
    expect(page.locator(".said")).to_contain_text("SESSION_TTL in shop/auth.py is 3600.")
    expect(page.locator(".now mark")).to_have_text("SESSION_TTL = 900")
    expect(page.locator(".history")).to_contain_text("Remember sessions")
    expect(page.locator(".now a")).to_have_attribute("href", f"vscode://file{shop.root}/shop/auth.py:3")
    page.get_by_label("Editor").select_option("Zed")
    editor = page.get_by_role("link", name="Open in editor")
    expect(editor).to_have_attribute("href", f"zed://file{shop.store}/sessions.md:1")
    expect(page.locator(".facts").first).to_contain_text("extended byQueue")
    page.locator(".prose").get_by_role("link", name="queue").click()
    expect(page.locator("article h1")).to_have_text("Queue")


def test_graph_recolours_pans_zooms_and_clicks_through(shop, visit, expect):
    page = visit("graph")
    expect(page.locator(".summary")).to_have_text("5 nodes, 4 edges")
    expect(page.locator(".legend li")).to_have_text(["fresh", "entity", "file", "related", "extends"])
    pictures = [picture(page)]
    page.get_by_label("Colour").select_option("type")
    expect(page.locator(".legend")).to_contain_text("directive")
    pictures.append(picture(page))
    for key in ("ArrowLeft", "+"):
        page.locator("canvas").press(key)
        pictures.append(picture(page))
    assert len(set(pictures)) == 4
    page.locator("canvas").press("0")
    assert picture(page) == pictures[1]

    page.goto(page.url.replace("colour=type", "around=global/tabs"))
    expect(page.locator(".summary")).to_contain_text("1 of 5 nodes")
    page.get_by_role("button", name="Close").click()
    page.locator("canvas").click()  # A lone node is in the middle.
    expect(page.locator(".chosen h2")).to_have_text("Tabs")
    page.locator("canvas").dblclick()
    expect(page.locator("article h1")).to_have_text("Tabs")


def test_graph_is_walked_by_keyboard(shop, visit, expect):
    page = visit("graph")
    expect(page.locator(".row")).to_have_count(5)
    page.keyboard.press("/")
    page.keyboard.type("auth.py")
    page.keyboard.press("Enter")
    expect(page.locator(".row")).to_have_text(["Sessionsproject"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Open memory")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("article h1")).to_have_text("Sessions")


def test_neighbourhood_finds_memories_outside_it(shop, visit, expect):
    page = visit("graph?around=global/tabs")
    expect(page.locator(".chosen h2")).to_have_text("Tabs")
    page.get_by_role("searchbox").fill("kafka")
    page.get_by_role("link", name="Queue").click()
    expect(page.locator(".summary")).to_contain_text("4 of 5 nodes, around Queue")


def test_every_view_goes_from_empty_to_live(repo, memories, visit, expect):
    listing, graph, health, activity = map(visit, ("memories", "graph", "health", "activity"))
    expect(listing.get_by_text("No memories yet")).to_be_visible()
    expect(graph.get_by_text("Nothing to draw yet")).to_be_visible()
    expect(health.get_by_text("Nothing to measure yet")).to_be_visible()
    expect(activity.get_by_text("No sessions yet")).to_be_visible()

    repo.commit({"shop/auth.py": AUTH})
    memories.store("Sessions", "`SESSION_TTL` in shop/auth.py is 3600.")
    listing.locator(TITLES).click()
    expect(listing.locator("article .badge").first).to_have_text("fresh")
    expect(graph.locator(".summary")).to_have_text("2 nodes, 1 edge")
    expect(health.locator(".figure strong")).to_have_text(["1", "100%", "–", "0"])

    Agent(repo.root).prompt("What is SESSION_TTL for sessions?")
    expect(activity.locator(".feed")).to_contain_text("project/sessions")
    expect(activity.locator(".side")).to_contain_text("What is SESSION_TTL")

    repo.write({"shop/auth.py": AUTH.replace("3600", "900")})
    expect(listing.locator(".now mark")).to_have_text("SESSION_TTL = 900")
    expect(graph.locator(".legend")).to_contain_text("broken")
    expect(health.locator(".figure strong")).to_have_text(["1", "0%", "100%", "0"])

    (repo.store / "sessions.md").unlink()
    expect(listing.get_by_role("alert")).to_contain_text("No memory 'sessions'")


def test_hostile_text_stays_text_in_every_view(repo, memories, site, visit, expect):
    evil = "<img src=x onerror=window.hacked=1>"
    body = [
        "<script>window.hacked = 1</script>",
        evil,
        "[a](javascript:window.hacked=1) [b](JaVa&#115;cript:alert(1)) <javascript:alert(1)> [c](data:text/html,x)",
        f"[d](//{site.host}/) [e](vscode://file/x) [f](/api/stats) [[nowhere|{evil}]]",
        f"![pixel](http://{site.host}/pixel.png)",
    ]
    header = f'title: "{evil}"\ntags: ["{evil}"]\nentities: ["{evil}"]\nrelated: ["{evil}"]\nsource: "{evil}"'
    repo.note(f'{evil}#?%"', f"---\n{header}\nowner: '{evil}'\n---\n" + "\n\n".join(body))
    memories.log(evil)
    page = visit()
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def is_inert():
        return page.locator("main :is(img, script, iframe)").count() == 0 and not page.evaluate("window.hacked")

    page.locator(TITLES).click()
    expect(page.locator("article h1")).to_have_text(evil)
    expect(page.locator(".prose")).to_contain_text(body[0])
    expect(page.locator(".prose a")).to_have_text(["[image: pixel]"])
    assert is_inert()
    for view in ("Graph", "Health", "Activity"):
        page.get_by_role("navigation").get_by_text(view).click()
        expect(page.get_by_role("navigation").get_by_text(view)).to_have_attribute("aria-current", "page")
        expect(page.locator("main")).to_contain_text(evil)
        assert is_inert()
    page.locator(".row", has_text=evil).click()
    expect(page.locator(".message")).to_have_text(evil)
    assert is_inert()
    assert not [address for address in requested if "pixel" in address]


def test_phone_width_needs_no_sideways_scrolling(shop, memories, visit, expect):
    memories.store("W" * 200, f"```\n{'x' * 300}\n```\n\n{'y' * 300}", slug="wide", tags=["z" * 80])
    page = visit(viewport={"width": 360, "height": 700})
    overflows = "[document.documentElement, ...document.querySelectorAll('.scroll')].some((e) => e.scrollWidth > 360)"
    page.locator(TITLES, has_text="WWW").click()
    expect(page.get_by_role("searchbox")).to_be_hidden()
    expect(page.locator("article h1")).to_be_visible()
    assert not page.evaluate(overflows)
    page.get_by_role("link", name="← Memories").click()
    for key, mark in {"1": ".tally", "2": ".legend li", "3": ".figure", "4": ".heading"}.items():
        page.keyboard.press(key)
        expect(page.locator(mark).first).to_be_visible()
        assert not page.evaluate(overflows)


def test_theme_follows_the_system_until_chosen(shop, visit):
    page = visit(color_scheme="dark")

    def is_dark():
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 64

    assert is_dark()
    page.get_by_role("button", name="Theme").click()
    page.reload()
    wait_until(lambda: not is_dark())


def test_page_says_when_mdmem_has_stopped(shop, site, visit, expect):
    page = visit()
    site.process.terminate()
    expect(page.locator("#live")).to_have_text("Offline")
    page.get_by_role("searchbox").fill("queue")
    expect(page.get_by_role("alert")).to_contain_text("mdmem ui")
