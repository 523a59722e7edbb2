"""Stated values."""

import pytest

from tests.freshness.kinds.stories import anchors_of, changed, contradicted, edited

pytestmark = pytest.mark.slow

AUTH = """\
SESSION_TTL = 3600
COOKIE_NAME = "sid"
STRICT_MODE = True
LOG_LEVEL = os.getenv("LOG_LEVEL", "info")
DB_PASSWORD = "kq83Hx7vPw2"
"""


@pytest.mark.parametrize(
    ("path", "code"), [("a.py", "MAX_TRIES, DELAY = 3, 5"), ("a.js", "const DELAY = 5, MAX_TRIES = 3")]
)
def test_one_statement_may_define_several_constants(repo, path, code):
    memory = edited(repo, "`MAX_TRIES` is 3 and `DELAY` is 5.", path, code, "3", "9")
    assert [(each.kind, each.reference, each.now) for each in memory.findings] == [("value-changed", "MAX_TRIES", "9")]
    assert f"equals:{path}#MAX_TRIES=3" in anchors_of(memory)  # Release 0.1 would misjudge a `value`.


@pytest.mark.parametrize(("value", "freshness"), [(3600, "fresh"), (900, "broken")])
@pytest.mark.parametrize("file", ["a.py", "limits.py"])
def test_a_literal_may_move_into_another_constant(repo, file, value, freshness):
    change = {"a.py": "SESSION_TTL = ONE_HOUR\n"}
    change[file] = f"ONE_HOUR = {value}\n" + change.get(file, "")
    assert changed(repo, "`SESSION_TTL` is 3600.", {"a.py": AUTH}, change).freshness == freshness


def test_a_secret_is_not_shown_under_another_name(repo):
    memory = edited(repo, "`COOKIE_NAME` is `sid`.", "a.py", AUTH, '"sid"', "DB_PASSWORD")
    assert (memory.freshness, "kq83" in repr(memory.findings)) == ("changed", False)


def test_a_title_that_keeps_the_old_value_is_quoted(repo, memories):
    change = {"a.py": AUTH.replace("3600", "900")}
    changed(repo, "`SESSION_TTL` is 3600.", {"a.py": AUTH}, change, title="Session TTL is 3600")
    memories.update("note", find="`SESSION_TTL` is 3600", replace="`SESSION_TTL` is 900")
    assert [finding.said for finding in memories.get("note").findings] == ["Session TTL is 3600"]


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("`SESSION_TTL` in shop/auth.py is 45", "is 3600, not 45"),
        ("SESSION_TTL is 15 minutes, so log in often.", "is 3600, not 15 minutes"),
        ("In shop/auth.py, `SESSION_TTL = 45`.", "is 3600, not 45"),
        ("- The constant `SESSION_TTL` is set to `45`.", "is 3600, not 45"),
        ("`SESSION_TTL` is 1800 and `COOKIE_NAME` is `sid`.", "is 3600, not 1800"),
        ("`COOKIE_NAME` is `token`.", 'is "sid", not "token"'),
        ("`STRICT_MODE` is false.", "is true, not false"),
    ],
)
def test_contradicted(repo, text, detail):
    repo.commit({"shop/auth.py": AUTH})
    [failure] = contradicted(repo, text)
    assert (failure.fault.kind, failure.fault.detail.endswith(detail)) == ("value-changed", True)


