"""Parameters, and their defaults."""

import pytest

from tests.freshness.kinds.stories import anchors_of, edited

pytestmark = pytest.mark.slow

CLIENT = """\
class Client:
    def __init__(self, base, proxies=None, timeout=5):
        pass


def environment():
    proxies = {}
    return proxies
"""


@pytest.mark.parametrize(
    ("text", "freshness"),
    [
        ("`Client` accepts `proxies=`.", "broken"),
        ("`Client` takes a `proxies` argument.", "broken"),
        ("Write `Client(url, proxies={'a': b})`.", "broken"),
        ("Make a `Client`:\n\n```python\nClient(\n    url,\n    proxies=mine,\n)\n```", "broken"),
        ("Make a `Client`. Give it `proxies=mine`.", "changed"),
        ("Pass `proxies=mine` behind a firewall.", "changed"),
        ("Make a `Client` from `Session(proxies=mine)`.", "fresh"),
        ("`Client` reads the `proxies` of the system.", "changed"),
        ("Make a `Client`, but never use `proxies=`.", "fresh"),
    ],
)
def test_parameter_goes_though_the_word_survives(repo, text, freshness):
    assert edited(repo, text, "a.py", CLIENT, "proxies=None", "proxy=None").freshness == freshness


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("proxies=None, timeout=5", "**options"),
        ("class Client:", "class Client(Base): ...\nclass Base:"),
        ("class Client:", "class Client(library.Base): ...\nclass Other:"),
        ("def __init__(self, base, proxies=", "@renamed('proxies')\n    def __init__(self, base, proxy="),
        ("def __init__(self, base, proxies=None, timeout=5):\n        pass", "proxies: dict"),
    ],
)
def test_parameter_may_still_be_accepted(repo, old, new):
    memory = edited(repo, "`Client` accepts `proxies=`.", "a.py", CLIENT, old, new)
    assert (memory.findings, "param:a.py#Client(proxies)" in anchors_of(memory)) == ([], True)


@pytest.mark.parametrize(
    ("path", "code", "freshness"),
    [
        ("a.rb", "def send_now(to, wrap: true)\nend\n", "broken"),
        ("a.kt", "fun send_now(wrap: Boolean = true) {}\n", "broken"),
        ("a.swift", "func send_now(wrap lines: Bool) {}\n", "broken"),
        ("a.js", "function send_now({ wrap = true }) {}\n", "changed"),
    ],
)
def test_other_languages(repo, path, code, freshness):
    assert edited(repo, "Call `send_now(wrap: false)`.", path, code, "wrap", "fold").freshness == freshness


@pytest.mark.parametrize(
    ("text", "new", "findings"),
    [
        ("The `timeout` of `Client` defaults to 5 seconds.", "30", [("value-changed", "30")]),
        ("`Client` has `timeout=5` by default.", "None", [("signature-changed", None)]),
        ("`Client` has `timeout=5` by default.", "5.0", []),
        ("Write `Client(url, timeout=5)`.", "30", []),
    ],
)
def test_default(repo, text, new, findings):
    memory = edited(repo, text, "a.py", CLIENT, "timeout=5", f"timeout={new}")
    assert [(finding.kind, finding.now) for finding in memory.findings] == findings
