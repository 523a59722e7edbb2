"""Fixes for definitions and recipes that have been renamed."""

import json
from textwrap import indent

import pytest

from mdmem import Memories
from tests.freshness.repair.support import LOGIN, has_no_fix, repaired, stale

pytestmark = pytest.mark.slow


def named(name):
    return LOGIN.replace("login", name)


def in_class(owner, member):
    return {"auth.py": f"class {owner}:\n{indent(named(member), '    ')}"}


FUNCTION = {"auth.py": named("check_login")}, {"auth.py": named("verify_login")}
METHOD = in_class("Gate", "admit"), in_class("Gate", "let_in")
CLASS = in_class("Gate", "check_login"), in_class("Door", "check_login")
CONSTANT = {"auth.py": "SESSION_TTL = 3600\n"}, {"auth.py": "SESSION_TTL_SECONDS = 3600\n"}
EXPORTED = tuple({"a.go": f"package a\n\nconst (\n\t{e}xitOk = 1\n\t{e}xitBad = 1\n)\n"} for e in "eE")
TWO_HEIRS = FUNCTION[0], {"auth.py": named("check_admin") + named("check_guest").replace("True", "False")}
REWRITTEN = FUNCTION[0], {"auth.py": "def check_logins(users):\n    return [accounts.find(user) for user in users]\n"}
NEGATED = FUNCTION[0], {"auth.py": named("check_logout").replace("or not", "or")}
OPPOSITE = {"a.py": "ENABLE_CACHE = True\n"}, {"a.py": "DISABLE_CACHE = True\n"}
REVALUED = CONSTANT[0], {"auth.py": "SESSION_TTL_SECONDS = 900\n"}


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (FUNCTION, "Call `check_login()` first.", "Call `verify_login()` first."),
        (
            FUNCTION,
            "check_login raises. Mock `auth.check_login`, or `my_check_login`.",
            "verify_login raises. Mock `auth.verify_login`, or `my_check_login`.",
        ),
        (METHOD, "`Gate.admit` raises. We admit nobody else.", "`Gate.let_in` raises. We admit nobody else."),
        (METHOD, "`Gate#admit` raises.", "`Gate#let_in` raises."),
        (CLASS, "`Gate.check_login` raises.", "`Door.check_login` raises."),
        (EXPORTED, "Return `exitOk`.", "Return `ExitOk`."),
        (CONSTANT, "`SESSION_TTL` is 3600.", "`SESSION_TTL_SECONDS` is 3600."),
    ],
)
def test_new_name_takes_the_place_of_the_old(repo, memories, code, text, expected):
    memory = stale(repo, text, *code)
    result = memories.update("note", **memory.findings[0].fix)
    assert (result.content, result.freshness) == (expected, "fresh")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (TWO_HEIRS, "Call `check_login` first."),
        (REWRITTEN, "Call `check_login` first."),
        (NEGATED, "Call `check_login` first."),
        (OPPOSITE, "`ENABLE_CACHE` in a.py makes pages faster."),
        (REVALUED, "`SESSION_TTL` is 3600."),
        (FUNCTION, "`check_login` opens a session, despite its name."),
        (FUNCTION, "Rename `check_login` to `verify_login` some day."),
        (FUNCTION, "`check_login` raises. The admin page never calls `check_login`."),
    ],
)
def test_doubtful_rename_gets_no_fix(repo, code, text):
    assert has_no_fix(stale(repo, text, *code))


def test_rename_is_still_known_after_a_later_edit(repo, memories):
    stale(repo, "Call `check_login` first.", *FUNCTION)
    repo.commit({"auth.py": named("verify_login").replace("Denied(user)", "Denied(user, tries=count(user) + 1)")})
    assert repaired(repo, memories.get("note")).content == "Call `verify_login` first."


def test_lookalikes_that_are_renamed_together_each_get_their_own_name(repo):
    def pair(verb):
        return {"auth.py": named(f"{verb}_admin") + named(f"{verb}_guest").replace("True", "False")}

    memory = stale(repo, "Use `check_admin` or `check_guest`.", pair("check"), pair("verify"))
    assert repaired(repo, memory).content == "Use `verify_admin` or `verify_guest`."


FILLER = "".join(f"LIMIT_{number} = {number}\n" for number in range(20))
BEFORE, AFTER = (LOGIN.replace("login", name) + FILLER for name in ("log_in_user", "sign_in"))


