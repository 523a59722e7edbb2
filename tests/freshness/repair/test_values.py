"""Fixes for constants, defaults, settings and versions."""

import pytest

from mdmem import Memories
from tests.freshness.repair.support import has_no_fix, repaired, stale
from tests.support import cli

pytestmark = pytest.mark.slow

TTL = {"auth.py": "TTL = 3600\nPOOL = 3600\n"}, {"auth.py": "TTL = 7200\nPOOL = 3600\n"}
RETRIES = {"net.py": "RETRIES = 3\n"}, {"net.py": "RETRIES = 1\n"}
BRANCH = {"git.py": 'BRANCH = "tool/sessions"\n'}, {"git.py": 'BRANCH = "tool/state"\n'}
DEBUG = {"app.py": "DEBUG = True\n"}, {"app.py": "DEBUG = False\n"}
WAIT = tuple({"a.go": f"package a\n\nconst MaxWait = {n} * time.Second\n"} for n in (30, 45))
DEFAULT = tuple({"net.py": f"def fetch_page(url, timeout={n}):\n    pass\n"} for n in (30, 45))
EDITION = tuple({"Cargo.toml": f'[package]\nname = "a"\nedition = "{n}"\n'} for n in (2018, 2021))
REDIS = {"requirements.txt": "redis==5.0.1\ncelery==5.3\n"}, {"requirements.txt": "redis==6.2.4\ncelery==5.3\n"}
RANGE = {"requirements.txt": "django>=4.2\n"}, {"requirements.txt": "django==5.1\n"}
IMAGE = tuple({"Dockerfile": f"FROM python:{tag}\n"} for tag in ("3.11-slim", "3.13-slim"))
OTHER_IMAGE = IMAGE[0], {"Dockerfile": "FROM python:3.13-alpine\n"}


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (TTL, "`TTL` is 3600.", "`TTL` is 7200."),
        (TTL, "`TTL` in auth.py is 3,600 seconds.", "`TTL` in auth.py is 7,200 seconds."),
        (TTL, "auth.py:1 has `TTL = 3600`.", "auth.py:1 has `TTL = 7200`."),
        (TTL, "The queue holds 3600 jobs. `TTL` is\n3600.", "The queue holds 3600 jobs. `TTL` is\n7200."),
        (TTL, "`TTL` is 3600. `POOL` is 3600.", "`TTL` is 7200. `POOL` is 3600."),
        (TTL, "`POOL` is 3600 and `TTL` is 3600.", "`POOL` is 3600 and `TTL` is 7200."),
        (TTL, "`TTL` is 3600.\n\nRecap: `TTL` is 3600.", "`TTL` is 7200.\n\nRecap: `TTL` is 7200."),
        (TTL, "Café ☕ <!-- 3600 --> is open. `TTL` is 3600.", "Café ☕ <!-- 3600 --> is open. `TTL` is 7200."),
        (TTL, "`TTL` ist 3600.", "`TTL` ist 7200."),
        (TTL, "Values:\n- `TTL`: 3600\n- `POOL`: 3600", "Values:\n- `TTL`: 7200\n- `POOL`: 3600"),
        (TTL, "Name | Value\n-|-\n| `TTL` | 3600 |", "Name | Value\n-|-\n| `TTL` | 7200 |"),
        (TTL, "`TTL` is 3600. Sessions are kept in Redis.", "`TTL` is 7200. Sessions are kept in Redis."),
        (TTL, "Sessions expire after `TTL` (3600 seconds).", "Sessions expire after `TTL` (7200 seconds)."),
        (RETRIES, "`RETRIES` is 3.", "`RETRIES` is 1."),
        (BRANCH, "`BRANCH` is `tool/sessions`.", "`BRANCH` is `tool/state`."),
        (DEBUG, "`DEBUG` is True.", "`DEBUG` is False."),
        (WAIT, "`MaxWait` is 30s.", "`MaxWait` is 45s."),
        (DEFAULT, "In `fetch_page`, `timeout` defaults to 30.", "In `fetch_page`, `timeout` defaults to 45."),
        (EDITION, "The edition in Cargo.toml is 2018.", "The edition in Cargo.toml is 2021."),
        (REDIS, "We use redis 5.0 and celery 5.3.", "We use redis 6.2 and celery 5.3."),
        (REDIS, "We pin `redis==5.0.1`.", "We pin `redis==6.2.4`."),
        (RANGE, "We use django 4.2 or later.", "We use django 5.1 or later."),
        (IMAGE, "The image is `python:3.11-slim`.", "The image is `python:3.13-slim`."),
    ],
)
def test_new_value_takes_the_place_of_the_old(repo, code, text, expected):
    result = repaired(repo, stale(repo, text, *code))
    assert (result.content, result.freshness) == (expected, "fresh")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (TTL, "`TTL` is 1 hour."),
        (TTL, "`TTL` is 3600 (one hour)."),
        (TTL, "`TTL` is 3600. Users are logged out after an hour."),
        (TTL, "`TTL` is 3600 seconds. Tokens are dropped after 3600 seconds."),
        (TTL, "`TTL` is 3600 because the gateway drops idle connections."),
        (TTL, "`TTL` is 3600 (was 60)."),
        (TTL, "`TTL` is 3600. Raising it breaks the gateway."),
        (TTL, "`TTL` is 3600. We tried 7200 and the gateway failed."),
        (TTL, "In March we raised `TTL` to 3600."),
        (RETRIES, "`RETRIES` is 3 attempts."),
        (RETRIES, "`RETRIES` is three."),
        (RETRIES, "`RETRIES` is 3. After 3 failures the job is dropped."),
        (RETRIES, "`RETRIES` is 3. A job gets three tries."),
        (TTL, "`TTL` is 3600. Users log in hourly."),
        (DEBUG, "`DEBUG` is True. Tracebacks are shown to users."),
        (REDIS, "We use redis 5.0, so there are no streams."),
        (REDIS, "We pin redis 5.0.1; it has the blocking bug."),
        (REDIS, "We pin redis 5.0.1. Newer releases break the cluster."),
        (RANGE, "We need `django>=4.2`."),
        (OTHER_IMAGE, "The image is `python:3.11-slim`."),
    ],
)
def test_statement_that_would_become_false_gets_no_fix(repo, code, text):
    assert has_no_fix(stale(repo, text, *code))


