"""Moving about the list of memories: by keyboard, by Back, and across reloads."""

import pytest

from tests.browser.conftest import PHONE, TITLES
from tests.browser.site import running
from tests.support import wait_until

pytestmark = pytest.mark.browser

# For each select, how much wider it is than one with only its label.
SPARE_PIXELS = """(all) => all.map((select) => {
  const bare = document.body.appendChild(select.cloneNode());
  bare.append(select.options[0].cloneNode(true));
  bare.style.alignSelf = "start";
  const spare = select.offsetWidth - bare.offsetWidth;
  bare.remove();
  return spare;
})"""


@pytest.fixture
def many(repo):
    for number in range(70):
        repo.note(f"n{number:02}", f"# Note {number:02}\n\n" + "A paragraph.\n\n" * 80)


def scrolled(page, part):
    return page.locator(part).evaluate("(element) => element.scrollTop")


@pytest.mark.parametrize("keys", [["Enter"], ["ArrowDown", "Enter"]])
def test_keys_wait_for_the_list_of_what_was_typed(shop, visit, expect, keys):
    page = visit()
    expect(page.locator(TITLES).first).to_have_text("Sessions")
    held = []
    page.route("**/api/search?*query=kafka*", lambda route: held.append(route))
    page.get_by_role("searchbox").fill("kafka")
    for key in keys:
        page.keyboard.press(key)
    wait_until(lambda: page.wait_for_timeout(10) or held)
    assert "memory=" not in page.url

    held[0].continue_()

    expect(page.locator("article h1")).to_have_text("Queue")
    expect(page.get_by_role("searchbox")).to_have_value("kafka")


def test_escape_empties_the_box_and_the_list_follows(shop, visit, expect):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("kafka")
    expect(page.locator(".tally")).to_contain_text("1 memory")
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.locator(TITLES)).to_have_count(3)


def test_search_and_memory_come_back_together(shop, visit, expect):
    page = visit()

    def search_and_open(words, title):
        page.get_by_role("searchbox").fill(words)
        page.get_by_role("searchbox").press("Enter")
        is_showing(words, title)

    def is_showing(words, title):
        expect(page.get_by_role("searchbox")).to_have_value(words)
        expect(page.locator("article h1")).to_have_text(title)

    search_and_open("kafka", "Queue")
    expect(page).to_have_title("Queue · shop · mdmem")
    page.get_by_role("navigation").get_by_text("Health").click()
    expect(page).to_have_title("Health · shop · mdmem")
    page.get_by_role("navigation").get_by_text("Memories").click()
    is_showing("kafka", "Queue")
    expect(page).to_have_title("Queue · shop · mdmem")

    search_and_open("indent", "Tabs")
    page.go_back()
    is_showing("indent", "What needs attention")
    page.go_back()
    is_showing("kafka", "Queue")


def test_keys_move_into_the_memory_and_back_and_reach_more_rows(many, visit, expect):
    page = visit()
    expect(page.locator(TITLES)).to_have_count(50)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("article h1")).to_have_text("Note 00")
    expect(page.locator(".pane")).to_be_focused()
    page.keyboard.press("PageDown")
    wait_until(lambda: scrolled(page, ".pane"))

    page.keyboard.press("Escape")
    for _ in range(50):
        page.keyboard.press("ArrowDown")
    expect(page.get_by_role("button", name="Show more")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".row", has_text="Note 50")).to_be_focused()


def test_back_and_reload_keep_the_place_in_a_long_list(many, visit, expect):
    page = visit()
    page.get_by_role("button", name="Show more").click()
    row = page.locator(".row", has_text="Note 65")
    row.click()
    page.get_by_role("link", name="Show in graph").click()
    expect(page.locator(".chosen h2")).to_have_text("Note 65")

    page.go_back()
    expect(row).to_be_in_viewport()
    expect(page.get_by_role("link", name="Show in graph")).to_be_in_viewport()
    page.reload()
    expect(row).to_be_in_viewport()
    expect(row).to_have_attribute("aria-current", "true")


def test_refresh_in_the_frame_of_a_scroll_keeps_the_new_place(many, visit, expect):
    page = visit()
    expect(page.locator(TITLES)).to_have_count(50)
    page.evaluate(
        "() => { document.querySelector('.results').scrollTop = 500; dispatchEvent(new Event('hashchange')); }"
    )
    assert scrolled(page, ".results") == 500


def test_on_a_phone_filters_are_whole_and_the_list_keeps_its_place(many, visit, expect):
    page = visit(viewport=PHONE)
    expect(page.locator(TITLES)).to_have_count(50)
    assert min(page.locator(".filters select").evaluate_all(SPARE_PIXELS)) >= 0
    row = page.locator(".row", has_text="Note 40")
    row.click()
    page.get_by_role("link", name="← Memories").click()
    expect(row).to_be_in_viewport()


def test_address_from_before_a_restart_says_what_to_do(repo, site, browser, expect):
    with running(repo.root) as restarted, browser.new_page() as page:
        assert page.goto(site.address.replace(site.host, restarted.host)).status == 401
        expect(page.locator("h1")).to_have_text("This address no longer works")
        expect(page.locator("body")).to_contain_text("printed in the terminal")
