import pytest

from tests.browser.site import chromium, running

AUTH = "import os\n\nSESSION_TTL = 3600\n\n\ndef require_session(request):\n    return request\n"
TITLES = ".results .row strong"
PHONE = {"width": 360, "height": 700}


@pytest.fixture
def shop(repo, memories):
    repo.commit({"shop/auth.py": AUTH})
    text = "`SESSION_TTL` in shop/auth.py is 3600. See [[queue]]."
    memories.store("Sessions", text, tags=["auth"], entities=["Redis"], importance=5)
    memories.store("Queue", "Orders go through Kafka.", tags=["infra"], fields={"extends": "sessions"})
    memories.store("Tabs", "Indent with tabs.", scope="global", type="directive", tags=["style"])
    repo.commit(message="Remember sessions")
    return repo


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, it holds the thread's event loop."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def expect():
    from playwright.sync_api import expect  # Imported late, so that the other tests run without Playwright.

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def site(repo):
    with running(repo.root) as site:
        yield site


@pytest.fixture
def visit(browser, site):
    """Opens a view. Any script error, breach of the policy or request to another host fails the test."""
    faults, pages = [], []

    def visit(view="", **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: message.type == "error" and _is_ours(message) and faults.append(message))
        page.on("request", lambda request: request.url.startswith(f"http://{site.host}/") or faults.append(request))
        page.goto(f"{site.address}#{view}")
        page.wait_for_selector("#live[data-state=Live]")
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def _is_ours(message):
    """A route's refusal is shown on the page, and tested there."""
    is_missing_asset = "status of" in message.text and "/static/" in message.location["url"]
    return not (message.text.startswith("Failed to load resource") and not is_missing_asset)
