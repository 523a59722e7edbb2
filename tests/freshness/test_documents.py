"""Which references in a document are dead, and which are examples, runtime paths or chance matches."""

from pathlib import Path

import pytest

from mdmem.freshness.documents import lost_words
from tests.support import cli_json

pytestmark = pytest.mark.slow

FILES = {"package.json": '{"scripts": {"test": "vitest"}}', "src/app.js": "const LIMIT = 20;\n", ".gitignore": "dist\n"}


def details(*options):
    passages = cli_json("check", "--file", "AGENTS.md", "--fail-on", "none", *options)["passages"]
    return [finding["detail"] for passage in passages for finding in passage["findings"]]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Run `npm run check` before you push.", "`check` is no recipe in package.json"),
        ("The tools live in `src/tools/`.", "src/tools/ does not exist"),
        ("`LIMIT` in src/app.js is 50.", "20"),
    ],
)
def test_reference_that_was_never_true_is_reported(repo, line, words):
    repo.commit({**FILES, "AGENTS.md": f"{line}\n"})
    [detail] = details()
    assert words in detail
    assert details("--base", "HEAD") == []


def test_reference_is_reported_though_its_line_was_rewrapped_after_it_went(repo):
    repo.commit({**FILES, "src/tools/a.js": "export {};\n", "AGENTS.md": "The tools live in `src/tools/`.\n"})
    repo.commit({"src/tools/a.js": None}, "Drop the tools")
    repo.commit({"AGENTS.md": "The tools live\nin `src/tools/`.\n"})
    [detail] = details()
    assert "Drop the tools" in detail


@pytest.mark.parametrize(
    "line",
    [
        "Name files by feature, for example `src/billing/invoice.js`.",
        "Create `src/tools/new.js` for a new tool.",
        "The bundle is in `dist/app.js`, and settings in `~/.config/shop/config.json`.",
        "React has that in `packages/react-dom/src/client.js`.",
        "In the other project, that is `npm run check`.",
    ],
)
def test_examples_runtime_paths_and_other_projects_are_not(repo, line):
    repo.commit({**FILES, "AGENTS.md": f"{line}\n"})
    assert details() == []


CART = "class Cart:\n    def add_item(self):\n        pass\n\n\ndef load_cart():\n    return Cart()\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("`save_cart` in `shop/cart.py` writes it.", "`save_cart` is nowhere in the code"),
        ("Call `Cart.drop_item` to take one out.", "`Cart.drop_item` is nowhere in the code"),
        ("Requests go through `shop/net/proxy`.", "shop/net/proxy does not exist"),
        ("Update `shop/words.yml` for new strings.", "shop/words.yml does not exist"),
        ("```\nshop/\n├── cart.py\n├── net/\n│   └── client.py\n└── admin.py\n```", "shop/admin.py does not exist"),
    ],
)
def test_name_or_place_that_the_project_never_had(repo, line, words):
    repo.commit({"shop/cart.py": CART, "shop/net/client.py": "", "AGENTS.md": f"{line}\n"})
    [detail] = details()
    assert words in detail


@pytest.mark.parametrize(
    "text",
    [
        "Call `useSubscription()` to share a listener.",
        "Import from `shop/net/client`.",
        "Create `shop/orders.py` first.\n\nIn `shop/orders.py`, define the model.",
        "A plugin looks like this:\n\n```\nshop/\n├── plugin.py\n├── hooks.py\n└── cart.py\n```",
    ],
)
def test_what_a_document_makes_up_or_borrows_is_not_reported(repo, text):
    repo.commit({"shop/cart.py": CART, "shop/net/client.py": "", "AGENTS.md": f"{text}\n"})
    assert details() == []


@pytest.mark.parametrize("rewrapped", [False, True])
def test_name_that_went_is_reported_with_its_commit(repo, rewrapped):
    repo.commit({"shop/cart.py": CART, "AGENTS.md": "Always start with `load_cart`.\n"})
    repo.commit({"shop/cart.py": CART.replace("load_cart", "open_basket")}, "Rename")
    repo.commit({"AGENTS.md": "Always start\nwith `load_cart`.\n"} if rewrapped else {})
    [detail] = details()
    assert "`load_cart` is no longer defined" in detail
    assert "Rename" in detail


def test_name_is_found_among_edits_that_are_too_many_to_compare_one_by_one(repo, monkeypatch):
    monkeypatch.setattr(lost_words, "_EXACT_EDITS", 1)
    repo.commit({"shop/cart.py": CART})
    repo.commit({"AGENTS.md": "Always start with `load_cart`.\n"})
    for number in range(4):
        repo.commit({"shop/cart.py": CART.replace("load_cart", f"open_basket_{number}")})
    [detail] = details()
    assert "`load_cart` is no longer defined" in detail


def test_lines_keep_their_age_when_the_document_is_renamed(repo):
    repo.commit({"shop/cart.py": CART, "CLAUDE.md": "Notes\n\n`load_cart` takes no arguments.\n"})
    repo.commit({"shop/cart.py": CART.replace("load_cart()", "load_cart(user)")})
    repo.commit({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Notes\n\n`load_cart` takes no arguments.\n"})
    [detail] = details()
    assert "load_cart" in detail


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"demos/web/src/page.tsx": "export function RunDetails() {}\n"}, "```tsx\n<RunDetails id={id} />\n```"),
        ({"src/fade.js": "const fade = {\n  staggerChildren: 1,\n};\n"}, "Use `staggerChildren` for lists."),
        ({"src/Button/index.js": "export {};\n"}, "```jsx\n<Button>Save</Button>\n```"),
    ],
)
def test_chance_match_with_code_that_went_is_not_reported(repo, files, text):
    repo.commit({**FILES, **files, "AGENTS.md": f"{text}\n"})
    repo.commit(dict.fromkeys(files))
    assert details() == []