def test_value_that_may_be_in_another_unit_now_gets_no_fix(repo):
    assert has_no_fix(stale(repo, "`WAIT` is 30 seconds.", {"a.py": "WAIT = 30\n"}, {"a.py": "WAIT = 45000\n"}))


def test_secret_is_not_offered(repo):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    memory = stale(repo, '`SOURCE` is "keyring".', {"a.py": 'SOURCE = "keyring"\n'}, {"a.py": f'SOURCE = "{token}"\n'})
    assert has_no_fix(memory)


def test_statement_that_was_never_true_gets_a_fix(repo, memories):
    repo.commit({"auth.py": "TTL = 900\n"})
    assert repaired(repo, memories.store("Note", "`TTL` is 3600.")).content == "`TTL` is 900."
    assert has_no_fix(memories.store("Other", "`TTL` is 45 minutes."))


def test_values_that_take_each_others_place_are_fixed_in_turn(repo):
    text = "`LOW_MARK` is 5. `HIGH_MARK` is 10."
    memory = stale(repo, text, {"a.py": "LOW_MARK = 5\nHIGH_MARK = 10\n"}, {"a.py": "LOW_MARK = 10\nHIGH_MARK = 20\n"})
    assert repaired(repo, memory).content == "`LOW_MARK` is 10. `HIGH_MARK` is 20."


@pytest.mark.parametrize(
    ("title", "now", "expected"),
    [
        ("Plugins time out after 10 seconds", 30000, "Plugins time out after 30 seconds"),
        ("The time-out is 10s", 5000, "The time-out is 5s"),
        ("Plugins time out after 10 seconds", 2500, None),
        ("Plugins time out after 10 seconds", 1000, None),
        ("Plugins time out after ten seconds", 30000, None),
        ("3 tries of 10 seconds", 30000, None),
    ],
)
def test_title_in_another_unit_is_corrected_if_the_new_value_suits_it(repo, title, now, expected):
    code = ({"a.py": f"TIMEOUT_MS = {value}\n"} for value in (10000, now))
    memory = stale(repo, "`TIMEOUT_MS` is 10000.", *code, title=title)
    assert (None if has_no_fix(memory) else repaired(repo, memory).title) == expected


def test_fix_cuts_neither_a_path_nor_a_quotation(repo):
    [finding] = stale(repo, "`TTL` in auth.py is 3600.", *TTL).findings
    assert finding.fix["find"] == "auth.py is 3600"
    repo.git("rm", "-rq", ".openmemory")
    hosts = ({"a.py": f'TENANCY_HOST = "{host}"\n'} for host in ("ghe.com", "ghe.io"))
    [finding] = stale(repo, 'The constant `TENANCY_HOST` is "ghe.com".', *hosts, title="Hosts end in ghe.com").findings
    assert finding.fix["find"] == 'is "ghe.com"'


def test_value_that_changed_after_its_file_moved_is_blamed_on_that_change(repo):
    stale(repo, "`TTL` in auth.py is 3600.", TTL[0], {"auth.py": None, "login.py": TTL[0]["auth.py"]})
    commit = repo.commit({"login.py": TTL[1]["auth.py"]})
    [finding] = [each for each in Memories(repo.root).get("note").findings if each.kind == "value-changed"]
    assert finding.commit == commit


@pytest.mark.parametrize(
    ("name", "title", "text"),
    [
        ("MAX_ROWS", "Uploads to the Acme 300 printer", "`MAX_ROWS` is 300."),
        ("MAX_ROWS", "Uploads may take 5 minutes", "`MAX_ROWS` is 300."),
        ("LOCK_SECONDS", "The cache lasts 5 minutes", "`CACHE_SECONDS` is 300. `LOCK_SECONDS` is 300."),
    ],
)
def test_title_that_may_be_about_another_amount_gets_no_fix(repo, name, title, text):
    code = ({"a.py": f"CACHE_SECONDS = 300\n{name} = {value}\n"} for value in (300, 600))
    assert has_no_fix(stale(repo, text, *code, title=title))


def test_check_says_why_a_new_value_has_no_fix(repo):
    stale(repo, "`TTL` is 3600 because the gateway drops idle connections.", *TTL)
    assert "A fix is shown only where" in cli("check", code=1).stdout


@pytest.mark.parametrize("is_committed", [False, True])
def test_file_that_moves_back_is_not_blamed_on_its_first_move(repo, memories, is_committed):
    text = TTL[0]["auth.py"]
    repo.commit({"first.py": text})
    repo.commit({"first.py": None, "auth.py": text})
    memories.store("Note", "`TTL` is 3600.", slug="note")
    cause = repo.commit(TTL[1])
    (repo.commit if is_committed else repo.write)({"auth.py": None, "first.py": TTL[1]["auth.py"]})
    assert [finding.commit for finding in memories.get("note").findings] == [cause]