def test_not_contradicted(repo):
    repo.commit({"shop/auth.py": AUTH, "a.py": "RETRY_LIMIT = 1", "b.py": "RETRY_LIMIT = 2", ".gitignore": "local.py"})
    repo.write({"local.py": "LOCAL_PIN = 1234"})
    texts = [
        "`SESSION_TTL` is 1 hour.",
        "`SESSION_TTL` is 60 * 60.",
        "`SESSION_TTL` is 2 times the idle limit.",
        "Half of `SESSION_TTL` is 1800.",
        "In tests, `SESSION_TTL` is 5.",
        "`SESSION_TTL` is 5 in tests.",
        "`SESSION_TTL` was 45.",
        "Set `SESSION_TTL = 45` to debug.",
        "```\nSESSION_TTL = 45\n```",
        "`COOKIE_NAME` is `str`.",
        "`COOKIE_NAME` is short.",
        "`LOG_LEVEL` is `debug`.",
        "`RETRY_LIMIT` is 3.",
        "`DB_PASSWORD` is `other`.",
        "`LOCAL_PIN` in local.py is 1.",
    ]
    assert [text for text in texts if contradicted(repo, text)] == []


@pytest.mark.parametrize("title", ["`SESSION_TTL` is 45", "Session TTL is 45 seconds"])
def test_each_wrong_statement_has_its_own_mention(repo, title):
    repo.commit({"shop/auth.py": AUTH})
    for text, lines in [("`SESSION_TTL` is 3600.", [0]), ("`SESSION_TTL` is 60.", [0, 1])]:
        assert [failure.claimed.mention.line for failure in contradicted(repo, text, title)] == lines


def test_a_repair_to_another_wrong_value_clears_nothing(repo, memories):
    edited(repo, "`SESSION_TTL` is 3600.", "a.py", AUTH, "3600", "900")
    memories.update("note", find="3600", replace="90")
    assert memories.get("note").freshness == "broken"
    memories.update("note", find="is 90", replace="is 900")
    assert memories.get("note").freshness == "fresh"


def test_value_that_a_command_sets_is_not_the_constants(repo):
    text = "Run `LOG_LEVEL=info ./shop`."
    assert edited(repo, text, "Dockerfile", "ENV LOG_LEVEL=info\n", "info", "warn").freshness == "fresh"


LIMITS = {
    "a.py": "TTL = 3600\nTRIES = 3\nPRICE_CENTS = 499\nBASE_SECONDS = 30\nWAIT_MS = BASE_SECONDS * 1000\n"
    'MODEL_ID = "falcon-4-2025"\npoll_s = 5\ndef init():\n    global poll_s\n    poll_s = 30\n',
    "b.go": 'package b\nvar AppVersion = "dev"\nconst FileMode = 0755\nconst MaxSize = 5 << 20\n'
    "const MaxWait = 2 * 45 * time.Second\n",
    "c.cs": "class Pool { const int MaxIdle = 4; }\n",
    "tests/conftest.py": "patch(a, 'TTL', 1)\n",
}


def test_a_wrong_value_is_caught_however_it_is_put(repo):
    repo.commit(LIMITS)
    texts = [
        "a.py sets `TTL` to 45.",
        "`TTL = 45` in a.py.",
        "`TTL` is hard-coded to 45.",
        "`TTL` is 45, not 3600.",
        "`TTL` is 45, to match the gateway.",
        "`TTL` is 45 to keep sessions short.",
        "`TTL` is 45, `TRIES` is 3.",
        "`TTL` is 45; see docs/sessions.md.",
        "`TTL` is 1 day.",
        "- `TTL`: 45",
        "| Constant | Value |\n|---|---|\n| `TTL` | 45 |",
        "`TTL` in a.py ist 45 Sekunden.",
        "a.py 中的 `TTL` 是 45。",
        "`TTL`は45秒です。",
        "`TTL` равен 45.",
        "`MaxIdle` is 8.",
        "`MaxWait` is 2 minutes.",
        "`MODEL_ID` is `eagle.v2`.",
    ]
    assert [text for text in texts if not contradicted(repo, text)] == []


