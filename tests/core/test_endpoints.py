"""How embedding and chat endpoints are spoken to: proxies, retries, addresses, keys, batches and thinking models."""

import json
import os
import socket
import time
import urllib.request
from email.utils import formatdate

import pytest

from mdmem import Memories, __version__
from tests.endpoints import Reply, completion, serving
from tests.support import cli, cli_json, private_folder, slugs, write

pytestmark = pytest.mark.slow

ROUNDING = "We round invoices per line because the tax office demands it."
ANSWER = json.dumps({"memories": [{"title": "Rounding", "content": ROUNDING, "quote": ROUNDING}]})
DRAFT = ANSWER.replace("Rounding", "Draft")
LOOPBACK = [
    *("localhost", "LocalHost", "localhost.", "ollama.localhost", "127.0.0.1", "127.8.9.10", "127.1"),
    *("[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"),
]


@pytest.fixture(autouse=True)
def private_network(monkeypatch):
    """No proxy is set, the names for loopback all lead to the mocks, and no other name is looked up."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(urllib.request, "_opener", None)  # It remembers the proxies of an earlier test.
    known, resolve = {name.strip("[]").lower() for name in LOOPBACK}, socket.getaddrinfo

    def resolve_privately(host, *arguments):
        if host.lower() not in known:
            raise socket.gaierror("unknown name")
        return resolve("127.0.0.1", *arguments)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_privately)


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def other():
    with serving() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    """The waits that were asked for. None of them takes any time."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


class Embedding:
    route, key = "/embeddings", "MDMEM_EMBEDDINGS_KEY"

    def use(self, address, *, fails=False):
        return cli("embed", "--endpoint", address, "--model", "toy", code=int(fails)).stderr


class Consolidation:
    route, key = "/chat/completions", "MDMEM_CONSOLIDATE_KEY"

    def use(self, address, *, fails=False):
        cli("config", "consolidate_endpoint", address)
        Memories().log(ROUNDING)
        report = cli_json("consolidate")
        assert (report["model"]["failed"], report["model"]["answered"]) == (fails, not fails), report
        return " ".join(report["problems"])


@pytest.fixture(params=[Embedding, Consolidation])
def feature(request, repo):
    repo.note("garage", "Car parked.")
    return request.param()


