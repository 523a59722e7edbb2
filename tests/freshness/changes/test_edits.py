"""Which edits are a memory's changes, and how they are shown."""

import pytest

from mdmem import Memories
from mdmem.replies.changes import change_lines
from tests.freshness.changes.support import (
    BANNER,
    CLI,
    FIX,
    FIX_LINES,
    changed_lines,
    commit_edit,
    edit,
    get,
    mark,
    store,
)
from tests.support import cli, cli_json

pytestmark = pytest.mark.slow

PARSE_ARGS = CLI[CLI.index("def parse_args") : CLI.index("def show_banner")]


def test_a_change_has_its_place_its_diff_and_its_commit(noted):
    commit = commit_edit(noted, *FIX, "Keep the settings")
    found = cli_json("get", "gotcha")
    [change] = found["changes"]
    assert (change["path"], change["line"], change["definition"]) == ("shop/cli.py", 10, "parse_args")
    assert change["commits"] == [{"hash": commit, "subject": "Keep the settings"}]
    assert (change["uncommitted"], changed_lines(noted)) == (False, FIX_LINES)
    assert f'@@ shop/cli.py:10 parse_args ({commit[:8]} "Keep the settings")' in cli("get", "gotcha").stdout


def test_the_verdict_and_the_exit_code_stay(noted):
    commit_edit(noted, *FIX)
    assert get(noted).freshness == "fresh"
    assert "1 fresh" in cli("check", "--changes", "--fail-on", "broken,changed,unknown").stdout


@pytest.mark.parametrize("is_staged", [False, True])
def test_an_uncommitted_edit_counts(noted, is_staged):
    edit(noted, *FIX)
    if is_staged:
        noted.git("add", "--all")
    [change] = get(noted).changes
    assert (change.commits, change.uncommitted, changed_lines(noted)) == ([], True, FIX_LINES)


def test_each_commit_that_rewrote_the_line_is_named_and_no_other(noted):
    commit_edit(noted, FIX[0], "options = {}", "First")
    commit_edit(noted, *BANNER, "Greet")
    commit_edit(noted, "options = {}", "options = dict(settings)", "Second")
    commit_edit(noted, "dict(settings)", "dict( settings )  # A copy.", "Tidy")
    commit_edit(noted, "dict( settings )", "DEFAULTS | settings", "Third")
    [change] = get(noted).changes
    assert [commit.subject for commit in change.commits] == ["Third", "Second", "First"]


def test_the_commit_on_a_merged_branch_is_named(noted):
    noted.git("switch", "-c", "fix")
    commit_edit(noted, *FIX, "Keep the settings")
    noted.git("switch", "main")
    commit_edit(noted, *BANNER)
    noted.git("merge", "--no-ff", "fix", "-m", "Merge the branch")
    assert [commit.subject for commit in get(noted).changes[0].commits] == ["Keep the settings"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        BANNER,
        ("Welcome to the shop", "Your settings are saved"),
        ("Reads the options.", "Reads the options, and drops the settings."),
        ("    return options", "    # The settings are dropped.\n\n    return options  # All of them."),
        ("(argv, settings):", "(\n    argv,\n    settings,\n):"),
        ('lstrip("-")', "lstrip( '-' )"),
        ('word.lstrip("-")] = True', 'word.lstrip("-")] = (\n            True\n        )'),
        ("    ", "  "),
        ("\n", "\r\n"),
        ("def main():", "def test_run():\n    return parse_args([], {})\n\n\ndef main():"),
        ("import sys", "import os\nimport sys"),
    ],
)
def test_what_does_not_bear_on_it_is_left_out(noted, old, new):
    commit_edit(noted, old, new)
    assert (get(noted).changes, mark(noted)) == ([], None)
    assert "Edits" not in cli("get", "gotcha").stdout


def test_tests_documents_and_namesakes_are_left_out(noted):
    other = "def parse_args(text):\n    return text.split()\n"
    noted.commit({"tools/other.py": other})
    Memories(noted.root).update("gotcha", confirm=True)
    noted.commit(
        {
            "tests/test_cli.py": "def test_parse_args_drops_settings():\n    assert parse_args([], settings)\n",
            "docs/cli.md": "`parse_args` drops the settings on the command line.\n",
            "tools/other.py": other.replace("split()", "split(',')"),
        }
    )
    assert get(noted).changes == []