def test_what_may_be_true_is_not_contradicted(repo):
    repo.commit(LIMITS)
    texts = [
        "tests/conftest.py sets `TTL` to 1.",
        "`TTL` is 1 in tests/conftest.py.",
        "Bug: `TTL` is 0.",
        "`TTL`: 2 callers.",
        "`TTL`: 0 (for ever) or a number of seconds.",
        "`TTL`: 1 | 60 | 3600",
        "`MODEL_ID`: `required`",
        "Benchmark settings:\n- `TTL`: 5",
        "Line numbers:\n- `TTL`: 1",
        "| Constant | Line |\n|---|---|\n| `TTL` | 1 |",
        "`TTL` ist 3.600 Sekunden.",
        "`TTL`是1小时。",
        "`TTL` is 1 hr.",
        "`TRIES` (4 attempts) is fixed.",
        "`PRICE_CENTS` is 4.99.",
        "`WAIT_MS` is 30 seconds.",
        "`MODEL_ID` is `falcon-4`.",
        "`poll_s` is 30.",
        '`AppVersion` is "1.4-beta".',
        "`FileMode` is 493.",
        "`MaxSize` is 5 megabytes.",
        "`MaxWait` is 1.5 minutes.",
    ]
    assert [text for text in texts if contradicted(repo, text)] == []


@pytest.mark.parametrize(
    ("path", "code", "old", "new"),
    [
        ("a.rb", "TTL = 3600", "3600", "1.hour"),
        ("a.py", "STEP = 60\nTTL = 3600", "3600", "STEP * STEP"),
        ("a.go", "package a\nconst TTL = 60 * time.Minute\n", "60 * time.Minute", "time.Hour"),
        ("a.rs", "const TTL: Duration = Duration::from_secs(3600);", "3600", "60 * 60"),
        ("A.java", "class A { static final long TTL = 3600000L; }", "3600000L", "TimeUnit.HOURS.toMillis(1)"),
    ],
)
def test_the_same_amount_may_be_written_another_way(repo, path, code, old, new):
    memory = edited(repo, "`TTL` is 1 hour.", path, code, old, new)
    assert (memory.findings, any("#TTL=" in anchor for anchor in anchors_of(memory))) == ([], True)


@pytest.mark.parametrize("text", ["`TTL` is 300 seconds.", "`TTL`是5分钟。"])
def test_a_duration_is_checked_in_any_unit(repo, text):
    assert edited(repo, text, "a.py", "TTL = timedelta(minutes=5)", "5", "9").freshness == "broken"


@pytest.mark.parametrize(
    ("text", "freshness"),
    [
        ("`USE_CACHE` is on by default.", "broken"),
        ("`USE_CACHE` is on the list.", "fresh"),
        ("When `USE_CACHE` is True, pages are kept.", "fresh"),
        ("We keep pages for thirty days (`KEEP_DAYS`).", "broken"),
    ],
)
def test_a_value_may_be_given_in_words_but_not_as_a_condition(repo, text, freshness):
    before, after = "USE_CACHE = True\nKEEP_DAYS = 30\n", "USE_CACHE = False\nKEEP_DAYS = 90\n"
    assert changed(repo, text, {"a.py": before}, {"a.py": after}).freshness == freshness


@pytest.mark.parametrize(
    ("text", "old", "new", "detail"),
    [
        ("`MARK_TTL` is 2 seconds.", "2", "1", "is 1, not 2 (since commit"),
        ("Marks last 90 days, see `MARK_TTL`.", "90 * 86400", "30 * 86400", "is 2592000 (30 days), not 90 days (since"),
    ],
)
def test_a_finding_on_a_value_with_a_unit_has_its_commit_and_the_texts_unit(repo, text, old, new, detail):
    [finding] = edited(repo, text, "marks.py", f"MARK_TTL = {old}\n", old, new).findings
    assert detail in finding.detail


def test_a_half_corrected_text_is_shown_where_the_old_value_remains(repo, memories):
    edited(repo, "`MAX_TRIES` is 25, so a job is retried 25 times.", "retry.py", "MAX_TRIES = 25\n", "25", "20")
    [finding] = memories.update("note", find="is 25", replace="is 20").findings
    assert 'is 20, but the text still has "is retried 25 times"' in finding.detail
