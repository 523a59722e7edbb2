"""Fixes for files, folders, modules and definitions that have moved."""

import pytest

from tests.freshness.repair.support import LOGIN, has_no_fix, repaired, stale

pytestmark = pytest.mark.slow

OTHER = "def other_thing():\n    return 1\n"
SHOP = {"src/shop/__init__.py": "", "src/shop/auth.py": LOGIN, "src/shop/cart.py": OTHER}
RENAMED = SHOP, {"src/shop/auth.py": None, "src/shop/signin.py": LOGIN}
MOVED = SHOP, {"src/shop/auth.py": None, "src/shop/users/auth.py": LOGIN}
MOVED_OUT = SHOP, {"src/shop/auth.py": None, "lib/auth.py": LOGIN}
GUIDES = {"docs/a.md": "One\n", "docs/b.md": "Two\n"}
FOLDER = GUIDES, {**dict.fromkeys(GUIDES), "manual/a.md": "One\n", "manual/b.md": "Two\n"}
SCATTERED = GUIDES, {**dict.fromkeys(GUIDES), "manual/a.md": "One\n", "site/b.md": "Two\n"}
COPIED = SHOP, {"src/shop/auth.py": None, "src/shop/one.py": LOGIN, "src/shop/two.py": LOGIN}
SCRIPT = {"src/lib/db.ts": "export const db = 1\n"}, {"src/lib/db.ts": None, "src/data/db.ts": "export const db = 1\n"}
EXTRACTED = {"app.py": f"{OTHER}\n{LOGIN}"}, {"app.py": OTHER, "auth.py": f"import accounts\n\n{LOGIN}"}
NAMESAKE = {**EXTRACTED[0], "ftp.py": "def login():\n    pass\n"}, {"app.py": OTHER}


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (RENAMED, "See `src/shop/auth.py:12`.", "See `src/shop/signin.py:12`."),
        (RENAMED, "See ./src/shop/auth.py.", "See ./src/shop/signin.py."),
        (RENAMED, "See auth.py, not oauth.py.", "See signin.py, not oauth.py."),
        (RENAMED, "The bug was in src/shop/auth.py.", "The bug was in src/shop/signin.py."),
        (RENAMED, "See shop/auth.py.", "See shop/signin.py."),
        (RENAMED, r"See `src\shop\auth.py`.", r"See `src\shop\signin.py`."),
        (RENAMED, "See [auth.py](../../src/shop/auth.py#L3).", "See [signin.py](../../src/shop/signin.py#L3)."),
        (RENAMED, "见src/shop/auth.py里。", "见src/shop/signin.py里。"),
        (RENAMED, "```\nsrc/shop/\n├── auth.py\n└── cart.py\n```", "```\nsrc/shop/\n├── signin.py\n└── cart.py\n```"),
        (RENAMED, "```\nruff check \\\n  src/shop/auth.py\n```", "```\nruff check \\\n  src/shop/signin.py\n```"),
        (RENAMED, "Import `shop.auth` first.", "Import `shop.signin` first."),
        (MOVED, "```\nfrom shop.auth import login\n```", "```\nfrom shop.users.auth import login\n```"),
        (MOVED, "See src/shop/auth.py. Read auth.py well.", "See src/shop/users/auth.py. Read auth.py well."),
        (MOVED_OUT, "See src/shop/auth.py.\n\nRead src/shop/auth.py.", "See lib/auth.py.\n\nRead lib/auth.py."),
        (FOLDER, "Guides are in `docs/`, like docs/a.md.", "Guides are in `manual/`, like manual/a.md."),
        (SCRIPT, "Import `@/lib/db`.", "Import `@/data/db`."),
        (EXTRACTED, "`login` is defined in `app.py`.", "`login` is defined in `auth.py`."),
        (EXTRACTED, "`login()` (app.py:4) raises.", "`login()` (auth.py:3) raises."),
        (
            EXTRACTED,
            "`other_thing` is in app.py. `login` is in app.py.",
            "`other_thing` is in app.py. `login` is in auth.py.",
        ),
    ],
)
def test_new_place_is_written_as_the_old_one_was(repo, code, text, expected):
    result = repaired(repo, stale(repo, text, *code))
    assert (result.content, result.freshness) == (expected, "fresh")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (COPIED, "See src/shop/auth.py."),
        (SCATTERED, "Guides are in `docs/`."),
        (MOVED_OUT, "See src/shop/auth.py, which is in `src/shop/`."),
        (MOVED, "```\nsrc/shop/\n├── auth.py\n└── cart.py\n```"),
        (RENAMED, "In 2024 the check was in src/shop/auth.py."),
        (RENAMED, "## Changelog\n\n- Added src/shop/auth.py"),
        (RENAMED, "Keep src/shop/auth.py apart from src/shop/signin.py."),
        (RENAMED, "See src/shop/{auth,cart}.py."),
        (EXTRACTED, "`other_thing` and `login` in app.py are slow."),
        (EXTRACTED, "app.py runs `login` at start."),
        (NAMESAKE, "`login` is defined in app.py."),
    ],
)
def test_doubtful_move_gets_no_fix(repo, code, text):
    assert has_no_fix(stale(repo, text, *code))


def test_uncommitted_move_gets_a_fix(repo, memories):
    repo.commit(SHOP)
    memories.store("Note", "See src/shop/auth.py.")
    repo.write(MOVED[1])
    assert repaired(repo, memories.get("note")).content == "See src/shop/users/auth.py."


def test_file_that_moved_twice_gets_its_last_place(repo, memories):
    stale(repo, "See src/shop/auth.py.", *MOVED)
    repo.commit({"src/shop/users/auth.py": None, "lib/auth.py": LOGIN})
    assert repaired(repo, memories.get("note")).content == "See lib/auth.py."


def test_namesake_is_no_new_home_where_history_cannot_tell(repo, memories):
    repo.commit({"app.py": OTHER, "ftp.py": "def login():\n    pass\n"})
    repo.write(EXTRACTED[0])
    memories.store("Note", "`login` is defined in app.py.")
    repo.write({"app.py": OTHER})
    assert memories.get("note").freshness == "broken"
    assert has_no_fix(memories.get("note"))


def test_place_that_is_only_guessed_gets_no_fix(repo, memories):
    repo.commit()
    repo.write(SHOP)
    memories.store("Note", "See src/shop/auth.py.")
    repo.write(MOVED_OUT[1])
    memory = memories.get("note")
    assert "may have moved" in memory.findings[0].detail
    assert has_no_fix(memory)
