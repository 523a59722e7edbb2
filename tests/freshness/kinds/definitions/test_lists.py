"""The items of enums and list constants."""

import pytest

from tests.freshness.kinds.stories import changed, contradicted, edited

pytestmark = pytest.mark.slow

KIND = "class Kind(Enum):\n    A = 1\n    B = 2\n    C = 3\n"
FORMATS = 'FILE_FORMATS = ["json", "yaml", "toml"]\n'


@pytest.mark.parametrize(
    ("text", "when_added", "when_removed"),
    [
        ("`Kind` has only `A`, `B` and `C`.", "broken", "broken"),
        ("`Kind` has `A`, `B` and `C`.", "changed", "broken"),
        ("`Kind` has these:\n\n- `A`: first\n- `B`\n- `C`", "changed", "broken"),
        ("`Kind` has three variants.", "broken", "broken"),
        ("`Kind` stands for our three queues.", "changed", "changed"),
        ("`Kind` has `B` and `C`.", "fresh", "broken"),
        ("`Kind` has variants such as `A`, `B` and `C`.", "fresh", "broken"),
        ("`Kind` is hashable.", "fresh", "fresh"),
    ],
)
def test_enum(repo, memories, text, when_added, when_removed):
    assert changed(repo, text, {"a.py": KIND}, {"a.py": KIND + "    D = 4\n"}).freshness == when_added
    repo.commit({"a.py": KIND.replace("    C = 3\n", "")})
    assert memories.get("note").freshness == when_removed


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.rs", "enum Level { Low, High }"),
        ("a.ts", "type Level = 'low' | 'High'"),
        ("a.go", "package a\ntype Level int\nconst (\n\tLevelLow Level = iota\n\tLevelHigh\n)\n"),
        ("A.java", "enum Level { LOW, High }"),
    ],
)
def test_other_languages(repo, path, code):
    memory = edited(repo, "A `Level` is either low or high.", path, code, "High", "Top")
    assert (memory.freshness, "also has" in memory.findings[0].detail) == ("broken", True)


@pytest.mark.parametrize(
    ("text", "old", "new", "freshness"),
    [
        ("`FILE_FORMATS` is just JSON, YAML and TOML.", '"toml"', '"toml", "ini"', "broken"),
        ("`FILE_FORMATS` is just JSON, YAML and TOML.", '"json", "yaml"', '"yaml", "json"', "fresh"),
        ("`FILE_FORMATS` is just JSON, YAML and TOML.", '"toml"', "*MORE", "fresh"),
        ("`FILE_FORMATS` has `yaml`.", '"toml"', '"toml", "ini"', "fresh"),
        ("`FILE_FORMATS` has `yaml`.", '"yaml", ', "", "changed"),
    ],
)
def test_list_constant(repo, text, old, new, freshness):
    assert edited(repo, text, "a.py", FORMATS, old, new).freshness == freshness


def test_a_secret_item_is_not_shown(repo):
    secret = "ghp_" + "q7Zk2Lm9Xw4Rt8Bv1Nc5Hd3Jf6Gs0PyAaUe"
    memory = edited(repo, "`FILE_FORMATS` is just JSON, YAML and TOML.", "a.py", FORMATS, "toml", secret)
    assert secret not in repr(memory.findings)


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("`Kind` has only `A` and `B`.", ["`Kind` in a.py also has `C`"]),
        ("`Kind` has only `A`, `B`, `C` and `D`.", ["`Kind` in a.py does not have `D`"]),
        ("`Kind` has four variants.", ["the number of items in `Kind` in a.py is 3, not 4"]),
        ("`Kind` has only `Kind.A`, `Kind.B` and `Kind.C`.", []),
        ("`Kind` has only `A` and `B` as defaults.", []),
        ("`Kind` has two variants that matter.", []),
        ("`Kind` has `A` and `B`.", []),
    ],
)
def test_contradicted(repo, text, details):
    repo.commit({"a.py": KIND})
    assert [failure.fault.detail for failure in contradicted(repo, text)] == details


def test_items_may_go_by_their_values_or_be_added_later(repo):
    code = 'class Role(Enum):\n    ADMIN = "admin"\n    READ_ONLY = "viewer"\nHOOKS = {"a": f}\nHOOKS["b"] = g\n'
    repo.commit({"a.py": code})
    assert contradicted(repo, "`Role` has only `admin` and `viewer`. `HOOKS` has two entries.") == []
    assert contradicted(repo, "`Role` has only `admin` and `editor`.")


def test_a_count_may_stand_before_the_name(repo):
    memory = edited(repo, "There are 2 `Tone` values.", "a.ts", "enum Tone { Low, High }", "High", "Mid, High")
    assert memory.freshness == "broken"