@pytest.mark.parametrize("host", LOOPBACK)
def test_text_for_loopback_never_goes_to_a_proxy(feature, server, other, monkeypatch, host):
    for variable in ("http_proxy", "HTTP_PROXY", "https_proxy", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(variable, other.url.removesuffix("/v1"))
    feature.use(f"http://{host}:{server.server_port}/v1")
    assert server.requests
    assert other.requests == []


@pytest.mark.parametrize("host", ["models.invalid", "localhost.invalid", "127.0.0.1.invalid"])
def test_other_addresses_use_the_proxy(feature, other, monkeypatch, host):
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
    feature.use(f"http://{host}/v1")
    assert {request.path for request in other.requests} == {f"http://{host}/v1{feature.route}"}


def test_requests_name_mdmem_and_carry_the_stripped_key(feature, server, monkeypatch):
    monkeypatch.setenv(feature.key, " open-sesame\r\n")
    feature.use(server.url)
    sent = {(request.headers["User-Agent"], request.headers["Authorization"]) for request in server.requests}
    assert sent == {(f"mdmem/{__version__}", "Bearer open-sesame")}


@pytest.mark.parametrize("key", ["open\nsesame", "open-sesame…"])
def test_impossible_key_is_named_but_not_shown(feature, server, monkeypatch, key):
    monkeypatch.setenv(feature.key, key)
    message = feature.use(server.url, fails=True)
    assert feature.key in message
    assert "sesame" not in message


@pytest.mark.parametrize("ending", ["", "/", "ROUTE", "ROUTE/"])
def test_route_is_joined_to_the_path_and_the_query_is_kept(feature, server, ending):
    feature.use(f"{server.url}{ending.replace('ROUTE', feature.route)}?api-version=2024/02#part")
    assert {request.path for request in server.requests} == {f"/v1{feature.route}?api-version=2024/02"}


def test_no_message_shows_the_key_or_the_query(feature, server, monkeypatch):
    monkeypatch.setenv(feature.key, "open-sesame")
    address = f"{server.url}?code=abra%2Fcadabra"
    server.replies = [Reply(401, "No open-sesame, abra/cadabra or abra%2Fcadabra here")]
    refused = feature.use(address, fails=True)
    assert "401: No [masked], [masked] or [masked] here" in refused
    server.replies = [Reply(200, "<html>")]
    garbled = feature.use(address, fails=True)
    server.shutdown(), server.server_close()
    for message in (refused, garbled, feature.use(address, fails=True)):
        assert server.url + feature.route in message
        assert "cadabra" not in message


def test_no_message_shows_a_password_in_the_address(feature):
    assert "cadabra" not in feature.use("http://me:cadabra/x@localhost/v1", fails=True)
    address = "http://me:cadabra@localhost/v1"
    refused = cli("config", "embedding_endpoint", address, code=1).stderr
    write(private_folder("config") / "config.toml", f'consolidate_endpoint = "{address}"\n')
    for message in (refused, cli("list").stderr):
        assert "without a password" in message
        assert "cadabra" not in message


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirect_is_shown_and_not_followed(feature, server, other, status):
    location = other.url.replace("//", "//me:cadabra@") + "/new?signature=cadabra"
    server.replies = [Reply(status, headers={"Location": location})]
    message = feature.use(server.url, fails=True)
    assert f"redirects to {other.url}/new " in message
    assert "cadabra" not in message
    assert other.requests == []


def test_busy_server_is_asked_again_when_it_says(feature, server, pauses, monkeypatch):
    now = int(time.time())
    monkeypatch.setattr(time, "time", lambda: now)
    server.replies = [
        Reply(429, headers={"Retry-After": "7"}),
        Reply(503, headers={"Retry-After": formatdate(now + 20, usegmt=True)}),
        Reply(429, headers={"Retry-After": "soon"}),
    ]
    feature.use(server.url)
    assert pauses == [7, 20, 4]


def test_retries_are_few(feature, server, pauses):
    server.replies = [Reply(429, "slow down")] * 20
    assert "429: slow down" in feature.use(server.url, fails=True)
    assert (pauses, len(server.requests)) == ([1, 2, 4], 4)


def test_long_wait_is_reported_rather_than_sat_out(feature, server, pauses):
    server.replies = [Reply(429, headers={"Retry-After": "3600"})]
    assert "a wait of 3600 s" in feature.use(server.url, fails=True)
    assert (pauses, len(server.requests)) == ([], 1)


def test_search_neither_waits_for_a_busy_server_nor_asks_again_too_soon(repo, server, pauses, monkeypatch):
    repo.note("garage", "Car parked.")
    Embedding().use(server.url)
    server.requests.clear()
    server.replies = [Reply(429, headers={"Retry-After": "50"})]
    memories, start = Memories(), time.monotonic()
    for seconds_later in (0, 40):
        monkeypatch.setattr(time, "monotonic", lambda later=seconds_later: start + later)
        result = memories.search("car")
        assert (slugs(result), "429" in result.notes[0]) == (["garage"], True)
    assert (pauses, len(server.requests)) == ([], 1)
    monkeypatch.setattr(time, "monotonic", lambda: start + 60)
    assert slugs(memories.search("automobile")) == ["garage"]


def test_batches_span_memories(repo, server):
    for number in range(64):
        repo.note(f"n{number}", f"Note {number}.")
    Embedding().use(server.url)
    assert [len(each.body["input"]) for each in server.requests if "Note" in each.body["input"][0]] == [32, 32]


@pytest.mark.parametrize(("status", "most_texts"), [(413, 32), (413, 10), (400, 3), (422, 1)])
def test_long_memory_is_embedded_within_the_batch_limit(repo, server, status, most_texts):
    server.refusal_status, server.most_texts = status, most_texts
    repo.note("long", "# Long\n\n" + "Filler words go here. " * 600 + "\n" + "Car " * 50)
    repo.note("clinic", "Doctor visit.")
    assert Embedding().use(server.url) == ""
    assert sum(len(request.body["input"]) > most_texts for request in server.requests) <= 2
    assert [slugs(Memories().search(word))[0] for word in ("automobile", "physician")] == ["long", "clinic"]


@pytest.mark.parametrize("most_texts", [2048, 4])
def test_bad_text_costs_only_its_own_memory(repo, server, most_texts):
    server.most_texts = most_texts
    for number in range(40):
        repo.note(f"n{number}", f"Note {number}.")
    repo.note("n17", "# Odd\n\n" + "Filler words go here. " * 100 + "Refuse this." + " Filler words go here." * 100)
    repo.note("n18", "Car parked.")
    [warning] = Embedding().use(server.url).splitlines()
    assert warning.startswith("project/n17 is found by keywords only")
    assert len(server.requests) < 40
    assert slugs(Memories().search("automobile"))[0] == "n18"


def test_embed_starts_again_when_another_model_has_the_name(repo, server):
    repo.note("garage", "Car parked.")
    Embedding().use(server.url)
    server.seed = 1
    cli("embed")
    assert slugs(Memories().search("automobile")) == ["garage"]


def proposed_titles():
    return [proposal["title"] for proposal in cli_json("review")["proposals"]]


UNFINISHED = [
    completion("", "length"),
    completion(None, "length"),
    completion(ANSWER[:40], "length"),
    completion(f"<think>Perhaps {DRAFT}, or", "length"),
    completion(f"<think>Perhaps {DRAFT}</think>\n"),
    completion(""),
]


@pytest.mark.parametrize("unfinished", UNFINISHED)
def test_unfinished_answer_is_asked_for_again_without_the_limit(repo, server, unfinished):
    server.replies = [unfinished, completion(ANSWER)]
    Consolidation().use(server.url)
    first, second = (request.body for request in server.requests)
    assert ("max_tokens" in first, "max_tokens" in second, second["reasoning_effort"]) == (True, False, "none")
    assert proposed_titles() == ["Rounding"]


def test_server_that_cannot_turn_thinking_off_gets_a_plain_request(repo, server):
    server.replies = [completion("", "length"), Reply(400, "unknown reasoning_effort"), completion(ANSWER)]
    Consolidation().use(server.url)
    assert list(server.requests[-1].body) == ["messages"]
    assert proposed_titles() == ["Rounding"]


@pytest.mark.parametrize(("finish_reason", "cause"), [("length", "ran out of tokens"), ("stop", "was empty")])
def test_answer_that_stays_unfinished_is_reported_with_its_cause(repo, server, finish_reason, cause):
    server.replies = [completion("", finish_reason)] * 9
    assert cause in Consolidation().use(server.url, fails=True)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [
        completion([{"type": "text", "text": ANSWER[:20]}, {"type": "text", "text": ANSWER[20:]}]),
        completion([{"type": "text", "text": ANSWER}, {"type": "thinking", "text": DRAFT}]),
        completion("<think>" + '{"a" ' * 600 + f"</think>{ANSWER}"),
        completion('{"a" ' * 600 + f"\n</think>\n\n{ANSWER}"),
        completion(ANSWER[:-1] + ', "remark": "Tags such as <think> and </think> are text here."}'),
        completion(ANSWER + "\n" * 500, "length"),
    ],
)
def test_answer_is_found_among_parts_and_thoughts(repo, server, reply):
    server.replies = [reply]
    Consolidation().use(server.url)
    assert (proposed_titles(), len(server.requests)) == (["Rounding"], 1)