def test_an_edit_that_is_undone_is_none(noted):
    commit_edit(noted, *FIX)
    noted.git("revert", "--no-edit", "HEAD")
    assert get(noted).changes == []


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("    return options", "        return options", "return options"),
        ('lstrip("-")', 'lstrip("- ")', 'lstrip("- ")'),
        ("def parse_args", "@cache\ndef parse_args", "+@cache"),
        ('{"colour": True}', '{"colour": False}', "False"),
    ],
    ids=["indent", "space in a string", "decorator", "constant that it uses"],
)
def test_small_edits_that_change_behaviour_count(noted, old, new, shown):
    commit_edit(noted, old, new, "Tweak")
    [change] = get(noted).changes
    assert shown in change.diff
    assert [commit.subject for commit in change.commits] == ["Tweak"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_renamed_file_is_followed(noted, is_committed):
    noted.write({"shop/cli.py": None, "app/command.py": CLI})
    if is_committed:
        noted.commit(message="Move")
    assert (get(noted).changes, mark(noted)) == ([], None)

    edit(noted, *FIX, path="app/command.py")
    if is_committed:
        noted.commit(message="Keep the settings")
    [change] = get(noted).changes
    assert (change.path, changed_lines(noted)) == ("app/command.py", FIX_LINES)
    assert [commit.subject for commit in change.commits] == ["Keep the settings"] * is_committed
    assert "`parse_args` was edited" in mark(noted)


def test_a_function_that_moves_to_another_file_is_followed(shop):
    store(shop, "`parse_args` drops the settings that it is given.")
    shop.commit({"shop/cli.py": CLI.replace(PARSE_ARGS, ""), "shop/options.py": PARSE_ARGS}, "Split")
    assert (get(shop).changes, mark(shop)) == ([], None)

    commit_edit(shop, *FIX, "Keep the settings", path="shop/options.py")
    [change] = get(shop).changes
    assert (change.path, changed_lines(shop)) == ("shop/options.py", FIX_LINES)
    assert [commit.subject for commit in change.commits] == ["Keep the settings"]
    assert mark(shop) == "`parse_args` was edited since, 1 commit"


def test_a_function_that_moves_within_its_file_has_not_changed(noted):
    noted.commit({"shop/cli.py": f"{CLI.replace(PARSE_ARGS, '')}\n\n{PARSE_ARGS}"})
    assert get(noted).changes == []


def test_a_renamed_function_shows_only_what_differs(noted):
    commit_edit(noted, "def parse_args", "def read_options")
    assert changed_lines(noted) == ["-def parse_args(argv, settings):", "+def read_options(argv, settings):"]


def test_a_deleted_file_has_its_old_path(noted):
    noted.commit({"shop/cli.py": None}, "Drop the command line")
    change = get(noted).changes[0]
    assert (change.path, change.definition) == ("shop/cli.py", "parse_args")
    assert [commit.subject for commit in change.commits] == ["Drop the command line"]


SOURCES = {
    "cart.ts": "class Cart {\n total() {\n  return floor(this.sum);\n }\n clear() {\n  this.sum = 0;\n }\n}\n",
    "cart.go": "func (c Cart) total() int {\n\treturn floor(c.sum)\n}\nfunc (c Cart) clear() {\n\tc.sum = 0\n}\n",
    "cart.rs": "impl Cart {\n fn total(&self) {\n  floor(self.sum)\n }\n fn clear(&self) {\n  self.sum = 0;\n }\n}\n",
    "cart.rb": "class Cart\n def total\n  floor(@sum)\n end\n def clear\n  @sum = 0\n end\nend\n",
    "Cart.java": "class Cart {\n int total() {\n  return floor(sum);\n }\n void clear() {\n  sum = 0;\n }\n}\n",
}


@pytest.mark.parametrize("path", SOURCES)
def test_a_method_is_told_from_its_neighbour(repo, path):
    repo.commit({path: SOURCES[path]})
    store(repo, "`Cart.total` loses the cents.")
    commit_edit(repo, "= 0", "= 1", path=path)
    assert get(repo).changes == []
    commit_edit(repo, "floor", "round", path=path)
    assert [change.definition for change in get(repo).changes] == ["Cart.total"]


def test_an_edit_inside_a_short_class_bears_on_a_memory_about_the_class(repo):
    repo.commit({"cart.rb": SOURCES["cart.rb"]})
    store(repo, "A `Cart` loses the cents.")
    commit_edit(repo, "floor", "round", path="cart.rb")
    assert mark(repo) == "`Cart` was edited since, 1 commit"


def test_a_memory_that_names_no_code_goes_by_its_words(repo):
    repo.commit({"mail.lua": 'send("invoice", { retries = 0, bounce = "discard" })\nlog("started")\n'})
    Memories(repo.root).store("Bounced invoices are discarded", "An invoice gets no retries.", slug="gotcha")
    commit_edit(repo, "started", "ready", path="mail.lua")
    assert get(repo).changes == []
    commit_edit(repo, 'retries = 0, bounce = "discard"', 'bounce = "queue"', path="mail.lua")
    assert [change.path for change in get(repo).changes] == ["mail.lua"]


def test_something_that_it_says_is_lacking_bears_on_it_once_added(repo):
    repo.commit({"runner.py": "def go(steps):\n    for step in steps:\n        step()\n"})
    Memories(repo.root).store("Steps run in turn", "runner.py has no parallel mode.", slug="gotcha")
    commit_edit(repo, "    for step", "    if parallel:\n        return pool(steps)\n    for step", path="runner.py")
    assert changed_lines(repo) == ["+if parallel:", "+return pool(steps)"]


def test_an_edit_is_shown_under_the_line_that_opens_its_block(repo):
    items = "".join(f"        '{name}',\n" for name in ("GET", "HEAD", "PUT", "POST"))
    repo.commit({"app.py": f"def create():\n    app = App()\n    app.safe_methods = [\n{items}    ]\n"})
    store(repo, "`create` allows only four methods.")
    commit_edit(repo, "    ]", "        'QUERY',\n    ]", path="app.py")
    assert "safe_methods = [\n …\n" in get(repo).changes[0].diff


def test_the_best_three_fit_in_a_short_reply(repo):
    def program(verb):
        body = "".join(f"    total += {verb}(order, {number}, 'a rather long argument')\n" for number in range(200))
        return "".join(f"def step_{name}(order):\n{body}\n\n" for name in "abcde")

    repo.commit({"steps.py": program("add")})
    store(repo, "`step_a`, `step_b`, `step_c`, `step_d` and `step_e` run in order.")
    repo.commit({"steps.py": program("subtract")}, "A subject that goes on " * 30)
    assert len(get(repo).changes) == 3
    assert len(cli("get", "gotcha").stdout.partition("Edits to its code")[2]) <= 1500


def test_secrets_and_escapes_in_the_code_are_not_passed_on(noted):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    commit_edit(noted, FIX[0], f'options = login("{token}", "\x1b[2J")', f"Use \x1b[2J {token}")
    shown = cli("get", "gotcha").stdout + cli("get", "gotcha", "--json").stdout
    assert "login(" in shown
    assert not any(text in shown for text in (token, "\x1b", "u001b"))


def test_a_file_that_git_ignores_is_never_shown(shop):
    shop.commit({".gitignore": ".env\n", ".env": "REDIS_HOST=alpha\n"})
    store(shop, "`REDIS_HOST` is set in ./.env, and nowhere else.")
    shop.write({".env": "REDIS_HOST=beta\n"})
    assert get(shop).changes == []


def test_a_project_below_the_top_of_its_repository(repo):
    repo.commit({"web app/shop/cli.py": CLI})
    memories = Memories(repo.root / "web app")
    memories.store("Gotcha", "`parse_args` in shop/cli.py drops the settings.")
    commit_edit(repo, *FIX, "Keep the settings", path="web app/shop/cli.py")
    [change] = memories.get("gotcha").changes
    assert (change.path, change.commits[0].subject) == ("shop/cli.py", "Keep the settings")


def test_a_global_memory_has_none(shop):
    memories = Memories(shop.root)
    memories.store("Gotcha", "`parse_args` in shop/cli.py drops the settings.", scope="global")
    commit_edit(shop, *FIX)
    assert memories.get("gotcha").changes == []


@pytest.mark.parametrize("folder", ["examples", "tests"])
def test_a_renamed_file_outside_the_product_is_followed(repo, folder):
    repo.commit({f"{folder}/cli.py": CLI})
    store(repo, f"`parse_args` in {folder}/cli.py drops the settings.")
    repo.git("mv", f"{folder}/cli.py", f"{folder}/tool.py")
    commit_edit(repo, *FIX, path=f"{folder}/tool.py")
    assert changed_lines(repo) == FIX_LINES


def test_lines_are_followed_into_an_extracted_helper(noted):
    commit_edit(noted, f"    {FIX[0]}", f"    return collect(argv)\n\n\ndef collect(argv):\n    {FIX[0]}")
    commit_edit(noted, "] = True", "] = False")
    assert '+options[word.lstrip("-")] = False' in changed_lines(noted)
    assert "-for word in argv:" not in changed_lines(noted)


@pytest.mark.parametrize("items", [50, 200, 2000])
def test_an_edit_at_the_end_of_a_long_line_shows(shop, items):
    commit_edit(shop, "dict(DEFAULTS)", f"dict({'a, ' * items}strict=True)")
    store(shop)
    commit_edit(shop, "strict=True", "strict=False")
    assert [line.rpartition(" ")[2] for line in changed_lines(shop)] == ["strict=True)", "strict=False)"]


def test_long_paths_and_names_leave_less_room_for_the_diffs(repo):
    def version(word):
        folder = "services/payments/internal/adapters/persistence/postgres/repositories"
        body = "".join(f"    value_{n} = compute_{word}(account, {word}_{n})\n" for n in range(30))
        return {f"{folder}/invoices_{n}.py": f"def reconcile_outstanding_{n}():\n{body}" for n in range(3)}

    repo.commit(version("gross"))
    store(repo, "`reconcile_outstanding_0`, `reconcile_outstanding_1` and `reconcile_outstanding_2` skip refunds.")
    repo.commit(version("net"), message="A long subject " * 9)
    changes = get(repo).changes
    assert len(changes) == 3
    assert len("\n".join(change_lines(changes))) <= 1550
