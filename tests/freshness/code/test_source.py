"""Files that are odd, hostile or not parsed."""

import subprocess
import sys

import pytest

from mdmem.freshness.code import parsing
from mdmem.freshness.code.source import Source

pytestmark = pytest.mark.slow


def test_a_file_that_takes_too_long_proves_nothing(monkeypatch):
    monkeypatch.setattr(parsing, "MOST_SECONDS", -1)
    source = Source("a.py", "def send_now(): ...\n" * 1000)
    assert source.definitions("send_now") == []
    assert (source.may_hide("send_now"), source.may_hide("other"), source.has_errors) == (True, False, True)


@pytest.mark.parametrize("suffix", ["py", "ts", "cpp", "vue", "scala", "yml", "xml"])
@pytest.mark.parametrize("piece", ["(", "{a:", "/* ", "<script ", "<!--", "\ud800é"])
def test_odd_text_is_read(suffix, piece, monkeypatch):
    monkeypatch.setattr(parsing, "MOST_SECONDS", 0.2)
    source = Source(f"a.{suffix}", "limit = 1\n" + piece * 20_000)
    assert source.definitions("limit") or source.may_hide("limit") or source.uses("limit")


def test_a_name_is_hidden_only_near_an_error_or_in_a_macro():
    source = Source("a.py", "far_away()\n" + "pass\n" * 9 + "def new_form[[T]] ?():\n    pass\n")
    assert (source.may_hide("new_form"), source.may_hide("far_away")) == (True, False)
    assert Source("a.rs", "lazy_static! { static ref POOL: u8 = 1; }").may_hide("POOL")


def test_keys_of_a_settings_file():
    source = Source("a.yml", "db:\n  pool: 5 # five\n  hosts:\n    - name: a\nlevel: info\n")
    assert [(each.owners, each.name) for each in source.all_definitions()] == [
        ((), "db"),
        (("db",), "pool"),
        (("db",), "hosts"),
        (("hosts", "db"), "name"),
        ((), "level"),
    ]
    assert source.definitions("pool")[0].value == "5"


def test_a_grammar_is_loaded_only_for_a_file_that_has_the_name():
    program = """
import sys
from mdmem.freshness.code.source import Source
for name in ("absent", "present"):
    Source("a.go", "func present() {}").definitions(name)
    print(sorted(each for each in sys.modules if each.startswith("tree_sitter") and "." not in each))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["[]", "['tree_sitter', 'tree_sitter_go']"]
