"""`mdmem serve --http`, and the guard in front of it."""

import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp import Client

from mdmem.core.model import OPERATIONS
from tests.support import SCRIPTS, cli, run

pytestmark = [pytest.mark.slow, pytest.mark.anyio]


@contextmanager
def serving(*options):
    command = [SCRIPTS / "mdmem", "serve", "--http", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.terminate()


@pytest.fixture
def url(repo):
    with serving() as (address, _):
        yield address


def status(url, path, method="GET", body=None, **headers):
    connection = HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=60)
    try:
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status
    finally:
        connection.close()


async def call(client, operation, **arguments):
    result = await client.call_tool(f"memory_{operation}", arguments)
    assert not result.is_error, result.content[0].text
    return result.content[0].text


@pytest.mark.parametrize(("mode", "query"), [("auto", ""), ("legacy", ""), ("auto", "&session=named")])
async def test_client_uses_all_eight_tools(repo, url, mode, query):
    calls = {
        "store": ({"title": "Queue", "content": "It is Kafka."}, "Stored project/queue"),
        "get": ({"slug": "queue"}, "It is Kafka."),
        "search": ({"query": "kafka"}, "project/queue"),
        "list": ({}, "project/queue"),
        "update": ({"slug": "queue", "append": "Since May."}, "Updated"),
        "scan": ({}, "1 active"),
        "check": ({}, "1 fresh"),
        "delete": ({"slug": "queue"}, "Archived"),
    }
    assert calls.keys() == set(OPERATIONS)
    async with Client(url + query, mode=mode) as client:
        assert client.protocol_version == ("2026-07-28" if query else "2025-11-25")
        for operation, (arguments, expected) in calls.items():
            assert expected in await call(client, operation, **arguments)
    assert "Since May." in (repo.store / "queue.md").read_text()


async def test_each_clients_session_memories_stay_apart(url):
    async with Client(url) as first, Client(url) as second:
        await call(first, "store", title="Lead", content="The pool leaks.", scope="session")
        assert "session/lead" in await call(first, "list")
        assert "leaks" not in (await second.read_resource("memory://briefing")).contents[0].text
        assert "lead" not in await call(second, "list")
    async with Client(f"{url}&session=job") as client:
        await call(client, "store", title="Step", content="Two of three.", scope="session")
    async with Client(f"{url}&session=job") as client:
        assert "Two of three." in await call(client, "get", slug="step")
    async with Client(url, mode="2026-07-28") as client:
        refused = await client.call_tool("memory_store", {"title": "A", "content": "B", "scope": "session"})
        assert "has no session" in refused.content[0].text


def test_guard_checks_token_host_origin_and_size(url):
    token = urlsplit(url).query.removeprefix("token=")
    bearer = {"Authorization": f"Bearer {token}"}
    assert urlsplit(url).hostname == "127.0.0.1"
    assert status(url, "/health") == 200
    assert status(url, "/mcp", "POST") == status(url, "/mcp?token=%C3%A9", "POST") == status(url, "/other") == 401
    assert status(url, "/other", **bearer) == 404
    assert status(url, "/health", Host="rebound.test") == status(url, "/health", Host="10.1.2.3") == 403
    assert status(url, "/mcp", "POST", Origin="http://localhost:1", **bearer) == 403
    assert status(url, "/mcp", "POST", Content_Length="99999999", **bearer) == 413
    assert status(url, "/mcp", "POST", iter([b" " * (4 * 1024 * 1024 + 1)]), **bearer) == 413


def test_flood_without_the_token_is_slowed_and_spares_the_user(url):
    assert any(status(url, "/health") == 429 for _ in range(20_000))
    assert status(url, f"/health?{urlsplit(url).query}") == 200


def test_another_address_is_warned_of_and_the_token_can_be_fixed(repo, monkeypatch):
    monkeypatch.setenv("MDMEM_TOKEN", "a-token-of-my-own-choosing")
    with serving("--host", "0.0.0.0", "--allow-host", "Memory.test") as (url, process):
        assert url.endswith("?token=a-token-of-my-own-choosing")
        assert "Warning" in process.stderr.readline()
        assert [status(url, "/health", Host=name) for name in ("memory.test:80", "10.1.2.3", "other.test")] == [
            200,
            200,
            403,
        ]
        assert "Cannot listen" in run("mdmem", "serve", "--http", "--port", urlsplit(url).port).stderr
    monkeypatch.setenv("MDMEM_TOKEN", "short")
    assert "MDMEM_TOKEN must be" in cli("serve", "--http", code=1).stderr
    cli("serve", "--port", "1234", code=2)