def test_path_that_is_now_said_to_be_generated_is_not_reported(repo):
    repo.commit({**FILES, "tools/config.json": "{}", "AGENTS.md": "Settings are in `tools/config.json`.\n"})
    repo.commit({"tools/config.json": None})
    repo.commit({"AGENTS.md": "`tools/config.json` is generated.\n"})
    assert details() == []


def test_recipe_that_moved_to_a_computed_include_is_not_reported(repo):
    repo.commit({"Makefile": "lint:\n\truff\n", "AGENTS.md": "Run `make lint`.\n"})
    repo.commit({"Makefile": "-include $(wildcard make/*.mak)\n", "make/checks.mak": "lint:\n\truff\n"})
    assert details() == []


def test_unreadable_bundle_does_not_put_every_passage_in_doubt(repo):
    repo.commit({**FILES, "src/bundle.js": "commit(); Sync();\0", "AGENTS.md": "Call `commit()`, then `Sync`.\n"})
    assert details() == []


def test_folder_is_not_said_to_have_moved_because_of_an_empty_file(repo):
    repo.commit({"shop/graphs/__init__.py": "", "shop/graphs/neo.py": CART, "AGENTS.md": "See `shop/graphs/`.\n"})
    repo.commit({"shop/graphs/__init__.py": None, "shop/graphs/neo.py": None, "tests/utils/__init__.py": ""})
    [detail] = details()
    assert "moved" not in detail


def test_saved_results_give_way_to_a_change_in_the_code(repo):
    repo.commit({"shop/cart.py": CART, "AGENTS.md": "Always start with `load_cart`.\n"})
    assert details() == details() == []
    repo.write({"shop/cart.py": ""})
    assert len(details()) == 1
    repo.write({"shop/cart.py": CART})
    assert details() == []


def test_slash_command_is_not_taken_for_a_deleted_folder(repo):
    repo.commit({**FILES, "commands/shop/push.md": "Push.\n", "AGENTS.md": "Run `/shop:push` when done.\n"})
    repo.commit({"commands/shop/push.md": None})
    assert details() == []


def test_recipe_that_moved_to_the_package_which_the_passage_names(repo):
    repo.commit({"Makefile": "lint:\n\truff\n", "AGENTS.md": "Run `make lint` (backend).\n\nRun `make lint`.\n"})
    repo.commit({"Makefile": "all:\n", "backend/Makefile": "lint:\n\truff\n"})
    assert len(details()) == 1


def test_string_that_left_the_code(repo):
    repo.commit({"shop/git.py": 'BRANCH = "tool/sessions"\n', "AGENTS.md": "State goes to `tool/sessions`.\n"})
    repo.commit({"shop/git.py": 'BRANCH = "tool/checkpoints"\nKIND = "sessions"\n'})
    [detail] = details()
    assert "tool/sessions" in detail


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("`open_db` takes two arguments.\n", "`open_db` takes\ntwo arguments.\n"),
        ("* `open_db` takes\n  two arguments.\n", "- `open_db` takes two arguments.\n"),
        ("> Old code is built by `npm run make-it`.\n", "> Old code is built\n> by `npm run make-it`.\n"),
        ("| db | `open_db` takes two arguments |\n", "| db     | `open_db` takes two arguments   |\n"),
        ("Mind this.\r\r`open_db` takes two arguments.\r", "Mind that.\r\r`open_db` takes two arguments.\r"),
    ],
)
def test_reformatting_a_document_hides_nothing(repo, before, after):
    code = {"db.py": "def open_db(host, port): ...\n", "package.json": '{"scripts": {"make-it": "tsc"}}'}
    repo.commit({**code, "AGENTS.md": before})
    repo.commit({"db.py": "def open_db(host, port, user): ...\n", "package.json": '{"scripts": {"a": "tsc"}}'})
    found = details()
    assert len(found) == 1
    repo.commit({"AGENTS.md": after})
    assert details() == found
    assert details("--base", "HEAD~1") == []


@pytest.mark.parametrize(
    ("code", "is_dead"),
    [
        ("./src/setup.sh --all", True),
        ("uv run python src/migrate.py", True),
        ("node src/app.js src/report.js", False),
        ("src/setup.sh", False),
        ("cd ~/other\n./src/setup.sh", False),
        ("bash tools/setup.sh", False),
        ("python src/your_script.py", False),
    ],
)
def test_script_that_a_code_block_runs_must_be_there(repo, code, is_dead):
    repo.commit({**FILES, "AGENTS.md": f"```sh\n{code}\n```\n"})
    assert ["does not exist" in detail for detail in details()] == [True] * is_dead


@pytest.mark.parametrize("text", ["Use `npm run SCRIPT`.", "```markdown\nRun `npm run check` first.\n```"])
def test_recipe_that_is_a_placeholder_or_in_a_sample_document_is_not_reported(repo, text):
    repo.commit({**FILES, "AGENTS.md": f"{text}\n"})
    assert details() == []


def test_saved_result_lapses_when_a_file_appears_that_only_this_clone_ignores(repo):
    repo.commit({**FILES, "AGENTS.md": "See `src/keys.js`.\n"})
    Path(".git/info").mkdir(exist_ok=True)
    Path(".git/info/exclude").write_text("keys.js\n")
    assert details() == details() == ["src/keys.js does not exist"]
    Path("src/keys.js").write_text("export {};\n")
    assert details() == []


def test_word_that_is_also_a_topic_does_not_excuse_a_dead_path(repo):
    repo.commit({**FILES, "AGENTS.md": "The user model and its cache are in `src/account.js`.\n"})
    assert details() == ["src/account.js does not exist"]