@pytest.mark.parametrize(
    ("steps", "blamed"),
    [
        ([{"auth.py": None, "access.py": BEFORE}, {"access.py": AFTER}], "HEAD"),
        ([{"auth.py": AFTER}, {"auth.py": None, "access.py": AFTER}], "HEAD~"),
        ([{"README.md": "Hello."}, {"auth.py": None, "access.py": AFTER}], "HEAD"),
    ],
    ids=["moved first", "renamed first", "both at once"],
)
def test_rename_is_followed_across_a_move_of_its_file(repo, memories, steps, blamed):
    repo.commit({"auth.py": BEFORE})
    memories.store("Note", "`log_in_user` in auth.py opens the session.", slug="note")
    for step in ({}, *steps):
        repo.commit(step)
    memory = memories.get("note")
    [finding] = [each for each in memory.findings if each.kind == "symbol-gone"]
    assert (finding.now, finding.commit) == ("sign_in", repo.git("rev-parse", blamed))
    result = repaired(repo, memory)
    assert (result.content, result.freshness) == ("`sign_in` in access.py opens the session.", "fresh")


def test_rename_of_a_name_without_backticks_leaves_no_edit_to_read(repo):
    memory = stale(repo, "log_in_user() opens the session.", {"auth.py": BEFORE}, {"auth.py": AFTER})
    assert repaired(repo, memory).notes == []
    assert Memories(repo.root).get("note").changes == []


MAKE = tuple({"Makefile": f".PHONY: {name}\n{name}:\n\tgo test ./e2e\nlint:\n\tgo vet\n"} for name in ("smoke", "e2e"))
NPM = tuple({"package.json": json.dumps({"scripts": {name: "node --test"}})} for name in ("test", "unit"))
POE = tuple({"pyproject.toml": f'[tool.poe.tasks]\n{name} = "ruff format"\n'} for name in ("fmt", "tidy"))
TWO_HEIRS = MAKE[0], {"Makefile": "e2e:\n\tgo test ./e2e\nslow:\n\tgo test ./e2e\n"}
NAMESAKE = MAKE[0] | {"docs/Makefile": "smoke:\n\tsphinx-build . out\n"}, MAKE[1]
OWN_NAME = tuple({"Makefile": f"{name}:\n\t./deploy.sh $@\n"} for name in ("staging", "production"))
TOX = tuple({"tox.ini": f"[testenv:{name}]\ncommands = pytest\n"} for name in ("py38", "py312"))
MOVED_TOO = MAKE[0], {"Makefile": None, "tools/Makefile": MAKE[1]["Makefile"]}
OTHER_BODY = MAKE[0], {"Makefile": "e2e:\n\tgo build ./...\n"}


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (MAKE, "Run `make smoke` before a release.", "Run `make e2e` before a release."),
        (MAKE, "Run `make lint smoke`, or only `make smoke`.", "Run `make lint e2e`, or only `make e2e`."),
        (NPM, "Run `npm run test` first.", "Run `npm run unit` first."),
        (POE, "Run `poe fmt` first.", "Run `poe tidy` first."),
        (MAKE, "Run `make smoke` for the e2e tests.", "Run `make e2e` for the e2e tests."),
        (MAKE, "Run `make smoke`, and later `make e2e`.", None),
        (NPM, "Run `npm test` first.", None),
        (MAKE, "Run `make smoke`. The `smoke` target needs a token.", None),
        (TWO_HEIRS, "Run `make smoke` before a release.", None),
        (OTHER_BODY, "Run `make smoke` before a release.", None),
        (NAMESAKE, "Run `make smoke`. For the manual, run `make -C docs smoke`.", None),
        (OWN_NAME, "Run `make staging` to try a change.", None),
        (TOX, "Run `tox -e py38` first.", None),
        (MOVED_TOO, "Run `make smoke` before a release.", None),
    ],
)
def test_renamed_recipe_is_fixed_where_that_is_certain(repo, code, text, expected):
    memory = stale(repo, text, *code)
    assert (None if has_no_fix(memory) else repaired(repo, memory).content) == expected


def test_recipe_that_a_later_commit_adds_is_no_heir(repo):
    stale(repo, "Run `make smoke` first.", MAKE[0], {"Makefile": "lint:\n\tgo vet\n"})
    repo.commit(MAKE[1])
    assert [finding.now for finding in Memories(repo.root).get("note").findings] == [None]


def test_rename_in_a_file_that_was_copied_twice_gets_no_fix(repo):
    copies = {f"{name}.py": BEFORE.replace("log_in_user", f"log_in_{name}") for name in ("staff", "guest")}
    assert has_no_fix(stale(repo, "`log_in_user` opens the session.", {"auth.py": BEFORE}, {"auth.py": None, **copies}))


def test_moved_file_is_not_offered_for_a_definition_that_has_left_it(repo):
    stale(repo, "`log_in_user` in auth.py opens it.", {"auth.py": BEFORE}, {"auth.py": None, "access.py": BEFORE})
    repo.commit({"access.py": FILLER, "login.py": BEFORE.removesuffix(FILLER)})
    memory = Memories(repo.root).get("note")
    assert (memory.freshness, has_no_fix(memory)) == ("broken", True)
